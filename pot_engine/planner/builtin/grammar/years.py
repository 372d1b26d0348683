"""A month, a quarter or a half of a year that is only pointed at: "Q3 last year", "March this year"."""

from __future__ import annotations

from dataclasses import replace

from pot_engine.planner.builtin.grammar.bounds import period_of
from pot_engine.planner.builtin.grammar.landmarks import dated
from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, stem_of
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.when import GRAINS
from pot_engine.runtime.data import Period


def read_years(items: list[Item], cube: Cube) -> list[Item]:
    sentence = Sentence(items)
    places = [place for place, item in enumerate(items) if item.role == "date"]
    if len(places) != 1 or not sentence.has("year"):
        return items
    if not (now := _in_latest_year(items[places[0]], cube)):
        return _than_a_year_before(sentence, places[0])
    part, this, last = places[0], _this_year(sentence), _last_year(sentence)
    said = {*this, *last}
    if not said or any(item.role == "year" for place, item in enumerate(items) if place not in said):
        return items
    if last and not _is_as_long(items[last[0]], now):
        return items
    before = replace(now, year=(now.year or 0) - 1)
    periods = {part: now}
    if last and _is_other_side(sentence, last[0], bool(this)):
        periods[last[0]] = before
    elif not _belongs_to(sentence, part, said):
        return items
    elif last:
        # Once a year is over, "last year" may be that very year.
        timeline = cube.time.any_way
        if this or not (timeline and timeline.is_mid_year()):
            return items
        periods[part] = before
    said |= {run[0] - 1 for run in (this, last) if run and sentence.role(run[0] - 1) == "of"}
    return [
        dated(periods[place], [item]) if place in periods else item
        for place, item in enumerate(items)
        if place in periods or place not in said
    ]


def _than_a_year_before(sentence: Sentence, part: int) -> list[Item]:
    """In "was Q3 2025 higher than the same quarter last year", the other side is Q3 2024."""
    items, last = sentence.items, _last_year(sentence)
    period = period_of(items[part])
    if len(last) != 2 or last[0] < part or not items[last[0]].text.lower().startswith("same "):
        return items
    if sentence.role(part + 1) == "quarter" and period.month:
        period = replace(period, months=3)
    if not period.year or period.day or not _is_as_long(items[last[0]], period):
        return items
    if not _is_other_side(sentence, last[0], False):
        return items
    before = dated(replace(period, year=period.year - 1), [items[last[0]]])
    return [*items[: last[0]], before, *items[last[1] + 1 :]]


def _is_as_long(item: Item, period: Period) -> bool:
    """ "The same quarter last year" goes with a quarter, and not with a month."""
    first, noun, *_ = *item.text.lower().split(), "", ""
    length = 3 if period.quarter else period.months or (1 if period.month else 0)
    return first != "same" or GRAINS.get(noun) in (0, length)


def _in_latest_year(item: Item, cube: Cube) -> Period | None:
    part, timeline = period_of(item), cube.time.any_way
    is_bare = part in (Period(month=part.month), Period(quarter=part.quarter), Period(half=part.half))
    if not (timeline and is_bare and any(period.year for period in timeline.labels)) or cube.time.step:
        return None
    if part.month and timeline.fiscal_start > 1:
        return None  # the year may be the fiscal one or the calendar's
    year = timeline.containing(max(timeline.run(period)[1] for period in timeline.labels), 12)
    titled = {period.year for period in cube.time.title_periods if period.year}
    if year.year not in timeline.years or (titled and max(titled) != year.year):
        return None
    return replace(part, year=year.year, fiscal=year.fiscal)


def _this_year(sentence: Sentence) -> tuple[int, ...]:
    for place, item in enumerate(sentence.items):
        if stem_of(item) in ("this", "current") and sentence.role(place + 1) == "year":
            return place, place + 1
    return ()


def _last_year(sentence: Sentence) -> tuple[int, ...]:
    """The places of "last year", or of the "last" that ends "this year than last"."""
    for place, item in enumerate(sentence.items):
        if item.role in ("last", "previous") and sentence.role(place + 1) == "year":
            return place, place + 1
    end = len(sentence.items) - 1
    return (end,) if sentence.role(end) == "last" and sentence.role(end - 2) == "year" else ()


def _belongs_to(sentence: Sentence, part: int, year: set[int]) -> bool:
    """In "March as a share of this year" and "up to March this year", the year is a time of its own."""
    if sentence.role(part - 1) in ("from", "to", "until", "by", "before"):
        return False
    others = (item for place, item in enumerate(sentence.items) if place not in year)
    is_plain = all(item.role in (*WEAK, "word", "date") for item in others)
    return is_plain or sentence.skip(part + 1, "of", "in") == min(year)


def _is_other_side(sentence: Sentence, place: int, has_both: bool) -> bool:
    place -= sentence.role(place - 1) == "in"
    lead = sentence.items[place - 1] if place else None
    return bool(lead and (lead.text.lower().endswith("than") or (has_both and lead.role == "versus")))
