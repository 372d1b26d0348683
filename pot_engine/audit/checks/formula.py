"""The formula check: a spreadsheet engine works the Excel formula out on the sheet's own cells.

It shares nothing with the program's run, not even the table stage, so it also catches a cell that
was read as another number than the sheet holds.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal

from pot_engine.audit.checks.engine import Engine, NotRun
from pot_engine.explain.answer import Answer, AnswerUnit, Check, answer_rows, as_text
from pot_engine.runtime.data import fold
from pot_engine.runtime.graph import Scalar
from pot_engine.workbook.grid import CellError, CellValue, Grid

NAME = "formula"

# A cell as the engine takes and gives it. An error is its code in a list.
Plain = float | str | bool | list[str] | None

_TOLERANCE = 1e-12
# Spreadsheets stop looking for a rate of return at about this error.
_ITERATED_TOLERANCE = 1e-7
# What adding and subtracting doubles may lose, as a share of all the figures that went in.
_CANCELLATION = 4e-15
_MOST_CANCELLED = 1e-4

_STRING = r'"(?:[^"]|"")*"'
_REFERENCE = re.compile(
    rf"{_STRING}|(?:'(?P<quoted>(?:[^']|'')+)'!|(?P<sheet>\w+)!|(?<![\w.]))"
    r"(?P<cells>\$?(?P<left>[A-Z]{1,3})\$?(?P<top>\d+)(?::\$?(?P<right>[A-Z]{1,3})\$?(?P<bottom>\d+))?)(?![\w(])"
)
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?![\dE])")
# ironcalc reads only one value of a range that is given as a criterion, and gives no error.
_RANGE_AS_CRITERION = re.compile(r"COUNTIFS\(([^,()]+:[^,()]+),\1[&,)]")
_UNKNOWN = (["#NAME?"], ["#N/IMPL!"], ["#N/IMPL"])
_ERRORS = ("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A")
_EPOCH = datetime(1899, 12, 30)


def check_formula(engine: Engine, answer: Answer, grids: Mapping[str, Grid]) -> Check:
    """Raises `NotRun` if no formula could be worked out."""
    rows = answer_rows(answer)
    formulas = answer.formulas or (answer.formula,) * len(rows)
    cases = [(text, row[-1], unit) for text, (row, unit) in zip(formulas, rows, strict=False) if text]
    if not cases:
        raise NotRun("The answer has no formula.")
    cells = _Cells(grids, answer.sheet)
    texts = [_REFERENCE.sub(cells.load, text) for text, _, _ in cases]
    strips = cells.strips()
    results = engine.ask({"sheets": len(cells.sheets), "strips": strips, "formulas": texts})
    skipped = len(rows) - len(cases)
    for (text, stated, unit), result in zip(cases, results, strict=True):
        code = re.sub(_STRING, '""', text)
        if result in _UNKNOWN or _RANGE_AS_CRITERION.search(code):
            skipped += 1
        elif not _agrees(result, stated, unit, code, cells.numbers):
            found = result[0] if isinstance(result, list) else result
            return Check(NAME, "failed", f"{text[:200]} gives {found}, but the answer is {as_text(stated)}.")
    if skipped == len(rows):
        raise NotRun("ironcalc does not support a function as this formula uses it.")
    if skipped:
        raise NotRun(
            f"{skipped:,} of {len(rows):,} rows have no formula that ironcalc supports. The rest agree."
        )
    return Check(NAME, "passed", "ironcalc gets the same answer from the sheet's cells.")


class _Cells:
    """Gathers the cells that formulas refer to, so that no others are sent."""

    def __init__(self, grids: Mapping[str, Grid], home: str) -> None:
        self._grids, self._home = grids, home
        self._runs: dict[tuple[str, int], set[tuple[int, int]]] = defaultdict(set)
        self.sheets: dict[str, int] = {}
        self.numbers: list[float] = []

    def load(self, match: re.Match[str]) -> str:
        """Note a reference, and give it back with the engine's name for its sheet."""
        if not match["cells"]:
            return match[0]
        sheet = (match["quoted"] or "").replace("''", "'") or match["sheet"] or self._home
        if sheet not in self._grids:
            raise NotRun(f"The formula refers to the sheet {sheet!r}, which was not read.")
        area = self._grids[sheet].area
        top, bottom = sorted((int(match["top"]), int(match["bottom"] or match["top"])))
        left, right = sorted((_column(match["left"]), _column(match["right"] or match["left"])))
        for column in range(max(left, area.left), min(right, area.right) + 1):
            self._runs[sheet, column].add((max(top, area.top), min(bottom, area.bottom)))
        return f"Data{self.sheets.setdefault(sheet, len(self.sheets) + 1)}_!{match['cells']}"

    def strips(self) -> list[tuple[int, int, int, list[Plain]]]:
        strips = []
        for (sheet, column), runs in self._runs.items():
            grid, done = self._grids[sheet], 0
            for top, bottom in sorted(runs):
                top, done = max(top, done + 1), max(done, bottom)
                values = [grid.value(row, column) for row in range(top, bottom + 1)]
                self.numbers += [float(value) for value in values if isinstance(value, Decimal)]
                strips.append((self.sheets[sheet], top, column, [_plain(value) for value in values]))
        return strips


def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _plain(value: CellValue) -> Plain:
    """Dates count from 1900 whatever the workbook's system: a formula names days only through DATE."""
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
        return (moment.replace(tzinfo=None) - _EPOCH) / timedelta(days=1)
    if isinstance(value, CellError):
        return [value.code if value.code in _ERRORS else "#VALUE!"]
    return value


def _agrees(result: Plain, stated: Scalar, unit: AnswerUnit, code: str, numbers: list[float]) -> bool:
    wanted = _plain(stated)
    if isinstance(wanted, str) and isinstance(result, str | float):
        return fold(wanted) == fold(result if isinstance(result, str) else f"{result:.15g}")
    if not isinstance(wanted, float) or not isinstance(result, float):
        return result is wanted
    gap = abs(result - wanted)
    if gap <= _TOLERANCE * abs(wanted):
        return True
    if "IRR(" in code:
        return gap <= _ITERATED_TOLERANCE * max(abs(wanted), 1)
    if not ("-" in code or "VALUE(" in code or any(number < 0 for number in numbers)):
        return False
    # A small difference of large figures keeps their error, but that never excuses a visible gap.
    figures = [1.0] if unit.style else [1.0, *map(abs, numbers), *map(float, _NUMBER.findall(code))]
    return gap <= _CANCELLATION * sum(figures) and (not wanted or gap <= _MOST_CANCELLED * abs(wanted))
