"""From the program to the question: what is read, filtered or grouped must have been asked for."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import IDLE_CLASSES, MOST_ROWS, Evidence
from pot_engine.planner.builtin.refusals import either, quoted

_MOST_VALUES = 300


@cued("average")
def _average_of_ratios(seen: Evidence) -> Iterator[str]:
    """The average pay per head is one ratio, and not the mean of several."""
    if not re.match("the average of [^;]*÷", seen.result.label):
        return
    is_one = seen.says(r"average .*per (?!<calendar>)\w+|(<percent>|over|by|/|to) (of )?(the )?average")
    if is_one and not seen.says("simple|monthly|quarterly|across|each|^(what is )?(the )?average of"):
        yield "That would be an average of ratios. Write the one ratio, as in 'A / B'."


def _unnamed_column(seen: Evidence) -> Iterator[str]:
    """The one column that is read has no word of the question, and another has."""
    if len(seen.measures) != 1 or seen.has_metric or (column := seen.measures[0]).period:
        return
    for cube in seen.ledgers:
        if cube.words(column.name) & seen.stems or len(cube.measures) == 1:
            continue
        if find("<quantity>", column.name) and seen.says("<quantity>"):
            continue
        said = seen.stems - seen.words_read(cube) - {"total", "amount", "value", "percent"}
        said -= cube.vocabulary.of_classes("document", "whole_row", "filler")
        for other in seen.unused(cube, cube.measures):
            is_said = any(word.isalpha() for word in cube.words(other.name.split("(")[0]) & said)
            if is_said and not find("vat|gst|tax|<goal>|per|price", other.name):
                yield str(either("The column", [column.name, other.name]))


def _mixed_rows(seen: Evidence) -> Iterator[str]:
    """The lines of a whole income statement are no products or segments."""
    if not seen.statements or not re.search(r"for row in table(?![.\w])", seen.plan.program):
        return
    noun = seen.says(r"(which|what|top \w+|best|worst) (<outlet>|categor(y|ies)|segment|brand)s?")
    for cube in seen.statements if noun else ():
        has_profit = any(find("^<profit>", label) for label in cube.table.labels[:_MOST_VALUES])
        if has_profit and not cube.is_uniform(cube.body):
            yield f"Every line would count as a {noun.split()[-1]}. Name the rows to compare."


def _no_rows(seen: Evidence) -> Iterator[str]:
    """A period that a second period, or a guessed scenario, leaves with no rows would count as 0."""
    for cube in (cube for cube in seen.ledgers if len(cube.table) <= MOST_ROWS):
        for tests in seen.selections(cube):
            timed = sum(index in cube.time.period_fields or index in cube.dates for index in tests)
            if timed + bool(seen.noted("No scenario")) < 2:
                continue
            cells = [(cube.columns[index].values, allowed) for index, allowed in tests.items()]
            if not any(all(str(values[row]) in allowed for values, allowed in cells) for row in cube.body):
                names = quoted(cube.columns[index].name for index in tests)
                yield f"For one period, no row passes the tests on {names}. Name the periods that you mean."


def _half_named(seen: Evidence) -> Iterator[str]:
    """ "Assets" are not the values of Asset class, and "the rate" is not the Rate type."""
    label = seen.result.label
    for cube in seen.ledgers:
        for name in (column.name for column in seen.used(cube, cube.fields)):
            is_given = label.startswith((f"{name} where", f"the {name} with", f"each {name}"))
            if not is_given and f".group({name!r})" not in seen.plan.program:
                continue
            kind = cube.words(find("(?<= )<sort>$", name))
            if kind and not kind & seen.stems and cube.words(name) & seen.stems and not seen.says("<sort>s?"):
                yield f"That would go by '{name}'. Write that in full, or name another column."


@cued("much")
def _other_stuff(seen: Evidence) -> Iterator[str]:
    """ "How much commission" is not the bookings, though the title has that word."""
    noun = seen.says(r"(?<=^how much )[a-z]+(?= (do|does|did|has|will) )")
    if not noun or seen.operators or len(seen.measures) != 1 or find("<money>|<debt>|<pay>|cash|money", noun):
        return
    for cube in seen.ledgers:
        is_other = not find("amount|total|value|balance|net|gross", seen.measures[0].name)
        if is_other and seen.unread(cube, cube.words(noun) - cube.vocabulary.of_classes(*IDLE_CLASSES)):
            yield seen.dropped(noun, "Name the column, or spell out the calculation.")


CHECKS = (
    _average_of_ratios,
    _unnamed_column,
    _mixed_rows,
    _no_rows,
    _half_named,
    _other_stuff,
)
