"""The period that is still running: "this year", "this quarter", "to date", "due next month".

It is counted from the table's latest period, or in a ledger from the day in its title.
"""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.grammar.bounds import period_of
from pot_engine.planner.builtin.grammar.landmarks import MOVING, dated
from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, stem_of
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import GRAINS, Timeline
from pot_engine.runtime.data import Period

_TO_DATE = Period(to_date=True)
_PLANS = frozenset(("budget", "forecast", "plan", "target"))


def read_running(items: list[Item], cube: Cube) -> list[Item]:
    sentence, timeline = Sentence(items), cube.time.own
    if timeline and timeline.is_position:
        _since_year_end(sentence, timeline)
    elif timeline and not cube.time.step and (cube.time.period_fields or not cube.dates):
        _year_to_date(sentence, cube, timeline)
        _quarter_to_date(sentence, timeline)
        _spread_over_months(sentence, cube)
    if cube.dates and not cube.time.period_fields:
        _from_title_day(sentence, cube)
    return sentence.items


def _is_this(sentence: Sentence, place: int, role: str) -> bool:
    return sentence.role(place + 1) == role and stem_of(sentence.items[place]) in ("this", "current")


def _dates(sentence: Sentence) -> list[Period]:
    return [period_of(item) for item in sentence.items if item.role == "date"]


def _since_year_end(sentence: Sentence, timeline: Timeline) -> None:
    """On a balance sheet, a change "this year" or "since the start of the year" is from the last year end."""
    items = sentence.items
    ends = [end for end in timeline.period_ends(12, None) if not timeline.is_latest(end)]
    if not ends or not sentence.has(*MOVING) or set(_dates(sentence)) - {_TO_DATE}:
        return
    for place, item in enumerate(items):
        words = [stem_of(each) for each in items[place : place + 3]]
        if item.role == "date":
            size = 1
        elif _is_this(sentence, place, "year") or (item.role in ("in", "over") and words[1:2] == ["year"]):
            size = 2
        elif words[0] in ("start", "beginning") and words[1:] == ["of", "year"]:
            size = 3
        else:
            continue
        start = place - (sentence.role(place - 1) in ("since", "from", "in"))
        items[start : place + size] = [Item("since", ()), dated(ends[-1], items[place : place + size])]
        return


def _year_to_date(sentence: Sentence, cube: Cube, timeline: Timeline) -> None:
    """ "This year" is the year to date until the table has all of it."""
    items, dates = sentence.items, _dates(sentence)
    is_planned = cube.time.is_report and _PLANS.intersection(map(stem_of, items))
    is_one_year = cube.time.is_report or timeline.is_within_year()
    for place, item in enumerate(items) if timeline.is_mid_year() else ():
        words = [stem_of(each) for each in items[place : place + 2]]
        is_year = (_is_this(sentence, place, "year") or words == ["all", "year"]) and not is_planned
        is_cumulative = words[0] == "cumulative" and item.role == "sum" and cube.time.is_report
        is_to_date = item.text.lower() == "to date" or (words == ["to", "date"] and item.role == "to")
        if is_year or is_cumulative or (is_to_date and is_one_year):
            said = items[place : place + 1 + (not is_cumulative and len(item.tokens) == 1)]
            if dates == [_TO_DATE]:
                items[place : place + len(said)] = []
            elif not dates:
                items[place : place + len(said)] = [dated(_TO_DATE, said)]
            elif not is_year and dates == [Period(dates[0].year, fiscal=dates[0].fiscal)]:
                del items[place : place + len(said)]  # "2025 to date"
                year = sentence.find("date") or 0
                items[year] = dated(replace(dates[0], to_date=True), [items[year]])
            return


def _quarter_to_date(sentence: Sentence, timeline: Timeline) -> None:
    months, quarters = timeline.period_ends(1, None), timeline.period_ends(3, None)
    for place in range(len(sentence.items)) if months and months[-1] not in quarters else ():
        if _is_this(sentence, place, "quarter"):
            said = sentence.items[place : place + 2]
            sentence.items[place : place + 2] = [dated(Period(months=3, to_date=True), said)]
            return


def _spread_over_months(sentence: Sentence, cube: Cube) -> None:
    """A report's year to date can be annualised or averaged only if its length is known."""
    items = sentence.items
    is_monthly = sentence.has("monthly") or (sentence.has("per") and sentence.has("month"))
    is_average = sentence.has("average") and is_monthly
    if not (
        cube.time.is_report and _dates(sentence) == [_TO_DATE] and (is_average or sentence.has("annualized"))
    ):
        return
    if not (months := cube.time.report.months):
        raise Ambiguous(
            "The table does not say how many months its year to date has. "
            "Spell out the calculation, as in 'YTD rent / 8'."
        )
    rest = [item for item in items if item.role not in ("average", "monthly", "per", "month")]
    if is_average and all(item.role in (*WEAK, "word", "date") for item in rest):
        sentence.items = [*rest, Item("divide", ()), Item("number", (), Amount(Decimal(months)))]


def _from_title_day(sentence: Sentence, cube: Cube) -> None:
    """Dates that run past the title's day, as due dates do, cannot say which month is "this month"."""
    days = {period for period in cube.time.title_periods if period.day and period.year}
    if len(days) != 1 or sentence.has("date"):
        return
    today, timeline = days.pop(), cube.time.timeline({}, sparse=True)
    for place, item in enumerate(sentence.items):
        grain = GRAINS.get(sentence.role(place + 1))
        is_next = item.text.lower() == "next"
        if not grain or not (is_next or stem_of(item) == "this"):
            continue
        month = timeline.run(replace(today, months=None))[1] + grain * is_next
        period = (
            Period(month // 12, month=month % 12 + 1) if grain == 1 else timeline.containing(month, grain)
        )
        if is_next or any(
            (day.year, day.month) > (today.year or 0, today.month or 0) for day in cube.time.days
        ):
            sentence.items[place : place + 2] = [dated(period, sentence.items[place : place + 2])]
        return
