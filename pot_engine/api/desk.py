"""A desk takes questions one after another, with one engine and the files that it last used."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Any, Self

from pot_engine.api.sources import Selection, Shelf
from pot_engine.audit.auditor import Auditor
from pot_engine.errors import PotError
from pot_engine.planner import Refusal
from pot_engine.settings import Settings, load_settings
from pot_engine.solve.engine import Engine
from pot_engine.solve.inputs import choose_table
from pot_engine.solve.solution import Solution, unanswered


def checked_settings(settings: Settings | None) -> Settings:
    if settings is not None and not isinstance(settings, Settings):
        raise PotError(f"settings must be a pot_engine.Settings, not {type(settings).__name__}.")
    return settings or load_settings()


class Desk:
    def __init__(self, settings: Settings, shelf: Shelf | None = None) -> None:
        self.engine = Engine(settings)
        self.shelf = shelf or Shelf()
        self.auditor = Auditor(self.engine)

    def ask(self, source: Any, question: str, selection: Selection, program: str | None = None) -> Solution:
        """Solve, and put the answer in the journal."""
        solution = self.solve(source, question, selection, program)
        if not self.shelf.keeps:
            self.engine.sandbox.close()  # No question follows, and the record needs the room.
        self.auditor.note(solution, os.path.realpath(source) if isinstance(source, str | os.PathLike) else "")
        return solution

    def solve(
        self, source: Any, question: str, selection: Selection, program: str | None = None, home: str = ""
    ) -> Solution:
        """Raises `PotError` for a source that cannot be read. Every other outcome is a solution.

        `home` is the sheet that the answer is shown on, if not its table's.
        """
        # The worker warms while the file is read.
        self.engine.sandbox.start()
        choices = self.shelf.choices(source, selection)
        if isinstance(choices, Refusal):
            return unanswered("declined", question, choices.reason)
        inputs = choices[0] if len(choices) == 1 else choose_table(question, choices, self.engine.builtin)
        if isinstance(inputs, Refusal):
            return unanswered("declined", question, inputs.reason)
        inputs = replace(inputs, sheet=home) if home else inputs
        if program is not None:
            # It may be a stranger's, whose trace shows true cells and a false step.
            solution = self.engine.run_program(program, question, inputs)
            return self.auditor.verified(solution, None) if inputs.tables else solution
        if source is None and selection.notes:
            question = "\n".join([*selection.notes, question])
        return self.engine.answer(question, inputs)

    def close(self) -> None:
        self.auditor.close()
        self.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
