"""A period named only by its length: "over the year", "for the nine months", "since inception"."""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.grammar.landmarks import MOVING, dated
from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import Timeline, When
from pot_engine.runtime.data import Period

_EDGES = frozenset(("end", "close", "closing", "start", "starting", "beginning", "opening"))
_RANKING = ("most", "least", "worst", "top", "bottom")
_EARLIER_YEARS = re.compile(r"\b(?:prior|previous|earlier) years\b", re.I)


def read_lengths(items: list[Item], cube: Cube) -> list[Item]:
    sentence = Sentence(items)
    if sentence.has("lifetime"):
        _lifetime(sentence, cube)
    _opening_of_year(sentence, cube)
    if not sentence.has("year", "quarter", "month", "period"):
        return sentence.items
    if (timeline := cube.time.any_way) and not cube.time.bookends:
        _the_year(sentence, cube, timeline)
        _the_period(sentence, timeline)
        _stated_length(sentence, cube, timeline)
        _scenario_months(sentence, cube, timeline)
    else:
        _title_length(sentence, cube)
    return sentence.items


def _the(sentence: Sentence, role: str) -> int | None:
    """The place of "year" in "for the year", "over the year" or "the end of the year"."""
    items = sentence.items
    for place, item in enumerate(items):
        lead = sentence.role(place - 1)
        is_edge = lead == "of" and place > 1 and stem_of(items[place - 2]) in _EDGES
        is_one = item.role == role and not item.text.lower().endswith("s")
        if is_one and (lead in ("in", "over") or is_edge) and sentence.role(place + 1) != "number":
            return place
    return None


def _the_year(sentence: Sentence, cube: Cube, timeline: Timeline) -> None:
    """Among months or quarters, "the year" is the latest that they make up."""
    place = _the(sentence, "year")
    if place is None or sentence.has("date", "last", "previous", "latest", "with") or cube.time.step:
        return
    is_yearly = all(timeline.length(period) == 12 for period in timeline.labels)
    if cube.time.is_report or (timeline.is_position and not is_yearly):
        return
    if is_yearly and not (sentence.has(*MOVING) or sentence.role(place - 1) == "of"):
        return  # the latest year is the default, and the words may be a header's
    if year := timeline.last_year():
        start = place - (sentence.role(place - 1) == "over")
        sentence.items[start : place + 1] = [dated(year, [sentence.items[place]])]
    elif timeline.is_mid_year() and (sentence.has(*MOVING) or not timeline.is_within_year()):
        raise Ambiguous("The table stops part of the way through a year. Name the year, or the two periods.")


def _opening_of_year(sentence: Sentence, cube: Cube) -> None:
    """ "Cash at start of year" names the opening row, and among its quarters the year's first."""
    words = [stem_of(item) for item in sentence.items if item.role == "word"]
    if "year" not in words or cube.vocabulary.of_class("opening").isdisjoint(words):
        return
    timeline = cube.time.any_way
    if not timeline or sentence.has("date", "last", "previous") or cube.time.is_report or cube.time.step:
        return
    if any(timeline.length(period) < 12 for period in timeline.labels):
        sentence.items.append(dated(timeline.last_year() or Period(to_date=True), []))


def _the_period(sentence: Sentence, timeline: Timeline) -> None:
    """A change "over the period" runs from the table's first period to its last."""
    place = _the(sentence, "period")
    is_alone = not sentence.has("date", "year", "quarter", "month", "yoy", "qoq", "mom", "average")
    lengths = {timeline.length(period) for period in timeline.labels}
    if place and is_alone and sentence.has(*MOVING) and len(timeline.labels) > 2 and len(lengths) == 1:
        sentence.items[place - 1 : place + 1] = [Item("when", sentence.items[place].tokens, when=When("all"))]


def _stated_length(sentence: Sentence, cube: Cube, timeline: Timeline) -> None:
    """ "The nine months" and "the quarter" of a report whose columns are headed so."""
    items = sentence.items
    lengths = {period.months for period in timeline.labels if period.month}
    longer = {period.month for period in timeline.labels if period.months != 3} - {None}
    ends = {period.month for period in timeline.labels} - {None}
    if sentence.has("date") or len(longer or ends) != 1:
        return
    if len(ends) > 1:
        lengths.discard(3)  # there is more than one quarter to mean
    if 3 in lengths and (place := _the(sentence, "quarter")):
        items[place] = dated(Period(months=3), [items[place]])
    place = sentence.find("month") or 0
    count = (
        items[place - 1].amount if place and sentence.role(place - 2) not in ("last", "previous") else None
    )
    is_to_date = bool(count and count.value == cube.time.report.months and cube.time.is_report)
    if count and count.is_count and (count.value in lengths or is_to_date):
        period = Period(to_date=True) if is_to_date else Period(months=int(count.value))
        start = place - 1 - (sentence.role(place - 2) in ("first", "over"))
        items[start : place + 1] = [dated(period, items[place - 1 : place + 1])]


def _scenario_months(sentence: Sentence, cube: Cube, timeline: Timeline) -> None:
    """ "The forecast months" of a year whose columns turn from actual to forecast."""
    items, place = sentence.items, sentence.find("month", "quarter")
    if not place or sentence.has("date") or not items[place].text.lower().endswith("s"):
        return
    if (word := stem_of(items[place - 1])) not in ("actual", "forecast"):
        return
    short = {i: p for i, p in cube.time.column_periods.items() if timeline.length(p) < 12 and not p.to_date}
    own = [index for index in short if cube.is_named(cube.columns[index].name, word)]
    if len(set(short.values())) < len(short) or len(own) < 2 or own[-1] - own[0] >= len(own):
        return
    said = items[place - 1 : place + 1]
    span = [dated(short[own[0]], said), Item("to", ()), dated(short[own[-1]], said)]
    start = place - 1 - (sentence.role(place - 2) == "of")
    if sentence.role(start - 1) in ("which", "count", "each"):
        items[start : place + 1] = [items[place], Item("in", ()), *span]
    elif sentence.role(place - 2) in ("in", "over"):
        items[place - 2 : place + 1] = [Item("in", ()), *span]


def _title_length(sentence: Sentence, cube: Cube) -> None:
    """ "For the month" and "this quarter" narrow nothing where the title is of that month or quarter."""
    items = sentence.items
    is_dated = bool(cube.dates) and not cube.time.is_register
    if len(cube.measures) < 2 and not is_dated:
        return
    for role, grain in (("month", 1), ("quarter", 3)):
        place = sentence.find(role) or 0
        if not place or (is_dated and len(cube.time.date_timeline(cube.dates[0]).labels) > grain):
            continue
        is_this = stem_of(items[place - 1]) == "this" and not cube.dates
        if (is_this or _the(sentence, role) == place) and _is_titled(cube, grain):
            is_idle = is_this or (sentence.role(place - 1) == "over" and not sentence.has(*MOVING))
            items[place - is_idle : place + 1] = [] if is_idle else [replace(items[place], role="period")]
            return


def _is_titled(cube: Cube, grain: int) -> bool:
    """Whether the title is of one such period, by its name or as "July to September"."""
    months = [period.month for period in cube.time.title_periods if period.month]
    is_run = grain > 1 and len(months) == 2 and (months[1] - months[0]) % 12 + 1 == grain
    return (is_run and bool(cube.dates)) or cube.time.is_title_time(When("last", grain=grain))


def _lifetime(sentence: Sentence, cube: Cube) -> None:
    """ "Since inception" is every period, where a figure with no period named would be the latest."""
    said, timeline = sentence.take("lifetime")[0], cube.time.any_way
    names = (cube.columns[index].name for index in cube.measures)
    if cube.time.is_report or any(map(_EARLIER_YEARS.search, names)):
        raise Ambiguous(f"No one column goes back over '{said.text}'. Name the columns to add up.")
    if timeline and len(timeline.labels) > 1 and not sentence.has(*_RANKING, "which", "what_time"):
        sentence.items.append(Item("when", said.tokens, when=When("all")))
        if not sentence.has(*MOVING, "cagr", "average", "median", "sum"):
            sentence.items.insert(0, Item("sum", ()))
