import re
from dataclasses import fields
from pathlib import Path

import keyring
import pytest

from pot_engine.errors import PotError
from pot_engine.settings import Settings, load_settings, save_settings
from pot_engine.settings.keys import read_key, store_key


@pytest.fixture
def file():
    return Settings().home / "settings.toml"


def test_a_flag_beats_a_variable_which_beats_the_file(file, monkeypatch):
    file.write_text('votes = 3\nrepairs = 3\nmodel = "stored"\nexemplars = "own.toml"\n')
    monkeypatch.setenv("POT_VOTES", "5")
    monkeypatch.setenv("POT_REPAIRS", "5")
    monkeypatch.setenv("POT_SANITY", "off")
    settings = load_settings(votes=7, model=None)
    assert (settings.votes, settings.repairs, settings.model, settings.sanity) == (7, 5, "stored", False)
    assert settings.exemplars == file.parent / "own.toml"
    assert load_settings(model="").model == ""


@pytest.mark.parametrize(
    "bad",
    [
        {"votes": 0},
        {"votes": 1.5},
        {"repairs": -1},
        {"share": "none"},
        {"model": 4},
        {"sanity": "no"},
        {"base_url": "localhost:11434"},
        {"base_url": "http://me:secret@localhost/v1"},
    ],
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(PotError, match=next(iter(bad))) as raised:
        Settings(**bad)
    assert "secret" not in str(raised.value)


def test_saving_keeps_the_rest_of_the_file(file):
    file.write_text("# Mine.\nvotes = 3\nrepairs = 1\n")
    save_settings(model='a "b"', votes=None, vocabulary=(file.parent / "words.toml",))
    assert load_settings() == Settings(model='a "b"', repairs=1, vocabulary=(file.parent / "words.toml",))
    assert file.read_text().startswith("# Mine.\n") and "version = 1" in file.read_text()


@pytest.mark.parametrize(
    ("text", "change"),
    [("votes = 3", {"votes": 0}), ("", {"api_key": "k"}), ("[broken", {"votes": 1}), ("version = 2", {})],
)
def test_a_change_that_would_not_load_is_refused(file, text, change):
    file.write_text(text)
    with pytest.raises(PotError):
        save_settings(**change)
    assert file.read_text() == text


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text("utf-8")
    assert set(re.findall(r"(?m)^\| `([a-z_]+)` \|", page)) == {field.name for field in fields(Settings)}


class Ring(dict):
    """Stands in for the OS keyring."""

    def get_password(self, *entry):
        return self.get(entry)

    def set_password(self, service, name, key):
        self[service, name] = key

    def delete_password(self, *entry):
        del self[entry]


def test_the_key_comes_from_the_variable_or_else_the_keyring(monkeypatch):
    ring = Ring()
    for name in ("get_password", "set_password", "delete_password"):
        monkeypatch.setattr(keyring, name, getattr(ring, name))
    store_key(" stored\n")
    assert read_key() == "stored"
    monkeypatch.setenv("OPENAI_API_KEY", "given")
    assert read_key() == "given"
    store_key("")
    assert ring == {}


def test_with_no_keyring_a_key_is_not_silently_lost():
    assert read_key() == ""
    with pytest.raises(PotError, match="Set OPENAI_API_KEY"):
        store_key("key")
