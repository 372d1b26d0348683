"""The Excel formula that gives the same answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pot_engine.explain.places import Places
from pot_engine.runtime.graph import Graph


@dataclass(frozen=True, slots=True)
class Formulas:
    texts: tuple[str | None, ...]
    is_live: bool
    notes: tuple[str, ...]


def formulas(graph: Graph, places: Places, roots: Sequence[tuple[int, int]]) -> Formulas:
    return Formulas((None,) * len(roots), False, ())
