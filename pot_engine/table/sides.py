"""Tables that stand side by side.

A blank column parts two tables only if each side has its own labels and figures, so a spacer splits nothing.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import islice, pairwise

from pot_engine.table.region import Region, Row
from pot_engine.table.vocabulary import has, is_a, is_total_label
from pot_engine.workbook.grid import has_values

_SAMPLE = 40
# Fewer columns than this are a list of inputs, which may belong with the table beside it.
_NARROWEST = 4


class _Side:
    """Some columns, and the first of their rows that hold figures."""

    def __init__(self, region: Region, left: int, right: int) -> None:
        self.region = side = region.part(replace(region.area, left=left, right=right))
        head = islice(side.filled_rows(side.area.top, side.area.bottom), _SAMPLE)
        self.rows = list(filter(side.has_figure, head))

    @property
    def headers(self) -> Row:
        """The nearest row of several cells above the figures."""
        above = self.region.filled_rows(self.rows[0] - 1, self.region.area.top, -1)
        return next((cells for cells in map(self.region.row, above) if len(cells) > 1), ())

    def starts_with_labels(self) -> bool:
        labelled = [
            cells
            for cells in map(self.region.row, self.rows)
            if cells[0].kind in ("text", "date", "year") or (len(cells) > 2 and cells[1].kind == "text")
        ]
        return 2 * len(labelled) > len(self.rows)

    def later_labels(self) -> list[str]:
        """The texts of a column, wherever it stands, that names each row differently."""
        for column in reversed(list(self.region.columns)) if len(self.rows) > 1 else ():
            cells = [self.region.cell(row, column) for row in self.rows]
            texts = [cell.text for cell in cells if cell and cell.kind == "text"]
            above = [self.region.cell(self.rows[0] - up, column) for up in (1, 2)]
            is_remark = any(cell and has("comment", cell.text) for cell in above)
            if len(texts) == len(cells) and len(set(texts)) > 0.8 * len(texts) and not is_remark:
                return texts
        return []


def _stands_alone(left: _Side, right: _Side) -> bool:
    if not left.rows:
        return False
    if right.starts_with_labels():
        return True
    if not (labels := right.later_labels()):
        return False
    if not left.starts_with_labels():
        return bool(left.later_labels())
    runs_on = not left.region.row(right.rows[-1])
    has_total = any(is_total_label(label) or is_a("derived", label) for label in labels)
    return runs_on or (has_total and left.rows != right.rows)


def _filled_columns(region: Region) -> list[int]:
    """The columns that hold more than a title."""
    top = region.area.top
    head = islice(region.filled_rows(top, region.area.bottom), _SAMPLE)
    first = next((row for row in head if len(region.row(row)) > 2 or region.has_figure(row + 1)), top)
    return [
        column
        for column, cells in region.columns.items()
        if has_values(cells[first - top : first - top + _SAMPLE]) or has_values(cells[first - top :])
    ]


def side_by_side(region: Region) -> list[Region]:
    area = region.area
    edges = [right for left, right in pairwise(_filled_columns(region)) if right > left + 1]
    lefts = list(region.columns)[:1]
    for edge, after in pairwise([*edges, area.right + 1]):
        if _stands_alone(_Side(region, lefts[-1], edge - 1), _Side(region, edge, after - 1)):
            lefts.append(edge)
    if len(lefts) < 2:
        return [region]
    return [
        region.part(replace(area, left=left, right=after - 1))
        for left, after in pairwise([*lefts, area.right + 1])
    ]


def _is_misaligned(left: _Side, right: _Side) -> bool:
    """Whether the right has records beside the left's headings and totals."""
    if min(len(left.region.columns), len(right.region.columns)) < _NARROWEST:
        return False
    is_misaligned = any(
        not left.region.has_figure(row) or is_total_label(left.region.row(row)[0].text)
        for row in right.rows
        if row > left.rows[0] and not any(is_total_label(cell.text) for cell in right.region.row(row))
        if any(cell.kind == "text" for cell in right.region.row(row))
    )
    return is_misaligned and bool(left.later_labels() and right.later_labels())


def _is_other_half(left: _Side, right: _Side) -> bool:
    """Whether the right has other labels under the same headers, as liabilities have beside assets."""
    if len(left.region.columns) != len(right.region.columns) or min(len(left.rows), len(right.rows)) < 2:
        return False
    labels = [[side.region.row(row)[0] for row in side.rows] for side in (left, right)]
    if any(cell.kind != "text" for cells in labels for cell in cells):
        return False
    ours, theirs = ({cell.text for cell in cells} for cells in labels)
    headers = [[cell.text for cell in side.headers[1 - len(side.region.columns) :]] for side in (left, right)]
    return (
        headers[0] == headers[1] and len(theirs) == len(right.rows) and 2 * len(ours & theirs) < len(theirs)
    )


def _is_lookup(left: _Side, right: _Side) -> bool:
    """Whether the right is a short table of its own beside a long one, as rates are beside invoices."""
    rows, headers = right.rows, right.headers
    if len(rows) < 2 or len(left.region.columns) < _NARROWEST or len(headers) < len(right.region.columns):
        return False
    is_short = sum(row > rows[-1] for row in left.rows) >= max(len(rows) // 2, 3)
    is_block = rows[0] == left.rows[0] and rows[-1] - rows[0] < len(rows)
    is_inputs = len(headers) == 2 and is_a("value_header", headers[1].text)
    if not (is_short and is_block) or is_inputs or not right.starts_with_labels():
        return False
    below = right.region.filled_rows(rows[-1] + 1, right.region.area.bottom)
    return not any(map(right.region.has_figure, below))


def first_of_several(region: Region) -> tuple[Region, int | None]:
    """A range without the tables to the right of its first, and the column in which those start.

    The range was chosen as one table, so it is cut only where a row is plainly not one record.
    """
    sides = side_by_side(region) if region.columns else []
    if len(sides) < 2:
        return region, None
    left, right = (_Side(region, side.area.left, side.area.right) for side in sides[:2])
    is_cut = any(test(left, right) for test in (_is_misaligned, _is_other_half, _is_lookup))
    return (sides[0], sides[1].area.left) if is_cut else (region, None)
