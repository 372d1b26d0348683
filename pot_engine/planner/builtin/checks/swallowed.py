"""Words that the table knows from elsewhere, and so were taken in, though they narrow the question."""

from __future__ import annotations

from collections.abc import Iterator

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence


@cued("in")
def _other_unit(seen: Evidence) -> Iterator[str]:
    if seen.operators or seen.result.kind != "number":
        return
    asked = seen.says("(?<= in )(years|months|weeks|days)$")
    held = asked and seen.quotes(r"(?<=\()(years|months|weeks|days)(?=\))").lower()
    if held and held != asked:
        yield seen.dropped(f"in {asked}", f"The table has it in {held}.")


@cued("all")
def _all_in(seen: Evidence) -> Iterator[str]:
    if not seen.operators and seen.says("all (- )?in (interest )?(rate|cost)") and not seen.quotes("all.in"):
        yield seen.dropped("all in", "Spell out the calculation, as in 'base rate plus margin'.")


def _rows_as_amount(seen: Evidence) -> Iterator[str]:
    """ "Loads for Acme" may be a count as well as their revenue."""
    if len(seen.measures) != 1 or seen.operators or not seen.result.label.startswith("total"):
        return
    name = seen.measures[0].name
    if seen.says("<money>|<pay>|<spending>|<owing>|much|amount|total|balance|sum|due|<late>"):
        return
    for cube in (cube for cube in seen.ledgers if not cube.words(name) & seen.stems):
        keys = cube.words(" ".join(c.name for c in seen.unused(cube, cube.fields[:1])))
        for token in seen.tokens:
            is_rows = token.stem in keys and token.word == f"{token.stem}s"
            if (
                is_rows
                and token.stem not in cube.vocabulary.of_class("document")
                and find("<tallied>", token.word)
            ):
                yield f"'{token.word}' could be a count or their '{name}'. Start with 'how many', or name it."


def _open_items(seen: Evidence) -> Iterator[str]:
    """What is still open does not say what was paid, nor does an invoice's date say when."""
    for cube in seen.ledgers:
        names = [column.name for column in seen.used(cube, cube.measures) or seen.unused(cube, cube.measures)]
        is_open = names and all(find("<unsettled>", name) for name in names)
        phrase = is_open and seen.says("<dealt>")
        if (
            phrase
            and not seen.says("<pending>")
            and not seen.quotes(r"paid|pay\w*|settled|receipts?|collect\w+")
        ):
            yield f"'{names[0]}' is what is still open, so it does not answer '{phrase}'. Name the column."
        issued = seen.quotes(r"(invoice|inv|doc|document|bill) date")
        if not issued or seen.says(r"(invoice|bill|date|raise|issue|doc)\w*"):
            continue
        if len(names) == 1 and find("^(amount )?(received|paid|collected)$", names[0]):
            yield f"'{issued}' does not say when the money moved. Ask about the 'invoices dated' then."
        is_due = any(find("due", column.name) for column in seen.unused(cube, cube.dates))
        if is_due and seen.says("(need|have|got) to pay|must (we )?pay"):
            yield f"The period would be tested on '{issued}'. Ask what is 'due' then."


@cued("net")
def _defined_word(seen: Evidence) -> Iterator[str]:
    """Where a note says "Net = gross x our share", no plain column is the net one."""
    word = seen.says("net") if seen.measures and not seen.operators else ""
    for cube in seen.ledgers if word and not seen.shows("net|sumproduct") else ():
        if any(find(r"net(?= ?= ?\w)", note.text) for note in cube.table.notes):
            yield seen.dropped(word, "Spell out the calculation, as in 'sum of A * B'.")


CHECKS = (
    _other_unit,
    _all_in,
    _rows_as_amount,
    _open_items,
    _defined_word,
)
