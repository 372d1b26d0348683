"""Any text, as a question or as a formula, is understood or refused, and never crashes its parser."""

from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from pot_engine.audit.calls import find_calls, substitute
from pot_engine.planner import Refusal
from tests.planner.builtin.cases import PLANNER, read, tables_of

WORDS = (
    "total revenue amount net margin average top growth of in by from to and or not per over between "
    "2024 FY24 Q5 H1 March 31 0 1e999 99999999999 31/02/2024 0000-00-00 1,2,3 "
    "² ½ ٣ % $ € - + * / ^ ( ) , . ' \""
)
PIECES = ["POT_ASK(", "[1]!", "_xludf.", "SUM(", "A1:B2", "T[[a],[b]]", *"()[]{},;'\"&@ "]


def jumble(parts, glue):
    return st.lists(st.sampled_from(parts) | st.text(max_size=3), max_size=12).map(glue.join)


@cache
def tables(name):
    return tables_of(read(name)[0])


@settings(max_examples=200)
@given(jumble(WORDS.split(), " "), st.sampled_from(["annual", "signed_ledger"]))
def test_any_question_gets_a_program_or_a_reason(question, name):
    plan = PLANNER.plan(question, tables(name))
    assert plan.reason if isinstance(plan, Refusal) else compile(plan.program, "program", "exec")


@settings(max_examples=200)
@given(jumble(PIECES, ""))
def test_the_calls_of_any_formula_are_parts_of_it_that_do_not_overlap(formula):
    calls = find_calls(formula)
    texts = [formula[call.start : call.end] for call in calls]
    assert all("POT_ASK(" in text for text in texts)
    assert substitute(formula, calls, texts) == formula
    assert len(substitute(formula, calls, [""] * len(calls))) == len(formula) - sum(map(len, texts))
