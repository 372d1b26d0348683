"""Each wording of a question that is worth planning, the nearest to what was typed first.

The later ones are tried only where the first fails, so they never change an answer. One puts the table's own
phrase in place of a phrase that it lacks. Another passes over verbs that only join a figure to its subject.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pot_engine.planner.builtin.lexicon.tokens import Token
from pot_engine.planner.builtin.lexicon.vocabulary import name_stem
from pot_engine.planner.builtin.links.courtesies import without_courtesies
from pot_engine.planner.builtin.links.idle import whole_labels, without_idle_words
from pot_engine.planner.builtin.links.linking import typed
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.repair import repair
from pot_engine.planner.builtin.links.verbs import refuse_telling_verbs

Wording = tuple[list[Token], list[str]]
_LONGEST_PHRASE = 5
_BEFORE_FIELD = frozenset(
    ("which", "what", "by", "each", "per", "count", "distinct", "most", "least", "top", "bottom", "worst")
)
_UNSAID = frozenset(("sale", "revenue", "cost", "expense"))
_SOURCES = frozenset(("system", "books", "ledger", "gl", "count", "stocktake"))


def wordings(tokens: Sequence[Token], names: Names) -> Iterator[Wording]:
    """The tokens of each wording, with a note for each change."""
    refuse_telling_verbs(tokens, names)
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
    yield without_idle_words(tokens, names), []
    yield without_idle_words(reworded, names), notes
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
        if meant and not (
            _is_within_name(tokens, range(at, at + len(run)), names) or _went(tokens, at, names)
        ):
            first, *rest = names.vocabulary.tokens(meant)
            result += [replace(first, text=typed(run)), *(replace(token, text="") for token in rest)]
            notes.append(f"Read '{typed(run)}' as '{meant}'.")
            at += len(run)
        else:
            result.append(tokens[at])
            at += 1
    return result, notes


def _went(tokens: Sequence[Token], at: int, names: Names) -> bool:
    """In "how many customers left", they may have gone, and are not those who remain."""
    is_after_people = at > 0 and tokens[at - 1].stem in names.vocabulary.of_class("whole_row")
    return tokens[at].word == "left" and is_after_people


def _own_phrase(run: list[Token], asks_field: bool, names: Names) -> str:
    """What the table says for `run`, if it says something else."""
    vocabulary, key = names.vocabulary, tuple(token.stem for token in run)
    options = vocabulary.rewordings.get(key, ())
    fields = vocabulary.field_rewordings.get(key, ()) if asks_field else ()
    if not (options or fields) or whole_labels(run, names):
        return ""
    for text in fields:
        if any(name.link.kind == "field" for name in whole_labels(vocabulary.tokens(text), names)):
            return text
    return next((text for text in options if _is_option(text, names)), "")


def _is_option(text: str, names: Names) -> bool:
    if text.startswith("not ") and not whole_labels(names.vocabulary.tokens(text), names):
        return any(name.link.kind == "value" for name in names.labels(text.removeprefix("not ")))
    said = names.asked.union(names.vocabulary.stems(text))
    # Part of a row's label is too little to go on, on top of a rewording.
    labels = whole_labels(names.vocabulary.tokens(text), names)
    labels = [name for name in labels if not (name.link.kind == "figure" and name.is_synonym)]
    is_label = any(name.link.kind != "row" or name.needed <= said | _UNSAID for name in labels)
    return is_label or text in names.vocabulary.of_class("needs_no_label")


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
