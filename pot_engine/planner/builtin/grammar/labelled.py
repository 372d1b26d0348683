"""Words of time that the table's own labels and headers settle."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.grammar.bounds import period_of
from pot_engine.planner.builtin.grammar.relative import APART
from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.lexicon.tokens import root
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.table.periods import find_periods, parse_period


def read_labelled_days(items: list[Item], cube: Cube) -> list[Item]:
    """Where no time runs through a list, the day in "Deposit, 28 Aug" is a word of that row's name."""
    days = [item for item in items if item.role == "date" and period_of(item).day]
    if not days or not cube.itemised or cube.time.own or cube.time.row_periods or cube.dates:
        return items
    labelled = {mention.period for label in cube.table.labels for mention in find_periods(label)}
    return [Item("word", i.tokens) if i in days and period_of(i) in labelled else i for i in items]


def read_grains(items: list[Item], cube: Cube) -> list[Item]:
    """ "Which month end" asks which month, and "by calendar year" is by year where the years are such."""
    read: list[Item] = []
    for item in items:
        end = re.fullmatch(r"(month|quarter|year)[ -]ends?", item.text, re.I) if item.role == "date" else None
        if (
            end
            and read
            and read[-1].role in ("which", "what", "by", "each", "every", "per")
            and cube.time.own
        ):
            item = Item(end[1].lower(), item.tokens)
        if item.role in ("year", "quarter", "month") and read and read[-1].text.lower() == "calendar":
            read = read[:-1] if cube.time.fiscal_start == 1 or item.role == "month" else read
        read.append(item)
    return read


def read_headed_month(items: list[Item], cube: Cube) -> list[Item]:
    """Beside a column headed "Prior month", "last month" is that one, and not the latest."""
    sentence = Sentence(items)
    place = sentence.find("last")
    if place is None or sentence.role(place + 1) != "month" or not cube.time.column_periods:
        return items
    if place and items[place - 1].text.lower().endswith(("since", "than", "on")):
        return items  # the base of a comparison is the earlier month already
    names = (cube.columns[index].name for index in cube.time.column_periods)
    if any(re.search(r"\b(?:prior|previous|prev|last) (?:month|mth)\b", name, re.I) for name in names):
        sentence.items[place] = replace(items[place], role="previous")
    return sentence.items


def read_month_of_total(items: list[Item], cube: Cube) -> list[Item]:
    """Under "Jul | Aug | Sep | Q3 bookings", "August bookings" are in the column headed "Aug"."""
    dates = [period_of(item) for item in items if item.role == "date"]
    if not dates or not all(p.month and not (p.months or p.day or p.to_date) for p in dates):
        return items
    months, own = cube.once(_months_and_total)
    said = [item for item in items if item.role == "word" and root(stem_of(item)) in own]
    # In "August's share of bookings", they are the total after all.
    if not 0 < len(said) <= len(own) or (len(dates) == 1 and Sentence(items).has(*APART, "half")):
        return items
    link = Item("link", (), link=Link("column", said[0].text, cube.position, months))
    return [link if item is said[0] else item for item in items if item not in said[1:]]


def _months_and_total(cube: Cube) -> tuple[frozenset[int], frozenset[str]]:
    """The columns headed by a bare month, and the words that only the column of their sum has."""
    months = [index for index in cube.time.column_periods if _is_bare_month(cube.columns[index].name)]
    total = months[-1] + 1 if len(months) > 1 else -1
    if total not in cube.measures:
        return frozenset(), frozenset()
    for row in cube.body[:20]:
        *parts, whole = (cube.columns[index].values[row] for index in (*months, total))
        if whole != sum(part for part in parts if isinstance(part, Decimal)):
            return frozenset(), frozenset()
    others = (cube.words(column.name) for index, column in enumerate(cube.columns) if index != total)
    own = cube.words(cube.columns[total].name).difference({"total"}, *others)
    return frozenset(months), frozenset(map(root, own))


def _is_bare_month(name: str) -> bool:
    period = parse_period(name)
    return bool(period and period.month and not (period.months or period.to_date))
