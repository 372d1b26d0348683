"""Every name that a program can use. `docs/programs.md` describes them."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NoReturn

from pot_engine.runtime import amounts, dates, finance, reductions
from pot_engine.runtime.data import Table
from pot_engine.runtime.modules import MODULES, to_number, to_whole
from pot_engine.runtime.quantity import Quantity, Truth, coerce, number
from pot_engine.runtime.recorder import Stop
from pot_engine.runtime.roots import solve
from pot_engine.runtime.sets import StableSet
from pot_engine.runtime.source import Source
from pot_engine.runtime.traced import Traced
from pot_engine.runtime.values import Day, Span, Text, days_between
from pot_engine.runtime.view import View

_UNCHANGED = """
    abs bin bool callable chr dict divmod enumerate filter format frozenset hex iter list map next ord range
    repr reversed slice sorted str tuple zip ArithmeticError AssertionError AttributeError Exception
    IndexError KeyError LookupError NameError OverflowError RuntimeError StopIteration TypeError ValueError
    ZeroDivisionError
""".split()  # noqa: SIM905
# strftime and strptime import these through their caller's `__import__`. The gate refuses them to programs.
_NEEDED_BY_DATES = ("time", "_strptime")
_FUNCTIONS: tuple[Any, ...] = (
    *(amounts.amount, amounts.bps, amounts.convert, amounts.growth, amounts.in_scale),
    *(amounts.percent, amounts.points, amounts.with_unit),
    *(dates.add_months, dates.period, dates.today, date, days_between),
    *(finance.cagr, finance.fv, finance.irr, finance.npv, finance.pmt, finance.pv),
    *(finance.tiered, finance.xirr, finance.xnpv, solve),
    *(reductions.bottom, reductions.largest, reductions.mean, reductions.median),
    *(reductions.smallest, reductions.top),
)


def decline(reason: object = "") -> NoReturn:
    raise Stop("declined", str(reason) or "The program declined to answer.")


def _type_of(value: object) -> object:
    if isinstance(value, Truth | bool):
        return bool
    if isinstance(value, Quantity | int):
        return to_whole if isinstance(number(value).value, int) else to_number
    return {Text: str, Day: date}.get(type(value), type(value))


def _is_instance(value: object, kinds: Any) -> bool:
    if isinstance(kinds, tuple):
        return any(_is_instance(value, kind) for kind in kinds)
    return _type_of(value) is kinds or (isinstance(kinds, type) and isinstance(value, kinds))


def _literal(value: int | str) -> Quantity:
    return Quantity("const", value if isinstance(value, int) else Decimal(value))


def _exact(value: object) -> object:
    return coerce(value) if isinstance(value, int | float) else value


def _named(name: str, value: object) -> object:
    node = value if isinstance(value, Traced) else getattr(value, "node", None)
    if isinstance(node, Traced) and not node.variable:
        node.variable = name
    return value


class _NoTable:
    def _refuse(self, *_: object) -> NoReturn:
        raise NameError("there is no table: the question came without one")

    __getattr__ = __iter__ = __getitem__ = _refuse


def make_namespace(tables: Sequence[Table], modules: Sequence[str], printed: list[Any]) -> dict[str, Any]:
    """The program's globals. The arguments of its last `print` are left in `printed`."""

    def import_module(name: str, *_: object) -> object:
        if name in _NEEDED_BY_DATES:
            return builtins.__import__(name)
        if name not in modules or name not in MODULES:
            raise ImportError(f"{name} cannot be imported; use {', '.join(modules) or 'no module'}")
        return MODULES[name]()

    def remember(*values: object, **_: object) -> None:
        printed[:] = values

    views = [View(Source(index, table)) for index, table in enumerate(tables)]
    names: dict[str, Any] = {
        **{name: getattr(builtins, name) for name in _UNCHANGED},
        **{function.__name__: function for function in (*_FUNCTIONS, decline)},
        "table": views[0] if views else _NoTable(),
        "tables": views,
        "all": reductions.truth_of("all"),
        "any": reductions.truth_of("any"),
        "max": reductions.extreme("max"),
        "min": reductions.extreme("min"),
        "sum": reductions.total,
        "len": lambda items: items.count() if isinstance(items, View) else len(items),
        "pow": lambda base, exponent: number(base) ** exponent,
        "round": lambda value, ndigits=None: round(number(value), ndigits),
        "set": StableSet,
        "int": to_whole,
        "float": to_number,
        "Decimal": to_number,
        "timedelta": Span,
        "type": _type_of,
        "isinstance": _is_instance,
        "print": remember,
        "__import__": import_module,
        "__literal__": _literal,
        "__set__": StableSet,
        "__exact__": _exact,
        "__named__": _named,
    }
    return {"__builtins__": names, "__name__": "__main__"}
