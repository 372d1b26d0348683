"""Text and dates that remember their cell, and the way between any value and its node."""

from __future__ import annotations

import operator
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from pot_engine.runtime.quantity import Quantity, Truth, coerce, number
from pot_engine.runtime.recorder import RECORDER
from pot_engine.runtime.traced import Traced
from pot_engine.runtime.unit import BARE, Unit

DAYS = Unit.of(word="day")


class Text(str):
    node: Traced

    def __eq__(self, other: object) -> bool:
        if self.node.from_cells:
            RECORDER.get().branch(self.node if self.node.op in ("pick", "aggregate") else None)
        return str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def __str__(self) -> str:
        return self


class Span(timedelta):
    """A `timedelta` whose `days` is a quantity, so that it stays in the graph."""

    extra: Quantity | None = None

    def __new__(cls, *args: Any, **named: Any) -> Span:
        span = super().__new__(cls, *map(float, args), **{key: float(n) for key, n in named.items()})
        if len(args) + len(named) == 1 and (args or "days" in named):
            days = number(args[0] if args else named["days"])
            span.extra = days if days.value == int(days.value) else None
        return span

    @property
    def days(self) -> Any:
        return super().days if self.extra is None else self.extra


def _day_comparison(op: str) -> Any:
    def method(self: Day, other: object) -> Any:
        if not isinstance(other, date):
            return NotImplemented
        a, b = node_of(self), node_of(other)
        return Truth(op, getattr(operator, op)(a.value, b.value), BARE, (a, b))

    return method


class Day(date):
    node: Traced

    __lt__, __le__, __gt__, __ge__, __eq__, __ne__ = map(
        _day_comparison, ("lt", "le", "gt", "ge", "eq", "ne")
    )
    __hash__ = date.__hash__

    def _shift(self, op: str, span: timedelta) -> Any:
        start, days = node_of(self), number(span.days)
        shift = timedelta(int(days.value))
        return present(Traced(op, start.value + (shift if op == "add" else -shift), BARE, (start, days)))

    def __add__(self, other: object) -> Any:
        return self._shift("add", other) if isinstance(other, timedelta) else NotImplemented

    __radd__ = __add__

    def __sub__(self, other: object) -> Any:
        if isinstance(other, timedelta):
            return self._shift("sub", other)
        return _span(other, self) if isinstance(other, date) else NotImplemented

    def __rsub__(self, other: object) -> Any:
        return _span(self, other) if isinstance(other, date) else NotImplemented


def days_between(start: date, end: date) -> Quantity:
    first, last = node_of(start), node_of(end)
    if not isinstance(first.value, date) or not isinstance(last.value, date):
        raise TypeError("days_between takes two dates")
    return Quantity("sub", (last.value - first.value).days, DAYS, (last, first))


def _span(start: date, end: date) -> Span:
    days = days_between(start, end)
    span = Span(days.value)
    span.extra = days
    return span


def node_of(value: object) -> Traced:
    """The node behind a single value. One that Python made by itself gets a new node."""
    node = value if isinstance(value, Traced) else getattr(value, "node", None)
    if isinstance(node, Traced):
        return node
    if isinstance(value, bool):
        return Truth("plain", value)
    if isinstance(value, str):
        return Traced("const", str.__str__(value))
    if isinstance(value, date):
        return Traced("const", date(value.year, value.month, value.day))
    quantity = coerce(value.days if isinstance(value, timedelta) else value)
    if quantity is None:
        raise TypeError(f"expected a number, text or date, not {type(value).__name__}")
    return quantity


def present(node: Traced) -> Any:
    """What a program holds for a node: a quantity, text or day."""
    value = node.value
    if isinstance(value, int | Decimal):
        kind = Truth if isinstance(value, bool) else Quantity
        return node if type(node) is kind else kind(node.op, value, node.unit, node.args, node.extra)
    held = Text(value) if isinstance(value, str) else Day(value.year, value.month, value.day)
    held.node = node
    if node.from_cells:
        RECORDER.get().watch(node)
    return held
