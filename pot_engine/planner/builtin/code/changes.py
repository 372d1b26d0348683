"""Operations over time: change, growth, CAGR, the period before, and days of a period."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code import columns, selection
from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import Code, call, infix, literal, size_of
from pot_engine.planner.builtin.code.selection import Clock
from pot_engine.planner.builtin.grammar.headings import numbered_columns
from pot_engine.planner.builtin.grammar.phrases import merged
from pot_engine.planner.builtin.links.definitions import inputs
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import Apply, Arithmetic, Change, Expression, Term, map_terms, terms
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import THEREAFTER, Timeline, When, at
from pot_engine.runtime.data import Period
from pot_engine.runtime.unit import PERCENT, Unit

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer

_BEFORE_AND_AFTER = (
    ("prior year", "this year"),
    ("prior year", "actual"),
    ("opening", "closing"),
    ("current", "proposed"),
)


def clock_of(composer: Composer, expression: Expression, when: When | None) -> Clock | None:
    """The clock of the first term in `expression` that has one."""
    for term in terms(expression):
        for leaf in inputs(composer.names, replace(term, when=when)):
            if not leaf.of_kind("figure") and (
                clock := selection.clock_for(composer.places.cube_of(leaf), leaf)
            ):
                return clock
    return None


def when_of(expression: Expression) -> When | None:
    while isinstance(expression, Apply):
        expression = expression.of
    return (
        expression.when
        if isinstance(expression, Change)
        else next((t.when for t in terms(expression) if t.when), None)
    )


def during(expression: Expression, period: Period, old: When | None = None) -> Expression:
    """`expression` at one period, in place of the time `old` that it named."""
    if isinstance(expression, Apply):
        return replace(expression, of=during(expression.of, period, old))
    if isinstance(expression, Change):
        return replace(expression, when=at(period))
    return map_terms(
        expression, lambda term: replace(term, when=at(period)) if term.when in (None, old) else term
    )


def skipped(composer: Composer, term: Term) -> Term:
    """ "Excluding December" is a list of the other periods."""
    plain = replace(term, skipping=None)
    clock = clock_of(composer, plain, term.when)
    if clock is None or term.skipping is None or any(period.day for period in term.skipping.periods):
        raise Unclear("That period cannot be left out. Name the periods to keep.")
    timeline = clock.timeline
    gaps = [timeline.run(period) for period in timeline.resolve(term.skipping)]
    grain = min(end - start + 1 for start, end in gaps)
    if grain not in (1, 3, 6, 12):
        raise Unclear("That period cannot be left out. Name the periods to keep.")
    periods = timeline.resolve(term.when or When("all"), grain)
    kept = tuple(period for period in periods if timeline.run(period) not in gaps)
    if (
        not kept
        or len(periods) - len(kept) != len(gaps)
        or (not term.when and grain < 12 < grain * len(periods))
    ):
        raise Ambiguous(f"The table covers {timeline.covered()}. Name the periods to keep.")
    is_sum = (grain < 12 or "total" in term.loose) and not term.of_kind("metric")
    if is_sum and clock.place != "dates":
        place = composer.places.place(plain, Scope())
        row = place.rows[0] if place.rows else None
        is_sum = selection.nature(place.cube, row, list(place.groups[0]), plain) == "flow"
    return replace(plain, when=When("list", kept), loose=term.loose | {"sum"} if is_sum else term.loose)


def change(composer: Composer, node: Change, scope: Scope) -> Code:
    program = composer.program
    clock = clock_of(composer, node.of, node.when)
    if clock is None:
        return _between_columns(composer, node, scope)
    timeline = clock.timeline
    if gap := _since_dated_twin(composer, node, timeline):
        return composer.code(gap, scope)
    if clock.place == "dates" and node.when and node.when.kind == "since":
        raise Ambiguous(
            "The table lists dated rows, and has no earlier balance. Name two periods to compare."
        )
    whole = [p for p in timeline.labels if timeline.length(p) == 12 and not p.to_date]
    is_split = len(whole) > 1 and timeline.length(timeline.points()[-1]) < 12
    if is_split and (scope.row or scope.rows) and not (node.when or node.grain or node.mode == "cagr"):
        latest = max(whole, key=timeline.order)
        program.note(f"No period was named, so the latest whole year is used: {timeline.name(latest)}.")
        node = replace(node, when=at(latest))
    if gap := _within_period(composer, node, timeline):
        return composer.code(gap, scope)
    first, last = _endpoints(composer, timeline, node)
    old, new = (program.keep(composer.code(during(node.of, period), scope)) for period in (first, last))
    if old.kind != "number" and new.kind != "number":
        raise Unclear(f"'{new.label}' is not a figure, so it has no change.")
    span = f"from {old.label} to {new.label}"
    if len(span) > 150 or old.label == new.label:
        span = f"in {new.label} since {timeline.name(first)}"
    is_negative = (old.sample or 0) < 0 and (new.sample or 0) <= 0
    is_profit = re.search(
        r"income|profit|earnings|ebit|margin|result|free cash|operating activ", new.label, re.I
    )
    is_outflow = old.is_cost or (node.mode == "relative" and not is_profit)
    if is_negative and is_outflow and (node.mode != "amount" or node.direction):
        program.note("The sheet shows these as negative, so the change is in their size.")
        old, new = size_of(old), size_of(new)
    if node.mode == "cagr":
        months = timeline.run(last)[1] - timeline.run(first)[1]
        years = (
            literal(Decimal(round(months / 12)))
            if months % 12 in (0, 1, 11) and months > 1
            else f"{months} / 12"
        )
        if node.when and node.when.count:
            program.note(f"Years of growth from {timeline.name(first)} to {timeline.name(last)}: {years}.")
        code = replace(call("cagr", old, new, years, label=f"compound annual growth {span}"), unit=PERCENT)
    elif node.mode == "relative":
        if new.unit.style:
            program.note(
                "This is the relative change in a percentage. For the difference, ask for it in points."
            )
        code = replace(call("growth", old, new, label=f"percentage change {span}"), unit=PERCENT)
    else:
        code = replace(infix("-", new, old), label=f"change {span}")
        code = replace(code, unit=Unit(style="points")) if new.unit.style else code
    code = replace(code, sample=new.sample if node.mode == "amount" else None, is_cost=False)
    if node.direction < 0:
        program.note("A decrease is given as a positive figure, so a negative one is an increase.")
        fall = infix("-", old, new) if node.mode == "amount" else composer.shown(code, "negate")
        code = replace(
            code,
            text=fall.text,
            precedence=fall.precedence,
            label=code.label.replace("change", "decrease", 1),
        )
    return code


def _since_dated_twin(composer: Composer, node: Change, timeline: Timeline) -> Expression | None:
    """The change from "Balance 31 Aug" to plain "Balance"."""
    term, when = node.of, node.when
    if not isinstance(term, Term) or term.of_kind("metric") or node.mode == "cagr" or node.grain:
        return None
    cube = composer.places.cube_of(term)
    pairs = [
        pair for pair in cube.once(columns.undated_twins).items() if pair[0] in columns.candidates(cube, term)
    ]
    if len(pairs) != 1 or (
        when and (when.kind != "since" or timeline.settle(when.periods[0]) not in timeline.labels)
    ):
        return None
    bare = replace(term.dropping(*term.of_kind("column")), when=None)
    new, old = (replace(bare, links=(*bare.links, columns.link_to(cube, index))) for index in pairs[0])
    return _gap(node, new, old, "-")


def _gap(node: Change, new: Expression, old: Expression, op: str = "") -> Expression:
    op = "over" if node.mode == "relative" else op or ("above" if node.direction else "-")
    return Apply("negate", Arithmetic(op, new, old)) if node.direction < 0 else Arithmetic(op, new, old)


def _within_period(composer: Composer, node: Change, timeline: Timeline) -> Expression | None:
    """A change that one period shows by itself: from its opening figure, or from a prior year beside it."""
    when, of = node.when, node.of
    if node.mode == "cagr" or (when and not when.is_single):
        return None
    cube = composer.places.cube_of(next(terms(of), Term()))
    if (
        isinstance(of, Arithmetic)
        and (of.op, node.mode, node.grain) == ("-", "amount", 0)
        and isinstance(of.right, Term)
        and of.right == opening_of(cube, of.left, of.right)
    ):  # in "the change, closing less opening", the subtraction is the change
        return map_terms(_gap(node, of.left, of.right, "-"), lambda term: replace(term, when=when))
    if cube.time.bookends and not when and not node.grain:
        old, new = (during(of, day) for day in cube.time.bookends)
        return _gap(node, new, old)
    period = (timeline.resolve(when) if when else timeline.points())[-1]
    if timeline.has_previous(period, node.grain):
        return None
    if not node.grain and isinstance(of, Term) and (opening := opening_of(cube, of, of)):
        return _gap(node, during(of, period), during(opening, period), "-")
    is_beside = when and node.grain == 12 and not cube.time.column_periods
    return _across(cube, replace(node, of=during(of, period))) if is_beside else None


def opening_of(cube: Cube, closing: Expression, term: Term) -> Term | None:
    """`term` on the opening row or column that goes with the closing one that `closing` names."""
    for link in closing.of_kind("row", "column") if isinstance(closing, Term) else ():
        is_row = link.kind == "row"
        names = (
            dict(enumerate(cube.table.labels)) if is_row else {i: cube.columns[i].name for i in cube.measures}
        )
        own = cube.words(names[min(link.members)])
        twins = [
            index
            for index, name in names.items()
            if (words := cube.words(name)) - own
            and words - own <= cube.vocabulary.of_class("opening")
            and own - words in ({"closing"}, {"end"}, {"ending"})
        ]
        if len(link.members) == len(twins) == 1:
            twin = replace(link, text=names[twins[0]], members=frozenset(twins))
            return replace(term, links=tuple(twin if each.kind == link.kind else each for each in term.links))
    return None


def _between_columns(composer: Composer, node: Change, scope: Scope) -> Code:
    """A table without periods may still have a before and an after."""
    cube = composer.places.cube_of(next(terms(node.of), Term())) if composer.names.cubes else None
    if cube and not node.when and (code := _between_steps(composer, node, numbered_columns(cube), scope)):
        return code
    if cube and not node.when and node.mode != "cagr" and (gap := _across(cube, node)):
        return composer.code(gap, scope)
    raise Unclear("A change needs two periods, and the table has none. Compare two columns with 'A vs B'.")


def _across(cube: Cube, node: Change) -> Expression | None:
    for pair in _BEFORE_AND_AFTER if node.grain in (0, 12) else ():
        found = [
            frozenset(i for i in cube.measures if cube.is_named(cube.columns[i].name, name)) for name in pair
        ]
        if all(found) and not (node.grain and pair[0] != "prior year"):
            links = [
                Link("column", name, cube.position, members)
                for name, members in zip(pair, found, strict=True)
            ]
            said = [link for t in terms(node.of) for link in t.of_kind("column") if link.members == found[1]]
            bare = map_terms(node.of, partial(_without, links=said))
            old, new = (map_terms(bare, partial(merged, second=Term((link,)))) for link in links)
            return _gap(node, new, old)
    return None


def _without(term: Term, links: list[Link]) -> Term:
    return term.dropping(*links)


def _between_steps(
    composer: Composer, node: Change, steps: dict[int, tuple[str, int]], scope: Scope
) -> Code | None:
    """A change across numbered columns, as from "Year 1" to "Year 5"."""
    band = next((link for term in terms(node.of) for link in term.of_kind("band")), None)
    if band is None or not band.members <= steps.keys() or node.grain:
        return None
    first, last = min(band.members), max(band.members)
    old, new = (
        map_terms(node.of, partial(merged, second=Term((replace(band, members=frozenset([index])),))))
        for index in (first, last)
    )
    if node.mode != "cagr":
        return composer.code(_gap(node, new, old), scope)
    if steps[first][0] != "year":
        return None
    start, end = composer.code(old, scope), composer.code(new, scope)
    label = f"compound annual growth from {start.label} to {end.label}"
    return replace(call("cagr", start, end, str(steps[last][1] - steps[first][1]), label=label), unit=PERCENT)


def _endpoints(composer: Composer, timeline: Timeline, node: Change) -> tuple[Period, Period]:
    when = node.when
    if when and when.kind in ("before", "until", "after"):
        raise Unclear("A change needs two periods. Write 'from 2023 to 2024'.")
    if (
        when
        and when.kind == "last"
        and when.count > 1
        and (when.periods or when.count < len(timeline.points(when.grain)))
    ):
        when = replace(when, count=when.count + 1)
    elif when and when.kind == "all" and 1 < when.count < len(timeline.points(when.grain)):
        when = When("last", count=when.count + 1, grain=when.grain)  # three years of growth take four figures
    elif when and when.kind == "all" and when.count == 2 and node.mode == "cagr":
        raise Ambiguous(f"Two years of growth take three figures, and the table covers {timeline.covered()}.")
    if when is None and node.mode == "cagr":
        when = When("all", grain=12)
    if when is None:
        is_finer = timeline.sparse or node.grain in (1, 3)
        if timeline.sparse and not node.grain:
            raise Unclear("Name the two periods to compare, as in 'from Q1 to Q2'.")
        last = timeline.points(node.grain if is_finer else 0)[-1]
        composer.program.note(f"No period was named, so the latest is used: {timeline.name(last)}.")
        return timeline.previous(last, node.grain), last
    if when.kind in ("span", "list") and len(when.periods) == 2:
        periods = timeline.forwards(replace(when, only_ends=True), list(map(timeline.settle, when.periods)))
    else:
        periods = [period for period in timeline.resolve(when) if period != THEREAFTER]
    selection.note_calendar(timeline, when, periods, composer.program)
    if when.kind == "list" and len(periods) > 2:
        raise Unclear("A change needs two periods. Name two, or ask for the change 'by year'.")
    if len(periods) == 1:
        return timeline.previous(periods[0], node.grain), periods[0]
    ordered = sorted(periods, key=timeline.order)
    first, last = ordered[0], ordered[-1]
    if timeline.length(first) != timeline.length(last) or timeline.order(first) == timeline.order(last):
        raise Ambiguous(
            f"{timeline.name(first)} and {timeline.name(last)} cannot be compared. Name two like periods."
        )
    if when.kind == "last" and when.count > 2:
        composer.program.note(f"The change is measured from {timeline.name(first)} to {timeline.name(last)}.")
    if when.kind == "span" and periods[0] != first:
        composer.program.note("A change runs from the earlier period to the later, whichever is named first.")
    return first, last


def timed(composer: Composer, node: Apply, scope: Scope) -> Code:
    """`prior` is the figure a period earlier; the others scale by the period's length."""
    when = when_of(node.of)
    leaves = list(terms(node.of))
    clock = clock_of(composer, leaves[-1] if leaves else Term(), when)
    if clock is None:
        raise Unclear("That needs figures by period, and the table has none.")
    timeline = clock.timeline
    periods = timeline.resolve(when) if when else timeline.points()[-1:]
    if node.function == "prior":
        return composer.code(during(node.of, timeline.previous(periods[0]), when), scope)
    code = composer.code(node.of if when else during(node.of, periods[0]), scope)
    months = sum(map(timeline.length, periods))
    if node.function == "monthly":
        return code if months == 1 else infix("/", code, Code(str(months), str(months)))
    if node.function == "annualized":
        if code.unit.style:
            raise Unclear("A percentage can be annualised in more than one way. Spell out the calculation.")
        return infix("/", infix("*", code, Code("12", "12")), Code(str(months), str(months)))
    composer.program.note("Closing balances are used, and a year has 365 days.")
    days = (
        Code("365", "365")
        if months == 12
        else Code(f"365 * {months} / 12", f"365 × {months}/12", precedence=2)
    )
    return replace(call("with_unit", infix("*", code, days), "'days'"), unit=Unit.of(word="day"))
