"""Period items and the words round them to `When` items: spans, lists, "last three months"."""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.grammar.bounds import count_days, join_bounds, period_of, stretches
from pot_engine.planner.builtin.grammar.dates import read_digits
from pot_engine.planner.builtin.grammar.durations import read_durations
from pot_engine.planner.builtin.grammar.earlier import read_earlier_months
from pot_engine.planner.builtin.grammar.edges import read_edges
from pot_engine.planner.builtin.grammar.events import read_events
from pot_engine.planner.builtin.grammar.labelled import read_grains, read_headed_month, read_labelled_days
from pot_engine.planner.builtin.grammar.landmarks import MOVING, PLACED, read_landmarks
from pot_engine.planner.builtin.grammar.lengths import read_lengths
from pot_engine.planner.builtin.grammar.registers import read_register_time
from pot_engine.planner.builtin.grammar.running import read_running
from pot_engine.planner.builtin.grammar.sentence import WEAK
from pot_engine.planner.builtin.grammar.snapshots import read_snapshot
from pot_engine.planner.builtin.grammar.undated import check_dates
from pot_engine.planner.builtin.grammar.weeks import read_weeks
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.timeline import GRAINS, When, WhenKind, at
from pot_engine.runtime.data import Period
from pot_engine.table.periods import join_periods

_SPANNING = frozenset(("to", "minus", "until"))
_LISTING = frozenset(("and", "comma", "or", "versus", "from", "over", "than"))
_APART = frozenset(("versus", "share_of", "divide", "minus", "percent", "share", "and", "than", "between"))
_PLAIN = WEAK | {"word", "number", "all", "over", "last", "first", "currency", "scale", "magnitude", *GRAINS}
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
    read_snapshot,
    read_durations,
    read_weeks,
    read_lengths,
    read_edges,
    read_landmarks,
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
    items = _gather_fragments(_relative(_without_frame(stretches(count_days(items, today)))))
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
        is_change = any(item.role in MOVING for item in items) and kind == "since"
        is_change = is_change or (kind == "at" and bool(read) and read[-1].role in ("versus", "from", "than"))
        is_placed = any(token.stem == PLACED for token in tokens)
        named = tuple(periods) if is_placed else _share_fields(periods, kind == "span")
        read.append(Item("when", tokens, when=When(kind, named, only_ends=is_change)))
        if adds and len(periods) > 1 and {item.role for item in items} <= _PLAIN | {"date", "and"}:
            read.append(Item("sum", ()))  # "revenue across 2023 and 2024"
        if "versus" in joints:
            read.append(Item("difference", tokens[:0]))
        position = end
    return join_bounds(_drop_restatements(read))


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
    is_apart = (frame.year or len(places) == 2) and any(item.role in _APART for item in beside)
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


def _relative(items: list[Item]) -> list[Item]:
    """ "Last year", "first three months", "the three years", "prior quarter"."""
    read: list[Item] = []
    for item in items:
        length = read[-1].amount if read and read[-1].role == "number" else None
        if (
            item.role == "date"
            and length
            and length.is_count
            and re.match(r"years? .*end|years? end", item.text, re.I)
        ):
            read[-1] = Item("when", read[-1].tokens, when=When("all", count=int(length.value), grain=12))
        if item.role not in GRAINS:
            read.append(item)
            continue
        grain, taken, count = GRAINS[item.role], 0, 0
        if (
            read
            and (amount := read[-1].amount)
            and read[-1].role == "number"
            and amount.is_count
            and not amount.ordinal
        ):
            taken, count = 1, int(amount.value)
        word = read[-1 - taken].role if len(read) > taken else ""
        when = _relative_when(word, count, grain)
        if when is None:
            read.append(item)
            continue
        taken += word in ("last", "latest", "first", "previous", "all")
        tokens = tuple(token for each in (*read[len(read) - taken :], item) for token in each.tokens)
        del read[len(read) - taken :]
        if [each.role for each in read[-2:]] == ["each", "of"] and count > 1:
            read[-1] = item  # "each of the four quarters" is by quarter
            read += [Item("in", ()), Item("when", tokens, when=when)]
            continue
        lead, roles = read[-1].text.lower() if read else "", {each.role for each in items}
        if when.is_vague and lead in ("on", "over", "since") and roles & MOVING:
            when = replace(when, kind="previous")  # "up on last year"
        if word == "last" and when.is_single and _is_base(lead, roles):
            when = replace(when, kind="previous")
        is_whole = when.kind == "all" or "how_much" in roles
        is_together = lead in ("over", "across") or (count > 1 and (word == "all" or not read))
        if is_together and is_whole and not when.is_single and roles <= _PLAIN:
            read.insert(0, Item("sum", ()))  # "how much did we spend over the three years"
        if when.kind == "previous" and lead == "since" and roles & MOVING:
            read[-1] = Item("versus", read[-1].tokens)
        while read and read[-1].role in ("over", "in", "between"):
            read.pop()
        read.append(Item("when", tokens, when=when))
    alone = {"latest": When("last"), "previous": When("previous")}
    if not any(item.role in ("most", "least", "worst", "top", "bottom", "rank", "number") for item in read):
        alone |= {"last": When("last"), "first": When("first")}
    return [Item("when", item.tokens, when=alone[item.role]) if item.role in alone else item for item in read]


def _is_base(lead: str, roles: set[str]) -> bool:
    """In "higher than last month" and "up since last month", the latest month is the other side."""
    is_compared = lead.endswith("than") or (lead in ("on", "since") and bool(roles & MOVING))
    return is_compared and "date" not in roles


def _relative_when(word: str, count: int, grain: int) -> When | None:
    if word == "previous" or (word == "last" and not count):
        return (
            When("previous" if word == "previous" else "last", grain=grain, is_vague=grain == 12)
            if count < 2
            else None
        )
    if word in ("last", "latest", "first"):
        return When("first" if word == "first" else "last", count=count or 1, grain=grain)
    if word in ("above", "below", "at_least", "at_most", "top", "bottom", "most", "least", "which"):
        return None
    return When("all", count=count, grain=grain) if count or word == "all" else None


def _drop_restatements(items: list[Item]) -> list[Item]:
    """In "the three years from 2022 to 2024", the span says it all."""
    whens = [item.when for item in items if item.when]
    lengths = [when for when in whens if when.kind == "all" and when.count and when.grain]
    if len(whens) == 2 and lengths and (end := next((when for when in whens if when.kind == "at"), None)):
        # "Six months 2025" is one period, and "the three years to 2025" is three.
        (period,), count = end.periods, lengths[0].count
        grain = lengths[0].grain
        joined = at(replace(period, months=count)) if grain == 1 else When("last", (period,), count, grain)
        return [replace(i, when=joined) if i.when == end else i for i in items if i.when not in lengths]
    trailing = [when for when in whens if when.kind == "last" and when.count > 1 and not when.periods]
    ends = [when for when in whens if when.kind in ("at", "until")]
    if len(whens) == 2 and trailing and ends and not any(i.role in _APART for i in items):
        joined = replace(trailing[0], periods=ends[0].periods)  # "the last twelve months to June"
        return [replace(i, when=joined) if i.when in trailing else i for i in items if i.when not in ends]
    if any(when.kind in ("span", "list") for when in whens):
        return [item for item in items if not (item.when and item.when.kind == "all")]
    return items
