"""Phrases that only a certain kind of table gives a meaning to.

"6000 to 6999" is some accounts of a ledger, "payment 12" a row of a schedule, and "total return" the growth
of an indexed series.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from pot_engine.planner.builtin.grammar.sentence import stem_of
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.timeline import When
from pot_engine.runtime.data import Period


def read_code_range(items: list[Item], names: Names) -> list[Item]:
    """ "Accounts 6000 to 6999" is each code in that range. Without the noun, the first must be a code."""
    for at in range(len(items) - 2):
        start = at - (at > 0 and items[at - 1].role in ("from", "between"))
        low, joint, high = items[at : at + 3]
        joins = joint.role in ("to", "minus") or (joint.role == "and" and items[start].role == "between")
        if not (joins and low.text.isdigit() and high.text.isdigit() and int(low.text) < int(high.text)):
            continue
        nouns = names.by_stem.get(stem_of(items[start - 1]), ()) if start else ()
        found = [(name.link, start - 1) for name in nouns if name.link.kind == "field"]
        if len(low.text) == len(high.text) > 3 and items[start].role != "between":
            found += [(n.link, start) for n in names.by_stem.get(low.text, ()) if n.link.kind == "value"]
        for field, first in found:
            codes = names.cubes[field.table or 0].distinct(field.column or 0)
            inside = tuple(
                c for c in codes if str(c).isdigit() and int(low.text) <= int(str(c)) <= int(high.text)
            )
            if inside:
                link = replace(field, kind="value", text=f"{low.text} to {high.text}", values=inside)
                return [*items[:first], Item("link", (), link=link), *items[at + 3 :]]
    return items


def read_instalment(items: list[Item], names: Names) -> list[Item]:
    """In a schedule whose rows are numbered, "after payment 12" and "in month 12" name row 12."""
    for cube in (cube for cube in names.cubes.values() if len(cube.table) > 2):
        numbered = [i for i in cube.fields if [str(v) for v in cube.columns[i].values[:3]] == ["1", "2", "3"]]
        said = _without_number_sign(items) if numbered else []
        for at, (noun, number) in enumerate(pairwise(said)):
            is_step = noun.role in ("month", "period") or noun.text.lower() in (
                "payment",
                "instalment",
                "installment",
            )
            values = tuple(value for value in cube.distinct(numbered[0]) if str(value) == number.text)
            if not is_step or not values:
                continue
            is_after = at > 0 and said[at - 1].role == "after"
            if is_after and not any(token.stem == "balance" for item in items for token in item.tokens):
                return items
            link = Link("value", number.text, cube.position, column=numbered[0], values=values)
            return [*said[: at - is_after], Item("link", (), link=link), *said[at + 2 :]]
    return items


def _without_number_sign(items: list[Item]) -> list[Item]:
    """ "Instalment no 14" is instalment 14."""
    signs = {at for at, item in enumerate(items[:-1]) if item.text.lower() in ("no", "number", "#", "nr")}
    return [item for at, item in enumerate(items) if at not in signs or not items[at + 1].text.isdigit()]


def _since(item: Item, base: Period) -> Item:
    is_end = item.when and item.when.kind == "at" and item.when.periods[0].year != base.year
    return replace(item, when=When("span", (base, *item.when.periods))) if item.when and is_end else item


def read_return(items: list[Item], names: Names) -> list[Item]:
    """In a table of series indexed to 100, a "total return" is growth, by default since the base."""
    vocabulary = names.vocabulary.of_class("return")
    said = [item for item in items if item.role in ("word", "sum") and stem_of(item) in vocabulary]
    if not any(item.tokens[0].stem in ("return", "roi") for item in said):
        return items
    for cube in names.cubes.values():
        dated = [cube.columns[index].values for index in cube.time.column_periods]
        if dated and cube.itemised and set(dated[0]) == {100}:
            rest = [item for item in items if item not in said]
            whens = [] if any(item.when for item in rest) else [Item("when", (), when=When("all"))]
            if any(stem_of(item) == "cumulative" for item in said):
                base = cube.time.column_periods[min(cube.time.column_periods)]
                rest = [_since(item, base) for item in rest] if sum(bool(i.when) for i in rest) == 1 else rest
            if any(item.role == "minus" for item in rest):
                raise Ambiguous("Write 'difference in return between A and B'.")
            return [Item("growth", said[0].tokens), *whens, *rest]
    return items
