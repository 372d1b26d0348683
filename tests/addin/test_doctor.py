"""`pot doctor`, and installing into a LibreOffice profile that is the test's own."""

import re

import pytest

from tests.addin.office import private_environment
from tests.model_server import completion, failure
from tests.support import pot


@pytest.fixture
def run(tmp_path):
    (tmp_path / "shared").mkdir()
    return lambda *arguments, **more: pot(*arguments, env=private_environment(tmp_path) | more)


def states(done):
    return {subject: state for state, subject in re.findall(r"^(ok|note|problem) +(\w+)", done.stdout, re.M)}


def test_install_doctor_and_remove(run, need):
    need("unopkg")
    assert "installed" in run("addin", "install").stdout
    done = run("doctor")
    assert done.returncode == 0
    assert states(done).items() >= {"Sandbox": "ok", "Model": "note", "Calc": "ok"}.items()
    assert "removed" in run("addin", "remove").stdout
    assert states(run("doctor"))["Calc"] == "note"


def test_the_endpoint_is_tried_only_when_a_model_is_named(run, server, monkeypatch):
    replies = [failure(401, "bad key"), completion("ok")]
    monkeypatch.setattr(server, "next_entry", lambda *_: replies.pop(0))
    assert states(run("doctor", POT_BASE_URL=server.url))["Model"] == "note" and len(replies) == 2
    refused = run("doctor", POT_BASE_URL=server.url, POT_MODEL="m")
    assert (refused.returncode, states(refused)["Model"]) == (1, "problem") and "key" in refused.stdout
    assert states(run("doctor", POT_BASE_URL=server.url, POT_MODEL="m"))["Model"] == "ok"


def test_bad_settings_and_an_unusable_cache_come_with_remedies(run, tmp_path):
    assert "votes must be" in run("doctor", POT_VOTES="0").stdout
    (tmp_path / "file").touch()
    done = run("doctor", POT_CACHE=str(tmp_path / "file"))
    assert (done.returncode, states(done)["Sandbox"]) == (1, "problem") and "POT_CACHE" in done.stdout
