"""Run a file of cases through the planner, and through the baseline if one is asked for."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pot_engine.api.desk import Desk
from pot_engine.api.evaluation.baseline import reason_in_prose
from pot_engine.api.evaluation.expectation import Expectation
from pot_engine.api.evaluation.tally import Mark, summarise
from pot_engine.api.jobs import Job, read_jobs, run_job
from pot_engine.errors import PotError
from pot_engine.settings import Settings

REPORT_VERSION = 1
# Prose rounds as it goes, and the baseline is not to be marked down for that.
_PROSE_TOLERANCE = Decimal("1e-4")


def evaluate(
    path: Path, settings: Settings, *, baseline: bool, progress: Callable[[int, int], None]
) -> dict[str, Any]:
    """The report, as JSON data. The whole file is checked before any request is paid for."""
    if baseline and not (settings.model and settings.share == "all"):
        raise PotError("The baseline needs a model that sees the values. Give --model, and --share all.")
    cases = [_case(job, number, path) for number, job in enumerate(read_jobs(path), 1)]
    if not cases:
        raise PotError(f"{path} holds no case.")
    marks: dict[str, list[Mark]] = {"programs": [], "cot": []}
    # A home of its own: nothing remembered counts, and nothing measured is remembered.
    with TemporaryDirectory() as home, Desk(replace(settings, home=Path(home), fresh=True)) as desk:
        for done, (job, expected) in enumerate(cases, 1):
            level, start = str(job.case.get("level") or ""), time.perf_counter()
            solution = run_job(desk, job)
            marks["programs"].append(Mark.of(job.id, level, expected, solution, time.perf_counter() - start))
            if baseline:
                start = time.perf_counter()
                # A case whose table could not be found reached no planner, and fails both methods alike.
                if solution.answer.planner:
                    solution = reason_in_prose(desk.engine, solution.answer.question, solution)
                lenient = replace(expected, tolerance=max(expected.tolerance or Decimal(0), _PROSE_TOLERANCE))
                marks["cot"].append(Mark.of(job.id, level, lenient, solution, time.perf_counter() - start))
            progress(done, len(cases))
    methods = {name: summarise(some) for name, some in marks.items() if some}
    return {"version": REPORT_VERSION, "planner": settings.model or "builtin", "methods": methods}


def _case(job: Job, number: int, path: Path) -> tuple[Job, Expectation]:
    try:
        if job.problem:
            raise ValueError(job.problem.rstrip("."))
        return job, Expectation.read(job.case.get("expect"))
    except ValueError as error:
        raise PotError(f"Case {number} of {path} cannot be used: {error}.") from None
