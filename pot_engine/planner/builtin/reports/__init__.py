"""Last wordings, for full sentences about a table that was cut out of a report.

They are tried only when a question has been refused as typed, so they never change an answer.
Only `awards` comes first. Each reading that goes beyond mending the text is noted.
"""

from __future__ import annotations

from collections.abc import Iterator

from pot_engine.planner import SOLE_TABLE
from pot_engine.planner.builtin.lexicon.tokens import tokenize
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.wordings import Wording
from pot_engine.planner.builtin.reports.balances import (
    read_price_paid,
    read_share_of_change,
    read_year_of_movements,
)
from pot_engine.planner.builtin.reports.damage import mend_text
from pot_engine.planner.builtin.reports.maturities import read_bands_due, read_expiry, read_years_due
from pot_engine.planner.builtin.reports.shapes import Shape
from pot_engine.planner.builtin.reports.shares import (
    read_highs_and_lows,
    read_months_of_quarter,
    read_returns,
)
from pot_engine.planner.builtin.reports.subjects import read_company, read_subject
from pot_engine.planner.builtin.tables.cube import Cube

_TEXT_READERS = (
    mend_text,
    read_years_due,
    read_bands_due,
    read_expiry,
    read_highs_and_lows,
    read_months_of_quarter,
    read_returns,
    read_share_of_change,
    read_year_of_movements,
    read_price_paid,
)


def last_wordings(question: str, cube: Cube) -> Iterator[Wording]:
    """The wordings that differ from `question`, the one that assumes least first."""
    if not cube.itemised:
        return
    shape = cube.once(Shape)
    text, notes = question, [SOLE_TABLE] if shape.is_untitled else []
    for read_text in _TEXT_READERS:
        text, more = read_text(text, shape)
        notes += more
    tokens = cube.vocabulary.spell_out(tokenize(text))
    if tokens and text != question:
        yield tokens, notes
    for read_phrase in (read_company, read_subject):
        if found := read_phrase(tokens, Names.of([cube], cube.vocabulary, tokens)):
            tokens, notes = found[0], [*notes, *found[1]]
            yield tokens, notes
