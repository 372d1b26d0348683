"""Chain of thought: the same model on the same tables, doing its own arithmetic in prose.

It exists to be measured against. Its figures never reach a user as answers.
"""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from pot_engine.explain.answer import Answer, AnswerUnit, AnswerValue
from pot_engine.planner.model.extract import Reply, extract_object
from pot_engine.planner.model.meter import EndpointError, Meter
from pot_engine.runtime.graph import ResultKind, Scalar
from pot_engine.solve.agreement import POWERS
from pot_engine.solve.consultant import usage_of
from pot_engine.solve.engine import Engine
from pot_engine.solve.solution import Solution
from pot_engine.solve.window import SHIFTS, read_number


def reason_in_prose(engine: Engine, question: str, like: Solution) -> Solution:
    """Answer about the tables that `like` was about."""
    consultant = engine.consultant
    meter = Meter(consultant.run)
    messages = consultant.prompts.prose(consultant.prompts.subject(question, like.inputs.tables))
    try:
        answer = _read(consultant.endpoint.complete(engine.settings.model, messages, meter))
    except EndpointError as error:
        answer = Answer("error", reason=str(error))
    return Solution(answer, like.inputs).amend(question=question, usage=usage_of(meter))


def _read(reply: Reply) -> Answer:
    data = extract_object(reply, "answer")
    if data is None:
        return Answer("error", reason="The reply has no final answer.")
    stated, scale = data["answer"], str(data.get("scale"))
    if stated is None:
        return Answer("declined", reason="The model found no answer in the table.")
    shift = min(SHIFTS.get(scale, 0), 0)

    def item(value: Any) -> Scalar:
        number = read_number(value)
        if number is None:
            return value if isinstance(value, bool) else str(value)
        return number.scaleb(shift)

    kind: ResultKind
    value: AnswerValue
    if isinstance(stated, dict):
        kind, value = "table", tuple((label, item(figure)) for label, figure in stated.items())
    elif isinstance(stated, list):
        kind, value = "list", tuple(map(item, stated))
    else:
        value = item(stated)
        kind = "number" if isinstance(value, Decimal) else "bool" if isinstance(value, bool) else "text"
    unit = AnswerUnit(scale=scale if scale in POWERS else "", style="percent" if shift else "")
    shown = f"{stated} {scale if scale in SHIFTS else ''}".strip()
    return Answer("ok", kind=kind, value=value, unit=unit, display=shown)
