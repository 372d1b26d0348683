"""The two independent checks of an answer, each in an engine that had no part in making it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Self

from pot_engine.audit.checks import formula
from pot_engine.audit.checks.engine import CHILD, Engine, NotRun
from pot_engine.audit.checks.payload import check_payload
from pot_engine.explain.answer import Answer, Check
from pot_engine.runtime.data import Table
from pot_engine.runtime.graph import Graph
from pot_engine.solve.reread import Forged
from pot_engine.workbook.grid import Grid

ARITHMETIC = "arithmetic"


def checker_script() -> str:
    """The JavaScript that V8 runs, for a report to embed. It defines `checkArithmetic(payload)`."""
    return CHILD.with_name("checker.js").read_text("utf-8")


class Checker:
    """Holds both engines for a run of many answers. Each starts when it is first needed.

    `seconds` limits one check. A check that cannot be made is `not run`; none raises.
    """

    def __init__(self, seconds: float = 30) -> None:
        self._v8 = Engine("v8", "py_mini_racer", "V8", seconds)
        self._spreadsheet = Engine("spreadsheet", "ironcalc", "ironcalc", seconds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._v8.stop()
        self._spreadsheet.stop()

    def arithmetic(
        self, graph: Graph, tables: Sequence[Table], answer: Answer | None = None, *, precision: int = 50
    ) -> Check:
        """Work every step out again in exact fractions, and compare the result with `answer`'s if given."""
        try:
            verdict = self._v8.ask(check_payload(graph, tables, answer, precision=precision))
        except Forged as error:
            return Check(ARITHMETIC, "failed", str(error))
        except NotRun as error:
            return Check(ARITHMETIC, "not run", str(error))
        return Check(ARITHMETIC, verdict["outcome"], verdict["detail"])

    def formula(self, answer: Answer, grids: Mapping[str, Grid]) -> Check:
        """Work the answer's formulas out on the cells of `grids`, which maps a sheet's name to its grid."""
        try:
            return formula.check_formula(self._spreadsheet, answer, grids)
        except NotRun as error:
            return Check(formula.NAME, "not run", str(error))
