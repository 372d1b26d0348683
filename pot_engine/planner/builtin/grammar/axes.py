"""What a question runs along: "by vendor", "which year", "for each of the four quarters"."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from pot_engine.planner.builtin.grammar.sentence import Sentence, links_of, stem_of
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.query import Axis
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear, either
from pot_engine.planner.builtin.tables.timeline import GRAINS

Use = Literal["by", "per", "which", "count", "within"]
_USES: dict[str, Use] = {
    **dict.fromkeys(("by", "each"), "by"),
    **dict.fromkeys(
        ("which", "what", "every", "any", "most", "least", "worst", "top", "bottom", "rank"), "which"
    ),
    "per": "per",
    "count": "count",
}
_ADJECTIVES = {"monthly": 1, "quarterly": 3, "yearly": 12}
_SORTS = ("type", "category", "class", "segment")


@dataclass(frozen=True)
class Ranking:
    """`direction` is 1 for largest first and 0 for "worst". `count` is 0 for all, and `place` 2 for "second".

    `noun` is "singular" or "plural" where a noun for a document follows, as in "largest invoice".
    `is_spread` asks for the gap between the largest and the smallest. `word` is the superlative as typed.
    `is_averaged` asks for the mean of those that are picked.
    """

    direction: int
    count: int = 1
    place: int = 1
    is_list: bool = False
    noun: str = ""
    is_best: bool = False
    is_spread: bool = False
    word: str = ""
    after_share: bool = False
    wants_figure: bool = False
    is_averaged: bool = False


def read_axes(sentence: Sentence, names: Names) -> dict[Use, Axis]:
    """Take out each axis. The word that introduces one stays, unless it has no other meaning."""
    axes: dict[Use, Axis] = {}
    at = 0
    while at < len(sentence.items):
        role = sentence.role(at)
        use, axis = _USES.get(role), None
        if role in _ADJECTIVES:
            use, axis = "per", Axis(grain=_ADJECTIVES[role])
            sentence.cut(at, at + 1)
        elif role == "each" and (whole := _each_of(sentence, at, names)):
            axis = whole
            sentence.items[at] = replace(sentence.items[at], role="in")
        elif use:
            start = sentence.skip(
                at + 1, "of", "number", "distinct", *(("is",) if role in ("which", "what") else ())
            )
            axis, size = _axis_at(sentence, start, names, role)
            sentence.cut(start, start + size)
            if axis and role == "by" and sentence.role(start) == "and":  # "by vendor and category"
                second, size = _axis_at(sentence, start + 1, names, role)
                if second:
                    axes["within"] = second
                    sentence.cut(start, start + 1 + size)
            if axis and role in ("by", "each", "per"):
                sentence.cut(at, at + 1)
                at -= 1
        if use and axis and axes.setdefault(use, axis) != axis:
            raise Unclear("The question breaks the figures down in two ways at once. Ask for one at a time.")
        at += role not in _ADJECTIVES
    return axes


def _each_of(sentence: Sentence, at: int, names: Names) -> Axis | None:
    """The axis of "each of the last two quarters", "each of Leeds and York" or "each of the 3 big stores"."""
    start = sentence.skip(at + 1, "of")
    if sentence.role(start) == "when" and (when := sentence.items[start].when):
        return None if when.is_single else Axis(grain=when.grain)
    if start == at + 1:
        return None
    is_counted = sentence.role(start) == "number"
    run = sentence.items[start + is_counted : sentence.skip(start + is_counted, "word")]
    if is_counted and len(run) > 1 and (field := _field(names, frozenset([stem_of(run[-1])]))):
        sentence.items[at + 1 : start + 1 + len(run)] = run[:-1]
        return Axis(field)
    links = links_of(run, names) if sentence.role(start + len(run)) in ("and", "comma") else ()
    if [link.kind for link in links] != ["value"]:
        return None
    if Sentence(sentence.items[:at]).has("and"):
        raise Ambiguous("The question breaks the figures down in two ways at once. Ask for one at a time.")
    cube, column = names.cubes[links[0].table or 0], links[0].column or 0
    return Axis(Link("field", cube.columns[column].name, cube.position, column=column))


def _axis_at(sentence: Sentence, start: int, names: Names, after: str) -> tuple[Axis | None, int]:
    if sentence.role(start) in GRAINS:
        return Axis(grain=GRAINS[sentence.role(start)]), 1
    if sentence.role(start) == "when" and (when := sentence.items[start].when):
        if sentence.items[start].text.lower() == "fy":
            return Axis(grain=12), 1
        if after in ("count", "which") and when.kind in ("all", "last", "first") and when.count > 1:
            return Axis(grain=when.grain), 0  # "how many of the eight quarters"
    if (
        after == "which"
        and start < len(sentence.items)
        and (given := sentence.items[start].link)
        and given.kind == "field"
    ):
        return Axis(given), 1
    if (
        sentence.role(start) == "day"
        and sentence.items[start].text.lower() == "day"
        and after != "count"
        and (day := _day_field(names, after))
    ):
        return Axis(day), 1
    if after == "count" and _counts_days(sentence, start, names):
        cube = next(iter(names.cubes.values()))
        return Axis(Link("field", cube.columns[cube.dates[0]].name, cube.position, column=cube.dates[0])), 1
    if sentence.role(start) == "word" and after != "count" and _heads_columns(sentence, start, names):
        return Axis(Link("kind", "column")), 1
    return _named_axis(sentence, start, names, after)


def _named_axis(sentence: Sentence, start: int, names: Names, after: str) -> tuple[Axis | None, int]:
    """The column or kind of row that the words at `start` name, and how many words that takes."""
    is_word = sentence.role(start) in ("currency", "day")
    end = start + 1 if is_word else min(sentence.skip(start, "word"), start + 3)
    words = [item.tokens[0].stem for item in sentence.items[start:end]]
    is_plural = len(words) == 1 and sentence.items[start].tokens[0].word != words[0]
    asks = after == "what" and (
        is_plural
        or (sentence.role(start - 1) == "what" and sentence.role(end) in ("of", "is", "does", "with"))
    )
    if after not in ("by", "each", "per", "which", "every", "any") and not asks:
        return None, 0
    rivals = [
        match
        for match in find_matches(names, frozenset(words))
        if match.link.kind in ("row", "column", "value", "section", "metric")
        and match.is_whole
        and words[0] in match.words
    ]
    if after == "each" and any(len(m.words) > 1 and m.link.kind == "column" for m in rivals):
        link = _field(names, frozenset(words[:1]))  # "what did each carrier cost", beside "Carrier cost"
        return Axis(link) if link and link.kind == "field" else None, 0
    for size in range(len(words), 0, -1):
        if any(
            len(m.words) > size or (after in ("per", "what") and m.link.kind in ("row", "column"))
            for m in rivals
        ):
            break
        if link := _field(names, frozenset(words[:size]), any(stem_of(i) == "name" for i in sentence.items)):
            if link.kind == "kind" and any(
                m.link.kind == "column" for m in find_matches(names, frozenset(words[:size]))
            ):
                break  # "by units"
            if size < len(words) and (head := _head_field(names, link, words[: size + 1])):
                return Axis(head), size + 1
            if link.kind == "field" and words[size : size + 1] and words[size] in _SORTS:
                sort = _field(names, frozenset([words[size]]))  # "by customer type"
                if sort and sort.kind == "field":
                    return Axis(sort), size + 1
                if words[size - 1] in names.vocabulary.of_class("party"):
                    raise Unclear(
                        f"The table has no column for '{' '.join(words[: size + 1])}'. Name one that it has."
                    )
            return Axis(link), size
    if after == "which" and words and (party := _party_field(names, words[0])):
        return Axis(party), 1
    return None, 0


def _head_field(names: Names, first: Link, words: list[str]) -> Link | None:
    """ "Return reason" is the column Reason, though its first word is in "Return date"."""
    if first.kind != "field" or first.column not in names.cubes[first.table or 0].dates or "date" in words:
        return None
    head = _field(names, frozenset(words[-1:]))
    return head if head and head.kind == "field" else None


def _party_field(names: Names, word: str) -> Link | None:
    """Where no column is headed "Vendor", the vendors are in the one headed "Name"."""
    if word not in ("vendor", "supplier", "customer", "client", "payee", "employee"):
        return None
    found = {name.link for name in names.labels("name") if name.link.kind == "field" and len(name.stems) == 1}
    is_value = any(name.link.kind == "value" and name.needed == {word} for name in names.labels(word))
    return found.pop() if len(found) == 1 and not is_value else None


def _heads_columns(sentence: Sentence, at: int, names: Names) -> bool:
    """Whether the word at `at` is a kind of place, in a statement that has a column for each and a total."""
    word, cubes = stem_of(sentence.items[at]), list(names.cubes.values())
    if (
        len(cubes) != 1
        or word not in names.vocabulary.of_class("premises")
        or sentence.role(at + 1) == "word"
    ):
        return False
    cube = cubes[0]
    is_field = any(name.link.kind == "field" for name in names.by_stem.get(word, ()))
    has_total = len(cube.measures) > 2 and cube.columns[cube.measures[-1]].is_total
    is_statement = cube.itemised and len(cube.table.totals) > 1 and not cube.time.column_periods
    return is_statement and has_total and not is_field


def _are_alike(fields: set[Link], names: Names) -> bool:
    """Whether two columns hold the code and the name of the same things."""
    if (
        len(fields) != 2
        or len({link.table for link in fields}) > 1
        or any(link.column is None for link in fields)
    ):
        return False
    cube = names.cubes[next(iter(fields)).table or 0]
    first, second = (cube.columns[link.column or 0].values[:2000] for link in fields)
    return len(set(first)) == len(set(second)) == len(set(zip(first, second, strict=True)))


def _counts_days(sentence: Sentence, at: int, names: Names) -> bool:
    """ "How many days did sales pass 500" counts dates, where no column holds a number of days."""
    if (
        sentence.role(at) != "day"
        or sentence.role(at + 1) not in ("does", "with", "is")
        or len(names.cubes) != 1
    ):
        return False
    (cube,) = names.cubes.values()
    has_limit = sentence.has("number") and sentence.has("above", "over", "below", "at_least", "at_most")
    has_days = any("day" in cube.words(cube.columns[index].name) for index in cube.measures)
    return has_limit and len(cube.dates) == 1 and not cube.itemised and not has_days


def _day_field(names: Names, after: str) -> Link | None:
    """The one column of dates in a ledger, unless a column is called "Day". "Per day" is always per date."""
    cube = next(iter(names.cubes.values()), None)
    is_named = (
        any(name.link.table is not None and name.stems == {"day"} for name in names.by_stem.get("day", ()))
        and after != "per"
    )
    if cube is None or len(names.cubes) > 1 or len(cube.dates) != 1 or cube.itemised or is_named:
        return None
    return Link("field", cube.columns[cube.dates[0]].name, cube.position, column=cube.dates[0])


def _field(names: Names, words: frozenset[str], by_name: bool = False) -> Link | None:
    fits = [m for m in find_matches(names, words) if m.link.kind in ("field", "kind") and m.words == words]
    fits = [match for match in fits if match.link.kind == "field"] or fits
    best = {match.link for match in fits if match.cost == fits[0].cost}
    by_name = by_name or _are_alike(best, names)
    best = {link for link in best if ("name" in names.vocabulary.stems(link.text)) == by_name} or best
    if len(best) > 1:
        raise either(f"'{' '.join(words)}'", sorted(link.text for link in best))
    return best.pop() if best else None
