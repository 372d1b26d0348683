"""`pot ask`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from pot_engine.cli.exits import FOR_STATUS, OK
from pot_engine.cli.options import add_json, add_planner_flags, add_selection, settings_from
from pot_engine.errors import PotError
from pot_engine.settings import Settings

if TYPE_CHECKING:
    from pot_engine.solve.solution import Solution

_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".csv", ".tsv")


def declare(parser: ArgumentParser) -> None:
    parser.usage = "pot ask [FILE] QUESTION [options]"
    add = parser.add_argument
    add(
        "words",
        nargs="*",
        metavar="[FILE] QUESTION",
        help="A workbook or CSV file, then the question in quotes.",
    )
    add_selection(parser)
    add_json(parser, "Print the answer as JSON.")
    add("--program", type=Path, metavar="FILE", help="Run this program, and do not plan one.")
    add("--show-program", action="store_true", help="Print the program and its rows as a Python script.")
    add("--write", metavar="CELL", help="Also write the answer into the workbook, from this cell.")
    add("--layout", help="With --write: row (the default), steps or value.")
    add("--out", type=Path, metavar="FILE", help="With --write: save to this file.")
    add("--in-place", action="store_true", help="With --write: save over the workbook.")
    add_planner_flags(parser, dry_run=True)


def run(given: Namespace) -> int:
    settings = settings_from(given)
    file, question = _file_and_question(given.words, has_program=given.program is not None)
    if given.dry_run:
        from pot_engine.cli.dry_run import rehearse_question

        rehearse_question(file, question, given, settings)
        return OK
    if given.json and given.show_program:
        raise PotError("--json and --show-program both print to standard output. Choose one.")
    solution = _solve(file, question, given, settings)
    _print(solution, given)
    return FOR_STATUS[solution.answer.status]


def _solve(file: Path | None, question: str, given: Namespace, settings: Settings) -> Solution:
    from pot_engine.api.desk import Desk
    from pot_engine.api.sources import Selection, Shelf

    program = None if given.program is None else _read_program(given.program)
    selection = Selection(given.sheet, tuple(given.ranges))
    if given.write is None:
        if given.layout or given.out or given.in_place:
            raise PotError("--layout, --out and --in-place go with --write. Add --write CELL.")
        with Desk(settings, Shelf(keeps=False)) as desk:
            return desk.ask(file, question, selection, program)
    from pot_engine.api.write import Target, ask_and_write

    target = Target.of(file, given.write, given.layout, given.out, given.in_place)
    with Desk(settings) as desk:
        solution, cell = ask_and_write(desk, target, question, selection, program)
    print(f"Wrote {cell} in {target.out}.", file=sys.stderr)
    return solution


def _print(solution: Solution, given: Namespace) -> None:
    answer = solution.answer
    if given.json:
        print(json.dumps(answer.to_dict()))
    elif given.show_program:
        from pot_engine.api.script import write_script

        if answer.program:
            print(write_script(solution), end="")
        if answer.status != "ok":
            print(f"pot: {answer.status}: {answer.reason}", file=sys.stderr)
    else:
        from pot_engine.cli.terminal import show_answer

        show_answer(answer)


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
