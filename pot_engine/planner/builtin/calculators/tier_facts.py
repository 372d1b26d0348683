"""What a rate card states outright: where a tier starts, its rate, and the least charge."""

from __future__ import annotations

from pot_engine.planner.builtin.calculators.tier_cards import Card, find_floor
from pot_engine.planner.builtin.calculators.wording import says, without, words_of
from pot_engine.planner.builtin.code.program import Code
from pot_engine.planner.builtin.grammar.sentence import WEAK
from pot_engine.planner.builtin.links.tagging import Item

_STARTING = (
    r"^how many(?= \S+ (?:do )?(?:for|to))"
    r"|min|minimum|threshold|start|begin|kick in|need|needed|required|qualify"
)
_TO_QUALIFY = ("how", "many", "order", "quantity", "size", "unit", "volume", "get", "reach", "hit", "buy")
TIERS = ("tier", "band", "bracket", "block", "slab", "level")


def start_of(items: list[Item], card: Card) -> Code | None:
    """ "How many cases do I need for gold?" asks where that tier starts."""
    cube, lower, name = card.cube, card.lower, card.name
    if not lower or not name or not says(items, _STARTING):
        return None
    rest = words_of([item for item in without(items, _STARTING) if item.role not in WEAK])
    rest -= {*_TO_QUALIFY, *cube.words(lower.name), *TIERS}
    rows = [
        row for row, value in enumerate(name.values) if rest and rest == cube.words(str(value)) - set(TIERS)
    ]
    if len(rows) != 1 or not isinstance(name.values[rows[0]], str) or not card.starts[rows[0]]:
        return None
    value = name.values[rows[0]]
    text = f"{cube.variable}.where({name.name!r}, '==', {value!r}).only()[{lower.name!r}]"
    return Code(text if card.unit == lower.unit else f"with_unit({text}, '')", f"the {lower.name} of {value}")


def floor_of(items: list[Item], card: Card) -> Code | None:
    """To the grammar, "the minimum fee" is the least of a column."""
    if not says(items, "minimum") or (index := find_floor(card)) is None:
        return None
    label = card.cube.table.notes[index].text.split(":")[0]
    said = words_of([item for item in items if item.role not in WEAK])
    is_asked = said & {"fee", "charge", "bill"} and said <= card.cube.words(label) | {"minimum", "per"}
    return Code(f"{card.cube.variable}.figure({index})", label) if is_asked else None


def rate_of(items: list[Item], card: Card) -> Code | None:
    """ "Tier 3 rate", where the one column of percentages is called a fee."""
    rates = [column for column in card.figures if column.unit.style]
    if len(rates) != 1 or not card.name or any("rate" in column.name.lower() for column in card.cube.columns):
        return None
    said = words_of([item for item in items if item.role not in WEAK]) - card.cube.words(rates[0].name)
    named = [v for v in card.name.values if isinstance(v, str) and said == card.cube.words(v) | {"rate"}]
    if len(named) != 1:
        return None
    text = f"{card.cube.variable}.where({card.name.name!r}, '==', {named[0]!r}).only()[{rates[0].name!r}]"
    return Code(text, f"the {rates[0].name} of {named[0]}", rates[0].unit)
