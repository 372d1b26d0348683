"""Dates that lost their format, and show as the day numbers that Excel stores.

They are not read as dates: nothing says whether the count starts in 1900 or in 1904.
"""

from __future__ import annotations

from decimal import Decimal

from pot_engine.runtime.data import Column
from pot_engine.table.numbers import show_number
from pot_engine.table.vocabulary import is_a

# From 1954 to 2099.
_FIRST, _LAST = 20_000, 73_050
_SAMPLE = 40


def serial_problem(column: Column) -> str:
    """What to tell the reader about a column of such numbers, or "" for any other column."""
    if column.kind != "number" or not is_a("date_header", column.name.replace("_", " ")):
        return ""
    numbers = [value for value in column.values[:_SAMPLE] if isinstance(value, Decimal) and value]
    if not numbers or not all(_FIRST <= number <= _LAST for number in numbers):
        return ""
    return (
        f"'{column.name}' holds serial numbers such as {show_number(numbers[0])}, not dates. "
        "Format that column as dates, and save the file again."
    )
