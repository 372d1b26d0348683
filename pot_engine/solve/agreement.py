"""Whether two answers say the same thing.

Figures are compared after scale, and must not differ in currency or measure. Mere form is forgiven:
a list of one against a single value, a list against a table's column, percent against points, a
year against the header that names it, and rounding that the question asks for.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from pot_engine.explain.answer import NO_UNIT, Answer, AnswerUnit, answer_rows, as_text
from pot_engine.runtime.data import SECTION_MARK
from pot_engine.runtime.graph import Scalar
from pot_engine.runtime.unit import SCALES, Unit, combine, same_dimension

POWERS = {name: power for power, name in SCALES.items()}

ASKS_TO_ROUND = re.compile(r"(?i)\b(round(ed|ing)?|nearest|decimals?|\d? ?d\.?p|whole (number|percent))\b")
_ORDERS = re.compile(r"(?i)\b(rank\w*|order(ed)?|sort\w*|first|top|bottom|respective\w*|[ad]e?scending)\b")
_COARSE = {"ten": 1, "hundred": 2, "thousand": 3, "million": 6, "billion": 9}
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")

Item = tuple[Scalar, AnswerUnit]


@dataclass(frozen=True, slots=True)
class Comparison:
    """`tolerance` is relative. The question says whether order and rounding matter."""

    question: str
    tolerance: float

    def agree(self, first: Answer, second: Answer) -> bool:
        a, b = _columns(first), _columns(second)
        if len(a[0]) != len(b[0]):
            return False
        ordered = bool(_ORDERS.search(self.question))
        if len(a) > 1 and len(b) > 1:
            rows = [list(zip(one[0], one[-1], strict=True)) for one in (a, b)]
            return self._match(rows[0], rows[1], ordered=ordered)
        # With no labels on either side, only their order says which figure is which.
        unlabelled = len(a) == len(b) and all(isinstance(value, Decimal) for value, _ in (*a[0], *b[0]))
        return any(
            self._match([(item,) for item in x], [(item,) for item in y], ordered=ordered or unlabelled)
            for x in (a[0], a[-1])
            for y in (b[0], b[-1])
        )

    def _match(self, a: Sequence[Sequence[Item]], b: Sequence[Sequence[Item]], *, ordered: bool) -> bool:
        left = list(b)
        for row in a:
            options = enumerate(left[:1] if ordered else left)
            found = next((n for n, other in options if all(map(self._same, row, other))), None)
            if found is None:
                return False
            del left[found]
        return True

    def _same(self, first: Item, second: Item) -> bool:
        (a, a_unit), (b, b_unit) = first, second
        if not (isinstance(a, Decimal) and isinstance(b, Decimal)):
            return isinstance(a, bool) == isinstance(b, bool) and same_text(as_text(a), as_text(b))
        if _clash(a_unit, b_unit):
            return False
        a, b = a.scaleb(POWERS[a_unit.scale]), b.scaleb(POWERS[b_unit.scale])
        if abs(a - b) <= max(abs(a), abs(b)) * Decimal(str(self.tolerance)):
            return True
        if not ASKS_TO_ROUND.search(self.question):
            return False
        # The zeros of 1,000 are rounding only if the question asks for so coarse a figure.
        named = [power for word, power in _COARSE.items() if re.search(rf"(?i)\b{word}\b", self.question)]
        coarsest = max([*named, POWERS[a_unit.scale], POWERS[b_unit.scale]]) - 2 * bool(a_unit.style)
        return _rounds_to(a, b, coarsest) or _rounds_to(b, a, coarsest)


def same_text(a: str, b: str) -> bool:
    if _YEAR.fullmatch(a) or _YEAR.fullmatch(b):
        return _years(a) == _years(b)
    return _words(a) == _words(b) or (
        (SECTION_MARK in a) != (SECTION_MARK in b)
        and _words(a.rpartition(SECTION_MARK)[2]) == _words(b.rpartition(SECTION_MARK)[2])
    )


def _years(text: str) -> list[str]:
    return _YEAR.findall(re.sub(r"(?i)\bFY ?'?(\d\d)\b", r"20\1", text))


def _words(text: str) -> list[str]:
    return re.findall(r"^-(?=\d)|[^\W_]+", text.casefold())


def _columns(answer: Answer) -> list[list[Item]]:
    rows = [[*((label, NO_UNIT) for label in row[:-1]), (row[-1], unit)] for row, unit in answer_rows(answer)]
    return [list(column) for column in zip(*rows, strict=True)] or [[]]


def _clash(a: AnswerUnit, b: AnswerUnit) -> bool:
    """A unit that one side does not state is no clash, and nor is the "per share" that it leaves out."""
    if a.currency and b.currency:
        return not same_dimension(a.currency, b.currency)
    try:
        first, second = Unit.parse(a.label), Unit.parse(b.label)
    except ValueError:
        return a.label != b.label
    if first.style or second.style:
        return bool(a.currency or b.currency)
    return bool(first.dimensions and second.dimensions and combine(first.dimensions, second.dimensions, -1))


def _rounds_to(exact: Decimal, rounded: Decimal, coarsest: int) -> bool:
    last_place = min(int(rounded.normalize().as_tuple().exponent), coarsest)
    return abs(exact - rounded) <= Decimal(5).scaleb(last_place - 1) and exact * rounded >= 0
