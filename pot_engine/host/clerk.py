"""The clerk answers for a live sheet, which asks the same things over and over and cannot be kept waiting.

A spreadsheet calls a function again whenever a row is inserted anywhere, so answers are kept by
the content of their cells. A model is asked in the background.
"""

from __future__ import annotations

import hashlib
import marshal
import threading
from collections.abc import Hashable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeVar

from pot_engine.audit.audit_sheet import AuditSheet
from pot_engine.audit.auditor import Auditor
from pot_engine.explain.answer import Answer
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

_TABLES_KEPT = 8
_ANSWERS_KEPT = 20_000
_REQUESTS_AT_ONCE = 4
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
        self._plans: dict[tuple[str, bytes], Future[Solution]] = {}
        self._shown: set[tuple[str, bytes]] = set()
        self._turns = threading.Semaphore(_REQUESTS_AT_ONCE)

    @property
    def planning(self) -> int:
        return sum(not plan.done() for plan in self._plans.values())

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
        solution = solution or self._planned(query.question, inputs, content, patience)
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
        """Forget what was answered. A model's refusal that no cell has shown yet is kept for its cell."""
        self._answers.clear()
        self._plans = {key: plan for key, plan in self._plans.items() if key not in self._shown}
        self._shown.clear()
        self.engine.begin_run()

    def close(self) -> None:
        self.auditor.close()
        self.engine.close()

    def _planned(self, question: str, inputs: Inputs, content: bytes, patience: float) -> Solution | None:
        key = question, content
        if key not in self._plans:
            # Behind other requests there is no point in waiting: a hundred cells would each wait in turn.
            patience = 0 if self.planning else patience
            self._plans[key] = Future()
            threading.Thread(
                target=self._plan, args=(self._plans[key], question, inputs), daemon=True
            ).start()
            wait([self._plans[key]], patience)
        if not self._plans[key].done():
            return None
        self._shown.add(key)
        return self._plans[key].result()

    def _plan(self, plan: Future[Solution], question: str, inputs: Inputs) -> None:
        with self._turns:
            try:
                plan.set_result(self.engine.answer(question, inputs))
            except Exception as error:
                plan.set_exception(error)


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
