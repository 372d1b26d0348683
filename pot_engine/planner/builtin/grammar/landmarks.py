"""Times that only the table can place: "year end", "period 3", "for the month", "calendar 2024"."""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.grammar.bounds import period_of
from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.lexicon.tokens import Token
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import Timeline, at
from pot_engine.runtime.data import Period

MOVING = frozenset(("change", "rise", "fall", "growth", "grow", "improve"))
# The stem of a period that the table has placed, and that lends its year to no other.
PLACED = "@placed"
_END = re.compile(
    r"(?:(?:fiscal|financial|fy ?\d+|\d{4}) )?(year|quarter|month)[ -]end(?: (?:fy ?)?\d+)?", re.I
)
_LEADS = ("in", "since", "from", "to", "versus", "than", "between", "and", "of")
_OF_AN_AXIS = (
    "each",
    "per",
    "by",
    "which",
    "what",
    "every",
    "number",
    "count",
    "last",
    "latest",
    "previous",
    "first",
)


def read_landmarks(items: list[Item], cube: Cube) -> list[Item]:
    sentence = Sentence(items)
    _calendar_year(sentence, cube)
    if timeline := cube.time.own:
        _edge_of_year(sentence)
        _period_end(sentence, timeline)
        _numbered_month(sentence, cube, timeline)
        _report_month(sentence, cube, timeline)
        _year_ago(sentence, timeline)
        _runs_of_months(sentence, timeline)
        _whole_years(sentence, timeline)
    return sentence.items


def dated(period: Period, items: list[Item]) -> Item:
    text = " ".join(item.text for item in items)
    return Item("date", (Token("period", text, text.lower(), PLACED, period=period),), when=at(period))


def _calendar_year(sentence: Sentence, cube: Cube) -> None:
    for place, item in enumerate(sentence.items) if cube.time.fiscal_start > 1 else ():
        if item.role == "date" and re.fullmatch(r"(?:calendar|cy)\D*\d+", item.text, re.I):
            sentence.items[place] = dated(Period(period_of(item).year, month=12, months=12), [item])


def _edge_of_year(sentence: Sentence) -> None:
    """ "The end of last year" is "last year end"."""
    items = sentence.items
    for place in range(len(items) - 3):
        words = [stem_of(item) for item in items[place : place + 4]]
        if (
            words[:2] == ["end", "of"]
            and items[place + 2].role in ("last", "previous")
            and words[3] == "year"
        ):
            end = dated(Period(months=12), [Item("word", (Token("word", "year end", "", ""),))])
            items[place : place + 4] = [items[place + 2], end]
            return


def _period_end(sentence: Sentence, timeline: Timeline) -> None:
    """Among shorter periods, "year end" is the last month of a fiscal year."""
    for place in reversed(range(len(sentence.items))):
        item = sentence.items[place]
        match = _END.fullmatch(item.text) if item.role == "date" else None
        is_earlier = sentence.role(place - 1) in ("last", "previous")
        start = place - (is_earlier or sentence.role(place - 1) == "latest")
        if not match or not (start < place or sentence.role(place - 1) in _LEADS):
            continue
        months = {"year": 12, "quarter": 3, "month": 1}[match[1].lower()]
        ends = timeline.period_ends(months, period_of(item).year)
        is_base = sentence.role(start - 1) in ("since", "from", "versus", "than") and not period_of(item).year
        if ends and (is_earlier or is_base) and timeline.is_latest(ends[-1]):
            ends = ends[:-1] if is_base or sentence.role(place - 1) == "previous" or months == 1 else []
        if ends:
            sentence.items[start : place + 1] = [dated(ends[-1], sentence.items[start : place + 1])]


def _report_month(sentence: Sentence, cube: Cube, timeline: Timeline) -> None:
    """Beside a year to date, "the month" is the one month that the table has."""
    months = [period for period in timeline.labels if timeline.is_month(period)]
    for place in reversed(range(len(sentence.items))):
        if sentence.role(place) != "month" or sentence.items[place].text.lower().endswith("s"):
            continue
        named = [i for i in sentence.items if i.role == "date" and period_of(i).month]
        is_idle = sentence.role(place - 1) == "date" or (sentence.role(place - 1) == "in" and len(named) == 1)
        if named and is_idle and not sentence.has("average", "which", "count"):
            del sentence.items[place]  # "the June month", "June churn for the month"
        elif sentence.role(place - 1) not in _OF_AN_AXIS and months and cube.time.is_report and not named:
            month = replace(max(months, key=timeline.order), year=None)
            sentence.items[place] = dated(month, [sentence.items[place]])
        elif (
            sentence.role(place - 1) == "in" and sentence.has(*MOVING) and timeline.is_position and not named
        ):
            sentence.items.insert(place, Item("latest", ()))  # "the movement in the month"


def _numbered_month(sentence: Sentence, cube: Cube, timeline: Timeline) -> None:
    """ "Month 3" and "P3" are the third month of the fiscal year."""
    items = sentence.items
    is_known = cube.time.report.months if cube.time.is_report else timeline.is_within_year()
    for place in reversed(range(len(items) - 1)) if is_known and cube.time.column_periods else ():
        is_noun = (
            items[place].text.lower() in ("month", "period", "p") and sentence.role(place + 1) == "number"
        )
        if is_noun and (text := items[place + 1].text).isdigit() and 0 < int(text) <= 12:
            month = Period(month=(cube.time.fiscal_start + int(text) - 2) % 12 + 1)
            if any(period.month == month.month for period in timeline.period_ends(1, None)):
                items[place : place + 2] = [dated(month, items[place : place + 2])]


def _year_ago(sentence: Sentence, timeline: Timeline) -> None:
    """Alone, "a year ago" is the latest month a year earlier."""
    ends = timeline.period_ends(1, None)
    if not ends or sentence.has("date", "versus", "than", "above", "below", "yoy", *MOVING):
        return
    for place, item in enumerate(sentence.items):
        size = 2 if item.text.lower().startswith("year ago") else 0
        if size and timeline.has_previous(ends[-1], 12):
            said = sentence.items[place : place + size]
            sentence.items[place : place + size] = [dated(timeline.previous(ends[-1], 12), said)]
            return


def _runs_of_months(sentence: Sentence, timeline: Timeline) -> None:
    """Both sides of "the last 3 months vs the previous 3 months"."""
    items, months = sentence.items, [p for p in timeline.period_ends(1, None) if timeline.is_month(p)]
    places = [
        place
        for place in range(len(items) - 2)
        if sentence.role(place + 1) == "number" and sentence.role(place + 2) == "month"
    ]
    if [sentence.role(place) for place in places] != ["last", "previous"] or not months:
        return
    first, second = (items[place + 1].amount for place in places)
    if first and first == second and first.is_count and 1 < (count := int(first.value)) <= len(months) // 2:
        for place, back in zip(reversed(places), (count, 0), strict=True):
            year, month = divmod(timeline.run(months[-1])[1] - back, 12)
            start = place - (sentence.role(place - 1) == "over")
            items[start : place + 3] = [
                dated(Period(year, month=month + 1, months=count), items[place : place + 3])
            ]


def _whole_years(sentence: Sentence, timeline: Timeline) -> None:
    """Where only the latest year is split, growth year on year is between the totals beside its parts."""
    if not sentence.has("yoy") or sentence.has("date", "year", "quarter", "month", "period"):
        return
    longest = max(map(timeline.length, timeline.labels))
    years = [p for p in timeline.labels if timeline.length(p) == longest and not p.to_date]
    ends = timeline.period_ends(1, None) or [p for p in timeline.labels if p.quarter]
    is_total = longest == 12 or (
        len(years) == 2 and timeline.has_previous(max(years, key=timeline.order), 12)
    )
    if len(years) > 1 and is_total and ends and not timeline.has_previous(ends[-1], 12):
        sentence.items.append(dated(max(years, key=timeline.order), []))
