"""The price of a quantity of an item, and the cost of an order, from a price list with quantity breaks."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import reduce

from pot_engine.planner.builtin.calculators.price_lists import Offer, find_offers
from pot_engine.planner.builtin.calculators.tier_cards import is_graduated
from pot_engine.planner.builtin.calculators.wording import says, words_of
from pot_engine.planner.builtin.code.program import Code, Program, infix, literal
from pot_engine.planner.builtin.grammar.sentence import WEAK, split
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Misfit, either
from pot_engine.planner.builtin.tables.cube import Cube

_UNITS = "unit|piece|pc|pcs|item|part|case|box|pack"
_EACH = rf"each|ea|apiece|per(?: (?:{_UNITS}))?|(?:{_UNITS}) (?:price|cost)|break price|rate"
_WHOLE = r"total|cost|how much|value|spend|pay|quote|extended|invoice|bill|come"
_CHEAPER = r"cheaper|less expensive|cost less"
_ROLES = (*WEAK, "times", "each", "per", "sum", "if", "plus", "or_more", "currency")
_WORDS = frozenset(
    f"""{_UNITS.replace("|", " ")} price cost total order ordering ordered buy buying purchase quantity qty
    value spend pay quote extended line po invoice bill come break ea apiece rate need want take lot @
    applies apply customer client tier band""".split()
)


@dataclass(frozen=True)
class _Line:
    offer: Offer
    quantity: Amount


def plan_breaks(items: list[Item], names: Names, program: Program) -> Code | None:
    """None unless the question gives a quantity of an item, or several, and asks for the price."""
    cube = next((cube for cube in names.cubes.values() if cube.once(find_offers)), None)
    if cube is None:
        return None
    costs = [
        cube.columns[i].name for i in cube.measures if re.search(r"cost\D*$", cube.columns[i].name, re.I)
    ]
    if costs and says(items, "cost") and names.asked & {"our", "us", "standard", "std"}:
        return None  # the seller's own cost has no breaks
    items = [_as_quantity(item) for item in items]
    if says(items, f"^is .*(?:{_CHEAPER}) .*than.*"):
        return _cheaper(items, cube, program)
    if len(ends := [item.amount.value for item in items if item.amount]) == 2 and says(items, "N (?:-|to) N"):
        is_break = any({ends[0], ends[1] + 1} <= set(offer.starts) for offer in cube.once(find_offers))
        items = _as_start(items) if is_break else items
    whole = _line(items, cube)
    parts = [part for part in split(items, "comma", "and", "plus") if part]
    lines = [whole] if whole else [line for part in parts if (line := _line(part, cube))]
    if not whole and (len(lines) != len(parts) or len({line.offer.name for line in lines}) < len(parts)):
        return None
    asks_each, asks_whole = says(items, _EACH), says(items, _WHOLE)
    names_break = says(
        items, r"N (?:\+|or more|and (?:up|over|above))|(?:at|break) (?:qty |quantity )?N"
    ) and not says(items, "total|extended|value|spend")
    if whole and not says(items, "total") and (asks_each or names_break):
        return _price(whole, program)
    if asks_each:
        return None
    if whole and not asks_whole:
        raise Misfit("That could be the 'unit price' or the 'total'. Name the one that you mean.")
    return reduce(lambda a, b: infix("+", a, b), (_cost(cube, line, program) for line in lines))


def _as_quantity(item: Item) -> Item:
    """On a price list, 2000 is no year."""
    is_round = item.role == "date" and re.fullmatch(r"\d\d[05]0", item.text)
    return replace(item, role="number", amount=Amount(Decimal(item.text))) if is_round else item


def _as_start(items: list[Item]) -> list[Item]:
    """The break "100-499" is the price at 100."""
    at = next(at for at, item in enumerate(items) if item.amount)
    more = tuple(replace(token, stem="+") for token in items[at + 1].tokens)
    return [*items[: at + 1], Item("plus", more), *items[at + 3 :]]


def _cheaper(items: list[Item], cube: Cube, program: Program) -> Code | None:
    first, *others = split(
        [item for item in items if not says([item], f"{_CHEAPER}|in total|overall")], "than"
    )
    numbers = [item for item in others[0] if item.role == "number"] if len(others) == 1 else []
    line = _line(first, cube)
    if not line or len(numbers) != 1 or not numbers[0].amount or says(items, _EACH):
        return None
    rest = [item for item in others[0] if item is not numbers[0]]
    if not _naming(rest) <= line.offer.words:
        return None
    other = replace(line, quantity=numbers[0].amount)
    return infix("<", _cost(cube, line, program), _cost(cube, other, program))


def _naming(items: list[Item]) -> set[str]:
    """The words that must name the item."""
    return words_of([item for item in items if item.role not in _ROLES]) - _WORDS


def _line(items: list[Item], cube: Cube) -> _Line | None:
    """One number is the quantity. Any other is part of the item's name, as in "rod, 24 in"."""
    fitting = []
    for item in items:
        amount = item.amount
        if not amount or amount.percent or amount.currency or amount.ordinal or amount.full <= 0:
            continue
        rest = [other for other in items if other is not item]
        if words := _naming(rest):
            offers = [offer for offer in cube.once(find_offers) if words <= offer.words]
            said = words_of(rest) & _WORDS  # "box" or "case" may be what tells two items apart
            offers = [offer for offer in offers if said & offer.words] or offers
            fitting += [_Line(offer, amount) for offer in offers]
    if len(fitting) > 1:
        raise Misfit(str(either("The item", (line.offer.name for line in fitting))))
    return fitting[0] if fitting else None


def _price(line: _Line, program: Program) -> Code:
    offer, size = line.offer, line.quantity.full
    if size < offer.starts[0] or (offer.end and size > offer.end):
        raise Misfit(f"{size:,f} is outside the price breaks. Ask about a quantity that they cover.")
    if offer.is_overlapping and size in offer.starts[1:]:
        raise Misfit(f"{size:,f} ends one break and starts the next. Name the column that you mean.")
    return program.keep(offer.prices[sum(size >= start for start in offer.starts) - 1])


def _cost(cube: Cube, line: _Line, program: Program) -> Code:
    notes = " ".join(note.text for note in cube.table.notes)
    if is_graduated(notes) or re.search(
        r"set.?up|minimum (?:order )?charge|per (?:100|1,?000)\b", notes, re.I
    ):
        raise Misfit("A note changes how an order is priced. Ask for the 'unit price'.")
    program.note("The price of the break that is reached applies to every unit.")
    size = line.quantity.full
    return infix("*", Code(literal(size), f"{size:,f}"), _price(line, program))
