"""A written block is an answer in plain cells, which can be found, recomputed and rewritten.

All that it needs is in defined names, because every spreadsheet and library keeps those, and moves
them when rows are inserted. `PoT_Answer_1` covers its cells. The hidden `PoT_Answer_1_Range_1`, …
are its inputs, and the hidden `PoT_Answer_1_Text_1`, … are text constants that spell its tag.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice

from pot_engine.audit.beside import has_formulas
from pot_engine.audit.names import global_names, read_text, spell_text
from pot_engine.audit.record import RECORD_VERSION, Record, make_record, require_version
from pot_engine.audit.sheets import Sheets
from pot_engine.audit.stored import Malformed, as_kept, digest, dump, load
from pot_engine.errors import PotError
from pot_engine.explain.answer import Answer, Check
from pot_engine.explain.block import LAYOUTS, block
from pot_engine.solve.solution import Solution
from pot_engine.workbook.grid import Area, CellWrite, Grid, Style
from pot_engine.workbook.reference import (
    Place,
    cells_of,
    format_area,
    format_cell,
    match_area,
    quote_sheet,
    split_sheet,
)
from pot_engine.workbook.source import Contents, DefinedName
from pot_engine.workbook.values import from_double, is_date_format

BLOCK_VERSION = 1

_ANCHOR = re.compile(r"PoT_Answer_(\d{1,6})", re.IGNORECASE)
_SEALED = re.compile(r"(\d{1,6}):(.*):([0-9a-f]{64})", re.DOTALL)
_OUR_FORMAT = re.compile(r"(0|#,##0)(\.0+)?%?")
# A stranger's name may cover a whole sheet.
_MOST_CELLS = 1_000_000


@dataclass(frozen=True)
class Tag:
    """`record` is of the last `ok` answer, if any, and `content` is a hash of the cells as written.

    `is_detected` says that nobody named the range, so it may grow with its table. `is_ahead` says
    that the cells were written again since, and may no longer show the record's answer.
    """

    record: Record
    layout: str
    content: str
    is_detected: bool = False
    is_ahead: bool = False


@dataclass(frozen=True)
class Block:
    """`area` is None once its cells were deleted, and `tag` if its hidden names were changed."""

    name: str
    sheet: str
    area: Area | None
    tag: Tag | None = None

    def ranges(self) -> list[str]:
        count = len(self.tag.record.ranges) if self.tag else 0
        return [f"{self.name}_Range_{number}" for number in range(1, count + 1)]

    def is_overtyped(self, grid: Grid) -> bool:
        cells = self.cells()
        if has_formulas(grid, cells):
            return True
        return not self.tag or self.tag.content != digest(*(as_kept(grid.value(*cell)) for cell in cells))

    def pin(self, grid: Grid) -> Record | None:
        """The record whose program may be run again, unless the block was edited or never answered."""
        is_usable = self.tag and self.tag.record.status == "ok" and not self.is_overtyped(grid)
        return self.tag.record if self.tag and is_usable else None

    def stands(self, grid: Grid) -> bool:
        """Whether its cells still hold an answer, even an edited one, and not data typed in its place."""
        readings = [text for text in self.tag.record.shown[1:2] if text] if self.tag else []
        is_there = any(as_kept(grid.value(*cell)) in readings for cell in self.cells()[1:2])
        return is_there or not self.is_overtyped(grid)

    def cells(self) -> list[tuple[int, int]]:
        return list(islice(cells_of(self.area), _MOST_CELLS)) if self.area else []


def address(sheet: str, row: int, column: int) -> str:
    return f"{quote_sheet(sheet)}!{format_cell(row, column)}"


def _anchors(contents: Contents) -> Iterator[Block]:
    """Each block without its tag. A copied sheet has copies of the names, which are its own and no blocks."""
    sheets = {sheet.casefold(): sheet for sheet in contents.sheets}
    for name in contents.names:
        if name.sheet is None and _ANCHOR.fullmatch(name.name):
            sheet, cells = split_sheet(name.refers_to)
            sheet = sheets.get((sheet or "").casefold(), "")
            yield Block(name.name, sheet, match_area(cells) if sheet else None)


def find_blocks(contents: Contents) -> list[Block]:
    texts = global_names(contents)
    return [replace(each, tag=_read_tag(each.name, texts)) for each in _anchors(contents)]


def block_cells(answer: Answer, layout: str, row: int, column: int) -> tuple[list[CellWrite], Area]:
    """An answer's cells from a corner. Numbers are cut to the 15 digits that a spreadsheet keeps."""
    rows = block(answer, layout)
    cells = [
        CellWrite(
            row + down,
            column + across,
            from_double(float(cell.value)) if isinstance(cell.value, Decimal) else cell.value,
            Style(cell.number_format),
        )
        for down, line in enumerate(rows)
        for across, cell in enumerate(line)
    ]
    return cells, Area(row, column, row + len(rows) - 1, column + len(rows[0]) - 1)


def fitted(cell: CellWrite, grid: Grid) -> CellWrite:
    """A cell keeps its look. Its number format goes only if it would hide digits, or show the wrong kind."""
    found = grid.style(cell.row, cell.column)
    has, wanted = found.number_format, (cell.style or found).number_format
    is_same_kind = len({("%" in each, is_date_format(each)) for each in (has, wanted)}) == 1
    is_coarser = _OUR_FORMAT.fullmatch(has) and has.count("0") < wanted.count("0")
    if wanted == "General" or (has != "General" and is_same_kind and not is_coarser):
        return replace(cell, style=None)
    return replace(cell, style=replace(found, number_format=wanted))


def write_block(
    sheets: Sheets, place: Place, solution: Solution, layout: str, ranges: Sequence[str] | None = None
) -> None:
    """Write a new block, or replace the one that starts at `place` if nobody has typed over it.

    `ranges` are formulas for the inputs, if the user named them. Raises `PotError` if there is no room.
    """
    blocks = find_blocks(sheets.contents)
    here = (each for each in blocks if each.area and (each.sheet, each.area.top, each.area.left) == place)
    old = next(here, None)
    grid = sheets.found.grid(place[0])
    if old and old.area and old.is_overtyped(grid):
        if any(grid.value(*cell) is not None or cell in grid.formulas for cell in old.cells()):
            raise PotError(
                f"The answer at {address(*place)} was edited after it was written, so it is not replaced. "
                f"Clear {format_area(old.area)}, or choose another cell."
            )
        old = replace(old, area=None)
    number = 1 + max((int(each.name.rpartition("_")[2]) for each in blocks), default=0)
    target = old or Block(f"PoT_Answer_{number}", place[0], None)
    record = make_record(solution, address(*place))
    if target.tag and replace(record, time=target.tag.record.time) == target.tag.record:
        record = target.tag.record  # Writing the same answer again leaves the file as it is.
    remove_names(sheets, target)
    _put_block(sheets, target, place, solution.answer, Tag(record, layout, "", ranges is None))
    places = [_absolute(each.sheet, each.area) for each in solution.inputs.places]
    for index, text in enumerate(ranges or places, 1):
        _define(sheets, f"{target.name}_Range_{index}", text)


def rewrite_block(
    sheets: Sheets, old: Block, place: Place, solution: Solution, record: Record | None = None
) -> tuple[Block, str]:
    """The block with today's answer, and what stood in the way. With no `record`, its pin stays."""
    assert old.tag is not None
    is_same = old.tag.content == _content(block_cells(solution.answer, old.tag.layout, *place[1:])[0])
    ahead = old.tag if is_same else replace(old.tag, is_ahead=True)
    try:
        tag = replace(old.tag, record=record, is_ahead=False) if record else ahead
        return _put_block(sheets, old, place, solution.answer, tag), ""
    except PotError as error:
        # Its old figures must not stay, and the first cell is always free to say so.
        refusal = solution.checked(Check("room", "failed", str(error))).answer
        return _put_block(sheets, old, place, refusal, ahead, "value"), str(error)


def _put_block(sheets: Sheets, old: Block, place: Place, answer: Answer, tag: Tag, layout: str = "") -> Block:
    """`layout` is for this once, in place of the tag's."""
    sheet, row, column = place
    cells, area = block_cells(answer, layout or tag.layout, row, column)
    if obstacle := sheets.obstacle(sheet, area, old.area):
        raise PotError(
            f"The answer needs {format_area(area)} of {sheet!r}, but {obstacle}. Choose an empty place."
        )
    given_up = [cell for cell in cells_of(old.area) if not area.contains(*cell)] if old.area else []
    sheets.write(sheet, [CellWrite(*cell, None) for cell in given_up])
    sheets.write(sheet, [fitted(cell, sheets.found.grid(sheet)) for cell in cells])
    tag = replace(tag, content=_content(cells))
    _define(sheets, old.name, _absolute(sheet, area), hidden=False)
    data = dump(tag)
    text = f"{BLOCK_VERSION}:{data}:{digest(data)}"
    sheets.names |= spell_text(global_names(sheets.contents), f"{old.name}_Text", text)
    return Block(old.name, sheet, area, tag)


def _content(cells: Sequence[CellWrite]) -> str:
    return digest(*(as_kept(cell.value) for cell in cells))


def remove_names(sheets: Sheets, old: Block) -> None:
    pattern = re.compile(rf"{old.name}(_(Range|Text)_\d+)?", re.IGNORECASE)
    for name in [*(each.name for each in sheets.contents.names if each.sheet is None), *sheets.names]:
        if pattern.fullmatch(name):
            sheets.names[name] = None


def _define(sheets: Sheets, name: str, refers_to: str, *, hidden: bool = True) -> None:
    sheets.names[name] = DefinedName(name, refers_to, hidden=hidden)


def _absolute(sheet: str, area: Area) -> str:
    return f"{quote_sheet(sheet)}!{format_area(area, absolute=True)}"


def _read_tag(name: str, names: dict[str, str]) -> Tag | None:
    sealed = _SEALED.fullmatch(read_text(names, f"{name}_Text"))
    if sealed is None:
        return None
    require_version(int(sealed[1]), BLOCK_VERSION, f"The answer {name}")
    try:
        tag = load(Tag, sealed[2])
    except Malformed:
        return None
    require_version(tag.record.version, RECORD_VERSION, f"The record of {name}")
    return tag if sealed[3] == digest(sealed[2]) and tag.layout in LAYOUTS else None
