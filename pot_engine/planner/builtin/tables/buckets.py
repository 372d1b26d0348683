"""The ageing buckets of a table: the columns headed "1-30", "31 to 60 days", "Over 90" and the like."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping

_RANGE = re.compile(r"(?<![\d.])(\d{1,3})\s*(?:-|–|to)\s*(\d{1,3})(?![\d%])")
_OPEN = re.compile(
    r"(?<!\d)\d{1,3}\s*(?:d(?:ays)?\s*)?(?:\+|plus|(?:and|&|or) (?:over|above|older|more|up))"
    r"|(?:over|>|above|(?:more|older|greater) than)\s*\d{1,3}(?!\d)|\bolder$",
    re.I,
)
_YOUNG = re.compile(r"(?:<=?|≤|under|up to|less than|within)\s*(\d{1,3})(?!\d)", re.I)
_OTHER_UNIT = re.compile(r"year|\byrs?\b|month|\bmo?n?ths?\b|week|\bwks?\b|%", re.I)

Bucket = tuple[int, float]


def find_buckets(names: Mapping[int, str]) -> dict[int, Bucket]:
    """The first and last day of each bucket, by column. `names` are the headers, from left to right."""
    found: dict[int, Bucket] = {}
    for index, name in names.items():
        end = max((high for _, high in found.values()), default=0)
        if _OTHER_UNIT.search(name) or end == math.inf:
            continue
        if closed := _RANGE.search(name):
            found[index] = int(closed[1]), int(closed[2])
        elif found and _OPEN.search(name):
            found[index] = int(end) + 1, math.inf
        elif not found and (young := _YOUNG.search(name)):
            found[index] = 0, int(young[1])
    return found if len(found) > 1 else {}
