"""The chat before and after a question: "I was wondering ...", "..., if you don't mind".

Many of its words are operators elsewhere, so it goes only as a whole: a run of chat at either end that holds
a courtesy.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import takewhile

from pot_engine.planner.builtin.lexicon.tokens import Token, tokenize
from pot_engine.planner.builtin.links.names import Names

_PAUSES = (",", ":", ";", "-")
_ASKING = ("what", "whats", "how", "which", "who", ",")
_AFTER_COURTESY = (*_PAUSES, *_ASKING, "when", "if", "whether", "the", "our", "me", "us", "see", "after")


def without_courtesies(tokens: Sequence[Token], names: Names) -> list[Token]:
    courtesies = names.vocabulary.courtesies
    if courtesies.isdisjoint(names.asked):
        return list(tokens)
    kept = _without_lead_in(list(tokens), names)
    tail = _chat(reversed(kept), names)
    starts = [size for size, word in enumerate(tail, 1) if word in (*_PAUSES, "thank", "please", "cheer")]
    if starts and not courtesies.isdisjoint(tail[: starts[-1]]):
        kept = kept[: -starts[-1]]
    return kept or list(tokens)


def _without_lead_in(tokens: list[Token], names: Names) -> list[Token]:
    head = _chat(tokens, names)
    # Before a noun, as in "morning sales" and "checking balance", a courtesy narrows it.
    following = zip(head, tokens[1:], strict=False)
    ends = [
        size
        for size, (word, then) in enumerate(following, 1)
        if word in names.vocabulary.courtesies and (word == "know" or then.word in _AFTER_COURTESY)
    ]
    if not ends:
        return tokens
    end = ends[-1]
    while end < len(head) and head[end] in (*_PAUSES, "me", "us", "after", "and"):
        end += 1
    rest = tokens[end:]
    if rest and rest[0].word in ("if", "whether") and not any(token.word in _ASKING for token in rest):
        return [*tokenize("does"), *rest[1:]]  # "do you know if sales rose"
    return rest


def _chat(tokens: Iterable[Token], names: Names) -> list[str]:
    """The stems of the first tokens, as far as they are chat and no part of a figure's name."""
    words = names.vocabulary.courtesies | names.vocabulary.chat

    def is_chat(token: Token) -> bool:
        is_name = any(name.needed == {token.stem} for name in names.labels(token.stem))
        return token.word in _PAUSES or (not words.isdisjoint((token.word, token.stem)) and not is_name)

    return [token.stem for token in takewhile(is_chat, tokens)]
