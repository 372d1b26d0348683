"""Excel's stored forms of numbers, dates and text, to and from cell values.

A file keeps a number as a binary double, of which Excel shows and trusts 15 digits. A date is a
number of days whose format makes it look like a date.
"""

from __future__ import annotations

import math
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from pot_engine.workbook.grid import CellError, CellValue

_NOT_A_DATE_CODE = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|am/pm|a/p', re.IGNORECASE)
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_MOST_KNOWN = 80_000
_LAST_SERIAL = 2_958_465
_MILLISECONDS_A_DAY = 86_400_000


def from_double(number: float) -> Decimal | CellError:
    if -1e15 < number < 1e15:
        return Decimal(f"{number or 0:.15g}")
    return Decimal(int(Decimal(f"{number:.15g}"))) if math.isfinite(number) else CellError("#NUM!")


def from_doubles(texts: list[str], known: dict[float, Decimal]) -> list[CellValue] | None:
    """`from_double` of each, with no call of Python for a cell. None if any is out of the ordinary.

    Amounts recur, and a `Decimal` is large, so cells share those in `known`. New ones are added to it.
    """
    numbers = list(map(float, texts))
    if not sum(map(abs, numbers)) < 1e15:
        return None
    if len(known) > _MOST_KNOWN:
        known.clear()
    new = set(numbers).difference(known)
    # Adding zero takes the sign off a negative zero.
    known.update(zip(new, map(Decimal, map("%.15g".__mod__, map((0.0).__add__, new))), strict=True))
    return list(map(known.__getitem__, numbers))


def is_date_format(number_format: str) -> bool:
    """Whether a format shows a day, month or year. Times and durations alone stay numbers."""
    codes = _NOT_A_DATE_CODE.sub("", number_format).split(";")[0].lower()
    if re.search(r"[#?\[]|(?<![.,0])0", codes):
        return False
    return "d" in codes or "y" in codes or ("m" in codes and "h" not in codes and "s" not in codes)


def from_serial(serial: float, date1904: bool) -> CellValue:
    """The date that a number of days stands for, or the number if it stands for none."""
    # Day 60 is 29 February 1900, which Excel counts although it never was.
    if not 1 <= serial < _LAST_SERIAL + 1 - 1462 * date1904 or (int(serial) == 60 and not date1904):
        return from_double(serial)
    start = datetime(1904, 1, 1) if date1904 else datetime(1899, 12, 31 if serial < 60 else 30)
    milliseconds = min(round(serial % 1 * _MILLISECONDS_A_DAY), _MILLISECONDS_A_DAY - 1)
    return from_moment(start + timedelta(days=int(serial), milliseconds=milliseconds))


def from_moment(moment: datetime) -> date:
    return moment.date() if moment.time() == time() else moment.replace(tzinfo=None)


def from_iso(text: str) -> CellValue:
    """A date cell as strict files store it. A time alone is a fraction of a day, as in Excel."""
    if ":" in text[:4]:
        since_midnight = datetime.combine(date.min, time.fromisoformat(text), None) - datetime.min
        return from_double(since_midnight / timedelta(days=1))
    return from_moment(datetime.fromisoformat(text))


def to_serial(day: date, date1904: bool) -> float | None:
    """A date as a number of days, or None if it lies before Excel's calendar."""
    moment = day.replace(tzinfo=None) if isinstance(day, datetime) else datetime.combine(day, time())
    start = datetime(1904, 1, 1) if date1904 else datetime(1899, 12, 30)
    serial = (moment - start) / timedelta(days=1)
    if serial < 61 and not date1904:
        serial -= 1
    return serial if serial >= 1 else None


def unescape(text: str) -> str:
    """Undo `_x000D_`, the spelling of characters that XML cannot hold."""
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def escape(text: str) -> str:
    """Text as it must stand inside an element."""
    text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
