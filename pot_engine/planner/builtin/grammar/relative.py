"""Periods that are counted, and not named: "last year", "first three months", "the three years to 2025"."""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.grammar.landmarks import MOVING
from pot_engine.planner.builtin.grammar.sentence import WEAK
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.timeline import GRAINS, When, at
from pot_engine.runtime.data import Period

APART = frozenset(("versus", "share_of", "divide", "minus", "percent", "share", "and", "than", "between"))
PLAIN = WEAK | {"word", "number", "all", "over", "last", "first", "currency", "scale", "magnitude", *GRAINS}


def read_relative(items: list[Item]) -> list[Item]:
    """ "Last year", "first three months", "the three years", "prior quarter"."""
    read: list[Item] = []
    for item in items:
        length = read[-1].amount if read and read[-1].role == "number" else None
        if (
            item.role == "date"
            and length
            and length.is_count
            and re.match(r"years? .*end|years? end", item.text, re.I)
        ):
            read[-1] = Item("when", read[-1].tokens, when=When("all", count=int(length.value), grain=12))
        if item.role not in GRAINS:
            read.append(item)
            continue
        grain, taken, count = GRAINS[item.role], 0, 0
        if (
            read
            and (amount := read[-1].amount)
            and read[-1].role == "number"
            and amount.is_count
            and not amount.ordinal
        ):
            taken, count = 1, int(amount.value)
        word = read[-1 - taken].role if len(read) > taken else ""
        when = _relative_when(word, count, grain)
        if when is None:
            read.append(item)
            continue
        taken += word in ("last", "latest", "first", "previous", "all")
        tokens = tuple(token for each in (*read[len(read) - taken :], item) for token in each.tokens)
        del read[len(read) - taken :]
        if [each.role for each in read[-2:]] == ["each", "of"] and count > 1:
            read[-1] = item  # "each of the four quarters" is by quarter
            read += [Item("in", ()), Item("when", tokens, when=when)]
            continue
        lead, roles = read[-1].text.lower() if read else "", {each.role for each in items}
        if when.is_vague and lead in ("on", "over", "since") and roles & MOVING:
            when = replace(when, kind="previous")  # "up on last year"
        if word == "last" and when.is_single and _is_base(lead, roles):
            when = replace(when, kind="previous")
        is_whole = when.kind == "all" or "how_much" in roles
        is_together = lead in ("over", "across") or (count > 1 and (word == "all" or not read))
        if is_together and is_whole and not when.is_single and roles <= PLAIN:
            read.insert(0, Item("sum", ()))  # "how much did we spend over the three years"
        if when.kind == "previous" and lead == "since" and roles & MOVING:
            read[-1] = Item("versus", read[-1].tokens)
        while read and read[-1].role in ("over", "in", "between"):
            read.pop()
        read.append(Item("when", tokens, when=when))
    alone = {"latest": When("last"), "previous": When("previous")}
    if not any(item.role in ("most", "least", "worst", "top", "bottom", "rank", "number") for item in read):
        alone |= {"last": When("last"), "first": When("first")}
    return [Item("when", item.tokens, when=alone[item.role]) if item.role in alone else item for item in read]


def _is_base(lead: str, roles: set[str]) -> bool:
    """In "higher than last month" and "up since last month", the latest month is the other side."""
    is_compared = lead.endswith("than") or (lead in ("on", "since") and bool(roles & MOVING))
    return is_compared and "date" not in roles


def _relative_when(word: str, count: int, grain: int) -> When | None:
    if word == "previous" or (word == "last" and not count):
        return (
            When("previous" if word == "previous" else "last", grain=grain, is_vague=grain == 12)
            if count < 2
            else None
        )
    if word in ("last", "latest", "first"):
        return When("first" if word == "first" else "last", count=count or 1, grain=grain)
    if word in ("above", "below", "at_least", "at_most", "top", "bottom", "most", "least", "which"):
        return None
    return When("all", count=count, grain=grain) if count or word == "all" else None


def drop_restatements(items: list[Item]) -> list[Item]:
    """In "the three years from 2022 to 2024", the span says it all."""
    whens = [item.when for item in items if item.when]
    lengths = [when for when in whens if when.kind == "all" and when.count and when.grain]
    if len(whens) == 2 and lengths and (end := next((when for when in whens if when.kind == "at"), None)):
        # "Six months 2025" is one period, and "the three years to 2025" is three.
        (period,), count = end.periods, lengths[0].count
        grain = lengths[0].grain
        is_frame = not (period.year or period.month) and (period.months == 12 or period.to_date)
        if grain == 1 and is_frame and (period.months or count == 12):
            return items  # the "three months" of "three months to the full-year budget" are their own time
        is_one = grain == 1 and count <= (3 if period.quarter else 6 if period.half else count)
        joined = at(replace(period, months=count)) if is_one else When("last", (period,), count, grain)
        return [replace(i, when=joined) if i.when == end else i for i in items if i.when not in lengths]
    if len(whens) == 2 and [when.kind for when in whens] == ["first", "at"] and whens[0].grain in (1, 3):
        (year,), months = whens[1].periods, whens[0].count * whens[0].grain
        if year == Period(year.year, fiscal=year.fiscal) and months < 12:  # "the first nine months of FY25"
            joined = at(replace(year, months=months))
            return [replace(i, when=joined) if i.when == whens[1] else i for i in items if i.when != whens[0]]
    trailing = [when for when in whens if when.kind == "last" and when.count > 1 and not when.periods]
    ends = [when for when in whens if when.kind in ("at", "until")]
    if len(whens) == 2 and trailing and ends and not any(i.role in APART for i in items):
        joined = replace(trailing[0], periods=ends[0].periods)  # "the last twelve months to June"
        return [replace(i, when=joined) if i.when in trailing else i for i in items if i.when not in ends]
    if any(when.kind in ("span", "list") for when in whens):
        return [item for item in items if not (item.when and item.when.kind == "all")]
    return items
