"""A quantity is an exact number with a unit and an origin. Every number in a program is one.

Its value is an `int` while whole-number arithmetic keeps it so, and otherwise a `Decimal`.
"""

from __future__ import annotations

import decimal
import operator
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from pot_engine.runtime.algebra import common_unit, power_unit, product_unit
from pot_engine.runtime.recorder import RECORDER, Stop
from pot_engine.runtime.traced import Traced, origin
from pot_engine.runtime.unit import BARE, Unit, combine

Number = int | Decimal
MAX_DIGITS = 1000
_ROUNDINGS = {"floor": decimal.ROUND_FLOOR, "ceil": decimal.ROUND_CEILING, "trunc": decimal.ROUND_DOWN}


def settle(value: Number) -> Number:
    """Drop the last ten digits, where rounding errors gather, so that 1/3*3 is 1."""
    return RECORDER.get().settling.plus(value) if type(value) is Decimal else value


def coerce(value: object) -> Quantity | None:
    """A quantity for any kind of number, and None for anything else."""
    if isinstance(value, Quantity):
        return value
    if isinstance(value, int | Decimal):
        return Quantity("plain", int(value) if isinstance(value, int) else value)
    if isinstance(value, float):
        return Quantity("plain", Decimal(repr(value)))
    if isinstance(value, Fraction):
        return Quantity("plain", Decimal(value.numerator) / value.denominator)
    return None


def number(value: object) -> Quantity:
    quantity = coerce(value)
    if quantity is not None:
        return quantity
    node = getattr(value, "node", None)
    if isinstance(node, Traced) and node.from_cells:
        raise Stop("cell", f"{origin(node)} holds {str(value)[:60]!r}, which is not a number.")
    raise TypeError(f"expected a number, not {type(value).__name__}")


def rescale(quantity: Quantity, scale: int) -> Quantity:
    shift = quantity.unit.scale - scale
    if not shift or (quantity.unit == BARE and not quantity.value):
        return quantity
    value = Decimal(quantity.value).scaleb(shift)
    return Quantity("scale", value, quantity.unit.with_scale(scale), (quantity,), shift)


def align(items: Sequence[Quantity]) -> tuple[tuple[Quantity, ...], Unit]:
    """Bring values to the one unit in which they can be added or compared."""
    unit = items[0].unit
    if all(item.unit is unit for item in items):
        return tuple(items), unit
    so_far = items[0]
    for item in items[1:]:
        unit = common_unit(so_far, item)
        if unit != so_far.unit or so_far.unit == BARE:
            # The value that gives the unit is the one to name in a clash.
            so_far = item if unit == item.unit else Quantity("as", 1, unit, (so_far,))
    return tuple(rescale(item, unit.scale) for item in items), unit


def _is_rounding_error(rest: Decimal, operand: Number) -> bool:
    """Such as what is left of 1/3*3 - 1."""
    return Decimal(operand).adjusted() - rest.adjusted() > RECORDER.get().settling.prec + 5


def _add(a: Quantity, b: Quantity, op: str = "add") -> Quantity:
    unit = a.unit
    if unit is not b.unit:
        (a, b), unit = align((a, b))
    value = a.value + b.value if op == "add" else a.value - b.value
    if type(value) is Decimal and value and _is_rounding_error(value, a.value):
        value = Decimal(0)
    if op == "sub" and a.unit.style == b.unit.style == "percent":
        unit = unit.with_style("points")
    return Quantity(op, value, unit, (a, b))


def _subtract(a: Quantity, b: Quantity) -> Quantity:
    return _add(a, b, "sub")


def _product(op: str, value: Number, a: Quantity, b: Quantity) -> Quantity:
    if a.unit is BARE and b.unit is BARE:
        return Quantity(op, value, BARE, (a, b))
    unit, multiply_out = product_unit(a, b, 1 if op == "mul" else -1)
    product = Quantity(op, value, unit, (a, b))
    return rescale(product, 0) if multiply_out else product


def _multiply(a: Quantity, b: Quantity) -> Quantity:
    return _product("mul", a.value * b.value, a, b)


def _divisor(b: Quantity) -> Number:
    if not b.value:
        what = "a figure worked out from " if b.op not in ("cell", "aggregate") else ""
        raise ZeroDivisionError(f"{what}{origin(b)} is zero" if b.from_cells else "")
    return settle(b.value)


def _divide(a: Quantity, b: Quantity) -> Quantity:
    _divisor(b)
    return _product("div", Decimal(a.value) / b.value, a, b)


def _floor_divide(a: Quantity, b: Quantity, op: str = "floordiv") -> Quantity:
    if a.unit.scale or b.unit.scale:
        (a, b), _ = align((a, b))
    dividend, divisor = settle(a.value), _divisor(b)
    if isinstance(dividend, int) and isinstance(divisor, int):
        quotient = dividend // divisor
    else:
        quotient = int(Decimal(settle(Decimal(a.value) / b.value)).to_integral_value(decimal.ROUND_FLOOR))
    if op == "mod":
        whole = quotient * b.value
        return Quantity(op, 0 if settle(whole) == dividend else dividend - whole, a.unit, (a, b))
    dimensions = combine(a.unit.dimensions, b.unit.dimensions, -1)
    return Quantity(op, quotient, Unit(dimensions) if dimensions else BARE, (a, b))


def _modulo(a: Quantity, b: Quantity) -> Quantity:
    return _floor_divide(a, b, "mod")


def _power(a: Quantity, b: Quantity) -> Quantity:
    a, b = rescale(a, 0), rescale(b, 0)
    base, exponent = a.value, b.value
    value: Number
    if isinstance(base, int) and isinstance(exponent, int) and exponent >= 0:
        if (base.bit_length() - 1) * exponent > MAX_DIGITS * 4:
            raise OverflowError
        value = base**exponent
    elif not exponent:
        value = 1
    elif not base and exponent < 0:
        raise ZeroDivisionError("")
    elif base < 0 and settle(exponent) != int(settle(exponent)):
        raise Stop("math", f"A negative number has no such root, and {origin(a)} makes it negative.")
    else:
        value = Decimal(base) ** (settle(exponent) if base < 0 else exponent)
    return Quantity("pow", value, power_unit(a.unit, exponent) if a.unit.dimensions else BARE, (a, b))


def _comparison(op: str) -> Callable[[Quantity, Quantity], Quantity]:
    test = getattr(operator, op)

    def compare(a: Quantity, b: Quantity) -> Quantity:
        if a.unit is not b.unit:
            (a, b), _ = align((a, b))
        return Truth(op, test(settle(a.value), settle(b.value)), BARE, (a, b))

    return compare


def _method(function: Callable[[Quantity, Quantity], Quantity], *, reflected: bool = False) -> Any:
    def method(self: Quantity, other: object) -> Any:
        quantity = other if isinstance(other, Quantity) else coerce(other)
        if quantity is None:
            if isinstance(getattr(other, "node", None), Traced) and function in _TEXT_STOPS:
                number(other)
            return NotImplemented
        return function(quantity, self) if reflected else function(self, quantity)

    return method


_lt, _le, _gt, _ge = (_comparison(op) for op in ("lt", "le", "gt", "ge"))
# Meeting a cell's text in one of these is the cell's fault. Above all, "n/a" * 2 must not repeat it.
_TEXT_STOPS = frozenset({_add, _subtract, _multiply, _divide, _lt, _le, _gt, _ge})


class Quantity(Traced):
    """Behaves as a Python number wherever a program may want one."""

    __slots__ = ()

    __add__, __radd__ = _method(_add), _method(_add, reflected=True)
    __sub__, __rsub__ = _method(_subtract), _method(_subtract, reflected=True)
    __mul__, __rmul__ = _method(_multiply), _method(_multiply, reflected=True)
    __truediv__, __rtruediv__ = _method(_divide), _method(_divide, reflected=True)
    __floordiv__, __rfloordiv__ = _method(_floor_divide), _method(_floor_divide, reflected=True)
    __mod__, __rmod__ = _method(_modulo), _method(_modulo, reflected=True)
    __pow__, __rpow__ = _method(_power), _method(_power, reflected=True)
    __lt__, __le__, __gt__, __ge__ = _method(_lt), _method(_le), _method(_gt), _method(_ge)
    __eq__, __ne__ = _method(_comparison("eq")), _method(_comparison("ne"))

    def escape(self) -> Number:
        """The bare value, for Python to use where the graph cannot follow."""
        if self.from_cells:
            RECORDER.get().branch(self if isinstance(self, Truth) else None)
        return settle(self.value)

    def __hash__(self) -> int:
        return hash(self.escape())

    def __bool__(self) -> bool:
        return bool(self.escape())

    def __int__(self) -> int:
        return int(self.escape())

    def __float__(self) -> float:
        return float(self.escape())

    def __index__(self) -> int:
        value = self.escape()
        if value != int(value):
            raise TypeError(f"{self} is not a whole number")
        return int(value)

    def __pos__(self) -> Quantity:
        return self

    def __neg__(self) -> Quantity:
        if self.op == "const":
            return Quantity("const", -self.value, self.unit, (), self.extra)
        return Quantity("neg", -self.value, self.unit, (self,))

    def __abs__(self) -> Quantity:
        return Quantity("abs", abs(self.value), self.unit, (self,))

    def __divmod__(self, other: object) -> tuple[Quantity, Quantity]:
        return self // other, self % other

    def __rdivmod__(self, other: object) -> tuple[Quantity, Quantity]:
        return divmod(number(other), self)

    def __round__(self, places: Any = None) -> Quantity:
        digits = 0 if places is None else operator.index(places)
        value = Decimal(settle(self.value))
        if value.as_tuple().exponent < -digits:  # type: ignore[operator]
            value = value.quantize(Decimal(1).scaleb(-digits), decimal.ROUND_HALF_UP)
        return Quantity("round", int(value) if digits <= 0 else value, self.unit, (self,), digits)

    def _whole(self, op: str) -> Quantity:
        return Quantity(
            op, int(Decimal(settle(self.value)).to_integral_value(_ROUNDINGS[op])), self.unit, (self,)
        )

    def __floor__(self) -> Quantity:
        return self._whole("floor")

    def __ceil__(self) -> Quantity:
        return self._whole("ceil")

    def __trunc__(self) -> Quantity:
        return self._whole("trunc")

    def is_integer(self) -> bool:
        value = self.escape()
        return value == int(value)

    def quantize(self, step: object, rounding: str = decimal.ROUND_HALF_UP) -> Quantity:
        places = -int(Decimal(number(step).value).as_tuple().exponent)
        if rounding == decimal.ROUND_HALF_UP:
            return round(self, places)
        for op, known in _ROUNDINGS.items():
            if rounding == known:
                factor = Quantity("const", Decimal(10) ** places)
                return _divide(_multiply(self, factor)._whole(op), factor)
        raise ValueError(f"{rounding} is not available: use round, math.floor or math.ceil")

    def __format__(self, spec: str) -> str:
        if not spec:
            return str(self)
        if spec[-1] in "bcdoxX":
            return format(self.__index__(), spec)
        return format(Decimal(self.escape()), spec)

    def __str__(self) -> str:
        value = self.escape()
        digits = Digits(value if isinstance(value, int) else format(value.normalize(), "f"))
        digits.extra = self
        return digits

    __repr__ = __str__


class Digits(str):
    """`str(quantity)`. It keeps the quantity, so that `Decimal(str(x))` loses neither unit nor origin."""

    extra: Quantity


def every(items: Sequence[Quantity], op: str = "all") -> Truth:
    return Truth(op, (all if op == "all" else any)(item.value for item in items), BARE, tuple(items))


class Truth(Quantity):
    """The outcome of a comparison. Like Python's `bool`, it also counts as 0 or 1."""

    __slots__ = ()

    def __and__(self, other: object) -> Any:
        return every((self, other)) if isinstance(other, Truth) else bool(self) and bool(other)

    def __or__(self, other: object) -> Any:
        return every((self, other), "any") if isinstance(other, Truth) else bool(self) or bool(other)

    __rand__, __ror__ = __and__, __or__
