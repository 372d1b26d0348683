"""What-ifs: "if revenue were 5% higher", "cut Marketing 10%", "if rent rose by 2,000"."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.grammar.hypotheses import plainer
from pot_engine.planner.builtin.grammar.moves import SIGNS, is_percent, take_phrase
from pot_engine.planner.builtin.grammar.outlook import read_outlook
from pot_engine.planner.builtin.grammar.phrases import Phrases
from pot_engine.planner.builtin.grammar.raises import read_raise
from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, has_words, links_of, split, stem_of
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.inputs import find_input, is_rate, rate_named
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Adjustment, Expression, Term, terms
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.planner.builtin.tables.timeline import GRAINS, When

_EFFECTS = {
    **dict.fromkeys(("extra", "additional", "incremental"), "rise"),
    **dict.fromkeys(("save", "saved", "saving"), "fall"),
    **dict.fromkeys(("impact", "effect"), "change"),
}
_TAXED = re.compile(
    r"(?:, )?(?:at|with|keeping) (?:the same|current|unchanged) (?:effective )?tax rate"
    r"|(?:, )?(?:and|with) (?:effective )?tax rate (?:is |was |were )?"
    r"(?:(?:stay|remain)\w* the same|the same|unchanged|(?:held )?constant)"
)
_DRIVERS = {
    **dict.fromkeys(("price", "prices", "selling price"), "price"),
    **dict.fromkeys(("volume", "volumes", "sales volume"), "units"),
    **dict.fromkeys(("variable cost", "variable costs"), "variable cost per unit"),
}
_RATES = frozenset(("discount", "discounted", "rate", "wacc", "hurdle", "capital", "required"))
_FLOWS = {
    "inflows": re.compile(r"(?:(?:future|annual|net|cash) )*inflows?"),
    "outlay": re.compile(r"(?:initial|upfront|up front) (?:outlay|investment|cost|spend)|outlay"),
}
_IDLE = ("number", "by", "all", "equal", "every", "each", "unchanged", "points", "bps", *SIGNS)


def read_adjustments(sentence: Sentence, names: Names) -> tuple[Adjustment, ...]:
    if read_outlook(sentence, names):
        return ()
    read_raise(sentence, names)
    plainer(sentence, names)
    _plainer_effect(sentence, names)
    _rate_only(sentence)
    start = sentence.find("if")
    for at in range(len(sentence.items) - 1) if start is not None else ():
        if sentence.items[at].text.lower() == "next" and sentence.role(at + 1) == "year":
            sentence.items[at : at + 2] = [Item("when", (), when=When("last", grain=12))]
            return read_adjustments(sentence, names)
    if start is None:
        return _bare_adjustment(sentence)
    end = sentence.find("what", "how_much", start=start + 1)
    clause = Sentence(sentence.cut(start, end)[1:])
    manner = _manner(sentence, clause)
    parts = [part for part in split(clause.items, "and", "comma") if part]
    for part in [part for part in parts if sentence.has("npv") and "discount" in map(stem_of, part)]:
        parts.remove(part)
        sentence.items += part
    if (
        end is None
        and not sentence.has("npv", "irr")
        and not has_words(sentence.items)
        and len(parts) > 1
        and not _settles(parts[-1])
    ):
        sentence.items += parts.pop()
    adjustments: list[Adjustment] = []
    waiting: list[list[Item]] = []
    for part in parts:
        waiting.append(part)
        if _settles(part):
            adjustments += _adjust(waiting, names, sentence.has("npv", "irr", "payback"))
            waiting = []
    if waiting or not adjustments:
        raise Unclear("Say what changes and by how much, as in 'operating income if revenue rises 5%'.")
    if "recurring" in manner and not all(each.amount.percent for each in adjustments):
        raise Ambiguous("Give the change for the whole period that you ask about, or as a percentage.")
    if "recurring" in manner and any(i.tokens and i.role in ("rise", "fall", "grow") for i in clause.items):
        raise Ambiguous("That could compound. For one step, say 'is 5% higher every month'.")
    return tuple(_marked(each, *manner) for each in adjustments)


def _rate_only(sentence: Sentence) -> None:
    """A discount rate is an NPV's own input, and no what-if."""
    start = sentence.find("if")
    if start is not None and sentence.has("npv"):
        clause = sentence.items[start : sentence.find("what", "how_much", start=start)]
        amounts = [item.amount for item in clause if item.amount]
        is_set = not any(item.role in SIGNS for item in clause)
        if is_set and len(amounts) == 1 and amounts[0].percent and _RATES & set(map(stem_of, clause)):
            sentence.take("if")


def _manner(sentence: Sentence, clause: Sentence) -> list[str]:
    """Take out "every month" and "at the same tax rate"."""
    manner = ["taxed"] * (take_phrase(sentence, _TAXED) or take_phrase(clause, _TAXED))
    for at, item in reversed(list(enumerate(clause.items))):
        is_all_year = item.when and item.when.kind == "all" and item.when.grain == 12 and not item.when.count
        if is_all_year or (item.role in ("every", "each") and clause.role(at + 1) in (*GRAINS, "week")):
            clause.cut(at, at + 1 if is_all_year else at + 2)
            manner.append("recurring")
    return manner


def _marked(adjustment: Adjustment, *marks: str) -> Adjustment:
    return replace(adjustment, target=replace(adjustment.target, loose=adjustment.target.loose.union(marks)))


def _target(part: list[Item], names: Names, is_appraisal: bool) -> Expression:
    """A driver may go by a formula's name for it, as "price" does for "Selling price per unit"."""
    said = [item for item in part if item.role not in _IDLE]
    name = " ".join(item.text.lower() for item in said if item.role not in WEAK)
    for flows, wording in _FLOWS.items() if is_appraisal else ():
        if wording.fullmatch(name) and not {"row", "column"} & {link.kind for link in links_of(said, names)}:
            return Term(loose=frozenset([flows]))
    try:
        return Phrases(names).expression(said)
    except Unclear:
        found = next(find_input(names, _DRIVERS[name], ()), ()) if name in _DRIVERS else ()
        if len(found) != 1:
            raise
        return Term(found[0])


def _plainer_effect(sentence: Sentence, names: Names) -> None:
    """ "The extra cost if" is how much it rises, "the saving if" how much it falls. "New" says nothing."""
    end = sentence.find("if") or 0
    for at in reversed(range(end)):
        word = stem_of(sentence.items[at])
        if sentence.role(at) != "word" or word in names.label_words:
            continue
        if word in ("new", "revised", "resulting"):
            sentence.cut(at, at + 1)
        elif role := _EFFECTS.get(word):
            is_bare = [stem_of(item) for item in sentence.items[at + 1 : end]] == ["cost"]
            is_idle = is_bare and not any(name.needed == {"cost"} for name in names.labels("cost"))
            sentence.items[at : at + 1 + is_idle] = [Item("how_much", ()), Item(role, ())]


def read_effect(sentence: Sentence) -> int:
    """The direction of "how much would profit fall if". The move stays in only for a percentage."""
    if sentence.role(less := (sentence.find("how_much") or 0) + 1) == "minus" and sentence.has("how_much"):
        sentence.items[less] = replace(sentence.items[less], role="lower")
    at = sentence.find("change", "rise", "fall", "higher", "lower")
    whens = [item.when for item in sentence.items if item.when]
    is_over_time = len(whens) > 1 or any(when.kind in ("list", "since", "previous") for when in whens)
    if at is None or is_over_time or sentence.has("than", "versus", "yoy", "mom", "qoq", "which", "count"):
        return 0
    role = sentence.role(at)
    sentence.items[at : at + 1] = [Item("change", ())] * sentence.has("percent")
    return SIGNS.get(role, 1)


def _settles(part: list[Item]) -> bool:
    return any(item.role in ("number", "unchanged") for item in part)


def _adjust(parts: list[list[Item]], names: Names, is_appraisal: bool) -> list[Adjustment]:
    """The last of `parts` says how all of them move."""
    last = Sentence(parts[-1])
    amounts = [item.amount for item in last.items if item.role == "number" and item.amount]
    signs = {SIGNS[item.role] for part in parts for item in part if item.role in SIGNS}
    targets = [_target(part, names, is_appraisal) for part in parts]
    if last.has("unchanged") and not amounts:
        _require_no_held_rate(targets, names)
        if any(item.when for item in last.items):
            raise Ambiguous("Unchanged from another period is itself a change. Give its amount.")
        return []
    if len(amounts) != 1 or len(signs) > 1 or not all(isinstance(target, Term) for target in targets):
        raise Unclear("Give each change its own amount, as in 'if revenue rises 5% and rent falls 2%'.")
    is_target_value = last.role((last.find("number") or 0) - 1) == "to"
    sign = signs.pop() if signs and not is_target_value else 0
    amount, marks = amounts[0], []
    _require_plain_move(last, sign, names)
    if len(parts) > 1 and amount.value and not amount.percent and not last.has("each", "points", "bps"):
        raise Ambiguous("That amount could be for each of them or for all. Give each change its own amount.")
    if not sign and not amount.value and is_appraisal:
        amount, sign = Amount(Decimal(1), percent=True), -1
    if amount.ordinal:
        raise Unclear("Give the change as a percentage or an amount, as in 'if rent falls 10%'.")
    if last.has("points", "bps") or any(item.amount and "bp" in item.text.lower() for item in last.items):
        places = 0 if amount.percent else -4 if last.has("bps") else -2
        amount, marks = Amount(amount.value.scaleb(places), percent=True), ["points"]
    moved = [target for target in targets if isinstance(target, Term)]
    when = next((target.when for target in moved if target.when), None)  # "rent and rates in June"
    return [_marked(Adjustment(replace(t, when=t.when or when), amount, sign), *marks) for t in moved]


def _require_plain_move(clause: Sentence, sign: int, names: Names) -> None:
    """Refuse a move whose size, starting point or length could be read two ways."""
    at = clause.find("number") or 0
    before = clause.role(at - 1)
    verbs = clause.items[at:] if before == "of" else clause.items[at - 1 : at]  # "debt of 50 was repaid"
    is_traded = not names.vocabulary.of_class("dealing").isdisjoint(map(stem_of, verbs))
    is_object = before not in ("is", "to", "equal") and has_words(clause.items[at + 1 :])
    is_dealt = not sign and (is_traded or is_object or before == "by")
    is_negative = before == "minus" and (clause.role(at - 2) == "by" or not is_percent(clause.items[at]))
    if is_dealt or is_negative:
        raise Ambiguous("Say whether the figure rises or falls by that amount, or goes to it.")
    is_slower = clause.has("grow", "rise") and not names.asked.isdisjoint(("only", "instead"))
    if is_slower or clause.has("growth") or "grown" in (item.text.lower() for item in clause.items):
        raise Ambiguous("Growth is from an earlier period. Say how much higher or lower the figure is.")
    for place, item in enumerate(clause.items):
        if item.when and item.when.kind == "at" and clause.role(place - 1) == "from":
            raise Ambiguous("Say when the change ends, as in 'from May to December'.")


def _require_no_held_rate(held: list[Expression], names: Names) -> None:
    """To hold a margin or a tax rate is to move the amount that it is of, so it is no idle remark."""
    for link in (link for each in held for term in terms(each) for link in term.links):
        metric = names.vocabulary.metrics[str(link.values[0])] if link.kind == "metric" else None
        if (metric and metric.formulas[0].op == "percent") or (
            is_rate(names, link) and rate_named(names, link)
        ):
            raise Ambiguous(f"Holding '{link.text}' moves other figures too. Say which, and by how much.")


def _bare_adjustment(sentence: Sentence) -> tuple[Adjustment, ...]:
    """ "Increase rent by 5%" moves the very figure that it asks for."""
    at, move = sentence.find("number"), sentence.find("rise", "fall", "grow")
    if (
        at is None
        or move is None
        or sentence.role(0) in ("is", "does")
        or sentence.has("which", "count", "who")
    ):
        return ()
    amount = sentence.items[at].amount
    if not amount or not amount.percent or not (abs(at - move) == 1 or sentence.role(at - 1) == "by"):
        return ()
    sign = SIGNS[sentence.role(move)]
    asks = [Item("how_much", ()), Item("rise" if sign > 0 else "fall", ())]
    if [stem_of(item) for item in sentence.items[max(at - 2, 0) : at]] == ["cost", "of"]:
        sentence.items[at - 2 : at] = asks
    elif stem_of(sentence.items[-1]) in ("cost", "save") and sentence.role(at - 1) == "what":
        sentence.items[-1:] = asks
    sentence.items = [
        replace(item, role="in") if item.role == "after" else item
        for i, item in enumerate(sentence.items)
        if i not in (at, move) and item.role != "by"
    ]
    return (Adjustment(Term(), amount, sign),)
