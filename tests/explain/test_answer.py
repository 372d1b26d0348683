import json
import sys
from dataclasses import FrozenInstanceError, replace
from datetime import date
from decimal import Decimal

import pytest

from pot_engine.errors import PotError
from pot_engine.explain.answer import AnswerUnit, Candidate
from pot_engine.explain.display import display, number_format
from pot_engine.runtime.unit import Unit
from tests.explain.formula_cases import BOOK, BY_REGION, MIXED, PNL, cell
from tests.explain.sheets import sheet


def test_json_of_a_margin():
    data = PNL.answer(f"result = percent({cell('Net income')} / {cell('Total revenue')})").to_dict()
    assert json.loads(json.dumps(data)) == data
    assert (data["status"], data["kind"], data["display"]) == ("ok", "number", "11.83%")
    assert data["value"].startswith("0.118271430620889")
    assert abs(Decimal(data["value"]) * 529756 - 62655) < Decimal("1e-20")
    assert data["unit"] == {"currency": "", "scale": "", "style": "percent", "label": "%"}
    assert data["trace"][0] == {
        "label": "Net income, 2024",
        "value": "62655",
        "unit": "USD thousand",
        "cells": ["C8"],
        "how": "cell",
    }


@pytest.mark.parametrize(
    ("program", "value"),
    [
        ("0.1 + 0.2", "0.3"),
        ("1 / 3 * 3", "1"),
        ("10**15 / 3 * 3 - (10**15 - 1)", "1"),
        ("2.50 * 4", "10"),
        ("1e21 * 5", "5" + "0" * 21),
        ("1e-9", "0.000000001"),
        ("0.0 * -1", "0"),
        ("2**160", str(2**160)),
        ("1 + 1e-30", "1." + "0" * 29 + "1"),
        ("3 > 2", True),
        ("date(2025, 3, 1)", "2025-03-01"),
        ("[1.50, 'a', 1 > 2]", ["1.5", "a", "false"]),
        ("{'a': 1, 'b': 2}", [["a", "1"], ["b", "2"]]),
    ],
)
def test_values_carry_no_exponent_or_noise(program, value):
    assert PNL.answer(f"result = {program}").to_dict()["value"] == value


def test_only_an_ok_answer_has_a_value():
    answer = PNL.answer(f"result = {cell('Rent')}")
    doubted = replace(answer, status="review", candidates=(Candidate(answer.value, answer.display),))
    assert (doubted.value, doubted.display, doubted.to_dict()["value"]) == (None, "", None)
    assert doubted.to_dict()["candidates"][0]["value"] == "39000"
    with pytest.raises(FrozenInstanceError):
        answer.value = 1


def test_like_units_share_the_smallest_scale():
    answer = MIXED.answer("result = table.column('Value')")
    assert (answer.value, answer.unit.scale, answer.units) == ((2500, 800), "thousand", ())
    assert answer.formulas == ("=B2*1000", "=B3")


def test_unlike_units_are_given_for_each_row():
    source = sheet(
        ["Item", "Value"], ["Sales", 5], ["Margin", 0.4], row_units={"Sales": "EUR", "Margin": "%"}
    )
    answer = source.answer("result = {row.label: row['Value'] for row in table}")
    assert [unit.label for unit in answer.units] == ["EUR", "%"]
    assert (answer.unit, answer.display) == (AnswerUnit(), "Sales: EUR 5; Margin: 40%")


def test_frame_keeps_decimals():
    frame = BOOK.answer(f"result = {BY_REGION}").to_frame()
    assert list(frame.columns) == ["Region", "Value", "unit"]
    assert frame.iloc[0].tolist() == ["East", Decimal("1435.5"), "USD"]


def test_frame_without_pandas_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(PotError, match="pip install pandas"):
        PNL.answer("result = 1").to_frame()


@pytest.mark.parametrize(
    ("value", "unit", "reading", "cell_format"),
    [
        ("0.1182714", "%", "11.83%", "0.00%"),
        ("0.075", "%", "7.5%", "0.0%"),
        ("0.000000312345", "%", "0.000031%", "0.000000%"),
        ("0.016612", "bps", "166 bps", "0.00%"),
        ("-0.0066213", "pp", "-0.66 pp", "0.00%"),
        ("529756", "USD thousand", "USD 529,756 thousand", "#,##0"),
        ("803.825", "USD", "USD 803.83", "#,##0.00"),
        ("3.2", "EUR", "EUR 3.20", "#,##0.00"),
        ("-1496.5", "$ million", "-$1,496.5 million", "#,##0.0"),
        ("0.00412345", "USD per share", "USD 0.00412 per share", "#,##0.00000"),
        ("68.571428", "km/h", "68.57 km per hour", "#,##0.00"),
        ("2024", "", "2024", "0"),
        ("2024", "USD", "USD 2,024", "#,##0"),
        ("1.0825", "", "1.0825", "#,##0.0000"),
        ("0", "USD", "USD 0", "#,##0"),
        ("3.3E-20", "", "3.30E-20", "0.00E+00"),
    ],
)
def test_readings_and_formats(value, unit, reading, cell_format):
    shown = Decimal(value), AnswerUnit.of(Unit.parse(unit))
    assert (display(*shown), number_format(*shown)) == (reading, cell_format)


def test_other_kinds_read_plainly():
    assert [display(value, AnswerUnit()) for value in (True, date(2025, 3, 1))] == ["Yes", "2025-03-01"]
