"""Mend what copying from a PDF or a filing does to a question, and some turns of phrase."""

from __future__ import annotations

import re
from decimal import Decimal

from pot_engine.planner.builtin.reports.shapes import Shape
from pot_engine.planner.builtin.reports.text import Reading, swapped
from pot_engine.planner.builtin.tables.cube import Cube

_MENDS = (
    (r"(?:\\+[nrt])+", " "),
    (r"(?<=[a-z.]) 2019s\b", ""),  # what is left of the apostrophe U+2019
    (r"\b201[cd](?=[a-z ]|$)", " "),  # and of curly quotes
    (r"(?<=[a-z])- (?=[a-z])", "-"),
    (r"(?i)(%|percent|percentage) \( *% *\)", r"\1"),
    (r"(?i)\b(the|of|in|was|is|to|for) \1\b", r"\1"),
    (r"(?i)\bwith in\b", "within"),
    (r"(?i)\bform(?= \d{4} (?:to|through) )", "from"),
    (r"\b(for|of|in|from|the|and)(?=[A-Z][a-z]{2}|(?:19|20)\d\d\b)", r"\1 "),
    (r"(?i)\b(s&p|ftse|russell)(?=\d)", r"\1 "),
    (r"(?i)\bs & p\b", "S&P"),
    (r"(?i)\b(?:mathematical|arithmetic) (?=range|mean|average|difference)", ""),
    (r"(?i)\b(net|percent|percentage) chance(?= in\b)", r"\1 change"),
    (r"(?i)\b(is|are) payable(?= (?:in|after|before)\b)", r"\1 due"),
    (r"(?i)(percent\w* of .* )(?:in comparison|compared|relative) (?:with|to)(?= the total)", r"\1out of"),
    (r"(?i)(percent\w*|portion) d(?:oes|o|id) (.+) (?:represent|make up) of ([^?]+)", r"\1 of \3 is \2"),
    (r"(?i)\bpercentual\b", "percentage"),
    (r"(?i)\bvariation\b(?= (?:observed |seen )?(?:in|of)\b)(?<!of variation)", "change"),
    (r"(?i)\b(change|increase|decrease|growth|decline|reduction|difference) (?:observed|seen)\b", r"\1"),
    (r"(?i)\b(?:in relation to|concerning|with respect to)(?= the total)", "out of"),
)
_SOURCE = r"(?i)based on the (?:review|analysis|summary|table) of ([a-z -]+?)[ ,]+(?=what|how|by )"


def mend_text(text: str, shape: Shape) -> Reading:
    for pattern, mended in _MENDS:
        text = re.sub(pattern, mended, text)
    return _without_pasted_cells(_without_pointers(text, shape), shape.cube)


def _without_pointers(text: str, shape: Shape) -> str:
    """Drop phrases that only point at the table, such as "as measured in square feet"."""
    cube = shape.cube
    unit = re.search(r"(?i),? ?\bas measured (?:in|by) (\w+(?: feet| foot| meters| metres)?)", text)
    if unit and any(cube.words(unit[1]) <= cube.words(title) for title in cube.titles):
        text = swapped(text, unit, "")
    opening = re.match(_SOURCE, text) if shape.is_untitled else None
    is_own = opening and cube.words(opening[1]) - {"change"} <= cube.words(" ".join(shape.labels))
    return swapped(text, opening, "") if opening and is_own else text


def _without_pasted_cells(text: str, cube: Cube) -> Reading:
    """A row's figures, pasted after the question mark, add nothing to the table."""
    asked, _, tail = text.partition("?")
    if not re.fullmatch(r"[-\d\s.,%$()]+", tail):
        return text, []
    pasted = [Decimal(figure.replace(",", "")) for figure in re.findall(r"\d[\d,]*(?:\.\d+)?", tail)]
    for row in range(len(cube.table)) if len(pasted) > 1 else ():
        cells = (cube.columns[index].values[row] for index in cube.measures)
        own = {abs(cell) * (100 if "%" in tail else 1) for cell in cells if isinstance(cell, Decimal)}
        if own == set(pasted):
            return asked, [f"The figures after the question mark repeat '{cube.row_name(row)}'."]
    return text, []
