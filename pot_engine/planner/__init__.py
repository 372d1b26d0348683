"""From a question and its tables to program text. A planner never does the arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pot_engine.runtime.data import Table

# The note on a plan that holds only if the question can be about no other table.
SOLE_TABLE = "With no other table to mean, the question is taken to be about this one."


@dataclass(frozen=True, slots=True)
class Plan:
    """A program, with notes on how the question was read and which conventions apply."""

    program: str
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why there is no program, and what to type instead."""

    reason: str


class Planner(Protocol):
    def plan(self, question: str, tables: Sequence[Table]) -> Plan | Refusal:
        """Plan for `tables`, which the program sees as `tables`, the first also as `table`."""
        ...
