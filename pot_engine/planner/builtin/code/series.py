"""Series to code: a figure for each member, as a dict or a list."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code import shares
from pot_engine.planner.builtin.code.changes import clock_of, when_of
from pot_engine.planner.builtin.code.fixed import Fixed
from pot_engine.planner.builtin.code.members import Loop, members
from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import ATOM, Code, literal
from pot_engine.planner.builtin.code.selection import nature
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import (
    Apply,
    Arithmetic,
    Axis,
    Change,
    Expression,
    Listing,
    Reduce,
    Series,
    Share,
    Term,
    map_terms,
    terms,
)
from pot_engine.planner.builtin.refusals import Unclear
from pot_engine.planner.builtin.tables.timeline import When

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer

_EARNINGS = frozenset({"income", "profit", "ebitda", "ebit", "turnover"})


def spread(composer: Composer, query: Expression) -> Expression:
    """ "Revenue in 2023 and 2024" is a figure for each, unless a total was asked for."""
    if isinstance(query, Apply) and query.function not in ("percent", "truth"):
        return query if isinstance(query.of, Reduce) else replace(query, of=spread(composer, query.of))
    if isinstance(query, Change) and _is_falling_in(query, composer.names.asked):
        return map_terms(query.of, lambda term: replace(term, when=query.when))
    if isinstance(query, Series) and (basis := _date_basis(composer, query)):
        return map_terms(query.of, lambda term: replace(term, links=(*term.dropping(basis).links, basis)))
    if isinstance(query, Share) and isinstance(query.part, Term) and "mix" in query.part.loose:
        return shares.mix(composer, query, query.part)
    if isinstance(query, Reduce) and query.function in ("max", "min") and query.of.axis == Axis():
        return replace(query, with_name=True)
    if not isinstance(query, Term | Arithmetic | Apply | Share | Listing) or not composer.names.cubes:
        return query
    when, found = when_of(query), list(terms(query))
    if when is None or when.is_single or any(term.when != when for term in found):
        return query
    clock = clock_of(composer, query, when)
    if clock is None or (clock.place == "dates" and when.kind != "list"):
        return query
    is_label = any("total" in link.text.lower() for term in found for link in term.of_kind("row"))
    says_total = any(
        "sum" in term.loose or ("total" in term.loose and not (is_label and when.kind == "list"))
        for term in found
    )
    is_short = when.kind != "list" and all(
        clock.timeline.length(p) < 12 for p in clock.timeline.resolve(when)
    )
    is_open = when.kind in ("before", "after", "since", "until") and clock.place == "rows"
    if isinstance(query, Term) and when.kind == "all" and when.count and "all" in query.loose:
        place = composer.places.place(replace(query, loose=query.loose | {"sum"}), Scope())
        row = place.rows[0] if place.rows else None
        says_total |= (
            not query.of_kind("metric") and nature(place.cube, row, list(place.groups[0]), query) == "flow"
        )
    is_years = when.kind == "span" and not is_short and len(clock.timeline.resolve(when)) > 2
    if is_years and not says_total and isinstance(query, Term) and _is_named_flow(composer, query):
        composer.program.note("The years are added up. For a figure for each, ask 'by year'.")
        return replace(query, loose=query.loose | {"sum"})
    if (
        says_total
        or is_short
        or is_open
        or (isinstance(query, Share) and query.whole is None and clock.place != "columns")
    ):
        return query
    return Series(query, Axis(grain=0))


def _is_falling_in(change: Change, asked: frozenset[str]) -> bool:
    """In "what share of capex fell in Q2", nothing went down."""
    is_share = isinstance(change.of, Share) and change.of.whole is None and change.when is not None
    is_asked = asked >= {"what", "of", "in"} and not asked.isdisjoint(("fell", "fall"))
    return is_share and is_asked and asked.isdisjoint(("by", "much", "point", "from"))


def _require_first_period(composer: Composer, series: Series) -> None:
    """A list by year must not pass over the months before the first whole year."""
    grain = series.axis.grain
    if not grain or series.having or not isinstance(series.of, Term) or series.of.when:
        return
    if (clock := clock_of(composer, series.of, None)) and clock.place != "dates":
        timeline = clock.timeline
        first = timeline.resolve(When("all"), grain)[0]
        if timeline.run(first)[0] > timeline.run(timeline.points()[0])[0]:
            raise Unclear(f"The table starts part of the way through one. Start from {timeline.name(first)}.")


def _date_basis(composer: Composer, series: Series) -> Link | None:
    """In "how much in April, by invoice date", the column says which date counts, and is no breakdown."""
    link = series.axis.link
    if link is None or link.table is None or series.having or when_of(series.of) is None:
        return None
    dates = composer.names.cubes[link.table].dates
    is_one_figure = isinstance(series.of, Change) or "much" in composer.names.asked
    is_basis = is_one_figure and len(dates) > 1 and composer.names.asked.isdisjoint(("each", "every", "per"))
    return link if is_basis and link.column in dates else None


def _is_named_flow(composer: Composer, term: Term) -> bool:
    """Whether a term is money that comes in or goes out, and no word asks to see it period by period."""
    if term.of_kind("metric") or composer.names.asked & {"show", "list", "trend", "history", "were"}:
        return False
    place = composer.places.place(replace(term, loose=term.loose | {"sum"}), Scope())
    cube, row = place.cube, place.rows[0] if place.rows else None
    name = " ".join(link.text for link in term.of_kind("row", "column"))
    is_named = any(cube.has_class(name, kind) for kind in ("flow", "cost")) or bool(
        cube.words(name) & _EARNINGS
    )
    return is_named and nature(cube, row, list(place.groups[0]), term) == "flow"


def listed(composer: Composer, series: Series, scope: Scope) -> Code:
    found = members(composer, series, scope)
    _require_first_period(composer, series)
    if isinstance(found, Fixed) and len(found.entries) == 1 and not series.having and when_of(series.of):
        return found.entries[0][1]
    if (
        typical(found).kind == "table"
        and isinstance(series.of, Series)
        and not isinstance(series.of.of, Series)
    ):
        nested = composer.program.keep(as_dict(composer, found, series), "figures")
        pairs = f"for name, parts in {nested.text}.items() for part, value in parts.items()"
        return replace(nested, text=f"[[name, part, value] {pairs}]")
    if typical(found).kind in ("table", "list"):
        raise Unclear("The question breaks the figures down in two ways at once. Ask for one at a time.")
    return replace(as_dict(composer, found, series), kind="table")


def typical(found: Fixed | Loop) -> Code:
    return found.value if isinstance(found, Loop) else found.entries[-1][1]


def describe(found: Fixed | Loop) -> str:
    if isinstance(found, Loop):
        where = [found.view.label, *(test.label for test in found.tests)]
        return f"{found.value.label} for each {found.noun}" + (
            f" where {' and '.join(filter(None, where))}" if any(where) else ""
        )
    labels = [" and ".join(test.label for test in tests) or value.label for _, value, tests in found.entries]
    return (
        "; ".join(labels)
        if len(labels) <= 3
        else f"{labels[0]}, and likewise for each up to {found.entries[-1][0]}"
    )


def depends_on_loop(found: Fixed | Loop) -> bool:
    return (
        found.view.is_local
        if isinstance(found, Loop)
        else any(value.is_local for _, value, _ in found.entries)
    )


def condition(tests: tuple[Code, ...]) -> str:
    return " and ".join(test.text for test in tests)


def as_dict(composer: Composer, found: Fixed | Loop, series: Series) -> Code:
    """A dict from each member that passes its tests to its value."""
    if isinstance(found, Loop):
        if not found.key:
            raise Unclear("No column tells the rows apart. Name one to group by, as in 'by vendor'.")
        text = f"{{{found.key}: {found.value.text} {clauses(found)}}}"
    elif series.having:
        rows = ", ".join(
            f"({name!r}, {value.text}, {condition(tests)})" for name, value, tests in found.entries
        )
        text = f"{{name: value for name, value, passes in [{rows}] if passes}}"
    else:
        pairs = zip(keys(found), found.entries, strict=True)
        text = "{" + ", ".join(f"{key}: {value.text}" for key, (_, value, _) in pairs) + "}"
    return replace(
        typical(found), text=text, label=describe(found), precedence=ATOM, is_local=depends_on_loop(found)
    )


def keys(found: Fixed) -> list[str]:
    return [literal(key) for key in found.days or [name for name, _, _ in found.entries]]


def clauses(found: Loop) -> str:
    return found.clause + (f" if {condition(found.tests)}" if found.tests else "")


def as_list(composer: Composer, found: Fixed | Loop, series: Series) -> Code:
    if isinstance(found, Loop):
        text = f"[{found.value.text} {clauses(found)}]"
    elif series.having:
        text = f"{as_dict(composer, found, series).text}.values()"
    else:
        text = f"[{', '.join(value.text for _, value, _ in found.entries)}]"
    return replace(
        typical(found), text=text, label=describe(found), precedence=ATOM, is_local=depends_on_loop(found)
    )
