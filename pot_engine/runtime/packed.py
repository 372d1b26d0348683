"""A column's values as one line of JSON, which the sandbox unpacks only as far as a program reads.

Every run starts in a fresh instance, so on a long ledger unpacking would cost more than computing.
Values that repeat, as categories and dates do, are listed once, with a code for each row. Any others
are joined into one string, and a sum over a few rows makes numbers of those rows alone.
"""

from __future__ import annotations

import json
import struct
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeVar

from pot_engine.runtime.data import Column, Fault, Kind, Value

T = TypeVar("T")

# For each kind of column: the type of its usual values, and how they are read back from text.
_KINDS: dict[Kind, tuple[type, Callable[[str], Value]]] = {
    "number": (Decimal, Decimal),
    "text": (str, str),
    "date": (date, date.fromisoformat),
    "bool": (bool, "True".__eq__),
}
_SEPARATOR = "|"
_MOST_CODES = 2**16
_ROWS_A_CODE = 8


def encode_value(value: Value | int) -> str | bool | None:
    """A boolean or blank as itself, and anything else as text behind a letter for its type."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return "t" + value
    if isinstance(value, date):
        return f"d{value.date() if isinstance(value, datetime) else value}"
    return "f" + value.why if isinstance(value, Fault) else f"n{value}"


def decode_value(data: str | bool | None) -> Value:
    if not isinstance(data, str):
        return data
    readers: dict[str, Callable[[str], Value]] = {"t": str, "d": date.fromisoformat, "f": Fault, "n": Decimal}
    return readers[data[0]](data[1:])


def pack(column: Column) -> str:
    values, types = column.values, set(map(type, column.values))
    if datetime in types:
        values = [value.date() if isinstance(value, datetime) else value for value in values]
    # 1, 1.00 and True are equal yet read differently, so a column with numbers goes by identity.
    # A file's reader gives one object for a number that repeats.
    keys: Sequence[object] = list(map(id, values)) if Decimal in types else values
    listed = dict(zip(keys, values, strict=True))
    if len(listed) <= min(_MOST_CODES, len(values) // _ROWS_A_CODE):
        numbers = {key: number for number, key in enumerate(listed)}
        codes = struct.pack(_layout(len(values), len(listed)), *map(numbers.__getitem__, keys))
        return json.dumps({"listed": list(map(encode_value, listed.values())), "codes": codes.hex()})
    usual = _KINDS[column.kind][0]
    texts = [
        text if type(value) is usual and _SEPARATOR not in (text := str(value)) else "" for value in values
    ]
    strays = [
        [row, encode_value(values[row])]
        for row, text in enumerate(texts)
        if not text and values[row] is not None
    ]
    return json.dumps({"joined": _SEPARATOR.join(texts), "strays": strays})


def _layout(rows: int, codes: int) -> str:
    return f"<{rows}{'B' if codes <= 256 else 'H'}"


class Packed(Sequence[Value]):
    """The values in a line that `pack` wrote. Reading one by its index unpacks them all."""

    def __init__(self, line: Callable[[], str], kind: Kind, length: int) -> None:
        self._line, self._read, self._length = line, _KINDS[kind][1], length
        self._unpacked: list[Value] | None = None

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, row: Any) -> Any:
        return (self._unpacked or self._whole())[row]

    def __iter__(self) -> Iterator[Value]:
        return iter(self._whole())

    def take(self, rows: Sequence[int]) -> list[Value]:
        if self._unpacked is None and 2 * len(rows) < self._length:
            return self._unpack(rows)
        return _at(self._whole(), rows)

    def _whole(self) -> list[Value]:
        if self._unpacked is None:
            self._unpacked = self._unpack(range(self._length))
        return self._unpacked

    def _unpack(self, rows: Sequence[int]) -> list[Value]:
        if self.listed is not None:
            return list(map(self.listed.__getitem__, _at(self.codes, rows)))
        read = self._read
        values = [read(text) if text else None for text in _at(self._texts, rows)]
        return list(map(self._strays.get, rows, values)) if self._strays else values

    @cached_property
    def listed(self) -> list[Value] | None:
        """The values that `codes` stand for, in order of first appearance. None if there are no codes."""
        return list(map(decode_value, self._data["listed"])) if "listed" in self._data else None

    @cached_property
    def codes(self) -> Sequence[int]:
        codes = bytes.fromhex(self._data["codes"])
        return codes if len(codes) == self._length else struct.unpack(f"<{self._length}H", codes)

    @cached_property
    def _data(self) -> Any:
        return json.loads(self._line())

    @cached_property
    def _texts(self) -> Any:
        return self._data.pop("joined").split(_SEPARATOR)

    @cached_property
    def _strays(self) -> dict[int, Value]:
        return {row: decode_value(stray) for row, stray in self._data["strays"]}


def _at(items: Sequence[T], rows: Sequence[int]) -> list[T]:
    if isinstance(rows, range) and rows.step == 1:
        return list(items[rows.start : rows.stop])
    return [items[row] for row in rows]


def take(values: Sequence[Value], rows: Sequence[int]) -> list[Value]:
    """The values of some rows, whether their column is packed or not."""
    return values.take(rows) if isinstance(values, Packed) else _at(values, rows)


def coded(values: Sequence[Value]) -> tuple[Sequence[Value], Sequence[int]] | None:
    """The listed values and each row's code, if the column has them."""
    if isinstance(values, Packed) and values.listed is not None:
        return values.listed, values.codes
    return None
