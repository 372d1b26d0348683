import errno
import os
import random
import stat
import subprocess
import sys
from contextlib import suppress

import pytest

from pot_engine.errors import PotError
from pot_engine.workbook import columns, package, worksheet, xlsx
from pot_engine.workbook.book import open_book, reading
from pot_engine.workbook.calculate import dependents
from pot_engine.workbook.edit import Edit
from pot_engine.workbook.grid import CellWrite, Style
from tests.workbook.builders import SHEET, book_of, cells, raw_xlsx, unzipped, zipped

GOOD = raw_xlsx(
    '<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" s="1"><v>45000</v></c></row>'
    '<row r="2" hidden="1"><c r="A2" s="2"><f t="shared" si="0" ref="A2:A3">B1*2</f><v>1</v></c></row>',
    strings="<si><t>Sales</t></si>",
    head='<dimension ref="A1:B2"/><cols><col min="1" max="2" width="9"/></cols>',
    tail='<mergeCells><mergeCell ref="A5:B5"/></mergeCells>',
    after_sheets='<definedNames><definedName name="Block">Data!$A$1</definedName></definedNames>',
)
COMPOUND = bytes.fromhex("d0cf11e0a1b11ae1")
BAD_FILES = {
    "it is empty": b"",
    "cut off or damaged": GOOD[:-40],
    "password": COMPOUND + "EncryptedPackage".encode("utf-16-le"),
    "no Excel workbook": COMPOUND + bytes(600),
    "a PDF": b"%PDF-1.7",
    "web page": b"<html><table>",
    "rename it to .csv": b"a,b\n1,2",
    "zip archive": zipped({"a.txt": "a"}),
    "no workbook": raw_xlsx(parts={"xl/workbook.xml": "<document/>"}),
    "is missing": raw_xlsx(parts={SHEET: None}),
    "damaged": raw_xlsx("<row><c><v>twelve</v></c></row>"),
    "beyond the edge": raw_xlsx('<row r="9999999"><c><v>1</v></c></row>'),
    "document type": raw_xlsx(parts={SHEET: '<!DOCTYPE a [<!ENTITY b "c">]><worksheet>&b;</worksheet>'}),
    "nested over": raw_xlsx("<a>" * 100 + "</a>" * 100),
    "32,767 characters": raw_xlsx(strings=f"<si><t>{'x' * 40_000}</t></si>"),
    "one piece of text": raw_xlsx(f"<row><c><v>{'1' * 5_000_000}</v></c></row>"),
    "edge of its sheet": raw_xlsx(f"<row>{'<c/>' * 17_000}</row>"),
    "over and over": raw_xlsx(head=f"""<cols>{'<col hidden="1" min="1" max="16384"/>' * 70}</cols>"""),
    "100 times its size": raw_xlsx("<row/>" * 6_000_000),
    "array formulas fill": raw_xlsx('<row><c><f t="array" ref="A1:XFD1048576">1</f></c></row>'),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_gives_one_line_with_its_cause(cause):
    with pytest.raises(PotError, match=rf"^Cannot read book\.xlsx: .*{cause}.*\Z"):
        book_of(BAD_FILES[cause]).grid()


@pytest.mark.parametrize(("module", "limit"), [(package, "MAX_UNPACKED_BYTES"), (columns, "MAX_CELLS")])
def test_limits(module, limit, monkeypatch):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(PotError, match="too large"):
        book_of(GOOD).grid()


@pytest.mark.parametrize(
    ("limit", "rows", "tail", "cause"),
    [
        ("MAX_ROW", '<row r="1"/>' * 60, "", "over 50 rows"),
        ("MAX_ELEMENTS", f"<row>{'<a/>' * 60}</row>", "", "a row has over 50 elements"),
        ("MAX_ELEMENTS", "", '<mergeCell ref="A1:B1"/>' * 60, "over 50 merges"),
    ],
)
def test_limits_on_what_is_no_cell(limit, rows, tail, cause, monkeypatch):
    monkeypatch.setattr(worksheet, limit, 50)
    with pytest.raises(PotError, match=cause):
        book_of(raw_xlsx(rows, tail=tail)).grid()


def test_a_vast_sheet_is_counted_before_any_of_it_is_parsed(monkeypatch):
    monkeypatch.setattr(xlsx, "COUNTED_FIRST_FROM_BYTES", 0)
    monkeypatch.setattr(xlsx, "MAX_CELLS", 2)
    with pytest.raises(PotError, match="over 2 cells"):
        book_of(raw_xlsx("<not XML" + '<c r="A1"/>' * 3)).grid()


def test_paths_that_are_no_file(tmp_path):
    with pytest.raises(PotError, match="There is no file"):
        open_book(tmp_path / "absent.xlsx")
    with pytest.raises(PotError, match="is a folder"):
        open_book(tmp_path)


def test_a_workbook_is_known_by_its_bytes():
    assert book_of(GOOD, "export.csv").grid().value(1, 1) == "Sales"


def mutated(data, chance):
    start = chance.randrange(len(data))
    inserts = [
        b"",
        b"-1",
        b"99999999",
        b'"',
        b"<",
        b"/",
        b"&",
        b"\xff",
        b"1e999",
        b"\n",
        b",",
        data[start // 2 : start],
    ]
    return data[:start] + chance.choice(inserts) + data[start + chance.choice([0, 1, 1, 2, 9]) :]


def test_damaged_files_are_read_or_refused_but_never_crash():
    chance, parts, survived = random.Random(1), unzipped(GOOD), 0
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", "600"))):
        name = chance.choice([*parts, SHEET, SHEET, "xl/styles.xml"])
        with suppress(PotError):
            book_of(mutated(b'Item;"Amount"\r\nRent;1,5\r\n', chance), "a.csv").grid()
        for data in (zipped(parts | {name: mutated(parts[name], chance)}), mutated(GOOD, chance)):
            with suppress(PotError):
                book = book_of(data)
                with reading(book.path):
                    dependents(book.catalog, [(book.locate("Block")[0], 1, 2)])
                edit = Edit(book)
                edit.write(book.sheets[0], [CellWrite(2, 4, "x", Style("0.0", bold=True))], fill="DDEBF7")
                edit.widen(book.sheets[0], {4: 20})
                edit.set_name("Mine", "$D$2")
                edit.add_sheet("New")
                assert book_of(edit.to_bytes()).xlsx.grid(book.sheets[0]).value(2, 4) == "x"
                survived += 1
    assert survived > 50


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "clôture 2024.xlsx"
    path.write_bytes(GOOD)
    return path


def edited(file):
    edit = Edit(open_book(file))
    edit.write("Data", [CellWrite(9, 1, "new")])
    return edit


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions and links")
def test_saving_keeps_permissions_and_follows_a_link(file):
    file.chmod(0o640)
    link = file.with_name("link.xlsx")
    link.symlink_to(file)
    edited(link).save(link)
    assert link.is_symlink()
    assert (cells(open_book(file).grid())["A9"], stat.S_IMODE(file.stat().st_mode)) == ("new", 0o640)


def test_someone_elses_change_is_not_overwritten(file):
    edit = edited(file)
    file.write_bytes(theirs := raw_xlsx())
    with pytest.raises(PotError, match="changed by someone else"):
        edit.save(file)
    assert file.read_bytes() == theirs


@pytest.mark.parametrize("marker", ["~${}", ".~lock.{}#"])
def test_an_open_workbook_is_not_replaced(file, marker):
    file.with_name(marker.format(file.name)).touch()
    with pytest.raises(PotError, match="is open in"):
        edited(file).save(file)
    assert file.read_bytes() == GOOD


@pytest.mark.parametrize(
    ("name", "message"), [("no/out.xlsx", "does not exist"), ("out.csv", r"named with \.xlsx")]
)
def test_bad_targets(file, name, message):
    with pytest.raises(PotError, match=message):
        edited(file).save(file.parent / name)


def test_a_read_only_file_is_not_replaced(file):
    file.chmod(0o444)
    with pytest.raises(PotError, match="read-only"):
        edited(file).save(file)


@pytest.mark.parametrize(
    ("call", "code", "message"),
    [
        ("fsync", errno.ENOSPC, "disk is full"),
        ("open", errno.EACCES, "read-only"),
        ("replace", errno.EACCES, "open"),
    ],
)
def test_a_failing_disk_leaves_the_old_file_and_no_litter(file, monkeypatch, call, code, message):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    edit = edited(file)
    with monkeypatch.context() as patch, pytest.raises(PotError, match=message):
        patch.setattr(os, call, fail)
        edit.save(file)
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], GOOD)


def save_in_a_process(file, preparation):
    script = f"""
import os, sys
from pot_engine.workbook.edit import CellWrite, Edit
from pot_engine.workbook.book import open_book
edit = Edit(open_book(sys.argv[1]))
edit.write("Data", [CellWrite(9, 1, "new")])
{preparation}
edit.save(sys.argv[1])
"""
    return subprocess.run([sys.executable, "-B", "-c", script, file], capture_output=True, check=False)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_running_out_of_space_half_way(file):
    done = save_in_a_process(file, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900))")
    assert b"the disk is full" in done.stderr.splitlines()[-1]
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], GOOD)


DIE_AT_A_CALL = """
calls = 0
def watch(frame, event, function):
    global calls
    if event == "c_return" and function.__name__ == "{name}" and type(function.__self__) not in (str, bytes):
        calls += 1
        if calls == {count}:
            os._exit(9)
sys.setprofile(watch)
"""


@pytest.mark.parametrize(
    ("name", "count"),
    [("write", 1), ("write", 12), ("write", 30), ("fsync", 1), ("chmod", 1), ("replace", 1)],
)
def test_sudden_death_leaves_the_file_wholly_old_or_wholly_new(file, name, count):
    new = edited(file).to_bytes()
    assert save_in_a_process(file, DIE_AT_A_CALL.format(name=name, count=count)).returncode == 9
    assert file.read_bytes() == (new if name == "replace" else GOOD)
