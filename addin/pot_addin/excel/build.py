"""Build pot.xlam, on any system and without Excel.

The add-in holds our VBA, the ribbon, and two paths: this Python's, and that of xlwings' DLL.
"""

from __future__ import annotations

import io
import itertools
import re
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from pot_engine.host import AUDIT_SHEET, TITLE_ROWS, WIRE_VERSION

HERE = Path(__file__).parent
FILE_NAME = "pot.xlam"
RIBBON_PART = "customUI/customUI.xml"
_RIBBON_LINK = (
    f'<Relationship Id="ribbon" Target="{RIBBON_PART}" '
    'Type="http://schemas.microsoft.com/office/2007/relationships/ui/extensibility"/>'
)


@dataclass(frozen=True)
class Link:
    """How the add-in reaches Python."""

    python: str
    dll_folder: str
    xlwings: str

    @classmethod
    def current(cls) -> Link:
        python = Path(sys.executable)
        windowless = python.with_name("pythonw.exe")
        xlwings = metadata.distribution("xlwings")
        listed = [Path(file.locate()).resolve() for file in xlwings.files or () if file.suffix == ".dll"]
        folder = next((dll.parent for dll in listed if dll.exists()), Path(sys.prefix))
        return cls(str(windowless if windowless.exists() else python), str(folder), xlwings.version)

    @property
    def command(self) -> str:
        """The DLL runs this in Excel's current folder, which may be a received workbook's.

        So Python is named in full, with no shell, and -E -P keep that folder off its path.
        """
        start = "import os, sys; os.chdir(sys.prefix); import xlwings; xlwings.serve('$(CLSID)')"
        return f'"{self.python}" -E -P -c "{start}"'


def vba_text(text: str) -> str:
    """A VBA expression for some text. Source is stored in a code page, so it must be ASCII."""
    units = memoryview(text.encode("utf-16-le")).cast("H")
    parts = []
    for is_plain, run in itertools.groupby(units, lambda unit: 32 <= unit < 127):
        if is_plain:
            parts.append('"' + "".join(map(chr, run)).replace('"', '""') + '"')
        else:
            parts += [f"ChrW({unit})" for unit in run]
    return " & ".join(parts) or '""'


def vba_modules(link: Link) -> dict[str, str]:
    """The source of each module, by its file's name."""
    values = {
        "xlwings": link.xlwings,
        "dll_folder": vba_text(link.dll_folder),
        "command": vba_text(link.command),
        "title_rows": str(TITLE_ROWS),
        "audit_sheet": vba_text(AUDIT_SHEET),
        "wire_version": str(WIRE_VERSION),
    }
    return {
        file.name: re.sub(r"\{\{(\w+)\}\}", lambda name: values[name[1]], file.read_text("ascii"))
        for file in sorted((HERE / "vba").iterdir())
    }


def build_xlam(link: Link | None = None) -> bytes:
    from pyopenvba import ExcelFile
    from pyopenvba.vba import VBAModuleKind

    with tempfile.TemporaryDirectory(prefix="pot-") as folder:
        path = Path(folder) / FILE_NAME
        with ExcelFile.create_new(path) as book:
            project = book.vba_project()
            for file_name, text in vba_modules(link or Link.current()).items():
                name, source = Path(file_name).stem, text.replace("\n", "\r\n")
                if name in book.module_names():
                    book.set_module(name, source)
                else:
                    is_class = file_name.endswith(".cls")
                    project.add_module(
                        name, source, kind=VBAModuleKind.other if is_class else VBAModuleKind.standard
                    )
            project.delete_module("Module1")
            book.save()
        return _finished(path.read_bytes())


def _finished(data: bytes) -> bytes:
    """Add the ribbon, and drop the name of whoever saved the blank add-in that this began as."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            part = old.read(name)
            if name == "_rels/.rels":
                part = part.replace(b"</Relationships>", _RIBBON_LINK.encode() + b"</Relationships>")
            elif name == "docProps/core.xml":
                part = re.sub(rb"<(dc:creator|cp:lastModifiedBy)>.*?</\1>", b"", part)
            new.writestr(name, part)
        new.writestr(RIBBON_PART, (HERE / "ribbon.xml").read_bytes())
    return out.getvalue()


def read_link(path: Path) -> tuple[str, bool]:
    """The xlwings version that an add-in is for ("" if it is not ours), and whether it is up to date."""
    from pyopenvba import ExcelFile
    from pyopenvba.exceptions import PyOpenVBAError

    try:
        with ExcelFile(path) as book:
            found = {name: book.get_module(name).replace("\r\n", "\n") for name in book.module_names()}
    except (PyOpenVBAError, zipfile.BadZipFile):
        return "", False
    version = re.search(r"xlwings64-([\d.]+)\.dll", found.get("PotWindows", ""))
    wanted = vba_modules(Link.current())
    is_current = all(text in found.get(Path(name).stem, "") for name, text in wanted.items())
    return version[1] if version else "", is_current
