"""Words that must leave a mark on the program. If one left none, it was swallowed on the way."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence
from pot_engine.planner.builtin.lexicon.tokens import currency_of


@cued("no|not|non.*|without|never|neither|excluding|except")
def _negation(seen: Evidence) -> Iterator[str]:
    word = seen.says("<negation>")
    if (
        not word
        or seen.statements
        or not seen.cubes
        or seen.says("no (rounding|decimals?)|(not|without) round\\w*")
    ):
        return
    is_heading = any(find("no", text) for text in seen.texts) and word == "no"
    is_titled = any(word in " ".join(cube.vocabulary.stems(t)) for cube in seen.cubes for t in cube.titles)
    has_mark = find("<negated>", seen.result.label) or re.search(r"!=|not |<|None", seen.plan.program)
    has_mark = has_mark or re.search(r"\bnot \w+ \(", seen.question)  # the brackets list what is meant
    if not (has_mark or is_heading or (is_titled and len(word) > 3) or "-" in seen.operators):
        yield seen.dropped(word, "Name the column and its value, as in 'where Status is not Paid'.")


def _aside(seen: Evidence) -> Iterator[str]:
    """A word from the brackets of a note describes some of the rows, not the whole table."""
    for cube in seen.ledgers if seen.result.label == "the number of rows" else ():
        notes = " ".join(note.text for note in cube.table.notes)
        asides = cube.words(" ".join(re.findall(r"\((.*?)\)", notes)))
        elsewhere = cube.words(" ".join([re.sub(r"\(.*?\)", "", notes), *(c.name for c in cube.columns)]))
        for word in sorted((asides - elsewhere) & seen.stems):
            if not find("<people>", word) and word not in cube.vocabulary.of_class("record"):
                yield seen.dropped(word, "Name a column and the value to count.")


@cued("owe[ds]?|owing|outstanding|unpaid|pay|paid")
def _settlement(seen: Evidence) -> Iterator[str]:
    if not (word := seen.says("<owing>")) or seen.quotes("<owing>|balance|due|open|<settled>"):
        return
    for cube in seen.ledgers:
        for index in cube.fields:
            name, values = cube.columns[index].name, cube.distinct(index)
            is_status = 1 < len(values) < 10 and any(find("^<settled>$", str(value)) for value in values)
            if is_status and name not in seen.texts:
                yield seen.dropped(word, f"Say which {name} you mean, as in 'paid' or 'not paid'.")


@cued("in")
def _currency(seen: Evidence) -> Iterator[str]:
    """ "The total in USD" of a ledger in several currencies may ask for a conversion, not for a filter."""
    if ".where(" not in seen.code:
        return
    named = [(at, code) for at, token in enumerate(seen.tokens) if (code := currency_of(token))]
    if len(named) != 1 or seen.shows("convert") or seen.says("only|just|denominated|billed|invoiced|raised"):
        return
    at, code = named[0]
    is_filtered = (
        code in seen.texts and seen.result.label.startswith("total") and seen.result.kind == "number"
    )
    is_everything = seen.says("all|grand|overall|everything") or seen.plan.program.count(".where(") == 1
    about = " ".join(note.text for cube in seen.cubes for note in cube.table.notes)
    is_everything = is_everything or find(rf"(reporting|base|functional|home) currency\W+(is )?{code}", about)
    if is_filtered and is_everything and at and seen.tokens[at - 1].word == "in":
        yield (
            f"The rows are in several currencies. Write '{code} only' for the rows in {code}, "
            f"or give a rate for each of the others, as in 'at 1 XXX = 1.1 {code}'."
        )


def _named_input(seen: Evidence) -> Iterator[str]:
    """An input beside the table, such as "VAT: 20%", that the question names and the program never reads."""
    for cube in seen.cubes:
        for note in cube.table.notes:
            if len(note.figures) != 1 or not note.figures[0].unit.style or ".figure(" in seen.code:
                continue
            label = note.text.split(note.figures[0].text)[0].strip(": ")
            named = cube.words(label) & seen.stems
            headings = cube.words(" ".join([seen.result.label, *(column.name for column in cube.columns)]))
            unread = [
                word for word in named - headings - seen.words_read(cube) if not find("<generic>", word)
            ]
            if not unread or 2 * len(named) < len(cube.words(label)):
                continue
            has_own_rate = any(token.amount and token.amount.percent for token in seen.tokens)
            if not has_own_rate and not seen.says("<negation>|ex|before|net of"):
                yield seen.dropped(label, "Spell out the calculation, as in 'price plus 20%'.")


CHECKS = (
    _negation,
    _aside,
    _settlement,
    _currency,
    _named_input,
)
