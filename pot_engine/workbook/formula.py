"""The references and calls in a formula's text, and the formulas that a sheet stores.

Excel stores a formula that was filled down once, in the group's first cell. The other cells name
the group, and their text is that formula with its relative references moved.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from pot_engine.workbook.grid import Area, Formula
from pot_engine.workbook.limits import MAX_COLUMN, MAX_ROW
from pot_engine.workbook.reference import column_letters, column_number, match_area

_CELL = r"\$?[A-Za-z]{1,3}\$?[0-9]{1,7}"
_BRACKETS = r"\[(?:[^\[\]']|'.|\[(?:[^\[\]']|'.)*+\])*+\]"
_NAME = r"(?:[^\W\d]|\\)[\w.\\?]*+"
_TOKEN = re.compile(
    rf"""
    "(?:[^"]|"")*+" | \#[A-Za-z/0_]++[!?]?
    | (?P<sheet>(?:'(?:[^']|'')++'|\[\d+\][\w.]*+|(?!{_CELL}:)[\w.]++(?::[\w.]++)?)!)?
      (?: (?P<call>{_NAME})\(
        | (?P<area>{_CELL}(?::{_CELL})?|\$?[A-Za-z]{{1,3}}:\$?[A-Za-z]{{1,3}}|\$?\d+:\$?\d+)(?![\w.(\[!])
        | (?P<name>{_NAME}(?:{_BRACKETS})?|{_BRACKETS}) )
    | [\d.]++(?:[Ee][+-]?\d+)?
    """,
    re.VERBOSE,
)
_COORDINATE = re.compile(r"(\$?)(?:([A-Za-z]+)|(\d+))")
_ASK = re.compile(r"(?:^|\.)POT_?ASK$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Token:
    """A `call`, an `area` or a `name`, which may be a Table reference. `sheet` ends in its `!`."""

    kind: str
    sheet: str
    text: str


def tokens(formula: str) -> Iterator[Token]:
    return (token for match in _TOKEN.finditer(formula) if (token := _token(match)))


def rewrite(formula: str, change: Callable[[Token], str | None]) -> str:
    """Replace each area and name, with its sheet, for which `change` gives new text."""

    def replace(match: re.Match[str]) -> str:
        token = _token(match)
        return (change(token) if token and token.kind != "call" else None) or match[0]

    return _TOKEN.sub(replace, formula)


def _token(match: re.Match[str]) -> Token | None:
    kind = match.lastgroup
    if kind is None:
        return None
    text = match[kind]
    return Token("name" if kind == "area" and not match_area(text) else kind, match["sheet"] or "", text)


def calls_pot_ask(formula: str) -> bool:
    """Whether the add-in's function is called, in any of the spellings that hosts store."""
    if "ask(" not in formula.lower():
        return False
    return any(token.kind == "call" and _ASK.search(token.text) for token in tokens(formula))


def shift(formula: str, rows: int, columns: int) -> str:
    """The formula as it reads when copied `rows` down and `columns` to the right."""

    def move(match: re.Match[str]) -> str:
        if match[1]:
            return match[0]
        if match[2]:
            return column_letters((column_number(match[2]) + columns - 1) % MAX_COLUMN + 1)
        return str((int(match[3]) + rows - 1) % MAX_ROW + 1)

    return rewrite(
        formula,
        lambda token: token.sheet + _COORDINATE.sub(move, token.text) if token.kind == "area" else None,
    )


@dataclass(frozen=True, slots=True)
class StoredFormula:
    """An `<f>` element. `kind` is `normal`, `shared`, `array` or `dataTable`."""

    text: str
    kind: str = "normal"
    area: Area | None = None
    group: str = ""


class SheetFormulas(Mapping[tuple[int, int], Formula]):
    """A sheet's formulas by row and column. A shared one is spelled out only when asked for."""

    def __init__(self, stored: Mapping[tuple[int, int], StoredFormula]) -> None:
        self.stored = stored
        self._masters = {
            each.group: cell for cell, each in stored.items() if each.kind == "shared" and each.text
        }

    def __getitem__(self, cell: tuple[int, int]) -> Formula:
        stored = self.stored[cell]
        if stored.kind != "shared":
            return Formula(stored.text, stored.area if stored.kind != "normal" else None)
        if stored.text or stored.group not in self._masters:
            return Formula(stored.text)
        master = self._masters[stored.group]
        return Formula(shift(self.stored[master].text, cell[0] - master[0], cell[1] - master[1]))

    def __contains__(self, cell: object) -> bool:
        return cell in self.stored

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return iter(self.stored)

    def __len__(self) -> int:
        return len(self.stored)
