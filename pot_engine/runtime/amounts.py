"""The calls with which a program states or changes a unit."""

from __future__ import annotations

from decimal import Decimal

from pot_engine.runtime.algebra import IN_ONES
from pot_engine.runtime.quantity import Quantity, align, number, rescale
from pot_engine.runtime.recorder import RECORDER, Stop
from pot_engine.runtime.traced import origin
from pot_engine.runtime.unit import BARE, Unit, is_currency, same_dimension


def relabel(quantity: Quantity, unit: Unit) -> Quantity:
    if quantity.unit == unit:
        return quantity
    if quantity.op == "const":
        return Quantity("const", quantity.value, unit)
    return Quantity("as", quantity.value, unit, (quantity,))


def amount(value: object, unit: str = "") -> Quantity:
    quantity = Quantity("const", Decimal(value.replace(",", ""))) if isinstance(value, str) else number(value)
    wanted = Unit.parse(unit)
    if quantity.from_cells:
        return with_unit(quantity, unit)
    if wanted.style:
        return Quantity("const", Decimal(quantity.value).scaleb(-4 if wanted.style == "bps" else -2), wanted)
    if wanted == BARE:
        return Quantity("const", quantity.value, BARE, (), IN_ONES)
    return relabel(quantity, wanted)


def with_unit(value: object, unit: str) -> Quantity:
    quantity, wanted = number(value), Unit.parse(unit)
    had = quantity.unit
    if (had.currency and wanted.currency and not same_dimension(had.currency, wanted.currency)) or (
        wanted.scale not in (0, had.scale)
    ):
        problem = f"{origin(quantity)} is in {str(had) or 'no unit'}, and cannot just be called {wanted}."
        raise Stop("unit", f"{problem} Use convert() or in_scale().")
    return (
        _styled(quantity, wanted.style) if wanted.style else relabel(quantity, wanted.with_scale(had.scale))
    )


def _styled(value: object, style: str) -> Quantity:
    quantity = number(value)
    if quantity.unit.scale or (quantity.unit.currency and len(quantity.unit.dimensions) == 1):
        raise Stop(
            "unit",
            f"{origin(quantity)} is in {quantity.unit}, so it is not a percentage. Divide it by its base.",
        )
    if len({name for name, _ in quantity.unit.dimensions if is_currency(name)}) > 1:
        raise Stop(
            "unit", f"{origin(quantity)} gives {quantity.unit}, not a percentage. Give an exchange rate."
        )
    return relabel(quantity, Unit(style=style))


def percent(value: object) -> Quantity:
    return _styled(value, "percent")


def points(value: object) -> Quantity:
    return _styled(value, "points")


def bps(value: object) -> Quantity:
    return _styled(value, "bps")


def in_scale(value: object, scale: str) -> Quantity:
    quantity, wanted = number(value), Unit.parse(scale)
    if wanted.dimensions or wanted.style or quantity.unit.style:
        raise ValueError("in_scale takes an amount, and '', 'thousand', 'million' or 'billion'")
    return rescale(quantity, wanted.scale)


def convert(value: object, rate: object, currency: str) -> Quantity:
    quantity, price, target = number(value), number(rate), Unit.parse(currency).currency
    if not target:
        raise ValueError(f"{currency!r} is not a currency: write its code, such as 'USD'")
    source = quantity.unit.currency
    quoted = {power: name for name, power in price.unit.dimensions if is_currency(name)}
    if price.value <= 0 or (
        -1 in quoted
        and source
        and not (same_dimension(quoted[-1], source) and same_dimension(quoted.get(1, target), target))
    ):
        raise Stop("unit", f"{origin(price)} is not a rate in {target} per {source or 'unit'}.")
    price = rescale(price, 0)
    others = tuple(item for item in quantity.unit.dimensions if item != (source, 1))
    unit = Unit(tuple(sorted([(target, 1), *others])), quantity.unit.scale)
    return Quantity("mul", quantity.value * price.value, unit, (quantity, price))


def growth(old: object, new: object) -> Quantity:
    (base, _), _ = align((number(old), number(new)))
    if base.value < 0:
        RECORDER.get().note(
            "The base is negative, so the change is measured against its size: a rise is positive."
        )
    change = number(new) - number(old)
    return percent(change / abs(number(old)))
