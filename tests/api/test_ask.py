import dataclasses
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pandas
import pytest

import pot_engine
from tests.support import EXAMPLES

ROWS = [["Region", "Sales"], ["North", 0.1], ["South", 0.2]]


def test_a_path():
    answer = pot_engine.ask(EXAMPLES / "income_statement.xlsx", "total revenue in 2024")
    assert (answer.value, answer.display) == (Decimal(500910), "USD 500,910 thousand")
    with pytest.raises(dataclasses.FrozenInstanceError):
        answer.value = 0


@pytest.mark.parametrize("source", [ROWS, pandas.DataFrame(ROWS[1:], columns=ROWS[0])])
def test_rows_and_frames(source):
    answer = pot_engine.ask(source, "total sales")
    assert answer.value == Decimal("0.3")
    assert answer.to_frame()["value"].tolist() == [Decimal("0.3")]


def test_a_refusal_is_returned_not_raised():
    answer = pot_engine.ask(ROWS, "sales for West")
    assert (answer.status, answer.value, "west" in answer.reason.lower()) == ("declined", None, True)


@pytest.mark.parametrize(
    ("source", "question", "more"),
    [
        ("nowhere.xlsx", "sales", {}),
        (42, "sales", {}),
        (ROWS, " ", {}),
        (ROWS, None, {}),
        (ROWS, "sales", {"range": 5}),
        (ROWS, "sales", {"range": "A0:??"}),
        (ROWS, "sales", {"settings": {"precision": 30}}),
    ],
)
def test_a_bad_call_raises(source, question, more):
    with pytest.raises(pot_engine.PotError):
        pot_engine.ask(source, question, **more)


def test_precision_is_a_setting():
    rows = [["Item", "2024"], ["Profit", 1], ["Sales", 3]]
    short, long = (
        pot_engine.ask(
            rows, "profit divided by sales in 2024", settings=pot_engine.Settings(precision=digits)
        ).value
        for digits in (28, 90)
    )
    assert len(str(short)) <= 30 < 70 < len(str(long))


def test_an_edited_file_is_read_again(tmp_path):
    path = tmp_path / "sales.csv"
    values = []
    for south in ("2", "30"):
        path.write_text(f"Region,Sales\nNorth,1\nSouth,{south}\n")
        values.append(pot_engine.ask(path, "total sales").value)
    assert values == [3, 31]


def test_threads_get_their_own_answers():
    def total(n):
        return pot_engine.ask([["Region", "Sales"], ["North", n], ["South", 1]], "total sales").value

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(total, range(9))) == list(range(1, 10))


def test_every_public_name_loads():
    assert all(getattr(pot_engine, name).__name__ == name for name in pot_engine.__all__)


def test_where_no_table_can_answer_each_likely_one_says_why(tmp_path):
    path = tmp_path / "two.csv"
    path.write_text("Item,2023\nRent,5\nFuel,7\n\n\n\nSite,2021,2022\nRent,1,2\nWater,3,4\n")
    answer = pot_engine.ask(path, "rent in 2024")
    assert answer.status == "declined" and "several tables" in answer.reason
    first, second = answer.reason.split(" On two!")[1:]
    assert "2023" in first and "2022" in second
