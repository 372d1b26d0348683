"""Level-payment loans, on the sheet's terms or the question's: payment, interest, principal and balance."""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.calculators.loan_facts import stated_fact
from pot_engine.planner.builtin.calculators.loan_terms import LoanTerms, find_terms
from pot_engine.planner.builtin.calculators.loan_wording import (
    FREQUENCIES,
    PAYMENT,
    WHAT_TO_ASK,
    Stretch,
    read_numbers,
    take_comparison,
    take_shift,
    without_moves,
)
from pot_engine.planner.builtin.calculators.schedule_tables import find_schedule
from pot_engine.planner.builtin.calculators.wording import says, without, words_of
from pot_engine.planner.builtin.code.program import Code, Program, call, infix
from pot_engine.planner.builtin.grammar.display import read_display
from pot_engine.planner.builtin.grammar.sentence import Sentence, require_known
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous, Misfit, Unclear
from pot_engine.runtime.unit import same_dimension

_REPAID = "(?:re)?(?:pay|paid)"
_BALANCE = frozenset(("outstanding", "balance", "remaining", "left", "owed", "owe", "owing"))
_LOAN = frozenset(
    ("hp", "loan", "mortgage", "borrow", "borrowed", "repayment", "instalment", "emi", "service")
)
_PAYING = frozenset(("repaid", "repay", "pay", "paying", "service", "repayable", "payable"))
_WORDS = _PAYING | {
    "hp",
    "refinance",
    "refinanced",
    "extend",
    "extended",
    "stretch",
    "new",
    "lender",
    "week",
    "weekly",
    "fortnightly",
    "fortnight",
    "due",
    "component",
    "element",
}
_EVERY = {
    "(?:per|each|every) month": 12,
    "(?:per|each|every) quarter": 4,
    "weekly|week": 52,
    "fortnight(?:ly)?": 26,
}
_PERCENTAGES = ("rate", "base rate", "margin", "loan to value")
_COMPOUNDING = re.compile(r"compound(?:ed|ing|s):? ([\w-]+ly)", re.I)
_RATE = r"interest rate|rate of interest|(?<=at )(?:annual |yearly )?interest|(?<=at N )(?:annual )?interest"
_OF_A_LOAN = r"pay (?:bank|lender)|total (?:interest|repayable)"
_EXTRA_COST = r"(?:extra|additional) (?:monthly cost|cost (?:per|a|each) month)"
# These restate what the calculation does anyway.
_AS_LEVEL = (
    r"(?:if (?:this |it )?(?:were|was|is)|as) "
    r"(?:(?:level|equal) (?:payment|instal+ment)(?: annuity)?|annuity)"
)
_IDLE = (
    r"(?<=N )p(?! m)|is fine|on original (?:amount|principal|loan(?: amount)?)"
    r"|hire purchase|(?:excluding|before|ignoring|without|ex) fee|from (?:day N|start|outset)"
    r"|(?:with |on |keeping )?(?:the )?same (?:amount|principal|term|rate|loan)"
    r"(?: (?:,|, and|and) (?:the )?(?:same )?(?:amount|principal|term|rate))*"
)
_ROLES = (
    *(
        "every",
        "quarter",
        "number",
        "if",
        "over",
        "year",
        "month",
        "per",
        "each",
        "after",
        "first",
        "sum",
        "all",
        "and",
        "equal",
    ),
    *("positive", "absolute", "magnitude", *FREQUENCIES),
)


def plan_loan(items: list[Item], names: Names, program: Program) -> Code | None:
    """None if this is no question about a loan's payments, or if the sheet states the answer."""
    found = (find_terms(cube, words_of(items)) for cube in names.cubes.values())
    loans = [terms for terms in found if terms]
    if len(loans) == 1 and (fact := stated_fact(items, loans[0], program)):
        return fact
    is_as_level = bool(says(items, _AS_LEVEL))
    items = without_moves(without(without(items, _AS_LEVEL), _IDLE))
    words = words_of(items)
    asks_interest = "interest" in words_of(without(items, _RATE))
    if not (words & (PAYMENT | _BALANCE | _PAYING) or asks_interest or says(items, _EXTRA_COST)):
        return None
    if (len(loans) != 1 and names.cubes) or words & {"frequency", "date"}:
        return None
    terms = loans[0] if loans else LoanTerms({})
    is_of_loan = words & (_LOAN | PAYMENT) or says(items, _OF_A_LOAN) or (loans and asks_interest)
    schedule = next(filter(None, (cube.once(find_schedule) for cube in names.cubes.values())), None)
    is_all_loan = loans and (not terms.is_aside or schedule)
    if not is_of_loan and not is_all_loan:
        return None
    sentence = Sentence(item for item in items if not words_of([item]) <= terms.name - _LOAN - PAYMENT)
    shift = take_shift(sentence, program)
    display = read_display(sentence)
    is_extra_cost = says(sentence.items, _EXTRA_COST)
    direction = take_comparison(sentence)
    sentence.items = without(sentence.items, "cost") if is_extra_cost else sentence.items
    require_known(sentence.items, names, "loan", _ROLES, _WORDS | _own_words(terms, names))
    given, stretch = read_numbers(sentence)
    is_stated = not stretch and ("total interest" if asks_interest else "payment") in terms.inputs
    is_plain = not (given or shift or (words & {"total", "life", "service"} and not asks_interest))
    if is_as_level and not direction:
        terms = replace(terms, texts=tuple(re.sub(r"(?i)equal principal", "", text) for text in terms.texts))
    elif (terms.has_schedule and not (given or shift)) or (is_stated and is_plain):
        return None
    elif schedule and not schedule.is_level("payment") and len(given) < 3:
        raise Misfit("The schedule's payments are not level. Name a model with --model.")
    loan = _Loan(sentence, terms, program, given, shift, stretch)
    code = loan.answer(asks_interest)
    if direction:
        if not loans or not (given or shift):
            raise Unclear("Say what changes, as in 'how much more a month at 7%'.")
        now = _Loan(sentence, terms, program, {}, None, stretch).answer(asks_interest)
        new, now = program.keep(code, "as supposed"), program.keep(now, "as it stands")
        moved = infix("-", new, now) if direction > 0 else infix("-", now, new)
        code = replace(moved, label=f"the {'rise' if direction > 0 else 'fall'} in {code.label}")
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


def _own_words(terms: LoanTerms, names: Names) -> frozenset[str]:
    """What the sheet calls the loan, as in "Equipment loan"."""
    found = re.findall(r"(\w+) (?:loan|mortgage)", " | ".join(terms.texts), re.I) if not terms.name else []
    return frozenset(names.vocabulary.stems(" ".join(found))) - {"existing", "old", "other"}


class _Loan:
    """`given` are the question's own terms, and `shift` is how far it moves the rate."""

    def __init__(
        self,
        sentence: Sentence,
        terms: LoanTerms,
        program: Program,
        given: dict[str, Amount],
        shift: Amount | None,
        stretch: Stretch | None,
    ) -> None:
        self.terms, self.program, self.sentence = terms, program, sentence
        self.given, self.stretch, self.words = given, stretch, words_of(sentence.items)
        if terms.oddity:
            raise Ambiguous(
                f"The loan's terms mention '{terms.oddity}', so its payments may not be level. "
                "Name a model with --model."
            )
        self.in_advance = bool(re.search(r"in advance", " ".join(terms.texts), re.I))
        if self.in_advance and "arrear" in self.words:
            raise Ambiguous("The sheet says that the loan is paid in advance. Leave out 'in arrears'.")
        self.per_year, self.times_a_year = self._per_year()
        self.principal, self.balloon = self._principal(), self._balloon()
        self.rate = program.keep(infix("/", self._yearly_rate(shift), self.per_year), "rate per period")
        self.periods = program.keep(self._periods(), "number of payments")
        left = f"-{self.balloon.text}" if self.balloon else "0"
        more = f", {left}, 1" if self.in_advance else f", {left}" if self.balloon else ""
        text = f"-pmt({self.rate.text}, {self.periods.text}, {self.principal.text}{more})"
        self.payment = program.keep(Code(text, "payment"))
        program.note("Payments are level, and the rate is a nominal yearly rate.")

    def _input(self, name: str) -> Code:
        if name in self.given:
            return self.program.amount(self.given[name])
        if (found := self.terms.inputs.get(name)) is None:
            raise Unclear(f"The loan needs a {name}.")
        is_odd = not found.unit.style and found.value >= 1
        is_periodic = re.search(r"month|quarter|period", _COMPOUNDING.sub("", found.text), re.I)
        is_yearly = re.search(r"annu|\bp\.?a\b|per year", found.text, re.I)
        if name in _PERCENTAGES and (is_odd or (is_periodic and not is_yearly)):
            raise Ambiguous(f"'{found.text}' must be a yearly rate, formatted as a percentage.")
        return self.program.keep(Code(found.code, name, found.unit), name)

    def _yearly_rate(self, shift: Amount | None) -> Code:
        compounded = _COMPOUNDING.search(" ".join(self.terms.texts))
        if (
            compounded
            and FREQUENCIES.get(compounded[1].lower().replace("annually", "yearly")) != self.times_a_year
        ):
            raise Ambiguous(
                f"The rate is {compounded[0]}, which is not how often the loan is paid. "
                "Name a model with --model."
            )
        if "rate" in {*self.given, *self.terms.inputs} or not self.terms.inputs:
            rate = self._input("rate")
        else:
            self.program.note("The rate is the base rate plus the margin.")
            rate = infix("+", self._input("base rate"), self._input("margin"))
        return infix("+", rate, self.program.amount(shift)) if shift else rate

    def _principal(self) -> Code:
        inputs = self.terms.inputs
        if "principal" in {*self.given, *inputs} or not inputs:
            return self._input("principal")
        price = self._input("price")
        if "loan to value" in inputs:
            self.program.note("The principal is the price times the loan to value.")
            return self.program.keep(infix("*", price, self._input("loan to value")), "principal")
        self.program.note("The principal is the price less the deposit.")
        deposit = self._input("deposit")
        if not deposit.unit.style and inputs["deposit"].value <= 100:
            raise Ambiguous("The deposit could be an amount or a percentage. Format it as one or the other.")
        deposit = infix("*", price, deposit) if deposit.unit.style else deposit
        return self.program.keep(infix("-", price, deposit), "principal")

    def _balloon(self) -> Code | None:
        if (found := self.terms.inputs.get("balloon")) is None or not found.value:
            return None
        if found.unit.style or found.value <= 500:
            raise Ambiguous("The balloon is not given as an amount. Add a row that has it as one.")
        self.program.note("The balloon is paid with the last payment, on top of it.")
        return self._input("balloon")

    def _per_year(self) -> tuple[Code, int]:
        items = without(
            self.sentence.items, r"(?<=N )(?:a year|per (?:year|annum)|annual(?:ly)?(?! \w*payment))"
        )
        asked = {FREQUENCIES[item.role] for item in items if item.role in FREQUENCIES}
        asked |= {count for word, count in _EVERY.items() if says(items, word)}
        own = self.terms.frequencies
        if "service" in self.words or len(asked) > 1:  # "annual debt service", "6% a year, paid monthly"
            asked -= {1}
        if "frequency" in self.terms.inputs and asked <= own:
            return call("with_unit", self._input("frequency"), "''"), min(own)
        term = self.terms.inputs.get("term")
        said = " ".join(
            [term.text if term else "", *self.given, *_COMPOUNDING.findall(" ".join(self.terms.texts))]
        )
        if not own and asked <= {12} and re.search(r"month", said, re.I):
            self.program.note("The loan is taken to be paid monthly.")
            own = {12}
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
            found = self.terms.inputs["term"]
            label = f"{found.text.split(':')[0]} {found.unit}".lower()
            label = label if re.search(r"payments|month|year|yr", label) else found.text.lower()
            if "payments" in label.split(":")[0]:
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
            if not sentence.has("and") or not words & PAYMENT or self.stretch:
                raise Unclear(WHAT_TO_ASK)
            asks_principal = asks_interest = False
        if words & _BALANCE:
            if words & {"refinance", "refinanced", "new"}:
                raise Ambiguous("Ask for the balance first, and then for the payment on that amount.")
            if asks_interest or not self.stretch or not (sentence.has("after") or "end" in words):
                raise Unclear("Say when, as in 'balance after 24 payments'.")
            return self._balance(self._payments(self.stretch)[1])
        if self.stretch:
            return self._part(self.stretch, asks_interest, asks_principal)
        if asks_principal or sentence.has("after", "first") or "end" in words:
            raise Unclear(WHAT_TO_ASK)
        if "service" in words and sentence.has("yearly") and not asks_interest:
            return Code(infix("*", self.payment, self.per_year).text, "a year's payments on the loan")
        return self._whole(asks_interest)

    def _whole(self, asks_interest: bool) -> Code:
        is_lifelong = bool(self.words & {"life", "lifetime"}) or (asks_interest and "term" in self.words)
        is_total = is_lifelong or self.sentence.has("sum", "all") or "total" in self.words
        is_once = not self.sentence.has("per", "each", "every", "month", "year", *FREQUENCIES)
        is_total = is_total or bool(is_once and says(self.sentence.items, "much interest(?: .*)? (?:pay|if)"))
        if not is_total and not asks_interest and "service" not in self.words:
            is_regular = self.sentence.has("month", "quarter", *FREQUENCIES) or says(
                self.sentence.items, "|".join(_EVERY)
            )
            if not self.words & PAYMENT and not is_regular:
                raise Unclear(WHAT_TO_ASK)
            return Code(self.payment.text, "the level payment on the loan")
        is_periodic = (
            self.sentence.has("per", "each", "every", *FREQUENCIES)
            and not is_lifelong
            and bool(self.terms.inputs)
        )
        if not is_total or is_periodic or self._may_be_part():
            raise Unclear(WHAT_TO_ASK)
        total = infix("*", self.payment, self.periods)
        total = infix("+", total, self.balloon) if self.balloon else total
        if asks_interest:
            return Code(infix("-", total, self.principal).text, "all the payments, less the principal")
        return Code(total.text, "all the payments on the loan")

    def _may_be_part(self) -> bool:
        """ "Total interest over 2 years" may be for a loan of that term, or for 2 years of the sheet's."""
        term, said = self.terms.inputs.get("term"), self.given.get("years") or self.given.get("months")
        is_new_term = self.sentence.has("if") or bool(self.words & {"term", "instead"})
        return bool(term and said and term.value not in (said.value, said.value * 12) and not is_new_term)

    def _payments(self, stretch: Stretch) -> tuple[int, int]:
        """How many payments come before a stretch, and how many by its end."""
        if stretch.is_months and self.times_a_year != 12:
            raise Ambiguous("The loan is not paid monthly. Count in payments or in years.")
        step = self.times_a_year if stretch.in_years else 1
        return (stretch.count - 1) * step if stretch.is_single else 0, stretch.count * step

    def _part(self, stretch: Stretch, asks_interest: bool, asks_principal: bool) -> Code:
        is_by_then = self.sentence.has("after") or "end" in self.words
        if not (asks_interest or asks_principal) or (is_by_then and (asks_interest or stretch.is_single)):
            raise Unclear(WHAT_TO_ASK)
        if is_by_then and not says(self.sentence.items, _REPAID):
            raise Ambiguous("That could be the 'balance' or the 'principal repaid'. Name the one.")
        before, last = self._payments(stretch)
        where = f"payment {last}" if last == before + 1 else f"payments {before + 1} to {last}"
        repaid = infix("-", self._balance(before), self._balance(last))
        if asks_principal:
            return Code(repaid.text, f"the principal repaid in {where}")
        paid = infix("*", self.payment, Code(str(last - before), ""))
        return Code(infix("-", paid, repaid).text, f"the interest in {where}")
