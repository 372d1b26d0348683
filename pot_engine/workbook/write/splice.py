"""Puts changed cells into a sheet's XML as it streams past. Only the rows that change are parsed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from pot_engine.workbook.formula import StoredFormula
from pot_engine.workbook.grid import Area
from pot_engine.workbook.limits import UnreadableError, damaged
from pot_engine.workbook.markup import Document, Node, Splice, element
from pot_engine.workbook.reference import format_area, format_cell, match_area, parse_area
from pot_engine.workbook.write.change import Change, Keep, formula_xml, value_xml
from pot_engine.workbook.write.looks import Stylesheet

_SHEET_DATA = re.compile(rb"<([\w.-]+:|)sheetData\b[^>]*?(/?)>")
_ROW_NUMBER = re.compile(rb"""\sr\s*=\s*["'](\d+)""")
_OTHER_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["'](?!utf-8|us-ascii)""", re.IGNORECASE)
_DISGUISED_TAG = re.compile(rb"<!(?:(?!-->|\]\]>).)*?</?(?:[\w.-]+:)?(?:row|sheetData)\b", re.DOTALL)
_UNUSUAL = "a sheet is stored in an unusual way. Save it again from Excel, then write to that."


class SheetSplicer:
    """One sheet's changes. `widths` are for columns with none set, and `heights` for changed rows."""

    def __init__(
        self,
        changes: Mapping[tuple[int, int], Change],
        widths: Mapping[int, float],
        heights: Mapping[int, float],
        stylesheet: Stylesheet,
        date1904: bool,
    ) -> None:
        self._changes = changes
        self._widths = widths
        self._heights = heights
        self._stylesheet = stylesheet
        self._date1904 = date1904
        self._rows: defaultdict[int, dict[int, Change]] = defaultdict(dict)
        for (row, column), change in changes.items():
            self._rows[row][column] = change
        self._waiting = sorted(self._rows, reverse=True)
        self._columns: list[Node] = []
        self._prefix = ""
        self._row = 0

    def splice(self, source: Iterable[bytes]) -> Iterator[bytes]:
        blocks, buffer = iter(source), b""
        while not (opening := _SHEET_DATA.search(buffer)):
            if not (block := next(blocks, b"")):
                raise UnreadableError(_UNUSUAL)
            buffer += block
        head, buffer = buffer[: opening.start()], buffer[opening.end() :]
        if _OTHER_ENCODING.search(head):
            raise UnreadableError(_UNUSUAL)
        self._prefix = opening[1].decode()
        yield self._head(head) + f"<{self._prefix}sheetData>".encode()
        closing, row_end = (f"</{self._prefix}{name}".encode() for name in ("sheetData", "row>"))
        if opening[2]:
            buffer = closing + b">" + buffer
        while closing not in buffer:
            rows, found, rest = buffer.rpartition(row_end)
            yield self._spliced_rows(rows + found)
            if not (block := next(blocks, b"")):
                raise damaged("a sheet is cut off")
            buffer = rest + block
        rows, _, tail = buffer.partition(closing)
        if b"<!" in rows and _DISGUISED_TAG.search(rows + closing):
            raise UnreadableError(_UNUSUAL)
        yield self._spliced_rows(rows) + self._new_rows(before=None)
        yield from chain([closing + tail], blocks)

    def _head(self, head: bytes) -> bytes:
        root = re.search(rb"<([\w.:-]*worksheet)\b", head)
        ending = b"</" + (root[1] if root else b"worksheet") + b">"
        document = Document(head + ending)
        self._columns = document.root.all("cols", "col")
        return document.apply([*self._dimension(document), *self._resized(document)]).removesuffix(ending)

    def _dimension(self, document: Document) -> Iterator[Splice]:
        for node in document.root.all("dimension"):
            old = match_area(node.get("ref")) or Area(1, 1, 1, 1)
            rows = [old.top, old.bottom, *self._rows]
            columns = [old.left, old.right, *(column for _, column in self._changes)]
            area = format_area(Area(min(rows), min(columns), max(rows), max(columns)))
            yield document.replace(node, element(f"{node.prefix}dimension", {"ref": area}))

    def _resized(self, document: Document) -> Iterator[Splice]:
        spans = [(int(node.get("min")), int(node.get("max")), node.attributes) for node in self._columns]
        before = list(spans)
        for column, width in self._widths.items():
            first, last, attributes = span = next(
                (each for each in spans if each[0] <= column <= each[1]), (column, column, {})
            )
            chosen = any(attributes.get(name) in ("1", "true") for name in ("customWidth", "hidden"))
            if not chosen and not 0 < width <= float(attributes.get("width", 0)):
                wider = {**attributes, "width": f"{width:g}", "customWidth": "1"}
                wider |= {} if width else {"hidden": "1"}
                spans = [each for each in spans if each is not span]
                spans += [
                    (first, column - 1, attributes),
                    (column, column, wider),
                    (column + 1, last, attributes),
                ]
        if spans == before:
            return
        columns = "".join(
            element(f"{self._prefix}col", {**attributes, "min": first, "max": last})
            for first, last, attributes in sorted(spans, key=lambda span: span[0])
            if first <= last
        )
        yield from (document.replace(node, "") for node in document.root.all("cols"))
        yield document.append(document.root, element(f"{self._prefix}cols", {}, columns))

    def _spliced_rows(self, rows: bytes) -> bytes:
        if b"<!" in rows and _DISGUISED_TAG.search(rows):
            raise UnreadableError(_UNUSUAL)
        name = re.escape(f"{self._prefix}row").encode()
        pieces, done = [], 0
        for tag in re.finditer(rb"<" + name + rb"(?:\s[^>]*|/|)>", rows):
            number = _ROW_NUMBER.search(tag[0])
            previous, self._row = self._row, int(number[1]) if number else self._row + 1
            if self._row <= previous:
                raise UnreadableError(_UNUSUAL)
            if not self._waiting or self._waiting[-1] > self._row:
                continue
            pieces += [rows[done : tag.start()], self._new_rows(before=self._row)]
            done = tag.start()
            if self._waiting and self._waiting[-1] == self._row:
                closing = (
                    tag if tag[0].endswith(b"/>") else re.compile(rb"</" + name + rb"\s*>").search(rows, done)
                )
                done = closing.end() if closing else len(rows)
                pieces.append(self._changed_row(self._waiting.pop(), rows[tag.start() : done]))
        return b"".join([*pieces, rows[done:]])

    def _new_rows(self, before: int | None) -> bytes:
        rows = []
        while self._waiting and (before is None or self._waiting[-1] < before):
            rows.append(self._changed_row(self._waiting.pop(), f"<{self._prefix}row/>".encode()))
        return b"".join(rows)

    def _changed_row(self, row: int, source: bytes) -> bytes:
        document = Document(source)
        old: dict[int, Node] = {}
        column = 0
        for node in document.root.all("c"):
            column = parse_area(node.get("r")).left if node.get("r") else column + 1
            old[column] = node
        cells = {column: document.source(node) for column, node in old.items()}
        for column, change in sorted(self._rows[row].items()):
            cells[column] = self._cell(row, column, change, document, old.get(column))
        others = [document.source(node) for node in document.root.children if node.name != "c"]
        inner = "".join([*(cells[column] for column in sorted(cells)), *others])
        height = {"ht": f"{self._heights[row]:g}", "customHeight": 1} if row in self._heights else {}
        # `spans` is only a hint, and may no longer be true.
        attributes = {"r": row, **document.root.attributes, **height, "spans": None}
        return element(f"{self._prefix}row", attributes, inner).encode()

    def _cell(self, row: int, column: int, change: Change, document: Document, old: Node | None) -> str:
        kept = old.attributes if old else {}
        base = int(kept.get("s", "0") if old else self._inherited_look(document.root, column))
        look = self._stylesheet.index(base, change.look, change.value)
        attributes: dict[str, object] = {"r": format_cell(row, column), "s": look or None}

        def present(*names: str) -> str:
            return "".join(
                document.source(node) for node in (old.children if old else []) if node.name in names
            )

        formula = (
            present("f") if isinstance(change.formula, Keep) else formula_xml(change.formula, self._prefix)
        )
        if isinstance(change.value, Keep):
            attributes |= {"t": kept.get("t"), "vm": kept.get("vm")}
            value = present("v", "is")
        else:
            attributes["t"], value = value_xml(
                change.value, self._prefix, computed=change.formula is not None, date1904=self._date1904
            )
        # `cm` marks an array formula as one that spills by itself.
        if formula and not (isinstance(change.formula, StoredFormula) and change.formula.area is None):
            attributes["cm"] = kept.get("cm")
        return element(f"{self._prefix}c", attributes, formula + value)

    def _inherited_look(self, row: Node, column: int) -> str:
        if row.flag("customFormat"):
            return row.get("s", "0")
        spans = (node for node in self._columns if int(node.get("min")) <= column <= int(node.get("max")))
        return next((node.get("style", "0") for node in spans), "0")
