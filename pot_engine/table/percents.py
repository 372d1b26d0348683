"""Percentages that do not say so themselves: the 18 under a "%" header, the 2 below a typed "9%".

Such a number is a number of percent, and becomes a fraction. But 0.425 under "Margin %" is a fraction
already. Where either reading is possible, a remark says which was taken.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from pot_engine.runtime.data import Column
from pot_engine.table.hints import Hint
from pot_engine.table.numbers import STYLE_PLACES, shift, show_number
from pot_engine.table.units import Evidence
from pot_engine.table.vocabulary import has
from pot_engine.workbook.reference import format_cell

_TOO_LARGE = 1000
_MOST_REMARKS = 2

Place = tuple[int, int]  # the position of a column, and a row


@dataclass(frozen=True)
class _Run:
    """Cells that one header or label says are percentages."""

    title: str
    style: str
    places: Sequence[Place]


def _implied_rows(
    position: int, columns: Sequence[Column], evidence: Evidence, labels: Sequence[str]
) -> range:
    """Filings type "%" only on a column's first row, or first and last. Gives the rows that it covers."""
    column, hints = columns[position], evidence.cells[position]
    typed = [row for row, text in column.texts.items() if any(map(str.isdigit, text))]
    if not typed or hints[typed[0]].style != "percent" or all(hints[row].style for row in typed):
        return range(0)
    end = next((row for row in typed if hints[row].currency), len(labels))
    is_beside_amounts = any(
        isinstance(other.values[typed[0]], Decimal) and not cells[typed[0]].style
        for other, cells in zip(columns, evidence.cells, strict=True)
    )
    first = evidence.lines[typed[0]]
    is_row_of_rates = bool(first.style) or first.nature == "ratio"  # then its label explains the sign
    if is_beside_amounts and end == len(labels) and not is_row_of_rates:
        return range(end)
    last = max(row for row in typed if hints[row].style and row < end)
    is_closed = has("closing_rate", labels[last]) or not labels[last]
    are_small = all(abs(v) < _TOO_LARGE for v in column.values[:last] if isinstance(v, Decimal))
    return range(last if is_closed and are_small else 0)


def _runs(columns: Sequence[Column], evidence: Evidence, labels: Sequence[str]) -> Iterator[_Run]:
    lines, open_columns = evidence.lines, []
    for position, (column, header) in enumerate(zip(columns, evidence.headers, strict=True)):
        if header.style:
            if evidence.cells[position].count(Hint(style=header.style)) < len(labels):
                yield _Run(column.name, header.style, [(position, row) for row in range(len(labels))])
            continue
        if lines and (rows := _implied_rows(position, columns, evidence, labels)):
            yield _Run(
                column.name, "percent", [(position, row) for row in rows if lines[row].nature != "count"]
            )
        if header.nature not in ("count", "shares"):
            open_columns.append(position)
    for row, line in enumerate(lines):
        if line.style:
            yield _Run(labels[row], line.style, [(position, row) for position in open_columns])


def _reading(run: _Run, values: Sequence[Decimal], *, marked: bool, typed: bool) -> tuple[int, bool] | None:
    """The power of ten that makes fractions of a run's plain numbers, and whether that is in doubt.

    `marked` is whether others in the run show their sign, and `typed` whether they do so as text.
    """
    largest = max(map(abs, values))
    if typed or run.style == "bps" or not largest:
        return STYLE_PLACES[run.style], False
    if largest > 1:
        return None if marked or largest >= _TOO_LARGE else (STYLE_PLACES[run.style], False)
    if marked or any(value != round(value, 2) for value in values):
        return 0, False
    # Published tables write "(%)" over numbers of percent. Working sheets write "Margin %" over either.
    is_published = run.title.endswith("(%)") or "%" not in run.title or run.style != "percent"
    return (STYLE_PLACES[run.style] if is_published else 0), True


def settle_percents(
    columns: Sequence[Column], evidence: Evidence, labels: Sequence[str], sheet_rows: Sequence[int]
) -> tuple[list[Column], Evidence, list[str]]:
    """The columns with those numbers as fractions, the evidence with them marked, and any remarks."""
    changes: list[dict[int, tuple[Decimal, Hint]]] = [{} for _ in columns]
    remarks = []
    for run in _runs(columns, evidence, labels):
        marked = [(p, row) for p, row in run.places if evidence.cells[p][row].style]
        plain = {
            (p, row): value
            for p, row in run.places
            if isinstance(value := columns[p].values[row], Decimal)
            and not (evidence.cells[p][row].style or evidence.cells[p][row].currency or row in changes[p])
        }
        typed = any(row in columns[p].texts for p, row in marked)
        if not plain or not (
            reading := _reading(run, list(plain.values()), marked=bool(marked), typed=typed)
        ):
            continue
        (places, is_doubtful), hint = reading, Hint(style=run.style)
        for (position, row), value in plain.items():
            changes[position][row] = shift(value, places), hint
        if is_doubtful:
            (position, row), value = next(item for item in plain.items() if item[1])
            cell, read = (
                format_cell(sheet_rows[row], columns[position].sheet_column),
                shift(value, places + 2),
            )
            remarks.append(
                f"{cell} ({run.title}) holds "
                f"{show_number(value)} with no percent format, and is read as {show_number(read)}%."
            )
    settled = [_changed(*each) for each in zip(columns, evidence.cells, changes, strict=True)]
    evidence = replace(evidence, cells=[hints for _, hints in settled])
    return [column for column, _ in settled], evidence, remarks[:_MOST_REMARKS]


def _changed(
    column: Column, hints: Sequence[Hint], changes: dict[int, tuple[Decimal, Hint]]
) -> tuple[Column, Sequence[Hint]]:
    """A rescaled cell's own number goes into `texts`, so that a formula knows to rescale it too."""
    if not changes:
        return column, hints
    values, marks, texts = list(column.values), list(hints), dict(column.texts)
    for row, (value, hint) in changes.items():
        if isinstance(old := values[row], Decimal) and old != value:
            texts.setdefault(row, show_number(old))
        values[row], marks[row] = value, hint
    return replace(column, values=values, texts=texts), marks
