"""`=POT_ASK(range, question, [layout], [more ranges…])`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pot_engine.audit.audit_sheet import AuditSheet
from pot_engine.audit.blocks import address
from pot_engine.errors import PotError
from pot_engine.explain.answer import Answer, as_text
from pot_engine.explain.block import LAYOUTS
from pot_engine.host import orders
from pot_engine.host.cells import Host, fitted, received
from pot_engine.host.clerk import Clerk, Query
from pot_engine.workbook.grid import Area, CellError
from pot_engine.workbook.reference import parse_area

PATIENCE_SECONDS = 2.0
_DATE1904 = 2


@dataclass(frozen=True)
class Call:
    """A call as the add-in sends it. `audit_stamp` is None if the workbook has no audit sheet.

    `home` and `cells` are the formula's sheet and area, or "" if the host does not know them.
    An excerpt is None for an argument that is not one range.
    """

    file: str
    audit_stamp: Any
    home: str
    cells: str
    is_fixed_array: bool
    question: Any
    layout: Any
    excerpts: Sequence[Any]

    @property
    def room(self) -> Area | None:
        return parse_area(self.cells) if self.is_fixed_array else None


def answer_call(clerk: Clerk, call: Call, pins: AuditSheet, host: Host) -> orders.Order:
    layout = _text(call.layout, "layout").lower() or "row"
    if layout not in LAYOUTS:
        raise PotError(f'"{layout}" is not a layout. Use "row", "steps" or "value".')
    if None in call.excerpts:
        number = call.excerpts.index(None)
        raise PotError(
            f"Argument {number + 3 if number else 1} must be one range, given by its address or a name. "
            "An answer cites the cells that it reads."
        )
    question = _text(call.question, "question")
    if not question:
        raise PotError("The question is empty. Type one, such as: total revenue in 2024")
    area = parse_area(call.cells) if call.cells else None
    cell = address(call.home, area.top, area.left) if area else ""
    answer = clerk.answer(Query(question, call.excerpts, call.file, call.home, cell), pins, PATIENCE_SECONDS)
    return orders.result(fitted(answer, layout, host, call.room), call.excerpts[0][_DATE1904])


def refuse_call(call: Call, reason: str, host: Host) -> orders.Order:
    is_alone = isinstance(call.layout, str) and call.layout.strip().lower() == "value"
    return orders.result(
        fitted(Answer("error", reason=reason), "value" if is_alone else "row", host, call.room)
    )


def _text(argument: Any, name: str) -> str:
    if isinstance(argument, list | tuple):
        raise PotError(f"The {name} must be text or one cell, not several.")
    value = received(argument)
    if isinstance(value, CellError):
        raise PotError(f"The {name} gives {value.code}. It must be text, or one cell that holds text.")
    return as_text(value) if isinstance(value, Decimal) else str(value or "").strip()
