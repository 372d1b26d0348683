"""What kind of answer a question wants, read from its operator words before its measure is."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pot_engine.planner.builtin.grammar.axes import Ranking, Use, read_axes
from pot_engine.planner.builtin.grammar.comparisons import (
    OPERATORS,
    SIGNS,
    Limit,
    is_plural_document,
    join_comparatives,
    read_limits,
    read_prepositions,
)
from pot_engine.planner.builtin.grammar.phrases import Phrases
from pot_engine.planner.builtin.grammar.rankings import read_ranking
from pot_engine.planner.builtin.grammar.relations import CHANGING, GAPS
from pot_engine.planner.builtin.grammar.sentence import Sentence, has_words, is_plural, links_of, stem_of
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import (
    Axis,
    Expression,
)
from pot_engine.planner.builtin.tables.timeline import GRAINS

_MAKING_UP = frozenset(("up", "account", "accounted", "represent", "contribute", "contributed"))
_POSSESSIVES = frozenset(("itself", "his", "her", "own"))


@dataclass(frozen=True)
class Average:
    """`is_outer` says that it comes before any word for change; `of_each`, that both sides are averages."""

    function: str
    weight: Expression | None
    is_outer: bool
    of_each: bool


@dataclass(frozen=True)
class Cues:
    """`quantifier` is any or all. `counts_members` is "how many customers", as against "how many units".

    `counts_had` is "how many months had" a line of a statement. `of_members` is a figure "of customers
    whose" own figure is tested.
    """

    axes: dict[Use, Axis]
    ranking: Ranking | None
    limits: list[Limit]
    average: Average | None
    quantifier: str
    is_yes_no: bool
    asks_which: bool
    asks_who: bool
    asks_when: bool
    counts: bool
    counts_members: bool
    names_documents: bool
    sums: bool
    absolute: bool
    as_rate: bool
    apart: bool
    beside_average: tuple[str, ...] = ()
    who_verb: str = ""
    asks_whether: bool = False
    manner: str = ""
    asks_name: bool = False
    counts_had: bool = False
    of_members: bool = False
    of_totals: bool = False

    @property
    def tests_truth(self) -> bool:
        """Whether a comparison in the question is to be tested, as opposed to measured."""
        return self.is_yes_no or ((self.asks_which or self.counts or self.asks_when) and not self.ranking)


def read_cues(sentence: Sentence, names: Names, is_yes_no: bool) -> Cues:
    """Take the cues out of `sentence`. The order matters: each reader leaves less for the next to mistake."""
    read_prepositions(sentence, names)
    is_fast = any(item.text.lower() in ("fastest", "slowest", "faster", "slower") for item in sentence.items)
    join_comparatives(sentence)
    if not sentence.has("percent", "share", "share_of"):  # "top vendor by count"
        sentence.items = [replace(i, role="count") if i.role == "by_count" else i for i in sentence.items]
    manner = _manner(sentence, names)
    beside_average = _read_beside_average(sentence)
    axes = read_axes(sentence, names)
    ranking = read_ranking(sentence, names)
    last = len(sentence.items) - 1
    if ranking and not axes and sentence.role(last) in GRAINS and sentence.role(last - 1) == "word":
        axes["which"] = Axis(grain=GRAINS[sentence.cut(last)[0].role])  # "best revenue month"
    who = sentence.find("who")
    verb = (
        sentence.items[who + 1].text.lower() if who is not None and sentence.role(who + 1) == "word" else ""
    )
    asks_name = any(item.role == "which" and stem_of(item) == "name" for item in sentence.items)
    # "Who worked overtime" and "which customers have a balance" ask where a column is not zero.
    asks_whether = (
        any(item.text.lower() in ("who", "which") for item in sentence.items[:1])
        and sentence.role(1) in ("word", "with")
        and all(
            item.role in ("who", "which", "with", "word", "link", "when", "in") for item in sentence.items
        )
        and not any(cube.itemised for cube in names.cubes.values())
    )
    is_among = any(item.text.lower() == "which of" for item in sentence.items)
    asks_who = bool(sentence.take("who"))
    asks_which = bool(sentence.take("which")) or asks_who or "which" in axes
    quantifier = next(("any" if item.role == "any" else "all" for item in sentence.take("any", "every")), "")
    is_of_documents = not (asks_which or ranking) and _is_of_documents(sentence, names)
    of_members = not (asks_which or ranking or is_yes_no) and _is_of_members(sentence, names)
    limits = read_limits(sentence, names)
    counts_members = _counts_members(sentence, names)
    counts_had = "count" in axes and (
        sentence.role((sentence.find("count") or 0) + 1) == "with" or "included" in names.asked
    )
    counts = bool(sentence.take("count"))
    sentence.take(*(("distinct",) if counts or asks_which else ()), "each")
    if sentence.take("parts") and not axes.keys() & {"which", "per"}:
        axes.setdefault("by", Axis(Link("kind", "component")))
    return Cues(
        axes=axes,
        asks_whether=asks_whether,
        manner=manner,
        of_members=of_members,
        of_totals=any(item.text.lower() == "totals" for item in sentence.items),
        asks_name=asks_name,
        counts_had=counts_had and all(cube.itemised for cube in names.cubes.values()),
        who_verb=verb,
        beside_average=beside_average,
        ranking=ranking,
        limits=limits,
        quantifier=quantifier,
        is_yes_no=is_yes_no,
        asks_which=asks_which,
        asks_who=asks_who,
        asks_when=bool(sentence.take("what_time")),
        counts=counts,
        counts_members=counts_members,
        names_documents=any(is_plural_document(item, names) for item in sentence.items),
        sums=is_of_documents
        or (not (asks_which or ranking or counts) and _asks_their_figure(sentence, limits, names))
        or sentence.has("sum", "how_much")
        or any(i.text.lower() == "total" for i in sentence.items[:4]),
        absolute=not sentence.has("percent") and bool(sentence.take("absolute")),
        as_rate=is_fast or any(limit.amount.percent and not limit.subject for limit in limits),
        apart=sentence.has("respectively")
        or (ranking is not None and _are_rivals(sentence, axes, names, is_among)),
        average=_read_average(sentence, names),
    )


def _are_rivals(sentence: Sentence, axes: dict[Use, Axis], names: Names, is_among: bool) -> bool:
    """Whether "A or B" are what is ranked, and not a filter on the rows of something else."""
    at, axis = sentence.find("or"), axes.get("which")
    if is_among and axis is None and sentence.has("and"):
        return {link.kind for link in links_of(sentence.items[: sentence.skip(0, "word")], names)} == {
            "value"
        }
    if at is None or axis is None or axis.link is None or axis.link.kind != "field":
        return at is not None
    links = links_of(sentence.items[at + 1 : sentence.skip(at + 1, "word")], names)
    values = {link.column for link in links if link.kind == "value"}
    return not values or axis.link.column in values


def _manner(sentence: Sentence, names: Names) -> str:
    texts = [item.text.lower() for item in sentence.items]
    if any(text.startswith(("cumulative", "running")) for text in texts) and sentence.has("sum"):
        return "running" if sentence.has("by", "each", "per", "monthly", "quarterly") else ""
    if "mix" in texts:
        return "mix"
    at = sentence.find("share", "percent")
    if at is not None and sentence.role(at + 1) == "of" and not names.asked.isdisjoint(_POSSESSIVES):
        sentence.items = [item for item in sentence.items if stem_of(item) != "own"]
        return "theirs"
    if at and sentence.role(at) == "percent" and sentence.role(at - 1) in ("most", "least"):
        is_of_all = "total" in texts or sentence.has("all") or not names.asked.isdisjoint(_MAKING_UP)
        return "" if is_of_all else "rate"
    owners = links_of(sentence.items[:at], names) if at and sentence.has("by", "each") else ()
    extreme = sentence.find("most", "least")
    if at and extreme and sentence.skip(extreme + 1, "word") == at and sentence.role(at + 1) != "of":
        owners = links_of(sentence.items[extreme + 1 : at], names)  # "the highest web share"
    if [link.kind for link in owners] == ["value"]:  # "web share of sales by region"
        return "own"
    at = sentence.find("percent")
    is_bare = (
        at is not None and sentence.role(at + 1) == "word" and not sentence.has("share", "share_of", "of")
    )
    return "own" if is_bare and at is not None and re.search(r"ed$|paid|due|late|time", texts[at + 1]) else ""


def _names_rows(item: Item, names: Names) -> bool:
    """Whether an item is a plural for the rows: "orders", or the "assets" of a register of them."""
    if is_plural_document(item, names):
        return True
    links = links_of([item], names) if is_plural(item) else ()
    cubes = [(names.cubes[link.table or 0], link.column or 0) for link in links if link.kind == "field"]
    return any(cube.is_key(column) and not cube.itemised for cube, column in cubes)


def _is_of_documents(sentence: Sentence, names: Names) -> bool:
    """ "Revenue from orders over 500" is one total, where "orders over 500" is a list."""
    items, joint = sentence.items, sentence.find("from", "in", "of")
    if not joint or not sentence.has(*OPERATORS, *SIGNS, "between", "or_more", "or_less", "until"):
        return False
    at = next((at for at, item in enumerate(items) if _names_rows(item, names)), 0)
    return joint < at and any(link.kind == "column" for link in links_of(items[:joint], names))


def _is_of_members(sentence: Sentence, names: Names) -> bool:
    items, joint = sentence.items, sentence.find("with")
    if not joint or not sentence.has("number") or sentence.has("count") or not has_words(items[: joint - 1]):
        return False
    is_group = is_plural(items[joint - 1]) and sentence.role(joint - 2) in ("of", "in", "from", "to", "is")
    return is_group and not any(is_plural_document(item, names) for item in items)


def _read_beside_average(sentence: Sentence) -> tuple[str, ...]:
    """Take out "above average", and give its operator and its kind of average."""
    at = sentence.find("average", "median")
    if (
        not at
        or sentence.role(at - 1) not in ("above", "over", "below")
        or not sentence.has("count", "which", "who")
    ):
        return ()
    has_own = sentence.role(at + 1) == "when" or (
        has_words(sentence.items[at:]) and sentence.role(at - 2) == "word"
    )
    if has_own:
        return ()
    way, average = sentence.cut(at - 1, at + 1)
    return "<" if way.role == "below" else ">", "median" if average.role == "median" else "mean"


def _read_average(sentence: Sentence, names: Names) -> Average | None:
    at, change = sentence.find("average", "median", "weighted"), sentence.find(*CHANGING, "difference")
    if at is None:
        return None
    # "Average sales in Q3 vs Q1, % change" sets two averages side by side.
    between = Sentence(item for item in sentence.items[at:change] if item.role != "percent")
    is_apart = between.has("versus", "comma") or between.role(len(between.items) - 1) == "when"
    is_outer = change is None or (at < change and not is_apart)
    weight = _read_weight(sentence, names)
    roles = [item.role for item in sentence.take("average", "median", "weighted") if item.role != "weighted"]
    return Average("median" if "median" in roles else "mean", weight, is_outer, len(roles) > 1)


def _read_weight(sentence: Sentence, names: Names) -> Expression | None:
    """The words after "weighted by", or before "weighted". With none, the table's main column weights."""
    weighted = sentence.find("weighted")
    if weighted is None:
        return None
    said = (at for at, item in enumerate(sentence.items) if item.role == "weighted" and "by" in item.text)
    by = next(said, sentence.find("by", start=weighted))
    if by is not None:
        return Phrases(names).expression(sentence.cut(by + 1, sentence.skip(by + 1, "word")))
    start = weighted
    while sentence.role(start - 1) == "word":
        start -= 1
    # In "Leeds unit weighted cost", Leeds picks the rows and is no part of the weight.
    for end in range(weighted, start, -1):
        links = links_of(sentence.items[start:end], names)
        if links and all(link.kind in ("value", "contains") for link in links):
            start = end
            break
    return Phrases(names).expression(sentence.cut(start, weighted))


def _counts_members(sentence: Sentence, names: Names) -> bool:
    """Whether "how many" is followed by a name for rows, as in "how many customers", and not by a
    figure's.
    """
    at = sentence.find("count")
    if at is not None and sentence.role(at + 1) in ("in", "with") and sentence.has("does", "with"):
        return "we" not in names.asked and not any(cube.itemised for cube in names.cubes.values())
    at = at + 1 if at is not None and sentence.role(at + 1) == "of" else at
    if at is None or sentence.role(at + 1) != "word":
        return False
    words = [item.tokens[0].stem for item in sentence.items[at + 1 : sentence.skip(at + 1, "word")]]
    if sentence.has(*GAPS) and words[-1] in ("line", "item", "account", "category"):
        return True  # "how many overhead lines overspent"
    if sentence.role(at + 2) == "with" and is_plural_document(sentence.items[at + 1], names):
        return not any(cube.itemised for cube in names.cubes.values())  # "how many orders have freight"
    kinds = {match.link.kind for match in find_matches(names, frozenset(words)) if words[0] in match.words}
    return bool(kinds & {"field", "kind"}) and not kinds & {"row", "column"}


def _asks_their_figure(sentence: Sentence, limits: Sequence[Limit], names: Names) -> bool:
    """ "Invoices over 30 days" asks for them. "Invoices, balance over 30 days" asks for a figure."""
    items = sentence.items
    at = next((at for at, item in enumerate(items) if is_plural_document(item, names)), None)
    if at is None:
        return False
    is_headed = sentence.role(at + 1) == "comma" and bool(limits) and all(limit.subject for limit in limits)
    return is_headed and [link.kind for link in links_of(items[at + 2 :], names)] == ["column"]
