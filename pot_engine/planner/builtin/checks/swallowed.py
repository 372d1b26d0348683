"""Words that the table knows from elsewhere, and so were taken in, though they narrow the question."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import IDLE_CLASSES, Evidence
from pot_engine.planner.builtin.lexicon.tokens import currency_of


@cued("opening|brought|payments|collections|receipts|net")
def _opposite(seen: Evidence) -> Iterator[str]:
    """The question has one of a pair of words, and the only column read has the other."""
    if len(seen.measures) != 1 or not seen.ledgers or seen.measures[0].period:
        return
    name = seen.measures[0].name
    if seen.says("opening|brought forward") and find("closing|c/f|carried forward", name):
        yield seen.dropped("opening", "Name the column.")
    if seen.says("payments|collections|receipts") and find("^(balance|outstanding)$", name):
        for cube in seen.ledgers if not seen.says("balance|<owing>|due|<late>") else ():
            for column in seen.unused(cube, cube.measures):
                if find("paid|received|collected", column.name):
                    yield f"That could be '{column.name}' or '{name}'. Name the one that you mean."
    if seen.says("net (amount|value|total)") and find("^(total|gross)$", name):
        for cube in seen.ledgers:
            for column in seen.unused(cube, cube.measures):
                if find("pre-?tax|sub-?total|ex\\w*.? (vat|gst|tax)", column.name):
                    yield f"'Net' could be '{column.name}' or '{name}'. Name the one that you mean."


@cued("in")
def _other_unit(seen: Evidence) -> Iterator[str]:
    if seen.operators or seen.result.kind != "number":
        return
    asked = seen.says("(?<= in )(years|months|weeks|days)$")
    held = asked and seen.quotes(r"(?<=\()(years|months|weeks|days)(?=\))").lower()
    if held and held != asked:
        yield seen.dropped(f"in {asked}", f"The table has it in {held}.")
    codes = [code for a, b in pairwise(seen.tokens) if a.word == "in" and len(code := currency_of(b)) == 3]
    if len(codes) == 1 and not seen.shows(f"convert|{codes[0]}"):
        others = {currency_of(token) for token in seen.tokens} - {codes[0]}
        if others & seen.texts and seen.quotes("ccy|currency|notional") and not seen.quotes("base|reporting"):
            yield seen.dropped(f"in {codes[0]}", f"Give the rate, as in 'at 1 XXX = 1.1 {codes[0]}'.")


@cued("all|headroom|cushion")
def _all_in(seen: Evidence) -> Iterator[str]:
    if not seen.operators and seen.says("all (- )?in (interest )?(rate|cost)") and not seen.quotes("all.in"):
        yield seen.dropped("all in", "Spell out the calculation, as in 'base rate plus margin'.")
    phrase = seen.says("(headroom|cushion) (over|above)")
    if phrase and ast.Div in seen.operators and not seen.says("<percent>|ratio|times"):
        yield f"'{phrase}' would be read as a division. Ask for the 'headroom' alone."


def _unasked_row(seen: Evidence) -> Iterator[str]:
    """The one row that is read has no word of the question, and another row has."""
    for cube in seen.statements if not seen.operators and seen.result.kind == "number" else ():
        rows, table = seen.rows_read(cube), cube.table
        if len(rows) != 1 or rows[0] in table.totals or any(t.kind != "word" for t in seen.tokens):
            continue
        words = cube.words(table.full_label(rows[0]))
        if words & seen.stems or not any(word[0] == "@" for word in words):
            continue
        asked = seen.stems - seen.words_read(cube)
        if not all(any(word[0] == "@" for word in cube.words(table.labels[row])) for row in cube.body[:50]):
            for label in (label for label in table.labels[:300] if cube.words(label) & asked):
                yield f"That could be '{label}' or '{table.labels[rows[0]]}'. Name the row in full."


def _rows_as_amount(seen: Evidence) -> Iterator[str]:
    """ "Reps with new logos" are reps, and "loads for Acme" may be a count as well as their revenue."""
    if len(seen.measures) != 1 or seen.operators or not seen.result.label.startswith("total"):
        return
    name = seen.measures[0].name
    noun = seen.says(r"^[a-z]+s(?= (with|having|in arrears))")
    for cube in seen.ledgers if noun and seen.result.label == f"total {name}" else ():
        if not cube.words(noun) & cube.words(name) and not find("<money>|<pay>", noun):
            yield seen.dropped(noun, f"Ask 'which have {name} above 0'.")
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


@cued("overdue|due|late")
def _overdue_balance(seen: Evidence) -> Iterator[str]:
    """In an ageing report, the whole balance is not what is overdue."""
    word = seen.says("^(total )?<late>(?= less| minus| excluding| -)")
    for cube in seen.cubes if word else ():
        is_whole = find("^total (balance|total) −", seen.result.label) and not seen.quotes("current|not")
        if cube.buckets and is_whole:
            yield seen.dropped(word, "Name the columns to add up.")


@cued("fy|year|annual")
def _whole_year(seen: Evidence) -> Iterator[str]:
    word = seen.says("fy|full year|annual")
    if not word or not seen.measures or seen.operators:
        return
    for cube in seen.statements if all(find("^month|mtd", c.name) for c in seen.measures) else ():
        if any(find("fy|full year|annual", column.name) for column in seen.unused(cube, cube.measures)):
            yield seen.dropped(word, "Name that column, as in 'full year budget / 12'.")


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


@cued("costs?")
def _cost_as_sales(seen: Evidence) -> Iterator[str]:
    if len(seen.measures) != 1 or not seen.ledgers or not seen.says("costs?") or seen.says("<revenue>"):
        return
    if find("^(net |gross |total )?(sales|revenue|turnover)$", seen.measures[0].name) and not seen.quotes(
        "costs?"
    ):
        yield seen.dropped("cost", "Name the columns to add up.")


def _unused_column(seen: Evidence) -> Iterator[str]:
    """A heading, typed in full, that leaves no mark on the plan. A row's own noun need leave none."""
    for cube in seen.ledgers:
        for index, column in enumerate(cube.columns):
            words = cube.words(column.name)
            if not words or not words <= seen.stems or column.name in seen.texts or column.period:
                continue
            shown = seen.words_read(cube) | cube.words(" ".join([seen.result.label, *seen.plan.notes]))
            unread = words - shown - ({"date"} if seen.used(cube, cube.dates) else set())
            if not (column.name.lower().endswith(" by") and column.name.lower() in seen.question):
                unread = unread.difference(*map(cube.vocabulary.of_class, IDLE_CLASSES))
            is_noun = column.kind == "text" and (index == 0 or cube.is_key(index))
            is_subject = words <= cube.words(" ".join(cube.titles[:4]))
            if unread and not is_noun and not is_subject and not _may_go_unread(seen, column.name):
                yield seen.dropped(column.name, "Give that column a condition, or leave it out.")


def _may_go_unread(seen: Evidence, name: str) -> bool:
    """ "Any status" sets no condition, "ex VAT" picks the net column, and a variance holds its budget."""
    return bool(
        find("^(date|<time>|<party>)$", name)
        or seen.says(rf"(any|all|every|whatever( the)?|(regardless|irrespective) of) {re.escape(name)}\w*")
        or (find("vat|gst|tax", name) and seen.says(r"ex\w*|inc\w*|before|after|pre|net|gross|with(out)?"))
        or (find("<goal>|actuals?", name) and seen.quotes("<moved>|fav|unfav|attainment"))
    )


def _idle_clause(seen: Evidence) -> Iterator[str]:
    """A row that stands apart from one term may still be inside another, and adding back changes a figure."""
    if any("has a row of its own" in note for note in seen.plan.notes):
        is_sum = ast.Add in seen.operators and seen.says(r"plus|\+|=|defined?|means")
        if is_sum or seen.says(r"add(s|ed|ing)? (\w+ ){0,3}back|addbacks?"):
            yield "One clause would change nothing. Write the whole calculation, as in 'A plus B plus C'."


CHECKS = (
    _opposite,
    _other_unit,
    _all_in,
    _unasked_row,
    _rows_as_amount,
    _overdue_balance,
    _whole_year,
    _open_items,
    _defined_word,
    _cost_as_sales,
    _unused_column,
    _idle_clause,
)
