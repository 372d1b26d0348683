"""From what a `<c>` element stores to a value: its type and look choose how its text is read."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Generic, TypeVar, cast

from pot_engine.workbook.grid import PLAIN, CellError, CellValue, Style
from pot_engine.workbook.limits import MAX_CELLS, MAX_TEXT, damaged, too_large
from pot_engine.workbook.markup import Scanner, is_true, resolve_entities
from pot_engine.workbook.values import (
    from_double,
    from_doubles,
    from_iso,
    from_serial,
    is_date_format,
    unescape,
)

K = TypeVar("K")
V = TypeVar("V")

_MEMO_SIZE = 50_000
_SAMPLE = 200
_PLAIN_STRING = re.compile(r'<si><t(?: xml:space="preserve")?>([^<]*)</t></si>')


class Memo(dict[K, V], Generic[K, V]):
    """A function as a dict, so that `map` can look up what repeats without calling Python."""

    def __init__(self, compute: Callable[[K], V]) -> None:
        self._compute = compute

    def __missing__(self, key: K) -> V:
        if len(self) >= _MEMO_SIZE:
            self.clear()
        value = self[key] = self._compute(key)
        return value


class Reader(Memo[str | None, CellValue]):
    """Reads one type of cell. `at_once` reads a run of different texts quicker, or else gives None."""

    def __init__(
        self,
        compute: Callable[[str | None], CellValue],
        at_once: Callable[[list[str]], list[CellValue] | None] = lambda _: None,
    ) -> None:
        super().__init__(compute)
        self._at_once = at_once

    def run(self, texts: list[str | None]) -> list[CellValue]:
        """Where texts repeat, looking them up is quicker, and lets their cells share one value."""
        is_varied = len(set(texts[:_SAMPLE])) > 0.9 * _SAMPLE and all(texts)
        values = self._at_once(cast("list[str]", texts)) if is_varied else None
        return values or list(map(self.__getitem__, texts))


class CellTypes:
    """One workbook's ways to read a cell."""

    def __init__(self, strings: Sequence[str], styles: Sequence[Style], date1904: bool) -> None:
        self._styles = {str(index): PLAIN if style == PLAIN else style for index, style in enumerate(styles)}
        self._is_date = Memo(is_date_format)
        self._dates = Reader(lambda text: from_serial(float(text), date1904) if text else None)
        self._numbers = numbers = dict[float, Decimal]()
        self._readers: dict[str, Reader] = {
            "n": Reader(
                lambda text: from_double(float(text)) if text else None,
                lambda texts: from_doubles(texts, numbers),
            ),
            "s": Reader(
                lambda text: strings[abs(int(text))] or None if text else None,
                lambda texts: [strings[abs(index)] or None for index in map(int, texts)],
            ),
            "str": Reader(lambda text: None if text is None else checked_text(text)),
            "inlineStr": Reader(lambda text: checked_text(text) if text else None),
            "b": Reader(lambda text: is_true(text.strip().lower()) if text else None),
            "e": Reader(lambda text: CellError(text[:40]) if text else None),
            "d": Reader(lambda text: from_iso(text) if text else None),
        }

    def forget(self) -> None:
        """Free what was kept to read a sheet's repeated values quickly."""
        self._numbers.clear()
        for reader in (self._dates, *self._readers.values()):
            reader.clear()

    def style(self, look: str) -> Style:
        return self._styles.get(look, PLAIN)

    def reader(self, cell_type: str, style: Style) -> Reader:
        if cell_type == "n" and self._is_date[style.number_format]:
            return self._dates
        if cell_type not in self._readers:
            raise damaged(f"a cell has the unknown type {cell_type[:20]!r}")
        return self._readers[cell_type]


def checked_text(stored: str) -> str:
    text = unescape(stored)
    if len(text) > MAX_TEXT:
        raise too_large(f"a cell holds over {MAX_TEXT:,} characters")
    return text


class _StringScanner(Scanner):
    boundary = b"</si>"

    def __init__(self) -> None:
        super().__init__()
        self.strings: list[str] = []
        self._runs: list[str] = []
        self._phonetic = False

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if name.endswith("rPh"):
            self._phonetic = True

    def end(self, name: str, text: str) -> None:
        name = name.rpartition(":")[2]
        if name == "t" and not self._phonetic:
            self._runs.append(text)
            if len(self._runs) > MAX_TEXT:
                raise too_large(f"a cell holds over {MAX_TEXT:,} characters")
        elif name == "rPh":
            self._phonetic = False
        elif name == "si":
            self._add([checked_text("".join(self._runs))])
            self._runs.clear()

    def shortcut(self, text: str) -> bool:
        pieces = _PLAIN_STRING.split(text)
        if self.depth != 1 or any(pieces[::2]):
            return False
        texts = pieces[1::2]
        if "&" in text or "_x" in text or max(map(len, texts)) > MAX_TEXT:
            texts = [checked_text(resolve_entities(each)) for each in texts]
        self._add(texts)
        return True

    def _add(self, texts: Iterable[str]) -> None:
        self.strings.extend(texts)
        if len(self.strings) > MAX_CELLS:
            raise too_large(f"over {MAX_CELLS:,} pieces of text")


def read_strings(blocks: Iterable[bytes]) -> list[str]:
    """The workbook's shared strings. Rich text is joined, and pronunciation hints are left out."""
    scanner = _StringScanner()
    scanner.scan(blocks)
    return scanner.strings
