"""The kind of answer that the question asks for, against the kind that the program gives."""

from __future__ import annotations

from collections.abc import Iterator

from pot_engine.planner.builtin.checks.evidence import Evidence, find


def _instead(seen: Evidence, wanted: str, advice: str) -> str:
    return f"The question asks for {wanted}, but it was read as: {seen.result.label[:120]}. {advice}"


def _count(seen: Evidence) -> Iterator[str]:
    result = seen.result
    if not seen.says("<count>"):
        return
    if result.kind in ("table", "list", "text") and not seen.says("<several>"):
        yield _instead(seen, "a count", "Start with 'how many', and name what to count.")
    is_amount = result.kind == "number" and result.unit.currency and (result.unit.scale or seen.statements)
    asks_money = seen.says("how many (dollars|euros|pounds|thousands?|millions?|times|more|shares)")
    if is_amount and seen.says("how many") and not asks_money and not seen.quotes("number|#|no|count|units"):
        yield _instead(seen, "a count", "That is an amount of money: ask 'how much' if you mean it.")


def _amount(seen: Evidence) -> Iterator[str]:
    kind = seen.result.kind
    if kind == "bool" and seen.says("^how (much|many|long)") and not seen.says("is it|and"):
        yield _instead(seen, "a figure", "Name the figure and its period.")
    is_one = seen.says("^(how much|total|sum)") and not seen.says("<several>|both")
    if is_one and kind in ("list", "table") and not seen.says("<superlative>"):
        yield _instead(seen, "one figure", "Ask for the 'sum of' it, or for a breakdown with 'by'.")


def _summed(seen: Evidence) -> Iterator[str]:
    is_sum = seen.says(r"^(what (is|was) )?(the )?(total|sum) of (the |our )?(top \w+|\w+ <superlative>)")
    if is_sum and seen.result.kind == "list":
        yield _instead(seen, "one figure", "Ask for the 'sum of the top 5'.")
    if seen.result.kind == "text" and seen.says(
        "^(what (is|was) )?(the )?(share|<percent>) of the <superlative>"
    ):
        yield _instead(seen, "a percentage", "Ask which is the largest, then for its share by name.")


def _name(seen: Evidence) -> Iterator[str]:
    if seen.result.kind != "number" or not seen.shows("largest|smallest|total"):
        return
    if seen.says("^(who|when)|^which (?!is|was)[a-z]+"):
        yield _instead(seen, "a name or a date", "Try 'which … has the largest …'.")
    elif seen.says(r"^(the )?(<superlative>|top) (\w+ )?<category>(?! total| amount| value)"):
        yield _instead(seen, "a name", "Start with 'which', or ask for the 'amount of' it.")


def _yes_or_no(seen: Evidence) -> Iterator[str]:
    is_closed = seen.says("^(is|are|was|were|did|does)") and not seen.says("or|how|what|which")
    if is_closed and seen.result.kind in ("number", "table"):
        yield _instead(seen, "yes or no", "Compare two things, as in 'is revenue above 500k'.")


def _percentage(seen: Evidence) -> Iterator[str]:
    result = seen.result
    is_money = result.kind == "number" and result.unit.currency and not result.unit.style
    if is_money and seen.says("^what <percent>|as (a )?<percent>") and not find("<percent>", result.label):
        yield _instead(seen, "a percentage", "Write 'A as a % of B'.")


def _which(seen: Evidence) -> Iterator[str]:
    """The right kind of answer, but of the wrong thing."""
    is_date = seen.result.kind == "date" or find("^the (first|last)", seen.result.label)
    if is_date and seen.says("^which (?!date|day|month|year|is|was)[a-z]+") and not seen.says("date|when"):
        yield _instead(seen, "a name", "Start with 'when' for the date.")
    for cube in seen.ledgers:
        parties = [column.name for column in seen.unused(cube, cube.fields) if find("^<party>$", column.name)]
        is_other = seen.result.kind == "text" and not seen.quotes("<party>|name|rep|owner|manager|account")
        if seen.says("^who") and parties and is_other and find("^the .* with the", seen.result.label):
            yield _instead(seen, f"a {parties[0]}", f"Start with 'which {parties[0].lower()}'.")
        counted = cube.words(seen.says("(?<=the most )[a-z]+s$|(?<=the fewest )[a-z]+s$"))
        is_field = any(cube.words(cube.columns[index].name) == counted for index in cube.fields)
        if counted and is_field and seen.used(cube, cube.measures) and not find("number", seen.result.label):
            yield _instead(seen, "a count", "Ask for the 'number of' them in each group.")


CHECKS = (_count, _amount, _summed, _name, _yes_or_no, _percentage, _which)
