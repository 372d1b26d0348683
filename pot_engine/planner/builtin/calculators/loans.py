"""Level-payment loans, from a block of terms or from the question: payment, interest and balance."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal

from pot_engine.planner.builtin.code.program import Code, Program, call, infix
from pot_engine.planner.builtin.grammar.display import read_display
from pot_engine.planner.builtin.grammar.sentence import Sentence, require_known
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.planner.builtin.tables.cube import Cube

_ROWS = {
    "principal": r"^(?:loan |original )?(?:principal|amount)"
    r"|^loan(?: value)?\b(?! (?:term|date|type|start))|amount (?:borrowed|financed)",
    "rate": r"interest rate|^(?:annual |nominal |fixed )*(?:rate|apr|interest)\b",
    "term": r"^(?:loan )?(?:term|tenor|duration|length)|amorti[sz]ation (?:period|term)"
    r"|^years$|^number of (?:payments|years)",
    "frequency": r"(?:payments?|instal+ments?|periods) (?:per|a) year",
}
_NOT_LEVEL = re.compile(
    r"balloon|residual|interest.only|grace|bullet|holiday"
    r"|deposit|down payment|equal principal|effective|extra",
    re.I,
)
_FREQUENCIES = {"monthly": 12, "quarterly": 4, "semi": 2, "annual": 1, "yearly": 1}
_PAYMENT = frozenset(("payment", "repayment", "instalment", "installment", "emi"))
_BALANCE = frozenset(("outstanding", "balance", "remaining", "left", "owed", "owe", "owing"))
_ROLES = (
    "number",
    "if",
    "over",
    "year",
    "month",
    "monthly",
    "quarterly",
    "yearly",
    "per",
    "each",
    "after",
    "first",
    "sum",
    "all",
    "and",
    "equal",
)


def plan_loan(items: list[Item], names: Names, program: Program) -> Code | None:
    """None if this is no question about a loan's payments."""
    words = {token.stem for item in items for token in item.tokens}
    cube = next(
        (cube for cube in names.cubes.values() if {"principal", "rate", "term"} <= _rows(cube).keys()), None
    )
    is_own = not names.cubes and bool(words & {"loan", "mortgage", "borrow", "borrowed"} or words & _PAYMENT)
    asks = words & (_PAYMENT | _BALANCE | {"repaid"}) or ("interest" in words and "rate" not in words)
    if not asks or not (cube or is_own):
        return None
    if cube and "frequency" in words:
        return None
    sentence = Sentence(items)
    display = read_display(sentence)
    require_known(sentence.items, names, "loan", _ROLES)
    code = _Loan(sentence, cube, program).answer(words)
    if display.places is None:
        return code
    return call("round", program.keep(code), str(display.places), label=f"{code.label}, rounded")


def _rows(cube: Cube) -> dict[str, int]:
    labels = cube.table.labels if len(cube.table) < 40 and len(cube.columns) <= 4 else ()
    found = {
        name: [r for r, text in enumerate(labels) if re.search(pattern, text, re.I)]
        for name, pattern in _ROWS.items()
    }
    return {name: rows[0] for name, rows in found.items() if len(rows) == 1}


class _Loan:
    def __init__(self, sentence: Sentence, cube: Cube | None, program: Program) -> None:
        self.cube, self.program, self.sentence = cube, program, sentence
        self.rows = _rows(cube) if cube else {}
        self.given = _given(sentence)
        texts = (
            [*cube.table.labels, *(str(v) for c in cube.columns for v in c.values), *cube.titles]
            if cube
            else []
        )
        if odd := _NOT_LEVEL.search(" ".join(texts)):
            raise Ambiguous(
                f"The loan's terms mention '{odd[0]}', so its payments may not be level. "
                "Name a model with --model."
            )
        self.in_advance = ", 0, 1" if re.search(r"in advance", " ".join(texts), re.I) else ""
        self.per_year = self._per_year(texts)
        self.principal = self._input("principal")
        self.rate = program.keep(infix("/", self._input("rate"), self.per_year), "rate per period")
        self.periods = program.keep(self._periods(), "number of payments")
        text = f"-pmt({self.rate.text}, {self.periods.text}, {self.principal.text}{self.in_advance})"
        self.payment = program.keep(Code(text, "payment"))
        program.note("Payments are level, and the rate is a nominal yearly rate.")

    def _input(self, name: str) -> Code:
        if name in self.given:
            return self.program.amount(self.given[name])
        if self.cube is None:
            raise Unclear(f"The loan needs a {name}.")
        cube, row = self.cube, self.rows[name]
        column = next((c for c in cube.columns if isinstance(c.values[row], Decimal)), None)
        if column is None or sum(isinstance(c.values[row], Decimal) for c in cube.columns) > 1:
            raise Unclear(f"'{cube.table.labels[row]}' must hold one number.")
        is_odd = not column.unit_at(row).style and Decimal(str(column.values[row])) >= 1
        if name == "rate" and (is_odd or re.search(r"month|quarter", cube.table.labels[row], re.I)):
            raise Ambiguous(f"'{cube.table.labels[row]}' must be a yearly rate, formatted as a percentage.")
        return self.program.keep(Code(f"{cube.variable}.cell({cube.row_key(row)!r}, {column.name!r})", name))

    def _per_year(self, texts: Sequence[str]) -> Code:
        asked = {_FREQUENCIES[item.role] for item in self.sentence.items if item.role in _FREQUENCIES}
        own = {
            n
            for text in texts
            for word, n in _FREQUENCIES.items()
            if re.match(rf"(?:paid |payable |level )?{word}(?!.*(?:rate|interest))", text, re.I)
        }
        if "frequency" in self.rows and self.cube:
            stated = {
                int(v)
                for c in self.cube.columns
                if isinstance(v := c.values[self.rows["frequency"]], Decimal)
            }
            if asked <= stated:
                return self._input("frequency")
            own = stated
        if len(asked | own) != 1 and not (self.sentence.has("if") and len(asked) == 1):
            raise Ambiguous(
                "It is not clear how often the loan is paid. Ask for the 'monthly payment', as its terms say."
            )
        count = str((asked or own).pop())
        return Code(count, count)

    def _periods(self) -> Code:
        if "months" in self.given or "years" in self.given:
            in_months = "months" in self.given
            term = self.program.amount(self.given["months" if in_months else "years"])
        else:
            term = call("with_unit", self._input("term"), "''")
            label = self.cube.table.labels[self.rows["term"]].lower() if self.cube else ""
            label += (
                " ".join(
                    str(c.unit_at(self.rows["term"])) + str(c.values[self.rows["term"]])
                    for c in self.cube.columns
                )
                if self.cube
                else ""
            )
            if "payments" in label:
                return term
            if ("month" in label) == ("year" in label):
                raise Ambiguous(
                    "The term does not say whether it is in years or months. Add that to its label."
                )
            in_months = "month" in label
        if in_months and self.per_year.text == "12":
            return term
        periods = infix("*", term, self.per_year)
        return infix("/", periods, Code("12", "12")) if in_months else periods

    def _balance(self, paid: str) -> Code:
        if self.in_advance:
            raise Unclear(
                "The balance of a loan that is paid in advance needs a model: name one with --model."
            )
        text = f"fv({self.rate.text}, {paid}, {self.payment.text}, -{self.principal.text})"
        return self.program.keep(Code(text, f"balance after {paid} payments"))

    def answer(self, words: set[str]) -> Code:
        given, sentence = self.given, self.sentence
        is_total = sentence.has("sum", "all") or bool(words & {"total", "life", "lifetime"})
        paid = next(
            (
                f"{given[key].value}{per}"
                for key, per in (("payments", ""), ("elapsed", f" * {self.per_year.text}"))
                if key in given
            ),
            "",
        )
        if words & _BALANCE and "interest" not in words:
            if not paid or not sentence.has("after"):
                raise Unclear("Say when, as in 'balance after 24 payments'.")
            return self._balance(paid)
        asks_interest = "interest" in words and "rate" not in words
        if (
            paid
            and asks_interest
            and not sentence.has("after")
            and "payments" in given
            and given["payments"].ordinal
        ):
            before = (
                self._balance(str(given["payments"].value - 1))
                if given["payments"].value > 1
                else self.principal
            )
            return Code(infix("*", before, self.rate).text, f"the interest in payment {paid}")
        if paid and asks_interest and sentence.has("first"):
            text = f"{self.payment.text} * {paid} - ({self.principal.text} - {self._balance(paid).text})"
            return Code(text, f"the interest in the first {paid} payments")
        if (
            paid
            or sentence.has("after", "first")
            or ("principal" in words and not given)
            or (asks_interest and not is_total)
        ):
            raise Unclear(
                "Ask for the payment, the total interest, or the balance after a number of payments."
            )
        if not is_total:
            return Code(self.payment.text, "the level payment on the loan")
        total = infix("*", self.payment, self.periods)
        if asks_interest:
            return Code(infix("-", total, self.principal).text, "all the payments, less the principal")
        return Code(total.text, "the payment × the number of payments")


def _given(sentence: Sentence) -> dict[str, Amount]:
    """The question's own numbers, each known by its form or by the word after it."""
    given: dict[str, Amount] = {}
    for at, item in enumerate(sentence.items):
        following = {token.stem for each in sentence.items[at + 1 : at + 3] for token in each.tokens}
        amount = item.amount if item.role == "number" else None
        if item.role == "first" and sentence.role(at + 1) != "number":
            amount = Amount(Decimal(1), ordinal=True)
        if amount is None:
            continue
        is_elapsed = sentence.role(at - 1) in ("after", "first") or amount.ordinal
        if amount.percent:
            name = "rate"
        elif sentence.role(at + 1) == "year":
            name = "elapsed" if is_elapsed else "years"
        elif is_elapsed and (following & _PAYMENT or sentence.role(at + 1) == "month"):
            name = "payments"
        elif sentence.role(at + 1) == "month":
            name = "months"
        else:
            name = "principal" if amount.full >= 500 and not is_elapsed else ""
        if not name or name in given:
            raise Unclear(f"It is not clear which of the loan's terms '{item.text}' is.")
        given[name] = Amount(amount.full, 0, amount.currency, amount.percent, amount.ordinal)
    return given
