"""Programs with the formula that each must give, and whether it is live."""

# One case a line reads best, however long.
# ruff: noqa: E501

from datetime import date, datetime
from typing import NamedTuple

from pot_engine.runtime.data import Fault
from pot_engine.workbook.grid import CellError
from tests.explain.sheets import Sheet, Typed, ledger, sheet, statement


class Case(NamedTuple):
    sheet: Sheet
    program: str
    formula: str | None  # None where only its value matters.
    live: bool = True


PNL, BOOK = statement(), ledger()
AWKWARD = sheet(
    ["Ref", "Code", "Name", "Padded", "Amount", "Share", "When"],
    ["a", "00417", "A*", Typed("Freight ", "Freight"), 10, Typed(18, 0.18), datetime(2025, 3, 31, 14, 30)],
    ["b", "417", "AB", "Air  freight", Typed("–", 0), Typed(7.5, 0.075), datetime(2025, 4, 1, 9, 0)],
    ["c", "00417", ">5", Typed("\xa0freight", "freight"), 30, Typed(2, 0.02), date(2025, 3, 1)],
    ["d", "1e3", 'say "hi"', "Air freight", None, Typed(1, 0.01), date(2025, 2, 1)],
    ["e", "1000", "AB", None, -4, Typed(3, 0.03), None],
)
TEXT = sheet(
    ["Item", "US", "German", "Rate", "Day", "Odd"],
    ["x", Typed("$1,496.5", 1496.5), Typed("1.234,5 €", 1234.5), Typed("5%", 0.05), Typed("31/01/2025", date(2025, 1, 31)), Typed("12 (1)", 12)],
    ["y", Typed("$(200)", -200), Typed("7,25 €", 7.25), Typed("(1.5)%", -0.015), Typed("01/02/2025", date(2025, 2, 1)), Typed("45.00-", -45)],
    ["z", 30, Typed("10 €", 10), Typed("12%", 0.12), Typed("15/03/2025", date(2025, 3, 15)), 3],
)  # fmt: skip
CODES = sheet(
    ["Ref", "Code", "Amount", "Paid"],
    ["a", Typed(417, "00417"), 10, False],
    ["b", Typed(52, "00052"), Typed(CellError("#REF!"), Fault("holds #REF!")), True],
    ["c", Typed(9, "00009"), 5, Typed("true", True)],
)
FLOWS = sheet(
    ["Year", "Date", "Flow"],
    ["0", date(2025, 1, 1), -1000],
    ["1", date(2025, 9, 15), 400],
    ["2", date(2026, 8, 1), 500],
    ["3", date(2028, 2, 29), 450],
)
SPACED = sheet(["Item", "Cost"], ["a", 9], None, ["b", 2], ["c", 5], None, ["d", 1])
MIXED = sheet(
    ["Item", "Value"], ["Debt", 2.5], ["Cash", 800], row_units={"Debt": "USD million", "Cash": "USD thousand"}
)


def cell(label, year=2024):
    return f'table.cell("{label}", "{year}")'


FREIGHT = 'table.where("Category", "==", "Freight")'
BY_REGION = '{name: rows.sum("Amount") for name, rows in table.group("Region").items()}'
FLOW, DAYS = 'table.column("Flow")', 'table.column("Date")'

CASES = [
    Case(PNL, f"percent({cell('Net income')} / {cell('Total revenue')})", "=C8/C4"),
    Case(PNL, f"growth({cell('Rent', 2023)}, {cell('Rent')})", "=(C7-B7)/ABS(B7)"),
    Case(PNL, f"{cell('Product')} - ({cell('Rent')} - {cell('Salaries')})", "=C2-(C7-C6)"),
    Case(PNL, f"in_scale({cell('Rent')}, 'million')", "=C7/1000"),
    Case(PNL, f"{cell('Rent')} > amount(500000, 'USD')", "=C7*1000>500000"),
    Case(PNL, f"{cell('Product')} + {cell('Services')} == {cell('Total revenue')}", "=ROUND(C2+C3-C4,9)=0"),
    Case(PNL, "table.sum('2024')", "=SUM(C2:C3,C6:C7)"),
    Case(PNL, "table.count()", "=ROWS(A2:A3)+ROWS(A6:A7)"),
    Case(PNL, "table.smallest('2024').label", None),
    Case(PNL, "sum(row['2024'] for row in table)", "=SUM(C2:C3,C6:C7)"),
    Case(PNL, f"mean([{cell('Rent', 2023)}, {cell('Rent')}])", "=AVERAGE(B7:C7)"),
    Case(PNL, f"cagr({cell('Rent', 2023)}, {cell('Rent')}, 3)", "=(C7/B7)^(1/3)-1"),
    Case(PNL, "largest({y: table.cell('Rent', y) for y in ('2023', '2024')})", '=CHOOSE(MATCH(MAX(B7:C7),B7:C7,0),"2023","2024")'),
    Case(PNL, "top({r.label: r['2024'] - r['2023'] for r in table}, 3)", None),
    Case(PNL, "sum(r['2024'] > r['2023'] for r in table)", None),
    Case(PNL, "all(r['2024'] > r['2023'] for r in table)", "=AND(C2>B2,C3>B3,C6>B6,C7>B7)"),
    Case(PNL, f"{cell('Rent')} if {cell('Rent')} > 0 else 0", "=C7", live=False),
    Case(PNL, "-2 ** 2 + (-2) ** 2 * 2 ** -1", "=-(2^2)+(-2)^2*2^(-1)"),
    Case(PNL, "[0.3 // 0.1, 0.3 % 0.1, -7 % 2, round(2.675, 2), int(1 / 3 * 3)]", None),
    Case(MIXED, "table.cell('Debt', 'Value') - table.cell('Cash', 'Value')", "=B2*1000-B3"),
    Case(MIXED, "table.column('Value')", None),
    Case(SPACED, "[table.largest('Cost').label, table.smallest('Cost').label]", None),
    Case(SPACED, "table.where('Cost', '<', 9).largest('Cost').label", None),
    Case(SPACED, "largest({table.row('a').label: table.cell('a', 'Cost')})", "=A2"),
    Case(BOOK, f"{FREIGHT}.sum('Amount')", '=SUMIFS(F2:F7,C2:C7,"Freight")'),
    Case(BOOK, f"{FREIGHT}.mean('Amount')", '=AVERAGEIFS(F2:F7,C2:C7,"Freight")'),
    Case(BOOK, f"{FREIGHT}.where('Amount', '>', 75.5).count()", '=COUNTIFS(C2:C7,"Freight",F2:F7,">"&75.5)'),
    Case(BOOK, "table.where('Date', 'between', period(2025, quarter=1)).sum('Amount')", '=SUMIFS(F2:F7,B2:B7,">="&DATE(2025,1,1),B2:B7,"<"&DATE(2025,4,1))'),
    Case(BOOK, "table.where('Region', 'in', ['East', 'east', 'North']).mean('Amount')", None),
    Case(BOOK, "table.where('Region', 'not in', ['East', 'North']).sum('Qty')", '=SUMIFS(E2:E7,D2:D7,"<>East",D2:D7,"<>North")'),
    Case(BOOK, "table.where('Category', 'contains', 'freight').count()", '=COUNTIFS(C2:C7,"*freight*")'),
    Case(BOOK, "table.where('Category', 'not contains', 'freight').max('Qty')", None),
    Case(BOOK, "table.where('Amount', '>', table.mean('Amount')).count()", '=COUNTIFS(F2:F7,">"&AVERAGE(F2:F7))'),
    Case(BOOK, "table.sumproduct('Qty', 'Amount')", "=SUMPRODUCT(E2:E7,F2:F7)"),
    Case(BOOK, f"{FREIGHT}.sumproduct('Qty', 'Amount')", '=SUMPRODUCT(--(TRIM(C2:C7)="Freight"),E2:E7,F2:F7)'),
    Case(BOOK, f"{FREIGHT}.min('Amount')", None),
    Case(BOOK, f"{FREIGHT}.median('Amount')", None),
    Case(BOOK, "table.where('Region', '!=', 'West').median('Amount')", None),
    Case(BOOK, "table.largest('Amount')['Region']", "=INDEX(D2:D7,MATCH(MAX(F2:F7),F2:F7,0))"),
    Case(BOOK, f"{FREIGHT}.largest('Date')['Amount']", None),
    Case(BOOK, "table.where('Region', '==', 'North').only()['Date']", '=INDEX(B2:B7,MATCH("North",D2:D7,0))'),
    Case(BOOK, f"{FREIGHT}.where('Region', '==', 'West').only()['Amount']", None),
    Case(BOOK, "days_between(table.min('Date'), table.max('Date'))", "=MAX(B2:B7)-MIN(B2:B7)"),
    Case(BOOK, BY_REGION, None),
    Case(BOOK, f"largest({BY_REGION})", None, live=False),
    Case(BOOK, "table.sort('Amount', descending=True).head(2).sum('Amount')", "=SUM(F3,F7)", live=False),
    Case(BOOK, "tiered(table.sum('Qty'), [(10, 3.2), (None, 2.75)])", None),
    Case(AWKWARD, "table.where('Code', '==', '00417').sum('Amount')", '=SUMPRODUCT(--(TRIM(B2:B6)="00417"),E2:E6)'),
    Case(AWKWARD, "table.where('Code', '==', '1e3').count()", None),
    Case(AWKWARD, "table.where('Name', '==', 'A*').count()", '=SUMPRODUCT(--(TRIM(C2:C6)="A*"))'),
    Case(AWKWARD, "table.where('Name', 'contains', '*').count()", None),
    Case(AWKWARD, "table.where('Name', '==', '>5').sum('Amount')", None),
    Case(AWKWARD, "table.where('Name', '!=', 'say \"hi\"').count()", '=COUNTIFS(C2:C6,"<>"&"say ""hi""")'),
    Case(AWKWARD, "table.where('Padded', 'in', ['Freight', 'air freight']).count()", None),
    Case(AWKWARD, "table.mean('Amount')", "=SUM(E2:E6)/COUNTA(E2:E6)"),
    Case(AWKWARD, "table.where('Name', '==', 'AB').mean('Amount')", None),
    Case(AWKWARD, "table.median('Amount')", "=MEDIAN(E2,N(E3),E4,E6)", live=False),
    Case(AWKWARD, "table.cell('a', 'Share') * table.cell('a', 'Amount')", "=F2/100*E2"),
    Case(AWKWARD, "table.where('Share', '>', 0.025).mean('Share')", None),
    Case(AWKWARD, "table.where('When', '<=', date(2025, 3, 31)).count()", None),
    Case(AWKWARD, "table.where('When', '==', date(2025, 3, 31)).sum('Amount')", None),
    Case(AWKWARD, "table.where('When', '!=', date(2025, 3, 31)).count()", None),
    Case(AWKWARD, "table.max('When')", "=INT(MAX(G2:G6))"),
    Case(CODES, "table.where('Code', '==', '00417').sum('Amount')", "=SUM(C2)", live=False),
    Case(CODES, "table.where('Ref', '!=', 'b').sum('Amount')", '=SUMIFS(C2:C4,A2:A4,"<>b")'),
    Case(CODES, "table.where('Ref', '!=', 'b').max('Amount')", "=MAX(C2,C4)", live=False),
    Case(CODES, "table.cell('c', 'Paid')", '=TRIM(D4)="TRUE"'),
    Case(TEXT, "table.cell('x', 'US')", '=VALUE(SUBSTITUTE(SUBSTITUTE(B2,"$",""),",",""))'),
    Case(TEXT, "table.sum('US')", None),
    Case(TEXT, "table.sum('German')", None, live=False),
    Case(TEXT, "table.max('Rate')", None),
    Case(TEXT, "table.cell('y', 'Rate')", None),
    Case(TEXT, "table.smallest('US')['Rate']", None),
    Case(TEXT, "table.where('Day', '>=', date(2025, 2, 1)).sum('US')", None, live=False),
    Case(TEXT, "table.sum('Odd')", None, live=False),
    Case(FLOWS, f"{FLOW}[0] + npv(0.08, {FLOW}[1:])", "=C2+NPV(0.08,C3:C5)"),
    Case(FLOWS, f"irr({FLOW})", "=IRR(C2:C5)"),
    Case(FLOWS, f"irr([-200, *{FLOW}[1:]])", None),
    Case(FLOWS, f"xnpv(0.08, {FLOW}, {DAYS})", "=XNPV(0.08,C2:C5,B2:B5)"),
    Case(FLOWS, f"xnpv(-0.01, {FLOW}, {DAYS})", None),
    Case(FLOWS, f"xirr({FLOW}, {DAYS})", "=XIRR(C2:C5,B2:B5)"),
    Case(FLOWS, f"pmt(0.06 / 12, 360, {FLOW}[0])", "=PMT(0.06/12,360,C2)"),
    Case(FLOWS, f"pv(0.05, 10, {FLOW}[1], 0, 1) + fv(0.05, 10, {FLOW}[1], 5)", "=PV(0.05,10,C3,0,1)+FV(0.05,10,C3,5)"),
]  # fmt: skip

# ironcalc cannot work these out, so only LibreOffice checks them.
DISTINCT = [
    Case(BOOK, "table.count_distinct('Category')", None),
    Case(BOOK, "table.where('Region', '==', 'East').count_distinct('Category')", None),
]
