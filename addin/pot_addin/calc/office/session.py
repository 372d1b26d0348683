"""A conversation with the engine: send a message, then obey each order until the last.

`pot_engine.host.service` sets out the messages. Nothing is decided here.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from com.sun.star.beans import PropertyValue
from uno import fileUrlToSystemPath

from . import dialogs, reader, writer
from .calls import a1, further_ranges
from .link import CONFIG, Link

_NOT_AVAILABLE = 2042


class Session:
    def __init__(self, context: Any, link: Link, document: Any) -> None:
        self._context = context
        self._link = link
        self._document = document

    def answer(self, table: Any, question: Any, layout: Any, more: Any) -> Any:
        document = self._document
        try:
            ranges = [table, *(further_ranges(document, table, more) if more else ())]
            excerpts = [None if each is None else reader.excerpt(document, each) for each in ranges]
            stamp = reader.audit_stamp(document)
            # Calc does not say which cell is asking, so its sheet is known only if there is no other.
            is_alone = document.getSheets().getCount() == 1 + bool(stamp)
            home = table.getSpreadsheet().getName() if is_alone else ""
            order = self._converse("function", stamp, home, "", False, question, layout, excerpts)
            return writer.result(*order[2:])
        except Exception as error:
            if str(layout).strip().lower() == "value":
                return writer.result(1, 1, _NOT_AVAILABLE)
            return writer.result(1, 4, _NOT_AVAILABLE, f"Run pot doctor in a terminal. {error}", "", "")

    def run_command(self, command: str) -> None:
        try:
            self._converse("command", command, *self._selection())
        except Exception as error:
            dialogs.tell(self._context, self._document, "PoT", f"Run pot doctor in a terminal. {error}")

    def _selection(self) -> tuple[str, str]:
        chosen = self._document.getCurrentSelection()
        if chosen.supportsService("com.sun.star.sheet.SheetCellRanges"):
            chosen = chosen.getByIndex(0)
        if not chosen.supportsService("com.sun.star.sheet.SheetCellRange"):
            return "", ""
        return chosen.getSpreadsheet().getName(), a1(chosen.getRangeAddress())

    def _converse(self, kind: str, *fields: Any) -> list[Any]:
        """An order is its name, a ticket to reply with, then its arguments. The last has no ticket."""
        url = self._document.getURL()
        name = fileUrlToSystemPath(url) if url.startswith("file:") else url or self._document.getTitle()
        order = self._link.exchange([kind, CONFIG["version"], name, *fields])
        while order[1]:
            try:
                reply = ["reply", order[1], self._obey(order[0], order[2:])]
            except Exception as error:
                reply = ["failed", order[1], str(getattr(error, "Message", error))]
            order = self._link.exchange(reply)
        return order

    def _obey(self, name: str, arguments: list[Any]) -> Any:
        document, sheets = self._document, self._document.getSheets()
        writers: dict[str, Callable[..., None]] = {
            "write": writer.write,
            "enter": writer.enter,
            "format": writer.format_cells,
            "lay out": writer.lay_out,
            "name": writer.define,
            "select": writer.select,
        }
        if name == "read":
            return reader.excerpt(document, sheets.getByName(arguments[0]).getCellRangeByName(arguments[1]))
        if name == "read sheet":
            return reader.whole_sheet(document, sheets.getByName(arguments[0]))
        if name == "copy":
            as_xlsx = PropertyValue(Name="FilterName", Value="Calc MS Excel 2007 XML")
            return document.storeToURL(Path(arguments[0]).as_uri(), (as_xlsx,))
        if name == "calculate":
            return document.calculateAll()
        if name == "tell":
            return dialogs.tell(self._context, document, *arguments)
        if name == "form":
            return dialogs.form(self._context, document, *arguments)
        if name != "select" and document.isReadonly():
            raise ValueError("The document is read-only, so nothing was written.")
        return writers[name](document, *arguments)
