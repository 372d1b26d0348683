"""`pot ask`."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from pot_engine.cli.dry_run import DryRun, rehearse_one
from pot_engine.cli.exits import FOR_STATUS
from pot_engine.cli.options import with_settings
from pot_engine.errors import PotError
from pot_engine.settings import Settings

_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".csv", ".tsv")


@with_settings
def ask(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE] QUESTION", help="A workbook or CSV file, then the question in quotes."
        ),
    ] = None,
    *,
    sheet: Annotated[str | None, typer.Option(help="The sheet to look on.")] = None,
    ranges: Annotated[
        list[str] | None,
        typer.Option(
            "--range", help="A1, a defined name or a Table's name. Repeat it for more tables or notes."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")] = False,
    program: Annotated[Path | None, typer.Option(help="Run this program, and do not plan one.")] = None,
    show_program: Annotated[
        bool, typer.Option("--show-program", help="Print the program and its rows as a Python script.")
    ] = False,
    write: Annotated[
        str | None,
        typer.Option(metavar="CELL", help="Also write the answer into the workbook, from this cell."),
    ] = None,
    layout: Annotated[
        str | None, typer.Option(help="With --write: row (the default), steps or value.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="With --write: save to this file.")] = None,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="With --write: save over the workbook.")
    ] = False,
    dry_run: DryRun = False,
    settings: Settings,
) -> None:
    """Answer one question, with its trace."""
    from pot_engine.api.desk import Desk
    from pot_engine.api.sources import Selection, Shelf

    file, question = _file_and_question(words or [], has_program=program is not None)
    selection = Selection(sheet, tuple(ranges or ()))
    if dry_run:
        from pot_engine.api.jobs import Job

        job = Job(None, question, file, selection, None if program is None else "")
        rehearse_one(job, settings, as_json=as_json)
        return
    if as_json and show_program:
        raise PotError("--json and --show-program both print to standard output. Choose one.")
    source = None if program is None else _read_program(program)
    if write is None and (layout or out or in_place):
        raise PotError("--layout, --out and --in-place go with --write. Add --write CELL.")
    with Desk(settings, Shelf(keeps=write is not None)) as desk:
        if write is None:
            solution = desk.ask(file, question, selection, source)
        else:
            from pot_engine.api.write import Target, ask_and_write

            target = Target.of(file, write, layout, out, in_place)
            solution, cell = ask_and_write(desk, target, question, selection, source)
            print(f"Wrote {cell} in {target.out}.", file=sys.stderr)
    answer = solution.answer
    if as_json:
        print(json.dumps(answer.to_dict()))
    elif show_program:
        from pot_engine.api.script import write_script

        if answer.program:
            print(write_script(solution), end="")
        if answer.status != "ok":
            print(f"pot: {answer.status}: {answer.reason}", file=sys.stderr)
    else:
        from pot_engine.cli.terminal import show_answer

        show_answer(answer)
    raise typer.Exit(FOR_STATUS[answer.status])


def _file_and_question(words: list[str], *, has_program: bool) -> tuple[Path | None, str]:
    """A program of the user's own needs no question."""
    if len(words) > 2:
        raise PotError('Put the question in quotes, as in: pot ask sales.xlsx "total sales in 2024"')
    names_file = len(words) == 2 or (bool(words) and words[0].lower().endswith(_SPREADSHEETS))
    question = words[-1] if len(words) > names_file else ""
    if not question.strip() and not has_program:
        raise PotError('There is no question. Give one, as in: pot ask sales.xlsx "total sales in 2024"')
    return Path(words[0]) if names_file else None, question


def _read_program(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise PotError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise PotError(f"{path} is not UTF-8 text. Save the program as UTF-8.") from None
