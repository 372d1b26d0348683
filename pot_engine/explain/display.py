"""How a figure reads: `11.83%`, `USD 529,756 thousand`, `166 bps`.

Rounding here is for the eye only. It keeps enough places that a figure which is not zero never
reads as zero, and the same places go into the number format of a written cell.
"""

from __future__ import annotations

from datetime import date, datetime
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal

from pot_engine.explain.answer import AnswerUnit, as_text
from pot_engine.runtime.graph import Scalar
from pot_engine.runtime.unit import CURRENCY_SYMBOLS

# Moves a decimal point, or rounds to a place, without losing any other digit.
EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)

_STYLE_SHIFTS = {"percent": 2, "points": 2, "bps": 4}
_YEARS = range(1900, 2200)
_MOST_PLACES = 12
_MOST_DIGITS = 30


def display(value: Scalar, unit: AnswerUnit) -> str:
    """A value with its unit, as a person would write it."""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if not isinstance(value, Decimal):
        return as_text(value)
    if unit.style:
        digits = _digits(EXACT.scaleb(value, _STYLE_SHIFTS[unit.style]), unit)
        return digits + ("%" if unit.style == "percent" else f" {unit.label}")
    digits = _digits(value, unit)
    if not unit.currency or not unit.label.startswith(unit.currency):
        return f"{digits} {unit.label}".strip()
    rest = unit.label.removeprefix(unit.currency)
    if unit.currency in CURRENCY_SYMBOLS and not unit.currency.isalpha():
        return f"{'-' if value < 0 else ''}{unit.currency}{digits.lstrip('-')}{rest}"
    return f"{unit.currency} {digits}{rest}"


def number_format(value: Scalar, unit: AnswerUnit) -> str:
    """The Excel format that shows a value to the same places as `display`."""
    if isinstance(value, date):
        return "yyyy-mm-dd hh:mm" if isinstance(value, datetime) else "yyyy-mm-dd"
    if not isinstance(value, Decimal):
        return "General"
    shown = EXACT.scaleb(value, 2) if unit.style else value
    places = _places(shown, AnswerUnit(style="percent") if unit.style else unit)
    if _needs_exponent(shown, places):
        return "0.00E+00"
    fraction = "." + "0" * places if places else ""
    if unit.style:
        return f"0{fraction}%"
    return "0" if _is_year(value, unit) else f"#,##0{fraction}"


def _digits(number: Decimal, unit: AnswerUnit) -> str:
    places = _places(number, unit)
    if _needs_exponent(number, places):
        return f"{number:.2E}"
    if not number or _is_year(number, unit):
        return as_text(number)
    return f"{EXACT.quantize(number, Decimal(1).scaleb(-places)):,f}"


def _places(number: Decimal, unit: AnswerUnit) -> int:
    """Short figures are shown whole, and long ones to two places or three significant digits."""
    exact = max(0, -int(EXACT.normalize(number).as_tuple().exponent))
    size = number.adjusted()
    if unit.style == "bps":
        return exact if exact <= 1 else min(exact, max(0, 1 - size))
    if unit.style:
        return exact if exact <= 3 else min(exact, max(2, 1 - size))
    if exact == 1 and unit.currency and not unit.scale:
        return 2
    is_short = exact <= 4 and (size < 2 or not unit.currency)
    return exact if is_short else min(exact, max(2, 2 - size))


def _needs_exponent(number: Decimal, places: int) -> bool:
    return bool(number) and (places > _MOST_PLACES or number.adjusted() >= _MOST_DIGITS)


def _is_year(number: Decimal, unit: AnswerUnit) -> bool:
    return not unit.label and _YEARS.start <= number < _YEARS.stop and number == int(number)
