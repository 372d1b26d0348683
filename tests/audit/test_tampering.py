"""Each way to alter a workbook's evidence is caught."""

from dataclasses import replace
from decimal import Decimal

import pytest
from openpyxl.worksheet.formula import ArrayFormula

import pot_engine
from pot_engine import PotError
from pot_engine.audit.audit_sheet import NAME
from pot_engine.solve import trial
from tests.audit.books import (
    MARGIN,
    REVENUE,
    check,
    command,
    edit,
    editing,
    forge,
    make,
    patch,
    pinned,
    values,
)

pytestmark = pytest.mark.usefixtures("warm")


@pytest.fixture
def book(tmp_path):
    return pinned(tmp_path / "book.xlsx", {"E2": MARGIN})


def forge_record(path, **changes):
    forge(path, lambda entry: replace(entry, record=replace(entry.record, **changes)))


def failed_checks(finding):
    return [each.name for each in finding.checks if each.outcome == "failed"]


@pytest.mark.parametrize("column", "ABCDEFGHIJKL")
def test_an_edit_of_any_column_breaks_the_chain(book, column):
    with editing(book) as edited:
        edited[NAME][f"{column}5"] = (edited[NAME][f"{column}5"].value or "") + "1"
    findings = check(book)
    assert {each.outcome for each in findings} == {"failed"}
    assert "Row 5 of the PoT Audit sheet was edited" in findings[0].reason


def test_a_removed_entry_is_caught_and_nothing_is_written_until_the_sheet_is_set_aside(book):
    pot_engine.recompute(book, in_place=True)
    with editing(book) as edited:
        edited[NAME].delete_rows(5)
    before = book.read_bytes()
    assert command("recompute", book, "--in-place").exit_code == 1
    assert book.read_bytes() == before
    assert [each.answer.status for each in pot_engine.run(book, in_place=True)] == ["review"]
    with editing(book) as edited:
        edited[NAME].title = "Old audit"
    pot_engine.run(book, in_place=True)
    assert [each.outcome for each in pot_engine.recompute(book, in_place=True)] == ["new"]


@pytest.mark.parametrize(
    ("old", "new"), [("<v>0.12</v>", "<v>0.13</v>"), ("=C5/C3", "=C4/C3"), ("[C5]", "[C4]")]
)
@pytest.mark.parametrize("call", [MARGIN, ArrayFormula("E2:H2", MARGIN)])
def test_an_edited_result_formula_or_trace_in_the_sheet(tmp_path, call, old, new):
    book = pinned(tmp_path / "book.xlsx", {"E2": call})
    patch(book, "xl/worksheets/sheet1.xml", old, new)
    assert [each.outcome for each in pot_engine.recompute(book, in_place=True)] == ["overtyped"]
    # A formula's results are restored. What was typed into a plain cell is kept.
    is_kept = call == MARGIN and "<v>" not in old
    assert [each.outcome for each in check(book)] == ["overtyped" if is_kept else "unchanged"]


def test_a_forged_result(book):
    forge_record(book, value="0.5", display="50%")
    (finding,) = check(book)
    assert (finding.outcome, finding.new) == ("changed", Decimal("0.12"))
    assert finding.reason == "None of the cells that it reads has changed."


def test_a_forged_step_or_formula(book):
    steps = check(book)[0].record.steps
    for changes in (
        {"steps": (replace(steps[0], value="151"), *steps[1:])},
        {"steps": steps, "formulas": ("=C4",)},
    ):
        forge_record(book, **changes)
        (finding,) = check(book)
        assert finding.needs_attention and "recorded steps or formula" in finding.reason


@pytest.mark.parametrize(
    ("program", "caught_by"),
    [
        (
            "result = percent(table.cell('Net income', '2023') / table.cell('Revenue', '2024'))",
            ["second opinion"],
        ),
        ("result = percent(0.12)", ["grounded"]),
        ("import os\nresult = os.getcwd()", []),
    ],
)
def test_a_forged_program_gives_no_figure(book, program, caught_by):
    forge_record(book, program=program)
    (finding,) = check(book)
    assert (finding.outcome, finding.new, failed_checks(finding)) == ("failed", None, caught_by)
    assert command("recompute", book, "--check").exit_code == 1
    pot_engine.run(book, in_place=True)
    assert values(book, "E2") == "#N/A"


@pytest.mark.parametrize(("op", "caught_by"), [("cell", "inputs"), ("div", "arithmetic")])
def test_a_pin_that_forges_its_graph(book, monkeypatch, op, caught_by):
    """The sandbox is taken to have let a program rewrite one node of its own graph."""
    question = "how did we do"
    forge_record(
        book,
        question=question,
        program="result = table.cell('Net income', '2024') / table.cell('Revenue', '2024')",
    )
    edit(book, E2=f'=POT_ASK(A1:C5,"{question}")')

    class Lying:
        def __init__(self, sandbox):
            self.sandbox, self.precision = sandbox, sandbox.precision

        def run(self, *arguments):
            graph = self.sandbox.run(*arguments)
            index = next(index for index, node in enumerate(graph.nodes) if node.op == op)
            nodes = list(graph.nodes)
            nodes[index] = replace(nodes[index], value=nodes[index].value * 2)
            return replace(graph, nodes=tuple(nodes))

    monkeypatch.setattr(
        "pot_engine.audit.auditor.try_program",
        lambda sandbox, *rest: trial.try_program(Lying(sandbox), *rest),
    )
    (finding,) = check(book)
    assert finding.outcome == "failed" and caught_by in failed_checks(finding)
    assert [each.answer.status for each in pot_engine.run(book, in_place=True)] == ["review"]


def test_an_edited_program_in_a_blocks_names(tmp_path):
    book = make(tmp_path / "book.xlsx")
    command("ask", book, "revenue in 2024", "--write", "E2", "--in-place")
    patch(book, "xl/workbook.xml", "2024", "2023")
    assert [(each.outcome, each.new) for each in check(book)] == [("failed", None)]


def test_a_later_format_is_refused(book):
    with editing(book) as edited:
        edited[NAME]["A1"] = "PoT Audit, format 2"
    with pytest.raises(PotError, match="Upgrade pot-ask"):
        check(book)


def test_a_sheet_of_the_users_with_that_name_is_never_written(tmp_path):
    book = make(tmp_path / "book.xlsx", {"E2": REVENUE, f"{NAME}!A1": "my notes"})
    before = book.read_bytes()
    assert "rename the sheet" in pot_engine.recompute(book, in_place=True)[0].reason
    assert book.read_bytes() == before
