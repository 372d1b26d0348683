"""Which end of a ranking "best" and "worst" mean."""

from __future__ import annotations

from pot_engine.planner.builtin.code.columns import is_deduction
from pot_engine.planner.builtin.grammar.axes import Ranking
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.query import Arithmetic, Expression, Term, terms
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube

_WHICH_WAY = "It is not clear whether more is better here. Ask for the largest or the smallest."


def _is_under_costs(cube: Cube, row: int) -> bool:
    parent = cube.footing.parent(row)
    rows = (row, parent) if parent is not None and cube.is_plain_total(parent) else (row,)
    is_income = cube.has_class(cube.table.labels[row], "income")
    return not is_income and any(cube.is_cost(each, index) for each in rows for index in cube.measures[:1])


def _is_charge(term: Term, names: Names) -> bool:
    """Whether a term is an overdue bucket, a deduction, or a line among the costs whatever it is called."""
    for link in term.of_kind("row", "band") if not term.of_kind("metric") else ():
        cube, at = names.cubes[link.table or 0], min(link.members)
        if at in cube.buckets if link.kind == "band" else _is_under_costs(cube, at):
            return True
    columns = term.of_kind("column") if not term.of_kind("metric") else []
    return any(names.cubes[link.table or 0].once(is_deduction, min(link.members)) for link in columns)


def direction_of(measure: Expression, ranking: Ranking, names: Names) -> int:
    """ "Best" and "worst" are the largest and smallest only of something that one wants more of."""
    if ranking.direction and not ranking.is_best:
        return ranking.direction
    vocabulary = names.vocabulary
    first = next(terms(measure), Term())
    texts = [link.text for link in first.of_kind("row", "section", "column", "metric")]
    words = first.loose.union(*map(vocabulary.stems, texts))
    is_gap = isinstance(measure, Arithmetic) and measure.op in ("-", "over", "above")
    is_cost = bool(words & vocabulary.of_class("cost")) and not any(
        link.kind == "metric" and not words & {"churn", "cost", "expense", "overhead", "discount"}
        for link in first.links
    )
    is_profit = words & {"profit", "ebit", "ebitda", "earning", "before", "after", "yield", "markup", "gain"}
    is_profit |= words & {"return", "margin"} if first.of_kind("metric") else set()
    is_cost = (
        is_cost or bool(words & vocabulary.of_class("unwanted")) or _is_charge(first, names)
    ) and not is_profit
    is_two_sided = words & vocabulary.of_class("two_sided") or words >= {"interest", "rate"}
    if is_two_sided and not (is_cost or words & (vocabulary.of_class("income") | {"credit", "deposit"})):
        raise Ambiguous(_WHICH_WAY)
    headings = (column.name for cube in names.cubes.values() for column in cube.columns)
    is_owed = any(cube.buckets for cube in names.cubes.values()) or "overdue" in " ".join(headings).lower()
    if is_owed and not (texts or is_cost):
        raise Ambiguous(_WHICH_WAY)
    is_overrun = is_gap and not words & vocabulary.of_class("income")
    if (
        is_overrun
        and not is_cost
        and not any(c.has_class(" ".join(c.titles), "cost") for c in names.cubes.values())
    ):
        raise Ambiguous(_WHICH_WAY)
    return -1 if (is_cost or is_overrun) == ranking.is_best else 1
