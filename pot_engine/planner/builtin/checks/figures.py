"""The figures that the program reads, against the ones that the question speaks of."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence


@cued("<people>")
def _people(seen: Evidence) -> Iterator[str]:
    if not seen.ledgers:
        return
    if seen.says("headcount|heads|how many <people>") and seen.quotes("^ftes?$") and not seen.says("ftes?"):
        yield "A headcount could be people or FTE. Ask for the 'number of rows' or the 'total FTE'."


def _opening_column(seen: Evidence) -> Iterator[str]:
    """ "The loan" is not the opening loan."""
    if not seen.ledgers or len(seen.measures) != 1:
        return
    name = seen.measures[0].name
    if (word := find("<qualifier>", name)) and not seen.says("<qualified>"):
        yield f"The nearest column is '{name}'. Write '{word.lower()}' if you mean that one."


@cued("<percent>")
def _share_of_itself(seen: Evidence) -> Iterator[str]:
    """ "% complete" and "variance %" are not one row's share of its column."""
    if seen.operators != ["/"] or not seen.says("<percent>") or seen.says("<share>"):
        return
    if seen.has_metric:
        return
    words = [token.stem for token in seen.tokens]
    beside = {
        word
        for at, each in enumerate(words)
        if find("<percent>", each)
        for word in words[max(at - 1, 0) : at + 2]
    }
    for cube in seen.cubes:
        used = seen.used(cube, cube.measures)
        if len(used) != 1 or (used[0].period and not find("var|variance", used[0].name)):
            continue
        if {word for word in cube.words(used[0].name) if word.isalpha()} & (beside - {"percent"}):
            yield f"It is not clear what '{used[0].name}' is a percentage of. Write 'A as a % of B'."


@cued("inflow|in")
def _one_way(seen: Evidence) -> Iterator[str]:
    """Money in alone was asked for, and money out would be taken off it."""
    is_netted = re.fullmatch(r"total \w+ in\b[^−]* − total \w+ out\b[^−]*", seen.result.label, re.I)
    if (
        is_netted
        and seen.says("inflow|money in|total in (for|in|during)|total in$")
        and not seen.says("net|less|minus|-|vs|versus|than|out|outflow|difference")
    ):
        yield "The payments would be taken off the receipts. Ask for one column, or for the 'net'."


CHECKS = (
    _people,
    _opening_column,
    _share_of_itself,
    _one_way,
)
