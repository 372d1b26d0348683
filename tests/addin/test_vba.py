"""The add-in's VBA at work. See `interpreted` for what is real here and what is not."""

from contextlib import closing

import pytest
from pot_addin.excel.build import build_xlam

import pot_engine
from pot_engine.host import EXCEL, Service
from pot_engine.host.excerpt import read_excerpt
from pot_engine.workbook.book import open_book
from pot_engine.workbook.grid import Area
from pot_engine.workbook.reference import cells_of
from tests.addin.interpreted import ERROR_STATUS, Excel
from tests.addin.workbooks import statement
from tests.support import pot

NOT_AVAILABLE = ERROR_STATUS + 2042


@pytest.fixture(scope="module")
def xlam(tmp_path_factory):
    path = tmp_path_factory.mktemp("excel") / "pot.xlam"
    path.write_bytes(build_xlam())
    return path


@pytest.fixture
def service():
    with closing(Service(EXCEL)) as service:
        yield service


@pytest.fixture
def excel(xlam, service, tmp_path):
    return Excel(xlam, service, statement(tmp_path / "pnl.xlsx"))


@pytest.mark.parametrize("date1904", [False, True])
@pytest.mark.parametrize(("sheet", "cells"), [("P&L", "A3:C6"), ("Ledger", "B3:E6")])
def test_an_excerpt_holds_what_the_file_holds(xlam, service, tmp_path, sheet, cells, date1904):
    path = statement(tmp_path / "book.xlsx", date_1904=date1904)
    excel = Excel(xlam, service, path, date1904)
    excel.pot_ask(f"{sheet}!{cells}", "anything")
    live, stored = read_excerpt(excel.messages[0][-1][0]).grid, open_book(path).grid(sheet)
    assert live.area == Area(1, 1, 6, stored.area.right)
    for cell in cells_of(live.area):
        assert (live.value(*cell), live.style(*cell)) == (stored.value(*cell), stored.style(*cell)), cell
    assert (live.merges, live.hidden_rows) == (stored.merges, stored.hidden_rows)
    assert dict(live.formulas) == dict(stored.formulas)
    assert [(each.name, each.area) for each in live.tables] == [
        (each.name, each.area) for each in stored.tables
    ]


def test_the_row_keeps_full_precision_and_cites_the_title(excel):
    [(value, reading, trace, formula)] = excel.pot_ask("A3:C6", "sales in 2024")
    assert (value, formula) == (1000.123456789, "=C4")
    assert reading.endswith("thousand") and "[A1]" in trace


def test_whole_columns_are_read_only_as_far_as_they_are_used(excel):
    assert excel.pot_ask("A:C", "fees in 2023", "value") == 45
    assert excel.messages[0][-1][0][4][0] == "$A$1:$C$6"


def test_arguments_may_be_cells_and_the_layout_may_be_left_out(excel):
    excel.sheet.set_value("H1", "fees in 2023")
    excel.sheet.set_value("H2", "Value")
    assert excel.pot_ask("A3:C6", excel.range("H1"), excel.range("H2")) == 45
    assert excel.pot_ask("A3:C6", "fees in 2023", None, excel.range("A1"))[0][0] == 45
    assert len(excel.messages[-1][-1]) == 2


def test_a_tables_name_brings_its_headers(excel):
    [(value, reading, _, formula)] = excel.pot_ask("Ledger!B4:E6", "total amount for freight")
    assert (value, reading) == (850.25, "EUR 850.25") and "Ledger!" in formula


@pytest.mark.parametrize(
    ("table", "arguments", "reason"),
    [
        ("Ledger!B3:E6", ["total amount"], "#DIV/0!"),
        ("A3:C6", ["sales in 2024", "wide"], '"wide" is not a layout'),
        ("A3:C6", [""], "The question is empty"),
        ("A3:C6,A8:C9", ["sales in 2024"], "Argument 1 must be one range"),
        (5.0, ["sales in 2024"], "Argument 1 must be one range"),
        ("A3:C6", ["sales in 2024", "row", "in millions"], "Argument 4 must be one range"),
        ("A2:C2", ["sales in 2024"], "holds no table"),
    ],
)
def test_a_bad_call_gives_an_error_value_and_says_why(excel, table, arguments, reason):
    [(value, text, *_)] = excel.pot_ask(table, *arguments)
    assert value == NOT_AVAILABLE and reason in text


def test_it_is_idle_while_the_wizard_is_open(excel):
    excel.is_wizard_open = True
    assert excel.pot_ask("A3:C6", "sales in 2024") == NOT_AVAILABLE
    assert not excel.messages


def test_without_python_the_cell_and_the_ribbon_say_what_to_run(excel):
    excel.service = None
    value, reason, *_ = excel.pot_ask("A3:C6", "sales in 2024")
    assert value == NOT_AVAILABLE and "pot doctor" in reason and "Python did not start" in reason
    assert excel.pot_ask("A3:C6", "sales in 2024", "value") == NOT_AVAILABLE
    assert "pot doctor" in excel.click("refresh")[0]


def test_an_array_formula_of_older_excel_is_padded_with_blanks(excel):
    excel.range("H1:L2").vba_set("FormulaArray", "=1")
    first, second = excel.pot_ask("A3:C6", "fees in 2023", at="H1:L2")
    assert (first[0], first[4], second) == (45, "", ("",) * 5)


def test_an_answer_that_spills_into_the_title_rows_is_no_title(excel):
    excel.range("A10").vba_set("Formula2", '=IF({1,1;1,1},"EUR millions","POT_ASK(")')
    for address, value in {
        "A16": "Item",
        "B16": "2024",
        "A17": "Desks",
        "B17": 12,
        "A18": "Cars",
        "B18": 3,
    }.items():
        excel.sheet.set_value(address, value)
    assert excel.pot_ask("A16:B18", "desks in 2024")[0][:2] == (12, "12")
    assert read_excerpt(excel.messages[-1][-1][0]).skipped()[-1] == Area(10, 1, 11, 2)


def test_ask_enters_a_formula_beside_the_table(excel):
    excel.sheet.set_value("F2", "mine")
    assert excel.click("ask", "A3:C6", ['sales in "2024"']) == []
    assert excel.range("E4").vba_get("Formula2") == '=POT_ASK($A$1:$C$6,"sales in ""2024""","steps")'
    assert excel.sheet.value("F2") == "mine"
    assert excel.range("E4").vba_get("NumberFormat") != "General"


def test_cancel_writes_nothing(excel):
    assert excel.click("ask", "B4", [False]) == []
    assert excel.app.evaluate("ActiveSheet.UsedRange.Address") == "$A$1:$C$6"


class Orders:
    """An engine that gives one order, and keeps the reply."""

    def __init__(self, *order):
        self.order, self.reply = order, None

    def exchange(self, message):
        if message[0] == "command":
            return [self.order[0], "ticket", *self.order[1:]]
        self.reply = message
        return ["done", ""]


@pytest.mark.parametrize(
    "order",
    [("write", "P&L", "C6:D7", "D7", 1.0, "", False), ("enter", "P&L", "C1:D1", "A3:C6", '"q"', '"row"')],
)
def test_the_add_in_itself_refuses_to_write_over_data(excel, order):
    excel.service = Orders(*order)
    excel.click("ask")
    assert excel.service.reply[0] == "failed" and "is not empty" in excel.service.reply[2]
    assert excel.sheet.value("D7") is None


def test_written_text_stays_text(excel):
    texts = ["=1+1", "007", "1/2", "'quoted", "TRUE"]
    fields = [item for row, text in enumerate(texts, 1) for item in (f"A{row}", text, "General", True)]
    excel.service = Orders("write", "New", "A1:A6", *fields, "A6", 0.1, "0.0%", False)
    excel.click("ask")
    assert excel.app.sheet("New").value("A1:A6") == [[each] for each in (*texts, 0.1)]
    assert excel.app.evaluate("ActiveSheet.Name") == "P&L"


def test_recompute_rewrites_a_block_and_logs_it(xlam, service, tmp_path):
    path = statement(tmp_path / "pnl.xlsx")
    where = ("--sheet", "P&L", "--range", "A3:C6", "--write", "E8", "--in-place")
    assert pot("ask", path, "sales in 2023", *where).returncode == 0
    excel = Excel(xlam, service, path)
    [told] = excel.click("working", "F8")
    assert "Sales, 2023" in told and "table.cell(" in told
    assert "$B$4" in excel.app.evaluate("Selection.Address")
    excel.sheet.set_value("B4", 900)
    [told] = excel.click("recompute")
    assert "1 changed" in told and "B4" in told
    assert excel.sheet.value("E8") == 900 and excel.calculations
    assert excel.app.sheet("PoT Audit").value("D5:E5") == [["sales in 2023", "changed"]]
    assert [excel.app.sheet("PoT Audit").sheet.dims.column_hidden(each) for each in (11, 12)] == [False, True]
    assert excel.page.given == {
        "Orientation": 2,
        "Zoom": False,
        "FitToPagesWide": 1,
        "FitToPagesTall": False,
        "PrintTitleRows": "$1:$4",
    }
    # pyopenvba loses the backslashes of a name when it saves, so the new record is read from memory.
    assert '""value"":""900""' in excel.app.evaluate('Names("PoT_Answer_1_Text_1").RefersTo').replace(
        '"&"', ""
    )
    assert excel.app.evaluate('Names("PoT_Answer_1_Text_1").Visible') is False
    # The function now fetches the pins, once.
    excel.messages.clear()
    assert [excel.pot_ask("A3:C6", "fees in 2023", "value") for _ in range(2)] == [45, 45]
    assert [message[0] for message in excel.messages] == ["function", "reply", "function"]
    # Ask leaves the block out of the table that it finds.
    assert excel.click("ask", "B4", ["fees in 2024"]) == []
    assert excel.range("E1").vba_get("Formula2").startswith("=POT_ASK($A$1:$C$6,")


def test_settings_asks_for_each_field_in_turn(excel):
    assert excel.click("settings", typed=["small", "http://127.0.0.1:9/v1", "schema", ""])[-1].startswith(
        "Saved"
    )
    assert "small" in (pot_engine.Settings().home / "settings.toml").read_text()
