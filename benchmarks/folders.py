"""How `pot run` scales: its throughput with one job and with two, and its memory as files are added.

    python benchmarks/folders.py [--files 200]

It exits with 1 unless two jobs give 1.6 times the throughput of one, and the memory that all the
files take is within 10% of what a quarter of them take. Memory is the peak of all its processes.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import xlsxwriter

ITEMS = ("Revenue", "Cost of sales", "Salaries", "Rent", "Net income")
ASKED = (
    "{} in 2024",
    "change in {} from 2023 to 2024",
    "% change in {} from 2022 to 2024",
    "average {} from 2022 to 2024",
)
QUESTIONS = [question.format(item) for item in ITEMS for question in ASKED]


def make_workbooks(folder: Path, count: int) -> None:
    folder.mkdir()
    chance = random.Random(0)
    for number in range(count):
        with xlsxwriter.Workbook(folder / f"entity{number:04}.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["(USD in thousands)"])
            sheet.write_row(1, 1, ["2022", "2023", "2024"])
            for row, item in enumerate(ITEMS, 2):
                sheet.write_row(row, 0, [item, *(chance.randint(1_000, 90_000) for _ in range(3))])
            for row, question in enumerate(QUESTIONS):
                sheet.write_formula(row, 5, f'=POT_ASK($A$1:$D$7,"{question}")')


def measure(folder: Path, jobs: int) -> tuple[float, float]:
    """The seconds and peak megabytes of one run, which must answer every question."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [
            sys.executable,
            "-m",
            "pot_engine",
            "run",
            str(folder),
            "--out",
            scratch,
            "--jobs",
            str(jobs),
        ]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, env={**os.environ, "POT_HOME": scratch}, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
                )
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25)
        if process.returncode:
            sys.exit(f"pot run exited with {process.returncode}, so not every question was answered.")
        return time.perf_counter() - start, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--files", type=int, default=200)
    count = parser.parse_args().files
    few = max(count // 4, 1)
    with tempfile.TemporaryDirectory() as scratch:
        for files in {1, few, count}:
            make_workbooks(Path(scratch, str(files)), files)
        measure(Path(scratch, "1"), 1)  # Builds the sandbox, if that is still to do.
        runs = [(few, 1), (count, 1), (count, 2)]
        results = [measure(Path(scratch, str(files)), jobs) for files, jobs in runs]
    print("files  jobs  seconds  answers/s  peak MB")
    for (files, jobs), (seconds, megabytes) in zip(runs, results, strict=True):
        print(
            f"{files:5}  {jobs:4}  {seconds:7.1f}  {files * len(QUESTIONS) / seconds:9.0f}  {megabytes:7.0f}"
        )
    speed_up, growth = results[1][0] / results[2][0], results[1][1] / results[0][1]
    print(f"Two jobs: {speed_up:.2f} times as fast. {count} files: {growth:.2f} times the memory of {few}.")
    sys.exit(speed_up < 1.6 or growth > 1.1)


if __name__ == "__main__":
    main()
