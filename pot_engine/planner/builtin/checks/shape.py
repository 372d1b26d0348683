"""The shape of the answer that the question asks for: one or several, a figure or a name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence


def _figure(seen: Evidence) -> Iterator[str]:
    """A share, a total or what was spent is a figure, and not a name."""
    if seen.result.kind not in ("text", "list", "date") or seen.says("which|who|whom|when|on$|for$|names?"):
        return
    is_listed = seen.result.kind == "list" and find(r"^the \d+ (largest|smallest)|^each", seen.result.label)
    if (
        seen.says("^what (<percent>|share|proportion|fraction)|^(what is )?(the )?(average|median)")
        and not is_listed
    ):
        yield seen.misread(
            "a figure", "Write 'A as a % of B' for a share, or put the condition after 'where'."
        )
    is_asked = seen.says("^(how much|what (did|does|do|has|have) .*(spen[dt]|cost|earn|owe|make|pay))")
    if is_asked and not seen.measures:
        yield seen.misread("a figure", "Start with 'total', and name the column.")


@cued("points?|pts|pp|ppts?|bps")
def _points(seen: Evidence) -> Iterator[str]:
    phrase = seen.says("points?|pts|pp|ppts?|bps")
    if phrase and find("^percentage change", seen.result.label) and not seen.quotes(phrase):
        yield seen.misread("a difference in points", "Write 'change in points'.")


def _names(seen: Evidence) -> Iterator[str]:
    """ "Stores where sales fell" and "list the vendors with" ask which they are."""
    if seen.result.kind not in ("number", "table") or seen.says(
        "how|total|sum|and|amounts?|values?|by|their"
    ):
        return
    subject = seen.says(r"^(list |show |name )?(me )?(all )?(the )?([a-z]+ )?[a-z]+s(?= (<picking>))")
    noun = subject.rpartition(" ")[2]
    if not noun or re.search("[<>]", seen.result.label):
        return
    for cube in seen.cubes:
        columns = (column for index, column in enumerate(cube.columns) if index not in cube.measures)
        is_kind = cube.words(noun) & cube.vocabulary.of_classes("kind", "whole_row", "party")
        is_rows = is_kind or any(cube.words(noun) <= cube.words(column.name) for column in columns)
        if is_rows and not any(cube.words(noun) & cube.words(column.name) for column in seen.measures):
            yield seen.misread("names", f"Start with 'which {noun}', and give a condition such as 'above 0'.")


@cued("<goal>|up|down")
def _closed(seen: Evidence) -> Iterator[str]:
    """With no verb, "travel over budget" may ask whether, or by how much."""
    if seen.result.kind != "number" or "-" not in seen.operators:
        return
    phrase = seen.says(
        r"(?<=\w )((over|under|above|below|within|ahead of|behind) <goal>|(up|down) (since|on|vs))"
    )
    if phrase and not seen.says(
        "how|what|total|sum|add|amount|by|<count>|<percent>|<gap>|or|if|assuming|[$£€]"
    ):
        yield f"'{phrase}' could ask whether or by how much. Start with 'is', 'which' or 'how much'."


@cued("many")
def _goods_counted(seen: Evidence) -> Iterator[str]:
    """ "How many valves" are their quantity, and not the rows that order them."""
    noun = seen.says(r"(?<=how many )\w+( \w+){0,2}?(?= (did|do|were|are|have|has|was|in|on)|$)")
    if not noun or not seen.result.label.startswith("the number of rows where"):
        return
    for cube in seen.ledgers:
        counts = [c.name for c in seen.unused(cube, cube.measures) if find("^(qty|quantity|units)", c.name)]
        for index, value in (step for chain in seen.filters(cube) for step in chain) if counts else ():
            is_goods = cube.has_class(cube.columns[index].name, "goods") and not cube.is_key(index)
            if is_goods and cube.words(noun) <= cube.words(value):
                yield f"That could be the '{counts[0]}' or the number of rows. Name the one that you mean."


@cued("which|by")
def _times_for_things(seen: Evidence) -> Iterator[str]:
    """ "Which projects" and "by product" are not years."""
    noun = seen.says(r"(?<=^which )(<outlet>|<category>|project)s?|(?<=by )(<outlet>|<category>|project)$")
    if not noun:
        return
    is_timed = len(seen.measures) > 1 and all(column.period for column in seen.measures)
    is_by_row = "for row in" in seen.code
    is_one_line = (
        is_timed and not is_by_row and any(len(seen.rows_read(cube)) == 1 for cube in seen.statements)
    )
    if find("^which (<calendar>|period) has", seen.result.label) or (
        is_one_line and seen.result.kind in ("list", "table")
    ):
        yield seen.misread(noun, "Name each one that you mean.")


CHECKS = (
    _figure,
    _points,
    _names,
    _closed,
    _goods_counted,
    _times_for_things,
)
