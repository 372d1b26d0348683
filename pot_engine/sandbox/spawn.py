"""Start a subprocess that knows nothing of the user: no keys, no current folder, no terminal."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterable
from importlib.machinery import PathFinder
from pathlib import Path

from pot_engine.errors import PotError

LAUNCHER = Path(__file__).absolute().parent / "child" / "launch.py"
# What an interpreter may need to find its own libraries, and wasmtime to pick its build on Windows.
KEPT_VARIABLES = (
    "DYLD_LIBRARY_PATH",
    "LD_LIBRARY_PATH",
    "PROCESSOR_ARCHITECTURE",
    "PROCESSOR_ARCHITEW6432",
    "SYSTEMROOT",
)


def tool_folder(package: str) -> Path:
    """Where a package is installed, found without importing it.

    The current folder is not searched: it may have come from a stranger, along with a workbook.
    """
    path = [
        entry
        for entry in sys.path
        if os.path.isabs(entry) and (entry.endswith("-packages") or not _is_current(entry))  # noqa: PTH117
    ]
    spec = PathFinder.find_spec(package, path)
    if spec is None or spec.origin is None:
        raise PotError(f"The sandbox needs the package {package}, which is missing. Install pot-ask again.")
    return Path(spec.origin).parent.parent


def _is_current(folder: str) -> bool:
    try:
        return Path(folder).samefile(os.curdir)
    except OSError:
        return False


def spawn(role: str, target: Path, tools: Iterable[str]) -> subprocess.Popen[bytes]:
    """Run `child.<role>.main(target)` with all three streams piped. It leaves when its input closes."""
    folders = dict.fromkeys(str(tool_folder(tool)) for tool in tools)
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-X", "utf8", str(LAUNCHER), role, str(target), *folders],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=LAUNCHER.anchor if os.name == "posix" else LAUNCHER.parent,
        env={name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ},
        # Away from the terminal, so that Ctrl-C is the host's to handle and Excel shows no window.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def last_line(output: bytes) -> str:
    """The line in which a subprocess that failed says why."""
    lines = output.decode(errors="replace").strip().splitlines()
    return lines[-1].strip().rstrip(".")[:300] if lines else ""
