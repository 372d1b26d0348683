"""Install, remove and check the extension, through LibreOffice's own `unopkg`."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pot_addin.calc.build import FILE_NAME, IDENTIFIER, build_oxt, extension_version
from pot_addin.health import Diagnosis
from pot_engine.host import PotError

_PLACES = (
    "unopkg",
    "/Applications/LibreOffice.app/Contents/MacOS/unopkg",
    r"C:\Program Files\LibreOffice\program\unopkg.com",
)
_SECONDS = 180


def find_unopkg() -> str | None:
    # Windows would look in the current folder first, which may be a received workbook's.
    found = (shutil.which(place) for place in (_PLACES[1:] if sys.platform == "win32" else _PLACES))
    return next((path for path in found if path and Path(path).is_absolute()), None)


def is_for_everyone() -> bool:
    """unopkg lets root install only for all users."""
    return sys.platform != "win32" and os.geteuid() == 0


def install() -> str:
    with tempfile.TemporaryDirectory(prefix="pot-") as folder:
        extension = Path(folder) / FILE_NAME
        extension.write_bytes(build_oxt())
        done = _unopkg("add", "--force", str(extension))
    if done.returncode:
        raise PotError(
            f"LibreOffice did not take the extension: {_cause(done)} Close LibreOffice, and on Linux "
            "install its Python support (python3-uno or libreoffice-pyuno). Then try again."
        )
    whose = " for every user, as this is root" * is_for_everyone()
    return f"Calc: installed{whose}. Restart LibreOffice. {_how_to_start()}".strip()


def remove() -> str:
    if installed_version() is None:
        return "Calc: not installed."
    if (done := _unopkg("remove", IDENTIFIER)).returncode:
        raise PotError(f"LibreOffice did not remove the extension: {_cause(done)} Close it, then try again.")
    return "Calc: removed."


def installed_version() -> str | None:
    version = re.search(r"Version: (\S+)", _unopkg("list", IDENTIFIER).stdout)
    return version[1] if version else None


def diagnose() -> Diagnosis:
    if find_unopkg() is None:
        return Diagnosis("Calc", "note", "LibreOffice is not installed.")
    version = installed_version()
    if version is None:
        return Diagnosis("Calc", "note", "The extension is not installed.", "pot addin install")
    if version != extension_version():
        return Diagnosis(
            "Calc", "problem", "The extension is for another release or Python.", "pot addin install"
        )
    return Diagnosis("Calc", "ok", "The extension is installed, and points at this Python.", _how_to_start())


def _how_to_start() -> str:
    """Linux's LibreOffice takes the first python3 on PATH for its own, and another has no UNO."""
    if sys.platform != "linux" or shutil.which("python3") in (None, "/usr/bin/python3", "/bin/python3"):
        return ""
    return "Start it from the desktop's menu, or in this shell as: PATH=/usr/bin:$PATH soffice"


def _unopkg(action: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [find_unopkg() or "", action, *["--shared"] * is_for_everyone(), *arguments]
    environment = dict(os.environ)
    if sys.platform == "linux":  # See `_how_to_start`.
        environment["PATH"] = f"/usr/bin:{environment.get('PATH', os.defpath)}"
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_SECONDS,
            check=False,
            env=environment,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PotError(f"LibreOffice's unopkg did not run: {error}") from None


def _cause(done: subprocess.CompletedProcess[str]) -> str:
    return " ".join((done.stderr or done.stdout).split())[:300].rstrip(".") + "."
