"""What version 1 stored must be read by every later release. The files in `version1/` never change."""

import json
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
from openpyxl.workbook.defined_name import DefinedName

import pot_engine
from pot_engine import PotError
from pot_engine.audit import shape
from pot_engine.audit.audit_sheet import NAME
from pot_engine.audit.record import read_record
from pot_engine.audit.stored import Malformed
from tests.audit.books import check, command, edit, editing, log, values

pytestmark = pytest.mark.usefixtures("warm")

VERSION_1 = Path(__file__).with_name("version1")


@pytest.fixture
def book(tmp_path):
    stored, made = json.loads((VERSION_1 / "workbook.json").read_text("utf-8")), openpyxl.Workbook()
    made.remove(made.active)
    for title, cells in stored["sheets"].items():
        sheet = made.create_sheet(title)
        for cell, value in cells.items():
            sheet[cell] = value
    made["Data"]["H2"].data_type = made["Data"]["H4"].data_type = "s"
    for name, text in stored["names"].items():
        made.defined_names[name] = DefinedName(name, attr_text=text)
    made.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_the_audit_sheet_and_a_block_are_read_and_added_to(book):
    assert [(each.outcome, each.old) for each in check(book)] == [
        ("unchanged", Decimal("0.12")),
        ("unchanged", 1250),
    ]
    edit(book, C3=1500)
    findings = pot_engine.recompute(book, in_place=True)
    assert [[(one.cell, one.old) for one in each.changed_inputs] for each in findings] == [
        [("Data!C3", "1250")]
    ] * 2
    assert [entry.outcome for entry in log(book).entries] == ["new", "changed", "changed"]
    assert values(book, "F2") == "10%"


def test_a_pin_outlives_another_reading_of_its_sheet_if_its_formula_does(book, monkeypatch):
    facts = shape._facts
    monkeypatch.setattr(shape, "_facts", lambda table: [*facts(table), "a unit that was missed"])
    assert [each.outcome for each in check(book)] == ["unchanged", "unchanged"]
    edit(book, A3="Net income", A5="Revenue")
    assert {each.outcome for each in check(book)} == {"layout changed"}


def test_the_journal_is_read_and_pins_a_cell(book):
    with closing(sqlite3.connect(pot_engine.Settings().home / "journal.sqlite")) as journal:
        journal.executescript((VERSION_1 / "journal.sql").read_text("utf-8"))
    done = command("show", 1)
    assert done.exit_code == 0 and "net margin in 2024" in done.stdout
    with editing(book) as edited:
        del edited[NAME]
    assert check(book)[0].outcome == "new"


def test_a_later_record_is_refused_and_an_unknown_key_is_not():
    assert read_record('{"version": 1, "question": "q", "status": "ok", "later": 1}').question == "q"
    with pytest.raises(PotError, match="Upgrade pot-ask"):
        read_record('{"version": 2}')


@pytest.mark.parametrize(
    "field", ['"program": 1', '"steps": [1]', '"status": "fine"', '"value": {}', '"reads": [{}]']
)
def test_a_field_of_the_wrong_type_is_malformed(field):
    with pytest.raises(Malformed):
        read_record(f'{{"version": 1, "question": "q", "status": "ok", {field}}}')
