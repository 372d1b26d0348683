"""Each operation that the question asks for is in the program, and each one in the program was asked for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from pot_engine.planner.builtin.checks.cues import cued, cues, find
from pot_engine.planner.builtin.checks.evidence import Evidence
from pot_engine.planner.builtin.lexicon.vocabulary import name_stem
from pot_engine.planner.builtin.links.tagging import Item

_COMPARING = ("above", "over", "below", "at_least", "at_most")
# These are prepositions too, as in "under Assets". Only before a figure or a date are they tests.
_TESTING = (*_COMPARING, "before", "after", "until", "since")
_SUBTRACTING = ("change", "difference", "versus", "variance", "overspend", "underspend")


@cache
def _marks() -> dict[str, re.Pattern[str]]:
    return {role: re.compile(mark) for roles, mark in cues("marks").items() for role in roles.split()}


def _unmarked(seen: Evidence) -> Iterator[str]:
    for item, following in zip(seen.items, [*seen.items[1:], None], strict=False):
        mark = _marks().get(item.role)
        if mark and not (
            mark.search(seen.outline) or _is_named(seen, item) or _is_idle(seen, item, following)
        ):
            yield seen.dropped(item.text, "Spell out the calculation, or leave that out.")


def _is_idle(seen: Evidence, item: Item, following: Item | None) -> bool:
    """Whether the word is here a preposition or a dash, or the sheet has done its work."""
    if item.tokens[0].word in ("up", "until", "till") and seen.shows("ytd|to date"):
        return True
    if item.role in _TESTING:
        is_test = following and (following.role in ("number", "date") or find("<goal>", following.text))
        is_band = following and following.role == "number" and seen.quotes(re.escape(following.text))
        return not is_test or bool(is_band) or bool(item.role == "over" and seen.says("over the"))
    if item.role == "percent":
        return bool(seen.result.unit.style or ".figure(" in seen.plan.program)
    if item.role == "change" and seen.says("(else|nothing) chang\\w+"):
        return True
    if item.role in ("minus", "plus"):
        return item.tokens[0].kind == "mark"
    return item.role in _SUBTRACTING and bool(seen.quotes("<gap>|change|chg|movement|growth|vs?"))


def _is_named(seen: Evidence, item: Item) -> bool:
    """Whether an operator's word is part of a label, a title or a metric's name."""
    stems = set(map(name_stem, item.tokens))
    titles = (cube.words(" ".join(cube.titles[:5])) | cube.shared_column_words for cube in seen.cubes)
    return any(stems & words for words in (*map(seen.named, seen.cubes), *titles))


def _conditions(seen: Evidence) -> Iterator[str]:
    """Two comparisons in the question are two in the program."""
    asked = [item for item in seen.items if item.role in _COMPARING]
    if len(asked) < 2 or len(re.findall("[<>]", seen.outline)) != 1:
        return
    if seen.says("also|both|but") or (seen.says("and") and not seen.quotes("over|under|above|below")):
        yield seen.dropped(asked[-1].text, "Ask about one condition at a time.")


@cued("up|down")
def _unasked_change(seen: Evidence) -> Iterator[str]:
    """The "up" of "end up" is no rise."""
    is_change = seen.result.label.startswith(("change from", "decrease from"))
    phrase = is_change and seen.says(r"<phrasal>\w* (up|down)")
    if phrase and not find("<compared>", seen.question.replace(phrase, "")):
        yield f"'{phrase}' would be read as a change. Leave it out, or ask for the 'change'."


@cued("longest|shortest|oldest|newest|youngest|earliest|soonest|recent(ly)?")
def _guessed_for_time(seen: Evidence) -> Iterator[str]:
    """The oldest is not the largest."""
    word = seen.says("longest|shortest|oldest|newest|youngest|earliest|soonest|most recent(ly)?")
    if not word or not seen.measures or not find("largest|smallest|top|bottom", seen.outline):
        return
    is_timed = seen.quotes(r"<calendar>|age|life|term|tenor|tenure|hours|time|duration|due|\w+ed|dso")
    if not is_timed and any(not seen.used(cube, cube.dates) for cube in seen.ledgers):
        yield seen.dropped(word, "Name the column of dates, as in 'earliest start date'.")


def _unasked_division(seen: Evidence) -> Iterator[str]:
    """Nothing is divided unless the question, or the definition of a metric, says so."""
    if "÷" in seen.result.label and not (seen.has_metric or "%" in seen.outline or seen.says("<dividing>")):
        yield seen.misread("no division", "Write 'A / B' if you mean one.")


@cued("per")
def _undivided(seen: Evidence) -> Iterator[str]:
    """ "Per day" divides, averages or breaks down, unless the figure is so already."""
    phrase = seen.says(r"per (?!(the|our|annum|year|cent|month|quarter)\b)\w+")
    if (
        not phrase
        or re.search(r"÷|×|\[table|for each", seen.outline)
        or seen.quotes("per|.*/.*|<price>|each")
    ):
        return
    noun = phrase.removeprefix("per ")
    is_row = "average" in seen.outline and not find("<calendar>|hour", noun)
    about = " ".join(note.text for cube in seen.cubes for note in cube.table.notes)
    is_named = any(cube.words(noun) & seen.named(cube) for cube in seen.cubes)
    if not (is_row or is_named or find("per", about) or "average of" in seen.outline):
        yield seen.dropped(phrase, "Spell out the calculation, as in 'A / B'.")


@cued("first|last|final|earliest")
def _unordered(seen: Evidence) -> Iterator[str]:
    """The first or last of a ledger's rows is not all of them."""
    word = seen.says(r"(first|last|final|earliest)(?= (?!<calendar>|half|\d|name)\w)")
    if not word or not seen.result.label.startswith(("total", "average", "the number of rows")):
        return
    if not seen.shows(rf"{word}|date(?=\()|<calendar>|<month>|q[1-4]|(fy)?\d{{4}}|closing|opening"):
        for cube in (
            cube for cube in seen.ledgers if not any(word in title.lower() for title in cube.titles)
        ):
            if not any(cube.is_key(index) for chain in seen.filters(cube) for index, _ in chain):
                yield seen.dropped(word, f"Name the column of dates, as in 'the {word} invoice date'.")


CHECKS = (
    _unmarked,
    _conditions,
    _unasked_change,
    _guessed_for_time,
    _unasked_division,
    _undivided,
    _unordered,
)
