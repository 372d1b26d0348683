"""What a report shows beside a record: the source cells, and the graph for a browser to check."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING

from pot_engine.audit.checks import check_payload
from pot_engine.audit.sheets import Sheets
from pot_engine.explain.answer import as_text
from pot_engine.solve.inputs import describe
from pot_engine.solve.reread import Forged
from pot_engine.solve.solution import Place, Solution
from pot_engine.workbook.grid import CellError, CellValue, Grid
from pot_engine.workbook.reference import column_letters, column_number, format_cell, quote_sheet

if TYPE_CHECKING:
    from pot_engine.audit.finding import Finding

_MOST_ROWS = 40
_MOST_COLUMNS = 14
_LEADING = 6
_LONGEST_TEXT = 120
_LONGEST_PAYLOAD = 2_000_000


@dataclass(frozen=True, slots=True)
class ShownCell:
    """`marks` are some of `number`, `bold`, `used` and `changed`."""

    text: str
    marks: tuple[str, ...]


@dataclass(frozen=True)
class Excerpt:
    """A range, or of a large one its first rows and those that were used."""

    range: str
    columns: tuple[str, ...]
    rows: tuple[tuple[int, tuple[ShownCell, ...]], ...]
    rows_left_out: int
    columns_left_out: int


@dataclass(frozen=True)
class Evidence:
    """`payload` is JSON for `checker.js`, or empty if there is no graph or it is too large to embed."""

    excerpts: tuple[Excerpt, ...]
    payload: str


def gather_evidence(sheets: Sheets, solution: Solution, finding: Finding, precision: int) -> Evidence:
    excerpts = tuple(_excerpt(sheets.grid(place.sheet), place, finding) for place in solution.inputs.places)
    if solution.graph is None:
        return Evidence(excerpts, "")
    try:
        data = check_payload(solution.graph, solution.inputs.tables, solution.answer, precision=precision)
    except Forged:
        return Evidence(excerpts, "")
    payload = json.dumps(data, separators=(",", ":"))
    return Evidence(excerpts, payload if len(payload) <= _LONGEST_PAYLOAD else "")


def _excerpt(grid: Grid, place: Place, finding: Finding) -> Excerpt:
    area, sheet = place.area, quote_sheet(place.sheet)
    reads = [
        (column_number(each.letters), each) for each in finding.record.reads if each.sheet == place.sheet
    ]
    used = {(row, column) for column, each in reads for row in each.rows}
    whole = {column for column, each in reads if each.count and not each.rows}
    changed = {each.cell for each in finding.changed_inputs if each.change != "removed"}

    def cell(row: int, column: int) -> ShownCell:
        value, style = grid.value(row, column), grid.style(row, column)
        marks = {
            "number": isinstance(value, Decimal),
            "bold": style.bold,
            "used": (row, column) in used or column in whole,
            "changed": f"{sheet}!{format_cell(row, column)}" in changed,
        }
        return ShownCell(_text(value, style.number_format), tuple(name for name, has in marks.items() if has))

    all_rows = range(max(area.top, grid.area.top), min(area.bottom, grid.area.bottom) + 1)
    all_columns = range(max(area.left, grid.area.left), min(area.right, grid.area.right) + 1)
    # Changed cells come first, then the rows that most columns were read in.
    counts = Counter(row for row, _ in sorted(used))
    counts.update({row: 1000 for row, column in used if f"{sheet}!{format_cell(row, column)}" in changed})
    rows = _chosen(all_rows, (row for row, _ in counts.most_common()), _MOST_ROWS)
    columns = _chosen(all_columns, (column for column, _ in reads), _MOST_COLUMNS)
    return Excerpt(
        describe(place),
        tuple(map(column_letters, columns)),
        tuple((row, tuple(cell(row, column) for column in columns)) for row in rows),
        len(all_rows) - len(rows),
        len(all_columns) - len(columns),
    )


def _chosen(every: range, wanted: Iterable[int], most: int) -> list[int]:
    if len(every) <= most:
        return list(every)
    return sorted([*dict.fromkeys([*every[:_LEADING], *(each for each in wanted if each in every)])][:most])


def _text(value: CellValue, number_format: str) -> str:
    """Numbers keep every digit, because the reader compares them with the steps."""
    if isinstance(value, Decimal):
        if "%" in number_format:
            return f"{as_text(value.scaleb(2))}%"
        places = len(number_format.split(";")[0].partition(".")[2].partition("_")[0].strip("#) "))
        is_grouped = ",#" in number_format or ",0" in number_format
        has_cents = places == 2 and value == round(value, 2) if abs(value) < 10**15 else False
        return f"{value:{',' * is_grouped}{'.2' * has_cents}f}"[:_LONGEST_TEXT]
    text = "" if value is None else value.code if isinstance(value, CellError) else as_text(value)
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
