"""From an answer's pin, what its cells hold and what its program gives today, to a finding."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from pot_engine.audit.auditor import LAYOUT
from pot_engine.audit.blocks import block_cells
from pot_engine.audit.finding import Finding, Outcome
from pot_engine.audit.order import Answered
from pot_engine.audit.reads import changed_inputs
from pot_engine.audit.record import Record, make_record
from pot_engine.audit.sheets import Sheets
from pot_engine.audit.sites import Site
from pot_engine.audit.stored import as_kept
from pot_engine.explain.answer import Answer, answer_rows, as_text
from pot_engine.solve.solution import Solution, unanswered
from pot_engine.workbook.grid import Area, CellError, CellValue, CellWrite
from pot_engine.workbook.reference import Place, format_cell
from pot_engine.workbook.source import Source


def compared(sheets: Sheets, site: Site, pin: Record, answered: Answered, solution: Solution) -> Finding:
    record = make_record(solution, site.cell)
    record = replace(record, prompt_version=pin.prompt_version, rejected=pin.rejected)
    if any(check.name == LAYOUT for check in record.checks):
        return Finding("", "layout changed", record, pin, record.reason)
    changes = (
        changed_inputs(pin.reads, record.reads, moved=pin.ranges != record.ranges) if solution.graph else ()
    )
    finding = Finding("", "unchanged", record, pin, "", changes)
    is_same_run = (pin.reads, pin.ranges, pin.engine) == (record.reads, record.ranges, record.engine)
    is_whole = site.call and site.call.is_whole
    cells = block_cells(solution.answer, answered.ask.layout, *site.place[1:])[0] if is_whole else []
    if record.status == "ok" and _has_edited_neighbours(sheets, site.place, pin, cells):
        reason = "The cells beside it were edited, and are not updated. Clear them, then use pot run."
        return replace(finding, outcome="overtyped", reason=reason)
    if record.status != "ok" or answered.obstacle:
        return replace(finding, outcome="failed", reason=record.reason or answered.obstacle)
    if not pin.same_answer(record):
        reason = "" if changes else "None of the cells that it reads has changed."
        return replace(finding, outcome="changed", reason=reason)
    if is_same_run and pin.cell == record.cell and not pin.same_working(record):
        reason = "The recorded steps or formula are not what the program gives on the same cells."
        return replace(finding, outcome="changed", reason=reason)
    if other := _shown_instead(sheets, site, answered.ask.layout, solution.answer):
        return replace(finding, outcome="changed", reason=f"Its cell showed {other} in place of this answer.")
    is_same_text = is_same_run and (pin.steps, pin.notes) == (record.steps, record.notes)
    if reason := _stored_otherwise(sheets, site.place, cells if is_same_text else cells[:1]):
        return replace(finding, outcome="overtyped", reason=reason)
    moves = [f"Moved from {pin.cell}."] if pin.cell != record.cell else []
    moves += [f"Its range was {', '.join(pin.ranges)}."] if pin.ranges != record.ranges else []
    return replace(finding, reason=" ".join(moves))


def _shown_instead(sheets: Sheets, site: Site, layout: str, answer: Answer) -> str:
    """What `pot` left there while the cells held something else: a refusal, or a block's other figures."""
    grid, (top, left) = sheets.found.grid(site.place[0]), site.place[1:]
    if not (site.block and site.block.tag and site.block.tag.is_ahead):
        is_refusal = (site.call is None or site.call.is_whole) and grid.value(top, left) == CellError("#N/A")
        return "#N/A" if is_refusal else ""
    cells, area = block_cells(answer, layout, top, left)
    widths = {row: len(items) for row, (items, _) in enumerate(answer_rows(answer), top)}
    for cell in cells:
        found = grid.value(cell.row, cell.column)
        if cell.column - left < widths.get(cell.row, 0) and as_kept(found) != as_kept(cell.value):
            return shown(found)
    return "another list" if isinstance(answer.value, tuple) and area != site.block.area else ""


def _has_edited_neighbours(sheets: Sheets, place: Place, pin: Record, cells: Sequence[CellWrite]) -> bool:
    """Whether a plain formula has lost its cells, although some text of its answer is still there."""
    alone = Area(*place[1:], *place[1:])
    if not cells[1:] or sheets.spill(place) != alone or sheets.found_spill(place) != alone:
        return False
    ours = {*pin.shown[1:], *(as_kept(cell.value) for cell in cells[1:] if isinstance(cell.value, str))} - {
        ""
    }
    grid = sheets.found.grid(place[0])
    return any(as_kept(grid.value(cell.row, cell.column)) in ours for cell in cells[1:4])


def _stored_otherwise(sheets: Sheets, place: Place, cells: Sequence[CellWrite]) -> str:
    """The cells beside a value count only if they start as this answer does, and not as an earlier one."""
    own = [cell for cell in cells if sheets.found_spill(place).contains(cell.row, cell.column)]
    stored = [stored_value(sheets.found, (place[0], cell.row, cell.column)) for cell in own]
    agree = [as_kept(value) == as_kept(cell.value) for cell, value in zip(own, stored, strict=True)]
    for index, cell in enumerate(own if any(agree[:2]) else own[:1]):
        if stored[index] is not None and not agree[index]:
            return (
                f"{format_cell(cell.row, cell.column)} held {shown(stored[index])}, not its formula's result."
            )
    return ""


def without_answer(
    outcome: Outcome, cell: str, question: str, reason: str, pin: Record | None = None
) -> Finding:
    record = make_record(unanswered("review", question, reason), cell)
    return Finding("", outcome, record, pin, reason)


def overtyped(cell: str, pin: Record, value: CellValue, reason: str) -> Finding:
    finding = without_answer("overtyped", cell, pin.question, reason, pin)
    if value is None or isinstance(value, CellError):
        return finding
    typed = replace(finding.record, value=as_text(value), display=shown(value))
    if isinstance(value, Decimal):
        typed = replace(typed, kind="number", units=pin.units)
    return replace(finding, record=typed)


def stored_value(found: Source, place: Place) -> CellValue:
    """A formula's stored result, unless it is an error, or the 0 that a script leaves."""
    value = found.grid(place[0]).value(*place[1:])
    is_error = isinstance(value, CellError) or (isinstance(value, str) and value.startswith("#"))
    return None if is_error or value == "" or place[1:] in found.unsettled(place[0]) else value


def shown(value: CellValue) -> str:
    text = "nothing" if value is None else value.code if isinstance(value, CellError) else as_text(value)
    return text if len(text) <= 80 else f"{text[:79]}…"
