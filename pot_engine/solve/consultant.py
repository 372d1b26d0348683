"""Answering with a model: memory first, then the model, a second opinion, and a stronger model."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from pot_engine.errors import PotError
from pot_engine.explain.answer import Check, Usage
from pot_engine.planner import Plan
from pot_engine.planner.model.endpoint import Endpoint
from pot_engine.planner.model.extract import assumptions
from pot_engine.planner.model.meter import EndpointError, Meter
from pot_engine.planner.model.prompts import Prompts
from pot_engine.sandbox import Sandbox
from pot_engine.settings import Settings
from pot_engine.solve.agreement import Comparison
from pot_engine.solve.inquiry import MODEL_PREFIX, Inquiry, estimates, temperature
from pot_engine.solve.narration import narrated, working
from pot_engine.solve.repair import is_the_sheets
from pot_engine.solve.shape import filtered_values, has_new_value, memory_key
from pot_engine.solve.solution import Attempt, Inputs, Solution
from pot_engine.solve.trial import try_program
from pot_engine.store.memory import Memory, Remembered

REMEMBERED = "The program is a remembered one, run again on today's cells."

Offline = Callable[[str, Inputs], Solution]


class Consultant:
    """Safe to use from several threads. `offline` gives the built-in planner's answer."""

    def __init__(self, settings: Settings, sandbox: Sandbox, offline: Offline) -> None:
        self._settings, self._sandbox, self._offline = settings, sandbox, offline
        self.prompts = Prompts(settings)
        self._memory = Memory(settings.home)
        self.endpoint = Endpoint(settings, self._memory)
        self._lock = threading.Lock()
        self._pending: dict[str, tuple[Inputs, Future[Solution]]] = {}
        self.begin_run()

    def begin_run(self) -> None:
        self.run = Meter(caps=(self._settings.max_requests, self._settings.max_tokens))

    def answer(self, question: str, inputs: Inputs) -> Solution:
        meter, key = Meter(self.run), self._key(question, inputs)
        solution = self._recall(key, question, inputs) or self._once(key, question, inputs, meter)
        if self._settings.explain and solution.answer.status == "ok":
            solution = self._explained(solution, meter)
        return solution.amend(usage=usage_of(meter))

    def remembered(self, question: str, inputs: Inputs) -> Solution | None:
        return self._recall(self._key(question, inputs), question, inputs)

    def requests(self, question: str, inputs: Inputs) -> list[dict[str, Any]]:
        """The bodies of the requests that do not depend on a reply."""
        settings, subject = self._settings, self.prompts.subject(question, inputs.tables)
        plan = self.endpoint.body(settings.model, self.prompts.program(subject), temperature(settings))
        window = [self.endpoint.body(settings.model, self.prompts.window(subject), 0)]
        return [plan] * settings.votes + (window if estimates(settings) else [])

    def close(self) -> None:
        self.endpoint.close()
        self._memory.close()

    def _key(self, question: str, inputs: Inputs) -> str:
        return memory_key(question, inputs.tables, self._settings.model, self.prompts.version)

    def _recall(self, key: str, question: str, inputs: Inputs) -> Solution | None:
        entry = None if self._settings.fresh else self._memory.recall(key)
        if (
            entry is None
            or entry.votes < self._settings.votes
            or has_new_value(entry.filtered, inputs.tables)
        ):
            return None
        plan = Plan(entry.program, (*assumptions(entry.program, question), REMEMBERED))
        # Whatever the file says, this is a model's program, and gets a model's checks.
        planner = MODEL_PREFIX + entry.planner.removeprefix(MODEL_PREFIX)
        solution = try_program(self._sandbox, plan, question, inputs, planner)
        if solution.answer.status != "ok" and not (solution.failure and is_the_sheets(solution.failure)):
            return None
        return replace(self._with_second_opinion(solution), prompt_version=self.prompts.version)

    def _once(self, key: str, question: str, inputs: Inputs, meter: Meter) -> Solution:
        """Threads with the same question on the same cells share one outcome, even one that is not kept."""
        mine: Future[Solution] = Future()
        with self._lock:
            theirs, outcome = self._pending.setdefault(key, (inputs, mine))
        if outcome is not mine:
            if theirs == inputs:
                return outcome.result().amend(question=question)
            return self._plan(key, question, inputs, meter)
        try:
            mine.set_result(self._plan(key, question, inputs, meter))
        except BaseException as error:
            mine.set_exception(error)
        finally:
            with self._lock:
                del self._pending[key]
        return mine.result()

    def _plan(self, key: str, question: str, inputs: Inputs, meter: Meter) -> Solution:
        with self._memory.planning(key, patience=2 * self._settings.request_timeout):
            if solution := self._recall(key, question, inputs):
                return solution
            solution = self._consult(question, inputs, meter)
            answer = solution.answer
            if answer.status == "ok":
                filtered = filtered_values(answer.program, inputs.tables)
                self._memory.keep(
                    key, Remembered(answer.program, answer.planner, self._settings.votes, filtered)
                )
            elif answer.status != "error":
                # A program that fresh planning no longer bears out must not come back as `ok`.
                self._memory.forget(key)
            return replace(solution, prompt_version=self.prompts.version)

    def _consult(self, question: str, inputs: Inputs, meter: Meter) -> Solution:
        settings, subject = self._settings, self.prompts.subject(question, inputs.tables)

        def inquiry(model: str) -> Inquiry:
            return Inquiry(
                settings, self._sandbox, self.endpoint, self.prompts, meter, model, question, inputs, subject
            )

        first = inquiry(settings.model)
        solution = self._with_second_opinion(first.solve())
        status = solution.answer.status
        if settings.stronger_model and (status == "review" or (status == "error" and not first.unreached)):
            return _escalated(solution, self._with_second_opinion(inquiry(settings.stronger_model).solve()))
        return solution

    def _with_second_opinion(self, solution: Solution) -> Solution:
        answer = solution.answer
        if answer.status != "ok":
            return solution
        try:
            other = self._offline(answer.question, solution.inputs)
        except PotError:
            raise
        except Exception as error:  # A fault in the free opinion must not cost the answer that was paid for.
            detail = f"The built-in planner failed with {type(error).__name__}."
            return solution.checked(Check("second opinion", "not run", detail))
        if other.answer.status != "ok":
            return solution.checked(Check("second opinion", "not run", "The built-in planner has no answer."))
        if Comparison(answer.question, self._settings.vote_tolerance).agree(answer, other.answer):
            return solution.checked(Check("second opinion", "passed"))
        detail = (
            f"The model's program gives {answer.display}, but the built-in planner's gives "
            f"{other.answer.display}. Compare the two, or word the question more exactly."
        )
        return solution.checked(Check("second opinion", "failed", detail), other.candidate())

    def _explained(self, solution: Solution, meter: Meter) -> Solution:
        if self._settings.share != "all":
            return solution.checked(Check("explanation", "not run", "No values are shared with the model."))
        messages = self.prompts.explanation(solution.answer.question, working(solution.answer))
        try:
            return narrated(solution, self.endpoint.complete(self._settings.model, messages, meter))
        except EndpointError as error:
            return solution.checked(Check("explanation", "not run", str(error)))


def usage_of(meter: Meter) -> Usage:
    return Usage(meter.requests, meter.prompt_tokens, meter.completion_tokens)


def _escalated(first: Solution, second: Solution) -> Solution:
    """The stronger model's outcome, unless it has even less to show than the first."""
    kept, other = (first, second) if second.answer.status == "error" else (second, first)
    reason = other.answer.reason or ""
    note = f"{other.answer.planner.removeprefix(MODEL_PREFIX)} was also asked, and gave no accepted answer."
    rejected = (*first.rejected, Attempt(other.answer.program, reason, "escalation"), *second.rejected)
    candidates = kept.answer.candidates
    if kept.answer.status == "review":
        candidates = tuple(dict.fromkeys([*candidates, *other.answer.candidates]))
    return replace(kept, rejected=rejected).amend(notes=(*kept.answer.notes, note), candidates=candidates)
