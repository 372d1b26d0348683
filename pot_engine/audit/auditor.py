"""The auditor runs pinned programs, checks them, and keeps the journal. It never calls a model.

A pin may be a stranger's. Unless the built-in planner writes the very same program today, a pin gets
every grounding test, has its inputs and arithmetic checked, and must not contradict that planner.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Self

from pot_engine.audit.checks import Checker
from pot_engine.audit.record import Record, for_journal, make_record
from pot_engine.audit.shape import SHAPE_VERSION, absent, choices_of, difference, shape_of
from pot_engine.explain.answer import Check
from pot_engine.planner import Plan
from pot_engine.runtime.graph import PROGRAM_VERSION
from pot_engine.solve.engine import Engine
from pot_engine.solve.forgery import INPUTS, check_inputs
from pot_engine.solve.solution import Inputs, Solution, unanswered
from pot_engine.solve.trial import try_program
from pot_engine.store.journal import Journal
from pot_engine.workbook.grid import Grid

if TYPE_CHECKING:
    from pot_engine.audit.audit_sheet import AuditSheet
    from pot_engine.audit.finding import Review

LAYOUT = "layout"
_REPLAN = "To plan it again, use pot run --replan, or write the answer again."


class Auditor:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.journal = Journal(engine.settings.home)
        self._checker = Checker()

    def note(self, solution: Solution, file: str = "", cell: str = "") -> None:
        """Put an answer in the journal."""
        self.note_all([(solution, cell)], file)

    def note_all(self, answers: Iterable[tuple[Solution, str]], file: str) -> None:
        self.journal.append([for_journal(make_record(*each), file) for each in answers])

    def keep(self, review: Review) -> None:
        """Put a recomputation's records in the journal."""
        self.journal.append([for_journal(each.record, review.file) for each in review.findings])

    def pinned(self, sheet: AuditSheet, question: str, inputs: Inputs, cell: str) -> Solution | None:
        """The answer of the pin that applies to one cell, or None if the question must be planned."""
        if sheet.damage:
            return unanswered("review", question, sheet.damage, inputs)
        pins = [pin for pin in sheet.pins.values() if pin.question == question.strip()]
        fitting = [pin for pin in pins if not difference(pin.shape, shape_of(_as_pinned(pin, inputs).tables))]
        here = [pin for pin in fitting or pins if pin.cell == cell]
        return self.replay((here or fitting)[-1], inputs) if here or fitting else None

    def replay(self, pin: Record, inputs: Inputs, grid: Callable[[str], Grid] | None = None) -> Solution:
        """Run a pin on today's cells. Given the sheets' grids, it gets every check, whoever wrote it."""
        if pin.program_version != PROGRAM_VERSION:
            reason = f"The pinned program is in format {pin.program_version}. Upgrade pot-ask."
            return unanswered("error", pin.question, reason, inputs)
        inputs = _as_pinned(pin, inputs)
        changed = difference(pin.shape, shape_of(inputs.tables))
        if changed and pin.shape_version >= SHAPE_VERSION:
            return changed_layout(pin, f"The table's layout has changed. {changed} {_REPLAN}", inputs)
        own = self.engine.answer_offline(pin.question, inputs) if pin.question.strip() else None
        if own and (_same_formulas(pin, own) if changed else own.answer.program == pin.program):
            return self.verified(own, grid) if grid else own
        if changed:
            reason = "The table's layout has changed, or this release reads it differently."
            return changed_layout(pin, f"{reason} {changed} {_REPLAN}", inputs)
        solution = self._run(pin, inputs)
        if pin.choices and (new := absent(choices_of(solution.graph, inputs.tables), pin.choices)):
            reason = f"The program was written before the table had {new}. {_REPLAN}"
            return changed_layout(pin, reason, inputs)
        return self._second_opinion(self.verified(solution, grid), own)

    def verified(self, solution: Solution, grid: Callable[[str], Grid] | None) -> Solution:
        """Add the independent checks. The formula's needs the grids."""
        graph, answer, inputs = solution.graph, solution.answer, solution.inputs
        if graph is None:
            return solution
        precision = self.engine.settings.precision
        checks = []
        if not any(check.name == INPUTS for check in answer.checks):
            checks.append(check_inputs(graph, inputs.tables, precision=precision))
        checks.append(self._checker.arithmetic(graph, inputs.tables, answer, precision=precision))
        if grid:
            checks.append(
                self._checker.formula(answer, {each.sheet: grid(each.sheet) for each in inputs.places})
            )
        for check in checks:
            solution = solution.checked(check)
        return solution

    def _run(self, pin: Record, inputs: Inputs) -> Solution:
        from pot_engine.planner.model.extract import assumptions

        plan = Plan(pin.program, tuple(assumptions(pin.program, pin.question)))
        solution = try_program(self.engine.sandbox, plan, pin.question, inputs, "program")
        return solution.amend(planner=pin.planner)

    def _second_opinion(self, solution: Solution, own: Solution | None) -> Solution:
        from pot_engine.solve.agreement import Comparison

        answer, name = solution.answer, "second opinion"
        if answer.status != "ok":
            return solution
        if own is None or own.answer.status != "ok":
            return solution.checked(Check(name, "not run", "The built-in planner has no answer."))
        if Comparison(answer.question, self.engine.settings.vote_tolerance).agree(answer, own.answer):
            return solution.checked(Check(name, "passed"))
        detail = f"The pin gives {answer.display}, but the built-in planner gets {own.answer.display}."
        return solution.checked(Check(name, "failed", f"{detail} {_REPLAN}"), own.candidate())

    def close(self) -> None:
        self._checker.close()
        self.journal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def changed_layout(pin: Record, reason: str, inputs: Inputs | None = None) -> Solution:
    solution = unanswered("review", pin.question, reason, inputs, pin.planner)
    return solution.amend(program=pin.program, checks=(Check(LAYOUT, "failed", reason),))


def _as_pinned(pin: Record, inputs: Inputs) -> Inputs:
    """A pin that knew only the first table of each range goes on reading only those."""
    is_older = inputs.further and not difference(pin.shape, shape_of(inputs.leading.tables))
    return inputs.leading if is_older else inputs


def _same_formulas(pin: Record, own: Solution) -> bool:
    """A formula names cells and not headers, so it shows the same working under another release's names."""
    return bool(pin.formulas) and make_record(own).formulas == pin.formulas
