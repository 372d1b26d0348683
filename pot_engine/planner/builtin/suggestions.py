"""Simple questions that are close to one that was refused. The planner offers the first that works."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from pot_engine.planner.builtin.lexicon.tokens import Token
from pot_engine.planner.builtin.tables.cube import Cube, is_running_balance
from pot_engine.runtime.data import Period

_MOST_NAMES = 300
_NEGATIONS = ("not", "no", "ex", "excluding", "except", "without", "before")


def nearby_questions(tokens: Sequence[Token], cube: Cube) -> Iterator[str]:
    """Questions about the things of the table that `tokens` name. There are none if they name nothing."""
    unwanted = {second.stem for first, second in pairwise(tokens) if first.word in _NEGATIONS}
    asked = frozenset(token.stem for token in tokens) - unwanted
    said = [token.text for token in tokens if token.kind == "period"][-1:]
    measures = [i for i in cube.measures if not is_running_balance(cube, i)]
    undated = [cube.columns[i].name for i in measures if i not in cube.time.column_periods]
    column = _closest(undated, asked, cube)
    if cube.itemised:
        rows = (cube.row_key(row) for row, label in enumerate(cube.table.labels[:_MOST_NAMES]) if label)
        if row := _closest((key for key in rows if "#" not in key), asked, cube):
            latest = max(cube.time.column_periods.items(), key=_in_time, default=None)
            periods = [*said, *([cube.time.period_label(latest[0])] if latest else [])]
            for place in (column, *periods, ""):
                if place or not periods:
                    yield f"{row.replace(' > ', ' ')} {place}".strip()
        return
    values = (v for i in cube.fields for v in cube.distinct(i)[:_MOST_NAMES] if isinstance(v, str))
    value = _closest((v for v in values if len(v) > 1), asked, cube)
    if column or value:
        verb = "average" if cube.has_class(column, "intensive") else "total"
        measure = column if "total" in cube.words(column) else f"{verb} {column}".strip()
        subject = f"{measure} for {value}" if value else measure
        yield from (f"{subject} in {period}" for period in said)
        yield subject


def _in_time(entry: tuple[int, Period]) -> tuple[int, ...]:
    column, period = entry
    return tuple(part or 0 for part in (period.year, period.quarter, period.month, period.day, column))


def _closest(names: Iterable[str], asked: frozenset[str], cube: Cube) -> str:
    """The name with the most words in the question, if at least half of its words are there."""
    best, most = "", (0, 0)
    for name in names:
        words = cube.words(name.split("(")[0]) - cube.vocabulary.of_class("optional")
        shared = len(words & asked)
        if shared and 2 * shared >= len(words) and (shared, -len(words)) > most:
            best, most = name, (shared, -len(words))
    return best
