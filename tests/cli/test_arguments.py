import json
import subprocess
import sys

import pytest

from pot_engine.cli.folders import expanded
from pot_engine.cli.main import COMMANDS, app


def call(capsys, *arguments):
    with pytest.raises(SystemExit) as ending:
        app(list(map(str, arguments)))
    return ending.value.code, *capsys.readouterr()


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_listed_and_has_help(capsys, name):
    assert f"    {name}" in call(capsys, "--help")[1]
    code, output, _ = call(capsys, name, "--help")
    assert code == 0 and output.startswith(f"usage: pot {name}")


@pytest.mark.parametrize(
    "line",
    ["asks", "ask --jso 1+1", "ask --votes two 1+1", "batch", "addin", "addin build word --out a.xlam"],
)
def test_a_bad_call_gets_one_line(capsys, line):
    code, output, complaint = call(capsys, *line.split())
    assert (code, output, complaint.count("\n")) == (2, "", 1)
    assert complaint.startswith("pot: ") and "--help" in complaint


@pytest.mark.parametrize("line", ["FILE --json QUESTION", "--json FILE QUESTION", "--json -- FILE QUESTION"])
def test_flags_may_stand_anywhere(capsys, tmp_path, line):
    file = tmp_path / "costs.csv"
    file.write_text("Item,Cost\nRope,4\nTar,7\n")
    words = {"FILE": file, "QUESTION": "total cost"}
    code, output, _ = call(capsys, "ask", *(words.get(word, word) for word in line.split()))
    assert (code, json.loads(output)["value"]) == (0, "11")


def test_a_pattern_is_expanded_and_brackets_are_only_letters(tmp_path):
    for name in ("a [1].xlsx", "a 1.xlsx", "b.csv"):
        (tmp_path / name).touch()
    assert [path.name for path in expanded(tmp_path / "*.xlsx")] == ["a 1.xlsx", "a [1].xlsx"]
    for name in ("a [1].xlsx", "*.ods"):
        assert expanded(tmp_path / name) == [tmp_path / name]


def test_a_question_loads_no_library_that_it_does_not_use():
    line = [sys.executable, "-X", "importtime", "-m", "pot_engine", "ask", "what is 2 + 3", "--json"]
    log = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    loaded = {entry.rpartition("|")[2].strip() for entry in log.splitlines()}
    assert "decimal" in loaded
    assert loaded.isdisjoint({"jinja2", "openai", "openpyxl", "pandas", "pydantic", "rich", "wasmtime"})
