"""A dry run: a question goes its usual way as far as the planner, and is stopped there."""

from __future__ import annotations

import re
from typing import Any, NoReturn

from pot_engine.api.desk import Desk
from pot_engine.api.jobs import Job
from pot_engine.settings import Settings
from pot_engine.solve.engine import Engine
from pot_engine.solve.solution import Inputs


class _Reached(Exception):
    def __init__(self, question: str, inputs: Inputs) -> None:
        self.question, self.inputs = question, inputs


class _StoppingEngine(Engine):
    def answer(self, question: str, inputs: Inputs) -> NoReturn:
        raise _Reached(question, inputs)


class Rehearsal(Desk):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.engine = _StoppingEngine(settings)

    def preview(self, job: Job) -> dict[str, Any]:
        """The `requests` that the job would begin with, their `url`, and a `note`, as JSON data."""
        if job.problem:
            return nothing_sent(job.problem)
        if job.program is not None or not self.engine.settings.model:
            return nothing_sent("No model is named." if job.program is None else "The program is given.")
        try:
            return nothing_sent(self.solve(job.source, job.question, job.selection).answer.reason or "")
        except _Reached as reached:
            question, inputs = reached.question, reached.inputs
        consultant = self.engine.consultant
        note = "Nothing was sent. Which further requests follow these depends on the replies."
        if consultant.remembered(question, inputs):
            note = "Nothing was sent. A program is remembered, so these would go only with --fresh."
        url = re.sub(r"//[^/]*@", "//", consultant.endpoint.url).rstrip("/") + "/chat/completions"
        return {"url": url, "requests": consultant.requests(question, inputs), "note": note}


def nothing_sent(why: str) -> dict[str, Any]:
    return {"url": None, "requests": [], "note": f"Nothing would be sent. {why}"}
