"""The worker process: run each request in a fresh instance of the guest.

Three threads share the work. The main one reads requests, and ends the process the moment its input
closes, which it does however the host dies. A second runs the guest, and a third watches its deadline.
"""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING

from . import machine, protocol

if TYPE_CHECKING:
    from wasmtime import Engine, Store
    from wasmtime.component import Component, Func

Request = tuple[float, int, bytes]

TICK_SECONDS = 0.02
TRAPS = {
    "wasm trap: interrupt": protocol.OUT_OF_TIME,
    "call stack exhausted": protocol.OUT_OF_STACK,
    # CPython's own stack is at the bottom of the guest's memory, so an overflow falls off its edge.
    "out of bounds memory access": protocol.OUT_OF_STACK,
    # The request or the reply did not fit. Any other lack of memory is Python's own MemoryError.
    "beyond end of memory": protocol.OUT_OF_MEMORY,
    "panic_on_null": protocol.OUT_OF_MEMORY,
    "alloc_error": protocol.OUT_OF_MEMORY,
}


class Deadline:
    """Interrupts the guest once it has used its CPU time, so a busy machine fails no honest program."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._changed = threading.Condition()
        self._ends: float | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def start(self, store: Store, seconds: float) -> None:
        with self._changed:
            store.set_epoch_deadline(1)
            self._ends = time.process_time() + seconds
            self._changed.notify()

    def cancel(self) -> None:
        with self._changed:
            self._ends = None

    def _watch(self) -> None:
        with self._changed:
            while True:
                self._changed.wait(None if self._ends is None else TICK_SECONDS)
                if self._ends is not None and time.process_time() > self._ends:
                    self._engine.increment_epoch()


class Guest:
    """The loaded image, from which instances are made."""

    def __init__(self, engine: Engine, component: Component) -> None:
        from wasmtime.component import Linker

        self._engine = engine
        self._component = component
        self._linker = Linker(engine)  # Nothing is ever defined in it.
        self._deadline = Deadline(engine)

    def serve(self, requests: SimpleQueue[Request]) -> None:
        """An instance is made before its request comes, and freed after its response has gone.

        Freeing one copies the image's pages for the next. Many workers are asked only once, so the
        first instance is not freed until there is a second request.
        """
        with self._instance() as (store, run):
            _respond(*self._call(store, run, *requests.get()))
            second = requests.get()
        with self._instance() as (store, run):
            _respond(*self._call(store, run, *second))
        del second
        while True:
            with self._instance() as (store, run):
                _respond(*self._call(store, run, *requests.get()))

    @contextmanager
    def _instance(self) -> Iterator[tuple[Store, Func]]:
        from wasmtime import Store

        with Store(self._engine) as store:
            store.set_epoch_deadline(1)
            run = self._linker.instantiate(store, self._component).get_func(store, "run")
            assert run is not None
            yield store, run

    def _call(self, store: Store, run: Func, seconds: float, memory: int, text: bytes) -> tuple[int, bytes]:
        from wasmtime import Trap, WasmtimeError

        store.set_limits(memory_size=memory)
        self._deadline.start(store, seconds)
        try:
            reply: bytes = run(store, text.decode()).encode()
        except (Trap, WasmtimeError) as trap:
            report = str(trap)
            return next((status for sign, status in TRAPS.items() if sign in report), protocol.TRAPPED), b""
        finally:
            self._deadline.cancel()
        if len(reply) > protocol.MAX_REPLY_BYTES:
            return protocol.TOO_LARGE, b""
        return protocol.REPLIED, reply


def main(image: str) -> None:
    requests: SimpleQueue[Request] = SimpleQueue()
    threading.excepthook = _crash
    guest = _load(Path(image))
    _respond(protocol.READY if guest else protocol.DAMAGED)
    if guest:
        threading.stack_size(machine.WASM_STACK_BYTES + 4 * 2**20)
        threading.Thread(target=guest.serve, args=(requests,), daemon=True).start()
        read = sys.stdin.buffer.read
        while len(header := read(protocol.REQUEST.size)) == protocol.REQUEST.size:
            seconds, memory, length = protocol.REQUEST.unpack(header)
            requests.put((seconds, memory, read(length)))
    os._exit(0)


def _load(image: Path) -> Guest | None:
    """The checksum is worked out while wasmtime is imported: each takes much of the start-up."""
    intact: SimpleQueue[bool] = SimpleQueue()
    threading.Thread(target=lambda: intact.put(machine.is_intact(image))).start()
    from wasmtime import WasmtimeError

    engine = machine.new_engine()
    try:
        return Guest(engine, machine.load(engine, image)) if intact.get() else None
    except (WasmtimeError, OSError):
        return None  # It was compiled for another CPU, or has just been removed.


def _respond(status: int, text: bytes = b"") -> None:
    sys.stdout.buffer.write(protocol.RESPONSE.pack(status, len(text)) + text)
    sys.stdout.buffer.flush()


def _crash(failure: threading.ExceptHookArgs) -> None:
    """A worker that has lost a thread would hang. End it, and the host starts another."""
    print(repr(failure.exc_value), file=sys.stderr, flush=True)
    os._exit(1)
