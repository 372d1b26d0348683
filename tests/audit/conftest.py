import pytest

from pot_engine.audit.checks import Checker
from pot_engine.sandbox import Sandbox
from pot_engine.settings import Settings


class _KeptOpen:
    def __init__(self, real):
        self._real = real

    def __getattr__(self, name):
        return getattr(self._real, name)

    def close(self):
        pass


@pytest.fixture(scope="session")
def _running():
    with Sandbox(Settings()) as sandbox, Checker() as checker:
        yield sandbox, checker


@pytest.fixture
def warm(_running, monkeypatch):
    """Calls share one real sandbox and checker, which take longer to start than a test does to run."""
    sandbox, checker = map(_KeptOpen, _running)
    monkeypatch.setattr("pot_engine.solve.engine.Sandbox", lambda *_: sandbox)
    monkeypatch.setattr("pot_engine.audit.auditor.Checker", lambda: checker)
