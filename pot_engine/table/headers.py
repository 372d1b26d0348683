"""Name each column from the header cells stacked above it, and find the period that it covers.

A header may span several columns. A merge says which. In a CSV file the merge is lost, and the text
stands over the first column of its span or over the middle one, so the span is read from the row below.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import reduce
from itertools import pairwise

from pot_engine.runtime.data import Period, column_letters, fold
from pot_engine.table.dates import read_dates
from pot_engine.table.hints import is_caption, is_unit
from pot_engine.table.layout import Layout, is_counter
from pot_engine.table.periods import find_periods, join_periods, parse_period
from pot_engine.table.region import Cell, Region
from pot_engine.table.vocabulary import clean_label, has, is_a


@dataclass(frozen=True)
class Header:
    name: str
    parts: tuple[str, ...] = ()
    period: Period | None = None


@dataclass(frozen=True)
class Headers:
    """`captions` are the header cells that speak of the whole table, by their row."""

    by_column: dict[int, Header]
    captions: tuple[tuple[int, Cell], ...]


def _family(text: str) -> str:
    if parse_period(text):
        return "period"
    return "bucket" if re.search(r"\d", text) and not find_periods(text) else "name"


def _repeats(columns: Sequence[int], below: dict[int, str]) -> list[list[int]]:
    """Split columns wherever a header comes round again: Budget, Actual | Budget, Actual."""
    groups: list[list[int]] = [[]]
    for column in columns:
        if any(below[column] == below[other] for other in groups[-1]):
            groups.append([])
        groups[-1].append(column)
    return groups


def _lone_span(cell: Cell, columns: Sequence[int], below: dict[int, str]) -> list[int]:
    """The columns under the only text in a header row."""
    family, is_period = _family(below[cell.column]), bool(find_periods(cell.text))
    if family == "name":
        group = next(group for group in _repeats(columns, below) if cell.column in group)
        if is_period or len(group) < len(columns):
            return group
        return (
            [c for c in columns if c >= cell.column]
            if cell.column == columns[0] or len(columns) > 3
            else [cell.column]
        )
    span = [cell.column]
    for side in (reversed([c for c in columns if c < cell.column]), [c for c in columns if c > cell.column]):
        for column in side:
            is_change = column > cell.column and not is_period and has("comparison", below[column])
            if (_family(below[column]) != family and not is_change) or below[column] in map(below.get, span):
                break
            span.append(column)
    return span


def _spans(cells: Sequence[Cell], columns: Sequence[int], below: dict[int, str]) -> list[list[int]]:
    """The columns under each cell of a header row that has no merges."""
    if len(cells) == 1:
        return [_lone_span(cells[0], columns, below)]
    starts = [cell.column for cell in cells]
    if starts[0] != columns[0]:
        # Centred headers: the columns that recur, or an even split, if that puts one header in each.
        counts = Counter(below[column] for column in columns)
        recurring = [column for column in columns if counts[below[column]] > 1]
        size = max(len(columns) // len(cells), 1)
        even = [list(columns[start : start + size]) for start in range(0, len(columns), size)]
        for groups in (_repeats(recurring, below), _repeats(columns, below), even):
            if len(groups) == len(cells) and all(
                start in group for start, group in zip(starts, groups, strict=True)
            ):
                return groups
    groups = [[c for c in columns if start <= c < end] for start, end in pairwise([*starts, columns[-1] + 1])]
    earlier = [below[column] for column in groups[-2]]
    if [below[column] for column in groups[-1][: len(earlier)]] == earlier:
        groups[-1] = groups[-1][: len(earlier)]  # a closing "Total" is not part of the last group
    elif len(earlier) == 1 and all(len(group) == 1 for group in groups[:-1]):
        groups[-1] = groups[-1][:1]  # headers wrapped over two rows
    return groups


def _row_cells(region: Region, row: int, left: int) -> list[Cell]:
    """A header row's cells, with column numbers and typed dates spelt out."""
    cells = region.row(row)
    if is_counter(cells) and is_a("counter", word := cells[0].text.rstrip(" #")):
        return [
            cell._replace(text=f"{word} {cell.text}") if cell.kind == "figure" else cell for cell in cells[1:]
        ]
    dates = (
        read_dates(cell.text for cell in cells if cell.kind == "date" and not parse_period(cell.text))
        if any(cell.kind == "date" for cell in cells)
        else {}
    )
    if dates:
        dates = {text: day for text, day in read_dates(cell.text for cell in cells).items() if text in dates}
    return [
        cell._replace(text=day.isoformat()) if isinstance(day := dates.get(cell.text), date) else cell
        for cell in cells
        if not (is_a("pivot_furniture", cell.text) and len(cells) <= 2 and cell.column > left)
        and not is_a("assurance", cell.text)
    ]


def _stack(
    region: Region, layout: Layout, filled: Sequence[int]
) -> tuple[dict[int, list[str]], list[tuple[int, Cell]]]:
    """The header texts over each column, top first, and the captions among them."""
    parts: dict[int, list[str]] = {column: [] for column in region.columns}
    captions: list[tuple[int, Cell]] = []
    for row in reversed(layout.headers):
        cells = _row_cells(region, row, layout.left)
        inner = [cell for cell in cells if cell.column > layout.left]
        merged = any(
            (merge := region.merges.get((row, cell.column))) and merge.right > merge.left for cell in inner
        )
        below = {
            c: fold(" ".join(p for p in texts if not is_unit(p)) or " ".join(texts))
            for c, texts in parts.items()
            if texts and c > layout.left
        }
        loose: list[Cell] = []
        for cell in cells:
            merge = region.merges.get((row, cell.column))
            span = [c for c in filled if cell.column <= c <= merge.right] if merge else []
            is_corner = cell.column <= layout.left and cell.column not in layout.figure_columns
            is_alone = len(inner) == 1 and len(layout.headers) > 1 and (not span or span[-1] == filled[-1])
            if (is_corner and _is_corner_caption(cell.text)) or (is_caption(cell.text) and is_alone and not is_corner and (len(cell.text) > 5 or below)):
                captions.append((row, cell))
            elif span and not is_corner:
                for column in span:
                    parts[column].insert(0, cell.text)
            elif (
                cell.column not in filled
                and (after := cell.column + 1) in filled
                and not region.cell(row, after)
            ):
                (
                    loose.append(cell._replace(column=after))
                    if after in below
                    else parts[after].insert(0, cell.text)
                )
            elif cell.column in below and not merged:
                loose.append(cell)
            else:
                parts[cell.column].insert(0, cell.text)
        if loose:
            own = {cell.column for cell in cells} - {cell.column for cell in loose}
            first = min(
                loose[0].column, *(c for c in layout.figure_columns if c > layout.left), loose[0].column
            )
            columns = [column for column in below if column >= first and column not in own]
            for cell, span in zip(loose, _spans(loose, columns, below), strict=True):
                for column in span:
                    parts[column].insert(0, cell.text)
    return parts, captions


def _is_corner_caption(text: str) -> bool:
    """Whether the cell above the labels describes the figures, as "($ in millions)" does."""
    if is_caption(text) or re.fullmatch(r"(?i)as (?:at|of)", text) or find_periods(text):
        return True
    return any(is_caption(part) for part in re.findall(r"\([^()]*\)|(?i:\bin\b).*", text)) or len(text) > 60


def _name(parts: Sequence[str], plain: bool) -> str:
    words = [clean_label(part) for part in parts]
    if plain:
        bare = [
            re.sub(
                r"\s*[(\[][^()]*[)\]]",
                lambda m: "" if is_caption(m[0]) or is_a("assurance", m[0].strip()) else m[0],
                word,
            )
            for word in words
            if not is_caption(word) or has("value_header", word)
        ]
        words = [word.strip() for word in bare if word.strip()] or words
    return " ".join(dict.fromkeys(words))


def _unique_names(parts: dict[int, list[str]]) -> dict[int, str]:
    names = {column: _name(texts, plain=True) for column, texts in parts.items()}
    counts = Counter(map(fold, names.values()))
    for column, name in names.items():
        if not name:
            names[column] = f"Column {column_letters(column)}"
        elif counts[fold(name)] > 1:
            names[column] = _name(parts[column], plain=False)
    while repeated := {name for name, count in Counter(map(fold, names.values())).items() if count > 1}:
        names = {
            c: f"{name} (column {column_letters(c)})" if fold(name) in repeated else name
            for c, name in names.items()
        }
    return names


def _period(parts: Sequence[str]) -> Period | None:
    text = " ".join(map(clean_label, parts))
    found = [mention.period for mention in find_periods(text)]
    if len(found) <= 1:
        return found[0] if found else None
    joined = reduce(
        lambda first, second: first and second and join_periods(first, second), found[1:], found[0]
    )  # type: ignore[arg-type]
    last = parse_period(parts[-1])
    if joined is None and last and last.year and last.month:
        return last  # "Dec-23" under "FY2024"
    return joined or parse_period(text)


def title_period(titles: Sequence[str]) -> Period | None:
    """The year that the titles name, if they name just one. The day of printing does not count."""
    found = [
        mention.period
        for title in titles
        if not has("page_furniture", title)
        for mention in find_periods(title)
        if mention.period.year
    ]
    if len({period.year for period in found}) != 1:
        return None
    ends_early = any(period.months == 12 and period.month not in (None, 12) for period in found)
    return Period(found[0].year, fiscal=ends_early or any(period.fiscal for period in found))


def _complete(
    periods: dict[int, Period], names: dict[int, str], corner: Sequence[str], titles: Sequence[str]
) -> None:
    """Fill in what the columns leave to the corner cell ("Year ended June 30,") and to the title."""
    days = [period for period in periods.values() if period.day and not period.year]
    for column, period in periods.items():
        if (
            days
            and period.year
            and period.month
            and not period.day
            and re.search(r"[a-z] \d\d$", names[column])
        ):
            periods[column] = Period(month=period.month, day=period.year % 100)  # "Jan 20" after "Jan 13"
    shared = [mention.period for text in corner for mention in find_periods(text)]
    year = title_period([*corner, *titles])
    months = [period.month for period in periods.values() if period.month and not period.year]
    wraps = any(first > second for first, second in pairwise(months))
    for column, period in periods.items():
        if len(shared) == 1 and not shared[0].year and period.year and not (period.quarter or period.half):
            period = join_periods(period, shared[0]) or period
        if year and not period.year and not has("other_year", names[column]) and (year.fiscal or not wraps):
            period = replace(period, year=year.year, fiscal=period.fiscal or year.fiscal)
        periods[column] = period


def read_headers(region: Region, layout: Layout, filled: Sequence[int], titles: Sequence[str]) -> Headers:
    """The headers of the `filled` columns, and of the empty ones that have a header of their own."""
    stacked, captions = _stack(region, layout, filled) if filled else ({}, [])
    parts = {column: texts for column, texts in stacked.items() if texts or column in filled}
    names = _unique_names(parts)
    periods = {column: period for column, texts in parts.items() if (period := _period(texts))}
    _complete(periods, names, [cell.text for _, cell in captions], titles)
    by_column = {column: Header(names[column], tuple(parts[column]), periods.get(column)) for column in parts}
    return Headers(by_column, tuple(sorted(captions)))
