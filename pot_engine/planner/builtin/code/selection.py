"""A term to the cells that it means: some rows, and a column for each period."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Literal

from pot_engine.planner.builtin.code.columns import candidates, is_intensive, reported
from pot_engine.planner.builtin.code.program import Program, literal
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import Term
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import Timeline, When
from pot_engine.runtime.data import Period

# These are balances, though they are named after a flow.
_CARRIED = re.compile(
    r"(?:accrued|prepaid|accumulated|cumulative|unearned|retained e|deferred (?:rev|inc))", re.I
)


# These are flows, though a balance sheet may show them as a memo.
_FOR_A_PERIOD = re.compile(r"(?:months?|quarter|year) ended|for the (?:quarter|year|period)", re.I)
_EARNED = re.compile(
    r"(?:net |total )?(?:revenue|sales)|cost of (?:sales|revenue)|ebitda|capex|capital expenditures?", re.I
)
_TERM_DEBT = re.compile(r"(?:long|short).term|term(?= (?:loan|debt|deposit))", re.I)
_CURRENCY_HEADING = re.compile(r"USD|EUR|GBP|CHF|JPY|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CNY|INR|SGD|ZAR")


@dataclass(frozen=True)
class Clock:
    """Where a term's time runs: across `columns`, down labelled `rows`, in a `field`, or in a
    column of `dates`.
    """

    place: Literal["columns", "rows", "field", "dates"]
    timeline: Timeline
    column: int = -1


@dataclass(frozen=True)
class Step:
    """One narrowing of a table's rows: a method call, and how to say it."""

    text: str
    label: str = field(compare=False)


def named_rows(term: Term) -> frozenset[int] | None:
    sets = [link.members for link in term.of_kind("row", "section")]
    return sets[0].intersection(*sets) if sets else None


def clocks(cube: Cube, term: Term) -> list[Clock]:
    """Each way that time runs through a term's cells, the likeliest first."""
    found = []
    columns = candidates(cube, term)
    columns = columns if term.when and term.when.periods else reported(cube, columns)
    across: dict[Period, str] = {}
    for index in (index for index in columns if index in cube.time.column_periods):
        across.setdefault(cube.time.column_periods[index], cube.time.period_label(index))
    if across:
        found.append(Clock("columns", cube.time.timeline(across)))
    rows = named_rows(term)
    rows = None if rows and list(rows) == [cube.grand_total] and term.when else rows
    down = {p: cube.table.labels[r] for r, p in cube.time.row_periods.items() if rows is None or r in rows}
    if down and (rows is not None or len(cube.time.row_periods) > len(cube.body) / 5):
        found.append(Clock("rows", cube.time.timeline(down)))
    if cube.time.period_fields:
        labels = {
            period: "" if len(key) > 1 or isinstance(key[0], date) else str(key[0])
            for key, period in cube.time.value_periods.items()
        }
        timeline = cube.time.timeline(labels)
        timeline.names_years = len(cube.time.period_fields) > 1
        found.append(Clock("field", timeline, cube.time.period_fields[-1]))
    dates = [link.column for link in term.of_kind("field") if link.column in cube.dates]
    # In "invoices with a due date before June", "invoices" are the rows, and not the invoice date.
    dates.sort(key=lambda column: cube.has_class(cube.columns[column or 0].name, "document"))
    hinted = hinted_dates(cube, replace(term, loose=frozenset())) if len(cube.dates) > 1 else []
    is_event = len(hinted) == 1 and cube.words(cube.columns[hinted[0]].name) & {"due", "paid", "maturity"}
    for column in dates[:1] or (hinted if is_event else cube.dates[:1]):
        if column is not None and column not in cube.time.period_fields and cube.distinct(column):
            found.insert(0 if dates else len(found), Clock("dates", cube.time.date_timeline(column), column))
    return found


def hinted_dates(cube: Cube, term: Term) -> list[int]:
    """In "when is it due", the word may have been taken for "Balance due". It points at "Due date"."""
    said = term.loose.union(*(cube.words(link.text) for link in term.of_kind("column")))
    said -= cube.vocabulary.of_classes("document", "measure")
    return [column for column in cube.dates if said & cube.words(cube.columns[column].name)]


def clock_for(cube: Cube, term: Term) -> Clock | None:
    """The first clock that can tell the term's time."""
    found = clocks(cube, term)
    if term.when is None or len(found) < 2:
        return found[0] if found else None
    for clock in found:
        try:
            clock.timeline.resolve(term.when)
        except Ambiguous:
            raise
        except Unclear:
            continue
        return clock
    return found[0]


def check_title_period(cube: Cube, when: When) -> None:
    """A table without periods can be asked only about the one in its title."""
    if not cube.time.is_title_time(when):
        raise Unclear("The table has no dates or periods to match the question's. Leave the period out.")


def nature(cube: Cube, row: int | None, columns: list[int], term: Term) -> str:
    """How a measure adds up over time: as a `flow`, by its `closing` or `opening` figure, or not at all."""
    column = columns[0]
    row_text = cube.table.labels[row] if row is not None and row not in cube.time.row_periods else ""
    texts = [row_text, *(link.text for link in term.of_kind("value", "section")), cube.columns[column].name]
    words, of_class = cube.words(" ".join(texts)), cube.vocabulary.of_class
    style = cube.columns[column].unit_at(row or 0).style
    if row is not None and not style and (seen := _seen_nature(cube, row)):
        return seen
    if (
        style
        or is_intensive(cube, column)
        or cube.words(_TERM_DEBT.sub("", row_text)) & of_class("intensive")
    ):
        return "rate"
    if _holds_exchange_rates(cube, column):
        return "rate"
    is_flow = words & of_class("flow") or any(text.lower().endswith(" in") for text in texts)
    if words & of_class("stock") == {"cash"} and words & (
        of_class("cost") | {"saving", "profit", "interest"}
    ):
        return "flow"
    if term.loose & {"fte", "headcount"} and not is_flow and not cube.columns[column].unit.currency:
        return "closing"
    if words & of_class("opening"):
        return "opening"
    is_position = any(cube.words(title) >= {"balance", "sheet"} for title in cube.titles)
    headings = " ".join(cube.table.sections.get(row, ())) if row is not None else ""
    is_position &= not (_FOR_A_PERIOD.search(headings) or _EARNED.fullmatch(row_text))
    is_cash_flow = any(cube.words(title) >= {"cash", "flow"} for title in cube.titles)
    is_position |= bool(_CARRIED.match(row_text)) and not is_cash_flow
    return "closing" if is_position or (words & of_class("stock") and not is_flow) else "flow"


def _holds_exchange_rates(cube: Cube, column: int) -> bool:
    """Under a currency's code, rates are called so in a title, or are small fractions that hardly move."""
    if not _CURRENCY_HEADING.fullmatch(cube.columns[column].name):
        return False
    if any(cube.words(title) & {"rate", "fx", "exchange"} for title in cube.titles):
        return True
    figures = cube.sample(column)
    if not any(figure % 1 for figure in figures):
        return False
    return 0 < max(figures) < 200 and 4 * max(figures) < 5 * min(figures)


def _seen_nature(cube: Cube, row: int) -> str:
    """What a row's own total column shows about it."""
    totals = [cube.columns[i].values[row] for i in cube.measures if cube.columns[i].is_total]
    cells = (cube.columns[i].values[row] for i in cube.time.column_periods if not cube.columns[i].is_total)
    parts = [value for value in cells if isinstance(value, Decimal)]
    if len(totals) != 1 or not isinstance(totals[0], Decimal) or len(parts) < 3:
        return ""
    return "flow" if abs(sum(parts) - totals[0]) <= abs(totals[0]) / 1000 else ""


def periods_of(clock: Clock, term: Term, kind: str, program: Program) -> tuple[list[Period], str]:
    """The table's own periods to add up for a term, and what to call them."""
    timeline = clock.timeline
    asked = timeline.resolve(term.when) if term.when else _default_periods(timeline, term, kind, program)
    own = list(dict.fromkeys(tile for period in asked for tile in timeline.tiles(period)))
    names = [timeline.name(period) for period in asked]
    is_list = term.when is not None and term.when.kind == "list"
    label = names[0] if len(names) == 1 else " and ".join(names) if is_list else f"{names[0]} to {names[-1]}"
    runs = list(dict.fromkeys(map(timeline.run, own)))
    if len(runs) > 1 and kind == "rate" and "sum" not in term.loose:
        raise Ambiguous(f"Rates for {label} cannot be added up. Ask for their average, or name one period.")
    if (
        len(runs) > 1
        and kind in ("opening", "closing")
        and not (term.loose & {"sum", "total"} and len(asked) > 1)
    ):
        edge = runs[0] if kind == "opening" else runs[-1]
        own = [period for period in own if timeline.run(period) == edge]
        program.note(
            f"A balance is not added across periods: the figure for {timeline.name(own[0])} is used."
        )
    note_calendar(timeline, term.when, asked, program)
    return own, label


def note_calendar(timeline: Timeline, when: When | None, periods: list[Period], program: Program) -> None:
    if when is None:
        return
    if when.kind in ("last", "previous") and not when.periods:
        program.note(
            f"Time is counted back from the table's latest period, giving {timeline.name(periods[0])}."
        )
    elif any(not period.year for period in when.periods) and len(timeline.years) > 1:
        program.note(f"No year was named, so the latest that fits is used: {timeline.name(periods[-1])}.")
    if any(
        p not in timeline.labels and not p.month and (p.fiscal or timeline.fiscal_start > 1) for p in periods
    ):
        first, _ = timeline.days(periods[0])
        program.note(f"{timeline.name(periods[0])} is taken to start in {first:%B}.")


def _default_periods(timeline: Timeline, term: Term, kind: str, program: Program) -> list[Period]:
    points = timeline.points()
    if len(points) == 1 or "sum" in term.loose:
        return timeline.resolve(When("all"))
    span = timeline.run(points[-1])[1] - timeline.run(points[0])[0] + 1
    in_parts = timeline.length(points[0]) < 12 and span == len(points) * timeline.length(points[0])
    if in_parts and kind == "flow" and (span <= 12 or "total" in term.loose):
        whole = [
            p
            for p in timeline.labels
            if timeline.run(p) == (timeline.run(points[0])[0], timeline.run(points[-1])[1])
        ]
        program.note("No period was named, so all of them are added up.")
        return whole[:1] or points
    if in_parts and kind == "opening" and span <= 12:
        program.note(f"No period was named, so the first is used: {timeline.name(points[0])}.")
        return points[:1]
    labels = [link.text.lower() for link in term.of_kind("row")]
    if (
        term.loose & {"total", "each"} == {"total"}
        and kind == "flow"
        and labels
        and not re.search(r"total|revenue|sales|net ", labels[0])
    ):
        raise Ambiguous(f"Name a period of {timeline.covered()}, or ask for the sum of them all.")
    program.note(f"No period was named, so the latest is used: {timeline.name(points[-1])}.")
    return points[-1:]


def date_steps(cube: Cube, clock: Clock, when: When, program: Program) -> list[Step]:
    """Filters on a column of dates."""
    timeline, name = clock.timeline, cube.columns[clock.column].name
    if len(cube.dates) > 1:
        program.note(f"The period is tested on '{name}'.")
    day = when.periods[0] if when.kind == "at" else Period()
    is_title_day = (
        day.day
        and not day.months
        and any((p.year, p.month, p.day) == (day.year, day.month, day.day) for p in cube.time.title_periods)
    )
    if when.kind == "all" and when.count and when.grain and len(timeline.points(when.grain)) != when.count:
        raise Ambiguous(f"The table covers {timeline.covered()}. Say which part of that you mean.")
    if when.kind == "all" or (is_title_day and timeline.days(day)[1] not in cube.distinct(clock.column)):
        return []
    periods = (
        timeline.settle_edges(when)
        if when.kind not in ("at", "last") and when.periods
        else timeline.resolve(when)
    )
    note_calendar(timeline, when, periods, program)
    days = sorted(timeline.days(period) for period in periods)
    first, last = days[0][0], max(end for _, end in days)
    ends = {"before": ("<", first), "after": (">", last), "since": (">=", first), "until": ("<=", last)}
    if when.kind in ends:
        op, edge = ends[when.kind]
        return [Step(f".where({name!r}, {op!r}, {literal(edge)})", f"{name} {op} {edge}")]
    if when.kind == "list" and sum((end - start).days + 1 for start, end in days) != (last - first).days + 1:
        inside = " or ".join(f"{literal(start)} <= row[{name!r}] <= {literal(end)}" for start, end in days)
        return [Step(f".filter(lambda row: {inside})", f"{name} in {', '.join(map(timeline.name, periods))}")]
    if when.kind == "span":
        program.note("Both ends of the period are included.")
    return [
        Step(f".where({name!r}, 'between', ({literal(first)}, {literal(last)}))", f"{name} {first} to {last}")
    ]


def period_steps(cube: Cube, periods: list[Period]) -> list[Step]:
    """Filters on the fields that name periods."""
    keys = [key for key, period in cube.time.value_periods.items() if period in periods]
    chosen = [tuple(dict.fromkeys(values)) for values in zip(*keys, strict=True)]
    if sum(
        all(v in some for v, some in zip(key, chosen, strict=True)) for key in cube.time.value_periods
    ) > len(keys):
        raise Unclear("That period runs across a year end. Ask for each year separately.")
    return [
        value_step(cube, Link("value", ", ".join(map(str, values)), column=column, values=values))
        for column, values in zip(cube.time.period_fields, chosen, strict=True)
    ]


def value_step(cube: Cube, link: Link, negated: bool = False) -> Step:
    if link.kind == "section":
        return Step(f".section({link.text!r})", link.text)
    column = cube.table.label_column if link.column is None else link.column
    name = cube.columns[column or 0].name
    values = link.values or tuple(cube.columns[column or 0].values[row] for row in sorted(link.members))
    values = tuple(
        str(value) if isinstance(value, Decimal) else value for value in values
    )  # codes, not figures
    if link.kind == "contains":
        op, operand = "not contains" if negated else "contains", literal(values[0])
    elif len(values) == 1:
        op, operand = "!=" if negated else "==", literal(values[0])
    else:
        op, operand = "not in" if negated else "in", f"[{', '.join(map(literal, values))}]"
    verb = op if link.kind == "contains" else "is not" if negated else "is"
    return Step(f".where({name!r}, {op!r}, {operand})", f"{name} {verb} {link.text}".strip())


def value_steps(cube: Cube, term: Term) -> list[Step]:
    steps = [value_step(cube, link) for link in term.of_kind("section", "value", "contains")]
    for link in term.without:
        if link.kind == "section":
            test = f"lambda row: row.section != {link.text!r}"
            steps.append(Step(f".filter({test})", f"not {link.text}"))
        elif link.kind == "field" and link.column is not None:
            name = cube.columns[link.column].name
            steps.append(Step(f".filter(lambda row: row.get({name!r}) is None)", f"{name} is blank"))
        elif link.kind == "column":
            raise Unclear(f"'{link.text}' cannot be left out here. Spell out the calculation.")
        else:
            steps.append(value_step(cube, link, negated=True))
    return steps


def with_scenario(cube: Cube, term: Term, grouped: frozenset[int], program: Program) -> Term:
    """Where one field holds both actuals and plans, a sum of the two means nothing."""
    for column in cube.fields:
        values = [value for value in cube.distinct(column)[:6] if isinstance(value, str)]
        actual = [value for value in values if cube.is_titled(value, "actual")]
        is_free = column not in grouped and all(
            link.column != column for link in term.of_kind("value") + list(term.without)
        )
        if actual and len(values) > 1 and is_free and not _is_one_outlook(cube, term, column):
            program.note(f"No scenario was named, so '{actual[0]}' is used.")
            link = Link("value", actual[0], cube.position, column=column, values=(actual[0],))
            return replace(term, links=(*term.links, link))
    return term


def _is_one_outlook(cube: Cube, term: Term, column: int) -> bool:
    """Whether a named period has one scenario only, as when a forecast follows on from the actuals."""
    when, fields = term.when, cube.time.period_fields
    if when is None or when.kind != "at" or any(p.to_date for p in when.periods) or len(fields) != 1:
        return False
    return cube.is_key(fields[0]) and not any(cube.is_titled(str(v), "budget") for v in cube.distinct(column))


def overdue_steps(cube: Cube) -> list[Step]:
    """The filter for rows that are overdue, where a column counts their days."""
    for index in cube.measures:
        name = cube.columns[index].name
        if is_intensive(cube, index) and re.search(r"overdue|past due|late|arrears", name, re.I):
            return [Step(f".where({name!r}, '>', 0)", f"{name} > 0")]
    return []
