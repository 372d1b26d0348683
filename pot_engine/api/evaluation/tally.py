"""From marked cases to the figures of a report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any, Self

from pot_engine.api.evaluation.expectation import Expectation, Verdict
from pot_engine.explain.answer import Usage
from pot_engine.solve.repair import objection_to
from pot_engine.solve.solution import Solution

VERDICTS = ("right", "wrong", "declined", "error")
STAGES = ("generation", "execution", "reasoning")


@dataclass(frozen=True, slots=True)
class Mark:
    """How one case went. `stage` is where it failed, if it did, and `guards` those that fired."""

    id: Any
    level: str
    verdict: Verdict
    stage: str
    outcome: str
    guards: tuple[str, ...]
    usage: Usage
    seconds: float

    @classmethod
    def of(cls, id: Any, level: str, expected: Expectation, solution: Solution, seconds: float) -> Self:
        answer, verdict = solution.answer, expected.judge(solution.answer)
        stage = "" if verdict == "right" else _stage(solution)
        outcome = answer.reason or answer.display
        return cls(id, level, verdict, stage, outcome, _guards(solution), answer.usage, seconds)


def _stage(solution: Solution) -> str:
    """Generation gave no program that may run; execution stopped it; reasoning ran to the wrong end."""
    failure = solution.failure
    if failure is None:
        return "reasoning" if solution.answer.status in ("ok", "review") else "generation"
    return {"gate": "generation", "declined": "reasoning"}.get(failure.kind, "execution")


def _guards(solution: Solution) -> tuple[str, ...]:
    fired = [attempt.guard for attempt in solution.rejected]
    fired += [check.name for check in solution.answer.checks if check.outcome == "failed"]
    if solution.failure and (objection := objection_to(solution)):
        fired.append(objection.guard)
    return tuple(dict.fromkeys(fired))


def summarise(marks: Sequence[Mark]) -> dict[str, Any]:
    """One method's figures, as JSON data. A guard counts once for each case in which it fired."""
    verdicts, stages = Counter[str](mark.verdict for mark in marks), Counter(mark.stage for mark in marks)
    names = sorted({mark.level for mark in marks} - {""})
    levels = {name: [mark for mark in marks if mark.level == name] for name in names}
    return {
        "cases": len(marks),
        **{verdict: verdicts[verdict] for verdict in VERDICTS},
        "failures": {stage: stages[stage] for stage in STAGES},
        "guards": dict(Counter(guard for mark in marks for guard in mark.guards).most_common()),
        "levels": {
            level: {"cases": len(some), "right": sum(mark.verdict == "right" for mark in some)}
            for level, some in levels.items()
        },
        "requests": sum(mark.usage.requests for mark in marks),
        "prompt_tokens": sum(mark.usage.prompt_tokens for mark in marks),
        "completion_tokens": sum(mark.usage.completion_tokens for mark in marks),
        "median_seconds": round(median(mark.seconds for mark in marks), 3),
        "slowest_seconds": round(max(mark.seconds for mark in marks), 3),
        "misses": [
            {"id": mark.id, "verdict": mark.verdict, "stage": mark.stage, "outcome": mark.outcome}
            for mark in marks
            if mark.verdict != "right"
        ],
    }
