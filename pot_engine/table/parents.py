"""Totals that stand above their rows, as in a pivot table pasted as values or an account tree."""

from __future__ import annotations

from collections.abc import Sequence

from pot_engine.runtime.data import Column
from pot_engine.table.body import Body
from pot_engine.table.footing import Footing, significant_digits
from pot_engine.table.region import Region
from pot_engine.table.vocabulary import has, is_a


def _by_depth(
    depths: Sequence[int], stops: set[int], footing: Footing, is_total: Sequence[bool]
) -> dict[int, int]:
    """Rows followed by deeper ones whose leaves add up to them."""
    parents: dict[int, int] = {}
    for row in reversed(range(len(depths) - 1)):
        end = row + 1
        while end < len(depths) and depths[end] > depths[row] and end not in stops:
            end += 1
        figures = footing.figures(row)
        if end == row + 1 or not figures or any(is_total[row + 1 : end]):
            continue
        inner = [footing.figures(other) for other in range(row + 1, end) if other in parents]
        agreeing = [
            column
            for column, figure in figures.items()
            if abs(footing.sum(column, row + 1, end) - sum(f.get(column, 0) for f in inner) - figure) * 2000
            <= abs(figure)
        ]
        if 2 * len(agreeing) >= len(figures):
            parents[row] = end
    return parents


def _by_arithmetic(count: int, footing: Footing) -> dict[int, int]:
    """With no styles to go by, groups count only if they tile the whole table, exactly."""
    parents: dict[int, int] = {}
    row = 0
    while row < count:
        figures = footing.figures(row)
        if not figures:
            return {}
        column, figure = next(iter(figures.items()))
        ends = (end for end in range(row + 2, count + 1) if footing.sum(column, row + 1, end) == figure)
        end = next(
            (
                end
                for end in ends
                if 2 * len(footing.agreeing(row, row + 1, end, rounded=False)) > len(figures)
            ),
            None,
        )
        if end is None:
            return {}
        parents[row], row = end, end
    digits = sum(
        significant_digits(figure)
        for row, end in parents.items()
        if end > row + 2
        for figure in footing.figures(row).values()
    )
    return parents if len(parents) > 1 and digits >= 4 else {}


def find_parents(region: Region, body: Body, labels: Column, footing: Footing) -> dict[int, int]:
    """Each such total, with the index past the last of its rows."""
    column = labels.sheet_column
    texts = [value if isinstance(value, str) else "" for value in labels.values]
    is_total = [has("total", text) for text in texts]
    depths = [2 * region.indent(row, column) + (not region.is_bold(row, column)) for row in body.rows]
    headings = [heading.row for heading in body.headings]
    stops = {next((i for i, row in enumerate(body.rows) if row > heading), 0) for heading in headings}
    count = len(texts) - is_a("plain_total", texts[-1])
    if len(set(depths[:count])) > 1:
        return _by_depth(depths, stops, footing, is_total)
    return {} if headings or count < 4 else _by_arithmetic(count, footing)
