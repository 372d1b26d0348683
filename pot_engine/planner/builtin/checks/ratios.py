"""The two sides of a ratio or a difference, against each other."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence
from pot_engine.planner.builtin.lexicon.tokens import currency_of


def _sides(seen: Evidence) -> tuple[str, str] | None:
    above, *below = seen.result.label.split(" ÷ ")
    return (above, below[0]) if len(below) == 1 else None


def _one_sided(seen: Evidence) -> Iterator[str]:
    """A filter that describes the whole ratio, and reaches only the top of it."""
    if not (sides := _sides(seen)):
        return
    above, below = sides
    subject, sign, _ = seen.question.replace(" : ", " = ").partition(" = ")
    excluded = seen.says(r"(?<=\w )(excluding|except|ex|ignoring) .*")
    for cube in seen.ledgers:
        for name, value in dict.fromkeys(
            (cube.columns[index].name, value) for chain in seen.filters(cube) for index, value in chain
        ):
            is_subject = sign and cube.words(value) & cube.words(subject)
            is_defined = cube.words(value) & cube.words(seen.question[len(subject) :])
            if (
                is_subject
                and not is_defined
                and value in above
                and value not in below
                and not seen.says("share|mix|concentration|contribution")
            ):
                yield _only_above(f"{name} is {value}")
        if excluded and not seen.says("(excluding|except|ex|ignoring) .*(<percent>|share|over|/)"):
            for clause in re.findall(
                r"(?:where|,) ([^,÷]+? is not [^,÷]+?)(?=,| to total| [+−]|\)|$)", above
            ):
                if clause not in below and cube.words(clause.split(" is not ")[1]) & cube.words(excluded):
                    yield _only_above(clause)


def _only_above(clause: str) -> str:
    return f"'{clause}' would apply to only one side of the ratio. Write it on both sides, as in 'A / B'."


@cued("<percent>")
def _bare_percent(seen: Evidence) -> Iterator[str]:
    """ "Materials %" may be of revenue as well as of its section."""
    sides = _sides(seen)
    if not sides or not seen.says("<percent>") or seen.says("<share>|<beyond>|/|to|per|is|are|was|were"):
        return
    if any("is worked out as" in note for note in seen.plan.notes):
        return
    for cube in seen.statements:
        labels = cube.table.labels
        wholes = [row for row in seen.rows_read(cube) if cube.is_plain_total(row) and labels[row] in sides[1]]
        for row in (row for row in wholes if not cube.words(labels[row]) & seen.stems):
            is_cost = find("<spending>", labels[row]) and any(find("<revenue>", label) for label in labels)
            if is_cost or (cube.grand_total not in (None, row) and find("sub-?total", labels[row])):
                yield f"That could be of '{labels[row]}' or of another total. Write 'A as a % of B'."


def _left_with_the_rest(seen: Evidence) -> Iterator[str]:
    """All rows, less those that are kept, are the very rows that were to be left out."""
    if re.match(r"(total [^−]+) − \1 where [^−,]+ is not ", seen.result.label) and seen.says("excluding"):
        yield "Only the rows to leave out would be left. Ask again with 'excluding' alone."
    if re.search(r"(total \w+) − (total \w+) − \(\2 where [^−]+ − \1 where", seen.result.label):
        yield "Debit less credit is already net of those rows. Ask for the 'net' alone."


def _late_opening(seen: Evidence) -> Iterator[str]:
    """A year's churn is not a share of the last month's opening figure."""
    if re.search(r" to (\w+[ -]\d+) [÷×] (Opening|Beginning|Days in)[^,]*, \1", seen.result.label):
        yield "The two sides of the ratio would cover different periods. Name one period."


@cued("of")
def _wrong_whole(seen: Evidence) -> Iterator[str]:
    """In "the share of A that is B", the whole is A."""
    sides = _sides(seen)
    if sides and " is not " in sides[1] and seen.says("(without|with no|missing) .* of (the )?total$"):
        yield "It is not clear which is the part and which the whole. Write 'A as a % of B'."
    part = sides and seen.says(r"(share|proportion|<percent>) of .+ (is|are|was|were) [a-z ]+$")
    if not sides or not part:
        return
    whole, part = re.split(" (?:is|are|was|were) ", part, maxsplit=1)
    for cube in seen.ledgers:
        for name, value in re.findall(r"(?:where|,) ([^,]+?) is ([^,)]+)", sides[1]):
            words = cube.words(name if find("^(yes|y)$", value) else value)
            if words and words <= cube.words(part) - cube.words(whole) and not find("in|for|at|among", part):
                yield "It is not clear which is the part and which the whole. Write 'A as a % of B'."


@cued("share")
def _guessed_whole(seen: Evidence) -> Iterator[str]:
    """A share of one column in another that the question never names."""
    if not seen.says("share") or len(seen.measures) != 2 or not (sides := _sides(seen)):
        return
    for cube in seen.ledgers:
        for column in seen.used(cube, cube.measures):
            is_guess = any(f"so '{column.name}' is used" in note for note in seen.plan.notes)
            if (
                is_guess
                and column.name not in sides[0]
                and not find("total|balance|amount|<revenue>|gross", column.name)
            ):
                yield f"That would be a share of '{column.name}'. Write 'A as a % of B'."


@cued("per")
def _half_divided(seen: Evidence) -> Iterator[str]:
    """In "A plus B per head", both are per head."""
    if not seen.says("per") or seen.says(r"/|\(|per .* per") or seen.operators.count(ast.Div) != 1:
        return
    match ast.parse(seen.plan.program).body[-1]:
        case ast.Assign(value=ast.BinOp(ast.Name(), ast.Add() | ast.Sub(), ast.BinOp(op=ast.Div()))):
            yield "Only the last figure would be divided. Use brackets, as in '(A + B) / C'."


@cued("per")
def _per_guess(seen: Evidence) -> Iterator[str]:
    """ "Repairs per vehicle" are not the repairs over the total cost."""
    noun = seen.says(r"(?<=\bper )[a-z]+$")
    if not noun or seen.operators != [ast.Div] or not (sides := _sides(seen)):
        return
    for cube in seen.ledgers:
        for column in seen.used(cube, cube.measures):
            is_divisor = sides[1].split(" where ")[0] == f"total {column.name}" and column.unit.currency
            is_money = currency_of(seen.tokens[-1]) or find("<money>|<pay>", noun)
            if is_divisor and not is_money and not cube.words(noun) & cube.words(column.name):
                yield f"'per {noun}' would divide by '{column.name}'. Ask for the 'average'."


@cued("share")
def _upside_down(seen: Evidence) -> Iterator[str]:
    sides = _sides(seen) if seen.statements and seen.says("share of") else None
    if sides and find("^total(?=,|$)", sides[0]) and not seen.says("total"):
        yield "It is not clear which is the part and which the whole. Write 'A as a % of B'."


@cued("per")
def _rate_against_total(seen: Evidence) -> Iterator[str]:
    """In "cost per case vs plan", the plan must be per case too."""
    if not (sides := _sides(seen)) or not seen.says("per .* (vs|versus|against|compared|than)"):
        return
    other = sides[1].partition(" − total ")[2].split(" where ")[0]
    if other and not sides[1].startswith("(") and not find("price|rate|per|unit cost", other):
        yield f"A ratio would be compared with the total of '{other}'. Write both, as in 'A / B - C / D'."


@cued("from|due|driven")
def _share_of_a_move(seen: Evidence) -> Iterator[str]:
    """A line's share of the rise in a total is not the rise in its share."""
    is_moved_share = re.match(r"change from [^÷]+ ÷ [^÷]+ ÷ ", seen.result.label)
    if is_moved_share and seen.says(
        "(share|proportion|<percent>|much) of .*(increase|decrease|growth|change|rise|fall|drop|decline) "
        ".*((came|comes?|is|was) from|due to|driven by)"
    ):
        yield "That would be the change in a share. Ask for the change in each of the two figures."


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
    _left_with_the_rest,
    _late_opening,
    _wrong_whole,
    _guessed_whole,
    _half_divided,
    _per_guess,
    _upside_down,
    _rate_against_total,
    _share_of_a_move,
    _share_by_value,
)
