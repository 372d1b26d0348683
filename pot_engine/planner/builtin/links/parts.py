"""A figure that a table gives only in parts: debt over several rows, or hours over several columns."""

from __future__ import annotations

from collections.abc import Sequence

from pot_engine.planner.builtin.lexicon.inputs import Parts, Words, inputs_of
from pot_engine.planner.builtin.links.linking import compatible
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.tables.cube import Cube

# The figures to add up, each as the links that place it.
Found = tuple[tuple[Link, ...], ...]


def row_parts(names: Names, words: Words, given: Sequence[Link], own: Sequence[Link]) -> Found:
    """The rows of a balance sheet that add up to a figure, unless `own` is already the whole of it."""
    rule = inputs_of(names.vocabulary).rows.get(words)
    for cube in names.cubes.values() if rule else ():
        rows = cube.once(_fitting_rows, rule, words in ({"cash"}, {"inventory"}))
        links = [Link("row", cube.row_name(row), cube.position, frozenset([row])) for row in rows]
        covered = {row for link in own if link.kind in ("row", "section") for row in link.members}
        is_one_of_many = covered < set(rows) and (len(rows) > 1 or words != {"inventory"})
        if links and is_one_of_many and all(compatible(given, link) for link in links):
            return () if rule and _may_miss_part(cube, rule, rows) else tuple((link,) for link in links)
    return ()


def _may_miss_part(cube: Cube, rule: Parts, rows: Sequence[int]) -> bool:
    """Whether a row next to one of the parts is not plainly something else."""
    table = cube.table
    neighbours = {
        other
        for row in rows
        for other in (row - 1, row + 1)
        if other in cube.body and other not in rows and table.sections.get(other) == table.sections.get(row)
    }
    unsure = (row for row in neighbours if not any(cube.footing.weight(part, row) for part in rows))
    return bool(rule.beside) and not all(
        any(words <= cube.words(table.labels[row]) for words in rule.beside) for row in unsure
    )


def _fitting_rows(cube: Cube, rule: Parts, is_asset: bool) -> list[int]:
    table = cube.table
    labels = [cube.words(label) for label in table.labels] if cube.itemised else []
    is_whole = any(
        (words & {"liability", "equity", "creditor"} and "total" in words) or words == {"net", "asset"}
        for words in labels
    )
    is_asset_side = is_asset and frozenset(("total", "current", "asset")) in labels
    if not any(words & {"asset"} for words in labels) or not (is_whole or is_asset_side):
        return []
    rows = []
    for row, words in enumerate(labels):
        heading = cube.words(" ".join(table.sections.get(row, ())))
        is_beside = heading & ({"liability", "creditor", "equity"} if is_asset else {"asset"})
        is_filled = any(cube.columns[index].values[row] is not None for index in cube.measures)
        if rule.fits(words) and is_filled and not is_beside:
            rows.append(row)
    return [
        row for row in rows if not any(row != other and cube.footing.weight(other, row) for other in rows)
    ]


def column_parts(names: Names, link: Link) -> list[Link]:
    """The columns of `link`, if they are the parts of one figure, such as regular and overtime hours."""
    cube = names.cubes[link.table or 0]
    columns = {index: cube.columns[index] for index in sorted(link.members)}
    is_alike = len({column.unit for column in columns.values()}) == 1
    if not is_alike or any(column.is_total or column.period for column in columns.values()):
        return []
    for rule in inputs_of(names.vocabulary).columns.values():
        if all(rule.fits(cube.words(column.name)) for column in columns.values()):
            return [Link("column", c.name, cube.position, frozenset([i])) for i, c in columns.items()]
    return []
