"""Text that looks like a scale or a currency and is none: "401(k)", "Duluth, MN", "Sterling Freight Ltd".

A false scale multiplies every answer without a sign of it, so a short form counts only where the words
round it bear it out. Each look-alike is struck out before units are looked for.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from pot_engine.runtime.unit import ISO_CURRENCIES
from pot_engine.table.numbers import CURRENCY
from pot_engine.table.vocabulary import has, is_a

# Neither a unit nor filler, so that what held a look-alike is no caption.
_STRUCK = "x"
_CONTEXT = 60
_ENDS_IN_MONEY = re.compile(
    rf"(?:{CURRENCY}|(?i:\b(?:rs|usd|eur|gbp|inr|euros?|dollars|in))\.?|^|\()[\s'’]*$"
)
_NEXT_WORD = re.compile(r"\s+(?:& )?([^\W\d_][\w.]*)")


def _sides(match: re.Match[str]) -> tuple[str, str]:
    text = match.string
    return text[max(match.start() - _CONTEXT, 0) : match.start()], text[match.end() : match.end() + _CONTEXT]


def _is_unit_word(word: str) -> bool:
    word = word.rstrip(".")
    return word.upper() in ISO_CURRENCIES or is_a("after_unit", word) or is_a("money", word)


def _starts_name(match: re.Match[str]) -> bool:
    """Whether a capitalised word runs on into a name, as in "Thousand Oaks"."""
    following = _NEXT_WORD.match(_sides(match)[1])
    return bool(
        match[0][0].isupper() and following and following[1][0].isupper() and not _is_unit_word(following[1])
    )


def _is_name(match: re.Match[str]) -> bool:
    """The same, or whether it ends one, as in "Anna Sterling"."""
    before = re.search(r"(?:\b(?i:by|mr|mr?s|dr)\.?:?(?: [A-Z]\w*\.?)?|&) $", _sides(match)[0])
    return not re.search(r"\b(?i:in) $", _sides(match)[0]) and (bool(before) or _starts_name(match))


def _is_other_letter(match: re.Match[str]) -> bool:
    """A letter in brackets may be a clause of a law, a length or a footnote's mark."""
    before = _sides(match)[0]
    if re.search(r"(?<![\d,.'’])\d{3} ?$", before):
        return True
    if match[0].lower() == "(k)" or _ENDS_IN_MONEY.search(before):
        return False
    return not (has("money", before) or has("sizeable", before))


def _is_place(match: re.Match[str]) -> bool:
    """In capitals, MN is Minnesota unless it stands by a currency or in a caption of its own."""
    before, after = _sides(match)
    if before.endswith("(") and before.strip("( "):
        return not (has("money", before) or has("sizeable", before))
    return not (_ENDS_IN_MONEY.search(before) or re.match(rf"\s*(?:{CURRENCY})", after))


def _is_credit(match: re.Match[str]) -> bool:
    return not re.search(r"(?:₹|\b(?:inr|rs|rupees)\b)", _sides(match)[0], re.I)


def _is_code(match: re.Match[str]) -> bool:
    """Bare zeros end an account's code, unless they follow what they scale."""
    before = _sides(match)[0]
    word = re.search(r"(\w+) $", before)
    return not (
        _ENDS_IN_MONEY.search(before) or (word and (has("money", word[1]) or has("sizeable", word[1])))
    )


def _is_word(match: re.Match[str]) -> bool:
    """A code that is also a word or a name counts only where no other word runs on from it."""
    before, after = _sides(match)
    following = _NEXT_WORD.match(after)
    return bool(following and not _is_unit_word(following[1]) and not re.search(r"\b(?i:in) $", before))


NOT_SCALED = re.compile(r"\bnot in (?:thousands|millions|['’]?000s?)", re.I)
_LOOKALIKES: tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], bool]], ...] = (
    (re.compile(r"\((?:k|mm?)\)", re.I), _is_other_letter),
    (re.compile(r"\b[MB]N\b"), _is_place),
    (re.compile(r"\bcr\b", re.I), _is_credit),
    (re.compile(r"(?<![\w.,'’‘`])000(?![\w,'’])"), _is_code),
    (re.compile(r"\b(?:thousand|million|billion|lakh|mill?|mio)\b", re.I), _starts_name),
    (re.compile(r"\b(?:sterling|euro|yen|rs)\b", re.I), _is_name),
    (re.compile(r"\b(?:ARS|COP|MAD|PEN|PHP|RON|RUB|SAR|TRY)\b"), _is_word),
    (NOT_SCALED, bool),
    (re.compile(r"\bCAD(?=/CAM| (?i:design|draw|draft|software|licen|tech|op|model|work|serv|engin))"), bool),
)
# A rate "per $000" is in ones.
_PER_THOUSAND = re.compile(rf"(\bper (?:{CURRENCY})?) ?['’]?(?:000s?|[kmM])\b")
_ASIDE = re.compile(
    rf"\b(?i:includ\w+|exclud\w+|incl\.?|excl\.?|(?:converted|translated) from)"
    rf"(?: the| some| all)? (?:{CURRENCY})(?![\w'’]| ?\d)"
)
_OF_COUNTS = re.compile(
    r"\b(?:units|volumes?|quantit(?:y|ies)|headcount|population|tonnes|miles|hours)"
    r" (?:are |is )?in (?:thousands|millions|['’]?000s?)",
    re.I,
)


def without_lookalikes(text: str) -> str:
    for pattern, is_false in _LOOKALIKES:
        for match in reversed(list(pattern.finditer(text))):
            if is_false(match):
                text = text[: match.start()] + _STRUCK + text[match.end() :]
    return _PER_THOUSAND.sub(r"\1", text)


def without_asides(title: str) -> str:
    """A title without the units that it gives to only a part of its table."""
    title = _ASIDE.sub(_STRUCK, title)
    counts = _OF_COUNTS.search(title)
    if counts and re.search(CURRENCY, title) and not title[: counts.start()].endswith(("and ", "& ")):
        return title.replace(counts[0], _STRUCK)
    return title
