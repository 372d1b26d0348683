"""Self-consistency: an answer stands only if more than half of all the programs asked for give it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pot_engine.explain.answer import Check
from pot_engine.solve.agreement import Comparison
from pot_engine.solve.solution import Attempt, Solution


def count_votes(samples: Sequence[Solution], comparison: Comparison) -> Solution:
    camps = _camps([sample for sample in samples if sample.answer.status == "ok"], comparison)
    refusals = [sample for sample in samples if sample.answer.status == "declined"]
    if 2 * len(refusals) > len(samples):
        return _with_history(refusals[0], samples, refusals)
    if not camps:
        best = min(samples, key=lambda sample: ("review", "declined", "error").index(sample.answer.status))
        return _with_history(best, samples, [best])
    winner, votes = _with_history(camps[0][0], samples, camps[0]), len(camps[0])
    if 2 * votes > len(samples):
        return winner.checked(Check("votes", "passed", f"{votes} of {len(samples)} programs agree."))
    tally = [f"{len(camp)} for {camp[0].answer.display}" for camp in camps]
    if silent := len(samples) - sum(map(len, camps)):
        tally.append(f"{silent} with no accepted answer")
    detail = f"No answer has a majority of the {len(samples)} programs: {'; '.join(tally)}."
    candidates = tuple(camp[0].candidate(len(camp)) for camp in camps)
    return winner.checked(Check("votes", "failed", detail)).amend(candidates=candidates)


def _camps(answered: list[Solution], comparison: Comparison) -> list[list[Solution]]:
    """The largest first. Replies arrive in any order, so ties go by the program's text."""
    camps: list[list[Solution]] = []
    for sample in sorted(answered, key=lambda one: (not one.answer.formula_is_live, one.answer.program)):
        camp = next((one for one in camps if comparison.agree(one[0].answer, sample.answer)), None)
        if camp is None:
            camps.append([sample])
        else:
            camp.append(sample)
    return sorted(camps, key=len, reverse=True)


def _with_history(chosen: Solution, samples: Sequence[Solution], camp: Sequence[Solution]) -> Solution:
    rejected = [attempt for sample in samples for attempt in sample.rejected]
    rejected += [
        Attempt(one.answer.program, one.answer.reason or f"Outvoted: it gives {one.answer.display}.", "votes")
        for one in samples
        if not any(one is ally for ally in camp)
    ]
    return replace(chosen, rejected=tuple(rejected))
