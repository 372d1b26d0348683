"""The names that cover a phrase, and how its other words narrow them to fewer columns or dates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pot_engine.planner.builtin.lexicon.tokens import Token
from pot_engine.planner.builtin.links.matching import is_about_time, typed
from pot_engine.planner.builtin.links.names import Link, Match, Names
from pot_engine.planner.builtin.refusals import either
from pot_engine.planner.builtin.tables.cube import Cube


@dataclass(frozen=True)
class Cover:
    """`loose` are the words that no name took."""

    matches: tuple[Match, ...] = ()
    loose: frozenset[str] = frozenset()
    cost: int = 0

    @property
    def links(self) -> tuple[Link, ...]:
        return tuple(match.link for match in self.matches)


def narrowed(names: Names, cover: Cover, candidates: Sequence[Match], tokens: Sequence[Token]) -> Cover:
    """`candidates` are all the names that `tokens` fit, whether or not the cover took them."""
    cover = replace(cover, matches=tuple(_settled(names, match, tokens) for match in cover.matches))
    cover = _with_one_date(names, _with_own_date(names, cover, candidates))
    return _in_money(names, _under_heading(names, cover))


def _under_heading(names: Names, cover: Cover) -> Cover:
    """Of the columns "International", a "fee" is the one under "Annual fee per student"."""
    said = cover.loose.union(*(m.words for m in cover.matches if m.link.kind == "field" and not m.is_whole))
    said &= names.vocabulary.of_class("priced")
    matches = list(cover.matches)
    for at, match in enumerate(matches):
        if said and match.link.kind == "column":
            cube, link = _cube(names, match), match.link
            own = frozenset(i for i in link.members if said <= cube.words(cube.columns[i].name))
            matches[at] = replace(match, link=replace(link, members=own or link.members))
    return replace(cover, matches=tuple(matches))


def _in_money(names: Names, cover: Cover) -> Cover:
    """ "Overtime cost" is the pay, "overtime worked" is the hours, and "how much was billed" is no date."""
    words = names.vocabulary.of_class("outflow") | {"value", "worth", "money", "earn", "earned"}
    matches, loose = list(cover.matches), cover.loose
    for at, match in enumerate(matches):
        link = match.link
        if link.kind == "column" and loose & words and not match.is_whole:
            money = frozenset(i for i in link.members if _cube(names, match).columns[i].unit.currency)
            matches[at] = replace(match, link=replace(link, members=money or link.members))
        elif link.kind == "column" and not match.is_whole and _is_about_work(names):
            cube = _cube(names, match)
            hours = frozenset(i for i in link.members if "hour" in cube.words(cube.columns[i].name))
            matches[at] = replace(match, link=replace(link, members=hours or link.members))
        elif link.kind == "field" and "much" in names.asked and link.column in _cube(names, match).dates:
            loose |= {"amount"} if match.words <= names.vocabulary.of_class("document") else set()
    return replace(cover, matches=tuple(matches), loose=loose)


def _is_about_work(names: Names) -> bool:
    if "many" in names.asked:  # those who did any, whichever column shows it
        return not names.asked.isdisjoint(("people", "staff", "employee", "worker"))
    return not names.asked.isdisjoint(("work", "worked"))


def _settled(names: Names, match: Match, tokens: Sequence[Token]) -> Match:
    """A word that fits several values means all of them only in the plural: "term loans" for A and B."""
    link = match.link
    if link.kind != "value" or len(link.values) == 1:
        return match
    texts = list(map(str, link.values))
    own = {token.word for text in texts for token in names.vocabulary.tokens(text)}
    plurals = {token.word for token in tokens if token.stem in match.words and token.word.endswith("s")} - own
    if not plurals or match.is_whole:
        raise either(f"'{typed(tokens)}'", texts)
    return replace(match, link=replace(link, text=" or ".join(texts)))


def _with_own_date(names: Names, cover: Cover, matches: Sequence[Match]) -> Cover:
    """In "paid in May", the status is Paid and the date is the Paid date."""
    dated = [m for m in matches if m.link.kind == "field" and m.link.column in _cube(names, m).dates]
    states = {match.words for match in cover.matches if match.link.kind == "value"}
    own = [match for match in dated if match.words in states]
    has_period = any(word.startswith("@") for word in names.asked)
    is_dated = any(
        match.words - names.vocabulary.of_class("document") for match in dated if match in cover.matches
    )
    return (
        replace(cover, matches=(*cover.matches, *own))
        if has_period and len(own) == 1 and not is_dated
        else cover
    )


def _with_one_date(names: Names, cover: Cover) -> Cover:
    """In "invoices due in May", the first word names the rows, and not the column "Invoice date"."""
    dated = [m for m in cover.matches if m.link.kind == "field" and m.link.column in _cube(names, m).dates]
    nouns = names.vocabulary.of_class("document") | {"date"}
    may_be_idle = len(dated) > 1 or (len(cover.matches) > 1 and not is_about_time(names))
    idle = [match for match in dated if may_be_idle and match.words <= nouns]
    return replace(cover, matches=tuple(match for match in cover.matches if match not in idle[:1]))


def _cube(names: Names, match: Match) -> Cube:
    return names.cubes[match.link.table or 0]
