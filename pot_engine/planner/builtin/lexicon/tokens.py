"""Text to tokens: words, amounts, periods and marks.

Questions, labels and vocabulary all pass through here, so that they meet in one form. A token's `word`
is what was typed, in lower case; its `stem` also forgets plurals and British spelling.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from pot_engine.runtime.data import Period
from pot_engine.runtime.unit import CURRENCY_SYMBOLS, ISO_CURRENCIES
from pot_engine.table.periods import MONTH, find_periods

SCALE_WORDS = {
    **dict.fromkeys(("k", "thousand", "thousands", "000s"), 3),
    **dict.fromkeys(("m", "mn", "mm", "million", "millions"), 6),
    **dict.fromkeys(("b", "bn", "billion", "billions"), 9),
}
_CURRENCY_WORDS = {
    **{"dollar": "$", "euro": "EUR", "pound": "GBP", "sterling": "GBP", "yen": "JPY", "franc": "CHF"},
    **{"rupee": "INR", "rs": "INR", "zloty": "PLN", "dirham": "AED", "yuan": "CNY", "naira": "NGN"},
    **{"rand": "ZAR", "ringgit": "MYR", "baht": "THB", "rupiah": "IDR", "forint": "HUF"},
}
# Codes that are also English words count only in capitals.
_WORDLIKE_CODES = frozenset(("try", "pen", "mad", "cop", "rub", "ron", "ars", "sar"))
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_ORDINALS = {"second": 2, "third": 3, "fourth": 4, "fifth": 5}
_SYMBOL = r"(?:US|NZ|HK|[ACSR])?\$|[£€¥₹]"
_TOKEN = re.compile(
    rf"""(?P<code>[^\W\d_]{{1,5}}(?:-?\d{{3,}})(?:-\d+)*(?![\w%]|[.,]\d)|(?<![\d.,$£€])(?:401k|403b|457b)\b)
    |(?P<symbol>{_SYMBOL})?\s?(?P<digits>\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)?|(?<![\w.])\.\d+)
        (?:(?P<ordinal>st|nd|rd|th)\b
          |\s?(?P<percent>%|percent\b|per\s?cent\b|pct\b)
          |\s?(?P<bps>bps?\b|basis\s+points?\b)
          |(?P<scale>(?:[kmb]|\s?(?:mn|mm|bn|thousands?|millions?|billions?)|\s[km])\b)
          |\s?(?P<indian>lakhs?|lacs?|crores?|cr)\b)?
    |(?P<mark>{_SYMBOL}|[<>!=]=|<>|[-+*/×÷^%#&<>=≥≤()\[\],;:→])
    |(?P<word>(?:(?:non|pre)[-\s](?=[a-z]))?[^\W\d_]+(?:&[^\W\d_]\b)?)""",
    re.I | re.X,
)
_BREAKS = re.compile(r"(?<=\s)%|(?<=[a-z\d]) in (?=\d{4})", re.I)
_PENSION_PLAN = re.compile(r"\b(401|403|457) ?\(([kb])\)", re.I)
_TIGHT = re.compile(r"(?<=\d)[-/](?=\d|$)")
_YEARS = re.compile(r"(?<![\w-])(fy ?|fy ?20|20)(\d\d)-(\d\d)\b(?![-/.,]\d)", re.I)
_WEEK = re.compile(r"\bw/([ecb])\b", re.I)
# "Month Actual" is the report's own month, and "Month: Mar-26" says it twice.
_OWN_MONTH = re.compile(
    r"^(?:current |this )?month(?:(?= (?:act|bud|var|forecast|plan|target|prior year|last year|[lp]y\b))"
    rf"|: ?(?={MONTH}))",
    re.I,
)
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_TO = r"(?: ?- ?| (?:to|through|thru|until|till) (?:the )?)"
# Short ways to write a time, and the long way that is read.
_SPELLINGS = tuple(
    (re.compile(pattern, re.I), spelling)
    for pattern, spelling in (
        (r"\b(?:month|period)[- ]end(?= (?:spot |exchange |fx )?rates?\b)", "closing"),
        (r"\bye\b(?![ '-]?\d)", "year end"),
        (r"\b(full|half|whole)[- ]yr\b", r"\1 year"),
        (r"\ba/([rp])\b(?!/)", r"A\1"),
        (r"\bw/ (?=\w)", "with "),
        (r"(?<![\w-])(?:y|yr|year)(\d|1\d)\b(?![-/.]\d)", r"year \1"),
        (r"(?-i:\bR)(?=\d+(?:\.\d+)?(?:k|m|bn)\b|\d{1,3},\d{3}\b)", "ZAR "),
        (r"\b(?:(?:for|over|in) )?(?:the )?(?:full|whole|entire) (quarter|qtr)$", r"for the \1"),
        (rf"\bthe (?:quarter|qtr) to(?= (?:{_DAY} )?{MONTH}\b)", "the quarter ended"),
        (rf"\b(?:up to|until|through|thru|by|before) (?:the )?end of(?= {MONTH}\b)", "up to"),
        (r"(?-i:\b[kKT](EUR|USD|GBP|CHF|SEK|NOK|DKK|PLN|CZK)\b)", r"thousand \1"),
        (r"(?-i:\b[mM](EUR|USD|GBP|CHF|SEK|NOK|DKK|PLN|CZK)\b)", r"million \1"),
        (r"\bpye\b", "prior year end"),
        (r"\ba year ago\b", "year ago"),
        (r"\brolling (?=(?:\d+|three|six|twelve)[ -]months?\b(?! (?:av|mean)))", "last "),
        (r"\b(?:up )?to and including\b", "up to"),
        (rf"(?<![\w/.-])(?<![a-z]{{3}} (?=\d\d ))({_DAY}){_TO}({_DAY} (?:of )?({MONTH})\b)", r"\1 \3 to \2"),
        (
            rf"\b((?:from|between) (?:the )?{_DAY})( (?:to|and) (?:the )?{_DAY} (?:of )?({MONTH})\b)",
            r"\1 \3\2",
        ),
        (rf"\b(({MONTH}) {_DAY}){_TO}({_DAY})\b(?![%/]|[.,]\d| (?:of )?{MONTH}\b)", r"\1 to \2 \3"),
        (rf"\b(between ({MONTH}) {_DAY} and) ({_DAY})\b(?![%/]|[.,]\d| (?:of )?{MONTH}\b)", r"\1 \2 \3"),
    )
)
# The month, and not the verb.
_MAY = re.compile(
    r"(?<!\bwe )(?<!\bit )(?<!\bthat )(?<!\bthey )(?<!\bwhich )\bmay\b"
    r"(?! (?:i|we|be|have|not|need|also|include|differ|vary|\w+ly be)\b)"
)
_LOWER_CASE = re.compile("[a-z ]*")
_NOT_ORDINARY = re.compile(
    rf"\b(?:non|pre|p?ye|rolling|and including|period end|{MONTH})\b"
    r"|quarter|qtr|half|year|yr|month|[yqm]td|fy"
)
_PLAIN = str.maketrans({"–": "-", "—": "-", "−": "-", "’": "'", "‘": "'"})


@dataclass(frozen=True, slots=True)
class Amount:
    """A number as typed. A percentage or basis points is held as its fraction."""

    value: Decimal
    scale: int = 0
    currency: str = ""
    percent: bool = False
    ordinal: bool = False

    @property
    def full(self) -> Decimal:
        return self.value.scaleb(self.scale)

    @property
    def is_count(self) -> bool:
        return not (self.scale or self.currency or self.percent) and self.value == int(self.value)


ZERO = Amount(Decimal(0))


@dataclass(frozen=True, slots=True)
class Token:
    kind: Literal["word", "number", "period", "mark"]
    text: str
    word: str
    stem: str
    amount: Amount | None = None
    period: Period | None = None
    # A slash or hyphen typed between digits with no spaces, as in a date or a range.
    is_tight: bool = False


def stem(word: str) -> str:
    if "is" in word:
        word = re.sub(r"(?<=\w{3})is(ation|ed|ing)", r"iz\1", word)
    if len(word) <= 3 or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:  # "ties" is no plural of "TY"
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("xes", "ches", "shes", "sses")) else word.removesuffix("s")


def word_token(word: str, text: str) -> Token:
    return Token("word", text, word, stem(word))


def currency_of(token: Token) -> str:
    """The currency that a token names by itself: `$`, `EUR`, "dollars"."""
    code = token.word.upper()
    if code in ISO_CURRENCIES and (token.word not in _WORDLIKE_CODES or token.text.isupper()):
        return code
    return code if code in CURRENCY_SYMBOLS else _CURRENCY_WORDS.get(token.stem, "")


def tokenize(text: str) -> list[Token]:
    # Every start reads the vocabulary's thousands of phrases, and most are only ordinary words.
    if _LOWER_CASE.fullmatch(text) and not _NOT_ORDINARY.search(text):
        return [_word(word, word) for word in text.split()]
    return _tokenize(text)


def _tokenize(text: str) -> list[Token]:
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN)
    text = re.sub(
        r"\b(20\d\d)/(20\d\d)\b", lambda m: f"FY{m[0]}" if int(m[2]) == int(m[1]) + 1 else m[0], text
    ).replace("FYFY", "FY")
    for pattern, spelling in _SPELLINGS:
        text = pattern.sub(spelling, text)
    text = _YEARS.sub(_span_of_years, _PENSION_PLAN.sub(r"\1\2", text))
    text = _WEEK.sub(lambda match: "week ending" if match[1] in "eE" else "week commencing", text)
    text = _MAY.sub("May", _OWN_MONTH.sub(lambda match: "" if ":" in match[0] else "MTD", text))
    tokens: list[Token] = []
    position = 0
    # A percent sign that stands apart, or "in" between a day and a year, must not change what a period is.
    for mention in find_periods(_BREAKS.sub(lambda match: ";" * len(match[0]), text)):
        typed = text[mention.start : mention.end]
        if re.search(r"[a-z]-$", text[: mention.start], re.I) and re.match(r"-\d{3}", text[mention.end :]):
            continue  # the year inside a code such as INV-2024-001
        period = mention.period
        key = f"@{period.year}-{period.half}-{period.quarter}-{period.month}-{period.day}"
        amount = Amount(Decimal(typed)) if typed.isdigit() else None
        tokens += _scan(text[position : mention.start])
        tokens.append(Token("period", typed, typed.lower(), key, amount, period))
        position = mention.end
    return tokens + _scan(text[position:])


def _span_of_years(match: re.Match[str]) -> str:
    """ "FY20-25" is several years, where "FY24-25" is one and "2020-11" a month."""
    prefix, first, last = match.groups()
    return f"{prefix}{first} to {prefix}{last}" if 12 < int(last) > int(first) + 1 else match[0]


def _scan(text: str) -> list[Token]:
    text = re.sub(r"(?<=\w)'s\b|(?<=[a-z])'(?=[a-z])", "", text, flags=re.I)
    # A hyphen between words joins them; it is no minus sign.
    text = re.sub(r"(?<=[^\W\d])-(?=[^\W\d]|\d\d?\b)|(?<=\d)-(?=[^\W\d])", " ", text)
    return [_token(match) for match in _TOKEN.finditer(text)]


def _token(match: re.Match[str]) -> Token:
    text = match[0].strip()
    lower = text.lower()
    if match["mark"]:
        return Token("mark", text, lower, lower, is_tight=bool(_TIGHT.match(match.string, match.start())))
    if match["digits"]:
        digits = match["digits"].replace(",", "")
        value = Decimal(digits).scaleb(-2 if match["percent"] else -4 if match["bps"] else 0)
        if match["indian"]:
            value *= 10**5 if match["indian"][0] in "lL" else 10**7
        scale = SCALE_WORDS.get((match["scale"] or "").strip().lower(), 0)
        percent = bool(match["percent"] or match["bps"])
        amount = Amount(value, scale, (match["symbol"] or "").upper(), percent, bool(match["ordinal"]))
        return Token("number", text, digits, digits, amount)
    return _word(text, lower)


@lru_cache(maxsize=8192)
def _word(text: str, lower: str) -> Token:
    if lower in _COUNTS or lower in _ORDINALS:
        number = _ORDINALS.get(lower) or _COUNTS.index(lower) + 1
        return Token("number", text, lower, str(number), Amount(Decimal(number), ordinal=lower in _ORDINALS))
    if len(text) == 3 and text[:2].isupper() and text[2] == "s":  # "POs"
        return Token("word", text, lower, lower[:2])
    if lower.isascii() and lower.isalpha():
        return word_token(lower.replace("annualis", "annualiz"), text)
    plain = "".join(c for c in unicodedata.normalize("NFD", lower) if not unicodedata.combining(c))
    return word_token(re.sub(r"[-\s]", "", plain).replace("annualis", "annualiz"), text)


def is_slip(typed: str, meant: str) -> bool:
    """Whether `typed` is one slip of the finger from `meant`. Short words allow only a swap or a gap."""
    if typed[0] != meant[0] or abs(len(typed) - len(meant)) > 1 or len(typed) < 4 or not typed.isalpha():
        return False
    same = next((i for i, (a, b) in enumerate(zip(typed, meant, strict=False)) if a != b), len(meant))
    left, right = typed[same:], meant[same:]
    if len(typed) < len(meant):
        return same >= len(typed) or left == right[1:]
    if len(typed) > len(meant):
        return len(meant) > 4 and left[1:] == right
    swapped = left[:2] == right[1::-1] and left[2:] == right[2:]
    return swapped or (len(typed) > 5 and left[1:] == right[1:])


@lru_cache(maxsize=4096)
def root(word: str) -> str:
    """What a verb's forms share, so that "posted" finds "Posting date". II is no form of I."""
    return re.sub(
        r"([^iv])\1$", r"\1", re.sub(r"(?<=\w{3})(?:ing|ed|e|ment|ion|ity)$|(?<=\w{6})al$", "", word)
    )
