"""The arithmetic of totals: which rows above a row add up to it.

Running sums make any span one subtraction. The totals found so far are taken out of a span, so that
a grand total is compared with the records alone.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import accumulate, product

from pot_engine.runtime.data import Value

_ZERO = Decimal(0)
_NOISE = Decimal("1e-12")


def _last_place(value: Decimal) -> Decimal:
    exponent = value.as_tuple().exponent
    return Decimal(1).scaleb(min(exponent, 0) if isinstance(exponent, int) else 0)


def significant_digits(value: Decimal) -> int:
    return len("".join(map(str, value.as_tuple().digits)).strip("0"))


class Footing:
    """Sums over the rows of some columns of figures, as their totals are found from the top down."""

    def __init__(self, columns: Sequence[Sequence[Value]]) -> None:
        self._columns = columns
        self._running = [
            list(accumulate((v if type(v) is Decimal else _ZERO for v in values), initial=_ZERO))
            for values in columns
        ]
        self._totals: list[int] = []
        self._running_totals = [[_ZERO] for _ in columns]

    def set_aside(self, row: int) -> None:
        """Leave a row out of later sums. Rows are set aside in order."""
        self._totals.append(row)
        for running, sums in zip(self._running, self._running_totals, strict=True):
            sums.append(sums[-1] + running[row + 1] - running[row])

    def figures(self, row: int) -> dict[int, Decimal]:
        """A row's figures other than zero, by column."""
        return {
            i: value
            for i, values in enumerate(self._columns)
            if isinstance(value := values[row], Decimal) and value
        }

    def addends(self, start: int, stop: int) -> int:
        return stop - start - (bisect_left(self._totals, stop) - bisect_left(self._totals, start))

    def sum(self, column: int, start: int, stop: int) -> Decimal:
        running, totals = self._running[column], self._running_totals[column]
        aside = totals[bisect_left(self._totals, stop)] - totals[bisect_left(self._totals, start)]
        return running[stop] - running[start] - aside

    def agreeing(self, row: int, start: int, stop: int, *, rounded: bool) -> list[int]:
        """The columns in which the rows from `start` up to `stop` add up to `row`.

        With `rounded`, each figure may have been rounded for show, so a sum may be a little off.
        """
        agreeing = []
        for column, figure in self.figures(row).items():
            gap = abs(self.sum(column, start, stop) - figure)
            size = abs(figure)
            if gap <= size * _NOISE or (
                rounded and gap * 50 <= size and gap <= self._slack(column, start, stop, row)
            ):
                agreeing.append(column)
        return agreeing

    def _slack(self, column: int, start: int, stop: int, row: int) -> Decimal:
        shown = [*self._columns[column][max(start, stop - 12) : stop], self._columns[column][row]]
        place = min(_last_place(value) for value in shown if isinstance(value, Decimal))
        return place * min(self.addends(start, stop) // 2, 5)

    def best_span(self, row: int, starts: Iterable[int], *, rounded: bool) -> tuple[int, list[int]] | None:
        """The start from which the rows add up to `row` in the most columns. Earlier `starts` win ties."""
        figures = self.figures(row)
        probes = list(figures.items())[:3]
        best: tuple[int, list[int]] | None = None
        for start in starts:
            if any(
                abs(self.sum(column, start, row) - figure) * 50 <= abs(figure) for column, figure in probes
            ):
                agreeing = self.agreeing(row, start, row, rounded=rounded)
                if len(agreeing) > (len(best[1]) if best else 0):
                    best = start, agreeing
                if len(agreeing) == len(figures):
                    break
        return best

    def combines(self, row: int, terms: Sequence[int]) -> list[int]:
        """The columns in which `row` is the first of the rows `terms`, plus or minus each of the others."""
        figures, best = self.figures(row), []
        known = [self.figures(term) for term in terms]
        for signs in product((-1, 1), repeat=len(terms) - 1):
            agreeing = []
            for column, figure in figures.items():
                result = sum(
                    (sign * term.get(column, _ZERO) for sign, term in zip((1, *signs), known, strict=True)),
                    _ZERO,
                )
                if abs(result - figure) <= abs(figure) * _NOISE:
                    agreeing.append(column)
                elif not agreeing:
                    break
            best = max(best, agreeing, key=len)
        return best
