"""`--dry-run`: print what a command would send to the model, in place of running the command."""

from __future__ import annotations

import functools
import inspect
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from pot_engine.cli.ask import file_and_question
from pot_engine.cli.options import with_settings
from pot_engine.errors import PotError
from pot_engine.settings import Settings

Command = Callable[..., None]
_FLAG = Annotated[
    bool,
    typer.Option("--dry-run", help="Print what would be sent, and send nothing.", rich_help_panel="Planner"),
]


def offered(command: Command, rehearsal: Command) -> Command:
    """Give a command the flag. With it, `rehearsal` gets the command's arguments instead."""

    @functools.wraps(command)
    def run(*, dry_run: bool, **arguments: Any) -> None:
        (rehearsal if dry_run else command)(**arguments)

    flag = inspect.Parameter("dry_run", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=_FLAG)
    run.__signature__ = inspect.Signature([*inspect.signature(command).parameters.values(), flag])  # type: ignore[attr-defined]
    run.__annotations__ = {**command.__annotations__, "dry_run": _FLAG}
    return run


@with_settings
def ask(
    *,
    words: list[str] | None,
    sheet: str | None,
    ranges: list[str] | None,
    as_json: bool,
    program: Path | None,
    settings: Settings,
    **_: Any,
) -> None:
    from pot_engine.api.jobs import Job
    from pot_engine.api.rehearsal import Rehearsal
    from pot_engine.api.sources import Selection

    file, question = file_and_question(words or [], has_program=program is not None)
    job = Job(None, question, file, Selection(sheet, tuple(ranges or ())), None if program is None else "")
    with Rehearsal(settings) as rehearsal:
        preview = rehearsal.preview(job)
    if as_json:
        print(json.dumps(preview))
        return
    for body in preview["requests"]:
        parameters = {name: value for name, value in body.items() if name != "messages"}
        print(f"POST {preview['url']} {json.dumps(parameters)}")
        for message in body["messages"]:
            print(f"\n[{message['role']}]\n{message['content']}")
        print()
    print(f"pot: {preview['note']}", file=sys.stderr)


@with_settings
def batch(*, jobs: Path, settings: Settings, **_: Any) -> None:
    from pot_engine.api.jobs import read_jobs
    from pot_engine.api.rehearsal import Rehearsal, nothing_sent

    with Rehearsal(settings) as rehearsal:
        for job in read_jobs(jobs):
            try:
                preview = rehearsal.preview(job)
            except PotError as error:
                preview = nothing_sent(str(error))
            print(json.dumps({"id": job.id, **preview}), flush=True)
