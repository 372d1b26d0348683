"""Sums, averages and choices over a program's own lists and dicts. Each is one node."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from pot_engine.runtime.quantity import Quantity, Truth, align, coerce, every, number, settle
from pot_engine.runtime.recorder import RECORDER, Stop
from pot_engine.runtime.rows import reduce_values
from pot_engine.runtime.traced import Traced
from pot_engine.runtime.values import node_of, present

# Each pick lists every candidate, so a long ranking is left to plain Python.
_MAX_RANKED = 20_000
_NOTHING = object()


def reduce_items(function: str, items: Iterable[object]) -> Quantity:
    numbers = [number(item) for item in items]
    if not numbers:
        raise Stop("math", f"There is nothing to take the {function} of.")
    if len(numbers) == 1 and not isinstance(numbers[0], Truth):
        return numbers[0]
    aligned, unit = align(numbers)
    value = reduce_values(function, [item.value for item in aligned])
    return Quantity(function, int(value) if isinstance(value, bool) else value, unit, aligned)


def total(items: Iterable[Any], start: Any = 0) -> Any:
    if coerce(start) is None:
        return sum(items, start)
    terms = [*([start] if number(start).value or number(start).from_cells else []), *items]
    return reduce_items("sum", terms) if terms else Quantity("plain", 0)


def mean(items: Iterable[object]) -> Quantity:
    return reduce_items("mean", items)


def median(items: Iterable[object]) -> Quantity:
    return reduce_items("median", items)


def extreme(function: str) -> Callable[..., Any]:
    """Python's `max` or `min`, kept in the graph where its items allow."""
    builtin: Any = max if function == "max" else min

    def choose(*args: Any, key: Callable[[Any], Any] | None = None, default: Any = _NOTHING) -> Any:
        items = list(args[0] if len(args) == 1 else args)
        if not items:
            return builtin(items) if default is _NOTHING else default
        keys = items if key is None else [key(item) for item in items]
        if all(isinstance(k, Quantity | int) and Decimal(number(k).value).is_finite() for k in keys):
            if key is None:
                return reduce_items(function, items)
            if all(isinstance(item, str | Quantity | date) for item in items) and any(
                number(k).from_cells for k in keys
            ):
                return _Ranking(items, keys, 1 if function == "max" else -1).alone()
        return items[builtin(range(len(items)), key=keys.__getitem__)]

    return choose


def truth_of(op: str) -> Callable[[Iterable[object]], object]:
    """Python's `all` or `any`, kept in the graph where every item is a comparison."""

    def combine(items: Iterable[object]) -> object:
        truths: list[Quantity] = []
        for item in items:
            if isinstance(item, Truth) and item.from_cells:
                truths.append(item)
            elif bool(item) == (op == "any"):
                return op == "any"
        return every(truths, op) if truths else op == "all"

    return combine


class _Ranking:
    """Options in the order of their keys: descending if `direction` is 1, ascending if it is -1."""

    def __init__(self, options: Sequence[object], keys: Sequence[object], direction: int) -> None:
        if not options:
            raise Stop("math", "There is nothing to choose from.")
        self.options, self.direction = options, direction
        self.keys, _ = align([number(key) for key in keys])
        self.values = [settle(key.value) for key in self.keys]
        self.order = sorted(range(len(options)), key=self.values.__getitem__, reverse=direction > 0)

    def pick(self, rank: int) -> Any:
        option = self.options[self.order[rank]]
        if not isinstance(option, str | Quantity | int | date):
            RECORDER.get().branch()
            return option
        chosen = node_of(option)
        args = (*self.keys, *map(node_of, self.options))
        return present(Traced("pick", chosen.value, chosen.unit, args, self.direction * (rank + 1)))

    def require_no_tie(self, places: int) -> None:
        if 0 < places < len(self.order):
            last, next_ = self.order[places - 1 : places + 1]
            if self.values[last] == self.values[next_]:
                tied = f"{self.options[last]} and {self.options[next_]}"
                raise Stop("declined", f"There is a tie between {tied}. Ask for the whole list instead.")

    def alone(self) -> Any:
        self.require_no_tie(1)
        return self.pick(0)

    def first(self, n: int | None) -> list[Any]:
        places = len(self.order) if n is None else min(operator.index(n), len(self.order))
        self.require_no_tie(places)
        if places * len(self.order) > _MAX_RANKED:
            RECORDER.get().branch()
            return [self.options[index] for index in self.order[:places]]
        return [self.pick(rank) for rank in range(places)]


def _rank(figures: Mapping[object, object], direction: int) -> _Ranking:
    if not isinstance(figures, Mapping):
        raise TypeError("expected a dict from label to figure")
    return _Ranking(list(figures), list(figures.values()), direction)


def largest(figures: Mapping[object, object]) -> Any:
    return _rank(figures, 1).alone()


def smallest(figures: Mapping[object, object]) -> Any:
    return _rank(figures, -1).alone()


def top(figures: Mapping[object, object], n: int | None = None) -> list[Any]:
    return _rank(figures, 1).first(n) if figures else []


def bottom(figures: Mapping[object, object], n: int | None = None) -> list[Any]:
    return _rank(figures, -1).first(n) if figures else []
