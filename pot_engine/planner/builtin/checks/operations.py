"""Each operation that the question asks for is in the program, and each one in the program was asked for."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from pot_engine.planner.builtin.checks.cues import cued, cues, find
from pot_engine.planner.builtin.checks.evidence import Evidence
from pot_engine.planner.builtin.lexicon.vocabulary import Vocabulary, name_stem
from pot_engine.planner.builtin.links.tagging import Item

_COMPARING = ("above", "over", "below", "at_least", "at_most")
# These are prepositions too, as in "under Assets". Only before a figure or a date are they tests.
_TESTING = (*_COMPARING, "before", "after", "until", "since")
_SUBTRACTING = ("change", "difference", "versus", "variance", "overspend", "underspend")


@cache
def _marks() -> dict[str, re.Pattern[str]]:
    return {role: re.compile(mark) for roles, mark in cues("marks").items() for role in roles.split()}


@lru_cache(maxsize=4)
def _phrases(vocabulary: Vocabulary) -> dict[str, list[tuple[str, re.Pattern[str]]]]:
    """By first word, each phrase that must leave a mark, with that mark."""
    phrases = defaultdict(list)
    for words, role in vocabulary.operators.items():
        if role in _marks():
            phrases[words[0]].append((" ".join(words), _marks()[role]))
    return dict(phrases)


def _unmarked(seen: Evidence) -> Iterator[str]:
    phrases = _phrases(seen.cubes[0].vocabulary) if seen.cubes else {}
    text = seen.question
    said = {mark for token in seen.tokens for phrase, mark in phrases.get(token.word, ()) if phrase in text}
    if all(mark.search(seen.outline) for mark in said):
        return  # tagging would take longer than all the other checks
    for item, following in zip(seen.items, [*seen.items[1:], None], strict=False):
        mark = _marks().get(item.role)
        if mark and not (
            mark.search(seen.outline) or _is_named(seen, item) or _is_idle(seen, item, following)
        ):
            yield seen.dropped(item.text, "Spell out the calculation, or leave that out.")


def _is_idle(seen: Evidence, item: Item, following: Item | None) -> bool:
    """Whether the word is here a preposition or a dash, or the sheet has done its work."""
    if item.tokens[0].word in ("up", "until", "till") and seen.shows(r"ytd|to date|date(?=\()"):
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


@cued("also|both|but|and")
def _conditions(seen: Evidence) -> Iterator[str]:
    """Two comparisons in the question are two in the program."""
    if len(re.findall("[<>]", seen.outline)) != 1:
        return
    asked = [item for item in seen.items if item.role in _COMPARING]
    if len(asked) < 2:
        return
    if seen.says("also|both|but") or (seen.says("and") and not seen.quotes("over|under|above|below")):
        yield seen.dropped(asked[-1].text, "Ask about one condition at a time.")


def _unasked_division(seen: Evidence) -> Iterator[str]:
    """Nothing is divided unless the question, or the definition of a metric, says so."""
    if "÷" in seen.result.label and not (seen.has_metric or "%" in seen.outline or seen.says("<dividing>")):
        yield seen.misread("no division", "Write 'A / B' if you mean one.")


CHECKS = (
    _unmarked,
    _conditions,
    _unasked_division,
)
