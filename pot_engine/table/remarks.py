"""What a reader should know about a table's totals. Remarks go with every answer, so they are few."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from pot_engine.runtime.data import Column
from pot_engine.table.numbers import show_number
from pot_engine.workbook.reference import format_cell

_MOST_SHOWN = 3
# A figure further than this from the sum was never meant to be that sum: it is an average, say.
_NEAR_IF_SURE = Decimal("0.34")
_NEAR = Decimal("0.05")


@dataclass(frozen=True)
class Claim:
    """A row that is taken for the total of the rows from `start`.

    `gaps` has those rows' true sum, by column, where it is not the row's figure.
    `is_sure` is whether the row is certainly meant as that sum.
    """

    row: int
    start: int
    label: str
    gaps: dict[int, Decimal]
    is_sure: bool


def _gap_remark(claim: Claim, figures: Sequence[Column], rows: Sequence[int]) -> str:
    near = []
    for position, added in claim.gaps.items():
        column = figures[position]
        figure, parts = column.values[claim.row], column.values[claim.start : claim.row]
        if isinstance(figure, Decimal) and all(part is None or isinstance(part, Decimal) for part in parts):
            reach = _NEAR_IF_SURE if claim.is_sure else _NEAR
            adds_subtotals = figure == sum(part for part in parts if isinstance(part, Decimal))
            if adds_subtotals or abs(figure - added) <= reach * abs(added):
                near.append((column.sheet_column, figure, added))
    if not near or (not claim.is_sure and len(near) < len(claim.gaps)):
        return ""
    at, figure, added = near[0]
    cells = f"{format_cell(rows[claim.start], at)}:{format_cell(rows[claim.row - 1], at)}"
    return (
        f"{format_cell(rows[claim.row], at)} ({claim.label or 'a total with no label'}) shows "
        f"{show_number(figure)}, but its rows in {cells} add up to {show_number(added)}."
    )


def footing_remarks(
    claims: Sequence[Claim], figures: Sequence[Column], rows: Sequence[int]
) -> tuple[str, ...]:
    gaps = {claim.row: remark for claim in claims if (remark := _gap_remark(claim, figures, rows))}
    remarks = list(gaps.values())[:_MOST_SHOWN]
    if len(gaps) > _MOST_SHOWN:
        remarks.append(f"In all, {len(gaps)} totals differ from their rows.")
    unnamed = [str(rows[claim.row]) for claim in claims if not claim.label and claim.row not in gaps]
    if len(unnamed) == 1:
        remarks.append(f"Row {unnamed[0]} has no label and is read as a total.")
    elif unnamed:
        last = unnamed[-1] if len(unnamed) <= 5 else "others"
        remarks.append(f"Rows {', '.join(unnamed[:-1][:4])} and {last} have no label and are read as totals.")
    return tuple(remarks)
