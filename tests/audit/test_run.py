"""`pot run` on one workbook."""

import openpyxl
import pytest
import xlsxwriter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

import pot_engine
from pot_engine import PotError
from tests.audit.books import (
    LEDGER,
    MARGIN,
    REVENUE,
    STATEMENT,
    check,
    edit,
    editing,
    formula,
    make,
    parts,
    patch,
    pinned,
    values,
)

pytestmark = pytest.mark.usefixtures("warm")

SHEET = "xl/worksheets/sheet1.xml"


def ran(path, cells, rows=STATEMENT, **options):
    pot_engine.run(make(path / "book.xlsx", cells, rows), out=path / "out", **options)
    return path / "out" / "book.xlsx"


def test_the_formula_stays_and_its_cells_are_stored(tmp_path):
    out = ran(tmp_path, {"E2": MARGIN})
    value, reading, trace, text = values(out, "E2:H2")
    assert (value, reading, text) == (0.12, "12%", "=C5/C3")
    assert "[C5]" in trace
    assert openpyxl.load_workbook(out)["Data"]["E2"].value == MARGIN
    assert b"fullCalcOnLoad" not in parts(out)["xl/workbook.xml"]


def test_a_second_run_changes_nothing(tmp_path):
    cells = {
        "E2": MARGIN,
        "E3": "=E2*2",
        "E4": '=POT_ASK(A:C,"revenue in 1999")',
        "E5": '=POT_ASK(A1:C5,"revenue in 2024 minus revenue in 2024","value")',
        "E6": '=1+POT_ASK(A1:C5,"revenue in 2024","value")',
        "E7": "=MYSTERY(E2)",
        "E9": '=POT_ASK(A:C,"net margin in 2023","steps")',
    }
    out = ran(tmp_path, cells)
    before = out.read_bytes(), out.stat().st_mtime_ns
    pot_engine.run(out, in_place=True)
    assert (out.read_bytes(), out.stat().st_mtime_ns) == before


def test_every_spelling_is_answered(tmp_path):
    names = ["pot_ask", "[1]!POT_ASK", "[1]!Pot.POT_ASK", "_xludf.POT_ASK", "ORG.POT.ASK.POTASK"]
    cells = {f"E{row}": f'={name}($A$1:$C$5,"revenue in 2024")' for row, name in enumerate(names, 1)}
    cells["E6"] = ArrayFormula("E6:H6", REVENUE)
    cells["E7"] = "=2*3"
    assert values(ran(tmp_path, cells), "E1:E7") == [*[1250] * 6, 6]


def test_a_shared_formula_is_answered_in_each_cell(tmp_path):
    cells = {"E2": "revenue in 2023", "E3": "revenue in 2024", "F2": "=1", "F3": "=2"}
    book = make(tmp_path / "book.xlsx", cells)
    patch(book, SHEET, "<f>1</f>", '<f t="shared" ref="F2:F3" si="0">POT_ASK($A$1:$C$5,E2)</f>')
    patch(book, SHEET, "<f>2</f>", '<f t="shared" si="0"/>')
    pot_engine.run(book, in_place=True)
    assert values(book, "F2:F3") == [1000, 1250]
    assert formula(book, "F3") == "=POT_ASK($A$1:$C$5,E3)"


def test_arguments_are_resolved(tmp_path):
    cells = {
        "Ask!A1": "Freight",
        "Ask!B1": '=POT_ASK(Data!A:C,"total amount for "&A1,"value")',
        "Ask!B2": '=POT_ASK(Spend[#All],CONCATENATE("total amount for ",LOWER(A1)),"VALUE")',
        "Ask!B3": "=POT_ASK(Named,Question,A3)",
        "Ask!B4": '=POT_ASK(Spend,"total amount for Rent","value")',
        "Ask!A2": '="total amount for "&"Rent"',
        "Ask!A3": "value",
    }
    book = make(tmp_path / "book.xlsx", cells, LEDGER)
    with editing(book) as edited:
        edited["Data"].add_table(Table(displayName="Spend", ref="A1:C5"))
        edited.defined_names["Named"] = DefinedName("Named", attr_text="Data!$A$1:$C$5")
        edited.defined_names["Question"] = DefinedName("Question", attr_text="Ask!$A$2")
    pot_engine.run(book, in_place=True)
    assert values(book, "B1:B4", "Ask") == [40, 40, 600, 600]


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ("=POT_ASK(A1:C5)", "needs a range and a question"),
        ('=POT_ASK(#REF!,"revenue")', "range was deleted"),
        ('=POT_ASK(Nowhere,"revenue")', "is not a range"),
        ('=POT_ASK(A1:C5,"revenue in 2024","wide")', "not a layout"),
        ("=POT_ASK(A1:C5,1/0)", "#DIV/0!"),
        ("=POT_ASK(A1:C5,J9)", "question is empty"),
        ('=POT_ASK(A1:F5,"revenue in 2024")', "depends on its own answer"),
    ],
)
def test_a_bad_call_is_refused_in_its_cell(tmp_path, call, reason):
    out = ran(tmp_path, {"E2": call, "E7": REVENUE})
    assert values(out, "E2") == "#N/A" and reason in values(out, "F2")
    assert values(out, "E7") == 1250


def test_answers_come_in_dependency_order_and_formulas_follow(tmp_path):
    cells = {
        "Top!A1": '=POT_ASK(Mid!A1:B3,"total amount","value")',
        "Top!A2": "=A1+1",
        "Mid!A1": "Item",
        "Mid!B1": "Amount",
        "Mid!A2": "First",
        "Mid!B2": '=POT_ASK(Data!A1:C5,"revenue in 2024","value")',
        "Mid!A3": "Second",
        "Mid!B3": "=B2*2",
    }
    out = ran(tmp_path, cells)
    assert values(out, "A1:A2", "Top") == [3750, 3751]


def test_a_call_inside_a_formula(tmp_path):
    value = '[1]!POT_ASK(A1:C5,"{}","value")'.format
    cells = {
        "E2": f"=ROUND({value('net income in 2024')}/{value('revenue in 2023')},1)",
        "E3": f'=IFERROR({value("revenue in 1999")},"none")',
        "E4": '=INDEX(POT_ASK(A1:C5,"net margin in 2024"),1,2)',
    }
    assert values(ran(tmp_path, cells), "E2:E4") == [0.2, "none", "12%"]


def test_a_stale_result_is_recalculated_or_cleared(tmp_path):
    book = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(book) as made:
        sheet = made.add_worksheet("Data")
        for row, cells in enumerate(STATEMENT):
            sheet.write_row(row, 0, cells)
        sheet.write_formula("E2", REVENUE, None, 999)
        sheet.write_formula("E4", "=E2+1", None, 1000)
        sheet.write_formula("E5", "=MYSTERY(E2)", None, 5)
        sheet.write_formula("E6", "=E4+1", None, 1001)
        sheet.write_formula("E7", "=MYSTERY(B3)", None, 7)
        sheet.write_formula("E8", "=B3*2")
    pot_engine.run(book, in_place=True)
    assert values(book, "E4:E8") == [1251, None, 1252, 7, 2000]


@pytest.mark.parametrize("spelled", [str, lambda text: ArrayFormula("E2", text)])
def test_a_shorter_answer_clears_what_it_gives_up(tmp_path, spelled):
    out = ran(tmp_path, {"E2": spelled('=POT_ASK(A1:C5,"amount by category","value")')}, LEDGER)
    assert values(out, "E2:F3") == ["Freight", 40, "Rent", 600]
    edit(out, B2="Rent", B4="Rent")
    pot_engine.run(out, in_place=True)
    assert values(out, "E2:F3") == ["Rent", 640, None, None]


def test_a_formula_that_does_not_name_its_cells_follows_too(tmp_path):
    out = ran(tmp_path, {"E2": REVENUE, "E4": '=INDIRECT("E2")+1'})
    assert values(out, "E4") == 1251


def test_a_retyped_formula_takes_back_its_old_cells(tmp_path):
    out = ran(tmp_path, {"E2": REVENUE, "E3": REVENUE, "E4": REVENUE})
    edit(out, E2=MARGIN, E3=MARGIN.replace(")", ',"value")'), E4=MARGIN, G4="my note")
    with pytest.raises(PotError, match="needs E4:H4"):
        pot_engine.run(out, in_place=True)
    assert values(out, "E2:F3") == [0.12, "12%", 0.12, None]
    assert values(out, "G4") == "my note"


def test_an_answer_never_spills_over_data(tmp_path):
    cells = {"E2": REVENUE, "G2": "mine", "E4": '=POT_ASK(A1:C5,"net margin in 2024","steps")', "E5": MARGIN}
    with pytest.raises(PotError, match="needs E2:H2, but G2 is not empty"):
        ran(tmp_path, cells)
    out = tmp_path / "out" / "book.xlsx"
    assert values(out, "E2:H2") == [1250, None, "mine", None]
    assert values(out, "E4:F5") == [0.12, None, 0.12, "12%"]


def test_a_format_of_the_users_stays_unless_it_would_mislead(tmp_path):
    book = make(tmp_path / "book.xlsx", {"E2": MARGIN, "E3": REVENUE})
    with editing(book) as edited:
        edited["Data"]["E2"].number_format = edited["Data"]["E3"].number_format = "0.000%"
    pot_engine.run(book, in_place=True)
    sheet = openpyxl.load_workbook(book)["Data"]
    assert (sheet["E2"].number_format, sheet["E3"].number_format) == ("0.000%", "#,##0")


def test_answers_are_no_part_of_a_table(tmp_path):
    out = ran(
        tmp_path,
        {"A6": '=POT_ASK(A1:C5,"total amount","steps")', "D2": '=POT_ASK(A1:C5,"total amount")'},
        LEDGER,
    )
    pot_engine.recompute(out, in_place=True)
    assert pot_engine.ask(out, "total amount").value == 640


NESTED = '=2*POT_ASK(A1:C5,"net margin in 2024","value")'


def test_freezing_values_leaves_no_call(tmp_path):
    out = ran(tmp_path, {"E2": MARGIN, "E3": NESTED, "E4": "=E2+E3"}, freeze="values")
    assert [formula(out, cell) for cell in ("E2", "F2", "E3", "E4")] == [0.12, "12%", "=2*0.12", "=E2+E3"]
    assert values(out, "E3:E4") == [0.24, 0.36]
    assert b"POT_ASK" not in parts(out)[SHEET]


def test_freezing_formulas_uses_the_live_ones(tmp_path):
    out = ran(
        tmp_path, {"E2": MARGIN, "E3": NESTED, "E4": '=POT_ASK(A1:C5,"revenue in 1999")'}, freeze="formulas"
    )
    assert [formula(out, cell) for cell in ("E2", "E3", "E4")] == ["=C5/C3", "=2*(C5/C3)", "#N/A"]
    assert values(out, "E2:E3") == [0.12, 0.24]


def test_freezing_never_replaces_the_original(tmp_path):
    with pytest.raises(PotError, match="makes a copy"):
        pot_engine.run(make(tmp_path / "book.xlsx"), in_place=True, freeze="values")


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ('POT_ASK(OFFSET(Data!A1:C5,0,0),"revenue in 2024")', "Use cells, a name or a Table."),
        ('POT_ASK(A1:C5,"revenue in "&POT_ASK(A1:C5,"latest year","value"))', "refer to the cell."),
    ],
)
def test_an_argument_that_cannot_be_followed_says_what_to_do(tmp_path, call, advice):
    (result,) = pot_engine.run(make(tmp_path / "book.xlsx", {"E2": f"={call}"}), in_place=True)
    assert result.answer.status == "declined" and result.answer.reason.endswith(advice)


def test_a_cell_left_without_its_pinned_answer_is_a_difference(tmp_path):
    book = pinned(tmp_path / "book.xlsx")
    edit(book, C3="#REF!")
    pot_engine.run(book, in_place=True)
    patch(book, "xl/worksheets/sheet1.xml", 't="e"><v>#REF!', 't="n"><v>1250')
    (found,) = pot_engine.recompute(book, in_place=True)
    assert (found.outcome, found.reason) == ("changed", "Its cell showed #N/A in place of this answer.")
    assert values(book, "E2") == 1250
    assert check(book)[0].outcome == "unchanged"
