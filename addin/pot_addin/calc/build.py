"""Build pot.oxt. It holds the files of `extension/` and `office/`, and the path of this Python."""

from __future__ import annotations

import io
import json
import sys
import zipfile
import zlib
from importlib import metadata
from pathlib import Path

from pot_engine.host import AUDIT_SHEET, TITLE_ROWS, WIRE_VERSION

HERE = Path(__file__).parent
FILE_NAME = "pot.oxt"
IDENTIFIER = "org.potask.calc"
PACKAGE = "pythonpath/pot_calc"


def _files() -> dict[str, bytes]:
    fixed = HERE / "extension"
    files = {
        file.relative_to(fixed).as_posix(): file.read_bytes()
        for file in sorted(fixed.rglob("*.*"))
        if "__pycache__" not in file.parts
    }
    files |= {f"{PACKAGE}/{file.name}": file.read_bytes() for file in sorted((HERE / "office").glob("*.py"))}
    link = {
        "version": WIRE_VERSION,
        "python": sys.executable,
        "title_rows": TITLE_ROWS,
        "audit_sheet": AUDIT_SHEET,
    }
    files[f"{PACKAGE}/link.json"] = json.dumps(link, indent=2).encode()
    return files


def extension_version() -> str:
    """It ends in a hash of the content, so that it also tells an extension that points at another Python."""
    return f"{metadata.version('pot-ask')}.{zlib.crc32(repr(_files()).encode())}"


def build_oxt() -> bytes:
    files, out = _files(), io.BytesIO()
    files["description.xml"] = files["description.xml"].replace(b"{{version}}", extension_version().encode())
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()
