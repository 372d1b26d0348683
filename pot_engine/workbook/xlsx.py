"""An .xlsx or .xlsm file: its list of sheets and names at once, and each sheet when asked for."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import accumulate

from pot_engine.workbook.cells import CellTypes, read_strings
from pot_engine.workbook.formula import calls_pot_ask
from pot_engine.workbook.grid import Area, ExcelTable, Grid
from pot_engine.workbook.limits import (
    COUNTED_FIRST_FROM_BYTES,
    MAX_CELLS,
    UnreadableError,
    damaged,
    too_large,
)
from pot_engine.workbook.markup import Node
from pot_engine.workbook.package import Package
from pot_engine.workbook.reference import match_area
from pot_engine.workbook.source import Contents, DefinedName
from pot_engine.workbook.styles import read_styles
from pot_engine.workbook.values import unescape
from pot_engine.workbook.worksheet import Sheet, read_sheet


class XlsxSource:
    def __init__(self, package: Package, main_part: str) -> None:
        self.package = package
        self.main_part = main_part
        self.workbook = package.document(main_part).root
        if self.workbook.name != "workbook":
            raise UnreadableError("it is an Office document, but no workbook. Choose an .xlsx file.")
        links = {link.id: link for link in package.relationships(main_part)}
        self.sheet_parts = {
            unescape(node.get("name")): links[node.relationship].target
            for node in self.workbook.all("sheets", "sheet")
            if node.relationship in links and links[node.relationship].kind == "worksheet"
        }
        if not self.sheet_parts:
            raise UnreadableError("it has no worksheet. Choose a workbook with cells in it.")
        self.date1904 = any(node.flag("date1904") for node in self.workbook.all("workbookPr"))
        self.contents = self._contents()
        self._sheets: dict[str, Sheet] = {}
        self._tables: dict[str, tuple[ExcelTable, ...]] = {}

    @property
    def tabs(self) -> list[str]:
        """Every sheet, chart sheets too: a name's scope is an index into this list."""
        return [unescape(node.get("name")) for node in self.workbook.all("sheets", "sheet")]

    def sheet(self, sheet: str) -> Sheet:
        if sheet not in self._sheets:
            self._count_first(self.sheet_parts[sheet])
            read = read_sheet(sheet, self.package.blocks(self.sheet_parts[sheet]), self._types)
            grid = replace(read.grid, tables=self.tables(sheet), date1904=self.date1904)
            self._sheets[sheet] = replace(read, grid=grid)
        return self._sheets[sheet]

    def grid(self, sheet: str) -> Grid:
        return self.sheet(sheet).grid

    def tables(self, sheet: str) -> tuple[ExcelTable, ...]:
        if sheet not in self._tables:
            self._tables[sheet] = tuple(map(_table, self._attached(sheet, "table")))
        return self._tables[sheet]

    def pivots(self, sheet: str) -> list[Area]:
        return [
            _area(place) for pivot in self._attached(sheet, "pivotTable") for place in pivot.all("location")
        ]

    def unsettled(self, sheet: str) -> frozenset[tuple[int, int]]:
        """Scripts store no result, or a 0 with a request to calculate on load. A few leave out the
        request; their mark is a sheet of nothing but zeros, with no record of any calculation."""
        read = self.sheet(sheet)
        zeros = {cell for cell in read.formulas if _is_placeholder(read.grid.value(*cell))}
        requested = any(node.flag("fullCalcOnLoad") for node in self.workbook.all("calcPr"))
        only_zeros = len(zeros) + len(read.uncached) == len(read.formulas)
        if zeros and (requested or (only_zeros and not self.package.related(self.main_part, "calcChain"))):
            # An answer of 0 that was stored here is true, and nothing else could compute it again.
            answers = {cell for cell in zeros if _is_answer(read, cell, only_zeros)}
            return read.uncached | (zeros - answers)
        return read.uncached

    @cached_property
    def _types(self) -> CellTypes:
        strings = self.package.related(self.main_part, "sharedStrings")
        styles = self.package.related(self.main_part, "styles")
        return CellTypes(
            read_strings(self.package.blocks(strings[0])) if strings else [],
            read_styles(self.package.document(styles[0]).root) if styles else [],
            self.date1904,
        )

    def _count_first(self, part: str) -> None:
        if self.package.size(part) > COUNTED_FIRST_FROM_BYTES:
            counts = accumulate(block.count(b"<c ") for block in self.package.blocks(part))
            if any(count > MAX_CELLS for count in counts):
                raise too_large(f"a sheet has over {MAX_CELLS:,} cells")

    def _attached(self, sheet: str, kind: str) -> list[Node]:
        return [
            self.package.document(part).root for part in self.package.related(self.sheet_parts[sheet], kind)
        ]

    def _contents(self) -> Contents:
        tabs = {str(index): name for index, name in enumerate(self.tabs)}
        sheets = tuple(self.sheet_parts)
        hidden = frozenset(sheets) & {
            unescape(node.get("name"))
            for node in self.workbook.all("sheets", "sheet")
            if node.get("state", "visible") != "visible"
        }
        views = self.workbook.all("bookViews", "workbookView")
        active = tabs.get(views[0].get("activeTab", "0") if views else "0")
        visible = [sheet for sheet in sheets if sheet not in hidden] or sheets
        names = tuple(
            DefinedName(
                node.get("name"), unescape(node.text), tabs.get(node.get("localSheetId")), node.flag("hidden")
            )
            for node in self.workbook.all("definedNames", "definedName")
        )
        return Contents(sheets, active if active and active in visible else visible[0], hidden, names)


def _is_placeholder(value: object) -> bool:
    return isinstance(value, Decimal | str) and not value


def _is_answer(read: Sheet, cell: tuple[int, int], only_zeros: bool) -> bool:
    formula = read.formulas[cell]
    explained = formula.spill is not None and isinstance(read.grid.value(cell[0], cell[1] + 1), str)
    return calls_pot_ask(formula.text) and (explained or not only_zeros)


def _area(node: Node) -> Area:
    area = match_area(node.get("ref"))
    if area is None:
        raise damaged(f"{node.get('ref')[:20]!r} is not a range")
    return area


def _table(node: Node) -> ExcelTable:
    return ExcelTable(
        name=node.get("displayName") or node.get("name"),
        area=_area(node),
        columns=tuple(unescape(column.get("name")) for column in node.all("tableColumns", "tableColumn")),
        has_header=node.get("headerRowCount", "1") != "0",
        has_totals=node.get("totalsRowCount", "0") != "0",
    )
