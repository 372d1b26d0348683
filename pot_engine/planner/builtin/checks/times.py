"""The time that the question speaks of, against the dates and periods that the program reads."""

from __future__ import annotations

import calendar
import re
from collections.abc import Iterator
from itertools import pairwise

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence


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


@cued("year|annual|far|ytd|months|<month>")
def _period(seen: Evidence) -> Iterator[str]:
    """The column that is read is as long as the time that is asked about."""
    for cube in seen.statements:
        periods = [column.period for column in seen.used(cube, cube.measures)]
        if not periods or not all(periods) or seen.operators:
            continue
        is_one_month = len(periods) == 1 and all(
            p and p.month and not (p.months or p.day or p.to_date) for p in periods
        )
        has_to_date = any(column.period and column.period.to_date for column in cube.columns)
        word = seen.says("<whole_year>")
        if word and is_one_month and has_to_date and not seen.says("<month>|month|mtd"):
            yield seen.dropped(word, "Name the month, or write 'year to date'.")
        is_quarter = len(periods) == 1 and all(p and p.quarter and not p.to_date for p in periods)
        span = seen.says(r"(six|nine|twelve|6|9|12) months (to|through|end\w+)")
        if span and (is_one_month or is_quarter) and not seen.quotes("ltm|ttm|months|cum\\w*"):
            yield seen.dropped(span, "Name the first and last periods.")
        is_yearly = all(period and period.months == 12 for period in periods)
        month = seen.says(r"^<month>(?! \d)|(in|for|during) <month>(?! \d\d?\b)")
        if (
            month
            and is_yearly
            and not seen.says("year|ended|ending|fy")
            and not seen.quotes("balance|end|cash")
        ):
            yield f"The table has whole years, not months. Leave out '{month}' for the year's figure."


def _gap(seen: Evidence) -> Iterator[str]:
    """A run of months with one missing gives no true total, average or ranking."""
    if any(token.kind == "period" for token in seen.tokens) or seen.says("latest|(last|this|current) month"):
        return
    for cube in seen.cubes:
        dated = [cube.columns[index].period for index in cube.measures]
        months = sorted({12 * (p.year or 0) + p.month - 1 for p in dated if p and p.month and not p.to_date})
        steps = [later - earlier for earlier, later in pairwise(months)]
        if steps.count(1) >= 3 and sorted(steps)[-2:] == [1, 2]:
            missing = calendar.month_name[(months[steps.index(2)] + 1) % 12 + 1]
            yield f"The table has no column for {missing}. Add it, or name the months that you mean."


@cued("remaining|left")
def _budget_left(seen: Evidence) -> Iterator[str]:
    if (
        not seen.says("budget")
        or not seen.says("remaining|left")
        or seen.says("<month>|month|mtd|ytd|to date")
    ):
        return
    for cube in seen.statements if not seen.quotes("full year|annual|fy") else ():
        for column in seen.unused(cube, cube.measures):
            if find("full year|annual|fy", column.name) and find("budget", column.name):
                yield f"Say which budget you mean, as in '{column.name} minus year to date actual'."


@cued("cumulative|running")
def _cumulative(seen: Evidence) -> Iterator[str]:
    """A running total to a later period is more than that period's one cell."""
    word = seen.says("cumulative|running total")
    if not word or seen.operators or seen.shows(r"sum|cum\w*|ytd|to date|closing|balance"):
        return
    for cube in seen.statements:
        used, dated = seen.used(cube, cube.measures), [cube.columns[i] for i in cube.time.column_periods]
        is_later = len(used) == 1 and not used[0].is_total and any(used[0] is column for column in dated[1:])
        if is_later and not find(r"cumulative|return", " ".join(cube.titles)):
            yield seen.dropped(word, "Name the first and last periods, as in 'from January to June'.")


@cued("months?|quarters?|years?")
def _one_of_many(seen: Evidence) -> Iterator[str]:
    """Months cannot be counted or ranked by looking at one."""
    phrase = seen.says("(how many|which|number of) (months|quarters|years)|which (month|quarter|year)")
    for cube in seen.statements if phrase and seen.shows("cases|which") else ():
        used = seen.used(cube, cube.measures)
        if len(used) == 1 and used[0].period and len(cube.time.column_periods) > 2:
            yield f"Only '{used[0].name}' would be looked at. Name the first and last periods."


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


def _which_change(seen: Evidence) -> Iterator[str]:
    """With quarters beside two whole years, a bare "growth" could be of either."""
    if any(token.kind == "period" for token in seen.tokens) or len(seen.measures) != 2:
        return
    if not all(c.period and c.period.quarter for c in seen.measures) or not find(
        "(change|decrease) from", seen.result.label
    ):
        return
    for cube in seen.cubes if not seen.says("quarter\\w*|qoq|sequential\\w*") else ():
        periods = (column.period for column in seen.unused(cube, cube.measures))
        if len({p.year for p in periods if p and p.year and not (p.quarter or p.month or p.half)}) > 1:
            yield "The change could be on the quarter or on the year. Name the two periods."


@cued("year")
def _schedule_ahead(seen: Evidence) -> Iterator[str]:
    """In a schedule that ends in "Thereafter", the last year is not the current one."""
    phrase = seen.says("(current|this|latest) year")
    for cube in seen.statements if phrase else ():
        names = [*cube.table.labels[:50], *(column.name for column in cube.columns)]
        if any(find("thereafter", name) for name in names):
            yield f"The table's years are still to come, so '{phrase}' fits none of them. Name the year."


CHECKS = (
    _cumulative,
    _one_of_many,
    _milestone,
    _period,
    _gap,
    _budget_left,
    _weekdays,
    _which_change,
    _schedule_ahead,
)
