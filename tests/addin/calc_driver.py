"""Works a running LibreOffice as a user would, for `office.Office`.

It runs on the system's Python, which has UNO. Each line of input is a method of `Driver` with its
arguments, and each line of output the result.
"""

import json
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

import uno
import unohelper
from com.sun.star.accessibility import AccessibleRole
from com.sun.star.awt import XCallback
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import Locale
from com.sun.star.uno import RuntimeException

PATIENCE = 180
FILTERS = {".xlsx": "Calc MS Excel 2007 XML", ".ods": "calc8"}


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("LibreOffice did not get there in time")
        time.sleep(0.05)
    return found


def properties(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def descendants(accessible, roles):
    context = accessible.getAccessibleContext()
    role = context.getAccessibleRole()
    if role in roles:
        yield context
    elif role not in (AccessibleRole.DOCUMENT_SPREADSHEET, AccessibleRole.TABLE, AccessibleRole.MENU_BAR):
        for index in range(context.getAccessibleChildCount()):
            if child := context.getAccessibleChild(index):
                yield from descendants(child, roles)


class Command(unohelper.Base, XCallback):
    def __init__(self, commands):
        self.commands, self.done = commands, threading.Event()

    def notify(self, name):
        try:
            self.commands.trigger(name)
        finally:
            self.done.set()


class Driver:
    def __init__(self, pipe):
        local = uno.getComponentContext()
        resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")

        def connect():
            try:
                return resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
            except NoConnectException:
                return None

        context = until(connect)
        self.create = lambda name: context.ServiceManager.createInstanceWithContext(name, context)
        self.desktop = self.create("com.sun.star.frame.Desktop")
        self.toolkit = self.create("com.sun.star.awt.Toolkit")
        self.document = self.running = None

    def open(self, path=None):
        """The old document closes last, or LibreOffice would have no window and might quit."""
        url = Path(path).as_uri() if path else "private:factory/scalc"
        old, self.document = self.document, self.desktop.loadComponentFromURL(url, "_blank", 0, ())
        if old:
            old.close(True)
        self.frame().activate()
        self.frame().getContainerWindow().setPosSize(0, 0, 1400, 760, 15)

    def frame(self):
        return self.document.getCurrentController().getFrame()

    def save(self, path):
        self.document.storeToURL(Path(path).as_uri(), properties(FilterName=FILTERS[Path(path).suffix]))

    def cells(self, address):
        name, _, cells = address.rpartition("!")
        sheets = self.document.getSheets()
        if name and not sheets.hasByName(name):
            sheets.insertNewByName(name, sheets.getCount())
        sheet = sheets.getByName(name) if name else self.document.getCurrentController().getActiveSheet()
        return sheet.getCellRangeByName(cells)

    def put(self, address, rows):
        self.cells(address).setDataArray(rows)

    def values(self, address):
        """An error is given as it is shown."""
        cells = self.cells(address)
        return [
            [cells.getCellByPosition(c, r).String if value is None else value for c, value in enumerate(row)]
            for r, row in enumerate(cells.getDataArray())
        ]

    def get(self, address, name):
        return getattr(self.cells(address), name)

    def set(self, address, name, value):
        if name == "NumberFormat":
            code, language, country = value
            formats, locale = self.document.getNumberFormats(), Locale(language, country, "")
            key = formats.queryKey(code, locale, False)
            value = key if key >= 0 else formats.addNew(code, locale)
        setattr(self.cells(address), name, value)

    def set_formulas(self, formulas):
        for address, formula in formulas.items():
            self.cells(address).setArrayFormula(formula.replace("POT_ASK", "ORG.POTASK.FUNCTIONS.POTASK"))

    def select(self, address):
        self.document.getCurrentController().select(self.cells(address))

    def selection(self):
        return self.document.getCurrentSelection().AbsoluteName

    def dispatch(self, command, **arguments):
        helper = self.create("com.sun.star.frame.DispatchHelper")
        helper.executeDispatch(self.frame(), f".uno:{command}", "", 0, properties(**arguments))

    def fill_down(self, address):
        self.select(address)
        self.dispatch("FillDown")

    def calculate(self):
        self.document.calculateAll()

    def is_modified(self):
        return self.document.isModified()

    def start(self, command):
        """On LibreOffice's main thread, as the toolbar does. It may put up dialogs, so `finish` waits."""
        self.frame().activate()
        self.running = Command(self.create("org.potask.Commands"))
        self.create("com.sun.star.awt.AsyncCallback").addCallback(self.running, command)

    def finish(self):
        """The text of a dialog that nobody expected, which is closed, or else None."""
        until(lambda: self.dialog() or self.running.done.is_set())
        text = self.answer_dialog(None) if self.dialog() else None
        until(self.running.done.is_set)
        return text

    def dialog(self):
        for index in range(self.toolkit.getTopWindowCount()):
            with suppress(RuntimeException):  # It closed meanwhile.
                window = self.toolkit.getTopWindow(index)
                if hasattr(window, "endExecute") and window.Title.startswith("PoT") and window.isVisible():
                    return window
        return None

    def wait_for_dialog(self):
        return until(self.dialog).Title

    def wait_for_focus(self):
        until(lambda: self.boxes()[-1].hasFocus())

    def boxes(self):
        context = self.dialog().getAccessibleContext()
        children = map(context.getAccessibleChild, range(context.getAccessibleChildCount()))
        return [child for child in children if hasattr(child, "setMaxTextLen")]

    def answer_dialog(self, typed=()):
        """Fill in the last boxes and press OK, or with None, Cancel. Gives what the boxes held."""
        dialog = until(self.dialog)
        boxes = self.boxes()
        shown = [box.getText() for box in boxes]
        for box, text in zip(reversed(boxes), reversed(typed or ()), strict=False):
            box.setText(text)
        dialog.endDialog(0 if typed is None else 1)
        until(lambda: self.dialog() != dialog)
        return shown

    def button(self, label):
        """The middle of a toolbar button, on the screen."""

        def find():
            buttons = descendants(self.frame().getContainerWindow(), (AccessibleRole.PUSH_BUTTON,))
            return next((each for each in buttons if each.getAccessibleName() == label), None)

        button = until(find)
        corner, size = button.getLocationOnScreen(), button.getSize()
        return corner.X + size.Width // 2, corner.Y + size.Height // 2

    def wait_for_value(self, address):
        return until(lambda: self.values(address)[0][0])


def main(pipe):
    driver = Driver(pipe)
    for line in sys.stdin:
        name, arguments, named = json.loads(line)
        try:
            reply = {"result": getattr(driver, name)(*arguments, **named)}
        except Exception:
            reply = {"error": traceback.format_exc()}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
