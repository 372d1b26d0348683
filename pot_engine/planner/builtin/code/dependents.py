"""Which columns of a ledger are worked out from which others, as its own figures show.

Pay that is hours times a rate on every row moves with the rate, and so does the gross pay that it adds up to.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

from pot_engine.planner.builtin.tables.cube import Cube

_ROWS_TO_TRY, _FEWEST_ROWS, _MOST_COLUMNS = 200, 3, 24
# Time and a half and its like.
_MULTIPLES = tuple(map(Decimal, ("1", "1.5", "2", "1.25")))
# What is charged on another figure, and so cannot be held while that one moves.
_LEVIED = re.compile(r"\b(?:vat|gst|hst|tax|pension|super\w*|ni|nic|prsi|fica|hra|da|pf|commission)\b", re.I)


@dataclass(frozen=True)
class Part:
    """A column that moves in step with another. It is that one, or else that one × `by` × `multiple`.

    `by` is None too where a discount comes off the product.
    """

    column: int
    by: int | None = None
    multiple: Decimal = Decimal(1)


def moving_parts(cube: Cube, moved: int, asked: int) -> tuple[Part, ...]:
    """The parts of column `asked` that move with column `moved`. There are none if the figures do not say."""
    if moved == asked:
        return (Part(asked),)
    if cube.itemised or len(cube.measures) > _MOST_COLUMNS or not cube.columns[asked].unit.currency:
        return ()
    if product := cube.once(_product, asked):
        factors, multiple, is_discounted = product
        if moved in factors:
            return (Part(asked, None if is_discounted else sum(factors) - moved, multiple),)
    addends = {index: moving_parts(cube, moved, index) for index in cube.once(_addends, asked)}
    if any(not parts and _LEVIED.search(cube.columns[index].name) for index, parts in addends.items()):
        return ()
    return tuple(part for parts in addends.values() for part in parts)


def _figures(cube: Cube) -> dict[int, list[Decimal]]:
    rows = cube.body[:: 1 + len(cube.body) // _ROWS_TO_TRY]
    return {
        index: [v if isinstance(v := cube.columns[index].values[row], Decimal) else Decimal() for row in rows]
        for index in cube.measures
        if not cube.columns[index].period
    }


def _agrees(own: list[Decimal], worked_out: list[Decimal]) -> bool:
    rounding = Decimal("0.51") if all(value == int(value) for value in own) else Decimal("0.021")
    is_near = all(abs(a - b) <= rounding for a, b in zip(own, worked_out, strict=True))
    return is_near and sum(map(bool, own)) >= _FEWEST_ROWS


def _product(cube: Cube, column: int) -> tuple[tuple[int, int], Decimal, bool] | None:
    """Its two factors, their multiple, and whether a column of discounts comes off."""
    figures = cube.once(_figures)
    if not any(own := figures.get(column, [])):
        return None
    rates = [index for index in figures if cube.columns[index].unit.style]
    plain = [index for index in figures if index != column and index not in rates]
    row = max(range(len(own)), key=lambda at: abs(own[at]))
    scalings = [([multiple] * len(own), multiple, False) for multiple in _MULTIPLES]
    scalings += [([1 - rate for rate in figures[index]], Decimal(1), True) for index in rates]
    for a, b in combinations(plain, 2):
        for scales, multiple, is_discounted in scalings:
            if abs(figures[a][row] * figures[b][row] * scales[row] - own[row]) < 1 and _agrees(
                own, [x * y * z for x, y, z in zip(figures[a], figures[b], scales, strict=True)]
            ):
                return (a, b), multiple, is_discounted
    return None


def _addends(cube: Cube, column: int) -> list[int]:
    """The columns of money just before it, if they add up to it."""
    figures, unit = cube.once(_figures), cube.columns[column].unit
    before = [index for index in figures if index < column and cube.columns[index].unit == unit]
    for start in range(len(before) - 2, -1, -1) if column in figures else ():
        rows = zip(*(figures[index] for index in before[start:]), strict=True)
        if _agrees(figures[column], [sum(row, Decimal()) for row in rows]):
            return before[start:]
    return []
