"""What a loan's terms give at a glance: the amount borrowed, the rate in its several forms, and a fee."""

from __future__ import annotations

import re

from pot_engine.planner.builtin.calculators.loan_terms import LoanTerms
from pot_engine.planner.builtin.calculators.wording import says, text_of
from pot_engine.planner.builtin.code.program import Code, Program, call, infix
from pot_engine.planner.builtin.links.tagging import Item

_IDLE = re.compile(
    r"\b(?:whats?|how much|is|was|are|did|do|on|of|for|in|loan|mortgage|the|paying|hp|hire purchase)\b|,"
)
_CURRENCIES = (("eur", "€", "euro"), ("gbp", "£", "pound", "sterling"), ("usd", "$", "dollar"))
_NO_FEES = r"(?: (?:ignoring|excluding|excl|before|ex|without) fee)?"
_ALL_IN = r"(?:all|total) (?:interest )?rate(?: term)?(?: \(? ?base(?: rate)? (?:\+|plus) margin ?\)?)?"
_COUNT = (
    r"(?:how many|(?:total )?number) (?:monthly )?(?:(?:re)?payment|instal+ment)"
    r"(?: there| total| over| life| all)*"
)
_EFFECTIVE = (
    r"(?:effective (?:annual |yearly )?(?:interest )?rate|annual equivalent rate|ear|aer)"
    rf"(?: (?:with )?(?:monthly compounding|compounded monthly))?{_NO_FEES}"
)


def stated_fact(items: list[Item], terms: LoanTerms, program: Program) -> Code | None:
    """None unless the whole question asks for one of these."""
    text = " ".join(_IDLE.sub("", text_of(items)).split())
    text = " ".join(word for word in text.split() if word not in terms.name)
    if re.fullmatch(
        r"(?:amount |originally )?borrow(?:ed)?(?: originally)?|original (?:amount|principal)", text
    ):
        return _read(terms, "principal")
    if says(items, "^how much .*(?:fee|deposit)$"):
        text += " amount"
    if code := _fee(text, terms, program) or _deposit(text, terms):
        return code
    if code := _count(text, terms) or _loan_to_value(text, terms):
        return code
    rate, base, margin = (_read(terms, name) for name in ("rate", "base rate", "margin"))
    if not rate and base and margin and re.fullmatch(_ALL_IN, text):
        return infix("+", base, margin)
    if (
        rate is None
        or not rate.unit.style
        or re.search(r"effective|per month|monthly rate", rate.label, re.I)
    ):
        return None
    if (terms.has_schedule or terms.name) and re.fullmatch(
        r"(?:annual |nominal )?(?:interest )?rate|rate interest", text
    ):
        return rate
    if terms.frequencies != {12} or not re.search(r"annu|p\.a|nominal", rate.label, re.I):
        return None
    monthly = infix("/", rate, Code("12", "12"))
    if re.fullmatch(r"monthly (?:interest )?rate|(?:interest )?rate per month", text):
        return call("percent", monthly)
    compounded = re.findall(r"compound(?:ed|ing|s):? ([\w-]+ly)", " ".join(terms.texts), re.I)
    if re.fullmatch(_EFFECTIVE, text) and set(compounded) <= {"monthly"}:
        program.note("The effective rate compounds monthly, and leaves out any fee.")
        one = Code("1", "1")
        return call("percent", infix("-", infix("**", infix("+", one, monthly), Code("12", "12")), one))
    return None


def _read(terms: LoanTerms, name: str) -> Code | None:
    found = terms.inputs.get(name)
    return Code(found.code, found.text.split(":")[0], found.unit) if found else None


def _count(text: str, terms: LoanTerms) -> Code | None:
    """How many payments a term in years or months has."""
    term = _read(terms, "term")
    if not term or terms.has_schedule or len(terms.frequencies) != 1 or not re.fullmatch(_COUNT, text):
        return None
    count, label = min(terms.frequencies), f"{term.label} {term.unit}".lower()
    if "monthly" in text and count != 12:
        return None
    length = call("with_unit", term, "''")
    if "month" in label:
        return length if count == 12 else None
    stated = _read(terms, "frequency")
    per_year = call("with_unit", stated, "''") if stated else Code(str(count), str(count))
    return infix("*", length, per_year) if re.search(r"year|\byrs?\b", label) else None


def _loan_to_value(text: str, terms: LoanTerms) -> Code | None:
    principal, value = _read(terms, "principal"), _read(terms, "security") or _read(terms, "price")
    is_asked = re.fullmatch(r"(?:ltv|to value)(?: ratio)?(?: at (?:drawdown|purchase|outset))?(?: %)?", text)
    if not (is_asked and principal and value) or "loan to value" in terms.inputs:
        return None
    return call("percent", infix("/", principal, value))


def _in_money(like: Code) -> str:
    currency = like.unit.currency.lower()
    spelled = next((names for names in _CURRENCIES if currency in names), (currency,))
    return f"(?:{'|'.join(map(re.escape, ('amount', 'cash', 'money', *filter(None, spelled))))})"


def _deposit(text: str, terms: LoanTerms) -> Code | None:
    """A deposit that the sheet gives as a percentage, in money, or the rest of the price."""
    price, share = _read(terms, "price"), _read(terms, "deposit")
    if not price or not share or not share.unit.style or "principal" in terms.inputs:
        return None
    deposit = infix("*", price, share)
    if re.fullmatch(r"(?:amount )?financed?|amount to finance", text):
        return infix("-", price, deposit)
    return deposit if re.fullmatch(rf"(?:deposit|down payment) {_in_money(price)}", text) else None


def _fee(text: str, terms: LoanTerms, program: Program) -> Code | None:
    """A fee that the sheet gives as a percentage, in money, or what is left of the loan after it."""
    fee, principal = _read(terms, "fee"), _read(terms, "principal")
    if not fee or not principal or not fee.unit.style:
        return None
    is_of_loan = re.search(r"of (?:the )?(?:loan|principal)", terms.inputs["fee"].text, re.I)
    if not is_of_loan and re.search(r"limit|commitment|% of", " ".join(terms.texts), re.I):
        return None
    own = rf"(?:{re.escape(fee.label.split()[0].lower())} )?fee"
    is_money = re.fullmatch(rf"{own} {_in_money(principal)}|amount {own}", text)
    is_net = re.fullmatch(rf"(?:net )?proceed (?:after|net) {own}|net proceed", text)
    if not is_money and not is_net:
        return None
    program.note(f"The fee is taken of {principal.label}.")
    charge = infix("*", principal, fee)
    return infix("-", principal, charge) if is_net else charge
