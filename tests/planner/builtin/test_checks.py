"""The last stage is shown a misreading: the program for one question, held against another.

`misreadings.txt` holds small tables, each with lines of `asked <= read as => some words of the refusal`.
"""

import ast
import re
from dataclasses import replace
from pathlib import Path

import pytest

from pot_engine.planner.builtin import planner
from pot_engine.planner.builtin.checks import CHECKS, check_plan, cues, objections
from pot_engine.planner.builtin.refusals import Misfit
from tests.planner.builtin.cases import FOLDER, PLANNER, cell_value, read, tables_of


def misreadings():
    for block in Path(__file__).with_name("misreadings.txt").read_text("utf-8").split("\n===\n"):
        sheet, lines = block.split("\n---\n")
        rows = [[cell_value(cell.strip()) for cell in line.split("|")] for line in sheet.splitlines()]
        for line in lines.splitlines():
            asked, read_as, reason = re.split(" <= | => ", line)
            yield pytest.param(rows, asked, read_as, reason, id=asked)


@pytest.fixture
def evidence_for(monkeypatch):
    """What the checks would be shown, or None where no plan reaches them."""
    caught = []
    monkeypatch.setattr(planner, "check_plan", caught.append)
    monkeypatch.setattr(planner, "nearby_questions", lambda *_: ())

    def evidence(tables, read_as, asked=None):
        caught.clear()
        PLANNER.plan(read_as, tables)
        if caught and asked:
            return replace(caught[-1], tokens=caught[-1].cubes[0].vocabulary.tokens(asked))
        return caught[-1] if caught else None

    return evidence


@pytest.mark.parametrize(("rows", "asked", "read_as", "reason"), list(misreadings()))
def test_a_misreading_is_refused(evidence_for, rows, asked, read_as, reason):
    evidence = evidence_for(tables_of(rows), read_as, asked)
    assert evidence
    with pytest.raises(Misfit, match=re.escape(reason)):
        check_plan(evidence)


def test_each_check_is_the_only_one_to_object_in_some_test(evidence_for):
    """If this fails, delete the check, or else add the question that still needs it."""
    cases = (case.values for case in misreadings())
    shown = [evidence_for(tables_of(rows), read_as, asked) for rows, asked, read_as, _ in cases]
    for rows, questions in (read(path.stem) for path in FOLDER.glob("*.txt")):
        tables = tables_of(rows)
        shown += [evidence_for(tables, text) for text, expected in questions if expected.startswith("refuse")]
    objectors = [{check for check, _ in objections(evidence)} for evidence in shown if evidence]
    untested = [getattr(check, "check", check).__name__ for check in CHECKS if {check} not in objectors]
    assert not untested, " ".join(untested)


def test_each_cue_is_used():
    folder = Path(cues.__file__).parent
    listed = (folder / "cues.toml").read_text("utf-8")
    sources = listed + "".join(path.read_text("utf-8") for path in folder.glob("*.py"))
    names = re.findall(r"^(\w+) = ", listed.split("\n[")[0], re.M)
    assert [name for name in names if f"<{name}>" not in sources] == []


@pytest.mark.parametrize(
    ("question", "operators"),
    [
        ("""cost for O'Neil""", []),
        ("cost for North - East / cost for Sales", ["/"]),
        ("(cost for Sales minus 2) * 3", ["-", "*"]),
    ],
)
def test_a_program_is_seen_as_python_would_see_it(evidence_for, question, operators):
    rows = [["Team", "Cost"], ['O\'Neil "ops" \\ + 1', 5], ["North - East", 6], ["Sales", 7]]
    evidence = evidence_for(tables_of(rows), question)
    constants = [node.value for node in ast.walk(evidence.tree) if isinstance(node, ast.Constant)]
    assert evidence.texts == {value for value in constants if isinstance(value, str)}
    assert evidence.operators == operators
