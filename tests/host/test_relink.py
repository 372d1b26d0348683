import xlsxwriter

from tests.host.linked import parts_of, with_link
from tests.support import pot

LINKS = "xl/externalLinks/_rels/externalLink1.xml.rels"
SHEET = "xl/worksheets/sheet1.xml"


def workbook(path, formula):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_formula("E1", formula, None, 55)
        sheet.write("E2", "org.potask.Functions.potAsk(")
    return path


def test_a_link_to_another_machines_add_in_is_mended_and_the_original_kept(tmp_path):
    path = with_link(workbook(tmp_path / "sent.xlsx", '[1]!POT_ASK(A1:C5,"rent")'))
    original, before = path.read_bytes(), parts_of(path)
    assert pot("addin", "relink", path).returncode == 0
    after = parts_of(path)
    assert 'xlStartup" Target="pot.xlam"' in after[LINKS] and 'Id="rId1"' in after[LINKS]
    assert [name for name in before if before[name] != after[name]] == [LINKS]
    assert (tmp_path / "sent.xlsx.1.bak").read_bytes() == original
    assert "Nothing" in pot("addin", "relink", path).stdout and len(list(tmp_path.iterdir())) == 2


def test_calcs_name_becomes_excels_but_text_and_other_links_stay(tmp_path):
    formula = 'ORG.POTASK.FUNCTIONS.POTASK(A1:C5,"ORG.POTASK.FUNCTIONS.POTASK(")'
    path = with_link(workbook(tmp_path / "calc.xlsx", formula), r"file:///C:\Tools\jackpot.xlam")
    before = parts_of(path)
    assert pot("addin", "relink", path, "--out", tmp_path / "excel.xlsx").returncode == 0
    mended = before[SHEET].replace("<f>ORG.POTASK.FUNCTIONS.POTASK(", "<f>POT_ASK(")
    assert mended != before[SHEET]
    assert parts_of(tmp_path / "excel.xlsx") == {**before, SHEET: mended} and parts_of(path) == before
    again = pot("addin", "relink", path, "--out", tmp_path / "excel.xlsx")
    assert again.returncode == 2 and "exists already" in again.stderr
