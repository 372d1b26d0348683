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
    "stock": """Stock (GBP)
        Code|Site|Qty|Unit cost|Value|Damaged
        AB-200|Salem MA|4|2|8|Yes
        AB-310|Salem OR|5|3|15|No
        AB-420|Dover|6|4|24|No""",
    "terms": """Loan terms
        Item|Figure
        Minimum debt cover|2
        Fee on unused line|15
        Payroll tax|30
        Sales tax|40""",
    "debts": """Debtors (GBP)
        Customer|Branch|Status|Credit limit|Balance|Employee fee
        Ames|East|Open|100|120|1
        Brook|East|Held|300|200|2
        Cole|West|Open|50|10|3""",
    "case": """Project (USD)
        |Year 1|Year 2|Year 3
        Savings|5|6|7
        Upkeep|1|2|2""",
    "quarters": """Key figures (USD)
        |31 Mar 2025|30 Jun 2025|30 Sep 2025
        Cash|5|6|7
        Revenue|10|12|14""",
    "banks": """Treasury
        Bank accounts
        Overdrafts are in brackets
        Account|Bank|Ccy|Closing balance|Risk level
        Main|Ash|USD|100|1
        Wages|Ash|EUR|-20|2
        Spare|Elm|EUR|30|2""",
    "leases": """Lease payments due (USD)
        |Amount
        2026|5
        2027|6
        Thereafter|9
        Total|20""",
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
        ("stock", "qty at cost", "total qty", "'at cost' would"),
        ("stock", "units in Dover", "value for Dover", "'units' would"),
        ("stock", "Salem value", "value for Salem MA", "'Salem MA' or 'Salem OR'"),
        ("stock", "200 x AB-310", "value of AB-200", "read as 'AB-200'"),
        ("stock", "how many damaged in Dover", "how many rows in Dover", "'Damaged' would"),
        ("stock", "how many lines had a shortage", "total value", "a count"),
        ("stock", "which are older than 5 years", "which codes have value over 5", "read as money"),
        ("terms", "debt cover", "minimum debt cover", "another figure"),
        ("terms", "unused line", "fee on unused line", "another figure"),
        ("terms", "total tax", "sales tax", "'Sales tax' or 'Payroll tax'"),
        ("roster", "roles in Design", "salary for Design", "could be a count"),
        ("roster", "cost of a 3% rise", "salary bill after 3% rise", "the change or the new total"),
        ("debts", "employer fee", "total employee fee", "nothing for 'employer'"),
        (
            "debts",
            "who is furthest over their limit",
            "who has the largest credit limit",
            "limit' would",
        ),
        ("debts", "how much is over the limit", "total balance minus total credit limit", "would offset"),
        (
            "debts",
            "East load = open balance / balance",
            "balance for East open / total balance",
            "only one side",
        ),
        ("debts", "days in receivables", "total balance", "'days' would"),
        ("case", "3 year savings", "savings in year 3", "'3 year' would"),
        (
            "trading",
            "best month for gross profit from Jan to Apr",
            "which month from Jan to Apr had the lowest gross profit",
            "highest or the lowest",
        ),
        ("banks", "EUR overdrafts", "closing balance for EUR", "'overdrafts' would"),
        ("banks", "opening balance for EUR", "closing balance for EUR", "'opening' would"),
        ("banks", "EUR balance in GBP", "closing balance for EUR", "'in GBP' would"),
        ("debts", "customers with fees", "total employee fee", "'customers' would"),
        ("debts", "East customers", "balance for East", "could be a count"),
        ("debts", "best branch", "max balance", "a name"),
        ("debts", "how many in East are late", "total balance for East", "a count"),
        ("terms", "all in rate", "sales tax", "'all in' would"),
        ("quarters", "H1 revenue", "revenue at 30 Jun 2025", "one quarter in each"),
        (
            "bills",
            "share of USD bills that are open",
            "USD open amount as a % of open amount",
            "which is the part",
        ),
        ("debts", "balance of the risky customers", "which customers have balance over 100", "a figure"),
        ("plan", "rent vs budget", "rent budget", "'vs budget' would"),
        ("debts", "debt ratio for Ames", "balance for Ames", "'ratio' would"),
        ("debts", "balance growth for Ames", "balance for Ames", "'growth' would"),
        ("debts", "balance plus fee per row", "total balance + total employee fee / 3", "Only the last"),
        ("debts", "fee per holder", "total employee fee / total balance", "would divide by"),
        ("debts", "number added in East", "balance for East", "a count"),
        ("leases", "current year amount", "amount in 2027", "still to come"),
        ("flows", "depreciation and dividends in total", "depreciation by year", "one figure"),
        ("bills", "USD bills to be paid", "USD amount with status paid", "'to be' would"),
        ("bills", "unpaid EUR amount", "amount excluding EUR", "'EUR' would be left out"),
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
