"""Records as text, and cell values as they compare after a trip through a spreadsheet.

Stored text may come from a stranger's workbook, so `load` checks the type of every field.
"""

from __future__ import annotations

import hashlib
import json
from dataclasses import fields, is_dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from pot_engine.workbook.grid import CellError, CellValue
from pot_engine.workbook.values import to_serial

T = TypeVar("T")


class Malformed(Exception):
    """Stored text that is not what its format says."""


def dump(value: object) -> str:
    """JSON in plain ASCII, without `_x`, which spreadsheet files read as the start of an escape."""
    return json.dumps(value, default=_as_dict, separators=(",", ":")).replace("_x", "\\u005fx")


def load(kind: type[T], text: str) -> T:
    """Unknown keys are ignored, so that a later release can add some without a new version."""
    try:
        loaded: T = _typed(kind, json.loads(text))
    except (ValueError, TypeError, RecursionError) as error:
        raise Malformed(str(error)) from None
    return loaded


def digest(*parts: object) -> str:
    return hashlib.sha256(dump(parts).encode()).hexdigest()


def as_kept(value: CellValue) -> str:
    """What a spreadsheet keeps of a value: 15 digits, a date as its number, and text less its spacing."""
    if isinstance(value, date):
        serial = to_serial(value, False)
        value = value.isoformat() if serial is None else Decimal(serial)
    if isinstance(value, Decimal):
        return f"{float(value) or 0:.15g}"
    if isinstance(value, CellError):
        return value.code
    if isinstance(value, bool):
        return str(value).upper()
    text = "".join(filter(str.isprintable, "".join((value or "").split())))
    return text and f"'{text}"


def _as_dict(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _typed(kind: Any, data: Any) -> Any:
    origin, options = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        for option in options:
            try:
                return _typed(option, data)
            except TypeError:
                continue
    elif origin is tuple and type(data) is list:
        return tuple(_typed(options[0], item) for item in data)
    elif isinstance(kind, type) and is_dataclass(kind) and type(data) is dict:
        return kind(**{name: _typed(hint, data[name]) for name, hint in _hints(kind).items() if name in data})
    elif kind is str and type(data) is str:
        # Half of a surrogate pair is valid JSON, but cannot be printed or saved.
        return data if data.isascii() else data.encode("utf-8", "replace").decode()
    elif (origin is Literal and data in options) or (kind in (int, bool, NoneType) and type(data) is kind):
        return data
    raise TypeError(f"a {type(data).__name__} is out of place")
