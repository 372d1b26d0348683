"""Each wording of a question that is worth planning, the nearest to what was typed first.

The later ones are tried only where the first fails, so they never change an answer. One puts the table's own
phrase in place of a phrase that it lacks. Another passes over verbs that only join a figure to its subject.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.lexicon.tokens import Token, root
from pot_engine.planner.builtin.lexicon.vocabulary import name_stem
from pot_engine.planner.builtin.links.courtesies import without_courtesies
from pot_engine.planner.builtin.links.linking import typed
from pot_engine.planner.builtin.links.names import Name, Names
from pot_engine.planner.builtin.links.repair import repair
from pot_engine.planner.builtin.tables.cube import Cube, is_running_balance

Wording = tuple[list[Token], list[str]]
_LONGEST_PHRASE = 5
# After these a word is a noun, whatever else it can be.
_BEFORE_NOUN = frozenset(
    "the a an our my this total of on for in by per many much no each any all average which what".split()  # noqa: SIM905
)
_BEFORE_FIELD = frozenset(
    ("which", "what", "by", "each", "per", "count", "distinct", "most", "least", "top", "bottom", "worst")
)
_SOURCES = frozenset(("system", "books", "ledger", "gl", "count", "stocktake"))
_SELLING = ("sell", "sells", "sold", "selling", "ship", "shipped")
_PRONOUNS = frozenset(("who", "we", "i", "you", "they", "it"))
_DOING = frozenset(("did", "do", "does", "can", "could", "will", "would"))
_BEING = frozenset(("is", "are", "was", "were", "been", "has", "have", "had"))


def wordings(tokens: Sequence[Token], names: Names) -> Iterator[Wording]:
    """The tokens of each wording, with a note for each change."""
    tried: list[list[Token]] = []
    tokens = _without_per(without_courtesies(tokens, names), names)
    for worded, notes in _drafts(_rejoined(tokens, names), names):
        if worded and worded not in tried:
            tried.append(worded)
            mended, repairs = repair(worded, names)
            yield names.vocabulary.spell_out(mended), [*notes, *repairs]


def _without_per(tokens: Sequence[Token], names: Names) -> list[Token]:
    """ "Per the system" says whose figure is meant, and divides by nothing."""
    for at in (at for at, token in enumerate(tokens) if token.word == "per"):
        end = at + 1 + any(token.word in ("the", "our") for token in tokens[at + 1 : at + 2])
        if end < len(tokens) and tokens[end].word in _SOURCES:
            labels = names.labels(tokens[end].stem)
            if not any("per" in name.order or name.link.kind == "field" for name in labels):
                return [*tokens[:at], *tokens[end:]]
    return list(tokens)


def _rejoined(tokens: list[Token], names: Names) -> list[Token]:
    """In "break sales down by region", the verb adds nothing to "by", and "down" is no fall."""
    words = [token.word for token in tokens]
    verb = next((at for at, word in enumerate(words) if word in ("break", "split")), len(words))
    for at in range(verb + 2, len(words) - 1):
        is_end = words[at] in ("down", "out", "up") and words[at + 1] in ("by", "per")
        if is_end and words[verb] not in names.label_words:
            return [*tokens[:verb], *tokens[verb + 1 : at], *tokens[at + 1 :]]
    return tokens


def _drafts(tokens: list[Token], names: Names) -> Iterator[Wording]:
    yield tokens, []
    reworded, notes = _reworded(tokens, names)
    yield reworded, notes
    yield _unlinked(tokens, names), []
    yield _unlinked(reworded, names), notes
    mended, repairs = repair(tokens, names)  # a phrase may have a typo in it
    reworded, notes = _reworded(mended, names)
    if repairs and notes:
        yield reworded, [*repairs, *notes]


def _reworded(tokens: list[Token], names: Names) -> Wording:
    result: list[Token] = []
    notes = []
    at = 0
    while at < len(tokens):
        asks_field = _asks_field(tokens, at, names)
        runs = (tokens[at : at + size] for size in range(_LONGEST_PHRASE, 0, -1))
        run, meant = next(
            ((run, meant) for run in runs if (meant := _own_phrase(run, asks_field, names))), ([], "")
        )
        if meant and not _is_within_name(tokens, range(at, at + len(run)), names):
            first, *rest = names.vocabulary.tokens(meant)
            result += [replace(first, text=typed(run)), *(replace(token, text="") for token in rest)]
            notes.append(f"Read '{typed(run)}' as '{meant}'.")
            at += len(run)
        else:
            result.append(tokens[at])
            at += 1
    return result, notes


def _own_phrase(run: list[Token], asks_field: bool, names: Names) -> str:
    """What the table says for `run`, if it says something else."""
    vocabulary, key = names.vocabulary, tuple(token.stem for token in run)
    options = vocabulary.rewordings.get(key, ())
    fields = vocabulary.field_rewordings.get(key, ()) if asks_field else ()
    if not (options or fields) or _labels(run, names):
        return ""
    for text in fields:
        if any(name.link.kind == "field" for name in _labels(vocabulary.tokens(text), names)):
            return text
    return next((text for text in options if _is_option(text, names)), "")


def _is_option(text: str, names: Names) -> bool:
    if text.startswith("not ") and not _labels(names.vocabulary.tokens(text), names):
        return any(name.link.kind == "value" for name in names.labels(text.removeprefix("not ")))
    said = names.asked.union(names.vocabulary.stems(text))
    # Part of a row's label is too little to go on, on top of a rewording.
    labels = _labels(names.vocabulary.tokens(text), names)
    labels = [name for name in labels if not (name.link.kind == "figure" and name.is_synonym)]
    is_label = any(name.link.kind != "row" or name.needed <= said for name in labels)
    return is_label or text in names.vocabulary.of_class("needs_no_label")


def _labels(tokens: Sequence[Token], names: Names) -> list[Name]:
    """The labels that have all these words. A word inside a value, such as a firm's name, is by chance."""
    words = frozenset(filter(None, map(name_stem, tokens)))
    return [
        name
        for name in names.labels(min(words, default=""))
        if words <= name.stems
        and (name.needed <= words or not (name.is_synonym or name.link.kind == "value"))
    ]


def _asks_field(tokens: Sequence[Token], at: int, names: Names) -> bool:
    """Whether the word at `at` stands where the name of a text column does."""
    if any(token.word == "of" for token in tokens[at + 1 : at + 2]):
        return True
    roles = (
        names.vocabulary.operators.get(tuple(t.word for t in tokens[max(at - n, 0) : at])) for n in (1, 2)
    )
    return bool(at) and (tokens[at - 1].kind == "number" or not _BEFORE_FIELD.isdisjoint(roles))


def _is_within_name(tokens: Sequence[Token], run: range, names: Names) -> bool:
    """Whether the words at `run` go with a neighbour to name something in the table."""
    own = {name_stem(tokens[at]) for at in run} - {""}
    beside = {name_stem(tokens[at]) for at in (run.start - 1, run.stop) if 0 <= at < len(tokens)} - own
    return any(own <= name.stems and beside & name.stems for name in names.labels(min(own, default="")))


def _unlinked(tokens: list[Token], names: Names) -> list[Token]:
    """The question without its linking verbs and phrases."""
    words, idle = tuple(token.word for token in tokens), set[int]()
    own = names.roots
    goals = names.vocabulary.of_class("target") | {"band", "tier", "bracket"}
    has_goal = any(token.kind == "number" or token.stem in goals for token in tokens)
    if not has_goal and "when" not in words:
        idle.update(at for at, word in enumerate(words) if word in names.vocabulary.of_class("reaching"))
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
            if words[start:end] in names.vocabulary.linking_phrases and not (
                _labels(tokens[start:end], names) or (end == start + 1 and root(tokens[start].stem) in own)
            ):
                idle.update(range(start, end))
        if words[start] in names.vocabulary.linking_verbs and root(tokens[start].stem) not in own:
            idle.update([start] if _is_verb(words, start) else [])
        if _is_idle_noun(tokens, start, names) or _is_implied(tokens, start, names):
            idle.add(start)
    return [token for at, token in enumerate(tokens) if at not in idle]


def _is_idle_noun(tokens: Sequence[Token], at: int, names: Names) -> bool:
    word, before = tokens[at].stem, tokens[at - 1].stem if at else ""
    if word in names.label_words or word not in names.vocabulary.of_class("idle_noun"):
        return False
    kinds = {name.link.kind for name in names.labels(before)}
    # "Sales channel" is not the sales, so only a sum of money may follow the name of a figure.
    return kinds == {"value"} or (bool(kinds) and word in ("bill", "tab"))


def _is_implied(tokens: Sequence[Token], at: int, names: Names) -> bool:
    """Whether the word says what another word, or the table itself, says already."""
    word, cubes = tokens[at].word, names.cubes.values()
    if tokens[at].stem in names.vocabulary.of_class("gaining"):  # "how many new customers did we sign"
        return "new" in names.asked and tokens[at].stem not in names.label_words
    if word == "fully" and "paid" in names.asked:  # where a status tells those from the part-paid
        is_status = any(
            name.link.kind == "value" and name.needed == {"paid"} for name in names.labels("paid")
        )
        return is_status and word not in names.label_words and names.asked.isdisjoint(("not", "year"))
    if word not in (*_SELLING, "net") or any(not n.is_synonym for n in names.labels(tokens[at].stem)):
        return False
    if word == "net":
        is_sided = not names.asked.isdisjoint(names.vocabulary.of_classes("outflow", "inflow"))
        return not is_sided and all(not cube.itemised and cube.once(_nets_itself) for cube in cubes)
    counted = names.asked & names.vocabulary.of_class("counted") - {"hour"}
    is_counted = any(name.link.kind == "column" for each in counted for name in names.labels(each))
    return is_counted and any(name.link.kind == "column" for name in names.labels("revenue"))


def _nets_itself(cube: Cube) -> bool:
    """Whether a ledger's one amount has both signs, so that any sum of it is net."""
    columns = [cube.columns[i] for i in cube.measures if not is_running_balance(cube, i)]
    signs = (
        {value > 0 for value in column.values if isinstance(value, Decimal) and value} for column in columns
    )
    others = frozenset[str]().union(*(cube.words(column.name) for column in columns))
    is_gross = others & cube.vocabulary.of_classes("sales_tax", "levy", "cost", "payslip")
    return not is_gross and list(map(len, signs)).count(2) == 1


def _is_verb(words: Sequence[str], at: int) -> bool:
    """Many of these verbs are nouns too, so each form must stand where only a verb can."""
    word, earlier = words[at], frozenset(words[:at])
    if not at or words[at - 1] in ("not", "never", "yet"):
        return False
    if word.endswith("ed") or words[at - 1] in _PRONOUNS:
        return True
    if words[at - 1] in _BEFORE_NOUN:
        return False
    if word.endswith("ing"):
        return bool(earlier & _BEING)
    is_only_verb = bool(earlier & {"which", "many", "what"}) and not (_BEING | _DOING).intersection(words)
    return is_only_verb or (bool(earlier & _DOING) and not word.endswith("s"))
