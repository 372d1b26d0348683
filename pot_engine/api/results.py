"""What a run gives for each cell, and for each file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pot_engine.errors import PotError
from pot_engine.explain.answer import Answer


@dataclass(frozen=True)
class CellResult:
    """`cell` is empty for a question from a list. `obstacle` says why its cells were not all written."""

    file: str
    cell: str
    answer: Answer
    obstacle: str = ""


@dataclass(frozen=True)
class FileResult:
    """`problem` says why the file could not be read or written."""

    file: str
    results: tuple[CellResult, ...] = ()
    problem: str = ""

    @classmethod
    def failed(cls, file: str, problem: str) -> FileResult:
        return cls(file, (), problem)

    def problems(self) -> list[str]:
        blocked = [f"{each.cell}: {each.obstacle}" for each in self.results if each.obstacle]
        return [self.problem] if self.problem else blocked


def raise_problems(problems: Sequence[tuple[str, str]]) -> None:
    if problems:
        more = f" There are {len(problems) - 1:,} more problems." if problems[1:] else ""
        raise PotError(f"{problems[0][0]}: {problems[0][1]}{more}")
