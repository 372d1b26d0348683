"""The names that some words may mean, each at a cost.

A name may be matched in part, but never when the words left out make it another thing.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from operator import is_

from pot_engine.planner.builtin.lexicon.tokens import Token
from pot_engine.planner.builtin.lexicon.vocabulary import GLUE, Phrase, name_stem
from pot_engine.planner.builtin.links.implied import CURRENT
from pot_engine.planner.builtin.links.names import Link, Name, Names
from pot_engine.planner.builtin.links.names import Match as Match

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
_SYNONYM, _PART, _PART_OF_HEADING = 12, 100, 40
_CODE_WORDS = frozenset(("id", "no", "number", "#", "code"))
_SCENARIOS = ({"last", "year"}, {"prior", "year"}, {"budget"}, {"actual"}, {"plan"}, {"forecast"}, {"target"})
_SORTS = frozenset(("type", "class", "category", "group"))
_SOURCES = frozenset(("bank", "statement", "ledger", "book", "gl", "system"))
_MONEY = frozenset(("capital", "premium"))
_RANKING = ("most", "least", "top", "bottom")
_ADDED = ("extra", "added", "incremental")
_CONTINUATIONS = ("from", "attributable", "net", ",", "for", "(")


def typed(tokens: Sequence[Token]) -> str:
    return " ".join(token.text for token in tokens if token.text)


def find_matches(names: Names, words: frozenset[str], order: Phrase = ()) -> list[Match]:
    """Each name that `words` may mean. Things that fit the same words equally well come as one match."""
    sources = [names.by_stem.get(word) for word in sorted(words)]
    kept = names.matches.get((words, order))
    if not kept or not all(map(is_, kept[0], sources)):  # a reader may have given a word other names
        kept = names.matches[words, order] = sources, _find_matches(names, words, order)
    return list(kept[1])


def _find_matches(names: Names, words: frozenset[str], order: Phrase) -> list[Match]:
    groups: dict[tuple[object, ...], list[Match]] = defaultdict(list)
    candidates = {
        id(name): name
        for word in sorted(words)
        for name in names.by_stem.get(word, ())
        if (name.may_be_partial or name.needed <= words) and (not name.cues or name.cues & words)
    }
    for name in candidates.values():
        if not _names_a_team(names, name) and (match := _match(names, name, words)):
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
    # "How much did each carrier cost" is by carrier, though a column is headed "Carrier cost".
    for field in [m for m in found if m.link.kind == "field" and m.is_whole and len(m.words) == 1]:
        if names.axes.get(min(field.words)) == "each":
            found = [replace(m, words=m.words - field.words) if _extends(m, field) else m for m in found]
    return sorted((match for match in found if not _is_outbid(match, found)), key=lambda match: match.cost)


def _extends(match: Match, field: Match) -> bool:
    return match.link.kind == "column" and field.words < match.words


def _is_outbid(match: Match, found: Sequence[Match]) -> bool:
    """ "Units sold" is no name for every column of units, where one of them is headed "Sold"."""
    if match.link.kind == "value" and not match.is_whole:  # the account "Fuel", and not "Acme Fuel Ltd"
        return any(o.link.kind == "section" and o.is_whole and o.words == match.words for o in found)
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
    if name.order[-1] in GLUE - names.asked and _ends_in_capitals(name.link.text) and not name.is_synonym:
        missing |= {name.order[-1]}  # "Portland OR"
    is_this_year = kind == "column" and "year" not in name.stems and CURRENT.fullmatch(name.link.text)
    if is_this_year and names.asked & {"growth", "grow", "grew", "change", "increase", "decrease", "yoy"}:
        return None  # a change needs last year's column too
    if missing:
        if kind in ("row", "column", "figure") and _is_another_figure(names, name, hit, missing):
            return None
        if not (_is_short_for(names, name, hit, missing) or _may_shorten(names, name, hit, missing)):
            return None
        cost += (_PART_OF_HEADING if kind in ("column", "section") else _PART) + 3 * min(len(missing), 5)
        cost -= kind == "row" and "total" in hit
        if kind == "value" and names.cubes[name.link.table or 0].is_free_text(name.link.column or 0):
            cost += 20
        if kind == "field" and names.cubes[name.link.table or 0].is_key(name.link.column or 0):
            is_date = name.link.column in names.cubes[name.link.table or 0].dates
            cost -= 10 if is_date else 20  # "claim" is the Claim ID, not the Claim type or date
        elif kind == "field" and missing <= _CODE_WORDS:
            cost -= 15  # the same, where a few rows share a number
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


def _names_a_team(names: Names, name: Name) -> bool:
    """ "Sales team costs" are not the "Cost of sales"."""
    return name.order[:2] == ("cost", "of") and any(
        (name.order[-1], unit) in names.pairs for unit in ("team", "department") if unit not in name.stems
    )


def _ends_in_capitals(text: str) -> bool:
    return text[-2:].isupper() and not text.isupper()


def _is_another_figure(names: Names, name: Name, hit: frozenset[str], missing: frozenset[str]) -> bool:
    """Whether the label only mentions what was said: it is a limit on it, a charge on it or a ratio of it."""
    vocabulary = names.vocabulary
    if missing & vocabulary.of_class("bound") and not hit & vocabulary.of_class("bound"):
        # The words of a threshold's own name find it: "reorder level" for "Minimum reorder level".
        return not hit & vocabulary.of_class("threshold")
    if "employee" in missing and hit & vocabulary.of_class("levy") and names.asked & {"company", "firm"}:
        return True
    if "employer" in missing and any(("employee", word) in names.pairs for word in hit):
        return True
    if missing & _MONEY and any(("many", word) in names.pairs for word in hit):
        return name.link.kind == "row"  # "how many shares" is not the "Share capital"
    if name.link.kind == "column":  # "contracts" are rows, and not the "Contract rate"
        return "rate" in missing and hit <= vocabulary.of_class("document") | {"contract", "booking", "loan"}
    if "new" in missing and hit & (vocabulary.of_class("stock") | {"loan", "member", "lease"}):
        return True
    if "base" in missing and "rate" in hit and "all" in names.asked:  # an all-in rate has a margin too
        return True
    if "and" in name.order and "interest" in hit and missing & {"repayment", "principal", "capital"}:
        return True
    if "per" in hit and "per" in name.order[1:] and hit.isdisjoint(name.order[: name.order.index("per")]):
        return True  # "cost per mile" is not "Fuel (litres per mile)"
    order = name.order[: name.order.index("(")] if "(" in name.order[1:] else name.order
    for at, word in enumerate(order):
        before, after = set(order[:at]) & name.needed, set(order[at + 1 :]) & name.needed
        if word in ("on", "per") and before and not before & hit:
            return True  # "Fee on undrawn amount"
        is_ratio = word == "/" and " / " in name.link.text and after & vocabulary.figure_words
        if is_ratio and before & vocabulary.figure_words and not (before & hit and after & hit):
            return True  # "Net debt / EBITDA"
    return bool(missing & vocabulary.of_class("attribute")) and not hit & vocabulary.of_class("attribute")


def _is_short_for(names: Names, name: Name, hit: frozenset[str], missing: frozenset[str]) -> bool:
    """Whether the words left out are ones that people leave out: "fuel" for "Fuel costs"."""
    vocabulary, kind, core = names.vocabulary, name.link.kind, hit - {"total"}
    own = [word for word in name.order if word in name.needed]
    if name.is_synonym or not core or not own or kind not in ("row", "column", "figure"):
        return False
    if kind == "column" and core in _SCENARIOS:
        # "Sales vs last year", under "Sales LY".
        return missing - {"net"} <= names.asked or _is_only_plan(names, name, core, missing)
    if (missing == {"interest"} and core == {"loan", "rate"}) or (missing == {"rate"} and "growth" in core):
        return len(core) > 1
    if missing == {"per"} and core & _SOURCES:  # "Balance per bank statement"
        return True
    marked, cost = vocabulary.of_class("marked"), vocabulary.of_class("cost")
    vague = vocabulary.of_classes("measure", "record", "kind")
    if core <= vague or not all(word.isalpha() for word in core):
        return False
    is_cost_of = kind == "row" and name.order[:2] == ("cost", "of") and len(core) > 1
    if missing == {own[0 if is_cost_of else -1]} <= {"cost", "expense"}:
        return not core & (vocabulary.of_classes("income", "stock") | marked)
    if own[0] in _ADDED and missing - {"cost", "expense"} == {own[0]} and kind != "column":
        return core.isdisjoint(vocabulary.of_classes("income", "stock") | marked)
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
    return bool(leads) and (is_cost or (core == {"return"} and missing == {"allowance"}))


def _is_only_plan(names: Names, name: Name, core: frozenset[str], missing: frozenset[str]) -> bool:
    """Whether "plan" can only be the plan for sales: there is no other, and no other figure is named."""
    vocabulary, cube = names.vocabulary, names.cubes[name.link.table or 0]
    goals = vocabulary.of_class("target")
    if not (core <= goals and missing <= {"net", "sale", "revenue"}):
        return False
    others = (cube.words(cube.columns[i].name) for i in cube.measures if i not in name.link.members)
    fields = (cube.words(cube.columns[i].name) for i in cube.fields)
    words, asked = frozenset[str]().union(*others), (names.asked - goals - GLUE).difference(*fields)
    return not (words & goals or asked & (words | vocabulary.figure_words))


def _may_shorten(names: Names, name: Name, hit: frozenset[str], missing: frozenset[str]) -> bool:
    vocabulary, kind = names.vocabulary, name.link.kind
    core = hit - vocabulary.of_class("optional")
    if kind == "field" and name.is_synonym and core:  # "staff" for "Employee ID"
        return missing <= _CODE_WORDS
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
    vague = vocabulary.of_classes("measure", "record")
    if not any(word.isalpha() or len(word) > 3 for word in core - vague) or all(w[0] == "@" for w in core):
        return kind == "row" and core == {"balance"}
    if kind == "field":  # "sold" is the date "Last sold" only in a question about time
        is_other = bool(missing & _SORTS) and _is_not_the_sort(names, name, core)
        return not is_other and (not missing & {"last", "next"} or is_about_time(names))
    if _is_ranked_noun(names, name, core):
        return False
    if kind == "value":
        return not (_is_any_row(names, name, core) or (is_concept and marked))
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


def _is_any_row(names: Names, name: Name, core: frozenset[str]) -> bool:
    """ "Visits" are not the "Office visit" alone, nor is "which vendor" about the type "Vendor credit"."""
    of_class = names.vocabulary.of_class
    if (
        core <= of_class("outflow")
        or core <= names.axes.keys() & of_class("party")
        or core <= of_class("whole_table")
    ):
        return True
    if len(core) == 1 and ("many", min(core)) in names.pairs and names.is_trade_word(min(core), name):
        return True  # "how many containers" does not count the bills of Acme Containers
    phrases = (set(pair) for pair in names.pairs if pair in names.vocabulary.rewordings)
    if any(core < phrase and phrase.isdisjoint(GLUE | name.stems - core) for phrase in phrases):
        return True  # "debt service" is not the "Service van"
    is_hidden = min(core)[:-1] not in name.link.text.lower()  # "facilities" are not the "RCF-1"
    return core <= of_class("whole_row") and (name.order[-1] in core or is_hidden)


def _is_not_the_sort(names: Names, field: Name, core: frozenset[str]) -> bool:
    """ "What rate" is not the "Rate type" beside an "Interest rate", nor are assets counted by class."""
    if not names.asked.isdisjoint(_SORTS | {"different", "distinct", "unique", "by", "each"}):
        return False
    links = (name.link for word in names.asked for name in names.labels(word))
    if any(link.kind == "value" and link.column == field.link.column for link in links):
        return False  # "floating rate"
    if core == {"rate"}:
        return any(name.link.kind == "column" for name in names.labels("rate"))
    return "many" in names.asked and any(core <= context for context in names.context.values())


def _is_ranked_noun(names: Names, name: Name, core: frozenset[str]) -> bool:
    """ "The biggest loan" is one of all the rows, and not the only one that has the word in its name."""
    vocabulary, link = names.vocabulary, name.link
    if len(core) > 1 or not core <= vocabulary.of_classes("whole_row", "instrument"):
        return False
    if not any(vocabulary.operators.get((word,)) in _RANKING for word in names.asked):
        return False
    cube = names.cubes[link.table or 0]
    if link.kind == "value":
        return cube.is_key(link.column or 0)
    return link.kind == "row" and not cube.time.column_periods


def is_about_time(names: Names) -> bool:
    return any(word[0] == "@" or word in names.vocabulary.of_class("timely") for word in names.asked)


def _has_current_part(names: Names, words: frozenset[str]) -> bool:
    """Whether a row holds the current part of what `words` name, so that the long-term part is not all."""
    rivals = (name for word in words for name in names.by_stem.get(word, ()) if name.link.kind == "row")
    return any(words | {"current"} <= name.stems for name in rivals)


def _merge(names: Names, group: list[Match]) -> Match:
    first = min(group, key=lambda match: match.cost)
    link = first.link
    if len({match.link for match in group}) == 1:
        return first
    if link.kind == "column" and first.words in _SCENARIOS and not first.is_whole:
        # In "sales vs plan", it is the plan for sales and not the one for units.
        words = names.cubes[link.table or 0].words
        group = [m for m in group if words(m.link.text) - {"net"} <= names.asked] or group
        first, link = group[0], group[0].link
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
