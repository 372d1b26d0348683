"""The pipe to the engine. Which Python runs it was fixed when the extension was built."""

from __future__ import annotations

import json
import os
import subprocess
import threading
import time
from pathlib import Path
from typing import Any

CONFIG = json.loads(Path(__file__).with_name("link.json").read_text("utf-8"))
_SECONDS_BETWEEN_STARTS = 10


class Link:
    """Starts the engine on first use, and again if it has died. It ends when LibreOffice does."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._failed_at: float | None = None

    def exchange(self, message: list[Any]) -> list[Any]:
        with self._lock:
            process = self._running()
            assert process.stdin and process.stdout
            try:
                process.stdin.write(json.dumps(message).encode() + b"\n")
                process.stdin.flush()
                return list(json.loads(process.stdout.readline()))
            except (OSError, ValueError):
                process.kill()
                process.wait()
                self._failed_at = time.monotonic()
                raise OSError(f"The engine stopped. Its Python is {CONFIG['python']}.") from None

    def _running(self) -> subprocess.Popen[bytes]:
        if self._process and self._process.poll() is None:
            return self._process
        # If Python cannot start, a sheet of formulas must not try again for each cell.
        if self._failed_at and time.monotonic() - self._failed_at < _SECONDS_BETWEEN_STARTS:
            raise OSError(f"The engine stopped. Its Python is {CONFIG['python']}.")
        # LibreOffice's current folder may be a received workbook's, and its variables are for its own Python.
        self._process = subprocess.Popen(
            [CONFIG["python"], "-E", "-P", "-m", "pot_addin.calc.server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=Path(CONFIG["python"]).parent,
            env={name: value for name, value in os.environ.items() if not name.startswith("PYTHON")},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        return self._process
