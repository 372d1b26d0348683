import re

import pytest

from pot_engine.planner.builtin import BuiltinPlanner
from pot_engine.planner.builtin.lexicon import kept, vocabulary
from tests.planner.builtin.cases import answer, tables_of

TABLES = tables_of([[None, "2024"], ["Turnover", 200], ["Gross profit", 50]])


def margin(folder):
    return answer("GM % FY24", TABLES, BuiltinPlanner(cache=folder))


@pytest.fixture
def reads(monkeypatch):
    paths, read = [], vocabulary._read
    monkeypatch.setattr(vocabulary, "_read", lambda path: paths.append(path) or read(path))
    return paths


def test_a_kept_vocabulary_answers_without_its_files(tmp_path, reads):
    assert margin(tmp_path) == 0.25 and reads
    reads.clear()
    assert margin(tmp_path) == 0.25 and not reads


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data.replace(b"gross", b"grass")])
def test_a_damaged_one_is_made_again(tmp_path, reads, damage):
    margin(tmp_path)
    [file] = tmp_path.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    reads.clear()
    assert margin(tmp_path) == 0.25 and reads


def test_another_releases_is_not_used(tmp_path, reads, monkeypatch):
    margin(tmp_path)
    monkeypatch.setattr(kept, "_checksum_of_sources", lambda: 1)
    reads.clear()
    assert margin(tmp_path) == 0.25 and reads


def test_a_folder_that_is_gone_costs_only_time(tmp_path):
    assert margin(tmp_path / "gone") == 0.25


def test_the_checksum_covers_all_that_the_lexicon_imports():
    package = kept._LEXICON.parents[2]
    sources = [*kept._LEXICON.glob("*.py"), *(package / name for name in kept._TOKEN_SOURCES)]
    text = "".join(path.read_text("utf-8") for path in sources)
    imported = {
        package / f"{name.replace('.', '/')}.py" for name in re.findall(r"from pot_engine\.(\S+)", text)
    }
    assert imported - set(sources) == {package / "errors.py"}
