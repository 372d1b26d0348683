"""Changes to the workbook as a whole: its sheets, its names and how it calculates."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from pot_engine.workbook.markup import Document, Splice, element
from pot_engine.workbook.values import escape
from pot_engine.workbook.write.draft import SPREADSHEET_TYPE, Draft, template


def add_sheet(draft: Draft, name: str, freeze_rows: int) -> str:
    """Add an empty sheet behind the others, and return its part."""
    pane = {
        "ySplit": freeze_rows,
        "topLeftCell": f"A{freeze_rows + 1}",
        "activePane": "bottomLeft",
        "state": "frozen",
    }
    xml = template("sheet", namespace=draft.namespace, pane=element("pane", pane) if freeze_rows else "")
    part = draft.free_name("worksheets/sheet{}.xml")
    link = draft.add(part, xml, SPREADSHEET_TYPE.format("worksheet"), draft.main_part, "worksheet")

    def list_it(workbook: Document) -> Iterator[Splice]:
        sheets = workbook.root.all("sheets")[0]
        number = max(int(node.get("sheetId", "0")) for node in sheets.children) + 1
        attributes: dict[str, object] = {"name": name, "sheetId": number, "r:id": link}
        if workbook.root.get("xmlns:r") != draft.office_namespace("relationships"):
            attributes["xmlns:r"] = draft.office_namespace("relationships")
        yield workbook.append(sheets, element(f"{sheets.prefix}sheet", attributes))

    draft.change(draft.main_part, list_it)
    return part


def add_stylesheet(draft: Draft) -> str:
    part = draft.free_name("styles{}.xml")
    xml = template("styles", namespace=draft.namespace)
    draft.add(part, xml, SPREADSHEET_TYPE.format("styles"), draft.main_part, "styles")
    return part


def set_name(draft: Draft, name: str, refers_to: str | None, attributes: Mapping[str, object]) -> None:
    """Define a name, in place of any of that name and scope. Without `refers_to`, remove it."""

    def edit(workbook: Document) -> Iterator[Splice]:
        prefix, scope = workbook.root.prefix, str(attributes.get("localSheetId", ""))
        nodes = workbook.root.all("definedNames", "definedName")
        entries = {
            (node.get("name").casefold(), node.get("localSheetId")): workbook.source(node) for node in nodes
        }
        entry = refers_to and element(f"{prefix}definedName", {"name": name, **attributes}, escape(refers_to))
        if entries.get((name.casefold(), scope)) == entry:
            return
        entries[name.casefold(), scope] = entry or ""
        inner = "".join(entries.values())
        xml = element(f"{prefix}definedNames", {}, inner) if inner else ""
        if old := workbook.root.find("definedNames"):
            yield workbook.replace(old, xml)
        else:
            yield workbook.insert(xml, after=("sheets", "functionGroups", "externalReferences"))

    draft.change(draft.main_part, edit)


def trust_results(draft: Draft) -> None:
    def edit(workbook: Document) -> Iterator[Splice]:
        for node in workbook.root.all("calcPr"):
            if node.flag("fullCalcOnLoad"):
                kept = {**node.attributes, "fullCalcOnLoad": None}
                yield workbook.replace(node, element(f"{node.prefix}calcPr", kept))

    draft.change(draft.main_part, edit)
