import random
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pot_engine.runtime.unit import Unit
from pot_engine.table import find_tables, read_notes, read_table
from pot_engine.workbook.grid import Area
from pot_engine.workbook.memory import grid_from_rows
from tests.table.sheets import Case, cases, moved, show, table_of


def named(found):
    return pytest.mark.parametrize("case", found, ids=[case.name for case in found])


# The cases whose sheet is one table, with nothing that is tied to an address.
PLAIN = [case for case in cases("[!s]*") + cases("statements") if "@" not in case.sheet.replace("@csv", "")]


def meaning(table):
    """All that an answer depends on, without addresses."""
    columns = [
        (c.parts, c.kind, list(c.values), c.unit, dict(c.units), c.period, c.is_total) for c in table.columns
    ]
    return table.shape, list(table.labels), dict(table.sections), table.totals, columns


def read_rows(rows):
    grid = grid_from_rows(rows)
    (area,) = find_tables(grid)
    return read_table(grid, area)


@named(cases())
def test_sheet_is_read_as_its_fixture_says(case):
    assert "\n\n".join(map(show, case.tables())) == case.expected


@named([case for case in PLAIN if "{=" not in case.sheet])
def test_moving_a_table_changes_nothing(case):
    grid = moved(case.grid(), 7, 3)
    (area,) = find_tables(grid)
    assert meaning(read_table(grid, area)) == meaning(case.tables()[0])


@named([case for case in PLAIN if "{=" not in case.sheet])
@pytest.mark.parametrize("title", ["Acme Group\n", "Acme Group\nDraft for review\n\n"])
def test_adding_a_title_changes_nothing(case, title):
    (titled,) = replace(case, sheet=title + case.sheet).tables()
    assert meaning(titled) == meaning(case.tables()[0])


@named(PLAIN)
def test_selecting_the_whole_sheet_gives_the_table_that_is_found(case):
    grid = case.grid()
    assert meaning(read_table(grid, Area(1, 1, 1_048_576, 16_384))) == meaning(case.tables()[0])


def ledger(count, rng):
    headers = ["Doc no", "Posted", "Vendor", "Ccy", "Qty", "Amount"]
    vendors = ["Alder", "Birke", "Total Logistics", "NA"]
    records = [
        [
            f"00{number}",
            date(2025, 1, 1) + timedelta(rng.randrange(300)),
            rng.choice(vendors),
            rng.choice(["EUR", "USD"]),
            rng.randint(1, 3),
            Decimal(rng.randint(-5, 30) * 10),
        ]
        for number in range(count)
    ]
    return headers, records


def records_of(table):
    columns = sorted(table.columns, key=lambda column: column.name)
    return sorted(
        repr([(c.name, c.values[row], c.unit_at(row)) for c in columns]) for row in range(len(table))
    )


@given(st.randoms(use_true_random=False))
def test_reordering_a_ledger_changes_nothing(rng):
    headers, records = ledger(12, random.Random(rng.randrange(1000)))
    order = rng.sample(range(len(headers)), len(headers))
    shuffled = read_rows([[row[i] for i in order] for row in [headers, *rng.sample(records, len(records))]])
    assert records_of(shuffled) == records_of(read_rows([headers, *records]))
    assert (shuffled.shape, len(shuffled), shuffled.totals) == ("ledger", 12, frozenset())


@pytest.mark.parametrize("as_text", [False, True])
def test_long_ledger_with_page_breaks_and_totals(as_text):
    headers, records = ledger(1500, random.Random(1))
    rows = [["Purchases"], headers]
    for start in range(0, 1500, 500):
        page = records[start : start + 500]
        rows += [*page, [None, None, "Subtotal", None, None, sum(row[5] for row in page)], [], headers]
    rows[-1] = ["Total", None, None, None, None, sum(row[5] for row in records) + 10]
    table = read_rows([[v if v is None or not as_text else str(v) for v in row] for row in rows])
    amounts = table.columns[5]
    kept = [row for row in range(len(table)) if row not in table.totals]
    assert [amounts.values[row] for row in kept] == [row[5] for row in records]
    assert [amounts.unit_at(row) for row in kept] == [Unit.of(row[3]) for row in records]
    assert [table.columns[1].values[row] for row in kept] == [row[1] for row in records]
    assert [table.labels[row] for row in sorted(table.totals)] == ["Subtotal"] * 3 + ["Total"]
    assert table.remarks[0].startswith("F1511 (Total) shows")


def test_one_odd_cell_far_down_a_long_column_is_typed():
    rows = [["Region", "Sales"], *[["North", "10.50"] for _ in range(3000)]]
    rows[1777][1], rows[2888][1] = "(1,200.25)", "#N/A"
    values = read_rows(rows).columns[1].values
    assert (len(values), values[1776], values[2887].why) == (3000, Decimal("-1200.25"), "holds #N/A")


def test_a_real_number_of_percent_keeps_its_text_for_the_formula():
    margin = table_of("Product|Margin %\nDesk|18\nLamp|7.5").columns[1]
    assert (margin.values, margin.texts) == ([Decimal("0.18"), Decimal("0.075")], {0: "18", 1: "7.5"})


def test_a_range_of_notes_gives_its_figures():
    grid = Case(
        "", "Tax rate|0.25{0%}\nOvertime is paid at 1.5x after 40 hours in FY2025.\nCapex ($m)|12", ""
    ).grid()
    figures = [[(f.value, str(f.unit), f.cell) for f in note.figures] for note in read_notes(grid, grid.area)]
    assert figures == [
        [(Decimal("0.25"), "%", "B1")],
        [(Decimal("1.5"), "", ""), (40, "", "")],
        [(12, "$ million", "B3")],
    ]


CELLS = st.sampled_from(
    [None] * 8
    + [0, 1, 2, 3, 10, 30, 2024, 2025, -5, Decimal("0.5"), Decimal("1e300"), date(2025, 1, 31), True]
    + [
        "Total",
        "Sales",
        "Net income",
        "Q1",
        "Jan",
        "%",
        "$",
        ")",
        "£m",
        "-",
        "n/a",
        " ",
        "5%",
        "(1)",
        "1.234",
    ]
    + ["Costs:", "Year", "EUR", "03/04/2025", "#REF!", "Note", "Unit", "----", "Margin %", "007", "Date"]
)


@given(st.lists(st.lists(st.lists(CELLS, max_size=6), min_size=1, max_size=9), min_size=8, max_size=8))
def test_any_sheet_gives_a_consistent_table_or_none(sheets):
    for grid in map(grid_from_rows, sheets):
        for area in (grid.area, *find_tables(grid)):
            if table := read_table(grid, area):
                assert len({column.name.casefold() for column in table.columns}) == len(table.columns)
                assert {len(table.labels), *(len(column.values) for column in table.columns)} == {len(table)}
                assert table.totals < set(range(len(table)))
