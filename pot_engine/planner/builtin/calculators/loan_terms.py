"""A loan's terms as a sheet states them: in a block, beside a table, or as one of several loans."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Column
from pot_engine.runtime.unit import Unit

_LOAN = r"(?:(?:bank|term|senior|equipment|vehicle|car|new|total) )?(?:loan|mortgage|debt|borrowings?)"
_LABELS = {
    "principal": rf"^(?:{_LOAN} |original |initial |financed |drawn |disbursed )*(?:principal|amount)\b"
    r"(?! (?:re)?paid| outstanding| undrawn| due| owing)"
    rf"|^{_LOAN}(?: value| size| required)?\s*(?:$|[(:])|^[^:]*(?:amount (?:borrowed|financed)|loan amount)",
    "rate": rf"^[^:]*interest rate|^(?:{_LOAN} |annual |nominal |fixed |all.in )*(?:rate|apr|interest)\b"
    r"(?!.only| type| cover| paid| expense| cost)",
    "base rate": r"^(?:fixed |floating )?(?:base|reference|benchmark) (?:interest )?rate"
    r"|^(?:\w+ )?(?:sofr|sonia|euribor|bbsw)\b",
    "margin": r"^(?:credit |loan |bank |lender )?(?:margin|spread)\b",
    "term": rf"^(?:{_LOAN} |repayment |original )?(?:term|tenor|tenure|duration|length)\b(?! loan)"
    r"|^(?:amorti[sz]ation|repayment|loan) (?:period|term|\(|years|months)|^(?:years|months)\s*(?:$|:)",
    "count": r"^(?:total )?(?:number|no\.?) of (?:monthly )?(?:(?:re)?payments|instal+ments|years|months)"
    r"(?! per| a | made| left| remaining)",
    "frequency": r"^[^:]*(?:payments?|instal+ments?|periods) ?(?:per|a|/) ?(?:year|annum)",
    "loan to value": r"^(?:loan.to.value|ltv)\b",
    "price": r"^(?:(?:purchase|vehicle|home|house|asset|machine|equipment|cash) price(?! per)"
    r"|property (?:price|value))",
    "security": r"^(?:(?:collateral|security|appraised|market) value|valuation\b(?! fee| date))",
    "deposit": r"^(?:deposit|down ?payment)\b",
    "balloon": r"^(?:final )?balloon\b",
    "payment": r"^(?:(?:monthly|quarterly|annual|level|loan|scheduled) )*(?:(?:re)?payment|instal+ment|emi)"
    r"(?: amount)?\s*(?:$|[(:])",
    "fee": r"^(?:arrangement|origination|establishment|up.?front|processing) fee(?![^:]*(?:limit|facility))",
    "total interest": r"^total interest\b",
}
_NOT_LEVEL = re.compile(
    r"(?<!no )(?:balloon|interest.only|grace|bullet|holiday|moratorium|equal principal|flat rate|revolv)",
    re.I,
)
# Beside a business case, these words may be about the asset and not about the loan.
_MAYBE_NOT_LEVEL = re.compile(r"residual|effective|\bextra\b|overpay", re.I)
_DEPOSIT = re.compile(r"deposit|down payment", re.I)
_FREQUENCIES = {
    "weekly": 52,
    "fortnightly": 26,
    "monthly": 12,
    "quarterly": 4,
    r"semi.?annual|half.yearly": 2,
    r"(?<!-)(?<!semi )\b(?:annual|yearly)": 1,
}
_MOST_ROWS = 60


@dataclass(frozen=True)
class Input:
    """`code` reads the figure. `text` is its label, with whatever is written beside it."""

    text: str
    code: str
    value: Decimal
    unit: Unit


@dataclass(frozen=True)
class LoanTerms:
    """`texts` is all that the sheet says of the loan. `is_aside` terms stand among other figures.

    `name` holds the words that tell the loan from others on the sheet. A schedule lists its payments.
    """

    inputs: dict[str, Input]
    texts: tuple[str, ...] = ()
    is_aside: bool = False
    name: frozenset[str] = frozenset()
    has_schedule: bool = False

    @property
    def oddity(self) -> str:
        """A word which suggests that the payments are not level, or are not on the whole principal."""
        read = [self.inputs[name].text.split(":")[0] for name in ("balloon",) if name in self.inputs]
        texts = [text for text in self.texts if not text.startswith(tuple(read))]
        own = [t for t in texts if not self.is_aside or re.search(r"loan|interest|repay", t, re.I)]
        principal = self.inputs.get("principal")
        is_net = not principal or re.search(r"loan|borrowed|financed", principal.text, re.I)
        found = (
            _NOT_LEVEL.search(" ".join(texts))
            or _MAYBE_NOT_LEVEL.search(" ".join(own))
            or (None if is_net else _DEPOSIT.search(" ".join(own)))
        )
        return found[0] if found else ""

    @property
    def frequencies(self) -> set[int]:
        """The numbers of payments a year that the sheet states."""
        if "frequency" in self.inputs:
            return {int(self.inputs["frequency"].value)}
        return {
            count
            for text in self.texts
            for word, count in _FREQUENCIES.items()
            if re.fullmatch(rf"(?:{word})(?:ly)?(?:\W+(?:in|level|equal)\b.*| ?[,;(].*)?", text, re.I)
            or re.search(
                rf"(?:{word}) (?:(?:re)?payment|instal)"
                rf"|(?:paid|payable|frequency:|payments:?|instal+ments:?) (?:{word})",
                text,
                re.I,
            )
        }


def find_terms(cube: Cube, asked: set[str]) -> LoanTerms | None:
    """The table's one loan, or the one of several that `asked` names."""
    loans = [loan for loan in cube.once(_loans) if loan.name <= asked]
    most = max((len(loan.name) for loan in loans), default=0)
    loans = [loan for loan in loans if len(loan.name) == most]
    return loans[0] if len(loans) == 1 else None


def _loans(cube: Cube) -> list[LoanTerms]:
    if len(cube.table) < _MOST_ROWS:
        for layout in (_in_block, _by_column, _by_row):
            if found := [loan for loan in layout(cube) if loan.inputs]:
                return found
    beside = _named(
        [
            Input(note.text, f"{cube.variable}.figure({index})", note.figures[0].value, note.figures[0].unit)
            for index, note in enumerate(cube.table.notes)
            if len(note.figures) == 1
        ]
    )
    headings = [*(column.name for column in cube.columns), *cube.table.labels[:_MOST_ROWS]]
    has_schedule = any(re.search(r"interest|payment", text, re.I) for text in headings)
    return [LoanTerms(beside, _notes(cube), is_aside=True, has_schedule=has_schedule)] if beside else []


def _notes(cube: Cube) -> tuple[str, ...]:
    return (*(note.text for note in cube.table.notes), *cube.titles)


def _in_block(cube: Cube) -> Iterator[LoanTerms]:
    """A label and a value on each row. Where there are two loans, each has a section."""
    table, rows = cube.table, range(len(cube.table))
    inputs = {}
    for row in rows if len(cube.columns) <= 4 else ():
        cells = [column for column in cube.columns if isinstance(column.values[row], Decimal)]
        if table.labels[row] and len(cells) == 1:
            remarks = [text for text in _texts(cube, row) if text != table.labels[row]]
            inputs[row] = _cell(cube, row, cells[0], ": ".join([table.labels[row], *remarks]))
    if named := _named(list(inputs.values())):
        is_aside = any(re.match(r"discount rate|wacc|useful life", label, re.I) for label in table.labels)
        yield LoanTerms(named, (*(t for row in rows for t in _texts(cube, row)), *_notes(cube)), is_aside)
        return
    for section in dict.fromkeys(table.sections.values()):
        own = [row for row in rows if table.sections.get(row) == section]
        yield LoanTerms(
            _named([inputs[row] for row in own if row in inputs]),
            (*(text for row in own for text in _texts(cube, row)), *_notes(cube)),
            name=cube.words(" ".join(section[-1:])) - {"loan", "term", "input", "assumption"},
        )


def _by_column(cube: Cube) -> Iterator[LoanTerms]:
    """Offers side by side."""
    rows = [row for row, label in enumerate(cube.table.labels) if label]
    for column in (cube.columns[i] for i in cube.measures if cube.itemised and not cube.columns[i].period):
        figures = [row for row in rows if isinstance(column.values[row], Decimal)]
        inputs = _named([_cell(cube, row, column, cube.table.labels[row]) for row in figures])
        texts = [value for value in column.values if isinstance(value, str)]
        yield LoanTerms(inputs, (*cube.table.labels, *texts, *_notes(cube)), name=cube.words(column.name))


def _by_row(cube: Cube) -> Iterator[LoanTerms]:
    """A register, with a loan on each row."""
    headings = tuple(column.name for column in cube.columns)
    for row in cube.body if any(re.search(_LABELS["term"], name, re.I) for name in headings) else ():
        figures = [column for column in cube.columns if isinstance(column.values[row], Decimal)]
        if name := cube.words(cube.table.labels[row]):
            inputs = _named([_cell(cube, row, column, column.name) for column in figures])
            yield LoanTerms(inputs, (*headings, *_texts(cube, row), *_notes(cube)), name=name)


def _texts(cube: Cube, row: int) -> list[str]:
    return [value for column in cube.columns if isinstance(value := column.values[row], str)]


def _cell(cube: Cube, row: int, column: Column, text: str) -> Input:
    value = column.values[row]
    assert isinstance(value, Decimal)
    return Input(
        text, f"{cube.variable}.cell({cube.row_key(row)!r}, {column.name!r})", value, column.unit_at(row)
    )


def _named(inputs: list[Input]) -> dict[str, Input]:
    """Each input that one label alone gives, or nothing if they do not make a loan."""
    found = {name: [i for i in inputs if re.search(label, i.text, re.I)] for name, label in _LABELS.items()}
    found["principal"] = [each for each in found["principal"] if not each.unit.style]
    found["rate"] = [
        each for each in found["rate"] if each not in found["base rate"] and not each.unit.currency
    ]
    found["term"] = found["term"] or [
        replace(each, text=re.sub(r"instal+ments", "payments", each.text)) for each in found["count"]
    ]
    named = {name: fitting[0] for name, fitting in found.items() if len(fitting) == 1}
    has_principal = "principal" in named or (
        not found["principal"] and "price" in named and ("loan to value" in named or "deposit" in named)
    )
    has_rate = "rate" in named or (not found["rate"] and {"base rate", "margin"} <= set(named))
    return named if has_principal and has_rate and "term" in named else {}
