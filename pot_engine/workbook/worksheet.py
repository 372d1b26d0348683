"""Streams one sheet's XML into a grid.

The parser handles any spelling, a tag at a time. Once it has seen which columns the sheet uses,
one regular expression for a whole row takes thousands of rows at once, and hands them over by
column. A stretch that the expression does not match in full goes back to the parser.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress
from operator import getitem

from pot_engine.workbook.cells import CellTypes, Memo, Reader
from pot_engine.workbook.columns import ColumnBuilder
from pot_engine.workbook.formula import SheetFormulas, StoredFormula
from pot_engine.workbook.grid import Area, Grid, Style
from pot_engine.workbook.limits import (
    MAX_COLUMN,
    MAX_ELEMENTS,
    MAX_ROW,
    MAX_SPILLED_CELLS,
    damaged,
    too_large,
)
from pot_engine.workbook.markup import Scanner, is_true, resolve_entities
from pot_engine.workbook.reference import column_letters, column_number, match_area
from pot_engine.workbook.values import unescape

_ADDRESS = re.compile(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,7})")
_ATTRIBUTE = re.compile(r"""([\w:]+)\s*=\s*["']([^"']*)["']""")
_ROW = r'<row r="([0-9]+)"([^>/]*)(?:/>|>{cells}</row>)'
_CELL = r'(?:<c r="{letters}\1"([^>/]*)(?:>{formula}(?:{value})</c>|/>)|)'
_FORMULA = r"(?:<f(/| [^>]*/|(?: [^>/]*)?>[^<]*</f)>|)"
_VALUE = r'(?:<v>|<is><t(?: xml:space="preserve"|)>)([^<]*)(?:</v>|</t></is>)|<v ?/>|'
_WIDEST_SHORTCUT = 256


@dataclass(frozen=True)
class Sheet:
    """A sheet as its file stores it. `uncached` are the formulas that carry no result."""

    grid: Grid
    formulas: SheetFormulas
    uncached: frozenset[tuple[int, int]] = frozenset()
    protected: bool = False


def read_sheet(name: str, blocks: Iterable[bytes], types: CellTypes) -> Sheet:
    scanner = _SheetScanner(types)
    scanner.scan(blocks)
    types.forget()
    formulas = SheetFormulas(scanner.formulas)
    spills = [each.area for each in scanner.formulas.values() if each.area and each.kind != "shared"]
    if (
        sum((area.bottom - area.top + 1) * (area.right - area.left + 1) for area in spills)
        > MAX_SPILLED_CELLS
    ):
        raise too_large(f"array formulas fill over {MAX_SPILLED_CELLS:,} cells")
    corners = [corner for area in spills for corner in ((area.top, area.left), (area.bottom, area.right))]
    grid = replace(
        scanner.cells.finish(name, chain(formulas, corners)),
        merges=tuple(scanner.merges),
        hidden_rows=frozenset(scanner.hidden_rows),
        hidden_columns=frozenset(scanner.hidden_columns),
        formulas=formulas,
    )
    uncached = frozenset(cell for cell in formulas if grid.value(*cell) is None)
    return Sheet(grid, formulas, uncached, scanner.protected)


def _stored_formula(text: str, attributes: dict[str, str]) -> StoredFormula | None:
    area = match_area(attributes["ref"]) if "ref" in attributes else None
    kind = attributes.get("t", "normal")
    if kind == "dataTable":
        text = f"TABLE({attributes.get('r1', '')},{attributes.get('r2', '')})"
    if not text and kind != "shared":
        return None
    return StoredFormula(unescape(text).removeprefix("="), kind, area, attributes.get("si", ""))


def _matched_formula(source: str) -> StoredFormula | None:
    """A formula from what the row expression captured: all between `<f` and the last `>`."""
    attributes, _, text = source.removesuffix("</f").partition(">")
    return _stored_formula(resolve_entities(text), dict(_ATTRIBUTE.findall(attributes)))


class _SheetScanner(Scanner):
    boundary = b"</row>"

    def __init__(self, types: CellTypes) -> None:
        super().__init__()
        self.cells = ColumnBuilder()
        self.formulas: dict[tuple[int, int], StoredFormula] = {}
        self.merges: list[Area] = []
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        self.protected = False
        self._types = types
        self._section = ""
        self._row = self._column = 0
        self._rows_seen = self._row_elements = self._layout_elements = self._hidden_spans = 0
        self._cell: dict[str, str] = {}
        self._formula: dict[str, str] = {}
        self._stored: str | None = None
        self._phonetic = False
        self._columns_seen: set[int] = set()
        self._column_numbers = Memo(column_number)
        self._matched_formulas = Memo(_matched_formula)
        self._styles: Memo[str | None, Style] = Memo(lambda source: _kind(types, source)[1])
        self._readers: Memo[str | None, Reader] = Memo(lambda source: _kind(types, source)[0])

    def start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2]
        if self.depth == 2:
            self._section = name
        if self._section != "sheetData":
            self._start_layout(name, attributes)
            return
        self._row_elements += 1
        if self._row_elements > MAX_ELEMENTS:
            raise too_large(f"a row has over {MAX_ELEMENTS:,} elements")
        if name == "c":
            self._start_cell(attributes)
        elif name == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            self._count_rows(1)
            if is_true(attributes.get("hidden")):
                self.hidden_rows.add(self._row)
        elif name == "f":
            self._formula = attributes
        elif name == "rPh":
            self._phonetic = True

    def end(self, name: str, text: str) -> None:
        if self._section != "sheetData":
            return
        name = name.rpartition(":")[2]
        if name == "v":
            self._stored = text
        elif name == "c":
            style = self._types.style(self._cell.get("s", "0"))
            value = self._types.reader(self._cell.get("t", "n"), style)[self._stored]
            self.cells.add(self._row, self._column, value, style)
        elif name == "t" and not self._phonetic:
            self._stored = (self._stored or "") + text
        elif name == "f" and (formula := _stored_formula(text, self._formula)):
            self.formulas[self._row, self._column] = formula
        elif name == "rPh":
            self._phonetic = False

    def _start_cell(self, attributes: dict[str, str]) -> None:
        self._cell, self._stored = attributes, None
        if "r" not in attributes:
            self._column += 1
        elif address := _ADDRESS.fullmatch(attributes["r"]):
            self._row, self._column = int(address[2]), self._column_numbers[address[1]]
        else:
            raise damaged(f"{attributes['r'][:20]!r} is not a cell's address")
        if self._column > MAX_COLUMN:
            raise damaged("a cell lies beyond the edge of its sheet")
        self._columns_seen.add(self._column)

    def _count_rows(self, count: int) -> None:
        self._rows_seen, self._row_elements = self._rows_seen + count, 0
        if self._rows_seen > MAX_ROW:
            raise too_large(f"a sheet has over {MAX_ROW:,} rows")

    def _start_layout(self, name: str, attributes: dict[str, str]) -> None:
        self._layout_elements += 1
        if self._layout_elements > MAX_ELEMENTS:
            raise too_large(f"a sheet has over {MAX_ELEMENTS:,} merges, rules and links")
        if name == "mergeCell" and (area := match_area(attributes.get("ref", ""))):
            self.merges.append(area)
        elif name == "col" and is_true(attributes.get("hidden")):
            first, last = max(int(attributes["min"]), 1), min(int(attributes["max"]), MAX_COLUMN)
            self.hidden_columns.update(range(first, last + 1))
            self._hidden_spans += max(last - first, 0)
            if self._hidden_spans > MAX_ELEMENTS:
                raise damaged("it hides the same columns over and over")
        elif name == "sheetProtection":
            self.protected = is_true(attributes.get("sheet"))

    def shortcut(self, text: str) -> bool:
        columns = sorted(self._columns_seen)
        if self.depth != 2 or self._section != "sheetData" or len(columns) > _WIDEST_SHORTCUT:
            return False
        if '"str"' in text and ("<v/>" in text or "<v />" in text):
            return False  # Empty text as a result, which the expression would take for no result.
        has_formulas = "<f" in text
        pattern = _row_pattern(columns, has_formulas)
        # `split` gives, for each row, the text before it and then its groups.
        pieces, step = pattern.split(text), pattern.groups + 1
        if any(pieces[::step]):
            return False
        rows = self._matched_rows(pieces[1::step], pieces[2::step])
        fields = iter(range(3, step))
        for column in columns:
            kinds = pieces[next(fields) :: step]
            if has_formulas:
                self._add_formulas(rows, column, pieces[next(fields) :: step])
            self._add_cells(rows, column, kinds, pieces[next(fields) :: step], "&" in text)
        return True

    def _matched_rows(self, numbers: list[str], attributes: list[str]) -> Sequence[int]:
        rows = list(map(int, numbers))
        self._row = rows[-1]
        self._count_rows(len(rows))
        if hidden := {
            each for each in set(attributes) if is_true(dict(_ATTRIBUTE.findall(each)).get("hidden"))
        }:
            self.hidden_rows.update(compress(rows, map(hidden.__contains__, attributes)))
        unbroken = range(rows[0], rows[0] + len(rows))
        return unbroken if rows == list(unbroken) else rows

    def _add_formulas(self, rows: Sequence[int], column: int, sources: list[str | None]) -> None:
        if any(sources):
            for row, source in zip(rows, sources, strict=True):
                if source and (formula := self._matched_formulas[source]):
                    self.formulas[row, column] = formula

    def _add_cells(
        self,
        rows: Sequence[int],
        column: int,
        kinds: list[str | None],
        texts: list[str | None],
        escaped: bool,
    ) -> None:
        if escaped:
            texts = [resolve_entities(text) if text and "&" in text else text for text in texts]
        if kinds.count(kinds[0]) != len(kinds):
            values = list(map(getitem, map(self._readers.__getitem__, kinds), texts))
            self.cells.add_run(rows, column, values, list(map(self._styles.__getitem__, kinds)))
        elif kinds[0] is not None:
            values = self._readers[kinds[0]].run(texts)
            self.cells.add_run(rows, column, values, self._styles[kinds[0]])


def _kind(types: CellTypes, source: str | None) -> tuple[Reader, Style]:
    """How to read a cell with these attributes. None stands for a cell that is not there."""
    attributes = dict(_ATTRIBUTE.findall(source or ""))
    style = types.style("" if source is None else attributes.get("s", "0"))
    return types.reader(attributes.get("t", "n"), style), style


def _row_pattern(columns: list[int], has_formulas: bool) -> re.Pattern[str]:
    formula = _FORMULA if has_formulas else ""
    cells = (_CELL.format(letters=column_letters(each), formula=formula, value=_VALUE) for each in columns)
    return re.compile(_ROW.format(cells="".join(cells)))
