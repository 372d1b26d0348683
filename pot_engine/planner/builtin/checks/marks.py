"""Words that must leave a mark on the program. If one left none, it was swallowed on the way."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from pot_engine.planner.builtin.checks.evidence import Evidence, find
from pot_engine.planner.builtin.lexicon.tokens import currency_of


def dropped(seen: Evidence, words: str, advice: str = "Reword it, or leave it out.") -> str:
    return f"'{words}' would play no part in the answer, read as: {seen.result.label[:120]}. {advice}"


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
    if not (has_mark or is_heading or (is_titled and len(word) > 3) or ast.Sub in seen.operators):
        yield dropped(seen, word, "Name the column and its value, as in 'where Status is not Paid'.")


def _operation(seen: Evidence) -> Iterator[str]:
    if (
        (word := seen.says("<superlative>"))
        and not seen.shows(f"<extreme>|{word}")
        and not seen.says("first")
    ):
        yield dropped(seen, word)
    is_averaged = seen.shows("mean|average|avg|ave|weighted") or ast.Div in seen.operators
    is_titled = any(find("average|avg", title) for cube in seen.cubes for title in cube.titles)
    if seen.says("average") and not is_averaged and not is_titled:
        yield dropped(seen, "average")


def _amounts(seen: Evidence) -> Iterator[str]:
    """Only the digits are compared, since the program may hold an amount in another scale."""
    text = " ".join([seen.plan.program, *seen.plan.notes, *(t for cube in seen.cubes for t in cube.titles)])
    held = {_digits(number) for number in re.findall(r"\d[\d.]*", re.sub(r"(?<=\d),(?=\d)", "", text))}
    for token in seen.tokens:
        amount = token.amount
        is_figure = amount and (amount.currency or amount.scale or amount.percent)
        if amount and is_figure and _digits(f"{amount.value:f}") not in {"", "1", *held}:
            yield dropped(seen, token.text)


def _digits(number: str) -> str:
    return number.replace(".", "").strip("0")


def _named_column(seen: Evidence) -> Iterator[str]:
    """A heading of several words, typed in full, that the program never reads."""
    typed = f" {' '.join(token.stem for token in seen.tokens)} "
    for cube in seen.ledgers:
        read = seen.words_read(cube)
        for column in seen.unused(cube, range(len(cube.columns))):
            tokens = cube.vocabulary.tokens(column.name.split("(")[0])
            heading = " ".join(token.stem for token in tokens)
            is_typed = f" {heading} " in typed and f" all {heading} " not in typed
            is_key = cube.is_key(cube.columns.index(column)) and column.kind == "text"
            is_phrase = len(cube.words(column.name.split("(")[0])) > 1 and not column.period
            is_moved = any(f"change to '{column.name}'" in note for note in seen.plan.notes)
            if is_typed and is_phrase and not is_key and not is_moved and not cube.words(heading) <= read:
                yield dropped(seen, column.name, "Say what to do with that column, or leave it out.")


def _named_metric(seen: Evidence) -> Iterator[str]:
    """ "Net debt" is no plain total of a debt schedule."""
    if seen.operators or seen.statements or not (phrase := seen.says("net [a-z]+")):
        return
    for cube in seen.ledgers:
        is_metric = any(phrase in metric.names for metric in cube.vocabulary.metrics.values())
        if is_metric and not seen.shows("net") and not find(phrase, " ".join(cube.titles)):
            yield dropped(seen, "net", "Spell out the calculation, as in 'A less B'.")


def _aside(seen: Evidence) -> Iterator[str]:
    """A word from the brackets of a note describes some of the rows, not the whole table."""
    for cube in seen.ledgers if seen.result.label == "the number of rows" else ():
        notes = " ".join(note.text for note in cube.table.notes)
        asides = cube.words(" ".join(re.findall(r"\((.*?)\)", notes)))
        elsewhere = cube.words(" ".join([re.sub(r"\(.*?\)", "", notes), *(c.name for c in cube.columns)]))
        for word in sorted((asides - elsewhere) & seen.stems):
            if not find("<people>", word) and word not in cube.vocabulary.of_class("record"):
                yield dropped(seen, word, "Name a column and the value to count.")


def _settlement(seen: Evidence) -> Iterator[str]:
    if not (word := seen.says("<owing>")) or seen.quotes("<owing>|balance|due|open|<settled>"):
        return
    for cube in seen.ledgers:
        for index in cube.fields:
            name, values = cube.columns[index].name, cube.distinct(index)
            is_status = 1 < len(values) < 10 and any(find("^<settled>$", str(value)) for value in values)
            if is_status and name not in seen.texts:
                yield dropped(seen, word, f"Say which {name} you mean, as in 'paid' or 'not paid'.")


def _currency(seen: Evidence) -> Iterator[str]:
    """ "The total in USD" of a ledger in several currencies may ask for a conversion, not for a filter."""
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


def _modifier(seen: Evidence) -> Iterator[str]:
    if seen.says("discounted payback") and not seen.shows(r"discount\w*"):
        yield dropped(seen, "discounted", "Ask for the 'simple payback', or name a model with --model.")
    if seen.says("cheapest") and seen.quotes("outstanding|balance") and not seen.quotes("<price>"):
        yield dropped(seen, "cheapest", "Name the column, as in 'lowest rate'.")
    is_signed = seen.quotes("profit|income|earnings") and not seen.operators and not seen.shows("abs")
    if is_signed and seen.says("(biggest|largest|highest) loss") and find("largest", seen.result.label):
        yield dropped(seen, "loss", "A loss is a negative profit: ask for the 'lowest' profit.")


def _named_input(seen: Evidence) -> Iterator[str]:
    """An input beside the table, such as "VAT: 20%", that the question names and the program never reads."""
    has_own_rate = any(token.amount and token.amount.percent for token in seen.tokens)
    if has_own_rate or seen.says("<negation>|ex|before|net of") or ".figure(" in seen.plan.program:
        return
    for cube in seen.cubes:
        for note in cube.table.notes:
            if len(note.figures) != 1 or not note.figures[0].unit.style:
                continue
            label = note.text.split(note.figures[0].text)[0].strip(": ")
            named = cube.words(label) & seen.stems
            headings = cube.words(" ".join([seen.result.label, *(column.name for column in cube.columns)]))
            unread = [
                word for word in named - headings - seen.words_read(cube) if not find("<generic>", word)
            ]
            if unread and 2 * len(named) >= len(cube.words(label)):
                yield dropped(seen, label, "Spell out the calculation, as in 'price plus 20%'.")


def _named_row(seen: Evidence) -> Iterator[str]:
    """ "Gross profit on services" is not the whole gross profit."""
    typed = f" {' '.join(token.stem for token in seen.tokens)} "
    for cube in seen.statements:
        rows = [label for label in cube.table.labels if label in seen.texts]
        if len(rows) != 1 or seen.result.kind != "number":
            continue
        read = seen.words_read(cube) | cube.words(seen.result.label)
        for label in cube.table.labels:
            words = cube.vocabulary.stems(label)
            is_typed = any(f" {link} {' '.join(words)} " in typed for link in ("on", "for"))
            if is_typed and words and not set(words) & read and not cube.vocabulary.synonyms(words):
                yield dropped(seen, label, "Spell out the calculation, as in 'A less B'.")


CHECKS = (
    _negation,
    _operation,
    _amounts,
    _named_column,
    _named_metric,
    _aside,
    _settlement,
    _currency,
    _modifier,
    _named_input,
    _named_row,
)
