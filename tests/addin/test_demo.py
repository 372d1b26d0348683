"""The demo workbook and the Calc benchmark still work."""

import subprocess
import sys

import openpyxl
import pytest

from tests.support import EXAMPLES


def test_the_script_makes_the_demo_and_its_answers_are_right(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "make_demo.py", tmp_path], check=True)
    expected = [
        10_295 / 25_110,
        25_110 / 21_365 - 1,
        (25_110 / 18_420) ** 0.5 - 1,
        2_035 / 25_110,
        947,
        8_048 / 3,
    ]
    for folder in (tmp_path, EXAMPLES):
        sheet = openpyxl.load_workbook(folder / "ask_demo.xlsx", data_only=True).active
        assert [cell.value for [cell] in sheet["G6:G11"]] == pytest.approx(expected)


def test_the_benchmark_runs(need):
    need("soffice")
    need("Xvfb")
    script = EXAMPLES.parent / "benchmarks" / "calc.py"
    done = subprocess.run([sys.executable, script, "3", "1"], capture_output=True, text=True, timeout=600)
    assert done.stdout.count(" ratio ") == 3, done.stderr
