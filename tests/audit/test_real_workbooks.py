"""Workbooks that Excel saved, and LibreOffice as a second program that opens and saves ours."""

import json
from collections import defaultdict
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest

import pot_engine
from pot_engine.audit.audit_sheet import NAME
from pot_engine.explain.answer import answer_rows
from pot_engine.workbook.book import open_book
from pot_engine.workbook.edit import Edit
from pot_engine.workbook.grid import CellWrite
from pot_engine.workbook.reference import format_cell, quote_sheet
from tests.audit.books import MARGIN, check, command, convert, edit, make, parts, values

pytestmark = pytest.mark.usefixtures("warm")

# These list the workbook's sheets, names and looks, so they must change.
INDEXES = ("[Content_Types].xml", "workbook.xml", "workbook.xml.rels", "styles.xml", "app.xml")


def test_a_block_and_the_audit_sheet_lose_nothing_of_any_workbook(shared, tmp_path, need):
    made = []
    for path in sorted((shared / "workbooks").glob("*.xlsx")):
        book = open_book(path)
        sheet = next(each for each in book.sheets if not book.xlsx.sheet(each).protected)
        grid = book.xlsx.grid(sheet)
        row, column = grid.area.bottom + 60, grid.area.right + 30
        # A small table and a block about it, well clear of the workbook's own cells.
        first, out = Edit(book), tmp_path / path.name
        rows = [["Item", "Amount"], ["Rent", Decimal(5)], ["Freight", Decimal(7)]]
        first.write(sheet, [CellWrite(row + r, column + c, rows[r][c]) for r in range(3) for c in range(2)])
        first.save(out)
        cells = f"{quote_sheet(sheet)}!{format_cell(row, column)}:{format_cell(row + 2, column + 1)}"
        target = f"{quote_sheet(sheet)}!{format_cell(row + 5, column)}"
        assert (
            command("ask", out, "total amount", "--range", cells, "--write", target, "--in-place").exit_code
            == 0
        )
        assert [(each.outcome, each.new) for each in pot_engine.recompute(out, in_place=True)] == [
            ("unchanged", 12)
        ]
        before, after, written = parts(path), parts(out), open_book(out)
        changed = [name for name in before if before[name] != after.get(name) and not name.endswith(INDEXES)]
        assert changed == [book.xlsx.sheet_parts[sheet].lstrip("/")], path.name
        now = written.xlsx.grid(sheet)
        assert [each for each in now.filled() if each[0] < row] == list(grid.filled()), path.name
        assert dict(now.formulas) == dict(grid.formulas), path.name
        assert set(book.names) <= set(written.names) and written.sheets == (*book.sheets, NAME), path.name
        made.append(out)
    for saved in convert(need("soffice"), made, tmp_path / "calc"):
        assert open_book(saved).grid(NAME).value(5, 4) == "total amount", saved.name


def test_pins_and_blocks_survive_a_save_in_libreoffice(tmp_path, need, monkeypatch):
    book = make(tmp_path / "book.xlsx", {"E2": MARGIN})
    command("ask", book, "revenue growth in 2024", "--write", "E5", "--layout", "steps", "--in-place")
    command("ask", book, "revenue in 1999", "--write", "E15", "--in-place")
    pot_engine.run(book, in_place=True)
    pot_engine.recompute(book, in_place=True)
    (saved,) = convert(need("soffice"), [book], tmp_path / "calc")
    assert values(saved, "E2:F2") == [0.12, "12%"], "without the add-in"
    monkeypatch.setenv("POT_HOME", str(tmp_path / "elsewhere"))
    assert [(each.cell, each.outcome, each.new) for each in check(saved)] == [
        ("Data!E2", "unchanged", Decimal("0.12")),
        ("Data!E5", "unchanged", Decimal("0.25")),
        ("Data!E15", "unpinned", None),
    ]
    edit(saved, C5=250)
    pot_engine.recompute(saved, in_place=True)
    assert values(saved, "E2:F2") == [0.2, "20%"]


def test_libreoffice_gets_each_analyst_answer_from_its_formula(shared, tmp_path, need, capsys):
    folder = shared / "cases" / "analyst"
    answers = defaultdict(list)
    for case in map(json.loads, (folder / "cases.jsonl").read_text("utf-8").splitlines()):
        answer = pot_engine.ask(
            folder / case["file"], case["question"], sheet=case.get("sheet"), range=case.get("range")
        )
        if answer.status == "ok":
            answers[case["file"]].append(answer)
    expected = []
    for file, some in answers.items():
        book, row = openpyxl.load_workbook(folder / file), 0
        for answer in some:
            for text, (items, _) in zip(
                answer.formulas or [answer.formula], answer_rows(answer), strict=False
            ):
                if text:
                    row += 1
                    book[answer.sheet].cell(row, 60, text)
                    expected.append((file, answer.sheet, row, text, items[-1]))
        book.save(tmp_path / file)
    saved = convert(need("soffice"), [tmp_path / file for file in answers], tmp_path / "calc")
    books = {path.name: openpyxl.load_workbook(path, data_only=True) for path in saved}
    wrong = [
        (text, found, value)
        for file, sheet, row, text, value in expected
        if not agrees(found := books[file][sheet].cell(row, 60).value, value)
    ]
    assert wrong == []
    every = [answer for some in answers.values() for answer in some]
    with_formula = sum(all(answer.formulas or [answer.formula]) for answer in every) / len(every)
    live = sum(answer.formula_is_live for answer in every) / len(every)
    with capsys.disabled():
        print(
            f"\nOf {len(every)} answered cases, {with_formula:.0%} have a formula and {live:.0%} a live one."
        )
    assert with_formula >= 0.9 and live >= 0.75


def agrees(found, value):
    if isinstance(value, date):
        day = found.date() if isinstance(found, datetime) else date.fromordinal(int(found) + 693_594)
        return day == value
    if isinstance(value, Decimal):
        return isinstance(found, int | float) and found == pytest.approx(float(value), rel=1e-9, abs=1e-9)
    return found == value or str(found).strip().casefold() == str(value).casefold()
