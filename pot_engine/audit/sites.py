"""A site is a place where a workbook asks a question: a `POT_ASK` call or a written block.

Finding a site needs only text. Its question and ranges may depend on other answers, so they are
read apart from that, once its turn comes.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from pot_engine.audit.beside import asking_cells, footprints
from pot_engine.audit.blocks import Block, address, find_blocks
from pot_engine.audit.calls import Call, find_calls, is_computed, split, string_in
from pot_engine.audit.sheets import Sheets
from pot_engine.errors import PotError
from pot_engine.explain.answer import as_text
from pot_engine.explain.block import LAYOUTS
from pot_engine.planner import Refusal
from pot_engine.solve.inputs import read_inputs
from pot_engine.solve.solution import Inputs
from pot_engine.solve.solution import Place as Range
from pot_engine.table import find_tables
from pot_engine.workbook.grid import Area, CellError, CellValue, Grid
from pot_engine.workbook.limits import MAX_COLUMN, MAX_ROW
from pot_engine.workbook.reference import Place
from pot_engine.workbook.source import Source
from pot_engine.workbook.values import to_serial

# A block in the `row` layout ends in a reading, a trace and a formula.
_EXPLAINING_COLUMNS = 3


@dataclass(frozen=True, eq=False)
class Site:
    """Either a `call` or a `block`. A cell has a site for each call in its formula."""

    place: Place
    call: Call | None = None
    block: Block | None = None

    @property
    def cell(self) -> str:
        return address(*self.place)


@dataclass(frozen=True)
class Ask:
    """What a site asks. `problem` says why it cannot be asked."""

    question: str = ""
    layout: str = "row"
    ranges: tuple[Range, ...] = ()
    problem: str = ""


def find_sites(sheets: Sheets) -> list[Site]:
    """In reading order. A block whose cells were deleted has no site."""
    names = sheets.contents.sheets
    sites = [
        Site((sheet, *cell), call)
        for sheet in names
        for cell, formula in asking_cells(sheets.found.grid(sheet)).items()
        for call in find_calls(formula.text)
    ]
    for each in find_blocks(sheets.contents):
        if each.area:
            sites.append(Site((each.sheet, each.area.top, each.area.left), block=each))
    return sorted(sites, key=lambda site: (names.index(site.place[0]), site.place[1:]))


def read_ask(sheets: Sheets, site: Site) -> Ask:
    if site.block:
        return _of_block(sheets, site.block)
    arguments = site.call.arguments if site.call else ()
    ask = Ask()
    try:
        if len(arguments) < 2:
            raise PotError('It needs a range and a question, as in =POT_ASK(A1:D36, "net margin in 2024").')
        ask = Ask(_text(sheets, site.place, arguments[1]).strip())
        layout = _text(sheets, site.place, arguments[2]).strip().lower() if arguments[2:] else ""
        if layout and layout not in LAYOUTS:
            raise PotError(f'"{layout}" is not a layout. Use "row", "steps" or "value".')
        ask = replace(ask, layout=layout or "row")
        texts = filter(None, (arguments[0], *arguments[3:]))
        return replace(ask, ranges=tuple(locate(sheets, text, site.place) for text in texts))
    except PotError as error:
        return replace(ask, problem=str(error))


def inputs_of(
    sheets: Sheets, sheet: str, ask: Ask, skip: dict[str, list[Area]] | None = None
) -> Inputs | Refusal:
    """The tables of a question whose answer is shown on `sheet`. `skip` keeps what is skipped, for reuse."""
    if not ask.ranges:
        return Inputs(sheet=sheet)
    skip = {} if skip is None else skip
    for name in {each.sheet for each in ask.ranges} - skip.keys():
        skip[name] = skipped(sheets.found, name, sheets)
    return read_inputs([(sheets.grid(each.sheet), each.area) for each in ask.ranges], skip=skip, sheet=sheet)


def skipped(
    source: Source, sheet: str, sheets: Sheets | None = None, *, detecting: bool = False
) -> list[Area]:
    """The cells of earlier answers that are no part of any table.

    In a range that someone named, the value of a `POT_ASK` cell is an input like any other. A search
    for tables passes over it, unless it stands alone at the end of a row of figures.
    """
    grid = source.grid(sheet)
    blocks = (each for each in find_blocks(source.contents) if each.sheet == sheet and each.stands(grid))
    areas = [each.area for each in blocks if each.area]
    for cell, found in footprints(source, sheet).items():
        area = sheets.spill((sheet, *cell)) if sheets else found
        if not detecting:
            areas += _explaining(area, grid.formulas[cell].text)
        elif area != Area(*cell, *cell) or not _is_a_figure(grid, *cell):
            areas.append(area)
    return areas


def _explaining(area: Area, formula: str) -> Iterator[Area]:
    calls = find_calls(formula)
    layout = string_in(calls[0].arguments[2]) if calls and calls[0].arguments[2:] else ""
    if (layout or "").lower() == "value" or not (calls and calls[0].is_whole):
        return
    if area.right > area.left:
        yield replace(area, left=max(area.left + 1, area.right - _EXPLAINING_COLUMNS + 1))
    if layout not in ("", "row") and area.bottom > area.top:
        yield replace(area, top=area.top + 1)


def _is_a_figure(grid: Grid, row: int, column: int) -> bool:
    in_table = any(table.area.contains(row, column) for table in grid.tables)
    return in_table or isinstance(grid.value(row, column - 1), Decimal)


def locate(sheets: Sheets, text: str, at: Place) -> Range:
    """Whole columns and rows end at their last value."""
    if "#REF!" in text:
        raise PotError("Its range was deleted. Select the table again.")
    if is_computed(text):
        raise PotError(f"Its range, {text}, is worked out by a formula. Use cells, a name or a Table.")
    sheet, area = sheets.catalog.locate(text, at[0], at)
    grid = sheets.grid(sheet)
    if (area.left, area.right) == (1, MAX_COLUMN):
        area = replace(area, right=grid.area.right)
    if (area.top, area.bottom) == (1, MAX_ROW):
        columns = range(max(area.left, grid.area.left), min(area.right, grid.area.right) + 1)
        rows = range(grid.area.bottom, 0, -1)
        filled = (row for row in rows if any(grid.value(row, column) is not None for column in columns))
        area = replace(area, bottom=next(filled, 1))
    return Range(sheet, area)


def _of_block(sheets: Sheets, block: Block) -> Ask:
    if block.tag is None or block.area is None:
        return Ask(problem=f"The hidden names that describe {block.name} were edited or removed.")
    ask = Ask(block.tag.record.question, block.tag.layout)
    at = block.sheet, block.area.top, block.area.left
    try:
        ranges = tuple(locate(sheets, name, at) for name in block.ranges())
    except PotError:
        return replace(ask, problem=f"Its range, once {', '.join(block.tag.record.ranges)}, was deleted.")
    return replace(ask, ranges=(_grown(sheets, ranges[0]),) if ranges and block.tag.is_detected else ranges)


def _grown(sheets: Sheets, was: Range) -> Range:
    """A name does not take in rows that are typed below it, so the table is looked for again."""
    areas = find_tables(sheets.grid(was.sheet), skip=skipped(sheets.found, was.sheet, sheets, detecting=True))
    overlapping = [area for area in areas if area.overlaps(was.area)]
    return Range(was.sheet, overlapping[0]) if len(overlapping) == 1 else was


def _text(sheets: Sheets, at: Place, expression: str) -> str:
    """Literals and cells joined by `&` are read here. Anything else is for the spreadsheet engine."""
    if find_calls(expression):
        raise PotError("It has another POT_ASK inside it. Put that in a cell, and refer to the cell.")
    try:
        values = [_operand(sheets, at, part) for part in split(expression, "&")]
    except PotError:
        values = [sheets.evaluate(at, f'""&({expression})').value(*at[1:])]
    texts = []
    for value in values:
        if isinstance(value, CellError):
            raise PotError(f"Its argument {expression} gives {value.code}. Fix that, then run it again.")
        if isinstance(value, date):
            value = Decimal(to_serial(value, sheets.grid(at[0]).date1904) or 0)
        texts.append(
            "" if value is None else str(value).upper() if isinstance(value, bool) else as_text(value)
        )
    return "".join(texts)


def _operand(sheets: Sheets, at: Place, text: str) -> CellValue:
    if not text or (literal := string_in(text)) is not None:
        return text and literal
    sheet, area = sheets.catalog.locate(text, at[0], at)
    if (area.top, area.left) != (area.bottom, area.right):
        return CellError("several cells, where one is needed")
    return sheets.grid(sheet).value(area.top, area.left)
