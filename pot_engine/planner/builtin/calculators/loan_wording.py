"""What a question says of a loan: terms of its own, a move in the rate, and the stretch it asks about."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal

from pot_engine.planner.builtin.calculators.wording import says, without
from pot_engine.planner.builtin.code.program import Program
from pot_engine.planner.builtin.grammar.sentence import Sentence
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Unclear

FREQUENCIES = {"monthly": 12, "quarterly": 4, "yearly": 1}
PAYMENT = frozenset(("payment", "repayment", "instalment", "installment", "emi"))
_MOVES = {"rise": 1, "higher": 1, "plus": 1, "fall": -1, "lower": -1, "minus": -1}
_LARGEST_MOVE = Decimal("0.03")
WHAT_TO_ASK = "Ask for the payment, the total interest, or the balance after a number of payments."


@dataclass(frozen=True)
class Stretch:
    """Some of the loan's life, in years or else in payments: the first `count`, or only the last of them."""

    count: int
    in_years: bool
    is_single: bool = False
    is_months: bool = False


def without_moves(items: list[Item]) -> list[Item]:
    """ "Rises to 7%" sets the rate, whichever way it moves."""
    following = [*(item.role for item in items[1:]), ""]
    pairs = zip(items, following, strict=False)
    return [item for item, after in pairs if not (item.role in ("rise", "fall", "change") and after == "to")]


def take_shift(sentence: Sentence, program: Program) -> Amount | None:
    """ "Up 50 bps" or "1 point lower". "Up 1%" is a point too, but "up 10%" could be a tenth."""
    for at, item in enumerate(sentence.items):
        in_points = bool(says(sentence.items[at + 1 : at + 2], "(?:percentage |% )?(?:point|pts?)|ppt?"))
        before, after = at - 1 - (sentence.role(at - 1) == "by"), at + 1 + in_points
        if not item.amount:
            continue
        if not in_points and not re.search(r"bp|basis", item.text, re.I):
            is_moved = {sentence.role(before), sentence.role(after)} & {"rise", "fall", "higher", "lower"}
            is_small = item.amount.percent and item.amount.value <= _LARGEST_MOVE
            if not (is_small and is_moved and says(sentence.items[max(before - 2, 0) : at], "rate")):
                continue
            program.note(f"A move of {item.text} in the rate is taken as percentage points.")
        start, end = (before, after) if sentence.role(before) in _MOVES else (at, after + 1)
        sign = _MOVES.get(sentence.role(before)) or _MOVES.get(sentence.role(after))
        if not sign:
            raise Unclear("Say which way the rate moves, as in 'if the rate rises 50 bps'.")
        sentence.cut(start, end)
        sentence.items = without(sentence.items, "margin|spread|base")
        size = item.amount.value if item.amount.percent else item.amount.value.scaleb(-2)
        return Amount(sign * size, percent=True)
    return None


def take_comparison(sentence: Sentence) -> int:
    """1 for "how much more", -1 for "how much do we save", and 0 if the new figure itself is wanted."""
    end = sentence.find("if", "number")
    for at, item in enumerate(sentence.items[:end]):
        word = item.tokens[0].stem
        is_extra = word in ("extra", "additional") and says(
            sentence.items[at + 1 : at + 2], "interest|per|cost|monthly"
        )
        if item.role in ("higher", "rise", "change") or is_extra:
            sentence.cut(at, at + 1)
            return 1
        if item.role in ("lower", "fall") or word in ("less", "save", "saved", "saving"):
            sentence.cut(at, at + 1)
            return -1
    return 0


def read_numbers(sentence: Sentence) -> tuple[dict[str, Amount], Stretch | None]:
    """The question's own terms, each known by its form or the word beside it, and the stretch asked about."""
    given: dict[str, Amount] = {}
    stretches = []
    for at, item in enumerate(sentence.items):
        amount = item.amount if item.role == "number" else None
        if item.role == "first" and sentence.role(at + 1) != "number":
            amount = Amount(Decimal(1), ordinal=True)
        if amount is None:
            continue
        if stretch := _stretch(sentence, at, amount):
            stretches.append(stretch)
            continue
        name = {"year": "years", "month": "months"}.get(sentence.role(at + 1), "")
        name = "rate" if amount.percent else name or ("principal" if amount.full >= 500 else "")
        is_monthly_rate = amount.percent and "month" in (sentence.role(at + 1), sentence.role(at + 2))
        is_limit = name in ("principal", "rate") and sentence.role(at - 1) == "over"
        if (
            not name
            or name in given
            or is_monthly_rate
            or is_limit
            or sentence.role(at - 1) in ("after", "first")
        ):
            raise Unclear(f"It is not clear which of the loan's terms '{item.text}' is.")
        given[name] = Amount(amount.full, 0, amount.currency, amount.percent)
    if len(stretches) > 1:
        raise Unclear(WHAT_TO_ASK)
    return given, next(iter(stretches), None)


def _stretch(sentence: Sentence, at: int, amount: Amount) -> Stretch | None:
    """ "After 2 years", "the first 12 payments", "the 24th monthly repayment" or "year 3"."""

    def noun(place: int) -> str:
        item = sentence.items[place] if sentence.role(place) else None
        return "" if item is None else "payment" if item.tokens[0].stem in PAYMENT else item.role

    nouns = ("year", "month", "payment")
    before, after = noun(at - 1), noun(sentence.skip(at + 1, *FREQUENCIES))
    if not amount.is_count or not 0 < amount.value < 500:
        return None
    if after in nouns and (amount.ordinal or before in ("after", "first")):
        return Stretch(int(amount.value), after == "year", amount.ordinal, after == "month")
    if before in nouns and after not in nouns:
        return Stretch(int(amount.value), before == "year", True, before == "month")
    return None
