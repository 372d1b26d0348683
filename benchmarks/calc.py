"""Recalculate 500 remembered questions in a real LibreOffice Calc, beside starting 500 bare Pythons.

python benchmarks/calc.py [QUESTIONS [ROUNDS]]

It needs what the Calc tests need. A scripted endpoint on loopback plans each question once, and must
get no request after that. It exits with 1 if a plain recalculation is the slower.
"""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from itertools import count
from pathlib import Path

ROOT = Path(__file__).absolute().parent.parent
sys.path[0] = str(ROOT)

from pot_engine.settings import save_settings  # noqa: E402
from tests.addin.office import Office  # noqa: E402
from tests.model_server import ModelServer  # noqa: E402

PLAIN = "Recalculate all, cells unchanged"
BARE = "Start as many bare Pythons"


def plan(handler) -> str:
    share = re.findall(r"what is (\d+)% of", handler.body["messages"][-1]["content"])[-1]
    return f'result = table.cell("Total revenue", "2024") * {share} / 100'


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(calc: Office, server: ModelServer, size: int, rounds: int) -> dict[str, list[float]]:
    numbers, values, sales = range(1, size + 1), f"G1:G{size}", count(320_000)
    save_settings(calc.home, model="scripted", base_url=server.url, sanity=False)
    calc.open(shutil.copy(ROOT / "workbooks" / "income_statement.xlsx", calc.folder))
    calc.put(f"F1:F{size}", [[f"what is {number}% of total revenue in 2024"] for number in numbers])
    calc.set_formulas({f"G{number}:J{number}": f"=POT_ASK($A$1:$D$33;F{number})" for number in numbers})
    while any("Planning" in text for [text] in calc.values(f"H1:H{size}")):
        time.sleep(0.5)
        calc.calculate()
    requests = len(server.requests)

    def check() -> None:
        [[revenue]] = calc.values("D10")
        for number, [value] in zip(numbers, calc.values(values), strict=True):
            if isinstance(value, str) or abs(value - revenue * number / 100) > 1e-6:
                sys.exit(f"G{number} is wrong: {calc.values(f'G{number}:H{number}')}")

    bare = [sys.executable, "-I", "-S", "-c", "import decimal"]
    works = {
        PLAIN: lambda: (calc.calculate(), check()),
        "Edit an input, so that every program runs": lambda: (calc.put("D7", [[next(sales)]]), check()),
        BARE: lambda: [subprocess.run(bare, check=True) for _ in numbers],
    }
    seconds = [[timed(work) for work in works.values()] for _ in range(rounds)]
    if len(server.requests) != requests:
        sys.exit("A remembered question was sent to the model again.")
    return dict(zip(works, map(list, zip(*seconds, strict=True)), strict=True))


def main(size: int = 500, rounds: int = 3) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(ModelServer()) as server,
        Office(Path(folder)) as calc,
    ):
        server.says(plan)
        seconds = measure(calc, server, size, rounds)
    medians = {name: statistics.median(each) for name, each in seconds.items()}
    print(f"{size} questions, median of {rounds} rounds (fastest to slowest)")
    for name, each in seconds.items():
        spread = f"({min(each):.2f} to {max(each):.2f})"
        print(f"{name:<44}{medians[name]:6.2f} s  {spread}  ratio {medians[name] / medians[BARE]:.2f}")
    sys.exit(medians[PLAIN] >= medians[BARE])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
