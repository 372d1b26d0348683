"""Give each figure its unit, from its own cell, its column, its row and the table's titles.

The nearest hint wins. A title's currency and scale reach only what may be money: never a count, a
ratio or a percentage, and the scale never reaches a price. Where the hints leave doubt, a figure gets
no unit rather than a wrong one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from pot_engine.runtime.data import Column
from pot_engine.runtime.unit import BARE, Unit
from pot_engine.table.hints import NO_HINT, Hint, one_currency
from pot_engine.table.vocabulary import has

_NOT_MONEY = ("count", "ratio", "shares")


@dataclass(frozen=True)
class Evidence:
    """The hints for some columns of figures. `lines` has one for each row, or none at all."""

    table: Hint
    headers: Sequence[Hint]
    lines: Sequence[Hint]
    cells: Sequence[Sequence[Hint]]


def _first_scale(*scales: int | None) -> int:
    return next((scale for scale in scales if scale is not None), 0)


def resolve(cell: Hint, header: Hint, line: Hint, table: Hint) -> Unit:
    """The unit of one cell."""
    if cell.style:
        return (
            Unit(style=header.style or line.style or cell.style)
            if cell.style == "percent" and "bps" not in (header.style, line.style)
            else Unit(style=cell.style)
        )
    named = next(
        (hint for hint in (cell, header, line) if hint.nature in (*_NOT_MONEY, "price", "per item")), NO_HINT
    )
    if named.nature == "shares" and not cell.currency:
        return Unit.of(scale=_first_scale(cell.scale, named.scale, table.share_scale), word=named.word)
    if (named.nature in _NOT_MONEY or header.style or line.style) and not cell.currency:
        return Unit.of(scale=_first_scale(cell.scale, named.scale), word=named.word, per=named.per)
    stated = cell.currency or header.currency or line.currency
    if cell.currency and line.currency and line.nature == "" and cell.currency == "$":
        stated = one_currency((stated, line.currency)) or stated
    for wider in (header, line, table):
        stated = one_currency((stated, wider.currency)) or stated
    if named.nature == "price" or (
        named.nature == "per item" and (cell.currency or named.currency or not table.scale)
    ):
        return Unit.of(stated, _first_scale(cell.scale, named.scale), per=named.per or header.per or line.per)
    if named.nature == "per item":
        return BARE
    declared = next((hint for hint in (line, header, table) if hint.scale is not None), NO_HINT)
    scale = _first_scale(cell.scale, max((declared.scale or 0) - cell.shown_scale, 0))
    return Unit.of(stated, scale, word=declared.word)


def _sole(hints: Sequence[Hint]) -> Hint | None:
    return hints[0] if hints.count(hints[0]) == len(hints) else None


def _column_units(
    column: Column, cells: Sequence[Hint], header: Hint, lines: Sequence[Hint], table: Hint
) -> Column:
    if not lines and (sole := _sole(cells)) is not None:
        return replace(column, unit=resolve(sole, header, NO_HINT, table))
    pairs = list(zip(cells, lines or [NO_HINT] * len(cells), strict=True))
    filled = [row for row, value in enumerate(column.values) if isinstance(value, Decimal)] or range(
        len(pairs)
    )
    counts = Counter(pairs[row] for row in filled)
    # A dash or a typed figure among formatted cells is in their unit.
    commonest = Counter(cells[row] for row in filled if cells[row] != NO_HINT).most_common(1)
    usual = commonest[0][0] if commonest else NO_HINT
    units = {pair: resolve(pair[0], header, pair[1], table) for pair in counts}
    votes: Counter[Unit] = Counter()
    for pair, count in counts.items():
        votes[units[pair]] += count
    unit = min(votes, key=lambda unit: (-votes[unit], str(unit)))
    odd = {pair: other for pair, other in units.items() if other != unit}
    exceptions = {row: odd[pairs[row]] for row in filled if pairs[row] in odd} if odd else {}
    if usual.style and not lines:
        exceptions = {row: other for row, other in exceptions.items() if column.values[row]}
    return replace(column, unit=unit, units=exceptions)


def _is_plainly_money(column: Column, header: Hint) -> bool:
    return (
        header.nature in ("money", "price")
        or column.period is not None
        or column.is_total
        or has("scenario", column.name)
        or has("comparison", column.name)
        or not column.parts
    )


def apply_units(columns: Sequence[Column], evidence: Evidence) -> list[Column]:
    table = evidence.table
    distinct = [{hint} if (hint := _sole(cells)) is not None else set(cells) for cells in evidence.cells]
    symbols = [{hint.currency for hint in hints} - {""} for hints in distinct]
    everywhere = one_currency(symbol for column in symbols for symbol in column)
    is_formatted = any(all(hint.currency for hint in hints) for hints in distinct)
    shown_scale = {hint.shown_scale for hints in distinct for hint in hints} - {0}
    if table.scale and shown_scale == {table.scale}:
        table = table._replace(scale=0, share_scale=0)  # the title describes the display
    result = []
    for column, header, cells, own in zip(columns, evidence.headers, evidence.cells, symbols, strict=True):
        is_money = _is_plainly_money(column, header)
        spread = one_currency(own) if own else everywhere if is_money else ""
        wider = table._replace(
            currency=one_currency((spread, table.currency))
            or (table.currency if not own else spread or table.currency)
        )
        if is_formatted and not own and not is_money and not header.currency and table.scale is None:
            wider = NO_HINT
        lines = evidence.lines
        if (
            lines
            and (header.nature in _NOT_MONEY or has("home_currency", column.name))
            and not any(line.nature for line in set(lines))
        ):
            lines = ()
        result.append(_column_units(column, cells, header, lines, wider))
    return result
