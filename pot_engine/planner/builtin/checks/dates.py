"""The time that the question speaks of, against the column of dates that the program tests."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import MOST_ROWS, Evidence
from pot_engine.planner.builtin.lexicon.tokens import root
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import Timeline
from pot_engine.runtime.data import Period

_DAY = r"date\((\d+), (\d+), (\d+)\)"
_BETWEEN = re.compile(rf"'between', \({_DAY}, {_DAY}")
_BEYOND = re.compile(rf"'(<|>=?)', {_DAY}")
_IN_DIGITS = re.compile(r"((?:\d+[/.]){2}\d+) ?(?:to|through|-|–) ?((?:\d+[/.]){2}\d+)")


def _milestone(seen: Evidence) -> Iterator[str]:
    """Rent in 2026 is not the rent of the leases that expire in 2026."""
    for cube in seen.ledgers:
        for column in seen.used(cube, cube.dates):
            if not find("<milestone>", column.name) or seen.says("<milestone_verb>"):
                continue
            is_running = any(find("<running>", each.name) for each in seen.measures)
            is_spread = seen.says("monthly|quarterly|(a|per) <length>")
            is_day = seen.says("on|as (at|of)") and re.search(r"(\d{4}-\d\d-\d\d) to \1", seen.result.label)
            is_named = cube.words(column.name) & seen.stems
            if (is_running or is_spread or is_day) and not is_named:
                yield (
                    f"The table's dates are '{column.name}', which is not when the amounts arise. "
                    "Name that column if you mean it, or spell out the calculation, as in 'rent / 12'."
                )


@cued("at|of")
def _balance_of_one_day(seen: Evidence) -> Iterator[str]:
    """What was open at a date is not what was invoiced on it."""
    is_day = re.search(r"(\d{4}-\d\d-\d\d) to \1", seen.result.label) and seen.says("at|as of")
    is_running = any("is a running balance" in note for note in seen.plan.notes) and ".group(" in seen.code
    is_open = is_day and (is_running or seen.says("open|<owing>") or seen.quotes("<unsettled>"))
    if is_open and not seen.says("due|dated|raised|invoiced|on"):
        yield "Only the rows dated that day would count. Write 'dated on or before' and the day."


@cued("owe")
def _owed_then(seen: Evidence) -> Iterator[str]:
    """What was owed in May is not what is still owed of May's invoices."""
    phrase = seen.says(r"did (\w+ ){1,3}owe (us )?(in|during)")
    if phrase and any(seen.used(cube, cube.dates) for cube in seen.ledgers):
        yield "The table shows what is owed now. Ask what is 'unpaid on invoices dated' then."


@cued("days?")
def _weekdays(seen: Evidence) -> Iterator[str]:
    """ "The best day" is a date, and "the best day of the week" is not."""
    if any("week" in token.text.lower() for token in seen.tokens):
        dates = (column.name for cube in seen.ledgers for column in seen.used(cube, cube.dates))
        is_dated = any(find(f"(each|^the) {re.escape(name)}", seen.result.label) for name in dates)
        if is_dated and any(find("of (the )?week", token.text) for token in seen.tokens):
            yield seen.misread("a day of the week", "Add a column for it, and name that column.")
        return
    if seen.says("day of|by day|each day|(mon|tues|wednes|thurs|fri|satur|sun)days?"):
        return
    for cube in (cube for cube in seen.ledgers if cube.dates and len(cube.body) > 7):
        for index in cube.fields:
            name = cube.columns[index].name
            if f".group({name!r})" in seen.plan.program and any(
                find("^wed(nesday)?$", str(v)) for v in cube.distinct(index)[:7]
            ):
                yield f"'{name}' holds the day of the week. Ask for the 'date', or for the 'day of the week'."


def _days(cube: Cube, index: int) -> list[date]:
    values = cube.columns[index].values
    return [day for row in cube.body[:MOST_ROWS] if type(day := values[row]) is date]


def _heading(cube: Cube, index: int) -> set[str]:
    return set(map(root, cube.words(cube.columns[index].name) - {"date", "on", "of"}))


def _kept_by(cube: Cube) -> int | None:
    """The later column of dates that the rows are in order of, where they are in no order of the first."""
    for index in cube.dates:
        days = _days(cube, index)
        is_full = len(days) == min(len(cube.body), MOST_ROWS) > 4
        if days == sorted(days) and index == cube.dates[0]:
            return None
        if days == sorted(days) and is_full and not find("due|<milestone>", cube.columns[index].name):
            return index
    return None


def _unnamed_date(seen: Evidence) -> Iterator[str]:
    """In a list kept by the date paid, "in May" need not be about the first column of dates."""
    for cube in seen.ledgers if seen.noted("The period is tested on") else ():
        if len(cube.dates) < 2 or seen.used(cube, cube.dates[1:]) or not seen.used(cube, cube.dates):
            continue
        is_named = _heading(cube, cube.dates[0]) & set(map(root, seen.stems))
        if not is_named and not seen.says("<issuing>") and (other := cube.once(_kept_by)) is not None:
            first, second = (cube.columns[index].name for index in (cube.dates[0], other))
            yield f"The period could be tested on '{first}' or on '{second}'. Name one of them."


@cued("and|but|,")
def _two_events(seen: Evidence) -> Iterator[str]:
    """ "Ordered in May and paid in June" tests two columns of dates, and lists no two months of one."""
    tokens = seen.tokens
    verbs = [
        verb
        for verb, joint, time in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if time.period
        and not verb.period
        and joint.word in ("in", "on", "during", "until", "by", "before", "after")
    ]
    for cube in seen.ledgers if len(verbs) > 1 else ():
        headed = set[str]().union(*(_heading(cube, index) for index in cube.dates))
        events = {root(verb.stem) for verb in verbs if root(verb.stem) in headed or verb.word.endswith("ed")}
        if len(events) > 1 and events & headed and len(seen.used(cube, cube.dates)) == 1:
            yield seen.misread("two different dates", "Name each column, as in 'with order date in May'.")


def _extract(cube: Cube) -> tuple[date, date] | None:
    """The first and last day of the months that the title says the rows were taken from."""
    for timeline in map(cube.time.date_timeline, cube.dates if not cube.time.snapshot else ()):
        months = list(timeline.labels)
        if months and _is_titled(cube, timeline, months[0], 0) and _is_titled(cube, timeline, months[-1], 1):
            return timeline.days(months[0])[0], timeline.days(months[-1])[1]
    return None


def _is_titled(cube: Cube, timeline: Timeline, month: Period, end: int) -> bool:
    """Whether the title's time starts (0) or ends (1) with that month."""
    if written := _IN_DIGITS.search(" ".join(cube.titles)):
        return month.month in [int(part) for part in re.findall(r"\d+", written[end + 1])]
    titles = (replace(p, year=p.year or month.year) for p in cube.time.title_periods if p.month or p.quarter)
    return any(timeline.run(title)[end] == timeline.run(month)[end] for title in titles)


def _uncovered(seen: Evidence) -> Iterator[str]:
    """An extract for September and October has no total for the third quarter, nor for the year."""
    for cube in seen.ledgers if "date(" in seen.code else ():
        if not (extract := cube.once(_extract)):
            continue
        first, last = extract
        used = [index for index in cube.dates if cube.columns[index].name in seen.texts]
        days = [day for index in used for day in cube.distinct(index) if type(day) is date]
        if not days or min(days) < first or max(days) > last:
            continue
        if any(_reaches_out(seen, first, last)):
            yield f"The table covers only {first} to {last}. Name a time within that, or leave it out."


def _reaches_out(seen: Evidence, first: date, last: date) -> Iterator[bool]:
    """A year, or "this quarter", may be unfinished. Any other period must be whole."""
    for found in _BETWEEN.findall(seen.plan.program):
        start, end = date(*map(int, found[:3])), date(*map(int, found[3:]))
        is_open = (end - start).days > 360 or seen.says(
            "this|current|far|date|quarterly|(by|each|per) quarter"
        )
        yield not first <= start <= last or (end > last and not is_open)
    for op, *parts in _BEYOND.findall(seen.plan.program):
        day = date(*map(int, parts))
        yield day <= first if op == "<" else day >= last if op == ">" else not first <= day <= last


CHECKS = (_milestone, _balance_of_one_day, _owed_then, _weekdays, _unnamed_date, _two_events, _uncovered)
