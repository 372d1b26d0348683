"""The formulas that a sheet itself gives for metrics. They replace the vocabulary's.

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
    **dict.fromkeys(("less", "minus", "–", "−"), "-"),
    **dict.fromkeys(("x", "×", "times", "multiplied by"), "*"),
    **dict.fromkeys(("÷", "divided by", "over", "as % of", "as a % of", "as a percentage of"), "/"),
}
_JOINT = re.compile(rf"( (?:[-+*]|{'|'.join(_OPERATORS)}) |[()/÷×])")
_DEFINES = re.compile(r" ?= ?|: | (?:is|are) (?:(?:defined|calculated|measured) as )?| means ")
_OWN_PERIOD = re.compile(r" (?:for|in|during) the (?:month|quarter|year|period)\b|\bthe ")
_AS_PERCENT = re.compile(r" [x×*] 100%?$|,? (?:in|as a) (?:%|percent(?:age)?)$")
_EXCLUDING = re.compile(r",? (?:and excludes|excluding) leases?(?: liabilities)?$")
_AVERAGE = re.compile(r"\b(?:average|avg\.?)(?: of opening and closing)? ", re.I)
_LIMIT = re.compile(r"(?:min|max)(?:imum)?\.? (.+)", re.I)
_MOST_ROWS = 60


def sheet_formulas(cube: Cube) -> dict[str, tuple[Formula, ...]]:
    """By the key of the metric that each defines. One that cannot be read counts as a missing input."""
    found = {}
    for name, text in _statements(cube):
        words = cube.words(name.split("(")[0])
        if words not in cube.vocabulary.metric_names or not set(_JOINT.findall(text)) - {"(", ")"}:
            continue
        text = _AS_PERCENT.sub("", _OWN_PERIOD.sub("", _EXCLUDING.sub("", text)))
        wordings = dict.fromkeys((text, _AVERAGE.sub("averaged ", text), _each_subtracted(text)))
        formulas = [_read(each) or Formula("name", text=each) for each in wordings]
        for key, metric in cube.vocabulary.metrics.items():
            if any(cube.words(each) == words for each in (key, *metric.names)):
                if metric.formulas[0].op != "percent":
                    found[key] = tuple(formulas)
                elif formulas[0].op in ("/", "*", "name"):
                    found[key] = tuple(Formula("percent", (formula,)) for formula in formulas)
    return found


def _each_subtracted(text: str) -> str:
    """ "Sales less materials, wages and rent" takes off all three."""
    found = re.fullmatch(r"([\w ]+) less ([\w ]+(?:, [\w ]+)*) and ([\w ]+)", text)
    if not found or len(_JOINT.findall(text)) > 1:
        return text
    return " less ".join([found[1], *found[2].split(", "), found[3]])


def _statements(cube: Cube) -> Iterator[tuple[str, str]]:
    for note in cube.table.notes:
        for sentence in re.split(r"[.;](?: |$)|\n| \| ", note.text):
            parts = _DEFINES.split(sentence)
            if len(parts) > 1 and sentence.count("=") < 2:
                yield parts[-2].strip("* "), parts[-1]
    for row, label in enumerate(cube.table.labels[:_MOST_ROWS]):
        if limit := _LIMIT.fullmatch(label):
            cells = (column.values[row] for column in cube.columns)
            yield from ((limit[1], cell) for cell in cells if isinstance(cell, str) and cell != label)


def _read(text: str) -> Formula | None:
    parts = [part.strip() for part in _JOINT.split(text)]
    spelled = [
        _OPERATORS.get(part, part) if at % 2 or not part or part.isdigit() else f"[{part}]"
        for at, part in enumerate(parts)
    ]
    with suppress(ValueError):
        formula = parse_formula(" ".join(spelled))
        return formula if formula.args else None
    return None
