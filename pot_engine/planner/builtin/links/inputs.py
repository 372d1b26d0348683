"""The input of a formula to the figures of a table, however the table labels them.

A formula's name for a figure is not the asker's, so it is matched more strictly than a question's words: a
label may add only what leaves it the same figure, as "Group revenue" and "Sales TY" do.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from decimal import Decimal
from itertools import islice, pairwise, tee
from typing import Any

from pot_engine.planner.builtin.lexicon.inputs import Words, inputs_of
from pot_engine.planner.builtin.lexicon.vocabulary import name_stem
from pot_engine.planner.builtin.links.linking import Cover, compatible, link_words
from pot_engine.planner.builtin.links.names import Link, Name, Names
from pot_engine.planner.builtin.links.parts import Found, row_parts
from pot_engine.planner.builtin.refusals import Unclear
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.unit import ISO_CURRENCIES

_FIGURES = ("row", "column", "figure")
# A term has one metric at most, so with this among its links, no word is taken for another.
_NO_METRIC = Link("metric", "")
_MOST_ROWS = 300
_NUMERAL = re.compile(r"\d+|x{0,2}(?:ix|iv|v?i{0,3})")
_TIMES = frozenset(("year", "annum", "quarter", "month", "week", "day", "share"))


def find_input(
    names: Names, text: str, given: Sequence[Link], is_counted: bool = False, is_asked: bool = False
) -> Iterator[Found]:
    """Each way to get the input `text` under the links `given`, the best first.

    An input that `is_asked` for by its own name is found only where the question could not find it.
    """
    cube = None if given else only_short_table(names)
    if cube:
        return _kept(cube, text, is_counted, is_asked)
    key, memo = (text, tuple(given), is_counted, is_asked), remembered(names, "inputs")
    # Each caller gets its own copy of one search, which goes only as far as some caller reads it.
    if key not in memo:
        memo[key] = tee(_search(names, *key), 1)[0]
    own: Iterator[Found] = copy(memo[key])
    return own


def only_short_table(names: Names) -> Cube | None:
    """The one table, if its names are the same whatever is asked. What they give is then kept with it."""
    cube = next(iter(names.cubes.values())) if len(names.cubes) == 1 else None
    return cube if cube and len(cube.table) <= _MOST_ROWS else None


def unasked_names(cube: Cube) -> Names:
    return Names.of([cube], cube.vocabulary, ())


def _kept(cube: Cube, text: str, is_counted: bool, is_asked: bool) -> Iterator[Found]:
    if best := cube.once(_ways, text, is_counted, is_asked, 1):
        yield best[0]
        yield from cube.once(_ways, text, is_counted, is_asked, None)[1:]


def _ways(cube: Cube, text: str, is_counted: bool, is_asked: bool, most: int | None) -> list[Found]:
    return list(islice(_search(cube.once(unasked_names), text, (), is_counted, is_asked), most))


def remembered(names: Names, subject: str) -> dict[Hashable, Any]:
    """What has been worked out on `subject` for one question. It lasts as long as that question's names."""
    memo: dict[Hashable, Any] = vars(names).setdefault(f"remembered_{subject}", {})
    return memo


def _search(
    names: Names, text: str, given: Sequence[Link], is_counted: bool, is_asked: bool
) -> Iterator[Found]:
    known = inputs_of(names.vocabulary)
    said = known.words(text)
    words = said - {"total"}
    cover = _cover(names, text, given)
    is_whole = cover is not None and all(m.is_whole or m.link.kind == "section" for m in cover.matches)
    links = cover.links if cover else ()
    if any(
        link.kind == "kind" or (link.kind == "field" and len(links) == 1 and not is_counted) for link in links
    ):
        links = ()
    if words in known.labels and any(is_rate(names, link) and not _names_rate(words) for link in links):
        links = ()
    if any(_is_other_sense(names, words, link) for link in links):
        links = ()
    if parts := row_parts(names, words, given, links if is_whole else ()):
        yield parts
    if is_asked and ((is_whole and links) or words in known.rows):
        return
    if is_whole and len(links) == 1 and (links[0].kind in _FIGURES or is_counted):
        yield (links,)
    if own := labelled(names, said, words, given):
        yield ((own,),)
    is_known = words in known.labels or names.vocabulary.synonyms(words)
    if links and (is_whole or not is_known):
        yield (links,)
    for other in known.labels.get(words, ()):
        if own := labelled(names, other, words, given, with_parts=True):
            yield ((own,),)
    yield from (((link,),) for link in _by_layout(names, words, given))
    for phrase in (said, *known.labels.get(words, ())[:1]):
        yield from (((link,),) for link in _metrics(names, phrase))


def _by_layout(names: Names, words: Words, given: Sequence[Link]) -> list[Link]:
    """The figures that only the rest of the table shows to be the input."""
    if words == {"outstanding"}:
        return list(_aged_total(names))
    if words == {"debt"} and not given and any(map(_is_debt_schedule, names.cubes.values())):
        return [
            links[0] for links in next(find_input(names, "outstanding", ()), ()) if links[0].kind == "column"
        ]
    if words == {"ebitda"} and any(map(_is_debt_schedule, names.cubes.values())):
        found = {
            name.link for name in names.labels("ebitda") if not name.stems & {"debt", "interest", "prior"}
        }
        return list(found) if [link.kind for link in found] == ["figure"] else []
    if words == {"cost", "line"}:
        return list(_line_cost(names))
    if words == {"actual"}:
        return achieved(names, given)
    return _planned(names, given) if words == {"budget"} else []


def _cover(names: Names, text: str, given: Sequence[Link]) -> Cover | None:
    tokens = [token for token in names.vocabulary.tokens(text) if name_stem(token)]
    words = frozenset(map(name_stem, tokens))

    def may_cover(name: Name) -> bool:
        is_enough = name.needed <= words or name.link.kind in ("column", "section")
        return is_enough and name.link.table is not None and compatible(given, name.link)

    # Most inputs are plainly absent, and a search that fails is slow.
    if not all(any(map(may_cover, names.by_stem.get(word, ()))) for word in words - {"total"}):
        return None
    try:
        return link_words(names, tokens, (*given, _NO_METRIC), strict=True)
    except Unclear:
        return None


def _is_other_sense(names: Names, words: Words, link: Link) -> bool:
    """A question may say "sold" for revenue, but "Rooms sold" is not room revenue."""
    label = inputs_of(names.vocabulary).words(link.text)
    pairs = ((words, label), (label, words))
    return any("sold" in a - b and b & {"revenue", "sale"} and not a & {"cost", "unit"} for a, b in pairs)


def _stacked(cube: Cube) -> list[Name]:
    """The whole name of each column that has several lines of heading."""
    names = []
    for index in (index for index in cube.measures if len(cube.columns[index].parts) > 1):
        text = cube.columns[index].name
        words = cube.words(text)
        needed = frozenset(word for word in words if word[0] != "@") - {"total"}
        link = Link("column", text, cube.position, frozenset([index]))
        names += [Name(link, words, needed, cube.vocabulary.stems(text))] * (not cube.columns[index].period)
    return names


def _metrics(names: Names, words: Words) -> list[Link]:
    others = [words, *map(frozenset, names.vocabulary.synonyms(words))]
    found = (name for each in others for name in names.by_stem.get(min(each), ()) if name.stems == each)
    return list(dict.fromkeys(name.link for name in found if name.link.kind == "metric"))


def _names_rate(words: Words) -> bool:
    return bool(words & {"rate", "probability", "yield", "percent"})


def is_rate(names: Names, link: Link) -> bool:
    """Whether a link holds percentages."""
    if link.kind not in _FIGURES:
        return False
    cube, first = names.cubes[link.table or 0], min(link.members)
    if link.kind == "figure":
        return bool(cube.table.notes[first].figures[0].unit.style)
    if link.kind == "column":
        return all(cube.columns[index].unit.style for index in link.members)
    return all(cube.columns[index].unit_at(first).style for index in cube.measures)


def labelled(
    names: Names, phrase: Words, concept: Words, given: Sequence[Link], with_parts: bool = False
) -> Link | None:
    """The figure whose label is `phrase` with the least added. `with_parts` allows a section or a value."""
    kinds = (*_FIGURES, "section", "value") if with_parts else _FIGURES
    core = phrase - {"total"}
    ranked: dict[tuple[int, int], list[Link]] = {}
    stacked = (name for cube in names.cubes.values() for name in cube.once(_stacked))
    for name in (*names.by_stem.get(min(core - {"unit"} or core), ()), *stacked):
        link = name.link
        if link.kind not in kinds or not compatible(given, link):
            continue
        extra = _extra_words(names, name, core, concept)
        is_short = "total" in phrase and "total" not in name.stems and link.kind != "section"
        if extra is None or is_short or (extra and link.kind not in _FIGURES):
            continue
        if _is_other_sense(names, core, link) or (extra and _is_one_of_several(names, name)):
            continue
        if is_rate(names, link) == _names_rate(concept) or concept == {"probability"}:
            ranked.setdefault((kinds.index(link.kind), extra - ("total" in name.stems)), []).append(link)
    if not ranked:
        return None
    first, *others = dict.fromkeys(ranked[min(ranked)])
    if others and (first.kind not in ("row", "column") or any(o.table != first.table for o in others)):
        return None
    return replace(first, members=first.members.union(*(other.members for other in others)))


def _is_one_of_several(names: Names, name: Name) -> bool:
    """ "Store sales" are not the sales, where they and "Online sales" add up to one total."""
    if name.link.kind != "row":
        return False
    cube, row = names.cubes[name.link.table or 0], min(name.link.members)
    total, noun = cube.footing.parent(row), cube.vocabulary.stems(cube.table.labels[row].split("(")[0])[-1:]
    others = (part for part in cube.footing.parts.get(total, ()) if part != row) if total is not None else ()
    is_sales = cube.is_named(" ".join(noun), "revenue")
    return is_sales and any(
        cube.words(cube.table.labels[part]) - {"total"} > set(noun)
        and not cube.has_class(cube.table.labels[part], "cost")
        for part in others
    )


def _extra_words(names: Names, name: Name, phrase: Words, concept: Words) -> int | None:
    """How many words a label adds to `phrase`, or None if it lacks some or they make it another figure."""
    known, stems, needed = inputs_of(names.vocabulary), name.stems, name.needed
    if "per" in phrase:  # a price per case is a price per unit
        unit = next((b for a, b in pairwise(name.order) if a in ("per", "/") and b not in _TIMES), None)
        stems = stems - {unit} | {"per", "unit"} if unit else stems
        needed = stems & phrase if unit and phrase == {"fee", "per", "unit"} else needed - {unit}
    allowed = [words for words in known.harmless if words <= stems]
    if not phrase <= stems or (stems - phrase).difference(*allowed) & known.spoiling:
        return None
    extra = {w for w in needed - phrase if w.upper() not in ISO_CURRENCIES and not _NUMERAL.fullmatch(w)}
    allowed += known.in_cost if concept & names.vocabulary.of_class("cost") else ()
    allowed += known.in_count if concept in known.counts else ()
    left = extra.difference(*(words for words in allowed if words <= stems))
    return None if left else len(extra)


def rate_named(names: Names, link: Link) -> str:
    """The metric that a row or column is called after, if it is a ratio of two flows."""
    known = inputs_of(names.vocabulary)
    key = known.reworked.get(known.words(link.text.split("(")[0]), "")
    is_percent = key and names.vocabulary.metrics[key].formulas[0].op == "percent"
    return key if not is_percent or is_rate(names, link) else ""


def _is_debt_schedule(cube: Cube) -> bool:
    return not cube.itemised and any(
        cube.is_named(cube.table.labels[row], "debt") for row in cube.table.totals
    )


def _aged_total(names: Names) -> Iterator[Link]:
    """What is outstanding on an ageing report is its column of totals."""
    for cube in names.cubes.values():
        totals = [index for index in cube.measures if cube.words(cube.columns[index].name) == {"total"}]
        if len(totals) == 1 and any("current" in cube.words(cube.columns[i].name) for i in cube.measures):
            yield Link("column", cube.columns[totals[0]].name, cube.position, frozenset(totals))


def _line_cost(names: Names) -> Iterator[Link]:
    """On a list of sales, the one column of costs is the cost of what was sold."""
    for cube in names.cubes.values():
        costs = [index for index in cube.measures if "cost" in cube.words(cube.columns[index].name)]
        is_sales = cube.dates and any(cube.has_class(cube.columns[i].name, "selling") for i in cube.fields)
        if is_sales and len(costs) == 1 and not cube.itemised:
            name = cube.columns[costs[0]].name
            if "/" not in name and cube.words(name).isdisjoint(("unit", "per", "each", "price")):
                yield Link("column", name, cube.position, frozenset(costs))


def _plans(names: Names) -> list[Link]:
    """The rows and columns that hold a budget, a target or a quota."""
    found = (name.link for word in ("budget", "quota") for name in names.by_stem.get(word, ()))
    return [
        link for link in dict.fromkeys(found) if link.kind in ("row", "column") and not is_rate(names, link)
    ]


def _planned(names: Names, given: Sequence[Link]) -> list[Link]:
    plans = _plans(names)
    return plans if len(plans) == 1 and compatible(given, plans[0]) else []


def achieved(names: Names, given: Sequence[Link]) -> list[Link]:
    """Beside a table's one budget, the one figure that is of its kind: "Net sales" for "Budget net sales"."""
    plans = _plans(names)
    if len(plans) != 1 or len(plans[0].members) != 1:
        return []
    plan, cube = plans[0], names.cubes[plans[0].table or 0]
    subject = {word for word in cube.words(plan.text) if word.isalpha()} - names.vocabulary.of_class("target")
    subject -= {"total", "annual", "amount"}
    found = []
    own = [frozenset(subject), *(frozenset({*subject, verb}) for verb in ("sold", "shipped", "produced"))]
    for phrase in own if subject else inputs_of(names.vocabulary).achieved:
        link = labelled(names, phrase, phrase, ())
        found += [link] if link and link.kind == plan.kind else []
        if found and phrase == subject:
            break
    if plan.kind == "column":
        found = _like_columns(cube, min(plan.members), {i for link in found for i in link.members})
    return found if len(found) == 1 and compatible(given, found[0]) else []


def _like_columns(cube: Cube, plan: int, named: set[int]) -> list[Link]:
    """Of the columns `named`, or else of those headed only by the plan's period, the ones of its size."""
    periods = cube.time.column_periods

    def is_same_time(index: int) -> bool:
        own, other = periods.get(index), periods.get(plan)
        return own is not None and other is not None and replace(own, fiscal=other.fiscal) == other

    bare = {
        index
        for index in cube.measures
        if is_same_time(index) and not any(word.isalpha() for word in cube.words(cube.columns[index].name))
    }
    size = abs(sum(cube.sample(plan), Decimal()))
    return [
        Link("column", cube.columns[index].name, cube.position, frozenset([index]))
        for index in sorted(named or bare)
        if cube.columns[index].unit == cube.columns[plan].unit
        and (is_same_time(index) or plan not in periods or index not in periods)
        and (len(named) < 2 or size * 2 / 3 < abs(sum(cube.sample(index), Decimal())) < size * 3 / 2)
    ]
