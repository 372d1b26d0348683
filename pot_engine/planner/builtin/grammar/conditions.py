"""Conditions on single rows that are put in words: "no PO", "with a receipt", "2 beds", "3 days or more"."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.grammar.comparisons import OPERATORS, is_plural_document
from pot_engine.planner.builtin.grammar.sentence import Condition, Sentence, has_words, stem_of
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Cell, Number, Term, Test
from pot_engine.planner.builtin.tables.cube import Cube

_BLANK = ("blank", "empty", "missing", "lacking", "lack")
_OPEN_ENDED = ("plus", "or_more", "or_less", "to", "minus", "times", "and", "or")
_QUANTITIES = {"something": "nonzero", "anything": "nonzero", "nothing": "zero"}
_CODES = frozenset(("no", "number", "#", "id", "ref", "code", "name"))


def read_conditions(items: list[Item], names: Names) -> list[Item]:
    sentence = Sentence(items)
    if len(names.cubes) == 1:
        (cube,) = names.cubes.values()
        of_numbers = (_counted_noun, _graded, _day_range) if sentence.has("number") else ()
        for read in (_some_or_none, _blank_after, _absence, _presence, *of_numbers):
            read(sentence, cube, names)
    return sentence.items


def is_blank(column: int, blank: bool = True) -> Test:
    return Test("is" if blank else "is not", Cell(column), Cell())


def _named_at(sentence: Sentence, start: int, names: Names, *kinds: str) -> tuple[Link | None, int]:
    """The one thing of `kinds` that the longest run of words from `start` names, and where that run ends."""
    for end in range(min(sentence.skip(start, "word"), start + 4), start, -1):
        words = frozenset(map(stem_of, sentence.items[start:end]))
        fits = [m for m in find_matches(names, words) if m.link.kind in kinds and m.words >= words - _CODES]
        if fits:
            best = {match.link for match in fits if match.cost == fits[0].cost}
            return best.pop() if len(best) == 1 else None, end
    return None, start


def _sparse_field(sentence: Sentence, start: int, cube: Cube, names: Names) -> tuple[int | None, int]:
    """The column that is named at `start`, if some rows leave it blank and it is no column of yes and no."""
    link, end = _named_at(sentence, start, names, "field")
    if link is None or link.column is None or cube.itemised or _is_flag(cube, link.column):
        return None, start
    value, value_end = _named_at(sentence, start, names, "value")
    is_value = value and value_end >= end and value.column != link.column
    cells = cube.columns[link.column].values
    has_blanks = any(cells[row] is None for row in cube.body)
    return (link.column, end) if has_blanks and not is_value else (None, start)


def _is_flag(cube: Cube, column: int) -> bool:
    return {str(value).lower() for value in cube.distinct(column)[:3]} <= {
        "y",
        "n",
        "yes",
        "no",
        "true",
        "false",
    }


def _some_or_none(sentence: Sentence, cube: Cube, names: Names) -> None:
    """Rows "with something in" a column are those where it is not zero."""
    items = sentence.items
    for at in reversed(range(len(items))) if not names.asked.isdisjoint(_QUANTITIES) else ():
        sign = _QUANTITIES.get(items[at].text.lower())
        if not sign:
            continue
        start = sentence.skip(at + 1, "in")
        link = items[start].link if sentence.role(start) == "link" else None
        column, end = (link, start + 1) if link else _named_at(sentence, start, names, "column")
        is_held = sentence.role(at - 1) in ("with", "and") and sentence.role(end) not in (
            *OPERATORS,
            "number",
        )
        if is_held and column and column.kind in ("column", "band"):
            items[at:end] = [*items[start:end], Item(sign, items[at].tokens)]
        elif stem_of(items[at]) == "something":
            del items[at]


def _blank_after(sentence: Sentence, cube: Cube, names: Names) -> None:
    """ "Where the PO is blank" is "with no PO"."""
    for at, item in enumerate(sentence.items) if not names.asked.isdisjoint(_BLANK) else ():
        if (
            stem_of(item) not in _BLANK
            or stem_of(item) in names.label_words
            or sentence.role(at + 1) == "word"
        ):
            continue
        end = at - (sentence.role(at - 1) == "is")
        for start in range(max(end - 3, 0), end):
            if _named_at(sentence, start, names, "field")[1] == end:
                sentence.items[start : at + 1] = [replace(item, role="word"), *sentence.items[start:end]]
                return


def _absence(sentence: Sentence, cube: Cube, names: Names) -> None:
    """Rows with "no" something have a blank there, a zero, or a flag that is not set."""
    items = sentence.items
    for at, item in enumerate(items) if sentence.has("not") or not names.asked.isdisjoint(_BLANK) else ():
        text = item.text.lower()
        is_missing = (
            item.role == "word" and stem_of(item) in _BLANK and stem_of(item) not in names.label_words
        )
        lacks = item.role == "not" and sentence.role(at + 1) == "with"
        if not (is_missing or lacks or (item.role == "not" and text in ("no", "without", "w / o"))):
            continue
        start = sentence.skip(at + 1, "with", "any")
        column, end = _sparse_field(sentence, start, cube, names)
        # "Pay without tips" leaves the tips out, and "staff without tips" picks rows.
        picks_rows = text == "no" or lacks or (at and is_plural_document(items[at - 1], names))
        picks_rows = picks_rows or sentence.role(0) in ("count", "who", "which")
        by_period = cube.itemised and sentence.role(0) in ("count", "which")
        figure, figure_end = _named_at(sentence, start, names, "column", *["row"] * by_period)
        _, value_end = _named_at(sentence, start, names, "value")
        if figure and picks_rows and not is_missing and figure_end >= max(end, value_end + 1):
            if not sentence.has("most", "least", "top", "bottom", "worst") or text == "no":
                items[at:start] = [Item("zero", item.tokens)]
        elif column is not None:
            items[at:end] = [Condition("link", item.tokens, tests=(is_blank(column),))]
        elif (field := _named_at(sentence, start, names, "field")[0]) and _is_flag(cube, field.column or 0):
            items[at : _named_at(sentence, start, names, "field")[1]] = [_unflagged(cube, field)]
        elif lacks:
            del items[at + 1 : start]


def _unflagged(cube: Cube, flag: Link) -> Condition:
    yes = tuple(v for v in cube.distinct(flag.column or 0) if str(v).lower() in ("y", "yes", "true")) or (
        "Y",
    )
    return Condition("link", (), without=(replace(flag, kind="value", text=str(yes[0]), values=yes),))


def _graded(sentence: Sentence, cube: Cube, names: Names) -> None:
    """A number after the name of a column of a few whole numbers picks its rows: "at dunning level 3"."""
    items = sentence.items
    for at, item in enumerate(items) if not cube.itemised and not sentence.has("if") else ():
        amount = item.amount if item.role == "number" else None
        for start in range(max(at - 3, 0), at) if amount and amount.is_count and not amount.ordinal else ():
            link, end = _named_at(sentence, start, names, "column")
            if not link or end != at or len(link.members) != 1 or sentence.role(at + 1) in _OPEN_ENDED:
                continue
            values = cube.distinct(min(link.members))
            if amount and amount.value in values and len(values) <= 10 and 2 * len(values) <= len(cube.body):
                test = Test("==", Term((link,)), Number(amount))
                items[start : at + 1] = [Condition("link", (), tests=(test,))]
                return


def _day_range(sentence: Sentence, cube: Cube, names: Names) -> None:
    """On a list with a column of days, "31-60 days overdue" is between 31 and 60."""
    items = sentence.items
    for at in range(len(items) - 3) if not cube.buckets and not cube.itemised else ():
        low, high = items[at].amount, items[at + 2].amount
        is_range = sentence.role(at + 1) in ("minus", "to") and stem_of(items[at + 3]) == "day"
        if is_range and low and high and low.is_count and high.is_count and low.value < high.value:
            start = at - (sentence.role(at - 1) in ("between", "from"))
            items[start : at + 2] = [Item("between", ()), items[at], Item("and", ())]
            return


def _presence(sentence: Sentence, cube: Cube, names: Names) -> None:
    """Rows "with a PO" are those where it is not blank."""
    for at, item in enumerate(sentence.items):
        if item.role != "with":
            continue
        column, end = _sparse_field(sentence, sentence.skip(at + 1, "any"), cube, names)
        if column is not None and sentence.role(end) in ("", "comma", "close", "by", "count"):
            sentence.items[at + 1 : end] = [Condition("link", (), tests=(is_blank(column, False),))]
            return


def _counted_noun(sentence: Sentence, cube: Cube, names: Names) -> None:
    """A number before a column's name tests that column: "2 beds", "3+ pallets", "3 days or more"."""
    items = sentence.items
    for at, item in enumerate(items):
        amount = item.amount if item.role == "number" else None
        if not amount or amount.ordinal or sentence.role(at - 1) not in ("word", "with", "in", "of", "is"):
            continue
        end = sentence.skip(at + 1, "word", "day")
        if at + 1 < end and sentence.role(end) in ("or_more", "or_less"):
            items[at + 1 : end + 1] = [items[end], *items[at + 1 : end]]
            return
        is_open = sentence.role(at + 1) == "plus" and items[at + 1].text == "+"
        link, end = _named_at(sentence, at + 1 + is_open, names, "column")
        if (
            at + 2 < len(items)
            and stem_of(items[at + 1]) == "day"
            and (days := _days_column(sentence, at + 2, cube, names))
        ):
            test = Test("==", Term((days,)), Number(amount))  # "on 30 day terms"
            items[at : at + 3] = [Condition("link", items[at].tokens, tests=(test,))]
            return
        is_statement = cube.itemised and (
            cube.time.column_periods or sentence.role(0) not in ("which", "count")
        )
        if is_statement or sentence.has("if") or not has_words(items[:at]):
            continue
        if is_open and sentence.role(at + 2) in ("", "comma"):
            items[at + 1] = replace(items[at + 1], role="or_more")
        if not link or len(link.members) != 1 or not amount.is_count:
            continue
        values = [value for value in cube.distinct(min(link.members)) if isinstance(value, Decimal)]
        if is_open:
            items[at + 1] = replace(items[at + 1], role="or_more")
        elif amount.value in values and len(values) <= 8 and not sentence.has("times", "plus", "minus"):
            items.insert(at, Item("equal", ()))
            return


def _days_column(sentence: Sentence, at: int, cube: Cube, names: Names) -> Link | None:
    """The column of credit terms, if the word at `at` names it."""
    if stem_of(sentence.items[at]) != "term":
        return None
    found = [i for i in cube.measures if cube.words(cube.columns[i].name) >= {"term", "day"}]
    return (
        Link("column", cube.columns[found[0]].name, cube.position, frozenset(found))
        if len(found) == 1
        else None
    )
