import subprocess
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pot_engine.audit.checks import Checker
from pot_engine.explain import explain
from pot_engine.explain.answer import answer_rows
from pot_engine.runtime.data import Figure, Note
from pot_engine.runtime.graph import Graph
from pot_engine.runtime.unit import PERCENT
from pot_engine.workbook.grid import CellError
from tests.explain.formula_cases import BOOK, BY_REGION, CASES, DISTINCT, PNL, cell
from tests.explain.sheets import ledger, sheet, statement
from tests.support import run_unsandboxed


@pytest.fixture(scope="module")
def checker():
    with Checker() as checker:
        yield checker


def assert_ties(checker, answer, source):
    check = checker.formula(answer, source.grids)
    assert check.outcome == "passed", (check.detail, answer.notes)


def try_answer(source, program):
    """Random programs may divide by zero or meet a tie."""
    graph = run_unsandboxed(f"result = {program}", [source.table])
    assume(isinstance(graph, Graph))
    return explain(graph, [source.table], home_sheet="Data")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.program[:60])
def test_formula_is_the_expected_one_and_gives_the_answer(checker, case):
    answer = case.sheet.answer(f"result = {case.program}")
    assert case.formula in (None, answer.formula), answer.formula
    assert_ties(checker, answer, case.sheet)
    assert answer.formula_is_live is case.live
    assert any("ties today" in note for note in answer.notes) is not case.live


def test_libreoffice_agrees(need, tmp_path):
    book, expected = openpyxl.Workbook(), []
    for number, case in enumerate(CASES + DISTINCT):
        page, answer = book.create_sheet(f"Case {number}"), case.sheet.answer(f"result = {case.program}")
        for values in zip(*case.sheet.grid.values, strict=True):
            page.append([value.code if isinstance(value, CellError) else value for value in values])
        formulas = answer.formulas or [answer.formula]
        for line, (formula, (row, _)) in enumerate(zip(formulas, answer_rows(answer), strict=True), 1):
            page.cell(line, 20, formula)
            expected.append((page.title, line, formula, row[-1]))
    book.save(tmp_path / "cases.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "out", tmp_path / "cases.xlsx"]
    subprocess.run([need("soffice"), profile, *convert], check=True, capture_output=True, timeout=300)
    calculated = openpyxl.load_workbook(tmp_path / "out" / "cases.xlsx", data_only=True)
    wrong = []
    for title, line, formula, value in expected:
        found = calculated[title].cell(line, 20).value
        if isinstance(value, Decimal):
            value = pytest.approx(float(value), rel=1e-9, abs=1e-12)
        elif isinstance(value, date):
            found = found if isinstance(found, datetime) else openpyxl.utils.datetime.from_excel(found)
            value = datetime(value.year, value.month, value.day)
        if found != value:
            wrong.append((formula, found, value))
    assert wrong == []


def test_a_table_has_a_formula_for_each_row():
    answer = BOOK.answer(f"result = {BY_REGION}")
    assert answer.formula is None
    assert answer.formulas == tuple(f'=SUMIFS(F2:F7,D2:D7,"{name}")' for name in ("East", "West", "North"))


@pytest.mark.parametrize(
    ("name", "prefix"),
    [("Costs", "Costs!"), ("P&L", "'P&L'!"), ("Bob's", "'Bob''s'!"), ("FY24", "'FY24'!"), ("RC", "'RC'!")],
)
def test_cells_on_another_sheet_carry_its_name(checker, name, prefix):
    source = statement(name=name)
    answer = source.answer(f"result = table.sum('2023') + {cell('Rent')}", home="Summary")
    assert answer.formula == f"=SUM({prefix}B2:B3,{prefix}B6:B7)+{prefix}C7"
    assert_ties(checker, answer, source)


def test_a_figure_is_a_reference_only_if_it_has_a_cell_to_itself():
    rate = Figure(Decimal("0.21"), PERCENT, "21%")
    notes = (Note("Tax at 21%", "A12", (rate,)), Note("Tax | 21%", "A13", (replace(rate, cell="B13"),)))
    in_text, in_cell = (
        statement(notes=notes).answer(f"result = {cell('Rent')} * table.figure({n})") for n in (0, 1)
    )
    assert (in_text.formula, in_text.formula_is_live) == ("=C7*0.21", False)
    assert (in_cell.formula, in_cell.formula_is_live) == ("=C7*B13", True)


@pytest.mark.parametrize(
    ("program", "why"),
    [
        ("x = c\nfor n in range(70):\n    x = abs(x)\nresult = x", "longer or deeper"),
        ("x = c\nfor n in range(5000):\n    x = x * 1\nresult = x", "longer or deeper"),
        ("x = c\nfor n in range(60):\n    x = (x + x) / 2\nresult = x", "longer or deeper"),
        ("result = solve(lambda x: x * c - c, 0, 5)", "no function"),
        ("result = len([r for r in table if r['2024'] > 0])", "only repeat the answer"),
    ],
)
def test_a_formula_is_whole_or_absent(program, why):
    answer = PNL.answer(f"c = {cell('Rent')}\n{program}")
    assert (answer.formula, answer.formula_is_live) == (None, False)
    assert why in answer.notes[-1]


def test_a_long_running_total_is_one_range():
    source = sheet(["Ref", "Amount"], *([f"r{n}", n] for n in range(5000)))
    answer = source.answer("result = 0\nfor row in table:\n    result += row['Amount']")
    assert (answer.formula, answer.formula_is_live) == ("=SUM(B2:B5001)", True)


AMOUNTS = st.integers(-(10**7), 10**7).map(lambda cents: Decimal(cents) / 100)
POSITIVE = st.integers(100, 10**6).map(lambda cents: Decimal(cents) / 100)
SCALES = st.sampled_from(["USD", "USD thousand", "USD million"])
MONEY = st.recursive(
    st.sampled_from([f"table.cell('{label}', 'Value')" for label in "abcd"] + ["amount(2.5, 'USD million')"]),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from("+-"), inner),
        st.builds(
            "({} {} {})".format, inner, st.sampled_from("*/"), st.sampled_from(["3", "-0.7", "1.1**-2"])
        ),
        st.builds("{}([{}, {}, {}])".format, st.sampled_from(["min", "max", "mean", "median"]), *[inner] * 3),
        st.builds("{}({})".format, st.sampled_from(["-", "abs"]), inner),
        st.builds("in_scale({}, 'thousand')".format, inner),
    ),
    max_leaves=8,
)


@given(
    program=MONEY | st.builds("{} / {}".format, MONEY, MONEY),
    before=st.tuples(*[AMOUNTS] * 4),
    after=st.tuples(*[AMOUNTS] * 4),
    scales=st.tuples(*[SCALES] * 4),
)
def test_arithmetic_across_scales_ties_before_and_after_an_edit(checker, program, before, after, scales):
    units = dict(zip("abcd", scales, strict=True))
    old, new = (
        sheet(["Item", "Value"], *zip("abcd", v, strict=True), row_units=units) for v in (before, after)
    )
    answer, later = try_answer(old, program), try_answer(new, program)
    assert answer.formula_is_live
    assert_ties(checker, answer, old)
    assert_ties(checker, replace(later, formula=answer.formula), new)


CATEGORIES = ["Rent", "rent", "Air freight", "Freight", "A*", "007", "7", "<none>", "Q1 2025"]
RECORDS = st.lists(
    st.tuples(
        st.dates(date(2025, 1, 1), date(2025, 3, 31)),
        st.sampled_from(CATEGORIES),
        st.sampled_from(["East", "West", None]),
        st.integers(0, 9),
        AMOUNTS,
    ),
    min_size=12,
    max_size=12,
)
FILTERS = st.one_of(
    st.builds("'Category', {!r}, {!r}".format, st.sampled_from(["==", "!="]), st.sampled_from(CATEGORIES)),
    st.builds("'Category', {!r}, 'fre'".format, st.sampled_from(["contains", "not contains"])),
    st.builds("'Region', {!r}, ['East', 'West']".format, st.sampled_from(["in", "not in"])),
    st.builds("'Qty', {!r}, 4".format, st.sampled_from(["<", "<=", ">", ">=", "!="])),
    st.builds("'Date', {!r}, date(2025, 2, 10)".format, st.sampled_from(["<", "<=", ">", ">="])),
)
ENDINGS = st.sampled_from(
    [
        *(f"{function}('Amount')" for function in ("sum", "mean", "median", "min", "max")),
        *("count()", "sumproduct('Qty', 'Amount')", "largest('Amount').label", "smallest('Amount')['Date']"),
    ]
)


def random_ledger(records, spacer):
    """The first rows make sure that every value a filter may name occurs."""
    fixed = [
        (date(2025, 1, 9), name, ["East", "West"][n % 2], n, n + 0.5) for n, name in enumerate(CATEGORIES)
    ]
    rows = [[f"r{n}", *record] for n, record in enumerate(fixed + records)]
    return ledger([*rows[:14], None, *rows[14:]] if spacer else rows)


@given(st.lists(FILTERS, max_size=2), ENDINGS, RECORDS, RECORDS, st.booleans())
def test_filters_tie_and_live_ones_survive_an_edit(checker, filters, ending, before, after, spacer):
    program = "table" + "".join(f".where({test})" for test in filters) + f".{ending}"
    old, new = random_ledger(before, spacer), random_ledger(after, spacer)
    answer, later = try_answer(old, program), try_answer(new, program)
    assert_ties(checker, answer, old)
    assert answer.formula_is_live or (spacer and "median" in ending)
    if answer.formula_is_live:
        assert_ties(checker, replace(later, formula=answer.formula), new)


@given(
    st.lists(st.tuples(AMOUNTS, AMOUNTS), min_size=3, max_size=6),
    st.sampled_from(["top({}, 2)", "bottom({}, 3)", "largest({})", "smallest({})"]),
    st.sampled_from(["r['New']", "r['New'] - r['Old']"]),
)
def test_picks_tie(checker, figures, choice, key):
    source = sheet(["Item", "Old", "New"], *([f"item {n}", *pair] for n, pair in enumerate(figures)))
    answer = try_answer(source, choice.format(f"{{r.label: {key} for r in table}}"))
    assert_ties(checker, answer, source)


@given(
    st.lists(POSITIVE, min_size=2, max_size=6),
    st.integers(0, 30).map(lambda n: Decimal(n) / 100),
    st.sampled_from(
        ["npv({r}, f)", "xnpv({r}, f, d)", "irr(f)", "xirr(f, d)", "pmt({r}, 24, f[0], f[1], 1)"]
    ),
)
def test_finance_ties(checker, inflows, rate, program):
    flows = [-sum(inflows) * Decimal("0.8"), *inflows]
    source = sheet(
        ["N", "Date", "Flow"], *([f"n{n}", date(2025 + n, n + 1, 9), f] for n, f in enumerate(flows))
    )
    lists = "f, d = table.column('Flow'), table.column('Date')\n"
    assert_ties(checker, source.answer(f"{lists}result = {program.format(r=rate)}"), source)
