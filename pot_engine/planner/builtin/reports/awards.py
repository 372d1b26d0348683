"""A table of share awards, which gives their number and a value for each share, but no total value."""

from __future__ import annotations

import re

from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.reports.text import Reading, swapped
from pot_engine.planner.builtin.tables.cube import Cube

_PER_SHARE = r"(?i)^(?=.*(?:weighted|per ?share|per unit)).*?(fair ?value|exercise ?price)"
_NUMBER = r"(?i)number|shares|units|options|awards"
_TOTAL_VALUE = r"(?i)\b(?:total|aggregate) (?:grant[- ]date )?(?:fair )?value\b"


def read_total_value(question: str, cube: Cube) -> Reading | None:
    """As typed, "total fair value" would find the value of one share."""
    if "value" not in question.lower() or not cube.itemised:
        return None
    headers = [cube.columns[index].name for index in cube.measures]
    prices = {name: found[1] for name in headers if (found := re.search(_PER_SHARE, name))}
    numbers = [name for name in headers if name not in prices]
    are_numbers = numbers and all(re.search(_NUMBER, n) and "value" not in n.lower() for n in numbers)
    is_row = any("value" in cube.words(label) for label in cube.table.labels)
    if not (prices and are_numbers) or is_row or not (said := re.search(_TOTAL_VALUE, question)):
        return None
    price = next(iter(prices))
    if len(headers) > 2 or "exercise" in prices[price].lower():
        raise Ambiguous(f"The table has no total value. Name two columns to multiply, such as '{price}'.")
    after = re.sub(r"(?i)(?<=vested) (?:shares|units)\b", "", question[said.end() :])
    meant = f"({numbers[0]} * {price})"
    return swapped(question[: said.end()], said, meant) + after, [f"Read '{said[0]}' as {meant}."]
