"""How a figure stands to its plan: "hit target", "5% off budget", "budget left", "% of budget used"."""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.grammar.own_variance import read_own_variance
from pot_engine.planner.builtin.grammar.sentence import WEAK, Condition, Sentence, links_of, stem_of
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Term, Test
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import When

FULL_YEAR = re.compile(r"full.year|annual|\bFY", re.I)
_STAYING = frozenset(("stay", "stayed", "keep", "kept", "remain", "remained", "land", "landed", "finished"))
_SEVERAL_GAPS = ("variances", "overspends", "underspends", "overruns")
_COMPARING = ("above", "over", "below", "at_least", "at_most", "number")


def read_plans(items: list[Item], names: Names) -> list[Item]:
    sentence = Sentence(items)
    targets = names.vocabulary.of_class("target")
    _require_no_netting(sentence, names)
    read_own_variance(sentence, names)
    at = next((at for at, item in enumerate(sentence.items) if stem_of(item) in targets), None)
    if at is not None:
        _verdict(sentence, at, names)
        _drop_staying(sentence, names)
        _in_both_periods(sentence, names)
        _miss_as_noun(sentence, names)
        _distance(sentence, names)
        for cube in names.cubes.values() if len(names.cubes) == 1 else ():
            _budget_use(sentence, cube)
    return sentence.items


def over_a_plan(items: list[Item], names: Names) -> list[Item]:
    """In "over its full year budget", "over" compares, and does not belong to the period."""
    sentence, targets = Sentence(items), names.vocabulary.of_class("target")
    for at, item in enumerate(items):
        end = sentence.skip(at + 1, "date", "year", "yearly") if item.role == "over" else at
        if at + 1 < end < len(items) and stem_of(items[end]) in targets:
            sentence.items[at] = replace(item, role="above")
    return sentence.items


def is_reaching(item: Item, names: Names) -> bool:
    return stem_of(item) in names.vocabulary.of_class("reaching") - names.label_words


def _require_no_netting(sentence: Sentence, names: Names) -> None:
    """The "total of the adverse variances" leaves out the favourable ones, which a total would net off."""
    is_one_sided = sentence.has("adverse", "favorable", "overspend", "underspend")
    if is_one_sided and not names.asked.isdisjoint(("total", "sum")) and not sentence.has("which", "count"):
        for item in (item for item in sentence.items if item.text.lower() in _SEVERAL_GAPS):
            raise Ambiguous(f"To add up only the {item.text}, write 'total excess of actual over budget'.")


def _drop_staying(sentence: Sentence, names: Names) -> None:
    """To "stay within budget" is to be within it. What one may spend and still do so is an outlook."""
    at = sentence.find("at_most", "below", "above", "over") or 0
    is_asked = sentence.role(0) in ("does", "is", "which", "count", "who") and not sentence.has("if", "per")
    if at and is_asked and stem_of(sentence.items[at - 1]) in _STAYING - names.label_words:
        sentence.cut(at - 1, at)


def _in_both_periods(sentence: Sentence, names: Names) -> None:
    """ "Over budget both in August and YTD" tests each period, and not their sum."""
    items, at = sentence.items, sentence.find("when")
    when = items[at].when if at is not None else None
    if at is None or when is None or when.kind != "list" or len(when.periods) != 2:
        return
    is_overlap = when.periods[0].to_date != when.periods[1].to_date
    if not (is_overlap or "both" in names.asked) or not sentence.has("which", "count", "is", "does"):
        return
    targets = names.vocabulary.of_class("target")
    target = next(at for at, item in enumerate(items) if stem_of(item) in targets)
    op = {"over": ">", "above": ">", "below": "<"}.get(sentence.role(target - 1))
    actual, plan = (
        [match.link for match in find_matches(names, frozenset([word])) if match.link.kind == "column"]
        for word in ("actual", stem_of(items[target]))
    )
    if not (op and actual and plan and sentence.has("which", "count")) or sentence.has("number", "not", "or"):
        if is_overlap or sentence.role(0) != "what":
            raise Ambiguous("Ask about one of the two periods at a time.")
        return
    first, second = (When("at", (period,)) for period in when.periods)
    test = Test(op, Term((actual[0],), second), Term((plan[0],), second))
    items[at] = replace(items[at], when=first)
    verb = sentence.find("is") or target - 1
    items.insert(min(verb + 1, target - 1), Condition("link", (), tests=(test,)))
    sentence.items = [item for item in items if stem_of(item) != "both"]


def _miss_as_noun(sentence: Sentence, names: Names) -> None:
    """A "miss vs budget" is an adverse variance, and the "biggest revenue miss" is a line."""
    items = sentence.items
    at = next((at for at, item in enumerate(items[:-2]) if item.text.lower() == "miss"), 0)
    is_target = at and stem_of(items[at + 2]) in names.vocabulary.of_class("target")
    if is_target and sentence.role(at + 1) in ("versus", "to"):
        items[at] = replace(items[at], role="adverse")
        if sentence.role(0) == "most":
            items[0:1] = [Item("which", ()), items[0]]


def _verdict(sentence: Sentence, target: int, names: Names) -> None:
    """To hit a target is to do at least as well, which for a cost is to spend no more."""
    items = sentence.items
    at = target - 1
    while at >= max(target - 4, 0) and not (
        stem_of(items[at]) in ("beat", "miss", "missed") or is_reaching(items[at], names)
    ):
        at -= 1 if items[at].role in ("word", "when", "yearly") else target
    if at < max(target - 4, 0) or stem_of(items[target]) == "limit":
        return
    verb, negated = stem_of(items[at]), sentence.role(at - 1) == "not"
    if negated and verb == "beat":
        return
    is_good = (verb in ("miss", "missed")) == negated
    between = items[at + 1 : target]
    if actual := _earnings(sentence, stem_of(items[target]), names):
        is_named = any(link.kind in ("column", "row") for link in links_of([*items[:at], *between], names))
        between = between if is_named else [*between, Item("link", (), link=actual)]
        role = "below" if not is_good else "above" if verb == "beat" else "at_least"
        items[at - negated : target] = [*between, Item(role, ())]
    else:
        kept = items[at].tokens if not negated else ()
        verdict = Item("favorable" if is_good else "adverse", kept)
        inclusive = [Item("inclusive", ())] if is_good and verb != "beat" else []
        items[at - negated : target] = [*between, *inclusive, verdict]


def _earnings(sentence: Sentence, target: str, names: Names) -> Link | None:
    """The column that a target is for, where more of it is surely better."""
    of_class = names.vocabulary.of_class
    found = [m.link for m in find_matches(names, frozenset(["actual"])) if m.link.kind == "column"]
    if len(names.cubes) != 1 or set(map(stem_of, sentence.items)) & of_class("cost"):
        return None
    (cube,) = names.cubes.values()
    earned = of_class("income") | {"booking"}
    columns = [i for i in cube.measures if cube.words(cube.columns[i].name) & earned]
    columns = sorted(found[0].members) if found else columns
    if len(columns) != 1:
        return None
    words, title = cube.words(cube.columns[columns[0]].name), cube.words(" ".join(cube.titles))
    is_sales = target != "budget" and title & {"sale", "revenue"} and not title & of_class("cost")
    if words & of_class("cost") or not (words & earned or target == "quota" or is_sales):
        return None
    return Link("column", cube.columns[columns[0]].name, cube.position, frozenset(columns))


def _distance(sentence: Sentence, names: Names) -> None:
    """ "More than 5% off budget" and "within 5% of budget" test the size of the gap, on either side."""
    items, targets = sentence.items, names.vocabulary.of_class("target")
    for at, item in enumerate(items):
        end = sentence.skip(at + 1, "when")
        if end == len(items) or stem_of(items[end]) not in targets:
            continue
        is_within = at > 1 and sentence.role(at - 1) == "number" and items[at - 2].text.lower() == "within"
        way = items[at - 1].text.lower() if at and item.role in ("from", "to") else ""
        if way in ("furthest", "farthest", "closest"):
            rank = Item("least" if way == "closest" else "most", ())
            items[at - 1 : end] = [rank, *items[at + 1 : end], Item("absolute", ()), Item("versus", ())]
            return
        if stem_of(item) in ("off", "away") or (is_within and item.role == "of"):
            is_tested = sentence.has("number", "most", "least")
            items[at:end] = [*items[at + 1 : end], *[Item("absolute", ())] * is_tested, Item("versus", ())]
            return
        is_asked = sentence.role(0) in ("is", "count", "which") and not sentence.has(
            *_COMPARING, "most", "least"
        )
        if item.text.lower() == "on" and is_asked and sentence.has("is") and sentence.role(end + 1) != "word":
            word = stem_of(items[end])
            raise Ambiguous(
                f"'On {word}' could be 'equal to {word}' or 'not over {word}'. Write one of those."
            )


def _budget_use(sentence: Sentence, cube: Cube) -> None:
    """What is left of a budget, or the share used: the whole budget against the actuals to date."""
    of_class, said = cube.vocabulary.of_class, {stem_of(item) for item in sentence.items}
    is_left, is_used = bool(said & of_class("unused")), bool(said & of_class("used"))
    is_share = sentence.has("percent", "share") or any(i.amount and i.amount.percent for i in sentence.items)
    if said.isdisjoint(("budget", "plan")) or is_left == is_used or (is_used and not is_share):
        return
    idle = of_class("unused") | of_class("used")
    if any(cube.words(column.name) & idle for column in cube.columns):
        return
    stems = list(map(stem_of, sentence.items))
    if is_left and stems[-3:] == ["rest", "of", "year"]:  # what is left is for the rest of the year anyway
        idle |= {"rest"}
    period = _budget_period(sentence)
    columns = _budget_and_actual(sentence, cube, is_dated=bool(period))
    allowed = (
        *WEAK,
        *_COMPARING,
        "word",
        "when",
        "percent",
        "share",
        "yearly",
        "year",
        "rise",
        "all",
        "currency",
    )
    more = ("scale", "which", "who", "count", "most", "least", "top", "bottom", "by", "each", "any")
    if not columns or any(item.role not in (*allowed, *more) for item in sentence.items):
        return
    idle |= {"budget", "plan", "annual", "full", "spend", "actual"}
    rest = [
        item
        for item in sentence.items
        if item.role
        not in ("when", "percent", "share", "yearly", "year", "rise", "of", "comma", "is", "with")
        and not (item.role == "word" and (stem_of(item) in idle or item.tokens[0].period))
    ]
    budget, actual = columns
    rest += period
    percent = [Item("percent", ())] * sentence.has("percent", "share")
    if not is_share:
        sentence.items = [*rest, budget, Item("above", ()), actual]
    elif is_used:
        sentence.items = [*percent, *rest, actual, Item("divide", ()), budget]
    elif percent and not sentence.has(*more[1:], *_COMPARING):
        gap = [Item("open", ()), *rest, budget, Item("minus", ()), *rest, actual, Item("close", ())]
        sentence.items = [*percent, *gap, Item("divide", ()), *rest, budget]


def _budget_period(sentence: Sentence) -> list[Item]:
    """The month or the YTD of "the May budget", which is then set against that period's actuals."""
    whens = [at for at, item in enumerate(sentence.items[:-1]) if item.when]
    item = sentence.items[whens[0]] if len(whens) == 1 else None
    if not item or not item.when or stem_of(sentence.items[whens[0] + 1]) not in ("budget", "plan"):
        return []
    return [item] if item.when.kind == "at" and any(p.month or p.to_date for p in item.when.periods) else []


def _budget_and_actual(sentence: Sentence, cube: Cube, is_dated: bool) -> tuple[Item, Item] | None:
    budgets, actuals = (
        [
            i
            for i in cube.measures
            if cube.is_named(cube.columns[i].name, name) and not cube.columns[i].unit.style
        ]
        for name in ("budget", "actual")
    )
    if is_dated and len(budgets) > 1 and len(actuals) > 1:
        return _columns(cube, "Budget", budgets), _columns(cube, "Actual", actuals)
    named = [
        item.tokens[0].period for item in sentence.items if item.role == "word" and item.tokens[0].period
    ]
    whens = [item.when for item in sentence.items if item.when]
    periods = [*filter(None, named), *(period for when in whens for period in when.periods)]
    if len(budgets) > 1 or len(actuals) > 1:
        says_year = sentence.has("yearly", "year") or any(
            stem_of(item) == "annual" for item in sentence.items
        )
        if any(p.month or p.quarter or p.half for p in periods) or any(
            not w.periods and w.grain != 12 for w in whens
        ):
            return None
        if periods and all(period.to_date for period in periods) and not says_year:
            return None
        dated = cube.time.column_periods
        actuals = [i for i in actuals if i in dated and dated[i].to_date]
        budgets = [i for i in budgets if FULL_YEAR.search(cube.columns[i].name)]
        if any(p.year and not any(t.year == p.year for t in cube.time.title_periods) for p in periods):
            return None
    elif whens or sentence.has("year"):
        is_yearly = budgets and FULL_YEAR.search(cube.columns[budgets[0]].name)
        if (
            not is_yearly
            or any(p.year or p.month or p.quarter or p.half for p in periods)
            or (not periods and whens)
        ):
            return None
    if len(budgets) != 1 or len(actuals) != 1:
        return None
    budget, actual = (_columns(cube, cube.columns[i].name, [i]) for i in (*budgets, *actuals))
    return budget, actual


def _columns(cube: Cube, name: str, members: list[int]) -> Item:
    return Item("link", (), link=Link("column", name, cube.position, frozenset(members)))
