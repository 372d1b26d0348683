"""The engine's process is replaced by a script of the test's own, which misbehaves on cue."""

import pytest

from pot_engine.audit.checks import Checker, engine
from tests.explain.formula_cases import PNL

READY = "import sys, os, time\nprint('\"ready\"', flush=True)\nsys.stdin.readline()\n"
GRAPH = "result = 1 + 2"


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    def install(source):
        (tmp_path / "child.py").write_text(source)
        monkeypatch.setattr(engine, "CHILD", tmp_path / "child.py")

    return install


def test_an_engine_that_cannot_start_is_tried_once(stand_in, tmp_path):
    starts = tmp_path / "starts"
    stand_in(f"import os\nwith open({str(starts)!r}, 'a') as log:\n    log.write('x')\nos._exit(134)")
    with Checker() as checker:
        checks = [checker.arithmetic(PNL.run(GRAPH), []) for _ in range(3)]
    assert {(check.outcome, check.detail) for check in checks} == {
        ("not run", "V8 does not start on this computer.")
    }
    assert starts.read_text() == "x"


@pytest.mark.parametrize(
    ("fault", "detail"),
    [("os._exit(134)", "stopped before it finished"), ("time.sleep(600)", "did not finish in 2 seconds")],
)
def test_a_crash_or_hang_is_not_run_and_the_next_check_works(stand_in, monkeypatch, fault, detail):
    real = engine.CHILD
    stand_in(READY + fault)
    with Checker(seconds=2) as checker:
        check = checker.formula(PNL.answer(GRAPH), {})
        assert check.outcome == "not run"
        assert detail in check.detail
        monkeypatch.setattr(engine, "CHILD", real)
        assert checker.formula(PNL.answer(GRAPH), {}).outcome == "passed"
