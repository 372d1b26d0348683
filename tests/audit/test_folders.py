"""Runs over folders, lists of questions, and the journal's command."""

import csv
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import pot_engine
from pot_engine import PotError, Settings
from pot_engine.api.folders import Task, Work, work_through
from pot_engine.api.results import FileResult
from tests.audit.books import LEDGER, REVENUE, command, make, name_or_die, values
from tests.support import pot

pytestmark = pytest.mark.usefixtures("warm")


@pytest.fixture
def folder(tmp_path):
    make(tmp_path / "in" / "a.xlsx", {"E2": REVENUE})
    make(
        tmp_path / "in" / "sub" / "b.xlsx",
        {"E2": REVENUE, "C3": 7, "E3": '=POT_ASK(A1:C5,"revenue in 1999")'},
    )
    make(tmp_path / "in" / "plain.xlsx", rows=LEDGER)
    (tmp_path / "in" / "~$c.xlsx").write_text("a lock file")
    return tmp_path / "in"


def test_a_bad_file_does_not_stop_the_rest_in_two_processes(folder, tmp_path):
    (folder / "bad.xlsx").write_bytes(b"PK\x03\x04 cut short")
    out = tmp_path / "out"
    done = pot("run", folder, "--out", out, "--jobs", "2")
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1 and "bad.xlsx" in done.stderr
    assert done.stdout.startswith("declined")
    assert done.stdout.splitlines()[-1] == "3 answers in 4 files: 1 declined, 2 ok. 1 problem."
    assert (values(out / "a.xlsx", "E2"), values(out / "sub" / "b.xlsx", "E2")) == (1250, 7)
    assert (out / "plain.xlsx").read_bytes() == (folder / "plain.xlsx").read_bytes()
    done = pot("recompute", out, "--check", "--json", "--jobs", "2")
    assert [json.loads(line)["outcome"] for line in done.stdout.splitlines()] == ["new", "new", "unpinned"]


def test_a_process_that_dies_costs_only_the_files_in_hand():
    tasks = [Task(Path(str(number)), None) for number in range(6)]
    results = list(work_through(tasks, Work(name_or_die, FileResult.failed), Settings(), 2))
    assert "process stopped" in results[0].problem
    assert (len(results), results[4:]) == (6, ["4", "5"])


def test_an_output_folder_inside_the_input_is_not_read_again(folder):
    for _ in range(2):
        assert len(pot_engine.run(folder, out=folder / "done")) == 3


def test_nothing_is_overwritten_by_accident(folder, tmp_path):
    with pytest.raises(PotError, match="is one of the inputs"):
        pot_engine.run(folder, out=folder)
    with pytest.raises(PotError, match="would both be saved"):
        pot_engine.run([folder, make(tmp_path / "a.xlsx")], out=tmp_path / "out")
    with pytest.raises(PotError, match="Say where to save"):
        pot_engine.run(folder)
    with pytest.raises(PotError, match="Choose one of"):
        pot_engine.recompute(folder, in_place=True, check=True)
    with pytest.raises(PotError, match=r"named with \.html"):
        pot_engine.recompute(folder, check=True, report=folder / "a.xlsx")
    (folder / "list.csv").write_text("revenue in 2024")
    with pytest.raises(PotError, match="is one of the inputs"):
        pot_engine.run(folder, questions=folder / "list.csv", out=folder / "a.xlsx")


def test_questions_into_a_csv_file(folder):
    (folder / "list.csv").write_text('Question,Range\n"revenue in 2024",A1:C5\n=1+cmd,\n')
    for _ in range(2):
        assert (
            command("run", folder, "--questions", folder / "list.csv", "--out", folder / "all.csv").exit_code
            == 1
        )
    with (folder / "all.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["question"], row["value"]) for row in rows[::2]] == [
        ("revenue in 2024", value) for value in ("1250", "#N/A", "7")
    ]
    assert (rows[0]["unit"], rows[1]["question"], rows[1]["status"]) == (
        "USD thousand",
        "'=1+cmd",
        "declined",
    )


def test_questions_from_a_sheet_into_a_workbook(folder, tmp_path):
    questions = make(tmp_path / "list.xlsx", rows=[["amount by category"]])
    pot_engine.run(folder / "plain.xlsx", questions=questions, out=tmp_path / "out")
    assert values(tmp_path / "out" / "summary.xlsx", "D2:E3", "Summary") == ["Freight", 40, "Rent", 600]


def test_show_lists_records_and_prints_one_with_its_program(folder):
    assert command("show").stdout == "The journal is empty.\n"
    command("ask", folder / "plain.xlsx", "total amount")
    command("run", folder / "a.xlsx", "--in-place")
    first, second, total = command("show").stdout.splitlines()
    assert (
        "total amount → 640" in first and second.endswith("a.xlsx Data!E2") and total.startswith("2 records")
    )
    text = command("show", 2).stdout
    assert "C3 = 1250" in text and "table.cell(" in text
    assert json.loads(command("show", 1, "--json").stdout)["record"]["value"] == "640"
    with pytest.raises(PotError, match="no record 3"):
        command("show", 3)


def test_an_edited_journal_is_reported_and_pins_nothing(folder):
    command("run", folder / "a.xlsx", "--in-place")
    with closing(sqlite3.connect(Settings().home / "journal.sqlite")) as journal:
        journal.executescript(
            "DROP TRIGGER never_changed; UPDATE records SET record = replace(record, '2024', '2023')"
        )
    done = command("show")
    assert done.exit_code == 1 and "record 1 was edited" in done.stderr
    assert [each.outcome for each in pot_engine.recompute(folder / "a.xlsx", check=True)] == ["unpinned"]


def test_a_home_that_cannot_be_written_warns_once_and_still_answers(folder, tmp_path, caplog):
    (tmp_path / "file").touch()
    results = pot_engine.run(folder, in_place=True, settings=Settings(home=tmp_path / "file" / "home"))
    assert [each.answer.value for each in results] == [1250, 7, None]
    assert ["not being recorded" in each.message for each in caplog.records] == [True]


def test_a_question_cut_at_its_comma_is_refused(folder, tmp_path):
    questions = tmp_path / "questions.csv"
    questions.write_text("question\ntotal amount\ntotal amount over 1,000\n")
    with pytest.raises(PotError, match=r"Row 3 of questions\.csv has more fields"):
        pot_engine.run(folder, questions=questions, out=tmp_path / "summary.csv")
