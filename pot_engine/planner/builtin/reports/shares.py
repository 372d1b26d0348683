"""What a report says of its shares: their prices, their return beside indices, and those bought back."""

from __future__ import annotations

import re

from pot_engine.planner.builtin.reports.shapes import Shape
from pot_engine.planner.builtin.reports.text import COUNT, Reading, count_of, is_same, read_as, swapped
from pot_engine.runtime.data import Period
from pot_engine.table.periods import find_periods

_OF_ANY_SERIES = (r"\b(?:common )?stock\b", r"\bsame (?=return)", r"\bperformance\b", r"\bindex\b")
_PRICE = r"(?i)(?:(?<=\bhigh)|(?<=\blow)) (?:(?:stock|share|sales?|market) )?prices?(?: per share)?\b"
_ORDINALS = ("first", "second", "third")
_MONTH = r"(?i)(?:the )?\b(first|second|third) month(?: period)?\b"
_ENDING = r"(?i)\b(?:for|over|in|during) the +(?:period )?end(?:ed|ing) (?:on )?"
_OUTPERFORM = r"(?i)^by (?:how much|what percent(?:age)?) did (.+) outperform ([^?]+)"


def read_highs_and_lows(text: str, shape: Shape) -> Reading:
    """A table of nothing but High and Low is of a share's price."""
    cube = shape.cube
    headers = (cube.columns[index].name for index in cube.measures)
    words = frozenset[str]().union(*map(shape.says, (*headers, *shape.labels)))
    said = re.search(_PRICE, text) if shape.is_untitled and words == {"high", "low"} else None
    if not said:
        return text, []
    return re.sub(_PRICE, "", text), [f"The table has no title, so it is taken to show '{said[0].strip()}'."]


def read_returns(text: str, shape: Shape) -> Reading:
    """Every row is a stock or an index, so those words narrow nothing."""
    if not shape.compares_returns:
        return text, []
    own = " ".join(shape.labels).lower()
    for idle in (idle for idle in _OF_ANY_SERIES if not re.search(idle, own)):
        text = re.sub(idle, "", text, flags=re.I)
    if not shape.is_indexed:
        return text, []
    if said := re.match(_OUTPERFORM, text):
        first, *_, last = shape.periods.values()
        span = "" if re.search(r"\d{4}|year", said[2]) else f" from {first} to {last}"
        text = f"difference in return between {said[1]} and {said[2]}{span}"
    return _with_span(text, shape)


def _with_span(text: str, shape: Shape) -> Reading:
    """The "five-year return for the period ended" a day starts five columns before that day's."""
    span = re.search(rf"(?i)\b{COUNT}[- ]years?\b", text)
    rest = swapped(text, span, "") if span else ""
    if not (span and (ending := re.search(_ENDING, rest)) and _is_yearly(list(shape.periods))):
        return text, []
    after, labels = rest[ending.end() :], list(shape.periods.values())
    named = [mention.period for mention in find_periods(after) if not mention.start]
    last = [
        at
        for at, (period, label) in enumerate(shape.periods.items())
        if after.startswith(label) or (named and is_same(named[0], period))
    ]
    if len(last) != 1 or not 0 < count_of(span[1]) <= last[0]:
        return text, []
    start = labels[last[0] - count_of(span[1])]
    return swapped(rest, ending, f"from {start} to "), [f"Read '{span[0]}' as from {start}."]


def _is_yearly(periods: list[Period]) -> bool:
    """A year of 52 or 53 weeks may end in either of two months."""
    months = [(period.year or 0) * 12 + (period.month or 12) for period in periods]
    return all(abs(month - months[0] - 12 * at) <= 1 for at, month in enumerate(months))


def read_months_of_quarter(text: str, shape: Shape) -> Reading:
    """Where the rows are a quarter's three months, each from a day to a day, "the second month" is a row."""
    said = re.search(_MONTH, text)
    labels = [shape.labels[row] for row in shape.cube.body] if said else []
    spans = [[mention.period for mention in find_periods(label)] for label in labels]
    months = [(span[-1].year or 0) * 12 + (span[-1].month or 0) for span in spans if len(span) == 2]
    if not said or len(labels) != 3 or [month - months[0] for month in months] != [0, 1, 2]:
        return text, []
    return read_as(text, said, labels[_ORDINALS.index(said[1].lower())])
