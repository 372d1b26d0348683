"""Which units may meet in an operation, and the unit of its result.

A sheet rarely states every unit, so a figure with none may meet one that has a currency or a word.
It may never meet one that has a scale: nobody can tell whether a bare 500 means 500 thousand.
"""

from __future__ import annotations

from decimal import Decimal

from pot_engine.runtime.recorder import Stop
from pot_engine.runtime.traced import Traced, origin
from pot_engine.runtime.unit import BARE, SCALES, Dimensions, Unit, combine, is_currency

# `extra` of an amount that a program declared to be a plain count, in ones.
IN_ONES = "in ones"
# A length of time times or over one of these has become another length of time.
_CALENDAR_FACTORS = frozenset({4, 7, 12, 24, 52, 60, 360, 365})
_TIMES = frozenset({"year", "quarter", "month", "week", "day", "hour", "minute"})


def common_unit(a: Traced, b: Traced) -> Unit:
    """The unit in which two values can be added or compared. Stops the run if there is none."""
    first, second = a.unit, b.unit
    if first == second or (second == BARE and _is_neutral(b)):
        return first
    if first == BARE and _is_neutral(a):
        return second
    if first.style or second.style:
        return _common_style(a, b)
    for bare, other in ((a, b), (b, a)):
        if bare.unit == BARE and other.unit.scale and bare.extra != IN_ONES:
            raise _clash(a, b, "Write an amount with its unit, as in amount(500000, 'USD').")
    dimensions = _common_dimensions(first, second)
    if dimensions is None:
        currencies = first.currency and second.currency and first.currency != second.currency
        raise _clash(a, b, "Give an exchange rate, or ask for one currency." if currencies else "")
    return Unit(dimensions, min(first.scale, second.scale))


def _is_neutral(node: Traced) -> bool:
    return bool(node.value == 0 or (isinstance(node.value, Decimal) and node.value.is_infinite()))


def _common_style(a: Traced, b: Traced) -> Unit:
    if any(node.unit.dimensions or node.unit.scale for node in (a, b)):
        raise _clash(a, b, "")
    if a.unit.style and b.unit.style:
        return a.unit if b.unit.style != "percent" else b.unit
    bare = b if a.unit.style else a
    if bare.op == "const" and abs(bare.value) > 1:
        raise _clash(a, b, "A percentage is a fraction: write 5% as 0.05, and 200% as percent(2).")
    return a.unit


def _common_dimensions(first: Unit, second: Unit) -> Dimensions | None:
    if not first.dimensions or not second.dimensions:
        return first.dimensions or second.dimensions
    rest = combine(first.dimensions, second.dimensions, -1)
    if not rest:
        # Multiplying and dividing by the other keeps the more exact name: USD, not $.
        return combine(combine(first.dimensions, second.dimensions), second.dimensions, -1)
    # A price column seldom says "per share", so it may meet one that does.
    plain, rate = sorted((first, second), key=lambda unit: len(unit.dimensions))
    if len(rest) == 1 and len(plain.dimensions) == 1 and plain.currency and plain.scale == rate.scale:
        name = rest[0][0]
        if not is_currency(name) and (name, -1) in rate.dimensions:
            return rate.dimensions
    return None


def _clash(a: Traced, b: Traced, advice: str) -> Stop:
    def describe(node: Traced) -> str:
        return f"{origin(node)} " + (f"is in {node.unit}" if node.unit != BARE else "has no unit")

    return Stop("unit", f"The units do not match: {describe(a)}, but {describe(b)}. {advice}".strip())


def product_unit(a: Traced, b: Traced, sign: int) -> tuple[Unit, bool]:
    """The unit of a × b, or of a ÷ b with `sign=-1`, and whether its scale must be multiplied out."""
    first, second = a.unit, b.unit
    dimensions = combine(first.dimensions, second.dimensions, sign)
    if any(is_currency(name) for name, _ in dimensions) and all(power > 0 for _, power in dimensions):
        # Price × shares is money, whether or not the price said "per share".
        dimensions = tuple(item for item in dimensions if is_currency(item[0]))
    if _changes_time(a, b) or (sign > 0 and _changes_time(b, a)):
        dimensions = ()
    scale = first.scale + sign * second.scale
    if sign > 0:
        style = first.style if first.style == second.style else ""
    else:
        style = first.style if second == BARE else ""
    cancelled = bool(second.dimensions) and not dimensions
    multiply_out = scale not in SCALES or cancelled or bool(first.scale and second.scale)
    return Unit(dimensions, scale, style), multiply_out and scale != 0


def _changes_time(length: Traced, factor: Traced) -> bool:
    dimensions = length.unit.dimensions
    return (
        len(dimensions) == 1
        and dimensions[0][0] in _TIMES
        and factor.op == "const"
        and factor.unit == BARE
        and factor.value in _CALENDAR_FACTORS
    )


def power_unit(base: Unit, exponent: int | Decimal) -> Unit:
    powers = [(name, power * Decimal(exponent)) for name, power in base.dimensions]
    if any(power != int(power) or abs(power) > 9 for _, power in powers):
        return BARE
    return Unit(tuple((name, int(power)) for name, power in powers if power))
