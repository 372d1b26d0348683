"""A long column in a line: its range, or its different values with those that the question names first."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from pot_engine.planner.model.tokens import show_value
from pot_engine.runtime.data import Column, Fault

_MOST_VALUES = 40
_SAMPLE_OF_MANY = 6
_FEW_NUMBERS = 6
_WORD = re.compile(r"[^\W_]{2,}")


@dataclass(frozen=True, slots=True)
class Profile:
    """`values` are some of the `different` ones, the most useful first."""

    facts: tuple[str, ...]
    values: tuple[str, ...]
    different: int

    def text(self, most: int) -> str:
        shown = self.values[:most]
        some = "values" if len(shown) == self.different else f"{self.different} values, such as"
        return "; ".join([*self.facts, *([f"{some} {', '.join(shown)}"] if shown else [])])


def profile_column(column: Column, rows: Sequence[int], question: str) -> Profile:
    counts = Counter(column.values[row] for row in rows)
    blanks = counts.pop(None, 0)
    errors = sum(counts.pop(value) for value in list(counts) if isinstance(value, Fault))
    facts = [f"{count} {name}" for name, count in (("blank", blanks), ("error", errors)) if count]
    if units := sorted({str(unit) for unit in column.units.values()} - {""}):
        facts.append(f"some rows in {', '.join(units[:8])}")

    def shown(value: Any) -> str:
        return show_value(value, column.unit, column.unit, limit=60)

    ordered: list[Any] = []
    if column.kind == "date":
        ordered = [v.date() if isinstance(v, datetime) else v for v in counts if isinstance(v, date)]
    elif column.kind == "number":
        ordered = [value for value in counts if isinstance(value, Decimal)]
    if ordered and len(counts) > _FEW_NUMBERS:
        return Profile((f"from {shown(min(ordered))} to {shown(max(ordered))}", *facts), (), len(counts))
    values = {str(value): value for value, _ in counts.most_common()}
    ranked = by_relevance(list(values), question)
    most = _MOST_VALUES if len(values) <= 5 * _MOST_VALUES else _SAMPLE_OF_MANY
    return Profile(tuple(facts), tuple(shown(values[text]) for text in ranked[:most]), len(values))


def by_relevance(texts: list[str], question: str) -> list[str]:
    """Those that share the most words with the question come first. The sort is stable."""
    asked = set(_WORD.findall(question.casefold()))
    asked |= {word.removesuffix("s") for word in asked} | {word + "s" for word in asked}
    return sorted(texts, key=lambda text: -len(asked.intersection(_WORD.findall(text.casefold()))))
