import ast
import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pot_engine.runtime.graph import Failure
from pot_engine.sandbox.gate import check
from pot_engine.settings import Settings

MODULES = Settings().allowed_modules

ALLOWED = [
    "for _ in range(3):\n    _x = 1",
    "try:\n    x = 1 / 0\nexcept Exception as error:\n    raise ValueError('no')\nfinally:\n    y = 2",
    "def f():\n    global n\n    k = 0\n    def g():\n        nonlocal k\n    yield k",
    "result = f'{(y := 2.5):>{width},.2f}'",
    "result = '{} {0:,.2f} {name!r:>{width}}'.format(1, name='a', width=4)",
    "result = max(d, key=d.get)",
    "open, input = 101.5, 3\nresult = open * input",
    "from decimal import Decimal, getcontext\ngetcontext().prec = 28",
    "from math import *\nimport statistics as stats",
    "result = type(x) == list",
    "result = '\\d __class__'",
    "result = " + " + ".join(["1"] * 150),
]

REFUSED = [
    ("x = 1\nopen('a.txt')", 2, "Read its data from `table`"),
    ("f = eval", 1, "eval() is not available"),
    ("getattr(table, 'sum')", 1, 'row["Column"]'),
    ("import os", 1, "no files"),
    ("import socket", 1, "The modules are collections, datetime"),
    ("import collections.abc", 1, "collections.abc cannot be imported"),
    ("from . import math", 1, "cannot be imported"),
    ("from .math import pi", 1, ".math cannot be imported"),
    ("from sympy import Symbol", 1, "solve(lambda"),
    ("import numpy as np", 1, "Use the table"),
    ("from statistics import sys", 1, "into the interpreter"),
    ("from collections import _sys", 1, "private"),
    ("import math as __literal__", 1, "two underscores"),
    ("import statistics\nstatistics.sys.modules", 2, "into the interpreter"),
    ("().__class__", 1, "private"),
    ("().＿＿class＿＿", 1, "not valid Python"),
    ("()._＿class_＿", 1, "private"),
    ("ｅｖａｌ('1')", 1, "eval() is not available"),
    ("f'{table._rows}'", 1, "private"),
    ("__import__('os')", 1, "two underscores"),
    ("def __named__(a, b): pass", 1, "two underscores"),
    ("lambda __exact__: 1", 1, "two underscores"),
    ("dict(__builtins__=1)", 1, "two underscores"),
    ("def f():\n    global __literal__", 2, "two underscores"),
    ("try: pass\nexcept Exception as __named__: pass", 2, "two underscores"),
    ("if __name__ == '__main__':\n    pass", 1, "at the top level"),
    ("(x for x in ()).gi_frame.f_back", 1, "into the interpreter"),
    ("ValueError.mro()", 1, "into the interpreter"),
    ("cell.unit = 1", 1, "cannot be changed"),
    ("del cell.unit", 1, "cannot be changed"),
    ("'{0.__class__}'.format(1)", 1, "f-string"),
    ("'{0:{1.real}}'.format(1, 2)", 1, "f-string"),
    ("'{a[b]}'.format_map(d)", 1, "f-string"),
    ("template = '{0}'\ntemplate.format(1)", 2, "f-string"),
    ("str.format('{0.real}', 1)", 1, "f-string"),
    ("class A: pass", 1, "Classes"),
    ("type('A', (), {})", 1, "Classes"),
    ("with a as b: pass", 1, "`with`"),
    ("async def f(): pass", 1, "async"),
    ("(x async for x in y)", 1, "async"),
    ("match x:\n    case int(real=y): pass", 1, "if and elif"),
    ("for _ in [1]:\n    try: x = table.sum('A')\n    finally: break", 2, "`finally`"),
    ("x = 2j", 1, "Complex"),
    ("from datetime import date\n\nresult = date.today()", 3, "plain today()"),
    ("import datetime\ndatetime.datetime.now()", 2, "plain today()"),
    ("x = 1\nresult = (1 +", 2, "not valid Python: '(' was never closed"),
    ("x = 1\nreturn x", 2, "'return' outside function"),
    ("x = '\ud800'", 0, "not text"),
    ("x = " + " + ".join(["1"] * 300), 1, "nested more than 200 deep"),
    ("x = " + "-" * 90_000 + "1", 0, "nested more than 200 deep"),
    ("x = 1\n" * 20_000, 0, "120,000 characters"),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("program", ALLOWED, ids=lambda program: program[:30])
def test_ordinary_python_passes(program):
    assert isinstance(check(program, MODULES), ast.Module)


@pytest.mark.parametrize(
    ("program", "line", "advice"), REFUSED, ids=[ascii(case[0][:30]) for case in REFUSED]
)
def test_a_refusal_gives_the_line_and_what_to_do(program, line, advice):
    failure = check(program, MODULES)
    assert (failure.kind, failure.line) == ("gate", line)
    assert advice in failure.message


def test_the_earliest_line_is_reported():
    assert check("x = [[[[y._z]]]]\nimport os", MODULES).line == 1


def test_the_modules_are_a_setting():
    assert check("import math", ("decimal",)).message.endswith("The modules are decimal.")


def test_recorded_programs_pass(shared):
    lines = (shared / "cases" / "programs.jsonl").read_text(encoding="utf-8").splitlines()
    outcomes = [check(json.loads(line)["program"], MODULES) for line in lines]
    assert len(outcomes) > 1000
    assert [outcome for outcome in outcomes if isinstance(outcome, Failure)] == []


PIECES = [
    *"()[]{}:,.=*@'\"\\#\n\t\0 1xé",
    "    ",
    "lambda ",
    "def f",
    "import ",
    " for x in ",
    "f'",
    ".format",
]


@settings(max_examples=400)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
@example("(" * 5000)
@example("x" + ".a" * 40_000)
@example("1" * 50_000)
@example("'{" + ":{" * 20_000 + "}" * 20_001 + "'.format()")
def test_any_text_is_passed_or_refused(program):
    outcome = check(program, MODULES)
    assert isinstance(outcome, ast.Module) or (outcome.kind == "gate" and outcome.message)


HIDING_PLACES = [
    "[(@)]",
    "{1: (@)}",
    "lambda a=(@): a",
    "[x for x in y if (@)]",
    "f(k=(@))",
    "f(*(@))",
    "x[1:(@)]",
    "(z := (@))",
    "1 if (@) else 2",
    "(@).real",
]
STATEMENTS = ["@", "def f(a: (@)): pass", "assert 1, (@)", "x: (@) = 1", "f'{1:{(@)}}'", "raise E from (@)"]


@given(
    st.sampled_from(STATEMENTS),
    st.lists(st.sampled_from(HIDING_PLACES), max_size=5),
    st.sampled_from(["x.__class__", "eval", "g.gi_frame", "__import__", "t.format"]),
)
def test_a_forbidden_name_is_found_wherever_it_is_put(program, places, forbidden):
    for place in places:
        program = program.replace("@", place)
    failure = check(program.replace("@", forbidden), MODULES)
    assert isinstance(failure, Failure)
    assert failure.exception != "SyntaxError"
