"""The standard modules as programs import them: the same names, but exact and kept in the graph."""

from __future__ import annotations

import collections
import datetime
import decimal
import itertools
import math
import operator
import statistics
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from types import SimpleNamespace
from typing import Any

from pot_engine.runtime.algebra import power_unit
from pot_engine.runtime.amounts import relabel
from pot_engine.runtime.quantity import Digits, Quantity, align, number, rescale
from pot_engine.runtime.recorder import Stop
from pot_engine.runtime.reductions import mean, median, total
from pot_engine.runtime.traced import origin
from pot_engine.runtime.unit import BARE
from pot_engine.runtime.values import Span, Text

_PI = "3.1415926535897932384626433832795028841971693993751"
_ON_WHOLE_NUMBERS = ("comb", "factorial", "gcd", "isqrt", "lcm", "perm")
_ON_FLOATS = (
    "acos",
    "asin",
    "atan",
    "atan2",
    "copysign",
    "cos",
    "degrees",
    "erf",
    "hypot",
    "radians",
    "sin",
    "tan",
)


def to_number(value: object = 0) -> Quantity:
    """What `float` and `Decimal` mean in a program."""
    if isinstance(value, Digits):
        return value.extra
    if not isinstance(value, str):
        return number(value)
    try:
        parsed = Decimal(value)
    except decimal.InvalidOperation:
        raise ValueError(f"{str(value)!r} is not a number") from None
    if parsed.is_nan():
        raise ValueError("NaN is not a number: use decline() where there is no answer")
    return Quantity("plain" if isinstance(value, Text) else "const", parsed)


def to_whole(value: object = 0, base: int | None = None) -> Quantity:
    """What `int` means in a program."""
    if isinstance(value, str) and not isinstance(value, Digits):
        return Quantity("plain", int(value, 10 if base is None else base))
    quantity = to_number(value)
    return quantity if type(quantity.value) is int else math.trunc(quantity)


def _fraction(numerator: Any = 0, denominator: Any = 1) -> Fraction | Quantity:
    if isinstance(numerator, str):
        return Fraction(numerator)
    above, below = (n if isinstance(n, Fraction) else number(n) for n in (numerator, denominator))
    if any(isinstance(n, Quantity) and n.from_cells for n in (above, below)):
        return number(number(above) / below)
    top, bottom = (n if isinstance(n, Fraction) else Fraction(n.escape()) for n in (above, below))
    return top / bottom


def _real(op: str, value: object) -> Quantity:
    x = rescale(number(value), 0)
    if (op == "sqrt" and x.value < 0) or (op == "ln" and x.value <= 0):
        raise Stop(
            "math",
            f"{origin(x)} gives {x.value:.6g}, which has no {'logarithm' if op == 'ln' else 'square root'}.",
        )
    unit = power_unit(x.unit, Decimal("0.5")) if op == "sqrt" else BARE
    return Quantity(op, getattr(Decimal(x.value), op)(), unit, (x,))


def _log(value: object, base: object = None) -> Any:
    return _real("ln", value) if base is None else _real("ln", value) / _real("ln", base)


def _is_close(a: object, b: object, *, rel_tol: object = Decimal("1e-9"), abs_tol: object = 0) -> bool:
    (x, y), _ = align((number(a), number(b)))
    first, second = Decimal(x.escape()), Decimal(y.escape())
    slack = max(number(rel_tol).value * max(abs(first), abs(second)), number(abs_tol).value)
    return bool(abs(first - second) <= slack)


def _outside_graph(function: Callable[..., Any]) -> Callable[..., Quantity]:
    return lambda *args: number(function(*args))


def _math() -> SimpleNamespace:
    return SimpleNamespace(
        **{name: _outside_graph(getattr(math, name)) for name in (*_ON_WHOLE_NUMBERS, *_ON_FLOATS)},
        **{name: getattr(math, name) for name in ("isfinite", "isinf", "isnan")},
        floor=lambda x: math.floor(number(x)),
        ceil=lambda x: math.ceil(number(x)),
        trunc=lambda x: math.trunc(number(x)),
        fabs=lambda x: abs(number(x)),
        sqrt=lambda x: _real("sqrt", x),
        exp=lambda x: _real("exp", x),
        log=_log,
        log2=lambda x: _log(x, Quantity("const", 2)),
        log10=lambda x: _log(x, Quantity("const", 10)),
        pow=lambda x, y: number(x) ** y,
        prod=math.prod,
        fsum=total,
        isclose=_is_close,
        pi=Quantity("const", Decimal(_PI)),
        e=Quantity("const", Decimal(1).exp()),
        inf=Quantity("const", Decimal("Infinity")),
    )


def _variance(items: Iterable[object], lost: int) -> Any:
    values = [number(item) for item in items]
    if len(values) <= lost:
        raise Stop("math", "There are too few values to measure their spread.")
    centre = mean(values)
    return total((value - centre) ** Quantity("const", 2) for value in values) / Quantity(
        "const", len(values) - lost
    )


def _deviation(items: Iterable[object], lost: int) -> Quantity:
    values = [number(item) for item in items]
    spread, unit = _real("sqrt", _variance(values, lost)), align(values)[1]
    return relabel(rescale(spread, unit.scale), unit)


def _geometric_mean(items: Iterable[object]) -> Any:
    values = [number(item) for item in items]
    return reduce(operator.mul, values) ** (Quantity("const", 1) / Quantity("const", len(values)))


def _statistics() -> SimpleNamespace:
    return SimpleNamespace(
        **{
            name: getattr(statistics, name)
            for name in ("median_high", "median_low", "mode", "multimode", "quantiles")
        },
        mean=mean,
        fmean=mean,
        median=median,
        geometric_mean=_geometric_mean,
        harmonic_mean=lambda items: 1 / mean(1 / number(item) for item in items),
        variance=lambda items: _variance(items, 1),
        pvariance=lambda items: _variance(items, 0),
        stdev=lambda items: _deviation(items, 1),
        pstdev=lambda items: _deviation(items, 0),
    )


def _decimal() -> SimpleNamespace:
    return SimpleNamespace(
        **{name: value for name, value in vars(decimal).items() if name.startswith("ROUND_")},
        Decimal=to_number,
        InvalidOperation=ValueError,
        # Precision is the user's setting, so a program gets a context that changes nothing.
        getcontext=lambda: decimal.getcontext().copy(),
    )


def _public(module: object, *names: str) -> SimpleNamespace:
    return SimpleNamespace(**{name: getattr(module, name) for name in names or dir(module) if name[0] != "_"})


MODULES: dict[str, Callable[[], SimpleNamespace]] = {
    "collections": lambda: _public(
        collections, "Counter", "OrderedDict", "defaultdict", "deque", "namedtuple"
    ),
    "datetime": lambda: SimpleNamespace(
        date=datetime.date, datetime=datetime.datetime, time=datetime.time, timedelta=Span
    ),
    "decimal": _decimal,
    "fractions": lambda: SimpleNamespace(Fraction=_fraction),
    "itertools": lambda: _public(itertools),
    "math": _math,
    "statistics": _statistics,
}
