"""CSV and its kin, in whatever separator and encoding they come.

Every cell stays text. Whether `1.234` is a thousand and `01/02` is in February can only be told
from the rest of the column, which is the table stage's work.
"""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain, islice, pairwise, zip_longest
from pathlib import Path

from pot_engine.workbook.columns import ColumnBuilder
from pot_engine.workbook.grid import PLAIN, CellValue
from pot_engine.workbook.limits import MAX_CELLS, MAX_COLUMN, MAX_ROW, MAX_TEXT, UnreadableError, too_large
from pot_engine.workbook.source import Contents, ReadySource

# On a tie the earlier wins: a comma is the likeliest to be part of a number or a label.
_SEPARATORS = "\t;|,"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
_FORCED_TEXT = re.compile(r'="([^"]*)"')
_SPLIT_NUMBER = re.compile(r"\0[^\w\0]*\d{1,3}\0\d{3}(\.\d+)?[^\w\0]*(\0|$)")
_SAMPLE_CHARACTERS = 2**17
_SAMPLE_ROWS = 200
_BATCH_ROWS = 2_000


def read_delimited(data: bytes, path: Path) -> ReadySource:
    text = _decode(data).lstrip("\ufeff").rstrip("\x1a\0\r\n")
    if binary := _BINARY.search(text, 0, _SAMPLE_CHARACTERS):
        line = text.count("\n", 0, binary.start()) + 1
        raise UnreadableError(
            f"it is neither a workbook nor plain text (line {line} holds the character {binary[0]!r}). "
            "Open it in Excel and save as .xlsx."
        )
    if declared := _DECLARED_SEPARATOR.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda each: _fit(text[:_SAMPLE_CHARACTERS], each))
    _require_room(text, separator)
    # Excel names the one sheet after the file.
    sheet = re.sub(r"[\[\]:*?/\\]", "_", path.stem)[:31] or "Sheet1"
    grid = _gather(_aligned(_rows(text, separator), separator)).finish(sheet)
    return ReadySource(Contents((sheet,), sheet), {sheet: grid})


def _require_room(text: str, separator: str) -> None:
    """Without quotes, every line break and separator counts, so too much is known before any is read."""
    if '"' not in text:
        text = text.rstrip(f"{separator}\r\n")
        rows = max(text.count("\n"), text.count("\r")) + 1
        if rows > MAX_ROW or text.count(separator) > min(MAX_CELLS, rows * MAX_COLUMN):
            raise too_large(f"a sheet holds {MAX_ROW:,} rows, {MAX_COLUMN:,} columns and {MAX_CELLS:,} cells")


def _decode(data: bytes) -> str:
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    sample = data[:1000]
    if encoding is None and sample.count(0) > len(sample) // 4:
        encoding = "utf-16-le" if sample[1::2].count(0) > sample[::2].count(0) else "utf-16-be"
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        if encoding:
            raise UnreadableError("it is neither a workbook nor whole text. Export it again.") from None
    # Excel's plain "CSV" is in the system's code page, which the file does not name.
    candidates = [data.decode(name, "replace") for name in ("cp1252", "mac_roman", "cp850")]
    return min(candidates, key=lambda text: _oddness(text[:_SAMPLE_CHARACTERS]))


def _oddness(text: str) -> int:
    """How many characters look like the wrong code page: rare signs, and capitals inside words."""
    rare = r"[^\x00-\x7f\xa0£¥€°§–—‘’“”«»×·®©™±µ²³½ºªß-öø-ÿÀ-ÖØ-ÜšœŠŒ]|[a-z][À-ÜŠŒ]|[A-Za-z][–—“‘·®™š][a-z]"
    return len(re.findall(rare, text))


def _fit(sample: str, separator: str) -> tuple[float, bool]:
    """How well a separator explains the text: how many rows it splits, and splits alike."""
    try:
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator)
        rows = [row for row in islice(reader, _SAMPLE_ROWS) if row]
    except csv.Error:
        return 0, False
    if separator == ",":
        rows = [row for row in rows if not _commas_are_text(",".join(row))]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0, separator == ","
    if separator == "," and _is_one_column_of_numbers(rows):
        return -1, False
    stray_quotes = sum(any(cell.count('"') % 2 or cell.endswith('"') for cell in row) for row in rows)
    # Statements have short title and section rows, so any row that splits counts for something.
    fit = max(widths.values()) + widths.total() - stray_quotes / 2
    prose = separator == "," and all(cell.startswith(" ") for row in rows for cell in row[1:])
    return fit / 2 if prose else fit, True


def _commas_are_text(line: str) -> bool:
    """In `Rent, office;1200,50` another separator is at hand, and no comma needs to be one."""
    return bool(re.search(r"[\t;|]", line)) and "," not in re.sub(r"(?<=\d),(?=\d)|, ", "", line)


def _is_one_column_of_numbers(rows: list[list[str]]) -> bool:
    """A lone header above `1,5` and `1,200.50`: the commas belong to the numbers."""
    return len(rows[0]) == 1 and all(
        re.fullmatch(r"[^\w,]*\d[\d.,]*[^\w,]*", ",".join(row)) for row in rows[1:]
    )


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    data = text.encode() + b"\n"
    padded = f'{separator} "' in text and f'{separator}"' not in text

    def read(strict: bool) -> Iterator[list[str]]:
        stream = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
        return csv.reader(stream, delimiter=separator, skipinitialspace=padded, strict=strict)

    try:
        deque(read(strict=True) if '"' in text else (), maxlen=0)
        loose_quotes = False
    except csv.Error:
        loose_quotes = True
    try:
        for number, row in enumerate(read(strict=False), 1):
            # A loose quote within a line is harmless. One that runs on swallows the rows below it.
            if loose_quotes and any("\n" in cell or "\r" in cell for cell in row):
                raise UnreadableError(f"a quote in row {number} or below does not close properly. Mend it.")
            yield row
    except csv.Error:
        raise too_large(f"a cell holds over {MAX_TEXT:,} characters, or a quote never closes") from None


def _aligned(rows: Iterator[list[str]], separator: str) -> Iterator[list[str]]:
    """Refuse a row in which an unquoted separator, as in `Sales,1,200`, has pushed cells to the right."""
    widest = settled = 0
    for number, (row, following) in enumerate(pairwise(chain(rows, [[]])), 1):
        if len(row) == widest:
            settled += 1
        elif len(row) > widest:
            alone = settled > 1 and len(following) in (0, widest)
            split_number = separator == "," and _SPLIT_NUMBER.search("\0".join(row))
            if widest > 1 and any(row[widest:]) and (alone or split_number):
                raise UnreadableError(
                    f"row {number} has {len(row)} cells where those above have {widest}. "
                    f"Put quotes round any value that holds {separator!r}, or give the last column a header."
                )
            widest, settled = len(row), 1
        yield row


def _gather(rows: Iterator[list[str]]) -> ColumnBuilder:
    cells = ColumnBuilder()
    top = 1
    while batch := list(islice(rows, _BATCH_ROWS)):
        span = range(top, top + len(batch))
        if any(map(any, batch[max(MAX_ROW - top + 1, 0) :])) or max(map(len, batch)) > MAX_COLUMN:
            raise too_large(f"a sheet holds {MAX_ROW:,} rows and {MAX_COLUMN:,} columns")
        for column, texts in enumerate(zip_longest(*batch, fillvalue=""), 1):
            values = {text: _value(text) for text in set(texts)}
            cells.add_run(span, column, list(map(values.__getitem__, texts)), PLAIN)
        top = span.stop
    return cells


def _value(text: str) -> CellValue:
    if len(text) > MAX_TEXT:
        raise too_large(f"a cell holds over {MAX_TEXT:,} characters")
    # Exports write ="007" to stop Excel from dropping the zeros.
    if text.startswith('="') and (forced := _FORCED_TEXT.fullmatch(text)):
        text = forced[1]
    return text or None
