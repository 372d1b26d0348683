"""An appraisal of several projects side by side, each a column of cash flows, and what-ifs on those flows."""

from __future__ import annotations

import re
from decimal import Decimal

from pot_engine.planner.builtin.code.appraisal import projects
from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.definitions import stated
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Term
from pot_engine.planner.builtin.tables.cube import Cube

_NOUNS = frozenset(("project", "proj", "option", "proposal", "investment", "scheme", "alternative", "one"))
_EACH = ("which", "count", "by", "each", "per", "every", "any", "rank")
_OUTLAYS = frozenset(("investment", "outlay", "cost", "spend", "outflow"))
_SIZES = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6}


def read_projects(sentence: Sentence, names: Names) -> None:
    _paid_back(sentence)
    is_appraisal = sentence.has("npv", "irr", "payback")
    if len(names.cubes) != 1 or not (is_appraisal or names.asked & {"upfront", "initial", "front", "outlay"}):
        return
    cube = next(iter(names.cubes.values()))
    size, at = len(projects(cube)), sentence.find(*_EACH)
    if size < 2 or not (is_appraisal or _outlay(sentence, cube)) or at is None:
        return
    items = sentence.items
    noun = sentence.skip(at + 1, "of")
    noun += noun < len(items) and _SIZES.get(items[noun].text.lower()) == size
    is_named = noun < len(items) and stem_of(items[noun]) in _NOUNS
    is_bare = sentence.role(at) in ("which", "count") and sentence.role(noun) in ("with", "is")
    if is_named or is_bare:
        items[at + 1 : noun + is_named] = [Item("link", (), link=Link("kind", "column"))]


def _outlay(sentence: Sentence, cube: Cube) -> bool:
    """The upfront investment is the size of the flow in year 0, if nothing else is paid out."""
    first = cube.body[0]
    at = next((at for at, item in enumerate(sentence.items) if stem_of(item) in ("upfront", "initial")), None)
    if at is None or not re.fullmatch(r"(?:year|yr|y)? ?0", cube.table.labels[first], re.I):
        return False
    if sentence.has("percent", "share", "share_of", "divide", "ratio"):
        return False
    if not _OUTLAYS.intersection(map(stem_of, sentence.items[at + 1 : at + 2])):
        return False
    year = Term((Link("row", cube.row_name(first), cube.position, frozenset([first])),))
    link = stated("net cash flow", "abs([year 0])", {"year 0": year}, "upfront investment")
    sentence.items[at : at + 2] = [Item("link", (), link=link)]
    return True


def _paid_back(sentence: Sentence) -> None:
    """ "Has it paid back by the end of year 3" tests the payback period."""
    stems = [stem_of(item) for item in sentence.items]
    at = next((at for at in range(1, len(stems)) if stems[at - 1 : at + 1] == ["paid", "back"]), None)
    rest = [item for item in sentence.items[at + 1 :] if item.role != "comma"] if at else []
    text = " ".join(item.link.text if item.link else item.text for item in rest)
    found = re.fullmatch(r"(?:by the end of|by end of|by|Year 0 to) year (\d+)(?: undiscounted)?", text, re.I)
    if at and found and sentence.items[0].text.lower() in ("has", "is"):
        years = Item("number", (), Amount(Decimal(found[1])))
        sentence.items[at - 1 :] = [Item("payback", ()), Item("at_most", ()), years]
