"""A pay rise or a price rise, and what it costs, put as the what-if "pay, if the rate rises 3%"."""

from __future__ import annotations

import re

from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, stem_of
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube

_RISE = frozenset(("raise", "rise", "increase", "hike", "award", "uplift", "bump", "merit", "cola", "more"))
_OF_PAY = frozenset(("pay", "salary", "wage", "merit", "cola", "across", "board"))
_EFFECT = frozenset(("cost", "extra", "additional", "incremental", "add", "added", "impact", "effect"))
_IDLE = frozenset(("new", "give", "giving", "gave", "get", "got", "receive", "bill", "total", "only"))
_EVERYONE = frozenset(("staff", "employee", "people"))
_JOINING = (*WEAK, "if", "after", "all", "sum", "higher")
# The columns that a raise is given on, and those that show its result. The likeliest come first.
_RATE = r"hourly|rate ?(?:/|per) ?h|^(?:pay |base )?rate\b"
_BASE = r"^(?!.*(?:hours|hrs|%))(?:.*\b(?:basic|base|salary)\b)"
_GROSS = r"\bgross\b|^total (?:pay|earnings|wages)"
_PRICE = r"\bprice\b"
_SALES = r"\b(?:sales|revenue)\b"


def read_raise(sentence: Sentence, names: Names) -> None:
    """Leaves the sentence as it is unless it gives one rise, on a ledger that has a column to put it on."""
    cubes, items = list(names.cubes.values()), sentence.items
    numbers = [at for at, item in enumerate(items) if item.role == "number" and item.amount]
    if len(cubes) != 1 or cubes[0].itemised or len(numbers) != 1 or sentence.has("which", "count", "who"):
        return
    cube, at = cubes[0], numbers[0]
    amount = items[at].amount
    end = at + 1
    while end < len(items) and (
        stem_of(items[end]) in {*_RISE, *_OF_PAY, "hour", "price"} or items[end].role in ("divide", "per")
    ):
        end += 1
    said = {stem_of(item) for item in items[at + 1 : end]}
    if not amount or not said & _RISE or amount.percent == ("hour" in said):
        return
    if amount.percent and said & _RISE == {"more"}:  # "10% more staff"
        return
    is_price = "price" in said
    base = _column(cube, _PRICE) if is_price else _column(cube, _RATE)
    base = base or (_column(cube, _BASE, _GROSS) if amount.percent and not is_price else None)
    if base is None:
        return
    about = " ".join([base.text, *cube.titles])
    is_yearly = re.search(r"annual|year|p\.?a\b", base.text, re.I) or (
        "salary" in base.text.lower() and not re.search(r"month|week|pay (?:run|period)|payroll", about, re.I)
    )
    if (
        sentence.has("yearly", "annualized")
        and not is_yearly
        and re.search(r"month|week|period", about, re.I)
    ):
        raise Ambiguous(f"'{base.text}' is not for a whole year. Ask for the cost in the table's own period.")
    around = _without_overtime([*items[:at], *items[end:]])
    is_effect = any(stem_of(item) in _EFFECT or item.role == "higher" for item in around)
    words = [
        item
        for item in around
        if item.role not in _JOINING
        and stem_of(item) not in _EFFECT | _IDLE | (_EVERYONE - names.label_words)
        and not (item.role == "yearly" and is_yearly)
    ]
    measure = [item for item in words if _names_figure(item, names)]
    rows = [item for item in words if item not in measure]
    if any(item.role not in ("word", "link", "not") for item in rows) or _has_own_cost(around, names):
        return
    result = _column(cube, _SALES if is_price else _GROSS)
    is_named = {stem_of(item) for item in measure} - {"pay", "payroll", "wage"}
    if not is_named and not (result or re.search(_BASE, base.text, re.I)):
        return
    joint = sentence.find("if", "with", "after")
    if not is_effect and (joint is None or joint > at):
        return
    # In "Sales pay after a 3% raise" the new total is that of those rows, and not everyone's.
    own = [] if is_effect else [item for item in items[:joint] if item in rows]
    rows = [item for item in rows if item not in own]
    figure = [*own, *(measure if is_named else [Item("link", (), link=result or base)])]
    asks = [Item("how_much", ()), Item("rise", ())] if is_effect else []
    sentence.items = [
        *asks,
        *figure,
        Item("if", ()),
        Item("link", (), link=base),
        Item("in", ()),
        *rows,
        Item("rise", ()),
        items[at],
    ]


def _column(cube: Cube, *patterns: str) -> Link | None:
    for pattern in patterns:
        found = [i for i in cube.measures if re.search(pattern, cube.columns[i].name, re.I)]
        if found := [i for i in found if not cube.columns[i].unit.style]:
            link = Link("column", cube.columns[found[0]].name, cube.position, frozenset(found))
            return link if len(found) == 1 else None
    return None


def _without_overtime(items: list[Item]) -> list[Item]:
    """Overtime moves with the hourly rate anyway."""
    for at in range(len(items) - 1):
        if {stem_of(item) for item in items[at : at + 2]} in (
            {"overtime", w} for w in ("including", "included")
        ):
            return [*items[:at], *items[at + 2 :]]
    return items


def _names_figure(item: Item, names: Names) -> bool:
    if item.link:
        return item.link.kind == "column"
    kinds = {name.link.kind for name in names.labels(stem_of(item))}
    is_pay = stem_of(item) in ("pay", "payroll", "wage")
    return item.role == "word" and "value" not in kinds and ("column" in kinds or is_pay)


def _has_own_cost(items: list[Item], names: Names) -> bool:
    """Whether "cost" may be a column, as in "total cost after a 3% raise", and not what the rise costs."""
    is_column = any(name.link.kind == "column" for name in names.labels("cost"))
    return is_column and any(
        stem_of(item) == "cost" and at and stem_of(items[at - 1]) in ("total", "employer", "new")
        for at, item in enumerate(items)
    )
