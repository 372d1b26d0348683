"""Times that only the table can place: "year end", "this year", "for the month", "calendar 2024"."""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.grammar.bounds import period_of
from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.lexicon.tokens import Token
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import Timeline, When, at
from pot_engine.runtime.data import Period

MOVING = frozenset(("change", "rise", "fall", "growth", "grow", "improve"))
# The stem of a period that the table has placed, and that lends its year to no other.
PLACED = "@placed"
_END = re.compile(r"(?:(?:fiscal|financial) )?(year|quarter|month)[ -]end(?: (?:fy ?)?\d+)?", re.I)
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
        _report_month(sentence, cube, timeline)
        _running_year(sentence, cube, timeline)
        _require_length(sentence, cube)
        _whole_years(sentence, timeline)
    else:
        _title_length(sentence, cube)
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
            sentence.items[place] = dated(max(months, key=timeline.order), [sentence.items[place]])


def _running_year(sentence: Sentence, cube: Cube, timeline: Timeline) -> None:
    """ "This year" is the year to date until the table has all of it."""
    said = {stem_of(item) for item in sentence.items}
    is_planned = said & {"budget", "forecast", "plan", "target"} and cube.time.is_report
    for place, item in enumerate(sentence.items):
        is_this = item.role == "latest" and stem_of(item) in ("this", "current")
        if is_this and sentence.role(place + 1) == "year" and not is_planned and timeline.is_mid_year():
            others = [i for i in sentence.items if i.role == "date"]
            kept = [] if others else [dated(Period(to_date=True), sentence.items[place : place + 2])]
            if not others or (len(others) == 1 and period_of(others[0]) == Period(to_date=True)):
                sentence.items[place : place + 2] = kept
            return


def _require_length(sentence: Sentence, cube: Cube) -> None:
    is_to_date = any(item.role == "date" and period_of(item).to_date for item in sentence.items)
    if is_to_date and sentence.has("annualized") and cube.time.is_report and not cube.time.report.months:
        raise Ambiguous(
            "The table does not say how many months its year to date has. "
            "Spell out the calculation, as in 'YTD rent / 8 * 12'."
        )


def _whole_years(sentence: Sentence, timeline: Timeline) -> None:
    """Where only the latest year is split into quarters, growth year on year is between whole years."""
    if not sentence.has("yoy") or sentence.has("date", "year", "quarter", "month", "period"):
        return
    years = [period for period in timeline.labels if timeline.length(period) == 12 and not period.to_date]
    ends = timeline.period_ends(1, None) or [p for p in timeline.labels if p.quarter]
    if len(years) > 1 and ends and not timeline.has_previous(ends[-1], 12):
        sentence.items.append(dated(max(years, key=timeline.order), []))


def _title_length(sentence: Sentence, cube: Cube) -> None:
    """ "For the month" and "this quarter" narrow nothing where the title is of that month or quarter."""
    for place, item in enumerate(sentence.items):
        grain = {"month": 1, "quarter": 3}.get(item.role)
        is_this = sentence.role(place - 1) == "latest" and stem_of(sentence.items[place - 1]) == "this"
        is_own = (
            grain and not item.text.lower().endswith("s") and (is_this or sentence.role(place - 1) == "in")
        )
        if (
            is_own
            and len(cube.measures) > 1
            and not cube.dates
            and cube.time.is_title_time(When("last", grain=grain or 0))
        ):
            sentence.items[place - is_this : place + 1] = [replace(item, role="period")]
            return
