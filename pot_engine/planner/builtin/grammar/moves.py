"""How far a what-if moves a figure, put as a direction and an amount: "in half", "5% below", "in line"."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, links_of, stem_of
from pot_engine.planner.builtin.lexicon.tokens import ZERO, Amount
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous

SIGNS = {"rise": 1, "grow": 1, "growth": 1, "higher": 1, "plus": 1, "fall": -1, "lower": -1, "minus": -1}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5}
_SIDES = {"above": "higher", "over": "higher", "below": "lower"}
# After "5% more than", these all mean the figure in the table.
_AS_SHOWN = frozenset(("shown", "expected", "planned", "projected", "stated", "reported", "now", "today"))
_IN_STEP = ("line", "proportion", "proportionally", "proportionately", "step", "likewise", "accordingly")
_GOING = ("go", "goe", "goes", "went")
_SETTLING = frozenset(("pay", "paid", "repay", "repaid", "settle", "settled", "use", "used"))


def by(share: float) -> list[Item]:
    amount = Amount(abs(Decimal(str(share))), percent=True)
    return [Item("rise" if share > 0 else "fall", ()), Item("number", (), amount)]


def is_percent(item: Item) -> bool:
    return item.role == "number" and item.amount is not None and item.amount.percent


def take_phrase(sentence: Sentence, phrase: re.Pattern[str]) -> bool:
    """Take out the longest run of items whose words are `phrase`."""
    texts = [item.text.lower() for item in sentence.items]
    for start in range(len(texts)) if phrase.search(" ".join(texts)) else ():
        for end in range(len(texts), start, -1):
            if phrase.fullmatch(" ".join(texts[start:end])):
                sentence.cut(start, end)
                return True
    return False


def plainer_moves(sentence: Sentence, start: int, names: Names) -> None:
    """`start` is the place of "if"."""
    for at in range(len(sentence.items) - 1, start, -1):
        for reword in (_amount_in_words, _side, _starting_point):
            if at < len(sentence.items):
                reword(sentence, at, names)
    _in_step(sentence, start, names)
    _from_cash(sentence, start)


def _amount_in_words(sentence: Sentence, at: int, names: Names) -> None:
    item = sentence.items[at]
    parts = _PARTS.get(item.tokens[-1].word) if item.tokens and item.role != "word" else None
    is_fraction = sentence.role(at - 1) in ("by", *SIGNS) or sentence.role(at + 1) in ("of", *SIGNS)
    is_fraction = (is_fraction or item.role == "half") and sentence.role(at - 1) != "number"
    if item.role == "zero":
        sentence.items[at] = Item("number", item.tokens, ZERO)
    elif item.when and item.when.kind == "until" and item.text.isdigit() and sentence.role(at - 1) in SIGNS:
        if "by" in names.asked and "to" not in names.asked:  # "rise by 2000" names no year
            sentence.items[at] = Item("number", item.tokens, Amount(Decimal(item.text)))
    elif parts and is_fraction and item.text.lower().split()[0] in ("a", "one", "by", *_PARTS):
        sentence.items[at] = Item("number", item.tokens, Amount(1 / Decimal(parts), percent=True))


def _side(sentence: Sentence, at: int, names: Names) -> None:
    """ "5% below plan" is 5% lower, where the table is the plan and holds no other figure."""
    if sentence.role(at) not in _SIDES or sentence.role(at - 1) != "number":
        return
    end = sentence.skip(at + 1, "word", "does", "is")
    idle = (_AS_SHOWN | names.vocabulary.of_class("target")) - names.label_words
    is_idle = all(item.role != "word" or stem_of(item) in idle for item in sentence.items[at + 1 : end])
    if is_idle and sentence.role(end) in ("", "and", "comma", "what", "how_much", "every", "each", "in"):
        sentence.items[at:end] = [Item(_SIDES[sentence.role(at)], ())]


def _starting_point(sentence: Sentence, at: int, names: Names) -> None:
    """The table says where a figure starts: "from 50 to 60" is "to 60"."""
    if [sentence.role(at + step) for step in range(4)] == ["from", "number", "to", "number"]:
        _require_start(sentence, at, names)
        start = at - (stem_of(sentence.items[at - 1]) in _GOING)
        sentence.cut(start - (sentence.role(at - 1) == "change"), at + 2)


def _require_start(sentence: Sentence, at: int, names: Names) -> None:
    """Refuse a starting figure that the line does not show, to the digits typed, in any period or scale."""
    said = sentence.items[at + 1]
    joint = max((i for i in range(at) if sentence.role(i) in ("if", "and", "comma")), default=0)
    cells: list[object] = []
    for link in links_of([item for item in sentence.items[joint:at] if stem_of(item) not in _GOING], names):
        if link.kind not in ("row", "column"):
            continue
        columns = names.cubes[link.table or 0].columns
        if link.kind == "row":
            cells += [column.values[row] for column in columns for row in link.members]
        else:
            cells += [value for index in link.members for value in columns[index].values]
    sizes = [abs(cell) for cell in cells if isinstance(cell, Decimal)]
    if not sizes or not said.amount:
        return
    start = said.amount.value
    slack = Decimal("0.5").scaleb(int(start.as_tuple().exponent))
    powers = (0, -2) if said.amount.percent else (0, 2, 3, -3, -6, -9)
    if all(abs(size.scaleb(power) - start) > slack for size in sizes for power in powers):
        raise Ambiguous(f"The table does not show {said.text} for that. Give only the new figure.")


def _in_step(sentence: Sentence, start: int, names: Names) -> None:
    """In "if sales rise 5% and materials rise in line", the second move is the first again."""
    items = sentence.items
    at = next((at for at in range(start, len(items)) if stem_of(items[at]) in _IN_STEP), None)
    if at is None or (stem_of(items[at]) in names.label_words and sentence.role(at - 1) != "in"):
        return
    amounts = [item for item in items[start:at] if item.amount]
    ways = [item for item in items[start:at] if item.role in SIGNS]
    if len(amounts) == 1 and amounts[0].amount and amounts[0].amount.percent and ways:
        end = at + 1
        if sentence.role(end) == "with":
            end = sentence.skip(end + 1, "word")
            if not {*map(stem_of, items[at + 2 : end])} <= {*map(stem_of, items[start:at])}:
                return
        move = sentence.find("change", start=start)
        items[at:end] = [ways[0], amounts[0]]
        if move is not None and move < at:
            sentence.cut(move, move + 1)


def _from_cash(sentence: Sentence, start: int) -> None:
    """To pay a debt out of cash takes the same amount off both."""
    end = sentence.find("what", "how_much", start=start) or len(sentence.items)
    clause = sentence.items[start + 1 : end]
    said = set(map(stem_of, clause))
    amounts = [item for item in clause if item.amount]
    if "cash" not in said or not said & _SETTLING - {"use", "used"} or len(amounts) != 1:
        return
    owed = [i for i in clause if i.role == "word" and stem_of(i) not in (*_SETTLING, "cash", "off")]
    is_debt = {*map(stem_of, owed)} & {
        "payable",
        "creditor",
        "debt",
        "loan",
        "borrowing",
        "overdraft",
        "revolving",
    }
    plain = (*WEAK, "word", "number", "fall", "share_of", "when")
    is_money = amounts[0].amount and not amounts[0].amount.percent
    if is_debt and is_money and all(item.role in plain for item in clause):
        cash = next(replace(item, role="word") for item in clause if stem_of(item) == "cash")
        whens = [item for item in clause if item.when]
        move = [Item("fall", ()), amounts[0]]
        sentence.items[start + 1 : end] = [cash, *move, Item("and", ()), *owed, *move, *whens]
