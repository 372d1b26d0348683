"""What the commands over folders of workbooks share: their options, a progress bar and their lines."""

from __future__ import annotations

import glob
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def add_workbooks(parser: ArgumentParser, out_help: str) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="Workbooks, or folders of them.")
    add("--out", type=Path, metavar="DIR", help=out_help)
    add("--in-place", action="store_true", help="Save over each workbook.")
    add("--jobs", type=int, default=1, metavar="N", help="How many workbooks to work on at once. Default: 1.")


def workbooks(given: Namespace) -> list[Path]:
    """The paths that were named. The shells of Windows leave `*.xlsx` for the command to expand."""
    return [found for path in given.paths for found in (expanded(path) if os.name == "nt" else [path])]


def expanded(path: Path) -> list[Path]:
    """A pattern that matches nothing stays, to be reported as missing."""
    path = path.expanduser()
    pattern = str(path).replace("[", "[[]")
    return sorted(map(Path, glob.glob(pattern, recursive=True))) or [path]  # noqa: PTH207


def with_progress(results: Iterable[T], total: int) -> Iterator[T]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield from results
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as progress:
        yield from progress.track(results, total, description="Workbooks")


def inert(text: str) -> str:
    """Text from a workbook, without the characters that could restyle a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text)


def item(heading: str, *details: str) -> str:
    return inert("\n    ".join([heading.rstrip(), *filter(None, details)]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
