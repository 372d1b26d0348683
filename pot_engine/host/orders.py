"""The orders that an add-in obeys. A script yields them, and is sent the add-in's reply to each.

An order is a flat list, because nested ones do not cross COM unchanged.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pot_engine.explain.block import BlockCell
from pot_engine.host.cells import Sent, sent
from pot_engine.workbook.grid import Area, CellWrite
from pot_engine.workbook.reference import format_area, format_cell, match_area, split_sheet
from pot_engine.workbook.source import DefinedName

T = TypeVar("T")
Order = list[Sent]
Script = Generator[Order, Any, T]


@dataclass(frozen=True)
class Selection:
    """Where the user is when a command starts. `area` is None unless cells are selected."""

    file: str
    sheet: str
    area: Area | None


class Field(NamedTuple):
    label: str
    text: str = ""
    is_secret: bool = False


class Dress(NamedTuple):
    """A blank member changes nothing. `width` is in characters, and `fill` is RRGGBB."""

    area: Area
    number_format: str = ""
    width: float = 0
    wrap: bool = False
    fill: str = ""


def result(rows: Sequence[Sequence[BlockCell]], date1904: bool = False) -> Order:
    """The last order to a formula: the cells that it returns."""
    return ["cells", len(rows), len(rows[0]), *(sent(cell.value, date1904) for row in rows for cell in row)]


def read(sheet: str, area: Area) -> Order:
    """The reply is an excerpt."""
    return ["read", sheet, format_area(area)]


def read_sheet(sheet: str) -> Order:
    """The reply is an excerpt of all that is used."""
    return ["read sheet", sheet]


def copy(path: Path) -> Order:
    """Save the workbook as it stands, in Excel's format, and go on with the original."""
    return ["copy", str(path)]


def write(sheet: str, cells: Iterable[CellWrite], date1904: bool, must_be_free: Area | None = None) -> Order:
    """Plain values, on a sheet that is added if need be. Text stays text."""
    order: Order = ["write", sheet, format_area(must_be_free) if must_be_free else ""]
    for cell in cells:
        look = (cell.style.number_format, cell.style.bold) if cell.style else ("", False)
        order += [format_cell(cell.row, cell.column), sent(cell.value, date1904), *look]
    return order


def enter(sheet: str, area: Area, table: Area, question: str, layout: str) -> Order:
    """A call of POT_ASK that fills `area`, which must be free. Excel's literals hold 255 characters."""
    pieces = (question[at : at + 120] for at in range(0, len(question), 120))
    text = "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)
    return ["enter", sheet, format_area(area), format_area(table, absolute=True), text, f'"{layout}"']


def dress(sheet: str, areas: Iterable[Dress]) -> Order:
    order: Order = ["format", sheet]
    for each in areas:
        order += [format_area(each.area), each.number_format, float(each.width), each.wrap, each.fill]
    return order


def lay_out(sheet: str, title_rows: int, hidden_column: int) -> Order:
    """Hide a column, and print in landscape, one page wide, with the title rows on each page."""
    return ["lay out", sheet, format_cell(title_rows, hidden_column)]


def define(name: str, definition: DefinedName | None) -> Order:
    """A name for a range, or else for a constant. With neither, it is removed."""
    if definition is None:
        return ["name", name, "", "", "", False]
    sheet, cells = split_sheet(definition.refers_to)
    if sheet and (area := match_area(cells)):
        return ["name", name, sheet, format_area(area, absolute=True), "", definition.hidden]
    return ["name", name, "", "", definition.refers_to, definition.hidden]


def select(sheet: str, areas: Iterable[Area]) -> Order:
    return ["select", sheet, *map(format_area, areas)]


def calculate() -> Order:
    return ["calculate"]


def tell(title: str, text: str) -> Order:
    return ["tell", f"PoT: {title}", text]


def form(title: str, remark: str, *fields: Field) -> Order:
    """The reply is the text of each field, or None after Cancel."""
    return ["form", f"PoT: {title}", remark, *(item for field in fields for item in field)]
