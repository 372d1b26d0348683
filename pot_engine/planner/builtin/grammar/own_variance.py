"""A sheet's own column of variances, whose sign may be the opposite of actual less budget."""

from __future__ import annotations

import re
from decimal import Decimal
from itertools import product

from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, links_of, stem_of
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.cube import Cube

_HEADING = re.compile(
    r"\bvar(?:iance)?\b|\bfav\w* ?/ ?\(?(?:unfav|adv)|\bF ?/ ?\(?[UA]\b|better ?/ ?\(?worse", re.I
)
_OTHER_BASE = re.compile(r"prior|last|previous|forecast|\b[LP]Y\b|price|volume|mix|cost", re.I)
_PLAIN = (*WEAK, "word", "when", "variance", "percent", "currency", "scale", "versus", "sum", "by", "each")


def read_own_variance(sentence: Sentence, names: Names) -> None:
    """A bare "variance" is the figure that the asker sees under that heading."""
    at = sentence.find("variance")
    if at is None or len(names.cubes) != 1 or any(item.role not in _PLAIN for item in sentence.items):
        return
    (cube,) = names.cubes.values()
    if any(link.kind == "column" and _HEADING.search(link.text) for link in links_of(sentence.items, names)):
        sentence.cut(at, at + 1)
        return
    link = cube.once(_differently_signed, sentence.has("percent"))
    versus = sentence.find("versus")
    after = [stem_of(item) for item in sentence.items[versus + 1 :][:1]] if versus is not None else ["budget"]
    if (
        link
        and after == ["budget"]
        and stem_of(sentence.items[at]) in ("var", "variance")
        and "actual" not in names.asked
    ):
        sentence.items[at] = Item("link", (), link=link)
        sentence.take("versus", "percent")
        sentence.items = [item for item in sentence.items if stem_of(item) != "budget"]


def _differently_signed(cube: Cube, is_percent: bool) -> Link | None:
    """The columns of variances to budget, if on some row one has the sign of budget less actual."""
    columns = {index: cube.columns[index] for index in cube.measures}
    found = [
        index
        for index, column in columns.items()
        if _HEADING.search(column.name) and not _OTHER_BASE.search(column.name)
    ]
    actuals, budgets = (
        [c.values for i, c in columns.items() if i not in found and cube.is_named(c.name, name)]
        for name in ("actual", "budget")
    )
    is_opposite = any(
        isinstance(a, Decimal) and isinstance(b, Decimal) and a != b and gap == b - a
        for index, actual, budget in product(found, actuals, budgets)
        for gap, a, b in zip(columns[index].values, actual, budget, strict=True)
    )
    found = [index for index in found if bool(columns[index].unit.style) == is_percent]
    if not is_opposite or not found:
        return None
    name = (columns[found[0]].parts or (columns[found[0]].name,))[-1]
    return Link("column", name, cube.position, frozenset(found))
