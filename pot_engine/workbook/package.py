"""An .xlsx file is a zip of parts, which find each other through relationships, never by name."""

from __future__ import annotations

import io
import posixpath
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from pot_engine.workbook.limits import (
    MAX_PACKING_RATIO,
    MAX_PARTS,
    MAX_UNPACKED_BYTES,
    MAX_WHOLE_PART_BYTES,
    RATIO_APPLIES_FROM_BYTES,
    damaged,
    too_large,
)
from pot_engine.workbook.markup import Document

_FIRST_BLOCK = 2**15
_BLOCK = 2**18


@dataclass(frozen=True, slots=True)
class Relationship:
    """A link to the part `target`. `kind` is the last word of its type, such as `worksheet`."""

    id: str
    kind: str
    target: str


class Package:
    """A zip held in memory, so that the file itself stays free to be replaced."""

    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        entries = self._zip.infolist()
        if len(entries) > MAX_PARTS:
            raise too_large(f"over {MAX_PARTS:,} parts")
        # zipfile never unpacks more than an entry declares, so the declared sizes are a true bound.
        if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
            raise too_large(f"over {MAX_UNPACKED_BYTES >> 20:,} MB unpacked")
        if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
            raise damaged("it is packed in a way that Excel does not read")
        self._entries = {part_key(entry.filename): entry for entry in entries}

    def __contains__(self, part: str) -> bool:
        return part_key(part) in self._entries

    @property
    def parts(self) -> list[str]:
        return [entry.filename for entry in self._entries.values()]

    def blocks(self, part: str) -> Iterator[bytes]:
        entry = self._entry(part)
        if entry.file_size > max(RATIO_APPLIES_FROM_BYTES, MAX_PACKING_RATIO * entry.compress_size):
            raise too_large(f"{part} unpacks to over {MAX_PACKING_RATIO} times its size")
        with self._zip.open(entry) as stream:
            size = _FIRST_BLOCK
            while block := stream.read(size):
                yield block
                size = _BLOCK

    def size(self, part: str) -> int:
        return self._entry(part).file_size

    def read(self, part: str) -> bytes:
        if self.size(part) > MAX_WHOLE_PART_BYTES:
            raise too_large(f"{part} is over {MAX_WHOLE_PART_BYTES >> 20} MB")
        return b"".join(self.blocks(part))

    def document(self, part: str) -> Document:
        return Document(self.read(part))

    def relationships(self, part: str) -> list[Relationship]:
        """The links from `part` to other parts. The package itself is the part `""`."""
        if relationships_part(part) not in self:
            return []
        return [
            Relationship(
                node.get("Id"), node.get("Type").rpartition("/")[2], resolve(part, node.get("Target"))
            )
            for node in self.document(relationships_part(part)).root.all("Relationship")
            if node.get("TargetMode") != "External"
        ]

    def related(self, part: str, kind: str) -> list[str]:
        return [link.target for link in self.relationships(part) if link.kind == kind and link.target in self]

    def _entry(self, part: str) -> zipfile.ZipInfo:
        if part not in self:
            raise damaged(f"the part {part!r} is missing")
        return self._entries[part_key(part)]


def part_key(part: str) -> str:
    """Part names match without case, and some writers use Windows' slashes."""
    return unquote(part).replace("\\", "/").lstrip("/").lower()


def relationships_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def resolve(source: str, target: str) -> str:
    path = posixpath.join("/", posixpath.dirname(source), target.replace("\\", "/"))
    return posixpath.normpath(path).lstrip("/")
