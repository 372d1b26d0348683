"""Where a question's tables come from: a file, rows or a frame, with a sheet and ranges or without."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pot_engine.audit.audit_sheet import is_audit_sheet
from pot_engine.audit.sites import skipped
from pot_engine.errors import PotError
from pot_engine.planner import Refusal
from pot_engine.solve.inputs import Skipped, all_tables, read_inputs
from pot_engine.solve.solution import Inputs
from pot_engine.workbook.book import Book, open_book
from pot_engine.workbook.grid import Area, Grid
from pot_engine.workbook.memory import grid_from_frame, grid_from_rows
from pot_engine.workbook.reference import parse_area

_BOOKS_KEPT = 2
_SELECTIONS_KEPT = 16


@dataclass(frozen=True)
class Selection:
    """The part of a source that a question is about. With no `ranges`, any table of `sheet` may be."""

    sheet: str | None = None
    ranges: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


# The tables that a question could be about: just one, if ranges were named.
Choices = list[Inputs] | Refusal


@dataclass
class _Opened:
    book: Book
    stamp: tuple[int, ...]
    read: dict[Selection, Choices] = field(default_factory=dict)


class Shelf:
    """The files last used, with their tables, so that many questions about one file read it once.

    For a single question, `keeps=False` frees the file and its grids as soon as the tables are read.
    """

    def __init__(self, *, keeps: bool = True) -> None:
        self.keeps = keeps
        self._opened: dict[Path, _Opened] = {}

    def book(self, path: Path) -> Book:
        return self._open(path).book

    def choices(self, source: Any, selection: Selection) -> Choices:
        if source is None:
            if selection.sheet or selection.ranges:
                raise PotError("A sheet or range needs a file. Name the file before the question.")
            return [Inputs()]
        if not isinstance(source, str | os.PathLike):
            return _from_memory(source, selection)
        opened = self._open(Path(source))
        if selection not in opened.read:
            if len(opened.read) >= _SELECTIONS_KEPT:
                del opened.read[next(iter(opened.read))]
            opened.read[selection] = _from_book(opened.book, selection)
        return opened.read[selection]

    def _open(self, path: Path) -> _Opened:
        key, stamp = path.absolute(), _stamp(path)
        opened = self._opened.pop(key, None)
        if opened is None or opened.stamp != stamp:
            while len(self._opened) >= _BOOKS_KEPT:
                del self._opened[next(iter(self._opened))]
            opened = _Opened(open_book(path), stamp)
        if self.keeps:
            self._opened[key] = opened
        return opened


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _from_book(book: Book, selection: Selection) -> Choices:
    source = book.catalog.source
    if selection.ranges:
        places = [book.locate(text, selection.sheet) for text in selection.ranges]
        ranges = [(book.grid(sheet), area) for sheet, area in places]
        return _named(ranges, selection, {sheet: skipped(source, sheet) for sheet, _ in places})
    sheets = [selection.sheet] if selection.sheet else [s for s in book.sheets if s not in book.hidden_sheets]
    grids = [grid for grid in map(book.grid, sheets) if not is_audit_sheet(grid)]
    skip = {grid.sheet: skipped(source, grid.sheet, detecting=True) for grid in grids}
    return all_tables(grids, notes=selection.notes, skip=skip)


def _from_memory(source: Any, selection: Selection) -> Choices:
    if hasattr(source, "iloc"):
        grid = grid_from_frame(source)
    elif isinstance(source, Sequence) and not isinstance(source, bytes | bytearray):
        grid = grid_from_rows(source)
    else:
        raise PotError(
            f"The source must be a path, a DataFrame, a list of rows or None, not {type(source).__name__}."
        )
    areas = [parse_area(text) for text in selection.ranges] or [grid.area]
    return _named([(grid, area) for area in areas], selection, {})


def _named(ranges: list[tuple[Grid, Area]], selection: Selection, skip: Skipped) -> Choices:
    inputs = read_inputs(ranges, notes=selection.notes, skip=skip)
    return inputs if isinstance(inputs, Refusal) else [inputs]
