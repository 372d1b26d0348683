"""The last stage: read the question afresh, in a simple way, and refuse a plan that does not fit it.

The grammar is built to find a reading, so now and then it finds a wrong one. These checks share none of its
parsing. Each looks for a plain cue in the question and for the mark that the cue must leave on the program.
A check never repairs a plan. It yields the reason to refuse it.
Each must be the only one to object in some test, so a check goes once the grammar no longer needs it.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from pot_engine.planner.builtin.checks import (
    algebra,
    answers,
    coverage,
    dates,
    figures,
    labels,
    marks,
    operations,
    ranks,
    ratios,
    rows,
    shape,
    sums,
    support,
    swallowed,
    times,
    units,
)
from pot_engine.planner.builtin.checks.cues import Check, Cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence
from pot_engine.planner.builtin.refusals import Misfit

# The particular checks come first, since they can say better what to type.
_PARTICULAR = (answers, marks, dates, times, figures, labels, rows, sums, units, ranks, ratios, swallowed)
_GENERAL = (algebra, coverage, support, shape, operations)
CHECKS: tuple[Check, ...] = tuple(check for part in (*_PARTICULAR, *_GENERAL) for check in part.CHECKS)
_ALWAYS = frozenset(at for at, check in enumerate(CHECKS) if not isinstance(check, Cued))


def check_plan(evidence: Evidence) -> None:
    for _, reason in objections(evidence):
        raise Misfit(reason)


def objections(evidence: Evidence) -> Iterator[tuple[Check, str]]:
    for at in sorted(_ALWAYS.union(*map(_cued_by, evidence.question.split()))):
        for reason in CHECKS[at](evidence):
            yield CHECKS[at], reason


@lru_cache(maxsize=2000)
def _cued_by(word: str) -> tuple[int, ...]:
    return tuple(at for at, check in enumerate(CHECKS) if isinstance(check, Cued) and find(check.word, word))
