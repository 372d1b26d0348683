"""What one run notices while its program computes, and the signal that ends a run early."""

from __future__ import annotations

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import date
from decimal import Context
from typing import TYPE_CHECKING

from pot_engine.runtime.data import Table

if TYPE_CHECKING:
    from pot_engine.runtime.traced import Traced

MAX_CONDITIONS = 12
MAX_NOTES = 8
MAX_WATCHED = 5000


class Stop(BaseException):
    """Ends the run with a `Failure` of this `kind`.

    It is no `Exception`, so a program's `except` cannot turn a missing figure into a zero.
    """

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message


@dataclass
class Recorder:
    """`settling` is the context, ten digits short of full precision, that comparisons round to."""

    tables: Sequence[Table]
    today: date
    settling: Context
    branched: bool = False
    conditions: list[Traced] = field(default_factory=list)
    watched: list[Traced] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def branch(self, condition: Traced | None = None) -> None:
        """Cells have steered plain Python, where the graph cannot follow."""
        self.branched = True
        if condition is not None and len(self.conditions) < MAX_CONDITIONS:
            self.conditions.append(condition)

    def watch(self, node: Traced) -> None:
        """Python can use text or a date unseen. One that is missing from the result was so used."""
        if len(self.watched) < MAX_WATCHED:
            self.watched.append(node)
        else:
            self.branched = True

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < MAX_NOTES:
            self.notes.append(text)


RECORDER: ContextVar[Recorder] = ContextVar("recorder")
