"""An excerpt is a range of a live sheet, with the titles around it, as an add-in describes it.

On the wire it is a list: the sheet, the range, whether dates count from 1904, the sheet's Tables
(name, area, has a header, has totals), and then the fields of one or two `Block`s. The first is the
range, as far as the sheet is used, with its title rows. The second is the margin to the left of the
title rows and of the range's first two, where a title may start.

Areas are A1 text, and an empty list may come as None.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from pot_engine.audit.sites import skipped
from pot_engine.host.cells import Sent, received
from pot_engine.workbook.grid import PLAIN, Area, CellValue, ExcelTable, Formula, Grid, Style
from pot_engine.workbook.limits import MAX_COLUMN, MAX_ROW
from pot_engine.workbook.reference import parse_area
from pot_engine.workbook.source import Contents, ReadySource
from pot_engine.workbook.values import from_serial, is_date_format


@dataclass(frozen=True)
class Excerpt:
    """`answers` are the areas that earlier answers fill."""

    grid: Grid
    area: Area
    answers: tuple[Area, ...]

    def skipped(self, *, detecting: bool = False) -> list[Area]:
        """What is no part of a table: as in a file, and every answer that starts outside the range."""
        sheet = self.grid.sheet
        source = ReadySource(Contents((sheet,), sheet), {sheet: self.grid})
        whole = [
            area
            for area in self.answers
            if not self.area.contains(area.top, area.left) or (area.top, area.left) not in self.grid.formulas
        ]
        return [*skipped(source, sheet, detecting=detecting), *whole]


class Block(NamedTuple):
    area: str
    values: Any  # Rows, or one bare cell. Dates are numbers.
    formulas: Any  # Likewise, with their `=`. None if there are none.
    looks: Sequence[tuple[str, str, bool, int]] | None  # Area, number format, bold, indent.
    merges: Sequence[str] | None
    hidden_rows: Sequence[int] | None
    answers: Sequence[tuple[str, str]] | None  # The area that one fills, and its formula if it has one.


def read_excerpt(items: Sequence[Any]) -> Excerpt:
    sheet, asked, date1904, tables, *fields = items
    blocks = [Block(*each) for each in reversed(fields)]
    whole = replace(parse_area(blocks[-1].area), left=parse_area(blocks[0].area).left)
    height = whole.bottom - whole.top + 1
    values: list[list[CellValue]] = []
    styles: list[list[Style]] = []
    formulas: dict[tuple[int, int], Formula] = {}
    for block in blocks:
        area = parse_area(block.area)
        looks = _styles(replace(area, bottom=whole.bottom), block.looks or ())
        for cells, column in zip(zip(*_rows(block.values), strict=True), looks, strict=True):
            values.append(_typed([*cells, *[None] * (height - len(cells))], column, date1904))
        styles += looks
        formulas |= _formulas(area, block.formulas)
    answers = {parse_area(area): text for block in blocks for area, text in block.answers or ()}
    formulas |= {(at.top, at.left): Formula(text.strip("{=}"), at) for at, text in answers.items() if text}
    grid = Grid(
        sheet,
        whole,
        values,
        styles,
        merges=tuple({parse_area(area): None for block in blocks for area in block.merges or ()}),
        hidden_rows=frozenset(blocks[-1].hidden_rows or ()),
        tables=tuple(ExcelTable(name, parse_area(area), (), *ends) for name, area, *ends in tables or ()),
        formulas=formulas,
        date1904=date1904,
    )
    return Excerpt(grid, _meant(parse_area(asked), grid), tuple(answers))


def _formulas(area: Area, texts: Any) -> dict[tuple[int, int], Formula]:
    return {
        (row, column): Formula(text[1:])
        for row, line in enumerate(_rows(texts), area.top)
        for column, text in enumerate(line, area.left)
        if isinstance(text, str) and text.startswith("=")
    }


def _rows(cells: Any) -> Sequence[Sequence[Sent]]:
    return cells if isinstance(cells, list | tuple) else [[cells]]


def _styles(block: Area, looks: Sequence[Sequence[Any]]) -> list[list[Style]]:
    styles = [[PLAIN] * (block.bottom - block.top + 1) for _ in range(block.left, block.right + 1)]
    for text, number_format, bold, indent in looks:
        area, style = parse_area(text), Style(number_format, bool(bold), int(indent))
        run = [style] * (area.bottom - area.top + 1)
        for column in range(area.left, area.right + 1):
            styles[column - block.left][area.top - block.top : area.bottom - block.top + 1] = run
    return styles


def _typed(cells: Sequence[Sent], styles: Sequence[Style], date1904: bool) -> list[CellValue]:
    is_date = cache(is_date_format)
    return [
        from_serial(cell, date1904)
        if isinstance(cell, float) and is_date(style.number_format)
        else received(cell)
        for cell, style in zip(cells, styles, strict=True)
    ]


def _meant(area: Area, grid: Grid) -> Area:
    """Whole columns end at their last value. A Table's name gives its data, but means its headers too."""
    if (area.top, area.bottom) == (1, MAX_ROW):
        area = replace(area, bottom=max((row for row, _, _ in grid.filled()), default=1))
    if (area.left, area.right) == (1, MAX_COLUMN):
        area = replace(area, right=grid.area.right)
    for table in grid.tables:
        whole = table.area
        if area == replace(whole, top=whole.top + table.has_header, bottom=whole.bottom - table.has_totals):
            return replace(area, top=whole.top)
    return area
