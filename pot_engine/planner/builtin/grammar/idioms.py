"""Phrases that only a certain kind of table gives a meaning to.

"More than 60 days overdue" is some columns of an ageing report, "6000 to 6999" some accounts of a ledger,
"payment 12" a row of a schedule, and "total return" the growth of an indexed series.
"""

from __future__ import annotations

import math
import re
from dataclasses import replace
from itertools import pairwise

from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous, quoted
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import When

_RANGE = re.compile(r"(?<![\d.])(\d{1,3})\s*(?:-|–|to)\s*(\d{1,3})(?!\d)")
_OPEN = re.compile(
    r"(?<!\d)(\d{1,3})\s*(?:days\s*)?(?:\+|and over|or more)|(?:over|>|more than)\s*(\d{1,3})(?!\d)", re.I
)
_AGE_WORDS = ("overdue", "old", "late", "aged", "outstanding", "bucket")


def read_bands(items: list[Item], names: Names) -> list[Item]:
    for cube in names.cubes.values():
        if len(bands := _bands(cube)) > 1:
            return _link_bands(Sentence(items), cube, bands)
    return items


def _bands(cube: Cube) -> dict[int, tuple[int, float]]:
    """The first and last day of each bucket."""
    bands: dict[int, tuple[int, float]] = {}
    for index in cube.measures:
        name = cube.columns[index].name
        if "year" in name.lower() or cube.columns[index].period:
            continue
        if closed := _RANGE.search(name):
            bands[index] = int(closed[1]), int(closed[2])
        elif bands and _OPEN.search(name):
            bands[index] = int(max(high for _, high in bands.values() if high < math.inf)) + 1, math.inf
    return bands


def _link_bands(sentence: Sentence, cube: Cube, bands: dict[int, tuple[int, float]]) -> list[Item]:
    def is_age(at: int) -> bool:
        return sentence.role(at) == "day" or (
            sentence.role(at) == "word" and sentence.items[at].tokens[0].stem in _AGE_WORDS
        )

    whole = sentence.find("share_of")
    if (
        whole
        and stem_of(sentence.items[-1]) == "overdue"
        and min(low for low, _ in bands.values()) > 0
        and all(stem_of(i) in ("total", "all") for i in sentence.items[whole + 1 : -1])
    ):
        sentence.items[whole + 1 :] = [_item(cube, list(bands))]  # "as % of overdue"
    edges = {edge for low, high in bands.values() for edge in (low, low - 1, high)}
    for at, item in enumerate(sentence.items):
        if item.role != "number" or not item.amount or not item.amount.is_count:
            continue
        days, before, after = int(item.amount.value), sentence.role(at - 1), sentence.role(at + 1)
        start, end = at - (before in ("above", "over", "at_least", "below", "at_most", "until")), at + 1
        end += after in ("plus", "or_more") and start == at
        if (start, end) == (at, at + 1) or not (is_age(end) or days in edges):
            continue
        while is_age(end) or sentence.role(end) == "or_more":
            end += 1
        younger = before in ("below", "at_most", "until")
        if days not in edges or younger:
            known = quoted(cube.columns[index].name for index in bands)
            raise Ambiguous(f"The ages are in the buckets {known}. Name the buckets to add up.")
        sentence.items[start:end] = [_item(cube, [i for i, (low, _) in bands.items() if low >= days])]
        return sentence.items
    ages = [at for at in range(len(sentence.items)) if is_age(at)]
    names_bucket = any(
        token.kind == "number" for item in sentence.items if item.role == "word" for token in item.tokens
    )
    if names_bucket:
        return [item for at, item in enumerate(sentence.items) if at not in ages]
    totals = [i for i in cube.measures if cube.columns[i].is_total]
    for at in (at for at in ages if totals and sentence.items[at].text.lower() == "buckets"):
        sentence.items[at] = _item(cube, [index for index in cube.measures if index < totals[0]])
        return sentence.items
    overdue = [at for at in ages if sentence.items[at].tokens[0].stem in ("overdue", "late")]
    if overdue and min(low for low, _ in bands.values()) > 0:
        sentence.items[overdue[0]] = _item(cube, list(bands))
    return sentence.items


def _item(cube: Cube, columns: list[int]) -> Item:
    text = " + ".join(cube.columns[index].name for index in columns)
    return Item("link", (), link=Link("band", text, cube.position, frozenset(columns)))


def read_code_range(items: list[Item], names: Names) -> list[Item]:
    """ "Accounts 6000 to 6999" is each code in that range."""
    for at in range(1, len(items) - 2):
        start = at - (items[at - 1].role in ("from", "between"))
        low, joint, high = items[at : at + 3]
        joins = joint.role in ("to", "minus") or (joint.role == "and" and items[start].role == "between")
        if not (
            start and joins and low.text.isdigit() and high.text.isdigit() and items[start - 1].role == "word"
        ):
            continue
        for name in names.by_stem.get(items[start - 1].tokens[0].stem, ()):
            if name.link.kind != "field" or name.link.column is None:
                continue
            codes = names.cubes[name.link.table or 0].distinct(name.link.column)
            inside = tuple(
                c for c in codes if str(c).isdigit() and int(low.text) <= int(str(c)) <= int(high.text)
            )
            if inside:
                link = replace(name.link, kind="value", text=f"{low.text} to {high.text}", values=inside)
                return [*items[: start - 1], Item("link", (), link=link), *items[at + 3 :]]
    return items


def read_instalment(items: list[Item], names: Names) -> list[Item]:
    """In a schedule whose rows are numbered, "after payment 12" and "in month 12" name row 12."""
    for cube in (cube for cube in names.cubes.values() if len(cube.table) > 2):
        numbered = [i for i in cube.fields if [str(v) for v in cube.columns[i].values[:3]] == ["1", "2", "3"]]
        for at, (noun, number) in enumerate(pairwise(items)) if numbered else ():
            is_step = noun.role in ("month", "period") or noun.text.lower() in (
                "payment",
                "instalment",
                "installment",
            )
            values = tuple(value for value in cube.distinct(numbered[0]) if str(value) == number.text)
            if not is_step or not values:
                continue
            is_after = at > 0 and items[at - 1].role == "after"
            if is_after and not any(token.stem == "balance" for item in items for token in item.tokens):
                return items
            link = Link("value", number.text, cube.position, column=numbered[0], values=values)
            return [*items[: at - is_after], Item("link", (), link=link), *items[at + 2 :]]
    return items


def read_return(items: list[Item], names: Names) -> list[Item]:
    """In a table of series indexed to 100, a "total return" is growth, by default since the base."""
    vocabulary = names.vocabulary.of_class("return")
    said = [item for item in items if item.role in ("word", "sum") and stem_of(item) in vocabulary]
    if not any(item.tokens[0].stem in ("return", "roi") for item in said):
        return items
    for cube in names.cubes.values():
        dated = [cube.columns[index].values for index in cube.time.column_periods]
        if dated and cube.itemised and set(dated[0]) == {100}:
            rest = [item for item in items if item not in said]
            whens = [] if any(item.when for item in rest) else [Item("when", (), when=When("all"))]
            return [Item("growth", said[0].tokens), *rest, *whens]
    return items
