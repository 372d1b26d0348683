"""Arithmetic that no question would ask for, whatever its words.

The program's variables are put back into its sums and products, so that a figure is seen wherever it is used.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from pot_engine.planner.builtin.checks.cues import find
from pot_engine.planner.builtin.checks.evidence import Evidence
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Column

_SUM, _PRODUCT = (ast.Add, ast.Sub), (ast.Mult, ast.Div)
_TRANSPARENT = ("abs", "percent")
_ADVICE = "Ask for the figure by its name alone, or write only the calculation, as in 'A / B'."


class _Figure(NamedTuple):
    """One cell, or a column's total under `filters`. `sign` is -1 if it is taken off or divided by."""

    sign: int
    column: str
    row: str = ""
    filters: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return f"{self.row}, {self.column}" if self.row else self.column


class _Expansion:
    def __init__(self, tree: ast.Module) -> None:
        self._values = {
            target.id: line.value
            for line in tree.body
            if isinstance(line, ast.Assign) and isinstance(target := line.targets[0], ast.Name)
        }

    def figures(self, node: ast.expr, kind: tuple[type, type], sign: int = 1) -> Iterator[_Figure]:
        """The plain figures among the terms of a sum, or the factors of a product."""
        match node:
            case ast.Name(name) if name in self._values:
                yield from self.figures(self._values[name], kind, sign)
            case ast.Call(ast.Name(function), [inner]) if function in _TRANSPARENT:
                yield from self.figures(inner, kind, sign)
            case ast.BinOp(left, op, right) if isinstance(op, kind):
                yield from self.figures(left, kind, sign)
                yield from self.figures(right, kind, sign if isinstance(op, kind[0]) else -sign)
            case ast.Call(ast.Attribute(attr="cell"), [ast.Constant(str(row)), ast.Constant(str(column))]):
                yield _Figure(sign, column, row)
            case ast.Call(ast.Attribute(rows, "sum"), [ast.Constant(str(column))]):
                yield _Figure(sign, column, filters=frozenset(self._filters(rows)))
            case ast.Subscript(ast.Name("row"), ast.Constant(str(column))):
                yield _Figure(sign, column, filters=frozenset(["row"]))

    def _filters(self, node: ast.expr) -> Iterator[str]:
        match node:
            case ast.Name(name) if name in self._values:
                yield from self._filters(self._values[name])
            case ast.Call(ast.Attribute(rows, _), arguments):
                yield from self._filters(rows)
                yield " ".join(map(ast.unparse, arguments))
            case _:
                yield ast.unparse(node)


def _arithmetic(seen: Evidence) -> Iterator[str]:
    if not any(seen.operators) or _is_plain(seen):
        return
    expansion = _Expansion(seen.tree)
    operations = [node for node in seen.nodes(" [-+*/] ") if isinstance(node, ast.BinOp)]
    inner = {node.left for node in operations if _kind(node.left) is _kind(node)}
    for node in (node for node in operations if node not in inner):
        figures = list(expansion.figures(node, kind)) if (kind := _kind(node)) else []
        for figure in figures if len(set(figures)) < len(figures) else ():
            if figures.count(figure) > 1 and (kind is _SUM or figure.sign < 0):
                yield f"'{figure.name}' would be used twice, read as: {seen.result.label[:120]}. {_ADVICE}"
        for cube in seen.cubes if 1 < len(figures) < 12 else ():
            columns = {column.name: column for column in seen.used(cube, cube.measures)}
            for a, b in permutations((figure for figure in figures if figure.column in columns), 2):
                judge = _bad_sum if kind is _SUM else _bad_product
                if flaw := judge(seen, cube, a, b, columns):
                    yield f"{flaw}, read as: {seen.result.label[:120]}. {_ADVICE}"


def _is_plain(seen: Evidence) -> bool:
    """One cell of a statement less or over another has no flaw to find, so it is not worth parsing."""
    if seen.operators not in (["-"], ["/"]) or seen.ledgers or seen.code.count("table.") != 2:
        return False
    words = (word for cube in seen.cubes for column in seen.measures for word in cube.words(column.name))
    is_special = any(find("per|.*/.*|price|<per_unit>|ytd|to date", text) for text in seen.texts)
    return seen.code.count(".cell(") == 2 and not is_special and all(word[0] == "@" for word in words)


def _kind(node: ast.expr) -> tuple[type, type] | None:
    op = type(node.op) if isinstance(node, ast.BinOp) else None
    return _SUM if op in _SUM else _PRODUCT if op in _PRODUCT else None


def _bad_sum(seen: Evidence, cube: Cube, a: _Figure, b: _Figure, columns: dict[str, Column]) -> str:
    first, second = columns[a.column], columns[b.column]
    is_spelled_out = seen.says(r"plus|\+|add\w*|minus|less")
    if a.column == b.column and a.row == b.row and a.filters > b.filters:
        if a.sign > 0 > b.sign:
            return f"All of '{a.column}' would be taken from a part of it"
        if a.sign == b.sign:
            return f"Some rows of '{a.column}' would count twice"
    if (
        a.column == b.column
        and a.sign == b.sign
        and not (is_spelled_out or seen.has_metric)
        and _holds(cube, a.row, b.row)
    ):
        return f"'{b.row}' would be added to '{a.row}', which already holds it"
    if a.column == b.column or (a.row, a.filters) != (b.row, b.filters):
        return ""
    if len({_dimension(first), _dimension(second)} - {""}) > 1:
        return f"'{a.column}' and '{b.column}' are in different units"
    if is_spelled_out:
        return ""
    is_variance = a.sign != b.sign and seen.says(r"(over|under)spen\w+|var|variances?")
    if is_variance and find("ytd|to date", a.column) and find("full year|annual", b.column):
        is_asked = seen.says("full year|annual|fy|left|remaining")
        return "" if is_asked else f"'{a.column}' and '{b.column}' cover different periods"
    if a.sign != b.sign and find("<gap>", a.column) and find("actuals?|<goal>", b.column):
        return "" if find("<gap>", b.column) else f"'{a.column}' is a difference already"
    if (
        a.sign == b.sign
        and _is_to_date(first)
        and find("month|mtd|<month>", b.column)
        and not _is_to_date(second)
    ):
        return f"'{b.column}' would be added to '{a.column}', which already holds it"
    return ""


def _is_to_date(column: Column) -> bool:
    return bool(column.period and column.period.to_date)


def _holds(cube: Cube, total: str, part: str) -> bool:
    labels = cube.table.labels
    if not total or total not in labels or part not in labels or total == part:
        return False
    row = labels.index(total)
    return (
        cube.is_plain_total(row)
        and row in cube.footing.parts
        and labels.index(part) in cube.footing.leaves(row)
    )


def _bad_product(seen: Evidence, cube: Cube, a: _Figure, b: _Figure, columns: dict[str, Column]) -> str:
    if not a.sign > 0 > b.sign:
        return ""
    if not a.row and not b.row and a.filters.isdisjoint(("row", "rows")):
        top, bottom = ({test.partition("' ")[0] for test in side.filters} for side in (a, b))
        is_lopsided = bottom - top and (a.column != b.column or top - bottom)
        if is_lopsided and not seen.says(r"ratio|/|times|divided|multiple|cover\w*"):
            return f"The test on {min(bottom - top)}' would apply only to the divisor"
    if a.name == b.name:
        return ""
    above, below = (a.row, b.row) if a.column == b.column else (a.column, b.column)
    each = cube.words(find(r"(?<=\bper )\w+|(?<=/ )\w+|(?<=/)\w+", above))
    is_price = find("price|<per_unit>", above) and not find("total|purchase|aggregate", above)
    is_count = find("<quantity>|shares", below) and not find("total|<money>", below) and not seen.has_metric
    is_divisor = is_count or (each and cube.words(below) & cube.words(seen.says(r"(?<=\bper )\w+")))
    if ((each and each <= cube.words(below)) or (is_price and is_divisor)) and not find("per|.*/.*", below):
        return f"'{above}' is for one unit, and would be divided by '{below}'"
    is_rate = columns[a.column].unit.style and columns[b.column].unit.currency
    return f"The percentage '{above}' would be divided by money" if is_rate and a.column != b.column else ""


def _dimension(column: Column) -> str:
    """Empty where the column does not show what it measures."""
    if column.unit.style:
        return "rate"
    if find("<quantity>", column.name) and not find("<money>|cogs|amount|per|%", column.name):
        return "" if column.unit.currency else "quantity"
    if column.unit.currency:
        return "money"
    is_time = find("hours|hrs|days|weeks", column.name) and not find("<money>|<pay>|amount|\\d+", column.name)
    return "time" if is_time else ""


def _unlike_compared(seen: Evidence) -> Iterator[str]:
    """Money on a row cannot be tested against a quantity."""
    if len({_dimension(column) for column in seen.measures} - {""}) < 2:
        return
    columns = {column.name: column for column in seen.measures}
    for node in seen.nodes("[<>]|=="):
        if isinstance(node, ast.Compare):
            sides = [
                [each.value for each in ast.walk(side) if isinstance(each, ast.Constant)]
                for side in (node.left, *node.comparators)
                if not isinstance(side, ast.BinOp)
            ]
            names = [side[0] for side in sides if side and isinstance(side[0], str) and side[0] in columns]
            if len(names) != 2:
                continue
            if len({_dimension(columns[name]) for name in names} - {""}) > 1:
                yield f"'{names[0]}' and '{names[1]}' are in different units. Name both columns in full."


CHECKS = (_arithmetic, _unlike_compared)
