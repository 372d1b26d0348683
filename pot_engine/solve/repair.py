"""Which faults go back to the model, and what it is told of them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from pot_engine.runtime.data import Table
from pot_engine.runtime.graph import Failure
from pot_engine.solve.solution import Solution

# Another program could only work round these: a refusal, a cell that cannot be used, a broken sandbox.
_FINAL = ("declined", "cell", "sandbox")
# These messages are made from the reply alone, so they can quote no cell.
_ABOUT_THE_REPLY = ("reply", "gate")


@dataclass(frozen=True, slots=True)
class Objection:
    """Why a guard rejects a program. `guard` names its wording in the prompts' `repairs.toml`."""

    guard: str
    message: str
    line: int = 0

    def cause(self, share: str) -> str | None:
        """The message, if it may leave the machine."""
        return self.message if share == "all" or self.guard in _ABOUT_THE_REPLY else None


def objection_to(solution: Solution) -> Objection | None:
    """None if the outcome stands, whether as an answer or as a refusal."""
    answer, failure = solution.answer, solution.failure
    if failure is None:
        guard = {"review": "grounded", "error": "reply"}.get(answer.status)
        return Objection(guard, answer.reason or "") if guard else None
    if is_the_sheets(failure) or (failure.kind == "label" and _asks_for_absent_year(solution, failure)):
        return None
    return Objection(failure.kind, failure.message, failure.line)


def is_the_sheets(failure: Failure) -> bool:
    """Whether the fault lies outside the program. A zero that no cell supplied is the program's own."""
    return failure.kind in _FINAL or (failure.kind == "math" and failure.message != "Division by zero.")


def _asks_for_absent_year(solution: Solution, failure: Failure) -> bool:
    """The only repair for a missing year is another year, so the model is not tempted with one."""
    missing = re.match(r"There is no (?:row|column) (['\"])(.*?)\1", failure.message)
    years = re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", missing[2]) if missing else []
    return any(
        re.search(rf"(?<!\d)(?:{year}|{year[2:]})(?!\d)", solution.answer.question)
        and not any(_mentions(table, year) for table in solution.inputs.tables)
        for year in years
    )


def _mentions(table: Table, year: str) -> bool:
    if any(column.kind == "date" for column in table.columns):
        return True
    names = [*(column.name for column in table.columns), *(note.text for note in table.notes), *table.labels]
    names += [heading for path in table.sections.values() for heading in path]
    names += [str(value) for column in table.columns for value in column.values if value == int(year)]
    return bool(re.search(rf"(?<!\d)(?:{year}|{year[2:]})(?!\d)", "\n".join(names)))
