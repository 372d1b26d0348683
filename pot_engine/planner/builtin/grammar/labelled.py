"""Words of time that the table's own labels and headers settle."""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.grammar.bounds import period_of
from pot_engine.planner.builtin.grammar.sentence import Sentence
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.table.periods import find_periods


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
