"""The time that the question speaks of, against the periods that the program reads."""

from __future__ import annotations

import calendar
from collections.abc import Iterator
from itertools import pairwise

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence
from pot_engine.table.periods import months_in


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
    """In a projection, or a schedule that ends in "Thereafter", the last year is not the current one."""
    phrase = seen.says("(current|this|latest) year")
    for cube in seen.statements if phrase else ():
        names = [*cube.table.labels[:50], *(column.name for column in cube.columns)]
        years = {period.year for period in cube.time.column_periods.values()}
        is_projection = len(years) > 3 and find("<projection>", " ".join(cube.titles[:3]))
        if is_projection or any(find("thereafter", name) for name in names):
            yield f"The table's years are still to come, so '{phrase}' fits none of them. Name the year."


@cued("year")
def _short_title(seen: Evidence) -> Iterator[str]:
    """One month's statement has no figure for the year."""
    phrase = seen.says("(for|over|during|in|across) the (whole |full |entire )?year")
    if not phrase or seen.shows("12|annual\\w*|year\\w*|ytd|fy|salary|pa"):
        return
    for cube in (cube for cube in seen.cubes if not (cube.dates or cube.time.any_way)):
        if cube.time.is_one_week or set(map(months_in, cube.time.title_periods)) in ({1}, {3}):
            yield seen.dropped(phrase, "The table's title is of a shorter time.")


@cued("year|yoy|ytd")
def _other_step(seen: Evidence) -> Iterator[str]:
    """A change year on year spans twelve months, and one for the year to date starts at a year end."""
    phrase = seen.says("year (- )?(on|over) (- )?year|yoy|year (- )?to (- )?date|ytd")
    periods = [column.period for column in seen.measures if column.period and column.period.month]
    if not phrase or len(periods) != 2 or not find("(change|decrease) from", seen.result.label):
        return
    is_to_date = find("date|ytd", phrase)
    if periods[0].month != periods[1].month and (not is_to_date or seen.noted("No period was named")):
        yield seen.dropped(phrase, "Name the two periods.")


@cued("<month>")
def _day_of_month(seen: Evidence) -> Iterator[str]:
    """A column for March has no figure for March 28. The first and last days may only bound a span."""
    days = [(p.month, p.day) for token in seen.tokens if (p := token.period) and p.month and p.day]
    periods = [column.period for column in seen.measures]
    if not days or not all(p and p.month and not (p.day or p.months) for p in periods):
        return
    titled = {(p.month, p.day) for cube in seen.cubes for p in cube.time.title_periods}
    for month, day in set(days) - titled:
        is_year = any(p and p.year and p.year % 100 == day for p in periods)
        is_read = any(p and p.month == month for p in periods)
        if is_read and not is_year and 1 < day < calendar.monthrange(2001, month)[1]:
            yield "The table has whole months, not days. Name the month alone."


@cued("far|spent")
def _earlier_years(seen: Evidence) -> Iterator[str]:
    """What a project has spent so far includes what it spent in earlier years."""
    phrase = seen.says("so far|spent to date")
    if not phrase or len(seen.measures) != 1 or seen.says(r"year|ytd|(fy ?)?\d{2,4}"):
        return
    is_one_year = find(r"(\d\d|\d{4}|year) spend|spend (this|in) year", seen.measures[0].name)
    for cube in seen.cubes if is_one_year else ():
        for column in seen.unused(cube, cube.measures):
            if find("(prior|previous|earlier) years", column.name):
                yield f"'{phrase}' may include '{column.name}'. Name one column, or add the two."


CHECKS = (
    _other_step,
    _short_title,
    _cumulative,
    _one_of_many,
    _period,
    _gap,
    _budget_left,
    _which_change,
    _schedule_ahead,
    _day_of_month,
    _earlier_years,
)
