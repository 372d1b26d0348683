"""A range that holds several tables: a rate card above the sales it prices, or a balance sheet in two halves.

Each is read by itself, under the titles that they share.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from pot_engine.runtime.data import Table
from pot_engine.runtime.unit import ISO_CURRENCIES
from pot_engine.table.hints import label_hint
from pot_engine.table.read import Found, find_table, read_found, read_table
from pot_engine.table.region import Region
from pot_engine.table.titles import Line, lines_above
from pot_engine.table.vocabulary import has
from pot_engine.workbook.grid import Area, Grid

# A range with more than this is a whole model, and a question would fit too many of its parts.
_MOST_TABLES = 6


def _parts(region: Region) -> Iterator[Found]:
    """The tables in a region. The first is the one that `read_table` gives."""
    if (found := find_table(region)) is None:
        return
    area, own = region.area, found.region.area
    if found.body.cut:
        end = found.body.layout.bottom
        yield from _parts(region.part(replace(own, bottom=end)))
        yield from _parts(region.part(replace(own, top=end + 1)))
    else:
        yield found
        yield from _rates_above(found)
    if found.beside:
        yield from _parts(region.part(replace(area, left=found.beside)))


def _rates_above(found: Found) -> Iterator[Found]:
    """A list of currencies among the titles is read as a table too, since a note converts nothing."""
    region = found.region
    rows = [row for row in found.body.layout.titles if region.row(row)[0].text in ISO_CURRENCIES]
    if len(rows) > 1 and len(region.row(rows[0] - 1)) > 1 and all(map(region.has_figure, rows)):
        rates = find_table(region.part(replace(region.area, top=rows[0] - 1, bottom=rows[-1])))
        yield from [rates] if rates and rates.body.layout.headers else []


def _shared_titles(first: Found, other: Found) -> list[Line]:
    """The lines that open the range, unless they speak of its first table alone."""
    region, titles = first.region, first.body.layout.titles
    rows = [row for step, row in enumerate(titles) if row == titles[0] + step]
    own = [Line(other.region, row).text for row in other.body.layout.titles]
    if not rows or (own and len(rows) == len(titles) and region.row(rows[-1] + 1)):
        return []
    if any(label_hint(text).nature in ("count", "shares", "ratio") for text in own):
        return []  # "Headcount by site" is not in the title's dollars
    lines = [Line(region, row) for row in rows if not region.has_figure(row)]
    if all(other.region.row(row)[0].text in ISO_CURRENCIES for row in other.body.rows):
        # Under "Export invoices", the rates would seem to be invoices.
        return [
            line for line in lines if has("says_quotation", line.text) or has("exchange_rates", line.text)
        ]
    return lines


def read_tables(
    grid: Grid, area: Area, *, notes: Sequence[str] = (), skip: Sequence[Area] = ()
) -> list[Table]:
    """The tables in `area`. `notes` is text that came with the question."""
    parts = list(islice(_parts(Region.of(grid, area, skip)), _MOST_TABLES + 1))
    if len(parts) > _MOST_TABLES:
        return [table] if (table := read_table(grid, area, notes=notes, skip=skip)) is not None else []
    above = lines_above(grid, area, skip) if parts else []
    tables = (
        read_found(found, [*above, *_shared_titles(parts[0], found)] if position else above, notes)
        for position, found in enumerate(parts)
    )
    return [table for table in tables if table is not None]
