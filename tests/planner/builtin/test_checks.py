"""The last stage is shown a misreading: the program for one question, held against another.

`misreadings.txt` holds small tables, each with lines of `asked <= read as => some words of the refusal`.
"""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from pot_engine.planner.builtin import planner
from pot_engine.planner.builtin.checks import check_plan
from pot_engine.planner.builtin.refusals import Misfit
from tests.planner.builtin.cases import PLANNER, cell_value, tables_of


def misreadings():
    for block in Path(__file__).with_name("misreadings.txt").read_text("utf-8").split("\n===\n"):
        sheet, lines = block.split("\n---\n")
        rows = [[cell_value(cell.strip()) for cell in line.split("|")] for line in sheet.splitlines()]
        for line in lines.splitlines():
            asked, read_as, reason = re.split(" <= | => ", line)
            yield pytest.param(rows, asked, read_as, reason, id=asked)


@pytest.mark.parametrize(("rows", "asked", "read_as", "reason"), list(misreadings()))
def test_a_misreading_is_refused(monkeypatch, rows, asked, read_as, reason):
    caught = []
    monkeypatch.setattr(planner, "check_plan", caught.append)
    plan = PLANNER.plan(read_as, tables_of(rows))
    assert caught, plan
    with pytest.raises(Misfit, match=re.escape(reason)):
        check_plan(replace(caught[-1], tokens=caught[-1].cubes[0].vocabulary.tokens(asked)))
