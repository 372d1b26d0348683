"""What a piece of text says about units: "US$ 000s", "(in millions, except per share data)", "OT hrs".

A hint is partial. A title may give only the scale and a number format only the currency, so a cell's
unit is settled later, from all the hints that reach it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from pot_engine.runtime.unit import CURRENCY_SYMBOLS, ISO_CURRENCIES, same_dimension
from pot_engine.table.lookalikes import NOT_SCALED, without_asides, without_lookalikes
from pot_engine.table.numbers import CURRENCY, SCALE_WORDS
from pot_engine.table.vocabulary import clean_label, has, is_a, measures

Nature = Literal["", "money", "price", "shares", "count", "ratio", "maybe count", "maybe ratio", "per item"]


class Hint(NamedTuple):
    """A tuple, because one is hashed for each cell of a ledger in several currencies."""

    currency: str = ""
    scale: int | None = None
    style: str = ""
    word: str = ""
    per: str = ""
    nature: Nature = ""
    share_scale: int | None = None
    # The power of ten by which a number format shrinks the display, as `#,##0,` does.
    shown_scale: int = 0


NO_HINT = Hint()
_LONGEST_LABEL = 300

_NAMES = {
    **dict.fromkeys(("us dollars", "u.s. dollars", "usd"), "USD"),
    **dict.fromkeys(("euros", "euro", "eur"), "EUR"),
    **dict.fromkeys(("pounds sterling", "sterling", "gbp"), "GBP"),
    **dict.fromkeys(("rupees", "rs.", "rs", "inr"), "INR"),
    "canadian dollars": "CAD",
    "australian dollars": "AUD",
    "swiss francs": "CHF",
    "chf": "CHF",
    "nt dollars": "TWD",
    "dollars": "$",
    "u.s. $": "US$",
    "yen": "JPY",
    "singapore dollars": "SGD",
    "new zealand dollars": "NZD",
    "hong kong dollars": "HKD",
    "uae dirhams": "AED",
    "saudi riyals": "SAR",
    "south african rand": "ZAR",
    "us $": "US$",
    "us$": "US$",
}
_MONEY = rf"(?:(?i:{'|'.join(map(re.escape, _NAMES))})|{CURRENCY})"
_LONG_SCALE = r"(?i:thousands?|millions?|billions?|lakhs?|lacs|crores?)"
_ZEROS = r"['’‘`]?000(?:['’,]000)?(?:['’]?s)?"
_SHORT_SCALE = r"(?i:mio\.?|mill?[s.]?|mln|tsd\.?|th(?:ou)?s\.?|thou|mm|mn|bn|cr|[kmb])"
# The currencies that are written after a scale's letter, as in TEUR. "MARS" and "Mrs" are not.
_PREFIXED = r"(?:[$€£]|(?i:eur|usd|gbp|chf|sek|nok|dkk|pln|czk|huf)|Euro|CAD|JPY|CNY|RMB|INR|ISK|NZD|ZAR)"
_EDGE, _END = r"(?<![^\W\d_])", r"(?![^\W_])"
# A currency that stands before a figure, as in "$2 million", belongs to that figure alone.
_CURRENCY = re.compile(rf"{_EDGE}(?<!\d)(?<!\d )({_MONEY})(?![^\W\d_])(?!\s?(?!000)[.(]?\d(?!\d{{3}}\b))")
_SCALED_MONEY = re.compile(
    rf"{_EDGE}(?:({_MONEY})[\s'’,]*(?i:in\s+)?({_LONG_SCALE}|{_ZEROS}|{_SHORT_SCALE})"
    rf"|(?<![\d.,])(?<!\d )([kKTM]|m(?=[A-Z€]{{3}})|(?i:mio|tsd)\.? )({_PREFIXED})){_END}"
    r"(?!&|(?<=\W[kmbKMB])(?:-\w|/[a-zA-Z]\b|\.[a-zA-Z]))"  # USD M&A, £ b/f, $ M-o-M
)
# Signs that are mere letters count only with a scale: R'000, RM million, and "Rm" where it ends a header.
LETTER_SIGNS = {"R": "ZAR", "RM": "MYR", "Rp": "IDR", "KSh": "KES", "Ksh": "KES", "N": "NGN", "Dhs": "AED"}
_LETTER_SIGN = re.compile(
    rf"(?<![^\s(])(?:(?:{'|'.join(LETTER_SIGNS)})(?=\s?['’‘`]000|\s?(?:000s?|{_LONG_SCALE}|bn)\b)"
    r"|R(?=['’]?m\)?$)|(?<=\bin )[Rr]and\b)"
)
# In "Budget 2026 EUR", the currency is not that of an amount of 2026.
_AFTER_A_YEAR = re.compile(rf"(?<=(?<![\d,.])20[1-4]\d)(?= (?:{CURRENCY})$)")
# Other ways to write "EUR thousand": "x EUR 1,000", "in 1,000 EUR", "EUR x 1000", "EUR (000)", "000 EUR".
_THOUSAND = r"1[,.' ]?000"
_TIMES = r"(?<!\d )(?<!\w)(?:[iI]n|[x×]) ?"
_THOUSANDS_OF = re.compile(
    rf"(?:{_TIMES}({_MONEY}) ?{_THOUSAND}|(?:{_TIMES}{_THOUSAND}|^['’]?000s?) ({_MONEY})"
    rf"|{_EDGE}({_MONEY}) (?:[x×] ?{_THOUSAND}|\({_ZEROS}\)))(?=$|\)|[,;.](?!\d))"
)
_SCALE_FORMS = (
    rf"(?:\bin\s*|\(\s*|^\s*)({_LONG_SCALE}|{_ZEROS})",  # in thousands, (000s)
    rf"(?<!\d )\b({_LONG_SCALE})(?=\s+of\s+{_MONEY})",  # millions of euros
    rf"(?<![\d.,'’])({_ZEROS})(?=\s*(?:\)|$))(?<!\d \d{{3}})",  # Units '000
    r"\((k|mm?)(?=\))",  # Drawn (m)
    r"(?<![\d.])(?<!\d )\b(mn|bn|mio)",
)
_SCALE = re.compile(rf"(?i:{'|'.join(_SCALE_FORMS)}){_END}")
_SHARE_SCALE = re.compile(
    rf"\bshares?(?: data| amounts| counts?)?,?(?: which)?(?: are)?(?: \w+ed)? in ({_LONG_SCALE})", re.I
)
_PERCENT = re.compile(r"(?<![\d.])(?<!\d )%|\b(?:per ?cent(?:age)?s?|pct)\b")
# After a period or a plan, "(p)" is provisional.
_MINOR = re.compile(
    r"(?<!\d )\b(?:(cent)(?:s\b|(?=\)))|pence\b)(?! each)"
    r"|(?:price|share|[ed]ps|dividend|nav|cost|rate)\b.*\(p\)|^\(p\)"
)
# "USD per EUR", "FCY per 1 GBP", "rate (SGD per unit)": money for money has no unit.
_QUOTATION = re.compile(
    rf"\b(?:{CURRENCY}|FCY?|LCY?|(?i:ccy|currency)) per (?:1 )?(?:{CURRENCY})(?![\w'’]| ?[\d,]{{2}})"
    rf"|(?i:\brates?) \((?:{CURRENCY}) per 1\)"
)
_PER = re.compile(r"(?:\bper\s+|(?<=[\w$€£])\s?/\s?)(\w+)")
# "Finance/HR" is a department.
_PER_HR = re.compile(r"(?:\bper |(?:[$€£]|\([a-z]{3}|rate|cost|price|pay|wage) ?/ ?)hr\b")
_UNIT_FILLER = re.compile(
    r"\b(?:all|amounts?|figures|values|in|of|are|stated|expressed|shown|and|unaudited|audited)\b|[\W_]", re.I
)


def _with_codes(text: str) -> str:
    text = _THOUSANDS_OF.sub(r"\1\2\3 thousand", text) if "000" in text else text
    text = _AFTER_A_YEAR.sub(",", text)
    return _LETTER_SIGN.sub(lambda sign: f"{LETTER_SIGNS.get(sign[0], 'ZAR')} ", text)


def _currency(text: str) -> str:
    return text if text in CURRENCY_SYMBOLS or text in ISO_CURRENCIES else _NAMES.get(text.lower(), "")


def one_currency(currencies: Iterable[str]) -> str:
    """The currency that all of these can mean, as a code if one is, or "" if they differ."""
    ranked = sorted(set(currencies) - {""}, key=lambda name: (name not in ISO_CURRENCIES, -len(name), name))
    return ranked[0] if ranked and all(same_dimension(ranked[0], name) for name in ranked) else ""


def _scale(text: str) -> int:
    """A power of ten."""
    word = text.lower().strip(". ")
    if word.startswith(("la", "cr")):
        return 5 if word[0] == "l" else 7
    if "000" in word:
        return word.count("0")
    return SCALE_WORDS.get(word) or (3 if word[0] == "t" else 6)


@lru_cache(maxsize=2048)
def caption_hint(text: str) -> Hint:
    """The currency and scale that a title, note or header states. Two scales cancel each other."""
    text = without_lookalikes(_with_codes(text))
    shares = _SHARE_SCALE.search(text)
    if shares and re.search(r"(?:\band|\bper)\s+$", text[: shares.start()], re.I):
        shares = None  # "dollars and shares in millions" is one scale for both
    rest = text.replace(shares[0], " ") if shares else text
    exception = re.search(r"\bexcept\b[^)]*", rest, re.I)
    rest = rest.replace(exception[0], " ") if exception else rest
    pairs = [(m[1] or m[4], m[2] or m[3]) for m in _SCALED_MONEY.finditer(rest)]
    scales = {_scale(word) for _, word in pairs} | {
        _scale(m[m.lastindex or 0]) for m in _SCALE.finditer(rest)
    }
    scale = next(iter(scales)) if len(scales) == 1 else None
    currency = one_currency(map(_currency, [name for name, _ in pairs] + _CURRENCY.findall(rest)))
    share_scale: int | None
    if shares:
        share_scale = _scale(shares[1])
    elif exception:
        share_scale = 0 if re.search(r"(?<!per[ -])\bshares?\b", exception[0], re.I) else scale
    else:
        share_scale = 0 if pairs and scale else scale
    return Hint(currency, scale, share_scale=share_scale)


def prose_hint(text: str) -> Hint:
    """The same for running text, where a currency counts only if it is said to be the table's."""
    text = without_asides(text)
    if len(text) <= 100:
        return caption_hint(text)
    phrases = re.findall(
        r"\([^()]*\)|\b(?i:amounts|figures|values|dollars|(?:expressed|stated|presented|reported|are))\s+in\s[^.:;()]*",
        text,
    )
    hint = merge_hints(caption_hint(phrase) for phrase in phrases if phrase[0] != "(" or is_caption(phrase))
    return hint if hint.scale is not None else hint._replace(scale=caption_hint(text).scale)


def merge_hints(hints: Iterable[Hint]) -> Hint:
    """What several captions agree on."""
    given = list(hints)
    scales = {hint.scale for hint in given if hint.scale is not None}
    scale = next(iter(scales)) if len(scales) == 1 else None
    share_scale = next((hint.share_scale for hint in given if hint.share_scale is not None), None)
    return Hint(one_currency(hint.currency for hint in given), scale, share_scale=share_scale)


@lru_cache(maxsize=2048)
def is_caption(text: str) -> bool:
    """Whether `text` only states a currency or scale, as "£m" and "(In thousands, except ratios)" do."""
    if len(text) > 160 or caption_hint(text) == NO_HINT:
        return False
    rest = re.sub(r"\bexcept\b.*", "", _SHARE_SCALE.sub("", _with_codes(text)), flags=re.I)
    for part in (_SCALED_MONEY, _SCALE, _CURRENCY, _UNIT_FILLER):
        rest = part.sub(" ", rest)
    return not rest.strip()


def is_unit(text: str) -> bool:
    """Whether `text` could stand in a row of units under the headers."""
    bare = text.strip("() ").lower()
    return is_caption(text) or is_a("unit_word", bare)


def _measure(text: str) -> str:
    return next((word for word, written in measures().items() if written.search(text)), "")


def _style(text: str) -> str:
    if re.search(r"(?<!\d)(?<!\d )\b(?:bps|basis points)\b", text):
        return "bps"
    if re.search(r"\bppts?\b|(?:percentage|%) ?(?:points|pts)", text):
        return "points"
    if re.search(r"\(pp\)|\bpp$", text) and not is_a("per_person", text):
        return "points"
    return "percent" if _PERCENT.search(re.sub(r"\bexcept\b.*|percentage.of.completion", "", text)) else ""


def _rate(text: str) -> tuple[Nature, str]:
    """The nature of a price or rate, and what it is per."""
    if has("per_share", text) and not has("not_shares", text):
        return "price", "share"
    if re.search(r"\b(?:hourly (?:rate|wage|pay|cost)|(?:day|daily) rate)\b", text):
        return "price", "hour" if "hourly" in text else "day"
    per = _PER.search(text)
    word = "hour" if per and (per[1] == "h" or _PER_HR.search(text)) else _measure(per[1]) if per else ""
    if (
        word
        and word not in ("day", "week", "month", "year")
        and not _measure(text[: per.start() if per else 0])
    ):
        return "price", word
    if has("price", text) and not has("not_a_price", text):
        return "price", ""
    by_item = (
        per and per[0].startswith("per") and not re.fullmatch(r"year|annum|month|quarter|week|share", per[1])
    )
    return ("per item" if by_item and has("money", text) else ""), ""


def _quantity(text: str) -> tuple[Nature, str]:
    """The nature of anything but a price, and its unit word."""
    brackets = " ".join(re.findall(r"\(((?:[^()\d]|(?<=\bm)[23]|(?<=co)2)*)\)", text))
    if word := _measure(re.sub(r"\bper \w+", "", brackets)):
        return "count", word
    kinds = ("maybe_count", "count", "bracketed_measure") if brackets else ()
    if any(is_a(kind, brackets.partition(",")[0]) for kind in kinds) or brackets in ("#", "no."):
        return "count", ""
    if brackets in ("x", "times") or text == "x":
        return "ratio", ""
    head = re.sub(r"\s*\([^()]*\)", "", text)
    is_money = has("money", head)
    word = "" if has("bucket", head) else _measure(head)
    if word and (not is_money or has("surely_measure", head)):
        return "count", word
    if has("count", head) and (not is_money or has("surely_count", head)):
        return "count", ""
    if has("ratio", head) and (not is_money or has("surely_ratio", head)):
        return "ratio", ""
    if is_a("maybe_ratio", head.rpartition(" ")[2]) or (has("maybe_ratio", head) and not is_money):
        return "maybe ratio", ""
    if has("maybe_count", head) and not is_money and not has("preposition", head):
        return "maybe count", ""
    return ("money" if is_money else ""), ""


def _is_placed_as_unit(label: str) -> bool:
    """Whether a currency in `label` stands where a unit would, as in "Cost (EUR)" or "CHF proceeds"."""
    if label[:3] in ISO_CURRENCIES and (is_a("money", label[4:]) or is_a("home_currency", label[4:])):
        return True
    return bool(re.search(r"[$€£¥₹]|\(|\bin |[A-Z]{3}$| (?:usd|eur|gbp|chf)$|^(?:USD|EUR|GBP) ", label))


@lru_cache(maxsize=4096)
def label_hint(label: str) -> Hint:
    """What a header, row label or section heading says of the figures that it names."""
    label = clean_label(label[:_LONGEST_LABEL].replace("_", " "))
    if is_caption(label):
        return caption_hint(label)
    text = re.sub(r"\bexcept\b[^)]*", "", label.lower())
    hint = caption_hint(label)._replace(share_scale=None)
    if NOT_SCALED.search(label):
        hint = hint._replace(scale=0)
    if hint.scale is None and not _is_placed_as_unit(label):
        hint = NO_HINT  # "Euro notes" and "CAD licences" name no unit
    if style := _style(text):
        return Hint(style=style)
    if _QUOTATION.search(label) or is_a("ratio", text):
        return Hint(nature="ratio")
    if (
        has("share_count", text)
        and not has("not_shares", text)
        and not re.search(r"(?:price|value) per", text)
    ):
        return Hint(scale=hint.scale, nature="shares")
    nature, per = _rate(text)
    if minor := _MINOR.search(text):
        return Hint(scale=0, word="cent" if minor[1] == "cent" else "p", per=per, nature="count")
    if nature:
        return hint._replace(nature=nature, per=per)
    nature, word = _quantity(text)
    if hint.currency:
        return hint._replace(nature="money")
    return hint._replace(nature=nature, word=word or hint.word)
