"""Recompute, Report and Show working.

They need every formula, name and Table of the workbook. So the add-in saves a copy, which is read
as `pot recompute` reads any file, and is deleted at once. Only the changes go back to the live sheets.
"""

from __future__ import annotations

import re
import tempfile
import threading
import webbrowser
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from pot_engine.audit import audit_sheet
from pot_engine.audit.finding import summary
from pot_engine.audit.recompute import recompute_workbook
from pot_engine.audit.record import Record, make_record
from pot_engine.audit.sheets import Changes, Sheets
from pot_engine.audit.sites import Site, find_sites, inputs_of, read_ask
from pot_engine.errors import PotError
from pot_engine.host import orders
from pot_engine.host.clerk import Clerk
from pot_engine.host.orders import Dress, Script, Selection
from pot_engine.planner import Refusal
from pot_engine.workbook.book import open_book
from pot_engine.workbook.grid import Area, CellWrite
from pot_engine.workbook.reference import match_area, split_sheet

_NO_ANSWERS = "There is no POT_ASK formula or written answer here."
_LINES_SHOWN = 22
_AREAS_SELECTED = 500


def recompute(clerk: Clerk, selection: Selection) -> Script[None]:
    """One cell is always selected, so it stands for the whole workbook."""
    yield from _calculate(clerk)
    sheets = yield from _copy(selection)
    area = selection.area
    only = (selection.sheet, area) if area and (area.top, area.left) != (area.bottom, area.right) else None
    review = recompute_workbook(clerk.auditor, sheets, selection.file, only=only)
    if review.problem:
        raise PotError(review.problem)
    if not review.findings:
        raise PotError(_NO_ANSWERS + " Select one cell to recompute the whole workbook." * bool(only))
    yield from _applied(sheets.changes(), sheets.grid(sheets.contents.active_sheet).date1904)
    clerk.auditor.keep(review)
    yield from _calculate(clerk)  # A cell that calculated meanwhile saw half a log.
    head = f"\n\nLast hash, to keep elsewhere:\n{review.head}" if review.head else ""
    yield orders.tell("Recompute", summary(review.findings) + head)


def report(clerk: Clerk, selection: Selection) -> Script[None]:
    from pot_engine.audit.report import render_report

    yield from _calculate(clerk)
    sheets = yield from _copy(selection)
    review = recompute_workbook(clerk.auditor, sheets, selection.file, evidence=True)
    if not review.findings:
        raise PotError(review.problem or _NO_ANSWERS)
    name = re.sub(r"[^\w -]", "_", PureWindowsPath(selection.file).stem)[:80]
    path = clerk.engine.settings.home.absolute() / "reports" / f"Report on {name}.html"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.write_text(render_report([review]), "utf-8")
    # Some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=(path.as_uri(),), daemon=True).start()
    yield orders.tell(
        "Report", f"The report opens in your browser. Until the next one, it is kept as\n{path}"
    )


def show_working(clerk: Clerk, selection: Selection) -> Script[None]:
    sheets = yield from _copy(selection)
    site = next((each for each in find_sites(sheets) if _is_selected(sheets, each, selection)), None)
    if site is None:
        raise PotError("Select a cell of an answer first.")
    record = _record(clerk, sheets, site)
    read: dict[str, list[Area]] = {}
    for text in (text for step in record.steps for text in step.cells):
        sheet, cells = split_sheet(text)
        if area := match_area(cells):
            read.setdefault(sheet or site.place[0], []).append(area)
    if read:  # A selection lies on one sheet.
        sheet = max(read, key=lambda name: len(read[name]))
        yield orders.select(sheet, read[sheet][:_AREAS_SELECTED])
    yield orders.tell("Show working", _working(record))


def _calculate(clerk: Clerk) -> Script[None]:
    """So that each cell shows an answer that the journal has, from which it can be pinned."""
    clerk.may_ask_model = False
    try:
        yield orders.calculate()
    finally:
        clerk.may_ask_model = True


def _copy(selection: Selection) -> Script[Sheets]:
    with tempfile.TemporaryDirectory(prefix="pot-", ignore_cleanup_errors=True) as folder:
        path = Path(folder) / "this workbook.xlsx"
        yield orders.copy(path)
        book = open_book(path)
    if book.xlsx is None:
        raise PotError("This command needs a workbook in today's format. Save it as .xlsx or .xlsm.")
    return Sheets(book.xlsx, PureWindowsPath(selection.file).name)


def _applied(changes: Changes, date1904: bool) -> Script[None]:
    """The log comes first: if it cannot be written, no answer changes unrecorded."""
    if changes.audit:
        yield from _logged(changes.audit)
    for sheet, cells in changes.writes.items():
        yield orders.write(sheet, cells, date1904)
    for name, definition in changes.names.items():
        yield orders.define(name, definition)


def _logged(cells: Sequence[CellWrite]) -> Script[None]:
    rows, header = [cell.row for cell in cells], audit_sheet.HEADER_ROW
    added = Area(min(rows), 1, max(rows), audit_sheet.RECORD_COLUMN)
    yield orders.write(audit_sheet.NAME, cells, False, must_be_free=added)
    looks = []
    if added.top == 1:
        looks += [
            Dress(Area(header, column, header, column), width=width, fill=audit_sheet.HEADER_FILL)
            for column, width in enumerate(audit_sheet.WIDTHS, 1)
        ]
    wrapped = replace(added, top=max(added.top, header), right=added.right - 1)
    yield orders.dress(audit_sheet.NAME, [*looks, Dress(wrapped, wrap=True)])
    if added.top == 1:
        yield orders.lay_out(audit_sheet.NAME, header, audit_sheet.RECORD_COLUMN)


def _is_selected(sheets: Sheets, site: Site, selection: Selection) -> bool:
    area = site.block.area if site.block else sheets.spill(site.place)
    return bool(
        area and selection.area and site.place[0] == selection.sheet and area.overlaps(selection.area)
    )


def _record(clerk: Clerk, sheets: Sheets, site: Site) -> Record:
    """A written block's record is shown if it is of what the block holds. Else the work is done again."""
    grid = sheets.found.grid(site.place[0])
    pin = site.block.pin(grid) if site.block else None
    if site.block and site.block.tag and (pin is None or not site.block.tag.is_ahead):
        return site.block.tag.record
    ask = read_ask(sheets, site)
    if ask.problem:
        raise PotError(f"{site.cell} cannot be asked. {ask.problem}")
    inputs = inputs_of(sheets, site.place[0], ask)
    if isinstance(inputs, Refusal):
        raise PotError(inputs.reason)
    if pin:
        return make_record(clerk.auditor.replay(pin, inputs), site.cell)
    pins = audit_sheet.audit_sheet_of(sheets.found)
    solution = clerk.without_a_request(ask.question, inputs, pins, site.cell)
    if solution is None:
        raise PotError(
            f"The model has given no accepted program for {site.cell}. The cell beside it says why."
        )
    return make_record(solution, site.cell)


def _working(record: Record) -> str:
    steps = "\n".join(f"{step.label}: {step.reading}  ({step.source})" for step in record.steps)
    sections = [
        f"{record.question}\n{record.display or record.reason}",
        _first_lines(steps),
        "\n".join(record.notes),
        "".join(f"Formula: {formula}" for formula in record.formulas[:1]),
        record.program and f"Program ({record.planner}):\n{_first_lines(record.program)}",
    ]
    return "\n\n".join(filter(None, sections))


def _first_lines(text: str) -> str:
    """A message box in Excel does not scroll."""
    lines = text.strip().splitlines()
    rest = len(lines) - _LINES_SHOWN
    return "\n".join(
        lines if rest < 2 else [*lines[:_LINES_SHOWN], f"… and {rest} more lines: see the report."]
    )
