"""XML from strangers, parsed within limits and edited without being rewritten.

Names lose their prefix and namespace, so strict and transitional files read alike. A `Node`
remembers where its bytes lie, so an edit can splice new bytes in and leave the rest as it was.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from xml.parsers import expat

from pot_engine.workbook.limits import MAX_DEPTH, MAX_ELEMENTS, MAX_TOKEN_BYTES, damaged, too_large
from pot_engine.workbook.values import escape

TAG = re.compile(rb"""<(?:[^<>"']+|"[^"]*"|'[^']*')*+>""")
_ENTITY = re.compile(r"&(#?\w*);?")
_NAMED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}

# Replace the bytes from one offset to another.
Splice = tuple[int, int, str]


@dataclass(slots=True)
class Node:
    """An element. `start` is the offset of its opening tag, and `close` that of its closing tag."""

    name: str
    prefix: str
    attributes: dict[str, str]
    start: int
    close: int = 0
    text: str = ""
    children: list[Node] = field(default_factory=list)

    def get(self, attribute: str, default: str = "") -> str:
        return self.attributes.get(attribute, default)

    def flag(self, attribute: str, default: bool = False) -> bool:
        return is_true(self.attributes[attribute]) if attribute in self.attributes else default

    def find(self, name: str) -> Node | None:
        return next((child for child in self.children if child.name == name), None)

    def all(self, *path: str) -> list[Node]:
        nodes = [self]
        for name in path:
            nodes = [child for node in nodes for child in node.children if child.name == name]
        return nodes

    @property
    def namespace(self) -> str:
        """The namespace of a root element."""
        return self.get(f"xmlns:{self.prefix}".rstrip(":"))

    @property
    def relationship(self) -> str:
        return next((value for key, value in self.attributes.items() if key.endswith(":id")), "")


class Document:
    """A small part, parsed whole. Its methods describe changes, and `apply` makes them."""

    def __init__(self, data: bytes) -> None:
        self.data = as_utf8(data)
        self.root = _parse(self.data)

    def span(self, node: Node) -> tuple[int, int, int]:
        """Where the opening tag ends, the closing tag starts and the element ends."""
        opened = self._tag_end(node.start)
        if self.data[opened - 2 : opened] == b"/>":
            return opened, opened, opened
        return opened, node.close, self._tag_end(node.close)

    def source(self, node: Node) -> str:
        return self.data[node.start : self.span(node)[2]].decode()

    def inner(self, node: Node) -> str:
        opened, close, _ = self.span(node)
        return self.data[opened:close].decode()

    def replace(self, node: Node, xml: str) -> Splice:
        return node.start, self.span(node)[2], xml

    def append(self, node: Node, xml: str) -> Splice:
        opened, close, end = self.span(node)
        if opened == end:
            return end - 2, end, f">{xml}</{node.prefix}{node.name}>"
        return close, close, xml

    def insert(self, xml: str, after: Iterable[str]) -> Splice:
        """Add a child of the root behind those that the schema puts before it."""
        earlier = [child for name in after for child in self.root.all(name)]
        offset = max((self.span(child)[2] for child in earlier), default=self.span(self.root)[0])
        return offset, offset, xml

    def apply(self, splices: Iterable[Splice]) -> bytes:
        pieces, done = [], 0
        for start, end, xml in sorted(splices, key=lambda splice: splice[:2]):
            pieces += [self.data[done:start], xml.encode()]
            done = end
        return b"".join([*pieces, self.data[done:]])

    def _tag_end(self, start: int) -> int:
        tag = TAG.match(self.data, start)
        if tag is None:
            raise damaged("a tag is cut off")
        return tag.end()


def is_true(text: str | None) -> bool:
    return text in ("1", "true")


def element(name: str, attributes: Mapping[str, object] | None = None, inner: str = "") -> str:
    """An element around `inner`, which is XML already. Attributes that are None are left out."""
    pairs = "".join(
        f' {key}="{_quote(str(value))}"' for key, value in (attributes or {}).items() if value is not None
    )
    return f"<{name}{pairs}>{inner}</{name}>" if inner else f"<{name}{pairs}/>"


def _quote(value: str) -> str:
    return escape(value).replace('"', "&quot;").replace("\n", "&#10;").replace("\t", "&#9;")


def as_utf8(data: bytes) -> bytes:
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return re.sub(r"^<\?xml[^>]*>", "", data.decode("utf-16")).encode()
    return data


def resolve_entities(text: str) -> str:
    """Character data as a parser would give it."""

    def resolve(match: re.Match[str]) -> str:
        name = match[1]
        if name.startswith("#"):
            return chr(int(name[2:], 16) if name.startswith("#x") else int(name[1:]))
        return _NAMED[name]

    return _ENTITY.sub(resolve, text)


class Scanner:
    """A streaming parser, with a shortcut for the long, regular middle of a large part.

    Calling Python for each tag is what makes XML slow. So the input is cut after `boundary`, the
    closing tag of the element that repeats, and each piece is first offered to `shortcut`. The
    parser sees only the pieces that the shortcut does not wholly understand.
    """

    boundary = b"\0"

    def __init__(self) -> None:
        self.depth = 0
        self._text: list[str] = []
        self._last_tag = 0
        self._fed = 0
        self._utf8 = True
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartDoctypeDeclHandler = _refuse_doctype
        self.parser.XmlDeclHandler = self._declaration
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text.append

    def start(self, name: str, attributes: dict[str, str]) -> None:
        raise NotImplementedError

    def end(self, name: str, text: str) -> None:
        """`text` is what stood between the previous tag and this one."""
        raise NotImplementedError

    def shortcut(self, text: str) -> bool:
        return False

    def scan(self, blocks: Iterable[bytes]) -> None:
        for piece in cut_after(blocks, self.boundary):
            at_boundary = self._utf8 and self._fed and self._fed - self._last_tag == len(self.boundary)
            whole = at_boundary and piece.endswith(self.boundary) and b"\r" not in piece
            if whole and self.shortcut(piece.decode()):
                continue
            self.parser.Parse(piece, False)
            self._fed += len(piece)
            if self._fed - self._last_tag > MAX_TOKEN_BYTES:
                raise too_large(f"one piece of text is over {MAX_TOKEN_BYTES >> 20} MB")
        self.parser.Parse(b"", True)
        del self.parser  # Its handlers point back here, which would keep the cells alive.

    def _declaration(self, version: str, encoding: str | None, standalone: int) -> None:
        self._utf8 = (encoding or "utf-8").lower() == "utf-8"

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise damaged(f"its XML is nested over {MAX_DEPTH} deep")
        self._text.clear()
        self.start(name, attributes)

    def _end(self, name: str) -> None:
        self._last_tag = self.parser.CurrentByteIndex
        self.end(name, "".join(self._text))
        self._text.clear()
        self.depth -= 1


def cut_after(blocks: Iterable[bytes], boundary: bytes) -> Iterator[bytes]:
    """The same bytes, in pieces that end with `boundary` wherever a block holds one."""
    rest = b""
    for block in blocks:
        whole, found, tail = (rest + block).rpartition(boundary)
        yield whole + found if found else tail
        rest = tail if found else b""
    yield rest


def _refuse_doctype(*_: object) -> None:
    raise damaged("its XML declares a document type, which no spreadsheet does")


class _TreeScanner(Scanner):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Node("", "", {}, 0)]
        self._count = 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self._count += 1
        if self._count > MAX_ELEMENTS:
            raise too_large(f"a part has over {MAX_ELEMENTS:,} elements")
        prefix, colon, local = name.rpartition(":")
        node = Node(local, prefix + colon, attributes, self.parser.CurrentByteIndex)
        self.open[-1].children.append(node)
        self.open.append(node)

    def end(self, name: str, text: str) -> None:
        node = self.open.pop()
        node.close, node.text = self.parser.CurrentByteIndex, text


def _parse(data: bytes) -> Node:
    scanner = _TreeScanner()
    scanner.scan([data])
    return scanner.open[0].children[0]
