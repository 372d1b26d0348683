"""Which columns a header covers when the merge that showed it is lost, as it is in a CSV file.

The text then stands over the first column of its span, or over the middle one. The span is read from
the headers below: "Budget, Actual, Budget, Actual" is two groups, and "2023, 2024, Headcount" is one
group and an outsider.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise, takewhile

from pot_engine.table.hints import is_unit
from pot_engine.table.periods import find_periods
from pot_engine.table.region import Cell
from pot_engine.table.vocabulary import has

# For each column that a header could cover, the headers below it.
Below = Mapping[int, tuple[str, ...]]


def _family(parts: Sequence[str]) -> str:
    text = " ".join(parts)
    if has("comparison", text):
        return "comparison"
    if find_periods(text):
        return "period"
    return "bucket" if re.search(r"\d", text) else "total" if has("total", text) else "name"


def _repeats(columns: Sequence[int], below: Below) -> list[list[int]]:
    """Split columns wherever a header comes round again."""
    groups: list[list[int]] = [[]]
    seen: set[tuple[str, ...]] = set()
    for column in columns:
        if below[column] in seen:
            groups.append([])
            seen.clear()
        groups[-1].append(column)
        seen.add(below[column])
    return groups


def _lone_span(cell: Cell, below: Below) -> list[int]:
    """The columns under the only text in a header row: the run of like headers that it stands in."""
    if re.search(r"\b(?:of|and|per|at|to)$", cell.text):
        return [cell.column]  # the first line of a wrapped header
    family, is_period = _family(below[cell.column]), bool(find_periods(cell.text))
    kin = {family} if is_period and family == "period" else {family, "comparison"}
    if is_period and family != "period":
        kin |= {"name", "bucket", "total"}
    elif family == "bucket":
        kin.add("name")  # "1-30, 31-60, Older"
    groups = _repeats(list(below), below)
    is_twofold = len(groups) > 1 and not (is_period and family == "period")
    group = next(group for group in groups if cell.column in group) if is_twofold else list(below)
    position = group.index(cell.column)
    before = takewhile(
        lambda column: _family(below[column]) in (kin if is_period else {family}), reversed(group[:position])
    )
    after = takewhile(lambda column: _family(below[column]) in kin, group[position + 1 :])
    return [*before, cell.column, *after]


def _centred(starts: Sequence[int], below: Below) -> list[list[int]] | None:
    """The groups that recur, or else an even split, if that puts one header in each."""
    columns = list(below)
    counts = Counter(below.values())
    recurring = [column for column in columns if counts[below[column]] > 1]
    size = max(len(columns) // len(starts), 1)
    even = [columns[start : start + size] for start in range(0, len(columns), size)]
    for groups in (_repeats(recurring, below), _repeats(columns, below), even):
        if len(groups) == len(starts) and all(s in group for s, group in zip(starts, groups, strict=True)):
            return groups
    return None


def find_spans(cells: Sequence[Cell], below: Below) -> list[list[int]]:
    """The columns under each cell of a header row. Each cell's own column is in `below`."""
    if len(cells) == 1:
        return [_lone_span(cells[0], below)]
    starts, columns = [cell.column for cell in cells], list(below)
    if starts[0] != columns[0] and (groups := _centred(starts, below)):
        return groups
    groups = [[c for c in columns if start <= c < end] for start, end in pairwise([*starts, columns[-1] + 1])]
    if 2 * sum(len(group) == 1 for group in groups) >= len(groups) and len(groups[0]) == 1:
        # Headers wrapped over two rows. Only a unit, as in "Change: ($), (%)", shares one.
        return [[first, *takewhile(lambda c: is_unit(below[c][0]), rest)] for first, *rest in groups]
    earlier = [below[column] for column in groups[-2]]
    if [below[column] for column in groups[-1][: len(earlier)]] == earlier:
        del groups[-1][len(earlier) :]  # a closing "Total" is not part of the last group
    return groups
