"""The arithmetic of totals: which rows above a row add up to it.

Running sums make any span one subtraction. Totals are found from the top down, and those found so far
are taken out of a span, so that a grand total is compared with the records alone.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, product

from pot_engine.runtime.data import Value

_ZERO = Decimal(0)
_NOISE = Decimal("1e-12")
# Rounding for show never explains a gap of more than one part in this many.
_ROUNDING = 50
_MOST_TERMS = 5
# How many digits must agree before arithmetic, with no other sign, makes a row a total.
BEYOND_CHANCE = 6


@dataclass(frozen=True, slots=True)
class Match:
    """The rows from `start` account for a row, in `agreeing` of its `figures` columns.

    `digits` counts the significant digits that agree: the more there are, the less likely is chance.
    """

    start: int
    agreeing: int
    figures: int
    digits: int
    is_sum: bool

    def convinces(self, digits: int) -> bool:
        return 2 * self.agreeing >= self.figures and self.digits >= digits


def significant_digits(value: Decimal) -> int:
    return len("".join(map(str, value.as_tuple().digits)).strip("0"))


def _last_place(values: Iterable[Value]) -> Decimal:
    exponents = (value.as_tuple().exponent for value in values if isinstance(value, Decimal))
    return Decimal(1).scaleb(min([0, *(exponent for exponent in exponents if isinstance(exponent, int))]))


class Footing:
    """Sums over the rows of some columns of figures. `starts` has each total's first row, if known."""

    def __init__(self, columns: Sequence[Sequence[Value]]) -> None:
        self.starts: dict[int, int | None] = {}
        # The totals that no later total covers, each with its first row.
        self.blocks: dict[int, int] = {}
        self._columns = columns
        self._running = [
            list(accumulate([value if type(value) is Decimal else _ZERO for value in values], initial=_ZERO))
            for values in columns
        ]
        self._totals: list[int] = []
        self._running_totals = [[_ZERO] for _ in columns]

    def add_total(self, row: int, start: int | None) -> None:
        self.starts[row] = start
        self._totals.append(row)
        for running, sums in zip(self._running, self._running_totals, strict=True):
            sums.append(sums[-1] + running[row + 1] - running[row])
        if start is not None:
            while self.blocks and next(reversed(self.blocks)) >= start:
                self.blocks.popitem()
            self.blocks[row] = start

    def last_total(self, row: int) -> int:
        """The last total above a row, or -1."""
        position = bisect_left(self._totals, row)
        return self._totals[position - 1] if position else -1

    def figures(self, row: int) -> dict[int, Decimal]:
        """A row's figures other than zero, by column."""
        cells = enumerate(values[row] for values in self._columns)
        return {column: value for column, value in cells if isinstance(value, Decimal) and value}

    def addends(self, start: int, stop: int) -> int:
        return stop - start - (bisect_left(self._totals, stop) - bisect_left(self._totals, start))

    def sum(self, column: int, start: int, stop: int) -> Decimal:
        running, totals = self._running[column], self._running_totals[column]
        aside = totals[bisect_left(self._totals, stop)] - totals[bisect_left(self._totals, start)]
        return running[stop] - running[start] - aside

    def agrees(self, column: int, row: int, start: int, stop: int, *, rounded: bool) -> bool:
        """Whether a span adds up to a row. With `rounded`, each figure may have been rounded for show."""
        values = self._columns[column]
        figure = self._running[column][row + 1] - self._running[column][row]
        gap, size = abs(self.sum(column, start, stop) - figure), abs(figure)
        if gap <= size * _NOISE:
            return True
        if not rounded or gap * _ROUNDING > size:
            return False
        place = _last_place([*values[max(start, stop - 12) : stop], values[row]])
        return gap <= place * min(self.addends(start, stop) // 2, 5)

    def _match(self, row: int, start: int, agreeing: Sequence[int], *, is_sum: bool) -> Match:
        figures = self.figures(row)
        # A figure that recurs each month is one coincidence, not twelve.
        digits = sum(map(significant_digits, {figures[column] for column in agreeing}))
        return Match(start, len(agreeing), len(figures), digits, is_sum)

    def best_sum(self, row: int, starts: Iterable[int], *, rounded: bool) -> Match | None:
        """The span that adds up to a row in the most columns. Earlier `starts` win ties."""
        figures = self.figures(row)
        probes = list(figures.items())[: 3 if rounded else 1]
        best: Match | None = None
        for start in starts:
            if any(abs(self.sum(c, start, row) - figure) * _ROUNDING <= abs(figure) for c, figure in probes):
                agreeing = [c for c in figures if self.agrees(c, row, start, row, rounded=rounded)]
                if len(agreeing) > (best.agreeing if best else 0):
                    best = self._match(row, start, agreeing, is_sum=True)
                if len(agreeing) == len(figures):
                    break
        return best

    def difference(self, row: int) -> Match | None:
        """The lines above a row that give it when some are subtracted, as they give gross profit."""
        figures = self.figures(row)
        terms: list[dict[int, Decimal]] = []
        cursor = row - 1
        while figures and cursor >= 0 and len(terms) < _MOST_TERMS:
            start = self.blocks.get(cursor, cursor)
            if term := self.figures(cursor):
                terms.insert(0, term)
                if len(terms) > 1 and (agreeing := _combine(figures, terms)):
                    return self._match(row, start, agreeing, is_sum=False)
            cursor = start - 1
        return None


def _combine(figures: dict[int, Decimal], terms: Sequence[dict[int, Decimal]]) -> list[int]:
    """The columns whose figure is the first term, plus or minus each of the others."""
    for signs in product((-1, 1), repeat=len(terms) - 1):
        agreeing = []
        for column, figure in figures.items():
            result = sum(
                sign * term.get(column, _ZERO) for sign, term in zip((1, *signs), terms, strict=True)
            )
            if abs(result - figure) <= abs(figure) * _NOISE:
                agreeing.append(column)
            elif not agreeing:
                break
        if agreeing:
            return agreeing
    return []
