"""`pot addin`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from pot_engine.cli.exits import OK
from pot_engine.errors import PotError


def declare(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def action(name: str, work: Callable[[Namespace], None], summary: str) -> ArgumentParser:
        own: ArgumentParser = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        own.set_defaults(work=work)
        return own

    add = action(
        "build", _build, "Build an add-in that points at this Python, and do not install it."
    ).add_argument
    add("spreadsheet", choices=("excel", "calc"), help="Which add-in to build.")
    add("--out", type=Path, required=True, help="The file to write: .xlam for Excel, .oxt for Calc.")
    action(
        "install",
        _install,
        "Install the add-in for each spreadsheet on this machine. It needs no administrator.",
    )
    action("remove", _remove, "Remove the add-in. Settings, the journal and workbooks stay.")
    add = action(
        "relink", _relink, "Mend POT_ASK formulas that point at another machine's add-in, or that Calc saved."
    ).add_argument
    add("file", type=Path, metavar="FILE", help="An .xlsx or .xlsm workbook.")
    add("--out", type=Path, help="Write this new file, and leave the workbook alone.")


def run(given: Namespace) -> int:
    given.work(given)
    return OK


def _build(given: Namespace) -> None:
    from pot_addin.calc.build import build_oxt
    from pot_addin.excel.build import build_xlam

    from pot_engine.workbook.write.atomic import replace_file

    spreadsheet, out = given.spreadsheet, given.out
    suffix, data = (".xlam", build_xlam()) if spreadsheet == "excel" else (".oxt", build_oxt())
    # The name also keeps a slip from replacing a workbook.
    if out.suffix.lower() != suffix:
        raise PotError(
            f"The name of the add-in for {spreadsheet.title()} must end in {suffix}, as in pot{suffix}."
        )
    replace_file(out, lambda file: file.writelines([data]), None)
    print(out)


def _install(_: Namespace) -> None:
    from pot_addin.calc import install as calc
    from pot_addin.excel import install as excel

    from pot_engine.sandbox import ensure_guest
    from pot_engine.settings import load_settings

    steps = _for_this_machine(excel.install, calc.install)
    if not steps:
        raise PotError("LibreOffice was not found, and the Excel add-in needs Windows. Install LibreOffice.")
    ensure_guest(load_settings())
    for step in steps:
        print(step())


def _remove(_: Namespace) -> None:
    from pot_addin.calc import install as calc
    from pot_addin.excel import install as excel

    for step in _for_this_machine(excel.remove, calc.remove) or [lambda: "No add-in is installed."]:
        print(step())


def _relink(given: Namespace) -> None:
    from pot_engine.host.relink import relink as mend

    file, out = given.file, given.out
    was_mended, kept = mend(file, out)
    outcome = f"Relinked {out or file}." if was_mended else f"Nothing in {file} needs relinking."
    print(outcome + (f" The original is kept as {kept.name}." if kept else ""))


def _for_this_machine(excel: Callable[[], str], calc: Callable[[], str]) -> list[Callable[[], str]]:
    from pot_addin.calc.install import find_unopkg

    return [excel] * (sys.platform == "win32") + [calc] * bool(find_unopkg())
