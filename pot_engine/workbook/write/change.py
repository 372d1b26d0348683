"""A change to one cell, and its XML."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum

from pot_engine.workbook.formula import StoredFormula
from pot_engine.workbook.grid import CellError, CellValue, Style
from pot_engine.workbook.markup import element
from pot_engine.workbook.reference import format_area
from pot_engine.workbook.values import escape, to_serial

# Excel calls a file corrupt if an error cell holds anything else.
_ERROR_CODES = {"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A"}


class Keep(Enum):
    AS_IT_IS = 0


KEEP = Keep.AS_IT_IS


@dataclass(frozen=True, slots=True)
class Look:
    """What to change in a cell's look. `fill` is a colour as RRGGBB."""

    style: Style | None = None
    wrap: bool = False
    top: bool = False
    fill: str | None = None


UNCHANGED = Look()


@dataclass(frozen=True, slots=True)
class Change:
    value: CellValue | Keep
    formula: StoredFormula | Keep | None = None
    look: Look = UNCHANGED


def value_xml(value: CellValue, prefix: str, *, computed: bool, date1904: bool) -> tuple[str | None, str]:
    """A cell's type and the element that holds its value. `computed` marks a formula's result."""
    if isinstance(value, date):
        serial = to_serial(value, date1904)
        value = value.isoformat() if serial is None else Decimal(serial)
    if value is None:
        return None, ""
    if isinstance(value, str) and not computed:
        # An inline string is text whatever it starts with, and leaves the shared strings alone.
        return "inlineStr", element(
            f"{prefix}is", {}, element(f"{prefix}t", {"xml:space": "preserve"}, escape(value))
        )
    if isinstance(value, str):
        cell_type, text = "str", escape(value)
    elif isinstance(value, bool):
        cell_type, text = "b", str(int(value))
    elif isinstance(value, CellError):
        cell_type, text = "e", value.code if value.code in _ERROR_CODES else "#N/A"
    else:
        cell_type, text = None, repr(float(value) or 0.0).removesuffix(".0")
    return cell_type, f"<{prefix}v>{text}</{prefix}v>"


def formula_xml(formula: StoredFormula | None, prefix: str) -> str:
    if formula is None:
        return ""
    array = {"t": "array", "ref": format_area(formula.area)} if formula.area else {}
    return element(f"{prefix}f", array, escape(formula.text))
