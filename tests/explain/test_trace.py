from pot_engine.explain.trace import MOST_STEPS
from pot_engine.runtime.data import Note
from tests.explain.formula_cases import BOOK, BY_REGION, FREIGHT, PNL, cell
from tests.explain.sheets import sheet, statement


def lines(answer):
    return [(step.label, step.cells, step.how) for step in answer.trace]


def test_inputs_then_their_title_then_named_steps():
    source = statement(notes=(Note("Acme", "A20"), Note("(USD in thousands)", "A21", gives_units=True)))
    program = f"""
old, new = {cell("Rent", 2023)}, {cell("Rent")}
rent_change = new - old
result = percent(rent_change / ((old + new) / 2))
"""
    answer = source.answer(program)
    assert lines(answer) == [
        ("Rent, 2024", ("C7",), "cell"),
        ("Rent, 2023", ("B7",), "cell"),
        ("Units", ("A21",), "title"),
        ("Rent change", (), "C7 − B7"),
        ("Result", (), "Rent change ÷ ((B7 + C7) ÷ 2)"),
    ]
    assert (answer.trace[3].value, answer.trace[3].unit) == (-1000, "USD thousand")


def test_a_program_cannot_rename_a_cell():
    answer = PNL.answer(
        f"net_income = {cell('Rent')}\ntrace = {{'Revenue': net_income}}\nresult = net_income"
    )
    assert lines(answer) == [("Rent, 2024", ("C7",), "cell")]


def test_a_cell_read_twice_is_listed_once():
    assert lines(PNL.answer(f"result = {cell('Rent')} + {cell('Rent')}", home="Summary")) == [
        ("Rent, 2024", ("Data!C7",), "cell"),
        ("Result", (), "Data!C7 + Data!C7"),
    ]


def test_an_aggregate_is_one_step():
    answer = BOOK.answer(f"result = {FREIGHT}.where('Qty', '>=', 4).sum('Amount')")
    how = "sum of Amount where Category is Freight and Qty ≥ 4: 2 of 6 rows"
    assert lines(answer) == [("Result", ("F2:F7", "C2:C7", "E2:E7"), how)]


def test_a_choice_names_its_candidates():
    *sums, choice = BOOK.answer(f"result = largest({BY_REGION})").trace
    assert [step.label for step in sums] == [f"Sum of Amount, {name}" for name in ("East", "West", "North")]
    assert choice.value == "East"
    assert choice.how.startswith("the one with the largest of Sum of Amount, East")


def test_the_comparison_that_steered_a_branch_is_shown():
    answer = PNL.answer(f"result = 'up' if {cell('Rent')} > {cell('Rent', 2023)} else 'down'")
    assert [(step.value, step.how) for step in answer.trace if not step.cells] == [
        (False, "C7 > B7"),
        ("down", "given"),
    ]


def test_a_huge_graph_gives_a_small_trace():
    source = sheet(["Ref", "Amount"], *([f"r{n}", n] for n in range(4000)))
    answer = source.answer("result = 0\nfor row in table:\n    result = result * 0.5 + row['Amount']")
    assert len(answer.trace) == MOST_STEPS
    assert answer.trace[-1].value == answer.value
    assert max(len(step.how) for step in answer.trace) < 200
    left_out = next(step for step in answer.trace if step.label == "Steps left out")
    assert (left_out.value, left_out.cells) == (3951, ("B27:B3977",))
