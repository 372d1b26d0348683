"""Numbers typed as text: "$(1,234)", "45.00-", "2.192.534,52 €", "1'250.50", "12,34,567", "18%".

"1.234" is one number in London and another in Berlin. `decimal_mark` finds the evidence in a set of
texts, such as a column, and `parse_number` reads one text with the mark that was settled.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from pot_engine.runtime.unit import BARE, CURRENCY_SYMBOLS, ISO_CURRENCIES, Unit

SCALE_WORDS = {
    **dict.fromkeys(("k", "thousand", "thousands"), 3),
    **dict.fromkeys(("m", "mm", "mn", "mio", "million", "millions"), 6),
    **dict.fromkeys(("b", "bn", "billion", "billions"), 9),
}
STYLE_WORDS = {
    **dict.fromkeys(("%", "percent", "per cent", "pct"), "percent"),
    **dict.fromkeys(("pp", "ppt", "ppts", "pts", "percentage points"), "points"),
    **dict.fromkeys(("bp", "bps", "basis points"), "bps"),
}
# The power of ten that turns a number in each style into a fraction.
STYLE_PLACES = {"percent": -2, "points": -2, "bps": -4}
_MEASURES = (
    "years",
    "year",
    "yrs",
    "months",
    "month",
    "weeks",
    "week",
    "days",
    "day",
    "hours",
    "hrs",
    "km",
    "kg",
)


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


CURRENCY = _any_of([*CURRENCY_SYMBOLS, *ISO_CURRENCIES])
_AFFIX = re.compile(
    rf"\s*(?:(?P<currency>{CURRENCY}|Rs\.?)|(?P<sign>[-−–—+()])"
    rf"|(?i:(?P<word>{_any_of([*SCALE_WORDS, *STYLE_WORDS, *_MEASURES, 'x', '×', 'cr', 'dr'])})(?![a-z])))\s*"
)
_DIGITS = re.compile(r"(?:[0-9]+(?:[.,'’ \u00a0\u202f\u2009][0-9]+)*|[.,][0-9]+)(?:[eE][-+][0-9]{1,2})?")
_GROUPED = re.compile(r"[1-9]\d{0,2}(\D)\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}|\d*")
_NIL = re.compile(rf"({CURRENCY})?\s*\(?(?:[-−–—―_]{{1,3}}|(?i:nil))\)?\s*(%|{CURRENCY})?")
# Filings converted to text repeat a figure in brackets: "-12 ( 12 )", "5% ( 5 % )".
_ECHO = re.compile(r"([^()]*?([\d.,]+)\s?%?)\s*\(\s*\2\s*%?\s*\)")
_FOOTNOTE = re.compile(r"(?<=[\d)%])\s*(?:\(\s?(?:\d|[a-h])\s?\)|[*†‡¹²³]+)$")
_LONGEST = 48


@dataclass(frozen=True, slots=True)
class TypedNumber:
    """`value` is in `unit.scale`, and a percentage is a fraction. `nil` marks an accountant's dash."""

    value: Decimal
    unit: Unit = BARE
    nil: bool = False


def shift(value: Decimal, places: int) -> Decimal:
    """`value` times a power of ten, exactly, whatever the precision of the context."""
    sign, digits, exponent = value.as_tuple()
    if not isinstance(exponent, int):
        return value
    exponent += places
    return Decimal((sign, digits + (0,) * max(exponent, 0), min(exponent, 0)))


def show_number(value: Decimal) -> str:
    text = f"{value:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _magnitude(digits: str, mark: str) -> Decimal | None:
    digits, _, exponent = digits.lower().partition("e")
    whole, _, fraction = digits.partition(mark)
    if not _GROUPED.fullmatch(whole) or (fraction and not fraction.isdigit()):
        return None
    plain = re.sub(r"\D", "", whole) + ("." + fraction if fraction else "")
    return shift(Decimal(plain), int(exponent or 0))


def _affixes(text: str) -> list[tuple[str, str]] | None:
    """The signs, currency and words on one side of the digits, or None if there is anything else."""
    found, position = [], 0
    while position < len(text):
        match = _AFFIX.match(text, position)
        if not match or not match.lastgroup:
            return None
        found.append((match.lastgroup, match[match.lastgroup]))
        position = match.end()
    return found


def _with_affixes(
    value: Decimal, before: list[tuple[str, str]], after: list[tuple[str, str]]
) -> TypedNumber | None:
    signs = "#".join("".join(text for kind, text in side if kind == "sign") for side in (before, after))
    signs = re.sub("[−–—]", "-", signs)
    currencies = {
        "₹" if text.startswith("Rs") else text for kind, text in before + after if kind == "currency"
    }
    words = [text.lower() for kind, text in after if kind == "word"]
    if len(currencies) == 2:
        currencies.discard("$")  # $1,200 CAD
    if signs not in ("#", "+#", "-#", "#-", "(#)", "(-#)") or len(currencies) > 1 or len(words) > 1:
        return None
    if any(kind == "word" for kind, _ in before):
        return None
    currency, word = "".join(currencies), "".join(words)
    if word == "cr" and currency in ("₹", "INR"):
        return TypedNumber(
            shift(value if signs in ("#", "+#") else value.copy_negate(), 7), Unit.of(currency)
        )
    if value and (signs not in ("#", "+#") or word == "cr"):
        value = value.copy_negate()
    if word in STYLE_WORDS:
        return TypedNumber(shift(value, STYLE_PLACES[STYLE_WORDS[word]]), Unit(style=STYLE_WORDS[word]))
    return TypedNumber(value, Unit.of(currency, SCALE_WORDS.get(word, 0), word if word in _MEASURES else ""))


@lru_cache(maxsize=4096)
def parse_number(text: str, mark: str = ".") -> TypedNumber | None:
    """The number that `text` is, given its decimal mark, or None. A credit ("120 CR") is negative."""
    text = text.strip()
    if len(text) > _LONGEST:
        return None
    text = text.removesuffix("( % )").rstrip() or text
    if nil := _NIL.fullmatch(text):
        unit = Unit(style="percent") if nil[2] == "%" else Unit.of(nil[1] or nil[2] or "")
        return TypedNumber(Decimal(0), unit, nil=True)
    text = echo[1].strip() if (echo := _ECHO.fullmatch(text)) else _FOOTNOTE.sub("", text)
    digits = _DIGITS.search(text)
    if not digits or (value := _magnitude(digits[0], mark)) is None:
        return None
    if digits[0] == text:
        return TypedNumber(value)
    before, after = _affixes(text[: digits.start()]), _affixes(text[digits.end() :])
    return None if before is None or after is None else _with_affixes(value, before, after)


def decimal_mark(texts: Iterable[str]) -> str:
    """The mark that most of the texts can only be read with: "." or ",", or "" if none tells."""
    lead = 0
    for text in texts:
        if "," in text or "." in text:
            lead += bool(parse_number(text, ".")) - bool(parse_number(text, ","))
    return "." if lead > 0 else "," if lead < 0 else ""
