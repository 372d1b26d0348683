"""What a figure is said to take in: "including credit notes", "net of refunds"."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from pot_engine.planner.builtin.code.columns import addends, holds, link_to
from pot_engine.planner.builtin.grammar.sentence import WEAK, stem_of
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Expression, Term, terms
from pot_engine.planner.builtin.refusals import Unclear
from pot_engine.planner.builtin.tables.cube import Cube

_PLAIN = frozenset((*WEAK, "word", "when", "sum"))
_ANYONE = ("people", "staff", "employee", "anyone", "anything", "everyone", "any")


@dataclass(frozen=True)
class Inclusions:
    """`expression` and `term` read a phrase."""

    names: Names
    expression: Callable[[Sequence[Item]], Expression]
    term: Callable[[Sequence[Item]], Term]

    def dropped(self, items: Sequence[Item]) -> Sequence[Item]:
        """ "Including credit notes" and "net of credit notes" ask for what a ledger's sum does anyway."""
        for at, item in enumerate(items):
            inside = ("word", "in", "any", "all") if item.role == "including" else ("word",)
            end = next((i for i in range(at + 1, len(items)) if items[i].role not in inside), len(items))
            if item.role not in ("including", "net_of") or end == at + 1:
                continue
            said = [each for each in items[at + 1 : end] if stem_of(each) not in _ANYONE]
            named = self.term(said)
            rest = [*items[:at], *items[end:]]
            if item.role == "including" and (pair := self._figures(rest, named)):
                if _is_within(*pair):
                    return rest
                if _are_apart(*pair) and all(each.role in _PLAIN for each in rest):
                    return [*items[:at], Item("plus", item.tokens), *items[at + 1 :]]
            if item.role == "including" and (total := self._total_with(rest, named)):
                return [*items[:at], Item("link", (), link=total), *items[end:]]
            if item.role == "net_of" and not (named.links or named.loose):
                raise Unclear(f"No row or column is named after '{item.text}'. Name it as the table does.")
            if item.role == "net_of" and named.links == tuple(named.of_kind("contains")) != ():
                return rest if self._offsets(named) else items
            if named.of_kind("value") and not named.of_kind("row", "column", "metric"):
                facets = {link.facet for term in terms(self.expression(rest)) for link in term.links}
                if item.role == "net_of" and not self._offsets(named):
                    raise Unclear(
                        f"Write 'excluding' or 'less' in place of '{item.text}': those rows are not negative."
                    )
                if not facets & {link.facet for link in named.of_kind("value")}:
                    return rest
                if item.role == "including" and not any(each.role == "not" for each in rest):
                    return self._with_values(rest, said, named)
                raise Unclear(f"Name each kind to add up, as in 'A and B', in place of '{item.text}'.")
        return items

    def _figures(self, rest: Sequence[Item], named: Term) -> tuple[Cube, Link, Link] | None:
        """The one row or column that `rest` names, and those of its kind that are to be included."""
        if len(named.links) != 1 or not named.of_kind("row", "column"):
            return None
        whole, part = self.expression(rest), named.links[0]
        totals = whole.of_kind(part.kind) if isinstance(whole, Term) else []
        if len(totals) != 1 or len(totals[0].members) != 1 or totals[0].table != part.table:
            return None
        return self.names.cubes[part.table or 0], totals[0], part

    def _total_with(self, rest: Sequence[Item], named: Term) -> Link | None:
        """With no column named, "including VAT" asks for the one that adds the VAT in."""
        if [link.kind for link in named.links] != ["column"]:
            return None
        whole, (part,) = self.expression(rest), named.links
        cube = self.names.cubes[part.table or 0]
        totals = [i for i in cube.measures if part.members <= set(cube.once(addends, i))]
        is_open = isinstance(whole, Term) and not whole.of_kind("column", "metric", "band")
        is_tax = cube.has_class(part.text, "sales_tax")
        return link_to(cube, totals[0]) if is_open and is_tax and len(totals) == 1 else None

    def _offsets(self, named: Term) -> bool:
        """Whether a sum nets these rows off, since they are negative or have a column of their own."""
        link = named.of_kind("value", "contains")[0]
        cube = self.names.cubes[link.table or 0]
        rows = [row for row in cube.body if holds(cube, row, link)]
        cells = (cube.columns[index].values[row] for row in rows for index in cube.measures)
        return any(cell is None or (isinstance(cell, Decimal) and cell < 0) for cell in cells)

    def _with_values(self, rest: list[Item], said: list[Item], named: Term) -> list[Item]:
        """ "Open including on hold" is both values. "Cash including petty cash" has it already."""
        values = [str(value).casefold() for link in named.of_kind("value") for value in link.values]
        texts = [
            str(link.values[0]) for term in terms(self.expression(rest)) for link in term.of_kind("contains")
        ]
        if any(all(text in value for value in values) for text in texts):
            return rest
        return [*rest, Item("and", ()), *said]


def _is_within(cube: Cube, whole: Link, part: Link) -> bool:
    (total,) = whole.members
    if part.kind == "column":
        return part.members <= set(addends(cube, total))
    return all(cube.footing.weight(total, row) for row in part.members)


def _are_apart(cube: Cube, whole: Link, part: Link) -> bool:
    """Whether the sheet shows that neither holds the other, by adding both into one of its totals."""
    first, second = min(whole.members), min(part.members)
    if len(part.members) > 1 or _is_within(cube, part, whole):
        return False
    if part.kind == "column":
        names = (cube.words(cube.columns[index].name) for index in (first, second))
        is_on_top = all(word in words for word, words in zip(("gross", "employer"), names, strict=True))
        return is_on_top or any({first, second} <= set(addends(cube, total)) for total in cube.measures)
    # "Profit including depreciation" adds nothing: the one is a result, and the other a cost.
    footing, totals = cube.footing, cube.footing.parts
    cells = (cube.columns[index].values[row] for row in (first, second) for index in cube.measures[:1])
    if len({cell > 0 for cell in cells if isinstance(cell, Decimal) and cell}) > 1:
        return False
    if any(row in totals and not cube.is_plain_total(row) for row in (first, second)):
        return False
    return any(footing.weight(total, first) == footing.weight(total, second) != 0 for total in totals)
