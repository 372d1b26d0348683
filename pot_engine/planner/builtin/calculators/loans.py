"""Level-payment loans, on the sheet's terms or the question's: payment, interest, principal and balance."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from pot_engine.planner.builtin.calculators.loan_facts import stated_fact
from pot_engine.planner.builtin.calculators.loan_terms import LoanTerms, find_terms
from pot_engine.planner.builtin.calculators.schedule_tables import find_schedule
from pot_engine.planner.builtin.calculators.wording import says, without, words_of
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
_MOVES = {"rise": 1, "higher": 1, "plus": 1, "fall": -1, "lower": -1, "minus": -1}
_PERCENTAGES = ("rate", "base rate", "margin", "loan to value")
_COMPOUNDING = re.compile(r"compound(?:ed|ing|s):? ([\w-]+ly)", re.I)
_RATE = r"interest rate|rate of interest|(?<=at )(?:annual |yearly )?interest|(?<=at N )(?:annual )?interest"
_OF_A_LOAN = r"pay (?:bank|lender)|total (?:interest|repayable)"
_EXTRA_COST = r"(?:extra|additional) (?:monthly cost|cost (?:per|a|each) month)"
_LARGEST_MOVE = Decimal("0.03")
# These restate what the calculation does anyway.
_IDLE = (
    r"hire purchase|(?:excluding|before|ignoring|without|ex) fee|from (?:day N|start|outset)"
    r"|(?:with |on |keeping )?(?:the )?same (?:amount|principal|term|rate|loan)"
    r"(?: and (?:the )?(?:same )?(?:amount|principal|term|rate))?"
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
    """None if this is no question about a loan's payments, or if the sheet states the answer."""
    found = (find_terms(cube, words_of(items)) for cube in names.cubes.values())
    loans = [terms for terms in found if terms]
    if len(loans) == 1 and (fact := stated_fact(items, loans[0], program)):
        return fact
    items = _without_moves(without(items, _IDLE))
    words = words_of(items)
    asks_interest = "interest" in words_of(without(items, _RATE))
    if not (words & (_PAYMENT | _BALANCE | _PAYING) or asks_interest or says(items, _EXTRA_COST)):
        return None
    if (len(loans) != 1 and names.cubes) or words & {"frequency", "date"}:
        return None
    terms = loans[0] if loans else LoanTerms({})
    is_of_loan = words & (_LOAN | _PAYMENT) or says(items, _OF_A_LOAN) or (loans and asks_interest)
    is_all_loan = loans and (not terms.is_aside or any(c.once(find_schedule) for c in names.cubes.values()))
    if not is_of_loan and not is_all_loan:
        return None
    sentence = Sentence(item for item in items if not words_of([item]) <= terms.name - _LOAN - _PAYMENT)
    shift = _take_shift(sentence, program)
    display = read_display(sentence)
    is_extra_cost = says(sentence.items, _EXTRA_COST)
    direction = _take_comparison(sentence)
    sentence.items = without(sentence.items, "cost") if is_extra_cost else sentence.items
    require_known(sentence.items, names, "loan", _ROLES, _WORDS | _own_words(terms, names))
    given, stretch = _read_numbers(sentence)
    is_stated = not stretch and ("total interest" if asks_interest else "payment") in terms.inputs
    is_plain = not (given or shift or (words & {"total", "life", "service"} and not asks_interest))
    if (terms.has_schedule and not (given or shift)) or (is_stated and is_plain):
        return None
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


def _without_moves(items: list[Item]) -> list[Item]:
    """ "Rises to 7%" sets the rate, whichever way it moves."""
    following = [*(item.role for item in items[1:]), ""]
    pairs = zip(items, following, strict=False)
    return [item for item, after in pairs if not (item.role in ("rise", "fall", "change") and after == "to")]


def _take_shift(sentence: Sentence, program: Program) -> Amount | None:
    """ "Up 50 bps" or "1 point lower". "Up 1%" is a point too, but "up 10%" could be a tenth."""
    for at, item in enumerate(sentence.items):
        in_points = bool(says(sentence.items[at + 1 : at + 2], "(?:percentage |% )?(?:point|pts?)|ppt?"))
        before, after = at - 1 - (sentence.role(at - 1) == "by"), at + 1 + in_points
        if not item.amount:
            continue
        if not in_points and not re.search(r"bp|basis", item.text, re.I):
            is_moved = {sentence.role(before), sentence.role(after)} & {"rise", "fall", "higher", "lower"}
            is_small = item.amount.percent and item.amount.value <= _LARGEST_MOVE
            if not (is_small and is_moved and says(sentence.items[max(before - 2, 0) : at], "rate")):
                continue
            program.note(f"A move of {item.text} in the rate is taken as percentage points.")
        start, end = (before, after) if sentence.role(before) in _MOVES else (at, after + 1)
        sign = _MOVES.get(sentence.role(before)) or _MOVES.get(sentence.role(after))
        if not sign:
            raise Unclear("Say which way the rate moves, as in 'if the rate rises 50 bps'.")
        sentence.cut(start, end)
        sentence.items = without(sentence.items, "margin|spread|base")
        size = item.amount.value if item.amount.percent else item.amount.value.scaleb(-2)
        return Amount(sign * size, percent=True)
    return None


def _take_comparison(sentence: Sentence) -> int:
    """1 for "how much more", -1 for "how much do we save", and 0 if the new figure itself is wanted."""
    end = sentence.find("if", "number")
    for at, item in enumerate(sentence.items[:end]):
        word = item.tokens[0].stem
        is_extra = word in ("extra", "additional") and says(
            sentence.items[at + 1 : at + 2], "interest|per|cost|monthly"
        )
        if item.role in ("higher", "rise", "change") or is_extra:
            sentence.cut(at, at + 1)
            return 1
        if item.role in ("lower", "fall") or word in ("less", "save", "saved", "saving"):
            sentence.cut(at, at + 1)
            return -1
    return 0


class _Loan:
    """`given` are the question's own terms, and `shift` is how far it moves the rate."""

    def __init__(
        self,
        sentence: Sentence,
        terms: LoanTerms,
        program: Program,
        given: dict[str, Amount],
        shift: Amount | None,
        stretch: _Stretch | None,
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
            and _FREQUENCIES.get(compounded[1].lower().replace("annually", "yearly")) != self.times_a_year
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
        asked = {_FREQUENCIES[item.role] for item in items if item.role in _FREQUENCIES}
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
        is_once = not self.sentence.has("per", "each", "every", "month", "year", *_FREQUENCIES)
        is_total = is_total or bool(is_once and says(self.sentence.items, "much interest(?: .*)? (?:pay|if)"))
        if not is_total and not asks_interest and "service" not in self.words:
            is_regular = self.sentence.has("month", "quarter", *_FREQUENCIES) or says(
                self.sentence.items, "|".join(_EVERY)
            )
            if not self.words & _PAYMENT and not is_regular:
                raise Unclear(_WHAT_TO_ASK)
            return Code(self.payment.text, "the level payment on the loan")
        is_periodic = (
            self.sentence.has("per", "each", "every", *_FREQUENCIES)
            and not is_lifelong
            and bool(self.terms.inputs)
        )
        if not is_total or is_periodic or self._may_be_part():
            raise Unclear(_WHAT_TO_ASK)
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
        is_limit = name in ("principal", "rate") and sentence.role(at - 1) == "over"
        if (
            not name
            or name in given
            or is_monthly_rate
            or is_limit
            or sentence.role(at - 1) in ("after", "first")
        ):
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
