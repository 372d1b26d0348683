from datetime import date, datetime
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from pot_engine.runtime.data import Column, Fault, Table
from pot_engine.runtime.packed import Packed, pack
from pot_engine.runtime.recorder import Stop
from pot_engine.runtime.rows import passing

VALUES = st.sampled_from(
    [
        *(None, True, False, "", "a|b", "Freight", "freight ", "line\nbreak", "é€\ud800", "1"),
        *(
            Decimal(1),
            Decimal("1.00"),
            Decimal("-2.5"),
            Decimal("1E+3"),
            date(2025, 1, 2),
            Fault("holds #REF!"),
        ),
    ]
)
# Repeating a few values many times makes a column take codes.
COLUMNS = st.builds(list.__mul__, st.lists(VALUES, max_size=6), st.sampled_from([1, 9]))
KINDS = st.sampled_from(["number", "text", "date", "bool"])


def packed(values, kind):
    return Packed(lambda: pack(Column("A", kind, 1, values)), kind, len(values))


@given(COLUMNS, KINDS, st.integers(1, 5))
def test_any_rows_come_back_with_their_type_and_spelling(values, kind, step):
    column, rows = packed(values, kind), range(0, len(values), step)
    assert repr(column.take(rows)) == repr(values[::step])
    assert repr(list(column)) == repr(values)


def test_more_codes_than_a_byte_holds():
    values = [f"Vendor {number}" for number in range(300)] * 10
    column = packed(values, "text")
    assert len(column.listed) == 300
    assert column.take([0, 299, 2999]) == ["Vendor 0", "Vendor 299", "Vendor 299"]


def test_a_time_of_day_is_dropped():
    assert list(packed([datetime(2025, 1, 2, 9, 30)], "date")) == [date(2025, 1, 2)]


@given(
    COLUMNS,
    st.sampled_from([("in", "Freight"), ("not in", Decimal(1)), (">", Decimal(0))]),
    st.integers(0, 2),
)
def test_a_filter_on_codes_keeps_the_same_rows_or_names_the_same_cell(values, test, first):
    def outcome(cells):
        rows = range(len(values))
        table = Table("", "", "ledger", (Column("A", "text", 1, cells),), rows, [""] * len(values))
        try:
            return passing(table, rows[first:], 0, test[0], test[1:])
        except Stop as stop:
            return stop.message

    assert outcome(packed(values, "text")) == outcome(values)
