"""How the answer is to be shown: "in millions", "in bps", "rounded to the cent"."""

from __future__ import annotations

from dataclasses import dataclass

from pot_engine.planner.builtin.grammar.sentence import Sentence
from pot_engine.planner.builtin.lexicon.tokens import SCALE_WORDS, currency_of
from pot_engine.planner.builtin.query import Apply, Expression
from pot_engine.planner.builtin.refusals import Unclear

_PLACES = {"cent": 2, "penny": 2, "whole": 0, "integer": 0, "number": 0, "unit": 0}


@dataclass(frozen=True)
class Display:
    """`style` is `points` or `bps`. `places` counts in the unit shown, or in ones if `in_ones`."""

    scale: int = 0
    currency: str = ""
    style: str = ""
    places: int | None = None
    in_ones: bool = False
    unsigned: bool = False
    is_sorted: bool = False

    def apply(self, expression: Expression) -> Expression:
        steps: list[tuple[str, int | str, object]] = [
            ("abs", 0, self.unsigned),
            ("currency", self.currency, self.currency),
            (self.style, 0, self.style),
            ("scale", self.scale, self.scale or self.in_ones),
            ("round", self.places or 0, self.places is not None),
            ("sorted", 0, self.is_sorted),
        ]
        for function, argument, wanted in steps:
            expression = Apply(function, expression, argument) if wanted else expression
        return expression


def read_display(sentence: Sentence) -> Display:
    places, in_ones = _rounding(sentence)
    unsigned = bool(sentence.take("magnitude"))
    scales, currencies = _units(sentence, "scale"), _units(sentence, "currency")
    styles = {item.role for item in sentence.take("points", "bps")}
    if len(scales) > 1 or len(currencies - {"$"}) > 1 or len(styles) > 1:
        raise Unclear("The question asks for two units at once. Name one.")
    scale = SCALE_WORDS[scales.pop()] if scales else 0
    currency, style = max(currencies, default=""), max(styles, default="")
    return Display(scale, currency, style, places, in_ones, unsigned, bool(sentence.take("alphabetical")))


def _units(sentence: Sentence, role: str) -> set[str]:
    found = set()
    while (at := sentence.find(role)) is not None:
        token = sentence.items[at].tokens[0]
        found.add(token.word if role == "scale" else currency_of(token))
        start = at - (sentence.role(at - 1) in ("in", "count"))
        sentence.cut(start, at + 1 + (role == "scale" and sentence.role(at + 1) == "of"))
    return found


def _rounding(sentence: Sentence) -> tuple[int | None, bool]:
    at = sentence.find("places")
    if at and (amount := sentence.items[at - 1].amount) and amount.is_count and amount.value < 20:
        sentence.cut(at - 1 - (sentence.role(at - 2) in ("to", "in", "with")), at + 1)
        sentence.take("round")
        return int(amount.value), False
    start = sentence.find("round")
    if start is None:
        return None, False
    end = sentence.skip(start, "round", "to")
    places, in_ones = 0, False
    for item in sentence.items[end:]:
        word = item.tokens[0].stem if item.tokens else ""
        if item.role == "scale":
            places, in_ones = -SCALE_WORDS[item.tokens[0].word], True
        elif item.role == "currency" or word in _PLACES:
            places, in_ones = _PLACES.get(word, 0), in_ones or word not in ("whole", "integer", "number")
        elif item.role != "percent":
            break
        end += 1
    sentence.cut(start, end)
    return places, in_ones
