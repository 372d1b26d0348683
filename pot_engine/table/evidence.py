"""Gather the hints of each column and row, and weigh the doubtful ones against the figures.

"Customers" is a count in a KPI sheet and an amount among receivables. "Gross margin" is a ratio at
45.2 and an amount at 193,668. A row that is part of a sum has the unit of that sum.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from decimal import Decimal

from pot_engine.runtime.data import Column, Value
from pot_engine.runtime.unit import is_currency
from pot_engine.table.body import SHORT, Body
from pot_engine.table.hints import NO_HINT, Hint, is_unit, label_hint
from pot_engine.table.labels import Labels, is_currency_column, is_unit_column
from pot_engine.table.totals import Totals
from pot_engine.table.vocabulary import has, is_a


def _overlay(outer: Hint, inner: Hint) -> Hint:
    """`inner`, with what it leaves unsaid taken from `outer`."""
    if inner.style or outer == NO_HINT:
        return inner
    if outer.style:
        return inner if inner.currency or inner.nature in ("count", "price", "shares") else outer
    keeps_own = (
        inner.nature not in ("", "money")
        or (inner.nature == "money" and outer.nature != "price")
        or bool(inner.currency and outer.nature != "price")
    )
    nature = inner if keeps_own else outer
    is_same_kind = (
        (outer.nature in ("", "money")
        and nature.nature in ("", "money", "maybe count", "maybe ratio"))
        or outer.nature == nature.nature
        or (not outer.nature and not outer.currency and nature.nature == "shares")
    )
    scaled = inner if inner.scale is not None or not is_same_kind else outer
    return Hint(
        inner.currency or outer.currency,
        scaled.scale,
        "",
        nature.word or scaled.word,
        nature.per,
        nature.nature,
    )


def _weigh(hint: Hint, values: Sequence[Value]) -> Hint:
    """Settle a doubtful nature by the look of the figures."""
    if not hint.nature.startswith("maybe"):
        return hint
    figures = [value for value in values[:SHORT] if isinstance(value, Decimal)]
    if hint.nature == "maybe count":
        return hint._replace(
            nature="count" if all(value == value.to_integral_value() for value in figures) else ""
        )
    return hint._replace(nature="ratio" if all(abs(value) <= 100 for value in figures) else "")


def header_hints(
    columns: Sequence[Column], cells: Sequence[Sequence[Hint]], *, are_rates: bool
) -> list[Hint]:
    hints = []
    for column in columns:
        hint = NO_HINT
        for part in column.parts:
            own = label_hint(part)
            hint = _overlay(
                hint,
                own._replace(nature="money") if is_unit(part) and own.currency and not hint.nature else own,
            )
        if (
            len(column.parts) > 1
            and not hint.style
            and (whole := label_hint(" ".join(column.parts))).nature in ("price", "shares")
        ):
            hint = _overlay(hint, whole)  # a header wrapped over two rows
        hints.append(
            Hint(nature="ratio") if are_rates and hint.nature != "money" and not hint.style else hint
        )
    has_hours = any(hint.word == "hour" for hint in hints)
    has_prices = any(hint.nature == "price" and not hint.per for hint in hints)
    for position, (column, hint) in enumerate(zip(columns, hints, strict=True)):
        is_rate = (
            column.name.lower().endswith("rate")
            and hint.nature in ("maybe ratio", "money")
            and not any(cell.style for cell in cells[position][:5])
        )
        is_large = any(isinstance(value, Decimal) and value > 5 for value in column.values[:5])
        if is_rate and has_hours and is_large:
            hints[position] = hint._replace(nature="price", per="hour")
        elif hint.nature == "shares":
            hints[position] = hint._replace(word="" if has_prices else "share")
        else:
            hints[position] = _weigh(hint, column.values)
    return hints


def _stated_hints(columns: Sequence[Column]) -> list[Hint]:
    """What a column of currencies or of units says of each row."""
    for column in columns:
        if is_unit_column(column):
            known = {value: _unit_hint(value) for value in set(column.values)}
        elif is_currency_column(column):
            known = {
                v: Hint(v.upper()) if isinstance(v, str) and is_currency(v.upper()) else NO_HINT
                for v in set(column.values)
            }
        else:
            continue
        return list(map(known.__getitem__, column.values))
    return []


def _unit_hint(value: Value) -> Hint:
    if not isinstance(value, str):
        return NO_HINT
    hint = label_hint(value)
    if hint.currency:
        return hint._replace(scale=hint.scale or 0, nature=hint.nature or "money")
    return (
        hint if hint.style or hint.nature in ("count", "ratio", "shares") else hint._replace(nature="count")
    )


def _captions(body: Body) -> list[Hint]:
    """What the last row of units above each row says, where it says one thing."""
    hints, current = [], NO_HINT
    pending = sorted(body.captions.items())
    for row in body.rows:
        while pending and pending[0][0] < row:
            said = {label_hint(cell.text) for cell in pending.pop(0)[1] if is_unit(cell.text)}
            current = said.pop() if len(said) == 1 else NO_HINT
        hints.append(current)
    return hints


def _section_hint(headings: Sequence[str], figures: Sequence[Value]) -> Hint:
    hint = NO_HINT
    for heading in headings:
        hint = _overlay(hint, label_hint(heading))
    if hint.nature == "price" and any(isinstance(value, Decimal) and abs(value) >= 1000 for value in figures):
        return hint._replace(nature="", per="")  # the workings under "Earnings per share"
    if hint.style and any(isinstance(value, Decimal) and abs(value) >= 1000 for value in figures):
        return NO_HINT
    return hint._replace(nature="") if hint.nature in ("money", "maybe ratio", "ratio") else hint


def line_hints(
    body: Body,
    columns: Sequence[Column],
    figures: Sequence[Column],
    cells: Sequence[Sequence[Hint]],
    labels: Labels,
    sections: Mapping[int, tuple[str, ...]],
    totals: Totals,
    table: Hint,
) -> list[Hint]:
    """A hint for each row, or none if the rows say nothing of units."""
    stated = _stated_hints(
        [
            column
            for index, column in enumerate(columns)
            if index != labels.column or is_currency_column(column)
        ]
    )
    if labels.shape == "ledger":
        return stated
    summed_in = {
        row: total
        for total, start in reversed(totals.starts.items())
        if start is not None
        for row in range(start, total + 1)
    }
    summed_in |= {row: total for total, end in totals.parents.items() for row in range(total, end)}
    names_one_measure = any(
        label_hint(c.name).nature == "money" and not has("value_header", c.name) for c in figures
    )
    shown = [row for row in range(len(body.rows)) if any(hints[row].currency for hints in cells)]
    is_by_period = any(column.period for column in figures)
    hints = []
    for row, (label, caption) in enumerate(zip(labels.texts, _captions(body), strict=True)):
        values = [column.values[row] for column in figures]
        own = label_hint(label)
        is_amount = own.nature == "money"
        if row in summed_in and not own.style and own.nature != "price":
            total = label_hint(labels.texts[summed_in[row]])
            if total.nature in ("count", "shares", "maybe count", "price"):
                own = total
            elif own.nature != "shares" or total.nature == "money":
                own = own._replace(nature="", word="")
        elif names_one_measure and "(" not in label and not own.style and own.nature != "price":
            own = NO_HINT
        section = _section_hint(sections.get(row, ()), values)
        if (
            section.nature in ("count", "shares")
            and own.nature == "money"
            and not own.currency
            and not any(h[row].currency for h in cells)
            and section.nature == "shares"
        ):
            own = NO_HINT
        hint = _weigh(_overlay(_overlay(caption, section), own), values)
        if hint.nature == "shares":
            hint = hint._replace(word="share")
        is_unmarked = shown and not (shown[0] <= row <= shown[-1] and is_by_period) and row not in shown
        if is_unmarked and not (
            hint.nature
            or hint.style
            or hint.currency
            or is_amount
            or row in summed_in
            or table.scale
            or is_by_period
            or len(figures) > 1
            or names_one_measure
            or (any(has("money", c.name) for c in figures)
            and not is_a("value_header", figures[0].name.rstrip("s")))
            or figures[0].name.lower().startswith("amount")
        ):
            hint = Hint(nature="ratio")
        if stated and stated[row] != NO_HINT:
            hint = (
                stated[row]._replace(per=hint.per, nature="price")
                if hint.nature == "price" and stated[row].currency
                else stated[row]
                if stated[row].nature or stated[row].style
                else _overlay(stated[row], hint)
            )
        hints.append(hint)
    return hints
