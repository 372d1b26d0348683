"""The service is the engine's end of an add-in's conversation. It never raises.

| Message | Items after its name |
|---|---|
| `function` | wire version, then the fields of `function.Call` |
| `command` | wire version, file, command, selected sheet, selected area |
| `reply` | ticket, what the order gave |
| `failed` | ticket, why the order could not be obeyed |

Each gets an order: its name, a ticket, then its arguments. An order with a ticket wants a reply.
Conversations nest, because obeying an order can make the sheet calculate.
"""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from typing import Any

from pot_engine.audit.audit_sheet import NAME, AuditSheet, read_audit_sheet
from pot_engine.errors import PotError
from pot_engine.host import orders
from pot_engine.host.ask import ask
from pot_engine.host.cells import Host
from pot_engine.host.clerk import Clerk, fingerprint, keep
from pot_engine.host.configure import configure
from pot_engine.host.excerpt import read_excerpt
from pot_engine.host.function import Call, answer_call, refuse_call
from pot_engine.host.orders import Order, Script, Selection
from pot_engine.host.review import recompute, report, show_working
from pot_engine.settings import load_settings
from pot_engine.workbook.reference import parse_area

WIRE_VERSION = 1

TITLES = {
    "ask": "Ask",
    "working": "Show working",
    "refresh": "Refresh",
    "recompute": "Recompute",
    "report": "Report",
    "settings": "Settings",
}
_OUT_OF_STEP = "The add-in is from another release of pot-ask. Run: pot addin install"
_KEPT = 16


class Service:
    """For one thread. Settings are read at the first call, and again at each command."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._clerk: Clerk | None = None
        self._waiting: dict[str, Script[Order]] = {}
        self._pins: dict[bytes, AuditSheet] = {}

    def exchange(self, message: Sequence[Any]) -> Order:
        kind, detail, *items = message
        try:
            if kind in ("function", "command"):
                script = self._start(kind, detail, items)
                order = next(script)
            else:
                script = self._waiting.pop(detail)
                order = script.send(items[0]) if kind == "reply" else script.throw(PotError(items[0]))
        except StopIteration as end:
            return [end.value[0], "", *end.value[1:]]
        except (KeyError, PotError):  # No such ticket, or not even a message could be shown.
            return ["done", ""]
        ticket = secrets.token_hex(8)
        keep(self._waiting, ticket, script, _KEPT)
        return [order[0], ticket, *order[1:]]

    def close(self) -> None:
        if self._clerk:
            self._clerk.close()
        self._clerk = None

    def _start(self, kind: str, version: int, items: Sequence[Any]) -> Script[Order]:
        if kind == "command":
            yield from (
                self._command(*items) if version == WIRE_VERSION else [orders.tell("Add-in", _OUT_OF_STEP)]
            )
            return ["done"]
        if version != WIRE_VERSION:
            return refuse_call(Call("", None, "", "", False, "", "", ()), _OUT_OF_STEP, self._host)
        call = Call(*items)
        try:
            pins = yield from self._read_pins(call)
            return answer_call(self._clerk or self._current_clerk(), call, pins, self._host)
        except Exception as error:
            return refuse_call(call, _reason(error), self._host)

    def _read_pins(self, call: Call) -> Script[AuditSheet]:
        if call.audit_stamp is None:
            return AuditSheet()
        key = fingerprint((call.file, call.audit_stamp))
        if key not in self._pins:
            grid = read_excerpt((yield orders.read_sheet(NAME))).grid
            # Adding the sheet makes the workbook calculate, before anything is written on it.
            keep(self._pins, key, read_audit_sheet(grid if any(grid.filled()) else None), _KEPT)
        return self._pins[key]

    def _command(self, file: str, name: str, sheet: str, cells: str) -> Script[None]:
        self._pins.clear()
        try:
            selection = Selection(file, sheet, parse_area(cells) if cells else None)
            if name == "settings":
                yield from configure()
                self._current_clerk()
            elif not file:
                raise PotError("Open a workbook first.")
            elif name == "ask":
                yield from ask(self._current_clerk(), selection, self._host)
            else:
                commands = {
                    "working": show_working,
                    "refresh": _refresh,
                    "recompute": recompute,
                    "report": report,
                }
                yield from commands[name](self._current_clerk(), selection)
        except Exception as error:
            yield orders.tell(TITLES.get(name, name), _reason(error))

    def _current_clerk(self) -> Clerk:
        settings = load_settings()
        if self._clerk and self._clerk.engine.settings != settings:
            self.close()
        self._clerk = self._clerk or Clerk(settings)
        self._clerk.may_ask_model = True  # In case a recomputation was broken off.
        return self._clerk


def _refresh(clerk: Clerk, _: Selection) -> Script[None]:
    clerk.refresh()
    yield orders.calculate()
    if waiting := clerk.background.waiting:
        questions = "1 question" if waiting == 1 else f"{waiting} questions"
        yield orders.tell(
            "Refresh", f"The model is still planning {questions}. Press Refresh again in a moment."
        )


def _reason(error: Exception) -> str:
    if isinstance(error, PotError):
        return str(error)
    detail = " ".join(str(error).split())[:200]
    return f"pot-ask failed with {type(error).__name__}: {detail}. Run pot doctor in a terminal."
