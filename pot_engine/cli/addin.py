"""`pot addin`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from pot_engine.errors import PotError

addin = typer.Typer(no_args_is_help=True, help="The add-in for Excel and LibreOffice Calc.")


class Spreadsheet(StrEnum):
    EXCEL = "excel"
    CALC = "calc"


@addin.command()
def build(
    spreadsheet: Annotated[Spreadsheet, typer.Argument(help="Which add-in to build.")],
    out: Annotated[Path, typer.Option(help="The file to write: .xlam for Excel, .oxt for Calc.")],
) -> None:
    """Build an add-in that points at this Python, and do not install it."""
    from pot_addin.calc.build import build_oxt
    from pot_addin.excel.build import build_xlam

    from pot_engine.workbook.write.atomic import replace_file

    suffix, data = (".xlam", build_xlam()) if spreadsheet is Spreadsheet.EXCEL else (".oxt", build_oxt())
    # The name also keeps a slip from replacing a workbook.
    if out.suffix.lower() != suffix:
        raise PotError(
            f"The name of the add-in for {spreadsheet.title()} must end in {suffix}, as in pot{suffix}."
        )
    replace_file(out, lambda file: file.writelines([data]), None)
    print(out)


@addin.command()
def install() -> None:
    """Install the add-in for each spreadsheet on this machine. It needs no administrator."""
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


@addin.command()
def remove() -> None:
    """Remove the add-in. Settings, the journal and workbooks stay."""
    from pot_addin.calc import install as calc
    from pot_addin.excel import install as excel

    for step in _for_this_machine(excel.remove, calc.remove) or [lambda: "No add-in is installed."]:
        print(step())


@addin.command()
def relink(
    file: Annotated[Path, typer.Argument(help="An .xlsx or .xlsm workbook.")],
    out: Annotated[
        Path | None, typer.Option(help="Write this new file, and leave the workbook alone.")
    ] = None,
) -> None:
    """Mend POT_ASK formulas that point at another machine's add-in, or that Calc saved."""
    from pot_engine.host.relink import relink as mend

    was_mended, kept = mend(file, out)
    outcome = f"Relinked {out or file}." if was_mended else f"Nothing in {file} needs relinking."
    print(outcome + (f" The original is kept as {kept.name}." if kept else ""))


def _for_this_machine(excel: Callable[[], str], calc: Callable[[], str]) -> list[Callable[[], str]]:
    from pot_addin.calc.install import find_unopkg

    return [excel] * (sys.platform == "win32") + [calc] * bool(find_unopkg())
