"""Comparisons in a question: "over 10k", "between 1,000 and 5,000", "more than 5% over budget"."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal

from pot_engine.planner.builtin.grammar.sentence import (
    WEAK,
    Sentence,
    has_content,
    has_words,
    is_plural,
    links_of,
    stem_of,
)
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear

OPERATORS = {"above": ">", "over": ">", "below": "<", "at_least": ">=", "at_most": "<=", "equal": "=="}
SIGNS = {"negative": "<", "positive": ">", "zero": "==", "nonzero": "!="}
_OPPOSITE = {">": "<=", "<": ">=", ">=": "<", "<=": ">", "==": "!=", "!=": "=="}
_SUBJECT = ("word", "link", "day")


@dataclass(frozen=True)
class Limit:
    """A test against an amount. `subject` is empty where it tests what the question is about.

    With `counts`, as in "more than 50 invoices", the amount is a number of rows.
    """

    op: str
    amount: Amount
    subject: tuple[Item, ...] = ()
    counts: bool = False


@dataclass(frozen=True)
class Rivalry:
    """A test against another figure. `word` is the role that asked for it.

    `subject` is what is tested, if the test has a clause of its own: "where spend exceeds receipts".
    """

    op: str
    rival: tuple[Item, ...]
    word: str
    subject: tuple[Item, ...] = ()


def join_comparatives(sentence: Sentence) -> None:
    """ "Higher in 2024 than in 2023" is "in 2024 higher than in 2023"."""
    joint = sentence.find("and")
    if joint and sentence.role(len(sentence.items) - 1) == "equal":  # "are A and B equal"
        sentence.items[joint] = sentence.items.pop()
    than, at = sentence.find("than"), sentence.find("higher", "lower")
    at = sentence.find("minus") if at is None else at
    if than and at == 1 and sentence.role(0) == "count":  # "how many more hours did Ana work than Ben"
        sentence.items[0] = Item("how_much", sentence.items[0].tokens)
    if than is None and sentence.has("how_much") and sentence.has("higher", "lower"):
        than, at = sentence.find("versus"), sentence.find("higher", "lower")
    if than is not None and at is not None and at < than:
        role = "above" if sentence.role(at) == "higher" else "below"
        sentence.items[than] = Item(role, sentence.items[at].tokens)
        sentence.cut(at, at + 1)


def read_limits(sentence: Sentence, names: Names) -> list[Limit]:
    limits: list[Limit] = []
    at = 0 if sentence.has("number", *SIGNS) else len(sentence.items)
    while at < len(sentence.items):
        found, size = _limits_at(sentence, at)
        if not found:
            at += 1
            continue
        if sentence.role(at - 1) == "not":
            at, size = at - 1, size + 1
            found = [(_OPPOSITE[op], amount) for op, amount in found] if len(found) == 1 else []
            if not found:
                break
        said = sentence.cut(at, at + size)
        is_portion = found[0][1].percent and sentence.role(at) == "of"  # "cost is above 70% of sales"
        is_summed = said[0].role in ("negative", "positive") and _is_only_summed(sentence.items[:at])
        subject, at = ((), at) if is_portion or is_summed else _subject(sentence, at, names, bool(limits))
        if "or" in (sentence.role(at - 1), sentence.role(at)):
            raise Ambiguous("'or' cannot join a limit to another condition. Ask for each separately.")
        is_age = any(item.link or stem_of(item) in ("day", "age") for item in subject)
        if not is_age and any(item.text.lower() == "older than" for item in said):
            raise Unclear("No column gives the age. Name a date, as in 'before 1 Jan 2020'.")
        if not subject and limits and sentence.role(at - 1) == "and":
            subject = limits[-1].subject
        counts = (
            not subject
            and found[0][1].is_count
            and any(
                is_plural_document(i, names) or (found[0][1].value == 1 and _is_document(i, names))
                for i in sentence.items[at : sentence.skip(at, "word")]
            )
        )
        noun = sentence.items[at : at + 1]
        if not (subject or counts) and found[0][1].is_count and noun and is_plural(noun[0]):
            counts = [link.kind for link in links_of(noun, names)] == ["field"]  # "more than 3 categories"
        limits += [Limit(op, amount, subject, counts) for op, amount in found]
    return limits


def _is_only_summed(lead: list[Item]) -> bool:
    """Whether a question starts "total of", so that the "negative balances" that follow are its measure."""
    sums = [item for item in lead if item.role in ("sum", "average") or stem_of(item) == "total"]
    return bool(sums) and all(item in sums or item.role in WEAK - {"with"} for item in lead)


def _limits_at(sentence: Sentence, at: int) -> tuple[list[tuple[str, Amount]], int]:
    def amount(place: int) -> Amount | None:
        if sentence.role(place) == "zero":
            return Amount(Decimal(0))
        if sentence.role(place) == "when" and sentence.items[place].tokens and sentence.role(at) != "over":
            return None
        found = sentence.items[place].amount if sentence.role(place) == "number" else None
        return None if found and found.ordinal else found

    role, first, second = sentence.role(at), amount(at), amount(at + 1)
    if role in SIGNS:
        return [(SIGNS[role], Amount(Decimal(0)))], 1
    if (
        role in ("between", "from")
        and not sentence.has("change", "growth", "rise", "fall")
        and second
        and sentence.role(at + 2) in ("and", "to", "minus")
    ) and (high := amount(at + 3)):
        shares_scale = high.scale and not second.scale and second.value < high.value
        low = Amount(second.value, high.scale, second.currency) if shares_scale else second
        return [(">=", low), ("<=", high)], 4
    if second and (role in OPERATORS or role == "until"):
        return [(OPERATORS.get(role, "<="), second)], 2
    if first and sentence.role(at + 1) in ("or_more", "or_less"):
        return [(">=" if sentence.role(at + 1) == "or_more" else "<=", first)], 2
    return [], 0


def _subject(sentence: Sentence, at: int, names: Names, is_later: bool) -> tuple[tuple[Item, ...], int]:
    """Take out the column that a limit at `at` tests: "over 100 units", or "where quantity is over 100"."""
    end = sentence.skip(at + (sentence.role(at) == "in"), *_SUBJECT)
    after = [_as_word(item) for item in sentence.items[at:end] if item.role != "in"]
    if after and _is_measure(after, names):
        sentence.cut(at, end)
        return tuple(after), at
    last = at
    while sentence.role(last - 1) in ("is", "of"):
        last -= 1
    start = last
    while sentence.role(start - 1) in _SUBJECT:
        start -= 1
    before = [_as_word(item) for item in sentence.items[start:last]]
    is_clause = sentence.role(start - 1) in ("with", "and", "if", "comma", "in") and has_words(
        sentence.items[: start - 1]
    )
    if sentence.role(start - 1) == "and" and not is_later and _ends_in_measure(sentence, start - 1, names):
        return (), at  # in "had wages and rent above 40", the limit is not on the rent alone
    if before and is_clause and _is_measure(before, names):
        sentence.cut(start, at)
        return tuple(before), start
    return (), at


def _ends_in_measure(sentence: Sentence, end: int, names: Names) -> bool:
    start = end
    while sentence.role(start - 1) == "word":
        start -= 1
    return (
        start < end and sentence.role(start - 1) == "with" and _is_measure(sentence.items[start:end], names)
    )


def is_plural_document(item: Item, names: Names) -> bool:
    return _is_document(item, names) and item.tokens[0].word != item.tokens[0].stem


def _is_document(item: Item, names: Names) -> bool:
    nouns = names.vocabulary.of_classes("document", "record")
    return item.role == "word" and item.tokens[0].stem in nouns


def _as_word(item: Item) -> Item:
    return Item("word", item.tokens) if item.role == "day" else item


def _is_measure(items: list[Item], names: Names) -> bool:
    words = frozenset(token.stem for item in items for token in item.tokens)
    matches = find_matches(names, words)
    idle = {"total", "amount", "value"} if len(words) > 1 else {"total"}
    if any(item.link for item in items) or any(
        match.link.kind in ("column", "metric", "row") and match.words >= words - idle for match in matches
    ):
        return True
    kinds = [link.kind for link in links_of(items, names)] if len(items) > 1 else []
    return kinds == ["column", "column"]  # "actual revenue", under two rows of headings


def read_rivalry(sentence: Sentence, divides: bool) -> Rivalry | None:
    """Take out "over budget" and the like. With `divides`, a bare "over" is left to mean division."""
    at = sentence.find(*OPERATORS)
    if at is None or (divides and sentence.role(at) == "over"):
        return None
    end = sentence.find("comma", "by", "and", "is", "with", start=at + 2)
    end = min(filter(None, (end, sentence.find("not", start=at + 2))), default=None)
    if not has_content(sentence.items[at + 1 : end]):
        return None
    negated = sentence.role(at - 1) == "not"
    word, *rival = sentence.cut(at, end)
    if negated:
        sentence.cut(at - 1, at)
    op = OPERATORS[word.role]
    subject = _clause_subject(sentence, at - negated)
    return Rivalry(_OPPOSITE[op] if negated else op, tuple(rival), word.role, subject)


def _clause_subject(sentence: Sentence, end: int) -> tuple[Item, ...]:
    start = end = end - (sentence.role(end - 1) == "is")
    while sentence.role(start - 1) in _SUBJECT:
        start -= 1
    lead = [item.text.lower() for item in sentence.items[max(start - 2, 0) : start]]
    is_main_verb = {"has", "have", "had"} & set(lead[-1:]) and lead[0] not in ("that", "which", "who")
    return tuple(sentence.items[start:end]) if sentence.role(start - 1) == "with" and not is_main_verb else ()


def _is_span(item: Item) -> bool:
    """Whether an item stands for several numbered periods, as in "over years 1 to 5"."""
    return item.link is not None and item.link.kind == "value" and len(item.link.values) > 1


def read_prepositions(sentence: Sentence, names: Names) -> None:
    """ "Under operating expenses" says where; "under budget" and "under 500" compare."""
    for at, item in enumerate(sentence.items):
        if item.role == "before" and sentence.role(at + 1) == "word":  # "profit before restructuring"
            sentence.items[at] = Item("not", item.tokens)
        if (
            item.role == "word"
            or item.text.lower() not in ("under", "within", "over")
            or sentence.role(at + 1)
            in (
                "number",
                "zero",
            )
        ):
            continue
        words = frozenset(i.tokens[0].stem for i in sentence.items[at + 1 : sentence.skip(at + 1, "word")])
        kinds = {match.link.kind for match in find_matches(names, words) if match.words >= words - {"total"}}
        is_place = (
            "section" in kinds
            or not kinds & {"column", "row", "metric"}
            or (item.role != "over" and kinds == {"row"} and sentence.role(0) != "is")
        )
        if item.role == "over":
            is_place = sentence.role(at + 1) in ("period", "year", "all", "") or _is_span(
                sentence.items[at + 1]
            )
        if is_place and not words & names.vocabulary.of_class("target") and (words or item.role == "over"):
            sentence.items[at] = Item("in", item.tokens)
