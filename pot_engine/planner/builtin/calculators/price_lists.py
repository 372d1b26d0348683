"""A price list of several items, each with its quantity breaks: across the top, or on rows of their own."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from pot_engine.planner.builtin.calculators.tier_cards import span_of
from pot_engine.planner.builtin.code.program import Code
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Column

_PRICED = re.compile(r"pric|cost|quot", re.I)
_BY_QUANTITY = re.compile(r"\b(?:qty|quantit|break|volume|units|pcs|pieces|ordered|bulk)", re.I)
_NOT_A_QUANTITY = re.compile(r"\b(?:days?|weeks?|months?|years?|yrs?)\b|[$£€%]", re.I)
_START = re.compile(r"\b(?:min(?:imum)?|from|break)\b", re.I)
_END = re.compile(r"\b(?:max(?:imum)?|to)\b", re.I)
_MOST_ROWS = 500


@dataclass(frozen=True)
class Offer:
    """One item. Each of `prices` holds from its start, and `end` is the last one's limit, if it has one.

    Where the breaks overlap, as in "1-100" and "100-500", a quantity can be in two.
    """

    name: str
    words: frozenset[str]
    starts: tuple[Decimal, ...]
    prices: tuple[Code, ...]
    end: Decimal | None
    is_overlapping: bool


def find_offers(cube: Cube) -> list[Offer]:
    about = " ".join([*cube.titles, *(column.name for column in cube.columns)])
    if len(cube.table) > _MOST_ROWS or not _PRICED.search(about) or not _BY_QUANTITY.search(about):
        return []
    offers = list(_across(cube)) or list(_down(cube))
    # With an item left out, a name that fits it too would seem to fit only another.
    return offers if sum(len(offer.prices) for offer in offers) >= len(cube.body) else []


def _across(cube: Cube) -> Iterator[Offer]:
    spans = [
        (column, span)
        for column in (cube.columns[index] for index in cube.measures)
        if not column.period and not column.unit.style and any(span := _span(column))
    ]
    starts, ends = [span[0] or Decimal(1) for _, span in spans], [span[1] for _, span in spans]
    for row in cube.body if len(spans) > 1 and _follow(starts, ends) else ():
        key = cube.row_key(row)
        prices = (
            Code(f"{cube.variable}.cell({key!r}, {c.name!r})", f"{key}, {c.name}", c.unit) for c, _ in spans
        )
        is_overlapping = bool(set(starts[1:]) & set(ends))
        yield Offer(
            cube.row_name(row), _words(cube, [row]), tuple(starts), tuple(prices), ends[-1], is_overlapping
        )


def _down(cube: Cube) -> Iterator[Offer]:
    """The first column of text names the item, and the only figures are the limits and the price."""
    figures = [cube.columns[index] for index in cube.measures]
    prices = [column for column in figures if _PRICED.search(column.name) and not _START.search(column.name)]
    lowers = [column for column in figures if _START.search(column.name) and _BY_QUANTITY.search(column.name)]
    uppers = [
        column for column in cube.columns if _END.search(column.name) and _BY_QUANTITY.search(column.name)
    ]
    key = next((column for column in cube.columns if column.kind == "text"), None)
    others = " ".join(column.name for column in figures)
    if (
        len(prices) != 1
        or len(lowers) != 1
        or not key
        or re.search(r"discount|fee|freight|set.?up", others, re.I)
    ):
        return
    price, groups = prices[0], dict[object, list[int]]()
    for row in cube.body:
        groups.setdefault(key.values[row], []).append(row)
    for name, rows in groups.items() if 1 < len(groups) < len(cube.body) and None not in groups else ():
        starts = [v for row in rows if isinstance(v := lowers[0].values[row], Decimal)]
        ends = [v if uppers and isinstance(v := uppers[0].values[row], Decimal) else None for row in rows]
        if len(starts) == len(rows) and _follow(starts, ends):
            column = f"{cube.variable}.where({key.name!r}, '==', {name!r}).column({price.name!r})"
            cells = (
                Code(f"{column}[{at}]", f"{name}, {price.name} from {start:,f}", price.unit)
                for at, start in enumerate(starts)
            )
            is_overlapping = bool(set(starts[1:]) & set(ends))
            yield Offer(str(name), _words(cube, rows), tuple(starts), tuple(cells), ends[-1], is_overlapping)


def _follow(starts: list[Decimal], ends: list[Decimal | None]) -> bool:
    gaps = {start - end for end, start in zip(ends, starts[1:], strict=False) if end}
    return gaps <= {0, 1} and all(a < b for a, b in pairwise(starts))


def _words(cube: Cube, rows: Iterable[int]) -> frozenset[str]:
    """The words that all these rows have in their cells of text."""
    texts = (" | ".join(v for c in cube.columns if isinstance(v := c.values[row], str)) for row in rows)
    return frozenset.intersection(*(frozenset(cube.vocabulary.stems(text)) for text in texts))


def _span(column: Column) -> tuple[Decimal | None, Decimal | None]:
    """A lone number, as in "Qty 500", is where a break starts."""
    heading = column.parts[-1] if column.parts else column.name
    heading = re.sub(r"\([^\d]*\)", "", heading).strip()
    if _NOT_A_QUANTITY.search(heading):
        return None, None
    lone = re.fullmatch(
        r"(?:(?:price |cost )?(?:qty|at|@) ?)?(\d[\d,]*)(?: (?:units?|pcs|off))?", heading, re.I
    )
    start, end = (Decimal(lone[1].replace(",", "")), None) if lone else span_of(heading)
    if start and not end and re.search(r"over|above|more than|>(?!=)", heading, re.I):
        start += not re.search(r"(?:and|or|&) (?:over|above)", heading, re.I)
    if end and not start and re.search(r"under|below|less than|<(?!=)", heading, re.I):
        end -= 1
    return start, end
