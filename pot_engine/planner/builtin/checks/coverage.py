"""From the question to the program: each word, number, period and currency must leave a mark."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pot_engine.planner.builtin.checks.cues import cued, cues, find
from pot_engine.planner.builtin.checks.evidence import IDLE_CLASSES, Evidence
from pot_engine.planner.builtin.lexicon.tokens import currency_of
from pot_engine.planner.builtin.lexicon.vocabulary import name_stem
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.unit import same_dimension

_MOST_LABELS = 300
# A table that starts lower than this has a heading of its own, apart from the sheet's title.
_TITLE_ROWS = 10


def _figure_names(cube: Cube) -> list[tuple[str, frozenset[str]]]:
    """The columns of figures and the rows of a statement, each with the words that a question must have."""
    table = cube.table
    columns = (cube.columns[index] for index in cube.measures)
    texts = [(c.name, c.parts[-1] if c.parts else c.name) for c in columns if not (c.period or c.is_total)]
    rows = cube.body[:_MOST_LABELS] if cube.itemised else ()
    texts += [(table.labels[row], table.labels[row]) for row in rows]
    optional = cube.vocabulary.of_class("optional")
    named = ((name, cube.words(text.split("(")[0]) - optional) for name, text in texts)
    return [(name, words) for name, words in named if words and not any(word[0] == "@" for word in words)]


def _unread_figure(seen: Evidence) -> Iterator[str]:
    """A row or column of figures, typed in full, that the program never reads."""
    for cube in seen.cubes:
        for name, words in cube.once(_figure_names):
            if not words <= seen.stems or name in seen.texts:
                continue
            unread = seen.unread(cube, words - cube.vocabulary.of_classes(*IDLE_CLASSES))
            if unread and not _may_go_unread(seen, cube, name):
                yield seen.dropped(name, "Ask for it by that name alone, or spell out the calculation.")


def _may_go_unread(seen: Evidence, cube: Cube, name: str) -> bool:
    """ "Ex VAT" picks the net column, a variance holds its budget, and a difference can be worked out."""
    return bool(
        (find("vat|gst|tax", name) and seen.says(r"ex\w*|inc\w*|before|after|pre|net|gross|with(?! no)"))
        or (find("<goal>|actuals?", name) and seen.quotes("<moved>|fav|unfav|attainment"))
        or (seen.result.unit.style and seen.says(rf"(of|on|to|over) (total )?{re.escape(name)}"))
        or (cube.itemised and _is_in_total(seen, cube, name))
        or find("^<time>", name)
        or (cube.words(seen.says(r"(?<=\bper )\w+")) == cube.words(name) and seen.quotes(r"per|\w+/\w+"))
        or (find("<qualifier>", name) and seen.result.label.startswith("the latest"))
        or seen.says(rf"inclu\w+ {re.escape(name)}")
        or "% " in f"{seen.outline} "
        or (find("<moved>", name) and (seen.operators or seen.shows("growth|cagr")))
    )


def _is_in_total(seen: Evidence, cube: Cube, name: str) -> bool:
    """A question may go on to list the rows that its total holds."""
    totals = (row for row in seen.rows_read(cube) if cube.is_plain_total(row))
    is_listing = seen.says(r",|:|and|i e") or "(" in seen.question
    return (
        bool(is_listing)
        and name in cube.table.labels
        and any(cube.table.labels.index(name) < row for row in totals)
    )


def _field_names(cube: Cube) -> list[tuple[str, frozenset[str]]]:
    """The headings of text and dates, but for those that name a row or the table's subject."""
    subject = cube.words(" ".join(cube.titles[:4]))
    return [
        (column.name, words)
        for index, column in enumerate(cube.columns)
        if index not in cube.measures and not column.period
        if not (column.kind == "text" and (index == 0 or cube.is_key(index)))
        if not (words := cube.words(column.name)) <= subject
        if not find("^(date|day|<time>|<party>)$", column.name)
    ]


def _unread_field(seen: Evidence) -> Iterator[str]:
    """A heading of text or dates, typed in full, that leaves no mark on the plan."""
    for cube in seen.ledgers:
        for name, words in cube.once(_field_names):
            if not words <= seen.stems or name in seen.texts:
                continue
            shown = seen.words_read(cube) | cube.words(" ".join([seen.result.label, *seen.plan.notes]))
            unread = words - shown - ({"date"} if seen.used(cube, cube.dates) else set())
            if not (name.lower().endswith(" by") and name.lower() in seen.question):
                unread -= cube.vocabulary.of_classes(*IDLE_CLASSES)
            any_value = rf"(any|all|every|whatever( the)?|(regardless|irrespective) of) {re.escape(name)}\w*"
            if unread and not seen.says(any_value):
                yield seen.dropped(name, "Give that column a condition, or leave it out.")


def _unread_sense(seen: Evidence) -> Iterator[str]:
    """A word such as "owe" or "spent" fits a column that is not read, and none that is."""
    for cube in seen.cubes if seen.measures and " is not " not in seen.result.label else ():
        for said, heading, names in cube.once(_senses):
            word = seen.says(said)
            if not word or "% " in seen.outline or seen.quotes(heading):
                continue
            is_metric = seen.has_metric and find(word, seen.result.label)
            is_carried = find("<qualifier>", word) and seen.result.label.startswith("the latest")
            is_unread = seen.unread(cube, cube.words(word)) or seen.noted("No column")
            if is_unread and not (is_metric or is_carried or _is_only_timed(seen, cube)):
                yield seen.dropped(word, f"Name the column, as in '{names[0]}'.")


def _is_only_timed(seen: Evidence, cube: Cube) -> bool:
    """A heading such as "Sep" has no sense of its own to clash with the question's."""
    return all(word[0] == "@" for column in seen.measures for word in cube.words(column.name))


def _senses(cube: Cube) -> list[tuple[str, str, list[str]]]:
    """Each sense that a column has: how a question says it, how a heading does, and those columns."""
    names = [cube.columns[index].name for index in cube.measures if not cube.columns[index].unit.style]
    senses = ((said, cues("headed")[sense]) for sense, said in cues("said").items())
    return [
        (said, heading, fitting)
        for said, heading in senses
        if (fitting := [name for name in names if find(heading, name)])
    ]


def _unread_number(seen: Evidence) -> Iterator[str]:
    """Only the digits are compared, since the program may hold an amount in another scale."""
    amounts = [
        (at, token.amount)
        for at, token in enumerate(seen.tokens)
        if token.amount and not (token.period and token.text in seen.plan.program)
    ]
    if not amounts:
        return
    text = " ".join([seen.plan.program, *seen.plan.notes, *(t for cube in seen.cubes for t in cube.titles)])
    held = {_digits(number) for number in re.findall(r"\d[\d.]*", re.sub(r"(?<=\d),(?=\d)", "", text))}
    for at, amount in amounts:
        if _digits(f"{amount.value:f}") in {"", "1", *held}:
            continue
        # "The five years" or "three stores" only counts what the table has, and an age becomes a date.
        is_year = 1900 < amount.value < 2100 or _digits(f"{amount.value + 2000:f}") in held
        is_bound = _digits(f"{amount.value + 1:f}") in held or seen.shows(r"date(?=\()")
        is_spent = amount.value <= 13 or is_year or is_bound
        is_replaced = seen.says(r"if .*from .* to") and seen.tokens[at - 1].word == "from"
        if not (amount.is_count and is_spent) and not is_replaced:
            yield seen.dropped(seen.tokens[at].text)


def _digits(number: str) -> str:
    return number.replace(".", "").strip("0")


def _other_period(seen: Evidence) -> Iterator[str]:
    """The one year that the question names is not the year of any column that is read."""
    years = {token.period.year for token in seen.tokens if token.period and token.period.year}
    read = {column.period.year if column.period else None for column in seen.measures}
    if (
        years
        and read
        and None not in read
        and not years & read
        and not seen.says("<compared>|start|beginning|opening|fy ?\\d*")
    ):
        is_fiscal = any(token.period and token.period.fiscal for token in seen.tokens)
        if not is_fiscal and not seen.quotes(r"\d{4}.*thereafter|" + "|".join(map(str, years))):
            yield seen.dropped(str(min(years)), "Name the column in full.")


def _defaulted_period(seen: Evidence) -> Iterator[str]:
    """The latest period stands in only where the question says nothing of time."""
    if not seen.noted("No period was named"):
        return
    named = [token.text for token in seen.tokens if token.period and not token.period.to_date]
    span = seen.says("(over|during|across|through(out)?) the (whole |full )?(year|period)|<lifetime>")
    span = (
        ""
        if seen.quotes("full year|total|fy") or " to " in seen.result.label.partition("change from")[0]
        else span
    )
    is_whole = all(not seen.unused(cube, cube.measures) for cube in seen.cubes) and len(seen.measures) > 1
    if (span and not is_whole) or (named and not seen.says("<compared>|from|than")):
        yield f"'{span or named[0]}' would not apply to every figure. Name the period of each."


@cued("since|from|date|lifetime|time|itd|ltd")
def _lifetime(seen: Evidence) -> Iterator[str]:
    """What was spent since inception is more than this year's column."""
    phrase = seen.says("<lifetime>")
    if not phrase or len(seen.measures) != 1 or seen.quotes(r"<lifetime>|cum\w*"):
        return
    if seen.measures[0].period or find("month|mtd|ytd", seen.measures[0].name):
        yield seen.dropped(phrase, "Name the columns to add up, as in 'A + B'.")


@cued("in|currenc(y|ies)")
def _other_currency(seen: Evidence) -> Iterator[str]:
    """The answer is in the currency that was asked for."""
    given = seen.result.unit.currency
    if seen.result.kind != "number" or "convert" in seen.code:
        return
    for before, token in zip(seen.tokens, seen.tokens[1:], strict=False):
        asked = before.word == "in" and currency_of(token)
        is_other = asked and len(given) == len(asked) == 3 and not same_dimension(asked, given)
        if is_other and not seen.shows(str(asked)):
            yield f"The figure is in {given}. Give a rate, as in 'at 1 {given} = 1.1 {asked}'."
    basis = seen.says("(local|constant|functional|original) currenc(y|ies)")
    if basis and not seen.quotes(f"{basis.split()[0]}|lc|lcy|fcy|cc"):
        yield seen.dropped(basis, "Name the columns, or spell out the conversion.")


def _remarked_words(cube: Cube) -> frozenset[str]:
    """The words that only a note below the title has."""
    table = cube.table
    notes = [note.text for note in table.notes]
    above = [f"A{table.sheet_rows[0] - rows}" for rows in (2, 3)]
    heading = [note.text for note in table.notes if note.cell in above and table.sheet_rows[0] > _TITLE_ROWS]
    titles = [table.name, table.sheet, *notes[:2], *heading]
    known = cube.words(" ".join([*titles, *(column.name for column in cube.columns)]))
    return cube.words(" ".join(notes[2:])) - known - cube.vocabulary.of_classes(*IDLE_CLASSES)


def _remarked(seen: Evidence) -> Iterator[str]:
    """ "Overdrafts are in brackets" does not make every balance an overdraft."""
    for cube in seen.ledgers:
        remarked = cube.once(_remarked_words) & seen.stems
        if not remarked or seen.says("<negation>|inclu\\w+|net of") or seen.shows("<narrowed>|figure"):
            continue
        unread = seen.unread(cube, remarked) - cube.words(" ".join(seen.plan.notes))
        for token in (token for token in seen.tokens if token.stem in unread and name_stem(token)):
            is_plain = token.kind == "word" and (token.word,) not in cube.vocabulary.operators
            is_rate = seen.says(f"{re.escape(token.word)} rates?") and seen.quotes("rate")
            if is_plain and not (is_rate or currency_of(token) or find("<descriptive>", token.word)):
                yield seen.dropped(token.word, "Name the column, and a condition such as 'below 0'.")


@cued("he|she|his|her|him|that|those|same")
def _unread_reference(seen: Evidence) -> Iterator[str]:
    """ "Her pay" and "that department" point at a row that only an earlier question named."""
    phrase = seen.says(
        r"he|she|his|her|him|(for|of|in|on|with|from|to|about|does|did|is) (that|those|the same) \w+"
    )
    if not phrase or seen.result.kind != "number" or find("<calendar>|period|<percent>", phrase):
        return
    for cube in seen.cubes:
        rows = [row for row in seen.rows_read(cube) if not cube.is_plain_total(row)] if cube.itemised else []
        is_named = any(
            cube.words(cube.table.labels[row]) & seen.stems - {"total"} for row in seen.rows_read(cube)
        )
        if not rows and not is_named and not find("where|has|largest|smallest|top", seen.outline):
            yield f"It is not clear what '{phrase}' stands for. Each question stands alone, so give the name."


@cued("<falling>")
def _unread_direction(seen: Evidence) -> Iterator[str]:
    """Where rows are picked or counted, a fall, a loss or a miss must be tested as one."""
    word = seen.says("<falling>")
    if not seen.says("^(<count>|which|who|list)") or seen.says("<superlative>|most|least|furthest|by|if"):
        return
    label = seen.result.label
    is_turned = re.search("<|decrease|smallest|negative|minus", label) or find("<goal>(?= −| > [a-z])", label)
    if ">" in label and not is_turned and not seen.quotes(word):
        yield seen.dropped(word, "Write the condition in full, as in 'A below B' or 'A below 0'.")


@cued("owe[sd]?|owing")
def _nothing_owed(seen: Evidence) -> Iterator[str]:
    """What was charged or sold does not say what is owed."""
    about = " ".join(title for cube in seen.ledgers for title in cube.titles[:6])
    about += " ".join(cube.table.full_label(row) for cube in seen.statements for row in seen.rows_read(cube))
    is_flow = seen.quotes("<revenue>|<cost>|profit|margin|purchases|spend")
    if is_flow and not seen.quotes("<debt>|<settled>|status") and not find("<debt>", about):
        yield seen.dropped(seen.says("owe[sd]?|owing"), "Select the list of what is still open.")


CHECKS = (
    _unread_figure,
    _unread_field,
    _unread_sense,
    _unread_number,
    _other_period,
    _defaulted_period,
    _lifetime,
    _other_currency,
    _remarked,
    _unread_reference,
    _unread_direction,
    _nothing_owed,
)
