from datetime import date
from decimal import Decimal

import pytest

from pot_engine.audit.calls import find_calls, literal
from pot_engine.workbook.grid import CellError


@pytest.mark.parametrize(
    "name",
    [
        "POT_ASK",
        "pot_ask",
        "+POT_ASK",
        "@POT_ASK",
        "[1]!POT_ASK",
        "[12]!Module1.POT_ASK",
        "_xludf.POT_ASK",
        "pot.xlam!POT_ASK",
        r"'C:\Users\a (b)\pot.xlam'!POT_ASK",
        "ORG.EXAMPLE.POT.POTASK",
    ],
)
def test_each_spelling_is_a_whole_call(name):
    (call,) = find_calls(f'{name}(A1:C5, "a, (b")')
    assert call.is_whole
    assert call.arguments == ("A1:C5", '"a, (b"')


@pytest.mark.parametrize("formula", ['"POT_ASK(A1)"', "MY_POT_ASK(A1)", "'POT_ASK('!A1", "TASK(1)"])
def test_a_lookalike_is_no_call(formula):
    assert find_calls(formula) == []


def test_commas_in_brackets_and_sheet_names_part_nothing():
    (call,) = find_calls("POT_ASK(T[[#All],[a]:[b]],IF(A1,B1,C1),,'x, y'!A1:B2)")
    assert call.arguments == ("T[[#All],[a]:[b]]", "IF(A1,B1,C1)", "", "'x, y'!A1:B2")


def test_calls_inside_a_formula_are_found_with_their_spans():
    formula = "2*[1]!POT_ASK(A:B,C1)-POT_ASK(A:B,C2)"
    calls = find_calls(formula)
    assert [formula[call.start : call.end] for call in calls] == ["[1]!POT_ASK(A:B,C1)", "POT_ASK(A:B,C2)"]
    assert not any(call.is_whole for call in calls)


def test_values_are_spelled_as_a_formula_does():
    assert literal([[Decimal("-1.5")]]) == "(-1.5)"
    assert literal([['a"b', True], [date(2024, 1, 1), CellError("#N/A")]]) == '{"a""b",TRUE;45292,#N/A}'
