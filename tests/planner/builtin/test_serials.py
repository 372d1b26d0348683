import pytest

from tests.planner.builtin.cases import PLANNER
from tests.table.sheets import table_of

BILLS = "Vendor|Bill date|Amount\nAsh|45659|10\nAsh|45702|20\nBirch|45731|40"


@pytest.mark.parametrize("question", ["amount in March", "amount by month", "bill date for Birch"])
def test_dates_stored_as_numbers_are_named_as_the_cause(question):
    refusal = PLANNER.plan(question, [table_of(BILLS)])
    assert refusal.reason.startswith("'Bill date' holds serial numbers such as 45659")


def test_dates_stored_as_numbers_are_no_amounts():
    assert "'Amount'" in PLANNER.plan("total for Ash", [table_of(BILLS)]).program
