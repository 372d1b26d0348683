"""Read a table from an area of a grid, one pass after another."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import repeat
from operator import is_not

from pot_engine.runtime.data import Column, Table
from pot_engine.table.body import SHORT, Body, read_body
from pot_engine.table.cells import Cells, column_mark, type_cells
from pot_engine.table.evidence import header_hints, line_hints
from pot_engine.table.headers import Headers, read_headers
from pot_engine.table.hints import label_hint
from pot_engine.table.labels import fill_groups, is_currency_column, read_labels
from pot_engine.table.layout import find_layout
from pot_engine.table.percents import settle_percents
from pot_engine.table.region import Region, address
from pot_engine.table.sections import find_sections
from pot_engine.table.titles import is_about_exchange_rates, read_surroundings, rows_above
from pot_engine.table.total_columns import find_total_columns
from pot_engine.table.totals import find_totals
from pot_engine.table.units import Evidence, apply_units
from pot_engine.workbook.grid import Area, Grid


def _typed(region: Region, body: Body, headers: Headers) -> dict[int, Cells]:
    raw = {column: region.values(column, body.rows) for column in headers.by_column}

    @cache
    def table_mark() -> str:
        marks = {column_mark(raw[column]) for column in body.layout.figure_columns if column in raw}
        return "," if marks - {""} == {","} else "."

    return {
        column: type_cells(raw[column], region.styles(column, body.rows), header.name, table_mark)
        for column, header in headers.by_column.items()
    }


def _can_be_added(column: Column, cells: Cells) -> bool:
    hint = label_hint(column.name)
    return (
        not hint.style
        and hint.nature not in ("price", "ratio")
        and not all(h.style for h in cells.hints[:SHORT])
    )


def read_table(
    grid: Grid, area: Area, *, notes: Sequence[str] = (), skip: Sequence[Area] = ()
) -> Table | None:
    """The table in `area`, or None if it holds none.

    `notes` is text that came with the question. The blocks in `skip` are read as blank.
    """
    region = Region.of(grid, area, skip)
    if (layout := find_layout(region)) is None:
        return None
    body = read_body(region, layout)
    layout = body.layout
    filled = [c for c in region.columns if any(map(is_not, region.values(c, body.rows), repeat(None)))]
    if not filled:
        return None
    above = rows_above(grid, area, skip)
    titles = [
        cell.text
        for source, rows in (above, (region, layout.titles))
        for row in rows
        for cell in source.row(row)
    ]
    headers = read_headers(region, layout, filled, titles)
    table_hint, all_notes = read_surroundings(region, layout, headers.captions, above, notes)
    typed = _typed(region, body, headers)
    columns = [
        Column(
            header.name,
            typed[c].kind,
            c,
            typed[c].values,
            texts=typed[c].texts,
            parts=header.parts,
            period=header.period,
        )
        for c, header in headers.by_column.items()
    ]
    columns = fill_groups(region, body, columns)
    labels = read_labels(region, body, columns, frozenset(c for c, cells in typed.items() if cells.is_code))
    label_column = layout.left if labels.column is None else columns[labels.column].sheet_column
    figures = [c for index, c in enumerate(columns) if c.kind == "number" and index != labels.column]
    addable = [column for column in figures if _can_be_added(column, typed[column.sheet_column])]
    totals = find_totals(
        region, body, columns, labels, (addable or figures)[: 3 if len(body.rows) > SHORT else None]
    )
    if totals.labels:
        labels = replace(
            labels, texts=[totals.labels.get(row, text) for row, text in enumerate(labels.texts)]
        )
    sections = find_sections(region, body, labels.texts, label_column, totals)
    total_columns = find_total_columns(addable)
    figures = [replace(c, is_total=True) if c.sheet_column in total_columns else c for c in figures]

    cells = [typed[column.sheet_column].hints for column in figures]
    are_rates = is_about_exchange_rates(all_notes) and any(map(is_currency_column, columns))
    by_column = header_hints(figures, cells, are_rates=are_rates)
    by_row = (
        line_hints(body, columns, figures, cells, labels, sections, totals, table_hint) if figures else []
    )
    figures, cells, remarks = settle_percents(figures, cells, by_column, by_row, labels.texts, body.rows)
    finished = {
        c.sheet_column: c for c in apply_units(figures, Evidence(table_hint, by_column, by_row, cells))
    }

    hidden = (bisect_left(body.rows, row) for row in grid.hidden_rows)
    shown = region.area
    return Table(
        sheet=grid.sheet,
        range=f"{address(shown.top, shown.left)}:{address(shown.bottom, shown.right)}",
        shape=labels.shape,
        columns=tuple(finished.get(column.sheet_column, column) for column in columns),
        sheet_rows=body.rows,
        labels=labels.texts,
        label_column=labels.column,
        sections=sections,
        totals=frozenset(totals.starts),
        hidden=frozenset(i for i in hidden if i < len(body.rows) and body.rows[i] in grid.hidden_rows),
        notes=all_notes,
        remarks=(*body.remarks, *totals.remarks, *remarks),
        name=next((table.name for table in grid.tables if table.area.contains(layout.top, layout.left)), ""),
        date1904=grid.date1904,
    )
