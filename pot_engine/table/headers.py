"""Name each column from the header cells stacked above it, and find the period that it covers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from pot_engine.runtime.data import Period, column_letters, fold
from pot_engine.table.dates import read_dates
from pot_engine.table.hints import caption_hint, is_caption
from pot_engine.table.layout import Layout
from pot_engine.table.lookalikes import without_lookalikes
from pot_engine.table.periods import find_periods, join_periods, parse_period
from pot_engine.table.region import Cell, Region
from pot_engine.table.spans import find_spans
from pot_engine.table.vocabulary import clean_label, has, is_a

_BRACKETS = re.compile(r"\s*[(\[][^()]*[)\]]")
# Beside a year to date, this is the month to date.
_OWN_MONTH = re.compile(
    r"(?:current |this )?month (?:act|bud|var|forecast|plan|target|prior year|last year|[lp]y\b)", re.I
)

Parts = dict[int, tuple[str, ...]]


@dataclass(frozen=True)
class Header:
    name: str
    parts: tuple[str, ...]
    period: Period | None


@dataclass(frozen=True)
class Headers:
    """`captions` are the header cells that speak of the whole table, with their rows."""

    by_column: dict[int, Header]
    captions: tuple[tuple[int, Cell], ...]


def _row_cells(region: Region, row: int) -> list[Cell]:
    """A header row's cells, with column numbers spelt out and without words that name nothing."""
    cells = region.row(row)
    if region.is_counter(row) and cells[0].kind == "text":
        word = cells[0].text.rstrip(" #:")
        return [c._replace(text=f"{word} {c.text}") if c.kind == "figure" else c for c in cells[1:]]
    return [cell for cell in cells if not is_a("header_furniture", cell.text)]


def _describes_table(text: str) -> bool:
    """Whether the cell above the labels describes the figures, as "($ in millions)" does."""
    if is_caption(text) or is_a("corner", text) or find_periods(text):
        return True
    if len(text) > 60 or _BRACKETS.fullmatch(text):
        return True
    return any(map(is_caption, re.findall(r"\([^()]*\)|(?:\S*\$ )?\b[iI]n\b.*", text)))


def _mentions_unit(text: str) -> bool:
    """Whether the cell above the labels gives a scale among other words, as "£m, nominal" does."""
    hint = caption_hint(text)
    return bool(hint.currency and hint.scale) and not _describes_table(text) and not has("band", text)


def _names_labels(caption: str) -> bool:
    """Whether a caption is a header as well, as "Department ($000)" is."""
    if _mentions_unit(caption):
        return True
    name = _BRACKETS.sub("", caption)
    return name != caption and 0 < len(name.split()) <= 2 and not (is_caption(name) or find_periods(name))


def _captions(region: Region, layout: Layout, row: int, last: int) -> list[Cell]:
    """The cells of a header row that belong to no one column."""
    cells = _row_cells(region, row)
    inner = [cell for cell in cells if cell.column > layout.left]
    corner = [cell for cell in cells if cell.column <= layout.left and layout.has_stub]
    found = [cell for cell in corner if _describes_table(cell.text) or _mentions_unit(cell.text)]
    found = found if inner or len(layout.headers) > 1 else []
    if inner and all(cell.is_time for cell in inner):  # "Week ending" names the row, not the labels
        found += [cell for cell in corner if has("counter", cell.text) and cell not in found]
    if len(inner) == 1 and len(layout.headers) > 1 and is_caption(inner[0].text):
        merge = region.merges.get((row, inner[0].column))
        if not merge or merge.right >= last:
            found += inner
    return found


def _stack_row(
    region: Region, layout: Layout, row: int, cells: Sequence[Cell], parts: Parts, filled: set[int]
) -> None:
    """Put a row's cells on top of the `parts` of the columns that each covers."""
    below = {
        column: tuple(map(fold, texts)) for column, texts in parts.items() if texts and column > layout.left
    }
    merges = {
        cell.column: region.merges.get((row, cell.column)) for cell in cells if cell.column > layout.left
    }
    has_merges = any(merge and merge.right > merge.left for merge in merges.values())
    spans: list[tuple[Cell, Sequence[int]]] = []
    loose: list[Cell] = []
    for cell in cells:
        merge, beside = merges.get(cell.column), cell.column + 1
        if merge and (
            span := [c for c in parts if cell.column <= c <= merge.right and (c in filled or c in below)]
        ):
            spans.append((cell, span))
            continue
        is_over_spacer = cell.column not in filled and cell.column not in below
        if is_over_spacer and beside in filled and not region.cell(row, beside):
            cell = cell._replace(column=beside)
        if cell.column in below and not has_merges:
            loose.append(cell)
        else:
            spans.append((cell, [cell.column]))
    if loose:
        first = min([loose[0].column, *(column for column in layout.figure_columns if column > layout.left)])
        taken = {column for _, span in spans for column in span}
        open_columns = {c: texts for c, texts in below.items() if c >= first and c not in taken}
        spans += zip(
            loose, find_spans(loose, open_columns | {c.column: below[c.column] for c in loose}), strict=True
        )
    for cell, covered in spans:
        for column in covered:
            parts[column] = (cell.text, *parts[column])


def _short_name(parts: Sequence[str]) -> str:
    """A name without its notes on currency and scale, which the column's unit carries."""

    def kept(brackets: re.Match[str]) -> str:
        is_unit = is_caption(brackets[0]) and brackets[0].strip() in without_lookalikes(brackets.string)
        return "" if is_unit or is_a("header_furniture", brackets[0].strip()) else brackets[0]

    words = [_BRACKETS.sub(kept, part) for part in parts]
    return _full_name([word for word in words if word and not is_caption(word)] or parts)


def _full_name(parts: Sequence[str]) -> str:
    return " ".join(dict.fromkeys(map(clean_label, parts)))


def _names(parts: Parts) -> dict[int, str]:
    names = {
        column: _short_name(texts) or f"Column {column_letters(column)}" for column, texts in parts.items()
    }
    counts = Counter(map(fold, names.values()))
    names |= {c: _full_name(parts[c]) for c, name in names.items() if counts[fold(name)] > 1 and parts[c]}
    while repeated := {name for name, count in Counter(map(fold, names.values())).items() if count > 1}:
        names |= {
            c: f"{name} (column {column_letters(c)})" for c, name in names.items() if fold(name) in repeated
        }
    return names


def _period(parts: Sequence[str], dates: Mapping[str, object]) -> Period | None:
    """`dates` holds the typed dates of the header rows, read in the order that they all share."""
    text = " ".join(
        day.isoformat() if isinstance(day := dates.get(part), date) else clean_label(part) for part in parts
    )
    if any(part.lstrip().startswith("%") for part in parts[1:]):
        text = text.replace(" %", " (%")  # "2019" over "%" is a year, and no percentage
    found = [mention.period for mention in find_periods(text)]
    joined = found[0] if found else None
    for period in found[1:]:
        joined = joined and join_periods(joined, period)
    if joined or not found:
        return joined
    whole, *months = found
    if whole.year and (whole.quarter or whole.half) and all(p.month and not p.day for p in months):
        return whole  # "Jul-Sep 24" only spells out "Q1 FY25"
    last = parse_period(parts[-1])
    return last if last and last.year and last.month else parse_period(text)  # "Dec-23" under "FY2024"


def _shared_year(texts: Sequence[str], periods: Sequence[Period]) -> Period | None:
    """The year of the columns that give none: the other columns' or else the titles', if just one."""
    found = [period for period in periods if period.year]
    titled = [
        mention.period
        for text in texts
        if not has("page_furniture", text)
        for mention in find_periods(text)
        if mention.period.year
    ]
    # Beside the title's own day, a column of the same day in an earlier year is the comparative.
    is_comparative = len(found) == 1 and any(
        day.day and day.month == found[0].month and day.year == (found[0].year or 0) + 1 for day in titled
    )
    if is_comparative or not any(period.month or period.quarter for period in found):
        found = titled
    if len({period.year for period in found}) != 1:
        return None
    ends_early = any(period.months == 12 and period.month not in (None, 12) for period in found)
    return Period(found[0].year, fiscal=ends_early or any(period.fiscal for period in found))


def _complete(
    periods: dict[int, Period], names: dict[int, str], corner: Sequence[str], titles: Sequence[str]
) -> None:
    """Fill in what the columns leave to the corner cell ("Year ended June 30,") and to the title."""
    if any(period.day and not period.year for period in periods.values()):
        for column, period in periods.items():
            if period.year and not period.day and re.search(r"[a-z] \d\d$", names[column]):
                periods[column] = Period(month=period.month, day=period.year % 100)  # "Jan 20" after "Jan 13"
    if any(period.day and not period.months for period in periods.values()):
        for column, period in periods.items():
            if period.day and re.search(r"(?i)(?:year|quarter|month)[ -]end\b", names[column]):
                periods[column] = replace(
                    period, months=None
                )  # "Prior year end 31 Dec" is a day like the rest
    shared = [mention.period for text in corner for mention in find_periods(text)]
    year = _shared_year([*corner, *titles], list(periods.values()))
    months = [period.month for period in periods.values() if period.month and not period.year]
    if year and not year.fiscal and any(first > second for first, second in pairwise(dict.fromkeys(months))):
        year = None  # the months run into a second calendar year
    for column, period in periods.items():
        if len(shared) == 1 and not shared[0].year and period.year and not (period.quarter or period.half):
            period = join_periods(period, shared[0]) or period
        if year and not period.year and not has("other_year", names[column]):
            period = replace(period, year=year.year, fiscal=period.fiscal or year.fiscal)
        periods[column] = period


def read_headers(region: Region, layout: Layout, filled: Sequence[int], titles: Sequence[str]) -> Headers:
    """The headers of the `filled` columns, and of the empty ones that have a header of their own."""
    parts: Parts = dict.fromkeys(region.columns, ())
    captions: list[tuple[int, Cell]] = []
    for row in reversed(layout.headers):
        general = _captions(region, layout, row, filled[-1])
        captions += [(row, cell) for cell in general]
        _stack_row(
            region,
            layout,
            row,
            [c for c in _row_cells(region, row) if c not in general or _names_labels(c.text)],
            parts,
            set(filled),
        )
    parts = {column: texts for column, texts in parts.items() if texts or column in filled}
    names = _names(parts)
    dates = read_dates(cell.text for row in layout.headers for cell in region.row(row) if cell.kind == "date")
    periods = {column: period for column, texts in parts.items() if (period := _period(texts, dates))}
    if any(period.to_date for period in periods.values()):
        months = (
            column for column, name in names.items() if column not in periods and _OWN_MONTH.match(name)
        )
        periods |= dict.fromkeys(months, Period(months=1, to_date=True))
    _complete(periods, names, [cell.text for _, cell in captions], titles)
    by_column = {column: Header(names[column], parts[column], periods.get(column)) for column in parts}
    return Headers(by_column, tuple(sorted(captions)))
