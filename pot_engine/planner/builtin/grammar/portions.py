"""Which figure is the part and which the whole, in the many ways to ask for a share."""

from __future__ import annotations

from dataclasses import replace

from pot_engine.planner.builtin.grammar.comparisons import is_plural_document
from pot_engine.planner.builtin.grammar.phrases import (
    NARROWING,
    Phrases,
    added,
    borrow,
    is_scenario,
    merged,
    share_context,
)
from pot_engine.planner.builtin.grammar.sentence import (
    Sentence,
    has_content,
    has_words,
    is_plural,
    links_of,
    split,
    stem_of,
)
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import (
    Apply,
    Arithmetic,
    Expression,
    Share,
    Term,
    map_terms,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous

_PAYING = ("pay", "paying", "paid", "spend", "spent", "owe", "owed", "charged", "billed", "claimed")


class Portions:
    def __init__(self, names: Names, apart: bool) -> None:
        self.names, self.apart = names, apart

    def read(self, sentence: Sentence) -> Expression:
        phrases = Phrases(self.names)
        scope = self._fronted_scope(sentence)
        if scope:
            return self._within(self.read(sentence), scope)
        at = sentence.find("share_of")
        at = sentence.find("share", "percent") if at is None else at
        assert at is not None
        before, after = (
            [item for item in part if item.role not in ("share", "percent")]
            for part in (sentence.items[:at], sentence.items[at + 1 :])
        )
        roles = {item.role for item in (*before, *after)}
        if roles & {"divide", "over"} and sentence.role(at) != "share_of":
            items = [
                replace(item, role="divide") if item.role == "over" else item for item in (*before, *after)
            ]
            ratio = phrases.expression(items)
            if isinstance(ratio, Arithmetic) and ratio.op == "/":
                return self._divided(ratio.left, ratio.right)
        is_vague = {stem_of(i) for i in before if i.role in ("word", "link")} <= {
            "value",
            "amount",
        }  # "value share of A"
        is_between = sentence.role(at) == "share_of" or (
            not is_vague and sentence.role(at + 1) in ("of", "to", "in", "when")
        )
        is_between = is_between or all(any(item.when for item in side) for side in (before, after))
        if is_between and has_content(after):
            after = [item for item in after if item.role != "versus"]
            return self._divided(phrases.expression(before), phrases.expression(after))
        share = self._leading_share(
            [*after, *before]
            if is_vague and has_words(before) and sentence.role(at) == "share"
            else [*before, *after]
        )
        if (
            sentence.role(at) == "percent"
            and after
            and stem_of(after[0]).endswith(("ed", "complete", "paid"))
        ):
            self._require_whole(share, after[0])
        if isinstance(share, Share) and (basis := self._basis(after)):
            return map_terms(share, lambda term: replace(term, loose=term.loose | {basis}))
        is_suffix = (
            sentence.role(at) == "percent" and sentence.role(at - 1) == "word" and not has_words(after)
        )
        return self._of_own_revenue(share) if is_suffix and not sentence.has("share") else share

    def _fronted_scope(self, sentence: Sentence) -> Term | None:
        """Take out the start of "for Leeds, what % of sales are paid", which narrows both sides."""
        comma, at = sentence.find("comma"), sentence.find("percent", "share")
        if sentence.role(0) != "in" or not comma or not at or at < comma or sentence.role(at + 1) != "of":
            return None
        verb = sentence.find("is", "with", "does", start=at)
        if verb is None or not has_content(sentence.items[verb:]) or has_words(sentence.items[comma:at]):
            return None
        scope = Phrases(self.names).expression(sentence.items[:comma])
        if (
            not isinstance(scope, Term)
            or not scope.of_kind("value")
            or scope.of_kind("row", "column", "metric")
        ):
            return None
        sentence.cut(0, comma + 1)
        return scope.dropping(*scope.of_kind("field", "kind"))

    def _within(self, share: Expression, scope: Term) -> Expression:
        if isinstance(share, Share) and share.whole is None and isinstance(part := share.part, Term):
            narrowing = part.of_kind("value", "contains", "band")
            if len(narrowing) + len(part.without) + bool(part.tests) == 1:
                share = Share(part, replace(part.dropping(*narrowing), without=(), tests=()))
        if not isinstance(share, Share) or share.whole is None:
            raise Ambiguous("It is not clear which is the part and which the whole. Write 'A as a % of B'.")
        return map_terms(share, lambda term: merged(term, scope))

    def _of_own_revenue(self, share: Expression) -> Expression:
        """A branch's "contribution %" is of its own revenue. Its "discount %" may be, or of all discounts."""
        if not isinstance(share, Share) or share.whole or not isinstance(part := share.part, Term):
            return share
        for link in part.of_kind("column") if part.of_kind("row", "value") else ():
            cube = self.names.cubes[link.table or 0]
            sales = {i for i in cube.measures if cube.words(cube.columns[i].name) & {"revenue", "sale"}}
            is_own = cube.words(link.text) & {"variance", "var"} or sales & link.members
            if not sales or is_own or any(cube.columns[i].unit.style for i in link.members):
                continue
            if not cube.words(link.text) & {"margin", "profit", "contribution", "ebitda", "ebit"}:
                raise Ambiguous(f"'{link.text} %' could be of revenue or of its total. Write 'A as % of B'.")
            revenue = Link("column", "revenue", link.table, frozenset(sales))
            return Share(part, replace(part, links=(*part.dropping(link).links, revenue)))
        return share

    def _require_whole(self, share: Expression, state: Item) -> None:
        """ "% billed" of one job is a share of that job, and not of all that was billed."""
        for term in terms(share) if isinstance(share, Share) and share.whole is None else ():
            if term.of_kind("column") and term.of_kind("row", "value"):
                raise Ambiguous(f"It is not clear what '% {state.text}' is a share of. Write 'A as % of B'.")

    def _leading_share(self, items: list[Item]) -> Expression:
        """ "What % of WHOLE is PART", "share of PART in WHOLE", or just "PART share"."""
        phrases = Phrases(self.names)
        for role in ("is", "does", "with", "versus", "to", "from", "in", "of"):
            for at in (i for i, item in enumerate(items) if item.role == role):
                left, right = items[:at], [item for item in items[at + 1 :] if item.role != "versus"]
                if not has_words(left) or not (has_words(right) or (role == "is" and has_content(right))):
                    continue
                first, second = phrases.expression(left), phrases.expression(right)
                is_whole = [
                    any("total" in t.loose or "all" in t.loose for t in terms(side))
                    for side in (first, second)
                ]
                whole_first = role in ("is", "does", "with", "from") or items[at].text == "on"
                if is_whole[0] != is_whole[1] and role not in ("is", "with"):
                    whole_first = is_whole[0]
                if not whole_first:
                    return self._divided(first, second)
                share = self._divided(second, first)
                return _of_all_rows(share) if any(item.text.lower() == "outside" for item in right) else share
        part = added(share_context(Phrases(self.names, self.apart).expression(items), self.names))
        if isinstance(part, Term) and (whole := self._unflagged(part)):
            return Share(part, whole)
        return Apply("percent", part) if isinstance(part, Arithmetic) and part.op == "/" else Share(part)

    def _unflagged(self, part: Term) -> Term | None:
        """ "On time % for Leeds" is a share of the rows for Leeds."""
        flags = [link for link in part.of_kind("value") if link.text.lower() in ("y", "yes", "true")]
        if len(flags) != 1 or len(part.of_kind("value")) < 2:
            return None
        whole = part.dropping(*flags)
        return (
            whole
            if part.of_kind("column", "metric") or part.loose
            else replace(whole, loose=frozenset(["by_count"]))
        )

    def _divided(self, part: Expression, whole: Expression) -> Expression:
        part, whole = added(share_context(part, self.names)), added(share_context(whole, self.names))
        donor, lender = next(terms(whole), Term()), next(terms(part), Term())
        if isinstance(whole, Term) and _is_margin(part, whole):
            base = merged(lender, whole)
            scope = base.dropping(*base.of_kind("column"))
            return Share(map_terms(part, lambda term: merged(term, scope)), base)
        if isinstance(part, Arithmetic) and not any(term.when for term in terms(part)):
            part = map_terms(part, lambda term: replace(term, when=donor.when))
        plans = [link for link in donor.links if is_scenario(link, self.names, ("budget", "forecast"))]
        # In "Sales as % of budget" the plan is the whole; in "Sales as % of total budget" it is the measure.
        plans = [] if donor.loose & {"total", "all"} or donor.of_kind("row", "section") else plans
        if (
            isinstance(whole, Term)
            and not whole.of_kind(*NARROWING, "figure", "band")
            and not (whole.without or whole.tests)
        ):
            own, other = lender.of_kind("column", "metric", "band"), whole.of_kind("column", "metric")
            if (
                (not other or not own or own == other)
                and len({whole.when, lender.when} - {None}) < 2
                and not plans
            ) and not (whole.of_kind("metric") and lender.of_kind("row", "section")):
                # The "% of sales that came from invoices over 500" is by value.
                rows = self.names.vocabulary.of_classes("record", "document", "whole_row", "heads")
                is_source = not (donor.links or donor.loose & rows) and {"came", "come"} & self.names.asked
                is_amount = (other or is_source) and lender.of_kind("field")
                loose = donor.loose | {"amount"} if is_amount else donor.loose
                shared = replace(donor, loose=loose - {"total", "all"})
                return Share(map_terms(part, lambda term: merged(term, shared)))
        by_value = donor.loose - {"total", "all"} if not lender.of_kind("row") else frozenset()
        part = map_terms(part, lambda term: replace(term, loose=term.loose | by_value))
        part = map_terms(part, lambda term: self._placed(borrow(term, donor, self.names), donor))
        part = map_terms(part, lambda term: term.dropping(*(p for p in plans if p not in lender.links)))
        filled = next(terms(part), Term())
        whole = map_terms(
            whole, lambda term: borrow(term, lender if plans else _offered(lender, term), self.names, filled)
        )
        return Share(part, whole)

    def _basis(self, items: list[Item]) -> str:
        """A share "of billings" is by value. One "of clients" is by number, whatever they "pay" or "owe"."""
        said = [item for item in items if item.role not in ("of", "is", "with", "who")]
        whole = [item.text.lower() for item in split(items, "is")[0] if item.role != "of"]
        if whole == ["total"] or whole[:1] == ["billings"]:
            return "amount"
        is_paying = len(said) > 1 and is_plural(said[0]) and stem_of(said[1]) in _PAYING
        if not is_paying or is_plural_document(said[0], self.names) or "value" in self.names.asked:
            return ""
        return "by_count" if [link.kind for link in links_of(said[:1], self.names)] == ["field"] else ""

    def _placed(self, part: Term, whole: Term) -> Term:
        """A repeated label means the row in the same section as its whole."""
        rows, around = part.of_kind("row"), whole.of_kind("row", "section")
        if not rows or len(rows[0].members) < 2 or not around:
            return part
        sections = self.names.cubes[rows[0].table or 0].table.sections
        near = frozenset(
            r for r in rows[0].members if sections.get(r) == sections.get(min(around[0].members))
        )
        return (
            replace(part, links=(*part.dropping(rows[0]).links, replace(rows[0], members=near)))
            if near
            else part
        )


def _of_all_rows(share: Expression) -> Expression:
    """ "Desks sold outside Leeds" narrows only the part, where "excluding Leeds" narrows the whole too."""
    if not isinstance(share, Share) or share.whole or not isinstance(part := share.part, Term):
        return share
    values = part.of_kind("value", "contains")
    return Share(part, replace(part.dropping(*values), without=())) if values else share


def _is_margin(part: Expression, whole: Term) -> bool:
    """In "sales less cost, as a % of sales", all three are of the same rows."""
    if not isinstance(part, Arithmetic) or part.op != "-" or whole.loose & {"total", "all"}:
        return False
    first, *others = (term.of_kind("column") for term in terms(part))
    return bool(first) and first == whole.of_kind("column") and all(own and own != first for own in others)


def _offered(part: Term, whole: Term) -> Term:
    """What a whole may borrow from its part: not what narrows the part, if it is called the total."""
    own, other = part.of_kind("column", "metric"), whole.of_kind("column", "metric")
    differs = (bool(other) and own != other) or bool(
        part.of_kind("row") and whole.of_kind("row", "section", "metric")
    )
    if differs and not (whole.loose & {"total", "all"} and not whole.of_kind("row", "section")):
        return part
    return (
        part
        if part.when and whole.when
        else replace(part.dropping(*part.of_kind(*NARROWING)), without=(), tests=())
    )
