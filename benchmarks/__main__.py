"""Measure pot-ask beside its peers, and print the results as Markdown.

Run it from the project's root, on a quiet machine. It exits with 1 if a target is missed.
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks.rows import MEASURES, Bench, Line
from pot_engine.sandbox import ensure_guest
from pot_engine.settings import load_settings

HERE = Path(__file__).absolute().parent
# Programs of their own, whose reports follow the table.
SCRIPTS = ("folders", "calc")


def main() -> None:
    names = [*MEASURES, *SCRIPTS]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(names)} (default: all)")
    chosen = parser.parse_args().rows or names
    if unknown := set(chosen).difference(names):
        parser.error(f"there is no row {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        _use_defaults(scratch)
        ensure_guest(load_settings())
        print(_machine())
        met = _table([name for name in chosen if name in MEASURES], Bench(Path(scratch)))
        met += [_script(name) for name in chosen if name in SCRIPTS]
    sys.exit(not all(met))


def _use_defaults(home: str) -> None:
    """The user's settings could name a model, and the user's journal is no place for these answers."""
    for name in list(os.environ):
        if name.startswith("POT_") and name != "POT_CACHE":
            del os.environ[name]
    os.environ["POT_HOME"] = home
    # An installed package has its bytecode, and so must a checkout.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def _machine() -> str:
    peers = ", ".join(f"{name} {version(name)}" for name in ("pandas", "openpyxl", "python-calamine"))
    return (
        f"{platform.system()} on {platform.machine()}, {psutil.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB; Python {platform.python_version()}, {peers}."
    )


def _table(names: list[str], bench: Bench) -> list[bool]:
    if names:
        print(
            "\n| Row | Work | pot-ask | Beside | Peer | Ratio | Target | Met |\n" + "|---" * 8 + "|",
            flush=True,
        )
    met = []
    for name in names:
        for line in MEASURES[name](bench):
            print(_markdown(name, line), flush=True)
            met.append(line.met)
    return met


def _markdown(name: str, line: Line) -> str:
    digits = {"s": 2, "ms": 1, "MB": 0}[line.unit]
    ours, theirs = (f"{figure:,.{digits}f} {line.unit}" for figure in (line.ours, line.theirs))
    verdict = (f"{line.ours / line.theirs:.2f}", f"≤ {line.most:.3g}", "yes" if line.met else "**no**")
    return f"| {' | '.join((f'`{name}`', line.work, ours, line.peer, theirs, *verdict))} |"


def _script(name: str) -> bool:
    print(f"\n`{name}`:\n\n```text", flush=True)
    done = subprocess.run([sys.executable, str(HERE / f"{name}.py")], check=False)
    print("```", flush=True)
    return done.returncode == 0


if __name__ == "__main__":
    main()
