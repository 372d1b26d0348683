"""What the commands over folders of workbooks share: their options, a progress bar and their lines."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, TypeVar

import typer

T = TypeVar("T")

PathsArgument = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Workbooks, or folders of them.")
]
InPlaceOption = Annotated[bool, typer.Option("--in-place", help="Save over each workbook.")]
JobsOption = Annotated[int, typer.Option("--jobs", help="How many workbooks to work on at once.")]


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
