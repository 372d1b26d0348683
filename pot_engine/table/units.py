"""Give each figure its unit, from its own cell, its column, its row and the table's titles.

The nearest hint wins. A title's currency and scale reach only what may be money: never a count, a
ratio or a percentage, and the scale never reaches a price. Where the hints leave doubt, a figure gets
no unit rather than a wrong one.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import compress, repeat

from pot_engine.runtime.data import Column
from pot_engine.runtime.unit import BARE, SCALES, Unit
from pot_engine.table.hints import NO_HINT, Hint, is_caption, label_hint, one_currency
from pot_engine.table.periods import find_periods
from pot_engine.table.vocabulary import has, is_a

IN_ONES = "The sheet is in lakhs or crores. Its figures are multiplied out to ones."
_NOT_MONEY = ("count", "ratio", "shares")
_PRICES = ("price", "per item")


@dataclass(frozen=True)
class Evidence:
    """The hints for some columns of figures. `lines` has one for each row, or none at all."""

    table: Hint
    headers: Sequence[Hint]
    lines: Sequence[Hint]
    cells: Sequence[Sequence[Hint]]


def _first_scale(*scales: int | None) -> int:
    return next((scale for scale in scales if scale is not None), 0)


def _currency(*nearest_first: Hint) -> str:
    """The nearest currency, made exact by a further one: "$" under "Amounts in CAD" is CAD."""
    currency = ""
    for hint in nearest_first:
        currency = one_currency((currency, hint.currency)) or currency
    return currency


@lru_cache(maxsize=1024)
def _resolve(cell: Hint, header: Hint, line: Hint, table: Hint) -> Unit:
    if cell.style:
        is_difference = cell.style == "percent" and "points" in (header.style, line.style)
        return Unit(style="points" if is_difference else cell.style)
    named = next((h for h in (cell, header, line) if h.nature in (*_NOT_MONEY, *_PRICES)), NO_HINT)
    if not cell.currency and (named.nature in _NOT_MONEY or header.style or line.style):
        wider = table.share_scale if named.nature == "shares" and not cell.shown_scale else None
        return Unit.of(scale=_first_scale(cell.scale, named.scale, wider), word=named.word, per=named.per)
    currency = _currency(cell, header, line, table)
    if named.nature == "per item" and table.scale and not (cell.currency or named.currency):
        return BARE  # "Revenue per employee" may be in the table's thousands, or not
    if named.nature in _PRICES:
        return Unit.of(currency, _first_scale(cell.scale, named.scale), per=named.per or line.per)
    declared = next((hint for hint in (line, header, table) if hint.scale is not None), NO_HINT)
    scale = _first_scale(cell.scale, max((declared.scale or 0) - cell.shown_scale, 0))
    return Unit.of(currency, scale, word=declared.word)


def _distinct(hints: Sequence[Hint]) -> set[Hint]:
    return {hints[0]} if hints.count(hints[0]) == len(hints) else set(hints)


def _with_units(
    column: Column, cells: Sequence[Hint], header: Hint, lines: Sequence[Hint], table: Hint
) -> Column:
    """The column with the unit of most of its figures, and the rows that differ."""
    if not lines and len(_distinct(cells)) == 1:
        return replace(column, unit=_resolve(cells[0], header, NO_HINT, table))
    is_figure = [type(value) is Decimal for value in column.values]
    is_figure = is_figure if any(is_figure) else [True] * len(cells)

    def pairs() -> Iterator[tuple[Hint, Hint]]:
        return compress(zip(cells, lines or repeat(NO_HINT), strict=False), is_figure)

    counts = Counter(pairs())
    units = {(cell, line): _resolve(cell, header, line, table) for cell, line in counts}
    votes: Counter[Unit] = Counter()
    for pair, count in counts.items():
        votes[units[pair]] += count
    unit = min(votes, key=lambda unit: (-votes[unit], not unit.currency, len(unit.dimensions), str(unit)))
    odd = {pair: other for pair, other in units.items() if other != unit}
    found = zip(compress(range(len(cells)), is_figure), map(odd.get, pairs()), strict=True) if odd else ()
    exceptions = {row: other for row, other in found if other}
    if unit.style and not any(line != NO_HINT for line in lines):  # a dash among percentages is one of them
        exceptions = {row: other for row, other in exceptions.items() if column.values[row]}
    return replace(column, unit=unit, units=exceptions)


def _follows_others(column: Column) -> bool:
    """Whether a column holds the same kind of figure as its neighbours: a year, a variance, a total."""
    is_named = has("scenario", column.name) or has("comparison", column.name) or has("total", column.name)
    return is_named or column.period is not None or column.is_total or not column.parts


def _stands_apart(column: Column, header: Hint, columns: Sequence[Column]) -> bool:
    """Whether a column is under a heading of its own, as "Visits" is beside "Revenue ($000)"."""
    if len(column.parts) < 2 or header.nature == "money" or header.scale is not None:
        return False
    own = column.parts[0]
    if find_periods(own) or any(has(kind, own) for kind in ("scenario", "comparison", "total")):
        return False
    headings = {other.parts[0] for other in columns if len(other.parts) > 1}
    return any(label_hint(text).scale and not is_caption(text) for text in headings)


def _subject(name: str) -> set[str]:
    """What a column measures, apart from when and in which scenario: "crates" for "Plan crates YTD"."""
    for mention in reversed(find_periods(name)):
        name = name[: mention.start] + name[mention.end :]
    words = re.findall(r"[^\W\d_]{4,}", name.lower())
    kinds = ("scenario", "comparison", "total", "other_year", "counter", "sizeable", "of_a_variance")
    return {word for word in words if not any(is_a(kind, word) for kind in kinds)}


def _measures_other(column: Column, signed: Sequence[Column]) -> bool:
    """Whether a column is of something else than all those whose formats show a currency."""
    own = _subject(column.name)
    return bool(signed and own) and not any(own & _subject(other.name) for other in signed)


def in_ones(column: Column) -> Column:
    """Lakhs and crores are no scale that an answer can have, so their figures are multiplied out."""
    if all(unit.scale in SCALES for unit in (column.unit, *column.units.values())):
        return column

    def plain(unit: Unit) -> Unit:
        return unit if unit.scale in SCALES else unit.with_scale(0)

    values, texts = list(column.values), dict(column.texts)
    for row, value in enumerate(values):
        if isinstance(value, Decimal) and (scale := column.unit_at(row).scale) not in SCALES:
            texts.setdefault(row, f"{value:f}")
            values[row] = Decimal(f"{value.scaleb(scale):f}")
    units = {row: plain(unit) for row, unit in column.units.items()}
    return replace(column, values=values, texts=texts, unit=plain(column.unit), units=units)


def _shared(headers: Sequence[Hint], shown: Sequence[set[Hint]]) -> Hint:
    """The currency and scale on which some columns agree, of those that state any."""
    money = [hint for hint in headers if hint.nature in ("", "money") and not hint.style]
    scales = {hint.scale for hint in money if hint.scale is not None}
    currencies = [hint.currency for hints in (money, *shown) for hint in hints]
    return Hint(one_currency(currencies), scales.pop() if len(scales) == 1 else None)


def apply_units(columns: Sequence[Column], evidence: Evidence) -> list[Column]:
    table, shown = evidence.table, [_distinct(cells) for cells in evidence.cells]
    if table.scale and {hint.shown_scale for hints in shown for hint in hints} - {0} == {table.scale}:
        table = table._replace(scale=0, share_scale=0)  # the title describes the display
    symbol_everywhere = _shared((), shown).currency
    # A price's sign says nothing of the columns beside it, which may be the counts that it prices.
    amounts = [own for own, h in zip(shown, evidence.headers, strict=True) if h.nature not in _PRICES]
    shared = _shared(
        [h for c, h in zip(columns, evidence.headers, strict=True) if _follows_others(c)], amounts
    )
    signed = [c for c, hints in zip(columns, shown, strict=True) if all(hint.currency for hint in hints)]
    says_only_currency = all(not (line.nature or line.style) for line in set(evidence.lines))
    # The total of a run of periods is in their scale, whatever the other columns are in.
    has_series = sum(bool(column.period) and not column.is_total for column in columns) > 1
    result = []
    for column, header, cells, own in zip(columns, evidence.headers, evidence.cells, shown, strict=True):
        symbol = Hint(one_currency(hint.currency for hint in own))
        follows = _follows_others(column) and not _stands_apart(column, header, columns)
        follows = follows and (bool(symbol.currency) or not _measures_other(column, signed))
        is_money = follows or header.nature in ("money", "price")
        borrowed = shared.currency if follows else symbol_everywhere if is_money else ""
        wider = table._replace(currency=_currency(table, symbol) or borrowed)
        if follows and table.scale is None and not header.currency:
            is_of_all = column.is_total and not has_series
            wider = wider._replace(scale=(_shared(evidence.headers, ()) if is_of_all else shared).scale)
        if signed and not (is_money or symbol.currency or header.currency or table.scale):
            wider = NO_HINT
        is_converted = says_only_currency and has("home_currency", column.name)
        is_unreached = is_converted or (says_only_currency and header.nature in _NOT_MONEY)
        result.append(_with_units(column, cells, header, () if is_unreached else evidence.lines, wider))
    return result
