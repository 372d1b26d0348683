"""The `PoT Audit` sheet: a log that travels with the workbook, reads on paper, and pins programs.

An entry is a row of text, and goes on in further rows where a text is too long for one cell. Its
last column is the record itself. Its hash covers every column and the hash of the entry before.
The sheet may be a stranger's: nothing in it is believed until the program has run again.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import zip_longest

from pot_engine.audit.record import RECORD_VERSION, Record, require_version
from pot_engine.audit.stored import Malformed, digest, dump, load
from pot_engine.errors import PotError
from pot_engine.explain.answer import as_text
from pot_engine.workbook.grid import CellWrite, Grid, Style
from pot_engine.workbook.source import Source

NAME = "PoT Audit"
SHEET_VERSION = 1
HEADER_ROW = 4
HEADER_FILL = "DDE5F0"

# Each header with its width. A width of 0 hides the column.
_COLUMNS = {
    "Entry": 6,
    "Time and user": 14,
    "Cell": 22,
    "Question": 22,
    "Outcome": 11,
    "Answer": 16,
    "What changed": 30,
    "Working": 46,
    "Checks": 18,
    "Program": 42,
    "Hash": 19,
    "Record": 0,
}
WIDTHS = tuple(_COLUMNS.values())
RECORD_COLUMN = len(_COLUMNS)

_TITLE = re.compile(rf"{NAME}, format (\d{{1,6}})")
_PREFACE = (
    "Each recomputation adds an entry for each answer. Do not edit, sort or delete entries: "
    "each hash covers its entry and all before it.",
    "The checks prove the arithmetic, not the choice of cells. "
    "The hashes show an edit only against a last hash that was kept elsewhere.",
)
_REMEDY = f"Restore the workbook from an earlier copy, or rename the sheet to begin a new {NAME}."
_GOES_ON = "…"
# Excel shows and prints about 27 lines of a row, and a cell holds 32,767 characters.
_LINES_A_ROW = 20
_LONGEST_PIECE = 30_000
_LONGEST_SHOWN = 4_000
_UNSAFE = re.compile(
    r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"
)

# The outcomes after which an entry's program and values are those to compare with.
_PINNING = ("new", "unchanged", "changed", "replanned")


@dataclass(frozen=True)
class Entry:
    """`subject` is the same in all entries about one answer, wherever its cell moves.

    `is_last` marks the entry which says that the answer was removed.
    """

    subject: str
    outcome: str
    record: Record
    change: str = ""
    is_last: bool = False


@dataclass(frozen=True)
class AuditSheet:
    """`damage` says what is wrong with the sheet, if anything. None of its entries is then given."""

    entries: tuple[Entry, ...] = ()
    head: str = ""
    damage: str = ""
    next_row: int = 1

    @cached_property
    def pins(self) -> dict[str, Record]:
        """The record to compare with, for each subject that is still in the workbook."""
        pins = {}
        for entry in self.entries:
            if entry.outcome in _PINNING and entry.record.status == "ok":
                pins[entry.subject] = entry.record
            elif entry.is_last:
                pins.pop(entry.subject, None)
        return pins


def is_audit_sheet(grid: Grid) -> bool:
    """Under any name, because a sheet that was set aside is no table either."""
    return bool(_TITLE.fullmatch(_text(grid, 1, 1)))


def read_audit_sheet(grid: Grid | None) -> AuditSheet:
    """Raises `PotError` for the sheet of a later release."""
    if grid is None:
        return AuditSheet()
    title = _TITLE.fullmatch(_text(grid, 1, 1))
    if title:
        require_version(int(title[1]), SHEET_VERSION, f"The {NAME} sheet")
    if not title or _row(grid, HEADER_ROW) != list(_COLUMNS):
        return AuditSheet(damage=f"The sheet {NAME} lacks its title or its headers. {_REMEDY}")
    entries, head, last = [], "", HEADER_ROW
    for first, last, texts in _stored_entries(grid):  # noqa: B007
        *shown, stated, data = texts
        entry = _entry(shown, data) if stated == digest(head, *shown, data) else None
        if entry is None:
            problem = f"Row {first} of the {NAME} sheet was edited, or an entry before it was removed."
            return AuditSheet(damage=f"{problem} {_REMEDY}")
        entries.append(entry)
        head = stated
    return AuditSheet(tuple(entries), head, next_row=last + 1)


def audit_sheet_of(source: Source) -> AuditSheet:
    name = next((sheet for sheet in source.contents.sheets if sheet.casefold() == NAME.casefold()), None)
    return read_audit_sheet(source.grid(name) if name else None)


def append_entries(sheet: AuditSheet, entries: Sequence[Entry]) -> tuple[list[CellWrite], str]:
    """The cells that add the entries, and the new last hash."""
    if sheet.damage:
        raise PotError(sheet.damage)
    cells = _heading() if sheet.next_row == 1 and entries else []
    row, head = max(sheet.next_row, HEADER_ROW + 1), sheet.head
    for number, entry in enumerate(entries, len(sheet.entries) + 1):
        shown, data = _shown(number, entry), dump(entry)
        head = digest(head, *shown, data)
        pieces = [_pieces(text, width) for text, width in zip(shown[1:], WIDTHS[1:], strict=False)]
        pieces += [[head], [data[at : at + _LONGEST_PIECE] for at in range(0, len(data), _LONGEST_PIECE)]]
        for index, texts in enumerate(zip_longest(*pieces)):
            stands_out = entry.outcome not in ("unchanged", "new") and not index
            for column, text in enumerate([_GOES_ON if index else shown[0], *texts], 1):
                if text:
                    cells.append(CellWrite(row, column, text, Style(bold=stands_out and column in (5, 6))))
            row += 1
    return cells, head


def _heading() -> list[CellWrite]:
    bold = Style(bold=True)
    return [
        CellWrite(1, 1, f"{NAME}, format {SHEET_VERSION}", bold),
        *(CellWrite(row, 1, text) for row, text in enumerate(_PREFACE, 2)),
        *(CellWrite(HEADER_ROW, column, name, bold) for column, name in enumerate(_COLUMNS, 1)),
    ]


def _shown(number: int, entry: Entry) -> list[str]:
    record = entry.record
    working = [f"{step.label}: {step.reading}  ({step.source})" for step in record.steps]
    working += [f"Formula: {formula}" for formula in record.formulas[:1]]
    texts = [
        str(number),
        f"{record.time.replace('T', ' ').replace('Z', ' UTC')}\n{record.user}",
        record.cell + "".join(f"\non {text}" for text in record.ranges),
        record.question,
        entry.outcome,
        record.display,
        _clipped(entry.change),
        _clipped("\n".join(working)),
        "\n".join(f"{check.name}: {check.outcome}" for check in record.checks),
        record.program,
    ]
    return list(map(_clean, texts))


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + _GOES_ON


def _clean(text: str) -> str:
    """Text that every spreadsheet saves as it is. The record keeps the exact form."""
    return _UNSAFE.sub(" ", text.replace("\r\n", "\n").replace("\t", "    ")).strip()


def _pieces(text: str, width: int) -> list[str]:
    """Cut between two visible characters, or before a line break, so that each piece fits a row."""
    pieces, start, lines, filled = [], 0, 1, 0
    for at, character in enumerate(text):
        filled += 1
        if character == "\n" or filled > width:
            lines, filled = lines + 1, 0
        if (
            lines > _LINES_A_ROW
            and (character == "\n" or lines > _LINES_A_ROW + 2)
            and text[start:at].strip()
        ):
            pieces.append(text[start:at])
            start, lines = at, 1
    return [*pieces, text[start:]]


def _stored_entries(grid: Grid) -> Iterator[tuple[int, int, list[str]]]:
    """The first row, last row and joined texts of each entry."""
    rows = sorted({row for row, column, _ in grid.filled() if row > HEADER_ROW and column <= RECORD_COLUMN})
    group: list[int] = []
    for row in [*rows, 0]:
        if group and _text(grid, row, 1) != _GOES_ON:
            columns = list(zip(*(_row(grid, each) for each in group), strict=True))
            yield group[0], group[-1], [columns[0][0], *map("".join, columns[1:])]
            group = []
        group.append(row)


def _entry(shown: list[str], data: str) -> Entry | None:
    """The entry, provided that what a reader sees of it is what its record says."""
    try:
        entry = load(Entry, data)
    except Malformed:
        return None
    record = entry.record
    require_version(record.version, RECORD_VERSION, f"A record on the {NAME} sheet")
    stated = (record.question, entry.outcome, record.display, record.program)
    return entry if [shown[index] for index in (3, 4, 5, 9)] == list(map(_clean, stated)) else None


def _row(grid: Grid, row: int) -> list[str]:
    return [_text(grid, row, column) for column in range(1, RECORD_COLUMN + 1)]


def _text(grid: Grid, row: int, column: int) -> str:
    value = grid.value(row, column)
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    return "" if value is None else as_text(value) if isinstance(value, Decimal) else str(value)
