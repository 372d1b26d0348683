"""From a phrase's words to the things in the table that account for all of them.

Every word must be covered: by a name, by the table's title, or by being a word such as "amount" that
narrows nothing. Of the possible covers the simplest wins, and two equally simple ones are refused.
A name may be matched in part, but never when the words left out make it another thing.
"""

from __future__ import annotations

import difflib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pot_engine.planner.builtin.lexicon.tokens import Token
from pot_engine.planner.builtin.lexicon.vocabulary import GLUE, Phrase, name_stem
from pot_engine.planner.builtin.links.implied import CURRENT
from pot_engine.planner.builtin.links.names import UNHEADED, Link, Name, Names
from pot_engine.planner.builtin.refusals import Unclear, either, quoted
from pot_engine.planner.builtin.tables.cube import Cube

# What each way of covering words costs. Where all else is equal, the earlier kind is meant.
_KIND_COST = {
    "row": 100,
    "column": 101,
    "value": 102,
    "section": 103,
    "field": 104,
    "figure": 125,
    "metric": 130,
    "kind": 150,
}
_SYNONYM, _PART, _PART_OF_HEADING, _LOOSE, _CONTEXT = 12, 100, 40, 160, 240
_LOOSE_CLASSES = ("measure", "outflow", "inflow", "record")
_CONTINUATIONS = ("from", "attributable", "net", ",", "for", "(")
_MOST_STEPS = 4000


@dataclass(frozen=True)
class Match:
    link: Link
    words: frozenset[str]
    cost: int
    is_whole: bool


@dataclass(frozen=True)
class Cover:
    """`loose` are the words that no name took. `rivals` are values that a word fits equally well."""

    matches: tuple[Match, ...] = ()
    loose: frozenset[str] = frozenset()
    cost: int = 0

    @property
    def links(self) -> tuple[Link, ...]:
        return tuple(match.link for match in self.matches)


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
    rows = {match.words for match in matches if match.link.kind == "row" and match.is_whole}
    matches = [match for match in matches if match.link.kind != "kind" or match.words not in rows]
    words.pop("total", None)
    search = _Search(names, words, matches, tuple(given), strict)
    search.extend(Cover())
    if not search.best:
        raise _no_cover(names, tokens, matches)
    best = list({frozenset(cover.links): cover for cover in search.best}.values())
    phrase = f"'{typed(tokens)}'"
    if len(best) > 1:
        raise either(phrase, (" ".join(_describe(names, link) for link in cover.links) for cover in best))
    cover = replace(best[0], matches=tuple(_settled(names, match, tokens) for match in best[0].matches))
    return _in_money(names, _with_one_date(names, _with_own_date(names, cover, matches)))


def _in_money(names: Names, cover: Cover) -> Cover:
    """ "Overtime cost" is the overtime pay and not its hours, and "how much was billed" is no date."""
    words = names.vocabulary.of_class("outflow") | {"value", "worth", "money", "earn", "earned"}
    matches, loose = list(cover.matches), cover.loose
    for at, match in enumerate(matches):
        link = match.link
        if link.kind == "column" and loose & words and not match.is_whole:
            money = frozenset(i for i in link.members if _cube(names, match).columns[i].unit.currency)
            matches[at] = replace(match, link=replace(link, members=money or link.members))
        elif link.kind == "field" and "much" in names.asked and link.column in _cube(names, match).dates:
            loose |= {"amount"} if match.words <= names.vocabulary.of_class("document") else set()
    return replace(cover, matches=tuple(matches), loose=loose)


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
    idle = [match for match in dated if len(dated) > 1 and match.words <= nouns]
    return replace(cover, matches=tuple(match for match in cover.matches if match not in idle[:1]))


def _cube(names: Names, match: Match) -> Cube:
    return names.cubes[match.link.table or 0]


def typed(tokens: Sequence[Token]) -> str:
    return " ".join(token.text for token in tokens if token.text)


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


def find_matches(names: Names, words: frozenset[str], order: Phrase = ()) -> list[Match]:
    """Each name that `words` may mean. Things that fit the same words equally well come as one match."""
    groups: dict[tuple[object, ...], list[Match]] = defaultdict(list)
    for name in {id(name): name for word in sorted(words) for name in names.by_stem.get(word, ())}.values():
        if match := _match(names, name, words):
            if name.link.kind == "metric" and order and not _is_together(name.stems, order):
                continue
            size = len(name.order)
            if (
                size > 2
                and name.link.kind == "row"
                and any(order[i : i + size] == name.order for i in range(len(order)))
            ):
                match = replace(match, cost=match.cost - 1)  # word for word, as in "owed to" beside "owed by"
            link = match.link
            alike = link.values if link.kind == "metric" else link.members if link.kind == "figure" else None
            groups[
                link.kind, link.table, link.column, alike, match.words, match.is_whole and match.cost
            ].append(match)
    found = [_merge(names, group) for group in groups.values()]
    return sorted((match for match in found if not _is_outbid(match, found)), key=lambda match: match.cost)


def _is_outbid(match: Match, found: Sequence[Match]) -> bool:
    """ "Units sold" is no name for every column of units, where one of them is headed "Sold"."""
    is_band = match.link.kind == "column" and match.is_whole and match.cost >= _KIND_COST["column"] + _SYNONYM
    return is_band and any(
        other.link.kind == "column"
        and other.cost == _KIND_COST["column"]
        and other.words < match.words
        and other.link.members < match.link.members
        for other in found
    )


def _is_together(words: frozenset[str], order: Phrase) -> bool:
    said = [
        "percent" if word in ("%", "percentage", "pct") else word
        for word in order
        if (word not in GLUE and word.isalnum()) or word == "%"
    ]
    return (
        len(words) == 1
        or any(words <= set(said[i : i + len(words)]) for i in range(len(said)))
        or not words <= set(said)
    )


def _match(names: Names, name: Name, words: frozenset[str]) -> Match | None:
    hit, missing, kind = name.stems & words, name.needed - words, name.link.kind
    cost = _KIND_COST[kind] + _SYNONYM * name.is_synonym
    is_this_year = kind == "column" and "year" not in name.stems and CURRENT.fullmatch(name.link.text)
    if is_this_year and names.asked & {"growth", "grow", "grew", "change", "increase", "decrease", "yoy"}:
        return None  # a change needs last year's column too
    if missing:
        if not (_is_short_for(names, name, hit, missing) or _may_shorten(names, name, hit, missing)):
            return None
        cost += (_PART_OF_HEADING if kind in ("column", "section") else _PART) + 3 * min(len(missing), 5)
        if kind == "value" and names.cubes[name.link.table or 0].is_free_text(name.link.column or 0):
            cost += 20
        if kind == "field" and names.cubes[name.link.table or 0].is_key(name.link.column or 0):
            is_date = name.link.column in names.cubes[name.link.table or 0].dates
            cost -= 10 if is_date else 20  # "claim" is the Claim ID, not the Claim type or date
    elif kind == "row":
        extra = {word for word in name.stems - words if not word.startswith("@")}
        cost += 2 * bool(extra - {"total"}) + 2 * (("total" in words) != ("total" in name.stems))
    elif kind == "value":
        cost += names.cubes[name.link.table or 0].is_free_text(name.link.column or 0)
    elif kind == "column":
        cost += 2 * ("percent" in name.stems - words) - ("total" in hit)
    elif kind == "field":
        cost -= "name" in name.stems  # an account's name says more than its code
    if (
        kind == "field"
        and "when" in names.asked
        and name.link.column in names.cubes[name.link.table or 0].dates
    ):
        cost -= 70 * bool(missing)  # "when is it due" is the Due date, not the Balance due
    return Match(name.link, hit, cost, not missing)


def _is_short_for(names: Names, name: Name, hit: frozenset[str], missing: frozenset[str]) -> bool:
    """Whether the words left out are ones that people leave out: "fuel" for "Fuel costs"."""
    vocabulary, kind, core = names.vocabulary, name.link.kind, hit - {"total"}
    own = [word for word in name.order if word in name.needed]
    if name.is_synonym or not core or not own or kind not in ("row", "column", "figure"):
        return False
    if kind == "column" and core in ({"last", "year"}, {"prior", "year"}, {"budget"}, {"actual"}):
        return missing <= names.asked  # "sales vs last year", under "Sales LY"
    marked, cost = vocabulary.of_class("marked"), vocabulary.of_class("cost")
    vague = vocabulary.of_class("measure") | vocabulary.of_class("record") | vocabulary.of_class("kind")
    if core <= vague or not all(word.isalpha() for word in core):
        return False
    if missing == {own[-1]} <= {"cost", "expense"}:
        return not core & (vocabulary.of_class("income") | vocabulary.of_class("stock") | marked)
    if kind == "figure":
        is_concept = bool(vocabulary.synonyms(core)) or core <= marked
        noun = own[-2] if own[-1] == "cost" else own[-1]
        return (
            not (missing - {"cost"}) & marked
            and not is_concept
            and noun in core
            and len(missing - {"cost"}) == 1
        )
    # "Salaries and benefits" is the line for salaries.
    leads = set(own[: len(core)]) == core and {"and", "&"} & set(name.order[len(core) : len(core) + 1])
    is_cost = core <= cost - marked and not missing & marked - {"cost", "tax"}
    return bool(leads) and (is_cost or (core, missing) == ({"return"}, {"allowance"}))


def _may_shorten(names: Names, name: Name, hit: frozenset[str], missing: frozenset[str]) -> bool:
    vocabulary, kind = names.vocabulary, name.link.kind
    core = hit - vocabulary.of_class("optional")
    if kind == "field" and name.is_synonym and core:  # "staff" for "Employee ID"
        return missing <= {"id", "no", "number", "#", "code"}
    if kind == "row" and "term" in missing and _has_current_part(names, core):
        return False
    if (name.is_synonym and kind != "column") or kind in ("metric", "figure"):
        return False
    if "percent" in missing:
        return False
    if any(word.startswith("non") and word[3:] for word in missing) and kind != "value":
        return False
    marked = missing & vocabulary.of_class("marked")
    is_concept = bool(vocabulary.synonyms(core))
    if kind == "column":
        if name.is_synonym or (missing & vocabulary.of_class("opening") and len(core) > 1):
            return False
        return bool(hit - {"total", "percent"}) and not (
            is_concept
            and (marked | missing & vocabulary.of_class("flow")) - {"average"}
            and core != {"price"}
        )
    vague = vocabulary.of_class("measure") | vocabulary.of_class("record")
    if not any(word.isalpha() or len(word) > 3 for word in core - vague) or all(w[0] == "@" for w in core):
        return kind == "row" and core == {"balance"}
    if kind == "field":
        return True
    if (
        kind == "value"
        and core <= vocabulary.of_class("whole_row")
        and (name.order[-1] in core or min(core)[:-1] not in name.link.text.lower())
    ):
        return False  # "visits" are not the "Office visit" alone, nor "facilities" the "RCF-1"
    if kind == "value":
        return not (core <= vocabulary.of_class("outflow") or (is_concept and marked))
    if is_concept and kind == "row":
        own = [word for word in name.order if word != "total"]
        is_figure = any(core & vocabulary.of_class(word_class) for word_class in ("income", "cost", "stock"))
        goes_on = own[len(core) :][:1]
        starts = set(own[: len(core)]) == core and (
            not is_figure or any(word in _CONTINUATIONS for word in goes_on)
        )
        return missing <= {"basic", "diluted"} or (starts and not marked)
    # A marked word changes a name from in front of it ("deferred revenue") or by "per" and "before".
    first = min(i for i, word in enumerate(name.order) if word in hit and word != "total")
    after = set(name.order[first:]) - set(name.order[:first])
    return not (
        marked
        if is_concept or len(core) < 2
        else marked - after | marked & {"per", "before", "margin", "current"}
    )


def _has_current_part(names: Names, words: frozenset[str]) -> bool:
    """Whether a row holds the current part of what `words` name, so that the long-term part is not all."""
    rivals = (name for word in words for name in names.by_stem.get(word, ()) if name.link.kind == "row")
    return any(words | {"current"} <= name.stems for name in rivals)


def _merge(names: Names, group: list[Match]) -> Match:
    first = min(group, key=lambda match: match.cost)
    link = first.link
    if len({match.link for match in group}) == 1:
        return first
    if link.kind != "value":
        return replace(first, link=replace(link, members=frozenset().union(*(m.link.members for m in group))))
    assert link.table is not None and link.column is not None
    cube = names.cubes[link.table]
    values = tuple(dict.fromkeys(value for match in group for value in match.link.values))
    if len({" ".join(str(value).casefold().split()) for value in values}) == 1:
        return first
    # The variants of one product, as in "Towel - Blue" and "Towel - Grey".
    heads = {cube.words(str(value).split(" - ")[0]) if " - " in str(value) else None for value in values}
    is_closed = first.words == {"closed"}  # "Closed won" and "Closed lost"
    if cube.is_free_text(link.column) or heads == {first.words} or is_closed:
        own = [token for token in names.vocabulary.tokens(link.text) if name_stem(token) in first.words]
        text = typed(own).casefold()
        if all(text in str(value).casefold() for value in values):
            return replace(first, link=Link("contains", text, link.table, column=link.column, values=(text,)))
    return replace(first, link=replace(link, values=values))


class _Search:
    def __init__(
        self, names: Names, words: Counter[str], matches: list[Match], given: tuple[Link, ...], strict: bool
    ) -> None:
        self.names, self.words, self.matches, self.given, self.strict = names, words, matches, given, strict
        self.best: list[Cover] = []
        self.steps = 0
        classes = (names.vocabulary.of_class(name) for name in _LOOSE_CLASSES)
        self.in_columns = {word for match in matches if match.link.kind == "column" for word in match.words}
        self.vague = frozenset[str]().union(*classes) - self.in_columns
        whole = (m for m in matches if m.is_whole and m.link.kind in ("row", "column", "value"))
        self.named = {word for match in whole if not self._is_total(match) for word in match.words}

    def _is_figure(self, field: Match) -> bool:
        """In "rate on fixed debt", the word leads, so it is the column of rates and not "Rate type"."""
        leads = next(iter(self.words), "") in field.words
        rivals = (match for match in self.matches if match.link.kind == "column")
        return leads and not field.is_whole and any(match.words == field.words for match in rivals)

    def _is_total(self, match: Match) -> bool:
        link = match.link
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
        elif word in self.vague:
            yield _LOOSE
        elif word not in self.named and any(word in context for context in self.names.context.values()):
            # A title's word that a column has too is more likely that column.
            yield (20 if cover.loose - self.vague else _CONTEXT) + _LOOSE * (word in self.in_columns)

    def _finish(self, cover: Cover, used: Counter[str]) -> None:
        loose = frozenset(word for word in cover.loose if not used[word])
        shortened = any(not m.is_whole and m.link.kind in ("row", "column") for m in cover.matches)
        names_figure = any(link.kind in ("row", "metric", "section") for link in cover.links)
        in_title = any("net" in context for context in self.names.context.values())
        if "net" in loose and (shortened or names_figure or "debt" in loose) and not in_title:
            return
        # The title's "profit" cannot turn part of "Operating expenses" into "operating profit".
        synonyms = self.names.vocabulary.synonyms
        for match in (m for m in cover.matches if m.link.kind in ("row", "section", "column")):
            others = loose - {"net"} - (self.vague if match.is_whole else frozenset())
            if any(synonyms(match.words - {"total"} | {word}) for word in others):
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
    vague = frozenset[str]().union(*(names.vocabulary.of_class(name) for name in _LOOSE_CLASSES), {"total"})
    known = vague.union(*(match.words for match in matches), *names.context.values())
    unknown = [token for token in tokens if name_stem(token) and name_stem(token) not in known and token.text]
    texts = {
        name.link.text for group in names.by_stem.values() for name in group if name.link.table is not None
    }
    sharing = {n.link.text for t in tokens for n in names.by_stem.get(t.stem, ()) if n.link.table is not None}
    near = difflib.get_close_matches(
        typed(tokens), sorted(sharing) or sorted(texts), 3, 0.3 if sharing else 0.6
    )
    hint = f" The nearest {'is' if len(near) == 1 else 'are'} {quoted(near)}." if near else ""
    if unknown:
        return Unclear(f"The table has no row, column or value for '{typed(unknown)}'.{hint}")
    return Unclear(f"No one row, column or value fits all of '{typed(tokens)}'.{hint}")
