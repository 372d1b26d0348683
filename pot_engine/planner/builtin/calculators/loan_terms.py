"""A loan's terms as a sheet states them: in a block of their own, or among the inputs beside a table."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal

from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.unit import Unit

_LOAN = r"(?:(?:bank|term|senior|equipment|new) )?(?:loan|mortgage|debt)"
_LABELS = {
    "principal": rf"^(?:{_LOAN} |original )?(?:principal|amount)\b|^{_LOAN}(?: value| size)?\s*(?:$|[(:])"
    r"|amount (?:borrowed|financed)",
    "rate": rf"interest rate|^(?:{_LOAN} |annual |nominal |fixed )*(?:rate|apr|interest)\b(?!.only| type)",
    "term": rf"^(?:{_LOAN} |repayment )?(?:term|tenor|tenure|duration|length)\b(?! loan)"
    r"|amorti[sz]ation (?:period|term)|^years\b|^number of (?:(?:re)?payments|years)(?! per| a )",
    "frequency": r"(?:payments?|instal+ments?|periods) (?:per|a|/) ?(?:year|annum)",
    "loan to value": r"^(?:loan.to.value|ltv)\b",
    "price": r"^(?:purchase price|property (?:price|value))",
}
_NOT_LEVEL = re.compile(r"balloon|interest.only|grace|bullet|holiday|moratorium|equal principal", re.I)
# Beside a business case, these words may be about the asset and not about the loan.
_MAYBE_NOT_LEVEL = re.compile(r"residual|effective|extra|overpay", re.I)
_DEPOSIT = re.compile(r"deposit|down payment", re.I)
_FREQUENCIES = {
    "monthly": 12,
    "quarterly": 4,
    r"semi.?annual|half.yearly": 2,
    r"(?<!-)\b(?:annual|yearly)": 1,
}


@dataclass(frozen=True)
class Input:
    """`code` reads the figure. `text` is its label, with whatever is written beside it."""

    text: str
    code: str
    value: Decimal
    unit: Unit


@dataclass(frozen=True)
class LoanTerms:
    """`texts` is all that the sheet says of the loan. `is_aside` terms stand beside another table."""

    inputs: dict[str, Input]
    texts: tuple[str, ...] = ()
    is_aside: bool = False

    @property
    def oddity(self) -> str:
        """A word which suggests that the payments are not level, or are not on the whole principal."""
        own = [t for t in self.texts if not self.is_aside or re.search(r"loan|interest|repay", t, re.I)]
        principal = self.inputs.get("principal")
        is_net = not principal or re.search(r"loan|borrowed|financed", principal.text, re.I)
        found = (
            _NOT_LEVEL.search(" ".join(self.texts))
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
                rf"(?:{word}) (?:(?:re)?payment|instal)|(?:paid|payable|frequency:) (?:{word})", text, re.I
            )
        }


def find_terms(cube: Cube) -> LoanTerms | None:
    notes = tuple(note.text for note in cube.table.notes)
    if len(cube.table) < 60 and len(cube.columns) <= 4 and (inputs := _named(_row_inputs(cube))):
        cells = (value for column in cube.columns for value in column.values if isinstance(value, str))
        return LoanTerms(inputs, (*cells, *notes, *cube.titles))
    is_schedule = any(re.search(r"interest|payment", column.name, re.I) for column in cube.columns)
    beside = [
        Input(note.text, f"{cube.variable}.figure({index})", note.figures[0].value, note.figures[0].unit)
        for index, note in enumerate(cube.table.notes)
        if len(note.figures) == 1
    ]
    inputs = {} if is_schedule else _named(beside)
    return LoanTerms(inputs, notes, is_aside=True) if inputs else None


def _row_inputs(cube: Cube) -> list[Input]:
    inputs = []
    for row, label in enumerate(cube.table.labels):
        cells = [(c, value) for c in cube.columns if isinstance(value := c.values[row], Decimal)]
        if label and len(cells) == 1:
            column, value = cells[0]
            remarks = [v for c in cube.columns if isinstance(v := c.values[row], str) and v != label]
            code = f"{cube.variable}.cell({cube.row_key(row)!r}, {column.name!r})"
            inputs.append(Input(": ".join([label, *remarks]), code, value, column.unit_at(row)))
    return inputs


def _named(inputs: list[Input]) -> dict[str, Input]:
    """Each input that one label alone gives, or nothing if they do not make a loan."""
    found = {name: [i for i in inputs if re.search(label, i.text, re.I)] for name, label in _LABELS.items()}
    named = {name: fitting[0] for name, fitting in found.items() if len(fitting) == 1}
    has_principal = "principal" in named or (
        not found["principal"] and {"loan to value", "price"} <= set(named)
    )
    return named if has_principal and {"rate", "term"} <= set(named) else {}
