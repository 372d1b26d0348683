"""The rows and columns that the program names, against others that fit the question better."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence
from pot_engine.planner.builtin.refusals import quoted

_MOST_LABELS = 300


def _rival(what: str, *names: str) -> str:
    return f"{what} could be {quoted(names, 'or')}. Name the one that you mean in full."


def _better_row(seen: Evidence) -> Iterator[str]:
    """In "wages, bakers and shop", "shop" is Shop wages and not Shop sales."""
    for cube in seen.statements:
        labels = cube.table.labels[:_MOST_LABELS]
        read = [labels[row] for row in seen.rows_read(cube) if labels[row] in seen.texts]
        for label in read if len(read) < 5 else ():  # more are a section, or every row
            words = cube.words(label) - cube.vocabulary.of_class("optional")
            said = words & seen.stems
            if not said or said == words or cube.vocabulary.synonyms(words):
                continue
            for other in (other for other in labels if other not in seen.texts):
                if said < cube.words(other) <= seen.stems:
                    yield _rival("The row", label, other)


@cued("to|over|vs|versus|/|less|minus")
def _split_label(seen: Evidence) -> Iterator[str]:
    """ "Liabilities to equity" is a ratio, not the row "Liabilities and equity"."""
    if seen.operators:
        return
    for cube in seen.cubes:
        for text in seen.texts:
            for left, right in re.findall(r"(\w+) (?:and|&) (?=(\w+))", text.lower()):
                if seen.says(rf"{left[:5]}\w* (to|over|vs|versus|/|less|minus) {right}") and cube.itemised:
                    yield f"'{text}' is one row. Write '{left} / {right}' for a ratio."


def _half_a_ratio(seen: Evidence) -> Iterator[str]:
    """ "EV" is not "EV / EBITDA"."""
    for cube in seen.cubes:
        for column in seen.used(cube, cube.measures):
            if "/" not in column.name or seen.says("multiple|ratio|x|times|per"):
                continue
            above, _, below = column.name.partition("/")
            divisor = cube.words(below)
            is_ratio = divisor and any(
                divisor <= cube.words(c.name) for c in seen.unused(cube, cube.measures)
            )
            is_figure = is_ratio and not column.unit.currency and cube.vocabulary.synonyms(divisor)
            if is_figure and cube.words(above) & seen.stems and not divisor & seen.stems:
                yield f"'{column.name}' is a ratio. Name it in full, or name the other column."


def _unasked_column(seen: Evidence) -> Iterator[str]:
    """ "Open invoices" are not the column Invoice date."""
    for cube in seen.ledgers:
        for column in seen.used(cube, [*cube.dates, *cube.measures]):
            noun = find(r"^\w+(?= (date|rate)$)", column.name).lower()
            is_listed = noun and seen.result.label.startswith(f"{column.name} where")
            if is_listed and seen.says(f"{noun}s") and not seen.says("dates?|dated|when|day|rates?"):
                yield f"Only each '{column.name}' would be given. Ask 'which', 'how many' or 'how much'."


def _one_portion(seen: Evidence) -> Iterator[str]:
    """A loan is both of its portions, and the total inventory is more than "Inventory - raw materials"."""
    for cube in seen.statements if not seen.operators else ():
        read = [cube.table.labels[row] for row in seen.rows_read(cube)]
        label = read[0] if len(read) == 1 else ""
        if find("portion", label):
            mark, is_whole = "portion", not seen.says(r"portion|(non)?current|long|short|lt|due")
        else:
            mark, is_whole = " - ", " - " in label and not find("total", label) and "total" in seen.stems
        said = cube.words(label) & seen.stems
        if not (is_whole and said and said <= cube.words(label.split(" - ")[0])):
            continue
        for other in cube.table.labels[:_MOST_LABELS]:
            if other != label and mark in other.lower() and said <= cube.words(other):
                yield _rival("The row", label, other)


@cued("salaries|wages")
def _whole_for_part(seen: Evidence) -> Iterator[str]:
    """ "Salaries" are not all the staff costs, where some of those are called salaries."""
    word = seen.says("salaries|wages")
    for cube in seen.statements if word and not seen.quotes(word) else ():
        table = cube.table
        for row in (row for row in seen.rows_read(cube) if row in table.totals):
            section = table.sections.get(row)
            parts = [
                table.labels[part] for part in cube.body if section and table.sections.get(part) == section
            ]
            named = [label for label in parts if find(word, label)]
            if 1 < len(named) < len(parts):
                yield _rival("That", table.labels[row], " + ".join(named))


@cued("overdrawn")
def _overdrawn(seen: Evidence) -> Iterator[str]:
    """Only a balance can be overdrawn, so no other column is taken for it."""
    if seen.noted("No column was named") and not seen.quotes("bal|balances?|cash|bank|closing|undrawn"):
        yield "Name the column that would be overdrawn, as in 'balance below 0'."


CHECKS = (
    _better_row,
    _split_label,
    _half_a_ratio,
    _unasked_column,
    _one_portion,
    _whole_for_part,
    _overdrawn,
)
