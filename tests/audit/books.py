"""Small workbooks for the audit tests, made and edited as a user's script would."""

import os
import subprocess
import zipfile
from contextlib import contextmanager

import openpyxl
from typer.testing import CliRunner

import pot_engine
from pot_engine.audit.audit_sheet import NAME, AuditSheet, append_entries, audit_sheet_of
from pot_engine.cli.main import app_for
from pot_engine.workbook.book import open_book

STATEMENT = [
    ["(USD in thousands)"],
    [None, "2023", "2024"],
    ["Revenue", 1000, 1250],
    ["Cost of sales", 600, 700],
    ["Net income", 100, 150],
]
LEDGER = [
    ["Vendor", "Category", "Amount"],
    ["Acme", "Freight", 10],
    ["Bolt", "Rent", 200],
    ["Acme", "Freight", 30],
    ["Bolt", "Rent", 400],
]
REVENUE = '=POT_ASK(A1:C5,"revenue in 2024")'
MARGIN = '=POT_ASK(A1:C5,"net margin in 2024")'


def make(path, cells=None, rows=STATEMENT):
    """A workbook whose sheet `Data` has the rows and the cells."""
    book = openpyxl.Workbook()
    book.active.title = "Data"
    for row in rows:
        book.active.append(row)
    for address, value in (cells or {}).items():
        sheet, _, cell = address.rpartition("!")
        if sheet and sheet not in book:
            book.create_sheet(sheet)
        book[sheet or "Data"][cell] = value
    path.parent.mkdir(parents=True, exist_ok=True)
    book.save(path)
    return path


def pinned(path, cells=None, rows=STATEMENT):
    make(path, cells or {"E2": REVENUE}, rows)
    pot_engine.run(path, in_place=True)
    assert {each.outcome for each in pot_engine.recompute(path, in_place=True)} == {"new"}
    return path


@contextmanager
def editing(path):
    """openpyxl drops every stored result and custom XML part when it saves."""
    book = openpyxl.load_workbook(path)
    yield book
    book.save(path)


def edit(path, **cells):
    with editing(path) as book:
        for cell, value in cells.items():
            book["Data"][cell] = value


def values(path, cells, sheet="Data"):
    found = openpyxl.load_workbook(path, data_only=True)[sheet][cells]
    return [cell.value for row in found for cell in row] if isinstance(found, tuple) else found.value


def formula(path, cell):
    value = openpyxl.load_workbook(path)["Data"][cell].value
    return getattr(value, "text", value)


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def patch(path, part, old, new):
    content = parts(path)
    assert old.encode() in content[part]
    content[part] = content[part].replace(old.encode(), new.encode())
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in content.items():
            archive.writestr(name, data)


def log(path):
    return audit_sheet_of(open_book(path).catalog.source)


def forge(path, change):
    """Rewrite the audit sheet with changed entries and a sound chain, as a careful forger would."""
    cells, _ = append_entries(AuditSheet(), [change(entry) for entry in log(path).entries])
    with editing(path) as book:
        del book[NAME]
        sheet = book.create_sheet(NAME)
        for cell in cells:
            sheet.cell(cell.row, cell.column, cell.value).data_type = "s"


def check(path):
    return pot_engine.recompute(path, check=True)


def command(*arguments):
    """A command in this process. A PotError is left for the test to see."""
    words = list(map(str, arguments))
    return CliRunner().invoke(app_for(words), words, catch_exceptions=False)


def convert(soffice, paths, folder, kind="xlsx"):
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    arguments = [soffice, profile, "--headless", "--convert-to", kind, "--outdir", folder, *paths]
    subprocess.run(arguments, check=True, capture_output=True, timeout=900)
    return [folder / f"{path.stem}.{kind}" for path in paths]


def name_or_die(desk, task):
    """Work for a process of a pool, which one file kills."""
    return os._exit(1) if task.source.name == "0" else task.source.name
