"""The engine answers questions about tables. It keeps its sandbox warm between them."""

from __future__ import annotations

import threading
from collections.abc import Callable
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Self

from pot_engine.planner import Plan, Planner, Refusal
from pot_engine.sandbox import Sandbox
from pot_engine.sandbox.image import private_folder
from pot_engine.settings import Settings
from pot_engine.solve.solution import MAX_QUESTION, Inputs, Solution, unanswered
from pot_engine.solve.trial import BUILTIN, try_program

if TYPE_CHECKING:
    from pot_engine.solve.consultant import Consultant

Progress = Callable[[str], None]


class Engine:
    """Safe to use from several threads: requests overlap, while programs run one at a time."""

    def __init__(self, settings: Settings, progress: Progress | None = None) -> None:
        self.settings = settings
        self.sandbox = Sandbox(settings, progress)
        self._lock = threading.Lock()
        self._consultant: Consultant | None = None

    @property
    def consultant(self) -> Consultant:
        """The way to the model. Without one named, none of its code is even imported."""
        from pot_engine.solve.consultant import Consultant

        with self._lock:
            if self._consultant is None:
                self._consultant = Consultant(self.settings, self.sandbox, self.answer_offline)
            return self._consultant

    @cached_property
    def builtin(self) -> Planner:
        from pot_engine.planner.builtin import BuiltinPlanner

        try:
            cache = private_folder(self.settings, "planner")
        except OSError:  # The sandbox says what is wrong with the cache.
            cache = None
        return BuiltinPlanner(self.settings.vocabulary, cache)

    def answer(self, question: str, inputs: Inputs) -> Solution:
        """Plan and run. Every outcome is a solution; only a bad setting raises."""
        if not question.strip():
            return unanswered(
                "error", question, "The question is empty. Type one, such as: total revenue in 2024", inputs
            )
        if len(question) > MAX_QUESTION:
            reason = f"The question is longer than {MAX_QUESTION:,} characters. Shorten it."
            return unanswered("error", question[:MAX_QUESTION], reason, inputs)
        if self.settings.model:
            return self.consultant.answer(question, inputs)
        return self.answer_offline(question, inputs)

    def remembered(self, question: str, inputs: Inputs) -> Solution | None:
        """Answer from a model's remembered program, with no request. None if the model must be asked."""
        return self.consultant.remembered(question, inputs) if self.settings.model else None

    def begin_run(self) -> None:
        """Count requests and tokens against their caps from zero, for an engine that outlives one run."""
        if self._consultant:
            self._consultant.begin_run()

    def answer_offline(self, question: str, inputs: Inputs, today: date | None = None) -> Solution:
        """Ask the built-in planner alone, whatever model the settings name."""
        plan = self.builtin.plan(question, inputs.tables)
        if isinstance(plan, Refusal):
            return unanswered("declined", question, plan.reason, inputs, BUILTIN)
        return try_program(self.sandbox, plan, question, inputs, BUILTIN, today)

    def run_program(self, program: str, question: str, inputs: Inputs, today: date | None = None) -> Solution:
        """Run a program that no planner wrote just now. It gets every grounding test."""
        return try_program(self.sandbox, Plan(program), question, inputs, "program", today)

    def close(self) -> None:
        self.sandbox.close()
        if self._consultant:
            self._consultant.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
