"""Which date a period is about: "paid in May" tests the date paid, "due in May" the due date."""

from __future__ import annotations

from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube

# The words of a question for an event, and the words that head a column of its dates.
_EVENTS = tuple(
    (frozenset(said.split()), frozenset(headed.split()))
    for said, headed in (
        ("pay paid payment outflow settled settle settlement", "paid payment pay settled settlement"),
        ("due", "due"),
        ("due mature matured maturing", "maturity mature"),
        ("expire expired expiring lapse lapsed", "expiry expiration expire end"),
        ("renew renewed renewing", "renewal renew"),
        ("hire hired join joined joiner starter started recruited", "hire hired join joined joining start"),
        ("leaver resigned terminated quit", "leave leaving left leaver termination exit end"),
        ("close closed closing", "close closed closing"),
        ("received receive collected receipt collection", "received receipt collected"),
        ("delivered deliver delivery arrived arrive", "delivered delivery"),
        ("delivered arrived arrive", "received arrived arrival"),
        ("issued raised", "issued issue raised invoice"),
        ("posted posting", "posted posting"),
        ("approved approval", "approved approval"),
        ("cleared", "cleared clearing"),
        ("cancelled canceled cancellation", "cancelled canceled cancellation"),
        ("completed completion", "completed completion"),
        ("shipped ship dispatched despatched", "ship shipped dispatch despatch"),
        ("acquired bought purchased addition", "acquired acquisition purchase purchased"),
        ("disposed disposal", "disposal disposed"),
    )
)
_AHEAD = frozenset(("due", "mature", "maturing", "expire", "expiring", "renew", "renewing"))
# The little words that may end such a verb, as in "comes due" and "pay out".
_BEFORE, _AFTER = frozenset(("come", "coming", "fall", "falling", "become")), frozenset(("out",))


def read_events(items: list[Item], names: Names, cube: Cube) -> list[Item]:
    sentence = Sentence(items)
    when = sentence.find("when")
    if not cube.dates or sentence.has("day"):
        return items
    if when is None:
        return _along(sentence, names, cube)
    if _is_noun(sentence, when + 1, cube):  # "May payments"
        column = event_column(cube, stem_of(items[when + 1]))
        if column is None or sum(event_column(cube, stem_of(item)) is not None for item in items) > 1:
            return items
        return [*items[:when], items[when + 1], _field(cube, column), items[when], *items[when + 2 :]]
    for place in reversed(range(when)):
        item, word = items[place], stem_of(items[place])
        if item.role != "word":
            continue
        if word in ("date", "dated") or sentence.role(place - 1) == "not":
            return items
        if (column := event_column(cube, word)) is None or _is_noun(sentence, place + 1, cube):
            continue
        _require_today(word, items[when])
        own = cube.words(cube.columns[column].name)
        if any(stem_of(other) in own - {word} for other in items[max(place - 1, 0) : place + 2]):
            return items  # the column is named outright
        start = place - (place > 0 and stem_of(items[place - 1]) in _BEFORE)
        end = place + 1 + (stem_of(items[place + 1]) in _AFTER)
        kept = [item] if _says_more(word, names, cube) else []
        return [*items[:start], *kept, *items[end:when], _field(cube, column), *items[when:]]
    return items


def _along(sentence: Sentence, names: Names, cube: Cube) -> list[Item]:
    """ "Amount paid by month" and "which month had the most payments" run along the date paid."""
    items, grain = sentence.items, sentence.find("month", "quarter", "year", "monthly", "quarterly")
    if grain is None or len(cube.dates) < 2 or any(stem_of(item) == "date" for item in items):
        return items
    verbs = [item for item in items if item.role == "word" and event_column(cube, stem_of(item)) is not None]
    if len(verbs) != 1 or sentence.has("not") or (word := stem_of(verbs[0])) in _AHEAD:
        return items
    column = event_column(cube, word)
    if column is None or column == cube.dates[0]:
        return items
    rest = [item for item in items if item is not verbs[0] or _says_more(word, names, cube)]
    return [*rest, Item("in", ()), _field(cube, column)]


def _field(cube: Cube, column: int) -> Item:
    return Item("link", (), link=Link("field", cube.columns[column].name, cube.position, column=column))


def _require_today(word: str, item: Item) -> None:
    """Due dates run into the future, so the latest of them is not today."""
    if word in _AHEAD and item.when and item.when.kind == "last" and item.when.grain:
        raise Ambiguous(f"The table does not say when '{item.text}' is. Name the month or the dates.")


def _is_noun(sentence: Sentence, place: int, cube: Cube) -> bool:
    """In "paid invoices" and "May invoices", the word before only describes them."""
    nouns = cube.vocabulary.of_class("document")
    return sentence.role(place) == "word" and stem_of(sentence.items[place]) in nouns


def event_column(cube: Cube, word: str) -> int | None:
    for said, headed in _EVENTS:
        found = [
            index for index in cube.dates if word in said and cube.words(cube.columns[index].name) & headed
        ]
        if found:
            return found[0] if len(found) == 1 else None
    return None


def _says_more(word: str, names: Names, cube: Cube) -> bool:
    """Whether the verb also names the figure or the rows, or says which way the money went."""
    if word in cube.vocabulary.of_classes("outflow", "inflow", "document"):
        return True
    return any(name.link.kind in ("column", "value") for name in names.by_stem.get(word, ()))
