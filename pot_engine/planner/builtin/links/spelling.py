"""What a word that the table lacks may be a typo or a short form of.

A typo is mended only if it is no word in its own right: "employer" is one letter from "employee".
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from pot_engine.planner.builtin.lexicon.english import is_english
from pot_engine.planner.builtin.lexicon.tokens import Token, is_slip, root, stem
from pot_engine.planner.builtin.lexicon.vocabulary import GLUE
from pot_engine.planner.builtin.links.names import Names

_MONTHS = ("january", "february", "march", "april", "august", "september", "october", "november", "december")
_VOWELS = re.compile("[aeiou]")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SOUND_ALIKE = ("aeiouy", "csz", "ckq", "gj", "mn", "dt", "bp", "fv")
# Endings that make another word of the same stem, as in "payer", "payee" and "paying".
_ENDINGS = (("er", "or"), ("ee",), ("ed",), ("al",), ("ant", "ent"), ("ing",), ("ive",), ("able", "ible"))
# Each needs some letters before it, or "four" would be "for" and "filled" would be "filed".
_VARIANTS = tuple(
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"(?<=\w{3})our(?=$|ed|ing|er|able|ite|al|hood)", "or"),
        (r"(?<=\w{2}[tb])re$", "er"),
        (r"(?<=\w{2}[cft]en)c(?=e|ing)|(?<=practi)c", "s"),
        (r"(?<=\w{3}[iy])s(?=e|ing|ation|able)", "z"),
        (r"(?<=\w{3}[aeio])ll(?=$|ed|ing|er|or|ment)", "l"),
        (r"(?<=\w{3}og)ue$", ""),
        (r"(?<=\w)[ao]e(?=[a-z]{3})", "e"),
    )
)


def typo_of(token: Token, names: Names) -> set[str]:
    """The words of which `token` may be a typo, the table's words first."""
    if token.stem in names.noted_words:
        return set()
    if variants := {word for word in names.table_words if _respelt(word) == _respelt(token.stem)}:
        return variants
    found = _slips_of(token, names)
    if found and is_english(token.word):
        base = root(token.stem.replace("ise", "ize"))
        return {word for word in found if root(stem(word)) == base}  # "excluded" is still "exclude"
    return found


@lru_cache(maxsize=4096)
def _respelt(word: str) -> str:
    """What the British and the American spelling of a word have in common."""
    for pattern, spelling in _VARIANTS:
        word = pattern.sub(spelling, word)
    return word


def _slips_of(token: Token, names: Names) -> set[str]:
    known = [word for word in names.vocabulary.words if word[0] == token.word[0] and len(token.word) > 4]
    return (
        {word for word in names.table_words if _is_typo(token.stem, word) or _is_typo(token.word, word)}
        or {word for word in names.label_words if _is_near(token, word)}
        or {word for word in _MONTHS if known and _is_typo(token.word, word)}
        or {word for word in known if _is_typo(token.word, word)}
        or {word for word in known if len(token.stem) > 4 and _is_typo(token.stem, word)}
        or _shortened_from(token, names)
    )


def _is_typo(typed: str, meant: str) -> bool:
    if meant.endswith("izing") and is_slip(typed, meant.replace("izing", "ising")):  # stems are American
        return True
    if not is_slip(typed, meant) or _differ_in_ending(typed, meant):
        return False
    changed = [pair for pair in zip(typed, meant, strict=False) if pair[0] != pair[1]]
    return len(typed) != len(meant) or len(changed) != 1 or _are_confusable(*changed[0])


def _differ_in_ending(first: str, second: str) -> bool:
    ours, theirs = (
        {(word.removesuffix(end), ends) for ends in _ENDINGS for end in ends if word.endswith(end)}
        for word in (first, second)
    )
    return any(a[0] == b[0] and a[1] != b[1] for a in ours for b in theirs)


def _are_confusable(first: str, second: str) -> bool:
    """Whether two letters sound alike, or are on neighbouring keys. Iceland is no typo of Ireland."""
    keys = [(y, row.index(key)) for key in (first, second) for y, row in enumerate(_KEY_ROWS) if key in row]
    is_beside = len(keys) == 2 and all(abs(a - b) <= 1 for a, b in zip(*keys, strict=True))
    return is_beside or any(first in group and second in group for group in _SOUND_ALIKE)


def _is_near(token: Token, word: str) -> bool:
    """Whether `token` is `word` without its vowels, or the reverse, or a long word with two slips in it."""
    short, long = sorted((token.stem, word), key=len)
    if short[0] != long[0] or not (short + long).isalpha():
        return False
    if len(short) > 2 and not _VOWELS.search(short, 1):
        return short == _bones(long) and len(long) > len(short) + 1 and not token.text.isupper()
    # Two slips of spelling change vowels and doubled letters. Other consonants make another word.
    is_long = len(short) > 8 and short[:3] == long[:3] and short[-1] == long[-1]
    return is_long and _bones(short) == _bones(long) and SequenceMatcher(None, short, long).ratio() > 0.8


def _bones(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word[0] + _VOWELS.sub("", word[1:]))


def _shortened_from(token: Token, names: Names) -> set[str]:
    """The label's words that "plat" and "elims" begin, or that "invty" is the ends of."""
    short = token.stem
    if len(short) < 4 or not (token.text.islower() and short.isalpha()):
        return set()
    longer = [word for word in names.label_words if word[0] == short[0] and len(word) > len(short) + 2]
    ends = (word for word in longer if word[-1] == short[-1] and not _VOWELS.search(short, 1))
    return {word for word in longer if word.startswith(short)} or {w for w in ends if _is_within(short, w)}


def _is_within(short: str, long: str) -> bool:
    letters = iter(long)
    return all(letter in letters for letter in short)


def beside_its_neighbour(tokens: Sequence[Token], at: int, names: Names) -> set[str]:
    """The label's word that stands where this one does: "point" in "reorder pt", and the reverse."""
    token, found = tokens[at], set[str]()
    for step in (-1, 1):
        neighbour = tokens[at + step].stem if 0 <= at + step < len(tokens) else "the"
        for name in () if neighbour in GLUE else names.labels(neighbour):
            pairs = pairwise(name.order if step < 0 else name.order[::-1])
            found.update(word for own, word in pairs if own == neighbour and not name.is_synonym)
    return {
        word
        for word in found - GLUE - names.asked
        if root(word) == root(token.stem)
        or _is_short_for(token.stem, word, names)
        or _is_short_for(word, token.stem, names)
    }


def _is_short_for(short: str, long: str, names: Names) -> bool:
    if not (1 < len(short) <= min(5, len(long) - 3) and short.isalpha() and short[0] == long[0]):
        return False
    if short in names.vocabulary.words or short in names.vocabulary.real_words:
        return False
    is_contracted = not _VOWELS.search(short, 1) and _is_within(short, long)
    return is_contracted or (len(short) > 2 and long.startswith(short))
