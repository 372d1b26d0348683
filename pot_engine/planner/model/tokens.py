"""Sheet content as prompt text: quoted, so that it stays data, and measured, so that it fits."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from pot_engine.runtime.data import Fault, Value
from pot_engine.runtime.unit import Unit

_PIECE = re.compile(r"[A-Za-z]{1,7}|\d{1,2}|\n|\S")


def count_tokens(text: str) -> int:
    """An estimate that errs high, because each endpoint has a tokenizer of its own."""
    return len(_PIECE.findall(text))


def within(lines: Iterable[str], budget: int) -> list[str]:
    """As many of the first lines as fit."""
    kept = []
    for line in lines:
        budget -= count_tokens(line) + 1
        if budget < 0:
            break
        kept.append(line)
    return kept


def quote(text: str, limit: int = 400) -> str:
    """One line that is also a Python literal. A mark after the closing quote shows a cut."""
    return json.dumps(text[:limit], ensure_ascii=False) + ("…" if len(text) > limit else "")


def defuse(text: str) -> str:
    """No cell can close the <data> element that holds it."""
    return re.sub(r"(?i)<(?=\s*/?\s*data)", r"\\u003c", text)


def show_value(value: Value, unit: Unit, usual: Unit | None = None, limit: int = 200) -> str:
    """A cell. Its unit is left out where it is the `usual` one, which the column states."""
    if value is None:
        return "blank"
    if isinstance(value, Fault):
        return "error"
    if isinstance(value, str):
        return quote(value, limit)
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, Decimal):
        return str(value)
    if unit.style:
        return f"{_digits(value.scaleb(4 if unit.style == 'bps' else 2))}{unit}"
    return _digits(value) if unit == usual else f"{_digits(value)} {str(unit) or '(no unit)'}"


def _digits(number: Decimal) -> str:
    return f"{number.normalize():f}" if abs(number.adjusted()) < 20 else f"{number:.6E}"
