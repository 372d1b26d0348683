"""A table in a terminal, as it was understood: what a user checks when an answer surprises them."""

from __future__ import annotations

from calendar import month_abbr
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from rich import box
from rich.console import Console
from rich.table import Table as Listing

from pot_engine.cli.terminal import plain
from pot_engine.runtime.data import Column, Fault, Period, Table, column_letters
from pot_engine.workbook.reference import quote_sheet

_MOST_ROWS = 60
_LEDGER_ROWS = 5
_MOST_CELLS = 3


def show_tables(tables: Sequence[Table]) -> None:
    console = Console(highlight=False)
    for table in tables:
        title = f"{quote_sheet(table.sheet)}!{table.range}: a {table.shape} of {len(table):,} rows"
        console.print(plain(title, "bold"), "")
        console.print(_listing(("At", "Column", "Holds", "Unit", "Period", "Also"), _columns(table)))
        console.print(_listing(("Row", "Label", "Unit", "Also"), _rows(table)))
        for note in table.notes:
            source = " (gives the units)" if note.gives_units else ""
            console.print(plain(f"Note {note.cell}: {note.text}{source}"))
        for remark in table.remarks:
            console.print(plain(remark, "yellow"))
        console.print()


def _listing(headers: Sequence[str], rows: Iterator[tuple[str, ...]]) -> Listing:
    listing = Listing(box=box.SIMPLE_HEAD, header_style="dim", show_edge=False, pad_edge=False)
    for header in headers:
        listing.add_column(header, overflow="fold")
    for row in rows:
        listing.add_row(*map(plain, row))
    listing.add_row()
    return listing


def _columns(table: Table) -> Iterator[tuple[str, ...]]:
    for index, column in enumerate(table.columns):
        units = dict.fromkeys(map(str, (column.unit, *column.units.values())))
        also = ["row labels"] * (index == table.label_column) + ["a total of others"] * column.is_total
        yield (
            column_letters(column.sheet_column),
            column.name,
            column.kind,
            str(column.unit) + (" (some rows differ)" if len(units) > 1 else ""),
            _period(column.period) if column.period else "",
            "; ".join([*also, *_oddities(table, index, column)]),
        )


def _oddities(table: Table, index: int, column: Column) -> Iterator[str]:
    """The cells that would stop an answer."""
    faults = [row for row, value in enumerate(column.values) if isinstance(value, Fault)]
    wanted = {"number": Decimal, "date": date}.get(column.kind, object)
    strays = [
        row
        for row, value in enumerate(column.values)
        if not isinstance(value, wanted | Fault | None) and row not in table.totals
    ]
    for rows, what in ((faults, "unusable"), (strays, f"not a {column.kind}")):
        if rows:
            more = f" and {len(rows) - _MOST_CELLS:,} more" if len(rows) > _MOST_CELLS else ""
            yield f"{what}: {', '.join(table.address(row, index) for row in rows[:_MOST_CELLS])}{more}"


def _period(period: Period) -> str:
    parts = [
        f"{period.months} months" if period.months else "",
        f"H{period.half}" if period.half else "",
        f"Q{period.quarter}" if period.quarter else "",
        str(period.day or ""),
        month_abbr[period.month or 0],
        f"{'FY' * period.fiscal}{period.year}" if period.year else "",
        "to date" * period.to_date,
    ]
    return " ".join(filter(None, parts))


def _rows(table: Table) -> Iterator[tuple[str, ...]]:
    """Every row of a statement. Of a ledger, the first few and those that are not plain records."""
    first = range(min(len(table), _MOST_ROWS if table.shape == "statement" else _LEDGER_ROWS))
    shown = sorted({*first, *table.totals, *table.hidden})[:_MOST_ROWS]
    for row in shown:
        own = dict.fromkeys(
            str(column.units[row]) or "none" for column in table.columns if row in column.units
        )
        also = ["total, kept out of sums"] * (row in table.totals) + ["hidden"] * (row in table.hidden)
        yield str(table.sheet_rows[row]), table.full_label(row), ", ".join(own), "; ".join(also)
    if len(shown) < len(table):
        yield "", f"and {len(table) - len(shown):,} more rows", "", ""
