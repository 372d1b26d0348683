"""A long sheet's cells share equal numbers and looks, and none takes on a neighbour's."""

from decimal import Decimal

from pot_engine.workbook import values
from pot_engine.workbook.columns import ColumnBuilder
from pot_engine.workbook.grid import PLAIN, Style


def test_a_number_that_recurs_is_one_object():
    known = {}
    first = values.from_doubles(["1.1000000000000001", "-0", "7"], known)
    second = values.from_doubles(["0", "1.1", "8"], known)
    assert list(map(str, first + second)) == ["1.1", "0", "7", "0", "1.1", "8"]
    assert first[0] is second[1]


def test_known_numbers_are_forgotten_when_there_are_too_many(monkeypatch):
    monkeypatch.setattr(values, "_MOST_KNOWN", 2)
    known = {}
    values.from_doubles(["1", "2", "3"], known)
    assert values.from_doubles(["3", "4.5"], known) == [3, Decimal("4.5")]
    assert len(known) == 2


def test_only_columns_that_look_alike_share_their_styles():
    builder, money = ColumnBuilder(), Style("0.00")
    for column, look in enumerate((money, PLAIN, money, [money, money, PLAIN]), 1):
        builder.add_run(range(1, 4), column, ["a", "b", "c"], look)
    styles = builder.finish("Sheet").styles
    assert styles == [[money] * 3, [PLAIN] * 3, [money] * 3, [money, money, PLAIN]]
    assert styles[0] is styles[2]
