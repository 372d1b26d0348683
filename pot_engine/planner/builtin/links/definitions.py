"""A named metric to the arithmetic that defines it, under the coordinates of the term that names it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import reduce

from pot_engine.planner.builtin.lexicon.formulas import Formula, parse_formula
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.inputs import find_input, only_short_table, remembered, unasked_names
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.sheet_formulas import sheet_formulas
from pot_engine.planner.builtin.query import (
    Apply,
    Arithmetic,
    Count,
    Expression,
    Number,
    Term,
    Test,
    map_terms,
    terms,
)
from pot_engine.planner.builtin.refusals import Unclear
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Value

# The arithmetic, and the formula as the notes give it.
_Filled = tuple[Expression, Formula]
# After its key, a metric's link may ask for balances to be averaged, and may give the days in a year.
AVERAGED = "averaged"
_OWED = ("debt", "leases", "short term debt", "long term debt")


class _Missing(Unclear):
    """The table lacks an input of a formula. The message is the input's name."""


@dataclass(frozen=True)
class _Stated(Link):
    """A metric with a formula of the question's own. `given` are the inputs that the question supplies."""

    formula: Formula | None = None
    given: tuple[tuple[str, Expression], ...] = ()


def stated(key: str, formula: str, given: Mapping[str, Expression], name: str = "") -> Link:
    """The metric `key`, worked out by `formula` for this question only."""
    return _Stated(
        "metric", name or key, values=(key,), formula=parse_formula(formula), given=(*given.items(),)
    )


def expand(names: Names, term: Term) -> Expression:
    """`term`, with its metric replaced by the first formula whose inputs the table has."""
    return _defined(names, term)[0]


def inputs(names: Names, term: Term) -> list[Term]:
    """The terms that a term reads in the end: itself, unless it names a metric."""
    if not term.of_kind("metric"):
        return [term]
    return [leaf for each in terms(expand(names, term)) for leaf in inputs(names, each)]


def definition(names: Names, term: Term) -> str:
    def show(formula: Formula, is_inner: bool = False) -> str:
        if not formula.args:
            return formula.text
        if len(formula.args) == 1:
            inner = show(formula.args[0], is_inner and formula.op in ("abs", "percent"))
            forms = {"days": "{} × days", "prior": "prior {}", "count": "a count of {}"}
            return forms.get(formula.op, "{}").format(inner)
        left, right = formula.args
        text = f"{show(left, formula.op in '*/')} {formula.op} {show(right, formula.op in '*/-')}"
        return f"({text})" if is_inner else text

    return show(_defined(names, term)[1])


def _defined(names: Names, term: Term) -> _Filled:
    link = term.links[0]
    cube = only_short_table(names) if len(link.values) == 1 and term == Term((link,)) else None
    if cube and (kept := cube.once(_unqualified, link)):
        return kept
    memo = remembered(names, "definitions")
    if term not in memo:
        memo[term] = _worked_out(names, term)
    filled: _Filled = memo[term]
    return filled


def _unqualified(cube: Cube, link: Link) -> _Filled | None:
    with suppress(_Missing):
        return _expand(cube.once(unasked_names), link, Term(), ())
    return None


def _worked_out(names: Names, term: Term) -> _Filled:
    link = term.of_kind("metric")[0]
    rest = term.dropping(link)
    try:
        expression, formula = _expand(names, link, rest, ())
        return _leaving_out(names, expression), formula
    except _Missing as lack:
        missing = str(lack)
    # In "yield on purchase price" and "quota attainment", the other name is one of the formula's own inputs.
    for named in rest.of_kind("row", "column", "figure"):
        with suppress(_Missing):
            return _expand(names, link, rest.dropping(named), (), named)
    names.failed_metrics.add(link)
    under = f" for {', '.join(other.text for other in rest.links)}" if rest.links else ""
    source = "" if missing in link.text else f", and no '{missing}'{under} to work it out from"
    raise Unclear(
        f"The table has no '{link.text}'{source or under}. "
        "Select a range that has it, or spell out the calculation."
    )


def _expand(
    names: Names, link: Link, rest: Term, within: tuple[str, ...], using: Link | None = None
) -> _Filled:
    """By the first formula that the table can fill. With `using`, it must be one that reads that figure."""
    key = str(link.values[0])
    if isinstance(link, _Stated) and link.formula:
        return _fill(names, link.formula, rest, (link.text,), dict(link.given))
    missing: list[str] = []
    own = [formula for cube in names.cubes.values() for formula in cube.once(sheet_formulas).get(key, ())]
    for formula in (own or names.vocabulary.metrics[key].formulas) if key not in within else ():
        based = _on_basis(formula, link.values[1:])
        if any(isinstance(each, str) and each not in based.names() for each in link.values[1:]):
            continue  # it would use the closing balance
        try:
            filled = _fill(names, based, rest, (*within, key))
        except _Missing as lack:
            missing.append(str(lack))
        else:
            if using is None or _reads(filled[0], using):
                return filled
    raise _Missing(next((name for name in missing if name != key), link.text))


def _on_basis(formula: Formula, basis: Sequence[Value]) -> Formula:
    """`formula` with the balances that `basis` names averaged, and with its number of days in a year."""
    if not basis:
        return formula
    if formula.op == "name":
        averaged = f"{AVERAGED} {formula.text.removeprefix('all ')}"
        return replace(formula, text=averaged) if averaged in basis else formula
    formula = replace(formula, args=tuple(_on_basis(each, basis) for each in formula.args))
    for days in (each for each in basis if isinstance(each, Decimal) and formula.op == "days"):
        year, usual = (Formula("number", text=str(each)) for each in (days, 365))
        return Formula("days", (Formula("/", (Formula("*", (formula.args[0], year)), usual)),))
    return formula


def _leaving_out(names: Names, expression: Expression) -> Expression:
    """In a margin "excluding restructuring", the row comes out of the profit and not the revenue."""

    def has(term: Term, left_out: Link) -> bool:
        rows = term.of_kind("row")
        if not rows or left_out.kind != "row" or left_out.table != rows[0].table:
            return True
        footing = names.cubes[left_out.table or 0].footing
        return any(footing.weight(total, row) for total in rows[0].members for row in left_out.members)

    def narrowed(term: Term) -> Term:
        kept = (x for x in term.without if has(term, x) or not any(has(t, x) for t in terms(expression)))
        return replace(term, without=tuple(kept)) if term.without else term

    return map_terms(expression, narrowed)


def _reads(expression: Expression, named: Link) -> bool:
    links = (link for term in terms(expression) for link in term.of_kind(named.kind))
    return any(link.table == named.table and link.members <= named.members for link in links)


def _under(rest: Term, own: Term) -> Term:
    """A given input has the metric's coordinates. With `all` it has only its period, as a whole does."""
    if own.of_kind("figure"):
        return own
    return replace(rest, links=own.links + rest.links * ("all" not in own.loose), loose=own.loose)


def _fill(
    names: Names,
    formula: Formula,
    rest: Term,
    within: tuple[str, ...],
    given: dict[str, Expression] | None = None,
) -> _Filled:
    if given and formula.op == "name" and formula.text in given:
        own = given[formula.text]
        shown = replace(formula, text=f"'{own.links[0].text}'") if isinstance(own, Term) else formula
        return map_terms(own, lambda term: _under(rest, term)), shown
    if formula.op == "number":
        return Number(Amount(Decimal(formula.text))), formula
    if formula.op == "name":
        return _input(names, formula.text, rest, within)
    if formula.op == "count" and (counted := formula.args[0].text):
        rows = rest if counted == "rows" else _input(names, counted, rest, within, is_counted=True)[0]
        if not isinstance(rows, Term) or rows.of_kind("metric", "row", "column", "figure"):
            raise _Missing(counted)
        return Count(replace(rows, loose=rows.loose | {"row"}) if counted == "rows" else rows), formula
    filled = [_fill(names, argument, rest, within, given) for argument in formula.args]
    shown = replace(formula, args=tuple(each for _, each in filled))
    first, *others = (expression for expression, _ in filled)
    if others:
        return (Test if formula.is_test else Arithmetic)(formula.op, first, others[0]), shown
    return Count(first) if formula.op == "count" else Apply(formula.op, first), shown


def _input(names: Names, text: str, rest: Term, within: tuple[str, ...], is_counted: bool = False) -> _Filled:
    name = text.removeprefix("all ")
    loose = rest.loose - {"total", "all"} | ({"all"} if name != text else set())
    for found in find_input(names, name, rest.links, is_counted, is_asked=name == within[-1]):
        parts = [replace(rest, links=rest.links + links, loose=loose) for links in found]
        try:
            for link in parts[0].of_kind("metric"):
                _expand(names, link, rest, within)
        except _Missing:
            continue
        total, *others = (_by_size(names, part) if name in _OWED else part for part in parts)
        for part in others:
            total = Arithmetic("+", total, part)
        if not others and name != within[-1]:
            return total, Formula("name", text=name)
        labels = [Formula("name", text=f"'{links[0].text}'") for links in found]
        return total, reduce(lambda left, right: Formula("+", (left, right)), labels)
    raise _Missing(name)


def _by_size(names: Names, owed: Term) -> Expression:
    """A balance sheet may show what is owed as negative."""
    for link in owed.of_kind("row"):
        cube = names.cubes[link.table or 0]
        cells = (cube.columns[index].values[row] for index in cube.measures for row in link.members)
        if any(isinstance(cell, Decimal) and cell < 0 for cell in cells):
            return Apply("abs", owed)
    return owed
