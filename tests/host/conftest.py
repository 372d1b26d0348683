from contextlib import closing

import pytest

from pot_engine.host import CALC, EXCEL, Service


@pytest.fixture
def excel():
    with closing(Service(EXCEL)) as service:
        yield service


@pytest.fixture
def calc():
    with closing(Service(CALC)) as service:
        yield service
