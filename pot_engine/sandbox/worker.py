"""The third wall, seen from the host: a subprocess that runs requests and can always be killed."""

from __future__ import annotations

import os
import subprocess
import weakref
from contextlib import suppress
from pathlib import Path

from pot_engine.sandbox.child import protocol
from pot_engine.sandbox.image import identity
from pot_engine.sandbox.limits import Limits
from pot_engine.sandbox.spawn import last_line, spawn
from pot_engine.sandbox.waiting import Waiter

START_SECONDS = 120


class DamagedImage(Exception):
    """The worker would not load its image."""


class Worker:
    """One subprocess. After any exception from `run` it is dead, and a new one must take its place."""

    def __init__(self, image: Path) -> None:
        self.image_identity = identity(image)
        self._process = spawn("serve", image, ["wasmtime"])
        self._owner = os.getpid()
        self._ready = False
        self._waiter = Waiter()
        self.stop = weakref.finalize(self, _stop, self._process, self._owner, self._waiter)

    @property
    def usable(self) -> bool:
        """A forked host must not share its parent's pipes: each could read the other's answer."""
        return self.stop.alive and self._owner == os.getpid()

    def run(self, request: str, limits: Limits) -> tuple[int, str]:
        """The worker's status and the guest's reply.

        Raises `DamagedImage`, `TimeoutError` at the wall-clock limit, and `OSError` if the worker dies.
        """
        try:
            if not self._ready and self._waiter.wait_for(self._receive, START_SECONDS)[0] != protocol.READY:
                raise DamagedImage
            self._ready = True
            return self._waiter.wait_for(lambda: self._exchange(request, limits), limits.wall_seconds)
        except BaseException:
            # Ctrl-C too: a response that came later would be taken for the next program's.
            self.stop()
            raise

    def _exchange(self, request: str, limits: Limits) -> tuple[int, str]:
        assert self._process.stdin is not None
        text = request.encode(errors="replace")
        self._process.stdin.write(protocol.REQUEST.pack(limits.seconds, limits.memory, len(text)))
        self._process.stdin.write(text)
        self._process.stdin.flush()
        return self._receive()

    def _receive(self) -> tuple[int, str]:
        status, length = protocol.RESPONSE.unpack(self._read(protocol.RESPONSE.size))
        if length > protocol.MAX_REPLY_BYTES:
            raise ChildProcessError("it sent more than a reply may hold")
        return status, self._read(length).decode(errors="replace")

    def _read(self, length: int) -> bytes:
        assert self._process.stdout is not None and self._process.stderr is not None
        data = self._process.stdout.read(length)
        if len(data) < length:
            complaint = last_line(self._process.stderr.read(2**16))
            raise ChildProcessError(complaint or f"exit code {self._process.wait()}")
        return data


def _stop(process: subprocess.Popen[bytes], owner: int, waiter: Waiter) -> None:
    if owner != os.getpid():
        return
    waiter.close()
    process.kill()
    process.wait()
    for stream in (process.stdin, process.stdout, process.stderr):
        assert stream is not None
        with suppress(OSError):
            stream.close()
