"""A workbook as Excel saves it when its formulas call an add-in: with an external link to that file."""

import zipfile

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
LINK = f"""<externalLink xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">
<externalBook xmlns:r="{OFFICE}" r:id="rId1"><sheetNames><sheetName val="Sheet1"/></sheetNames>
<definedNames><definedName name="POT_ASK"/></definedNames><sheetDataSet><sheetData sheetId="0"/></sheetDataSet>
</externalBook></externalLink>"""  # noqa: E501
ELSEWHERE = r"file:///C:\Users\someone\AppData\Roaming\Microsoft\Excel\XLSTART\pot.xlam"
ADDITIONS = {
    "[Content_Types].xml": (
        "</Types>",
        '<Override PartName="/xl/externalLinks/externalLink1.xml" ContentType='
        '"application/vnd.openxmlformats-officedocument.spreadsheetml.externalLink+xml"/></Types>',
    ),
    "xl/_rels/workbook.xml.rels": (
        "</Relationships>",
        f'<Relationship Id="rId99" Type="{OFFICE}/externalLink" Target="externalLinks/externalLink1.xml"/>'
        "</Relationships>",
    ),
    "xl/workbook.xml": (
        "</sheets>",
        '</sheets><externalReferences><externalReference r:id="rId99"/></externalReferences>',
    ),
}


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def with_link(path, target=ELSEWHERE):
    parts = parts_of(path)
    for name, (old, new) in ADDITIONS.items():
        parts[name] = parts[name].replace(old, new)
    parts["xl/externalLinks/externalLink1.xml"] = LINK
    parts["xl/externalLinks/_rels/externalLink1.xml.rels"] = (
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        f'<Relationship Id="rId1" Type="{OFFICE}/externalLinkPath" Target="{target}" TargetMode="External"/>'
        "</Relationships>"
    )
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return path
