"""Do something that may block on a pipe, but give up with `TimeoutError`, and heed Ctrl-C.

Windows has no timeout on pipes and does not interrupt a wait, hence a thread and short waits. The
caller frees a thread that is stuck by killing the process at the other end.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

T = TypeVar("T")

WAIT_SECONDS = 0.1


class Waiter:
    """One thread for many waits, since starting a thread takes as long as a short program runs."""

    def __init__(self) -> None:
        self._errands: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        threading.Thread(target=self._serve, daemon=True).start()

    def wait_for(self, action: Callable[[], T], seconds: float) -> T:
        outcome: SimpleQueue[tuple[T] | Exception] = SimpleQueue()

        def act() -> None:
            try:
                outcome.put((action(),))
            except Exception as error:
                outcome.put(error)

        self._errands.put(act)
        # Waits are counted, not timed, so that a laptop's sleep does not use up the limit.
        for _ in range(math.ceil(seconds / WAIT_SECONDS)):
            with suppress(Empty):
                done = outcome.get(timeout=WAIT_SECONDS)
                if isinstance(done, Exception):
                    raise done
                return done[0]
        raise TimeoutError("it did not answer in time")

    def close(self) -> None:
        self._errands.put(None)

    def _serve(self) -> None:
        while errand := self._errands.get():
            errand()
            del errand  # It holds the request, and the worker that must be free to be collected.


def wait_for(action: Callable[[], T], seconds: float) -> T:
    with closing(Waiter()) as waiter:
        return waiter.wait_for(action, seconds)
