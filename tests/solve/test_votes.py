import threading
from datetime import date
from decimal import Decimal

import pytest

from pot_engine.explain.answer import Answer, AnswerUnit
from pot_engine.planner.model.extract import Reply
from pot_engine.runtime.unit import Unit
from pot_engine.solve.agreement import Comparison
from pot_engine.solve.window import read_window
from tests.model_fixtures import GOOD, OTHER, outcomes

THIRD = GOOD.replace("2024", "2023")
DECLINE = 'decline("No.")'


def test_votes_are_asked_for_together_and_the_majority_wins(server, ask):
    together = threading.Barrier(3, timeout=60)

    def once_all_have_come(reply):
        return lambda _: (together.wait(), reply)[1]

    server.says(*map(once_all_have_come, [OTHER, GOOD, GOOD.replace("percent", "points")]))
    answer = ask(votes=3, sanity=True)
    assert (answer.value, outcomes(answer)["votes"]) == (Decimal("0.055"), "passed")
    assert (len(server.sent()), len(server.sent("sanity"))) == (3, 1)


def test_without_a_majority_the_plurality_and_its_rivals_are_shown(server, ask):
    server.says(GOOD, OTHER, GOOD, THIRD)
    answer = ask(votes=4)
    assert answer.status == "review"
    assert [(one.display, one.votes) for one in answer.candidates] == [("5.5%", 2), ("61%", 1), ("5.625%", 1)]


def test_the_tolerance_is_the_users(server, ask):
    server.says(GOOD, THIRD)
    assert ask(votes=2, vote_tolerance=0.05).status == "ok"


@pytest.mark.parametrize(
    ("replies", "status"),
    [([GOOD, "x", "x"], "review"), ([GOOD, DECLINE, DECLINE], "declined"), (["x", "x", "x"], "error")],
)
def test_a_failed_program_still_counts_among_the_votes(server, ask, replies, status):
    server.says(*replies)
    assert ask(votes=3, repairs=0).status == status


def test_the_built_in_planner_is_a_second_opinion(server, ask):
    server.says('result = table.cell("Revenue", "2023")')
    answer = ask("revenue in 2024")
    assert answer.status == "review"
    assert [(one.planner, one.value) for one in answer.candidates] == [("model:m", 800), ("builtin", 1000)]
    server.says('result = [in_scale(table.cell("Revenue", "2024"), "million")]')
    assert outcomes(ask("revenue in 2024"))["second opinion"] == "passed"


def unit(text):
    return AnswerUnit.of(Unit.parse(text))


def answer(value, label=""):
    def exact(item):
        if isinstance(item, list):
            return tuple(map(exact, item))
        return Decimal(str(item)) if type(item) in (int, float) else item

    return Answer("ok", value=exact(value), unit=unit(label))


@pytest.mark.parametrize(
    ("first", "second", "question", "agree"),
    [
        (answer(1500, "USD thousand"), answer(1.5, "$ million"), "", True),
        (answer(1500, "USD thousand"), answer(1500, "USD"), "", False),
        (answer(5, "USD"), answer(5, "EUR"), "", False),
        (answer(5, "hours"), answer(5, "days"), "", False),
        (answer(5), answer(-5), "", False),
        (answer(0.05, "%"), answer(0.05, "pp"), "", True),
        (answer(0.05, "%"), answer(5), "", False),
        (answer(0.1183, "%"), answer(0.11827, "%"), "margin to 2 decimal places", True),
        (answer(0.1183, "%"), answer(0.11827, "%"), "margin", False),
        (answer(1000), answer(1400), "to the nearest dollar", False),
        (answer(1200), answer(1234), "to the nearest hundred", True),
        (answer([1, 2]), answer([["a", 1], ["b", 2]]), "", True),
        (answer([1, 2]), answer([2, 1]), "", False),
        (answer([1, 2]), answer([1]), "", False),
        (answer(["a", "b"]), answer([["B", 1], ["A", 2]]), "which", True),
        (answer(["a", "b"]), answer(["b", "a"]), "rank them", False),
        (answer([["a", 1], ["b", 2]]), answer([["b", 2], ["a", 1]]), "", True),
        (answer([["a", 1], ["b", 2]]), answer([["b", 1], ["a", 2]]), "", False),
        (answer(2019), answer("December 31, 2019"), "", True),
        (answer("2019"), answer("FY18"), "", False),
        (answer("Revenue > Other"), answer("Other"), "", True),
        (answer("Revenue > Other"), answer("Costs > Other"), "", False),
        (answer(date(2025, 3, 1)), answer("2025-03-01"), "", True),
        (answer(True), answer(1), "", False),
    ],
)
def test_agreement_forgives_form_and_nothing_else(first, second, question, agree):
    comparison = Comparison(question, 1e-9)
    assert comparison.agree(first, second) == comparison.agree(second, first) == agree


@pytest.mark.parametrize(
    ("estimate", "value", "label", "objection"),
    [
        ('"scale": "million"', "5000", "USD thousand", None),
        ('"scale": "million"', "50000", "USD thousand", "at least -1 and at most 9 million"),
        ('"scale": "million"', "5", "", None),
        ('"scale": "percent"', "5", "%", "at least -1 and at most 9 percent"),
        ('"integer": true', "2.5", "", "a whole number"),
        ('"non_negative": true', "-0.5", "", "a figure that is not negative"),
        ('"currency": "EUR"', "5", "$", "an amount in EUR"),
        ('"currency": "USD"', "5", "$", None),
        ('"decimals": 1', "0.0525", "%", "a figure rounded to 1 places"),
        ('"decimals": 1', "0.052", "%", None),
    ],
)
def test_the_window_and_its_constraints(estimate, value, label, objection):
    window = read_window(Reply(f'{{"low": -1, "high": 9, {estimate}}}'), asks_to_round=True)
    assert window.objection(Decimal(value), unit(label)) == objection
