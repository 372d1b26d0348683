"""What a ledger's columns of dates say: which is overdue, what was paid late, and the days in between."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal

from pot_engine.planner.builtin.grammar.comparisons import OPERATORS
from pot_engine.planner.builtin.grammar.conditions import is_blank
from pot_engine.planner.builtin.grammar.events import event_column
from pot_engine.planner.builtin.grammar.sentence import WEAK, Condition, Sentence, stem_of
from pot_engine.planner.builtin.lexicon.tokens import ZERO, root
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Cell, Elapsed, Expression, Number, Term, Test
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Period

_PAYING = frozenset(("paid", "pay", "payment", "settle", "settled", "settlement", "cleared"))
_CLOSED = ("paid", "settled", "cleared", "void", "voided", "cancelled", "canceled", "written off")
_OPEN = frozenset(("open", "unpaid", "outstanding", "aged", "aging", "balance"))
# As stems, which spell -ise as -ize.
_DEADLINES = frozenset(("due", "promized", "promize", "expected", "required", "deadline"))
_LATE = ("overdue", "late")


def read_dates(items: list[Item], names: Names) -> list[Item]:
    sentence = Sentence(items)
    for cube in names.cubes.values() if len(names.cubes) == 1 else ():
        if not cube.itemised:
            for read in (_done_within, _days_between, _done_late, _overdue, _asked_date, _payment_date):
                read(sentence, cube, names)
    return sentence.items


def _dated_by(cube: Cube, word: str) -> list[int]:
    """The columns of dates that a word names, as "pay" names "Date paid"."""
    roots = set(map(root, _PAYING if word in _PAYING else [word])) - {root("date")}
    return [i for i in cube.dates if roots & set(map(root, cube.words(cube.columns[i].name)))]


def _only(columns: list[int]) -> int | None:
    return columns[0] if len(columns) == 1 else None


def issued_column(cube: Cube) -> int | None:
    """The date of the document itself."""
    later = {*_dated_by(cube, "paid"), *_dated_by(cube, "due")}
    return _only([index for index in cube.dates if index not in later])


def _column_at(sentence: Sentence, at: int, cube: Cube) -> int | None:
    item = sentence.items[at]
    is_document = stem_of(item) in cube.vocabulary.of_class("document")
    if item.role != "word" or (is_document and item.tokens[0].word != item.tokens[0].stem):
        return None
    found = _only(_dated_by(cube, stem_of(item)))
    return issued_column(cube) if found is None and stem_of(item) in ("invoice", "bill", "issue") else found


def _days_between(sentence: Sentence, cube: Cube, names: Names) -> None:
    """ "Days from order to delivery", "days to pay", "days after the invoice date that we paid"."""
    items, at = sentence.items, sentence.find("day")
    if at is None or sentence.role(at - 1) in ("number", "by", "per", "each") or sentence.has("before"):
        return
    found: dict[int, int] = {}
    for place in range(at + 1, len(items)):
        if (column := _column_at(sentence, place, cube)) is not None and len(found) < 2:
            found.setdefault(column, place)
    ends, places = list(found), set(found.values())
    issued = issued_column(cube)
    if places and sentence.role(min(places) - 1) == "to" and issued not in (None, ends[0]):
        ends, places = [issued or 0, ends[0]], {min(places)}
    elif len(ends) < 2 or not {sentence.role(p - 1) for p in places} & {"from", "between", "after", "to"}:
        return
    joints = ("from", "between", "after", "since", "to", "until", "and")
    dates = {p + step for p in places for step in (-1, 1) if _stem_at(sentence, p + step) == "date"}
    places |= dates
    places |= {place - 1 for place in places if sentence.role(place - 1) in joints}
    places |= {at - 1} if sentence.role(at - 1) == "count" else set()
    tests = tuple(is_blank(end, False) for end in ends if None in cube.columns[end].values)
    items[at] = Condition("link", items[at].tokens, tests=tests, days=(ends[0], ends[1]))
    sentence.items = [item for place, item in enumerate(items) if place not in places]


def _stem_at(sentence: Sentence, at: int) -> str:
    return stem_of(sentence.items[at]) if 0 <= at < len(sentence.items) else ""


def _event(sentence: Sentence, cube: Cube, deadline: int | None) -> tuple[int, int] | None:
    """The place of the verb, such as "paid" or "delivered", and the column of its dates."""
    for at, word in enumerate(map(stem_of, sentence.items)):
        column = _only(_dated_by(cube, word)) if word in _PAYING else event_column(cube, word)
        if column not in (None, deadline):
            return at, column or 0
    return None


def _done_late(sentence: Sentence, cube: Cube, names: Names) -> None:
    """Paid or delivered "late", "early", "on time" or "after the due date"."""
    due = _only([index for index in cube.dates if cube.words(cube.columns[index].name) & _DEADLINES])
    items = sentence.items
    if due is None or sentence.has("day") or not (event := _event(sentence, cube, due)):
        return
    verb, done = event
    for at, item in enumerate(items):
        op, end = {"late": ">", "early": "<"}.get(item.text.lower()), at + 1
        if item.role == "on_time":
            op = "<="
        elif _stem_at(sentence, at + 1) in _DEADLINES:
            op = {"after": ">", "before": "<", "until": "<=", "by": "<="}.get(item.role)
            end = at + 2 + (_stem_at(sentence, at + 2) == "date")
        if op and sentence.role(at - 1) != "not":
            tests = is_blank(done, False), Test(op, Elapsed(Term(), due, done), Number(ZERO))
            start = at - (verb == at - 1 or _stem_at(sentence, at - 1) in _PAYING)
            items[start:end] = [Condition("link", (), tests=tests)]
            return


def _done_within(sentence: Sentence, cube: Cube, names: Names) -> None:
    """ "Paid within 30 days", "delivered more than 5 days after the order date"."""
    items, day = sentence.items, sentence.find("day") or 0
    if day < 3 or not (amount := items[day - 1].amount) or not (op := OPERATORS.get(items[day - 2].role)):
        return
    verb = day - 3 - (sentence.role(day - 3) == "in")
    done = event_column(cube, _stem_at(sentence, verb))
    start, end = issued_column(cube), day + 1
    if sentence.role(end) in ("of", "after", "from") and sentence.role(end + 1) == "word":
        start = _column_at(sentence, end + 1, cube)
        end += 2 + (_stem_at(sentence, end + 2) == "date")
    elif sentence.role(end) not in ("", "comma", "when", "open"):
        return
    if done is None or start in (None, done) or done in _dated_by(cube, "due") or sentence.has("not"):
        return
    tests = is_blank(done, False), Test(op, Elapsed(Term(), start or 0, done), Number(amount))
    items[verb:end] = [Condition("link", (), tests=tests)]


def _overdue(sentence: Sentence, cube: Cube, names: Names) -> None:
    """A row is overdue by its column of days, or else if it is unpaid and was due before the title's day."""
    items = sentence.items
    counts = [i for i in cube.measures if _counts_late_days(cube, i)]
    others = (name.link for word in (*_LATE, "past") for name in names.by_stem.get(word, ()))
    if len(counts) > 1 or any(link.table is not None and link.members != set(counts) for link in others):
        return
    for at in reversed(range(len(items))):
        is_past = _stem_at(sentence, at) == "past" and _stem_at(sentence, at + 1) == "due"
        if (
            _stem_at(sentence, at)
            and items[at].text.lower() == "not yet due"
            and "yet" not in names.table_words
        ):
            items[at : at + 1] = [Item("not", ()), Item("word", tuple(cube.vocabulary.tokens("overdue")))]
            return _overdue(sentence, cube, names)
        if not is_past and _stem_at(sentence, at) not in _LATE:
            continue
        if _repeats_lateness(sentence, at):
            del items[at : at + 1 + is_past]
            return _overdue(sentence, cube, names)
        limits, start, end = _lateness(sentence, at, at + 1 + is_past)
        is_ranked = _ranks_by_age(sentence, start, end, cube)
        asks_days = start == 0 and sentence.role(end) == "is" and "how" in names.asked  # "how late is it"
        is_measure = is_ranked or asks_days or _stem_at(sentence, start - 1) == "day"
        if is_ranked or sentence.role(start - 1) == "worst":
            items[start - 1] = Item("most", ())
        if is_ranked and all(item.role in WEAK - {"how_much"} for item in items[: start - 1]):
            items.insert(0, Item("which", ()))
            start, end = start + 1, end + 1
        if counts:
            link = Link("column", cube.columns[counts[0]].name, cube.position, frozenset(counts))
            if is_ranked or asks_days:
                items[start:end] = [Item("link", (), link=link)]
            elif not is_measure:
                tests = tuple(replace(limit, left=Term((link,))) for limit in limits)
                items[start:end] = [Condition("link", (), tests=tests, without=_closed(cube))]
        elif not _PAYING & set(map(stem_of, items[max(start - 1, 0) : start])):
            _past_due_date(sentence, cube, slice(start, end), limits, is_measure)
        if sentence.items is not items:
            return


def _repeats_lateness(sentence: Sentence, at: int) -> bool:
    """In "days past due on overdue invoices", only overdue rows have such days anyway."""
    before = " ".join(map(stem_of, sentence.items[:at]))
    return bool(re.search(r"\bday (?:past due|overdue|late) (?:on|of|for|across)$", before))


def _ranks_by_age(sentence: Sentence, start: int, end: int, cube: Cube) -> bool:
    """ "The most overdue bill" is the oldest, where "who has the most overdue" goes by the amount."""
    noun = sentence.items[end].text.lower() if sentence.role(end) == "word" else ""
    is_row = noun in cube.vocabulary.of_class("document") or sentence.role(start - 2) == "is"
    lead = sentence.items[start - 1].text.lower() if start else ""
    return is_row and lead in ("most", "worst", "longest", "oldest", "furthest")


def _counts_late_days(cube: Cube, column: int) -> bool:
    words = cube.words(cube.columns[column].name)
    return words - {"day", "due"} in ({"overdue"}, {"past"}, {"late"}) and "day" in words


def _lateness(sentence: Sentence, start: int, end: int) -> tuple[list[Test], int, int]:
    """The tests in "over 30 days overdue" or "1 to 30 days overdue", and the items that they take."""
    items, late = sentence.items, Test(">", Term(), Number(ZERO))
    if (
        start > 3
        and sentence.role(start - 3) in ("to", "minus", "and")
        and _stem_at(sentence, start - 1) == "day"
    ):
        low, high = items[start - 4].amount, items[start - 2].amount
        if low and high and 0 < low.value < high.value:
            ends = [Test(">=", Term(), Number(low)), Test("<=", Term(), Number(high))]
            return ends, start - 4 - (sentence.role(start - 5) == "between"), end
    after = end + (sentence.role(end) == "by")
    for first, stop in ((start - 3, (start - 3, end)), (after, (start, after + 3))):
        run = sentence.items[first : first + 3] if first >= 0 else []
        amounts = [item.amount for item in run if item.role == "number" and item.amount]
        ops = [{**OPERATORS, "or_more": ">=", "plus": ">="}.get(item.role) for item in run]
        op = next(filter(None, ops), "")
        if len(amounts) == 1 and "day" in map(stem_of, run) and op[:1] in (">", "<"):
            limit = Test(op, Term(), Number(amounts[0]))
            return [limit] if op[0] == ">" else [late, limit], *stop
    if sentence.role(start - 1) == "not":
        return [replace(late, op="<=")], start - 1, end
    return [late], start, end


def _past_due_date(sentence: Sentence, cube: Cube, said: slice, limits: list[Test], is_measure: bool) -> None:
    due, items = _only(_dated_by(cube, "due")), sentence.items
    days = [day for period in cube.time.title_periods if (day := as_day(period))]
    unpaid = _unpaid(cube)
    if due is None or not days or unpaid is None:
        return
    today = max(days)
    whens = [item for item in (*items[: said.start], *items[said.stop :]) if item.when]
    if any(not _is_day(item, today) for item in whens):
        raise Ambiguous(
            f"The table shows what is unpaid on {today}. Ask what is overdue, with no other date."
        )
    tests = (*unpaid.tests, *(replace(limit, left=Elapsed(Term(), due, today)) for limit in limits))
    start = said.start - (_stem_at(sentence, said.start - 1) == "day")
    start -= is_measure and sentence.role(start - 1) == "count"
    found = replace(unpaid, tests=tests, days=(due, today) if is_measure else None)
    sentence.items = [item for item in (*items[:start], found, *items[said.stop :]) if item not in whens]


def as_day(period: Period, year: int | None = None) -> date | None:
    try:
        return date(period.year or year or 0, period.month or 0, period.day or 0)
    except ValueError:
        return None


def _is_day(item: Item, day: date) -> bool:
    if item.when is None or item.when.kind != "at":
        return False
    return as_day(item.when.periods[0], day.year) == day


def _closed(cube: Cube) -> tuple[Link, ...]:
    """The statuses of rows on which nothing is owed."""
    for column in cube.fields:
        found = tuple(value for value in cube.distinct(column)[:10] if str(value).lower() in _CLOSED)
        if found:
            return (Link("value", ", ".join(map(str, found)), cube.position, column=column, values=found),)
    return ()


def _unpaid(cube: Cube) -> Condition | None:
    """How the table tells the rows that are still owed, if it does."""
    if closed := _closed(cube):
        return Condition("link", (), without=closed)
    for index in cube.measures:
        name = cube.columns[index].name
        if cube.words(name) & _OPEN and all(isinstance(v, Decimal) for v in cube.distinct(index)):
            owed: Expression = Term((Link("column", name, cube.position, frozenset([index])),))
            return Condition("link", (), tests=(Test("!=", owed, Number(ZERO)),))
    if (paid := _only(_dated_by(cube, "paid"))) is not None:
        return Condition("link", (), tests=(Test("is", Cell(paid), Cell()),))
    is_open = any(word in title.lower() for title in cube.titles for word in _OPEN - {"balance"})
    has_payments = any(_PAYING & cube.words(column.name) for column in cube.columns)
    return (
        Condition(
            "link",
            (),
        )
        if is_open and not has_payments
        else None
    )


def _asked_date(sentence: Sentence, cube: Cube, names: Names) -> None:
    """In "when was it paid", the verb picks the column of dates, although it is a status too."""
    items = sentence.items
    if not sentence.has("what_time") or len(cube.dates) < 2 or sentence.has("most", "least", *OPERATORS):
        return
    for at in range(len(items) - 1, 0, -1):
        if items[at].role != "word":
            continue
        column = _column_at(sentence, at, cube)
        is_verb = stem_of(items[at]) not in cube.vocabulary.of_class("document")
        if column is not None and (is_verb or column == issued_column(cube)):
            link = Link("field", cube.columns[column].name, cube.position, column=column)
            own = cube.words(link.text)
            rest = [item for item in items[:at] if item.role != "word" or stem_of(item) not in own]
            sentence.items = [*rest, Item("link", items[at].tokens, link=link), *items[at + 1 :]]
        return


def _payment_date(sentence: Sentence, cube: Cube, names: Names) -> None:
    """The "payment date" and the "date of" a payment are in "Date paid"."""
    items = sentence.items
    stems = [stem_of(item) if item.role == "word" else "" for item in items]
    if len(cube.dates) < 2 or "payment" not in stems or (paid := _only(_dated_by(cube, "paid"))) is None:
        return
    noun, link = stems.index("payment"), Link("field", cube.columns[paid].name, cube.position, column=paid)
    at = stems.index("date") if "date" in stems else None
    if at is None:
        others = any(_column_at(sentence, place, cube) not in (None, paid) for place in range(len(items)))
        if sentence.has("what_time") and not (others or sentence.has("link")):
            items.insert(noun + 1, Item("link", (), link=link))
    elif noun == at - 1 or (noun > at and sentence.role(at + 1) == "of" and not (at and stems[at - 1])):
        items[at - (noun == at - 1) : at + 1] = [Item("link", items[at].tokens, link=link)]
