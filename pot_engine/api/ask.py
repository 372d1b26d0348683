"""`pot_engine.ask`."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pot_engine.api.desk import Desk, checked_settings
from pot_engine.api.sources import Selection
from pot_engine.errors import PotError
from pot_engine.explain.answer import Answer
from pot_engine.settings import Settings

if TYPE_CHECKING:
    import pandas


class _IdleDesk:
    """Keeps the last desk between calls, so that only the first question waits for a worker."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: tuple[int, Desk] | None = None
        atexit.register(self._swap, None)

    def _swap(self, desk: Desk | None, keep: Settings | None = None) -> Desk | None:
        """Leave `desk`. The one found is given back if it has the settings to `keep`, else closed."""
        with self._lock:
            found, self._idle = self._idle, None if desk is None else (os.getpid(), desk)
        # After a fork, the worker is still the parent's.
        if found is None or found[0] != os.getpid():
            return None
        if found[1].engine.settings == keep:
            return found[1]
        found[1].close()
        return None

    @contextmanager
    def borrow(self, settings: Settings | None) -> Iterator[Desk]:
        settings = checked_settings(settings)
        desk = self._swap(None, settings) or Desk(settings)
        desk.engine.begin_run()
        try:
            yield desk
        finally:
            self._swap(desk)


borrow_desk = _IdleDesk().borrow


def ask(
    source: str | os.PathLike[str] | pandas.DataFrame | Sequence[Sequence[Any]] | None,
    question: str,
    *,
    sheet: str | None = None,
    range: str | Sequence[str] | None = None,
    settings: Settings | None = None,
) -> Answer:
    """Answer a question about a workbook or CSV file, a frame or rows, or a word problem with no source.

    Look at the answer's `status`: a refusal is returned, not raised. `PotError` is raised only for
    a bad call or a source that cannot be read. Without `settings`, the user's own apply.
    """
    if not isinstance(question, str) or not question.strip():
        raise PotError("The question must be some text, such as: total revenue in 2024")
    ranges = () if range is None else tuple(range) if isinstance(range, list | tuple) else (range,)
    texts = tuple(text for text in ranges if isinstance(text, str))
    if len(texts) != len(ranges) or not isinstance(sheet, str | None):
        raise PotError('A sheet and a range are given as text, such as sheet="P&L", range="A1:D36".')
    with borrow_desk(settings) as desk:
        return desk.ask(source, question, Selection(sheet, texts)).answer
