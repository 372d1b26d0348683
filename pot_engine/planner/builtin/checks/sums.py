"""Arithmetic that no question would ask for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence


@cued("annualized?|run")
def _months_to_date(seen: Evidence) -> Iterator[str]:
    if seen.says("annualized?|run rate") and "* 12 / 12" in seen.plan.program and seen.quotes("ytd|to date"):
        yield "The table does not say how many months the year to date has. Write 'A / 8 * 12'."


def _unlike_share(seen: Evidence) -> Iterator[str]:
    """A part and its whole are in one unit."""
    is_share = seen.operators == ["/"] and seen.result.unit.style and "sumproduct" not in seen.code
    if not (is_share and seen.ledgers and seen.says("share|proportion|of|<percent>")):
        return
    for cube in seen.ledgers:
        match seen.used(cube, cube.measures):
            case [a, b] if not (a.unit.style or b.unit.style):
                is_count = [bool(find("<counted>", c.name)) and not c.unit.currency for c in (a, b)]
                if (is_count[0] and b.unit.currency) or (is_count[1] and a.unit.currency):
                    yield f"'{a.name}' and '{b.name}' are in different units. Name both columns in full."


@cued("most|<superlative>")
def _spent(seen: Evidence) -> Iterator[str]:
    """Where costs are negative, the one that "costs the most" is the smallest."""
    if not seen.says("most|<superlative>") or seen.shows("abs") or seen.operators:
        return
    for cube in seen.statements if find("largest", seen.result.label) and seen.shows("largest|max") else ():
        rows = [row for row, label in enumerate(cube.table.labels) if label in seen.texts]
        columns = seen.used(cube, cube.measures)
        if len(rows) != 1 or len(columns) < 2 or seen.shows("smallest|min"):
            continue
        figures = [v for column in columns if isinstance(v := column.values[rows[0]], Decimal) and v]
        is_cost = seen.says("<cost>|expensive|spen[dt]") or cube.is_cost(rows[0], cube.measures[0])
        if figures and max(figures) < 0 and is_cost:
            yield f"'{cube.table.labels[rows[0]]}' is shown as negative. Ask where it is 'lowest'."


def _added_grades(seen: Evidence) -> Iterator[str]:
    for column in seen.measures if seen.ledgers and not seen.operators else ():
        is_grade = find("(level|grade|rating|priority|stage)$", column.name) and not column.unit.currency
        if (
            is_grade
            and not find("stock|(re)?order|inventory|par", column.name)
            and f".sum({column.name!r})" in seen.plan.program
        ):
            is_one_row = any(c.is_key(i) for c in seen.ledgers for chain in seen.filters(c) for i, _ in chain)
            if not is_one_row:
                yield f"'{column.name}' cannot be added up. Name the amount, or start with 'how many'."


@cued("absolute")
def _netted_differences(seen: Evidence) -> Iterator[str]:
    """The total of a column such as "Ledger less bank" is net."""
    gaps = [column.name for column in seen.measures if find(r"\w+ (less|minus) \w+|difference", column.name)]
    has_total = any(row in cube.table.totals for cube in seen.statements for row in seen.rows_read(cube))
    if gaps and has_total and not seen.operators:
        yield f"The total of '{gaps[0]}' nets the differences off. Ask for each row's."


def _negative_column(seen: Evidence) -> Iterator[str]:
    """In a column of outflows that are all negative, "the most" is the smallest."""
    if len(seen.measures) != 1 or seen.operators or "abs(" in seen.code:
        return
    column = seen.measures[0]
    figures = (value for value in column.values if isinstance(value, Decimal) and value)
    if column.period or find("<moved>", column.name) or not all(value < 0 for value in figures):
        return
    if sum(isinstance(value, Decimal) and value < 0 for value in column.values) < 2:
        return
    is_ranked = seen.says("most|least|<superlative>|top|bottom|rank") and find(
        "largest|smallest|top|bottom|ranking", seen.result.label
    )
    if is_ranked or re.search(rf"{re.escape(column.name)} [<>]=? [1-9]", seen.result.label):
        yield f"'{column.name}' is shown as negative, so its order could run either way. Ask for each row's."


@cued("than|of|<beyond>")
def _unlike_spans(seen: Evidence) -> Iterator[str]:
    """A month's figure is not compared with a year's, unless the question says so."""
    year = "ytd|year to date|full year"
    if seen.operators != ["-"] or len(seen.measures) != 2 or not seen.says("<beyond>|than"):
        return
    short, long = sorted((column.name for column in seen.measures), key=lambda name: bool(find(year, name)))
    is_month = find("month|mtd|<month>", short) and not find(year, short)
    if seen.statements and is_month and find(year, long) and not seen.says(f"{year}|fy|annual"):
        yield f"'{short}' and '{long}' cover different periods. Name both columns."


CHECKS = (
    _months_to_date,
    _unlike_share,
    _spent,
    _added_grades,
    _netted_differences,
    _negative_column,
    _unlike_spans,
)
