"""Rate cards and tax bands: the charge for a quantity, its effective rate, and the tier that it falls in."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from pot_engine.planner.builtin.code.program import Code, Program, call, infix
from pot_engine.planner.builtin.grammar.sentence import Sentence, require_known
from pot_engine.planner.builtin.lexicon.tokens import currency_of
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Column
from pot_engine.runtime.unit import same_dimension

_UPPER = re.compile(r"\b(?:to|not over|max(?:imum)?|upper|ceiling|through)\b", re.I)
_LOWER = re.compile(r"\b(?:from|over|above|min(?:imum)?|lower|floor|threshold)\b", re.I)
_RATE = re.compile(r"rate|price|per\b|%|commission", re.I)
_MARGINAL = re.compile(
    r"graduated|marginal|progressive|only to|(?:portion|part|slice)\b.*\b(?:within|in|inside)|\btax\b", re.I
)
_ALL_UNITS = re.compile(
    r"all[- ]units|(?:whole|entire) (?:order|quantity|volume|amount)|every unit|volume pricing", re.I
)
_CHARGE = r"(?:commission|bill|charge|fee|tax)"
_ROLES = (
    "number",
    "which",
    "who",
    "fall",
    "average",
    "per",
    "monthly",
    "yearly",
    "month",
    "year",
    "sum",
    "if",
    "currency",
    "under",
    "below",
)


@dataclass(frozen=True)
class _Card:
    cube: Cube
    lower: Column | None
    upper: Column | None
    rate: Column


def plan_tiers(items: list[Item], names: Names, program: Program) -> Code | None:
    """None unless a table is a rate card and the question gives one quantity."""
    card = next(filter(None, map(_card, names.cubes.values())), None)
    amounts = [item.amount for item in items if item.role in ("number", "date") and item.amount]
    words = {token.stem for item in items for token in item.tokens}
    if card is None or len(amounts) != 1 or amounts[0].percent:
        return None
    if any(
        a.role == "word" and a.tokens[0].stem in ("tier", "band", "bracket") and b.role == "number"
        for a, b in pairwise(items)
    ):
        return None
    cube = card.cube
    headers = frozenset[str]().union(*(cube.words(column.name) for column in cube.columns))
    if any(item.role in ("above", "over") for item in items) and re.search(_CHARGE, " ".join(words)):
        raise Ambiguous("Give the whole quantity and ask for its charge, as in 'commission on 150,000'.")
    require_known([item for item in items if not item.amount], names, "tier", _ROLES, headers)
    text = " ".join(note.text for note in cube.table.notes)
    for role, word in (("monthly", "month"), ("yearly", "annual|year")):
        if (
            Sentence(items).has(role)
            and not re.search(word, f"{text} {card.rate.name}", re.I)
            and "tax" not in words
        ):
            raise Ambiguous(f"The table does not say that its tiers are {role}. Leave that word out.")
    limit = card.upper or card.lower
    assert limit is not None
    _check_question(items, card)
    quantity = program.keep(program.amount(amounts[0], Code("", "", limit.unit)), "quantity")
    program.lines.append(f"tiers = list({cube.variable})")
    if words & {"marginal", "applicable", "apply"} or (
        words & {"tier", "band", "bracket"}
        and Sentence(items).has("which", "what", "fall")
        and not words & {"cost", "bill", "charge"}
    ):
        asks_rate = bool(words & {"rate", "price"})
        name = (
            card.rate.name
            if asks_rate or cube.table.label_column is None
            else cube.columns[cube.table.label_column].name
        )
        return Code(
            f"{_tier_of(card, quantity)}[{name!r}]", f"the {name} of the tier that holds {quantity.label}"
        )
    charge = _charge(card, quantity, f"{text} {' '.join(words)}", program)
    if not words & {"effective", "average", "blended"}:
        if words & {"rate", "per", "unit"} - headers or ("rate" in words) or "per" in words:
            raise Ambiguous("Say which rate you mean: the 'marginal' rate or the 'effective' rate.")
        return charge
    ratio = infix("/", program.keep(charge, "charge"), quantity)
    return call("percent", ratio) if card.rate.unit.style else ratio


def _check_question(items: list[Item], card: _Card) -> None:
    """The question's amount must be the quantity, and its currency the table's."""
    text = " ".join("N" if item.amount else item.text.lower() for item in items)
    if re.search(rf"\b{_CHARGE} (?:of|is|was) N(?! \w)|N (?:in |of )?{_CHARGE}$|\bfrom N", text):
        raise Ambiguous("Give the quantity and ask for its charge, as in 'commission on 150,000'.")
    own = [column.unit.currency for column in card.cube.columns if column.unit.currency]
    for asked in (currency_of(item.tokens[0]) for item in items if item.role == "currency"):
        if own and not same_dimension(asked, own[0]):
            raise Ambiguous(f"The tiers are in {own[0]}, not {asked}. Ask for the charge in {own[0]}.")


def _card(cube: Cube) -> _Card | None:
    if not 1 < len(cube.table) <= 30 or cube.time.column_periods or cube.dates:
        return None
    numeric = [
        column for column in cube.columns if any(isinstance(value, Decimal) for value in column.values)
    ]
    uppers = [column for column in numeric if _UPPER.search(column.name) and _rises(column)]
    lowers = [
        column for column in numeric if _LOWER.search(column.name) and _rises(column) and column not in uppers
    ]
    others = [
        c for c in numeric if c not in uppers + lowers and not re.match(r"tier|band|bracket", c.name, re.I)
    ]
    if (
        len(uppers) > 1
        or len(lowers) > 1
        or not uppers + lowers
        or len(others) != 1
        or not _RATE.search(others[0].name)
    ):
        return None
    return _Card(cube, next(iter(lowers), None), next(iter(uppers), None), others[0])


def _rises(column: Column) -> bool:
    limits = [value for value in column.values if isinstance(value, Decimal)]
    return len(limits) >= len(column.values) - 1 and limits == sorted(set(limits))


def _limits(card: _Card) -> str:
    """Code for the list of each tier's upper limit. The last is None if it has none."""
    if card.upper:
        name = card.upper.name
        is_open = not isinstance(card.upper.values[-1], Decimal)
        return (
            f"[tier[{name!r}] for tier in tiers[:-1]] + [None]"
            if is_open
            else f"[tier[{name!r}] for tier in tiers]"
        )
    assert card.lower is not None
    if card.lower.values[0] not in (0, 1):
        raise Ambiguous("The first tier does not start at 0. Add a row for the amounts below it.")
    counts_from_one = card.lower.values[0] == 1 or str(card.lower.values[1]).endswith("01")
    return f"[tier[{card.lower.name!r}]{' - 1' if counts_from_one else ''} for tier in tiers[1:]] + [None]"


def _tier_of(card: _Card, quantity: Code) -> str:
    if card.upper is None and card.lower is not None:
        op = ">" if re.search(r"over|above", card.lower.name, re.I) else ">="
        return f"[tier for tier in tiers if {quantity.text} {op} tier[{card.lower.name!r}]][-1]"
    holds = f"limit is None or {quantity.text} <= limit"
    return f"[tier for tier, limit in zip(tiers, {_limits(card)}) if {holds}][0]"


def _charge(card: _Card, quantity: Code, text: str, program: Program) -> Code:
    if any(
        note.figures and re.search(r"fee|minimum|allowance|deduction|cap\b|discount|base", note.text, re.I)
        for note in card.cube.table.notes
    ):
        raise Ambiguous("A note adds a fee, minimum or allowance to the tiers. Name a model with --model.")
    is_marginal, is_flat = bool(_MARGINAL.search(text)), bool(_ALL_UNITS.search(text))
    if is_marginal == is_flat:
        raise Ambiguous(
            "The table does not say whether each rate applies only inside its tier. If so, "
            "add 'graduated' to the question."
        )
    name = card.rate.name
    if is_flat:
        return Code(
            f"{quantity.text} * {_tier_of(card, quantity)}[{name!r}]",
            f"{quantity.label} × the {name} of its tier",
            precedence=2,
        )
    if card.lower and card.lower.values[0] not in (0, 1):
        raise Ambiguous("The first tier does not start at 0. Add a row for the amounts below it.")
    program.note("Each rate applies only to the part that falls inside its tier.")
    program.lines += [f"limits = {_limits(card)}", f"rates = [tier[{name!r}] for tier in tiers]"]
    return Code(
        f"tiered({quantity.text}, zip(limits, rates))",
        f"the charge for {quantity.label}, tier by tier, at {name}",
    )
