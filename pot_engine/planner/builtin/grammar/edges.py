"""The start and the end of a period: "at the end of FY25", "average month-end cash", "1 May or later"."""

from __future__ import annotations

import re
from contextlib import suppress

from pot_engine.planner.builtin.grammar.bounds import period_of
from pot_engine.planner.builtin.grammar.landmarks import dated
from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, stem_of
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.planner.builtin.tables.cube import Cube, is_running_balance
from pot_engine.planner.builtin.tables.timeline import GRAINS, Timeline
from pot_engine.runtime.data import Period

_END = re.compile(r"(month|quarter|year)[ -]end", re.I)
_OPEN_ENDS = {"later": "since", "after": "since", "earlier": "until", "before": "until"}


def read_edges(items: list[Item], cube: Cube) -> list[Item]:
    sentence, timeline = Sentence(items), cube.time.any_way
    for place in reversed(range(len(items))):
        if sentence.role(place) != "date":
            continue
        _require_no_step(sentence, place)
        _or_later(sentence, place)
        if cube.dates and not timeline:
            _brought_forward(sentence, place, cube)
        if timeline and not cube.time.step and sentence.role(place) == "date":
            _each_end(sentence, place, cube, timeline)
            with suppress(Unclear):
                _edge_of(sentence, place, cube, timeline)
    return sentence.items


def _require_no_step(sentence: Sentence, place: int) -> None:
    """ "In the month after March" is not everything after March."""
    if sentence.role(place - 1) not in ("after", "before") or sentence.role(place - 3) != "in":
        return
    noun = sentence.items[place - 2]
    if noun.role in GRAINS and not noun.text.lower().endswith("s"):
        raise Ambiguous(f"Name that {noun.role} itself, and not the one next to it.")


def _or_later(sentence: Sentence, place: int) -> None:
    items = sentence.items
    if sentence.role(place + 1) not in ("or", "and") or not sentence.role(place + 2):
        return
    role = _OPEN_ENDS.get(items[place + 2].text.lower())
    if role and sentence.role(place + 3) not in ("date", "word", "number"):
        start = place - (sentence.role(place - 1) == "in")
        items[start : place + 3] = [Item(role, ()), items[place]]


def _brought_forward(sentence: Sentence, place: int, cube: Cube) -> None:
    """A running balance opens a month where the rows before it left off."""
    items, opening = sentence.items, cube.vocabulary.of_class("opening")
    words = [at for at, item in enumerate(items) if item.role == "word" and stem_of(item) in opening]
    if len(words) != 1 or sentence.role(place) != "date" or period_of(items[place]).day:
        return
    is_plain = all(item.role in (*WEAK, "word") for item in items if item is not items[place])
    if (
        is_plain
        and "balance" in map(stem_of, items)
        and any(is_running_balance(cube, i) for i in cube.measures)
    ):
        first, asked = next(iter(cube.time.date_timeline(cube.dates[0]).labels)), period_of(items[place])
        if asked.month and asked.month != first.month:
            rest = [
                item for item in items if item.role == "word" and stem_of(item) not in (*opening, "at", "the")
            ]
            items[:] = [*rest, Item("before", ()), items[place]]


def _each_end(sentence: Sentence, place: int, cube: Cube, timeline: Timeline) -> None:
    """ "Average month-end cash" runs over every month, and names none."""
    items = sentence.items
    if not (end := _END.fullmatch(items[place].text)):
        return
    unit, lead = end[1].lower(), sentence.role(place - 1)
    is_every = lead in ("does", "is") and sentence.role(place + 1) == "word" and "ever" in map(stem_of, items)
    if days := cube.time.bookends:
        if unit == "month" and days[0].month == days[1].month:
            items[place] = dated(days[1], [items[place]])
    elif lead in ("average", "median", "most", "least") and sentence.role(place + 1) == "word":
        items[place] = Item(f"{unit}ly", items[place].tokens)
    elif is_every and min(map(timeline.length, timeline.labels)) == GRAINS[unit]:
        del items[place]


def _edge_of(sentence: Sentence, place: int, cube: Cube, timeline: Timeline) -> None:
    """A balance "at the end of" a period is that of its last day, and at its start that of the day before."""
    items = sentence.items
    if place < 2 or sentence.role(place - 1) != "of" or sentence.role(place) != "date":
        return
    word, asked = stem_of(items[place - 2]), period_of(items[place])
    is_start = word in cube.vocabulary.of_class("opening")
    is_day = asked.day and asked not in timeline.labels
    if is_day or asked.to_date or not (is_start or word in ("end", "close")):
        return
    if cube.time.bookends and {period.month for period in cube.time.bookends} == {asked.month}:
        edge = cube.time.bookends[not is_start] if asked.year in (None, *timeline.years) else None
    elif not is_start and (quarter := _quarter_ending(timeline, asked, cube)):
        edge = quarter if _is_balance(items, place, cube, timeline) else None
    elif is_start:
        edge = _closing(timeline, asked, True) if _is_balance(items, place, cube, timeline) else None
    else:
        edge = _closing(timeline, asked, False)
        if edge and not (edge.day or (sentence.has("average") and sentence.has("per"))):
            return  # a balance over a period is its closing figure already
        if edge and not _is_balance(items, place, cube, timeline):
            return
    if edge:
        start = place - 2 - (place > 2 and stem_of(items[place - 3]) == "the")
        start -= start > 0 and stem_of(items[start - 1]) == "at"
        items[start : place + 1] = [Item("in", ()), dated(edge, items[place - 2 : place + 1])]
        if sentence.has("per") and not sentence.has("by", "each"):
            sentence.take("average")  # of one day's figures, the ratio is the average


def _quarter_ending(timeline: Timeline, asked: Period, cube: Cube) -> Period | None:
    """The quarter that a month ends, in a table without months. Fiscal ones need their year's start."""
    if not asked.month or asked.months or any(period.month for period in timeline.labels):
        return None
    quarters = [p for p in timeline.labels if p.quarter and not p.to_date]
    if any(period.fiscal for period in quarters) and not cube.time.stated_start:
        return None
    ends = {period: divmod(timeline.run(period)[1], 12) for period in quarters}
    found = [
        p for p, (year, month) in ends.items() if month + 1 == asked.month and asked.year in (None, year)
    ]
    return found[0] if len(found) == 1 else None


def _closing(timeline: Timeline, asked: Period, is_before: bool) -> Period | None:
    """The table's shortest period that ends with `asked`, or just before it."""
    first, last = timeline.run(timeline.settle(asked))
    end = first - 1 if is_before else last
    found = [p for p in timeline.labels if timeline.run(p)[1] == end and not p.to_date and (p.day or 31) > 27]
    return min(found, key=lambda period: (timeline.length(period), not period.day), default=None)


def _is_balance(items: list[Item], place: int, cube: Cube, timeline: Timeline) -> bool:
    """Whether the question asks for a balance, and not for a row or column that is itself the opening one."""
    vocabulary = cube.vocabulary
    said = {stem_of(item) for item in (*items[: place - 2], *items[place + 1 :]) if item.role == "word"}
    if stem_of(items[place - 2]) in vocabulary.of_class("opening") and cube.once(_has_opening):
        return False
    if timeline.is_position:
        return True
    headings = (cube.columns[index].name for index, p in cube.time.column_periods.items() if p.day)
    is_headed = any("balance" in cube.words(name) for name in headings)
    return (is_headed or bool(said & vocabulary.of_class("stock"))) and not said & vocabulary.of_class("flow")


def _has_opening(cube: Cube) -> bool:
    texts = [*(column.name for column in cube.columns), *(cube.table.labels if cube.itemised else ())]
    return any(cube.has_class(text, "opening") or cube.is_named(text, "opening") for text in texts)
