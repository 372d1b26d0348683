"""Tells a file's format from its bytes, because exports are often named for a format they are not."""

from __future__ import annotations

import re
import zipfile
from pathlib import Path

from pot_engine.workbook.limits import UnreadableError, damaged
from pot_engine.workbook.package import Package
from pot_engine.workbook.source import Source
from pot_engine.workbook.xlsx import XlsxSource

_ZIP = b"PK\x03\x04", b"PK\x05\x06"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_OTHER_FORMATS = {
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"GIF8": "a picture",
    b"\x1f\x8b": "a gzip archive",
    b"{\\rtf": "a text document",
    b"SQLite format": "a database",
    b"PAR1": "a Parquet file",
}
_MARKUP = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<(\?xml|!doctype|html|table|head|body|meta|div)|mime-version:)", re.I
)
_ZIPPED_SUFFIXES = {".xlsx", ".xlsm", ".xltx", ".xltm", ".xlsb", ".ods"}


def open_source(path: Path, data: bytes) -> tuple[Source, bool]:
    """The file's reader, and whether that reads the file itself in a form that can be written."""
    if not data.strip():
        raise UnreadableError("it is empty. If it is still being saved or synced, try again after that.")
    if data.startswith(_ZIP):
        return _open_zip(data)
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableError("it is protected by a password. Save a copy without one, and use that.")
        from pot_engine.workbook.xls import read_xls

        return read_xls(data), False
    _refuse_other_formats(path, data)
    from pot_engine.workbook.delimited import read_delimited

    return read_delimited(data, path), False


def _refuse_other_formats(path: Path, data: bytes) -> None:
    if path.name.startswith("~$"):
        raise UnreadableError("it is Excel's marker for an open workbook. Use the file without the ~$.")
    for start, kind in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise UnreadableError(f"it is {kind}, not a spreadsheet. Choose an .xlsx or .csv file.")
    if _MARKUP.match(data):
        raise UnreadableError(
            "it is a web page or XML, whatever its name. Open it in Excel and save as .xlsx."
        )
    if path.suffix.lower() in _ZIPPED_SUFFIXES:
        raise UnreadableError(f"it is not really an {path.suffix} file. If it holds text, rename it to .csv.")


def _open_zip(data: bytes) -> tuple[Source, bool]:
    try:
        package = Package(data)
    except zipfile.BadZipFile:
        raise UnreadableError("it is cut off or damaged. Download or save it again.") from None
    main = package.related("", "officeDocument")
    if main and not main[0].endswith(".bin"):
        return XlsxSource(package, main[0]), True
    if main:
        return _converted(data, ".xlsb"), False
    if "mimetype" in package and b"opendocument.spreadsheet" in package.read("mimetype"):
        if b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise UnreadableError("it is protected by a password. Save a copy without one, and use that.")
        return _converted(data, ".ods"), False
    if "[Content_Types].xml" in package:
        raise damaged("its main part is missing")
    raise UnreadableError("it is a zip archive, not a workbook. Unpack it, or export it as .xlsx.")


def _converted(data: bytes, suffix: str) -> Source:
    from pot_engine.workbook.convert import to_xlsx

    return _open_zip(to_xlsx(data, suffix))[0]
