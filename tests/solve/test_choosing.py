"""Among several tables, one with no title is not taken for whatever the question names."""

from pot_engine.planner import Plan, Refusal
from pot_engine.solve.inputs import all_tables, choose_table
from pot_engine.workbook.memory import grid_from_rows
from tests.planner.builtin.cases import PLANNER

UNTITLED = [[None, "Amount"], ["2026", 400], ["2027", 300], ["2028", 150], ["Thereafter", 50], ["Total", 900]]
QUESTION = "what percentage of lease payments are due in 2027?"


def beside(neighbour):
    choices = all_tables([grid_from_rows([*UNTITLED, [], [], [], *neighbour])])
    assert len(choices) == 2
    assert isinstance(PLANNER.plan(QUESTION, choices[0].tables), Plan)
    return choices


def leases(*years):
    return [["Year", "Lease payments"], *([year, 10] for year in years), ["Total", 10 * len(years)]]


def test_it_does_not_compete_with_a_table_that_answers():
    choices = beside(leases("2026", "2027", "2028"))
    assert choose_table(QUESTION, choices, PLANNER) is choices[1]


def test_it_does_not_win_over_a_table_that_cannot_answer():
    choices = beside(leases("2030", "2031", "2032"))
    assert choose_table(QUESTION, choices, PLANNER) is not choices[0]


def test_it_is_not_chosen_for_sharing_the_most_words():
    choices = beside([["Site", "Staff"], ["North", 4], ["South", 6]])
    chosen = choose_table(QUESTION, choices, PLANNER)
    assert isinstance(chosen, Refusal) and "no title" in chosen.reason


def test_it_still_answers_a_question_in_its_own_words():
    choices = beside([["Site", "Staff"], ["North", 4], ["South", 6]])
    assert choose_table("amount in 2027", choices, PLANNER) is choices[0]
