"""The formulas that a sheet itself gives for metrics. They come before the vocabulary's.

One is a note, such as "Net debt = loans + leases - cash", or stands beside a covenant's limit.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from pot_engine.planner.builtin.lexicon.formulas import Formula, parse_formula
from pot_engine.planner.builtin.tables.cube import Cube

_OPERATORS = {
    "plus": "+",
    "less": "-",
    "minus": "-",
    "–": "-",
    "x": "*",
    "×": "*",
    "divided by": "/",
    "÷": "/",
}
_JOINT = re.compile(r"( (?:[-+*/–×÷x]|plus|less|minus|divided by) |[()])")
_OWN_PERIOD = re.compile(r" (?:for|in) the (?:month|quarter|year|period)\b")
_LIMIT = re.compile(r"(?:min|max)(?:imum)?\.? (.+)", re.I)
_MOST_ROWS = 60


def sheet_formulas(cube: Cube) -> dict[str, Formula]:
    """By the key of the metric that each defines."""
    found = {}
    for name, text in _statements(cube):
        if (formula := _read(text)) is None:
            continue
        words = cube.words(name)
        for key, metric in cube.vocabulary.metrics.items():
            if any(cube.words(each) == words for each in (key, *metric.names)):
                if metric.formulas[0].op != "percent":
                    found[key] = formula
                elif formula.op == "/":
                    found[key] = Formula("percent", (formula,))
    return found


def _statements(cube: Cube) -> Iterator[tuple[str, str]]:
    for note in cube.table.notes:
        for sentence in re.split(r"[.;](?: |$)", note.text):
            if sentence.count("=") == 1:
                name, text = sentence.split("=")
                yield name, text
    for row, label in enumerate(cube.table.labels[:_MOST_ROWS]):
        if limit := _LIMIT.fullmatch(label):
            cells = (column.values[row] for column in cube.columns)
            yield from ((limit[1], cell) for cell in cells if isinstance(cell, str) and cell != label)


def _read(text: str) -> Formula | None:
    parts = [part.strip() for part in _JOINT.split(_OWN_PERIOD.sub("", text))]
    spelled = [
        _OPERATORS.get(part, part) if at % 2 or not part or part.isdigit() else f"[{part}]"
        for at, part in enumerate(parts)
    ]
    with suppress(ValueError):
        formula = parse_formula(" ".join(spelled))
        return formula if formula.args else None
    return None
