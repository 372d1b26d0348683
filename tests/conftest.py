import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

pytest_plugins = ["tests.model_fixtures"]

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees the developer's settings, journal or key. The guest image is shared."""
    for name in list(os.environ):
        if name.startswith(("POT_", "OPENAI_")) and name != "POT_CACHE":
            monkeypatch.delenv(name)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    monkeypatch.setenv("POT_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def shared():
    """The folder of case sets and Excel-saved workbooks, which is not part of the project."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the case sets and Excel-saved workbooks are not in ../shared")
    return folder


@pytest.fixture(scope="session")
def need():
    """Find a program that a test drives. Where REQUIRE_HOSTS is set, a missing one fails."""

    def find(program):
        if path := shutil.which(program):
            return path
        if os.environ.get("REQUIRE_HOSTS"):
            pytest.fail(f"{program} is not installed")
        pytest.skip(f"{program} is not installed")

    return find
