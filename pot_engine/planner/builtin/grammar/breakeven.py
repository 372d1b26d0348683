"""Break-even sales where the asker says which costs are fixed and which are variable."""

from __future__ import annotations

import re

from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, links_of, stem_of
from pot_engine.planner.builtin.links.definitions import stated
from pot_engine.planner.builtin.links.inputs import find_input
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Term

_KEY = "breakeven revenue"
_FORMULA = "abs([fixed costs]) * [revenue] / "
_OPENING = frozenset(("treat", "treating", "treated", "taking", "take", "given", "holding"))
_IDLE = _OPENING | {"fully", "entirely", "wholly", "purely", "completely", "stay", "remain", "being"}
_SALES = re.compile(r"(?:level )?(?:(?:total|net) )?(?:sale|revenue|turnover|income)(?: level)?")
_SALES_WORDS = frozenset(("level", "total", "net", "sale", "revenue", "turnover", "income"))
_MARGIN = re.compile(r"gross (?:profit )?margin(?: %)?(?: hold| held)?")
_JOINING = (*WEAK, "if", "and", "all")


def read_breakeven(sentence: Sentence, names: Names) -> None:
    """Leaves the sentence as it is unless it names the fixed costs, and what varies or the margin."""
    if not {"fixed"} < names.asked or not names.asked & {"even", "breakeven"}:
        return
    parts = _parts(sentence.items)
    asked = [part for part in parts if {"even", "breakeven"} & set(map(stem_of, part))]
    kinds = dict(_kind(part, names) for part in parts if part not in asked)
    if len(asked) != 1 or len(parts) != 3 or None in kinds.values():
        return
    if set(kinds) == {"fixed costs", "variable costs"}:
        formula = f"{_FORMULA}([revenue] - abs([variable costs]))"
    elif set(kinds) == {"fixed costs", "gross profit"}:
        formula = f"{_FORMULA}[gross profit]"
    else:
        return
    rest = [item for item in asked[0] if stem_of(item) not in ("break", "even", "breakeven")]
    sales = [item for item in rest if stem_of(item) in _SALES_WORDS]
    given = {kind: Term(links) for kind, links in kinds.items() if links}
    if _SALES.fullmatch(" ".join(map(stem_of, sales))) and _is_all(given, names):
        others = [item for item in rest if item not in sales and item.role not in ("to", "does", "of")]
        sentence.items = [Item("link", (), link=stated(_KEY, formula, given)), *others]


def _parts(items: list[Item]) -> list[list[Item]]:
    parts: list[list[Item]] = [[]]
    for item in items:
        is_ended = bool({"fixed", "variable", "margin"} & set(map(stem_of, parts[-1])))
        if (
            item.role in ("comma", "if", "what")
            or stem_of(item) in _OPENING
            or (item.role == "and" and is_ended)
        ):
            parts.append([])
        else:
            parts[-1].append(item)
    return [part for part in parts if any(item.role == "word" for item in part)]


def _kind(part: list[Item], names: Names) -> tuple[str, tuple[Link, ...] | None]:
    """The input that a supposition is about, and the figure that it names. None if that is not clear."""
    said = [item for item in part if item.role not in (*_JOINING, "unchanged") and stem_of(item) not in _IDLE]
    stems = [stem_of(item) for item in said]
    if _MARGIN.fullmatch(" ".join(stems)):
        return "gross profit", ()
    at = len(said) - 1 - (stems[-2:] in (["fixed", "cost"], ["variable", "cost"]))
    if at < 1 or stems[at] not in ("fixed", "variable") or any(item.role != "word" for item in said):
        return "", None
    links = links_of(said[:at], names)
    is_figure = len(links) == 1 and links[0].kind in ("row", "column", "section")
    return f"{stems[at]} costs", links if is_figure else None


def _is_all(given: dict[str, Term], names: Names) -> bool:
    """Whether each is a whole block of costs. One line of several would leave the others unaccounted for."""
    for link in (link for term in given.values() for link in term.of_kind("row")):
        cube, row = names.cubes[link.table or 0], min(link.members)
        if row not in cube.table.totals and cube.table.sections.get(row):
            return False
    return len(set(given.values())) == len(given) and any(find_input(names, "revenue", ()))
