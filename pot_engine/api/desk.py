"""A desk takes questions one after another, with one engine and the files that it last used."""

from __future__ import annotations

from typing import Any, Self

from pot_engine.api.sources import Selection, Shelf
from pot_engine.planner import Refusal
from pot_engine.settings import Settings
from pot_engine.solve.engine import Engine
from pot_engine.solve.inputs import choose_table
from pot_engine.solve.solution import Solution, unanswered


class Desk:
    def __init__(self, settings: Settings) -> None:
        self.engine = Engine(settings)
        self.shelf = Shelf()

    def ask(self, source: Any, question: str, selection: Selection, program: str | None = None) -> Solution:
        """Raises `PotError` for a source that cannot be read. Every other outcome is a solution."""
        # The worker warms while the file is read.
        self.engine.sandbox.start()
        choices = self.shelf.choices(source, selection)
        if isinstance(choices, Refusal):
            return unanswered("declined", question, choices.reason)
        inputs = choices[0] if len(choices) == 1 else choose_table(question, choices, self.engine.builtin)
        if isinstance(inputs, Refusal):
            return unanswered("declined", question, inputs.reason)
        if program is not None:
            return self.engine.run_program(program, question, inputs)
        if source is None and selection.notes:
            question = "\n".join([*selection.notes, question])
        return self.engine.answer(question, inputs)

    def close(self) -> None:
        self.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
