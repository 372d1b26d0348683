"""Finds or adds the cell formats that written cells need.

A new format is a copy of the cell's present one, with only the asked-for parts changed, so that
its font, colour and borders stay. Entries are only ever appended, so every index stays valid.
"""

from __future__ import annotations

from datetime import date, datetime

from pot_engine.workbook.grid import PLAIN, Style
from pot_engine.workbook.limits import UnreadableError
from pot_engine.workbook.markup import Document, Node, Splice, element
from pot_engine.workbook.styles import BUILT_IN_FORMATS, declared_formats, fonts, looks, read_styles
from pot_engine.workbook.values import is_date_format
from pot_engine.workbook.write.change import UNCHANGED, Look

_FIRST_CUSTOM_FORMAT = 164
_MOST_LOOKS = 65_490


class Stylesheet:
    def __init__(self, data: bytes) -> None:
        self._document = Document(data)
        root = self._document.root
        self._prefix = root.prefix
        self._styles = read_styles(root)
        self._looks, self._fonts = looks(root), fonts(root)
        self._formats = declared_formats(root)
        self._entries = {
            "numFmts": self._sources(root.all("numFmts", "numFmt")),
            "fonts": self._sources(self._fonts),
            "fills": self._sources(root.all("fills", "fill")),
            "cellXfs": self._sources(self._looks),
        }
        self._counts = {name: len(entries) for name, entries in self._entries.items()}
        self._known: dict[tuple[int, Look], int] = {}

    @property
    def complete(self) -> bool:
        return bool(self._looks and self._fonts and self._entries["fills"])

    @property
    def changed(self) -> bool:
        return any(len(entries) > self._counts[name] for name, entries in self._entries.items())

    def index(self, base: int, look: Look, value: object) -> int:
        """The index of the format `base` with `look` applied. A date always gets a date's format."""
        present = self._styles[base] if 0 <= base < len(self._styles) else PLAIN
        style = look.style or present
        if isinstance(value, date) and not is_date_format(style.number_format):
            dated = "yyyy-mm-dd hh:mm:ss" if isinstance(value, datetime) else "yyyy-mm-dd"
            style = Style(dated, style.bold, style.indent)
        look = Look(None if style == present else style, look.wrap, look.top, look.fill)
        if look == UNCHANGED:
            return base
        if not self.complete:
            raise UnreadableError("its list of cell formats is incomplete. Save it again from Excel.")
        if (base, look) not in self._known:
            node = self._looks[base if 0 <= base < len(self._looks) else 0]
            self._known[base, look] = self._entry("cellXfs", self._restyled(node, present, look))
            if self._known[base, look] >= _MOST_LOOKS:
                raise UnreadableError("it has as many cell formats as Excel allows. Clear some of them.")
        return self._known[base, look]

    def to_bytes(self) -> bytes:
        return self._document.apply(
            self._extended(name, entries[self._counts[name] :])
            for name, entries in self._entries.items()
            if len(entries) > self._counts[name]
        )

    def _restyled(self, node: Node, present: Style, look: Look) -> str:
        attributes: dict[str, object] = dict(node.attributes)
        old = node.find("alignment")
        alignment: dict[str, object] = dict(old.attributes) if old else {}
        style = look.style or present
        if style.number_format != present.number_format:
            attributes |= {"numFmtId": self._format(style.number_format), "applyNumberFormat": 1}
        if style.bold != present.bold:
            attributes |= {"fontId": self._font(int(node.get("fontId", "0")), style.bold), "applyFont": 1}
        if style.indent != present.indent:
            alignment = {"horizontal": "left", **alignment, "indent": style.indent}
        if look.wrap:
            alignment["wrapText"] = 1
        if look.top:
            alignment["vertical"] = "top"
        if look.fill:
            attributes |= {"fillId": self._fill(look.fill), "applyFill": 1}
        inner = self._sources([child for child in node.children if child is not old])
        if alignment:
            attributes["applyAlignment"] = 1
            inner.insert(0, element(f"{self._prefix}alignment", alignment))
        return element(f"{self._prefix}xf", attributes, "".join(inner))

    def _format(self, code: str) -> int:
        for number, known in (BUILT_IN_FORMATS | self._formats).items():
            if known == code:
                return number
        number = max([_FIRST_CUSTOM_FORMAT - 1, *self._formats, *self._conditional_formats()]) + 1
        self._formats[number] = code
        self._entry("numFmts", element(f"{self._prefix}numFmt", {"numFmtId": number, "formatCode": code}))
        return number

    def _conditional_formats(self) -> list[int]:
        return [int(node.get("numFmtId", "0")) for node in self._document.root.all("dxfs", "dxf", "numFmt")]

    def _font(self, base: int, bold: bool) -> int:
        font = self._fonts[base if 0 <= base < len(self._fonts) else 0]
        rest = "".join(self._sources([child for child in font.children if child.name != "b"]))
        weight = element(f"{self._prefix}b") if bold else ""
        return self._entry("fonts", element(f"{self._prefix}font", {}, weight + rest))

    def _fill(self, colour: str) -> int:
        paint = element(f"{self._prefix}fgColor", {"rgb": f"FF{colour.upper()}"})
        pattern = element(f"{self._prefix}patternFill", {"patternType": "solid"}, paint)
        return self._entry("fills", element(f"{self._prefix}fill", {}, pattern))

    def _entry(self, collection: str, xml: str) -> int:
        entries = self._entries[collection]
        if xml not in entries:
            entries.append(xml)
        return entries.index(xml)

    def _extended(self, collection: str, added: list[str]) -> Splice:
        node = self._document.root.find(collection)
        attributes = {**(node.attributes if node else {}), "count": len(self._entries[collection])}
        inner = (self._document.inner(node) if node else "") + "".join(added)
        xml = element(self._prefix + collection, attributes, inner)
        return self._document.replace(node, xml) if node else self._document.insert(xml, after=())

    def _sources(self, nodes: list[Node]) -> list[str]:
        return [self._document.source(node) for node in nodes]
