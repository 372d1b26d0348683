"""Finds what a piece of text refers to: a sheet, an A1 range, a defined name or a Table."""

from __future__ import annotations

from functools import cached_property

from pot_engine.errors import PotError
from pot_engine.workbook.grid import Area, ExcelTable
from pot_engine.workbook.reference import Place, match_area, split_sheet
from pot_engine.workbook.source import DefinedName, Source
from pot_engine.workbook.structured import table_area

_LONGEST_CHAIN_OF_NAMES = 16
_NAMES_TO_LIST = 12


class Catalog:
    def __init__(self, source: Source, file_name: str) -> None:
        self.source = source
        self._file_name = file_name
        self._sheets = {sheet.casefold(): sheet for sheet in source.contents.sheets}
        self._names = {(name.name.casefold(), name.sheet): name for name in source.contents.names}

    def sheet(self, name: str) -> str:
        """The sheet's own spelling of `name`."""
        if name.casefold() in self._sheets:
            return self._sheets[name.casefold()]
        near = [sheet for key, sheet in self._sheets.items() if key.strip() == name.casefold().strip()]
        if len(near) == 1:
            return near[0]
        known = ", ".join(map(repr, self._sheets.values()))
        raise PotError(f"{self._file_name} has no sheet {name!r}. Its sheets are {known}.")

    def name(self, text: str, sheet: str | None) -> DefinedName | None:
        """The name as a formula on `sheet` sees it: the sheet's own hides the workbook's."""
        return self._names.get((text.casefold(), sheet)) or self._names.get((text.casefold(), None))

    def table(self, text: str, at: Place | None = None) -> tuple[str, Area] | None:
        """A Table reference as Excel reads it, or None if `text` names no Table."""
        name, bracket, rest = text.partition("[")
        for sheet, table in self._tables:
            inside = at is not None and at[0] == sheet and table.area.contains(at[1], at[2])
            if name.casefold() == table.name.casefold() or (not name and inside):
                if bracket and not rest.endswith("]"):
                    raise PotError(f"{text!r} lacks a closing bracket. Write it like {table.name}[#All].")
                return sheet, table_area(table, bracket + rest or "[]", at[1] if at else None)
        return None

    def locate(self, text: str, sheet: str | None, at: Place | None = None) -> tuple[str, Area]:
        """Whole columns and rows reach the sheet's edge. A Table's bare name includes its header."""
        sheet = None if sheet is None else self.sheet(sheet)
        asked = text
        for _ in range(_LONGEST_CHAIN_OF_NAMES):
            prefix, rest = split_sheet(text.strip().removeprefix("="))
            if prefix is not None and (prefix.casefold() in self._sheets or text is asked):
                sheet = self.sheet(prefix)
            elif prefix is not None:
                break
            if area := match_area(rest):
                return sheet or self.source.contents.active_sheet, area
            if found := self.table(rest if "[" in rest else f"{rest}[#All]", at):
                return found
            name = self.name(rest, sheet) or (None if sheet else self._only_local_name(rest))
            if name is None:
                break
            text, sheet = name.refers_to, name.sheet or sheet
        if text is not asked:
            raise PotError(
                f"The name {asked!r} stands for {text!r}, not for one range here. Give an A1 range."
            )
        raise PotError(f"{asked!r} is not a range, a name or a Table in {self._file_name}. {self._hint()}")

    @cached_property
    def _tables(self) -> list[tuple[str, ExcelTable]]:
        return [(sheet, table) for sheet in self._sheets.values() for table in self.source.tables(sheet)]

    def _only_local_name(self, text: str) -> DefinedName | None:
        names = [name for (key, _), name in self._names.items() if key == text.casefold()]
        if len(names) > 1:
            sheets = ", ".join(repr(name.sheet) for name in names)
            raise PotError(f"The name {text!r} is defined on the sheets {sheets}. Say which sheet.")
        return names[0] if names else None

    def _hint(self) -> str:
        known = [table.name for _, table in self._tables]
        known += [name.name for name in self._names.values() if not name.hidden and name.name[:1] != "_"]
        choices = f", or use one of {', '.join(known[:_NAMES_TO_LIST])}" if known else ""
        return f"Write it like A1:D36{choices}."
