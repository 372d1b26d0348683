"""Items to a query. The layers of a question are peeled off in a fixed order, whatever order they came in.

From the outside in: how to show the answer, a what-if, the axis and ranking, comparisons, an average or
count, and at the core the measure itself. Any item left over at the core is a refusal.
"""

from __future__ import annotations

from pot_engine.planner.builtin.grammar.asides import read_asides
from pot_engine.planner.builtin.grammar.cues import read_cues
from pot_engine.planner.builtin.grammar.display import read_display
from pot_engine.planner.builtin.grammar.headings import read_column_phrases
from pot_engine.planner.builtin.grammar.idioms import (
    read_bands,
    read_code_range,
    read_instalment,
    read_return,
)
from pot_engine.planner.builtin.grammar.layers import Layers
from pot_engine.planner.builtin.grammar.measure import read_measure
from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.grammar.suppositions import read_adjustments
from pot_engine.planner.builtin.grammar.times import read_times
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import (
    Expression,
    WhatIf,
)
from pot_engine.planner.builtin.refusals import Ambiguous

_OPERATIONS = ("minus", "plus", "divide", "times", "share_of")


def parse(items: list[Item], names: Names) -> Expression:
    years = {period.year for cube in names.cubes.values() for period in cube.time.column_periods.values()}
    sentence = Sentence(read_times(items, years))
    read_asides(sentence, names)
    for read_idiom in (read_column_phrases, read_bands, read_code_range, read_instalment, read_return):
        sentence.items = read_idiom(sentence.items, names)
    if opinions := sentence.take("opinion"):
        raise Ambiguous(
            f"'{opinions[0].text}' asks for a cause or an opinion, and the table holds only figures. "
            "Ask for a figure."
        )
    is_yes_no = sentence.role(0) in ("is", "does", "any") or any(
        i.text.lower() in ("has", "have") for i in items[:1]
    )
    _drop_defined_name(sentence, names)
    adjustments = read_adjustments(sentence, names)
    display = read_display(sentence)
    as_amount = bool(display.currency or display.style or display.scale)
    cues = read_cues(sentence, names, is_yes_no)
    query = Layers(cues, names).around(*read_measure(sentence, names, cues, as_amount))
    return display.apply(WhatIf(query, adjustments) if adjustments else query)


def _drop_defined_name(sentence: Sentence, names: Names) -> None:
    """In "net debt (borrowings less cash)" the asker's own definition stands in for the metric."""
    at = sentence.find("open", "define", "comma", "equal", "number")
    if not at:
        return
    if sentence.role(at) == "number":  # "reserve at 2% of A and 5% of B"
        defines, at = sentence.role(at + 1) == "of", at - 1
    else:
        roles = {item.role for item in sentence.items[at:]}
        defines = bool(roles.intersection(_OPERATIONS)) or roles >= {"number", "of"}
    if not defines:
        return
    head = sentence.items[:at]
    words = frozenset(token.stem for item in head if item.role == "word" for token in item.tokens)
    known = [m.words for m in find_matches(names, words) if m.link.kind == "metric"]
    name = (
        words if words <= names.vocabulary.of_class("derived") else max(known, key=len, default=frozenset())
    )
    is_repeated = sum(stem_of(item) in name for item in head) > len(name)  # "loss on loss-making jobs"
    if name and not is_repeated and not any(item.role in _OPERATIONS for item in head):
        kept = [item for item in head if item.role != "word" or item.tokens[0].stem not in name]
        end = sentence.find("close", start=at) if sentence.role(at) == "open" else None
        body = sentence.items[at + 1 : end]
        sentence.items = [*kept, *body, *(sentence.items[end + 1 :] if end else ())]
