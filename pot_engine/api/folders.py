"""Working through files and folders of workbooks, in this process or in several.

Results come in the order of the files, and only a few files are ever in hand, so that memory does
not grow with their number. One bad file costs only its own result.
"""

from __future__ import annotations

import atexit
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from pot_engine.api.desk import Desk
from pot_engine.errors import PotError
from pot_engine.settings import Settings

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

WORKBOOKS = (".xlsx", ".xlsm")
_MOST_JOBS = 61  # Windows allows no more.


@dataclass(frozen=True)
class Task:
    """`target` is None where nothing is to be written."""

    source: Path
    target: Path | None

    def make_folder(self) -> Path:
        assert self.target is not None
        try:
            self.target.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise PotError(f"Cannot make the folder {self.target.parent}: {error.strerror}.") from None
        return self.target

    @property
    def journal_name(self) -> str:
        return os.path.realpath(self.target or self.source)


@dataclass(frozen=True)
class Work(Generic[T]):
    """What to do with each file, and its result if that fails. Both must be picklable."""

    do: Callable[[Desk, Task], T]
    failed: Callable[[str, str], T]

    def __call__(self, desk: Desk, task: Task) -> T:
        try:
            return self.do(desk, task)
        except PotError as error:
            return self.failed(str(task.source), str(error))
        except Exception as error:
            if os.environ.get("POT_TRACEBACK"):
                raise
            return self.failed(str(task.source), f"pot-ask failed on it: {type(error).__name__}: {error}")


def find_tasks(
    paths: Paths, out: Path | None, in_place: bool, suffixes: Sequence[str] = WORKBOOKS
) -> list[Task]:
    """Folders are searched to any depth, and keep their structure under `out`."""
    given = [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
    tasks: dict[str, Task] = {}
    targets: dict[str, Path] = {}
    for path in given:
        found = _files(path, out, suffixes) if path.is_dir() else [(path, Path(path.name))]
        for source, relative in found:
            task = Task(source, out / relative if out else source if in_place else None)
            if tasks.setdefault(os.path.realpath(source), task) is task and out:
                rival = targets.setdefault(str(task.target).casefold(), source)
                if rival is not source:
                    raise PotError(
                        f"{rival} and {source} would both be saved as {task.target}. Run them apart."
                    )
    if not tasks:
        raise PotError(f"There is no workbook in {', '.join(map(str, given)) or 'the list of paths'}.")
    for task in tasks.values() if out else ():
        if task.journal_name in tasks:
            raise PotError(f"{task.target} is one of the inputs. Choose another folder, or use --in-place.")
    return list(tasks.values())


def _files(folder: Path, out: Path | None, suffixes: Sequence[str]) -> Iterator[tuple[Path, Path]]:
    """Leaves out hidden folders, the lock files of open workbooks, and an output folder within."""
    results = os.path.realpath(out) if out else None
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            name for name in folders if name[0] != "." and os.path.realpath(Path(parent, name)) != results
        )
        for name in sorted(names):
            if name.lower().endswith(tuple(suffixes)) and not name.startswith(("~$", ".")):
                yield Path(parent, name), Path(parent, name).relative_to(folder)


def work_through(tasks: Sequence[Task], work: Work[T], settings: Settings, jobs: int) -> Iterator[T]:
    if not isinstance(jobs, int) or jobs < 1:
        raise PotError(f"The number of jobs must be 1 or more, not {jobs!r}.")
    jobs = min(jobs, len(tasks), _MOST_JOBS)
    if jobs > 1:
        shares = {name: getattr(settings, name) // jobs for name in ("max_requests", "max_tokens")}
        yield from _in_processes(deque(tasks), work, replace(settings, **shares), jobs)
        return
    with Desk(settings) as desk:
        for task in tasks:
            yield work(desk, task)


def _in_processes(waiting: deque[Task], work: Work[T], settings: Settings, jobs: int) -> Iterator[T]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    # If a process dies, the files then in hand are reported, and a new pool takes the rest.
    while waiting:
        pool = ProcessPoolExecutor(jobs, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN))
        running: deque[tuple[Task, Future[T]]] = deque()
        is_broken = False
        try:
            while running or (waiting and not is_broken):
                try:
                    while waiting and len(running) < 2 * jobs and not is_broken:
                        running.append((waiting[0], pool.submit(_in_process, work, waiting[0], settings)))
                        waiting.popleft()
                except BrokenProcessPool:
                    is_broken = True
                    continue
                task, future = running.popleft()
                try:
                    yield future.result()
                except BrokenProcessPool:
                    is_broken = True
                    yield work.failed(str(task.source), "Its process stopped. Run it again, with one job.")
        finally:
            pool.shutdown(cancel_futures=True)


def _in_process(work: Work[T], task: Task, settings: Settings) -> T:
    return work(_desk_of_process(settings), task)


@cache
def _desk_of_process(settings: Settings) -> Desk:
    desk = Desk(settings)
    atexit.register(desk.close)
    return desk
