"""What a figure is said to take in: "including credit notes", "net of refunds"."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from pot_engine.planner.builtin.code.columns import addends, holds
from pot_engine.planner.builtin.grammar.sentence import (
    stem_of,
)
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Expression, Term, terms
from pot_engine.planner.builtin.refusals import Unclear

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
            if item.role == "including" and named.of_kind("row", "column") and self._has_within(rest, named):
                return rest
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

    def _has_within(self, rest: Sequence[Item], named: Term) -> bool:
        """Whether `rest` names a total that adds up the row or column which is to be included."""
        whole, part = self.expression(rest), named.links[0]
        totals = whole.of_kind(part.kind) if isinstance(whole, Term) and len(named.links) == 1 else []
        if len(totals) != 1 or len(totals[0].members) != 1 or totals[0].table != part.table:
            return False
        cube, (total,) = self.names.cubes[part.table or 0], totals[0].members
        if part.kind == "column":
            return part.members <= set(addends(cube, total))
        return all(cube.footing.weight(total, row) for row in part.members)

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
