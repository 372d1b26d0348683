"""Cells in a formula, where the sheet does not hold the very number that the program saw.

`$(1,234)` is text to Excel, and so is an accountant's dash. The formula converts such a cell itself,
by a conversion that is first tried here on the cell's text, so that it is known to give the value.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import permutations

from pot_engine.explain.answer import as_text
from pot_engine.explain.display import EXACT
from pot_engine.explain.formula.expr import Expr, NoFormula, call, infix, literal, negated, reference, shifted
from pot_engine.explain.places import Places
from pot_engine.runtime.data import Column, Fault, Value, fold

TYPED_AS_TEXT = "it reads figures that are typed as text"

_NUMERAL = re.compile(r"(-?(?:\d+\.?\d*|\.\d+))(%?)")
_MINUS_SIGNS = {"(": "-", "−": "-", "–": "-", "—": "-"}
_MOST_SWAPS = 8


@dataclass(frozen=True, slots=True)
class NumberText:
    """Replace each of `swaps`, read what is left as a number, and multiply by ±10 ** `shift`."""

    swaps: tuple[tuple[str, str], ...] = ()
    shift: int = 0
    negate: bool = False

    def read(self, text: str) -> Decimal | None:
        for old, new in self.swaps:
            text = text.replace(old, new)
        if not (match := _NUMERAL.fullmatch(text.strip(" "))):
            return None
        number = EXACT.scaleb(Decimal(match[1]), self.shift - 2 * len(match[2]))
        return number.copy_negate() if self.negate else number

    def applied(self, source: Expr, is_array: bool) -> Expr:
        for old, new in self.swaps:
            source = call("SUBSTITUTE", source, literal(old), literal(new))
        if self.swaps or not self.shift:
            source = negated(source, "--") if is_array else call("VALUE", source)
        number = shifted(negated(source) if self.negate else source, self.shift)
        # Otherwise a real number typed over the text passes through unchanged.
        alters_numbers = self.negate or (self.swaps and self.shift) or (",", ".") in self.swaps
        return number.tied(TYPED_AS_TEXT) if alters_numbers else number


@dataclass(frozen=True, slots=True)
class DateText:
    """Where the year, month and day start and end in the text."""

    spans: tuple[tuple[int, int], ...]

    def read(self, text: str) -> date | None:
        parts = [text[start:end] for start, end in self.spans]
        try:
            return date(*map(int, parts)) if all(part.isdigit() for part in parts) else None
        except ValueError:
            return None

    def applied(self, source: Expr, is_array: bool) -> Expr:
        parts = [call("MID", source, literal(start + 1), literal(end - start)) for start, end in self.spans]
        return call("DATE", *parts).tied(TYPED_AS_TEXT)


Conversion = NumberText | DateText


def cell(places: Places, table: int, row: int, column: int) -> Expr:
    """A cell's value. One that no conversion can read is written in, and goes stale."""
    source = places.tables[table].columns[column]
    address, value = reference(places, places.cell(table, row, column)), source.values[row]
    if isinstance(value, datetime):
        return call("INT", address)  # A program sees the day alone.
    if row not in source.texts or value is None or isinstance(value, Fault):
        return address
    if isinstance(value, bool):
        return infix("=", call("TRIM", address), literal("TRUE"))
    if isinstance(value, str):
        return address if fold(source.texts[row]) == fold(value) else literal(value).tied(TYPED_AS_TEXT)
    if is_dash(source, row):
        return call("N", address)
    try:
        return conversion(source, [row]).applied(address, is_array=False)
    except NoFormula:
        return literal(value).tied(TYPED_AS_TEXT)


def is_dash(column: Column, row: int) -> bool:
    """Whether the cell is text that stands for 0, which SUM skips to the same effect."""
    text = column.texts.get(row)
    return text is not None and column.values[row] == 0 and not any(map(str.isdigit, text))


def conversion(column: Column, rows: Sequence[int]) -> Conversion:
    """One conversion that reads all these rows, those that hold real numbers included."""
    cells = {(_text(column, row), column.values[row]) for row in rows}
    first = next(row for row in rows if row in column.texts)
    for candidate in _candidates(column.texts[first], column.values[first], {text for text, _ in cells}):
        if all(value is not None and candidate.read(text) == value for text, value in cells):
            return candidate
    raise NoFormula("figures are typed as text that Excel cannot read")


def _text(column: Column, row: int) -> str:
    value = column.values[row]
    return column.texts.get(row) or (as_text(value) if isinstance(value, Decimal) else "")


def _candidates(text: str, value: Value, texts: set[str]) -> Iterator[Conversion]:
    if isinstance(value, date):
        spans = [match.span() for match in re.finditer(r"\d+", text)]
        yield from (DateText(order) for order in permutations(spans[:3], 3))
        return
    marks = {mark for text in texts for mark in re.findall(r"[^\W\d]+|[^\d.%-]", text.strip(" "))}
    if not isinstance(value, Decimal) or len(marks) > _MOST_SWAPS:
        return
    swaps = tuple((mark, _MINUS_SIGNS.get(mark, "")) for mark in sorted(marks, key=lambda m: (-len(m), m)))
    decimal_comma = (*(swap for swap in swaps if swap[0] != ","), (".", ""), (",", "."))
    for shift in (0, -2, -4, 3, 6, 9):
        yield from (NumberText(each, shift) for each in (swaps, decimal_comma))
    yield NumberText((*swaps, ("-", "")), negate=True)
