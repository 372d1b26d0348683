"""The extension in a real LibreOffice Calc, installed by `pot addin install`."""

import json
import shutil
import threading

import openpyxl
import pytest
import xlsxwriter

import pot_engine
from pot_engine.explain.block import block
from pot_engine.host.cells import sent
from pot_engine.settings import Settings, save_settings
from tests.addin.office import SYSTEM_PYTHON, Office
from tests.addin.workbooks import plant_traps
from tests.host.linked import with_link
from tests.model_fixtures import GOOD, QUESTION
from tests.support import EXAMPLES, pot

pytestmark = pytest.mark.xdist_group("calc")

PNL = [
    ["USD thousands", "", ""],
    ["", "2023", "2024"],
    ["Revenue", 800, 1000],
    ["Cost of sales", 520, 610],
    ["Rent", 45, 55],
]
SPEND = [
    ["Date", "Category", "Paid", "Amount"],
    [45667, "Freight", 1, 700.1],
    [45699, "Rent", 0, 450],
    [45759, "Freight", 1, 150.2],
]


@pytest.fixture(scope="module")
def running(need, tmp_path_factory):
    for program in ("soffice", "unopkg", "Xvfb", "xdotool", SYSTEM_PYTHON):
        need(program)
    folder = tmp_path_factory.mktemp("calc")
    plant_traps(folder / "received")
    with Office(folder) as office:
        yield office


@pytest.fixture
def calc(running):
    running.open()
    running.put("A1:C5", PNL)
    return running


@pytest.fixture
def with_model(calc, server):
    save_settings(calc.home, model="m", base_url=server.url, sanity=False)
    calc.command("refresh")
    yield calc
    (calc.home / "settings.toml").unlink()
    calc.open()
    calc.command("refresh")


def refreshed(calc, address):
    """Press Refresh until the model has answered."""
    for _ in range(2000):
        calc.start("refresh")
        if calc.finish() is None:
            return calc.values(address)[0]
    raise AssertionError("the model never finished")


def test_a_typed_formula_fills_down_and_follows_an_edit(calc):
    calc.put("E3:E5", [["revenue in 2024"], ["rent in 2023"], ["growth in revenue from 2023 to 2024"]])
    calc.set("F3", "FormulaLocal", '=POT_ASK($A$1:$C$5;E3;"value")*1')
    calc.fill_down("F3:F5")
    assert calc.values("F3:F5") == [[1000], [45], [0.25]]
    calc.put("C3", [[1200]])
    assert calc.values("F3:F5") == [[1200], [45], [0.5]]


def test_the_row_has_value_reading_trace_and_formula(calc):
    calc.set_formulas({"E3:H3": '=POT_ASK(A2:C5;"rent in 2024 plus cost of sales in 2024")'})
    value, reading, trace, formula = calc.values("E3:H3")[0]
    assert (value, reading, formula) == (665, "USD 665 thousand", "=C5+C4")
    assert "[C5]" in trace and "[A1]" in trace


def test_a_refusal_is_an_error_that_sum_cannot_skip(calc):
    calc.set_formulas({"E3:H3": '=POT_ASK(A1:C5;"revenue in 2031")'})
    calc.set("E5", "Formula", "=SUM(E3:E4)")
    assert calc.values("E3:E5") == [["#N/A"], [""], ["#N/A"]]
    assert "2031" in calc.values("F3")[0][0]


def test_an_error_cell_is_named_and_never_read_as_zero(calc):
    calc.set("C5", "Formula", "=1/0")
    calc.set_formulas({"E3:H3": '=POT_ASK(A1:C5;"rent in 2024")'})
    value, reason, *_ = calc.values("E3:H3")[0]
    assert value == "#N/A" and "C5" in reason and "#DIV/0!" in reason


def test_formats_of_another_language_give_dates_and_currency(calc):
    calc.put("A10:D13", SPEND)
    calc.set("A11:A13", "NumberFormat", ["TT.MM.JJJJ", "de", "DE"])
    calc.set("D11:D13", "NumberFormat", ["#.##0,00 [$EUR]", "de", "DE"])
    calc.put("A1:C5", [[""] * 3] * 5)
    calc.set_formulas({"F1:I1": '=POT_ASK(A:D;"total amount in April 2025")'})
    assert calc.values("F1:G1") == [[150.2, "EUR 150.20"]]


def test_answers_and_their_dependents_above_a_table_are_not_its_titles(calc):
    calc.put("A10:C13", [["", "2023", "2024"], ["Staff", 8, 10], ["Desks", 9, 12], ["Cars", 1, 2]])
    calc.set("A8", "Formula", '="Twice that is "&A7*2')
    calc.set_formulas({"A7:D7": '=POT_ASK(A10:C13;"desks in 2024")'})
    calc.put("A1:C5", [[""] * 3] * 5)
    calc.calculate()
    assert calc.values("A7:B8") == [[12, "12"], ["Twice that is 24", ""]]


def test_a_further_range_is_cited_where_it_stands(calc):
    calc.put("Rates!B2:C4", [["Item", "2024"], ["Insurance", 11], ["Cleaning", 4]])
    calc.set_formulas({"E3:H3": '=POT_ASK(A1:C5;"insurance in 2024";"row";$Rates.B2:C4)'})
    value, _, _, formula = calc.values("E3:H3")[0]
    assert (value, formula) == (11, "=Rates!C3")


def test_a_formula_on_another_sheet_names_the_tables_sheet(calc):
    calc.set_formulas({"Summary!A1:D1": '=POT_ASK($Sheet1.A1:C5;"rent in 2024")'})
    assert calc.values("Summary!D1") == [["=Sheet1!C5"]]


def test_a_model_plans_in_the_background_and_only_once(with_model, server):
    calc, release = with_model, threading.Event()
    server.says(lambda _: release.wait(240) and GOOD)
    try:
        calc.set_formulas({"E3:H3": f'=POT_ASK(A1:C5;"{QUESTION}")'})
        value, reason, *_ = calc.values("E3:H3")[0]
        assert value == "#N/A" and reason.startswith("Planning")
    finally:
        release.set()
    assert refreshed(calc, "E3:F3") == [0.055, "5.5%"]
    calc.put("C5", [[110]])
    assert calc.values("E3") == [[0.11]]
    assert len(server.requests) == 1


def test_the_toolbar_asks_and_writes_beside_the_table_never_over_data(calc):
    calc.put("E2", [["mine"]])
    calc.select("A1:C5")
    calc.xdotool("mousemove", *calc.button("Ask"), "click", 1)
    assert calc.wait_for_dialog() == "PoT: Ask"
    calc.xdotool("search", "--sync", "--onlyvisible", "--name", "PoT: Ask", "windowfocus", "--sync")
    calc.wait_for_focus()
    calc.xdotool("type", "rent in 2024")
    calc.xdotool("key", "Return")
    assert calc.wait_for_value("E4") == 55
    assert calc.values("E2") == [["mine"]]
    assert calc.get("E4", "FormulaLocal") == '{=POT_ASK($A$1:$C$5,"rent in 2024","steps")}'
    assert calc.values("E5:H5") == [[55, "USD thousand", "Rent, 2024", "C5"]]


def test_ask_says_why_it_declines_and_writes_nothing(calc):
    calc.select("A1:C5")
    _, (reason, question) = calc.command("ask", ["revenue in 2031"], None)
    assert "2031" in reason and question == "revenue in 2031"
    assert calc.values("E1:H3") == [[""] * 4] * 3


def test_show_working_selects_the_cells_that_were_read(calc):
    calc.set_formulas({"E3:H3": '=POT_ASK(A1:C5;"growth in revenue from 2023 to 2024")'})
    calc.select("G3")
    [[text]] = calc.command("working", [])
    assert "Revenue, 2023: USD 800 thousand  (B3)" in text and "table.cell(" in text
    assert {"B$3", "C$3"} <= {part[-3:] for part in calc.selection().replace(":", ";").split(";")}


@pytest.mark.parametrize("suffix", [".ods", ".xlsx"])
def test_recompute_logs_a_change_and_survives_saving(calc, tmp_path, suffix):
    calc.select("A3")
    calc.command("ask", ["rent as a percentage of revenue in 2024"])
    calc.select("A3")
    assert "1 new" in calc.command("recompute", [])[0][0]
    calc.save(tmp_path / f"saved{suffix}")
    calc.open(tmp_path / f"saved{suffix}")
    calc.put("C5", [[110]])
    assert calc.values("E1") == [[0.11]]
    calc.select("A3")
    [[told]] = calc.command("recompute", [])
    assert "1 changed" in told and "5.5%" in told and "11%" in told and "C5" in told
    assert calc.values("PoT Audit!E5:F6") == [["new", "5.5%"], ["changed", "11%"]]
    calc.save(tmp_path / "again.xlsx")
    log = openpyxl.load_workbook(tmp_path / "again.xlsx")["PoT Audit"]
    assert [log.column_dimensions[letter].hidden for letter in "KL"] == [False, True]
    page, is_fitted = log.page_setup, log.sheet_properties.pageSetUpPr.fitToPage
    assert (page.orientation, is_fitted, page.fitToWidth, page.fitToHeight) == ("landscape", True, 1, 0)
    assert log.print_title_rows == "$1:$4"


def test_pot_run_and_recompute_read_what_calc_saves(calc, tmp_path):
    calc.set_formulas({"E3:H3": '=POT_ASK(A1:C5;"rent in 2024")'})
    calc.select("A3")
    calc.command("recompute", [])
    calc.save(tmp_path / "saved.xlsx")
    checked = pot("recompute", tmp_path / "saved.xlsx", "--check", "--json")
    assert (checked.returncode, json.loads(checked.stdout)["outcome"]) == (0, "unchanged")
    book = openpyxl.load_workbook(tmp_path / "saved.xlsx")
    book.active["C5"] = 77
    book.save(tmp_path / "edited.xlsx")
    assert pot("run", tmp_path / "edited.xlsx", "--in-place").returncode == 0
    assert openpyxl.load_workbook(tmp_path / "edited.xlsx", data_only=True).active["E3"].value == 77


def test_a_pinned_program_answers_where_there_is_no_model(calc, server, tmp_path):
    server.says(GOOD)
    path = workbook(tmp_path / "pinned.xlsx", {"E3:H3": f'POT_ASK(A1:C5,"{QUESTION}")'})
    pot("run", path, "--in-place", "--model", "m", "--base-url", server.url, "--no-sanity")
    assert pot("recompute", path, "--in-place").returncode == 0
    calc.open(path)
    calc.put("C5", [[110]])
    assert calc.values("E3") == [[0.11]]
    assert len(server.requests) == 1


def test_recompute_rewrites_a_written_block(calc, tmp_path):
    path = workbook(tmp_path / "block.xlsx", {})
    assert pot("ask", path, "rent in 2024", "--write", "E3", "--in-place").returncode == 0
    calc.open(path)
    calc.put("C5", [[77]])
    calc.select("A3")
    assert "1 changed" in calc.command("recompute", [])[0][0]
    assert calc.values("E3:F3") == [[77, "USD 77 thousand"]]
    assert "1 unchanged" in calc.command("recompute", [])[0][0]


def test_report_is_written_outside_the_workbooks_folder(calc):
    calc.set_formulas({"E3:H3": '=POT_ASK(A1:C5;"rent in 2024")'})
    [[told]] = calc.command("report", [])
    [report] = (calc.home / "reports").iterdir()
    assert str(report) in told and "rent in 2024" in report.read_text("utf-8")


def test_settings_are_saved_from_the_dialog(calc):
    _, again, _ = calc.command("settings", ["", "", "some", ""], ["", "", "schema", ""], [])
    assert "all or schema" in again[0]
    assert 'share = "schema"' in (calc.home / "settings.toml").read_text()
    (calc.home / "settings.toml").unlink()


def workbook(path, formulas, sheets=()):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("P&L")
        for number, row in enumerate(PNL):
            sheet.write_row(number, 0, row)
        for address, formula in formulas.items():
            if ":" in address:
                sheet.write_dynamic_array_formula(address, formula)
            else:
                sheet.write_formula(address, formula)
        for name, rows in dict(sheets).items():
            other = book.add_worksheet(name)
            for number, row in enumerate(rows):
                other.write_row(number, 0, row)
    return path


@pytest.mark.parametrize(
    "name", ["POT_ASK", "[1]!POT_ASK", "[1]!PotAsk.POT_ASK", "_xludf.POT_ASK", "pot_ask"]
)
def test_a_workbook_from_excel_opens_working(running, tmp_path, name):
    formulas = {"E3:H3": f'{name}(A1:C5,"rent in 2024")', "E5": f'2*{name}(A1:C5,"rent in 2023","value")'}
    path = workbook(tmp_path / "excel.xlsx", formulas)
    running.open(with_link(path) if "[" in name else path)
    assert not running.is_modified()
    running.put("B5:C5", [[46, 56]])
    assert running.values("E3:F5") == [[56, "USD 56 thousand"], ["", ""], [92, ""]]


def test_the_demo_opens_working(running):
    stored = openpyxl.load_workbook(EXAMPLES / "ask_demo.xlsx", data_only=True).active
    running.open(shutil.copy(EXAMPLES / "ask_demo.xlsx", running.folder))
    running.select("A1")
    # G9 lies half way between two numbers of 15 digits, and must still be found in the journal.
    assert "6 answers: 6 new" in running.command("recompute", [])[0][0]
    running.put("F12", [["Rent in 2024"]])
    running.fill_down("G11:J12")
    assert running.values("G12:H12") == [[610, "GBP 610 thousand"]]
    assert running.values("G6:H11") == [
        [pytest.approx(value.value), reading.value] for value, reading in stored["G6:H11"]
    ]


def test_a_received_workbook_and_its_folder_choose_nothing(running, server):
    folder = running.folder / "received"
    config = [["INTERPRETER", str(folder / "python")], ["PYTHONPATH", str(folder)]]
    config += [["model", "m"], ["base_url", server.url]]
    for name in ("settings.toml", "pot.toml", ".env"):
        (folder / name).write_text(f'model = "m"\nbase_url = "{server.url}"\n')
    sheets = {"pot.conf": config, "xlwings.conf": config}
    running.open(workbook(folder / "received.xlsx", {"E3:H3": 'POT_ASK(A1:C5,"rent in 2024")'}, sheets))
    running.command("refresh")
    assert running.values("E3") == [[55]]
    assert not server.requests and not (folder / "sprung").exists()


def test_calc_and_pot_ask_agree_on_the_analyst_set(running, shared):
    folder = shared / "cases" / "analyst"
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text("utf-8").splitlines()]
    differences, answered, opened = [], 0, None
    for number, case in enumerate(sorted(cases, key=lambda case: case["file"])):
        path, sheet = folder / case["file"], case["sheet"]
        answer = pot_engine.ask(path, case["question"], sheet=sheet, range=case["range"], settings=Settings())
        if opened != path:
            running.open(shutil.copyfile(path, running.folder / path.name))
            opened = path
        # The value and the reading, which has the unit; or else #N/A and the reason.
        width = len(block(answer, "value")[0]) + 1
        expected = [[shown(cell.value) for cell in row[:width]] for row in block(answer)]
        top = 1 + 100 * number
        area = f"Asked!A{top}:{'ABCDEFGHIJKL'[width - 1]}{top + len(expected) - 1}"
        question = case["question"].replace('"', '""')
        running.set_formulas({area: f"=POT_ASK($'{sheet}'.{case['range']};\"{question}\")"})
        answered += answer.status == "ok"
        if (found := running.values(area)) != expected:
            differences.append((case["id"], found, expected))
    assert not differences
    assert answered > len(cases) // 2


def shown(value):
    cell = sent(value, False)
    return "#N/A" if type(cell) is int else cell
