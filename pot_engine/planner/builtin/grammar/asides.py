"""Remarks that restate a convention or steer the answer's form, and little words that mean two things.

"(actual minus budget)", "positive means it rose" and "give the SKU code" ask for what is done anyway.
Each is dropped only where that is so. Any other remark stays, and the question is refused for it.
"""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.grammar.headings import priced_units
from pot_engine.planner.builtin.grammar.relations import CHANGING, GAPS
from pot_engine.planner.builtin.grammar.sentence import (
    WEAK,
    Sentence,
    has_words,
    links_of,
    not_understood,
    stem_of,
)
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Unclear
from pot_engine.planner.builtin.tables.timeline import GRAINS

_ASKING = ("what", "how_much", "count", "which", "who", "is", "does", "what_time")
_RESTATED = (("actual", "budget"), ("actual", "plan"), ("actual", "forecast"), ("later", "earlier"))


def read_asides(sentence: Sentence, names: Names) -> None:
    _settle_little_words(sentence)
    _join_base(sentence, names)
    _drop_excluding_field(sentence, names)
    _settle_phrases(sentence, names)
    _drop_sign_convention(sentence, names)
    _drop_restated_order(sentence)
    _drop_answer_form(sentence)
    _drop_totals(sentence)
    _drop_date_noun(sentence, names)
    _drop_restated_base(sentence)
    _drop_any_value(sentence, names)
    _drop_purpose(sentence, names)
    _drop_levy(sentence, names)
    _settle_variance(sentence)
    _drop_rate_unit(sentence, names)


def _settle_little_words(sentence: Sentence) -> None:
    items = sentence.items
    for at, item in enumerate(items):
        before, after, text = sentence.role(at - 1), sentence.role(at + 1), item.text.lower()
        amount = items[at + 1].amount if after == "number" else None
        if text == "#" and at == 0 and after in ("word", "of") and stem_of(items[1]) != "1":
            items[at] = replace(item, role="count")
        elif (
            text == "no" and after == "word" and before in ("with", "is", "does")
        ):  # "claims with no receipt"
            items[at] = replace(item, role="not")
        elif (
            text.startswith("all ") and item.when and item.when.count > 1 and before in ("word", "comma", "")
        ):
            if all(each.role in (*WEAK, "word", "when") for each in items):
                items.append(Item("all", ()))  # "spend, all 5 years" is one figure
        elif text == "places" and item.role == "places" and not sentence.has("number", "round"):
            items[at] = replace(item, role="word")  # "spare places"
        elif item.role == "top" and amount and not amount.is_count and not amount.percent:
            items[at] = replace(item, role="above")  # "did sales top $1m"
        elif text in ("-", "=") and after in _ASKING:  # "travel - how much over budget"
            items[at] = replace(item, role="comma")
        elif item.role == "positive" and before in ("comma", "open") and after in ("", "close", "percent"):
            items[at] = replace(item, role="magnitude")


def _join_base(sentence: Sentence, names: Names) -> None:
    """In "the fee, on the principal", the comma starts no second item."""
    at = next((at for at, item in enumerate(sentence.items) if item.text.lower() == "on"), 0)
    if at and sentence.role(at - 1) == "comma" and not sentence.has("and", "if", "not"):
        kinds = {link.kind for link in links_of(sentence.items[at:], names)}
        if kinds and kinds <= {"row", "column", "figure"}:
            sentence.cut(at - 1, at)


def _drop_excluding_field(sentence: Sentence, names: Names) -> None:
    """In "orders with a country other than France", the countries are not what is counted."""
    end = sentence.find("not") or 0
    start = next((at + 1 for at in range(end) if sentence.role(at) == "with"), end)
    if not start < end == sentence.skip(start, "word") or not has_words(sentence.items[:start]):
        return
    fields = links_of(sentence.items[start:end], names)
    values = links_of(sentence.items[end + 1 : sentence.skip(end + 1, "word")], names)
    is_pair = len(fields) == 1 and [link.kind for link in (*fields, *values)] == ["field", "value"]
    if is_pair and fields[0].column == values[0].column:
        sentence.cut(start, end)


def _settle_phrases(sentence: Sentence, names: Names) -> None:
    items = sentence.items
    for at, item in enumerate(items):
        before, after, text = sentence.role(at - 1), sentence.role(at + 1), item.text.lower()
        if (
            item.role == "or"
            and before == "in"
            and after == "word"
            and stem_of(items[at + 1]) in ("below", "above")
        ):
            raise not_understood(item)  # in "at or below", "below" is no word of a name
        elif (
            stem_of(item) in ("cover", "covered")
            and sentence.has("ratio")
            and has_words(items[:at])
            and after == "word"
        ):
            items[at] = replace(item, role="divide")  # "how many times does profit cover interest"
        elif item.role == "on_time" and all(len(cube.dates) < 2 for cube in names.cubes.values()):
            raise Unclear("The table has no column for 'on time'. Name the two dates to compare.")
        elif text == "whose" and at == 0:
            items[at] = replace(item, role="who")
        elif text in ("no", "number") and at == 0 and len(items) > 2 and items[1].text == "of":
            items[:2] = [replace(item, role="count")]
        elif (
            text == "-" and before == after == "word" and stem_of(items[at - 1]) in ("used", "left", "spent")
        ):
            items[at] = replace(item, role="comma")  # "% of budget used - travel"
        elif (
            text == "half"
            and after in ("of", "when")
            and before in (*WEAK, "", "above", "below", "over", "at_least")
        ):
            items[at] = Item("number", item.tokens, Amount(Decimal("0.50"), percent=True))
        elif (
            text == "date"
            and after == "of"
            and (sentence.role(at + 2) in ("most", "least") or _has_edge(items[at + 2 :]))
            and before in (*WEAK, "")
        ):
            items[at] = replace(item, role="what_time")  # "date of the largest claim"
        elif (
            item.role in GRAINS
            and after == "with"
            and sentence.role(at + 2) in ("most", "least")
            and before in ("", "is")
        ):
            items[at : at + 2] = [Item("which", ()), item]  # "the month with the most sales"
        elif text == "wise" and before in ("word", "month", "quarter", "year"):  # "region wise sales"
            items[at - 1 : at + 1] = [replace(item, role="by"), items[at - 1]]


def _has_edge(items: list[Item]) -> bool:
    """Whether one of `items` is a bare "latest" or "oldest"."""
    return any(item.when and item.when.kind in ("first", "last") and not item.when.grain for item in items)


def _drop_sign_convention(sentence: Sentence, names: Names) -> None:
    """ "Positive means it rose", "show a loss as negative"."""
    for role, word_class in (("positive", "upward"), ("negative", "downward")):
        at = sentence.find(role)
        if at is None or not has_words(sentence.items[:at]):
            continue
        words = names.vocabulary.of_class(word_class)
        after = sentence.skip(at + 1, "equal", "if", "in", "is", "define", "average")
        after += after < len(sentence.items) and stem_of(sentence.items[after]) in ("mean", "indicate")
        if at + 1 < after and sentence.role(after) in ("favorable", "adverse"):  # "positive = favourable"
            other = "adverse" if sentence.role(after) == "favorable" else "favorable"
            sentence.items[at : after + 1] = [Item(sentence.role(after) if role == "positive" else other, ())]
            continue
        is_gap = sentence.has(*CHANGING, *GAPS, "versus", "difference") or sentence.role(at - 2) == "open"
        if at + 1 < after < len(sentence.items) and stem_of(sentence.items[after]) in words:
            start, end = at, after + 1
        elif stem_of(sentence.items[at - 1]) in words and is_gap and sentence.role(0) not in ("is", "does"):
            start, end = at - 1, at + 1
        else:
            continue
        asks_fall = any(item.role == "fall" for item in sentence.items[:start])
        if sentence.role(end) in ("", "close", "comma") and not asks_fall:
            sentence.cut(start, end)


def _drop_restated_order(sentence: Sentence) -> None:
    """A gap is already the actual less the plan, and a net flow what came in less what went out."""
    for at in range(2, len(sentence.items) - 1):
        if sentence.role(at) != "minus" or sentence.role(at - 2) not in ("open", "comma", "define"):
            continue
        rest = Sentence([*sentence.items[: at - 1], *sentence.items[at + 2 :]])
        said = {stem_of(item) for item in rest.items}
        new, old = sentence.items[at - 1].when, sentence.items[at + 1].when
        spans = [item.when.periods for item in rest.items if item.when and len(item.when.periods) == 2]
        if (
            new
            and old
            and spans
            and set(spans[0]) == {*new.periods, *old.periods}
            and not rest.has("fall")
            and rest.has(*CHANGING, "difference")
            and (new.periods[0].year or 0) > (old.periods[0].year or 0)
        ):
            sentence.items = rest.items
            return
        pair = stem_of(sentence.items[at - 1]), stem_of(sentence.items[at + 1])
        is_gap = pair in _RESTATED and rest.has("versus", "change") and {pair[1], "change"} & said
        if sentence.role(at + 2) in ("", "close", "comma") and (
            is_gap or (pair == ("in", "out") and "net" in said)
        ):
            sentence.items = rest.items
            return
        if pair in _RESTATED and sentence.role(at + 2) in ("", "close", "comma") and "variance" in said:
            # The sheet's own column of variances may have the other sign.
            sentence.items = [
                replace(i, role="variance") if stem_of(i) == "variance" else i for i in rest.items
            ]
            return


def _drop_answer_form(sentence: Sentence) -> None:
    """ "Which SKU ...? Give the SKU code" names again what "which" asked for."""
    at, items = sentence.find("which"), sentence.items
    if at is None or len(items) < at + 5 or stem_of(items[-1]) not in ("code", "id", "name", "number"):
        return
    asked = {stem_of(item) for item in items[at + 1 : sentence.skip(at + 1, "word")]}
    if stem_of(items[-2]) in asked and sentence.role(len(items) - 3) not in WEAK - {"comma", "open"}:
        del items[-2:]
    elif stem_of(items[-1]) == "name" and items[-1].role == "word":
        del items[-1]


def _drop_totals(sentence: Sentence) -> None:
    """ "Not counting totals": a count or a ranking of lines leaves them out anyway."""
    items = sentence.items
    for at, item in enumerate(items[:-1]):
        is_totals = item.role == "not" and items[at + 1].text.lower() in ("totals", "subtotals")
        if is_totals and sentence.role(at + 2) in ("", "close") and sentence.has("count", "which", "top"):
            del items[at - (sentence.role(at - 1) in ("open", "comma")) : at + 3]
            return


def _drop_date_noun(sentence: Sentence, names: Names) -> None:
    """Where the columns are dates, "at the latest date" is the latest of them."""
    items = sentence.items
    is_headed = all(cube.time.column_periods and not cube.dates for cube in names.cubes.values())
    for at, item in enumerate(items) if is_headed else ():
        if (
            stem_of(item) == "date"
            and at > 1
            and _has_edge([items[at - 1]])
            and sentence.role(at - 2) == "in"
        ):
            del items[at]
            return


def _drop_restated_base(sentence: Sentence) -> None:
    """Attainment is against the quota already."""
    items = sentence.items
    is_base = sentence.role(len(items) - 2) == "versus" and stem_of(items[-1]) in ("quota", "target")
    if is_base and any(stem_of(item) == "attainment" for item in items):
        del items[-2:]


def _drop_any_value(sentence: Sentence, names: Names) -> None:
    """ "Total claims, any status" lifts a filter that was never there."""
    at = sentence.find("any")
    if not at or sentence.role(0) in ("is", "does", "with") or not has_words(sentence.items[:at]):
        return
    end = sentence.skip(at + 1, "word")
    words = frozenset(map(stem_of, sentence.items[at + 1 : end]))
    is_field = any(m.link.kind == "field" and m.words == words for m in find_matches(names, words))
    if is_field and sentence.role(end) in ("", "close", "comma") and not sentence.has("most", "least"):
        sentence.items[at:end] = [Item("comma", ())]


def _drop_purpose(sentence: Sentence, names: Names) -> None:
    """ "For the board pack, what was ..." says why, in a clause apart that names nothing in the table."""
    for at, item in enumerate(sentence.items):
        end = sentence.skip(at + 1, "word")
        words = frozenset(map(stem_of, sentence.items[at + 1 : end]))
        is_apart = (
            sentence.role(end) == "comma"
            if at == 0
            else sentence.role(at - 1) == "comma" and not sentence.role(end)
        )
        is_purpose = item.text.lower() == "for" and words and words <= names.vocabulary.of_class("purpose")
        if (
            is_apart
            and is_purpose
            and not any(match.link.table is not None for match in find_matches(names, words))
        ):
            sentence.cut(at, end + 1)
            return


def _drop_levy(sentence: Sentence, names: Names) -> None:
    """ "What is a 2% discount on open invoices" is 2% of them."""
    at = sentence.skip(0, *WEAK)
    if sentence.role(at) != "number" or sentence.role(at + 2) != "in":
        return
    amount, noun = sentence.items[at].amount, stem_of(sentence.items[at + 1])
    if amount and amount.percent and noun in names.vocabulary.of_class("levy") - names.table_words:
        sentence.items[at + 1 : at + 3] = [Item("of", ())]


def _settle_variance(sentence: Sentence) -> None:
    """The worst variance is the most adverse, and a variance "as % of budget" is the usual percentage."""
    items = sentence.items
    at = next((at for at, item in enumerate(items) if stem_of(item) in ("variance", "var")), None)
    if at is None:
        return
    for place, item in enumerate(items[:at]):
        if verdict := {"best": "favorable", "worst": "adverse"}.get(item.text.lower()):
            items[place], items[at] = Item("most", ()), replace(items[at], role=verdict)
    share = sentence.find("share_of", start=at)
    if share is not None:
        whole = [item for item in items[share + 1 :] if item.role not in WEAK]
        is_same_time = all(item.when in [each.when for each in items[:share]] for item in whole if item.when)
        if is_same_time and [stem_of(item) for item in whole if not item.when] == ["budget"]:
            items[share:] = [replace(items[share], role="percent")]


def _drop_rate_unit(sentence: Sentence, names: Names) -> None:
    """In "above $200 / hour" the unit is the column's own, and nothing is divided."""
    for at, item in enumerate(sentence.items[:-2]):
        is_money = item.amount is not None and item.amount.currency
        if (
            is_money
            and sentence.role(at + 1) in ("divide", "per")
            and stem_of(sentence.items[at + 2]) in priced_units(names)
        ):
            sentence.cut(at + 1, at + 3)
            return
