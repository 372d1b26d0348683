"""The rest of the year: what a month may cost to end on budget, and where the year ends on a stated pace.

The asker says how the remaining months go, so this is arithmetic and no forecast.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from decimal import Decimal

from pot_engine.planner.builtin.grammar.plans import FULL_YEAR
from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, stem_of
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Unclear
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import Timeline, When, at
from pot_engine.runtime.data import Period

_TO_DATE = at(Period(to_date=True))
_REST = frozenset(("rest", "remaining", "remainder"))
_GOING_ON = frozenset(("carry", "continue", "keep", "going", "hold", "stay", "pace"))
_IDLE = _REST | _GOING_ON | {"land", "outturn", "finish", "end", "full", "gone", "elapsed"}
_IDLE_BESIDE_BUDGET = frozenset(("budget", "plan", "actual", "spend", "spending", "afford", "left", "annual"))
_SHAPING = (*WEAK, "if", "word", "when", "and", "each", "every", "per", "month", "monthly", "year", "yearly")
_SHAPING_TOO = ("average", "annualized", "equal", "unchanged", "inclusive", "favorable", "over", "at_most")


@dataclass(frozen=True)
class _Year:
    """A table's year so far. `left` are the months of the calendar that are still to come."""

    cube: Cube
    timeline: Timeline
    left: tuple[int, ...]
    last_year: int

    def column(self, scenario: str, is_whole: bool = False) -> Item | None:
        """The one column of a scenario for the whole year, or else for the year to date."""
        cube, periods = self.cube, self.cube.time.column_periods
        found = [
            index
            for index in cube.measures
            if cube.is_named(name := cube.columns[index].name, scenario)
            and not cube.words(name) & {"prior", "last", "variance", "percent"}
            and (FULL_YEAR.search(name) if is_whole else index in periods and periods[index].to_date)
        ]
        if len(found) != 1:
            return None
        return Item(
            "link", (), link=Link("column", cube.columns[found[0]].name, cube.position, frozenset(found))
        )

    def is_rest(self, when: When) -> bool:
        """Whether `when` is the months that are to come."""
        if when.kind == "at" and when.periods[0].quarter == 4:
            return len(self.left) == 3
        if any(p.to_date or p.day or p.months or (p.year or 0) > self.last_year for p in when.periods):
            return False
        months = tuple(period.month for period in when.periods)
        if when.kind == "span":
            return months == (self.left[0], self.left[-1])
        return when.kind in ("at", "list") and months == self.left

    def plain(self, items: list[Item]) -> list[Item]:
        """`items`, with each count of months as the time that it is, and without the words of a pace."""
        read: list[Item] = []
        for place, item in enumerate(items):
            before, when = items[place - 1] if place else item, item.when
            if when and when.kind in ("all", "first") and when.grain == 1:
                if stem_of(before) in _REST:
                    if when.count == len(self.left):
                        continue
                elif when.count == 12:
                    item = replace(item, when=at(Period(months=12)))
                elif when.count == 12 - len(self.left) and (when.kind == "first" or before.role == "open"):
                    item = replace(item, when=_TO_DATE)
            is_verb = stem_of(item) == "cost" and before.role == "each"
            if not (is_verb or (stem_of(item) == "rate" and before.role in ("monthly", "average"))):
                read.append(item)
        return read


def read_outlook(sentence: Sentence, names: Names) -> bool:
    said = set(map(stem_of, sentence.items))
    if len(names.cubes) != 1 or not (
        sentence.has("if") or (said & {"budget", "plan"} and _is_monthly(sentence))
    ):
        return False
    year = _year_so_far(next(iter(names.cubes.values())))
    if year is None or any(item.role not in (*_SHAPING, *_SHAPING_TOO) for item in sentence.items):
        return False
    plain = year.plain(sentence.items)
    whens = list(dict.fromkeys(item.when for item in plain if item.when))
    others = [when for when in whens if not year.is_rest(when) and not _is_whole_year(when, year)]
    names_rest = bool(said & _REST) or any(map(year.is_rest, whens))
    idle = (_IDLE - names.label_words) | _IDLE_BESIDE_BUDGET
    subject = [item for item in plain if item.role == "word" and stem_of(item) not in idle]
    if not _is_flow(subject, names):
        return False
    if not sentence.has("if"):
        items = _allowance(year, subject) if names_rest and not others else None
    elif not (sentence.has("year", "yearly") or any(_is_whole_year(when, year) for when in whens)):
        items = None
    elif said & {"budget", "plan"}:
        items = _on_budget(year, subject) if names_rest and not others else None
    elif others in ([], [_TO_DATE]):
        is_pace = sentence.has("annualized") or (
            sentence.has("average") and (names_rest or bool(said & _GOING_ON))
        )
        items = _at_pace(year, subject) if is_pace and others else None
    else:
        items = (
            _repeating(year, subject, others, sentence.has("average", "annualized")) if names_rest else None
        )
    sentence.items = items or sentence.items
    return items is not None


def _is_flow(subject: list[Item], names: Names) -> bool:
    """Rates and balances are not added up over the months."""
    words, of_class = set(map(stem_of, subject)), names.vocabulary.of_class
    is_balance = words & of_class("stock") and not words & of_class("flow")
    return not (is_balance or words & (of_class("intensive") | {"%"}))


def _is_monthly(sentence: Sentence) -> bool:
    return sentence.has("monthly") or any(
        item.role in ("per", "each") and sentence.role(place + 1) == "month"
        for place, item in enumerate(sentence.items)
    )


def _is_whole_year(when: When, year: _Year) -> bool:
    if when.kind != "at":
        return False
    period = when.periods[0]
    is_year = not (period.month or period.quarter or period.half or period.to_date)
    return (
        is_year and period.months in (None, 12) and (not period.year or {period.year} == year.timeline.years)
    )


def _year_so_far(cube: Cube) -> _Year | None:
    periods = cube.time.column_periods
    if not periods:
        return None
    timeline = cube.time.timeline(
        {period: cube.time.period_label(index) for index, period in periods.items()}
    )
    try:
        so_far = timeline.resolve(_TO_DATE)[0]
    except Unclear:
        return None
    months = [p for p in timeline.labels if not p.to_date and timeline.length(p) == 1 and p.month]
    start, end = timeline.run(so_far)
    if end - start == 11 and len(months) > 2:  # a column headed only "YTD"
        start, end = min(map(timeline.run, months))[0], max(map(timeline.run, months))[1]
    is_known = (
        start % 12 + 1 == timeline.fiscal_start
        if len(months) > 2
        else cube.time.report.months == end - start + 1
    )
    if end - start >= 11 or not is_known:
        return None
    left = tuple(month % 12 + 1 for month in range(end + 1, start + 12))
    return _Year(cube, timeline, left, (start + 11) // 12)


def _number(count: int) -> Item:
    return Item("number", (), Amount(Decimal(count)))


def _during(subject: list[Item], when: When) -> list[Item]:
    return [*subject, Item("when", (), when=when)]


def _allowance(year: _Year, subject: list[Item]) -> list[Item] | None:
    budget, actual = year.column("budget", is_whole=True), year.column("actual")
    if not budget or not actual:
        return None
    gap = [Item("open", ()), *subject, budget, Item("minus", ()), *subject, actual, Item("close", ())]
    return [*gap, Item("divide", ()), _number(len(year.left))]


def _on_budget(year: _Year, subject: list[Item]) -> list[Item] | None:
    actual, whole, so_far = year.column("actual"), year.column("budget", is_whole=True), year.column("budget")
    if not actual or not whole or not so_far:
        return None
    return [*subject, actual, Item("plus", ()), *subject, whole, Item("minus", ()), *subject, so_far]


def _at_pace(year: _Year, subject: list[Item]) -> list[Item]:
    elapsed = _number(12 - len(year.left))
    return [*_during(subject, _TO_DATE), Item("times", ()), _number(12), Item("divide", ()), elapsed]


def _repeating(year: _Year, subject: list[Item], like: list[When], is_average: bool) -> list[Item] | None:
    """The year to date, and each month to come the same as one month, or as the average of several."""
    if len(like) != 1:
        return None
    months = sum(map(year.timeline.length, year.timeline.resolve(like[0])))
    if months > 1 and not is_average:
        return None
    rest = [*_during(subject, like[0]), Item("times", ()), _number(len(year.left))]
    mean = [Item("divide", ()), _number(months)] if months > 1 else []
    return [*_during(subject, _TO_DATE), Item("plus", ()), *rest, *mean]
