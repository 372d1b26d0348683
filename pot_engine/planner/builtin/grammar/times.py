"""Period items and the words round them to `When` items: spans, lists and open ends."""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.grammar.bounds import count_days, join_bounds, period_of, stretches
from pot_engine.planner.builtin.grammar.dates import read_digits
from pot_engine.planner.builtin.grammar.durations import read_durations
from pot_engine.planner.builtin.grammar.earlier import read_earlier_months
from pot_engine.planner.builtin.grammar.edges import read_edges
from pot_engine.planner.builtin.grammar.events import read_events
from pot_engine.planner.builtin.grammar.labelled import (
    read_grains,
    read_headed_month,
    read_labelled_days,
    read_month_of_total,
)
from pot_engine.planner.builtin.grammar.landmarks import MOVING, PLACED, read_landmarks
from pot_engine.planner.builtin.grammar.lengths import read_lengths
from pot_engine.planner.builtin.grammar.registers import read_register_time
from pot_engine.planner.builtin.grammar.relative import APART, PLAIN, drop_restatements, read_relative
from pot_engine.planner.builtin.grammar.running import read_running
from pot_engine.planner.builtin.grammar.snapshots import read_snapshot
from pot_engine.planner.builtin.grammar.undated import check_dates, check_labelled_time
from pot_engine.planner.builtin.grammar.weeks import read_weeks
from pot_engine.planner.builtin.grammar.years import read_years
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.timeline import GRAINS, When, WhenKind, at
from pot_engine.runtime.data import Period
from pot_engine.table.periods import join_periods

_SPANNING = frozenset(("to", "minus", "until"))
_LISTING = frozenset(("and", "comma", "or", "versus", "from", "over", "than"))
_OPEN: dict[str, WhenKind] = {
    "before": "before",
    "after": "after",
    "since": "since",
    "until": "until",
    "to": "until",
    "by": "until",
}
_LEADING = frozenset(
    ("in", "of", "over", "from", "between", "comma", "all", "year", "period", "month", "quarter")
)
# The roles and words without one of which, or a number, a question names no time.
_TIMELY = frozenset(
    (
        *GRAINS,
        "date",
        "day",
        "week",
        "last",
        "latest",
        "previous",
        "first",
        "final",
        "yoy",
        "lifetime",
        "cumulative",
    )
)
# Each reads the times that only its kind of table can place.
_READERS = (
    read_labelled_days,
    read_grains,
    read_headed_month,
    read_month_of_total,
    read_snapshot,
    read_durations,
    read_weeks,
    read_lengths,
    read_edges,
    read_landmarks,
    read_years,
    read_running,
)


def read_calendar(items: list[Item], names: Names) -> list[Item]:
    """The question's times, read against the periods and dates that its tables have."""
    cubes = list(names.cubes.values())
    if not any(map(_may_be_time, items)) and not any(cube.time.step for cube in cubes):
        if len(cubes) == 1:
            check_dates(items, cubes[0])
        return items
    years = {period.year for cube in cubes for period in cube.time.column_periods.values()}
    days = {period for cube in cubes if cube.dates for period in cube.time.title_periods if period.day}
    items = read_digits(items, cubes)
    if len(cubes) == 1:
        for read in _READERS:
            items = read(items, cubes[0])
    items = _unfronted(read_times(items, years, days.pop() if len(days) == 1 else None))
    check_labelled_time(items, names)
    if len(cubes) != 1:
        return items
    check_dates(items, cubes[0])
    items = read_events(read_earlier_months(items, cubes[0]), names, cubes[0])
    return read_register_time(items, cubes[0])


def _may_be_time(item: Item) -> bool:
    return item.role in _TIMELY or any(t.kind != "word" or t.stem in _TIMELY for t in item.tokens)


def _unfronted(items: list[Item]) -> list[Item]:
    """ "In May, was rent above 5" asks for a yes or a no, as it would with the month at its end."""
    roles = [item.role for item in items[:3]]
    if roles[:2] == ["when", "comma"] and roles[2:] in (["is"], ["does"]):
        return [*items[2:], items[0]]
    return items


def read_times(items: list[Item], years: set[int | None], today: Period | None) -> list[Item]:
    """Each run of periods, with the little words that lead up to it, becomes one item.

    `years` are the table's own, which a question may shorten to two digits. `today` is the day in its title.
    """
    items = [_month_and_year(_short_year(items, i, years), years) for i in range(len(items))]
    items = _gather_fragments(read_relative(_without_frame(stretches(count_days(items, today)))))
    read: list[Item] = []
    position = 0
    while position < len(items):
        if items[position].role != "date":
            read.append(items[position])
            position += 1
            continue
        periods, joints, end = _run_of_periods(items, position)
        lead: list[str] = []
        adds = False
        while read and read[-1].role in _LEADING and not _is_axis(read):
            if read[-1].role == "over" and any(item.when for item in read):
                break  # "2024 sales over 2023 sales" divides
            adds = adds or read[-1].text.lower() == "across"
            lead.append(read.pop().role)
        kind = _kind(len(periods), joints, lead)
        if (
            kind == "at"
            and read
            and "in" not in lead
            and read[-1].role in _OPEN
            and not _is_preposition(read, items)
        ):
            kind = _OPEN[read.pop().role]
        tokens = tuple(token for item in items[position:end] for token in item.tokens)
        if kind == "at" and lead[-1:] == ["from"]:
            read.append(Item("from", tokens[:0]))
        roles = {item.role for item in items}
        is_ranked = "between" in lead and "most" in roles and roles.isdisjoint((*GRAINS, "yoy", "average"))
        is_change = bool(roles & MOVING) and (kind == "since" or is_ranked)
        is_change = is_change or (kind == "at" and bool(read) and read[-1].role in ("versus", "from", "than"))
        is_placed = any(token.stem == PLACED for token in tokens)
        named = tuple(periods) if is_placed else _share_fields(periods, kind == "span")
        read.append(Item("when", tokens, when=When(kind, named, only_ends=is_change)))
        if adds and len(periods) > 1 and {item.role for item in items} <= PLAIN | {"date", "and"}:
            read.append(Item("sum", ()))  # "revenue across 2023 and 2024"
        if "versus" in joints:
            read.append(Item("difference", tokens[:0]))
        position = end
    return join_bounds(drop_restatements(read))


def _month_and_year(item: Item, years: set[int | None]) -> Item:
    """Against columns of periods, "Sep 25" is September 2025."""
    period = period_of(item) if item.role == "date" else Period()
    if (
        period.day
        and not period.year
        and 2000 + period.day in years
        and period.day < 28
        and item.text[0].isalpha()
    ):
        return replace(item, when=at(replace(period, year=2000 + period.day, day=None)))
    return item


def _without_frame(items: list[Item]) -> list[Item]:
    """In "full-year margin from FY24 to FY25", the years say it all."""
    periods = {i: period_of(item) for i, item in enumerate(items) if item.role == "date"}
    frames = [i for i, p in periods.items() if replace(p, fiscal=False) == Period(months=12)]
    others = [p for i, p in periods.items() if i not in frames]
    are_years = len(others) > 1 and all(Period(p.year, fiscal=p.fiscal) == p for p in others)
    return [item for i, item in enumerate(items) if i not in frames] if are_years else items


def _short_year(items: list[Item], place: int, years: set[int | None]) -> Item:
    item = items[place]
    if (
        item.role != "number"
        or not re.fullmatch(r"\d\d", item.text)
        or not any(year and abs(2000 + int(item.text) - year) <= 3 for year in years)
    ):
        return item
    beside = {other.role for other in items[max(place - 1, 0) : place + 2]}
    is_plain = beside <= {
        "number",
        "word",
        "in",
        "versus",
        "from",
        "to",
        "and",
        "percent",
        "growth",
        "change",
        "cagr",
    }
    return (
        Item("date", item.tokens, when=at(Period(2000 + int(item.text))))
        if is_plain and "if" not in {i.role for i in items}
        else item
    )


def _is_preposition(read: list[Item], items: list[Item]) -> bool:
    """No range starts in "ratio of 2023 sales to 2024 sales", or in "top product by 2024 sales"."""
    if read[-1].role == "by":
        return any(item.role in ("top", "bottom", "most", "least", "rank", "weighted") for item in items)
    return read[-1].role == "to" and any(item.role in ("ratio", "when", "from", "percent") for item in read)


def _is_axis(read: list[Item]) -> bool:
    asks = (
        "which",
        "what",
        "by",
        "each",
        "per",
        "count",
        "most",
        "least",
        "worst",
        "every",
        "any",
        "number",
        "previous",
    )
    before = [item.role for item in read[-3:-1] if item.role != "of"]
    return read[-1].role in GRAINS and bool(before) and before[-1] in asks


def _run_of_periods(items: list[Item], start: int) -> tuple[list[Period], set[str], int]:
    periods, joints, end = [period_of(items[start])], set[str](), start + 1
    while True:
        ahead = end
        while ahead < len(items) and items[ahead].role in _SPANNING | _LISTING | {"in", "year", "period"}:
            ahead += 1
        roles = {item.role for item in items[end:ahead]}
        if (
            ahead == len(items)
            or items[ahead].role != "date"
            or (roles and not roles & (_SPANNING | _LISTING))
        ):
            return periods, joints, end
        if any(item.text in ("minus", "less") for item in items[end:ahead]) or "than" in roles:
            return periods, joints, end
        periods.append(period_of(items[ahead]))
        joints |= roles
        end = ahead + 1


def _kind(count: int, joints: set[str], lead: list[str]) -> WhenKind:
    if count == 1:
        return "at"
    return "span" if count == 2 and (joints & _SPANNING or "between" in lead) else "list"


def _share_fields(periods: list[Period], is_span: bool) -> tuple[Period, ...]:
    """In "March to May 2025" the year is said once, and in "three months ended June 2024 and 2023"
    the rest.
    """
    dated = next((period for period in reversed(periods) if period.year), None)
    shared = []
    for period in periods:
        if dated and not period.year:
            wraps = period is periods[0] and (period.month or 0) > (dated.month or 12)
            runs_on = is_span and dated is periods[0] and (period.month or 12) < (dated.month or 0)
            year = (dated.year or 0) - (wraps and len(periods) == 2) + (runs_on and not dated.fiscal)
            period = replace(period, year=year, fiscal=dated.fiscal)
        elif period == Period(period.year) and periods[0].months not in (None, 12):
            period = replace(periods[0], year=period.year)
        shared.append(period)
    return tuple(shared)


def _gather_fragments(items: list[Item]) -> list[Item]:
    """In "FY25 marketing Q3" or "YTD revenue to June", two pieces name one period."""
    places = [i for i, item in enumerate(items) if item.role == "date"]
    if len(places) < 2:
        return items
    periods = [period_of(items[i]) for i in places]
    frames = [i for i, p in zip(places, periods, strict=True) if not (p.half or p.quarter or p.month)]
    if len(frames) != 1:
        return items
    frame = period_of(items[frames[0]])
    first, last = places[0], places[-1]
    beside = items[first : places[1]] if frames[0] == first else items[places[-2] : last]
    others = [i for i in places if i != frames[0]]
    is_apart = (frame.year or len(places) == 2) and any(item.role in APART for item in beside)
    # In "FY25 cash if pay rose in May", the answer is for the year, and the supposition for the month.
    is_supposed = any(item.role == "if" for item in items[:last])
    is_apart = is_apart or (is_supposed and any(item.role in ("if", "comma", "what") for item in beside[1:]))
    if is_apart or (frame.year and any(period_of(items[i]).year for i in others)):
        return items
    gathered = list(items)
    for i in others:
        joined = join_periods(period_of(items[i]), frame if frame.year or frame.months != 12 else Period())
        if joined is None or (frame.months == 12 and not frame.year and not joined.day):
            return items
        gathered[i] = replace(items[i], when=at(joined))
    dropped = {frames[0]} | {i - 1 for i in others if frame.to_date and items[i - 1].role in ("to", "until")}
    return [item for i, item in enumerate(gathered) if i not in dropped]
