"""What a number format says about a cell's unit.

`0.0%` shows a fraction, but `0.0"%"` only puts a sign after the number. `#,##0,"K"` shrinks the
display and leaves the value in ones, but `0.0"m"` says that the value is in millions.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from pot_engine.table.hints import LETTER_SIGNS, NO_HINT, Hint
from pot_engine.table.numbers import CURRENCY, SCALE_WORDS, STYLE_PLACES, STYLE_WORDS
from pot_engine.table.periods import MONTHS
from pot_engine.table.vocabulary import measures

_TOKEN = re.compile(
    r'"([^"]*)"?|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|((?i:general)|[0#?.,%@])|(.)', re.S
)
_CURRENCY = re.compile(rf"(?<![A-Za-z])(?:{CURRENCY})(?![A-Z]{{2}})")


@dataclass(frozen=True, slots=True)
class NumberFormat:
    """`places` is the power of ten that makes a fraction of a value shown with a literal "%" or "bps".

    `is_plain` formats have no separator, decimals or unit, as a year's or a code's has none.
    `width` is the number of digits to which a code is padded with zeros.
    `prefix` and `suffix` are literal text, as in `"FY"0`.
    """

    hint: Hint = NO_HINT
    places: int = 0
    is_plain: bool = True
    width: int = 0
    prefix: str = ""
    suffix: str = ""


@lru_cache(maxsize=1024)
def read_format(code: str) -> NumberFormat:
    """Read the section for positive numbers. The others show the same unit."""
    digits = prefix = suffix = ""
    for token in _TOKEN.finditer(code):
        if token[5] == ";":
            break
        literal = token[1] or token[2] or token[3] or token[5] or ""
        digits += token[4] or ""
        prefix, suffix = (prefix, suffix + literal) if digits else (prefix + literal, suffix)
    if "%" in digits:
        return NumberFormat(Hint(style="percent"), is_plain=False)
    is_amount = "," in digits  # a code may be shown as "R"0000
    signed = LETTER_SIGNS.get(prefix.strip(), prefix) if is_amount else prefix
    currency = _CURRENCY.search(f"{signed} {suffix}")
    word = _CURRENCY.sub("", suffix).strip(" ()").lower()
    if word in STYLE_WORDS:
        return NumberFormat(Hint(style=STYLE_WORDS[word]), STYLE_PLACES[STYLE_WORDS[word]], is_plain=False)
    commas = re.search(r"[0#?](,+)(?:\.[0#?]*)?$", digits)
    shown_scale = 3 * len(commas[1]) if commas else 0
    below = re.fullmatch(r"(?:/|per )\s*(\w+)", word)
    measure = (
        next(
            (name for name, written in measures().items() if written.fullmatch(below[1] if below else word)),
            "",
        )
        if word
        else ""
    )
    hint = Hint(
        currency=currency[0] if currency else "",
        scale=max(SCALE_WORDS[word] - shown_scale, 0) if word in SCALE_WORDS else None,
        word="" if below else measure,
        per=measure if below else "",
        nature="ratio" if word in ("x", "×") else "price" if below else "count" if measure else "",
        shown_scale=shown_scale,
    )
    is_plain = hint == NO_HINT and not re.search("[.,]", digits)
    width = len(digits) if re.fullmatch("00+", digits) else 0
    return NumberFormat(hint, 0, is_plain, width, prefix, suffix)


def show_date(day: date, code: str) -> str:
    """A date as a header or label, with no more detail than its format shows."""
    shown = re.sub(r'"[^"]*"|\[[^\]]*\]|\\.', "", code).lower()
    month = f"{MONTHS[day.month - 1].title()} {day.year}"
    if "d" not in shown and "m" in shown:
        return month
    if "d" not in shown and "y" in shown:
        return f"FY{day.year}" if "FY" in code else str(day.year)
    return f"{day.day} {month}"
