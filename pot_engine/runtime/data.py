"""A table is a grid once understood: named columns of typed values, with units and addresses.

The table stage builds one, planners read it, and the sandbox receives a copy. Rows and columns
are indexed from 0 here; `Table.sheet_rows` and `Column.sheet_column` lead back to the sheet.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, TypeVar

from pot_engine.runtime.unit import BARE, Unit

T = TypeVar("T")

SECTION_MARK = " > "


class Unchanging:
    """What is worked out from such an object can stay with it, so that many questions share the work."""

    def once(self, work: Callable[..., T], *more: Hashable) -> T:
        """`work(self, *more)`, computed only the first time."""
        key = (work, *more)
        if key not in self._worked_out:
            self._worked_out[key] = work(self, *more)
        kept: T = self._worked_out[key]
        return kept

    @cached_property
    def _worked_out(self) -> dict[Hashable, Any]:
        return {}


@dataclass(frozen=True, slots=True)
class Fault:
    """A cell that cannot be used. `why` completes the sentence "C7 …", as in "holds #REF!"."""

    why: str


# None is a blank cell. An accountant's dash is Decimal(0). A percentage is a fraction.
Value = Decimal | str | bool | date | Fault | None
Kind = Literal["number", "text", "date", "bool"]


@dataclass(frozen=True, slots=True)
class Period:
    """The time that a header or label names. A field is None where the text does not say.

    `year`, `half` and `quarter` are as written, so they are fiscal where the sheet's are.
    `months` is the stated length: 3 for "3 Months Ended", 12 for "Year ended" or "Full year".
    """

    year: int | None = None
    half: int | None = None
    quarter: int | None = None
    month: int | None = None
    day: int | None = None
    months: int | None = None
    fiscal: bool = False
    to_date: bool = False


@dataclass(frozen=True)
class Column(Unchanging):
    """One column of a table's body.

    `name` is unique in its table. `parts` are the stacked header cells that it was made of, top first.
    `values` are mostly of the column's `kind`, but a stray value keeps its own type.
    `units` holds the rows whose unit differs from `unit`.
    `texts` holds what the sheet has in the rows where that is not the value, such as a number typed as text.
    `is_total` marks a column that adds up others, such as "Full year".
    """

    name: str
    kind: Kind
    sheet_column: int
    values: Sequence[Value]
    unit: Unit = BARE
    units: Mapping[int, Unit] = field(default_factory=dict)
    texts: Mapping[int, str] = field(default_factory=dict)
    parts: tuple[str, ...] = ()
    period: Period | None = None
    is_total: bool = False

    def unit_at(self, row: int) -> Unit:
        return self.units.get(row, self.unit)


@dataclass(frozen=True, slots=True)
class Figure:
    """A number in a note. `cell` is its A1 address if it has a cell to itself, as a real number."""

    value: Decimal
    unit: Unit
    text: str
    cell: str = ""


@dataclass(frozen=True, slots=True)
class Note:
    """A title, footnote or "Discount rate | 9.5%" line that belongs to a table.

    `cell` is empty for a note that came with the question. `sheet` is set if it is not the table's.
    `gives_units` marks a line that the table's currency or scale was read from.
    """

    text: str
    cell: str = ""
    figures: tuple[Figure, ...] = ()
    gives_units: bool = False
    sheet: str = ""


@dataclass(frozen=True)
class Table(Unchanging):
    """The body rows of a table: no titles, headers, spacers or section headings.

    A `statement` has an item a row, named by a label; a `ledger` has a record a row.
    `labels[i]` is row i's name without footnote marks ("" if it has none), from `label_column`.
    `sections` maps a row to the headings above it, outermost first.
    `totals` are the rows that add up, or derive from, other rows. They stay out of aggregates.
    `remarks` are what a reader should know, such as a total that does not foot.
    """

    sheet: str
    range: str
    shape: Literal["statement", "ledger"]
    columns: tuple[Column, ...]
    sheet_rows: Sequence[int]
    labels: Sequence[str]
    label_column: int | None = None
    sections: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    totals: frozenset[int] = frozenset()
    hidden: frozenset[int] = frozenset()
    notes: tuple[Note, ...] = ()
    remarks: tuple[str, ...] = ()
    name: str = ""
    date1904: bool = False

    def __len__(self) -> int:
        return len(self.sheet_rows)

    def address(self, row: int, column: int) -> str:
        """The A1 address of a body cell, without the sheet's name."""
        return f"{column_letters(self.columns[column].sheet_column)}{self.sheet_rows[row]}"

    def full_label(self, row: int) -> str:
        """A row's label behind its sections, such as `Revenue > Product`."""
        return SECTION_MARK.join((*self.sections.get(row, ()), self.labels[row]))


def column_letters(number: int) -> str:
    letters = ""
    while number:
        number, rest = divmod(number - 1, 26)
        letters = chr(65 + rest) + letters
    return letters


def fold(text: str) -> str:
    """The form in which labels and text values are compared: case and spacing do not count."""
    return " ".join(text.split()).casefold()
