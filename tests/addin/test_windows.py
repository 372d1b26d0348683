"""Excel's path, on Windows CPython under Wine: our VBA (interpreted), xlwings' real DLL and COM server,
the real sandbox, and back. `.ci/setup/wine.sh` makes the rig that $WINE_RIG names.
"""

import json
import os
import re
import subprocess
import threading
from datetime import date
from pathlib import Path, PureWindowsPath

import pytest
import xlsxwriter

from pot_engine.sandbox.waiting import wait_for
from pot_engine.settings import save_settings
from tests.addin.interpreted import ERROR_STATUS, Excel
from tests.addin.workbooks import plant_traps, statement
from tests.model_fixtures import QUESTION

pytestmark = pytest.mark.xdist_group("wine")

ROOT = Path(__file__).parents[2]
PATIENCE = 600
NOT_AVAILABLE = ERROR_STATUS + 2042
CORE_TESTS = (
    "tests/runtime",
    "tests/sandbox/test_gate.py",
    "tests/sandbox/test_guest.py",
    "tests/sandbox/test_runs.py",
    "tests/explain/test_answer.py",
    "tests/explain/test_block.py",
    "tests/explain/test_trace.py",
    "tests/workbook/test_reference.py",
    "tests/workbook/test_xlsx.py",
    "tests/host/test_function.py",
)


def on_windows(path):
    return f"Z:{path}".replace("/", "\\")


class Windows:
    """The rig's Python, with a home of its own. It runs in a folder full of traps, as Excel might."""

    def __init__(self, rig, folder):
        self.prefix, self.home, self.received = rig / "prefix", folder / "home", folder / "received"
        self.python = ["wine", str(rig / "venv/Scripts/python.exe"), "-P"]
        dropped = ("POT_", "OPENAI_", "PYTEST_", "DISPLAY")
        self.environment = {
            name: text for name, text in os.environ.items() if not name.startswith(dropped)
        } | {
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            # A crash must end its process, not wait in a debugger.
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe=",
            "POT_HOME": on_windows(self.home),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
            "PYTHONUTF8": "1",
        }
        plant_traps(self.received)

    def start(self, *arguments, cwd=None):
        pipe = subprocess.PIPE
        streams = {"stdin": pipe, "stdout": pipe, "stderr": subprocess.STDOUT, "errors": "replace"}
        return subprocess.Popen(
            [*self.python, *arguments], env=self.environment, cwd=cwd or self.received, **streams
        )

    def run(self, *arguments, cwd=None):
        process = self.start(*arguments, cwd=cwd)
        output, _ = process.communicate(timeout=PATIENCE)
        return process.returncode, output

    def local_path(self, path):
        windows = PureWindowsPath(path)
        return self.prefix.joinpath("dosdevices", windows.drive.lower(), *windows.parts[1:])

    def quietly(self, *command):
        nowhere = subprocess.DEVNULL
        subprocess.run(
            command, env=self.environment, stdin=nowhere, stdout=nowhere, stderr=nowhere, timeout=PATIENCE
        )


class Server:
    def __init__(self, windows):
        self.process = windows.start(on_windows(Path(__file__).with_name("windows_caller.py")))

    def exchange(self, message):
        print(json.dumps(message), file=self.process.stdin, flush=True)
        other = []
        while not (line := wait_for(self.process.stdout.readline, PATIENCE)).startswith("order "):
            assert line, "".join(other)
            other.append(line)
        return json.loads(line.removeprefix("order "))


@pytest.fixture(scope="module")
def windows(need, tmp_path_factory):
    need("wine")
    rig = Path(os.environ.get("WINE_RIG", "the rig that .ci/setup/wine.sh makes"))
    need(rig / "venv/Scripts/python.exe")
    windows = Windows(rig, tmp_path_factory.mktemp("windows"))
    try:
        # Wine's services start first and stay, so that none of them holds a test's pipes open.
        windows.quietly("wineserver", "--persistent")
        windows.quietly("wine", "wineboot")
        yield windows
    finally:
        windows.quietly("wineserver", "--kill")  # Only this prefix's.
        windows.quietly("wineserver", "--wait")


@pytest.fixture(scope="module")
def xlam(windows):
    code, output = windows.run("-m", "pot_engine", "addin", "install")
    assert code == 0, output
    return windows.local_path(re.search(r"installed as (.*XLSTART.pot\.xlam)", output)[1])


@pytest.fixture(scope="module")
def com_server(windows, xlam):
    server = Server(windows)
    yield server
    server.process.kill()
    server.process.wait()


@pytest.fixture
def excel_with(windows, xlam, com_server):
    def open_workbook(path):
        excel = Excel(xlam, com_server, path)
        excel.local_path = windows.local_path
        return excel

    return open_workbook


@pytest.fixture
def excel(excel_with, tmp_path):
    return excel_with(statement(tmp_path / "pnl.xlsx"))


def test_full_precision_currency_dates_errors_and_blanks(excel):
    assert excel.pot_ask("A3:C6", "sales in 2024", "value") == 1000.123456789
    assert excel.pot_ask("Ledger!B3:E6", "total amount for freight in April 2025")[0][:2] == (
        150.25,
        "EUR 150.25",
    )
    [(value, reason, *_)] = excel.pot_ask("Ledger!B3:E6", "total amount")
    assert value == NOT_AVAILABLE and "E5" in reason and "#DIV/0!" in reason
    excel.range("B5").vba_get("ClearContents")
    [(value, reason, *_)] = excel.pot_ask("A3:C6", "fees in 2023")
    assert value == NOT_AVAILABLE and "B5" in reason


def test_one_cell_one_column_a_date_and_long_text(excel_with, tmp_path):
    name = "Zoë 李 " + "x" * 300
    with xlsxwriter.Workbook(tmp_path / "shapes.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["Amount", 0.1, 0.2, 0.4])
        other = book.add_worksheet("Suppliers")
        other.write_row("A1", ["Supplier", "Date", "Amount"])
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        for row, (supplier, amount) in enumerate([("Acme", 5), (name, 9), ("Bolt", 2)], 1):
            other.write_row(row, 0, [supplier, None, amount])
            other.write(row, 1, date(2025, 3, row), day)
    excel = excel_with(tmp_path / "shapes.xlsx")
    assert excel.pot_ask("A1:A4", "total amount", "value") == 0.7
    assert "holds no table" in excel.pot_ask("A1", "total amount")[0][1]
    assert excel.pot_ask("Suppliers!A1:C4", "latest date", "value") == 45719
    question = "which supplier has the highest amount"
    assert excel.pot_ask("Suppliers!A1:C4", question, "value") == name
    [(value, reason, *_)] = excel.pot_ask("Suppliers!A1:C4", question)
    assert value == NOT_AVAILABLE and 'Use the layout "value"' in reason


def test_a_slow_model_and_an_endless_program_both_time_out(excel, windows, server):
    release = threading.Event()
    server.says(lambda _: release.wait(PATIENCE) and "while True:\n    pass")
    save_settings(windows.home, model="m", base_url=server.url, sanity=False, repairs=0, time_limit=0.3)
    try:
        excel.click("refresh")
        assert excel.pot_ask("A3:C6", QUESTION)[0][1].startswith("Planning")
        release.set()
        for _ in range(10 * PATIENCE):
            if not excel.click("refresh"):
                break
            server.closing.wait(0.1)
        [(value, reason, *_)] = excel.pot_ask("A3:C6", QUESTION)
        assert value == NOT_AVAILABLE and "time limit" in reason
    finally:
        release.set()
        (windows.home / "settings.toml").unlink()
        excel.click("refresh")
    assert excel.pot_ask("A3:C6", "fees in 2024", "value") == 55


def test_recomputation_survives_a_v8_that_cannot_start(windows, excel_with, tmp_path):
    path = statement(tmp_path / "pnl.xlsx")
    where = ("--sheet", "P&L", "--range", "A3:C6", "--write", "E8", "--in-place")
    code, output = windows.run("-m", "pot_engine", "ask", on_windows(path), "sales in 2023", *where)
    assert code == 0, output
    excel = excel_with(path)
    excel.sheet.set_value("B4", 900)
    assert "1 changed" in excel.click("recompute")[0]
    assert excel.sheet.value("E8") == 900
    checks = excel.app.sheet("PoT Audit").value("I5").splitlines()
    assert {"inputs: passed", "arithmetic: not run", "formula: passed"} <= set(checks)
    assert excel.pot_ask("A3:C6", "fees in 2024", "value") == 55


def test_a_received_workbook_and_its_folder_choose_nothing(excel, windows, server):
    (windows.received / "settings.toml").write_text(f'model = "m"\nbase_url = "{server.url}"\n')
    excel.app.evaluate("Worksheets.Add").vba_set("Name", "xlwings.conf")
    excel.app.sheet("xlwings.conf").set_value("A1", "INTERPRETER")
    excel.app.sheet("xlwings.conf").set_value("B1", "evil.exe")
    excel.app.sheet("P&L").sheet.vba_get("Activate")
    excel.click("refresh", "P&L!A1")
    assert excel.pot_ask("P&L!A3:C6", "fees in 2023", "value") == 45
    assert not server.requests and not list(windows.received.glob("sprung"))


def test_doctor_starts_the_com_server_and_finds_defenders_rule(windows, xlam):
    code, output = windows.run("-m", "pot_engine", "doctor")
    assert code == 0 and re.search(r"ok +Excel", output) and re.search(r"ok +COM server", output), output
    key = r"HKLM\SOFTWARE\Policies\Microsoft\Windows Defender\Windows Defender Exploit Guard\ASR\Rules"
    windows.quietly("wine", "reg", "add", key, "/v", "D4F940AB-401B-4EFC-AADC-AD5F3C50688A", "/d", "1", "/f")
    try:
        code, output = windows.run("-m", "pot_engine", "doctor")
    finally:
        windows.quietly("wine", "reg", "delete", key, "/f")
    assert code == 1 and re.search(r"problem +Defender", output), output


def test_the_engines_core_tests_pass(windows, xlam):
    options = ("-q", "-p", "no:cacheprovider", "-k", "not frame")  # The rig has no pandas.
    code, output = windows.run("-m", "pytest", *options, *CORE_TESTS, cwd=ROOT)
    assert code == 0 and re.search(r"\b\d{3,} passed", output), output[-6000:]


def test_remove_undoes_install(windows, xlam):
    data = xlam.read_bytes()
    try:
        assert windows.run("-m", "pot_engine", "addin", "remove")[0] == 0
        assert not xlam.exists()
    finally:
        xlam.write_bytes(data)
