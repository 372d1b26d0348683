"""A `set` whose order is the same on every machine, so that a stored program gives the same answer.

Python orders a set by hash, and the hashes of text and dates differ from one interpreter to the next.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pot_engine.runtime.quantity import Quantity


def _keeping_order(name: str) -> Any:
    def method(self: StableSet, *others: Any) -> Any:
        result = getattr(set, name)(self, *others)
        return StableSet(result) if isinstance(result, set) else result

    return method


class StableSet(set[Any]):
    def __iter__(self) -> Iterator[Any]:
        members = list(super().__iter__())
        if all(isinstance(member, Quantity | int) for member in members):
            return iter(members)
        return iter(sorted(members, key=str))

    def pop(self) -> Any:
        for member in self:
            self.remove(member)
            return member
        raise KeyError("pop from an empty set")

    __and__, __or__, __sub__, __xor__ = map(_keeping_order, ("__and__", "__or__", "__sub__", "__xor__"))
    copy, difference, intersection, union = map(
        _keeping_order, ("copy", "difference", "intersection", "union")
    )
    symmetric_difference = _keeping_order("symmetric_difference")
