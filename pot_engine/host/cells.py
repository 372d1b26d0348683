"""Cells on the wire, and an answer cut to what a formula can return.

A cell is a float, a text, a boolean or None. An integer is the number of an error, as in VBA's `CVErr`.
"""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from pot_engine.explain.answer import Answer
from pot_engine.explain.block import BlockCell, block
from pot_engine.workbook.grid import Area, CellError, CellValue
from pot_engine.workbook.values import from_double, to_serial

Sent = float | int | str | bool | None

ERRORS = {
    2000: "#NULL!",
    2007: "#DIV/0!",
    2015: "#VALUE!",
    2023: "#REF!",
    2029: "#NAME?",
    2036: "#NUM!",
    2042: "#N/A",
    2045: "#SPILL!",
    2050: "#CALC!",
}
NOT_AVAILABLE = 2042
_EXPLAINING_COLUMNS = 3
_BLANK = BlockCell(None)


@dataclass(frozen=True)
class Host:
    """How a spreadsheet differs. With `fixed_arrays`, a formula's size is neither free nor told to us."""

    longest_text_in_array: int
    fixed_arrays: bool


EXCEL = Host(longest_text_in_array=255, fixed_arrays=False)
CALC = Host(longest_text_in_array=32_767, fixed_arrays=True)


def received(cell: Sent) -> CellValue:
    if isinstance(cell, float):
        return from_double(cell)
    if isinstance(cell, str):
        return cell or None
    if cell is None or isinstance(cell, bool):
        return cell
    # COM puts the number in the low half of a status code.
    return CellError(ERRORS.get(cell & 0xFFFF, "#VALUE!"))


def sent(value: CellValue, date1904: bool) -> Sent:
    """A blank goes as empty text, because a formula would show None as 0."""
    if isinstance(value, date):
        return to_serial(value, date1904) or value.isoformat()
    if isinstance(value, CellError):
        return NOT_AVAILABLE
    return _double(value) if isinstance(value, Decimal) else "" if value is None else value


def _double(value: Decimal) -> float:
    """The journal knows a value by its 15 digits, and Calc saves a tie another way, so ties are settled."""
    number = float(value)
    is_tie = f"{number:.15e}".partition("e")[0].endswith("5")
    return float(f"{number:.15g}") if is_tie else number


def fitted(answer: Answer, layout: str, host: Host, room: Area | None = None) -> list[list[BlockCell]]:
    """The cells that the formula returns. `room` is the area of an array formula that cannot grow."""
    rows = block(answer, layout)
    items = len(block(answer, "value"))
    if problem := _problem(answer, rows, items, host, room):
        return fitted(Answer("declined", reason=problem), layout, host, room)
    if host.fixed_arrays and answer.kind in ("list", "table") and answer.status == "ok":
        rows = _counted(rows, items, layout)
    if len(rows) * len(rows[0]) > 1:
        rows = _shortened(rows, answer, items, host.longest_text_in_array)
    if room is None:
        return rows
    # Excel would fill the rest with #N/A, or with copies of a single row.
    width = max(len(rows[0]), room.right - room.left + 1)
    rows += [[]] * (room.bottom - room.top + 1 - len(rows))
    return [row + [_BLANK] * (width - len(row)) for row in rows]


def _problem(answer: Answer, rows: list[list[BlockCell]], items: int, host: Host, room: Area | None) -> str:
    """A value is never cut, and nor is a list."""
    if answer.status != "ok":
        return ""
    if (
        room
        and room.bottom - room.top + 1 + room.right - room.left > 1
        and items > room.bottom - room.top + 1
    ):
        return f"The answer has {items} rows. Select that many, and enter the formula with Ctrl+Shift+Enter."
    values = [cell.value for row in block(answer, "value") for cell in row]
    if len(rows) * len(rows[0]) > 1 and any(_length(value) > host.longest_text_in_array for value in values):
        limit = f"Excel cannot show a text of over {host.longest_text_in_array} characters in an array."
        return f"{limit} " + ('Use the layout "value".' if len(values) == 1 else "Use pot ask --write.")
    return ""


def _counted(rows: list[list[BlockCell]], items: int, layout: str) -> list[list[BlockCell]]:
    """Say how long a list is, since the array may be shorter. In a longer one, a lone row would repeat."""
    if layout != "value":
        trace = next(at for at in reversed(range(len(rows[0]) - 1)) if rows[0][at].value is not None)
        rows[0][trace] = BlockCell(f"{items} row{'s' * (items > 1)}. {rows[0][trace].value}")
    return rows if len(rows) > 1 else [*rows, [_BLANK] * len(rows[0])]


def _shortened(
    rows: list[list[BlockCell]], answer: Answer, items: int, longest: int
) -> list[list[BlockCell]]:
    if all(_length(cell.value) <= longest for row in rows for cell in row):
        return rows
    if answer.status != "ok":  # The reason runs on into the cells that it has to itself.
        lines = textwrap.wrap(str(rows[0][1].value), longest - 15, max_lines=_EXPLAINING_COLUMNS)
        rows = [[rows[0][0], *map(BlockCell, lines), *[_BLANK] * (_EXPLAINING_COLUMNS - len(lines))]]
    formulas = {*answer.formulas, answer.formula}

    def shortened(cell: BlockCell, is_trace: bool) -> BlockCell:
        text = cell.value
        if not isinstance(text, str) or _length(text) <= longest:
            return cell
        if text in formulas:
            return BlockCell("The formula is too long for this cell. Show working has it.")
        units = text.encode("utf-16-le", "replace")
        kept = units[-2 * (longest - 1) :] if is_trace else units[: 2 * (longest - 1)]
        return BlockCell(("…{}" if is_trace else "{}…").format(kept.decode("utf-16-le", "ignore")))

    return [[shortened(cell, number < items) for cell in row] for number, row in enumerate(rows)]


def _length(value: CellValue) -> int:
    return len(value.encode("utf-16-le", "replace")) // 2 if isinstance(value, str) else 0
