"""Titles, footnotes and assumptions, with the figures that they hold.

In "Discount rate | 9.5%" the figure has a cell of its own. In "Overtime is paid at 1.5x" it is read
from the text. Dates, footnote marks and the zeros of "$000" are no figures.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import islice

from pot_engine.runtime.data import Figure, Note
from pot_engine.runtime.unit import SCALES, Unit
from pot_engine.table.formats import read_format
from pot_engine.table.hints import NO_HINT, Hint, label_hint, one_currency
from pot_engine.table.numbers import CURRENCY, parse_number, shift, show_number
from pot_engine.table.periods import find_periods
from pot_engine.table.region import Cell, Region
from pot_engine.table.vocabulary import is_total_label
from pot_engine.workbook.grid import Area, Grid
from pot_engine.workbook.reference import format_cell

_FIGURE = re.compile(
    rf"(?<![\w.,/'’])(?<!\w-)(?:[-−](?=\S))?(?:(?:{CURRENCY}) ?)?(?!0\d)\d+(?:[.,]\d+)*"
    r"(?: ?(?:%|(?i:percent|per cent|bps|basis points|thousand|million|billion)\b)|(?i:k|mm?|mn|bn|x)\b|×)?"
    rf"(?: ?(?:{CURRENCY})(?![\w]| ?\d))?(?![\w/]|[.,]\d)"
)
_NOT_FIGURES = re.compile(
    r"^\W?\d\d?[.)\]] |\(\d\)|\b(?i:note|page|year|tier|level) \d\d?\b|\d\d?[./]\d\d?[./]\d{2,4}|\d\d?:\d\d"
    r"|\b\d{3}\([a-z]\)|(?<![$€£])\b(?i:401 ?\(?k|403 ?\(?b|457 ?\(?b)\b"
)
_LONGEST_RANGE = 2000
_LONGEST_SUM = 12


def figures_in(text: str, table: Hint = NO_HINT) -> tuple[Figure, ...]:
    if not any(map(str.isdigit, text)):
        return ()
    taken = [(mention.start, mention.end) for mention in find_periods(text)]
    taken += [match.span() for match in _NOT_FIGURES.finditer(text)]
    figures = []
    for match in _FIGURE.finditer(text):
        number = parse_number(match[0]) or parse_number(match[0], ",")
        if number and not any(start < match.end() and match.start() < end for start, end in taken):
            unit = number.unit
            if unit.currency:
                unit = Unit.of(one_currency((unit.currency, table.currency)) or unit.currency, unit.scale)
            figures.append(Figure(number.value, unit, match[0]))
    return tuple(figures)


def _total_below(region: Region, row: int, column: int) -> str:
    """The label of the total that closes a run of inputs, whose unit they share."""
    for below in range(row + 1, row + _LONGEST_SUM):
        if not isinstance(region.value(below, column), Decimal):
            break
        if is_total_label(label := region.row(below)[0].text):
            return label
    return ""


def _own_figure(region: Region, row: int, cell: Cell, label: str, table: Hint) -> Figure | None:
    """The figure of a cell that holds a real number, in the unit that its format or label gives."""
    value = region.value(row, cell.column)
    if not isinstance(value, Decimal):
        return None
    shown, named = read_format(region.style(row, cell.column).number_format), label_hint(label)
    own = format_cell(row, cell.column)
    if shown.hint.style:
        value, own = shift(value, shown.places), "" if shown.places else own
        text = f"{show_number(shift(value, 2))}%"
        return Figure(value, Unit(style=shown.hint.style), text, own)
    if named.style == "percent" and abs(value) > 1:
        return Figure(shift(value, -2), Unit(style="percent"), f"{cell.text}%")
    nature = named.nature or label_hint(_total_below(region, row, cell.column)).nature
    is_money = nature in ("money", "price") or bool(shown.hint.currency or named.currency)
    is_money = is_money or (nature == "per item" and not table.scale)
    stated = shown.hint.currency or named.currency
    currency = (one_currency((stated, table.currency)) or stated) if is_money else ""
    scale = table.scale if is_money and named.nature != "price" and not shown.hint.shown_scale else 0
    scale = next(s for s in (shown.hint.scale, named.scale, scale, 0) if s is not None)
    if scale not in SCALES:  # lakhs and crores
        value, scale = Decimal(f"{value.scaleb(scale):f}"), 0
    return Figure(value, Unit.of(currency, scale, named.word, named.per), cell.text, own)


def row_notes(region: Region, row: int, table: Hint = NO_HINT) -> Iterator[Note]:
    """A note for each run of cells in a row that starts with text and ends before the next label."""
    cells = region.row(row)
    runs: list[list[Cell]] = []
    for position, cell in enumerate(cells):
        is_label = cell.kind == "text" and position + 1 < len(cells) and cells[position + 1].kind != "text"
        if (
            not runs
            or cell.text.endswith(":")
            or (is_label and any(other.kind != "text" for other in runs[-1]))
        ):
            runs.append([])
        runs[-1].append(cell)
    for run in runs:
        texts, figures = [], list[Figure]()
        for cell in run:
            own = _own_figure(region, row, cell, run[0].text, table) if cell.kind == "figure" else None
            texts.append(own.text if own else cell.text)
            if own:
                figures.append(own)
            elif cell.kind == "figure" and (
                number := parse_number(cell.text) or parse_number(cell.text, ",")
            ):
                figures.append(Figure(number.value, number.unit, cell.text))
            elif cell.kind == "text":
                figures += figures_in(cell.text, table)
        figures.sort(key=lambda figure: not figure.cell)
        joint = " " if len(texts[0]) <= 3 or texts[0].endswith(":") else ": "
        text = texts[0] + (joint + "; ".join(texts[1:]) if texts[1:] else "")
        yield Note(text, format_cell(row, run[0].column), tuple(figures))


def read_notes(grid: Grid, area: Area) -> tuple[Note, ...]:
    """The lines of a range that holds text or assumptions rather than a table."""
    region = Region.of(grid, area)
    rows = islice(region.filled_rows(region.area.top, region.area.bottom), _LONGEST_RANGE)
    return tuple(replace(note, sheet=grid.sheet) for row in rows for note in row_notes(region, row))
