"""Answering each `POT_ASK` cell of one workbook, as the add-in would.

A pin wins over every planner, so that the workbook gives the same answers on each machine. A written
block that reads an answer is brought up to date like any formula. It keeps its record, so that the
next recomputation still reports the change.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from pot_engine.audit.audit_sheet import AuditSheet, Entry, append_entries, audit_sheet_of
from pot_engine.audit.auditor import Auditor, changed_layout
from pot_engine.audit.blocks import Block, rewrite_block
from pot_engine.audit.order import Answered, answer_in_order, calls_and_followers
from pot_engine.audit.pairing import pair_up
from pot_engine.audit.record import Record, make_record
from pot_engine.audit.sheets import Sheets
from pot_engine.audit.showing import freeze_calls
from pot_engine.audit.sites import Ask, Site, find_sites, read_ask
from pot_engine.planner import Refusal
from pot_engine.solve.solution import Inputs, Solution, unanswered

Freeze = Literal["values", "formulas"]


@dataclass(frozen=True)
class CellAnswer:
    """`obstacle` says why the answer's cells could not all be written."""

    cell: str
    solution: Solution
    obstacle: str


def run_workbook(
    auditor: Auditor, sheets: Sheets, *, replan: bool = False, freeze: Freeze | None = None
) -> list[CellAnswer]:
    sites = calls_and_followers(sheets, find_sites(sheets))
    log = audit_sheet_of(sheets.found) if sites else AuditSheet()
    subjects = pair_up(log, {site: read_ask(sheets, site) for site in sites})[0] if log.pins else {}
    blocks: dict[Site, Block] = {site: site.block for site in sites if site.block}

    def solve(site: Site, ask: Ask, inputs: Inputs | Refusal) -> Solution | None:
        if site.block:
            return _followed(auditor, site.block.pin(sheets.found.grid(site.place[0])), inputs)
        if isinstance(inputs, Refusal):
            return unanswered("declined", ask.question, inputs.reason)
        if log.damage:
            return unanswered("review", ask.question, log.damage, inputs)
        pin = log.pins.get(subjects.get(site, ""))
        if replan:
            solution = _planned(auditor, ask.question, inputs)
            return auditor.verified(solution, sheets.grid) if pin else solution
        if pin and pin.question == ask.question:
            return auditor.replay(pin, inputs)
        return auditor.pinned(log, ask.question, inputs, "") or _planned(auditor, ask.question, inputs)

    def rewrite(site: Site, solution: Solution) -> str:
        blocks[site], obstacle = rewrite_block(sheets, blocks[site], site.place, solution)
        return obstacle

    answers = answer_in_order(sheets, sites, solve, rewrite, may_spread=True)
    if replan and not log.damage:
        sheets.audit, _ = append_entries(log, _replanned(log, subjects, answers))
    for place, group in groupby(answers.items(), key=lambda item: item[0].place) if freeze else ():
        if calls := [(s.call, a.ask.layout, a.solution.answer) for s, a in group if s.call and a.solution]:
            freeze_calls(sheets, place, calls, as_formulas=freeze == "formulas")
    return [
        CellAnswer(site.cell, each.solution, each.obstacle) for site, each in answers.items() if each.solution
    ]


def _followed(auditor: Auditor, pin: Record | None, inputs: Inputs | Refusal) -> Solution | None:
    if pin is None:
        return None
    return changed_layout(pin, inputs.reason) if isinstance(inputs, Refusal) else auditor.replay(pin, inputs)


def _planned(auditor: Auditor, question: str, inputs: Inputs) -> Solution:
    solution = auditor.engine.answer(question, inputs)
    if not auditor.engine.settings.model:
        return solution
    from pot_engine.solve.consultant import REMEMBERED

    # With this note, a second run would not leave the cells as the first did.
    return solution.amend(notes=tuple(note for note in solution.answer.notes if note != REMEMBERED))


def _replanned(log: AuditSheet, subjects: dict[Site, str], answers: dict[Site, Answered]) -> list[Entry]:
    entries = []
    for site, answered in answers.items():
        if site in subjects and answered.solution and answered.solution.answer.status == "ok":
            old, new = log.pins[subjects[site]], make_record(answered.solution, site.cell)
            if any(
                getattr(old, name) != getattr(new, name)
                for name in ("question", "program", "shape", "choices")
            ):
                change = f"It replaces the pin of {old.time}, which gave {old.display}."
                entries.append(Entry(subjects[site], "replanned", new, change))
    return entries
