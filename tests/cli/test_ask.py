import json
import subprocess
import sys

import openpyxl
import pytest

from tests.support import EXAMPLES, pot

STATEMENT = EXAMPLES / "income_statement.xlsx"
GROWTH = "% change in total revenue from 2023 to 2024"


def test_the_answer_stands_above_a_trace_with_cells_and_units():
    done = pot("ask", STATEMENT, GROWTH)
    lines = done.stdout.splitlines()
    assert (done.returncode, lines[1].strip("│ ")) == (0, "13.2%")
    assert any(
        all(part in line for part in ("Total revenue, 2023", "USD 442,500 thousand", "C10")) for line in lines
    )
    assert any(
        all(part in line for part in ("Total revenue, 2024", "USD 500,910 thousand", "D10")) for line in lines
    )


def test_json():
    answer = json.loads(pot("ask", STATEMENT, GROWTH, "--json").stdout)
    assert (answer["status"], answer["value"], answer["unit"]["style"]) == ("ok", "0.132", "percent")
    assert answer["planner"] == "builtin"


def test_a_missing_year_is_declined_by_name():
    done = pot("ask", STATEMENT, "total revenue in 2019")
    assert done.returncode == 1
    assert done.stdout.startswith("Declined: ")
    assert "2019" in done.stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["nowhere.xlsx", "revenue"], "nowhere.xlsx"),
        ([STATEMENT, "revenue", "--sheet", "Nope"], "Income statement"),
        ([STATEMENT, "revenue", "--range", "A1:"], "A1:"),
        ([STATEMENT], "no question"),
        ([STATEMENT, "total", "revenue"], "in quotes"),
        (["1 + 1", "--sheet", "Data"], "needs a file"),
        (["--program", "nowhere.py"], "nowhere.py cannot be read"),
    ],
)
def test_a_bad_call_is_one_line_and_exit_2(args, message):
    done = pot("ask", *args)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert message in done.stderr


def test_a_program_that_fails_exits_3(tmp_path):
    (tmp_path / "p.py").write_text("import os")
    done = pot("ask", "--program", tmp_path / "p.py")
    assert (done.returncode, done.stdout.startswith("Error: ")) == (3, True)


@pytest.mark.parametrize(
    ("file", "question"), [(STATEMENT, GROWTH), (EXAMPLES / "ledger.xlsx", "total amount")]
)
def test_the_shown_program_runs_by_itself_to_the_same_answer(tmp_path, file, question):
    script = pot("ask", file, question, "--show-program").stdout
    assert "Decimal('" in script
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == json.loads(pot("ask", file, question, "--json").stdout)["value"]


def test_text_from_cells_cannot_restyle_the_terminal(tmp_path):
    (tmp_path / "t.csv").write_text("Region,Sales\n[red]North\x1b[2J,5\nSouth,3\n")
    output = pot("ask", tmp_path / "t.csv", "which region has the highest sales").stdout
    assert "[red]North" in output
    assert "\x1b" not in output


def test_accents_in_a_path_and_a_console_that_is_not_utf8(tmp_path):
    path = tmp_path / "clôture du mois" / "ventes é.csv"
    path.parent.mkdir()
    path.write_text("Region,Sales\nNorth,₹5\nSouth,₹3\n", encoding="utf-8")
    done = pot("ask", path, "total sales", env={"PYTHONIOENCODING": "cp437"})
    assert (done.returncode, "?8" in done.stdout) == (0, True)


def test_without_a_range_the_one_table_that_fits_is_used(tmp_path):
    book = openpyxl.Workbook()
    for name, header in (("East", "Sales"), ("West", "Sales"), ("Staff", "Headcount")):
        sheet = book.create_sheet(name)
        for row in (["Team", header], ["Alpha", 3], ["Beta", 4]):
            sheet.append(row)
    book.save(tmp_path / "b.xlsx")
    found, unsure = (
        json.loads(pot("ask", tmp_path / "b.xlsx", q, "--json").stdout)
        for q in ("total headcount", "total sales")
    )
    assert (found["value"], found["sheet"]) == ("7", "Staff")
    assert unsure["status"] == "declined"
    assert "East!A1:B3, West!A1:B3" in unsure["reason"]
