"""How old a row is, where no column says: "more than 60 days old", "in service the longest"."""

from __future__ import annotations

import re
from datetime import date

from pot_engine.planner.builtin.grammar.comparisons import OPERATORS
from pot_engine.planner.builtin.grammar.dated import as_day, issued_column
from pot_engine.planner.builtin.grammar.sentence import Condition, Sentence, stem_of
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Elapsed, Number, Term, Test
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.when import When

_CUES = frozenset(("old", "older", "age", "longest"))
_AGE_COLUMN = re.compile(r"\b(?:aged?|days? (?:old|open|outstanding)|tenure|service)\b", re.I)
_STARTED = re.compile(r"\b(?:hired?|join\w*|start\w*|acquired|acquisition|in[ -]service|purchased?)\b", re.I)
# As the items have it, without "been", "us" and "the".
_STAYED = re.compile(
    r"(?:has|have) (?:(?:with(?: company| firm)?|employed|in service|on books|served) )?longest$"
)


def read_ages(items: list[Item], names: Names) -> list[Item]:
    if len(names.cubes) != 1 or _CUES.isdisjoint(token.word for item in items for token in item.tokens):
        return items
    sentence, cube = Sentence(items), next(iter(names.cubes.values()))
    if cube.itemised or any(_AGE_COLUMN.search(cube.columns[index].name) for index in cube.measures):
        return items
    _longest_there(sentence, cube)
    _days_old(sentence, cube)
    return sentence.items


def _longest_there(sentence: Sentence, cube: Cube) -> None:
    """With a second column of dates, some rows may have left."""
    items = sentence.items
    if len(cube.dates) != 1 or not _STARTED.search(name := cube.columns[cube.dates[0]].name):
        return
    if len(items) < 3 or (
        items[-2].text.lower() in ("has", "have")
        and any("hour" in cube.words(column.name) for column in cube.columns)
    ):
        return  # "who has worked the longest" may be by the hours
    for start in range(1, len(items)):
        if _STAYED.match(" ".join(item.text.lower() for item in items[start:])):
            link = Link("field", name, cube.position, column=cube.dates[0])
            items[start:] = [Item("link", (), link=link), Item("when", (), when=When("first"))]
            return


def _days_old(sentence: Sentence, cube: Cube) -> None:
    """A document's age runs from its own date, and not from when it is due."""
    items, day, issued = sentence.items, sentence.find("day"), issued_column(cube)
    if not day or issued is None or sentence.has("not") or not (today := _today(sentence, cube, issued)):
        return
    after = stem_of(items[day + 1]) if day + 1 < len(items) else ""
    lead, amount = items[max(day - 2, 0)], items[day - 1].amount
    if amount and (after == "old" or lead.text.lower() == "older than") and lead.role in OPERATORS:
        test = Test(OPERATORS[lead.role], Elapsed(Term(), issued, today), Number(amount))
        start, end, found = day - 2, day + 1 + (after == "old"), Condition("link", (), tests=(test,))
    elif day > 1 and stem_of(lead) == "age" and sentence.role(day - 1) == "in":
        start, end, found = day - 2, day + 1, Condition("link", items[day].tokens, days=(issued, today))
    else:
        return
    sentence.items = [item for item in (*items[:start], found, *items[end:]) if not item.when]


def _today(sentence: Sentence, cube: Cube, issued: int) -> date | None:
    """The one day that the title or the question names, if no row is dated later."""
    whens = [item.when for item in sentence.items if item.when]
    is_inner = any(item.when for item in sentence.items[1 : sentence.find("day")])  # it may date the rows
    if is_inner or any(when.kind != "at" for when in whens):
        return None
    periods = [when.periods[0] for when in whens] + ([cube.time.snapshot] if cube.time.snapshot else [])
    year = cube.time.snapshot.year if cube.time.snapshot else None
    days = {as_day(period, year) for period in periods}
    today = days.pop() if len(days) == 1 else None
    dates = [cube.columns[issued].values[row] for row in cube.body]
    return today if today and all(type(value) is date and value <= today for value in dates) else None
