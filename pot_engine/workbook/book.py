"""A book is a spreadsheet file of any format, whose sheets become grids as they are asked for.

The file's bytes are read once and the file is closed at once. So every sheet comes from the same
version of it, and nothing here stands in the way of replacing it.
"""

from __future__ import annotations

import os
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from xml.parsers.expat import ExpatError

from pot_engine.errors import PotError
from pot_engine.workbook.catalog import Catalog
from pot_engine.workbook.formats import open_source
from pot_engine.workbook.grid import Area, Grid
from pot_engine.workbook.limits import (
    MAX_COLUMN,
    MAX_FILE_BYTES,
    MAX_ROW,
    UnreadableError,
    damaged,
    too_large,
)
from pot_engine.workbook.reference import Place
from pot_engine.workbook.xlsx import XlsxSource

# What the zip and XML libraries, and Python's own conversions, raise on bytes that make no sense.
_SIGNS_OF_DAMAGE = (
    ExpatError,
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    ValueError,
    LookupError,
    OverflowError,
    RuntimeError,
)


@contextmanager
def reading(path: Path, action: str = "read") -> Iterator[None]:
    """Turn whatever is wrong inside a file into one line that names the file."""
    try:
        yield
    except UnreadableError as problem:
        raise PotError(f"Cannot {action} {path.name}: {problem}") from None
    except _SIGNS_OF_DAMAGE as problem:
        detail = " ".join(str(problem).split())[:80]
        raise PotError(f"Cannot {action} {path.name}: {damaged(detail)}") from problem


class Book:
    """`data` is the file as it was read. `xlsx` is None for the formats that cannot be written."""

    def __init__(self, path: Path, data: bytes) -> None:
        self.path = path
        self.data = data
        with reading(path):
            source, writable = open_source(path, data)
        self.xlsx = source if writable and isinstance(source, XlsxSource) else None
        self.catalog = Catalog(source, path.name)
        self.sheets = source.contents.sheets
        self.hidden_sheets = source.contents.hidden_sheets
        self.active_sheet = source.contents.active_sheet
        self.names = source.contents.names
        self._grids: dict[str, Grid] = {}

    def __enter__(self) -> Book:
        return self

    def __exit__(self, *_: object) -> None:
        self._grids.clear()

    def grid(self, sheet: str | None = None) -> Grid:
        """The used area of a sheet, or of the active one. Formulas without a result are computed."""
        sheet = self.active_sheet if sheet is None else self.catalog.sheet(sheet)
        if sheet not in self._grids:
            with reading(self.path):
                grid = self.catalog.source.grid(sheet)
                if self.catalog.source.unsettled(sheet):
                    from pot_engine.workbook.calculate import settle

                    grid = settle(self.catalog, sheet)
            self._grids[sheet] = grid
        return self._grids[sheet]

    def locate(
        self, range_text: str, sheet: str | None = None, *, at: Place | None = None
    ) -> tuple[str, Area]:
        """The sheet and area that a range, a name or a Table reference stands for.

        `sheet` applies where the text names none. `at` is the cell whose formula holds the text,
        for `[@Column]`. Whole columns and rows end where the used area does.
        """
        with reading(self.path):
            sheet, area = self.catalog.locate(range_text, sheet, at)
            if (area.top, area.bottom) == (1, MAX_ROW):
                area = replace(area, bottom=self.catalog.source.grid(sheet).area.bottom)
            if (area.left, area.right) == (1, MAX_COLUMN):
                area = replace(area, right=self.catalog.source.grid(sheet).area.right)
        return sheet, area


def open_book(path: str | os.PathLike[str]) -> Book:
    file = Path(path)
    try:
        if file.is_dir():
            raise PotError(f"{file} is a folder. Name a workbook or a CSV file in it.")
        if file.stat().st_size > MAX_FILE_BYTES:
            raise PotError(f"Cannot read {file.name}: {too_large(f'over {MAX_FILE_BYTES >> 20} MB')}")
        if not file.is_file():
            raise PotError(f"{file} is not an ordinary file. Save the data to a file first.")
        data = file.read_bytes()
    except FileNotFoundError:
        raise PotError(f"There is no file {file}. Check the name and the folder.") from None
    except PermissionError:
        raise PotError(f"Cannot read {file}: permission denied. If it is open elsewhere, close it.") from None
    except (OSError, ValueError) as problem:
        raise PotError(
            f"Cannot read {file}: {getattr(problem, 'strerror', problem)}. Check the path."
        ) from None
    return Book(file, data)
