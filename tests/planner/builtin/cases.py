"""Read the files in `questions/`: a small table, a line of dashes, then `question => expected` lines.

An expected answer is a Python expression, or `refuse` and some words of the reason.
"""

import math
import re
from decimal import Decimal
from functools import cache
from pathlib import Path

from pot_engine.planner import Refusal
from pot_engine.planner.builtin import BuiltinPlanner
from pot_engine.runtime.graph import Failure
from pot_engine.table import read_table
from pot_engine.workbook.memory import grid_from_rows
from tests.support import run_unsandboxed

FOLDER = Path(__file__).with_name("questions")
PLANNER = BuiltinPlanner()


@cache
def read(name):
    top, bottom = (FOLDER / f"{name}.txt").read_text("utf-8").split("---\n")
    rows = [[cell_value(cell.strip()) for cell in line.split("|")] for line in top.splitlines()]
    return rows, [tuple(line.split(" => ")) for line in bottom.splitlines() if line]


def cell_value(text):
    return Decimal(text) if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text) else text or None


def tables_of(rows):
    if not rows:
        return []
    grid = grid_from_rows(rows)
    return [read_table(grid, grid.area)]


class Declined(str):
    """The reason that the planner or the program gave for not answering."""


def answer(question, tables, planner=PLANNER):
    """The answer as plain Python, with every amount in ones."""
    plan = planner.plan(question, tables)
    if isinstance(plan, Refusal):
        return Declined(plan.reason)
    graph = run_unsandboxed(plan.program, tables)
    if isinstance(graph, Failure):
        assert graph.declines, f"{graph.message}\n{plan.program}"
        return Declined(graph.message)

    def value(index):
        node = graph.nodes[index]
        if isinstance(node.value, Decimal):
            return float(node.value.scaleb(node.unit.scale))
        return node.value if isinstance(node.value, bool) else str(node.value)

    if graph.kind == "table":
        return {value(row[0]): value(row[-1]) for row in graph.result}
    return [value(row[0]) for row in graph.result] if graph.kind == "list" else value(graph.result[0][0])


def agrees(got, expected):
    if expected.startswith("refuse"):
        return isinstance(got, Declined) and expected.removeprefix("refuse").strip() in got
    return same(got, eval(expected, {"k": 1000}))


def same(got, want):
    if isinstance(got, Declined):
        return False
    if isinstance(want, dict):
        return (
            isinstance(got, dict) and got.keys() == want.keys() and all(same(got[k], want[k]) for k in want)
        )
    if isinstance(want, bool | str | list):
        return type(got) is type(want) and got == want
    return isinstance(got, float) and math.isclose(got, want, rel_tol=1e-7, abs_tol=1e-9)
