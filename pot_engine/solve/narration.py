"""A model's wording of an answer. It is kept only if each number in it is one of the trace's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal

from pot_engine.explain.answer import Answer, AnswerUnit, Check, answer_rows
from pot_engine.explain.display import display
from pot_engine.planner.model.extract import Reply, without_thoughts
from pot_engine.runtime.unit import Unit
from pot_engine.solve.agreement import POWERS
from pot_engine.solve.solution import Solution

_MOST_STEPS = 40
_MOST_CHARACTERS = 800
_SUFFIXES = {
    **dict.fromkeys(("%", "percent", "per cent", "percentage points", "points", "pp"), -2),
    **dict.fromkeys(("bps", "basis points"), -4),
    **dict.fromkeys(("k", "thousand"), 3),
    **dict.fromkeys(("m", "mn", "million"), 6),
    **dict.fromkeys(("b", "bn", "billion"), 9),
    "trillion": 12,
}
_NUMBER = re.compile(rf"(?i)(\d+(?:,\d{{3}})*(?:\.\d+)?|\.\d+)(?:\s*({'|'.join(_SUFFIXES)})(?![a-z]))?")
_SPELLED = re.compile(
    r"(?i)\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|half|halved|twice|doubled?|tripled?"
    r"|(?:a|one) (?:third|quarter|fifth|tenth|percent|thousand|million|billion))\b"
)


def working(answer: Answer) -> str:
    """What the model is given to put into words."""
    steps = [
        f"{step.label}: {display(step.value, _unit(step.unit))} ({step.how})"
        for step in answer.trace[-_MOST_STEPS:]
    ]
    return "\n".join([f"Answer: {answer.display}", "Steps:", *steps])


def narrated(solution: Solution, reply: Reply) -> Solution:
    """A wording that is dropped does not put the answer in doubt: it was never part of it."""
    text = " ".join(without_thoughts(reply.text).split())
    if reply.cut_off or reply.refused or not text or len(text) > _MOST_CHARACTERS or "```" in text:
        return solution.checked(Check("explanation", "not run", "The model gave no usable wording."))
    if not _keeps_to_trace(text, solution.answer):
        note = "The model's explanation was dropped, because it states a number that the trace lacks."
        return solution.amend(notes=(*solution.answer.notes, note))
    return solution.amend(explanation=text)


def _keeps_to_trace(text: str, answer: Answer) -> bool:
    given = working(answer)
    if not set(_SPELLED.findall(text.lower())) <= set(_SPELLED.findall(given.lower())):
        return False
    verbatim = {_stated(match) for match in _NUMBER.finditer(given)}
    figures = list(_figures(answer))
    for number, power in map(_stated, _NUMBER.finditer(text)):
        half_a_place = Decimal(5).scaleb(int(number.as_tuple().exponent) - 1)
        readings = (
            value if power is None else value.scaleb(POWERS[unit.scale] - power)
            for value, unit in figures
            if power is None or (power < 0) == bool(unit.style)
        )
        if (number, power) not in verbatim and not any(
            abs(value - number) <= min(half_a_place, value / 20) for value in readings
        ):
            return False
    return True


def _stated(match: re.Match[str]) -> tuple[Decimal, int | None]:
    return Decimal(match[1].replace(",", "")), _SUFFIXES.get((match[2] or "").lower())


def _figures(answer: Answer) -> Iterator[tuple[Decimal, AnswerUnit]]:
    """Sizes only: a fall of 5 is a fair wording of -5."""
    steps = [(step.value, _unit(step.unit)) for step in answer.trace]
    for value, unit in [*steps, *((row[-1], unit) for row, unit in answer_rows(answer))]:
        if isinstance(value, Decimal):
            yield abs(value), unit


def _unit(label: str) -> AnswerUnit:
    try:
        return AnswerUnit.of(Unit.parse(label))
    except ValueError:
        return AnswerUnit(label=label)
