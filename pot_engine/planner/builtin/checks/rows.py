"""The rows that the program keeps, against the rows that the question speaks of."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import MOST_ROWS, Evidence
from pot_engine.planner.builtin.tables.cube import Cube, is_running_balance
from pot_engine.runtime.unit import ISO_CURRENCIES


def _nothing_left(seen: Evidence) -> Iterator[str]:
    """No row is a fair answer to filters that were typed. After a guess at one, it shows the guess wrong."""
    if seen.result.kind != "number":
        return
    for cube in (cube for cube in seen.cubes if len(cube.table) <= MOST_ROWS):
        for chain in seen.filters(cube):
            is_plain = not any(column in cube.time.period_fields for column, _ in chain)
            is_guess = is_plain and any(
                not cube.words(value) <= seen.stems or value in ISO_CURRENCIES or cube.is_key(column)
                for column, value in chain
            )
            rows = (
                r for r in cube.body if all(str(cube.columns[c].values[r]) == value for c, value in chain)
            )
            if len(chain) > 1 and is_guess and next(rows, None) is None:
                wanted = " and ".join(f"{cube.columns[column].name} {value}" for column, value in chain)
                yield f"No row has {wanted}. Name the rows as the table does."


def _loose_filter(seen: Evidence) -> Iterator[str]:
    """One word of its heading does not ask for the rows that a column marks with yes."""
    for cube in seen.cubes:
        for column, value in {step for chain in seen.filters(cube) for step in chain}:
            name = cube.columns[column].name
            unsaid = [word for word in cube.words(name) - seen.stems if not find("<flag_word>", word)]
            said = [word for word in cube.words(name) & seen.stems if not find("<flag_word>", word)]
            if (
                find("^(yes|y|true)$", value)
                and said
                and unsaid
                and not seen.says("<negation>|with|have|has")
            ):
                yield f"Only the rows marked '{name}' would count. Write that in full, or say 'all rows'."


@cued("<people>|current(ly)?|payroll")
def _leavers(seen: Evidence) -> Iterator[str]:
    if not seen.says("headcount|heads|(many|of) <people>|current(ly)?|on (the )?payroll"):
        return
    if seen.says("all|ever|including|rows|listed|list|total number|<milestone_verb>|<left>"):
        return
    for cube in seen.ledgers:
        signs = [
            cube.columns[index].name
            for index in cube.fields
            if (index in cube.dates and find("<left>", cube.columns[index].name) and cube.distinct(index))
            or (len(values := cube.distinct(index)) < 8 and any(find("^<left>$", str(v)) for v in values))
        ]
        if signs and not seen.texts.intersection(signs) and not seen.quotes("status"):
            yield f"'{signs[-1]}' shows that some have left. Say 'active', or 'all' to take them in too."


def _unread_value(seen: Evidence) -> Iterator[str]:
    """A value of a field, typed in full, that the program never mentions."""
    for cube in (cube for cube in seen.ledgers if len(cube.table) <= MOST_ROWS):
        for name, value, words in cube.once(_telling_values):
            if not words <= seen.stems or name in seen.texts:
                continue
            is_read = words & (seen.words_read(cube) | cube.words(seen.result.label))
            if not is_read and not seen.says("<negation>|un\\w+|other|rest|net of|inclu\\w+|after"):
                yield seen.dropped(value, f"Write 'where {name} is {value}'.")


def _telling_values(cube: Cube) -> list[tuple[str, str, frozenset[str]]]:
    """Each field's name, with each value whose words could mean nothing else, and those words."""
    known = cube.words(" ".join([*cube.titles, *(column.name for column in cube.columns)]))
    return [
        (cube.columns[index].name, value, words)
        for index in cube.fields
        if 1 < len(values := cube.distinct(index)) < 40
        for value in values
        if isinstance(value, str) and len(value) > 3 and (words := cube.words(value))
        if known.isdisjoint(words) and not find("^<everyday>$", value)
    ]


def _hidden_total(seen: Evidence) -> Iterator[str]:
    """A last row that adds up the others, though nothing marks it as a total."""
    if not re.search(r"table\.(sum|mean|median|max|largest|count)\(", seen.code):
        return
    for cube in (cube for cube in seen.cubes if 5 < len(cube.body) <= MOST_ROWS):
        for column in seen.used(cube, cube.measures):
            *parts, last = (column.values[row] for row in cube.body)
            figures = [value for value in parts if isinstance(value, Decimal) and value]
            if len(figures) > 4 and min(figures) > 0 and last == sum(figures):
                row = cube.table.sheet_rows[cube.body[-1]]
                yield f"Row {row} seems to be a total of the rows above. Label it 'Total', or leave it out."


@cued("spent|spend|spending|expenditure|owe[sd]?|owing")
def _wrong_book(seen: Evidence) -> Iterator[str]:
    """Spending is not in a list of receipts, and debts are not on a bank statement."""
    for cube in seen.ledgers:
        about = " ".join([*cube.titles[:5], *(column.name for column in cube.columns)])
        is_income = find("donations?|receipts|gifts|grants received", " ".join(cube.titles[:5]))
        word = seen.says("(been|we) (spent|spend)|spending|expenditure")
        if word and is_income and not find("<cost>|spen[dt]|out|payments?|paid", about):
            yield f"The table lists money received, and '{word}' asks for money spent. Select that table."
        word = seen.says("owe[sd]?|owing")
        is_bank = word and find("(paid|money) (in|out)|withdrawals?", about)
        if is_bank and seen.filters(cube) and any(is_running_balance(cube, i) for i in cube.measures):
            yield "A bank account shows what was paid, not what is owed. Select the list of invoices."


@cued("be")
def _not_yet(seen: Evidence) -> Iterator[str]:
    """What is "to be approved" is not what is approved."""
    state = seen.says(r"(?<=\bto be )([a-z]+ed|paid)")
    if state and find(rf"is {state}", seen.result.label) and not seen.says("^(how|what) .* (has|have) to"):
        yield seen.dropped("to be", f"Name the status, as in 'not {state}'.")


@cued("payments?")
def _payment(seen: Evidence) -> Iterator[str]:
    """A loan's payment is its interest too."""
    is_principal = [column.name.lower() for column in seen.measures] == ["principal"]
    if is_principal and seen.says("(monthly|quarterly|annual|yearly|total) payments?$"):
        for cube in seen.cubes:
            if any(find("^interest$", column.name) for column in seen.unused(cube, cube.measures)):
                yield "A payment is more than its 'Principal'. Name the column."


@cued("all|across|both|every")
def _all_of_them(seen: Evidence) -> Iterator[str]:
    """ "Across all currencies" keeps every currency. Only a share or a comparison may single one out too."""
    phrase = seen.says(r"(all|across|both) (of )?(the |our )?(?!all )[a-z]+s|every [a-z]+")
    if not phrase or seen.operators or seen.result.kind == "bool" or seen.says("<negation>|vs|versus|and"):
        return
    for cube in seen.ledgers:
        noun = cube.words(phrase.split()[-1])
        for column, value in sorted({step for chain in seen.filters(cube) for step in chain}):
            name = cube.columns[column].name
            is_currency = value in ISO_CURRENCIES and find("currenc(y|ies)|ccys?", phrase)
            if is_currency or (noun and noun == cube.words(name)):
                advice = "Give a rate, or ask by currency." if is_currency else f"Ask for it by {name}."
                yield f"The question says '{phrase}', but only {value} would count. {advice}"


CHECKS = (
    _nothing_left,
    _loose_filter,
    _leavers,
    _unread_value,
    _hidden_total,
    _wrong_book,
    _not_yet,
    _payment,
    _all_of_them,
)
