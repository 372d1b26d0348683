"""Audited recomputation of one workbook: each pinned program runs again on today's cells.

A written block carries its own pin. A `POT_ASK` cell has one on the audit sheet, or else takes from
the journal the program that gave its value. Nothing is planned, so no model is ever called.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from pot_engine.audit.audit_sheet import NAME, Entry, append_entries, audit_sheet_of
from pot_engine.audit.auditor import Auditor, changed_layout
from pot_engine.audit.blocks import Block, address, find_blocks, remove_names, rewrite_block
from pot_engine.audit.evidence import gather_evidence
from pot_engine.audit.finding import Finding, Review
from pot_engine.audit.order import Answered, answer_in_order
from pot_engine.audit.pairing import new_subject, pair_up
from pot_engine.audit.record import Record, make_record, read_record, shape_key
from pot_engine.audit.shape import shape_of
from pot_engine.audit.sheets import Sheets
from pot_engine.audit.sites import Ask, Site, find_sites, read_ask
from pot_engine.audit.stored import Malformed, as_kept
from pot_engine.audit.verdict import compared, overtyped, shown, stored_value, without_answer
from pot_engine.explain.answer import Check
from pot_engine.planner import Refusal
from pot_engine.solve.solution import Inputs, Solution
from pot_engine.store.journal import Keys
from pot_engine.workbook.grid import Area, CellError
from pot_engine.workbook.reference import format_area, match_area, split_sheet

_UNPINNED = (
    "Neither the workbook nor this computer's journal has a program that gave its value. "
    "Answer it with pot run, then recompute."
)


def recompute_workbook(
    auditor: Auditor,
    sheets: Sheets,
    file: str,
    only: tuple[str, Area] | None = None,
    *,
    evidence: bool = False,
) -> Review:
    """New results and audit entries go into `sheets`. With a damaged audit sheet, nothing does.

    `only` narrows it to the answers that start in one area. `evidence` gathers what a report shows.
    """
    return _Recomputation(auditor, sheets, file, evidence).run(only)


class _Recomputation:
    def __init__(self, auditor: Auditor, sheets: Sheets, file: str, evidence: bool) -> None:
        self._auditor, self._sheets, self._file, self._evidence = auditor, sheets, file, evidence
        self._log = audit_sheet_of(sheets.found)
        self._asks = {site: read_ask(sheets, site) for site in find_sites(sheets)}
        self._subjects, self._orphans = pair_up(self._log, self._asks)
        self._pins: dict[Site, Record] = {}
        self._blocks: dict[Site, Block] = {}

    def run(self, only: tuple[str, Area] | None) -> Review:
        sites = [site for site in self._asks if not only or _is_within(site, *only)]
        if self._log.damage:
            return Review(self._file, tuple(replace(each, file=self._file) for each in self._refused(sites)))
        answers = answer_in_order(self._sheets, sites, self._solve, self._rewrite, may_spread=False)
        found = [
            (self._subject(site), self._judge(site, answered), False) for site, answered in answers.items()
        ]
        if not only:
            found += map(self._orphan, self._orphans)
            found += [self._deleted(each) for each in find_blocks(self._sheets.contents) if not each.area]
        entries = [
            Entry(subject or new_subject(number), each.outcome, each.record, "\n".join(each.told()), is_last)
            for number, (subject, each, is_last) in enumerate(found, len(self._log.entries) + 1)
        ]
        self._sheets.audit, head = append_entries(self._log, entries)
        return Review(self._file, tuple(replace(each, file=self._file) for _, each, _ in found), head)

    def _subject(self, site: Site) -> str:
        return site.block.name if site.block else self._subjects.get(site, "")

    def _solve(self, site: Site, ask: Ask, inputs: Inputs | Refusal) -> Solution | None:
        pin = self._pin(site, ask, inputs)
        if pin is None:
            self._pins.pop(site, None)
            return None
        self._pins[site] = pin
        if isinstance(inputs, Refusal):
            return changed_layout(pin, inputs.reason)
        return self._auditor.replay(pin, inputs, self._sheets.grid)

    def _pin(self, site: Site, ask: Ask, inputs: Inputs | Refusal) -> Record | None:
        if site.block:
            return site.block.pin(self._sheets.found.grid(site.place[0]))
        pin = self._log.pins.get(self._subject(site))
        if pin and (pin.question == ask.question or ask.problem):
            return pin
        sheet, row, column = site.place
        is_whole = bool(site.call and site.call.is_whole)
        value = stored_value(self._sheets.found, site.place) if is_whole else None
        reading = stored_value(self._sheets.found, (sheet, row, column + 1)) if is_whole else None
        readings = (inputs, inputs.leading) if isinstance(inputs, Inputs) else ()
        for shape in dict.fromkeys(shape_key(shape_of(each.tables)) for each in readings) or [""]:
            keys = Keys(self._file, site.cell, ask.question, shape, as_kept(value), as_kept(reading))
            if origin := self._auditor.journal.origin(keys):
                with suppress(Malformed):
                    return read_record(origin.record)
        return None

    def _rewrite(self, site: Site, solution: Solution) -> str:
        """A block that fails keeps its last good record, so that it works again once the sheet is mended."""
        assert site.block is not None
        block, pin = replace(self._blocks.get(site, site.block), tag=site.block.tag), self._pins[site]
        record = replace(
            make_record(solution, site.cell), prompt_version=pin.prompt_version, rejected=pin.rejected
        )
        kept = record if record.status == "ok" else None
        self._blocks[site], obstacle = rewrite_block(self._sheets, block, site.place, solution, kept)
        return obstacle

    def _judge(self, site: Site, answered: Answered) -> Finding:
        pin, solution, logged = (
            self._pins.get(site),
            answered.solution,
            self._log.pins.get(self._subject(site)),
        )
        if pin is None or solution is None:
            return self._unanswered(site, answered.ask, logged)
        finding = compared(self._sheets, site, pin, answered, solution)
        if site.call and pin is not logged:
            finding = replace(finding, is_new=True)
            if logged and finding.record.status == "ok":
                reason = f"The question was: {logged.question}"
                finding = replace(finding, outcome="changed", before=logged, reason=reason, changed_inputs=())
            elif finding.outcome == "unchanged":
                finding = replace(finding, outcome="new", reason="")
        if self._evidence:
            precision = self._auditor.engine.settings.precision
            finding = replace(finding, evidence=gather_evidence(self._sheets, solution, finding, precision))
        return finding

    def _unanswered(self, site: Site, ask: Ask, logged: Record | None) -> Finding:
        block, grid = site.block, self._sheets.found.grid(site.place[0])
        if block is None or block.area is None:
            was_refused = grid.value(*site.place[1:]) == CellError("#N/A")
            reason = ask.problem or ("It has no answer. pot run says why." if was_refused else _UNPINNED)
            return without_answer("unpinned", site.cell, ask.question, reason, logged)
        if block.tag is None:
            return without_answer("failed", site.cell, logged.question if logged else "", ask.problem, logged)
        pin = block.tag.record
        if block.is_overtyped(grid):
            value = grid.value(*site.place[1:])
            reason = (
                f"{format_area(block.area)} was edited since it was written. It starts with {shown(value)}."
            )
            return overtyped(site.cell, pin, value, reason)
        return without_answer("unpinned", site.cell, pin.question, f"It was never answered. {pin.reason}")

    def _orphan(self, subject: str) -> tuple[str, Finding, bool]:
        """A figure typed over a formula is reported for as long as it stays. A cleared cell is, once."""
        pin = self._log.pins[subject]
        sheet, cell = split_sheet(pin.cell)
        area, value = match_area(cell), None
        if area and sheet and sheet in self._sheets.contents.sheets:
            is_taken = any(site.place == (sheet, area.top, area.left) for site in self._asks)
            value = None if is_taken else self._sheets.grid(sheet).value(area.top, area.left)
        reason = f"Its POT_ASK formula, which gave {pin.display}, is gone."
        reason += "" if value is None else f" The cell holds {shown(value)}."
        return subject, overtyped(pin.cell, pin, value, reason), value is None

    def _deleted(self, block: Block) -> tuple[str, Finding, bool]:
        remove_names(self._sheets, block)
        pin = block.tag.record if block.tag else None
        cell, question = (pin.cell, pin.question) if pin else (block.name, "")
        return block.name, without_answer("overtyped", cell, question, "Its cells were deleted.", pin), True

    def _refused(self, sites: list[Site]) -> list[Finding]:
        cells = [(address(NAME, 1, 1), ""), *((site.cell, self._asks[site].question) for site in sites)]
        check = Check("audit sheet", "failed", self._log.damage)
        findings = [without_answer("failed", cell, question, check.detail) for cell, question in cells]
        return [replace(each, record=replace(each.record, checks=(check,))) for each in findings]


def _is_within(site: Site, sheet: str, area: Area) -> bool:
    return site.place[0] == sheet and area.contains(*site.place[1:])
