"""How a figure is taken for each member: as a running total, as a mix, or as a share of its own."""

from __future__ import annotations

from dataclasses import replace

from pot_engine.planner.builtin.grammar.subjects import Subjects
from pot_engine.planner.builtin.query import Expression, Share, Term, map_terms
from pot_engine.planner.builtin.refusals import Unclear


def in_manner(subjects: Subjects, measure: Expression) -> Expression:
    cues = subjects.cues
    if cues.manner in ("theirs", "rate"):
        measure = _of_each_member(subjects, measure) if cues.axes or cues.ranking else measure
    elif cues.manner and (cues.axes or cues.ranking or cues.manner == "mix"):
        measure = _marked(measure, cues.manner)
    return measure


def _of_each_member(subjects: Subjects, measure: Expression) -> Expression:
    """ "The highest % of its bills unpaid" is a share of each member's own rows."""
    if not isinstance(measure, Share) or measure.whole or not isinstance(part := measure.part, Term):
        return measure
    states = [link for link in (*part.of_kind("value"), *part.without) if subjects.is_state(link)]
    if len(states) == 1 and not part.tests:
        without = tuple(link for link in part.without if link not in states)
        return Share(part, replace(part.dropping(*states), without=without))
    if subjects.cues.manner == "rate":
        return measure
    if part.of_kind("band", "value") or part.tests or "overdue" in part.loose:
        return _marked(measure, "own")
    raise Unclear("It is not clear what part of each one's figure is meant. Write 'A as % of B'.")


def _marked(measure: Expression, manner: str) -> Expression:
    """Mark a figure as `running`, or a share as a `mix` or as of each member's `own` total."""

    def mark(term: Term) -> Term:
        return replace(term, loose=term.loose | {manner})

    if manner == "running":
        return mark(measure) if isinstance(measure, Term) else measure
    return map_terms(measure, mark) if isinstance(measure, Share) and measure.whole is None else measure
