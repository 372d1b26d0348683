"""Rows in an add-in's place, to talk to the service without a spreadsheet."""

from pot_engine.host import WIRE_VERSION
from pot_engine.workbook.grid import Area
from pot_engine.workbook.reference import format_area


def excerpt(rows, sheet="Sheet1", looks=None, date1904=False):
    width = max(map(len, rows))
    area = format_area(Area(1, 1, len(rows), width))
    values = [[float(cell) if type(cell) is int else cell for cell in row] for row in rows]
    values = [row + [None] * (width - len(row)) for row in values]
    return [sheet, area, date1904, None, [area, values, None, looks, None, None, None]]


def call(service, rows, question, layout=None, *, fixed="", version=WIRE_VERSION, **options):
    """The cells that POT_ASK returns. `fixed` is the area of an array formula that cannot grow."""
    where = ["Sheet1", fixed or "Z1", bool(fixed)]
    message = ["function", version, "book.xlsx", None, *where, question, layout, [excerpt(rows, **options)]]
    name, ticket, height, width, *cells = service.exchange(message)
    assert (name, ticket, len(cells)) == ("cells", "", height * width)
    return [cells[row * width : (row + 1) * width] for row in range(height)]


def command(service, name, *replies, cells="A1"):
    """The orders that a command gives, without their tickets. Forms and reads get `replies` in turn."""
    given, replies = [], list(replies)
    order = service.exchange(["command", WIRE_VERSION, "book.xlsx", name, "Sheet1", cells])
    while order[1]:
        given.append([order[0], *order[2:]])
        reply = replies.pop(0) if order[0] in ("form", "read", "read sheet") else None
        order = service.exchange(["reply", order[1], reply])
    return given
