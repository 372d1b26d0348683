"""Sales price and volume variances, from planned and actual prices and quantities side by side."""

from __future__ import annotations

import re

from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.links.definitions import stated
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Term
from pot_engine.planner.builtin.tables.cube import Cube

# Each variance's formula, and the basis that it has anyway.
_VARIANCES = {
    "price": ("([actual price] - [planned price]) * [actual volume]", (["actual", "volume"],)),
    "volume": (
        "([actual volume] - [planned volume]) * [planned price]",
        (["plan", "price"], ["budget", "price"]),
    ),
}
_SCENARIOS = {"actual": r"\bactual", "planned": r"\b(?:plan|budget)"}
_MEASURES = {
    "price": r"^(?!.*(?:cost|var|purchase)).*\b(?:price|asp)\b",
    "volume": r"^(?!.*(?:/|\bper\b|price|cost|var)).*\b(?:units|cases|volume|qty|quantity)\b",
}
_SALES = ("sale", "revenue")


def read_price_volume(sentence: Sentence, names: Names) -> None:
    """Only where the question says "sales" or "revenue": a bare "price variance" may be that of the price."""
    at, stems = sentence.find("variance") or 0, [stem_of(item) for item in sentence.items]
    if at < 2 or stems[at - 1] not in _VARIANCES or stems[at - 2] not in _SALES or len(names.cubes) != 1:
        return
    given = _columns(next(iter(names.cubes.values())))
    if len(given) != 4 or "variance" in names.label_words or sentence.has("percent", "adverse"):
        return
    formula, bases = _VARIANCES[stems[at - 1]]
    link = stated(
        "revenue", formula, given, f"{' '.join(i.text.lower() for i in sentence.items[at - 2 : at])} variance"
    )
    sentence.items[at - 2 : at + 1] = [Item("link", (), link=link)]
    for start in range(len(sentence.items)):
        if [stem_of(item) for item in sentence.items[start : start + 2]] in bases:
            sentence.cut(start, start + 2)
    if sentence.take("favorable"):  # more sales are favourable, and positive
        sentence.take("magnitude", "open", "close")


def _columns(cube: Cube) -> dict[str, Term]:
    given = {}
    for scenario, first in _SCENARIOS.items():
        for measure, second in _MEASURES.items():
            names = {index: cube.columns[index].name for index in cube.measures}
            found = [
                i for i in names if re.search(first, names[i], re.I) and re.search(second, names[i], re.I)
            ]
            if len(found) == 1:
                link = Link("column", names[found[0]], cube.position, frozenset(found))
                given[f"{scenario} {measure}"] = Term((link,))
    return given
