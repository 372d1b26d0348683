"""A case's `expect`, and whether an answer meets it. `docs/models.md` describes the format."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, TypeVar

from pot_engine.explain.answer import NO_UNIT, Answer, AnswerUnit, answer_rows, as_text
from pot_engine.runtime.unit import same_dimension
from pot_engine.solve.agreement import POWERS, Item, same_text
from pot_engine.solve.window import SHIFTS, read_number

Verdict = Literal["right", "wrong", "declined", "error"]
_SHAPES: dict[str, Any] = {
    "number": str | int | float,
    "text": str | int,
    "date": str,
    "bool": bool,
    "list": list,
    "table": dict,
    "decline": object,
}
_Got = TypeVar("_Got")
_Wanted = TypeVar("_Wanted")


@dataclass(frozen=True)
class Expectation:
    """`places` is set for a loose label, which is rounded and careless of scale and order."""

    type: str
    value: Any = None
    scale: str = ""
    currency: str = ""
    tolerance: Decimal | None = None
    places: int | None = None

    @classmethod
    def read(cls, data: Any) -> Expectation:
        """Raises ValueError, with the cause."""
        if not isinstance(data, dict) or str(data.get("type")) not in _SHAPES:
            raise ValueError(f"it needs an 'expect' whose type is one of {', '.join(_SHAPES)}")
        kind, value, scale = data["type"], data.get("value"), str(data.get("scale") or "")
        if not isinstance(value, _SHAPES[kind]) or (kind == "number" and read_number(value) is None):
            raise ValueError(f"its expected value is no {kind}")
        if scale not in SHIFTS:
            raise ValueError(f"its scale must be one of {', '.join(filter(None, SHIFTS))}")
        places = data.get("places", 2) if data.get("loose") else None
        if places is not None and not (isinstance(places, int) and abs(places) < 50):
            raise ValueError("its places must be a small whole number")
        return cls(
            kind, value, scale, str(data.get("currency") or ""), read_number(data.get("tolerance")), places
        )

    def judge(self, answer: Answer) -> Verdict:
        if answer.status == "error":
            return "error"
        if self.type == "decline":
            return "wrong" if answer.status == "ok" else "right"
        if answer.status != "ok":
            return "declined"
        return "right" if self._is_met(answer) else "wrong"

    def _is_met(self, answer: Answer) -> bool:
        rows = answer_rows(answer)
        labels: list[Item] = [(row[0], NO_UNIT) for row, _ in rows]
        figures: list[Item] = [(row[-1], unit) for row, unit in rows]
        if self.type == "bool":
            return answer.value is self.value
        if self.type == "table":
            return answer.kind == "table" and _pair_off(
                list(zip(labels, figures, strict=True)),
                list(self.value.items()),
                lambda got, wanted: (
                    same_text(as_text(got[0][0]), wanted[0]) and self._fits(got[1], wanted[1])
                ),
            )
        wanted = self.value if self.type == "list" else [self.value]
        readings = [figures, labels] if answer.kind == "table" else [figures]
        if self.places is not None:
            return any(_pair_off(items, wanted, self._fits) for items in readings)
        return any(len(items) == len(wanted) and all(map(self._fits, items, wanted)) for items in readings)

    def _fits(self, item: Item, wanted: object) -> bool:
        (value, unit), number = item, read_number(wanted)
        if number is None or not isinstance(value, Decimal):
            return same_text(as_text(value), str(wanted))
        if self.currency and unit.currency and not same_dimension(self.currency, unit.currency):
            return False
        if self.places is not None:
            return self._fits_as_printed(value, unit, number, self.places)
        value, number = value.scaleb(POWERS[unit.scale]), number.scaleb(SHIFTS[self.scale])
        if self.tolerance is None:
            return abs(value - number) <= abs(number) * Decimal("1e-12")
        return abs(value - number) <= max(abs(number), Decimal(1)) * self.tolerance

    def _fits_as_printed(self, value: Decimal, unit: AnswerUnit, number: Decimal, places: int) -> bool:
        printed = [value, value * 100] if unit.style or self.scale == "percent" else [value]
        return any(abs(one - number) <= Decimal("0.51").scaleb(-places) for one in printed)


def _pair_off(got: Sequence[_Got], wanted: Sequence[_Wanted], fits: Callable[[_Got, _Wanted], bool]) -> bool:
    """Whether each has a partner of its own, in any order."""
    left = list(got)
    for one in wanted:
        partner = next((n for n, other in enumerate(left) if fits(other, one)), None)
        if partner is None:
            return False
        del left[partner]
    return not left
