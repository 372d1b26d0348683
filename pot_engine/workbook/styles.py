"""The looks that a workbook's cells point to, cut down to what carries meaning."""

from __future__ import annotations

from pot_engine.workbook.grid import Style
from pot_engine.workbook.markup import Node
from pot_engine.workbook.values import unescape

# Formats that a file may use by number without spelling them out (ECMA-376 part 1, 18.8.30).
BUILT_IN_FORMATS = {
    0: "General",
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    14: "mm-dd-yy",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "m/d/yy h:mm",
    37: "#,##0_);(#,##0)",
    38: "#,##0_);[Red](#,##0)",
    39: "#,##0.00_);(#,##0.00)",
    40: "#,##0.00_);[Red](#,##0.00)",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mmss.0",
    48: "##0.0E+0",
    49: "@",
}
# These depend on the reader's region. The spellings are those of the United States, and the
# East Asian dates are given as plain ones.
_REGIONAL_FORMATS = {
    5: '"$"#,##0_);("$"#,##0)',
    6: '"$"#,##0_);[Red]("$"#,##0)',
    7: '"$"#,##0.00_);("$"#,##0.00)',
    8: '"$"#,##0.00_);[Red]("$"#,##0.00)',
    41: '_(* #,##0_);_(* \\(#,##0\\);_(* "-"_);_(@_)',
    42: '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_);_(@_)',
    43: '_(* #,##0.00_);_(* \\(#,##0.00\\);_(* "-"??_);_(@_)',
    44: '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)',
    **dict.fromkeys([27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58], "yyyy-mm-dd"),
}


def declared_formats(stylesheet: Node) -> dict[int, str]:
    return {
        int(node.get("numFmtId")): unescape(node.get("formatCode"))
        for node in stylesheet.all("numFmts", "numFmt")
    }


def read_styles(stylesheet: Node) -> list[Style]:
    """A style for each index that a cell's `s` can hold."""
    formats = BUILT_IN_FORMATS | _REGIONAL_FORMATS | declared_formats(stylesheet)
    bold_fonts = {
        index
        for index, font in enumerate(fonts(stylesheet))
        if any(bold.flag("val", default=True) for bold in font.all("b"))
    }
    return [
        Style(
            number_format=formats.get(int(look.get("numFmtId", "0"))) or "General",
            bold=int(look.get("fontId", "0")) in bold_fonts,
            indent=sum(int(float(alignment.get("indent", "0"))) for alignment in look.all("alignment")),
        )
        for look in looks(stylesheet)
    ]


def fonts(stylesheet: Node) -> list[Node]:
    return _entries(stylesheet, "fonts", "font")


def looks(stylesheet: Node) -> list[Node]:
    return _entries(stylesheet, "cellXfs", "xf")


def _entries(stylesheet: Node, collection: str, name: str) -> list[Node]:
    """Some writers wrap an entry in a choice of markup. It still takes one index."""
    return [
        entry
        for parent in stylesheet.all(collection)
        for child in parent.children
        for entry in ([child] if child.name == name else child.all("Fallback", name))
    ]
