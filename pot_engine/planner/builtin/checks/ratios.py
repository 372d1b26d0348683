"""The two sides of a ratio or a difference, against each other."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence


def _sides(seen: Evidence) -> tuple[str, str] | None:
    above, *below = seen.result.label.split(" ÷ ")
    return (above, below[0]) if len(below) == 1 else None


@cued("[:=]")
def _one_sided(seen: Evidence) -> Iterator[str]:
    """What stands before a colon describes the whole ratio, and not only the top of it."""
    subject = seen.question.replace(" : ", " = ").partition(" = ")[0]
    if not (sides := _sides(seen)) or seen.says("share|mix|concentration|contribution"):
        return
    for cube in seen.ledgers:
        for index, value in sorted({step for chain in seen.filters(cube) for step in chain}):
            words = cube.words(value)
            is_subject = words & cube.words(subject) and not words & cube.words(seen.question[len(subject) :])
            if is_subject and value in sides[0] and value not in sides[1]:
                clause = f"'{cube.columns[index].name} is {value}'"
                yield f"{clause} would apply to only one side of the ratio. Write it on both, as in 'A / B'."


@cued("<percent>")
def _bare_percent(seen: Evidence) -> Iterator[str]:
    """ "Materials %" may be of revenue as well as of its section."""
    sides = _sides(seen)
    if not sides or not seen.says("<percent>") or seen.says("<share>|<beyond>|/|to|per|is|are|was|were"):
        return
    if seen.has_metric:
        return
    for cube in seen.statements:
        labels = cube.table.labels
        wholes = [row for row in seen.rows_read(cube) if cube.is_plain_total(row) and labels[row] in sides[1]]
        for row in (row for row in wholes if not cube.words(labels[row]) & seen.stems):
            is_cost = find("<spending>", labels[row]) and any(find("<revenue>", label) for label in labels)
            if is_cost or (cube.grand_total not in (None, row) and find("sub-?total", labels[row])):
                yield f"That could be of '{labels[row]}' or of another total. Write 'A as a % of B'."


@cued("of")
def _wrong_whole(seen: Evidence) -> Iterator[str]:
    """In "the share of A that is B", the whole is A."""
    sides = _sides(seen)
    part = sides and seen.says(r"(share|proportion|<percent>) of .+ (is|are|was|were) [a-z ]+$")
    if not sides or not part:
        return
    whole, part = re.split(" (?:is|are|was|were) ", part, maxsplit=1)
    for cube in seen.ledgers:
        for name, value in re.findall(r"(?:where|,) ([^,]+?) is ([^,)]+)", sides[1]):
            words = cube.words(name if find("^(yes|y)$", value) else value)
            if words and words <= cube.words(part) - cube.words(whole) and not find("in|for|at|among", part):
                yield "It is not clear which is the part and which the whole. Write 'A as a % of B'."


@cued("per")
def _half_divided(seen: Evidence) -> Iterator[str]:
    """In "A plus B per head", both are per head."""
    if not seen.says("per") or seen.says(r"/|\(|per .* per") or seen.operators.count("/") != 1:
        return
    match seen.tree.body[-1]:
        case ast.Assign(value=ast.BinOp(ast.Name(), ast.Add() | ast.Sub(), ast.BinOp(op=ast.Div()))):
            yield "Only the last figure would be divided. Use brackets, as in '(A + B) / C'."


@cued("per")
def _rate_against_total(seen: Evidence) -> Iterator[str]:
    """In "cost per case vs plan", the plan must be per case too."""
    if not (sides := _sides(seen)) or not seen.says("per .* (vs|versus|against|compared|than)"):
        return
    other = sides[1].partition(" − total ")[2].split(" where ")[0]
    if other and not sides[1].startswith("(") and not find("price|rate|per|unit cost", other):
        yield f"A ratio would be compared with the total of '{other}'. Write both, as in 'A / B - C / D'."


@cued("count|number|volume|quantity|units|qty")
def _share_by_value(seen: Evidence) -> Iterator[str]:
    """A share "by count", or "of units", is not a share of money."""
    sides = _sides(seen)
    if not sides or not seen.ledgers or not all(side.startswith("total ") for side in sides):
        return
    phrase = seen.says(
        r"(by|in) (count|number|volume|quantity|units)(?= ?[,)?.]|$)|by (count|number of \w+)(?= |$)"
        r"|(share|proportion|fraction|<percent>) of (all )?(the |our )?(total )?(units|quantity|qty)"
    )
    if not phrase or not seen.says("share|proportion|fraction|<percent>"):
        return
    summed = [column for column in seen.measures if sides[1].startswith(f"total {column.name}")]
    if summed and all(c.unit.currency and not find("units|quantity|qty|volume", c.name) for c in summed):
        yield f"'{phrase}' would be worked out on '{summed[0].name}'. Ask 'how many', or name the column."


CHECKS = (
    _one_sided,
    _bare_percent,
    _wrong_whole,
    _half_divided,
    _rate_against_total,
    _share_by_value,
)
