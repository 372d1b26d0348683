"""Read a table from an area of a grid: layout, headers, cells, labels, totals, sections, units."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from pot_engine.runtime.data import Column, Note, Table, column_letters
from pot_engine.table.body import Body, read_body
from pot_engine.table.cells import Cells, RawColumn, type_cells
from pot_engine.table.evidence import Outline, header_hints, line_hints
from pot_engine.table.groups import fill_groups
from pot_engine.table.headers import Header, read_headers
from pot_engine.table.hints import Hint, is_unit, label_hint
from pot_engine.table.labels import is_timeline, read_labels
from pot_engine.table.layout import find_layout
from pot_engine.table.originals import with_sheet_texts
from pot_engine.table.percents import settle_percents
from pot_engine.table.region import SHORT, Region
from pot_engine.table.sections import find_sections
from pot_engine.table.serials import serial_problem
from pot_engine.table.sides import first_of_several
from pot_engine.table.tidy import join_signs, join_steps
from pot_engine.table.titles import Line, lines_above, read_surroundings
from pot_engine.table.total_columns import find_total_columns
from pot_engine.table.totals import find_totals
from pot_engine.table.units import IN_ONES, Evidence, apply_units, in_ones
from pot_engine.workbook.grid import Area, Grid, has_values
from pot_engine.workbook.reference import format_area

# A long ledger's totals are checked in this many columns.
_FOOTED = 3


@dataclass(frozen=True)
class Found:
    """The first table of a region. `beside` is the column in which another starts, if one does."""

    region: Region
    body: Body
    beside: int | None


def find_table(region: Region) -> Found | None:
    region, beside = first_of_several(region)
    region = join_signs(region)
    layout = find_layout(region)
    if layout and (joined := join_steps(region, layout)) is not region:
        region, layout = joined, find_layout(joined)
    return Found(region, read_body(region, layout), beside) if layout else None


def _type_columns(body: Body, raw: dict[int, RawColumn], headers: dict[int, Header]) -> dict[int, Cells]:
    @cache
    def table_mark() -> str:
        marks = {raw[column].mark for column in body.layout.figure_columns if column in headers}
        return "," if marks - {""} == {","} else "."

    def name(header: Header) -> str:
        """A "No." in a row of units means a count, not an identifier."""
        return "" if len(header.parts) > 1 and is_unit(header.parts[-1]) else header.name

    return {column: type_cells(raw[column], name(header), table_mark) for column, header in headers.items()}


def _figures(columns: Sequence[Column], label_column: int | None) -> list[Column]:
    return [
        column for index, column in enumerate(columns) if column.kind == "number" and index != label_column
    ]


def _addable(figures: Sequence[Column], typed: dict[int, Cells]) -> list[Column]:
    """The columns whose totals would be sums: not prices, ratios or years."""

    def is_addable(column: Column) -> bool:
        hint = label_hint(column.name)
        is_percent = hint.style or all(cell.style for cell in typed[column.sheet_column].hints[:SHORT])
        return not (
            is_percent or hint.nature in ("price", "ratio") or (is_timeline(column) and not column.period)
        )

    return list(filter(is_addable, figures)) or list(figures)


def _amounts(column: Column, hints: Sequence[Hint]) -> Column:
    """A statement's column without the growth rates and margins that stand between its amounts."""
    if len(hints) > SHORT or len({bool(hint.style) for hint in hints}) == 1:
        return column
    return replace(column, values=[None if h.style else v for v, h in zip(column.values, hints, strict=True)])


def _outline(region: Region, body: Body, columns: Sequence[Column], typed: dict[int, Cells]) -> Outline:
    labels = read_labels(region, body, columns, frozenset(c for c, cells in typed.items() if cells.is_code))
    addable = [
        _amounts(c, typed[c.sheet_column].hints) for c in _addable(_figures(columns, labels.column), typed)
    ]
    totals = find_totals(
        region, body, columns, labels, addable[-_FOOTED:] if len(body.rows) > SHORT else addable
    )
    if totals.labels:
        labels = replace(
            labels, texts=[totals.labels.get(row, text) for row, text in enumerate(labels.texts)]
        )
    label_column = body.layout.left if labels.column is None else columns[labels.column].sheet_column
    return Outline(body, labels, find_sections(region, body, labels.texts, label_column, totals), totals)


def _measure(
    columns: Sequence[Column], typed: dict[int, Cells], outline: Outline, table: Hint, notes: Sequence[Note]
) -> tuple[tuple[Column, ...], list[str]]:
    """The columns with their units and total marks, and the remarks on how those were read."""
    figures = _figures(columns, outline.labels.column)
    if not figures:
        return tuple(columns), []
    total_columns = find_total_columns(_addable(figures, typed))
    figures = [replace(c, is_total=True) if c.sheet_column in total_columns else c for c in figures]
    cells = [typed[column.sheet_column].hints for column in figures]
    evidence = Evidence(
        table, header_hints(columns, figures, notes), line_hints(outline, columns, figures, cells), cells
    )
    figures, evidence, remarks = settle_percents(figures, evidence, outline.labels.texts, outline.body.rows)
    figures = apply_units(figures, evidence)
    measured = {column.sheet_column: in_ones(column) for column in figures}
    if any(measured[column.sheet_column] is not column for column in figures):
        remarks = [*remarks, IN_ONES]
    return tuple(measured.get(column.sheet_column, column) for column in columns), remarks


def _hidden(grid: Grid, rows: Sequence[int]) -> frozenset[int]:
    positions = ((bisect_left(rows, row), row) for row in grid.hidden_rows)
    return frozenset(index for index, row in positions if index < len(rows) and rows[index] == row)


def read_table(
    grid: Grid, area: Area, *, notes: Sequence[str] = (), skip: Sequence[Area] = ()
) -> Table | None:
    """The first table in `area`, or None if it holds none.

    `notes` is text that came with the question. The blocks in `skip` are read as blank.
    """
    found = find_table(Region.of(grid, area, skip))
    if found is None or (table := read_found(found, lines_above(grid, area, skip), notes)) is None:
        return None
    remarks = list(table.remarks)
    if found.body.cut:
        remarks.append(f"Row {found.body.cut} starts a table with other headers, which is left out.")
    if found.beside:
        remarks.append(f"Column {column_letters(found.beside)} starts another table, which is left out.")
    return replace(table, remarks=tuple(remarks))


def read_found(found: Found, above: Sequence[Line], notes: Sequence[str]) -> Table | None:
    """`above` are the titles outside its region."""
    region, body = found.region, found.body
    grid, layout = region.grid, body.layout
    styles = region.styles(body.rows)
    raw = {c: RawColumn(region.values(c, body.rows), styles[c]) for c in region.columns}
    if not (filled := [column for column, cells in raw.items() if has_values(cells.values)]):
        return None
    titles = [line.text for line in (*above, *(Line(region, row) for row in layout.titles))]
    headers = read_headers(region, layout, filled, titles)
    table_hint, all_notes = read_surroundings(region, layout, headers.captions, above, notes)
    typed = _type_columns(body, raw, headers.by_column)
    del raw, styles  # On a long ledger, they take as much memory as the table.
    columns = [
        Column(
            h.name, typed[c].kind, c, typed[c].values, texts=typed[c].texts, parts=h.parts, period=h.period
        )
        for c, h in headers.by_column.items()
    ]
    columns = fill_groups(region, body, columns)
    outline = _outline(region, body, columns, typed)
    measured, remarks = _measure(columns, typed, outline, table_hint, all_notes)
    remarks += filter(None, map(serial_problem, columns))
    return Table(
        sheet=grid.sheet,
        range=format_area(region.area),
        shape=outline.labels.shape,
        columns=tuple(with_sheet_texts(column, grid, body.rows) for column in measured),
        sheet_rows=body.rows,
        labels=outline.labels.texts,
        label_column=outline.labels.column,
        sections=outline.sections,
        totals=frozenset(outline.totals.starts),
        hidden=_hidden(grid, body.rows),
        notes=all_notes,
        remarks=(*outline.totals.remarks, *remarks),
        name=next((table.name for table in grid.tables if table.area.contains(layout.top, layout.left)), ""),
        date1904=grid.date1904,
    )
