"""The `POT_ASK` calls in a formula's text, in every spelling that hosts store.

Excel writes `[1]!POT_ASK(`, a path or a module before the name, or `_xludf.`. LibreOffice writes its
own long name, or the same name in lower case. A call may be the whole formula or a part of one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from pot_engine.workbook.grid import CellError, CellValue
from pot_engine.workbook.values import to_serial

_STRING = r'"(?:[^"]|"")*+"'
# Inside these, a comma or a bracket means nothing.
_OPAQUE = re.compile(rf"{_STRING}|'(?:[^']|'')*+'|\[(?:[^\[\]']|'.|\[(?:[^\[\]']|'.)*+\])*+\]")
_FUNCTION = re.compile(r"(?<![\w.~!])@?(?:[\w.~]++!)?+([\w.]++)\(")
_ASK = re.compile(r"(?:^|\.)POT_?ASK$", re.IGNORECASE)
_LONGEST_LITERAL = 120


@dataclass(frozen=True, slots=True)
class Call:
    """`formula[start:end]` is the call. `is_whole` says that the formula is nothing else."""

    start: int
    end: int
    arguments: tuple[str, ...]
    is_whole: bool


def find_calls(formula: str) -> list[Call]:
    """The outermost calls, from the left."""
    masked = _masked(formula)
    calls: list[Call] = []
    for match in _FUNCTION.finditer(masked):
        if _ASK.search(match[1]) and not (calls and match.start() < calls[-1].end):
            end = next((at for at, mark in _outer_marks(masked, match.end()) if mark == ")"), len(formula))
            is_whole = not (formula[: match.start()] + formula[end + 1 :]).strip("+ \r\n")
            calls.append(Call(match.start(), end + 1, split(formula[match.end() : end], ",;"), is_whole))
    return calls


def split(text: str, marks: str) -> tuple[str, ...]:
    """The parts between those of the marks that are outside all brackets and quotes."""
    cuts = [at for at, mark in _outer_marks(_masked(text), 0) if mark in marks]
    return tuple(text[a + 1 : b].strip() for a, b in zip([-1, *cuts], [*cuts, len(text)], strict=True))


def string_in(text: str) -> str | None:
    """The text that a string literal spells, or None if this is no literal."""
    return text[1:-1].replace('""', '"') if re.fullmatch(_STRING, text) else None


def is_computed(text: str) -> bool:
    """Whether an argument is a function's result or an array constant, and so has no address."""
    return not {"(", "{"}.isdisjoint(_masked(text))


def substitute(formula: str, calls: Sequence[Call], texts: Sequence[str]) -> str:
    for call, text in reversed(list(zip(calls, texts, strict=True))):
        formula = formula[: call.start] + text + formula[call.end :]
    return formula


def literal(rows: Sequence[Sequence[CellValue]], date1904: bool = False) -> str:
    """Cells as a formula spells them. One literal holds 255 characters, so a long text is several."""
    if len(rows) > 1 or len(rows[0]) > 1:
        return "{" + ";".join(",".join(_literal(value, date1904) for value in row) for row in rows) + "}"
    value = rows[0][0]
    if isinstance(value, str) and len(value) > _LONGEST_LITERAL:
        starts = range(0, len(value), _LONGEST_LITERAL)
        return "(" + "&".join(_literal(value[at : at + _LONGEST_LITERAL], False) for at in starts) + ")"
    text = _literal(value, date1904)
    return f"({text})" if text.startswith("-") else text


def _literal(value: CellValue, date1904: bool) -> str:
    if isinstance(value, date):
        serial = to_serial(value, date1904)
        value = value.isoformat() if serial is None else Decimal(serial)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, Decimal):
        return f"{float(value):.15G}"
    if isinstance(value, CellError):
        return "#N/A"
    return '"' + (value or "")[:_LONGEST_LITERAL].replace('"', '""') + '"'


def _masked(text: str) -> str:
    return _OPAQUE.sub(lambda match: "~" * len(match[0]), text)


def _outer_marks(masked: str, start: int) -> Iterator[tuple[int, str]]:
    depth = 0
    for at in range(start, len(masked)):
        mark = masked[at]
        if mark in "({":
            depth += 1
        elif not depth:
            yield at, mark
        elif mark in ")}":
            depth -= 1
