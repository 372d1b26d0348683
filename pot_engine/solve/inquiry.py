"""One question put to one model: draft, repair, hold against the estimate, and vote."""

from __future__ import annotations

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from decimal import Decimal

from pot_engine.explain.answer import Check
from pot_engine.planner import Plan, Refusal
from pot_engine.planner.model.endpoint import Endpoint
from pot_engine.planner.model.extract import Unusable, assumptions, extract_program
from pot_engine.planner.model.meter import EndpointError, Meter
from pot_engine.planner.model.prompts import Messages, Prompts
from pot_engine.sandbox import Sandbox
from pot_engine.settings import Settings
from pot_engine.solve.agreement import ASKS_TO_ROUND, Comparison
from pot_engine.solve.repair import Objection, objection_to
from pot_engine.solve.solution import Attempt, Inputs, Solution, unanswered
from pot_engine.solve.trial import try_program
from pot_engine.solve.votes import count_votes
from pot_engine.solve.window import Window, read_window

MODEL_PREFIX = "model:"
# Votes that cannot differ would tell nothing.
_VOTING_TEMPERATURE = 0.7
_MOST_AT_ONCE = 8


def temperature(settings: Settings) -> float:
    return _VOTING_TEMPERATURE if settings.votes > 1 else 0


def estimates(settings: Settings) -> bool:
    """An estimate needs values, and an objection to a result would reveal it."""
    return settings.sanity and settings.share == "all"


@dataclass
class Inquiry:
    """`subject` is the tables and question as prompt text. `unreached` is set if a request failed."""

    settings: Settings
    sandbox: Sandbox
    endpoint: Endpoint
    prompts: Prompts
    meter: Meter
    model: str
    question: str
    inputs: Inputs
    subject: str
    unreached: bool = False
    _estimate: Window | str | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def solve(self) -> Solution:
        votes = self.settings.votes
        if votes == 1:
            return self._sample()
        with ThreadPoolExecutor(min(votes, _MOST_AT_ONCE)) as pool:
            samples = list(pool.map(lambda _: self._sample(), range(votes)))
        return count_votes(samples, Comparison(self.question, self.settings.vote_tolerance))

    def _sample(self) -> Solution:
        messages = self.prompts.program(self.subject)
        rejected: list[Attempt] = []
        try:
            solution = self._draft(messages)
            while (objection := objection_to(solution)) and len(rejected) < self.settings.repairs:
                rejected.append(Attempt(solution.answer.program, objection.message, objection.guard))
                messages = self._repair(messages, solution, objection)
                solution = self._draft(messages)
        except EndpointError as error:
            self.unreached = True
            solution = unanswered("error", self.question, str(error), self.inputs, MODEL_PREFIX + self.model)
        if solution.answer.status == "ok" and self.settings.sanity:
            solution = self._held_to_window(solution, messages)
        if solution.answer.status == "ok":
            misses = [f"Corrected by the model: {one.problem}" for one in rejected if one.guard == "label"]
            solution = solution.amend(notes=(*solution.answer.notes, *misses))
        return replace(solution, rejected=(*rejected, *solution.rejected))

    def _draft(self, messages: Messages) -> Solution:
        reply = self.endpoint.complete(self.model, messages, self.meter, temperature(self.settings))
        found, planner = extract_program(reply), MODEL_PREFIX + self.model
        if isinstance(found, Refusal):
            return unanswered("declined", self.question, found.reason, self.inputs, planner)
        if isinstance(found, Unusable):
            return unanswered("error", self.question, found.problem, self.inputs, planner)
        plan = Plan(found.program, assumptions(found.program, self.question))
        return try_program(self.sandbox, plan, self.question, self.inputs, planner)

    def _repair(self, messages: Messages, solution: Solution, objection: Objection) -> Messages:
        cause = objection.cause(self.settings.share)
        return self.prompts.repair(messages, solution.answer.program, objection.guard, cause, objection.line)

    def _held_to_window(self, solution: Solution, messages: Messages) -> Solution:
        window = self._window() if solution.answer.kind == "number" else "The answer is not one number."
        if isinstance(window, str):
            return solution.checked(Check("sanity", "not run", window))
        check = _judge(solution, window)
        if check.outcome == "passed":
            return solution.checked(check)
        try:
            second = self._draft(self._repair(messages, solution, Objection("sanity", check.detail)))
        except EndpointError:
            return solution.checked(check)
        if second.answer.status != "ok" or second.answer.kind != "number":
            return solution.checked(check)
        rejected = (Attempt(solution.answer.program, check.detail, "sanity"),)
        rivals = [solution.candidate()] if solution.answer.value != second.answer.value else []
        return replace(second, rejected=rejected).checked(_judge(second, window), *rivals)

    def _window(self) -> Window | str:
        """The estimate that every vote shares, or why there is none."""
        if not estimates(self.settings):
            return "No values are shared with the model."
        with self._lock:
            if self._estimate is None:
                try:
                    reply = self.endpoint.complete(self.model, self.prompts.window(self.subject), self.meter)
                    window = read_window(reply, asks_to_round=bool(ASKS_TO_ROUND.search(self.question)))
                    self._estimate = window or "The model gave no usable estimate."
                except EndpointError as error:
                    self._estimate = str(error)
            return self._estimate


def _judge(solution: Solution, window: Window) -> Check:
    answer = solution.answer
    assert isinstance(answer.value, Decimal)
    if expected := window.objection(answer.value, answer.unit):
        detail = f"The program gives {answer.display}, but a separate estimate expects {expected}."
        return Check("sanity", "failed", detail)
    return Check("sanity", "passed", f"The estimate is {window}.")
