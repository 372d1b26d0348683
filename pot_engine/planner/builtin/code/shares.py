"""A part's share of the whole that it belongs to."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code.columns import without_rate_type
from pot_engine.planner.builtin.code.counts import names_rows
from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import Code, infix, size_of
from pot_engine.planner.builtin.code.selection import clock_for, nature
from pot_engine.planner.builtin.links.definitions import inputs
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import (
    Arithmetic,
    Axis,
    Count,
    Expression,
    Listing,
    Reduce,
    Series,
    Share,
    Term,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear, quoted
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import When
from pot_engine.runtime.data import Value

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer

_YES_OR_NO = frozenset({"y", "n", "yes", "no", "true", "false"})
_SUMS_PAID = frozenset({"payment", "receipt", "sale", "purchase", "expense", "charge", "deposit"})
_AROSE = frozenset({"came", "come", "fell", "fall", "arose", "earned", "generated", "incurred", "booked"})
_EARNED = frozenset({"fee", "commission", "premium", "rent", "income", "profit", "donation", "billing"})
_STATUS = re.compile(r"status|outcome|result|stage", re.I)
# A hit rate on one of these flags is by number of rows, whatever the rows are worth.
_SCORED = re.compile(
    r"on.?time|\blate\b|otif|\bsla\b|in full|pass|\bmet\b|\bwon\b|convert|renewed|attended", re.I
)


def share(composer: Composer, node: Share, scope: Scope) -> Code:
    part = node.part
    if node.whole is not None:
        return composer.shown(composer.code(_ratio(composer, part, node.whole), scope), "percent")
    if isinstance(part, Term) and _counts_rows(composer, part):
        part = Count(part)
    if isinstance(part, Term) and part.of_kind("column") and not part.of_kind("value", "band"):
        _require_own_verb(composer.places.cube_of(part), part)
    top = _held(composer, composer.code(part, scope))
    if top.unit.style:
        return top
    if isinstance(part, Term) and (plan := _plan_of(composer, part)):
        composer.program.note("The variance has the sheet's own sign, and is a percentage of the budget.")
        return composer.shown(infix("/", top, size_of(composer.code(plan, scope))), "percent")
    if top.is_local and not any(term.of_kind("value") for term in terms(part)):
        top = replace(top, label=f"{top.label} of each one")
    whole = _whole(composer, part, scope)
    bottom = _held(composer, composer.code(whole, scope.outside()))
    is_unlike = top.unit.dimensions and not top.unit.currency and bottom.unit.currency
    if bottom.text == top.text or is_unlike:
        raise Unclear(f"It is not clear what '{top.label}' is a share of. Write 'A as % of B'.")
    return composer.shown(infix("/", top, bottom), "percent")


def _ratio(composer: Composer, part: Expression, whole: Expression) -> Arithmetic:
    if not isinstance(part, Term) or not isinstance(whole, Term):
        return Arithmetic("/", part, whole)
    own, others = part.of_kind("value"), whole.of_kind("value")
    fixed = {link.column for link in others}
    if part.tests and not own:  # in "% of Kim's claims that are over 500", the part is Kim's too
        part = replace(part, links=(*part.links, *others))
    elif any(link.column in fixed and set(link.values).isdisjoint(_values(whole, link)) for link in own):
        # In "Acme's EBITDA as % of revenue", where both are values of one field, the revenue is Acme's.
        whole = replace(whole, links=(*whole.links, *(link for link in own if link.column not in fixed)))
    if (sort := without_rate_type(composer.places.cube_of(part), part)) != part and whole.of_kind("column"):
        whole = whole.dropping(*sort.links)
        part = replace(part, links=(*sort.links, *whole.links))
    is_bare = not part.of_kind("column", "metric", "band", "row", "figure") and not part.loose and part.tests
    if (
        _counts_rows(composer, part)
        or "by_count" in whole.loose
        or (is_bare and _counts_rows(composer, whole))
    ):
        return Arithmetic("/", Count(part), Count(whole))
    return Arithmetic("/", part, whole)


def _values(term: Term, like: Link) -> set[Value]:
    return {value for link in term.of_kind("value") if link.column == like.column for value in link.values}


def _require_own_verb(cube: Cube, part: Term) -> None:
    """What has been "spent of the award" is not the award's share of all awards."""
    verbs = part.loose & {"spent", "paid", "repaid", "received", "collected", "billed", "invoiced", "claimed"}
    name = part.of_kind("column")[0].text
    if verbs and re.search(r"award|budget|approved|limit|contract|target|facility|commit|grant", name, re.I):
        raise Ambiguous(f"It is not clear what was {min(verbs)} of '{name}'. Write 'A as % of B'.")


def _held(composer: Composer, code: Code) -> Code:
    """A variable needs no brackets in the program, but the difference that it holds does in words."""
    kept = composer.program.keep(code)
    return replace(kept, label=f"({code.label})") if code.precedence == 1 < kept.precedence else kept


def mix(composer: Composer, node: Share, term: Term) -> Expression:
    """ "Revenue mix" is each part of total revenue as a share of it."""
    cube, rows = composer.places.cube_of(term), term.of_kind("row")
    if term.of_kind("section") and not rows and not node.whole:
        return Series(node, Axis(Link("kind", "line")))
    total = min(rows[0].members) if len(rows) == len(term.of_kind("row", "section")) == 1 else -1
    parts = cube.footing.parts.get(total, {})
    if node.whole or len(parts) < 2 or min(parts.values()) < 0:
        return node
    links = (Link("row", cube.row_name(row), cube.position, frozenset([row])) for row in parts)
    return Listing(
        tuple(Share(replace(term, links=(link, *term.dropping(*rows).links)), term) for link in links)
    )


def within_groups(composer: Composer, series: Series) -> Series:
    """ "% of claims rejected by team" is a rate within each team. "% of rejected claims" is a split."""
    node = series.of
    if not isinstance(node, Share) or node.whole or not isinstance(node.part, Term) or not series.axis.link:
        return series
    part = node.part
    cube = composer.places.cube_of(part)
    if "own" in part.loose and (part.of_kind("band", "value") or part.tests or "overdue" in part.loose):
        composer.program.note(f"Each percentage is of that {series.axis.link.text}'s own total.")
        return replace(series, of=Share(part, _widened(composer, part)))
    if part.of_kind("band") and cube.buckets and "mix" not in part.loose:
        raise Ambiguous(
            f"That could be a percentage of each {series.axis.link.text}'s own total, or of everyone's. "
            "Write 'A as % of B'."
        )
    if (outcome := _outcome(cube, part)) is None or outcome.column == series.axis.link.column:
        return series
    nouns = [at for at, link in enumerate(part.links) if link.kind in ("field", "kind", "column")]
    if not (nouns[0] < part.links.index(outcome) if nouns else _is_flag(cube, outcome)):
        return series
    composer.program.note(f"Each percentage is of that {series.axis.link.text}'s own rows.")
    return replace(series, of=Share(part, part.dropping(outcome)))


def _outcome(cube: Cube, term: Term) -> Link | None:
    """The one value of a term that says how a row turned out, as opposed to whose it is."""
    found = [
        link
        for link in term.of_kind("value")
        if _is_flag(cube, link) or _STATUS.search(cube.columns[link.column or 0].name)
    ]
    return found[0] if len(found) == 1 else None


def _is_flag(cube: Cube, link: Link) -> bool:
    return all(str(value).lower() in _YES_OR_NO for value in cube.distinct(link.column or 0))


def _plan_of(composer: Composer, term: Term) -> Term | None:
    """If a term is in a column of variances, the same term in the budget."""
    cube = composer.places.cube_of(term)
    named = [link for link in term.of_kind("column") if cube.words(link.text) & {"variance", "var"}]
    budgets = frozenset(i for i in cube.measures if cube.is_named(cube.columns[i].name, "budget"))
    if not named or not budgets:
        return None
    return replace(
        term, links=(*term.dropping(*named).links, Link("column", "Budget", cube.position, budgets))
    )


def _counts_rows(composer: Composer, term: Term) -> bool:
    """ "What % of invoices are paid" could be by number or by value; "of customers" is by number."""
    if "by_count" in term.loose:
        return True
    cube = composer.places.cube_of(term)
    is_document = _is_only_its_noun(cube, term, composer.names.asked)
    if term.of_kind("column", "metric", "band", "row") and not (term.tests or is_document):
        return False
    is_source = "from" in composer.names.asked
    if is_source and not all(names_rows(cube, link) for link in term.of_kind("column")):
        return False  # "what % of sales came from invoices over 500"
    vocabulary = cube.vocabulary
    by_value = term.loose & (vocabulary.of_classes("measure", "outflow") | {"total"})
    by_value |= term.loose & _EARNED if is_source else set()
    fixed = {link.column for link in term.of_kind("value")}
    nouns = [
        link for link in term.of_kind("field") if link.column not in fixed and link.column not in cube.dates
    ]
    by_value -= {"buy", "bought"} if nouns else set()  # "what % of customers bought desks"
    is_noun = term.loose & vocabulary.of_classes("record", "document")
    is_noun |= vocabulary.of_class("record").intersection(link.text for link in term.of_kind("kind"))
    if "date" not in composer.names.asked:  # "invoices" has found only the "Invoice date"
        dates = (cube.words(link.text) for link in term.of_kind("field") if link.column in cube.dates)
        is_noun |= vocabulary.of_class("document") & composer.names.asked & frozenset[str]().union(*dates)
    is_scored = any(
        _is_flag(cube, link) and _SCORED.search(cube.columns[link.column or 0].name)
        for link in (*term.of_kind("value"), *term.without)
    )
    # "Of invoices" counts, where Invoice is a type of document; "of payments", in a category, need not.
    kinds = (
        link for link in term.of_kind("value") if cube.words(cube.columns[link.column or 0].name) & {"type"}
    )
    is_typed = len(term.of_kind("value")) + len(term.tests) > 1 and any(
        cube.has_class(link.text, "document") for link in kinds
    )
    if by_value or not (nouns or is_noun or is_typed or is_scored or is_document):
        return False
    composer.program.note("The share is by number of rows. For the share by value, name the amount.")
    return True


def _is_only_its_noun(cube: Cube, term: Term, asked: frozenset[str]) -> bool:
    """Whether "invoices" alone found the column "Invoice amount"."""
    named, documents = term.of_kind("column", "metric", "band", "row"), cube.vocabulary.of_class("document")
    if len(named) != 1 or named[0].kind != "column" or cube.itemised or not names_rows(cube, named[0]):
        return False
    words = cube.words(named[0].text)
    tested = (cube.words(link.text) for test in term.tests for each in terms(test) for link in each.links)
    is_by_value = asked.difference(*(each for each in tested if each != words)) & (
        words - documents | cube.vocabulary.of_class("measure") | {"dollar", "worth"}
    )
    return bool(words - documents and words & asked & documents - _SUMS_PAID) and not is_by_value


def _whole(composer: Composer, part: Expression, scope: Scope) -> Expression:
    if isinstance(part, Count):
        return Count(_whole(composer, part.of, scope))
    found = list(terms(part))
    if found and (isinstance(part, Reduce) or scope.row or scope.rows):
        return found[0]
    wholes = {_widened(composer, term) for term in found}
    if len({(frozenset(whole.links), whole.when) for whole in wholes}) != 1:
        raise Unclear("It is not clear what that is a share of. Write 'A as % of B'.")
    return wholes.pop()


def _is_share_of_time(asked: frozenset[str]) -> bool:
    return "in" in asked and asked.isdisjoint(("from", "on", "by", "for")) and not asked.isdisjoint(_AROSE)


def _whole_year(composer: Composer, term: Term, when: When) -> Term:
    """In "what % of rent fell in Q1", the whole is the same row over the table's one year."""
    whole = replace(term, when=None, loose=term.loose | {"sum"})
    place = composer.places.place(whole, Scope())
    if (clock := clock_for(place.cube, whole)) and len(place.rows) == 1 and clock.place == "columns":
        timeline, points = clock.timeline, clock.timeline.points()
        is_flow = nature(place.cube, place.rows[0], list(place.groups[0]), term) == "flow"
        is_part = when.kind in ("at", "span") and not any(period.to_date for period in when.periods)
        if is_flow and is_part and timeline.run(points[-1])[1] - timeline.run(points[0])[0] < 12:
            return whole
    raise Unclear("It is not clear what that is a share of. Write 'A as % of B'.")


def _widened(composer: Composer, term: Term) -> Term:
    """`term` without the one thing that narrows it."""
    cube = composer.places.cube_of(inputs(composer.names, term)[0])
    values = term.of_kind("value", "contains")
    total = replace(term, loose=term.loose | {"total"})
    if "overdue" in term.loose:
        return replace(total, loose=total.loose - {"overdue"})
    if term.of_kind("band") and term.without and not (term.tests or values):
        return total.dropping(*term.of_kind("band", "column"))  # what is left out is in neither figure
    if term.tests or term.calendar or (term.without and not values):
        return replace(total, tests=(), calendar="", without=() if not term.tests else term.without)
    if term.of_kind("band"):
        return total.dropping(*term.of_kind("band", "column"))
    if len(values) > 1 and (outcome := _outcome(cube, term)) and _is_flag(cube, outcome):
        return total.dropping(outcome)
    if len(values) > 1:
        raise Ambiguous(
            f"The share could be of everything, or of {quoted((v.text for v in values), 'or')}. "
            "Write 'A as % of B'."
        )
    if values:
        return total.dropping(*values)
    if term.when and term.of_kind("row") and _is_share_of_time(composer.names.asked):
        return _whole_year(composer, term, term.when)
    rows = (
        composer.places.place(term.dropping(*term.of_kind("metric")), Scope()).rows
        if term.of_kind("row", "section")
        else ()
    )
    if term.of_kind("row", "section") and rows != (cube.grand_total,):
        wide = total.dropping(*term.of_kind("row", "section"))
        parent = cube.footing.parent(rows[0]) if rows else None
        if cube.grand_total is None and parent is not None and cube.is_plain_total(parent):
            link = Link("row", cube.row_name(parent), cube.position, frozenset([parent]))
            return replace(wide, links=(*wide.links, link))
        return wide
    named = term.of_kind("column")
    if named and any(cube.columns[i].is_total for i in cube.measures) and not term.when:
        return total.dropping(*named)
    if term.when and (
        (cube.grand_total is not None and cube.time.row_periods)
        or not cube.time.column_periods
        or any(c.is_total for c in cube.columns)
    ):
        return replace(total, when=None)
    raise Unclear("It is not clear what that is a share of. Write 'A as % of B'.")
