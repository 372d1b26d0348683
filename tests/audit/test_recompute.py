"""`pot recompute` on `POT_ASK` cells: pins, outcomes and the audit sheet."""

import json
from contextlib import closing
from dataclasses import replace
from decimal import Decimal

import openpyxl
import pytest
from openpyxl.worksheet.formula import ArrayFormula

import pot_engine
from pot_engine.audit.audit_sheet import NAME
from tests.audit.books import (
    LEDGER,
    MARGIN,
    REVENUE,
    STATEMENT,
    check,
    command,
    edit,
    editing,
    forge,
    formula,
    log,
    make,
    pinned,
    values,
)
from tests.model_server import ModelServer
from tests.support import pot

pytestmark = pytest.mark.usefixtures("warm")


def outcomes(path):
    return [each.outcome for each in check(path)]


def test_a_pin_that_knew_one_table_of_its_range_survives_a_second(tmp_path):
    book = pinned(tmp_path / "book.xlsx", {"E2": '=POT_ASK(A1:C12,"revenue in 2023")'})
    edit(book, A8="Site", B8="Staff", C8="Desks", A9="Leeds", B9=12, C9=14, A10="York", B10=7, C10=9)
    assert outcomes(book) == ["unchanged"]


def test_end_to_end_with_the_real_commands(tmp_path):
    book = make(tmp_path / "in" / "book.xlsx", {"E2": MARGIN, "E3": '=POT_ASK(A1:C5,"revenue in 2023")'})
    assert pot("run", book.parent, "--out", tmp_path / "out").returncode == 0
    book = tmp_path / "out" / "book.xlsx"
    assert pot("recompute", book, "--in-place").returncode == 0
    elsewhere = {"POT_HOME": str(tmp_path / "elsewhere")}
    assert pot("recompute", book, "--check", "--json", env=elsewhere).returncode == 0
    edit(book, C5=250)
    before = book.read_bytes()
    done = pot("recompute", book, "--check", "--json", env=elsewhere)
    changed, same = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, done.stderr, same["outcome"]) == (1, "", "unchanged")
    assert {
        key: changed[key] for key in ("file", "cell", "question", "outcome", "old", "new", "difference")
    } == {
        "file": str(book),
        "cell": "Data!E2",
        "question": "net margin in 2024",
        "outcome": "changed",
        "old": "0.12",
        "new": "0.2",
        "difference": "0.08",
    }
    assert changed["changed_inputs"] == [
        {"cell": "Data!C5", "label": "Net income, 2024", "old": "150", "new": "250", "change": "edited"}
    ]
    assert {each["name"]: each["outcome"] for each in changed["checks"]} == dict.fromkeys(
        ("grounded", "inputs", "arithmetic", "formula"), "passed"
    )
    assert book.read_bytes() == before
    assert not (tmp_path / "elsewhere").exists()


def test_without_a_pin_or_a_journal_it_is_unpinned(tmp_path, monkeypatch):
    book = make(tmp_path / "book.xlsx", {"E2": REVENUE})
    pot_engine.run(book, in_place=True)
    monkeypatch.setenv("POT_HOME", str(tmp_path / "elsewhere"))
    done = command("recompute", book, "--in-place")
    assert done.exit_code == 1 and "unpinned" in done.stdout
    assert (values(book, "E2"), outcomes(book)) == (1250, ["unpinned"])


def test_an_edit_between_run_and_first_recompute_is_a_change(tmp_path):
    book = make(tmp_path / "book.xlsx", {"E2": REVENUE})
    pot_engine.run(book, in_place=True)
    edit(book, C3=1)
    (finding,) = check(book.rename(tmp_path / "moved.xlsx"))
    assert (finding.outcome, finding.is_new, finding.old, finding.new) == ("changed", True, 1250, 1)


def test_the_sheet_reads_without_the_add_in_and_only_grows(tmp_path):
    book = pinned(tmp_path / "book.xlsx")
    first = values(book, "A1:L5", NAME)
    edit(book, C3=1300)
    pot_engine.recompute(book, in_place=True)
    assert values(book, "A1:L5", NAME) == first
    number, _, cell, question, outcome, answer, change, working, checks, program = values(book, "A6:J6", NAME)
    assert (number, cell, question, outcome) == ("2", "Data!E2\non Data!A1:C5", "revenue in 2024", "changed")
    assert answer == "USD 1,300 thousand"
    assert "Data!C3 (Revenue, 2024): 1250 → 1300" in change
    assert "Formula: =C3" in working and "arithmetic: passed" in checks and "table.cell(" in program
    sheet = openpyxl.load_workbook(book)[NAME]
    assert (sheet.sheet_state, sheet.column_dimensions["L"].hidden) == ("visible", True)
    assert sheet.row_dimensions[6].height >= 15 * len(checks.splitlines())
    assert (values(book, "E2"), outcomes(book)) == (1300, ["unchanged"])


def test_edits_that_cancel_out_are_still_a_difference(tmp_path):
    book = pinned(tmp_path / "book.xlsx", {"E2": MARGIN})
    edit(book, C3=2500, C5=300)
    assert [(each.outcome, len(each.changed_inputs)) for each in check(book)] == [("unchanged", 2)]
    assert command("recompute", book, "--check").exit_code == 1


def moved(path, rows, cells, title="Data"):
    """Lay the sheet out again, as a spreadsheet does when rows are inserted."""
    with editing(path) as book:
        del book["Data"]
        sheet = book.create_sheet(title, 0)
        for row in rows:
            sheet.append(row)
        for cell, value in cells.items():
            sheet[cell] = value


def test_inserted_rows_and_a_renamed_sheet_are_followed(tmp_path):
    book = pinned(tmp_path / "book.xlsx")
    rows = [[], [], *STATEMENT[:2], ["Revenue", 1000, 1260], *STATEMENT[3:]]
    moved(book, rows, {"E4": '=POT_ASK(A3:C7,"revenue in 2024")'}, "P&L")
    (finding,) = check(book)
    assert (finding.cell, finding.outcome) == ("'P&L'!E4", "changed")
    assert [(each.cell, each.old, each.new) for each in finding.changed_inputs] == [
        ("'P&L'!C5", "1250", "1260")
    ]


def test_a_cell_that_moves_to_anothers_address_keeps_its_own_history(tmp_path):
    rows = [*STATEMENT, [], *STATEMENT[:2], ["Revenue", 1, 2], *STATEMENT[3:]]
    ask = '=POT_ASK(A{}:C{},"revenue in 2024")'.format
    book = pinned(tmp_path / "book.xlsx", {"E1": ask(1, 5), "E7": ask(7, 11)}, rows)
    moved(book, [*[[]] * 6, *rows], {"E7": ask(7, 11), "E13": ask(13, 17)})
    assert [(each.outcome, each.old) for each in check(book)] == [("unchanged", 1250), ("unchanged", 2)]


def test_a_row_inserted_in_a_ledger_is_not_taken_for_edits(tmp_path):
    ask = '=POT_ASK(A1:C{},"total amount")'.format
    book = pinned(tmp_path / "book.xlsx", {"E1": ask(5)}, LEDGER)
    moved(book, [*LEDGER[:2], ["Acme", "Rent", 7], *LEDGER[2:]], {"E1": ask(6)})
    (finding,) = check(book)
    assert [(each.cell, each.change, each.new) for each in finding.changed_inputs] == [
        ("Data!C3", "added", "7")
    ]


@pytest.mark.parametrize(
    ("cells", "told"),
    [({"A4": "Purchases"}, 'New: the row "Purchases"'), ({"A1": "(USD in millions)"}, "in USD million")],
)
def test_a_changed_layout_is_under_review_until_it_is_replanned(tmp_path, cells, told):
    book = pinned(tmp_path / "book.xlsx")
    edit(book, **cells)
    (finding,) = pot_engine.recompute(book, in_place=True)
    assert (finding.outcome, finding.new, values(book, "E2")) == ("layout changed", None, "#N/A")
    assert told in finding.reason
    assert outcomes(book) == ["layout changed"]
    assert [each.answer.status for each in pot_engine.run(book, in_place=True)] == ["review"]
    for _ in range(2):
        pot_engine.run(book, in_place=True, replan=True)
    assert [entry.outcome for entry in log(book).entries] == ["new", "layout changed", "replanned"]
    assert (values(book, "E2"), outcomes(book)) == (1250, ["unchanged"])


@pytest.mark.parametrize("call", [MARGIN, ArrayFormula("E2:H2", MARGIN)])
def test_an_answer_that_failed_comes_back_once_the_sheet_is_mended(tmp_path, call):
    book = pinned(tmp_path / "book.xlsx", {"E2": call})
    for revenue, outcome, value in ((0, "failed", "#N/A"), (1250, "unchanged", 0.12)):
        edit(book, C3=revenue)
        assert [each.outcome for each in pot_engine.recompute(book, in_place=True)] == [outcome]
        assert values(book, "E2") == value
    assert values(book, "F2") == "12%"


def test_a_value_that_stands_alone_is_recomputed_where_it_is(tmp_path):
    book = make(tmp_path / "book.xlsx", {"E2": REVENUE, "F2": "mine"})
    assert command("run", book, "--in-place").exit_code == 2
    assert [each.outcome for each in pot_engine.recompute(book, in_place=True)] == ["new"]
    assert values(book, "E2:G2") == [1250, "mine", None]


def test_a_figure_typed_over_a_formula_is_reported_until_it_goes(tmp_path):
    book = pinned(tmp_path / "book.xlsx")
    edit(book, E2=1400)
    for _ in range(2):
        (finding,) = pot_engine.recompute(book, in_place=True)
        assert (finding.outcome, finding.old, finding.new) == ("overtyped", 1250, 1400)
    assert formula(book, "E2") == 1400
    edit(book, E2=None)
    assert [each.outcome for each in pot_engine.recompute(book, in_place=True)] == ["overtyped"]
    assert outcomes(book) == []


def test_an_edited_question_does_not_get_the_old_program(tmp_path):
    book = pinned(tmp_path / "book.xlsx", {"E1": "revenue in 2024", "E2": "=POT_ASK(A1:C5,E1)"})
    edit(book, E1="revenue in 2023")
    assert outcomes(book) == ["unpinned"]
    pot_engine.run(book, in_place=True)
    (finding,) = pot_engine.recompute(book, in_place=True)
    assert (finding.outcome, finding.old, finding.new) == ("changed", 1250, 1000)
    assert outcomes(book) == ["unchanged"]


def test_a_change_flows_through_dependent_answers(tmp_path):
    cells = {"E8": "Item", "F8": "Amount", "E9": "A", "E10": "B", "F10": "=F9*2"}
    cells |= {"F9": '=POT_ASK(A1:C5,"revenue in 2024","value")', "E1": '=POT_ASK(E8:F10,"total amount")'}
    book = pinned(tmp_path / "book.xlsx", cells)
    edit(book, C3=1)
    assert [(each.outcome, each.new) for each in check(book)] == [("changed", 3), ("changed", 1)]


def test_a_models_program_is_pinned_kept_and_replanned(tmp_path):
    question = "what slice of 2024 revenue was left in the till"
    book = make(tmp_path / "book.xlsx", {"E2": f'=POT_ASK(A1:C5,"{question}")'})
    first = "result = percent(table.cell('Net income', '2024') / table.cell('Revenue', '2024'))"
    with closing(ModelServer()) as server:
        server.says(first, first.replace("Net income", "Cost of sales"))
        settings = pot_engine.Settings(model="m", base_url=server.url, sanity=False)
        pot_engine.run(book, in_place=True, settings=settings)
        answered = book.read_bytes()
        pot_engine.run(book, in_place=True, settings=settings)
        assert book.read_bytes() == answered
        (finding,) = pot_engine.recompute(book, in_place=True, settings=settings)
        assert (finding.outcome, finding.record.planner) == (
            "new",
            "model:m",
        ) and finding.record.prompt_version
        pot_engine.run(book, in_place=True, settings=replace(settings, home=tmp_path / "elsewhere"))
        assert (values(book, "E2"), len(server.requests)) == (0.12, 1)
        pot_engine.run(book, in_place=True, replan=True, settings=settings)
    assert [entry.record.value for entry in log(book).entries] == ["0.12", "0.56"]
    assert [(each.outcome, each.new) for each in check(book)] == [("unchanged", Decimal("0.56"))]


def as_a_models(path, question, program, **more):
    """Turn the workbook's one pin into a model's, for a question that the built-in planner declines."""
    forge(
        path,
        lambda e: replace(
            e, record=replace(e.record, question=question, program=program, planner="model:m", **more)
        ),
    )
    edit(path, E2=f'=POT_ASK(A1:C5,"{question}")')


def test_a_pin_answers_on_a_machine_with_no_model(tmp_path):
    book = pinned(tmp_path / "book.xlsx")
    lines = [f"# {'line ' * 20}{number}\r" for number in range(330)]
    program = "\n".join([*lines, "a_x0041_ = table.cell('Revenue', '2024')", "result = a_x0041_"])
    as_a_models(book, "how fared the top line of late", program)
    edit(book, C3=1111)
    (result,) = pot_engine.run(book, in_place=True)
    assert (result.answer.value, result.answer.planner) == (1111, "model:m")
    pot_engine.recompute(book, in_place=True)
    assert log(book).entries[-1].record.program == program
    assert openpyxl.load_workbook(book)[NAME].max_row > 10


def test_a_new_category_puts_a_models_filter_under_review(tmp_path):
    book = pinned(tmp_path / "book.xlsx", {"E2": '=POT_ASK(A1:C5,"total amount for Freight")'}, LEDGER)
    program = "result = table.where('Category', '==', 'Freight').sum('Amount')"
    choices = ('the value "freight" in Category', 'the value "rent" in Category')
    as_a_models(book, "what did haulage set us back", program, choices=choices)
    assert [each.new for each in check(book)] == [40]
    edit(book, B3="Courier")
    (finding,) = check(book)
    assert finding.outcome == "layout changed" and "courier" in finding.reason


def test_of_a_large_table_the_record_keeps_a_hash_for_each_column(tmp_path):
    rows = [LEDGER[0], *(["Acme", "Rent", 1] for _ in range(10_001))]
    book = pinned(tmp_path / "book.xlsx", {"E1": '=POT_ASK(A:C,"total amount")'}, rows)
    (read,) = log(book).entries[0].record.reads
    assert (read.count, read.values) == (10_001, ())
    edit(book, C77=1.5)
    (finding,) = check(book)
    assert (finding.difference, finding.changed_inputs[0].cell) == (Decimal("0.5"), "Data!C:C")
