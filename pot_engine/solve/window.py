"""The sanity window: a model's rough estimate, made without sight of the program.

It catches a wrong sign, scale or row. It cannot confirm a figure.
"""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pot_engine.explain.answer import AnswerUnit, as_text
from pot_engine.planner.model.extract import Reply, extract_object
from pot_engine.runtime.unit import is_currency, same_dimension
from pot_engine.solve.agreement import POWERS

SHIFTS = {**POWERS, "percent": -2, "points": -2, "bps": -4}
_LARGEST_POWER = 60


@dataclass(frozen=True, slots=True)
class Window:
    """The bounds are in `scale`, which is None if the model did not say."""

    low: Decimal | None
    high: Decimal | None
    scale: str | None = None
    integer: bool = False
    non_negative: bool = False
    currency: str = ""
    decimals: int | None = None

    def __str__(self) -> str:
        ends = (("at least", self.low), ("at most", self.high))
        bounds = [f"{word} {as_text(end)}" for word, end in ends if end is not None]
        return f"{' and '.join(bounds)} {self.scale or ''}".strip()

    def objection(self, value: Decimal, unit: AnswerUnit) -> str | None:
        """What the estimate expects, if the figure is not that."""
        shown = value.scaleb(-SHIFTS[unit.style])
        if not any(map(self._holds, self._readings(value, shown, unit))):
            return str(self)
        if self.non_negative and value < 0:
            return "a figure that is not negative"
        if self.integer and not _has_places(shown.scaleb(POWERS[unit.scale]), 0):
            return "a whole number"
        if self.currency and unit.currency and not same_dimension(self.currency, unit.currency):
            return f"an amount in {self.currency}"
        if self.decimals is not None and not _has_places(shown, self.decimals):
            return f"a figure rounded to {self.decimals} places"
        return None

    def _readings(self, value: Decimal, shown: Decimal, unit: AnswerUnit) -> list[Decimal]:
        """The figure in the window's scale. Where either side states none, as it is shown too."""
        in_ones = value.scaleb(POWERS[unit.scale])
        if self.scale is None:
            return [in_ones, shown]
        unstated = self.scale and not unit.scale and not unit.style
        return [in_ones.scaleb(-SHIFTS[self.scale]), *([shown] if unstated else [])]

    def _holds(self, value: Decimal) -> bool:
        return (self.low is None or value >= self.low) and (self.high is None or value <= self.high)


def read_window(reply: Reply, *, asks_to_round: bool) -> Window | None:
    """None unless the reply has a usable bound. Decimals count only where the question speaks of them."""
    data = extract_object(reply, "low", "high") or {}
    low, high, scale = read_number(data.get("low")), read_number(data.get("high")), data.get("scale")
    if (low is None and high is None) or (low is not None and high is not None and low > high):
        return None
    currency, decimals = str(data.get("currency")), read_number(data.get("decimals"))
    return Window(
        low,
        high,
        scale if isinstance(scale, str) and scale in SHIFTS else None,
        integer=data.get("integer") is True,
        non_negative=data.get("non_negative") is True,
        currency=currency if is_currency(currency) else "",
        decimals=int(decimals) if asks_to_round and decimals is not None and 0 <= decimals <= 20 else None,
    )


def read_number(value: Any) -> Decimal | None:
    try:
        number = Decimal(str(value).replace(",", ""))
    except ArithmeticError:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < _LARGEST_POWER else None


def _has_places(value: Decimal, places: int) -> bool:
    return int(value.normalize().as_tuple().exponent) >= -places
