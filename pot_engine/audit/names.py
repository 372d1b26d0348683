"""Text kept in hidden defined names, as the constants `PREFIX_1`, `PREFIX_2`, …

Every spreadsheet and library keeps names when it saves, which is not so of custom XML parts.
"""

from __future__ import annotations

from collections.abc import Mapping

from pot_engine.audit.calls import split, string_in
from pot_engine.workbook.source import Contents, DefinedName

# A literal holds 255 characters with its quotes doubled, and Excel's Name Manager about 2,000.
_LITERAL = 120
_LITERALS_A_NAME = 8


def global_names(contents: Contents) -> dict[str, str]:
    """What each name of the whole workbook refers to, by its name in lower case."""
    return {name.name.casefold(): name.refers_to for name in contents.names if name.sheet is None}


def read_text(names: Mapping[str, str], prefix: str) -> str:
    literals: list[str] = []
    index = 1
    while formula := names.get(f"{prefix}_{index}".casefold()):
        literals += split(formula, "&")
        index += 1
    return "".join(string_in(each) or "" for each in literals)


def spell_text(names: Mapping[str, str], prefix: str, text: str) -> dict[str, DefinedName | None]:
    """The names to define for `text`, and with None, those of an earlier and longer text."""
    pieces = (text[at : at + _LITERAL] for at in range(0, len(text), _LITERAL))
    literals = ['"' + piece.replace('"', '""') + '"' for piece in pieces]
    spelled: dict[str, DefinedName | None] = {}
    while literals or f"{prefix}_{len(spelled) + 1}".casefold() in names:
        name, formula = f"{prefix}_{len(spelled) + 1}", "&".join(literals[:_LITERALS_A_NAME])
        spelled[name] = DefinedName(name, formula, hidden=True) if formula else None
        del literals[:_LITERALS_A_NAME]
    return spelled
