"""Try one program: run it, explain its result, and check that it is grounded and its inputs are true."""

from __future__ import annotations

from dataclasses import replace
from datetime import date

from pot_engine.explain import explain
from pot_engine.explain.answer import Answer, Check
from pot_engine.explain.grounding import find_ungrounded
from pot_engine.planner import Plan
from pot_engine.runtime.data import Table
from pot_engine.runtime.graph import Failure, Graph
from pot_engine.sandbox import Sandbox
from pot_engine.solve.forgery import check_inputs
from pot_engine.solve.probe import depends_on_cells
from pot_engine.solve.solution import Inputs, Solution

BUILTIN = "builtin"


def try_program(
    sandbox: Sandbox, plan: Plan, question: str, inputs: Inputs, planner: str, today: date | None = None
) -> Solution:
    today = today or date.today()
    outcome = sandbox.run(plan.program, inputs.tables, today)
    if isinstance(outcome, Failure):
        answer = Answer(
            "declined" if outcome.declines else "error",
            question,
            sheet=inputs.sheet,
            program=plan.program,
            planner=planner,
            notes=plan.notes,
            reason=_reason(outcome),
        )
        return Solution(answer, inputs, failure=outcome, today=today)
    answer = explain(outcome, inputs.tables, home_sheet=inputs.sheet, precision=sandbox.precision)
    remarks = [remark for table in inputs.tables for remark in table.remarks]
    notes = tuple(dict.fromkeys([*plan.notes, *answer.notes, *remarks]))
    answer = replace(answer, question=question, program=plan.program, planner=planner, notes=notes)
    solution = Solution(answer, inputs, outcome, today=today)
    solution = solution.checked(_grounding(sandbox, solution, outcome))
    if planner == BUILTIN or not inputs.tables:
        return solution
    return solution.checked(check_inputs(outcome, inputs.tables, precision=sandbox.precision))


def _reason(failure: Failure) -> str:
    """A fault in the data is the sheet's, so only a fault in the program gets its line."""
    if failure.declines or not failure.line or failure.message.lower().startswith("line "):
        return failure.message
    return f"Line {failure.line}: {failure.message}"


def _grounding(sandbox: Sandbox, solution: Solution, graph: Graph) -> Check:
    answer, tables = solution.answer, solution.inputs.tables
    if not tables:
        return Check("grounded", "not run", "There is no table.")
    if _lists_the_headers(answer, tables[0]):
        return Check("grounded", "passed")
    problem = find_ungrounded(answer.program, answer.question, graph, tables)
    # The built-in planner computes only what the question says, but may compare a figure with itself.
    if problem is None and (answer.planner != BUILTIN or answer.kind == "bool"):
        moves = depends_on_cells(
            answer.program,
            graph,
            tables,
            lambda program, altered: sandbox.run(program, altered, solution.today),
        )
        problem = None if moves else "The result stays the same whatever the cells hold."
    return Check("grounded", "failed", problem) if problem else Check("grounded", "passed")


def _lists_the_headers(answer: Answer, table: Table) -> bool:
    """As for "which years are shown?". Listing every header makes no choice that an edit could undo."""
    if answer.kind != "list" or not isinstance(answer.value, tuple) or ".columns" not in answer.program:
        return False
    items = [item for item in answer.value if isinstance(item, str) and len(item) > 1]
    names = [c.name for n, c in enumerate(table.columns) if n != table.label_column and c.kind == "number"]
    return (
        len(items) == len(answer.value) > 1
        and all(any(item in column.name for column in table.columns) for item in items)
        and all(any(item in name for item in items) for name in names)
    )
