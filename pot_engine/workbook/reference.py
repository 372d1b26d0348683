"""A1 references, to and from `Area`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

from pot_engine.errors import PotError
from pot_engine.workbook.grid import Area
from pot_engine.workbook.limits import MAX_COLUMN, MAX_ROW

# One cell of a workbook: sheet, row, column.
Place = tuple[str, int, int]

_CORNER = re.compile(r"(?:\$?([A-Za-z]{1,3}))?(?:\$?([0-9]{1,7}))?")
_BARE_NAME = re.compile(r"[^\W\d][\w.]*")
_LIKE_A_REFERENCE = re.compile(r"[A-Z]{1,3}\d+|R\d*(C\d*)?|C\d*|TRUE|FALSE", re.IGNORECASE)
_WITH_SHEET = re.compile(r"(?:'((?:[^']|'')+)'|([^'\[\]][^\[\]]*))!([^!]*)", re.DOTALL)


def column_letters(column: int) -> str:
    letters = ""
    while column > 0:
        column, digit = divmod(column - 1, 26)
        letters = chr(ord("A") + digit) + letters
    return letters


def column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def format_cell(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


def format_area(area: Area, *, absolute: bool = False) -> str:
    """`A1:D36`, or `A1` for one cell."""
    mark = "$" if absolute else ""
    first = f"{mark}{column_letters(area.left)}{mark}{area.top}"
    last = f"{mark}{column_letters(area.right)}{mark}{area.bottom}"
    return first if first == last else f"{first}:{last}"


def match_area(text: str) -> Area | None:
    """The area that `text` spells, or None if it is no A1 reference."""
    corners = [_CORNER.fullmatch(part.strip()) for part in text.split(":")]
    if len(corners) > 2 or None in corners:
        return None
    columns = [column_number(corner[1]) for corner in corners if corner and corner[1]]
    rows = [int(corner[2]) for corner in corners if corner and corner[2]]
    if (len(columns), len(rows)) not in ([(1, 1)] if len(corners) == 1 else [(2, 2), (2, 0), (0, 2)]):
        return None
    columns, rows = columns or [1, MAX_COLUMN], rows or [1, MAX_ROW]
    if min(rows) < 1 or max(rows) > MAX_ROW or max(columns) > MAX_COLUMN:
        return None
    return Area(min(rows), min(columns), max(rows), max(columns))


def parse_area(text: str) -> Area:
    """Read `A1:D36`, `$B$2`, `A:C` or `3:9`. Whole columns and rows reach the sheet's edge."""
    area = match_area(text)
    if area is None:
        raise PotError(f"{text!r} is not a range on a sheet. Write it like A1:D36, B2 or A:D.")
    return area


def cells_of(area: Area) -> Iterator[tuple[int, int]]:
    return product(range(area.top, area.bottom + 1), range(area.left, area.right + 1))


def is_valid_name(name: str) -> bool:
    """Whether a formula can hold `name` bare, without taking it for something else."""
    return len(name) <= 255 and bool(_BARE_NAME.fullmatch(name)) and not _LIKE_A_REFERENCE.fullmatch(name)


def quote_sheet(name: str) -> str:
    """A sheet's name as a formula must spell it."""
    return name if is_valid_name(name) else "'" + name.replace("'", "''") + "'"


def split_sheet(text: str) -> tuple[str | None, str]:
    """Split `'P&L'!A1:B2` into `P&L` and `A1:B2`. The quotes may be left out, as a shell does."""
    text = text.strip()
    match = _WITH_SHEET.fullmatch(text)
    if match is None:
        return None, text
    return match[2] or match[1].replace("''", "'"), match[3].strip()
