"""Lines of a balance sheet that share a name and have no total: "Loan - current", "Loan - long term"."""

from __future__ import annotations

from collections import defaultdict

from pot_engine.planner.builtin.lexicon.tokens import Token, tokenize
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.tables.cube import Cube

# A line with one of these is taken off the others, restates them or is on the other side.
_NOT_ADDED = frozenset(
    "total net gross cost less accumulated allowance provision asset receivable payable reserve".split()  # noqa: SIM905
)
# With one of these the lines are wanted apart, or are part of a definition.
_PICKING = frozenset("which each by most least top parts count not respectively with define".split())  # noqa: SIM905


def as_sum(tokens: list[Token], names: Names) -> list[Token]:
    """The question with the sum of those lines in place of their name, if it names none of them."""
    vocabulary = names.vocabulary
    for cube in names.cubes.values():
        for head, labels in cube.once(_families).items():
            said = _without_both_terms(tokens) if len(labels) == 2 else tokens
            stems = [token.stem for token in said]
            own = [token.stem for token in vocabulary.tokens(head)]
            at = next((at for at in range(len(stems)) if stems[at : at + len(own)] == own), None)
            beside = frozenset[str]().union(*map(cube.words, labels)).difference(own)
            if at is None or not beside.isdisjoint(stems):
                continue
            if any(vocabulary.operators.get((token.word,)) in _PICKING for token in tokens):
                continue
            before, after = said[:at], said[at + len(own) :]
            before = before[:-1] if before and before[-1].word == "total" else before
            parts = " + ".join(label.replace(" - ", " ") for label in labels)
            return [*before, *vocabulary.spell_out(tokenize(f"({parts})")), *after]
    return tokens


def _without_both_terms(tokens: list[Token]) -> list[Token]:
    """Between commas, "current plus non-current" only asks for the whole."""
    words = [token.word for token in tokens] + [","]
    for at in range(len(tokens) - 3):
        opener, first, joint, second, closer = words[at : at + 5]
        is_apart = opener in (",", "(") and closer in (",", ")")
        if is_apart and (first, second) == ("current", "noncurrent") and joint in ("plus", "and", "+"):
            return [*tokens[:at], *tokens[at + 5 :]]
    return tokens


def _families(cube: Cube) -> dict[str, list[str]]:
    labels = cube.table.labels if cube.itemised else ()
    found = defaultdict(list)
    for label in (label for label in labels if " - " in label):
        found[label.partition(" - ")[0].strip()].append(label)
    if not found or not any(cube.words(label) >= {"total", "asset"} for label in labels):
        return {}
    return {
        head: parts
        for head, parts in found.items()
        if 1 < len(parts) == sum(cube.words(head) <= cube.words(label) for label in labels)
        and not any(cube.words(part) & _NOT_ADDED for part in parts)
    }
