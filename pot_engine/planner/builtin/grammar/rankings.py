"""How a question ranks: "top 3", "second largest", "which two had the most"."""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.grammar.axes import Ranking
from pot_engine.planner.builtin.grammar.sentence import RANKING, Sentence, links_of, stem_of
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear


def read_ranking(sentence: Sentence, names: Names) -> Ranking | None:
    if sentence.has("which", "who", "what") and (at := sentence.find("higher", "lower")) is not None:
        sentence.items[at] = replace(
            sentence.items[at], role="most" if sentence.role(at) == "higher" else "least"
        )
    at = sentence.find("top", "bottom")
    at = sentence.find(*RANKING) if at is None else at
    if at is None:
        return None
    roles = {item.role for item in sentence.items if item.role in RANKING}
    if (
        "most" in roles
        and roles & {"least", "worst"}
        and sentence.has("difference")
        and not sentence.has("percent", "number")
    ):
        sentence.take(*RANKING, "difference", "and", "between")
        return Ranking(1, is_spread=True)
    _require_one_ranking(sentence)
    direction = -1 if roles & {"least", "bottom"} else 0 if "worst" in roles else 1
    is_best = any(item.text.lower() == "best" for item in sentence.items)
    ranking = Ranking(
        direction,
        noun=_noun(sentence, at, names),
        is_best=is_best,
        word=sentence.items[at].text.lower().removesuffix(" single"),
    )
    ranking = replace(ranking, after_share=any(i.role in ("share", "percent") for i in sentence.items[:at]))
    ranking = replace(ranking, wants_figure=_wants_figure(sentence, at, names))
    is_object = sentence.role(at - 1 - (sentence.role(at - 1) == "number")) in ("of", "in", "from")
    ranking = replace(ranking, is_averaged=is_object and Sentence(sentence.items[:at]).has("average"))
    is_loss = any(item.text.lower() in ("loss", "losses") for item in sentence.items[at + 1 : at + 3])
    if is_loss and any(
        m.link.kind == "row" and re.search(r"profit|income", m.link.text, re.I)
        for m in find_matches(names, frozenset(["loss"]))
    ):
        raise Ambiguous("A loss is a profit below zero here. Ask for the lowest profit.")
    if (
        at > 1
        and sentence.items[(of := sentence.find("of") or 1) - 1].text.lower() == "total"
        and of < at
        and sentence.role(of) == "of"
        and sentence.skip(of + 1, "number") == at
    ):
        sentence.items[of - 1] = replace(sentence.items[of - 1], role="sum")  # "total of the 5 largest"
    total = next((i for i in range(at) if sentence.items[i].text.lower() == "total"), None)
    is_several = "number" in (sentence.role(at + 1), sentence.role(at - 1))
    if (
        total is not None
        and is_several
        and sentence.role(at - 1 - (sentence.role(at - 1) == "number")) in ("of", "in", "from")
        and not sentence.has("percent", "share", "share_of", "sum", "which")
    ):
        sentence.items[total] = replace(sentence.items[total], role="sum")  # "total sales of the top 3"
    if (
        is_several
        and stem_of(sentence.items[-1]) == "total"
        and not sentence.has("by", "in", "with", "which")
    ):
        start = -2 if sentence.role(len(sentence.items) - 2) == "comma" else -1
        sentence.items[start:] = [replace(sentence.items[-1], role="sum")]  # "the 3 largest bills, total"
    if (
        sentence.items[at].text.lower() == "rank"
        and [link.kind for link in links_of(sentence.items[: sentence.find("by") if at == 0 else at], names)]
        in (["value"], *[["row"]] * (at > 0))
        and sentence.role(at + 1) != "word"
    ):
        raise Unclear("The place of one row in a ranking cannot be given. Ask to rank them all.")
    for place in (at + 1, at - 1, _count_ahead(sentence, at)):
        amount = sentence.items[place].amount if sentence.role(place) == "number" else None
        if amount and amount.percent and sentence.role(at) in ("top", "bottom") and place > at:
            raise Ambiguous("A percentage of the rows cannot be picked. Give their number, as in 'top 5'.")
        if amount and amount.is_count and 0 < amount.value < 1000:
            number = int(amount.value)
            ranking = (
                replace(ranking, place=number)
                if amount.ordinal
                else replace(ranking, count=number, is_list=True)
            )
            sentence.cut(place, place + 1)
            break
    else:
        if "rank" in roles or sentence.has("first"):
            ranking = replace(ranking, count=0, is_list=True)
    sentence.take(*RANKING, "first")
    return ranking


def _require_one_ranking(sentence: Sentence) -> None:
    """ "The smallest of the top 5", "the largest bill of the top customer"."""
    if sentence.has("most") and sentence.has("least"):
        raise Unclear("Ask for the largest and the smallest one at a time.")
    at, second = sentence.find(*RANKING[:3]), sentence.find("top", "bottom")
    if at is not None and second is not None and at < second and sentence.role(second - 1) in ("of", "in"):
        raise Ambiguous("That ranks twice. Ask for one place, as in 'fifth largest'.")


def _count_ahead(sentence: Sentence, extreme: int) -> int:
    """The place of the number in "which three stores had the most" and "the two with the least", or -1."""
    at = sentence.find("number")
    if at is None or at > extreme or sentence.role(at - 1) not in ("", "which", "what", "is", "of", "in"):
        return -1
    if (
        at
        and sentence.has("which", "who")
        and sentence.items[at - 1].text.lower().endswith(("of", "in", "among"))
    ):
        return -1  # "which of the four had the most" asks for one
    between = {item.role for item in sentence.items[at + 1 : extreme]}
    return at if between <= {"word", "not", "with", "is", "does", "when", "in"} else -1


def _wants_figure(sentence: Sentence, at: int, names: Names) -> bool:
    """ "Revenue of the top customer" and "top customer's share" ask for the figure, and not for the name."""
    if sentence.has("which", "who", "what_time", "by"):
        return False
    is_owned = sentence.role(at - 1) in ("of", "in", "from") and any(
        link.kind in ("column", "metric") for link in links_of(sentence.items[:at], names)
    )
    has_share = sentence.role(at + 1) == "word" and sentence.role(at + 2) in ("share", "share_of")
    return is_owned or has_share or sentence.role(0) == "how_much"


def _counts_values(sentence: Sentence, at: int, names: Names) -> bool:
    """ "The most jobs" counts them, where a column names the jobs and holds no figure."""
    run = sentence.items[at + 1 : sentence.skip(at + 1, "word")]
    if not run or run[-1].tokens[0].word == stem_of(run[-1]):
        return False
    kinds = [
        "field" if link.text.lower() in ("y", "yes") else link.kind for link in links_of(run[-1:], names)
    ]
    return kinds == ["field"] and {link.kind for link in links_of(run, names)} <= {"field", "value"}


def _noun(sentence: Sentence, at: int, names: Names) -> str:
    if sentence.items[at].text.lower().count("single"):
        words = frozenset(map(stem_of, sentence.items[at + 1 : sentence.skip(at + 1, "word")]))
        fields = (m.link for m in find_matches(names, words) if m.link.kind == "field" and m.is_whole)
        if all(names.cubes[link.table or 0].is_key(link.column or 0) for link in fields):
            return "singular"
    if sentence.items[at].text.lower() in ("most", "fewest") and _counts_values(sentence, at, names):
        return "plural"
    start = sentence.skip(at + 1, "number")
    for item in sentence.items[start : sentence.skip(start, "word")]:
        token = item.tokens[0]
        if token.stem == "line" and item is not sentence.items[start]:
            return ""  # "product line"
        if token.stem in names.vocabulary.of_class("document"):
            if _is_total_of_many(sentence.items[start : sentence.skip(start, "word")], item):
                return ""
            is_last = item is sentence.items[sentence.skip(start, "word") - 1]
            counts = (
                token.word != token.stem
                and start == at + 1
                and sentence.items[at].text in ("most", "fewest", "least")
            )
            return "plural" if counts else "singular" if is_last or token.word == token.stem else ""
    return ""


def _is_total_of_many(run: list[Item], noun: Item) -> bool:
    """The "highest total order value" is no single order."""
    return any(stem_of(item) == "total" for item in run[: run.index(noun)])
