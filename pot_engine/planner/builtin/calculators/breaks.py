"""A price list with an item on each row and its quantity breaks across the top, as in "1-99" and "100+"."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import reduce
from itertools import pairwise

from pot_engine.planner.builtin.calculators.tier_cards import is_graduated, span_of
from pot_engine.planner.builtin.calculators.wording import says, words_of
from pot_engine.planner.builtin.code.program import Code, Program, infix, literal
from pot_engine.planner.builtin.grammar.sentence import WEAK, split
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Misfit, either
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Column

_PRICED = re.compile(r"pric|cost|quot", re.I)
_BY_QUANTITY = re.compile(r"\b(?:qty|quantit|break|volume|units|pcs|pieces)", re.I)
_NOT_A_QUANTITY = re.compile(r"\b(?:days?|weeks?|months?|years?|yrs?)\b|[$£€%]", re.I)
_UNITS = "unit|piece|pc|pcs|item|part|case|box|pack"
_EACH = rf"each|ea|apiece|per(?: (?:{_UNITS}))?|(?:{_UNITS}) (?:price|cost)|break price|rate"
_WHOLE = r"total|cost|how much|value|spend|pay|quote|extended|invoice|bill|come"
_CHEAPER = r"cheaper|less expensive|cost less"
_ROLES = (*WEAK, "times", "each", "per", "sum", "if", "plus", "or_more", "currency")
_WORDS = frozenset(
    f"""{_UNITS.replace("|", " ")} price cost total order ordering ordered buy buying purchase quantity qty
    value spend pay quote extended line po invoice bill come break ea apiece rate need want take lot @
    applies apply""".split()
)
_MOST_ROWS = 500


@dataclass(frozen=True)
class _PriceList:
    """Each of `columns` holds the price from its start. `end` is the last one's limit, if it has one."""

    cube: Cube
    columns: tuple[Column, ...]
    starts: tuple[Decimal, ...]
    end: Decimal | None
    is_overlapping: bool
    texts: dict[int, frozenset[str]]


@dataclass(frozen=True)
class _Line:
    row: int
    quantity: Amount


def plan_breaks(items: list[Item], names: Names, program: Program) -> Code | None:
    """None unless the question gives a quantity of an item, or several, and asks for the price."""
    prices = next(filter(None, (cube.once(_find_prices) for cube in names.cubes.values())), None)
    if prices is None:
        return None
    items = [_as_quantity(item) for item in items]
    if says(items, f"^is .*(?:{_CHEAPER}) .*than.*"):
        return _cheaper(items, prices, program)
    if len(ends := [item.amount.value for item in items if item.amount]) == 2 and says(items, "N (?:-|to) N"):
        items = _as_start(items) if ends[0] in prices.starts and ends[1] + 1 in prices.starts else items
    whole = _line(items, prices)
    parts = [part for part in split(items, "comma", "and", "plus") if part]
    lines = [whole] if whole else [line for part in parts if (line := _line(part, prices))]
    if not whole and (len(lines) != len(parts) or len({line.row for line in lines}) < len(parts)):
        return None
    asks_each, asks_whole = says(items, _EACH), says(items, _WHOLE)
    is_break = says(
        items, r"N (?:\+|or more|and (?:up|over|above))|(?:at|break) (?:qty |quantity )?N"
    ) and not says(items, "total|extended|value|spend")
    if whole and not says(items, "total") and (asks_each or is_break):
        return _price(prices, whole, program)
    if asks_each:
        return None
    if whole and not asks_whole:
        raise Misfit("That could be the 'unit price' or the 'total'. Name the one that you mean.")
    return reduce(lambda a, b: infix("+", a, b), (_cost(prices, line, program) for line in lines))


def _as_quantity(item: Item) -> Item:
    """On a price list, 2000 is no year."""
    is_round = item.role == "date" and re.fullmatch(r"\d\d[05]0", item.text)
    return replace(item, role="number", amount=Amount(Decimal(item.text))) if is_round else item


def _as_start(items: list[Item]) -> list[Item]:
    """The break "100-499" is the price at 100."""
    at = next(at for at, item in enumerate(items) if item.amount)
    more = tuple(replace(token, stem="+") for token in items[at + 1].tokens)
    return [*items[: at + 1], Item("plus", more), *items[at + 3 :]]


def _cheaper(items: list[Item], prices: _PriceList, program: Program) -> Code | None:
    first, *others = split(
        [item for item in items if not says([item], f"{_CHEAPER}|in total|overall")], "than"
    )
    numbers = [item for item in others[0] if item.role == "number"] if len(others) == 1 else []
    line = _line(first, prices)
    if not line or len(numbers) != 1 or not numbers[0].amount or says(items, _EACH):
        return None
    rest = [item for item in others[0] if item is not numbers[0]]
    if not _naming(rest) <= prices.texts[line.row]:
        return None
    other = replace(line, quantity=numbers[0].amount)
    return infix("<", _cost(prices, line, program), _cost(prices, other, program))


def _naming(items: list[Item]) -> set[str]:
    """The words that must name the item."""
    return words_of([item for item in items if item.role not in _ROLES]) - _WORDS


def _line(items: list[Item], prices: _PriceList) -> _Line | None:
    """One number is the quantity. Any other is part of the item's name, as in "rod, 24 in"."""
    fitting = []
    for item in items:
        amount = item.amount
        if not amount or amount.percent or amount.currency or amount.ordinal or amount.full <= 0:
            continue
        rest = [other for other in items if other is not item]
        if words := _naming(rest):
            rows = [row for row, own in prices.texts.items() if words <= own]
            said = words_of(rest) & _WORDS  # "box" or "case" may be what tells two items apart
            rows = [row for row in rows if said & prices.texts[row]] or rows
            fitting += [_Line(row, amount) for row in rows]
    if len(fitting) > 1:
        raise Misfit(str(either("The item", (prices.cube.row_name(line.row) for line in fitting))))
    return fitting[0] if fitting else None


def _price(prices: _PriceList, line: _Line, program: Program) -> Code:
    cube, size = prices.cube, line.quantity.full
    if size < prices.starts[0] or (prices.end and size > prices.end):
        raise Misfit(f"{size:,f} is outside the price breaks. Ask about a quantity that they cover.")
    if prices.is_overlapping and size in prices.starts[1:]:
        raise Misfit(f"{size:,f} ends one break and starts the next. Name the column that you mean.")
    column = [c for c, start in zip(prices.columns, prices.starts, strict=True) if size >= start][-1]
    key = cube.row_key(line.row)
    code = Code(f"{cube.variable}.cell({key!r}, {column.name!r})", f"{key}, {column.name}", column.unit)
    return program.keep(code)


def _cost(prices: _PriceList, line: _Line, program: Program) -> Code:
    notes = " ".join(note.text for note in prices.cube.table.notes)
    if is_graduated(notes) or re.search(
        r"set.?up|minimum (?:order )?charge|per (?:100|1,?000)\b", notes, re.I
    ):
        raise Misfit("A note changes how an order is priced. Ask for the 'unit price'.")
    program.note("The price of the break that is reached applies to every unit.")
    size = line.quantity.full
    return infix("*", Code(literal(size), f"{size:,f}"), _price(prices, line, program))


def _find_prices(cube: Cube) -> _PriceList | None:
    about = " ".join([*cube.titles, *(column.name for column in cube.columns)])
    if len(cube.table) > _MOST_ROWS or not _PRICED.search(about) or not _BY_QUANTITY.search(about):
        return None
    spans = [
        (column, span)
        for column in (cube.columns[index] for index in cube.measures)
        if not column.period and not column.unit.style and any(span := _span(column))
    ]
    starts = [span[0] or Decimal(1) for _, span in spans]
    ends = [span[1] for _, span in spans]
    if len(spans) < 2 or any(a >= b for a, b in pairwise(starts)):
        return None
    gaps = {start - end for end, start in zip(ends, starts[1:], strict=False) if end}
    if not gaps <= {0, 1}:
        return None
    texts = {
        row: frozenset(
            stem
            for column in cube.columns
            if isinstance(text := column.values[row], str)
            for stem in cube.vocabulary.stems(text)
        )
        for row in cube.body
    }
    return _PriceList(cube, tuple(c for c, _ in spans), tuple(starts), ends[-1], 0 in gaps, texts)


def _span(column: Column) -> tuple[Decimal | None, Decimal | None]:
    """A lone number, as in "Qty 500", is where a break starts."""
    heading = column.parts[-1] if column.parts else column.name
    heading = re.sub(r"\([^\d]*\)", "", heading).strip()
    if _NOT_A_QUANTITY.search(heading):
        return None, None
    lone = re.fullmatch(
        r"(?:(?:price |cost )?(?:qty|at|@) ?)?(\d[\d,]*)(?: (?:units?|pcs|off))?", heading, re.I
    )
    start, end = (Decimal(lone[1].replace(",", "")), None) if lone else span_of(heading)
    if start and not end and re.search(r"over|above|more than|>(?!=)", heading, re.I):
        start += not re.search(r"(?:and|or|&) (?:over|above)", heading, re.I)
    if end and not start and re.search(r"under|below|less than|<(?!=)", heading, re.I):
        end -= 1
    return start, end
