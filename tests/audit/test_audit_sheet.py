"""What is put on the audit sheet is read back, however long or odd its texts."""

from hypothesis import given, settings
from hypothesis import strategies as st

from pot_engine.api.saving import save, sheets_of
from pot_engine.audit.audit_sheet import NAME, AuditSheet, Entry, append_entries
from pot_engine.audit.record import Record
from pot_engine.workbook.book import open_book
from tests.audit.books import log, make, values

TEXTS = st.lists(
    st.text(max_size=8) | st.sampled_from(["\n" * 25, " " * 900, "…", "_x000D_", "\r\n", "=1", "007"]),
    max_size=5,
).map("".join)


def logged(path, *records):
    book = open_book(make(path))
    sheets = sheets_of(book)
    entries = tuple(Entry(f"cell {number}", "new", each) for number, each in enumerate(records, 1))
    sheets.audit, head = append_entries(AuditSheet(), entries)
    save(book, sheets.changes(), path)
    found = log(path)
    assert (found.damage, found.entries, found.head) == ("", entries, head)


def test_a_program_too_long_for_one_cell_spans_several(tmp_path):
    program = "\n".join(f"step_{number} = '{'x' * 150}'" for number in range(250))
    logged(tmp_path / "book.xlsx", Record(question="long", status="ok", program=program))
    pieces = [text for text in values(tmp_path / "book.xlsx", "J5:J200", NAME) if text]
    assert "".join(pieces) == program and len(program) > 32_767 > max(map(len, pieces))


@settings(max_examples=25)
@given(TEXTS, TEXTS)
def test_any_text_leaves_the_chain_whole(tmp_path_factory, question, program):
    record = Record(question=question, status="ok", program=program)
    logged(tmp_path_factory.getbasetemp() / "odd texts.xlsx", record, record)
