"""What each file format must supply for a `Book` to stand on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from pot_engine.workbook.grid import ExcelTable, Grid


@dataclass(frozen=True, slots=True)
class DefinedName:
    """`refers_to` is a formula without its `=`. `sheet` is the name's scope: None for the workbook."""

    name: str
    refers_to: str
    sheet: str | None = None
    hidden: bool = False


@dataclass(frozen=True, slots=True)
class Contents:
    """What is known of a file before any sheet is read."""

    sheets: tuple[str, ...]
    active_sheet: str
    hidden_sheets: frozenset[str] = frozenset()
    names: tuple[DefinedName, ...] = ()


class Source(Protocol):
    @property
    def contents(self) -> Contents: ...

    def grid(self, sheet: str) -> Grid:
        """The sheet's cells with the results that the file stores."""

    def tables(self, sheet: str) -> tuple[ExcelTable, ...]: ...

    def unsettled(self, sheet: str) -> frozenset[tuple[int, int]]:
        """The formulas whose stored result is missing or is a script's placeholder."""


@dataclass(frozen=True)
class ReadySource:
    """A file that is read whole and has no formulas."""

    contents: Contents
    grids: Mapping[str, Grid]

    def grid(self, sheet: str) -> Grid:
        return self.grids[sheet]

    def tables(self, sheet: str) -> tuple[ExcelTable, ...]:
        return ()

    def unsettled(self, sheet: str) -> frozenset[tuple[int, int]]:
        return frozenset()
