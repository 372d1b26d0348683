"""Addresses as an answer writes them: `D31` on its own sheet, and `'P&L'!D31` on another."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pot_engine.runtime.data import Table, column_letters

Run = tuple[int, int]

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_READS_AS_SOMETHING_ELSE = re.compile(r"[A-Z]{1,3}\d+|(R\d*)?(C\d*)?|TRUE|FALSE", re.IGNORECASE)


class Place(NamedTuple):
    """A rectangle of a sheet, often a single cell."""

    sheet: str
    top: int
    left: int
    bottom: int
    right: int

    def joined(self, other: Place) -> Place | None:
        """This line of cells and the next as one, if the other carries straight on from it."""
        down = self.left == self.right == other.left == other.right and other.top == self.bottom + 1
        across = self.top == self.bottom == other.top == other.bottom and other.left == self.right + 1
        if self.sheet == other.sheet and (down or across):
            return self._replace(bottom=other.bottom, right=other.right)
        return None


@dataclass(frozen=True)
class Places:
    """Finds and names the cells of an answer's tables, as seen from the sheet `home`."""

    tables: Sequence[Table]
    home: str

    def cell(self, table: int, row: int, column: int) -> Place:
        return self.strip(table, column, (row, row))

    def strip(self, table: int, column: int, run: Run) -> Place:
        """One column of a table, from one of its rows to another."""
        source = self.tables[table]
        left = source.columns[column].sheet_column
        return Place(source.sheet, source.sheet_rows[run[0]], left, source.sheet_rows[run[1]], left)

    def unbroken(self, table: int, runs: Iterable[Run]) -> list[Run]:
        """Runs of a table's rows, cut wherever the sheet has a heading or spacer between two."""
        sheet_rows = self.tables[table].sheet_rows
        pieces = []
        for first, last in runs:
            if sheet_rows[last] - sheet_rows[first] != last - first:
                for row in range(first, last):
                    if sheet_rows[row + 1] != sheet_rows[row] + 1:
                        pieces.append((first, row))
                        first = row + 1
            pieces.append((first, last))
        return pieces

    def name(self, place: Place) -> str:
        first = f"{column_letters(place.left)}{place.top}"
        last = f"{column_letters(place.right)}{place.bottom}"
        return self.on(place.sheet, first if first == last else f"{first}:{last}")

    def on(self, sheet: str, address: str) -> str:
        if not sheet or sheet == self.home:
            return address
        if _PLAIN_NAME.fullmatch(sheet) and not _READS_AS_SOMETHING_ELSE.fullmatch(sheet):
            return f"{sheet}!{address}"
        return "'" + sheet.replace("'", "''") + f"'!{address}"


def merged(places: Iterable[Place]) -> list[Place]:
    """The same cells in the same order, with neighbours as ranges."""
    lines: list[Place] = []
    for place in places:
        if lines and (longer := lines[-1].joined(place)):
            lines[-1] = longer
        else:
            lines.append(place)
    return lines
