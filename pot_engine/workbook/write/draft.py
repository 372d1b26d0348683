"""The next version of a package: parts added, changed and removed, and all others as they were."""

from __future__ import annotations

import posixpath
import zipfile
from collections.abc import Callable, Iterable
from importlib.resources import files
from itertools import count
from typing import IO

from pot_engine.workbook.markup import Document, Node, Splice, element
from pot_engine.workbook.package import Package, part_key, relationships_part, resolve

_CONTENT_TYPES = "[Content_Types].xml"
SPREADSHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"
# Higher levels take several times as long, for a file that is a tenth smaller.
_COMPRESSION_LEVEL = 3


def template(name: str, **fields: str) -> bytes:
    text = files(__package__).joinpath("parts", f"{name}.xml").read_text(encoding="utf-8")
    return text.format(**fields).encode()


class Draft:
    def __init__(self, package: Package, main_part: str) -> None:
        self._package = package
        self.main_part = main_part
        self._names = {part_key(part): part for part in package.parts}
        self._changed: dict[str, bytes] = {}
        root = package.document(main_part).root
        self.namespace = root.namespace
        self.strict = "purl.oclc.org" in self.namespace

    def __copy__(self) -> Draft:
        twin = Draft(self._package, self.main_part)
        twin._names, twin._changed = dict(self._names), dict(self._changed)
        return twin

    def office_namespace(self, topic: str) -> str:
        if self.strict:
            return f"http://purl.oclc.org/ooxml/officeDocument/{topic}"
        return f"http://schemas.openxmlformats.org/officeDocument/2006/{topic}"

    def read(self, part: str) -> bytes:
        key = part_key(part)
        return self._changed[key] if key in self._changed else self._package.read(part)

    def put(self, part: str, data: bytes) -> None:
        self._names.setdefault(part_key(part), part)
        self._changed[part_key(part)] = data

    def change(self, part: str, edit: Callable[[Document], Iterable[Splice]]) -> None:
        document = Document(self.read(part))
        if splices := list(edit(document)):
            self.put(part, document.apply(splices))

    def free_name(self, pattern: str) -> str:
        """A part's name that is not taken. `pattern` is relative to the main part."""
        names = (resolve(self.main_part, pattern.format(number)) for number in count(1))
        return next(name for name in names if part_key(name) not in self._names)

    def add(self, part: str, data: bytes, content_type: str, source: str, kind: str) -> str:
        """Add a part with a link to it from `source`, and return the link's id."""
        self.put(part, data)
        self._append(_CONTENT_TYPES, "Override", {"PartName": f"/{part}", "ContentType": content_type})
        links = relationships_part(source)
        if part_key(links) not in self._names:
            self.put(links, template("relationships", links=""))
        taken = {node.get("Id") for node in Document(self.read(links)).root.children}
        link = next(f"rId{number}" for number in count(1) if f"rId{number}" not in taken)
        target = posixpath.relpath(f"/{part}", f"/{posixpath.dirname(source)}")
        kind = f"{self.office_namespace('relationships')}/{kind}"
        self._append(links, "Relationship", {"Id": link, "Type": kind, "Target": target})
        return link

    def remove(self, part: str) -> None:
        """Remove a part to which the main part links."""
        key = part_key(part)
        del self._names[key]
        self._drop(_CONTENT_TYPES, lambda node: part_key(node.get("PartName")) == key)
        self._drop(
            relationships_part(self.main_part),
            lambda node: part_key(resolve(self.main_part, node.get("Target"))) == key,
        )

    def blocks(self, part: str) -> Iterable[bytes]:
        key = part_key(part)
        return [self._changed[key]] if key in self._changed else self._package.blocks(part)

    def write(
        self, file: IO[bytes], last: Iterable[tuple[str, Iterable[bytes]]], held: Iterable[str]
    ) -> None:
        """Write the zip. The parts in `held` are left to `last`, which may make them as it goes."""
        skipped = set(map(part_key, held))
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=_COMPRESSION_LEVEL) as archive:
            for key, part in self._names.items():
                if key not in skipped and not part.endswith("/"):
                    _store(archive, part, self.blocks(part))
            for part, blocks in last:
                _store(archive, self._names[part_key(part)], blocks)

    def _append(self, part: str, name: str, attributes: dict[str, str]) -> None:
        self.change(part, lambda each: [each.append(each.root, element(each.root.prefix + name, attributes))])

    def _drop(self, part: str, matches: Callable[[Node], bool]) -> None:
        self.change(
            part, lambda each: [each.replace(node, "") for node in each.root.children if matches(node)]
        )


def _store(archive: zipfile.ZipFile, part: str, blocks: Iterable[bytes]) -> None:
    # Entries opened by name carry no time, so the same edit always gives the same bytes.
    with archive.open(part, "w") as entry:
        for block in blocks:
            entry.write(block)
