"""The time that the question speaks of, against the dates and periods that the program reads."""

from __future__ import annotations

import calendar
import re
from collections.abc import Iterator
from itertools import pairwise

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence
from pot_engine.planner.builtin.refusals import quoted


@cued("<length>")
def _length(seen: Evidence) -> Iterator[str]:
    """ "One quarter's rent" needs dates, or else arithmetic on a yearly figure."""
    word = seen.says(r"(one|a|\d+|two|three|six|nine|per) <length>|weekly|monthly|quarterly|daily")
    if not word or seen.statements or seen.shows("date|<length>|mo|mth|pm|pcm|mrr|ltm|ttm"):
        return
    is_timed = any(
        cube.time.column_periods
        or cube.time.period_fields
        or seen.used(cube, cube.dates)
        or find(word.split()[-1].removesuffix("ly") + r"\w*", " ".join(cube.titles))
        for cube in seen.ledgers
    )
    if seen.ledgers and not is_timed and not any(find("Mult|Div", op.__name__) for op in seen.operators):
        yield seen.dropped(word, "Name the dates, or spell out the calculation, as in 'rent / 4'.")


def _which_date(seen: Evidence) -> Iterator[str]:
    for cube in seen.ledgers:
        used = seen.used(cube, cube.dates)
        read = seen.words_read(cube)
        typed = {word for token in seen.tokens for word in token.text.lower().split()}
        plain = cube.vocabulary.of_class("document") | {"date"}
        for other in seen.unused(cube, cube.dates) if used else ():
            is_paid = find("paid|payment", other.name) and seen.says("payments? made|paid (in|on|during)")
            if is_paid or (cube.words(other.name) - plain - read) & (seen.stems | typed):
                names = quoted([used[0].name, other.name], "or")
                yield f"The date could be {names}. Put the column's name just before the date."


def _milestone(seen: Evidence) -> Iterator[str]:
    """Rent in 2026 is not the rent of the leases that expire in 2026."""
    if seen.says("<milestone_verb>"):
        return
    for cube in seen.ledgers:
        is_running = any(find("<running>", column.name) for column in seen.used(cube, cube.measures))
        for column in seen.used(cube, cube.dates):
            is_spread = seen.says("monthly|quarterly|(a|per) <length>")
            is_day = seen.says("on|as (at|of)") and re.search(r"(\d{4}-\d\d-\d\d) to \1", seen.result.label)
            is_named = cube.words(column.name) & seen.stems
            if find("<milestone>", column.name) and (is_running or is_spread or is_day) and not is_named:
                yield (
                    f"The table's dates are '{column.name}', which is not when the amounts arise. "
                    "Name that column if you mean it, or spell out the calculation, as in 'rent / 12'."
                )


@cued("year|annual|far|ytd|<month>")
def _period(seen: Evidence) -> Iterator[str]:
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


@cued("calendar|cy|ytd|date")
def _kind_of_year(seen: Evidence) -> Iterator[str]:
    if (
        seen.says("calendar|cy")
        and seen.quotes(r"fy ?\d+")
        and not seen.operators
        and any(find(r"(ended|ending|end) (\d+ )?(?!dec)<month>", t) for c in seen.cubes for t in c.titles)
    ):
        yield seen.dropped("calendar", "The table's years are fiscal: name the months or quarters.")
    word = seen.says("ytd|year to date")
    for cube in seen.cubes if word and not seen.quotes("ytd|to date|cum\\w*") else ():
        is_timed = cube.dates or cube.time.column_periods or cube.time.period_fields or cube.time.row_periods
        about = " ".join([*cube.titles, *(note.text for note in cube.table.notes)])
        if not is_timed and not find("ytd|to.date|months|jan(uary)?", about):
            yield seen.dropped(word, "The table has no year-to-date figures.")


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


@cued("years?|weeks?|quarters|months")
def _span(seen: Evidence) -> Iterator[str]:
    """ "Five year revenue" is not that of Year 5."""
    phrase = seen.says(r"(?<!year )(?<!week )([2-9]|1\d|two|three|four|five|six|ten) (- )?(year|week)s?")
    if (
        phrase
        and len(seen.measures) == 1
        and find(r"^(year|yr|week|wk) \d+$", seen.measures[0].name)
        and not seen.says("after|end|in (\\w+) (year|week)s|at")
        and not seen.quotes("cum\\w*|closing|balance")
    ):
        yield seen.dropped(phrase, "Name the first and last, as in 'years 1 to 5'.")
    phrase = seen.says(
        r"(all|over the|across the|for the) (\d+|two|three|four|five|six) (years|quarters|months)"
    )
    if (
        phrase
        and seen.result.kind == "table"
        and not seen.says("by|each|per|every|list|show|trend|breakdown")
    ):
        yield f"'{phrase}' could be their total or each. Start with 'total', or end with 'by period'."


def _flow_at_a_date(seen: Evidence) -> Iterator[str]:
    """Under quarter-end headings, a revenue is one quarter's."""
    phrase = seen.says(r"ytd|year to date|h[12]|fy ?\d*|full year|annual|last \d+ (quarters|months)")
    if not phrase or len(seen.measures) != 1 or not (period := seen.measures[0].period):
        return
    for cube in seen.statements if period.day and not (period.months or period.to_date) else ():
        ends = sorted(12 * (p.year or 0) + p.month for c in cube.columns if (p := c.period) and p.month)
        is_quarterly = len(ends) > 2 and all(b - a == 3 for a, b in pairwise(ends))
        flows = [label for row in seen.rows_read(cube) if find("<flow>", label := cube.table.labels[row])]
        if is_quarterly and flows and not find("deferred|ltm|ttm|ytd|recurring", flows[0]):
            yield seen.dropped(phrase, f"'{flows[0]}' is for one quarter in each column: name each one.")


@cued(r"pass\w*|reach\w*|hit|cross\w*")
def _running_test(seen: Evidence) -> Iterator[str]:
    """When a running total passed a mark is not when one row did."""
    word = seen.says("month\\W+to\\W+date|year to date|ytd|mtd|cumulative|running total")
    is_by_row = word and re.match(r"which [\w ]+ has (?!total)", seen.result.label)
    if (
        is_by_row
        and seen.says("when|date|day")
        and not seen.quotes("mtd|to.date|cum\\w*|running|balance")
        and seen.says("pass\\w*|reach\\w*|hit|cross\\w*")
    ):
        yield seen.dropped(word, "Add a column for the running total, and name it.")


@cued("days?")
def _weekdays(seen: Evidence) -> Iterator[str]:
    """ "The best day" is a date, where the table has dates as well as names of weekdays."""
    if not seen.says("days?") or seen.says(
        "week\\w*|day of|by day|each day|(mon|tues|wednes|thurs|fri|satur|sun)days?"
    ):
        return
    if any("week" in token.text.lower() for token in seen.tokens):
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
    if len(seen.measures) != 2 or any(token.kind == "period" for token in seen.tokens):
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
    _kind_of_year,
    _cumulative,
    _one_of_many,
    _length,
    _which_date,
    _milestone,
    _period,
    _gap,
    _budget_left,
    _span,
    _flow_at_a_date,
    _running_test,
    _weekdays,
    _which_change,
    _schedule_ahead,
)
