"""Rankings and comparisons: which end is wanted, and what it is measured against."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence

_SIDES = r"(?i)([a-z]+) ?/ ?\(([a-z]+)\)|\(([a-z]+)\) ?/ ?([a-z]+)"


@cued("best|worst")
def _against_goal(seen: Evidence) -> Iterator[str]:
    """Beside a budget, the best line need not be the largest."""
    if len(seen.measures) == 1 and not seen.says("actuals?|<money>"):
        for cube in seen.statements if find("actual", seen.measures[0].name) else ():
            if not seen.rows_read(cube) and not (cube.words(seen.measures[0].name) & seen.stems - {"actual"}):
                yield "That could be by size or against budget. Ask for the 'largest adverse variance'."


@cued("limits?")
def _limits_pooled(seen: Evidence) -> Iterator[str]:
    """One account's room under its limit does not make up for another's excess."""
    phrase = seen.says("(over|above|exceed\\w*) ((its|their|the) )?(credit )?limits?")
    if not phrase or not re.fullmatch("total [^−]+ − total [^−]+", seen.result.label):
        return
    for cube in seen.ledgers:
        has_keys = any(cube.is_key(index) for index in cube.fields)
        if has_keys and not any(cube.is_key(index) for chain in seen.filters(cube) for index, _ in chain):
            yield "Those under their limit would offset those over it. Ask 'which are over their limit'."


def _bracketed_side(seen: Evidence) -> Iterator[str]:
    """Under "Over/(Short)", what is short is below zero."""
    for name in sorted(text for text in seen.texts if "(" in text and "/" in text):
        pair = re.search(_SIDES, name)
        if not pair or "" in seen.operators or seen.shows("abs"):
            continue
        plain, bracketed = (pair[1] or pair[4]).lower(), (pair[2] or pair[3]).lower()
        word = seen.says(rf"{bracketed}\w*")
        if not word or seen.says(plain):
            continue
        label = seen.result.label.replace(name, "")
        is_sided = "< 0" in label
        is_tested = re.search("[<>]", label.replace("< 0", "")) or find("largest|smallest|top|bottom", label)
        if is_tested or (seen.ledgers and label.startswith("total") and not is_sided):
            yield f"'{name}' shows '{word}' as negative. Name it in full, with 'below 0' or 'lowest'."


@cued("<calendar>")
def _other_thing_ranked(seen: Evidence) -> Iterator[str]:
    """ "The best sales date" is a date, whatever else the question mentions."""
    ranked = re.search(r"^(?:which is the|the top|the bottom) .* for each ([^,;]+)$", seen.result.label)
    if not ranked or find("<calendar>|period", ranked[1]):
        return
    phrase = seen.says(
        r"^((what|which) (is|was|were|are) )?(the |our )?(\d+ )?(<superlative>|best|worst|top|bottom|busiest)"
        r" ((?!(this|last|the|per|a|in|for|of|on|by|to|full|next|prior) )\w+ ){0,2}"
        r"<calendar>(?= ,| for| across| all|$)"
    )
    for cube in seen.ledgers if phrase else ():
        is_dated = any(cube.columns[index].name == ranked[1] for index in cube.dates)
        if not is_dated and not cube.words(ranked[1]) & cube.words(phrase):
            noun = phrase.split()[-1]
            yield f"That would name a {ranked[1]}, and not a {noun}. Start with 'which {noun}'."


def _rows_of_another_kind(seen: Evidence) -> Iterator[str]:
    """Where the segments are under "Revenue by segment", the costs and ratios below them are no segments."""
    if not seen.statements or seen.result.kind not in ("text", "list"):
        return
    is_whole = re.search(r"for row in table(?![.\w])", seen.plan.program)
    for cube in seen.statements:
        table = cube.table
        for heading in sorted({heading for path in table.sections.values() for heading in path}):
            noun = find(r"(?<=\bby )[a-z]+", heading).lower()
            if not noun or not seen.says(
                rf"(which|what|top|bottom|best|worst|<superlative>) (\w+ )?{noun}s?"
            ):
                continue
            under = [row for row in cube.body if heading in table.sections.get(row, ())]
            end = min((row for row in table.totals if under and row > under[0]), default=len(table))
            ranked = cube.body if is_whole else under if heading in seen.texts else []
            others = [row for row in ranked if row > end or row not in under]
            if under and others:
                yield f"That would take '{table.labels[others[0]]}' for a {noun}. Name the rows to compare."


CHECKS = (
    _against_goal,
    _limits_pooled,
    _bracketed_side,
    _other_thing_ranked,
    _rows_of_another_kind,
)
