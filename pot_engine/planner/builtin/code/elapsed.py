"""The days between two dates of one row."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import Code, literal
from pot_engine.planner.builtin.query import Elapsed

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer


def days(composer: Composer, node: Elapsed, scope: Scope) -> Code:
    place = composer.places.place(node.of, scope)
    row = scope.row or f"{composer.views.view(place, scope).text}.only()"
    ends = (node.start, node.end)
    labels = [str(end) if isinstance(end, date) else place.cube.columns[end].name for end in ends]
    start, end = (
        literal(end) if isinstance(end, date) else f"{row}[{label!r}]"
        for end, label in zip(ends, labels, strict=True)
    )
    return Code(
        f"({end} - {start}).days",
        f"the days from {labels[0]} to {labels[1]}",
        is_local=bool(scope.row or scope.rows),
    )
