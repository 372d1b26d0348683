"""An appraisal of several projects side by side, each a column of cash flows, and what-ifs on those flows."""

from __future__ import annotations

from pot_engine.planner.builtin.code.appraisal import projects
from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item

_NOUNS = frozenset(("project", "option", "proposal", "investment", "scheme", "alternative", "one"))
_EACH = ("which", "count", "by", "each", "per", "every", "any", "rank")
_SIZES = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6}


def read_projects(sentence: Sentence, names: Names) -> None:
    at = sentence.find(*_EACH) if sentence.has("npv", "irr", "payback") else None
    if at is None or len(names.cubes) != 1:
        return
    size, items = len(projects(next(iter(names.cubes.values())))), sentence.items
    noun = sentence.skip(at + 1, "of")
    noun += noun < len(items) and _SIZES.get(items[noun].text.lower()) == size
    is_named = noun < len(items) and stem_of(items[noun]) in _NOUNS
    is_bare = sentence.role(at) in ("which", "count") and sentence.role(noun) in ("with", "is")
    if size > 1 and (is_named or is_bare):
        items[at + 1 : noun + is_named] = [Item("link", (), link=Link("kind", "column"))]
