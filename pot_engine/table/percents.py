"""Percentages that do not say so themselves: the 18 under a "%" header, the 2 below a typed "9%"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from pot_engine.runtime.data import Column
from pot_engine.table.hints import Hint
from pot_engine.table.numbers import shift
from pot_engine.table.region import address
from pot_engine.table.vocabulary import has

_PLACES = {"percent": -2, "points": -2, "bps": -4}


def _implied(
    columns: Sequence[Column], shown: Sequence[Sequence[Hint]], labels: Sequence[str], lines: Sequence[Hint]
) -> dict[int, range]:
    """Filings type "%" only on a column's first and last rows. Gives the rows that it stands for."""
    implied = {}
    for position, (column, hints) in enumerate(zip(columns, shown, strict=True)):
        rows = [
            row
            for row in column.texts
            if isinstance(column.values[row], Decimal) and any(map(str.isdigit, column.texts[row]))
        ]
        marked = [row for row in rows if hints[row].style == "percent"]
        if not marked or len(marked) == len(rows) or marked[0] != rows[0]:
            continue
        beside_amounts = any(
            isinstance(other.values[marked[0]], Decimal) and not others[marked[0]].style
            for other, others in zip(columns, shown, strict=True)
        )
        end = next((row for row in rows if hints[row].currency), len(hints))
        marked = [row for row in marked if row < end]
        plain = [
            abs(value)
            for row in rows
            if row < marked[-1] and not hints[row].style and isinstance(value := column.values[row], Decimal)
        ]
        is_closed = (
            has("total", labels[marked[-1]])
            or "effective" in labels[marked[-1]].lower()
            or not labels[marked[-1]]
        )
        if beside_amounts and end == len(hints):
            implied[position] = range(len(hints))
        elif plain and max(plain) < 1000 and is_closed:
            implied[position] = range(marked[-1])
    return implied


def _are_fractions(values: Sequence[Decimal], typed: bool, label: str) -> bool | None:
    """Whether numbers under a "%" heading are fractions already. None if they could be either."""
    if typed or any(abs(value) > 1 for value in values) or not any(values):
        return False
    return None


def settle_percents(
    columns: Sequence[Column],
    shown: Sequence[Sequence[Hint]],
    headers: Sequence[Hint],
    lines: Sequence[Hint],
    labels: Sequence[str],
    sheet_rows: Sequence[int],
) -> tuple[list[Column], list[Sequence[Hint]], list[str]]:
    """Turn those numbers into fractions, and mark them. `lines` has each row's hint, or is empty."""
    implied = _implied(columns, shown, labels, lines) if lines else {}
    groups: dict[tuple[str, int], list[tuple[int, int]]] = {}
    styles: dict[tuple[str, int], str] = {}
    for position, (column, header) in enumerate(zip(columns, headers, strict=True)):
        if header.style and shown[position].count(Hint(style=header.style)) < len(column.values):
            styles["column", position] = header.style
            groups["column", position] = [(position, row) for row in range(len(column.values))]
        elif position in implied:
            styles["column", position] = "percent"
            groups["column", position] = [
                (position, row) for row in implied[position] if lines[row].nature != "count"
            ]
        if (
            not header.style
            and header.nature not in ("count", "shares")
            and not (header.currency and header.nature)
        ):
            for row in (
                row for row, line in enumerate(lines) if line.style and row not in implied.get(position, ())
            ):
                styles["row", row] = lines[row].style
                groups.setdefault(("row", row), []).append((position, row))
    values, hints, remarks = [c.values for c in columns], list(shown), []
    for position in {position for cells in groups.values() for position, _ in cells}:
        values[position], hints[position] = list(values[position]), list(hints[position])
    for key, cells in groups.items():
        style = styles[key]
        plain = {
            (p, r): v
            for p, r in cells
            if isinstance(v := values[p][r], Decimal) and not hints[p][r].style and not hints[p][r].currency
        }
        if not plain:
            continue
        siblings = [(p, r) for p, r in cells if hints[p][r].style]
        is_typed = any(r in columns[p].texts for p, r in siblings)
        largest = max(map(abs, plain.values()))
        is_small = 0 < largest <= 1 and style != "bps" and not is_typed
        if (siblings and not is_typed and largest > 1) or (
            largest >= 1000 and style != "bps" and not is_typed
        ):
            continue
        title = columns[key[1]].name if key[0] == "column" else labels[key[1]]
        is_long = any(len(v.normalize().as_tuple().digits) - v.adjusted() > 3 for v in plain.values())
        are_fractions = is_small and (
            bool(siblings) or is_long or not (title.endswith("(%)") or "%" not in title)
        )
        if is_small and not siblings and not is_long:
            position, row = next(cell for cell, value in plain.items() if value)
            value = plain[position, row]
            read = shift(value, 2) if are_fractions else value
            remarks.append(
                f"{address(sheet_rows[row], columns[position].sheet_column)} ({title}) holds {value:f} with no percent format; it and its neighbours are read as {read:f}%.".replace(
                    "it and its neighbours are", "it is"
                )
            )
        for (position, row), value in plain.items():
            values[position][row] = value if are_fractions else shift(value, _PLACES[style])  # type: ignore[index]
            hints[position][row] = Hint(style=style)  # type: ignore[index]
    settled = []
    for column, new in zip(columns, values, strict=True):
        if new is not column.values:
            moved = {
                row: f"{old:f}"
                for row, old in enumerate(column.values)
                if isinstance(old, Decimal) and new[row] != old
            }
            column = replace(column, values=new, texts=moved | dict(column.texts))
        settled.append(column)
    return settled, hints, remarks[:2]
