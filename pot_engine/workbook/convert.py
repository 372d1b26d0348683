"""Has LibreOffice turn .ods and .xlsb files into .xlsx.

The libraries that read these formats blank error cells or drop number formats, and either can
turn into a wrong answer.
"""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from pot_engine.workbook.limits import CONVERT_SECONDS, UnreadableError

_PLACES = (
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
)


def to_xlsx(data: bytes, suffix: str) -> bytes:
    program = next(filter(None, map(shutil.which, _PLACES)), None)
    if program is None:
        raise UnreadableError(f"{suffix} files need LibreOffice, which is not installed. Save it as .xlsx.")
    with tempfile.TemporaryDirectory(prefix="pot-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / f"book{suffix}").write_bytes(data)
        # A new profile runs no macros, and leaves a LibreOffice that the user has open alone.
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        _run([program, profile, "--headless", "--convert-to", "xlsx", f"book{suffix}"], folder)
        if not (folder / "book.xlsx").exists():
            raise UnreadableError("LibreOffice could not convert it. Open it and save it as .xlsx.")
        return (folder / "book.xlsx").read_bytes()


def _run(command: list[str], folder: Path) -> None:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    ) as process:
        try:
            process.wait(CONVERT_SECONDS)
        except subprocess.TimeoutExpired:
            raise UnreadableError(
                "LibreOffice took too long over it. Open it and save it as .xlsx."
            ) from None
        finally:
            if process.poll() is None:
                _stop(process.pid)


def _stop(launcher: int) -> None:
    """The command is only a launcher, so its children must go too."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(launcher)], capture_output=True, check=False)
    else:
        os.killpg(launcher, signal.SIGKILL)
