"""An answer as the rectangle of cells that a sheet shows.

| Layout | Cells |
|---|---|
| `row` | value, reading with its unit, one-line trace, Excel formula as text |
| `steps` | that row, then for each step: value, unit, label, cells or arithmetic |
| `value` | the value alone |

A list or table takes a row for each item, and a table's labels come before its value. Unless the
answer is `ok` the value is `#N/A`, which `SUM` cannot skip, and the next cell says why.
"""

from __future__ import annotations

from decimal import Decimal
from typing import NamedTuple

from pot_engine.errors import PotError
from pot_engine.explain.answer import NO_UNIT, Answer, AnswerUnit, Step, answer_rows, as_text
from pot_engine.explain.display import display, number_format
from pot_engine.explain.wording import clipped
from pot_engine.runtime.graph import Scalar
from pot_engine.runtime.unit import STYLES, is_currency
from pot_engine.workbook.grid import CellError, CellValue

LAYOUTS = ("row", "steps", "value")

# Excel holds 32,767 UTF-16 units in a cell, and a character may take two.
_LONGEST_TEXT = 32_767
_LONGEST_TRACE = 1_000
_LARGEST_EXPONENT = 307


class BlockCell(NamedTuple):
    value: CellValue
    number_format: str = "General"


_BLANK = BlockCell(None)


def block(answer: Answer, layout: str = "row") -> list[list[BlockCell]]:
    """The cells of an answer, in rows of equal length."""
    if layout not in LAYOUTS:
        raise PotError(f'"{layout}" is not a layout. Use "row", "steps" or "value".')
    if answer.status != "ok":
        missing = BlockCell(CellError("#N/A"))
        return [[missing]] if layout == "value" else [[missing, _cell(_refusal(answer)), _BLANK, _BLANK]]
    items = answer_rows(answer) or [(("None",), NO_UNIT)]
    rows = [[*map(_cell, row[:-1]), _cell(row[-1], unit)] for row, unit in items]
    if layout != "value":
        formulas = answer.formulas or [answer.formula] * len(rows)
        for number, (row, unit) in enumerate(items):
            summary = _cell(one_line(answer)) if number == 0 else _BLANK
            rows[number] += [_cell(display(row[-1], unit)), summary, BlockCell(formulas[number])]
    if layout == "steps":
        rows += [_step_row(step) for step in answer.trace]
    width = max(map(len, rows))
    return [row + [_BLANK] * (width - len(row)) for row in rows]


def one_line(answer: Answer) -> str:
    """The trace and notes in a sentence or two. A long trace loses its start, not its conclusion."""
    parts = [_phrase(step) for step in answer.trace]
    kept: list[str] = []
    while parts and (not kept or sum(map(len, kept)) + len(parts[-1]) < _LONGEST_TRACE):
        kept.insert(0, parts.pop())
    working = "; ".join(["…", *kept] if parts else kept)
    return " ".join([f"{working}.", *answer.notes] if working else answer.notes)


def _refusal(answer: Answer) -> str:
    reason = answer.reason or "There is no answer."
    return f"Review: {reason}" if answer.status == "review" else reason


def _phrase(step: Step) -> str:
    reading = display(step.value, unit_of(step))
    cells = f" [{', '.join(step.cells)}]" if step.cells else ""
    if step.how in ("cell", "note", "title", "given", "label"):
        return f"{step.label}: {reading}{cells}"
    return f"{step.label} = {step.how}{cells} = {reading}"


def _step_row(step: Step) -> list[BlockCell]:
    cells = ", ".join(step.cells)
    source = cells if step.how in ("cell", "title") and cells else step.how + (f" [{cells}]" if cells else "")
    return [_cell(step.value, unit_of(step)), BlockCell(step.unit or None), _cell(step.label), _cell(source)]


def unit_of(step: Step) -> AnswerUnit:
    """As much of a step's unit as showing its value needs."""
    style = next((style for style, label in STYLES.items() if label == step.unit), "")
    first, _, rest = step.unit.partition(" ")
    scale = next((word for word in rest.split() if word.endswith(("thousand", "illion"))), "")
    return AnswerUnit(first if is_currency(first) else "", scale, style, step.unit)


def _cell(value: Scalar, unit: AnswerUnit = NO_UNIT) -> BlockCell:
    if isinstance(value, Decimal) and value and abs(value.adjusted()) > _LARGEST_EXPONENT:
        value = as_text(value)
    if isinstance(value, str):
        is_narrow = len(value.encode("utf-16-le", "surrogatepass")) == 2 * len(value)
        return BlockCell(clipped(value, _LONGEST_TEXT if is_narrow else _LONGEST_TEXT // 2))
    return BlockCell(value, number_format(value, unit))
