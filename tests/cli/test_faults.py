"""What goes wrong at month end, met through the real command."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from pot_engine.store.journal import Journal
from tests.support import EXAMPLES, pot
from tests.workbook.builders import SHEET, raw_xlsx

STATEMENT = EXAMPLES / "income_statement.xlsx"
TEXT = '<c t="inlineStr"><is><t>{}</t></is></c>'.format
COSTS = (
    f"<row>{TEXT('Item')}{TEXT('Amount')}</row>"
    f"<row>{TEXT('Rent')}<c><v>5</v></c></row><row>{TEXT('Fuel')}<c><v>7</v></c></row>"
)
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or permissions")


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "books" / "coûts 2024.xlsx"
    path.parent.mkdir()
    path.write_bytes(raw_xlsx(COSTS))
    return path


def one_line(done):
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    return done.stderr


@contextmanager
def started(*args):
    command = [sys.executable, "-m", "pot_engine", *map(str, args)]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def journal():
    return Journal(Path(os.environ["POT_HOME"]))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "it is empty"),
        (raw_xlsx(COSTS)[:-40], "cut off"),
        (bytes.fromhex("d0cf11e0a1b11ae1") + "EncryptedPackage".encode("utf-16-le"), "password"),
        (b"%PDF-1.7", "a PDF"),
        (raw_xlsx(parts={SHEET: '<!DOCTYPE a [<!ENTITY b SYSTEM "b.xml">]><a>&b;</a>'}), "document type"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_unreadable_file(file, data, cause):
    file.write_bytes(data)
    assert cause in one_line(pot("ask", file, "amount for Rent"))


@pytest.mark.parametrize(
    ("stray", "flags"), [("XFD1048576", ()), ("XFD1048576", ("--range", "A:XFD")), ("B1048576", ())]
)
def test_a_stray_cell_at_the_sheets_edge(file, stray, flags):
    file.write_bytes(raw_xlsx(f'{COSTS}<row r="1048576"><c r="{stray}"><v>1</v></c></row>'))
    assert json.loads(pot("ask", file, "Rent amount", "--json", *flags).stdout)["value"] == "5"


def test_a_question_past_the_limit(file):
    done = pot("ask", file, "rent " * 1000, "--json")
    assert done.returncode == 3
    assert "longer than 4,000 characters" in json.loads(done.stdout)["reason"]


def test_a_workbook_that_excel_holds_open_is_read_but_not_replaced(file):
    file.with_name(f"~${file.name}").touch()
    before = file.read_bytes()
    assert pot("ask", file, "amount for Rent").returncode == 0
    assert "is open in Excel" in one_line(pot("ask", file, "amount for Rent", "--write", "E1", "--in-place"))
    assert file.read_bytes() == before


@posix_only
def test_a_read_only_folder(file, need):
    # Permissions do not bind root, until it gives up that power.
    as_a_user = [need("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    before = file.read_bytes()
    file.parent.chmod(0o555)
    command = [
        sys.executable,
        "-m",
        "pot_engine",
        "ask",
        file,
        "amount for Rent",
        "--write",
        "E1",
        "--in-place",
    ]
    done = subprocess.run([*as_a_user, *command], capture_output=True, text=True)
    file.parent.chmod(0o755)
    assert "folder is read-only" in one_line(done)
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], before)


@posix_only
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_stopping_a_long_run_leaves_no_traceback_and_no_worker(tmp_path, monkeypatch, how):
    monkeypatch.setenv("POT_TIME_LIMIT", "600")
    jobs = tmp_path / "jobs.jsonl"
    jobs.write_text('{"program": "ans = 1"}\n{"program": "while True: pass"}\n')
    with started("batch", jobs) as process:
        assert json.loads(process.stdout.readline())["value"] == "1"
        (worker,) = process.children()
        busy = worker.cpu_times().user + 0.1
        while worker.cpu_times().user < busy:
            time.sleep(0.02)
        process.send_signal(getattr(signal, how))
        assert "Traceback" not in process.communicate(timeout=60)[1]
        assert how != "SIGINT" or process.returncode == 130
    with suppress(psutil.NoSuchProcess):
        for _ in range(3000):
            if worker.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.02)
        worker.kill()
        pytest.fail("the worker outlived its command")


def test_eight_commands_share_one_home_and_lose_no_record(tmp_path):
    jobs = tmp_path / "jobs.jsonl"
    jobs.write_text("".join(f'{{"program": "ans = {number}"}}\n' for number in range(20)))
    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(lambda _: pot("batch", jobs), range(8)))
    assert [(done.returncode, done.stdout.count('"ok"')) for done in runs] == [(0, 20)] * 8
    with closing(journal()) as kept:
        assert [row.is_intact for row in kept.rows()] == [True] * 160


@pytest.mark.parametrize("start", [0, 4096])
def test_a_damaged_journal_is_set_aside_and_reported(start):
    pot("ask", STATEMENT, "net margin")
    path = journal().path
    damaged = path.read_bytes()[:start].ljust(path.stat().st_size, b"\xff")
    path.write_bytes(damaged)
    done = pot("ask", STATEMENT, "net margin")
    assert (done.returncode, "13.67%" in done.stdout, "is damaged" in done.stderr) == (0, True, True)
    assert damaged in [aside.read_bytes() for aside in path.parent.glob("journal.sqlite.damaged-*")]
    with closing(journal()) as kept:
        assert len(list(kept.rows())) == 1
