"""An engine that checks answers from a process of its own.

V8 aborts the whole process where it cannot start, and a spreadsheet engine can run for minutes.
Neither may take a recomputation with it, so each is started on first use, reused, and killed at a
time limit.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from pot_engine.errors import PotError
from pot_engine.sandbox.spawn import KEPT_VARIABLES, tool_folder
from pot_engine.sandbox.waiting import wait_for

CHILD = Path(__file__).absolute().with_name("child.py")
_START_SECONDS = 60


class NotRun(Exception):
    """A check could not be made. The message says why."""


class Engine:
    """`role` names a function of `child.py`, `package` what it imports, and `title` is for messages."""

    def __init__(self, role: str, package: str, title: str, seconds: float) -> None:
        self._role, self._package, self._title, self._seconds = role, package, title, seconds
        self._process: subprocess.Popen[bytes] | None = None
        self._cannot_start = False

    def ask(self, request: object) -> Any:
        """The engine's reply, or `NotRun`. After a crash or a time-out, the next request starts it again."""
        try:
            process = self._process or self._start()
            line = json.dumps(request).encode() + b"\n"
            return wait_for(lambda: _exchange(process, line), self._seconds)
        except BaseException as error:
            # Ctrl-C too: a reply that came later would be taken for the next request's.
            self.stop()
            if isinstance(error, TimeoutError):
                raise NotRun(f"{self._title} did not finish in {self._seconds:g} seconds.") from None
            if isinstance(error, OSError | ValueError):
                raise NotRun(f"{self._title} stopped before it finished.") from None
            raise

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()
            for stream in filter(None, (process.stdin, process.stdout)):
                with suppress(OSError):
                    stream.close()

    def _start(self) -> subprocess.Popen[bytes]:
        if not self._cannot_start:
            with suppress(OSError, ValueError, PotError):
                process = self._process = subprocess.Popen(
                    [sys.executable, "-I", "-S", str(CHILD), self._role, str(tool_folder(self._package))],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    cwd=CHILD.anchor if os.name == "posix" else CHILD.parent,
                    env={name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ},
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
                wait_for(lambda: _exchange(process, b""), _START_SECONDS)
                return process
        # Trying again for each of a thousand answers would only be slow.
        self._cannot_start = True
        raise NotRun(f"{self._title} does not start on this computer.")


def _exchange(process: subprocess.Popen[bytes], line: bytes) -> Any:
    assert process.stdin is not None and process.stdout is not None
    process.stdin.write(line)
    process.stdin.flush()
    return json.loads(process.stdout.readline())
