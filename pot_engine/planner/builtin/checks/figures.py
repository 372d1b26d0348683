"""The figures that the program reads, against the ones that the question speaks of."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from decimal import Decimal

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence
from pot_engine.planner.builtin.refusals import quoted
from pot_engine.planner.builtin.tables.cube import Cube


@cued("<people>")
def _people(seen: Evidence) -> Iterator[str]:
    if not seen.says("<people>") or not seen.ledgers:
        return
    if seen.says("headcount|heads|how many <people>") and seen.quotes("^ftes?$") and not seen.says("ftes?"):
        yield "A headcount could be people or FTE. Ask for the 'number of rows' or the 'total FTE'."
    team = find("(?<=is )<people>", seen.result.label)
    is_named = seen.says("(in|for|excluding|except|and|or) (the )?<people>|<people> (team|department)")
    if team and not is_named and seen.says("(many|of|most|fewest|per) <people>"):
        yield f"'{team}' is also a value in the table. Write 'in {team}' for that, or count 'rows'."


def _one_column(seen: Evidence) -> Iterator[str]:
    """The one column of amounts that was read, where the question points at another."""
    for cube in seen.ledgers:
        used = seen.used(cube, cube.measures)
        if len(used) != 1:
            continue
        name = used[0].name
        if (word := find("<qualifier>", name)) and not seen.says("<qualified>"):
            yield f"The nearest column is '{name}'. Write '{word.lower()}' if you mean that one."
        if seen.says("<incoming>") and find("<outgoing>", name) and len(cube.measures) > 1:
            yield f"The question is about money received, but '{name}' was read. Name the column."
        if seen.says("value") and not find("value|amount|total|balance", name):
            rivals = [c.name for c in seen.unused(cube, cube.measures) if find("value", c.name)]
            if rivals and not cube.words(name) & seen.stems:
                yield f"'Value' could be {quoted([name, *rivals], 'or')}. Name the one that you mean."
            if find("transactions|orders|count|quantity|qty|units", name) and not seen.operators:
                yield f"'{name}' is a count, not a value. Spell out the calculation, as in 'sales / {name}'."


@cued("<percent>")
def _share_of_itself(seen: Evidence) -> Iterator[str]:
    """ "% complete" and "variance %" are not one row's share of its column."""
    if seen.operators != [ast.Div] or not seen.says("<percent>") or seen.says("<share>"):
        return
    if any("is worked out as" in note for note in seen.plan.notes):
        return
    words = [token.stem for token in seen.tokens]
    beside = {
        word
        for at, each in enumerate(words)
        if find("<percent>", each)
        for word in words[max(at - 1, 0) : at + 2]
    }
    for cube in seen.cubes:
        used = seen.used(cube, cube.measures)
        if len(used) != 1 or (used[0].period and not find("var|variance", used[0].name)):
            continue
        if {word for word in cube.words(used[0].name) if word.isalpha()} & (beside - {"percent"}):
            yield f"It is not clear what '{used[0].name}' is a percentage of. Write 'A as a % of B'."


def _cells(seen: Evidence, cube: Cube) -> dict[str, tuple[int, int]]:
    """The row and column of each variable that holds one cell."""
    columns = {column.name: index for index, column in enumerate(cube.columns)}
    rows = {label: row for row, label in enumerate(cube.table.labels)}
    cells = {}
    for node in seen.nodes:
        match node:
            case ast.Assign(
                [ast.Name(name)],
                ast.Call(ast.Attribute(attr="cell"), [ast.Constant(str(row)), ast.Constant(str(column))]),
            ) if row in rows and column in columns:
                cells[name] = rows[row], columns[column]
    return cells


def _signs(seen: Evidence) -> Iterator[str]:
    """A cost that is shown as negative is less than any positive figure, whatever its size."""
    for cube in (cube for cube in seen.statements if len(seen.rows_read(cube)) > 1):
        cells = _cells(seen, cube)
        for node in seen.nodes:
            match node:
                case ast.Compare(ast.Name(a), _, [ast.Name(b)]):
                    pass
                case ast.BinOp(ast.Name(a), ast.Sub(), ast.Name(b)) if seen.says("vs|versus|than|compared"):
                    pass
                case _:
                    continue
            if a not in cells or b not in cells or cells[a][0] == cells[b][0]:
                continue
            for (row, column), (other, its_column) in ((cells[a], cells[b]), (cells[b], cells[a])):
                cost, figure = cube.columns[column].values[row], cube.columns[its_column].values[other]
                is_mixed = isinstance(cost, Decimal) and isinstance(figure, Decimal) and cost < 0 < figure
                if is_mixed and cube.is_cost(row, column):
                    yield (
                        f"'{cube.table.labels[row]}' is shown as negative and '{cube.table.labels[other]}' "
                        "as positive, so they cannot be compared as they stand. Ask for each."
                    )


@cued("<adverse>|<favourable>")
def _variance(seen: Evidence) -> Iterator[str]:
    """In a column of "favourable / (adverse)" variances, the worst is the smallest."""
    if seen.operators or seen.shows("abs") or not seen.quotes("var|variance"):
        return
    for cube in seen.statements:
        legend = " ".join([*(note.text for note in cube.table.notes), *seen.texts])
        is_backwards = (seen.says("<adverse>") and find("largest", seen.result.label)) or (
            seen.says("<favourable>")
            and find("smallest", seen.result.label)
            and not seen.says("smallest|least")
        )
        if is_backwards and find(r"(<favourable>|f) ?/ ?\((<adverse>|a|u)", legend):
            yield "Adverse variances are negative here. Ask for the 'lowest' or the 'highest' variance."


@cued("which|many|<superlative>")
def _ranked_rows(seen: Evidence) -> Iterator[str]:
    for cube in seen.statements:
        table = cube.table
        rows = [row for row, label in enumerate(table.labels) if {label, table.full_label(row)} & seen.texts]
        headings = {heading for path in table.sections.values() for heading in path}
        has_revenue = any(find("^<revenue>$", heading.rstrip(":")) for heading in headings)
        if (
            (word := seen.says("(which|many) <cost>"))
            and has_revenue
            and not rows
            and not headings & seen.texts
        ):
            yield f"'{word}' would take in the revenue rows too. Name the section that you mean."
        is_total = len(rows) == 1 and cube.is_plain_total(rows[0]) and not seen.says("total|<time>")
        if is_total and seen.says(
            "(largest|biggest|smallest) (\\w+ )?<member>|<superlative> (overhead|source)"
        ):
            yield f"Only '{table.labels[rows[0]]}' would be ranked. Name the section to rank."


@cued("inflow|in")
def _one_way(seen: Evidence) -> Iterator[str]:
    """Money in alone was asked for, and money out would be taken off it."""
    is_netted = re.fullmatch(r"total \w+ in\b[^−]* − total \w+ out\b[^−]*", seen.result.label, re.I)
    if (
        seen.says("inflow|money in|total in (for|in|during)|total in$")
        and is_netted
        and not seen.says("net|less|minus|-|vs|versus|than|out|outflow|difference")
    ):
        yield "The payments would be taken off the receipts. Ask for one column, or for the 'net'."


@cued("var|variance")
def _own_variance(seen: Evidence) -> Iterator[str]:
    """A bare "variance" must not have the opposite sign to the one that the sheet shows."""
    if seen.operators != [ast.Sub] or not seen.says("var|variance") or seen.says("<convention>"):
        return
    for cube in seen.statements if seen.result.kind == "number" else ():
        figures = [(row, cube.columns[column].values[row]) for row, column in _cells(seen, cube).values()]
        match figures:
            case [(row, Decimal() as actual), (same, Decimal() as budget)] if (
                row == same and actual != budget
            ):
                for column in seen.unused(cube, cube.measures):
                    if find("var|variance", column.name) and column.values[row] == budget - actual:
                        yield (
                            f"The sheet's '{column.name}' has the opposite sign to actual less budget. "
                            "Name that column, or ask for 'actual minus budget'."
                        )


CHECKS = (
    _people,
    _one_column,
    _share_of_itself,
    _signs,
    _variance,
    _ranked_rows,
    _one_way,
    _own_variance,
)
