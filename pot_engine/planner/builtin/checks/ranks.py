"""Rankings and comparisons: which end is wanted, and what it is measured against."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from decimal import Decimal

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence

_SIDES = r"(?i)([a-z]+) ?/ ?\(([a-z]+)\)|\(([a-z]+)\) ?/ ?([a-z]+)"


@cued("best|worst")
def _merit(seen: Evidence) -> Iterator[str]:
    """The best profit is the largest, and the best cost is the smallest."""
    word = seen.says("best|worst")
    end = word and find("largest|smallest", seen.result.label)
    is_return = end and find(r"^(which is )?the \w+ of (return on \w+|(\w+ )?margin)", seen.result.label)
    if is_return and (word == "best") != (end == "largest"):
        yield f"The {word} would be read as the {end}. Write 'highest' or 'lowest'."
    if not end or seen.shows("abs|minus|var|variance|change") or re.search("[−÷]", seen.result.label):
        return
    is_high_good = (word == "best") == (end == "largest")
    if _is_good(seen) is (not is_high_good):
        yield f"It is not clear whether the {word} is the highest or the lowest. Write one of those."


def _is_good(seen: Evidence) -> bool | None:
    """Whether more of what is ranked is better, where that is plain."""
    for cube in seen.statements:
        rows = seen.rows_read(cube)
        if len(rows) != 1:
            continue
        label, headings = cube.table.labels[rows[0]], " ".join(cube.table.sections.get(rows[0], ()))
        if find("^<good>", label) and not find("<spending>|<bad>|tax$|returns|commissions?|&|and", label):
            return True
        if find("^profit", label) and not find("<spending>|shar\\w+", label):
            return True
        figures = [v for column in seen.measures if isinstance(v := column.values[rows[0]], Decimal) and v]
        is_cost = find("<spending>", headings) and not find("<good>|income|margin|net", label)
        if figures and min(figures) > 0 and (find("<bad>", label) or is_cost):
            return False
    is_debt = seen.says("worst") and seen.quotes("open amount|outstanding|owed|owing|amount due")
    return False if seen.ledgers and (is_debt or seen.says("(best|worst) (\\w+ )?(for |on )?<bad>")) else None


@cued("<goal>|best|worst")
def _against_goal(seen: Evidence) -> Iterator[str]:
    """ "Furthest over budget" is not the largest budget."""
    phrase = seen.says(r"<beyond> ((its|their|the|our) )?(\w+ ){0,2}<goal>")
    if (
        phrase
        and len(seen.measures) == 1
        and not seen.operators
        and seen.shows("largest|smallest|top|bottom")
    ):
        name = seen.measures[0].name
        if find("<goal>", name) and not find("<beyond>|var|variance|%|attainment|of", name):
            yield seen.dropped(phrase, "Name both columns, as in 'largest actual minus budget'.")
    if seen.says("best|worst") and len(seen.measures) == 1 and not seen.says("actuals?|<money>"):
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


def _against_own_total(seen: Evidence) -> Iterator[str]:
    found = re.search(r"has (.+?) [<>]=? total \1(?: where|$)", seen.result.label)
    for cube in seen.ledgers if found else ():
        if found and not any(cube.is_key(index) for chain in seen.filters(cube) for index, _ in chain):
            yield f"'{found[1]}' would be compared with its own total. Name both columns."


@cued("overdue|due|late")
def _days_for_size(seen: Evidence) -> Iterator[str]:
    phrase = seen.says("(largest|biggest|smallest|top( \\w+)?) <late> (?!days)[a-z]+")
    if phrase and seen.ledgers and not seen.measures and not seen.says("days"):
        yield seen.dropped(phrase.split()[0], "Name the column of amounts.")


def _bracketed_side(seen: Evidence) -> Iterator[str]:
    """Under "Over/(Short)", what is short is below zero."""
    for name in sorted(text for text in seen.texts if "(" in text and "/" in text):
        pair = re.search(_SIDES, name)
        if not pair or ast.USub in seen.operators or seen.shows("abs"):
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


def _first_movement(seen: Evidence) -> Iterator[str]:
    """From one closing balance to the next leaves out the first period, which moved from its opening one."""
    is_sought = find(
        "^(the number of|which|whether|the (largest|smallest|top|bottom|first))", seen.result.label
    )
    if not is_sought or not find("(change|increase|decrease|growth) (from|in)", seen.result.label):
        return
    for cube in seen.statements if len(seen.measures) > 2 else ():
        labels, first = cube.table.labels, cube.columns[cube.measures[0]]
        for row in seen.rows_read(cube) if first.name in seen.texts else ():
            end = find("closing|ending|end|carried forward|c/f", labels[row])
            subject = cube.words(labels[row]) - cube.words(end)
            for other, label in enumerate(labels[:300] if end else ()):
                start = find("opening|beginning|start|brought forward|b/f", label)
                is_twin = start and cube.words(label) - cube.words(start) == subject
                if is_twin and label not in seen.texts and first.values[other] is not None:
                    yield f"That would leave out {first.name}. Compare '{labels[row]}' with '{label}'."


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
    _merit,
    _against_goal,
    _limits_pooled,
    _against_own_total,
    _days_for_size,
    _bracketed_side,
    _other_thing_ranked,
    _first_movement,
    _rows_of_another_kind,
)
