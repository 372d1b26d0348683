"""The columns that an aggregate reads, as ranges, and what in them a spreadsheet would trip on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from itertools import chain

from pot_engine.explain.formula.cells import Conversion, conversion, is_dash
from pot_engine.explain.formula.expr import Expr, NoFormula, reference
from pot_engine.explain.places import Places, Run
from pot_engine.runtime.data import Column, Fault, Value, fold
from pot_engine.runtime.rows import from_runs


@dataclass(frozen=True)
class Survey:
    """What a column holds over some runs of rows. Each fact is found when it is first needed."""

    column: Column
    runs: Sequence[Run]

    @cached_property
    def rows(self) -> Sequence[int]:
        return from_runs(self.runs)

    @cached_property
    def _values(self) -> list[Value]:
        return list(chain.from_iterable(self.column.values[first : last + 1] for first, last in self.runs))

    @cached_property
    def _retyped(self) -> list[int]:
        """The rows whose value is not just what the sheet holds."""
        texts = self.column.texts
        return list(filter(texts.__contains__, self.rows)) if texts else []

    @cached_property
    def types(self) -> set[type]:
        """The types of its values, with `NoneType` for blanks."""
        return set(map(type, self._values))

    @cached_property
    def spellings(self) -> set[str]:
        """Its text cells, as the sheet has them."""
        if not self._retyped:
            return {value for value in set(self._values) if isinstance(value, str)}
        values, texts = self.column.values, self.column.texts
        return {texts.get(row, value) for row in self.rows if isinstance(value := values[row], str)}

    @cached_property
    def is_spelt_out(self) -> bool:
        """Whether its values, as text, are the sheet's but for spacing. 417 shown as `00417` is not."""
        pairs = {(self.column.texts[row], str(self.column.values[row])) for row in self._retyped}
        return all(fold(text) == fold(value) for text, value in pairs) and not self.types & {date, datetime}

    @cached_property
    def typed(self) -> list[int]:
        """The rows whose number or date is not in the sheet as such."""
        return [row for row in self._retyped if not isinstance(self.column.values[row], str)]

    @cached_property
    def adds_up(self) -> bool:
        """Whether SUM can take the cells as they are."""
        return all(is_dash(self.column, row) for row in self.typed)

    @cached_property
    def conversion(self) -> Conversion:
        return conversion(self.column, self.rows)


@dataclass(frozen=True)
class Strip:
    """One column of a table over `runs`, each of which is unbroken in the sheet."""

    places: Places
    table: int
    index: int
    runs: Sequence[Run]

    @property
    def column(self) -> Column:
        return self.places.tables[self.table].columns[self.index]

    @cached_property
    def survey(self) -> Survey:
        """That of a whole column stays with it, for the next question."""
        rows = sum(last - first + 1 for first, last in self.runs)
        table = self.places.tables[self.table]
        is_whole = rows == len(table) - len(table.totals)
        return self.column.once(Survey, tuple(self.runs)) if is_whole else Survey(self.column, self.runs)

    def range(self, run: Run) -> Expr:
        return reference(self.places, self.places.strip(self.table, self.index, run))

    def numbers(self, run: Run) -> Expr:
        """An array of the values that is safe in arithmetic. Blanks are 0 in it."""
        self.require_no_errors()
        if self.survey.typed:
            return self.survey.conversion.applied(self.range(run), is_array=True)
        if str in self.survey.types:
            raise NoFormula("a column mixes text and numbers")
        return self.range(run)

    def addends(self, run: Run) -> Expr:
        """The values for SUMPRODUCT, which takes text as 0."""
        self.require_no_errors()
        return self.range(run) if self.survey.adds_up else self.numbers(run)

    def require_no_errors(self) -> None:
        """In an array, an error spoils the result even from a row that the filters leave out."""
        if Fault in self.survey.types:
            raise NoFormula("a column holds an error")
