"""`pot_engine.run`: answer each `POT_ASK` cell of many workbooks, or ask the same questions of each."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast, get_args

from pot_engine.api.desk import Desk, checked_settings
from pot_engine.api.folders import Paths, Task, Work, find_tasks, work_through
from pot_engine.api.questions import ask_each, is_summary, read_questions, summarised
from pot_engine.api.results import CellResult, FileResult, raise_problems
from pot_engine.api.saving import save, sheets_of
from pot_engine.audit.run import Freeze, run_workbook
from pot_engine.errors import PotError
from pot_engine.settings import Settings
from pot_engine.workbook.book import open_book

_DATA_FILES = (".xlsx", ".xlsm", ".xls", ".csv", ".tsv")


def run(
    paths: Paths,
    *,
    out: str | os.PathLike[str] | None = None,
    in_place: bool = False,
    questions: str | os.PathLike[str] | None = None,
    freeze: Freeze | None = None,
    replan: bool = False,
    jobs: int = 1,
    settings: Settings | None = None,
) -> tuple[CellResult, ...]:
    """Do what `pot run` does, and give a result for each cell or question.

    A file that cannot be read or written raises `PotError`, once all the others are done. With `jobs`
    above 1, call this under `if __name__ == "__main__":`, as for any use of several processes.
    """
    plan = Run(
        paths, Path(out) if out else None, in_place, Path(questions) if questions else None, freeze, replan
    )
    files = list(plan.results(checked_settings(settings), jobs))
    raise_problems([(each.file, problem) for each in files for problem in each.problems()])
    return tuple(result for each in files for result in each.results)


class Run:
    """A call that makes sense, with its files found. `summary` is where a list's answers go."""

    def __init__(
        self,
        paths: Paths,
        out: Path | None,
        in_place: bool,
        questions: Path | None,
        freeze: str | None,
        replan: bool,
    ) -> None:
        self.summary: Path | None = None
        if questions:
            if out is None or in_place or freeze or replan:
                raise PotError("--questions changes no workbook. Give only --out, for the summary.")
            self.summary = out if out.suffix.lower() in (".xlsx", ".csv") else out / "summary.xlsx"
            self._work = Work(partial(ask_each, read_questions(questions)), FileResult.failed)
            self.tasks = _sources(paths, questions, self.summary)
            return
        if (out is None) != in_place:
            raise PotError("Say where to save: either --out DIR or --in-place.")
        if freeze is not None and freeze not in get_args(Freeze):
            raise PotError(f"--freeze takes values or formulas, not {freeze!r}.")
        if freeze and in_place:
            raise PotError("--freeze removes the POT_ASK formulas, so it makes a copy. Use --out DIR.")
        self._work = Work(
            partial(_run_file, _Options(cast("Freeze | None", freeze), replan)), FileResult.failed
        )
        self._replan = replan
        self.tasks = find_tasks(paths, out, in_place)

    def results(self, settings: Settings, jobs: int) -> Iterator[FileResult]:
        if self.summary:
            return summarised(work_through(self.tasks, self._work, settings, jobs), self.summary)
        return work_through(
            self.tasks, self._work, replace(settings, fresh=settings.fresh or self._replan), jobs
        )


@dataclass(frozen=True)
class _Options:
    freeze: Freeze | None
    replan: bool


def _sources(paths: Paths, questions: Path, summary: Path) -> list[Task]:
    """The list of questions, and the last summary, may lie among the workbooks."""
    tasks = [
        task
        for task in find_tasks(paths, None, False, _DATA_FILES)
        if task.journal_name != os.path.realpath(questions)
    ]
    target = os.path.realpath(summary)
    if target == os.path.realpath(questions) or (
        any(task.journal_name == target for task in tasks) and not is_summary(summary)
    ):
        raise PotError(f"{summary} is one of the inputs. Choose another file for the summary.")
    return [task for task in tasks if task.journal_name != target]


def _run_file(options: _Options, desk: Desk, task: Task) -> FileResult:
    desk.engine.sandbox.start()
    book = open_book(task.source)
    if book.xlsx is None:
        raise PotError(
            f"{task.source.name} is no .xlsx or .xlsm workbook. Save it as one, or use --questions."
        )
    sheets = sheets_of(book)
    answers = run_workbook(desk.auditor, sheets, replan=options.replan, freeze=options.freeze)
    changes = sheets.changes()
    save(book, changes, task.make_folder())
    desk.auditor.note_all([(each.solution, each.cell) for each in answers], task.journal_name)
    file = str(task.source)
    return FileResult(
        file, tuple(CellResult(file, each.cell, each.solution.answer, each.obstacle) for each in answers)
    )
