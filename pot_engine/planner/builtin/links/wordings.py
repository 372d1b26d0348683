"""Each wording of a question that is worth planning, the nearest to what was typed first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pot_engine.planner.builtin.lexicon.tokens import Token
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.repair import repair


def wordings(tokens: Sequence[Token], names: Names) -> Iterator[tuple[list[Token], list[str]]]:
    """The tokens of each wording, with a note for each change."""
    mended, notes = repair(tokens, names)
    yield names.vocabulary.spell_out(mended), notes
