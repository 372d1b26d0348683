"""The last stage is shown a misreading: the program for one question, held against another."""

from dataclasses import replace

import pytest

from pot_engine.planner.builtin import planner
from pot_engine.planner.builtin.checks import check_plan
from pot_engine.planner.builtin.refusals import Misfit
from tests.planner.builtin.cases import PLANNER, cell_value, tables_of

SHEETS = {
    "bills": """Bill no|Bill date|Due date|Vendor|Ccy|Amount|Status|Checked
        B-101|2025-01-05|2025-02-04|Acorn|USD|120|Paid|Y
        B-102|2025-01-20|2025-03-21|Birch|EUR|300|Open|N
        B-103|2025-02-11|2025-03-13|Acorn|USD|80|Open|Y""",
    "staff": """Staff list (pay is scaled down for seasonal workers)
        Name|Department|Start date|FTE|Salary|Opening loan
        Ada|People|2021-03-01|1|50000|10
        Bo|Design|2023-06-01|0.5|20000|20
        Cy|Design|2024-02-01|1|45000|30""",
    "flows": """Cash flows (USD thousands)
        |Year ended 31 Dec 2023|Year ended 31 Dec 2024
        Depreciation|30|35
        Capital expenditure|-50|-60
        Dividends paid|-10|-12""",
    "plan": """Variance is favourable / (adverse)
        Cost|Actual|Budget|Variance
        Rent|10|12|2
        Travel|9|4|-5
        Power|5|6|1""",
    "trading": """Trading (USD)
        |Jan 2025|Feb 2025|Mar 2025|Apr 2025|Jun 2025
        Rentals|5|6|7|8|9
        Gross profit|2|-1|3|4|4""",
    "gifts": """Donations received (GBP)
        Ref|Date|Donor|Type|Amount|Gift Aid|Status
        G-101|2025-01-05|Ames|Company|120|Yes|Banked
        G-102|2025-01-20|Brook|Trust|300|No|Pledged
        G-103|2025-02-11|Ames|Company|80|Yes|Banked""",
    "roster": """Name|Team|Salary|Status
        Ada|Design|50000|Active
        Bo|Design|20000|Leaver
        Cy|Sales|45000|Active""",
    "tariff": """Courier tariff (GBP)
        Fuel levy|5%

        Zone|Small|Large
        City|4|7
        Rural|6|9
        Islands|8|12""",
}


@pytest.mark.parametrize(
    ("sheet", "asked", "read_as", "reason"),
    [
        ("bills", "how many USD bills are there", "USD amount by vendor", "asks for a count"),
        ("flows", "how many dividends in 2024", "dividends paid 2024", "amount of money"),
        ("flows", "how much depreciation over the two years", "depreciation by year", "one figure"),
        ("flows", "how much did depreciation rise", "did depreciation rise in 2024", "asks for a figure"),
        ("staff", "who has the highest salary", "max salary", "a name"),
        ("flows", "was depreciation high in 2024", "depreciation 2024", "yes or no"),
        ("flows", "what % is depreciation in 2024", "depreciation 2024", "a percentage"),
        ("bills", "how many are not open", "how many are open", "'not' would play no part"),
        ("staff", "highest salary", "total salary", "'highest' would"),
        ("staff", "average salary", "total salary", "'average' would"),
        ("staff", "total salary over 25k", "total salary", "'25k' would"),
        ("staff", "one quarter's salary for Ada", "salary for Ada", "'one quarter' would"),
        ("staff", "how many seasonal", "how many rows", "'seasonal' would"),
        ("bills", "what do we owe Acorn", "total amount for Acorn", "which Status"),
        ("bills", "grand total in USD", "total amount for USD only", "several currencies"),
        ("bills", "how many have a due date in January", "how many with bill date in January", "'Due date'"),
        ("bills", "how many fall due in January", "how many with bill date in January", "date could be"),
        ("staff", "salary in 2023", "total salary with start date in 2023", "not when the amounts arise"),
        ("flows", "December depreciation", "depreciation 2024", "whole years"),
        ("staff", "headcount", "total FTE", "people or FTE"),
        ("staff", "how many people", "how many rows in People", "also a value"),
        ("staff", "total loan", "total opening loan", "Write 'opening'"),
        ("staff", "salary % Ada", "Ada's share of total salary", "percentage of"),
        (
            "flows",
            "capex vs depreciation",
            "capital expenditure minus depreciation in 2024",
            "shown as negative",
        ),
        ("plan", "biggest adverse variance", "max variance", "Adverse variances are negative"),
        ("trading", "gross profit on rentals in March", "gross profit in March", "'Rentals' would"),
        ("trading", "biggest loss from Jan to Apr", "max gross profit from Jan to Apr", "'loss' would"),
        ("trading", "total rentals", "rentals in June", "no column for May"),
        ("tariff", "large to Rural with fuel levy", "Rural large", "'Fuel levy' would"),
        ("staff", "total of the 2 largest salaries", "2 largest salaries", "one figure"),
        ("bills", "which bill is due first", "earliest due date", "asks for a name"),
        ("bills", "who sent the largest USD bill", "which bill no has the largest USD amount", "a Vendor"),
        ("gifts", "date of the gift from Brook", "ref for Brook", "asks for a date"),
        ("trading", "cumulative rentals March", "rentals March", "'cumulative' would"),
        ("gifts", "whose is G-102", "amount of G-102", "a name"),
        ("gifts", "who approved G-102", "donor of G-102", "who approved"),
        ("gifts", "amount by region", "total amount", "each region"),
        ("gifts", "amount by donor type", "amount by donor", "'Donor' or 'Type'"),
        ("gifts", "total gift amount", "total amount with gift aid", "marked 'Gift Aid'"),
        ("gifts", "total pledged", "total amount", "'Pledged' would"),
        ("gifts", "how much have we spent", "total amount", "money received"),
        ("roster", "current headcount", "how many rows", "some have left"),
        ("roster", "ytd salary for Ada", "salary for Ada", "no year-to-date"),
        ("plan", "rent variance", "rent actual minus budget", "opposite sign"),
    ],
)
def test_a_misreading_is_refused(monkeypatch, sheet, asked, read_as, reason):
    rows = [[cell_value(cell.strip()) for cell in line.split("|")] for line in SHEETS[sheet].splitlines()]
    caught = []
    monkeypatch.setattr(planner, "check_plan", caught.append)
    plan = PLANNER.plan(read_as, tables_of(rows))
    assert caught, plan
    check_plan(caught[-1])
    with pytest.raises(Misfit, match=reason):
        check_plan(replace(caught[-1], tokens=caught[-1].cubes[0].vocabulary.tokens(asked)))
