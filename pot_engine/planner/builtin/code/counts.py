"""What "how many" counts: rows, the different values of a field, or units in a column."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code import columns, segments
from pot_engine.planner.builtin.code.places import Place, Scope
from pot_engine.planner.builtin.code.program import Code
from pot_engine.planner.builtin.code.selection import Step, value_step
from pot_engine.planner.builtin.lexicon.tokens import ZERO
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import Axis, Count, Number, Series, Term, Test, terms
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.planner.builtin.tables.cube import Cube, is_running_balance
from pot_engine.planner.builtin.tables.timeline import When

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer

_PEOPLE = re.compile(r"\b(?:emp|employee|staff|people|person|head|headcount)s?\b", re.I)
_ROLE = re.compile(r"\b(?:grade|role|title|position|level|rank)\b", re.I)
_PERSON = re.compile(
    r"(?:employee|staff|consultant|worker|person|timekeeper|fee earner)(?: name)?|name", re.I
)
_PAY = re.compile(r"salary|wage|\bpay\b|hourly|\bhire|job title", re.I)
_WHOLE = frozenset({"total", "all", "sum", "each"})
# The loose words of a term that counts the people on a roster.
HEADS = frozenset({"row", "headcount"})
_GONE = re.compile(r"leaver|left|terminated|termed|resigned|exited|separated|former|retired", re.I)
_WHAT_TO_COUNT = "It is not clear what to count. Name a column, as in 'how many vendors'."


def count(composer: Composer, node: Count, scope: Scope) -> Code:
    term = node.of
    if not isinstance(term, Term) or not composer.names.cubes:
        raise Unclear(_WHAT_TO_COUNT)
    cube = composer.places.cube_of(term)
    if term.of_kind("kind") and len(term.links) == 1 and (section := segments.revenue_section(cube)):
        term = replace(term, links=(*term.links, section))
    term = replace(term, links=tuple(_as_status(cube, link) for link in term.links))
    if _is_tabulated(cube, term):
        return composer.code(term.dropping(*term.of_kind("field")), scope)
    term = _in_buckets(cube, term)
    tested = {link for test in term.tests for each in terms(test) for link in each.links}
    if any(link not in tested for link in term.of_kind("column", "metric", "band", "row", "figure")):
        if term.of_kind("kind") and term.of_kind("row") and "total" in term.loose:
            return _parts(composer, term, scope)
        sides = set(columns.two_sides(cube, cube.measures) or ())
        is_side = any(link.members <= sides for link in term.of_kind("column"))
        named = term.of_kind("column", "metric", "band")
        is_document = not cube.itemised and all(names_rows(cube, link) for link in named)
        if not is_side and not is_document:
            return _figure(composer, term, scope)
    return _rows(composer, term, scope)


def on_roster(composer: Composer, term: Term) -> Term:
    """On a list with a row for each employee, "staff" are the rows, and "headcount" is their number."""
    heads = [link for link in term.of_kind("metric") if link.text in ("headcount", "employees")]
    if not heads or not (cube := composer.places.cube_of(term)).once(_is_roster):
        return term
    tests = (replace(t, left=t.left.dropping(*heads)) if isinstance(t.left, Term) else t for t in term.tests)
    rest = replace(term.dropping(*heads), tests=tuple(tests))
    if rest.of_kind("column"):
        return rest if heads[0].text == "employees" else term
    # Those employed in a year are not those who joined in it.
    is_dated = term.when and not any(link.column in cube.dates for link in term.of_kind("field"))
    is_other = rest.of_kind("metric", "band", "row", "figure") or (term.loose - _WHOLE and not term.tests)
    return term if is_dated or is_other else replace(rest, loose=term.loose | HEADS)


def _is_roster(cube: Cube) -> bool:
    headings = " ".join(column.name for column in cube.columns)
    is_named = any(cube.columns[i].name.lower() == "name" and cube.is_key(i) for i in cube.fields)
    return is_named and bool(_PAY.search(headings)) and not re.search(r"\bfte\b|head", headings, re.I)


def _is_tabulated(cube: Cube, term: Term) -> bool:
    """In a report of FTE by quarter, "how many FTE across all sites" is a figure, and no count of sites."""
    said = term.loose & {"fte", "headcount", "unit", "hour"}
    if not said or term.tests or not cube.time.column_periods:
        return False
    is_whole = "all" in term.loose or not term.of_kind("field")
    return is_whole and any(said & cube.words(title) for title in cube.titles)


def _in_buckets(cube: Cube, term: Term) -> Term:
    """To count by a bucket is to count the rows that have something in it."""
    tested = {link for test in term.tests for each in terms(test) for link in each.links}
    buckets = [
        link
        for link in term.of_kind("band", "column")
        if link not in tested and link.members <= set(columns.ageing(cube) if cube.buckets else ())
    ]
    if not buckets or term.of_kind("row"):
        return term
    return replace(
        term.dropping(*buckets), tests=(*term.tests, Test(">", Term(tuple(buckets)), Number(ZERO)))
    )


def _as_status(cube: Cube, link: Link) -> Link:
    """In "how many paid claims", "paid" is a status, though a column of amounts has that name too."""
    for index in _statuses(cube) if link.kind == "column" else ():
        for value in cube.distinct(index)[:10]:
            if str(value).casefold() == link.text.casefold():
                return Link("value", str(value), cube.position, column=index, values=(value,))
    return link


def _statuses(cube: Cube) -> list[int]:
    return [index for index in cube.fields if "status" in cube.words(cube.columns[index].name)]


def names_rows(cube: Cube, link: Link) -> bool:
    """Whether a column was found only by the noun for a row, as "Invoice amount" is by "invoices"."""
    words, documents = cube.words(link.text), cube.vocabulary.of_class("document")
    data = [cube.columns[index] for index in link.members]
    is_money = bool(data) and all(column.unit.currency for column in data)
    is_tally = link.text.lower().endswith("s") and all(
        value == int(value) for index in link.members for value in cube.sample(index)
    )
    if words <= documents:
        return is_money or not (data and is_tally)
    if not is_money:
        return words - {"value", "amount"} == _row_noun(cube)
    is_full = all(column.values[row] for column in data for row in cube.body[:500])
    return bool(words & _row_noun(cube) or (words & documents and is_full))


def _parts(composer: Composer, term: Term, scope: Scope) -> Code:
    """ "How many categories make up total expenses"."""
    kinds = term.of_kind("kind")
    figures = composer.code(Series(term.dropping(*kinds), Axis(kinds[0])), scope)
    return Code(f"len({figures.text})", f"the number of rows that make up {term.of_kind('row')[0].text}")


def _figure(composer: Composer, term: Term, scope: Scope) -> Code:
    """The table holds the count already, as in "how many units"."""
    cube, code = composer.places.cube_of(term), composer.code(term, scope)
    units, named = columns.quantities(cube), term.of_kind("column")
    is_sales = any(
        cube.is_named(link.text, "revenue") or cube.words(link.text) & {"total", "amount"} for link in named
    )
    if (code.unit.currency or is_sales) and units and term.of_kind("value", "row") and named:
        quantity = Link("column", "units", cube.position, frozenset(units))
        return composer.code(replace(term, links=(*term.dropping(*named).links, quantity)), scope)
    if (code.unit.currency or code.is_mixed) and not cube.itemised:
        raise Unclear(
            f"'How many' counts rows, but '{code.label}' is money. Ask 'how much', or name what to count."
        )
    return code


def _rows(composer: Composer, term: Term, scope: Scope) -> Code:
    place = composer.places.place(
        replace(term.dropping(*term.of_kind("metric")), loose=term.loose | {"each"}), scope
    )
    cube, vocabulary = place.cube, place.cube.vocabulary
    fixed = {link.column for link in term.of_kind("value", "contains")}.union(cube.dates)
    named = (
        link for link in term.of_kind("field") if not columns.is_only_a_sort(cube, link, composer.names.asked)
    )
    fields = [link.column or 0 for link in named if link.column not in fixed]
    fields = [column for column in fields if not cube.is_key(column)] or fields[:1]
    nouns = term.loose.union(*(cube.words(link.text) for link in term.links))
    is_record = nouns & (
        vocabulary.of_class("record")
        | vocabulary.of_class("document")
        | _row_noun(cube) - {"sku", "item", "product", "part"}
    )
    is_tested = term.tests or any(link.column in _statuses(cube) for link in term.of_kind("value"))
    if (units := columns.quantities(cube)) and not fields and not is_record and not is_tested:
        name, goods = cube.columns[units[0]].name, (link.column or 0 for link in term.of_kind("value"))
        if term.loose & {"buy", "bought"} and any(
            cube.has_class(cube.columns[i].name, "goods") for i in goods
        ):
            quantity = Link("column", name, cube.position, frozenset(units))
            return composer.code(replace(term, links=(*term.links, quantity), loose=frozenset()), scope)
        raise Ambiguous(
            f"'How many' could count rows or add up '{name}'. Ask for 'number of rows' or 'total {name}'."
        )
    place = _still_employed(composer, composer.places.owing(_on_its_side(composer, term, place)), scope)
    is_mixed = cube.itemised and not place.steps and not cube.is_uniform(cube.body)
    is_across = not is_record and bool(term.of_kind("kind")) and _runs_down_in_time(cube)
    if place.rows or len(fields) > 1 or is_mixed or is_across:
        raise Unclear(_WHAT_TO_COUNT)
    is_one = any(len(link.values) == 1 and cube.is_key(link.column or 0) for link in term.of_kind("value"))
    if is_one and not (is_record or is_tested or fields) and "many" in composer.names.asked:
        raise Unclear(_WHAT_TO_COUNT)  # the row is there once, so the question is about a figure in it
    if not (is_record or fields) and (person := _whose_role(cube, term)):
        raise Ambiguous(f"One {person} has several rows. Ask for the number of rows, or count by '{person}'.")
    if term.of_kind("kind") and not fields and not cube.itemised and not is_record:
        raise Unclear(
            f"The table has no column for '{term.of_kind('kind')[0].text}'. Name the column to count."
        )
    view = composer.views.view(place, scope)
    where = f" where {view.label}" if view.label else ""
    said_rows = (nouns & {"line", "row"}).difference(*(cube.words(cube.columns[i].name) for i in fields))
    labels = [cube.table.labels[row] for row in columns.matching(cube, term)] if cube.itemised else []
    if cube.time.row_periods and term.of_kind("kind") and len(set(labels)) < len(labels):
        # A statement that is repeated for each date has each line once.
        code = Code(f"len({{row.label for row in {view.text}}})", f"the number of different rows{where}")
    elif fields and not cube.is_key(fields[0]) and not said_rows:
        name = cube.columns[fields[0]].name
        code = Code(f"{view.text}.count_distinct({name!r})", f"the number of different {name} values{where}")
    else:
        code = Code(f"{view.text}.count()", f"the number of rows{where}")
    return replace(code, is_local=view.is_local)


def _whose_role(cube: Cube, term: Term) -> str:
    """The column of people, where "how many managers" would count each of their time entries."""
    if not any(_ROLE.search(cube.columns[link.column or 0].name) for link in term.of_kind("value")):
        return ""
    people = [index for index in cube.fields if _PERSON.fullmatch(cube.columns[index].name)]
    is_repeated = people and all(2 * len(cube.distinct(index)) < len(cube.body) for index in people)
    return cube.columns[people[0]].name if is_repeated else ""


def _runs_down_in_time(cube: Cube) -> bool:
    """Whether each row is a period, so that any projects or sites are the columns."""
    label = cube.table.label_column
    heading = cube.words(cube.columns[label].name) if cube.itemised and label is not None else frozenset()
    return len(heading) == 1 and heading <= {"year", "quarter", "month", "week", "period"}


def _on_its_side(composer: Composer, term: Term, place: Place) -> Place:
    """Only the payments, or only the receipts, if the term says which. Never a balance brought forward."""
    cube = place.cube
    sides, way = columns.two_sides(cube, cube.measures), columns.direction(cube, term)
    if sides and (way or term.of_kind("column")) and not term.tests:
        name = cube.columns[composer.places.column(place, place.groups[0])].name
        return replace(place, steps=(*place.steps, Step(f".where({name!r}, '>', 0)", f"{name} > 0")))
    if way and cube.measures:
        return composer.views.directed(place, composer.places.column(place, place.groups[0]))[0]
    balances = [index for index in cube.measures if is_running_balance(cube, index)]
    moves = [cube.columns[index] for index in sides or cube.measures if index not in balances]
    has_balance = any("balance" in cube.words(cube.columns[index].name) for index in cube.measures)
    is_account = (balances or (sides and has_balance)) and cube.body and not cube.itemised
    if is_account and moves and not any(column.values[cube.body[0]] for column in moves):
        test = " or ".join(f"row.get({column.name!r})" for column in moves)
        return replace(place, steps=(*place.steps, Step(f".filter(lambda row: {test})", "money moved")))
    return place


def _still_employed(composer: Composer, place: Place, scope: Scope) -> Place:
    """A count of people is of those who have not left, unless it is about a date or about them."""
    cube, term = place.cube, place.term
    named = [link.column for link in (*term.links, *term.without)]
    is_dated = term.when not in (None, When("last")) or any(column in cube.dates for column in named)
    nouns = " ".join([*term.loose, *(link.text for link in term.of_kind("field"))])
    if is_dated or "all" in term.loose or not _PEOPLE.search(nouns):
        return place
    for index in _statuses(cube):
        gone = tuple(value for value in cube.distinct(index)[:10] if _GONE.fullmatch(str(value)))
        if gone and index not in named and index not in scope.grouped:
            link = Link("value", " or ".join(map(str, gone)), cube.position, column=index, values=gone)
            composer.program.note(f"People marked '{link.text}' are not counted. Add 'all' to count them.")
            return replace(place, steps=(*place.steps, value_step(cube, link, negated=True)))
    return place


def _row_noun(cube: Cube) -> frozenset[str]:
    """What each row is one of, by the column that numbers them: "PO" for "PO #"."""
    codes, documents = (cube.vocabulary.of_class(name) for name in ("code_column", "document"))
    names = (cube.words(cube.columns[index].name) for index in cube.fields[:2] if cube.is_key(index))
    found = (words - codes for words in names if words & codes or words <= documents)
    return next(filter(None, found), frozenset("?"))
