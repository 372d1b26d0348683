"""Whether a program is grounded: whether it would follow an edit of the sheet.

This reads the program and its graph. `solve/probe.py` adds the test that needs further runs.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal, InvalidOperation

from pot_engine.runtime.data import Table, fold
from pot_engine.runtime.graph import Graph

CONSTANTS = frozenset({*range(13), 24, 30, 52, 60, 100, 360, 365, 366})
# These constants are also likely values of a cell, such as a loan's term.
_RETYPABLE = frozenset({5, 6, 7, 8, 9, 10, 11, 30, 60, 360})
_MAX_CELLS_SCANNED = 60

# For each call, the first argument from which its numbers are names, positions or bounds, not figures.
_NOT_FIGURES = {
    **dict.fromkeys(("cell", "date", "datetime", "figure", "period", "quantize"), 0),
    **dict.fromkeys(("round", "solve"), 1),
}
_TAKE_DIGITS = frozenset({"Decimal", "Fraction", "amount", "float", "int"})

_ONES = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_NUMBER_WORDS = {
    **{word: Decimal(n) for n, word in enumerate(_ONES.split(), 1)},
    **{word: Decimal(n * 10) for n, word in enumerate(_TENS.split(), 2)},
    **dict.fromkeys(("half", "halve", "halved", "halving"), Decimal("0.5")),
    "quarter": Decimal("0.25"),
    "fortnight": Decimal(14),
}
_SUFFIXES = (
    (r"k\b|thousand|grand", 3),
    (r"m\b|mm\b|mn\b|mio\b|million", 6),
    (r"b\b|bn\b|billion", 9),
    (r"la(?:kh|c)s?\b", 5),
    (r"cr(?:ores?)?\b", 7),
    (r"bps?\b|basis", -4),
)
_SELECTING = re.compile(
    r"\b(top|bottom|largest|biggest|highest|greatest|smallest|lowest|fewest|best|worst|fastest|slowest|cheapest"
    r"|longest|shortest|maximum|max|min|(?<!future )minimum(?! (?:\w+ )?(?:lease|rental) )"
    r"|(?<!at )(?:most(?! recent)|least)"
    r"|(?P<time>latest|earliest|newest|oldest|most recent))\b(?![- ]line)"
)
# "Did revenue top $7m" compares, and "on top of" adds. "Top 7" has no unit.
_TOP_AS_VERB = re.compile(
    r"\btop (?=of\b|up\b|(?:[a-z]{0,3} ?[$£€¥₹]|usd|eur|gbp) ?\d|\d[\d,.]*(?:[kmb]n?\b| [mb]illion)"
    r"|\d[\d,]{3}|budget\b|plan\b|target\b|forecast\b)"
)
_SOURCES = ("cell", "figure", "aggregate")


def find_ungrounded(program: str, question: str, graph: Graph, tables: Sequence[Table]) -> str | None:
    """Why the program is not grounded, in words that a planner can repair from. None if it is.

    With no question the program is the user's own, and so are its numbers.
    """
    if not graph.branched and not any(node.op in _SOURCES or node.op == "label" for node in graph.nodes):
        return "The result does not come from any cell of the table."
    if not question:
        return None
    return _stray_number(program, question, tables) or _chosen_by_eye(question, graph, tables)


def _stray_number(program: str, question: str, tables: Sequence[Table]) -> str | None:
    asked = numbers_in(question)
    for value, line, multiplies in _literals(ast.parse(program), multiplies=False):
        if value in asked:
            continue
        if value == 100 and multiplies:
            return f"Line {line} multiplies by 100. A percentage stays a fraction: use percent(x)."
        if value not in CONSTANTS or (value in _RETYPABLE and _is_a_cell(value, tables)):
            return (
                f"The number {value:f} on line {line} is not from the question. Read it from its cell, "
                "or from a note with table.figure; change scale with in_scale."
            )
    return None


def _is_a_cell(value: Decimal, tables: Sequence[Table]) -> bool:
    """Only in a small table: in a large one, any small number turns up by chance."""
    small = [table for table in tables if len(table) * len(table.columns) <= _MAX_CELLS_SCANNED]
    return any(value in column.values for table in small for column in table.columns)


def numbers_in(question: str) -> set[Decimal]:
    """Each number of the question, in each form that a program may fairly write it."""
    text, found = question.lower(), set()
    for match in re.finditer(r"\d[\d,.'’]*|\.\d+|[a-z]+", text):
        for value in _readings(match[0]):
            rest = text[match.end() :].lstrip()
            found |= {value, *(value.scaleb(power) for suffix, power in _SUFFIXES if re.match(suffix, rest))}
            if len(match[0].rstrip(",.'’")) == 2:
                found.add(value + 2000)
    for word, power in (("thousand", 3), ("million", 6), ("billion", 9)):
        if re.search(rf"\b(a|per|one) {word}\b", text):
            found.add(Decimal(10) ** power)
    fractions = {value.scaleb(-2) for value in found} | {value for value in found if value < 1}
    return found | {abs(whole + sign * part) for part in fractions for whole in (0, 1) for sign in (1, -1)}


def _readings(token: str) -> Iterator[Decimal]:
    if token.isalpha():
        yield from [_NUMBER_WORDS[token]] if token in _NUMBER_WORDS else []
        return
    digits = re.sub("['’]", "", token.rstrip(",.'’"))
    for text in (digits.replace(",", ""), digits.replace(".", "").replace(",", "."), *digits.split(",")):
        if re.fullmatch(r"\d*\.?\d+", text):
            yield Decimal(text)


def _literals(node: ast.AST, *, multiplies: bool) -> Iterator[tuple[Decimal, int, bool]]:
    """Each figure typed into the program: its size, its line, and whether it is a factor."""
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        yield Decimal(str(node.value)), node.lineno, multiplies
    elif isinstance(node, ast.Assert):
        children = []
    elif isinstance(node, ast.Subscript):
        children = [node.value]
    elif isinstance(node, ast.Call):
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        if name in _NOT_FIGURES:
            children = [node.func, *node.args[: _NOT_FIGURES[name]]]
        elif name in _TAKE_DIGITS and node.args and (value := _digits(node.args[0])) is not None:
            yield value, node.lineno, multiplies
    is_product = isinstance(getattr(node, "op", None), ast.Mult)
    for child in children:
        yield from _literals(
            child,
            multiplies=is_product or (multiplies and isinstance(node, ast.Call) and name in _TAKE_DIGITS),
        )


def _digits(node: ast.expr) -> Decimal | None:
    if not isinstance(node, ast.Constant) or not isinstance(node.value, str):
        return None
    try:
        value = Decimal(node.value.replace(",", ""))
    except InvalidOperation:
        return None
    return abs(value) if value.is_finite() else None


def _chosen_by_eye(question: str, graph: Graph, tables: Sequence[Table]) -> str | None:
    selects = graph.branched or any(
        node.op in ("pick", "min", "max")
        or (node.aggregate and node.aggregate.function[-3:] in ("min", "max"))
        for node in graph.nodes
    )
    if selects:
        return None
    # A new period adds a column, which changes the table's shape, so the question is planned again.
    dated = any(column.period for table in tables for column in table.columns)
    for match in _SELECTING.finditer(_TOP_AS_VERB.sub("", question.lower())):
        if not (match["time"] and dated) and not _is_a_name(match[0], tables):
            return (
                f"The question asks for the {match[0]!r}, but the program does not make that choice itself. "
                "Use largest, smallest, top or max, so that it follows an edit."
            )
    return None


def _is_a_name(word: str, tables: Sequence[Table]) -> bool:
    """Such as the "minimum" of "Minimum lease payments"."""
    pattern = re.compile(rf"\b{word}")
    for table in tables:
        names = [*(column.name for column in table.columns), *(note.text for note in table.notes)]
        names += [table.full_label(row) for row in range(min(len(table), 1000))]
        if any(pattern.search(fold(name)) for name in names):
            return True
    return False
