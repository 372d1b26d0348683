"""`pot ask --write`, and what becomes of a written block."""

import json
from decimal import Decimal

import openpyxl
import pytest
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

import pot_engine
from pot_engine import PotError
from tests.audit.books import LEDGER, check, command, edit, editing, formula, make, values

pytestmark = pytest.mark.usefixtures("warm")

FREIGHT = "total amount for Freight"


def write(path, question, cell="E2", *more):
    return command("ask", path, question, "--write", cell, "--in-place", *more)


@pytest.fixture
def book(tmp_path):
    return make(tmp_path / "book.xlsx")


def test_a_block_is_written_to_a_copy_under_a_name(book, tmp_path):
    before, out = book.read_bytes(), tmp_path / "out.xlsx"
    done = command("ask", book, "net margin in 2024", "--write", "E2", "--out", out, "--json")
    assert (done.exit_code, json.loads(done.stdout)["value"]) == (0, "0.12")
    value, reading, trace, text = values(out, "E2:H2")
    assert (value, reading, text) == (0.12, "12%", "=C5/C3")
    assert "Net income, 2024" in trace
    written = openpyxl.load_workbook(out)
    assert written["Data"]["E2"].number_format == "0%"
    assert written["Data"]["H2"].data_type == "s"
    assert written.defined_names["PoT_Answer_1"].attr_text == "Data!$E$2:$H$2"
    assert written.sheetnames == ["Data"]
    assert book.read_bytes() == before


def test_a_refusal_is_written_too(book):
    assert write(book, "revenue in 2019").exit_code == 1
    value, reason = values(book, "E2:F2")
    assert value == "#N/A" and "2019" in reason
    assert [each.outcome for each in check(book)] == ["unpinned"]


def test_an_unedited_block_is_rewritten_and_gives_up_its_spare_cells(book):
    write(book, "net margin in 2024", "E2", "--layout", "steps")
    assert values(book, "E3") is not None
    write(book, "revenue in 2023", "E2", "--layout", "value")
    assert values(book, "E2:H6") == [1000, *[None] * 19]
    assert [(each.question, each.outcome) for each in check(book)] == [("revenue in 2023", "unchanged")]


@pytest.mark.parametrize("cell", ["E2", "G2"])
def test_an_overtyped_block_is_kept_and_reported(book, cell):
    write(book, "revenue in 2024")
    edit(book, **{cell: 7})
    before = book.read_bytes()
    with pytest.raises(PotError, match="was edited after it was written"):
        write(book, "revenue in 2023")
    assert book.read_bytes() == before
    assert [each.outcome for each in pot_engine.recompute(book, in_place=True)] == ["overtyped"]
    assert values(book, cell) == 7


def test_a_cleared_block_may_be_written_again(book):
    write(book, "revenue in 2024")
    edit(book, E2=None, F2=None, G2=None, H2=None)
    write(book, "revenue in 2023")
    assert [(each.new, each.outcome) for each in check(book)] == [(1000, "unchanged")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--write", "B3", "--in-place"], "B3 is not empty"),
        (["--write", "F9", "--in-place"], "G9 is not empty"),
        (["--write", "E2:F3", "--in-place"], "several cells"),
        (["--write", "XFD1", "--in-place"], "the sheet ends"),
        (["--write", "E2"], "either --out FILE or --in-place"),
        (["--write", "E2", "--in-place", "--layout", "wide"], "not a layout"),
        (["--in-place"], "go with --write"),
    ],
)
def test_a_bad_place_or_call_changes_nothing(tmp_path, arguments, message):
    book = make(tmp_path / "book.xlsx", {"G9": "mine"})
    before = book.read_bytes()
    with pytest.raises(PotError, match=message):
        command("ask", book, "revenue in 2024", "--range", "A1:C5", *arguments)
    assert book.read_bytes() == before


def test_on_another_sheet_the_formula_names_the_tables(tmp_path):
    book = make(tmp_path / "book.xlsx", {"Out!A1": "Answers"})
    write(book, "revenue in 2024", "Out!A2")
    assert values(book, "D2", "Out") == "=Data!C3"
    assert [each.outcome for each in check(book)] == ["unchanged"]


def test_a_block_under_its_table_is_no_row_of_it(tmp_path):
    book = make(tmp_path / "book.xlsx", rows=LEDGER)
    write(book, "total amount", "C6")
    assert pot_engine.ask(book, "total amount").value == 640
    assert pot_engine.ask(book, "total amount", range="A:C").value == 640
    assert [each.outcome for each in check(book)] == ["unchanged"]


def test_data_typed_where_a_block_was_is_read(tmp_path):
    book = make(tmp_path / "book.xlsx", rows=LEDGER)
    write(book, "total amount", "A6")
    edit(book, A6="Acme", B6="Rent", C6=1000, D6=None)
    assert pot_engine.ask(book, "total amount").value == 1640


def test_a_block_recomputes_with_no_journal_and_its_readers_follow(tmp_path, monkeypatch):
    book = make(tmp_path / "book.xlsx", {"E9": "=E2*2"})
    write(book, "revenue in 2024", "E2", "--range", "A1:C5")
    assert values(book, "E9") == 2500
    monkeypatch.setenv("POT_HOME", str(tmp_path / "elsewhere"))
    edit(book, C3=1300)
    (finding,) = pot_engine.recompute(book, in_place=True)
    assert (finding.outcome, finding.old, finding.new, finding.difference) == ("changed", 1250, 1300, 50)
    assert [(each.cell, each.old, each.new) for each in finding.changed_inputs] == [
        ("Data!C3", "1250", "1300")
    ]
    assert (values(book, "E2"), values(book, "E9"), formula(book, "E9")) == (1300, 2600, "=E2*2")
    assert [each.outcome for each in check(book)] == ["unchanged"]


def test_a_block_follows_its_names_when_rows_are_inserted(book):
    write(book, "net margin in 2024", "E2", "--range", "A1:C5")
    with editing(book) as edited:
        edited["Data"].insert_rows(1, 2)
    assert [each.outcome for each in check(book)] == ["overtyped"]
    # A spreadsheet moves the names too, which openpyxl does not.
    with editing(book) as edited:
        edited.defined_names["PoT_Answer_1"].attr_text = "Data!$E$4:$H$4"
        edited.defined_names["PoT_Answer_1_Range_1"].attr_text = "Data!$A$3:$C$7"
    (finding,) = pot_engine.recompute(book, in_place=True)
    assert (finding.cell, finding.outcome, finding.changed_inputs) == ("Data!E4", "unchanged", ())
    assert values(book, "H4") == "=C7/C5"


def test_a_detected_table_is_followed_as_it_grows(tmp_path):
    book = make(tmp_path / "book.xlsx", rows=LEDGER)
    write(book, FREIGHT)
    edit(book, A6="Acme", B6="Freight", C6=5)
    (finding,) = check(book)
    assert (finding.outcome, finding.new) == ("changed", 45)
    assert ("Data!C6", "added") in [(each.cell, each.change) for each in finding.changed_inputs]


@pytest.mark.parametrize("name", ["Spend", "Named", "A:C"])
def test_a_table_name_or_whole_column_grows_as_it_does(tmp_path, name):
    book = make(tmp_path / "book.xlsx", rows=LEDGER)
    for last in (5, 6):
        with editing(book) as edited:
            edited["Data"].tables.clear()
            edited["Data"].add_table(Table(displayName="Spend", ref=f"A1:C{last}"))
            edited.defined_names["Named"] = DefinedName("Named", attr_text=f"Data!$A$1:$C${last}")
        if last == 5:
            write(book, FREIGHT, "E2", "--range", name)
            edit(book, A6="Acme", B6="Freight", C6=5)
    assert [each.new for each in check(book)] == [45]


def test_a_failed_block_shows_no_figure_and_recovers(book):
    write(book, "net margin in 2024")
    edit(book, C3="#REF!")
    (finding,) = pot_engine.recompute(book, in_place=True)
    assert (finding.outcome, finding.new, values(book, "E2")) == ("failed", None, "#N/A")
    edit(book, C3=1500)
    (finding,) = pot_engine.recompute(book, in_place=True)
    assert (finding.outcome, finding.old, values(book, "E2")) == ("changed", Decimal("0.12"), 0.1)


def test_a_list_that_outgrows_its_room_leaves_no_old_figure(tmp_path):
    book = make(tmp_path / "book.xlsx", {"E4": "mine"}, LEDGER)
    write(book, "amount by category", "E2", "--range", "A1:C5")
    edit(book, B5="Tax")
    (finding,) = pot_engine.recompute(book, in_place=True)
    assert finding.outcome == "failed" and "E4 is not empty" in finding.reason
    assert values(book, "E2:F4") == ["#N/A", None, None, None, "mine", None]


def test_a_deleted_block_is_reported_once(book):
    write(book, "revenue in 2024")
    with editing(book) as edited:
        edited.defined_names["PoT_Answer_1"].attr_text = "Data!#REF!"
    assert [each.reason for each in pot_engine.recompute(book, in_place=True)] == ["Its cells were deleted."]
    assert check(book) == ()


def test_writing_the_same_answer_again_changes_nothing(book, monkeypatch):
    write(book, "revenue in 2024")
    before = book.read_bytes()
    monkeypatch.setattr("pot_engine.audit.record.now", lambda: "2099-01-01T00:00:00Z")
    write(book, "revenue in 2024")
    assert book.read_bytes() == before


def test_a_run_updates_the_blocks_that_read_an_answer_and_no_others(tmp_path):
    call = '=POT_ASK(Data!A1:C5,"revenue in 2024","value")'
    cells = {"S!A1": "Region", "S!B1": "Amount", "S!A2": "North", "S!B2": "=F1*2", "S!A3": "South", "S!B3": 1}
    book = make(tmp_path / "book.xlsx", cells | {"S!F1": call, "S!F2": "=A8+1"})
    pot_engine.run(book, in_place=True)
    write(book, "total amount", "S!A8", "--range", "S!A1:B3")
    write(book, "revenue in 2024", "E2", "--range", "Data!A1:C5")
    edit(book, C3=2000)
    assert [each.cell for each in pot_engine.run(book, in_place=True)] == ["S!F1", "S!A8"]
    assert (values(book, "A8", "S"), values(book, "F2", "S"), values(book, "E2")) == (4001, 4002, 1250)
    before = book.read_bytes()
    pot_engine.run(book, in_place=True)
    assert book.read_bytes() == before
    found = check(book)[-1]
    assert (found.cell, found.outcome, found.old, found.new) == ("S!A8", "changed", 2501, 4001)
    pot_engine.run(book, out=tmp_path / "frozen", freeze="values")
    assert values(tmp_path / "frozen" / "book.xlsx", "A8", "S") == 4001


def test_a_block_that_a_run_moved_is_a_difference_once_its_input_is_put_back(tmp_path):
    call = '=POT_ASK(Data!A1:C5,"revenue in 2024","value")'
    cells = {"S!A1": "Region", "S!B1": "Amount", "S!A2": "North", "S!B2": call, "S!A3": "South", "S!B3": 1}
    book = make(tmp_path / "book.xlsx", cells)
    pot_engine.run(book, in_place=True)
    write(book, "total amount", "S!A8", "--range", "S!A1:B3")
    edit(book, C3=2000)
    pot_engine.run(book, in_place=True)
    edit(book, C3=1250)
    found = pot_engine.recompute(book, in_place=True)[-1]
    assert (found.outcome, found.reason) == ("changed", "Its cell showed 2001 in place of this answer.")
    assert values(book, "A8", "S") == 1251
