"""`pot run --questions`: one list of questions, asked of every workbook, into one summary."""

from __future__ import annotations

import csv
import io
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import IO

from pot_engine.api.desk import Desk
from pot_engine.api.folders import Task
from pot_engine.api.jobs import Job, run_job
from pot_engine.api.results import CellResult, FileResult
from pot_engine.api.sources import Selection
from pot_engine.errors import PotError
from pot_engine.explain.answer import NO_UNIT, Answer, answer_rows, as_text
from pot_engine.explain.block import one_line
from pot_engine.explain.display import display, number_format
from pot_engine.runtime.graph import Scalar
from pot_engine.workbook.book import open_book
from pot_engine.workbook.grid import CellError
from pot_engine.workbook.write.atomic import replace_file

Question = tuple[str, Selection]
# A row of the summary, with the number format of its value.
_Line = tuple[list[Scalar], str]

_COLUMNS = {
    "file": 28,
    "question": 40,
    "status": 10,
    "item": 18,
    "value": 16,
    "unit": 14,
    "reading": 24,
    "detail": 90,
}
_TEXT_FILES = (".csv", ".tsv", ".txt")
_VALUE = list(_COLUMNS).index("value")
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def read_questions(path: Path) -> tuple[Question, ...]:
    """A column of questions. Under a header row, `question` may have `sheet` and `range` beside it."""
    grid = open_book(path).grid()
    rows: dict[int, dict[int, str]] = {}
    for row, column, value in grid.filled():
        if value is not None and not isinstance(value, CellError) and (text := as_text(value).strip()):
            rows.setdefault(row, {})[column] = text
    lines = [cells for _, cells in sorted(rows.items())]
    headers = {text.lower().removesuffix("s"): column for column, text in lines[0].items()} if lines else {}
    if "question" in headers:
        if path.suffix.lower() in _TEXT_FILES:
            _require_whole(path, rows, set(headers.values()))
        fields = [
            [cells.get(headers.get(name, 0), "") for name in ("question", "sheet", "range")]
            for cells in lines[1:]
        ]
    elif any(len(cells) > 1 for cells in lines):
        raise PotError(
            f"{path.name} has several columns. Head them question, sheet and range, "
            "and put a question that has a comma in quotes."
        )
    else:
        fields = [[*cells.values(), "", ""] for cells in lines]
    questions = [
        (text, Selection(sheet or None, (area,) if area else ())) for text, sheet, area in fields if text
    ]
    if not questions:
        raise PotError(f"{path.name} holds no question. Put one on each row.")
    return tuple(questions)


def _require_whole(path: Path, rows: dict[int, dict[int, str]], headed: set[int]) -> None:
    """Cut at its comma, "amounts over 1,000" would be answered as "amounts over 1"."""
    for row, cells in sorted(rows.items()):
        if not cells.keys() <= headed:
            raise PotError(
                f"Row {row} of {path.name} has more fields than its header. "
                "Put a question that has a comma or another separator in quotes."
            )


def ask_each(questions: Sequence[Question], desk: Desk, task: Task) -> FileResult:
    desk.shelf.book(task.source)
    file = str(task.source)
    solutions = (run_job(desk, Job(None, text, task.source, selection)) for text, selection in questions)
    return FileResult(file, tuple(CellResult(file, "", solution.answer) for solution in solutions))


def is_summary(path: Path) -> bool:
    grid = open_book(path).grid()
    return [grid.value(1, column) for column, _ in enumerate(_COLUMNS, 1)] == list(_COLUMNS)


def summarised(files: Iterable[FileResult], path: Path) -> Iterator[FileResult]:
    """Passes the results on as it writes them down. The summary appears after the last."""
    Task(path, path).make_folder()
    with tempfile.TemporaryFile() as draft:
        summary = _Csv(draft) if path.suffix.lower() == ".csv" else _Workbook(draft)
        for each in files:
            answers = [result.answer for result in each.results] or [Answer("error", reason=each.problem)]
            for answer in answers:
                for line in _lines(each.file, answer):
                    summary.add(line)
            yield each
        summary.finish()
        draft.seek(0)
        replace_file(path, lambda file: shutil.copyfileobj(draft, file), None)


def _lines(file: str, answer: Answer) -> Iterator[_Line]:
    start: list[Scalar] = [file, answer.question, answer.status]
    if answer.status != "ok":
        yield [*start, "", "#N/A", "", "", answer.reason or ""], "General"
        return
    for index, ((*labels, value), unit) in enumerate(answer_rows(answer) or [(("None",), NO_UNIT)]):
        item, detail = ", ".join(map(as_text, labels)), "" if index else one_line(answer)
        yield [*start, item, value, unit.label, display(value, unit), detail], number_format(value, unit)


class _Csv:
    def __init__(self, file: IO[bytes]) -> None:
        # Excel reads a CSV file as UTF-8 only if it starts with this mark.
        self._text = io.TextIOWrapper(file, "utf-8-sig", errors="replace", newline="")
        self._writer = csv.writer(self._text)
        self._writer.writerow(_COLUMNS)

    def add(self, line: _Line) -> None:
        self._writer.writerow(map(_inert, line[0]))

    def finish(self) -> None:
        self._text.detach()


def _inert(value: Scalar) -> str:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, str) and re.match(r"\s*(?:[=+@]|-(?![\d.,]+(?:%|[ \w]*)$))", value):
        return f"'{value}"
    return as_text(value)


class _Workbook:
    def __init__(self, file: IO[bytes]) -> None:
        from openpyxl import Workbook
        from openpyxl.cell import WriteOnlyCell
        from openpyxl.styles import Font

        self._file, self._book = file, Workbook(write_only=True)
        self._sheet = self._book.create_sheet("Summary")
        self._sheet.freeze_panes = "A2"
        for letter, width in zip("ABCDEFGH", _COLUMNS.values(), strict=True):
            self._sheet.column_dimensions[letter].width = width
        headers = [WriteOnlyCell(self._sheet, name) for name in _COLUMNS]
        for cell in headers:
            cell.font = Font(name="Calibri", size=11, bold=True)
        self._sheet.append(headers)

    def add(self, line: _Line) -> None:
        from openpyxl.cell import WriteOnlyCell

        values, value_format = line
        cells = []
        for index, value in enumerate(values):
            plain = _UNSAFE.sub(" ", value) or None if isinstance(value, str) else value
            cell = WriteOnlyCell(self._sheet, float(plain) if isinstance(plain, Decimal) else plain)  # type: ignore[arg-type]
            if isinstance(plain, str) and (index, plain) != (_VALUE, "#N/A"):
                cell.data_type = "s"
            cells.append(cell)
        cells[_VALUE].number_format = value_format
        self._sheet.append(cells)

    def finish(self) -> None:
        self._book.save(self._file)
