"""A schedule of debt under stress: a covenant's test, the fall in EBITDA that it allows, a move in rates."""

from __future__ import annotations

import re
from decimal import Decimal

from pot_engine.planner.builtin.grammar.moves import SIGNS
from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, links_of, stem_of
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.definitions import stated
from pot_engine.planner.builtin.links.inputs import find_input
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Expression, Number, Term

_LIMIT = re.compile(r"(?:covenant\W+)?(max|min)(?:imum)?\.? (.+?)(?: covenant| \(x\))?", re.I)
# Each ratio that a covenant may limit, and the other words that a question may have for it.
_RATIOS = {
    "net leverage": "debt to / ebitda",
    "net debt to ebitda": "leverage /",
    "debt to ebitda": "leverage /",
    "interest cover": "coverage",
    "ebitda interest cover": "coverage",
    "dscr": "debt service cover coverage",
    "current ratio": "",
}
_MEETS = frozenset(
    ("meet", "met", "meeting", "pass", "passing", "comply", "complying", "compliant", "compliance", "within")
)
_BREAKS = frozenset(("breach", "failing", "breached", "breaching", "break", "fail", "trip", "violate"))
_ABOUT = frozenset(
    ("covenant", "limit", "test", "ratio", "maximum", "minimum", "max", "min", "stay", "remain")
)
_YEARLY = frozenset(("annual", "annually", "yearly", "year", "annum"))
_MORE = frozenset(("more", "extra", "additional", "higher", "increase", "rise", "up", "add"))
_LESS = frozenset(("less", "lower", "save", "saving", "fall", "drop", "down", "decrease"))
_OF_INTEREST = frozenset(
    "interest pay cost expense bill charge current closing balance drawn amount outstanding debt".split()  # noqa: SIM905
)


def read_covenant(sentence: Sentence, names: Names) -> None:
    if names.asked.isdisjoint(("covenant", "minimum", "maximum", "limit")):
        return
    start = sentence.find("if")
    end = sentence.find("comma", start=start) if start is not None else None
    supposed = sentence.items[start:end] if start is not None else []
    asked = [item for item in sentence.items if item not in supposed and item.role not in WEAK]
    said = {token.stem for item in asked for token in item.tokens if token.kind != "period"}
    is_room = {"ebitda", "before"} <= said and any(item.role == "fall" for item in asked)
    is_room = is_room or {"ebitda", "headroom"} <= said
    if is_room:
        shaping = ("by", "percent", "count", "currency", "fall", "before")
        said = {stem_of(item) for item in asked if item.role not in shaping} - {
            "ebitda",
            "headroom",
            "hit",
            "reach",
        }
    cells = {name.link for word in ("maximum", "minimum", "max", "min") for name in names.labels(word)}
    found = [each for each in _limits(cells, names) if said <= {*each[3], *_ABOUT, *_MEETS, *_BREAKS}]
    is_named = bool(found and said & found[0][3]) or (len(cells) == 1 and "covenant" in said)
    if len(found) != 1 or not is_named or any(item.when or item.amount for item in asked):
        return
    key, is_most, limit, _ = found[0]
    if is_room and is_most and not supposed:
        room = f"1 - [{key}] / [limit]"
        formula = f"percent({room})" if sentence.has("percent") else f"[ebitda] * ({room})"
        link = stated("headroom", formula, {"limit": Term((limit,))})
    elif not is_room and bool(said & _MEETS) != bool(said & _BREAKS) and not sentence.has("how_much", "what"):
        test = ("<=" if is_most else ">=") if said & _MEETS else (">" if is_most else "<")
        name = "covenant met" if said & _MEETS else "covenant breached"
        link = stated("headroom", f"[{key}] {test} [limit]", {"limit": Term((limit,))}, name)
    else:
        return
    sentence.items = [Item("link", (), link=link), *supposed]


def _limits(cells: set[Link], names: Names) -> list[tuple[str, bool, Link, set[str]]]:
    """Each limit beside the table: its ratio, whether it is a maximum, its cell, and the words for it."""
    limits = []
    vocabulary = names.vocabulary
    for link in cells:
        found = _LIMIT.fullmatch(link.text) if link.kind == "figure" else None
        words = set(vocabulary.stems(found[2])) - {"to", "/", "ratio"} if found else set()
        for key, more in _RATIOS.items() if found else ():
            if found and words == set(vocabulary.stems(key)) - {"to", "ratio"}:
                limits.append((key, found[1].lower() == "max", link, words | set(more.split())))
    return limits


def read_rate_move(sentence: Sentence, names: Names) -> None:
    """A move in floating rates changes a year's interest by that share of the floating balances."""
    if names.asked.isdisjoint(("floating", "variable")) or len(names.cubes) != 1:
        return
    items, start, at = sentence.items, sentence.find("if"), sentence.find("number")
    if start is None or at is None or at < start or not (amount := items[at].amount):
        return
    move = [item for item in items[start + 1 : at] if item.role not in ("by", "is", "in", "does")]
    end = sentence.skip(at + 1, "points", "bps", *SIGNS)
    ways = {SIGNS[item.role] for item in items[start:end] if item.role in SIGNS}
    kind = [item for item in move if item.role not in SIGNS and stem_of(item) not in ("rate", "interest")]
    asked = [item for item in (*items[:start], *items[end:]) if item.role not in (*WEAK, "per")]
    said = {item.tokens[-1].stem for item in asked if item.tokens}
    floating, owed = links_of(kind, names), next(find_input(names, "outstanding", ()), ())
    is_rates = len(kind) == 1 and "rate" in map(stem_of, move) and [x.kind for x in floating] == ["value"]
    if not is_rates or len(ways) != 1 or len(owed) != 1 or not said & _YEARLY or "interest" not in said:
        return
    way = _MORE if ways == {1} else _LESS
    if not said & way or not said <= _OF_INTEREST | _YEARLY | way:
        return
    if not amount.percent:
        if end == at + 1 or sentence.role(at + 1) in SIGNS:
            return
        amount = Amount(amount.value.scaleb(-4 if sentence.role(at + 1) == "bps" else -2), percent=True)
    if amount.value <= Decimal("0.03"):  # a larger percentage may be of the rate itself
        given: dict[str, Expression] = {"the move in the interest rate": Number(amount)}
        formula = "[outstanding] * [the move in the interest rate]"
        link = stated("annual interest", formula, given, "change in annual interest")
        sentence.items = [Item("link", (), link=each) for each in (link, *floating)]
