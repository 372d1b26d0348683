"""The examples in the README and the manual run, and its links lead somewhere."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from pot_engine.planner.builtin import BuiltinPlanner
from pot_engine.planner.model.prompts import Prompts
from pot_engine.settings import Settings
from pot_engine.settings.load import read_file
from tests.support import EXAMPLES, pot

ROOT = EXAMPLES.parent
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
# These change the machine or need an endpoint. Their own tests run them.
TESTED_ELSEWHERE = ("addin", "doctor", "eval")


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", PAGES[page].read_text("utf-8"), re.M | re.S)
    return [text for language, text in found if language in languages]


def commands(page):
    lines = [line for block in blocks(page, "", "console") for line in block.splitlines()]
    calls = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("pot ")]
    return [call for call in calls if call[0] not in TESTED_ELSEWHERE]


@pytest.fixture
def folder(tmp_path):
    """The files that the examples name."""
    shutil.copytree(EXAMPLES, tmp_path / "workbooks")
    shutil.copy(EXAMPLES / "income_statement.xlsx", tmp_path / "pnl.xlsx")
    shutil.copy(EXAMPLES / "ledger.xlsx", tmp_path / "sales.xlsx")
    (tmp_path / "close").mkdir()
    shutil.copy(EXAMPLES / "ask_demo.xlsx", tmp_path / "close")
    return tmp_path


def test_the_readme_shows_what_its_first_command_prints(folder):
    call = shlex.split(blocks("README.md", "sh")[0].partition(".venv/bin/pot ")[2])
    printed = [line.rstrip() for line in pot(*call, cwd=folder).stdout.splitlines()]
    shown = blocks("README.md", "text")[0].splitlines()
    assert printed[: len(shown)] == shown


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_commands(page, folder):
    for call in commands(page):
        offline = ["--dry-run", "--base-url", "http://127.0.0.1:9/v1"] if "--model" in call else []
        done = pot(*call, *offline, cwd=folder)
        assert done.returncode == 0, (call, done.stdout, done.stderr)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python(page, folder):
    for block in blocks(page, "python"):
        (folder / "example.py").write_text(block, "utf-8")
        if "import pot_engine" in block:
            done = subprocess.run([sys.executable, "example.py"], cwd=folder, capture_output=True, text=True)
        else:
            done = pot("ask", "pnl.xlsx", "--program", "example.py", cwd=folder)
        assert done.returncode == 0, (block, done.stdout, done.stderr)


def test_jobs_and_cases(folder):
    (folder / "jobs.jsonl").write_text(blocks("scripting.md", "jsonl")[0], "utf-8")
    answers = map(json.loads, pot("batch", "jobs.jsonl", cwd=folder).stdout.splitlines())
    assert [answer["display"] for answer in answers] == ["13.67%", "$18.5 thousand", "2.68"]


def test_files_of_settings_vocabulary_and_exemplars(folder):
    def saved(page):
        path = folder / f"{page}.toml"
        path.write_text(blocks(page, "toml")[0], "utf-8")
        return path

    assert read_file(saved("settings.md"))["votes"] == 3
    assert BuiltinPlanner([saved("questions.md")]).plan("kindly work out 2 + 3", ()).program
    assert "burn in March" in str(Prompts(Settings(exemplars=saved("models.md"))).program("question"))


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    broken = []
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text("utf-8")):
        path = PAGES[page].parent / target if target else PAGES[page]
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M) if anchor and path.exists() else []
        anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
        if not path.exists() or (anchor and anchor not in anchors):
            broken.append(f"{target}#{anchor}")
    assert broken == []
