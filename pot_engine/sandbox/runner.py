"""`Sandbox` takes a program through the three walls, and keeps a worker warm between programs."""

from __future__ import annotations

import ast
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Self

from pot_engine.errors import PotError
from pot_engine.runtime.data import Table, fold
from pot_engine.runtime.graph import Failure, Graph
from pot_engine.runtime.reply import decode_reply
from pot_engine.runtime.wire import ColumnTest, encode_request
from pot_engine.sandbox import gate
from pot_engine.sandbox.child import protocol
from pot_engine.sandbox.image import Progress, find_image
from pot_engine.sandbox.limits import Limits
from pot_engine.sandbox.trim import trim_heap
from pot_engine.sandbox.worker import DamagedImage, Worker
from pot_engine.settings import Settings

# A table with more cells than this is first sent with only the columns that the program names.
SENT_WHOLE_CELLS = 2000
_LARGE_REQUEST = 100_000
_READING_LABELS = frozenset({"row", "cell", "label"})


class Sandbox:
    """Runs programs, one at a time, from any thread. Close it, or use it in a `with` block.

    `progress` is told of the one-time build of the guest. By default, that goes to standard error.
    """

    def __init__(self, settings: Settings, progress: Progress | None = None) -> None:
        self._settings = settings
        self.precision = settings.precision
        self._progress = progress
        self._lock = threading.Lock()
        self._worker: Worker | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        """Let the worker warm up in the background. Only a first build of the guest is waited for.

        This is never required, and a fault is left for `run` to report.
        """
        if self._lock.acquire(blocking=False):  # Otherwise another thread is already using a worker.
            try:
                with suppress(PotError, OSError):
                    self._current_worker()
            finally:
                self._lock.release()

    def run(self, program: str, tables: Sequence[Table] = (), today: date | None = None) -> Graph | Failure:
        """Run a program on the tables. Whatever it does, the outcome is returned, not raised."""
        with self._lock:
            tree = gate.check(program, self._settings.allowed_modules)
            if isinstance(tree, Failure):
                return tree
            day = today or date.today()
            for columns in _guess_columns(tree, tables):
                outcome = self._attempt(program, tables, day, columns)
                if not (isinstance(outcome, Failure) and outcome.kind == "unsent"):
                    return outcome
            return self._attempt(program, tables, day, None)

    def close(self) -> None:
        """Stop the worker, once any run in progress has ended. A later `run` starts another."""
        with self._lock:
            if self._worker:
                self._worker.stop()

    def _attempt(
        self, program: str, tables: Sequence[Table], today: date, columns: ColumnTest | None
    ) -> Graph | Failure:
        settings = self._settings
        request = encode_request(
            program,
            tables,
            today=today,
            precision=settings.precision,
            modules=settings.allowed_modules,
            columns=columns,
        )
        if len(request) > _LARGE_REQUEST:
            trim_heap()  # The worker is about to need the room.
        limits = Limits.allowing(settings, sum(map(len, tables)), len(request))
        try:
            status, reply = self._send(request, limits)
        except TimeoutError:
            return Failure("time", "The sandbox did not answer in time, and was stopped. Ask again.")
        except DamagedImage:
            return Failure("sandbox", f"The sandbox will not load. Delete {settings.cache}, then ask again.")
        except OSError as error:
            return Failure("sandbox", f"The sandbox's process stopped ({error}). Ask again.")
        except PotError as error:
            return Failure("sandbox", str(error))
        return decode_reply(reply, tables) if status == protocol.REPLIED else limits.failure(status)

    def _send(self, request: str, limits: Limits) -> tuple[int, str]:
        """A program has no effects, so it is safe to run again when its worker is lost."""
        try:
            return self._run_on_sound_image(request, limits)
        except TimeoutError:
            raise
        except OSError:
            return self._run_on_sound_image(request, limits)

    def _run_on_sound_image(self, request: str, limits: Limits) -> tuple[int, str]:
        worker = self._current_worker()
        try:
            return worker.run(request, limits)
        except DamagedImage:
            return self._current_worker(refused=worker.image_identity).run(request, limits)

    def _current_worker(self, refused: tuple[int, ...] = ()) -> Worker:
        if not (self._worker and self._worker.usable):
            self._worker = Worker(find_image(self._settings, self._progress, refused))
        return self._worker


def _guess_columns(tree: ast.Module, tables: Sequence[Table]) -> Iterator[ColumnTest]:
    """Ever wider guesses at what a program reads. A wrong one costs another run, never a wrong answer."""
    small = [len(table) * len(table.columns) <= SENT_WHOLE_CELLS for table in tables]
    if all(small):
        return
    nodes = list(ast.walk(tree))
    constants = (node.value for node in nodes if isinstance(node, ast.Constant))
    strings = {fold(value) for value in constants if isinstance(value, str)}

    def is_named(table: int, index: int | None) -> bool:
        if small[table] or index is None:
            return small[table]
        column = tables[table].columns[index]
        return not strings.isdisjoint(map(fold, (column.name, *column.parts)))

    if _READING_LABELS.isdisjoint(node.attr for node in nodes if isinstance(node, ast.Attribute)):
        yield is_named
    # A message about a faulty cell needs the labels too.
    yield lambda table, index: index == tables[table].label_column or is_named(table, index)
