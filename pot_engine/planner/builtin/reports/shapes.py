"""The kinds of table that reports print, and whether one says what its figures are."""

from __future__ import annotations

import re
import tomllib
from decimal import Decimal
from functools import cache, cached_property
from importlib.resources import files
from typing import Literal

from pot_engine.planner.builtin.lexicon.tokens import SCALE_WORDS, currency_of
from pot_engine.planner.builtin.lexicon.vocabulary import name_stem
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import THEREAFTER
from pot_engine.runtime.data import Period

Kind = Literal["series", "breakdown", "roll-forward"]
_BALANCE_WORDS = frozenset(("balance", "beginning", "opening", "start", "closing"))


@cache
def _lists() -> dict[str, frozenset[str]]:
    document = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
    return {name: frozenset(words) for name, words in document.items()}


def listed(*names: str) -> frozenset[str]:
    """The words of these lists in words.toml."""
    return frozenset[str]().union(*(_lists()[name] for name in names))


class Shape:
    def __init__(self, cube: Cube) -> None:
        self.cube, self.labels = cube, cube.table.labels

    def says(self, text: str) -> frozenset[str]:
        """The words of `text` that are more than a date or a unit."""
        tokens = self.cube.vocabulary.tokens(re.sub(r"(?i)\bcolumn [a-z]+\b|\bsheet\d+|\( ?\w ?\)", "", text))
        words = (t for t in tokens if t.kind == "word" and t.word not in SCALE_WORDS and not currency_of(t))
        return frozenset(filter(None, map(name_stem, words))) - listed("blank")

    @cached_property
    def is_untitled(self) -> bool:
        """Whether no title, note, sheet name or corner cell says what the table is about."""
        cube = self.cube
        texts = (*cube.titles, *(note.text for note in cube.table.notes))
        return not cube.fields and all(self.says(text) <= cube.vocabulary.of_class("kind") for text in texts)

    @cached_property
    def has_bare_columns(self) -> bool:
        return not any(self.says(self.cube.columns[index].name) for index in self.cube.measures)

    @cached_property
    def _has_parts_across(self) -> bool:
        """Whether the columns are the parts of a Total column, and none of them names a measure."""
        columns = [self.cube.columns[index] for index in self.cube.measures]
        words = frozenset[str]().union(*(self.says(column.name) for column in columns))
        is_measure = words & (listed("measures", "balances") | self.cube.vocabulary.figure_words)
        return any(column.is_total for column in columns) and not is_measure

    @cached_property
    def unnamed(self) -> Kind | None:
        """The table's kind, if it has no title and neither axis says what is measured."""
        cube = self.cube
        if not (self.is_untitled and (self.has_bare_columns or self._has_parts_across)):
            return None
        if self._is_roll_forward:
            return "roll-forward"
        if all(row in cube.time.row_periods for row in cube.body):
            is_bare = all(self.says(label) <= {"after", "beyond", "later"} for label in self.labels)
            return "series" if is_bare else None
        return "breakdown" if self._is_breakdown else None

    @property
    def _is_roll_forward(self) -> bool:
        if len(self.labels) < 3 or self.cube.table.sections:
            return False
        first, *between, last = self.labels
        ends = ((0, first), (len(self.labels) - 1, last))
        return any(self.says(label) - _BALANCE_WORDS for label in between) and all(
            self.says(label) <= _BALANCE_WORDS and (self.says(label) or self._is_dated(row))
            for row, label in ends
        )

    def _is_dated(self, row: int) -> bool:
        period = self.cube.time.row_periods.get(row)
        return bool(period and period.day) or bool(self.cube.words(self.labels[row]) & {"end", "ending"})

    @property
    def _is_breakdown(self) -> bool:
        """Whether the last row is a bare total, and every row above is added into it."""
        cube, total = self.cube, self.cube.grand_total
        if total != len(self.labels) - 1 or not all(map(cube.is_plain_total, cube.table.totals)):
            return False
        named = listed("measures", "balances", "derived") | cube.vocabulary.figure_words
        is_sum = total in cube.footing.parts and all(cube.footing.weight(total, r) == 1 for r in cube.body)
        return is_sum and not self.says(self.labels[total]) & named

    @cached_property
    def lists_figures(self) -> bool:
        """Whether a row is a figure in its own right, such as Rent, so that another such may be missing."""
        cube = self.cube
        return any(cube.vocabulary.synonyms(cube.words(self.labels[row])) for row in cube.body)

    @cached_property
    def lists_companies(self) -> bool:
        texts = (*self.labels, *(text for texts in self.cube.table.sections.values() for text in texts))
        return any(self.cube.words(text) & listed("company_suffixes") for text in texts)

    @cached_property
    def periods(self) -> dict[Period, str]:
        """The periods along the table's axis of time, each with its label."""
        time = self.cube.time
        across = {period: time.period_label(index) for index, period in time.column_periods.items()}
        down = {period: self.labels[row] for row, period in time.row_periods.items()}
        return across if len(across) > len(down) else down

    @cached_property
    def years_due(self) -> list[int]:
        """The years of what may be a schedule of maturities: whole years, one after another."""
        periods = [period for period in self.periods if period != THEREAFTER]
        years = [
            period.year or 0 for period in periods if not (period.month or period.quarter or period.half)
        ]
        is_run = len(years) == len(periods) > 2 and years == list(range(years[0], years[0] + len(years)))
        is_part = re.search(r"(?i)remain|month|rest of|balance of", " ".join(self.periods.values()))
        return years if is_run and not is_part else []

    @cached_property
    def compares_returns(self) -> bool:
        """Whether the rows are a share and the indices that it is compared with."""
        labels = [f" {label.lower()} " for label in self.labels[:12]]
        return any(f" {name} " in label for name in listed("benchmarks") for label in labels)

    @cached_property
    def is_indexed(self) -> bool:
        """Whether every row starts from 100."""
        first = min(self.cube.time.column_periods, default=None)
        return first is not None and set(self.cube.columns[first].values) == {Decimal(100)}
