"""`pot_engine.recompute`: audited recomputation of many workbooks."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from pot_engine.api.desk import Desk, checked_settings
from pot_engine.api.folders import Paths, Task, Work, find_tasks, work_through
from pot_engine.api.results import raise_problems
from pot_engine.api.saving import save, sheets_of
from pot_engine.audit.audit_sheet import audit_sheet_of
from pot_engine.audit.finding import Finding, Review
from pot_engine.audit.recompute import recompute_workbook
from pot_engine.errors import PotError
from pot_engine.settings import Settings
from pot_engine.workbook.book import open_book
from pot_engine.workbook.write.atomic import replace_file


def recompute(
    paths: Paths,
    *,
    out: str | os.PathLike[str] | None = None,
    in_place: bool = False,
    check: bool = False,
    report: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    settings: Settings | None = None,
) -> tuple[Finding, ...]:
    """Do what `pot recompute` does, and give a finding for each answer.

    A file that cannot be read or written raises `PotError`, once all the others are done. With `jobs`
    above 1, call this under `if __name__ == "__main__":`, as for any use of several processes.
    """
    plan = Recomputation(paths, Path(out) if out else None, in_place, check, Path(report) if report else None)
    reviews = list(plan.reviews(checked_settings(settings), jobs))
    raise_problems([(each.file, each.problem) for each in reviews if each.problem])
    return tuple(finding for each in reviews for finding in each.findings)


class Recomputation:
    """A call that makes sense, with its files found."""

    def __init__(
        self, paths: Paths, out: Path | None, in_place: bool, check: bool, report: Path | None
    ) -> None:
        if [out is not None, in_place, check].count(True) != 1:
            raise PotError("Choose one of --out DIR, --in-place and --check.")
        if report and report.suffix.lower() not in (".html", ".htm"):
            raise PotError(f"The report is a web page, so {report} must be named with .html.")
        self.tasks = find_tasks(paths, out, in_place)
        self._report = Task(report, report).make_folder() if report else None

    def reviews(self, settings: Settings, jobs: int) -> Iterator[Review]:
        """The report appears after the last."""
        work = Work(partial(_recompute_file, self._report is not None), _failed)
        kept = []
        for review in work_through(self.tasks, work, settings, jobs):
            kept += [review] if self._report else []
            yield review
        if self._report:
            from pot_engine.audit.report import render_report

            page = render_report(kept).encode()
            replace_file(self._report, lambda file: file.writelines([page]), None)


def _failed(file: str, problem: str) -> Review:
    return Review(file, problem=problem)


def _recompute_file(evidence: bool, desk: Desk, task: Task) -> Review:
    desk.engine.sandbox.start()
    book = open_book(task.source)
    if book.xlsx is None:
        raise PotError(f"{task.source.name} is no .xlsx or .xlsm workbook. Save it as one.")
    sheets = sheets_of(book)
    review = recompute_workbook(desk.auditor, sheets, task.journal_name, evidence=evidence)
    changes, head = sheets.changes() if task.target else None, audit_sheet_of(sheets.found).head
    problem = ""
    if changes is not None:
        try:
            save(book, changes, task.make_folder())
        except PotError as error:
            problem = str(error)
        else:
            head = review.head
            desk.auditor.keep(review)
    file = str(task.source)
    return Review(file, tuple(replace(each, file=file) for each in review.findings), head, problem)
