"""Gather the hints of each column and row, and weigh the doubtful ones against the figures.

"Customers" is a count in a KPI sheet and an amount among receivables. "Gross margin" is a ratio at
45.2 and an amount at 193,668. A row that is part of a sum has the unit of that sum.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from pot_engine.runtime.data import Column, Note, Value
from pot_engine.runtime.unit import is_currency
from pot_engine.table.body import Body
from pot_engine.table.hints import NO_HINT, Hint, is_caption, is_unit, label_hint
from pot_engine.table.labels import Labels, is_currency_column, is_timeline, is_unit_column
from pot_engine.table.periods import find_periods
from pot_engine.table.region import SHORT
from pot_engine.table.serials import serial_problem
from pot_engine.table.totals import Totals
from pot_engine.table.vocabulary import has, is_a

_NO_UNIT = Hint(nature="ratio")
# Under a heading about prices or percentages, figures this large are the workings.
_LARGE = 1000


@dataclass(frozen=True)
class Outline:
    """What is known of a table's rows before their units are."""

    body: Body
    labels: Labels
    sections: Mapping[int, tuple[str, ...]]
    totals: Totals


def _numbers(values: Sequence[Value]) -> list[Decimal]:
    return [value for value in values[:SHORT] if isinstance(value, Decimal)]


def _overlay(outer: Hint, inner: Hint) -> Hint:
    """`inner`, with what it leaves unsaid taken from the heading or header `outer`."""
    if inner.style or outer == NO_HINT:
        return inner
    if outer.style:
        return inner if inner.currency or inner.nature in ("count", "price", "shares") else outer
    # Under "Per share" or "Weighted shares", "Net income" says only which figure it is.
    is_overruled = inner.nature == "money" and (
        outer.nature == "price" or (outer.nature == "shares" and not inner.currency)
    )
    named = inner if inner.nature and not is_overruled else outer
    if inner.currency and named.nature in ("count", "shares", "ratio"):
        named = inner
    may_be_money = named.nature in ("", "money", "maybe count", "maybe ratio")
    takes_scale = (
        may_be_money
        or named.nature == outer.nature
        or not (outer.currency or outer.nature or named.nature == "price")
    )
    scaled = outer if inner.scale is None and takes_scale else inner
    return Hint(
        inner.currency or outer.currency, scaled.scale, "", named.word or scaled.word, named.per, named.nature
    )


def _weigh(hint: Hint, values: Sequence[Value], label: str) -> Hint:
    """Settle a doubtful nature by the look of the figures. A count has only its own label's scale."""
    if hint.nature == "maybe count":
        is_whole = all(number == number.to_integral_value() for number in _numbers(values))
        scale = label_hint(label).scale
        return hint._replace(nature="count", scale=scale) if is_whole else hint._replace(nature="")
    if hint.nature == "maybe ratio":
        is_small = all(abs(number) <= 100 for number in _numbers(values))
        return _NO_UNIT if is_small else hint._replace(nature="")
    return hint


def _are_years(label: str, values: Sequence[Value]) -> bool:
    if "year" not in label.lower() or has("money", label) or find_periods(label):
        return False
    numbers = _numbers(values)
    return bool(numbers) and all(1900 <= number <= 2100 and number == int(number) for number in numbers)


def _header_hint(column: Column) -> Hint:
    if (is_timeline(column) and not column.period) or _are_years(column.name, column.values):
        return _NO_UNIT
    if serial_problem(column):
        return _NO_UNIT
    hint = NO_HINT
    for part in column.parts:
        own = label_hint(part)
        if is_caption(part):  # a row of units states outright what a name only suggests
            nature = hint.nature if not own.currency or hint.nature == "price" else "money"
            scale = own.share_scale if own.scale is None and nature == "shares" else own.scale
            hint = own._replace(
                nature=nature, per=hint.per, scale=scale, currency=own.currency or hint.currency
            )
        elif not (hint.currency and own.nature in ("count", "maybe count") and has("bucket", part)):
            hint = _overlay(hint, own)  # but "6-12 pallets" under "Rate (€)" only says which rate
    whole = label_hint(" ".join(column.parts))
    if not hint.style and whole.nature in ("price", "shares"):
        return _overlay(hint, whole)  # a header wrapped over two rows
    return hint


def _holds_exchange_rates(column: Column, notes: Sequence[Note]) -> bool:
    if any(has("exchange_rates", note.text) and len(note.text) < 60 for note in notes):
        return True
    numbers = _numbers(column.values)
    fine = sum(number != round(number, 2) for number in numbers if abs(number) < _LARGE)
    return 2 * fine > len(numbers) or (fine > 0 and any(has("says_quotation", note.text) for note in notes))


def _is_quote(column: Column, hint: Hint, notes: Sequence[Note]) -> bool:
    """Whether a column headed by a currency holds its exchange rates, and not amounts of it."""
    if hint.nature == "price" or not column.parts or not is_currency(column.parts[-1]):
        return False
    numbers = _numbers(column.values)
    is_fine = 2 * sum(number != round(number, 2) for number in numbers) > len(numbers)
    is_said = any(has("exchange_rates", text) for text in (column.name, *(note.text for note in notes)))
    is_small = all(0 < number < _LARGE for number in numbers)
    return is_small and is_said and (is_fine or "rate" in column.name.lower())


def _is_cap_table(columns: Sequence[Column], notes: Sequence[Note]) -> bool:
    names = [column.name for column in columns]
    return any(has("cap_table", text) for text in (*names, *(note.text for note in notes))) and any(
        has("share_class", name) and not has("total", name) for name in names
    )


def header_hints(columns: Sequence[Column], figures: Sequence[Column], notes: Sequence[Note]) -> list[Hint]:
    """A hint for each of `figures`, the columns of numbers among `columns`."""
    hints = [_header_hint(column) for column in figures]
    has_hours = any(hint.word == "hour" for hint in hints)
    has_prices = any(hint.nature == "price" and not hint.per for hint in hints)
    has_currencies = any(map(is_currency_column, columns))
    is_cap_table = _is_cap_table(columns, notes)
    settled = []
    for position, (column, hint) in enumerate(zip(figures, hints, strict=True)):
        is_rate = column.name.lower().endswith("rate") and not hint.style and not hint.per
        is_open = has_currencies and not hint.nature and not hint.style
        is_quoted = has_currencies and has("quoted_rate", column.name) and not hint.style
        is_quoted = is_quoted and (not hint.currency or "per unit" in column.name)
        if is_rate and has_hours and any(number > 5 for number in _numbers(column.values)):
            hint = hint._replace(nature="price", per="hour")
        elif ((is_open or is_quoted) and _holds_exchange_rates(column, notes)) or _is_quote(
            column, hint, notes
        ):
            hint = _NO_UNIT
        elif hint.nature == "shares":
            hint = hint._replace(word="" if has_prices else "share")  # so that shares times price is money
        elif hint == NO_HINT and (
            (is_cap_table and _names_share_class(column.name)) or _counts_equipment(column, figures)
        ):
            hint = Hint(nature="count")
        elif hint.word == "day" and _is_among_buckets(figures, position):
            hint = NO_HINT
        settled.append(_weigh(hint, column.values, column.parts[-1] if column.parts else ""))
    return settled


def _names_share_class(name: str) -> bool:
    return has("share_class", name) and not has("not_a_class", name)


def _counts_equipment(column: Column, figures: Sequence[Column]) -> bool:
    if not is_a("equipment", column.name):
        return False
    own = _numbers(column.values)
    amounts = [abs(number) for c in figures if _is_amount(c.name) for number in _numbers(c.values)]
    return all(0 <= number == int(number) and number * _LARGE < max(amounts, default=0) for number in own)


def _is_among_buckets(figures: Sequence[Column], position: int) -> bool:
    """Whether "Days past due: Older" shares its upper header with "1-30" and the like."""
    parts = figures[position].parts
    return len(parts) > 1 and any(c.parts[:1] == parts[:1] and has("bucket", c.parts[-1]) for c in figures)


def _unit_hint(value: Value) -> Hint:
    if not isinstance(value, str):
        return NO_HINT
    hint = label_hint(value)
    if hint.currency:
        return hint._replace(scale=hint.scale or 0, nature=hint.nature or "money")
    return (
        hint if hint.style or hint.nature in ("count", "ratio", "shares") else hint._replace(nature="count")
    )


def _stated_hints(columns: Sequence[Column], labels: Labels) -> list[Hint]:
    """What a column of currencies or of units says of each row."""
    has_quantities = any(
        c.kind == "number" and has("count", c.name) and not is_unit_column(c) for c in columns
    )
    for index, column in enumerate(columns):
        if is_unit_column(column) and index != labels.column and not has_quantities:
            known = {value: _unit_hint(value) for value in set(column.values)}
        elif is_currency_column(column):
            codes = {value: str(value).upper() for value in set(column.values)}
            known = {value: Hint(code) if is_currency(code) else NO_HINT for value, code in codes.items()}
        else:
            continue
        return list(map(known.__getitem__, column.values))
    return []


def _caption_hints(body: Body) -> list[Hint]:
    """What the last row of units above each row says, where it says one thing."""
    hints, current = [], NO_HINT
    pending = sorted(body.captions.items())
    for row in body.rows:
        while pending and pending[0][0] < row:
            said = {label_hint(cell.text) for cell in pending.pop(0)[1] if is_unit(cell.text)}
            current = said.pop() if len(said) == 1 else NO_HINT
        hints.append(current)
    return hints


def _section_hint(headings: Sequence[str], values: Sequence[Value]) -> Hint:
    hint = NO_HINT
    for heading in headings:
        hint = _overlay(hint, label_hint(heading))
    if (hint.nature == "price" or hint.style) and any(abs(number) >= _LARGE for number in _numbers(values)):
        return Hint(hint.currency, hint.scale)
    return hint._replace(nature="") if hint.nature in ("money", "maybe ratio", "ratio") else hint


def _sums(totals: Totals) -> dict[int, int]:
    """The nearest total that each row is part of, or is."""
    below = {
        row: total
        for total, start in reversed(totals.starts.items())
        if start is not None
        for row in range(start, total + 1)
    }
    return below | {row: total for total, end in totals.parents.items() for row in range(total, end)}


def _is_amount(label: str) -> bool:
    return label_hint(label).nature == "money" and not is_a("team", label)


def _sum_natures(labels: Sequence[str], sums: Mapping[int, int], *, names_money: bool) -> dict[int, Hint]:
    """What each sum is of. "Total staff" counts people, unless its rows or the headers speak of money."""
    of_money = {total for row, total in sums.items() if _is_amount(labels[row])}
    natures = {}
    for total in set(sums.values()):
        hint = label_hint(labels[total])
        is_money = hint.nature == "money" or (total in of_money and hint.nature in ("", "maybe count"))
        is_known = hint.nature in ("count", "shares", "price") or (
            hint.nature == "maybe count" and not names_money
        )
        natures[total] = Hint(nature="money") if is_money else hint if is_known else NO_HINT
    return natures


def _own_hint(label: str, whole: Hint | None, *, is_name: bool) -> Hint:
    """What a row's label says. `whole` is the hint of the sum that the row is part of."""
    own = label_hint(label)
    if own.style or own.per or (own.currency and "(" in label) or own.scale is not None:
        return own
    if whole is not None:
        return own if own.nature == "shares" and whole == NO_HINT else whole
    return NO_HINT if (is_name and "(" not in label) or is_caption(label) else own


def _is_mixed_block(figures: Sequence[Column], cells: Sequence[Sequence[Hint]]) -> bool:
    """Whether this is a list of inputs, where only those that show a currency are sure to be money."""
    is_generic = len(figures) == 1 and (not figures[0].parts or is_a("value_header", figures[0].name))
    return is_generic and any(hint.currency for hint in cells[0]) and not figures[0].texts


def _unsigned_rows(outline: Outline, figures: Sequence[Column], cells: Sequence[Sequence[Hint]]) -> set[int]:
    """The rows of whole numbers with no currency sign, in a table that puts one on every amount.

    Where they are many, or part of a sum, a name must also say that they may be counts.
    """
    signed: dict[int, bool] = {}
    for column, hints in zip(figures, cells, strict=True):
        for row, value in enumerate(column.values):
            if isinstance(value, Decimal) and value and not hints[row].style:
                signed[row] = signed.get(row, False) or bool(hints[row].currency)
    if not any(all(signed.get(row + step) for step in range(4)) for row in signed):
        return set()  # accounts sign only their first rows and their totals
    bare = {row for row, is_signed in signed.items() if not is_signed}
    whole = {r for r in bare if all(n == int(n) for n in _numbers([column.values[r] for column in figures]))}
    sums, labels = _sums(outline.totals), outline.labels.texts
    of_money = {total for row, total in sums.items() if row in signed and row not in whole}

    def is_count(row: int) -> bool:
        if row not in sums and 2 * len(bare) < len(signed):
            return True
        name = labels[sums.get(row, row)]
        natures = {label_hint(text).nature for text in (name, *outline.sections.get(row, ()))}
        is_money = sums.get(row) in of_money or "money" in natures
        return not is_money and bool(natures & {"count", "maybe count"})

    return set(filter(is_count, whole))


def line_hints(
    outline: Outline, columns: Sequence[Column], figures: Sequence[Column], cells: Sequence[Sequence[Hint]]
) -> list[Hint]:
    """A hint for each row, or none if the rows say nothing of units."""
    labels = outline.labels
    stated = _stated_hints(columns, labels)
    is_by_period = any(column.period for column in figures)
    has_items = labels.shape == "statement" or (is_by_period and len(labels.texts) <= SHORT)
    if labels.column is None or not has_items:
        return stated
    sums, is_mixed = _sums(outline.totals), _is_mixed_block(figures, cells)
    names_measure = any(
        label_hint(c.name).nature == "money" and not has("value_header", c.name) for c in figures
    )
    is_name = names_measure or is_a("entity", columns[labels.column].name)
    unsigned = _unsigned_rows(outline, figures, cells)
    wholes = _sum_natures(labels.texts, sums, names_money=names_measure)
    of_money = {names for row, names in outline.sections.items() if _is_amount(labels.texts[row])}
    hints = []
    for row, (label, caption) in enumerate(zip(labels.texts, _caption_hints(outline.body), strict=True)):
        values = [column.values[row] for column in figures]
        own = _own_hint(label, wholes[sums[row]] if row in sums else None, is_name=is_name)
        section = _section_hint(outline.sections.get(row, ()), values)
        if section.nature == "maybe count" and outline.sections[row] in of_money:
            section = section._replace(nature="")
        elif section.nature in ("count", "maybe count") and own.nature == "money" and not _is_amount(label):
            own = NO_HINT
        hint = _weigh(_overlay(_overlay(caption, section), own), values, label)
        if hint.nature == "shares":
            hint = hint._replace(word="share")
        elif row in sums and row in unsigned and hint.nature in ("", "money") and not hint.currency:
            hint = hint if is_name else _NO_UNIT
        elif row not in sums and not is_name:
            is_bare = (is_mixed or row in unsigned) and hint == NO_HINT
            hint = _NO_UNIT if is_bare or _are_years(label, values) else hint
        if stated and stated[row] != NO_HINT:
            is_whole = stated[row].style or (stated[row].nature and hint.nature != "price")
            hint = stated[row] if is_whole else _overlay(stated[row], hint)
        hints.append(hint)
    return hints
