"""Ages in a question to the buckets of an ageing report: "more than 60 days overdue", "31 to 90 days"."""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.grammar.ages import read_ages
from pot_engine.planner.builtin.grammar.sentence import Condition, Sentence, stem_of
from pot_engine.planner.builtin.lexicon.tokens import ZERO
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Number, Term, Test
from pot_engine.planner.builtin.refusals import Ambiguous, quoted
from pot_engine.planner.builtin.tables.cube import Cube

_LATE = frozenset(("overdue", "late", "arrear", "delinquent"))
_AGE_WORDS = _LATE | {"old", "aged", "outstanding", "bucket"}
_OWED = frozenset(("balance", "amount", "aged"))
_NOT_DUE = re.compile(r"\bcurrent\b|not (?:yet )?due", re.I)
_OLDER = ("above", "over", "at_least")
_YOUNGER = ("below", "at_most", "until")


def read_buckets(items: list[Item], names: Names) -> list[Item]:
    items = read_ages(items, names)
    cube = next((cube for cube in names.cubes.values() if cube.buckets), None)
    if cube is None:
        _require_no_age(items)
        return items
    sentence = Sentence(_join_past_due(items))
    _free_ages(sentence)
    if _link_ages(sentence, cube) or _names_bucket(sentence):
        _link_whole(sentence, cube)
    else:
        _link_overdue(sentence, cube)
    _anything_in(sentence, cube)
    return sentence.items


def _require_no_age(items: list[Item]) -> None:
    """A column headed "60 days" may hold what is up to that old, or what is older."""
    for lead, number, unit in zip(items, items[1:], items[2:], strict=False):
        if lead.role in (*_OLDER, *_YOUNGER) and _is_headed_number(number) and stem_of(unit) == "day":
            raise Ambiguous(f"The headers do not say which ages '{number.text} days' has. Name the columns.")


def _is_headed_number(item: Item) -> bool:
    return item.role == "word" and item.text.isdigit()


def _free_ages(sentence: Sentence) -> None:
    """The "60 days" of "more than 60 days" is an age, although the header "31-60 days" has those words."""
    items = sentence.items
    is_tested = sentence.has("any", "with")
    for at, item in enumerate(items):
        if not _is_headed_number(item):
            continue
        lead = stem_of(items[at - 1]) if at else ""
        if lead == "over" and is_tested:
            items[at - 1] = replace(items[at - 1], role="over")
        is_range = sentence.role(at - 1) in ("and", "to", "minus") and sentence.role(at - 2) == "number"
        if is_range or lead == "past" or sentence.role(at - 1) in (*_OLDER, *_YOUNGER):
            items[at] = replace(item, role="number", amount=item.tokens[0].amount)


def _anything_in(sentence: Sentence, cube: Cube) -> None:
    """To "have anything over 90 days" is to have a figure in those buckets."""
    items = sentence.items
    is_asked = sentence.has("count", "which", "who") or sentence.role(0) in ("does", "is")
    for at, item in enumerate(items) if is_asked else ():
        if not (item.link and item.link.kind == "band" and sentence.role(at + 1) in ("", "and")):
            continue
        start = at
        while sentence.role(start - 1) in ("in", "any", "is") or (
            start and stem_of(items[start - 1]) in _OWED
        ):
            start -= 1
        if sentence.role(start - 1) == "with" or any(each.role == "any" for each in items[start:at]):
            test = Test(">", Term((item.link,)), Number(ZERO))
            is_of_one = sentence.role(0) == "does" and sentence.role(1) == "word" and cube.itemised
            above = [item, Item("above", ()), Item("number", (), ZERO)]
            items[start : at + 1] = above if is_of_one else [Condition("link", (), tests=(test,))]
            return


def _join_past_due(items: list[Item]) -> list[Item]:
    """Where a header has the words "past due", they come as two words of its name."""
    joined: list[Item] = []
    for item in items:
        if joined and (stem_of(joined[-1]), stem_of(item)) == ("past", "due"):
            joined[-1] = Item("word", joined[-1].tokens + item.tokens)
        else:
            joined.append(item)
    return joined


def _is_late(item: Item) -> bool:
    return item.role == "word" and (stem_of(item) in _LATE or item.text.lower() == "past due")


def _is_age(sentence: Sentence, at: int) -> bool:
    if sentence.role(at) != "word":
        return sentence.role(at) == "day"
    return _is_late(item := sentence.items[at]) or stem_of(item) in (*_AGE_WORDS, "day")


def _days(sentence: Sentence, at: int) -> int | None:
    item = sentence.items[at] if sentence.role(at) == "number" else None
    return int(item.amount.value) if item and item.amount and item.amount.is_count else None


def _stretch(sentence: Sentence, at: int, days: int) -> tuple[int, int, int | None, int | None] | None:
    """The items round the number at `at` that name some ages, with the least and the greatest age."""
    before, after = sentence.role(at - 1), sentence.role(at + 1)
    before = "over" if at and stem_of(sentence.items[at - 1]) == "past" else before
    joins = after in ("to", "minus") or (after, before) == ("and", "between")
    if joins and (last := _days(sentence, at + 2)) and last > days:
        return at - (before in ("between", "from")), at + 3, days, last
    if before in _OLDER or before in _YOUNGER:
        return (at - 1, at + 1, days, None) if before in _OLDER else (at - 1, at + 1, None, days)
    end = at + 1
    while _is_age(sentence, end):
        end += 1
    if sentence.role(end) in ("plus", "or_more"):
        return at, end + 1, days, None
    return (at, end + 1, None, days) if sentence.role(end) == "or_less" else None


def _link_ages(sentence: Sentence, cube: Cube) -> bool:
    """Link each stretch of ages to its buckets, and say whether there was one."""
    starts = {edge for low, _ in cube.buckets.values() for edge in (low, low - 1)}
    ends = {high for _, high in cube.buckets.values()}
    at, is_found = -1, False
    while (at := at + 1) < len(sentence.items):
        days = _days(sentence, at)
        if days is None or not (found := _stretch(sentence, at, days)):
            continue
        start, end, least, greatest = found
        if not (_is_age(sentence, end) or days in starts | ends):
            continue
        # "Under 60 days" may or may not take in what is not yet due.
        is_open = least is None and not (_is_late_stretch(sentence, end) or 0 in _first_days(cube))
        if is_open or least not in (None, *starts) or greatest not in (None, *ends):
            known = quoted(cube.columns[index].name for index in cube.buckets)
            raise Ambiguous(f"The ages are in the buckets {known}. Name the buckets to add up.")
        while _is_age(sentence, end) or sentence.role(end) == "or_more":
            end += 1
        if sentence.role(start - 1) == "by" and start > 1 and _is_late(sentence.items[start - 2]):
            start -= 1
        while start and (_is_late(before := sentence.items[start - 1]) or stem_of(before) in _OWED):
            start -= 1
        inside = [
            index
            for index, (low, high) in cube.buckets.items()
            if low >= (least or 0) and (greatest is None or high <= greatest)
        ]
        sentence.items[start:end] = [_item(cube, inside)]
        at, is_found = start, True
    return is_found


def _is_late_stretch(sentence: Sentence, end: int) -> bool:
    return any(map(_is_late, sentence.items[end : end + 2]))


def _first_days(cube: Cube) -> set[int]:
    """The youngest bucket's first day, unless a column of what is not yet due comes before it."""
    first = min(cube.buckets)
    return set() if _not_due(cube) else {cube.buckets[first][0]}


def _not_due(cube: Cube) -> list[int]:
    return [index for index in cube.measures if _NOT_DUE.search(cube.columns[index].name)]


def _overdue(cube: Cube) -> list[int]:
    """The buckets, if all of them are past due. A report by invoice age starts at day 0."""
    return list(cube.buckets) if min(low for low, _ in cube.buckets.values()) > 0 else []


def _names_bucket(sentence: Sentence) -> bool:
    """Whether a bucket is named as its header has it. Words of age then add nothing."""
    words = (item for item in sentence.items if item.role == "word")
    if not any(token.kind == "number" for item in words for token in item.tokens):
        return False
    whole = sentence.find("share_of") or len(sentence.items)
    sentence.items = [
        item for at, item in enumerate(sentence.items) if at > whole or not _is_age(sentence, at)
    ]
    return True


def _link_whole(sentence: Sentence, cube: Cube) -> None:
    """ "As % of overdue"."""
    whole = sentence.find("share_of")
    if (
        whole
        and _is_late(sentence.items[-1])
        and _overdue(cube)
        and all(stem_of(item) in ("total", "all") for item in sentence.items[whole + 1 : -1])
    ):
        sentence.items[whole + 1 :] = [_item(cube, _overdue(cube))]


def _link_overdue(sentence: Sentence, cube: Cube) -> None:
    totals = [index for index in cube.measures if cube.columns[index].is_total]
    for at, item in enumerate(sentence.items):
        if totals and item.text.lower() == "buckets":
            sentence.items[at] = _item(cube, [*_not_due(cube), *cube.buckets])
            return
    late = next((at for at, item in enumerate(sentence.items) if _is_late(item)), None)
    if late is not None and _overdue(cube):
        sentence.items[late] = _item(cube, _overdue(cube))


def _item(cube: Cube, columns: list[int]) -> Item:
    text = " + ".join(cube.columns[index].name for index in columns)
    return Item("link", (), link=Link("band", text, cube.position, frozenset(columns)))
