"""Questions that wait for a model. A few go at a time, and the sheet is not held up for them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from queue import SimpleQueue

from pot_engine.solve.solution import Solution

_REQUESTS_AT_ONCE = 4

Work = Callable[[], Solution]


class Background:
    """Its threads are daemons, unlike an executor's, so that no slow request outlives the spreadsheet."""

    def __init__(self) -> None:
        self._plans: dict[Hashable, Future[Solution]] = {}
        self._spent: set[Hashable] = set()
        self._queue: SimpleQueue[tuple[Future[Solution], Work] | None] = SimpleQueue()
        self._threads = 0

    @property
    def waiting(self) -> int:
        return sum(not plan.done() for plan in self._plans.values())

    def __contains__(self, key: Hashable) -> bool:
        return key in self._plans

    def outcome(self, key: Hashable, work: Work, patience: float) -> Solution | None:
        """Start the work unless it was started before. None if it is not done within `patience` seconds."""
        if key not in self._plans:
            # Behind other requests there is no point in waiting: a hundred cells would each wait in turn.
            is_first = all(plan.done() for plan in reversed(self._plans.values()))
            self._plans[key] = Future()
            self._queue.put((self._plans[key], work))
            if self._threads < _REQUESTS_AT_ONCE:
                self._threads += 1
                threading.Thread(target=self._serve, daemon=True).start()
            wait([self._plans[key]], patience if is_first else 0)
        if not self._plans[key].done():
            return None
        self._spent.add(key)
        return self._plans[key].result()

    def forget(self) -> None:
        """Let finished work be done again. What no cell has shown yet is kept until next time."""
        self._plans = {key: plan for key, plan in self._plans.items() if key not in self._spent}
        self._spent = {key for key, plan in self._plans.items() if plan.done()}

    def close(self) -> None:
        """Questions that are still in the queue are never sent."""
        for plan in self._plans.values():
            plan.cancel()
        for _ in range(self._threads):
            self._queue.put(None)

    def _serve(self) -> None:
        for plan, work in iter(self._queue.get, None):
            if plan.set_running_or_notify_cancel():
                try:
                    plan.set_result(work())
                except Exception as error:
                    plan.set_exception(error)
