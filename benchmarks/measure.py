"""Time whole processes side by side."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import psutil

_SAMPLE_SECONDS = 0.02


@dataclass(frozen=True)
class Command:
    """Arguments for Python. `is_right` judges what it prints, so that no wrong answer is ever timed."""

    arguments: tuple[object, ...]
    is_right: Callable[[str], bool] = lambda _: True

    @property
    def line(self) -> list[str]:
        return [sys.executable, *map(str, self.arguments)]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def compare(commands: Sequence[Command], repeats: int) -> list[Cost]:
    """The median time and peak memory of each command. They take turns, so that a slow spell hits all.

    Watching memory takes time, so it has a run of its own, which also warms the disk's cache.
    """
    peaks = [_peak_megabytes(command) for command in commands]
    rounds = [[_seconds(command) for command in commands] for _ in range(repeats)]
    times = zip(*rounds, strict=True)
    return [Cost(statistics.median(each), peak) for each, peak in zip(times, peaks, strict=True)]


def _seconds(command: Command) -> float:
    start = time.perf_counter()
    done = subprocess.run(command.line, stdout=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    _verify(command, done.returncode, done.stdout)
    return seconds


def _peak_megabytes(command: Command) -> float:
    peak = 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(command.line, stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, megabytes(process))
            time.sleep(_SAMPLE_SECONDS)
        output.seek(0)
        _verify(command, process.returncode, output.read())
    return peak


def megabytes(process: psutil.Process) -> float:
    """The resident memory of a process and of all that it started."""
    return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 1e6


def _verify(command: Command, code: int, output: bytes) -> None:
    text = output.decode(errors="replace")
    if code or not command.is_right(text):
        sys.exit(f"{' '.join(command.line)} exited with {code}, and printed:\n{text[:2000]}")
