from datetime import date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pot_engine.runtime.data import Fault, Period
from pot_engine.table.dates import read_dates
from pot_engine.table.formats import read_format
from pot_engine.table.hints import caption_hint, label_hint, prose_hint
from pot_engine.table.numbers import decimal_mark, parse_number
from pot_engine.table.periods import find_periods, parse_period


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("2024A", Period(2024)),
        ("FY24", Period(2024, fiscal=True)),
        ("FY2023/24", Period(2024, fiscal=True)),
        ("2017/2018", Period(2018, fiscal=True)),
        ("Q3 FY25", Period(2025, quarter=3, fiscal=True)),
        ("Q3FY25", Period(2025, quarter=3, fiscal=True)),
        ("3Q24", Period(2024, quarter=3)),
        ("2024-Q1", Period(2024, quarter=1)),
        ("first quarter of 2024", Period(2024, quarter=1)),
        ("H1", Period(half=1)),
        ("Mar-24", Period(2024, month=3)),
        ("MAR-2024", Period(2024, month=3)),
        ("Mar 24", Period(2024, month=3)),
        ("2024-03", Period(2024, month=3)),
        ("Mar 31", Period(month=3, day=31)),
        ("As of 31 Mar 2025", Period(2025, month=3, day=31)),
        ("12/31/08", Period(2008, month=12, day=31)),
        ("Year ended December 31, 2019", Period(2019, month=12, day=31, months=12)),
        ("Three Months Ended June 30, 2024", Period(2024, month=6, day=30, months=3)),
        ("52 weeks ended 30 Mar 2019", Period(2019, month=3, day=30, months=12)),
        ("YTD Mar 2025", Period(2025, month=3, to_date=True)),
        ("Full Year", Period(months=12)),
        *((text, None) for text in ("Sales 2023", "03/04/2025", "30 Feb 2025", "Year 1", "H3", "$2019", "")),
    ],
)
def test_parse_period(text, period):
    assert parse_period(text) == period


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("Net sales 2023", ["2023"]),
        ("growth from Q1 2023 to Q1 2024", ["Q1 2023", "Q1 2024"]),
        ("change in 2018/2019", ["2018", "2019"]),
        ("Jan-Mar 2024", ["Jan", "Mar 2024"]),
        ("INV-2024-001 for $2019 or 2019.5", []),
        ("costs that may rise, Inc/(Dec)", []),
    ],
)
def test_find_periods(text, spans):
    assert [text[mention.start : mention.end] for mention in find_periods(text)] == spans


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("(300.25)", "-300.25", ""),
        ("45.00-", "-45", ""),
        ("− 5.25", "-5.25", ""),
        ("$(1,234)", "-1234", "$"),
        ("($1,234)", "-1234", "$"),
        ("$ -1234 ( 1234 )", "-1234", "$"),
        ("CHF 1'250.50", "1250.5", "CHF"),
        ("₹12,34,567", "1234567", "₹"),
        ("1 250 000", "1250000", ""),
        ("$1,200 CAD", "1200", "CAD"),
        ("£2.5m", "2.5", "£ million"),
        ("(5)%", "-0.05", "%"),
        ("5% ( 5 % )", "0.05", "%"),
        ("25 bps", "0.0025", "bps"),
        ("1.5x", "1.5", ""),
        ("120 CR", "-120", ""),
        ("1,234 (2)", "1234", ""),
        ("$—", "0", "$"),
        ("1.5E+06", "1500000", ""),
    ],
)
def test_parse_number(text, value, unit):
    number = parse_number(text)
    assert (number.value, str(number.unit)) == (Decimal(value), unit)


@pytest.mark.parametrize(
    "text", ["1-30", "91+", "1,23", "1.2.3", "(5", "--5", "€5 USD", "E2048", "NaN", "٣", ""]
)
def test_text_that_is_no_number(text):
    assert parse_number(text) is None


def test_decimal_mark_needs_evidence():
    marks = [decimal_mark(texts) for texts in (["1.250", "980,25"], ["1,250", "0.5"], ["1.250", "7"])]
    assert marks == [",", ".", ""]


@given(
    st.decimals(-(10**12), 10**12, places=2),
    st.sampled_from([",.", ".,", "'.", " ,"]),
    st.sampled_from(["-{}", "({})", "{}-"]),
)
def test_any_amount_reads_back_in_any_convention(amount, marks, negative):
    text = f"{abs(amount):,f}".translate(str.maketrans(",.", marks))
    assert parse_number(negative.format(text) if amount < 0 else text, marks[1]).value == amount


@given(
    st.dates(date(1970, 1, 1), date(2069, 12, 31)),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y"]),
)
def test_any_date_reads_back(day, form):
    assert read_dates([day.strftime(form)]) == {day.strftime(form): day}


def test_a_time_of_day_is_kept():
    assert list(read_dates(["3/14/2025 2:05 PM"]).values()) == [datetime(2025, 3, 14, 14, 5)]


def test_dates_in_both_orders_settle_nothing():
    dates = read_dates(["25/03/2025", "03/25/2025", "03/04/2025"])
    assert dates["25/03/2025"] == dates["03/25/2025"] == date(2025, 3, 25)
    assert isinstance(dates["03/04/2025"], Fault)
    assert "both orders" in dates["03/04/2025"].why


@pytest.mark.parametrize(
    ("code", "currency", "scale", "shown_scale", "style"),
    [
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_)', "$", None, 0, ""),
        ("[$€-x-euro2] #,##0.00", "€", None, 0, ""),
        ("#,##0.00\\ [$CHF]", "CHF", None, 0, ""),
        ("[$-409]#,##0", "", None, 0, ""),
        ("#,##0_€", "", None, 0, ""),
        ('#,##0,"K"', "", 0, 3, ""),
        ("0.0,,", "", None, 6, ""),
        ('"£"0.0"m"', "£", 6, 0, ""),
        ("0.0%;[Red]-0.0%", "", None, 0, "percent"),
    ],
)
def test_read_format(code, currency, scale, shown_scale, style):
    hint = read_format(code).hint
    assert (hint.currency, hint.scale, hint.shown_scale, hint.style) == (currency, scale, shown_scale, style)


@pytest.mark.parametrize(
    ("text", "currency", "scale"),
    [
        ("USD'000", "USD", 3),
        ("TEUR", "EUR", 3),
        ("in Mio. EUR", "EUR", 6),
        ("RMB’Million", "RMB", 6),
        ("Thousands of Canadian dollars", "CAD", 3),
        ("(000s)", "", 3),
        ("€bn", "€", 9),
        ("A loan of $2 million", "", None),
        ("Deals over 10,000", "", None),
        ("USD M&A pipeline", "USD", None),
        ("EUR and USD balances", "", None),
        ("Employer 401(k) match", "", None),
        ("Section 162 (m) pay", "", None),
        ("FY24 (m)", "", 6),
        ("Drawn (m)", "", 6),
        ("Cable laid (m)", "", None),
        ("Rainfall (mm)", "", None),
        ("Duluth, MN", "", None),
        ("Rochester MN branch", "", None),
        ("USD MN", "USD", 6),
        ("Revenue (Mn)", "", 6),
        ("Prepared by Mrs Shah", "", None),
        ("MARS BAKERY", "", None),
        ("Thousand Oaks clinic", "", None),
        ("Stores in Thousand Oaks", "", None),
        ("In Thousands Except Ratios", "", 3),
        ("Million EUR", "EUR", 6),
        ("Balance £ b/f", "£", None),
        ("£ Cr", "£", None),
        ("₹ Cr", "₹", 7),
        ("GBP Mill Lane depot", "GBP", None),
        ("Cost centre 000", "", None),
        ("Account 4100-000", "", None),
        ("Units '000", "", 3),
        ("Premium per $000 of cover", "$", None),
        ("Sterling Freight Ltd", "", None),
        ("Euro Spares stock list", "", None),
        ("Run by Anna Sterling", "", None),
        ("Amounts in Sterling", "GBP", None),
        ("RS Components account", "", None),
        ("PHP developer rates", "", None),
        ("Payroll (PHP)", "PHP", None),
        ("CAD software licences", "", None),
    ],
)
def test_caption_hint(text, currency, scale):
    assert caption_hint(text)[:2] == (currency, scale)


@pytest.mark.parametrize(
    ("text", "currency", "scale"),
    [
        ("Includes EUR invoices at the closing rate", "", None),
        ("Converted from GBP", "", None),
        ("Volumes in thousands; revenue in USD", "USD", None),
        ("Excluding VAT, in GBP thousands", "GBP", 3),
    ],
)
def test_a_title_gives_only_the_units_of_the_whole_table(text, currency, scale):
    assert prose_hint(text)[:2] == (currency, scale)


@pytest.mark.parametrize(
    ("label", "style", "word"),
    [
        ("Ticket price pp", "", ""),
        ("Margin change (pp)", "points", ""),
        ("Penny Lane", "", ""),
        ("2025 (p)", "", ""),
        ("Dividend (p)", "", "p"),
    ],
)
def test_points_and_pence_are_told_from_their_lookalikes(label, style, word):
    assert (label_hint(label).style, label_hint(label).word) == (style, word)


@pytest.mark.parametrize(
    ("label", "is_count"),
    [
        ("Gas (MMcf)", True),
        ("Total BOE", True),
        ("Flour (lb)", True),
        ("Flour 5 lb", False),
        ("Netback per boe", False),
    ],
)
def test_a_label_that_names_a_measure_is_no_money(label, is_count):
    assert (label_hint(label).nature == "count") == is_count


PIECES = [
    *"0123456789 .,-/()%$€'\"[];_*\\#",
    "FY",
    "Q",
    "Mar",
    "20",
    "000",
    "m",
    "in ",
    "per ",
    "shares",
    "İ",
    "ſ",
    "²",
]


@given(
    st.lists(
        st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(), min_size=20, max_size=20
    )
)
def test_no_text_breaks_a_parser(texts):
    assert set(read_dates(texts)) <= set(texts)
    for text in texts:
        assert all(0 <= mention.start < mention.end <= len(text) for mention in find_periods(text))
        assert all(number.value.is_finite() for mark in ".," if (number := parse_number(text, mark)))
        assert read_format(text).hint.shown_scale % 3 == 0
        assert label_hint(text).scale in (None, 0, 3, 6, 9)
