import pytest

from pot_engine.audit.checks import Checker


@pytest.fixture(scope="session")
def checker():
    with Checker() as checker:
        yield checker
