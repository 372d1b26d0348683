"""Items to an expression: terms, and the arithmetic between them.

People say a coordinate once: in "Q1 actual less budget for Sales", both sides are Q1 and Sales. So each
term borrows from its neighbours whatever it leaves unsaid, unless that would make the two the same.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.grammar.inclusions import Inclusions
from pot_engine.planner.builtin.grammar.sentence import (
    WEAK,
    Condition,
    has_content,
    links_of,
    not_understood,
    split,
)
from pot_engine.planner.builtin.lexicon.tokens import Amount, Token
from pot_engine.planner.builtin.links.linking import compatible, link_words
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Arithmetic, Expression, Listing, Number, Term, map_terms, terms
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear, quoted

_LEVELS = (
    {"plus": "+", "minus": "-", "net_of": "-"},
    {"times": "*", "divide": "/", "per": "/"},
    {"power": "**"},
)
_ARITHMETIC = frozenset(role for level in _LEVELS for role in level)
_JOINTS = ("and", "or", "comma")
_IDLE = WEAK | {"year", "period", "by", "between", "respectively", "any"}
_ONE_COLUMN = "'or' can join values of one column only. Ask for each separately."
NARROWING = ("row", "section", "value", "contains")


class Phrases:
    """With `apart`, "A and B" are two things even where both are values of one field."""

    def __init__(self, names: Names, apart: bool = False) -> None:
        self.names, self.apart = names, apart

    def expression(self, items: Sequence[Item], level: int = 0) -> Expression:
        items = items if level else Inclusions(self.names, self.expression, self._term).dropped(items)
        if level == len(_LEVELS):
            return self._operand(items)
        depth = 0
        for at in range(len(items) - 1, 0, -1):
            depth += (items[at].role == "close") - (items[at].role == "open")
            if depth == 0 and (op := _LEVELS[level].get(items[at].role)) and has_content(items[at + 1 :]):
                left, right = self.expression(items[:at], level), self.expression(items[at + 1 :], level + 1)
                return Arithmetic(op, added(left), added(right))
        return self.expression(items, level + 1)

    def _operand(self, items: Sequence[Item]) -> Expression:
        roles = [item.role for item in items]
        if _ARITHMETIC.intersection(roles) and "open" in roles and "close" in roles:
            start, end = roles.index("open"), len(roles) - roles[::-1].index("close") - 1
            inner, outside = self.expression(items[start + 1 : end]), [*items[:start], *items[end + 1 :]]
            around = self._term(outside)
            return map_terms(inner, lambda term: merged(term, around))
        solid = [item for item in items if item.role not in WEAK]
        if solid and solid[0].role == "mean_of":
            parts = Phrases(self.names, apart=True)._listing(items[roles.index("mean_of") + 1 :])
            if not isinstance(parts, Listing):
                raise not_understood(solid[0])
            return Arithmetic("/", added(parts), Number(Amount(Decimal(len(parts.members)))))
        if solid and solid[0].role == "minus" and len(solid) == 2 and (amount := solid[1].amount):
            return Number(replace(amount, value=-amount.value))
        if solid and solid[0].role == "number" and solid[0].amount and not solid[0].amount.ordinal:
            if len(solid) == 1:
                return Number(solid[0].amount)
            if solid[0].amount.percent and ("of" in roles or solid[1].role == "when"):
                return self._percent_of(items)
        return self._listing(items)

    def _percent_of(self, items: Sequence[Item]) -> Expression:
        """ "2% of A", or "2% of A, 5% of B and 20% of C" added up."""
        starts = [
            i for i, item in enumerate(items) if item.role == "number" and item.amount and item.amount.percent
        ]
        products: list[Expression] = []
        for start, end in zip(starts, [*starts[1:], len(items)], strict=True):
            rest = [item for item in items[start + 1 : end] if item.role not in _JOINTS or end == len(items)]
            amount = items[start].amount
            assert amount is not None
            if items[start + 1 : start + 2] and items[start + 1].role not in ("of", "when"):
                raise not_understood(items[start])
            products.append(Arithmetic("*", Number(amount), added(self._operand(rest))))
        return added(Listing(tuple(products)))

    def _listing(self, items: Sequence[Item]) -> Expression:
        for at in range(len(items) - 1):
            if items[at].role == "not" and (when := items[at + 1].when) and when.kind in ("at", "list"):
                rest = self._listing([*items[:at], *items[at + 2 :]])
                if isinstance(rest, Term) and not rest.skipping and not has_content(items[at + 2 :]):
                    return replace(rest, skipping=when)
        items, without = self._exclusions(items)
        members: list[Term] = []
        for chunk in filter(has_content, split(items, *_JOINTS)):
            term = self._term(chunk)
            if members and (joined := self._joined(members[-1], term, items)):
                members[-1] = joined
            else:
                members.append(term)
        members = [
            replace(term, without=tuple(dict.fromkeys(term.without + without)))
            for term in members or [self._term(items)]
        ]
        return members[0] if len(members) == 1 else Listing(tuple(members))

    def _joined(self, first: Term, second: Term, items: Sequence[Item]) -> Term | None:
        """One term for both, if they fix different coordinates or only add values to one field."""
        if first.when and second.when and first.when != second.when:
            return None
        clashes = [
            link for link in second.links if link not in first.links and not compatible(first.links, link)
        ]
        measures = [term.of_kind("metric", "row", "column", "figure") for term in (first, second)]
        if all(measures) and any(term.of_kind("metric", "figure") for term in (first, second)):
            return None
        if not clashes:
            both_filter = first.of_kind(*NARROWING) and second.of_kind(*NARROWING)
            if both_filter and any(item.role == "or" for item in items):
                raise Unclear(_ONE_COLUMN)
            rows = [term.of_kind("row") for term in (first, second)]
            return None if all(rows) and rows[0] != rows[1] else merged(first, second)
        rival = next((link for link in first.links if link.facet == clashes[0].facet), None)
        if self.apart or len(clashes) > 1 or rival is None or {rival.kind, clashes[0].kind} != {"value"}:
            return None
        both = replace(
            rival, text=f"{rival.text} or {clashes[0].text}", values=rival.values + clashes[0].values
        )
        return merged(replace(first, links=(*first.dropping(rival).links, both)), second.dropping(*clashes))

    def _exclusions(self, items: Sequence[Item]) -> tuple[list[Item], tuple[Link, ...]]:
        kept, *clauses = split(items, "not")
        if clauses and any(item.role == "or" for item in kept[-2:]) and not has_content(kept[-1:]):
            raise Ambiguous(_ONE_COLUMN)
        without: list[Link] = []
        for clause in clauses:
            start = next((i for i, item in enumerate(clause) if item.role not in WEAK), len(clause))
            found = len(without)
            if stale := self._not_since(clause):
                kept += stale
                continue
            while start < len(clause):
                end = next(
                    (i for i in range(start, len(clause)) if clause[i].role not in ("word", "of")),
                    len(clause),
                )
                term = self._term(clause[start:end])
                links = term.of_kind("row") or term.of_kind(*NARROWING)
                is_column = (
                    not links and len(term.links) == 1 and clause is clauses[0] and self._leaves_out(items)
                )
                links = term.of_kind("column") if is_column else links
                is_aside = len(without) > found and clause[start - 1].role == "comma"
                if not links or (is_aside and links[0].facet != without[-1].facet):
                    break
                if len(links) > 1 or term.of_kind("metric"):
                    raise Unclear(
                        f"Leave out one thing at a time, not {quoted(link.text for link in term.links)}."
                    )
                if len(kept) > 1 and kept[-2].role == "with" and self._heads(kept[-1], links[0]):
                    kept.pop()  # "with a status other than Paid"
                sections = [link.members for link in term.of_kind("section")]
                without.append(replace(links[0], members=links[0].members.intersection(*sections)))
                kept += [Item("link", (), link=link) for link in term.of_kind("column") if not is_column]
                start = end + (end < len(clause) and clause[end].role in _JOINTS)
                if start == end:
                    break
            if len(without) == found:
                raise Unclear(
                    f"No row or value of the table is named by '{' '.join(i.text for i in clause)}', "
                    "so it cannot be left out."
                )
            if 0 < start < len(clause) and clause[start - 1].role == "or":
                raise Ambiguous(_ONE_COLUMN)
            kept += clause[start:]
        return kept, tuple(without)

    def _heads(self, item: Item, value: Link) -> bool:
        named = [(link.kind, link.column) for link in links_of([item], self.names)]
        return value.kind == "value" and named == [("field", value.column)]

    def _leaves_out(self, items: Sequence[Item]) -> bool:
        """Whether the negation subtracts, as "excluding" does, and is no test for a zero."""
        return any(
            i.role == "not" and i.text.lower().startswith(("ex", "before", "other", "apart", "outside"))
            for i in items
        )

    def _not_since(self, clause: list[Item]) -> list[Item]:
        """ "Not sold since June" is a last sale before June, where a column holds the last date."""
        when = clause[-1].when if clause else None
        if not when or when.kind not in ("since", "after"):
            return []
        links = self._term(clause[:-1]).links
        if len(links) != 1 or links[0].kind != "field" or "last" not in links[0].text.lower():
            return []
        return [
            *clause[:-1],
            replace(clause[-1], when=replace(when, kind="before" if when.kind == "since" else "until")),
        ]

    def _term(self, items: Sequence[Item]) -> Term:
        term = Term()
        words: list[Token] = []
        for item in items:
            if item.role == "word":
                words += item.tokens
            elif isinstance(item, Condition):
                term = replace(term, tests=term.tests + item.tests, without=term.without + item.without)
            elif item.link:
                term = replace(term, links=(*term.links, item.link))
            elif item.when and term.when in (None, item.when):
                term = replace(term, when=item.when)
            elif item.role in ("all", "sum", "amount", "by_count"):
                term = replace(term, loose=term.loose | {item.role})
            elif item.role in ("weekend", "weekday"):
                term = replace(term, calendar=item.role)
            elif item.role not in _IDLE and item.role not in _JOINTS:
                raise not_understood(item)
        cover = link_words(self.names, words, term.links)
        total = {"total"} & {token.stem for token in words}
        return replace(term, links=term.links + cover.links, loose=term.loose | cover.loose | total)


def added(expression: Expression) -> Expression:
    """Where one figure is needed, "A and B" is their sum."""
    if not isinstance(expression, Listing):
        return expression
    total, *rest = expression.members
    for member in rest:
        total = Arithmetic("+", total, member)
    return total


def merged(first: Term, second: Term) -> Term:
    new = tuple(link for link in second.links if link not in first.links)
    if any(not compatible(first.links, link) for link in new) or len({first.when, second.when} - {None}) > 1:
        raise Unclear(
            f"{quoted(link.text for link in first.links + new)} do not go together. Ask for one at a time."
        )
    return Term(
        first.links + new,
        first.when or second.when,
        first.without + tuple(link for link in second.without if link not in first.without),
        first.tests + second.tests,
        first.loose | second.loose,
        first.calendar or second.calendar,
        first.skipping or second.skipping,
    )


def likewise(first: Expression, second: Expression, names: Names) -> Expression:
    """In "sales per case for meat vs dairy", the second side is the same arithmetic on other rows."""
    if not isinstance(first, Arithmetic) or not isinstance(second, Term) or not second.links:
        return second
    facets = {link.facet for link in second.links}
    swapped = {link for term in terms(first) for link in term.of_kind("value") if link.facet in facets}
    if len(swapped) != len(second.links) or {link.facet for link in swapped} != facets:
        return second
    shared = share_context(first, names)
    if not all(swapped <= set(term.links) for term in terms(shared)):
        return second
    return map_terms(shared, lambda term: merged(term.dropping(*swapped), second))


def share_context(expression: Expression, names: Names) -> Expression:
    """Let each term borrow what it leaves unsaid: later terms first, from the nearest neighbour outwards."""
    own = list(terms(expression))
    whens = {term.when for term in own} - {None}
    filled = (
        [replace(t, when=next(iter(whens))) for t in own] if len(whens) == 1 and len(own) > 2 else list(own)
    )
    for at in (*range(1, len(own)), 0) if len(own) > 1 else ():
        for donor in sorted((i for i in range(len(own)) if i != at), key=lambda i: (abs(i - at), i)):
            filled[at] = borrow(filled[at], own[donor], names, filled[donor])
    remaining = iter(filled)
    return map_terms(expression, lambda _: next(remaining))


def borrow(term: Term, donor: Term, names: Names, rival: Term | None = None) -> Term:
    """`term` with the coordinates of `donor` that it lacks, as far as it stays different from `rival`."""
    if term.of_kind("figure"):
        return term
    links: list[Link] = []
    for link in donor.links:
        if (
            link not in term.links
            and not (link.kind == "value" and any(link.facet == out.facet for out in term.without))
            and compatible((*term.links, *links), link)
            and _may_borrow(term, donor, link, names)
        ):
            links.append(link)
    measures = tuple(link for link in links if link.kind not in NARROWING)
    without = term.without or tuple(
        link
        for link in donor.without
        if link not in term.links and (link.kind != "row" or not term.of_kind("row"))
    )
    actuals = tuple(link for link in links if not is_scenario(link, names))
    every = replace(term, links=(*term.links, *links), when=term.when or donor.when, without=without)
    options: tuple[Term, ...] = (
        every,
        replace(term, links=(*term.links, *actuals), when=term.when or donor.when, without=without),
        replace(term, links=(*term.links, *links), when=term.when or donor.when),
        replace(term, links=(*term.links, *measures), when=term.when or donor.when),
        replace(term, when=term.when or donor.when) if donor.of_kind("column") else every,
        replace(term, links=(*term.links, *measures)),
        replace(term, links=(*term.links, *links)),
    )
    if (
        donor.tests
        and not term.tests
        and not {link.facet for link in donor.without} & {link.facet for link in term.links}
    ):
        options = (replace(every, tests=donor.tests), *options)
    return next((option for option in options if _identity(option) != _identity(rival or donor)), term)


def _identity(term: Term) -> object:
    links = frozenset(term.of_kind(*NARROWING, "column", "band", "metric", "figure"))
    return links, term.when, term.without, term.tests


def _may_borrow(term: Term, donor: Term, link: Link, names: Names) -> bool:
    if link.kind in ("field", "kind"):
        return link.table is not None and link.column in names.cubes[link.table].dates
    if link.kind == "figure":
        return False
    if link.kind == "metric":
        return {own.facet for own in term.links if own.kind != "field"} <= {
            other.facet for other in donor.links
        }
    if link.kind == "section" and link.values and not term.of_kind("row"):
        return False
    if link.kind == "section":
        return not term.of_kind("metric", "section") and bool(
            donor.of_kind("row", "column", "metric") or not term.of_kind("row")
        )
    if link.kind == "row":
        if term.of_kind("row") or (term.of_kind("section") and not donor.of_kind("section")):
            return False
        return not term.of_kind("metric") or any(
            not is_scenario(m, names) for m in donor.of_kind("column", "metric")
        )
    if link.kind == "column" and term.of_kind("metric"):
        return is_scenario(link, names) or bool(donor.of_kind("row", "section", "metric"))
    return True


def is_scenario(
    link: Link, names: Names, scenarios: Sequence[str] = ("actual", "budget", "forecast")
) -> bool:
    cube = names.cubes[link.table] if link.table is not None else None
    return (
        cube is not None
        and link.kind != "field"
        and any(cube.is_named(link.text, name) for name in scenarios)
    )
