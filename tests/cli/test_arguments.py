import json
import subprocess
import sys

import pytest

from pot_engine.cli.main import COMMANDS
from tests.audit.books import command


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_listed_and_has_help(name):
    assert f" {name} " in command("--help").stdout
    done = command(name, "--help")
    assert done.exit_code == 0 and f" {name} " in done.stdout.split("Usage:")[1].splitlines()[0]


@pytest.mark.parametrize(
    "line", ["asks", "ask --jso 1+1", "ask --votes two 1+1", "batch", "addin build word --out a.xlam"]
)
def test_a_bad_call_points_to_the_help(line):
    done = command(*line.split())
    assert (done.exit_code, done.stdout) == (2, "") and "--help" in done.stderr


@pytest.mark.parametrize("line", ["FILE --json QUESTION", "--json FILE QUESTION", "--json -- FILE QUESTION"])
def test_flags_may_stand_anywhere(tmp_path, line):
    file = tmp_path / "costs.csv"
    file.write_text("Item,Cost\nRope,4\nTar,7\n")
    words = {"FILE": file, "QUESTION": "total cost"}
    done = command("ask", *(words.get(word, word) for word in line.split()))
    assert (done.exit_code, json.loads(done.stdout)["value"]) == (0, "11")


def test_a_question_loads_no_library_that_it_does_not_use():
    line = [sys.executable, "-X", "importtime", "-m", "pot_engine", "ask", "what is 2 + 3", "--json"]
    log = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    loaded = {entry.rpartition("|")[2].strip() for entry in log.splitlines()}
    assert "decimal" in loaded
    assert loaded.isdisjoint({"jinja2", "openai", "openpyxl", "pandas", "rich", "wasmtime"})
