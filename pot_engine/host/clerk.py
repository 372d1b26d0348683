"""The clerk answers for a live sheet, which asks the same things over and over and cannot be kept waiting.

A spreadsheet calls a function again whenever a row is inserted anywhere, so answers are kept by
the content of their cells. A model is asked in the background.
"""

from __future__ import annotations

import hashlib
import marshal
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any, TypeVar

from pot_engine.audit.audit_sheet import AuditSheet
from pot_engine.audit.auditor import Auditor
from pot_engine.explain.answer import Answer
from pot_engine.host.background import Background
from pot_engine.host.excerpt import read_excerpt
from pot_engine.planner import Refusal
from pot_engine.settings import Settings
from pot_engine.solve.engine import Engine
from pot_engine.solve.inputs import read_inputs
from pot_engine.solve.solution import Inputs, Solution
from pot_engine.workbook.grid import Area
from pot_engine.workbook.reference import match_area, split_sheet

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

PLANNING = Answer("declined", reason="Planning with the model. Press Refresh in a moment.")
_UNPLANNED = Answer("declined", reason="This has no program yet. Press Refresh to ask the model.")

_TABLES_KEPT = 8
_ANSWERS_KEPT = 20_000
# No sheet can have this name, so every address is written with its sheet's.
_UNKNOWN_SHEET = "[]"
_UNKNOWN_CELL = "a formula"


@dataclass(frozen=True)
class Query:
    """`home` is the formula's sheet and `cell` its address, where the host tells them."""

    question: str
    excerpts: Sequence[Any]
    file: str
    home: str
    cell: str


def keep(cache: dict[K, V], key: K, value: V, most: int) -> V:
    cache[key] = value
    if len(cache) > most:
        del cache[next(iter(cache))]
    return value


def fingerprint(data: Any) -> bytes:
    # Later versions of the format differ with how objects happen to be shared.
    return hashlib.sha256(marshal.dumps(data, 2)).digest()


class Clerk:
    def __init__(self, settings: Settings) -> None:
        self.engine = Engine(settings)
        self.auditor = Auditor(self.engine)
        self._inputs: dict[bytes, Inputs | Refusal] = {}
        self._answers: dict[Hashable, Answer] = {}
        self.background = Background()
        self.may_ask_model = True

    def answer(self, query: Query, pins: AuditSheet, patience: float) -> Answer:
        """The answer, or `PLANNING` if a model has not given it within `patience` seconds."""
        content = fingerprint((query.home, query.excerpts))
        key = query.question, content, query.file, query.cell, pins.head, pins.damage, date.today()
        if key in self._answers:
            return self._answers[key]
        inputs = self._inputs.get(content) or keep(self._inputs, content, _read(query), _TABLES_KEPT)
        if isinstance(inputs, Refusal):
            return Answer("declined", query.question, reason=inputs.reason)
        solution = self.without_a_request(query.question, inputs, pins, query.cell)
        if solution is None:
            plan = query.question, content
            if not self.may_ask_model and plan not in self.background:
                return _UNPLANNED
            work = partial(self.engine.answer, query.question, inputs)
            solution = self.background.outcome(plan, work, patience)
        if solution is None:
            return PLANNING
        self.auditor.note(solution, query.file, query.cell or _UNKNOWN_CELL)
        return keep(self._answers, key, solution.answer, _ANSWERS_KEPT)

    def without_a_request(
        self, question: str, inputs: Inputs, pins: AuditSheet, cell: str
    ) -> Solution | None:
        cell = cell or _pinned_cell(question, inputs, pins)
        if pinned := self.auditor.pinned(pins, question, inputs, cell):
            return pinned
        if self.engine.settings.model:
            return self.engine.remembered(question, inputs)
        return self.engine.answer(question, inputs)

    def refresh(self) -> None:
        self._answers.clear()
        self.background.forget()
        self.engine.begin_run()

    def close(self) -> None:
        self.background.close()
        self.auditor.close()
        self.engine.close()


def _pinned_cell(question: str, inputs: Inputs, pins: AuditSheet) -> str:
    """Where the host does not say which cell asks: the cell that asked this of the same place before."""
    here = inputs.places[0]
    for pin in reversed(pins.pins.values()):
        if pin.question == question and pin.ranges:
            sheet, cells = split_sheet(pin.ranges[0])
            if sheet == here.sheet and (area := match_area(cells)) and area.overlaps(here.area):
                return pin.cell
    return ""


def _read(query: Query) -> Inputs | Refusal:
    excerpts = [read_excerpt(each) for each in query.excerpts]
    skip: dict[str, list[Area]] = {}
    for each in excerpts:
        skip.setdefault(each.grid.sheet, []).extend(each.skipped())
    ranges = [(each.grid, each.area) for each in excerpts]
    return read_inputs(ranges, skip=skip, sheet=query.home or _UNKNOWN_SHEET)
