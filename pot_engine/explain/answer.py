"""An answer is what a question comes to: a value and its evidence, or the reason that there is none.

These are the public types. `Answer.to_dict` is the JSON that `pot ask --json` and `pot batch` print.
"""

from __future__ import annotations

from dataclasses import asdict, dataclass
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal

from pot_engine.errors import PotError
from pot_engine.runtime.graph import ResultKind, Scalar
from pot_engine.runtime.unit import SCALES, Unit

if TYPE_CHECKING:
    import pandas

Status = Literal["ok", "review", "declined", "error"]
Outcome = Literal["passed", "failed", "not run"]
AnswerValue = Scalar | tuple[Scalar, ...] | tuple[tuple[Scalar, ...], ...]


@dataclass(frozen=True, slots=True)
class AnswerUnit:
    """A number is in `scale`. `style` only says how to show it: a percentage stays a fraction."""

    currency: str = ""
    scale: str = ""
    style: str = ""
    label: str = ""

    @classmethod
    def of(cls, unit: Unit) -> AnswerUnit:
        return cls("" if unit.style else unit.currency, SCALES[unit.scale], unit.style, str(unit))


NO_UNIT = AnswerUnit()


@dataclass(frozen=True, slots=True)
class Step:
    """One line of a trace. `how` is `cell` for an input, and otherwise the working."""

    label: str
    value: Scalar
    unit: str = ""
    cells: tuple[str, ...] = ()
    how: str = ""


@dataclass(frozen=True, slots=True)
class Check:
    """One test of an answer. A check that could not run is `not run`, never `passed`."""

    name: str
    outcome: Outcome
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Candidate:
    """A value that is under review, with the program that gave it."""

    value: AnswerValue | None
    display: str = ""
    unit: AnswerUnit = NO_UNIT
    program: str = ""
    planner: str = ""
    votes: int = 1


@dataclass(frozen=True, slots=True)
class Usage:
    """What the answer cost at a model's endpoint."""

    requests: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


@dataclass(frozen=True)
class Answer:
    """The outcome of one question. Unless `status` is `ok`, `value` is None and `reason` says why.

    A list's value is a tuple of items, and a table's a tuple of rows, named by `columns`.
    `unit` is that of the figure asked for: in a table, the last column. Where rows differ, `units`
    has one for each. `formulas` likewise has one for each row, or None where a row has none.
    `sheet` is the sheet that addresses without a sheet's name refer to.
    """

    status: Status
    question: str = ""
    kind: ResultKind | None = None
    value: AnswerValue | None = None
    display: str = ""
    unit: AnswerUnit = NO_UNIT
    units: tuple[AnswerUnit, ...] = ()
    columns: tuple[str, ...] = ()
    trace: tuple[Step, ...] = ()
    sheet: str = ""
    formula: str | None = None
    formulas: tuple[str | None, ...] = ()
    formula_is_live: bool = False
    program: str = ""
    planner: str = ""
    checks: tuple[Check, ...] = ()
    notes: tuple[str, ...] = ()
    reason: str | None = None
    candidates: tuple[Candidate, ...] = ()
    usage: Usage = Usage()
    explanation: str = ""

    def __post_init__(self) -> None:
        # However it was built, an answer in doubt has no value for a caller to use by mistake.
        if self.status != "ok":
            object.__setattr__(self, "value", None)
            object.__setattr__(self, "display", "")

    def to_dict(self) -> dict[str, Any]:
        """The answer as JSON data. Numbers are decimal strings, so that no digit is lost."""
        return {
            "status": self.status,
            "question": self.question,
            "kind": self.kind,
            "value": _json(self.value),
            "display": self.display,
            "unit": asdict(self.unit),
            "units": [asdict(unit) for unit in self.units],
            "columns": list(self.columns),
            "trace": [
                {**asdict(step), "value": _json(step.value), "cells": list(step.cells)} for step in self.trace
            ],
            "sheet": self.sheet,
            "formula": self.formula,
            "formulas": list(self.formulas),
            "formula_is_live": self.formula_is_live,
            "program": self.program,
            "planner": self.planner,
            "checks": [asdict(check) for check in self.checks],
            "notes": list(self.notes),
            "reason": self.reason,
            "candidates": [{**asdict(other), "value": _json(other.value)} for other in self.candidates],
            "usage": asdict(self.usage),
            "explanation": self.explanation,
        }

    def to_frame(self) -> pandas.DataFrame:
        """The value as a frame with a row for each item, and its unit last. Empty unless `ok`."""
        try:
            import pandas
        except ImportError:
            raise PotError("to_frame needs pandas. Install it with: pip install pandas") from None
        rows = [(*row, unit.label) for row, unit in answer_rows(self)]
        return pandas.DataFrame(rows, columns=[*(self.columns or ("value",)), "unit"], dtype=object)


def answer_rows(answer: Answer) -> list[tuple[tuple[Scalar, ...], AnswerUnit]]:
    """Any kind of value as rows, each with the unit of its last item."""
    if answer.value is None:
        return []
    items = answer.value if isinstance(answer.value, tuple) else (answer.value,)
    rows = [item if isinstance(item, tuple) else (item,) for item in items]
    return list(zip(rows, answer.units or [answer.unit] * len(rows), strict=True))


def as_text(value: Scalar) -> str:
    """A value in full: a number with no exponent or trailing zeros, a date in ISO form."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal):
        text = f"{value:f}" if value else "0"
        return text.rstrip("0").rstrip(".") if "." in text else text
    return value.isoformat() if isinstance(value, date) else value


def _json(value: AnswerValue | None) -> Any:
    if isinstance(value, tuple):
        return [_json(item) if isinstance(item, tuple) else as_text(item) for item in value]
    return value if value is None or isinstance(value, bool) else as_text(value)
