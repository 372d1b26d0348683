"""The measure that a question is about: a term, or how terms relate (share, ratio, gap, change)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pot_engine.planner.builtin.grammar.phrases import (
    NARROWING,
    Phrases,
    added,
    is_scenario,
    likewise,
    merged,
    share_context,
)
from pot_engine.planner.builtin.grammar.portions import Portions
from pot_engine.planner.builtin.grammar.sentence import (
    WEAK,
    Sentence,
    has_content,
    has_words,
    links_of,
    split,
    stem_of,
)
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import (
    Apply,
    Arithmetic,
    Change,
    Expression,
    Listing,
    Number,
    Share,
    Term,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.planner.builtin.tables.timeline import When

CHANGING = ("change", "rise", "fall", "growth", "grow", "cagr", "yoy", "qoq", "mom", "improve")
GAPS = ("variance", "overspend", "underspend", "adverse", "favorable")
_MOVEMENTS = ("change", "rise", "fall", "growth")
_STEP = {"yoy": 12, "qoq": 3, "mom": 1}


class Relations:
    """`as_amount` says that money or points were asked for; `as_rate`, that a rate was."""

    def __init__(self, names: Names, apart: bool, as_amount: bool, as_rate: bool = False) -> None:
        self.names, self.apart, self.as_amount, self.as_rate = names, apart, as_amount, as_rate

    def read(self, sentence: Sentence) -> Expression:
        if sentence.has(*GAPS) and not sentence.has(*CHANGING) and not _spans_time(sentence):
            return self._variance(sentence)
        if sides := _part_of_change(sentence):
            return self._share_of_change(sentence, *sides)
        if joint := _between_changes(sentence):
            return self._of_changes(sentence, joint)
        if sentence.has(*CHANGING) or _compares_periods(sentence):
            return self._change(sentence)
        if sentence.has("difference", "versus") and not sentence.has("share_of", "ratio"):
            sentence.take("difference")
            relative = self._takes_percent(sentence)
            left, right = self._pair(sentence.items, "versus", "to", "from", "over")
            if sentence.has("versus") and self._is_plan(left) and not self._is_plan(right):
                left, right = right, left  # "budget vs actual" is still actual less budget
            if sentence.has("versus") and not relative and not self._is_plan(right):
                return share_context(
                    Arithmetic("above", left, right), self.names
                )  # by size, if one is a cost
            return self.gap(left, right, relative)
        if sentence.has("ratio"):
            as_percent = sentence.take("percent")
            sentence.take("ratio")
            rows = [link.text for link in links_of(sentence.items, self.names) if link.kind == "row"]
            if rows and " to " in rows[0] and not sentence.has("to", "versus", "over", "divide", "and"):
                return self.plain(sentence.items)  # the row is that ratio
            left, right = self._pair(sentence.items, "versus", "to", "over", "divide", "share_of", "define")
            ratio = share_context(Arithmetic("/", left, right), self.names)
            return Apply("percent", ratio) if as_percent else ratio
        if sentence.has("share_of", "share", "percent"):
            return Portions(self.names, self.apart).read(sentence)
        if (at := sentence.find("over")) is not None:
            sentence.items[at] = replace(sentence.items[at], role="divide")
        return self.plain(sentence.items)

    def plain(self, items: Sequence[Item]) -> Expression:
        return share_context(Phrases(self.names, self.apart).expression(items), self.names)

    def gap(self, left: Expression, right: Expression, relative: bool) -> Expression:
        return share_context(Arithmetic("over" if relative else "-", left, right), self.names)

    def _is_plan(self, side: Expression) -> bool:
        return any(
            is_scenario(link, self.names, ("budget", "forecast"))
            for term in terms(side)
            for link in term.links
        )

    def _takes_percent(self, sentence: Sentence) -> bool:
        if sentence.has("share_of", "share"):
            return False
        return bool(sentence.take("percent")) or self.as_rate

    def _pair(self, items: Sequence[Item], *separators: str) -> tuple[Expression, Expression]:
        """The two sides of "A to B", "between A and B" or "X for 2023 and 2024"."""
        phrases = Phrases(self.names, apart=True)
        for separator in separators:
            parts = split(items, separator)
            if len(parts) == 2 and has_content(parts[1]) and (has_content(parts[0]) or separator == "versus"):
                left, right = (added(phrases.expression(part)) for part in parts)
                return left, likewise(left, right, self.names)
        both = phrases.expression(items)
        if isinstance(both, Listing) and len(both.members) == 2:
            return both.members[0], both.members[1]
        if isinstance(both, Arithmetic) and both.op == "-":
            return both.left, both.right
        if isinstance(both, Term) and both.when and len(both.when.periods) == 2:
            first, second = (replace(both, when=When("at", (period,))) for period in both.when.periods)
            return first, second
        raise Unclear("It is not clear which two figures to compare. Write 'A vs B', or 'A / B'.")

    def _variance(self, sentence: Sentence) -> Expression:
        roles = {item.role for item in sentence.take(*GAPS)}
        self._share_of_plan(sentence)
        relative = self._takes_percent(sentence)
        sentence.take("difference")
        if verdicts := roles & {"adverse", "favorable"}:
            if len(verdicts) > 1:
                raise Unclear("Ask whether it is adverse, or whether it is favourable, and not both.")
            kept = [item for item in sentence.items if stem_of(item) not in ("variance", "var")]
            gap = Relations(self.names, self.apart, self.as_amount, relative)._variance(
                Sentence([Item("overspend", ()), *kept])
            )
            return Apply(verdicts.pop(), gap)
        if sentence.has("minus"):
            return self.gap(*self._pair(sentence.items), relative)
        parts = [part for part in split(sentence.items, "versus", "to", "and", "from") if has_content(part)]
        sides = [Phrases(self.names).expression(part) for part in parts or [[]]]
        said = [link for side in sides for term in terms(side) for link in term.links]
        scenarios = [link for link in said if is_scenario(link, self.names)]
        if len(sides) == 2 and not scenarios and not sentence.has("and"):
            return self.gap(sides[0], sides[1], relative)
        subject = Term()
        for side in sides:
            if not isinstance(side, Term):
                raise Unclear("Ask for the variance of one thing at a time.")
            subject = merged(subject, side.dropping(*scenarios))
        bases = [link for link in scenarios if not is_scenario(link, self.names, ["actual"])]
        first = bases[0] if len(bases) == 2 else self._scenario("actual")
        base = bases[-1] if bases else self._scenario("budget")
        actual, budget = (merged(subject, Term((link,))) for link in (first, base))
        gap = Arithmetic("over" if relative else "-" if "variance" in roles else "above", actual, budget)
        return Apply("negate", gap) if "underspend" in roles else gap

    def _share_of_plan(self, sentence: Sentence) -> None:
        """A gap "as a % of budget" is the gap to that budget, as a percentage."""
        items, at = sentence.items, sentence.find("share_of")
        if (
            at is None
            or sentence.has("versus")
            or any(i.role not in ("word", "when") for i in items[at + 1 :])
        ):
            return
        base = links_of(items[at + 1 :], self.names)
        whens = [{item.when for item in side if item.when} for side in (items[:at], items[at:])]
        is_plan = len(base) == 1 and self._is_plan(Term(base)) and whens[1] <= whens[0]
        if is_plan and not {"total", "annual", "full"} & set(map(stem_of, items[at:])):
            items[at : at + 1] = [replace(items[at], role="percent"), Item("versus", ())]

    def _scenario(self, name: str) -> Link:
        links = [match.link for match in find_matches(self.names, frozenset([name]))]
        found = [link for link in links if link.kind in ("column", "row", "value")]
        found = found or [link for link in links if link.kind == "metric"]
        if not found:
            raise Unclear(f"A variance needs {name} figures, and the table has none. Write 'A vs B'.")
        return found[0]

    def _of_changes(self, sentence: Sentence, joint: int) -> Expression:
        """ "Sales growth less cost growth" is arithmetic on two changes, over the same time."""
        sides = [sentence.items[:joint], sentence.items[joint + 1 :]]
        whens = [[item for item in side if item.when or item.role in _STEP] for side in sides]
        if not all(whens):
            sides = [
                side if own else [*side, *whens[0], *whens[1]] for side, own in zip(sides, whens, strict=True)
            ]
        left, right = (Relations(self.names, False, False).read(Sentence(side)) for side in sides)
        subjects = [
            {link for term in terms(side) for link in term.of_kind("value")} for side in (left, right)
        ]
        if any(subjects) and not all(subjects):
            raise Ambiguous("It is not clear which rows each figure is for. Name them on both sides.")
        return Arithmetic("+" if sentence.role(joint) == "plus" else "-", left, right)

    def _share_of_change(self, sentence: Sentence, part: list[Item], whole: list[Item]) -> Expression:
        """One figure's change over another's, which is not the change in its share."""
        plain = (*WEAK, *_MOVEMENTS, "word", "when", "versus", "between", "share", "share_of", "percent")
        is_plain = all(item.role in (*plain, "difference", *_STEP) for item in sentence.items)
        ways = {item.role for item in sentence.items} & {"rise", "fall", "growth"}
        is_plain = is_plain and len(ways) < 2 and sum(item.role == "growth" for item in sentence.items) < 2
        if not is_plain or not sentence.has("share", "share_of", "percent"):
            raise Ambiguous("Ask for the change in that part, or 'what share of the change came from' it.")
        when, grain = _endpoints(sentence, max(_STEP.get(item.role, 0) for item in sentence.items))
        words = [[item for item in side if item.role == "word"] for side in (part, whole)]
        share = self.read(Sentence([*words[0], Item("share_of", ()), *words[1]]))
        if not isinstance(share, Share):
            raise Unclear("It is not clear what that is a share of. Ask for each change.")
        sides = (share.part, share.whole or self.plain(words[1]))
        return Apply("percent", Arithmetic("/", *(Change(side, "amount", when, grain) for side in sides)))

    def _change(self, sentence: Sentence) -> Expression:
        roles = {item.role for item in sentence.take(*CHANGING, "difference", "variance")}
        if "improve" in roles:
            said = {token.stem for item in sentence.items for token in item.tokens}
            if said & self.names.vocabulary.of_class("cost") or not said & self.names.vocabulary.of_class(
                "income"
            ):
                raise Unclear(
                    "It is not clear whether more or less is an improvement here. Say 'rise' or 'fall'."
                )
            roles = roles - {"improve"} | {"rise"}
        at = sentence.find("share_of")
        if at is not None and not has_words(sentence.items[:at]):  # "the change as a percentage of sales"
            sentence.items[at] = replace(sentence.items[at], role="percent")
        wants_rate = self._takes_change_percent(sentence) or self.as_rate
        is_rate = "growth" in roles or (
            not roles & {"change", "rise", "fall", "grow", "difference", "variance"} and bool(roles)
        )
        mode: Literal["amount", "relative", "cagr"] = "amount"
        if "cagr" in roles or wants_rate or (is_rate and not self.as_amount):
            mode = "cagr" if "cagr" in roles else "relative"
        direction = ("rise" in roles or "grow" in roles) - ("fall" in roles)
        grain = max((_STEP.get(role, 0) for role in roles), default=0)
        if (
            len(numbers := [Number(i.amount) for i in sentence.items if i.role == "number" and i.amount]) == 2
            and not self.names.cubes
            and mode != "cagr"
        ):
            if has_words(sentence.items) or not sentence.has("to"):
                raise Unclear("Write 'from 80 to 100'.")
            return self.gap(numbers[1], numbers[0], mode == "relative")
        parts = [part for part in split(sentence.items, "versus", "to") if has_words(part)]
        words = [{t.stem for item in part if item.role == "word" for t in item.tokens} for part in parts]
        if (
            len(parts) == 2
            and words[0] != words[1]
            and sentence.has("versus")
            and self._names_subject(parts[1])
        ):
            # "Revenue growth vs opex growth" sets two changes side by side.
            sentence.items = [replace(i, role="and") if i.role == "versus" else i for i in sentence.items]
            self.apart = True
        elif len(parts) == 2 and words[0] != words[1] and not self._is_one_term(sentence):
            # In "stock, beginning to end" the comma lists nothing.
            is_pause = not sentence.has("and", "from", "versus")
            is_pause &= sentence.find("comma", start=sentence.find("to") or 0) is None
            items = [replace(i, role="from") if is_pause and i.role == "comma" else i for i in sentence.items]
            left, right = self._pair(items, "versus", "to")
            old, new = (right, left) if sentence.has("versus") else (left, right)
            gap = self.gap(new, old, mode != "amount")
            return Apply("negate", gap) if direction < 0 else gap
        if len(parts) == 2 and words[0] == words[1]:
            sentence.items = [
                item for item in sentence.items if item.role != "word" or not any(item is i for i in parts[1])
            ]
        is_difference = "difference" in roles and len(roles) > 1
        when, grain = _endpoints(sentence, grain)
        sentence.take("versus", "between", "than", "over")
        inner = Relations(self.names, self.apart or is_difference, self.as_amount).read(sentence)
        if (
            isinstance(inner, Listing)
            and not self.apart
            and any(term.loose & {"total", "sum"} for term in terms(inner))
        ):
            inner = added(inner)
        if isinstance(inner, Listing):
            changes = tuple(Change(member, mode, when, grain, direction) for member in inner.members)
            return Arithmetic("-", *changes) if is_difference and len(changes) == 2 else Listing(changes)
        return Change(inner, mode, when, grain, direction)

    def _names_subject(self, items: list[Item]) -> bool:
        named = Phrases(self.names).expression([item for item in items if item.role == "word"])
        links = [link for term in terms(named) for link in term.of_kind(*NARROWING, "metric")]
        return any(not is_scenario(link, self.names) for link in links)

    def _is_one_term(self, sentence: Sentence) -> bool:
        try:
            Phrases(self.names).expression([item for item in sentence.items if item.role in ("word", "link")])
        except Unclear:
            return False
        return sentence.has("when")

    def _takes_change_percent(self, sentence: Sentence) -> bool:
        """A "%" belongs to the change, unless it starts a share: "change in R&D % of revenue"."""
        places = [i for i, item in enumerate(sentence.items) if item.role == "percent"]
        is_share = sentence.role(0) != "is" and any(i.role == "is" and " " in i.text for i in sentence.items)
        own = [
            i
            for i in places
            if not (sentence.role(i + 1) == "of" and (is_share or has_words(sentence.items[:i])))
        ]
        sentence.items = [item for i, item in enumerate(sentence.items) if i not in own]
        return bool(own)


def _between_changes(sentence: Sentence) -> int | None:
    """The place of a "plus" or "less" that follows a finished change, and so is not part of what changed."""
    at, joint = sentence.find(*_MOVEMENTS), sentence.find("plus", "minus")
    if at is None or joint is None or joint < at or not has_words(sentence.items[joint:]):
        return None
    is_twice = sentence.find(*_MOVEMENTS, start=joint) is not None
    is_finished = sentence.role(at) == "growth" and sentence.skip(at + 1, "percent") == joint
    is_worded = sentence.items[joint].text != "-" or is_twice
    return joint if is_worded and has_words(sentence.items[:joint]) and (is_twice or is_finished) else None


def _part_of_change(sentence: Sentence) -> tuple[list[Item], list[Item]] | None:
    """The part and the whole in "what % of the rise in B came from A" and "A's share of the rise in B"."""
    items, at = sentence.items, sentence.find("share", "share_of", "percent", "how_much")
    moved = sentence.find(*_MOVEMENTS)
    if at is None or moved is None:
        return None
    if moved < at:  # "the rise in A as a % of the rise in B"
        is_second = sentence.role(at) == "share_of" and sentence.find(*_MOVEMENTS, start=at) is not None
        return (items[:at], items[at + 1 :]) if is_second else None
    start = at + 1 if sentence.role(at) == "share_of" else at + 2
    is_dated = sentence.role(start - 1) == "when" and sentence.role(at) != "how_much"  # it took the "of"
    if sentence.role(start - 1) not in ("of", "share_of") and not is_dated:
        return None
    if has_words(items[:at]):
        is_noun = (moved == start and sentence.role(moved + 1) in ("in", "of")) or (
            sentence.role(at) == "share" and sentence.role(moved) == "growth"
        )
        is_share = sentence.role(at) in ("share", "share_of")
        return (items[:at], items[start:]) if is_noun and is_share and has_words(items[start:]) else None
    verb = sentence.find("is", start=moved)
    if verb is None or not has_words(items[start:verb]) or not has_words(items[verb:]):
        return None
    return items[verb:], items[start:verb]


def _spans_time(sentence: Sentence) -> bool:
    whens = [item.when for item in sentence.items if item.when]
    return len(set(whens)) == 2 or any(when.kind in ("list", "previous") for when in whens)


def _compares_periods(sentence: Sentence) -> bool:
    """ "2024 vs 2023" and "difference between 2023 and 2024" ask for a change, where one thing is named."""
    whens = [item for item in sentence.items if item.when]
    if sentence.has("ratio") or not sentence.has("difference", "versus", "variance"):
        return False
    sides = [side for side in split(sentence.items, "versus", "and") if has_words(side)]
    words = [{t.stem for item in side if item.role == "word" for t in item.tokens} for side in sides]
    if len(words) > 1 and words[0] != words[1]:
        return False
    return (
        len(whens) == 2
        or any(item.when and item.when.kind != "at" for item in whens)
        or (bool(whens) and sentence.role((sentence.find("when") or 0) - 1) == "versus")
    )


def _endpoints(sentence: Sentence, grain: int) -> tuple[When | None, int]:
    """Take out the periods that a change runs between."""
    at = sentence.find("when")
    is_base = at is not None and sentence.role(at - 1) in ("versus", "from", "than")
    whens = [item.when for item in sentence.take("when") if item.when]
    earlier = [
        w
        for w in whens
        if w.kind == "previous" or (w.kind == "last" and w.is_single and (is_base or len(whens) > 1))
    ]
    if earlier:
        whens.remove(earlier[-1])
        return (whens[0] if whens else None), earlier[-1].grain or grain
    if len(whens) == 1:
        return (replace(whens[0], kind="since") if is_base and whens[0].kind == "at" else whens[0]), grain
    if len(whens) == 2 and all(when.kind == "at" for when in whens):
        return When("list", whens[0].periods + whens[1].periods), grain
    if len(whens) == 2 and whens[1].kind in ("until", "since") and whens[0].kind == "at":
        return When("list", whens[0].periods + whens[1].periods), grain
    if whens:
        raise Unclear("A change needs two periods. Write 'from 2023 to 2024'.")
    return None, grain
