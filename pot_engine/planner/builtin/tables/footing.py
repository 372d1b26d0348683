"""How a statement's totals are made, found from its figures: which rows each adds and subtracts.

This is what lets "excluding restructuring" or a what-if flow into a total. A relation counts only if
it holds in every column, to within rounding.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import product

from pot_engine.runtime.data import Table

_MOST_FREE_SIGNS = 7
# Signed by whether it is good news, so it need not add up as the figures do.
_VARIANCE = re.compile(r"\b(?:var|variance|fav|favou?rable|better)\b|\b[FB] ?/ ?\(?[AUW]\b", re.I)


class Footing:
    def __init__(self, table: Table, columns: Sequence[int]) -> None:
        self.table = table
        amounts = [table.columns[i] for i in columns if not table.columns[i].unit.style]
        self.columns = [column for column in amounts if not _VARIANCE.search(column.name)] or amounts
        self.parts: dict[int, dict[int, int]] = {}
        waiting: list[int] = []
        for row in range(len(table)):
            if row in table.totals and (parts := self._find(row, waiting)):
                self.parts[row] = parts
                del waiting[-len(parts) :]
            if any(isinstance(c.values[row], Decimal) and not c.unit_at(row).style for c in self.columns):
                waiting.append(row)

    def _find(self, total: int, waiting: list[int]) -> dict[int, int]:
        columns = [column.values for column in self.columns if isinstance(column.values[total], Decimal)]
        if not any(values[total] for values in columns):
            return {}
        for patterns in (_usual_signs, _any_signs):
            for size in range(1, len(waiting) + 1):
                rows = waiting[-size:]
                for signs in patterns(size):
                    if all(_ties(values, total, rows, signs) for values in columns):
                        return dict(zip(rows, signs, strict=True))
        return {}

    def weight(self, total: int, row: int) -> int:
        """1 if `row` is added into `total`, however indirectly; -1 if it is subtracted; else 0."""
        if total == row:
            return 1
        return sum(sign * self.weight(part, row) for part, sign in self.parts.get(total, {}).items())

    def parent(self, row: int) -> int | None:
        return next((total for total, parts in self.parts.items() if row in parts), None)

    def leaves(self, total: int) -> list[int]:
        return [
            leaf
            for part in self.parts[total]
            for leaf in (self.leaves(part) if part in self.parts else [part])
        ]


def _usual_signs(size: int) -> Iterator[tuple[int, ...]]:
    yield (1,) * size
    if size > 1:
        yield (1, *(-1,) * (size - 1))


def _any_signs(size: int) -> Iterator[tuple[int, ...]]:
    return (
        ((1, *rest) for rest in product((1, -1), repeat=size - 1)) if size <= _MOST_FREE_SIGNS else iter(())
    )


def _ties(values: Sequence[object], total: int, rows: list[int], signs: tuple[int, ...]) -> bool:
    target = values[total]
    assert isinstance(target, Decimal)
    found = sum(
        sign * value
        for row, sign in zip(rows, signs, strict=True)
        if isinstance(value := values[row], Decimal)
    )
    rounding = Decimal(len(rows)).scaleb(min(int(target.as_tuple().exponent), 0)) / 2
    return abs(found - target) <= max(min(rounding, abs(target) / 200), abs(target) / 10**9)
