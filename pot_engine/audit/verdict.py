"""From an answer's pin, what its cells hold and what its program gives today, to a finding."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from pot_engine.audit.auditor import LAYOUT
from pot_engine.audit.blocks import block_cells
from pot_engine.audit.finding import Finding, Outcome
from pot_engine.audit.order import Answered
from pot_engine.audit.reads import changed_inputs
from pot_engine.audit.record import Record, make_record
from pot_engine.audit.sites import Site
from pot_engine.audit.stored import as_kept
from pot_engine.explain.answer import as_text
from pot_engine.solve.solution import Solution, unanswered
from pot_engine.workbook.grid import CellError, CellValue
from pot_engine.workbook.reference import Place, format_cell
from pot_engine.workbook.source import Source


def compared(found: Source, site: Site, pin: Record, answered: Answered, solution: Solution) -> Finding:
    record = make_record(solution, site.cell)
    record = replace(record, prompt_version=pin.prompt_version, rejected=pin.rejected)
    if any(check.name == LAYOUT for check in record.checks):
        return Finding("", "layout changed", record, pin, record.reason)
    changes = (
        changed_inputs(pin.reads, record.reads, moved=pin.ranges != record.ranges) if solution.graph else ()
    )
    finding = Finding("", "unchanged", record, pin, "", changes)
    is_same_run = (pin.reads, pin.ranges, pin.engine) == (record.reads, record.ranges, record.engine)
    if record.status != "ok" or answered.obstacle:
        return replace(finding, outcome="failed", reason=record.reason or answered.obstacle)
    if not pin.same_answer(record):
        reason = "" if changes else "None of the cells that it reads has changed."
        return replace(finding, outcome="changed", reason=reason)
    if is_same_run and pin.cell == record.cell and not pin.same_working(record):
        reason = "The recorded steps or formula are not what the program gives on the same cells."
        return replace(finding, outcome="changed", reason=reason)
    if site.call and site.call.is_whole:
        cells, _ = block_cells(solution.answer, answered.ask.layout, *site.place[1:])
        spill = found.grid(site.place[0]).formulas[site.place[1:]].spill
        is_same_text = is_same_run and (pin.steps, pin.notes) == (record.steps, record.notes)
        beside = [cell for cell in cells if is_same_text and spill and spill.contains(cell.row, cell.column)]
        for cell in beside or cells[:1]:
            stored = stored_value(found, (site.place[0], cell.row, cell.column))
            if stored is not None and as_kept(stored) != as_kept(cell.value):
                reason = (
                    f"{format_cell(cell.row, cell.column)} held {shown(stored)}, not its formula's result."
                )
                return replace(finding, outcome="overtyped", reason=reason)
    moves = [f"Moved from {pin.cell}."] if pin.cell != record.cell else []
    moves += [f"Its range was {', '.join(pin.ranges)}."] if pin.ranges != record.ranges else []
    return replace(finding, reason=" ".join(moves))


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
