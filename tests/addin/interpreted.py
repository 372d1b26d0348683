"""Our VBA, as built into pot.xlam, run by pyopenvba's interpreter and Excel model against the real engine.

Only the class `PotWindows` is replaced. Values are converted as COM converts them, which
`test_windows.py` checks on the real thing.
"""

from pathlib import Path

from pyopenvba import ExcelFile
from pyopenvba.apps.excel import ExcelApplication, Workbook, Worksheet, _dimensions
from pyopenvba.apps.excel._io import save_workbook
from pyopenvba.interpreter._objects import MemberSpec, VBAObject, member, method
from pyopenvba.interpreter._values import EMPTY, MISSING, NOTHING, VBAArray, VBAErrorValue, VBAInt, error

STAND_IN = Path(__file__).with_name("PotWindows.cls")
ERROR_STATUS = -0x7FF60000


def to_python(value):
    if isinstance(value, VBAArray):
        if value.dimensions == 1:
            return tuple(map(to_python, value.elements()))
        rows, columns = (range(low, high + 1) for low, high in value.bounds)
        return tuple(tuple(to_python(value.get([row, column])) for column in columns) for row in rows)
    if isinstance(value, VBAErrorValue):
        return ERROR_STATUS + value.number
    if isinstance(value, VBAInt):
        return int(value)
    assert value is EMPTY or type(value) in (bool, float, str), f"{value!r} cannot cross to Python"
    return None if value is EMPTY else value


def to_vba(order):
    items = [EMPTY if item is None else VBAInt(item) if type(item) is int else item for item in order]
    return VBAArray([(0, len(items) - 1)], items=items)


def _is_hidden(row):
    return row.sheet.dims.row_hidden(int(row.vba_get("Row")))


class Button(VBAObject):
    vba_type_name = "IRibbonControl"

    def __init__(self, tag):
        self.tag = tag

    @member
    def Tag(self):
        return self.tag


class PageSetup(VBAObject):
    """The model has none. This one keeps what it is given."""

    def __init__(self):
        self.given = {}

    def vba_set(self, name, value, *_, **__):
        self.given[name] = to_python(value)


class Excel(VBAObject):
    """`told` is what dialogs said, and `typed` what the user will type. False is Cancel."""

    local_path = Path

    def __init__(self, xlam, service, workbook, date1904=False):
        self.service, self.caller, self.is_wizard_open = service, NOTHING, False
        self.told, self.typed, self.messages, self.calculations = [], [], [], 0
        self.app = ExcelApplication.open(workbook, with_vba=False)
        self.sheet = self.app.sheet(1)
        # The model has no date system, and cannot tell whether a row of wrapped text has a height.
        _dimensions.read_hidden = _is_hidden
        Workbook._vba_members["date1904"] = MemberSpec("Date1904", "property", lambda _: date1904)
        self.page = PageSetup()
        Worksheet._vba_members["pagesetup"] = MemberSpec("PageSetup", "property", lambda _: self.page)
        bridge = self.app.interpreter.host
        find = bridge.global_object
        bridge.global_object = lambda name: self if name == "rig" else find(name)
        with ExcelFile(xlam) as built:
            for name in ("PotReader", "PotWriter", "PotSession"):
                self.app.add_module(built.get_module(name), name=name, kind="class")
            self.app.add_module(STAND_IN.read_text(), name="PotWindows", kind="class")
            self.app.add_module(built.get_module("PotAsk"), name="PotAsk")

    def range(self, address):
        name, _, cells = address.rpartition("!")
        return self.app.sheet(name or 1).sheet.vba_get("Range", [cells])

    def pot_ask(self, table, *arguments, at="Z1"):
        """What the function returns to the cells `at`. An argument of None is left out."""
        self.caller = self.range(at)
        given = [MISSING if each is None else each for each in arguments]
        table = self.range(table) if isinstance(table, str) else table
        return to_python(self.app.interpreter.run("POT_ASK", [table, *given]))

    def click(self, tag, selection="A1", typed=()):
        self.range(selection).vba_get("Select")
        self.told, self.typed = [], list(typed)
        self.app.interpreter.run("PotRibbonClick", [Button(tag)])
        return self.told

    @method
    def Exchange(self, message):
        self.messages.append(to_python(message))
        if self.service is None:
            raise error(1000, "Python did not start.")
        return to_vba(self.service.exchange(self.messages[-1]))

    @method
    def CallingCells(self):
        return self.caller

    @method
    def IsWizardOpen(self):
        return self.is_wizard_open

    @method
    def Tell(self, text):
        self.told.append(text)

    @method
    def Prompt(self):
        return self.typed.pop(0)

    @method
    def SaveCopy(self, path):
        save_workbook(self.app.workbook, self.local_path(path))

    @method
    def CalculateAll(self):
        self.calculations += 1
