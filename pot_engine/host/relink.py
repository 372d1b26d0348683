"""Point a workbook's POT_ASK formulas at this machine's add-in.

Excel stores a call as a link to the add-in's file, and shows #NAME? where that path is wrong. The
link is changed to mean "pot.xlam in the start-up folder", which is right for every user. Calc
stores a name of its own, which becomes POT_ASK. Nothing else in the file changes.
"""

from __future__ import annotations

import io
import re
import zipfile
from pathlib import Path
from typing import IO

from pot_engine.errors import PotError
from pot_engine.workbook.book import open_book, reading
from pot_engine.workbook.write.atomic import replace_file

_IN_START_FOLDER = (
    b'Type="http://schemas.microsoft.com/office/2006/relationships/xlExternalLinkPath/xlStartup" '
    b'Target="pot.xlam" TargetMode="External"'
)
_LINK = re.compile(
    rb"""<Relationship\b[^>]*\bTarget=["'](?:[^"]*(?:[/\\]|%5C))?pot\.xlam["'][^>]*?/>""", re.I
)
_ID = re.compile(rb"""\bId=["'][^"']*["']""")
_ALTERNATE_PATHS = re.compile(rb"<(\w+:)alternateUrls\b[^>]*?(?:/>|>.*?</\1alternateUrls>)", re.DOTALL)
_FORMULA = re.compile(rb"(<(?:\w+:)?f(?:\s[^>]*)?(?<!/)>)([^<]*)")
_QUOTE = rb'(?:"|&quot;)'
_OTHER_NAME = re.compile(
    rb"(%b.*?%b)|(?:org\.potask\.[\w.]+|_xludf\.POT_ASK|'[^']*pot\.xlam'!POT_ASK)(?=\()" % (_QUOTE, _QUOTE),
    re.IGNORECASE | re.DOTALL,
)


def relink(path: Path, out: Path | None) -> tuple[bool, Path | None]:
    """Whether anything needed mending, and where the original was kept if it was replaced."""
    book = open_book(path)
    if book.xlsx is None:
        raise PotError(f"Cannot relink {path.name}: only .xlsx and .xlsm can be. Save it as .xlsx.")
    if out and out.exists():
        raise PotError(f"{out} exists already. Give another name.")
    with reading(path), zipfile.ZipFile(io.BytesIO(book.data)) as archive:
        mended = _mended(archive, set(book.xlsx.sheet_parts.values()))

        def write(file: IO[bytes]) -> None:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
                for name in archive.namelist():
                    new.writestr(name, mended.get(name) or archive.read(name))

        if out:
            replace_file(out, write, None)
        if out or not mended:
            return bool(mended), None
        kept = _keep(path, book.data)
        try:
            replace_file(path, write, book.data)
        except PotError:
            kept.unlink()
            raise
    return True, kept


def _mended(archive: zipfile.ZipFile, sheets: set[str]) -> dict[str, bytes]:
    parts = {}
    for name in archive.namelist():
        if name in sheets:
            parts[name] = _FORMULA.sub(_renamed, archive.read(name))
        elif "externalLinks/_rels/" in name and _LINK.search(links := archive.read(name)):
            parts[name] = _LINK.sub(_retargeted, links)
            # Excel also keeps the full path beside the link, and would prefer it.
            link = name.replace("_rels/", "").removesuffix(".rels")
            parts[link] = _ALTERNATE_PATHS.sub(b"", archive.read(link))
    return {name: part for name, part in parts.items() if part != archive.read(name)}


def _renamed(formula: re.Match[bytes]) -> bytes:
    return formula[1] + _OTHER_NAME.sub(lambda match: match[1] or b"POT_ASK", formula[2])


def _retargeted(link: re.Match[bytes]) -> bytes:
    return b"<Relationship %b %b/>" % (b"".join(_ID.findall(link[0])), _IN_START_FOLDER)


def _keep(path: Path, data: bytes) -> Path:
    number = 1
    while (kept := path.with_name(f"{path.name}.{number}.bak")).exists():
        number += 1
    try:
        kept.touch(mode=path.stat().st_mode & 0o666, exist_ok=False)
        kept.write_bytes(data)
    except OSError as error:
        raise PotError(f"Cannot keep a copy of {path.name}: {error.strerror}. Use --out.") from None
    return kept
