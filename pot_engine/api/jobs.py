"""Jobs: one question a line of JSON, as `pot batch` reads them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pot_engine.api.desk import Desk
from pot_engine.api.sources import Selection
from pot_engine.errors import PotError
from pot_engine.solve.solution import Solution, unanswered

_TYPES: dict[str, tuple[type, ...]] = {
    "question": (str,),
    "file": (str,),
    "sheet": (str,),
    "range": (str, list),
    "rows": (list,),
    "notes": (str, list),
    "program": (str,),
}
# A file of cases is also a file of jobs.
_CASE_KEYS = ("expect", "level", "kind")


@dataclass(frozen=True)
class Job:
    """`problem` is set for a line that is no valid job. `case` holds its `expect`, `level` and `kind`."""

    id: Any
    question: str = ""
    source: Path | list[Any] | None = None
    selection: Selection = field(default_factory=Selection)
    program: str | None = None
    problem: str = ""
    case: dict[str, Any] = field(default_factory=dict)


def read_jobs(path: Path) -> Iterator[Job]:
    try:
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if line.removeprefix(b"\xef\xbb\xbf").strip():
                    yield _job(line, number, path.parent)
    except OSError as error:
        raise PotError(f"{path} cannot be read: {error.strerror}.") from None


def _job(line: bytes, number: int, folder: Path) -> Job:
    try:
        data = json.loads(line.decode("utf-8-sig"), parse_constant=lambda _: None)
    except UnicodeDecodeError:
        return Job(None, problem=f"Line {number} is not UTF-8 text. Save the file as UTF-8.")
    except (ValueError, RecursionError) as error:
        return Job(None, problem=f"Line {number} is not JSON: {getattr(error, 'msg', 'it is too large')}.")
    if not isinstance(data, dict):
        return Job(None, problem=f"Line {number} is not a JSON object.")
    given = {key: value for key, value in data.items() if value is not None or key not in _TYPES}
    if problem := _problem(given):
        return Job(data.get("id"), problem=problem)
    return Job(
        id=data.get("id"),
        question=given.get("question", ""),
        source=folder / given["file"] if "file" in given else given.get("rows"),
        selection=Selection(
            given.get("sheet") or None, _texts(given.get("range")), _texts(given.get("notes"))
        ),
        program=given.get("program"),
        case={key: given[key] for key in _CASE_KEYS if key in given},
    )


def _problem(job: dict[str, Any]) -> str:
    for key, value in job.items():
        if key not in (*_TYPES, *_CASE_KEYS, "id"):
            return f"The job has an unknown key, {key!r}. The keys are id, {', '.join(_TYPES)}."
        if key in _TYPES and not isinstance(value, _TYPES[key]):
            return f"The job's {key!r} must be {'a list of rows' if key == 'rows' else 'text'}."
        if key in ("range", "notes") and not all(isinstance(item, str) for item in value):
            return f"The job's {key!r} must be text, or a list of texts."
    if "file" in job and "rows" in job:
        return "The job has both 'file' and 'rows'. Give one."
    return "" if "question" in job or "program" in job else "The job needs a 'question' or a 'program'."


def _texts(value: str | list[str] | None) -> tuple[str, ...]:
    return tuple(text for text in ([value] if isinstance(value, str) else value or ()) if text.strip())


def run_job(desk: Desk, job: Job) -> Solution:
    """Never raises, so that one bad job cannot cost the rest their answers."""
    if job.problem:
        return unanswered("error", job.question, job.problem)
    try:
        return desk.ask(job.source, job.question, job.selection, job.program)
    except PotError as error:
        return unanswered("error", job.question, str(error))
    except Exception as error:
        return unanswered(
            "error", job.question, f"pot-ask failed on this job: {type(error).__name__}: {error}"
        )
