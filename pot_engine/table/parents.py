"""Totals that stand above their rows, as in a pivot table pasted as values or an account tree."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence

from pot_engine.runtime.data import Column
from pot_engine.table.body import Body
from pot_engine.table.footing import Footing, significant_digits
from pot_engine.table.region import Region
from pot_engine.table.vocabulary import is_a, is_total_label

# A parent may differ from its rows by one part in this many, since each may have been rounded.
_ROUNDING = 2000


def _by_depth(depths: Sequence[int], stops: set[int], footing: Footing) -> dict[int, int]:
    """The rows followed by deeper ones that add up to them."""
    parents: dict[int, int] = {}
    for row in reversed(range(len(depths) - 1)):
        end = row + 1
        while end < len(depths) and depths[end] > depths[row] and end not in stops:
            end += 1
        if end == row + 1 or not (figures := footing.figures(row)):
            continue
        inner = [footing.figures(other) for other in range(row + 1, end) if other in parents]
        leaves = {
            c: footing.sum(c, row + 1, end) - sum(parent.get(c, 0) for parent in inner) for c in figures
        }
        agreeing = sum(abs(leaves[c] - figure) * _ROUNDING <= abs(figure) for c, figure in figures.items())
        if 2 * agreeing >= len(figures):
            parents[row] = end
    return parents


def _end_of_group(row: int, count: int, footing: Footing) -> int | None:
    columns = list(footing.figures(row))
    ends = range(row + 2, count + 1) if columns else ()
    return next(
        (e for e in ends if all(footing.agrees(c, row, row + 1, e, rounded=False) for c in columns)), None
    )


def _by_arithmetic(count: int, footing: Footing) -> dict[int, int]:
    """With no styles to go by, groups count only if they tile the whole table, exactly."""
    parents: dict[int, int] = {}
    row = 0
    while row < count:
        if (end := _end_of_group(row, count, footing)) is None:
            return {}
        parents[row], row = end, end
    sums = [
        figure for row, end in parents.items() if end > row + 2 for figure in footing.figures(row).values()
    ]
    return parents if len(parents) > 1 and sum(map(significant_digits, sums)) >= 4 else {}


def find_parents(region: Region, body: Body, labels: Column, footing: Footing) -> dict[int, int]:
    """Each such total, with the index past the last of its rows."""
    column = labels.sheet_column
    texts = [value if isinstance(value, str) else "" for value in labels.values]
    depths = [2 * region.indent(row, column) + (not region.style(row, column).bold) for row in body.rows]
    count = len(texts) - is_a("plain_total", texts[-1])
    if len(set(depths[:count])) > 1:
        stops = {bisect_left(body.rows, heading.row) for heading in body.headings}
        return _by_depth(
            depths, stops | {row for row, text in enumerate(texts) if is_total_label(text)}, footing
        )
    return {} if body.headings or count < 4 else _by_arithmetic(count, footing)
