"""Make the example workbooks: `python workbooks/make_examples.py [FOLDER]`.

Every company and figure is made up. The files come out the same each time. Totals are real formulas,
stored with their values as Excel would store them, so that they read correctly without recalculation.
"""

from __future__ import annotations

import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from xlsxwriter import Workbook

Style = dict[str, str | int | bool]

NAVY, GREY, PALE = "#1F3864", "#666666", "#EEF2F8"
TITLE: Style = {"bold": True, "font_size": 15, "font_color": NAVY}
SUBTITLE: Style = {"bold": True, "font_color": NAVY}
NOTE: Style = {"italic": True, "font_color": GREY}
HEADER: Style = {"bold": True, "font_color": "#FFFFFF", "bg_color": NAVY, "valign": "vcenter"}
SECTION: Style = {"bold": True, "font_color": NAVY}
ITEM: Style = {"indent": 1}
TOTAL: Style = {"bold": True, "top": 1}
GRAND_TOTAL: Style = {"bold": True, "top": 1, "bottom": 6, "bg_color": PALE}
OVERSPENT: Style = {"font_color": "#C00000"}
INPUT: Style = {"font_color": "#0000FF"}

TEXT = "General"
WHOLE = "#,##0_);(#,##0)"
DOLLARS = '"$"#,##0.00_);("$"#,##0.00)'
PERCENT = "0.0%_);(0.0%)"
DAY = "dd mmm yyyy"


@dataclass(frozen=True)
class Formula:
    text: str
    value: Decimal | int


Cell = str | int | Decimal | date | Formula | None


class Sheet:
    """A worksheet that is written from the top down. `row` is the number of the next row."""

    def __init__(self, book: Workbook, name: str, widths: Sequence[int]) -> None:
        self.book = book
        self.cells = book.add_worksheet(name)
        self.cells.hide_gridlines(2)
        self.cells.fit_to_pages(1, 0)
        for column, width in enumerate(widths):
            self.cells.set_column(column, column, width)
        self.row = 1

    def titles(self, title: str, subtitle: str, note: str) -> None:
        self.cells.set_row(0, 22)
        for text, style in ((title, TITLE), (subtitle, SUBTITLE), (note, NOTE)):
            self.add([text], style=style)
        self.skip()

    def header(self, names: Sequence[str], formats: Sequence[str]) -> None:
        self.cells.set_row(self.row - 1, 20)
        for column, (name, shown) in enumerate(zip(names, formats, strict=True)):
            self._put(column, name, HEADER | {"align": "left" if shown in (TEXT, DAY) else "right"})
        self.cells.repeat_rows(self.row - 1)
        self.row += 1

    def add(
        self, cells: Sequence[Cell], formats: Sequence[str] = (TEXT,), style: Style | None = None
    ) -> None:
        for column, (cell, shown) in enumerate(zip(cells, formats, strict=True)):
            look: Style = {**(style or {}), "num_format": shown}
            if column:
                look.pop("indent", None)
            if shown == DAY:
                look["align"] = "left"
            self._put(column, cell, look)
        self.row += 1

    def assumption(self, label: str, cell: Cell, shown: str) -> None:
        look = {} if isinstance(cell, Formula) else INPUT
        self._put(0, label, {})
        self._put(1, cell, look | {"num_format": shown})
        self.row += 1

    def skip(self) -> None:
        self.row += 1

    def _put(self, column: int, cell: Cell, style: Style) -> None:
        look = self.book.add_format(style)
        if isinstance(cell, Formula):
            self.cells.write_formula(self.row - 1, column, cell.text, look, float(cell.value))
        else:
            self.cells.write(self.row - 1, column, cell, look)


@contextmanager
def new_sheet(path: Path, name: str, widths: Sequence[int]) -> Iterator[Sheet]:
    with Workbook(path) as book:
        book.set_properties({"title": name, "created": datetime(2025, 7, 1)})
        # The stored values are right, and a workbook that asks for recalculation says they are not.
        book.calc_on_load = False
        yield Sheet(book, name, widths)


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


class Statement:
    """Items by period. It keeps each row's figures, to store the value of the formulas that use them."""

    def __init__(self, sheet: Sheet, columns: str) -> None:
        self._sheet = sheet
        self._columns = columns
        self._figures: dict[int, Sequence[Decimal]] = {}

    def item(self, label: str, *figures: int, style: Style = ITEM) -> int:
        return self._add(label, figures, WHOLE, style)

    def section(self, heading: str, items: dict[str, tuple[int, ...]], total: str) -> int:
        self._sheet.add([heading], style=SECTION)
        rows = [self.item(label, *figures) for label, figures in items.items()]
        return self._combine(total, f"=SUM(#{rows[0]}:#{rows[-1]})", rows, (), TOTAL)

    def net(self, label: str, plus: Sequence[int], minus: Sequence[int], style: Style = TOTAL) -> int:
        text = "=" + "+".join(f"#{row}" for row in plus) + "".join(f"-#{row}" for row in minus)
        return self._combine(label, text, plus, minus, style)

    def per_share(self, label: str, income: int, shares: int) -> None:
        pairs = zip(self._columns, self._figures[income], self._figures[shares], strict=True)
        formulas = [Formula(f"=ROUND({c}{income}/{c}{shares},2)", cents(a / b)) for c, a, b in pairs]
        self._add(label, formulas, DOLLARS, ITEM)

    def _combine(self, label: str, text: str, plus: Sequence[int], minus: Sequence[int], style: Style) -> int:
        formulas = []
        for index, column in enumerate(self._columns):
            added, taken = (sum(self._figures[row][index] for row in rows) for rows in (plus, minus))
            formulas.append(Formula(text.replace("#", column), added - taken))
        return self._add(label, formulas, WHOLE, style)

    def _add(self, label: str, cells: Sequence[int | Formula], shown: str, style: Style) -> int:
        row = self._sheet.row
        self._figures[row] = [Decimal(cell.value if isinstance(cell, Formula) else cell) for cell in cells]
        self._sheet.add([label, *cells], [TEXT, *[shown] * len(cells)], style)
        return row


def income_statement(path: Path) -> None:
    with new_sheet(path, "Income statement", [42, 13, 13, 13]) as sheet:
        sheet.titles(
            "Example Instruments, Inc.",
            "Consolidated statements of income, years ended December 31",
            "(USD in thousands, except per share data)",
        )
        sheet.header(["", "2022", "2023", "2024"], [TEXT, WHOLE, WHOLE, WHOLE])
        lines = Statement(sheet, "BCD")
        sales: dict[str, tuple[int, ...]] = {
            "Product revenue": (268_410, 291_735, 318_902),
            "Subscription revenue": (84_266, 109_548, 141_377),
            "Services revenue": (39_124, 41_217, 40_631),
        }
        revenue = lines.section("Revenue", sales, "Total revenue")
        costs: dict[str, tuple[int, ...]] = {
            "Cost of products": (139_573, 149_952, 160_408),
            "Cost of subscriptions": (21_909, 26_839, 32_517),
            "Cost of services": (28_561, 29_676, 29_864),
        }
        cost = lines.section("Cost of revenue", costs, "Total cost of revenue")
        gross = lines.net("Gross profit", [revenue], [cost])
        sheet.skip()
        expenses: dict[str, tuple[int, ...]] = {
            "Research and development": (50_934, 58_410, 67_622),
            "Sales and marketing": (66_606, 73_455, 81_148),
            "General and administrative": (33_303, 35_843, 38_570),
            "Restructuring": (0, 4_870, 1_215),
        }
        operating_cost = lines.section("Operating expenses", expenses, "Total operating expenses")
        operating = lines.net("Operating income", [gross], [operating_cost])
        sheet.skip()
        earned = lines.item("Interest income", 612, 2_384, 3_571)
        paid = lines.item("Interest expense", 4_905, 5_318, 4_762)
        before_tax = lines.net("Income before income taxes", [operating, earned], [paid])
        tax = lines.item("Income tax expense", 10_257, 13_618, 19_884)
        income = lines.net("Net income", [before_tax], [tax], GRAND_TOTAL)
        sheet.skip()
        shares = lines.item("Weighted average diluted shares", 41_250, 41_610, 41_985)
        lines.per_share("Diluted earnings per share", income, shares)


def budget_vs_actual(path: Path) -> None:
    departments = {
        "Sales": [
            ("Sales salaries", 412_000, 398_450),
            ("Commissions", 96_000, 118_720),
            ("Travel", 38_000, 44_910),
        ],
        "Marketing": [
            ("Advertising", 145_000, 162_380),
            ("Events", 60_000, 41_250),
            ("Agencies", 32_000, 32_000),
        ],
        "Engineering": [
            ("Engineering salaries", 655_000, 641_300),
            ("Cloud hosting", 118_000, 139_640),
            ("Software licences", 47_500, 45_215),
        ],
        "Administration": [
            ("Rent", 84_000, 84_000),
            ("Insurance", 21_000, 22_470),
            ("Legal and audit", 55_000, 48_900),
        ],
    }
    formats = [TEXT, WHOLE, WHOLE, WHOLE, PERCENT]
    with new_sheet(path, "Budget vs actual", [30, 13, 13, 13, 13]) as sheet:

        def line(label: str, budget: int, actual: int, style: Style, formula: str = "") -> None:
            row = sheet.row
            cells: list[Cell] = [label]
            for column, figure in (("B", budget), ("C", actual)):
                cells.append(Formula(formula.replace("#", column), figure) if formula else figure)
            cells.append(Formula(f"=C{row}-B{row}", actual - budget))
            cells.append(Formula(f"=D{row}/B{row}", Decimal(actual - budget) / budget))
            sheet.add(cells, formats, style)

        sheet.titles(
            "Example Software Ltd", "Operating costs, budget against actual, Q2 2025", "Amounts in EUR"
        )
        sheet.header(["Cost line", "Budget", "Actual", "Variance", "Variance %"], formats)
        subtotals: dict[int, tuple[int, int]] = {}
        for department, items in departments.items():
            sheet.add([department], style=SECTION)
            first = sheet.row
            for item in items:
                line(*item, ITEM)
            subtotal = subtotals[sheet.row] = sum(item[1] for item in items), sum(item[2] for item in items)
            line(f"Total {department.lower()}", *subtotal, TOTAL, f"=SUM(#{first}:#{sheet.row - 1})")
        budget, actual = map(sum, zip(*subtotals.values(), strict=True))
        line(
            "Total operating costs",
            budget,
            actual,
            GRAND_TOTAL,
            "=" + "+".join(f"#{row}" for row in subtotals),
        )
        overspent = {"type": "cell", "criteria": ">", "value": 0, "format": sheet.book.add_format(OVERSPENT)}
        sheet.cells.conditional_format(f"D6:E{sheet.row - 1}", overspent)
        sheet.skip()
        sheet.add(["Variance is actual less budget, so a positive figure is an overspend."], style=NOTE)


def ledger(path: Path) -> None:
    suppliers = [
        ("Coastline Haulage", "Freight", 400, 4_800),
        ("Redwing Air Cargo", "Freight", 900, 7_500),
        ("Ironbridge Metals", "Materials", 2_500, 24_000),
        ("Clearwater Polymers", "Materials", 1_200, 12_000),
        ("Boxwood Packaging", "Packaging", 300, 3_200),
        ("Valley Power and Water", "Utilities", 800, 2_600),
        ("Keystone Plant Repair", "Maintenance", 250, 6_000),
        ("Brightdesk Systems", "Software", 150, 1_900),
    ]
    regions = ["North", "South", "East", "West"]
    formats = [DAY, TEXT, TEXT, TEXT, TEXT, TEXT, DOLLARS]
    draw = random.Random(2025).random  # The one method whose sequence Python promises to keep.
    days = sorted(date(2025, 1, 2) + timedelta(int(draw() * 180)) for _ in range(120))
    with new_sheet(path, "Ledger", [14, 12, 25, 14, 10, 10, 15]) as sheet:
        sheet.titles("Example Manufacturing Co.", "Purchase ledger, January to June 2025", "Amounts in USD")
        sheet.header(["Date", "Invoice", "Supplier", "Category", "Region", "Status", "Amount"], formats)
        first, total = sheet.row, Decimal(0)
        for number, day in enumerate(days, 1001):
            supplier, category, low, high = suppliers[int(draw() * len(suppliers))]
            amount = Decimal(int((low + draw() * (high - low)) * 100)) / 100
            status = "Open" if draw() < (0.7 if day.month == 6 else 0.1) else "Paid"
            cells: list[Cell] = [
                day,
                f"INV-{number}",
                supplier,
                category,
                regions[int(draw() * 4)],
                status,
                amount,
            ]
            sheet.add(cells, formats, {"bg_color": PALE} if number % 2 == 0 else {})
            total += amount
        last = sheet.row - 1
        sheet.add(["Total", *[None] * 5, Formula(f"=SUM(G{first}:G{last})", total)], formats, GRAND_TOTAL)
        sheet.cells.autofilter(f"A{first - 1}:G{last}")
        sheet.cells.freeze_panes(first - 1, 0)


def loan(path: Path) -> None:
    principal, yearly, months = Decimal(250_000), Decimal("0.072"), 36
    payment = cents(principal * yearly / 12 / (1 - (1 + yearly / 12) ** -months))
    formats = [DAY, *[DOLLARS] * 5]
    with new_sheet(path, "Loan", [22, 17, 14, 14, 14, 17]) as sheet:
        sheet.titles("Example Bakery LLC", "Equipment loan, repayment schedule", "Amounts in USD")
        sheet.assumption("Loan amount", principal, DOLLARS)
        sheet.assumption("Annual interest rate", yearly, "0.00%_)")
        sheet.assumption("Term in months", months, WHOLE)
        sheet.assumption("Monthly payment", Formula("=ROUND(-PMT(B6/12,B7,B5),2)", payment), DOLLARS)
        sheet.skip()
        sheet.header(
            ["Due date", "Opening balance", "Payment", "Interest", "Principal", "Closing balance"], formats
        )
        first, balance, all_interest = sheet.row, principal, Decimal(0)
        for month in range(1, months + 1):
            row, interest = sheet.row, cents(balance * yearly / 12)
            # The last payment takes up the cents that rounding has left.
            paid = (
                Formula("=$B$8", payment)
                if month < months
                else Formula(f"=B{row}+D{row}", balance + interest)
            )
            repaid = paid.value - interest
            cells: list[Cell] = [
                date(2025 + month // 12, month % 12 + 1, 1),
                Formula("=B5" if month == 1 else f"=F{row - 1}", balance),
                paid,
                Formula(f"=ROUND(B{row}*$B$6/12,2)", interest),
                Formula(f"=C{row}-D{row}", repaid),
                Formula(f"=ROUND(B{row}-E{row},2)", balance - repaid),
            ]
            sheet.add(cells, formats, {"bg_color": PALE} if month % 2 == 0 else {})
            balance, all_interest = balance - repaid, all_interest + interest
        sums = zip("CDE", (principal + all_interest, all_interest, principal), strict=True)
        totals = [Formula(f"=SUM({column}{first}:{column}{sheet.row - 1})", value) for column, value in sums]
        sheet.add(["Total", None, *totals, None], formats, GRAND_TOTAL)


def tiered_prices(path: Path) -> None:
    tiers = [
        ("Starter", 500, "4.80"),
        ("Standard", 2_000, "4.25"),
        ("Volume", 10_000, "3.60"),
        ("Wholesale", None, "2.95"),
    ]
    formats = [TEXT, WHOLE, WHOLE, DOLLARS]
    with new_sheet(path, "Prices", [24, 14, 14, 16]) as sheet:
        sheet.titles("Example Print Works", "Catalogue printing, price list 2025", "Prices in USD")
        sheet.header(["Tier", "From units", "To units", "Price per unit"], formats)
        start = 1
        for name, end, price in tiers:
            sheet.add([name, start, end, Decimal(price)], formats, {"bottom": 1, "bottom_color": "#D0D7E5"})
            start = (end or 0) + 1
        sheet.skip()
        sheet.assumption("Sales tax rate", Decimal("0.075"), PERCENT)
        sheet.skip()
        sheet.add(["Tiers are marginal: each price applies only to the units inside its tier."], style=NOTE)


def main(folder: Path) -> None:
    for make in (income_statement, budget_vs_actual, ledger, loan, tiered_prices):
        make(folder / f"{make.__name__}.xlsx")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
