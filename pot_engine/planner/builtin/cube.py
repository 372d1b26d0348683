"""A table seen as a cube: measures, under coordinates.

The measures are the numeric columns. The coordinates are the row labels and sections of a statement,
the text columns of a ledger (its fields), and time, which may run across the top or down the side.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from pot_engine.planner.builtin.footing import Footing
from pot_engine.planner.builtin.timeline import THEREAFTER, Timeline
from pot_engine.planner.builtin.tokens import currency_of
from pot_engine.planner.builtin.vocabulary import Vocabulary, name_stem
from pot_engine.runtime.data import Period, Table, Value, fold
from pot_engine.table.periods import find_periods, parse_period

_OPEN_ENDED = re.compile(r"thereafter|^(?:due )?after\b|and (?:beyond|later|after)|onwards", re.I)
_TITLE_WORDS = 30
_MOST_PERIODS = 400
_MOST_ITEMS = 2000


class Cube:
    def __init__(self, table: Table, position: int, vocabulary: Vocabulary) -> None:
        self.table, self.position, self.vocabulary = table, position, vocabulary
        self.variable = f"tables[{position}]" if position else "table"
        self.columns = table.columns
        everything = range(len(table.columns))
        self.measures = [i for i in everything if self._is_measure(i)]
        self.dates = [i for i in everything if self.columns[i].kind == "date" and not self.columns[i].period]
        self.itemised = self._is_itemised()
        hidden = {table.label_column} if self.itemised else set()
        self.fields = [i for i in everything if i not in self.measures and i not in hidden]
        self._distinct: dict[int, list[Value]] = {}

    def _is_measure(self, index: int) -> bool:
        column = self.columns[index]
        if index == self.table.label_column:
            return False
        if column.kind != "number":
            is_statement = self.table.shape == "statement"
            return is_statement and (
                bool(column.period) or any(isinstance(v, Decimal) for v in column.values)
            )
        words = self.vocabulary.stems(column.name)
        is_code = bool(words) and words[-1] in self.vocabulary.of_class("code_column") and not column.period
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
        dated = [self.words(self.columns[index].name) for index in self.column_periods]
        return frozenset.intersection(*dated) if len(dated) == len(self.measures) > 1 else frozenset()

    def period_label(self, column: int) -> str:
        """The part of a column's name that names its period."""
        name = self.columns[column].name
        mentions = find_periods(name)
        period = self.column_periods[column]
        if (
            period.months == 12
            and period.year
            and sum(p.year == period.year for p in set(self.column_periods.values())) == 1
        ):
            return next((m for m in re.findall(r"(?:FY\s?)?\d{4}|FY\s?\d\d", name)), name)
        return name[mentions[0].start : mentions[-1].end] if mentions else name

    def short_name(self, column: int) -> str:
        name = self.columns[column].name
        return self.period_label(column) if column in self.column_periods and len(name) > 24 else name

    @cached_property
    def titles(self) -> list[str]:
        """The text that says what the whole table is about."""
        table = self.table
        texts = [table.name, table.sheet]
        for note in table.notes:
            sentences = re.split(r"(?<=[.:])\s+|\n", note.text)
            is_title = len(note.text.split()) <= _TITLE_WORDS and not re.match(r"\(?[*\d]\)?\s", note.text)
            texts += sentences if is_title else [s for s in sentences if re.search(r"follow|table|below", s)]
        if table.label_column is not None and self.itemised:
            texts += [self.columns[table.label_column].name, *self.columns[table.label_column].parts]
        return [text for text in texts if text]

    @cached_property
    def title_periods(self) -> list[Period]:
        return [mention.period for text in self.titles for mention in find_periods(text)]

    @cached_property
    def fiscal_start(self) -> int:
        """The first month of the fiscal year, where the table says it; else January."""
        own = [column.period for column in self.columns if column.period]
        for period in (*self.title_periods, *own):
            if period.month and period.months == 12:
                return (period.month - (period.day is not None and period.day < 8)) % 12 + 1
        periods = own or list(self.row_periods.values()) or list(self.value_periods.values())
        months = list(dict.fromkeys((p.year, p.month) for p in periods if p.month and not p.to_date))
        is_fiscal = any(period.fiscal for period in (*self.title_periods, *periods))
        in_order = len(months) > 2 and months[1][1] == months[0][1] % 12 + 1
        return months[0][1] if is_fiscal and in_order else 1

    def timeline(self, labels: Mapping[Period, str], sparse: bool = False) -> Timeline:
        years = {period.year for period in self.title_periods if period.year}
        return Timeline(
            labels, years.pop() if len(years) == 1 else None, self.fiscal_start, sparse, self.year_ends
        )

    @cached_property
    def year_ends(self) -> frozenset[int | None]:
        """The months in which the notes say that something ends or stands."""
        return frozenset(
            m.period.month for note in self.table.notes for m in find_periods(note.text) if m.period.day
        )

    @cached_property
    def column_periods(self) -> dict[int, Period]:
        found = {}
        for index in self.measures:
            column = self.columns[index]
            named = [
                token.period
                for token in self.vocabulary.tokens(column.name)
                if token.period and token.period.year
            ]
            if _OPEN_ENDED.search(column.name):
                found[index] = THEREAFTER
            elif len({period.year for period in named}) < 2:
                if period := column.period or next(filter(None, map(parse_period, column.parts[:-1])), None):
                    found[index] = period
        years = {period.year for period in found.values() if period.year and period != THEREAFTER}
        # Beside dated columns, "% change" under "Year ended June 30" is no period of its own.
        found = {i: p for i, p in found.items() if p.year or not years or (len(years) == 1 and not p.day)}
        return {} if set(found.values()) == {THEREAFTER} else found

    @cached_property
    def row_periods(self) -> dict[int, Period]:
        """The period of each row of a statement that names one, in its label or else in its section."""
        found = {}
        for row in range(len(self.table)) if self.itemised else ():
            for text in (self.table.labels[row], *reversed(self.table.sections.get(row, ()))):
                mentions = find_periods(text)
                if _OPEN_ENDED.search(text) or len(mentions) == 1:
                    found[row] = THEREAFTER if _OPEN_ENDED.search(text) else mentions[0].period
                    break
        return self._with_movements(found) if set(found.values()) - {THEREAFTER} else {}

    def _with_movements(self, dated: dict[int, Period]) -> dict[int, Period]:
        """In a roll-forward, the rows between two balances a year apart belong to that year."""
        found = dict(dated)
        for first, last in pairwise(dated) if 0 in dated and not self.column_periods else ():
            start, end = dated[first], dated[last]
            if start.day and end.day and start.year and end.year and start.month and end.month:
                if 11 <= (end.year - start.year) * 12 + end.month - start.month <= 12 and end.month > 1:
                    found.update(dict.fromkeys(range(first + 1, last), Period(end.year)))
        return found

    @cached_property
    def period_fields(self) -> tuple[int, ...]:
        """The field whose values are periods ("Q1 2024", or each month's end), or a Year and a Month field."""
        found = {index: periods for index in self.fields if (periods := self._field_periods(index))}
        years = [
            i for i, periods in found.items() if all(period == Period(period.year) for period in periods)
        ]
        parts = [index for index in found if index not in years]
        if years and parts and not any(period.year for period in found[parts[0]]):
            return years[0], parts[0]
        return tuple([*parts, *years][:1])

    def _field_periods(self, index: int) -> list[Period]:
        values = self.distinct(index) if _as_period(self.columns[index].values[0]) else []
        periods = [period for value in values[:_MOST_PERIODS] if (period := _as_period(value))]
        days = sorted(value for value in values[:_MOST_PERIODS] if type(value) is date)
        steps = {(b.year - a.year) * 12 + b.month - a.month for a, b in pairwise(days)}
        at_edges = all(day.day == 1 for day in days) or all(day.day >= 28 for day in days)
        is_regular = (
            at_edges
            and len(steps) <= 2
            and min(steps, default=0) in (1, 3, 6, 12)
            and self.dates == [index]
            and index < 2
        )
        return periods if len(periods) == len(values) and (not days or is_regular) else []

    @cached_property
    def value_periods(self) -> dict[tuple[Value, ...], Period]:
        """The period that each value, or pair of values, of those fields names."""
        columns = [self.columns[index].values for index in self.period_fields]
        keys = dict.fromkeys(tuple(values[row] for values in columns) for row in self.body if columns)
        found = {key: [period for value in key if (period := _as_period(value))] for key in keys}
        return {
            key: replace(p[-1], year=p[0].year, fiscal=p[0].fiscal)
            for key, p in found.items()
            if len(p) == len(key)
        }

    def date_timeline(self, column: int) -> Timeline:
        months = sorted({(v.year, v.month) for v in self.distinct(column) if isinstance(v, date)})
        periods = [Period(year, month=month) for year, month in months]
        return self.timeline(dict.fromkeys(periods, ""), sparse=True)

    def row_key(self, row: int) -> str:
        """The text by which a program names `row`, and no other."""
        table = self.table
        label, full = fold(table.labels[row]), fold(table.full_label(row))
        same = [other for other in range(len(table)) if fold(table.labels[other]) == label]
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
        return bool(self.words(label) & {"total", "subtotal"}) or (row in self.table.totals and not label)

    def total_of(self, rows: Iterable[int]) -> int | None:
        """The total row of a section: the last one at the section's own depth."""
        rows = sorted(rows)
        depth = min(len(self.table.sections.get(row, ())) for row in rows)
        own = [r for r in rows if r in self.table.totals and len(self.table.sections.get(r, ())) == depth]
        plain = [row for row in own if self.is_plain_total(row)]
        return plain[0] if len(plain) == 1 else own[0] if len(own) == 1 else None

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
        if self.grand_total is not None or len({self.table.sections.get(row) for row in rows}) == 1 < len(
            set(self.table.sections.values())
        ):
            return True
        is_derived = any(rows[0] < row and not self.is_plain_total(row) for row in self.table.totals)
        known = sum(
            bool(self.vocabulary.synonyms(self.words(self.table.labels[row]) - {"total"}))
            for row in range(len(self.table))
        )
        return not is_derived and (known < 2 or not self.column_periods)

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


def _as_period(value: Value) -> Period | None:
    if isinstance(value, date):
        return None if isinstance(value, datetime) else Period(value.year, month=value.month)
    return parse_period(str(value)) if isinstance(value, str | Decimal) else None


def is_running_balance(cube: Cube, column: int) -> bool:
    """Whether each figure in a column is the one before it, moved by that row's amount."""
    if not cube.dates or "balance" not in cube.words(cube.columns[column].name):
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
