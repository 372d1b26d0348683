"""What an aged ledger comes to if some of its buckets are collected or written off."""

from __future__ import annotations

from decimal import Decimal

from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, links_of, split, stem_of
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.cube import Cube

_CLEARING = frozenset(("collect", "collected", "write", "wrote", "written", "off", "recover", "recovered"))
_OWED = frozenset(("total", "account", "ar", "receivable", "debtor", "balance", "outstanding"))
_LEFT = frozenset(("left", "remain", "remaining", "new", "gross"))


def read_recoveries(sentence: Sentence, names: Names) -> None:
    end = sentence.find("what", "how_much")
    if sentence.role(0) != "if" or not end or len(names.cubes) != 1:
        return
    cube, clause = next(iter(names.cubes.values())), sentence.items[1:end]
    asked = [item for item in sentence.items[end:] if item.role not in WEAK]
    if cube.buckets and names.asked & _CLEARING:
        sentence.items = _collected(clause, asked, cube, names) or sentence.items


def _collected(clause: list[Item], asked: list[Item], cube: Cube, names: Names) -> list[Item]:
    """The ledger's total, less the share of each bucket that is collected or written off."""
    total = [item for item in asked if stem_of(item) in _OWED]
    parts = [part for part in split(clause, "and", "comma") if part]
    if not total or "overdue" in names.asked or not {*map(stem_of, asked)} <= _OWED | _LEFT:
        return []
    items, seen = total, set[int]()
    for part in parts if stem_of(parts[0][0]) in _CLEARING else ():
        said = [i for i in part if i.role not in (*WEAK, "all") and stem_of(i) not in (*_CLEARING, "bucket")]
        share = (
            Amount(Decimal("0.5"), percent=True)
            if said and said[0].role == "half"
            else said and said[0].amount
        )
        bucket = said[1:] if share else said
        links = [item.link for item in bucket if item.link] or links_of(bucket, names)
        columns = {index for link in links if link.kind == "column" for index in link.members}
        is_plain = all(item.role in ("word", "link") for item in bucket) and len(links) == 1
        if not is_plain or not columns or columns & seen or (share and not share.percent):
            return []
        if not all(i in cube.buckets or "current" in cube.words(cube.columns[i].name) for i in columns):
            return []
        seen |= columns
        taken = [Item("number", said[0].tokens, share), Item("of", ())] if share else []
        items = [*items, Item("minus", ()), *taken, Item("link", (), link=links[0])]
    return items if seen else []
