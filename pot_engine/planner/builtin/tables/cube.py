"""A table seen as a cube: measures, under coordinates.

The measures are the numeric columns. The coordinates are the row labels and sections of a statement,
the text columns of a ledger (its fields), and time, which may run across the top or down the side.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from pot_engine.planner.builtin.lexicon.tokens import currency_of
from pot_engine.planner.builtin.lexicon.vocabulary import Vocabulary, name_stem
from pot_engine.planner.builtin.tables.buckets import Bucket, find_buckets
from pot_engine.planner.builtin.tables.dating import Dating
from pot_engine.planner.builtin.tables.footing import Footing
from pot_engine.runtime.data import Table, Unchanging, Value, fold
from pot_engine.runtime.unit import ISO_CURRENCIES
from pot_engine.table.serials import serial_problem

_TITLE_WORDS = 30
_MOST_ITEMS = 2000
_YEAR_OF_FIGURES = re.compile(
    r"\b(?:prior|previous|prev|last|this|current|next|full|half|for|in) year$", re.I
)
_SENTENCE_END = re.compile(r"(?<=[.:])\s+|\n")


class Cube(Unchanging):
    def __init__(self, table: Table, position: int, vocabulary: Vocabulary) -> None:
        self.table, self.position, self.vocabulary = table, position, vocabulary
        self.variable = f"tables[{position}]" if position else "table"
        self.columns = table.columns
        self.time = Dating(self)
        everything = range(len(table.columns))
        self.measures = [i for i in everything if self._is_measure(i)]
        self.dates = [i for i in everything if self.columns[i].kind == "date" and not self.columns[i].period]
        self.itemised = self._is_itemised()
        hidden = {table.label_column} if self.itemised else set()
        self.fields = [i for i in everything if i not in self.measures and i not in hidden]
        self._distinct: dict[int, list[Value]] = {}

    def _is_measure(self, index: int) -> bool:
        column = self.columns[index]
        if index == self.table.label_column or serial_problem(column):
            return False
        if column.kind != "number":
            is_statement = self.table.shape == "statement"
            return is_statement and (
                bool(column.period) or any(isinstance(v, Decimal) for v in column.values)
            )
        words = self.vocabulary.stems(column.name)
        is_code = bool(words) and words[-1] in self.vocabulary.of_class("code_column") and not column.period
        is_code = is_code and not _YEAR_OF_FIGURES.search(column.name)
        whole = (v == int(v) for v in column.values[:50] if isinstance(v, Decimal))
        return not (
            is_code and "per" not in words and len(words) <= 2 and not column.unit.dimensions and all(whole)
        )

    def _is_itemised(self) -> bool:
        """Whether a label names one row, as in a statement, and not a kind of record."""
        table = self.table
        label = table.label_column
        if label is None or label in self.dates or len(table) > _MOST_ITEMS:
            return table.shape == "statement" and label is None
        labels = [fold(table.full_label(row)) for row in self.body]
        others = len(self.columns) - len(self.measures) > 1
        if table.shape == "statement":
            return not (others and len(set(labels)) < 0.7 * len(labels))
        if not others and all(re.match(r"(?i)balance\b", table.labels[row]) for row in (0, -1)):
            return True  # a roll-forward of several years
        is_list = not others and self.columns[label].kind == "text"
        return is_list and (len(set(labels)) == len(labels) or any(column.period for column in self.columns))

    @cached_property
    def body(self) -> Sequence[int]:
        """The rows that are not totals."""
        rows = range(len(self.table))
        return [row for row in rows if row not in self.table.totals] if self.table.totals else rows

    def distinct(self, column: int) -> list[Value]:
        if column not in self._distinct:
            values = self.columns[column].values
            kept = (values[row] for row in self.body) if self.table.totals else values
            self._distinct[column] = [v for v in dict.fromkeys(kept) if isinstance(v, str | Decimal | date)]
        return self._distinct[column]

    def is_key(self, column: int) -> bool:
        """Whether no two rows share a value in `column`."""
        return len(self.distinct(column)) == len(self.body)

    def is_free_text(self, column: int) -> bool:
        return self.has_class(self.columns[column].name, "free_text")

    def words(self, text: str) -> frozenset[str]:
        return frozenset(self.vocabulary.stems(text))

    def has_class(self, text: str, name: str) -> bool:
        return bool(self.words(text) & self.vocabulary.of_class(name))

    def is_named(self, text: str, concept: str) -> bool:
        """Whether `text` holds one of the names of `concept`."""
        stems = self.vocabulary.stems(concept)
        return any(self.words(text) >= set(name) for name in self.vocabulary.synonyms(stems) or [stems])

    def is_titled(self, text: str, concept: str) -> bool:
        """Whether `text` is one of the names of `concept` and no more, but for a unit."""
        tokens = (token for token in self.vocabulary.tokens(text.split("(")[0]) if not currency_of(token))
        words = {stem for token in tokens if (stem := name_stem(token)) and token.kind != "period"} - {
            "amount"
        }
        return self.vocabulary.stems(concept) in self.vocabulary.synonyms(frozenset(words))

    @cached_property
    def shared_column_words(self) -> frozenset[str]:
        """The words that every dated column has, such as "Year ended" or "$ million"."""
        dated = [self.words(self.columns[index].name) for index in self.time.column_periods]
        return frozenset.intersection(*dated) if len(dated) == len(self.measures) > 1 else frozenset()

    @cached_property
    def titles(self) -> list[str]:
        """The text that says what the whole table is about."""
        table = self.table
        # A list of rates beside a ledger is not what their sheet is named for.
        is_aside = self.position and all(label in ISO_CURRENCIES for label in table.labels)
        texts = [table.name, "" if is_aside else table.sheet]
        for note in table.notes:
            sentences = _SENTENCE_END.split(note.text)
            is_title = len(note.text.split()) <= _TITLE_WORDS and not re.match(r"\(?[*\d]\)?\s", note.text)
            texts += sentences if is_title else [s for s in sentences if re.search(r"follow|table|below", s)]
        if table.label_column is not None and self.itemised:
            texts += [self.columns[table.label_column].name, *self.columns[table.label_column].parts]
        return [text for text in texts if text]

    @cached_property
    def footnotes(self) -> frozenset[str]:
        """The sentences below the table, and the labelled inputs. They do not speak of every row."""
        rows = ((note, re.search(r"\d+$", note.cell)) for note in self.table.notes if note.cell)
        below = (note.text for note, row in rows if row and int(row[0]) > self.table.sheet_rows[-1])
        inputs = (note.text for note in self.table.notes if any(figure.cell for figure in note.figures))
        return frozenset(sentence for text in (*below, *inputs) for sentence in _SENTENCE_END.split(text))

    @cached_property
    def _folded_labels(self) -> list[str]:
        return list(map(fold, self.table.labels))

    def row_key(self, row: int) -> str:
        """The text by which a program names `row`, and no other."""
        table = self.table
        label, full = fold(table.labels[row]), fold(table.full_label(row))
        same = [other for other, text in enumerate(self._folded_labels) if text == label]
        if len(same) == 1:
            return table.labels[row]
        if table.sections.get(row) and sum(fold(table.full_label(other)) == full for other in same) == 1:
            return table.full_label(row)
        return f"{table.labels[row]} #{same.index(row) + 1}"

    def row_name(self, row: int) -> str:
        return self.row_key(row) if self.table.labels[row] else self.table.full_label(row) + "Total"

    def is_plain_total(self, row: int) -> bool:
        """Whether a row adds up others, as opposed to deriving from them as "Gross profit" does."""
        label = self.table.labels[row]
        is_whole = row in self.table.totals and (not label or label.lower().startswith("all "))
        return is_whole or bool(self.words(label) & {"total", "subtotal"})

    def total_of(self, rows: Iterable[int]) -> int | None:
        """The total row of a section: the last one at the section's own depth."""
        if not (rows := sorted(rows)):
            return None
        depth = min(len(self.table.sections.get(row, ())) for row in rows)
        own = [r for r in rows if r in self.table.totals and len(self.table.sections.get(r, ())) == depth]
        plain = [row for row in own if self.is_plain_total(row)]
        heading = self.words(" ".join(self.table.sections.get(rows[0], ())[:depth]))
        found = plain or [row for row in own if self.words(self.table.labels[row]) >= heading]
        return found[0] if len(found) == 1 else None

    @cached_property
    def buckets(self) -> dict[int, Bucket]:
        """The columns of an ageing report, each with its first and last day."""
        return find_buckets({i: self.columns[i].name for i in self.measures if not self.columns[i].period})

    @cached_property
    def footing(self) -> Footing:
        return Footing(self.table, self.measures)

    def is_uniform(self, rows: Sequence[int]) -> bool:
        """Whether `rows` are things of one kind, which can be added up or ranked."""
        if not self.itemised:
            return True
        column = self.columns[self.measures[0]] if self.measures else None
        if column and len({replace(column.unit_at(row), dimensions=()) for row in rows}) > 1:
            return False
        sections = {self.table.sections.get(row) for row in rows}
        if None not in sections and any(
            self.is_titled(self.table.labels[row], "cost of revenue") for row in rows
        ):
            return False  # a heading such as Revenue has run on into the costs
        if self.grand_total is not None or len({self.table.sections.get(row) for row in rows}) == 1 < len(
            set(self.table.sections.values())
        ):
            return True
        is_derived = any(rows[0] < row and not self.is_plain_total(row) for row in self.table.totals)
        known = sum(
            bool(self.vocabulary.synonyms(self.words(self.table.labels[row]) - {"total"}))
            for row in range(len(self.table))
        )
        return not is_derived and (known < 2 or not self.time.column_periods)

    def is_cost(self, row: int, column: int) -> bool:
        """Whether a cell is money going out: by its name, or as a negative line where costs are negative."""
        label = self.table.labels[row] if self.itemised else ""
        for text in (label, *reversed(self.table.sections.get(row, ())), self.columns[column].name):
            words = self.words(text)
            if words & {"profit", "ebitda", "ebit", "before", "after", "loss", "earning"} or words >= {
                "net",
                "income",
            }:
                return False
            if words & self.vocabulary.of_class("cost"):
                return True
        is_other = self.has_class(label, "income") or self.words(label) & {
            "net",
            "other",
            "increase",
            "change",
        }
        return (
            bool(label)
            and not is_other
            and row in self._negative_rows
            and any(self.has_class(self.table.full_label(other), "cost") for other in self._negative_rows)
        )

    @cached_property
    def _negative_rows(self) -> frozenset[int]:
        columns = [
            self.columns[i].values
            for i in self.measures
            if not self.words(self.columns[i].name) & {"variance", "var", "change"}
        ]
        figures = (
            [v for values in columns if isinstance(v := values[row], Decimal) and v]
            for row in range(len(self.table))
        )
        return frozenset(row for row, found in enumerate(figures) if found and max(found) < 0)

    @cached_property
    def grand_total(self) -> int | None:
        """The row that totals the whole table, if one does."""
        possible = range(len(self.table)) if self.itemised else sorted(self.table.totals)
        rows = [row for row in possible if self.is_plain_total(row)]
        bare = [r for r in rows if self.words(self.table.labels[r]) <= {"total", "grand"}]
        if len(rows) == 1 and (bare or len(self.table.totals) <= 1 or rows[0] == len(self.table) - 1):
            return rows[0]
        if len(bare) == 1:
            return bare[0]
        whole = (row for row in reversed(rows) if row in self.footing.parts)
        return next((row for row in whole if self.footing.leaves(row) == list(self.body)), None)

    def sample(self, column: int) -> list[Decimal]:
        """Some of a column's figures, to judge their sign and size by. No answer is worked out from them."""
        values = self.columns[column].values
        rows = self.body[:: max(1, len(self.body) // 500)]
        return [value for row in rows if isinstance(value := values[row], Decimal) and value]


def is_running_balance(cube: Cube, column: int) -> bool:
    """Whether each figure in a column is the one before it, moved by that row's amount."""
    if cube.itemised or cube.time.period_fields or "balance" not in cube.words(cube.columns[column].name):
        return False
    balances = cube.columns[column].values
    others = [cube.columns[index].values for index in cube.measures if index != column]
    steps = [
        (abs(b - a), (first, second))
        for first, second in pairwise(cube.body[:40])
        if isinstance(a := balances[first], Decimal) and isinstance(b := balances[second], Decimal)
    ]
    moved = sum(
        any(
            isinstance(v := values[row], Decimal) and abs(abs(v) - step) < Decimal("0.006")
            for values in others
            for row in rows
        )
        for step, rows in steps
    )
    return moved > 0.7 * len(steps) > 0
