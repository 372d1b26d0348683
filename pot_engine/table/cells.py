"""Type a column's cells: numbers, dates, text or booleans.

A long column's kind is voted on by a sample, but every cell is typed. A column of real numbers or of
names is passed on as it is, and text is examined as one string, which is far quicker than cell by cell.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from itertools import compress, islice
from types import NoneType
from typing import cast

from pot_engine.runtime.data import Fault, Kind, Value
from pot_engine.runtime.unit import Unit
from pot_engine.table.dates import read_dates
from pot_engine.table.formats import read_format
from pot_engine.table.hints import NO_HINT, Hint, label_hint
from pot_engine.table.numbers import decimal_mark, parse_number, shift, show_number
from pot_engine.table.periods import find_periods
from pot_engine.table.region import text_kind
from pot_engine.table.vocabulary import has, is_a
from pot_engine.workbook.grid import CellError, CellValue, Style

_PLAIN = {
    mark: re.compile(
        rf"(?:(?:-?(?:[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})++|[0-9]++)(?:[{mark}][0-9]++)?+)?+\n)*+"
    )
    for mark, group in (".,", ",.")
}
_ERROR = re.compile(r"#(?:REF!|DIV/0!|N/A|VALUE!|NAME\?|NUM!|NULL!|SPILL!|CALC!)|#{3,}")
_UNTIDY = ("\n ", " \n", "\n\n", "\xa0", "\t", "\n#")
_COMPACT_DATE = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)")
_VOTERS = 600
_FULL_VOTE = 10
_KINDS: dict[object, Kind] = {
    **dict.fromkeys((Decimal, "figure", "year"), "number"),
    **dict.fromkeys((date, datetime, "date"), "date"),
    bool: "bool",
    "text": "text",
}


@dataclass(frozen=True)
class Cells:
    """A typed column. For numbers, `hints` has what each cell's format or typed symbols show."""

    kind: Kind
    values: Sequence[Value]
    hints: Sequence[Hint] = ()
    texts: dict[int, str] = field(default_factory=dict)
    is_code: bool = False


@dataclass(frozen=True)
class RawColumn:
    """A column's body as the grid gives it."""

    values: Sequence[CellValue]
    styles: Sequence[Style]

    @cached_property
    def types(self) -> set[type]:
        is_text = isinstance(self.values[0], str)  # names recur, and are quick to hash
        return set(map(type, self.distinct if is_text else self.values)) - {NoneType}

    @cached_property
    def distinct(self) -> set[CellValue]:
        return set(self.values)

    @cached_property
    def texts(self) -> Sequence[str]:
        if self.types == {str}:
            return cast(
                "Sequence[str]", list(filter(None, self.values)) if None in self.distinct else self.values
            )
        return [value for value in self.values if isinstance(value, str)] if str in self.types else ()

    @cached_property
    def lines(self) -> str:
        """The texts as one string to search, with a line break on both sides of each."""
        is_few = self.types == {str} and 2 * len(self.distinct) < len(self.values)
        return "\n".join(("", *(cast("set[str]", self.distinct - {None}) if is_few else self.texts), ""))

    @cached_property
    def mark(self) -> str:
        """The decimal mark that the column's text shows, or ""."""
        marked = (text for text in self.texts if "," in text or "." in text)
        while chunk := list(islice(marked, _VOTERS)):
            if mark := decimal_mark(chunk):
                return mark
        return ""


def _stray(value: CellValue) -> Value:
    """A cell that is taken as it is."""
    if isinstance(value, CellError):
        return Fault(f"holds {value.code}")
    if isinstance(value, str):
        return Fault(f"holds {value}") if _ERROR.fullmatch(value) else value.strip() or None
    return value


def _as_text(raw: RawColumn, *, is_code: bool = False) -> Cells:
    if raw.types == {str} and not any(mark in raw.lines for mark in _UNTIDY) and "" not in raw.distinct:
        return Cells("text", cast("Sequence[Value]", raw.values), is_code=is_code)
    as_code = cache(lambda value, code: show_number(value).zfill(read_format(code).width))
    values = (
        [
            as_code(value, style.number_format) if isinstance(value, Decimal) else _stray(value)
            for value, style in zip(raw.values, raw.styles, strict=True)
        ]
        if is_code
        else list(map(_stray, raw.values))
    )
    return Cells("text", values, is_code=is_code)


def _is_code(header: str, raw: RawColumn) -> bool:
    """Whether a column of digits identifies things, and so must never be added up."""
    if re.search(r"\n0\d+\n", raw.lines) and not re.search(r"\d[.,]\d", raw.lines):
        return True
    first = (
        next((row for row, value in enumerate(raw.values) if isinstance(value, Decimal)), None)
        if Decimal in raw.types
        else None
    )
    shown = read_format("General" if first is None else raw.styles[first].number_format)
    if shown.width > 2:
        return True
    is_named = is_a("identifier", header) and not has("count", header) and not find_periods(header)
    is_reference = header.lower() == "note"  # in accounts, it shares the format of the amounts beside it
    if not (is_named or is_a("document", header)) or not (shown.is_plain or is_reference):
        return False
    written = [
        show_number(v) if isinstance(v, Decimal) else v
        for v in raw.values[:_VOTERS]
        if isinstance(v, str | Decimal)
    ]
    numbers = [text for text in written if text_kind(text) in ("figure", "year")]
    if is_named:
        return all(re.fullmatch(r"\d+(?:[. ]\d+)*(?:, \d+)*", text) for text in numbers)
    return all(map(str.isdigit, numbers)) and len(set(map(len, numbers))) == 1 and len(numbers[0]) > 2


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


def _plain_numbers(raw: RawColumn, mark: str) -> Cells | None:
    """A column of text that is all digits and separators but for one currency sign, as in most CSV files."""
    first = parse_number(raw.texts[0], mark)
    currency = first.unit.currency if first else ""
    written = [value or "" for value in cast("Sequence[str | None]", raw.values)]
    joined = "\n".join(written) + "\n"
    if currency:
        if joined.count(currency) != len(raw.texts):
            return None
        joined = joined.replace(f" {currency}\n", "\n").replace(f"{currency} ", "").replace(currency, "")
    if "(" in joined:
        joined = re.sub(r"^\((.*)\)$", r"-\1", joined, flags=re.M)
    if joined.count("\n") != len(written) or not _PLAIN[mark].fullmatch(joined):
        return None
    plain = joined.replace(",", "") if mark == "." else joined.replace(".", "").replace(",", ".")
    values = [Decimal(line) if line else None for line in plain.splitlines()]
    texts = dict(compress(enumerate(written), written))
    return Cells("number", values, [Hint(currency)] * len(written), texts)


def _as_numbers(raw: RawColumn, mark: str) -> Cells:
    hints, is_rescaled = _format_hints(raw.styles)
    if raw.types <= {Decimal} and not is_rescaled:
        return Cells("number", cast("Sequence[Value]", raw.values), hints)
    if (
        raw.types == {str}
        and raw.texts
        and hints.count(NO_HINT) == len(hints)
        and (plain := _plain_numbers(raw, mark))
    ):
        return plain
    values, texts = cast("list[Value]", list(raw.values)), {}
    for row, value in enumerate(raw.values):
        if isinstance(value, Decimal):
            if is_rescaled and (places := read_format(raw.styles[row].number_format).places):
                values[row], texts[row] = shift(value, places), show_number(value)
        elif isinstance(value, str) and (number := parse_number(value, mark)):
            values[row], texts[row] = number.value, value
            typed = _typed_hint(number.unit)
            hints[row] = hints[row] if number.nil and typed == NO_HINT else typed
        elif isinstance(value, str) and parse_number(value, "," if mark == "." else "."):
            values[row] = Fault(
                f'holds the text "{value.strip()}", with another decimal mark than its column'
            )
        else:
            values[row] = _stray(value)
    return Cells("number", values, hints, texts)


def _as_dates(raw: RawColumn) -> Cells:
    if raw.types <= {date, datetime}:
        return Cells("date", cast("Sequence[Value]", raw.values))
    dates = read_dates(set(raw.texts))
    if raw.types == {str} and len(dates) == len(raw.distinct):
        return Cells("date", list(map(dates.__getitem__, raw.texts)), texts=dict(enumerate(raw.texts)))
    texts = {row: value for row, value in enumerate(raw.values) if isinstance(value, str) and value in dates}
    values = [dates[texts[row]] if row in texts else _stray(value) for row, value in enumerate(raw.values)]
    return Cells("date", values, texts=texts)


def _compact_dates(raw: RawColumn) -> Cells | None:
    """Dates written 20250131, as some ledgers export them."""
    texts = {row: str(value) for row, value in enumerate(raw.values) if value is not None}
    dashed = {text: _COMPACT_DATE.sub(r"\1-\2-\3", text) for text in set(texts.values()) if len(text) == 8}
    dates = read_dates(dashed.values())
    if not texts or not all(dashed.get(text) in dates for text in texts.values()):
        return None
    return Cells(
        "date", [dates[dashed[texts[r]]] if r in texts else None for r in range(len(raw.values))], texts=texts
    )


def _vote(raw: RawColumn) -> Kind:
    """The kind of most cells, from voters spread over the column.

    Dashes and "n/a" abstain, and "Total", which may stand in any column, counts for little.
    """
    if len(raw.types) == 1 and (kind := _KINDS.get(next(iter(raw.types)))):
        return kind
    voters = raw.texts if raw.types == {str} else [value for value in raw.values if value is not None]
    votes: Counter[Kind | None] = Counter()
    for value in voters[:: len(voters) // _VOTERS + 1]:
        if not isinstance(value, str):
            votes[_KINDS.get(type(value))] += _FULL_VOTE
        elif (text := value.strip()) and not _ERROR.fullmatch(text):
            kind = "bool" if text.lower() in ("true", "false") else _KINDS.get(text_kind(text))
            votes[kind] += 1 if kind == "text" and has("total", text) else _FULL_VOTE
    if votes["number"] and votes["number"] >= max(votes["text"] * 0.6, votes["date"]):
        return "number"
    ranked: tuple[Kind, ...] = ("date", "bool", "text")
    best = max(ranked, key=votes.__getitem__)
    return best if votes[best] else "number"


def type_cells(raw: RawColumn, header: str, table_mark: Callable[[], str]) -> Cells:
    """`table_mark` gives the decimal mark where the column's own text does not."""
    if not raw.types and not find_periods(header) and not label_hint(header).nature:
        return _as_text(raw)
    kind = _vote(raw)
    if kind == "date":
        return _as_dates(raw)
    if kind == "bool":
        truths = {
            text: text.strip().lower() == "true"
            for text in set(raw.texts)
            if text.strip().lower() in ("true", "false")
        }
        return Cells(
            "bool", [truths[v] if isinstance(v, str) and v in truths else _stray(v) for v in raw.values]
        )
    if kind == "text":
        return _as_text(raw, is_code=Decimal in raw.types and is_a("identifier", header))
    if (
        has("date_label", header)
        and _COMPACT_DATE.fullmatch(str(raw.values[0]))
        and (dates := _compact_dates(raw))
    ):
        return dates
    if raw.types and _is_code(header, raw):
        return _as_text(raw, is_code=True)
    return _as_numbers(raw, (raw.mark or table_mark()) if raw.texts else ".")
