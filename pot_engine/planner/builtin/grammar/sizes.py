"""A number that only says how many there are: "each of the six outlets", "all four departments".

It is dropped where the table has exactly that many. Any other number stays, and is refused.
"""

from __future__ import annotations

from pot_engine.planner.builtin.grammar.sentence import Sentence, is_plural, stem_of
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.cube import Cube


def drop_size(items: list[Item], names: Names) -> list[Item]:
    sentence = Sentence(items)
    at = sentence.find("number")
    amount = items[at].amount if at else None
    if not at or not amount or not amount.is_count or amount.ordinal or len(names.cubes) != 1:
        return items
    (cube,) = names.cubes.values()
    is_each = [sentence.role(at - 2), sentence.role(at - 1)] == ["each", "of"]
    if not is_each and items[at - 1].text.lower() not in ("all", "rank", "which of"):
        return items
    if sentence.role(at + 1) != "word" or not is_plural(items[at + 1]):
        return items
    if amount.value not in _sizes(cube, stem_of(items[at + 1]), names):
        return items
    return [*items[: at - is_each], *items[at + 1 :]]


def _sizes(cube: Cube, noun: str, names: Names) -> set[int]:
    """How many things the noun may stand for: a column's values, or else the rows, sections or columns."""
    links = [match.link for match in find_matches(names, frozenset([noun]))]
    if columns := [link.column for link in links if link.kind == "field" and link.column is not None]:
        cells = (cube.columns[column].values for column in columns)
        return {len({values[row] for row in cube.body} - {None}) for values in cells}
    sections = {cube.table.sections[row][:1] for row in cube.body if row in cube.table.sections}
    across = [index for index in cube.measures if not cube.columns[index].is_total]
    return {len(cube.body), len(sections), 0 if cube.time.column_periods else len(across)}
