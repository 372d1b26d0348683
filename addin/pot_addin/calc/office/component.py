"""The three services that LibreOffice calls: the function, the toolbar, and a document's opening."""

from __future__ import annotations

from typing import Any

import unohelper
from com.sun.star.lang import Locale, XServiceInfo, XServiceName
from com.sun.star.sheet import XAddIn
from com.sun.star.task import XJob, XJobExecutor

from .calls import adopt
from .link import Link
from .session import Session


class Functions(unohelper.Base, XAddIn, XServiceName, XServiceInfo):
    def __init__(self, context: Any, link: Link) -> None:
        self._context = context
        self._link = link

    def potAsk(self, document: Any, table: Any, question: Any, layout: Any, more: Any) -> Any:
        return Session(self._context, self._link, document).answer(table, question, layout, more)

    def getServiceName(self) -> str:
        return "org.potask.Functions"

    getImplementationName = getServiceName

    def getSupportedServiceNames(self) -> tuple[str, ...]:
        return self.getServiceName(), "com.sun.star.sheet.AddIn"

    def supportsService(self, name: str) -> bool:
        return name in self.getSupportedServiceNames()

    def getLocale(self) -> Any:
        return Locale("en", "US", "")

    def getDisplayFunctionName(self, _: str) -> str:
        return "POT_ASK"

    def getProgrammaticFuntionName(self, _: str) -> str:  # The interface has this spelling.
        return "potAsk"

    def _unused(self, *_: Any) -> str:
        """Calc needs these to exist, but takes the texts from CalcAddIns.xcu."""
        return ""

    setLocale = getFunctionDescription = getDisplayArgumentName = getArgumentDescription = _unused
    getProgrammaticCategoryName = getDisplayCategoryName = _unused


class Commands(unohelper.Base, XJobExecutor):
    def __init__(self, context: Any, link: Link) -> None:
        self._context = context
        self._link = link

    def trigger(self, command: str) -> None:
        desktop = self._context.getByName("/singletons/com.sun.star.frame.theDesktop")
        Session(self._context, self._link, desktop.getCurrentComponent()).run_command(command)


class Opening(unohelper.Base, XJob):
    def execute(self, arguments: Any) -> None:
        environment = next(each.Value for each in arguments if each.Name == "Environment")
        document = next((each.Value for each in environment if each.Name == "Model"), None)
        if document and document.supportsService("com.sun.star.sheet.SpreadsheetDocument"):
            was_modified = document.isModified()
            adopt(document)
            if document.isModified() != was_modified:
                document.setModified(was_modified)


def _functions(context: Any, link: Link) -> Any:
    """Our own interface is unknown while the extension is being installed, so it is mixed in on first use."""
    from org.potask import XPotAsk

    return type("Functions", (Functions, XPotAsk), {})(context, link)


def implementations() -> Any:
    link = Link()
    helper = unohelper.ImplementationHelper()
    for name, create, services in (
        (
            "org.potask.Functions",
            lambda context, *_: _functions(context, link),
            ("com.sun.star.sheet.AddIn",),
        ),
        ("org.potask.Commands", lambda context, *_: Commands(context, link), ()),
        ("org.potask.Opening", lambda *_: Opening(), ()),
    ):
        helper.addImplementation(create, name, (name, *services))
    return helper
