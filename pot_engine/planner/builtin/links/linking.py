"""From a phrase's words to the things in the table that account for all of them.

Every word must be covered: by a name, by the table's title, or by being a word such as "amount" that
narrows nothing. Of the possible covers the simplest wins, and two equally simple ones are refused.
"""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pot_engine.planner.builtin.lexicon.tokens import Token
from pot_engine.planner.builtin.lexicon.vocabulary import Phrase, name_stem
from pot_engine.planner.builtin.links.clashes import clashes, others_of_its_kind
from pot_engine.planner.builtin.links.covers import Cover as Cover
from pot_engine.planner.builtin.links.covers import narrowed
from pot_engine.planner.builtin.links.lookalikes import refuse_lookalikes
from pot_engine.planner.builtin.links.matching import Match as Match
from pot_engine.planner.builtin.links.matching import find_matches as find_matches
from pot_engine.planner.builtin.links.matching import typed as typed
from pot_engine.planner.builtin.links.names import UNHEADED, Link, Names
from pot_engine.planner.builtin.refusals import Unclear, either, quoted

# What it costs to leave a word to no name, beside the costs of names in `matching`.
_LOOSE, _CONTEXT = 160, 240
_LOOSE_CLASSES = ("measure", "outflow", "inflow", "record")
_MONEY_NOUNS = frozenset(("pay", "cost", "amount", "spend", "expense", "payment"))
_MOST_STEPS = 4000


def compatible(links: Sequence[Link], new: Link) -> bool:
    """Whether `new` can hold at once with `links`."""
    if new.table is not None and any(link.table not in (None, new.table) for link in links):
        return False
    same = [link for link in links if link.facet == new.facet]
    if new.facet[0] in ("row", "column"):
        return bool(new.members.intersection(*(link.members for link in same)))
    return not same


def link_words(
    names: Names, tokens: Sequence[Token], given: Sequence[Link] = (), strict: bool = False
) -> Cover:
    """The simplest cover of `tokens` that holds with `given`. `strict` allows only whole names."""
    words = Counter(filter(None, map(name_stem, tokens))) or Counter(token.stem for token in tokens)
    order = tuple(token.stem for token in tokens)
    matches = [
        m
        for m in find_matches(names, frozenset(words), order)
        if m.is_whole or not strict or m.link.kind in ("column", "section")
    ]
    taken = {match.words for match in matches if match.link.kind in ("row", "column") and match.is_whole}
    taken |= _qualifiers(names, order)
    matches = [match for match in matches if match.link.kind != "kind" or match.words not in taken]
    words.pop("total", None)
    search = _Search(names, words, matches, tuple(given), strict)
    search.extend(Cover())
    if not search.best:
        raise _no_cover(names, tokens, matches)
    best = list({frozenset(cover.links): cover for cover in search.best}.values())
    phrase = f"'{typed(tokens)}'"
    if len(best) > 1:
        raise either(phrase, (" ".join(_describe(names, link) for link in cover.links) for cover in best))
    for match in () if strict else best[0].matches:
        if others := others_of_its_kind(names, match):
            raise either(phrase, [match.link.text, *others])
    if not strict:
        refuse_lookalikes(names, best[0].matches, best[0].loose)
    return narrowed(names, best[0], matches, tokens)


def _qualifiers(names: Names, order: Phrase) -> set[frozenset[str]]:
    """In "market value" and "unit cost", the first word changes the figure, and is no kind of row."""
    figures = names.vocabulary.of_classes("priced", "attribute")
    return {
        frozenset([word])
        for word, following in pairwise(order)
        if word in ("market", "unit") and following in figures and word not in names.axes
    }


def _describe(names: Names, link: Link) -> str:
    if link.table is None:
        return link.text
    cube = names.cubes[link.table]
    place = (
        f" in {cube.columns[link.column].name}" if link.kind == "value" and link.column is not None else ""
    )
    return f"{link.text}{place}" + (
        f" on {cube.table.sheet}!{cube.table.range}" if len(names.cubes) > 1 else ""
    )


class _Search:
    def __init__(
        self, names: Names, words: Counter[str], matches: list[Match], given: tuple[Link, ...], strict: bool
    ) -> None:
        self.names, self.words, self.matches, self.given, self.strict = names, words, matches, given, strict
        self.best: list[Cover] = []
        self.steps = 0
        self.in_columns = {word for match in matches if match.link.kind == "column" for word in match.words}
        self.vague = names.vocabulary.of_classes(*_LOOSE_CLASSES) - self.in_columns
        whole = (m for m in matches if m.is_whole and m.link.kind in ("row", "column", "value"))
        self.named = {word for match in whole if not self._is_total(match) for word in match.words}

    def _is_figure(self, field: Match) -> bool:
        """In "rate on fixed debt", the word leads, so it is the column of rates and not "Rate type"."""
        leads = next(iter(self.words), "") in field.words
        rivals = (match for match in self.matches if match.link.kind == "column")
        return leads and not field.is_whole and any(match.words == field.words for match in rivals)

    def _is_total(self, match: Match) -> bool:
        link = match.link
        if link.kind == "column":
            return all(self.names.cubes[link.table or 0].columns[i].is_total for i in link.members)
        return link.kind == "row" and link.members == {self.names.cubes[link.table or 0].grand_total}

    def extend(self, cover: Cover) -> None:
        self.steps += 1
        if self.steps > _MOST_STEPS:
            raise Unclear("The question names too many things at once. Split it into shorter questions.")
        if self.best and cover.cost > self.best[0].cost + 90:
            return
        used = Counter(word for match in cover.matches for word in match.words)
        word = next((w for w, n in self.words.items() if used[w] < n and w not in cover.loose), None)
        if word is None:
            self._finish(cover, used)
            return
        for match in self.matches:
            is_second_row = match.link.kind == "row" and any(link.kind == "row" for link in cover.links)
            if (
                word in match.words
                and not is_second_row
                and compatible((*self.given, *cover.links), match.link)
            ) and match.link not in cover.links:
                self.extend(Cover((*cover.matches, match), cover.loose, cover.cost + match.cost))
        for cost in self._loose_costs(word, bool(used[word]), cover):
            self.extend(Cover(cover.matches, cover.loose | {word}, cover.cost + cost))

    def _loose_costs(self, word: str, is_repeat: bool, cover: Cover) -> Iterator[int]:
        if is_repeat:
            yield _LOOSE - 30
        elif self.strict:
            return
        elif word in self.vague or self._only_says_money(word, cover):
            yield _LOOSE
        elif word not in self.named and any(word in context for context in self.names.context.values()):
            # A title's word that a column has too is more likely that column.
            yield (20 if cover.loose - self.vague else _CONTEXT) + _LOOSE * (word in self.in_columns)

    def _only_says_money(self, word: str, cover: Cover) -> bool:
        """ "Overtime pay" is the column "Overtime", though "Base pay" has the second word too."""
        if word not in _MONEY_NOUNS or word in self.named or not cover.matches:
            return False
        last, figures = cover.matches[-1], self.names.vocabulary.of_classes("income", "stock", "marked")
        if last.link.kind != "column" or not last.is_whole or last.words & (figures | {"gross", "net"}):
            return False
        is_said = any(word in match.words and match.words & last.words for match in self.matches)
        return not is_said and all(
            self.names.cubes[last.link.table or 0].columns[i].unit.currency for i in last.link.members
        )

    def _finish(self, cover: Cover, used: Counter[str]) -> None:
        loose = frozenset(word for word in cover.loose if not used[word])
        if clashes(self.names, cover.matches, loose):
            return
        shortened = any(not m.is_whole and m.link.kind in ("row", "column") for m in cover.matches)
        names_figure = any(link.kind in ("row", "metric", "section") for link in cover.links)
        in_title = any("net" in context for context in self.names.context.values())
        if "net" in loose and (shortened or names_figure or "debt" in loose) and not in_title:
            return
        # The title's "profit" cannot turn part of "Operating expenses" into "operating profit", nor its
        # "debtors" part of "Days in month" into "debtor days".
        synonyms, metrics = self.names.vocabulary.synonyms, self.names.vocabulary.metric_names
        for match in (m for m in cover.matches if m.link.kind in ("row", "section", "column")):
            others = loose - {"net"} - (self.vague if match.is_whole else frozenset())
            said = [match.words - {"total"} | {word} for word in others]
            if any(map(synonyms, said)) or not (match.is_whole or metrics.isdisjoint(said)):
                return
        for match in cover.matches:
            is_vague = (
                match.link.kind == "section"
                and not match.is_whole
                and self.names.vocabulary.synonyms(match.words - {"total"})
            )
            if (is_vague or match.link.values == (UNHEADED,)) and not any(
                link.kind == "row" for link in (*cover.links, *self.given)
            ):
                return
        # "Sales department" is one thing, a value and its field, although it takes two names.
        fields = {m.link.column for m in cover.matches if m.link.kind == "field" and not self._is_figure(m)}
        owned = {link.column for link in cover.links if link.kind in ("value", "contains")}
        owned |= {
            self.names.cubes[link.table or 0].table.label_column for link in cover.links if link.kind == "row"
        }
        cover = Cover(cover.matches, loose, cover.cost - 90 * bool(fields & owned))
        if not self.best or cover.cost < self.best[0].cost:
            self.best = [cover]
        elif cover.cost == self.best[0].cost:
            self.best.append(cover)


def _no_cover(names: Names, tokens: Sequence[Token], matches: Sequence[Match]) -> Unclear:
    vague = names.vocabulary.of_classes(*_LOOSE_CLASSES) | {"total"}
    known = vague.union(*(match.words for match in matches), *names.context.values())
    unknown = [token for token in tokens if name_stem(token) and name_stem(token) not in known and token.text]
    sharing = {name.link.text for token in tokens for name in names.labels(token.stem)}
    near = difflib.get_close_matches(typed(tokens), sharing or names.texts, 3, 0.3 if sharing else 0.6)
    hint = f" The nearest {'is' if len(near) == 1 else 'are'} {quoted(near)}." if near else ""
    if unknown:
        return Unclear(f"The table has no row, column or value for '{typed(unknown)}'.{hint}")
    return Unclear(f"No one row, column or value fits all of '{typed(tokens)}'.{hint}")
