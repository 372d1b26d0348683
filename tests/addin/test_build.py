"""What `pot addin build` makes, read back by tools that did not make it."""

import ast
import io
import json
import re
import subprocess
import sys
import warnings
import zipfile
from xml.etree import ElementTree

import pytest
from pot_addin.excel import install
from pot_addin.excel.build import RIBBON_PART, Link, build_xlam, vba_modules, vba_text
from pyopenvba.apps.excel import ExcelApplication

from pot_engine.errors import PotError
from pot_engine.host.service import TITLES
from tests.addin.interpreted import STAND_IN
from tests.support import pot

PUBLIC = re.compile(r"^Public (?:Sub|Function) .*?(?=\r?$)", re.MULTILINE)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    for spreadsheet, name in (("excel", "pot.xlam"), ("calc", "pot.oxt")):
        done = pot("addin", "build", spreadsheet, "--out", folder / name)
        assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def modules(built):
    with warnings.catch_warnings(action="ignore"):  # It calls pyparsing by old names.
        from oletools.olevba import VBA_Parser
    parser = VBA_Parser(str(built / "pot.xlam"))
    found = {name.partition(".")[0]: code for _, _, name, code in parser.extract_macros()}
    parser.close()
    return found


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_olevba_reads_back_our_source_and_nothing_else(modules):
    sources = {name.partition(".")[0]: text for name, text in vba_modules(Link.current()).items()}
    assert set(modules) == {*sources, "Sheet1"}
    for name, source in sources.items():
        assert source in modules[name].replace("\r\n", "\n")


def test_pyvbaanalysis_finds_no_fault_and_would_find_one(built, tmp_path):
    def analyse(path):
        return subprocess.run([sys.executable, "-m", "pyvbaanalysis", path], capture_output=True, text=True)

    clean = analyse(built / "pot.xlam")
    assert clean.returncode == 0 and not re.search(r"\d+:\d+", clean.stdout), clean.stdout
    for name, text in vba_modules(Link.current()).items():
        (tmp_path / name).write_text(text.replace("isTaken =", "isTkaen ="))
    assert "isTkaen" in analyse(tmp_path).stdout


def test_each_button_has_its_callback_and_command(built, modules):
    xlam, oxt = parts(built / "pot.xlam"), parts(built / "pot.oxt")
    assert RIBBON_PART.encode() in xlam["_rels/.rels"]
    buttons = [each.attrib for each in ElementTree.fromstring(xlam[RIBBON_PART]).iterfind(".//{*}button")]
    for button in buttons:
        module, callback = button["onAction"].split(".")
        assert f"Public Sub {callback}(control As IRibbonControl)" in modules[module]
    assert [button["tag"] for button in buttons] == list(TITLES)
    assert re.findall(r"Commands\?(\w+)", oxt["Addons.xcu"].decode()) == list(TITLES)


def test_the_stand_in_has_the_real_classs_members(modules):
    assert PUBLIC.findall(STAND_IN.read_text()) == PUBLIC.findall(modules["PotWindows"])


def test_a_formula_can_call_nothing_but_pot_ask(modules):
    standard = [code for code in modules.values() if "VB_Base" not in code]
    assert [re.findall(r"Function (\w+)\(", code) for code in standard] == [["POT_ASK"]]


def test_no_workbook_has_a_say_in_how_python_starts(modules):
    code = "\n".join(line for line in modules["PotWindows"].splitlines() if not line.startswith("'"))
    assert not re.search(r"(?i)ActiveWorkbook|CurDir|Environ|GetConfig|Sheets|cmd\.exe", code)
    assert '"exchange", Array(message))' in code
    assert vba_text(Link.current().command) in code
    assert Link.current().command.startswith(f'"{sys.executable}" -E -P ')


def test_any_path_becomes_the_same_text_in_vba():
    path = 'C:\\Users\\Zoë "李"\\python.exe'
    assert vba_text(path).isascii()
    assert ExcelApplication().evaluate(vba_text(path)) == path


def test_they_hold_our_code_and_pythons_path_and_no_more(built):
    xlam, oxt = parts(built / "pot.xlam"), parts(built / "pot.oxt")
    assert b"creator" not in xlam["docProps/core.xml"]
    assert not any(b"Users" in part or b".conf" in part for part in xlam.values())
    link = json.loads(oxt.pop("pythonpath/pot_calc/link.json"))
    assert (
        set(link) == {"version", "python", "title_rows", "audit_sheet"} and link["python"] == sys.executable
    )
    assert {name.rpartition(".")[2] for name in oxt} == {"xml", "xcu", "idl", "py"}
    assert not any(sys.prefix.encode() in part for part in oxt.values())
    for name, part in oxt.items():
        if name.endswith(".py"):
            ast.parse(part, feature_version=(3, 8))
        elif not name.endswith(".idl"):
            ElementTree.parse(io.BytesIO(part))


def test_build_does_not_replace_a_workbook(tmp_path):
    (tmp_path / "model.xlsx").write_text("mine")
    done = pot("addin", "build", "excel", "--out", tmp_path / "model.xlsx")
    assert done.returncode == 2 and ".xlam" in done.stderr
    assert (tmp_path / "model.xlsx").read_text() == "mine"


def test_an_add_in_out_of_step_is_diagnosed(tmp_path):
    now, path = Link.current(), tmp_path / "pot.xlam"
    for link, detail in (
        (Link(now.python, now.dll_folder, "0.30.1"), "for xlwings 0.30.1"),
        (Link("C:\\old\\python.exe", now.dll_folder, now.xlwings), "another release or Python"),
        (now, "matches"),
    ):
        path.write_bytes(build_xlam(link))
        found = install.diagnose_file(path, now)
        assert detail in found.detail and (found.state == "ok") == (link == now)


@pytest.mark.parametrize(
    ("python", "cause"),
    [(r"C:\Users\a\OneDrive - Firm\v\python.exe", "OneDrive"), (r"C:\x\WindowsApps\python.exe", "Store")],
)
def test_an_interpreter_that_excel_cannot_rely_on_is_diagnosed(python, cause):
    [found] = install.diagnose_interpreter(python)
    assert cause in found.detail and found.remedy


def test_someone_elses_add_in_of_the_same_name_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("APPDATA", str(tmp_path))
    install.installed_path().parent.mkdir(parents=True)
    install.installed_path().write_text("theirs")
    for action in (install.install, install.remove):
        with pytest.raises(PotError, match="some other add-in"):
            action()
    assert install.installed_path().read_text() == "theirs"
