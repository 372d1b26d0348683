"""A named metric to the arithmetic that defines it, under the coordinates of the term that names it."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.lexicon.formulas import Formula
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.lexicon.vocabulary import name_stem
from pot_engine.planner.builtin.links.linking import link_words
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.query import (
    Apply,
    Arithmetic,
    Count,
    Expression,
    Number,
    Term,
    Test,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear

if TYPE_CHECKING:
    pass


class _Missing(Unclear):
    """The table lacks an input of a formula. The message is the input's name."""


def expand(names: Names, term: Term) -> Expression:
    """`term`, with its metric replaced by the first formula whose inputs the table has."""
    return _expand(names, term, ())[0]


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
        text = f" {formula.op} ".join(show(arg, formula.op in "*/") for arg in formula.args)
        return f"({text})" if is_inner else text

    return show(_expand(names, term, ())[1])


def _expand(names: Names, term: Term, within: tuple[str, ...]) -> tuple[Expression, Formula]:
    link = term.of_kind("metric")[0]
    key, rest = str(link.values[0]), term.dropping(link)
    missing: list[str] = []
    for formula in names.vocabulary.metrics[key].formulas if key not in within else ():
        try:
            return _fill(names, formula, rest, (*within, key)), formula
        except _Missing as lack:
            missing.append(str(lack))
    if within:
        raise _Missing(link.text)
    names.failed_metrics.add(link)
    under = f" for {', '.join(other.text for other in rest.links)}" if rest.links else ""
    raise Unclear(
        f"The table has no '{link.text}', and no '{missing[0]}'{under} to work it out from. "
        "Select a range that has it, or spell out the calculation."
    )


def _fill(names: Names, formula: Formula, rest: Term, within: tuple[str, ...]) -> Expression:
    if formula.op == "number":
        return Number(Amount(Decimal(formula.text)))
    if formula.op == "name":
        return _input(names, formula.text, rest, within)
    first, *others = (_fill(names, argument, rest, within) for argument in formula.args)
    if others:
        return (
            Test(formula.op, first, others[0])
            if formula.is_test
            else Arithmetic(formula.op, first, others[0])
        )
    return Count(first) if formula.op == "count" else Apply(formula.op, first)


def _input(names: Names, text: str, rest: Term, within: tuple[str, ...]) -> Term:
    tokens = [token for token in names.vocabulary.tokens(text) if name_stem(token)]
    every = {"all"} & {tokens[0].word}
    try:
        cover = link_words(names, tokens[len(every) :], rest.links, strict=True)
    except Ambiguous:
        raise
    except Unclear:
        raise _Missing(text) from None
    term = replace(rest, links=rest.links + cover.links, loose=rest.loose - {"total", "all"} | every)
    if any(link.kind == "kind" for link in cover.links) or (len(cover.links) > 1 and term.of_kind("metric")):
        raise _Missing(text)
    if term.of_kind("metric"):
        _expand(names, term, within)
    return term
