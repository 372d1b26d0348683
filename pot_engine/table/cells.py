"""Type a column's cells: numbers, dates, text or booleans.

Every cell is typed, never a sample. A column of real numbers or of names is passed on as it is, and
typed text is read once for each different value.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from types import NoneType
from typing import cast

from pot_engine.runtime.data import Fault, Kind, Value
from pot_engine.runtime.unit import Unit
from pot_engine.table.dates import is_date, read_dates
from pot_engine.table.formats import read_format
from pot_engine.table.hints import NO_HINT, Hint
from pot_engine.table.numbers import decimal_mark, parse_number, shift
from pot_engine.table.region import show_number, text_kind
from pot_engine.table.vocabulary import has, is_a
from pot_engine.workbook.grid import CellError, CellValue, Style

_PLAIN = {
    ".": re.compile(r"(?:-?(?:[1-9][0-9]{0,2}(?:,[0-9]{3})++|[1-9][0-9]{0,30}+|0)(?:\.[0-9]++)?+\n|\n)*+"),
    ",": re.compile(r"(?:-?(?:[1-9][0-9]{0,2}(?:\.[0-9]{3})++|[1-9][0-9]{0,30}+|0)(?:,[0-9]++)?+\n|\n)*+"),
}
# Finds every line that could be a number, a date or a dash, and few others.
_NOT_A_NAME = re.compile(
    r"\n(?:[^A-Za-z\n]|[A-Z]{0,2}\$|(?:[A-Z]{3}|Rs\.?|kr|zł) ?[-(]?[0-9.,]+\)?(?:\n|(?<=[.,]\d\d))|[A-Za-z]{3,9}[.,]?[ -]\d\d?\D+\d|[A-Za-z]{3,9}, |(?i:nil|true|false)\n)"
)
_ERROR = re.compile(r"#(?:REF!|DIV/0!|N/A|VALUE!|NAME\?|NUM!|NULL!|SPILL!|CALC!)|#{3,}")
_EVIDENCE = 400


@dataclass(frozen=True)
class Cells:
    """A typed column. `hints` says for each row what its format or typed symbols show."""

    kind: Kind
    values: Sequence[Value]
    hints: Sequence[Hint] = ()
    texts: dict[int, str] = field(default_factory=dict)
    is_code: bool = False


def _fault(code: str) -> Fault:
    return Fault(f"holds {code}")


def _as_text(
    raw: Sequence[CellValue], styles: Sequence[Style], types: set[type], is_code: bool = False
) -> Cells:
    if types <= {str, NoneType}:
        joined = "\n".join(filter(None, cast("Sequence[str]", raw)))
        if not any(mark in f"\n{joined}\n" for mark in ("\n ", " \n", "\xa0", "\n#", "\t")) and "" not in raw:
            return Cells("text", cast("Sequence[Value]", raw), is_code=is_code)
    values: list[Value] = []
    for value, style in zip(raw, styles, strict=True):
        if isinstance(value, str):
            values.append(_fault(value) if _ERROR.fullmatch(value) else value.strip() or None)
        elif isinstance(value, Decimal) and is_code:
            values.append(show_number(value).zfill(read_format(style.number_format).width))
        else:
            values.append(_fault(value.code) if isinstance(value, CellError) else value)
    return Cells("text", values, is_code=is_code)


def _is_code(header: str, raw: Sequence[CellValue], styles: Sequence[Style], texts: Sequence[str]) -> bool:
    """Whether a column of digits identifies things, and so must never be added up."""
    joined = "\n" + "\n".join(texts) + "\n"
    if re.search(r"\n0\d+\n", joined) and not re.search(r"\d[.,]\d", joined):
        return True
    first = next((index for index, value in enumerate(raw) if isinstance(value, Decimal)), None)
    shown = read_format(styles[first or 0].number_format)
    if first is not None and shown.width > 2:
        return True
    named = is_a("identifier", header) and not has("count", header)
    if not (named or is_a("document", header)) or (first is not None and not shown.is_plain):
        return False
    written = [str(value) for value in raw if isinstance(value, Decimal)]
    written += [text for text in texts if text[:1].isdigit()]
    if named:
        return (
            not re.search(r"\d,\d|\.\d\d\n|^-", "\n".join(written) + "\n", re.M)
            or (not has("money", header)
            and not is_a("comment", header)
            and "account" not in header.lower())
        )
    return all(map(str.isdigit, written)) and len(set(map(len, written))) == 1 and len(written[0]) >= 3


@lru_cache(maxsize=256)
def _typed_hint(unit: Unit) -> Hint:
    word = "" if unit.currency or not unit.dimensions else unit.dimensions[0][0]
    return Hint(unit.currency, unit.scale or None, unit.style, word, nature="count" if word else "")


def _format_hints(styles: Sequence[Style]) -> tuple[list[Hint], bool]:
    """Each cell's hint, and whether any format puts a literal "%" after a number of percent."""
    if styles[0] is styles[-1] and styles.count(styles[0]) == len(styles):
        shown = read_format(styles[0].number_format)
        return [shown.hint] * len(styles), bool(shown.places)
    codes = [style.number_format for style in styles]
    formats = {code: read_format(code) for code in set(codes)}
    hints = {code: shown.hint for code, shown in formats.items()}
    return list(map(hints.__getitem__, codes)), any(shown.places for shown in formats.values())


def _plain_numbers(raw: Sequence[CellValue], mark: str) -> Cells | None:
    """A column of text with no symbols or brackets in it, such as most CSV files hold."""
    written = [value or "" for value in cast("Sequence[str | None]", raw)]
    joined = "\n".join(written) + "\n"
    if not _PLAIN[mark].fullmatch(joined):
        return None
    plain = joined.replace(",", "") if mark == "." else joined.replace(".", "").replace(",", ".")
    lines = plain.split("\n")[:-1]
    if len(lines) != len(raw):
        return None
    values = [Decimal(line) if line else None for line in lines]
    texts = (
        {row: text for row, text in enumerate(written) if text} if "" in written else dict(enumerate(written))
    )
    return Cells("number", values, [NO_HINT] * len(raw), texts)


def _as_numbers(raw: Sequence[CellValue], styles: Sequence[Style], types: set[type], mark: str) -> Cells:
    hints, rescaled = _format_hints(styles)
    if types <= {Decimal, NoneType} and not rescaled:
        return Cells("number", cast("Sequence[Value]", raw), hints)
    values, texts = cast("list[Value]", list(raw)), {}
    other_mark = "," if mark == "." else "."
    for row, value in enumerate(raw):
        if isinstance(value, str):
            if number := parse_number(value, mark):
                values[row], texts[row] = number.value, value
                typed = _typed_hint(number.unit)
                hints[row] = (
                    typed if typed != NO_HINT or hints[row].style or hints[row].shown_scale else hints[row]
                )
            elif parse_number(value, other_mark):
                values[row] = Fault(
                    f'holds the text "{value.strip()}", whose decimal mark differs from the rest of its column'
                )
            else:
                values[row] = _fault(value) if _ERROR.fullmatch(value) else value.strip() or None
        elif isinstance(value, CellError):
            values[row] = _fault(value.code)
        elif rescaled and isinstance(value, Decimal):
            values[row] = shift(value, read_format(styles[row].number_format).places)
    return Cells("number", values, hints, texts)


def _as_dates(raw: Sequence[CellValue], types: set[type], distinct: Sequence[str]) -> Cells:
    if types <= {date, datetime, NoneType}:
        return Cells("date", cast("Sequence[Value]", raw))
    dates = read_dates(distinct)
    read: dict[CellValue, Value] = {text: dates.get(text) or text.strip() or None for text in distinct}
    values = [_fault(value.code) if isinstance(value, CellError) else read.get(value, value) for value in raw]
    texts = {row: value for row, value in enumerate(raw) if isinstance(value, str) and value in dates}
    return Cells("date", values, texts=texts)


def _vote(raw: Sequence[CellValue], types: set[type], texts: Sequence[str]) -> Kind:
    """The kind of most cells. Dashes and "n/a" count only where there is nothing else."""
    votes: Counter[str] = Counter()
    if types - {str, NoneType}:
        names = {Decimal: "number", date: "date", datetime: "date", bool: "bool"}
        for kind, count in Counter(map(type, raw)).items():
            votes[names.get(kind, "")] += count
    needed = (len(texts) + votes.total()) // 2
    for text, count in Counter(texts).most_common():
        bare = text.strip()
        kind_of_text = text_kind(bare) if bare and not _ERROR.fullmatch(bare) else "gap"
        if kind_of_text == "text":
            votes["bool" if bare.lower() in ("true", "false") else "text"] += count
        else:
            votes[{"figure": "number", "year": "number", "gap": "gap"}.get(kind_of_text, "date")] += count
        if max(votes["text"] // 2, votes["number"], votes["date"]) > needed:
            break
    if votes["number"] and votes["number"] >= max(votes["text"] * 0.6, votes["date"]):
        return "number"
    ranked: tuple[Kind, ...] = ("date", "bool", "text")
    best = max(ranked, key=votes.__getitem__)
    return best if votes[best] else "number"


def column_mark(raw: Sequence[CellValue]) -> str:
    """The decimal mark that a column's text shows, or ""."""
    texts = (value for value in raw if isinstance(value, str) and ("," in value or "." in value))
    chunk: list[str] = []
    for text in texts:
        chunk.append(text)
        if len(chunk) == _EVIDENCE:
            if mark := decimal_mark(chunk):
                return mark
            chunk = []
    return decimal_mark(chunk)


def type_cells(
    raw: Sequence[CellValue], styles: Sequence[Style], header: str, table_mark: Callable[[], str]
) -> Cells:
    """Type one column. `table_mark` gives the decimal mark where the column's own text does not."""
    types = set(map(type, raw))
    if str not in types:
        texts: Sequence[str] = ()
    elif types == {str}:
        texts = cast("Sequence[str]", raw)
    else:
        texts = [value for value in raw if isinstance(value, str)]
    only_text = bool(texts) and types <= {str, NoneType}
    if only_text:
        joined = "\n" + "\n".join(texts) + "\n"
        if not _NOT_A_NAME.search(joined) and not all(is_a("placeholder", text) for text in texts):
            return _as_text(raw, styles, types)
    if (
        (texts or Decimal in types)
        and not (texts and is_date(texts[0]))
        and _is_code(header, raw, styles, texts)
    ):
        return _as_text(raw, styles, types, is_code=True)
    if only_text and text_kind(texts[0]) in ("figure", "year"):
        if plain := _plain_numbers(raw, column_mark(texts) or table_mark()):
            return plain
    kind = (
        "number"
        if types <= {Decimal, NoneType}
        else "date"
        if types <= {date, NoneType}
        else _vote(raw, types, texts)
    )
    if kind == "number":
        return _as_numbers(raw, styles, types, (column_mark(texts) or table_mark()) if texts else ".")
    if kind == "date":
        return _as_dates(raw, types, list(set(texts)))
    cells = _as_text(raw, styles, types)
    if kind == "bool":
        truth: dict[Value, Value] = {
            text: text.lower() == "true"
            for text in map(str.strip, set(texts))
            if text.lower() in ("true", "false")
        }
        return Cells("bool", [truth.get(value, value) for value in cells.values])
    return cells
