"""What the controller takes and gives."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from pot_engine.explain.answer import Answer, Candidate, Check, Status
from pot_engine.runtime.data import Table
from pot_engine.runtime.graph import Failure, Graph
from pot_engine.workbook.grid import Area

MAX_QUESTION = 4000


@dataclass(frozen=True, slots=True)
class Place:
    """A range on a sheet."""

    sheet: str
    area: Area


@dataclass(frozen=True)
class Inputs:
    """The tables of a question, and the ranges that they and their notes were read from.

    `sheet` is where the answer is shown: cells on any other are written with their sheet's name.
    The last `further` tables each share a range with an earlier one.
    """

    tables: tuple[Table, ...] = ()
    places: tuple[Place, ...] = ()
    sheet: str = ""
    further: int = 0

    @property
    def leading(self) -> Inputs:
        """The same, with only the first table of each range."""
        return Inputs(self.tables[: -self.further], self.places, self.sheet) if self.further else self


@dataclass(frozen=True, slots=True)
class Attempt:
    """A program that was rejected, why, and by which guard."""

    program: str
    problem: str
    guard: str = ""


@dataclass(frozen=True)
class Solution:
    """An answer, with what an audit record needs beside it. A run gave either `graph` or `failure`."""

    answer: Answer
    inputs: Inputs = Inputs()
    graph: Graph | None = None
    failure: Failure | None = None
    today: date = field(default_factory=date.today)
    prompt_version: str = ""
    rejected: tuple[Attempt, ...] = ()

    def amend(self, **changes: Any) -> Solution:
        """The same solution with fields of its answer changed."""
        return replace(self, answer=replace(self.answer, **changes))

    def checked(self, check: Check, *rivals: Candidate) -> Solution:
        """Add a check. One that failed puts an `ok` answer under review, with its value as a candidate."""
        answer = self.answer
        checks = (*answer.checks, check)
        if check.outcome != "failed" or answer.status != "ok":
            return self.amend(checks=checks)
        return self.amend(
            status="review", checks=checks, reason=check.detail, candidates=(self.candidate(), *rivals)
        )

    def candidate(self, votes: int = 1) -> Candidate:
        answer = self.answer
        return Candidate(answer.value, answer.display, answer.unit, answer.program, answer.planner, votes)


def unanswered(
    status: Status, question: str, reason: str, inputs: Inputs | None = None, planner: str = ""
) -> Solution:
    inputs = inputs or Inputs()
    return Solution(Answer(status, question, sheet=inputs.sheet, planner=planner, reason=reason), inputs)
