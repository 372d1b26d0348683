"""Tables that build up to a balance: a roll-forward, and the price paid for a business."""

from __future__ import annotations

import re
from itertools import pairwise

from pot_engine.planner.builtin.reports.shapes import Shape
from pot_engine.planner.builtin.reports.text import Reading, is_same, read_as
from pot_engine.table.periods import find_periods

_DURING = r"(?i)\b(?:during|in|for) (?:the )?(?:fiscal )?(?:year )?(?:ended |ending )?$"
_SHARE_OF_CHANGE = (
    r"(?i)what (?:percent|percentage|portion) of the (?:net |total )?change in (?P<whole>.+?) "
    r"(?:is|was) (?:due|attributable|related) to (?P<part>[^?]+)\??\s*"
)
_PRICE_PAID = (
    r"(?i)\b(?:total )?(?:net assets acquired|(?:net |estimated )?purchase (?:price|consideration)"
    r"|acquisition (?:price|cost)|consideration(?: transferred| paid)?)\b"
)


def read_year_of_movements(text: str, shape: Shape) -> Reading:
    """A change "during 2020" runs from the balance that opens that year to the one that closes it."""
    named = find_periods(text) if re.search(r"(?i)\b(?:change|movement) (?:in|of)\b", text) else []
    if len(named) != 1 or not (said := re.search(_DURING, text[: named[0].start])):
        return text, []
    dated = [(period, label) for period, label in shape.periods.items() if period.day]
    for (start, opening), (end, closing) in pairwise(dated):
        months = ((end.year or 0) - (start.year or 0)) * 12 + (end.month or 0) - (start.month or 0)
        if months in (11, 12) and end.month != 1 and is_same(named[0].period, end):
            meant = f"from {_date_in(opening)} to {_date_in(closing)}"
            note = f"Read '{text[said.start() : named[0].end]}' as '{meant}'."
            return text[: said.start()] + meant + text[named[0].end :], [note]
    return text, []


def _date_in(label: str) -> str:
    return next((label[mention.start : mention.end] for mention in find_periods(label)), label)


def read_share_of_change(text: str, shape: Shape) -> Reading:
    """In a bridge from one year's figure to the next, a line's share of the change is of the whole gap."""
    said = re.fullmatch(_SHARE_OF_CHANGE, text)
    cube, last = shape.cube, len(shape.labels) - 1
    if not said or len(cube.measures) != 1 or last < 2 or last not in cube.footing.parts:
        return text, []
    opening, closing = shape.labels[0], shape.labels[last]
    years = [mention.period for label in (opening, closing) for mention in find_periods(label)]
    named = [mention.period for mention in find_periods(said["whole"])]
    is_bridge = len(years) == 2 and shape.says(opening) == shape.says(closing)
    is_whole = shape.says(said["whole"]) - {"between", "during"} <= shape.says(closing)
    if not (is_bridge and is_whole and named in ([], years[1:], years)):
        return text, []
    worded = f"{said['part']} as % of ({closing} - {opening})"
    return worded, [f"The change is '{closing}' less '{opening}'."]


def read_price_paid(text: str, shape: Shape) -> Reading:
    """With goodwill counted in, the net assets acquired are the purchase price."""
    cube, last = shape.cube, len(shape.labels) - 1
    goodwill = [row for row, label in enumerate(shape.labels) if cube.words(label) == {"goodwill"}]
    totals = [row for row, label in enumerate(shape.labels) if goodwill and re.search(_PRICE_PAID, label)]
    if totals != [last] or not re.fullmatch(_PRICE_PAID, shape.labels[last]):
        return text, []
    said = re.search(_PRICE_PAID, text)
    is_other = said and not cube.words(said[0]) - {"total"} <= cube.words(shape.labels[last])
    if said and is_other and cube.footing.weight(last, goodwill[0]) == 1:
        return read_as(text, said, shape.labels[last])
    return text, []
