"""The phrase by which a question names a table that does not name itself.

Cut from a report, a table loses the sentence that said what it is. If nothing in it says so either, the one
phrase that stands where the measure or the whole would stand can only mean the table. A phrase that could be
a missing row, or that narrows a row, is never read so.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pot_engine.planner.builtin.lexicon.tokens import Token
from pot_engine.planner.builtin.lexicon.vocabulary import name_stem
from pot_engine.planner.builtin.links.matching import typed
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import tag
from pot_engine.planner.builtin.links.wordings import Wording
from pot_engine.planner.builtin.reports.shapes import Shape, listed
from pot_engine.planner.builtin.tables.timeline import THEREAFTER

_JOINTS = frozenset(("of", "for", "under"))
_ARTICLES = frozenset(("the", "our", "its", "company", "companys", "companies"))
# Operators elsewhere, these words and pairs are part of a noun phrase.
_ADJECTIVES = frozenset(("annual", "aggregate", "time", "based", "total"))
_PAIRS = ("future minimum", "minimum lease", "minimum rental", "share based", "doubtful accounts")
_VERBS = frozenset(("due", "paid", "matured", "maturing", "mature", "do"))
_MOVES = frozenset(("change", "rise", "fall", "growth", "grow"))
_OVER_ALL = frozenset(("most", "least", "average", "median", "sum"))
_EXCLUDING = frozenset(("not", "minus", "net_of", "before", "if", "including", "per", "plus"))
_SHARES = frozenset(("percent", "percentage", "%", "portion", "proportion", "share", "fraction", "much"))
_OPENING = frozenset(("beginning", "opening", "start", "starting"))
_CLOSING = frozenset(("end", "ending", "closing"))


@dataclass(frozen=True)
class _Place:
    """A phrase, and the rest of the question on either side of it."""

    before: list[Token]
    phrase: list[Token]
    after: list[Token]

    @property
    def rest(self) -> list[Token]:
        return [*self.before, *self.after]

    @property
    def words(self) -> frozenset[str]:
        return frozenset(map(name_stem, self.phrase)) - {"total", ""}

    @property
    def heads(self) -> list[str]:
        """The nouns that the other words describe: "maturities" and "debt" in "annual maturities of debt"."""
        inner = (token.stem for token, following in pairwise(self.phrase) if following.word in _JOINTS)
        return [*inner, self.phrase[-1].stem]

    @property
    def is_total(self) -> bool:
        return self.phrase[0].word in ("total", "aggregate")

    @property
    def is_base(self) -> bool:
        """Whether it is the whole of a share. "As a percentage of revenue" may look outside the table."""
        words = [token.word for token in self.before if token.word not in _ARTICLES]
        is_outside = "as" in words[-4:-2] and not self.is_total
        return words[-1:] == ["of"] and not _SHARES.isdisjoint(words[-2:-1]) and not is_outside

    def without_echoes(self, names: Names) -> _Place:
        """In "Widgets revenue as a share of total revenue", the first "revenue" is the table's too."""
        echoes = self.words - names.label_words
        if sum(token.stem == self.phrase[-1].stem for token in self.rest) != 1:
            return self
        before, after = ([t for t in side if t.stem not in echoes] for side in (self.before, self.after))
        return _Place(before, self.phrase, after)


def read_company(tokens: list[Token], names: Names) -> Wording | None:
    """ "Net revenue of Larkspur Inc" is the row Net revenue, where the table is of no one else."""
    (cube,) = names.cubes.values()
    shape, suffixes = cube.once(Shape), listed("company_suffixes")
    ends = [at for at, token in enumerate(tokens) if token.word in suffixes]
    if len(ends) != 1 or not (shape.is_untitled and shape.has_bare_columns) or shape.lists_companies:
        return None
    roles = _roles(tokens, names)
    start = last = ends[0] - (ends[0] > 0 and tokens[ends[0] - 1].word == ",")
    known = names.label_words | listed("measures", "balances", "derived") - {"new"}
    while start > 0 and roles[start - 1] == "word" and tokens[start - 1].stem not in known:
        start -= 1
    stop = ends[0] + 1
    stop += 2 * ([token.stem for token in tokens[stop : stop + 2]] == ["and", "subsidiary"])
    lead = start - (start > 0 and tokens[start - 1].word in ("for", "of", "at"))
    rest = [*tokens[: start if stop < len(tokens) and roles[stop] == "word" else lead], *tokens[stop:]]
    said = {token.stem for token in rest}
    # Without a row that is a figure, the company may be a customer that the table lacks.
    figures = said & (listed("measures", "balances") | names.vocabulary.figure_words)
    has_row = any(n.link.kind == "row" and n.needed <= said for word in figures for n in names.labels(word))
    is_party = start > 0 and roles[start - 1] in ("from", "to", "with", "by", "versus", "and", "or", "than")
    is_party |= any(token.word in ("pay", "paid", "owe", "owed", "charged", "billed") for token in tokens)
    if start == last or is_party or not has_row or _EXCLUDING.intersection(roles[:start]):
        return None
    return rest, [f"The table names no company, so it is taken to be that of '{typed(tokens[start:stop])}'."]


def read_subject(tokens: list[Token], names: Names) -> Wording | None:
    """The question with the table's own word in place of the phrase that can only mean the table."""
    (cube,) = names.cubes.values()
    shape = cube.once(Shape)
    if not shape.unnamed:
        return None
    roles = _roles(tokens, names)
    places = [
        _Place(tokens[: run.start], tokens[run.start : run.stop], tokens[run.stop :])
        for run in _phrases(tokens, roles, names)
    ]
    place = next((place for place in places if place.is_base), places[0] if len(places) == 1 else None)
    if not place or _EXCLUDING.intersection(roles[: len(place.before)]):
        return None
    if not all(other.words <= place.words for other in places):
        return None
    place = place.without_echoes(names) if place.is_base else place
    read = {"series": _in_series, "breakdown": _in_breakdown, "roll-forward": _in_roll_forward}[shape.unnamed]
    is_price = place.heads[0] == "price" and "purchase" not in place.words  # prices do not add up
    if place.words & listed("derived") or is_price or not (own := read(place, shape, names)):
        return None
    worded = [*place.before, *names.vocabulary.tokens(own), *place.after]
    return worded, [f"The table has no title, so it is taken to show '{typed(place.phrase)}'."]


def _roles(tokens: Sequence[Token], names: Names) -> list[str]:
    """Each token's role. The dash in "2018 - 2020" is no minus."""
    own = [replace(token) for token in tokens]  # a word said twice is one shared object
    roles = {id(token): item.role for item in tag(own, names.vocabulary, set()) for token in item.tokens}
    return [
        "to" if token.word == "-" and own[at - 1].kind == "period" else roles.get(id(token), "filler")
        for at, token in enumerate(own)
    ]


def _runs(tokens: Sequence[Token], roles: Sequence[str]) -> Iterator[range]:
    """Each unbroken run of nouns and adjectives."""
    words = [token.word for token in tokens]
    paired = {at + n for at, pair in enumerate(pairwise(words)) if " ".join(pair) in _PAIRS for n in (0, 1)}
    start = 0
    for at, word in enumerate([*words, ""]):
        if not word or word in _VERBS or not (roles[at] == "word" or word in _ADJECTIVES or at in paired):
            if at > start:
                yield range(start, at)
            start = at + 1


def _phrases(tokens: Sequence[Token], roles: Sequence[str], names: Names) -> Iterator[range]:
    """The noun phrases that end in a measure and that the table lacks, such as "maturities of debt"."""
    nouns = listed("measures", "balances")
    found: list[range] = []
    for run in _runs(tokens, roles):
        stop = max((at + 1 for at in run if tokens[at].stem in nouns), default=0)
        stop += 0 < stop < run.stop and tokens[stop].word == "outstanding"
        tail = {token.word for token in tokens[stop : run.stop]} - _ADJECTIVES - {"expected"}
        if not stop or tail or _names_a_part(tokens[run.start : stop], names):
            continue
        between = tokens[found[-1].stop : run.start] if found else []
        joint = [token.word for token in between if token.word not in _ARTICLES]
        is_joined = len(joint) == 1 and joint[0] in _JOINTS
        found.append(range(found.pop().start if is_joined else run.start, stop))
    vague = names.vocabulary.of_class("measure") | {"total", ""}
    for run in found:
        words = {name_stem(token) for token in tokens[run.start : run.stop]} - vague
        in_one_label = any(words <= name.stems for name in names.labels(min(words, default="")))
        if words and not in_one_label:
            yield run


def _names_a_part(phrase: Sequence[Token], names: Names) -> bool:
    """Whether the words hold a whole row's or column's name, and so narrow it."""
    (cube,) = names.cubes.values()
    shape = cube.once(Shape)
    words = {name_stem(token) for token in phrase} - {"total", "amount", ""}
    is_balance = shape.unnamed == "roll-forward" and "balance" in words
    for name in (name for word in words for name in names.labels(word)):
        ends = {0, len(cube.table) - 1} if is_balance else {cube.grand_total}
        if name.link.kind == "row" and name.link.members <= ends:
            continue
        is_other = name.needed == {"other"} and phrase[0].word == "total"
        if name.needed <= words and shape.says(name.link.text) and not is_other:
            return True
    return False


def _in_roll_forward(place: _Place, shape: Shape, names: Names) -> str | None:
    """Only what stands at a date is the table. Any other noun may be a movement, as may "benefits paid"."""
    said = {token.stem for token in place.rest}
    names_movement = any(frozenset() < shape.says(label) <= said for label in shape.labels[1:-1])
    head = next((head for head in place.heads if head not in ("amount", "value")), "")
    moments = {token.word for token in (*place.phrase, *place.rest)} & (_OPENING | _CLOSING)
    has_both_ends = moments & _OPENING and moments & _CLOSING
    if names_movement or said & _flows(names) or has_both_ends or head not in listed("balances"):
        return None
    if moments or len(shape.cube.time.column_periods) < 2:
        return " ".join([*(token.word for token in place.phrase if token.word in moments), "balance"])
    return shape.labels[-1] if shape.says(shape.labels[-1]) else "closing balance"


def _flows(names: Names) -> frozenset[str]:
    return names.vocabulary.of_classes("outflow", "inflow")


def _in_series(place: _Place, shape: Shape, names: Names) -> str | None:
    """In years against amounts: "total" where the phrase is the whole, "amount" where it is the measure."""
    roles, words = _roles(place.rest, names), {token.word for token in place.rest}
    if THEREAFTER in shape.periods and not place.is_base:
        # What falls due in a year is neither the debt left then, nor a number of things.
        is_balance = place.heads[0] in listed("balances") - {"obligation", "benefit"}
        if "count" in roles or words & {"outstanding", "end"} or (is_balance and not words & _VERBS):
            return None
    is_dated = any(token.kind == "period" for token in place.rest)
    if place.is_base or place.is_total:
        return "total amount" if is_dated and not place.is_base else "total"
    is_outside = bool({"share_of", "percent"} & set(roles)) and _MOVES.isdisjoint(roles)
    return "amount" if (is_dated or _OVER_ALL.intersection(roles)) and not is_outside else None


def _in_breakdown(place: _Place, shape: Shape, names: Names) -> str | None:
    words, nouns = place.words, listed("measures", "balances")
    if words & listed("places") or (shape.lists_figures and words & listed("subsets")):
        return None  # it may be only some of the rows
    if not _suits_rows(words, shape):
        return None
    said = {token.stem for token in place.rest} - listed("blank")
    has_row = any(name.link.kind == "row" for word in said for name in names.labels(word))
    if place.is_base and has_row:
        return "total"
    # "Total travel costs" may be a row that the table lacks.
    is_sibling = shape.lists_figures or any(words & nouns & shape.says(label) for label in shape.labels)
    if is_sibling or not words <= nouns | listed("wholes") or "share_of" in _roles(place.rest, names):
        return None
    if has_row or ("which" in said and said & names.vocabulary.of_class("kind")):
        return "total amount" if place.is_total and "and" in said else "amount"
    return "total" if place.is_total else None


def _suits_rows(words: frozenset[str], shape: Shape) -> bool:
    """Rent and Wages do not add up to revenue, nor Cash and Inventory to costs."""
    cube = shape.cube
    costs = sum(cube.has_class(shape.labels[row], "cost") for row in cube.body)
    is_cost = bool(words & cube.vocabulary.of_classes("cost", "outflow"))
    if costs * 3 >= len(cube.body):
        return is_cost or not words & cube.vocabulary.of_class("income")
    return not shape.lists_figures or any(words & shape.says(label) for label in shape.labels)
