"""Level-payment loans, on the sheet's terms or the question's: payment, interest, principal and balance."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal

from pot_engine.planner.builtin.calculators.loan_terms import LoanTerms, find_terms
from pot_engine.planner.builtin.code.program import Code, Program, call, infix
from pot_engine.planner.builtin.grammar.display import read_display
from pot_engine.planner.builtin.grammar.sentence import Sentence, require_known
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.runtime.unit import same_dimension

_FREQUENCIES = {"monthly": 12, "quarterly": 4, "yearly": 1}
_PAYMENT = frozenset(("payment", "repayment", "instalment", "installment", "emi"))
_BALANCE = frozenset(("outstanding", "balance", "remaining", "left", "owed", "owe", "owing"))
_LOAN = frozenset(("loan", "mortgage", "borrow", "borrowed", "repayment", "instalment", "emi", "service"))
_ROLES = (
    *("number", "if", "over", "year", "month", "per", "each", "after", "first", "sum", "all", "and", "equal"),
    *("positive", "absolute", "magnitude", *_FREQUENCIES),
)
_WHAT_TO_ASK = "Ask for the payment, the total interest, or the balance after a number of payments."


@dataclass(frozen=True)
class _Stretch:
    """Some of the loan's life, in years or else in payments: the first `count`, or only the last of them."""

    count: int
    in_years: bool
    is_single: bool = False
    is_months: bool = False


def plan_loan(items: list[Item], names: Names, program: Program) -> Code | None:
    """None if this is no question about a loan's payments."""
    words = {token.stem for item in items for token in item.tokens}
    text = " ".join(token.stem for item in items for token in item.tokens if token.kind != "number")
    is_rate = re.search(r"interest rate|rate of interest|at (annual |yearly )?interest", text)
    asks_interest = len(re.findall(r"\binterest\b", text)) > bool(is_rate)
    if not (words & (_PAYMENT | _BALANCE | {"repaid", "repay", "pay", "service"}) or asks_interest):
        return None
    terms = next(filter(None, map(find_terms, names.cubes.values())), None)
    if (terms is None and names.cubes) or "frequency" in words:
        return None
    if (terms is None or terms.is_aside) and not words & (_LOAN | _PAYMENT):
        return None
    sentence = Sentence(_without_moves(items))
    display = read_display(sentence)
    require_known(sentence.items, names, "loan", _ROLES)
    loan = _Loan(sentence, terms or LoanTerms({}), program, words)
    code = loan.answer(asks_interest)
    own = loan.principal.unit.currency
    if (
        display.scale
        or display.style
        or (display.currency and own and not same_dimension(display.currency, own))
    ):
        raise Unclear("A loan's figures are given in the unit of its principal. Leave the other unit out.")
    if display.places is None:
        return code
    return call("round", program.keep(code), str(display.places), label=f"{code.label}, rounded")


def _without_moves(items: list[Item]) -> list[Item]:
    """ "Rises to 7%" sets the rate, whichever way it moves."""
    following = [*(item.role for item in items[1:]), ""]
    pairs = zip(items, following, strict=True)
    return [item for item, after in pairs if not (item.role in ("rise", "fall", "change") and after == "to")]


class _Loan:
    def __init__(self, sentence: Sentence, terms: LoanTerms, program: Program, words: set[str]) -> None:
        self.terms, self.program, self.sentence, self.words = terms, program, sentence, words
        self.given, self.stretch = _read_numbers(sentence)
        if terms.oddity:
            raise Ambiguous(
                f"The loan's terms mention '{terms.oddity}', so its payments may not be level. "
                "Name a model with --model."
            )
        self.in_advance = ", 0, 1" if re.search(r"in advance", " ".join(terms.texts), re.I) else ""
        if self.in_advance and "arrear" in words:
            raise Ambiguous("The sheet says that the loan is paid in advance. Leave out 'in arrears'.")
        self.per_year, self.times_a_year = self._per_year()
        self.principal = self._principal()
        self.rate = program.keep(infix("/", self._input("rate"), self.per_year), "rate per period")
        self.periods = program.keep(self._periods(), "number of payments")
        text = f"-pmt({self.rate.text}, {self.periods.text}, {self.principal.text}{self.in_advance})"
        self.payment = program.keep(Code(text, "payment"))
        program.note("Payments are level, and the rate is a nominal yearly rate.")

    def _input(self, name: str) -> Code:
        if name in self.given:
            return self.program.amount(self.given[name])
        if (found := self.terms.inputs.get(name)) is None:
            raise Unclear(f"The loan needs a {name}.")
        is_odd = not found.unit.style and found.value >= 1
        if name in ("rate", "loan to value") and (is_odd or re.search(r"month|quarter", found.text, re.I)):
            raise Ambiguous(f"'{found.text}' must be a yearly rate, formatted as a percentage.")
        return self.program.keep(Code(found.code, name, found.unit), name)

    def _principal(self) -> Code:
        if "principal" in {*self.given, *self.terms.inputs} or not self.terms.inputs:
            return self._input("principal")
        self.program.note("The principal is the price times the loan to value.")
        return self.program.keep(infix("*", self._input("price"), self._input("loan to value")), "principal")

    def _per_year(self) -> tuple[Code, int]:
        asked = {_FREQUENCIES[item.role] for item in self.sentence.items if item.role in _FREQUENCIES}
        asked |= (
            {12} if re.search(r"(per|each) month", " ".join(i.role for i in self.sentence.items)) else set()
        )
        own = self.terms.frequencies
        if "service" in self.words or len(asked) > 1:  # "annual debt service", "6% a year, paid monthly"
            asked -= {1}
        if "frequency" in self.terms.inputs and asked <= own:
            return self._input("frequency"), min(own)
        if len(asked | own) != 1 and not (self.sentence.has("if") and len(asked) == 1 and asked != {1}):
            raise Ambiguous(
                "It is not clear how often the loan is paid. Ask for the 'monthly payment', as its terms say."
            )
        count = (asked or own).pop()
        return Code(str(count), str(count)), count

    def _periods(self) -> Code:
        if "months" in self.given or "years" in self.given:
            in_months = "months" in self.given
            term = self.program.amount(self.given["months" if in_months else "years"])
        else:
            term = call("with_unit", self._input("term"), "''")
            label = f"{self.terms.inputs['term'].text} {self.terms.inputs['term'].unit}".lower()
            if "payments" in label:
                return term
            if ("month" in label) == bool(re.search(r"year|\byrs?\b", label)):
                raise Ambiguous(
                    "The term does not say whether it is in years or months. Add that to its label."
                )
            in_months = "month" in label
        if in_months and self.per_year.text == "12":
            return term
        periods = infix("*", term, self.per_year)
        return infix("/", periods, Code("12", "12")) if in_months else periods

    def _balance(self, paid: int) -> Code:
        if self.in_advance:
            raise Unclear(
                "The balance of a loan that is paid in advance needs a model: name one with --model."
            )
        if not paid:
            return self.principal
        too_late = f"The loan ends before payment {paid}. Ask about an earlier one."
        self.program.lines += [f"if {paid} > {self.periods.text}:", f"    decline({too_late!r})"]
        text = f"fv({self.rate.text}, {paid}, {self.payment.text}, -{self.principal.text})"
        return self.program.keep(Code(text, f"balance after {paid} payments"))

    def answer(self, asks_interest: bool) -> Code:
        words, sentence = self.words, self.sentence
        asks_principal = bool(words & {"principal", "capital"}) and "principal" not in self.given
        if asks_principal and asks_interest:  # "the payment of principal and interest"
            if not sentence.has("and") or not words & _PAYMENT or self.stretch:
                raise Unclear(_WHAT_TO_ASK)
            asks_principal = asks_interest = False
        if words & _BALANCE:
            if asks_interest or not self.stretch or not (sentence.has("after") or "end" in words):
                raise Unclear("Say when, as in 'balance after 24 payments'.")
            return self._balance(self._payments(self.stretch)[1])
        if self.stretch:
            return self._part(self.stretch, asks_interest, asks_principal)
        if asks_principal or sentence.has("after", "first") or "end" in words:
            raise Unclear(_WHAT_TO_ASK)
        if "service" in words and sentence.has("yearly") and not asks_interest:
            return Code(infix("*", self.payment, self.per_year).text, "a year's payments on the loan")
        return self._whole(asks_interest)

    def _whole(self, asks_interest: bool) -> Code:
        is_lifelong = bool(self.words & {"life", "lifetime"}) or (asks_interest and "term" in self.words)
        is_total = is_lifelong or self.sentence.has("sum", "all") or "total" in self.words
        if not is_total and not asks_interest and "service" not in self.words:
            if not self.words & _PAYMENT and not self.sentence.has("month", *_FREQUENCIES):
                raise Unclear(_WHAT_TO_ASK)
            return Code(self.payment.text, "the level payment on the loan")
        is_periodic = (
            self.sentence.has("per", "each", *_FREQUENCIES) and not is_lifelong and bool(self.terms.inputs)
        )
        if not is_total or is_periodic or self._may_be_part():
            raise Unclear(_WHAT_TO_ASK)
        total = infix("*", self.payment, self.periods)
        if asks_interest:
            return Code(infix("-", total, self.principal).text, "all the payments, less the principal")
        return Code(total.text, "the payment × the number of payments")

    def _may_be_part(self) -> bool:
        """ "Total interest over 2 years" may be for a loan of that term, or for 2 years of the sheet's."""
        term, said = self.terms.inputs.get("term"), self.given.get("years") or self.given.get("months")
        is_new_term = self.sentence.has("if") or bool(self.words & {"term", "instead"})
        return bool(term and said and term.value not in (said.value, said.value * 12) and not is_new_term)

    def _payments(self, stretch: _Stretch) -> tuple[int, int]:
        """How many payments come before a stretch, and how many by its end."""
        if stretch.is_months and self.times_a_year != 12:
            raise Ambiguous("The loan is not paid monthly. Count in payments or in years.")
        step = self.times_a_year if stretch.in_years else 1
        return (stretch.count - 1) * step if stretch.is_single else 0, stretch.count * step

    def _part(self, stretch: _Stretch, asks_interest: bool, asks_principal: bool) -> Code:
        is_by_then = self.sentence.has("after") or "end" in self.words
        if not (asks_interest or asks_principal) or (is_by_then and (asks_interest or stretch.is_single)):
            raise Unclear(_WHAT_TO_ASK)
        before, last = self._payments(stretch)
        where = f"payment {last}" if last == before + 1 else f"payments {before + 1} to {last}"
        repaid = infix("-", self._balance(before), self._balance(last))
        if asks_principal:
            return Code(repaid.text, f"the principal repaid in {where}")
        paid = infix("*", self.payment, Code(str(last - before), ""))
        return Code(infix("-", paid, repaid).text, f"the interest in {where}")


def _read_numbers(sentence: Sentence) -> tuple[dict[str, Amount], _Stretch | None]:
    """The question's own terms, each known by its form or the word beside it, and the stretch asked about."""
    given: dict[str, Amount] = {}
    stretches = []
    for at, item in enumerate(sentence.items):
        amount = item.amount if item.role == "number" else None
        if item.role == "first" and sentence.role(at + 1) != "number":
            amount = Amount(Decimal(1), ordinal=True)
        if amount is None:
            continue
        if stretch := _stretch(sentence, at, amount):
            stretches.append(stretch)
            continue
        name = {"year": "years", "month": "months"}.get(sentence.role(at + 1), "")
        name = "rate" if amount.percent else name or ("principal" if amount.full >= 500 else "")
        is_monthly_rate = amount.percent and "month" in (sentence.role(at + 1), sentence.role(at + 2))
        if not name or name in given or is_monthly_rate or sentence.role(at - 1) in ("after", "first"):
            raise Unclear(f"It is not clear which of the loan's terms '{item.text}' is.")
        given[name] = Amount(amount.full, 0, amount.currency, amount.percent)
    if len(stretches) > 1:
        raise Unclear(_WHAT_TO_ASK)
    return given, next(iter(stretches), None)


def _stretch(sentence: Sentence, at: int, amount: Amount) -> _Stretch | None:
    """ "After 2 years", "the first 12 payments", "the 24th monthly repayment" or "year 3"."""

    def noun(place: int) -> str:
        item = sentence.items[place] if sentence.role(place) else None
        return "" if item is None else "payment" if item.tokens[0].stem in _PAYMENT else item.role

    nouns = ("year", "month", "payment")
    before, after = noun(at - 1), noun(sentence.skip(at + 1, *_FREQUENCIES))
    if not amount.is_count or not 0 < amount.value < 500:
        return None
    if after in nouns and (amount.ordinal or before in ("after", "first")):
        return _Stretch(int(amount.value), after == "year", amount.ordinal, after == "month")
    if before in nouns and after not in nouns:
        return _Stretch(int(amount.value), before == "year", True, before == "month")
    return None
