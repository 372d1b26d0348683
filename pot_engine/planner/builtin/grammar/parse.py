"""Items to a query. The layers of a question are peeled off in a fixed order, whatever order they came in.

From the outside in: how to show the answer, a what-if, the axis and ranking, comparisons, an average or
count, and at the core the measure itself. Any item left over at the core is a refusal.
"""

from __future__ import annotations

from pot_engine.planner.builtin.grammar.ageing import read_buckets
from pot_engine.planner.builtin.grammar.asides import read_asides
from pot_engine.planner.builtin.grammar.asking import read_asking
from pot_engine.planner.builtin.grammar.clauses import read_clauses
from pot_engine.planner.builtin.grammar.conditions import read_conditions
from pot_engine.planner.builtin.grammar.cues import read_cues
from pot_engine.planner.builtin.grammar.dated import read_dates
from pot_engine.planner.builtin.grammar.deductions import read_deductions
from pot_engine.planner.builtin.grammar.display import read_display
from pot_engine.planner.builtin.grammar.endings import read_endings
from pot_engine.planner.builtin.grammar.headings import read_column_phrases
from pot_engine.planner.builtin.grammar.idioms import (
    read_code_range,
    read_instalment,
    read_return,
)
from pot_engine.planner.builtin.grammar.layers import Layers
from pot_engine.planner.builtin.grammar.measure import read_measure
from pot_engine.planner.builtin.grammar.movements import read_movements
from pot_engine.planner.builtin.grammar.operators import settle_operators
from pot_engine.planner.builtin.grammar.picks import read_pick
from pot_engine.planner.builtin.grammar.plans import over_a_plan, read_plans
from pot_engine.planner.builtin.grammar.rewording import reword
from pot_engine.planner.builtin.grammar.sentence import Sentence
from pot_engine.planner.builtin.grammar.shorthand import read_shorthand
from pot_engine.planner.builtin.grammar.sizes import drop_size
from pot_engine.planner.builtin.grammar.stated import read_definition
from pot_engine.planner.builtin.grammar.suppositions import read_adjustments, read_effect
from pot_engine.planner.builtin.grammar.times import read_calendar
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import (
    Expression,
    WhatIf,
)
from pot_engine.planner.builtin.refusals import Ambiguous


def parse(items: list[Item], names: Names) -> Expression:
    items = settle_operators(items, names)
    return read_clauses(items, names, lambda clause: _clause(clause, names)) or _clause(items, names)


def _clause(items: list[Item], names: Names) -> Expression:
    sentence = Sentence(read_calendar(over_a_plan(items, names), names))
    read_asides(sentence, names)
    read_endings(sentence, names)
    sentence.items = read_asking(sentence.items, names)
    sentence.items = read_shorthand(sentence.items, names)
    for read_idiom in (
        drop_size,
        read_plans,
        read_column_phrases,
        read_buckets,
        read_code_range,
        read_instalment,
        read_return,
    ):
        sentence.items = read_idiom(sentence.items, names)
    for read_phrase in (read_dates, read_conditions, read_deductions, read_movements, reword):
        sentence.items = read_phrase(sentence.items, names)
    if opinions := sentence.take("opinion"):
        raise Ambiguous(
            f"'{opinions[0].text}' asks for a cause or an opinion, and the table holds only figures. "
            "Ask for a figure."
        )
    return read_pick(sentence, names, lambda part: _query(part, names)) or _query(sentence, names)


def _query(sentence: Sentence, names: Names) -> Expression:
    is_yes_no = sentence.role(0) in ("is", "does", "any") or any(
        i.text.lower() in ("has", "have") for i in sentence.items[:1]
    )
    # "Are we over or under budget" wants the signed gap.
    is_yes_no = is_yes_no and not any(
        " or " in i.text and i.role in ("variance", "change") for i in sentence.items
    )
    read_definition(sentence, names)
    adjustments = read_adjustments(sentence, names)
    direction = read_effect(sentence) if adjustments else 0
    display = read_display(sentence)
    as_amount = bool(display.currency or display.style or display.scale)
    cues = read_cues(sentence, names, is_yes_no)
    query = Layers(cues, names).around(*read_measure(sentence, names, cues, as_amount))
    return display.apply(WhatIf(query, adjustments, direction) if adjustments else query)
