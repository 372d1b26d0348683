"""Rate cards and tax bands: the tier that a quantity falls in, its rates, and the charge for the quantity."""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.calculators.tier_cards import Card, broken_limits, find_card, find_floor
from pot_engine.planner.builtin.calculators.tier_facts import TIERS, floor_of, rate_of, start_of
from pot_engine.planner.builtin.calculators.wording import says, text_of, without, words_of
from pot_engine.planner.builtin.code.program import Code, Program, call, infix
from pot_engine.planner.builtin.grammar.sentence import Sentence, require_known
from pot_engine.planner.builtin.lexicon.tokens import Amount, currency_of, root
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous, Misfit, either, quoted
from pot_engine.runtime.data import Column
from pot_engine.runtime.unit import same_dimension

CHARGE = r"(?:commission|bill|charge|fee|tax|rebate|bonus|royalty|duty)"
TIER = f"(?:{'|'.join(TIERS)})"
_WHOLE = rf"{CHARGE}|total|cost|quote|invoice|pay|payable|payout|owe|owed|due|earn|earned|value|how much"
_ALL_IN = r"all in|in all|landed|delivered|including everything"
_LEAVING_OUT = r"(?:excluding|excl|no|ex|before|without|ignoring)"
# The amount is the charge, and the quantity is what is asked.
_CHARGE_GIVEN = rf"to (?:earn|make) N|to (?:\S+ )?N (?:[a-z]{{3}} )?(?:in |of )?{CHARGE}"
_SALES_TAXES = frozenset(("vat", "gst", "hst"))
_COMPARING = ("above", "over", "below", "at_least", "at_most", "or_more", "or_less", "between", "count")
_ROLES = (
    *(
        "number",
        "which",
        "who",
        "fall",
        "average",
        "per",
        "each",
        "monthly",
        "yearly",
        "month",
        "year",
        "quarterly",
        "quarter",
    ),
    *("sum", "if", "currency", "percent", "including", "and", "plus"),
)
_SPANS = {"month": ("monthly", "month"), "quarter": ("quarterly", "quarter"), "annu|year": ("yearly", "year")}
_WORDS = frozenset(
    """quote qualify reach reached hit buy buying bought ordered ordering purchase want used use block slab
    level quantity piece item put belong client someone value list good single member store dealer distributor
    partner reseller agent fund mandate portfolio""".split()  # noqa: SIM905
)
# What is charged on top of a price.
_EXTRA = re.compile(r"freight|shipping|delivery|set.?up|handling|fixed|standing|base fee|surcharge", re.I)
_FIXED_FEE = re.compile(
    r"(?:monthly |fixed )*(?:account|platform|base|service|subscription|monthly) fee"
    r"(?: per (?:customer|account|month))*:",
    re.I,
)
_ADJUSTING = re.compile(r"fee|minimum|allowance|deduction|cap\b|discount|base|fixed", re.I)
_ON_REQUEST = re.compile(r"optional|if requested|on request|one.(?:off|time) onboarding", re.I)
_RENTAL = re.compile(r"\b(?:rent|rental|hire)\b", re.I)
_PER_UNIT = re.compile(r"(?:\bper |/ ?)(?!order|month|year|mo\b|annum|\d)|\bunit\b|\beach\b|\brate\b", re.I)


def plan_tiers(items: list[Item], names: Names, program: Program) -> Code | None:
    """None unless a table is a rate card, and the question gives one quantity."""
    card = next(filter(None, (cube.once(find_card) for cube in names.cubes.values())), None)
    if card is None:
        if len(names.cubes) == 1 and any(item.role == "number" for item in items):
            for problem in filter(None, (cube.once(broken_limits) for cube in names.cubes.values())):
                raise Ambiguous(problem)
        return None
    if len(names.cubes) == 1:
        _require_own(items, card, names)
    if code := start_of(items, card) or rate_of(items, card) or floor_of(items, card):
        return code
    if says(items, f"{TIER} N(?! [a-z]+$)|{TIER} N .*N") or _numbers_a_tier(items, card):
        return None
    items = _without_one(without(items, "(?<=fall )under|(?<=come )under"))
    if says(items, f"{CHARGE} (?:on|for) .*(?:above|over) N") and not Sentence(items).has("which", "count"):
        raise Misfit("Give the whole quantity and ask for its charge, as in 'commission on 150,000'.")
    amounts = [item for item in items if item.role == "number"] or [item for item in items if item.amount]
    if len(amounts) != 1 or any(item.role in _COMPARING for item in items):
        return None
    amount = amounts[0].amount
    if amount is None or amount.percent or (amount.ordinal and not says(items, f"which {TIER}")):
        return None
    if amounts[0].role == "date" and card.unit.currency and not says(items, r"on @\S+"):
        return None
    _check_amount(items, card)
    in_ones = amount if card.unit.currency or card.unit.scale else Amount(amount.full, 0, amount.currency)
    quantity = program.keep(program.amount(in_ones, Code("", "", card.unit)), "quantity")
    items = [replace(item, role="number") if item is amounts[0] else item for item in items]
    return Tiers(items, card, names, program, quantity, amount).answer()


def _require_own(items: list[Item], card: Card, names: Names) -> None:
    """The limits are named for what they measure, but they do not answer for a list of it."""
    words, vocabulary = card.cube.words, names.vocabulary
    own = words(" ".join(column.name for column in card.cube.columns))
    known = own | (_WORDS | vocabulary.of_class("tier")) - {"customer", "rep", "salesperson"}
    if (by := says(items, r"(?<=by )[a-z]+$")) and by not in known:
        raise Misfit(f"The tiers are not listed by {by}. Select the table that is.")
    limits = words(" ".join(c.name for c in card.limits)) - words(" ".join(c.name for c in card.figures))
    if says(items, r"(?<=total )[a-z]+$") in limits and not any(item.amount for item in items):
        raise Misfit("The limits of tiers do not add up. Select the table that has the amounts.")


def _without_one(items: list[Item]) -> list[Item]:
    """The "one" of "in one month" is no quantity."""
    spans = {at - 1 for at, item in enumerate(items) if item.role in ("month", "quarter", "year")}
    return [i for at, i in enumerate(items) if not (at in spans and i.amount and i.amount.full == 1)]


def _numbers_a_tier(items: list[Item], card: Card) -> bool:
    """The 3 of "tier 3 rate", "tier no 3" or "3rd tier rate" is no quantity."""
    if not says(items, f"(?<!which )(?<!what ){TIER} (?:(?:no|number|#) )?N|N {TIER}"):
        return False
    amounts = [item.amount for item in items if item.amount]
    return all(amount.is_count and amount.value <= len(card.cube.table) for amount in amounts)


def _check_amount(items: list[Item], card: Card) -> None:
    """The question's amount must be the quantity."""
    if says(items, _CHARGE_GIVEN) or says(
        items, rf"{CHARGE} (?:of|is|was) N$|N (?:in |of )?{CHARGE}$|from N|(?:price|rate) (?:of|is) N$"
    ):
        raise Ambiguous("Give the quantity and ask for its charge, as in 'commission on 150,000'.")
    is_money = card.unit.currency or any(column.unit.style for column in card.figures)
    if not is_money and any(item.amount and item.amount.currency for item in items):
        raise Ambiguous("The tiers are by quantity, not by amount. Give a quantity.")


def _check_currency(items: list[Item], card: Card) -> None:
    own = [column.unit.currency for column in card.cube.columns if column.unit.currency]
    for asked in (currency_of(item.tokens[0]) for item in items if item.role == "currency"):
        if own and not same_dimension(asked, own[0]):
            raise Ambiguous(f"The tiers are in {own[0]}, not {asked}. Ask for the charge in {own[0]}.")


def _quantity_words(card: Card, names: Names) -> frozenset[str]:
    """What another table calls the quantity: "card turnover", where the limits say "turnover"."""
    limits = card.cube.words(" ".join(column.name for column in card.limits)) - {"from", "to", "over"}
    others = (cube for cube in names.cubes.values() if cube.position != card.cube.position)
    fitting = [own for cube in others for c in cube.columns if (own := cube.words(c.name)) & limits]
    return fitting[0] if len(fitting) == 1 else frozenset()


class Tiers:
    """`amount` is the quantity as typed, if it came with the question."""

    def __init__(
        self,
        items: list[Item],
        card: Card,
        names: Names,
        program: Program,
        quantity: Code,
        amount: Amount | None,
    ) -> None:
        self.card, self.program, self.quantity, self.amount = card, program, quantity, amount
        _check_currency(items, card)
        self.items = without(items, _ALL_IN)
        self.is_all_in = len(self.items) < len(items)
        self.fee = self._fixed_fee()
        self.is_fee_settled = self.adds_fee = False
        self.waived: set[int] = set()
        self.left_out = self._take_left_out()
        self._take_added_fee()
        headings = card.cube.words(" ".join(column.name for column in card.cube.columns))
        require_known(self.items, names, "tier", _ROLES, headings | _WORDS | _quantity_words(card, names))
        self._check_time(headings)
        self.named = self._named(self.items)
        self.is_marginal = card.is_marginal(text_of(items))
        program.lines.append(f"tiers = list({card.cube.variable})")

    def _take_left_out(self) -> list[Column]:
        phrase = f"{_LEAVING_OUT} (?:(?!N|,)\\S+ ?)+"
        rest = without(self.items, phrase)
        columns = self._named([item for item in self.items if not any(item is kept for kept in rest)])
        said = set(says(self.items, phrase).split()[1:]) - {"and", "or", "no"}
        known = self.card.cube.words(" ".join(column.name for column in columns))
        if self.fee and "fee" in said:
            known, self.is_fee_settled = known | self.card.cube.words(self.fee.label), True
        for index, note in enumerate(self.card.cube.table.notes):  # a charge apart from the tiers
            own = set(map(root, self.card.cube.words(note.text)))
            if any(figure.cell for figure in note.figures) and {"fee"} < {"fee", *map(root, said)} <= {
                "fee",
                *own,
            }:
                known |= said
                self.waived.add(index)
        if re.search(r"(?:before|ex\w*|plus) (?:vat|gst|hst)", self.card.notes, re.I):
            known |= _SALES_TAXES
        self.items = rest if said <= known else self.items
        return columns

    def _fixed_fee(self) -> Code | None:
        """The one fee that a note adds to every bill."""
        cube = self.card.cube
        fees = [
            Code(f"{cube.variable}.figure({index})", note.text.split(":")[0])
            for index, note in enumerate(cube.table.notes)
            if len(note.figures) == 1 and not note.figures[0].unit.style and _FIXED_FEE.match(note.text)
        ]
        return fees[0] if len(fees) == 1 else None

    def _take_added_fee(self) -> None:
        if self.fee and not self.is_fee_settled:
            own = "|".join(map(re.escape, self.card.cube.words(self.fee.label)))
            rest = without(self.items, f"(?:including|incl|with|plus) (?:(?:{own}) )*fee")
            self.is_fee_settled = self.adds_fee = len(rest) < len(self.items)
            self.items = rest

    def _check_time(self, headings: frozenset[str]) -> None:
        text = " ".join([self.card.notes, *headings])
        for word, roles in _SPANS.items():
            is_yearly_tax = "year" in roles and says(self.items, "tax")
            if Sentence(self.items).has(*roles) and not re.search(word, text, re.I) and not is_yearly_tax:
                raise Ambiguous(f"The table does not say that its tiers are {roles[0]}. Leave that word out.")

    def _named(self, items: list[Item]) -> list[Column]:
        """The columns of figures that `items` name, by the words that come before "per"."""
        cube, words = self.card.cube, words_of(items)
        units = cube.words(" ".join(column.name for column in self.card.limits)) | {"unit", "percent"}
        said = [
            (c, (cube.words(c.name.lower().split(" per ")[0]) - units) & words) for c in self.card.figures
        ]
        return [c for c, own in said if own and not any(own < other for _, other in said)]

    def answer(self) -> Code:
        items, card = self.items, self.card
        asks_rate = says(items, "rate|per|each|unit (?:price|cost)|%|percent|percentage|appl(?:y|icable|ies)")
        if says(items, "effective|average|blended"):
            ratio = infix("/", self.program.keep(self._charge(), "charge"), self.quantity)
            style = self._rate().unit.style
            return call("bps" if style == "bps" else "percent", ratio) if style else ratio
        asks_tier = says(items, rf"(?:which|what) (?:\w+ ){{0,2}}{TIER}|^(?:\w+ )?{TIER} (?:for|of|at|on)")
        asks_tier = asks_tier or says(items, f"^{TIER}(?: in)?$")
        if asks_tier and not says(items, f"and|(?:rate|price|cost) (?:for|of|in|at) .*{TIER}"):
            if not says(items, f"{TIER} (?:rate|price)"):
                return self._cell(card.name or self._rate())
            return self._cell(self._rate())
        if says(items, "and") and not says(items, "(?:including|with|plus) .*and"):
            raise Ambiguous("Ask for one thing at a time: the tier, its rate or the charge.")
        if says(items, "marginal") and not says(items, f"{CHARGE} (?:on|for)"):
            return self._cell(self._rate())
        column = self.named[0] if len(self.named) == 1 and not self._adds(self.named[0]) else self._rate()
        if not self._is_per_unit(column) and not self._extras_named():
            return self._cell(column)
        is_discount = re.search(r"discount", column.name, re.I)
        if is_discount and not asks_rate and says(items, "how much|total|cost|pay|price|amount|value"):
            raise Ambiguous(f"Ask for the '{column.name}' of the tier, or spell out the calculation.")
        if asks_rate or is_discount:
            if (
                self.is_marginal
                and says(items, "(?:on|of) N|per .*N|N .*per")
                and not says(items, "appl\\w+")
            ):
                raise Ambiguous("Say which rate you mean: the 'marginal' rate or the 'effective' rate.")
            if self._extras_named() or self.is_all_in or self.adds_fee or says(items, "total"):
                raise Ambiguous(f"Ask for the '{column.name}' alone, or for the total.")
            return self._cell(column)
        if not (says(items, _WHOLE) or self.is_all_in or self._extras_named() or _EXTRA.search(column.name)):
            raise Ambiguous(f"That could be the '{column.name}' or the 'total'. Name the one that you mean.")
        return self._charge(column)

    def _adds(self, column: Column) -> bool:
        """Whether the question adds a column to the price, as in "including freight"."""
        is_added = says(self.items, "including|with|plus|and") or self.is_all_in
        return bool(_EXTRA.search(column.name) and is_added)

    def _extras_named(self) -> list[Column]:
        return [column for column in self.named if self._adds(column)]

    def _is_per_unit(self, column: Column) -> bool:
        is_price = self.is_marginal is not None and column.name.lower().startswith("price")
        return bool(column.unit.style or _PER_UNIT.search(column.name) or is_price)

    def _rate(self) -> Column:
        """The column that a charge is worked out from."""
        plain = [column for column in self.card.figures if not _EXTRA.search(column.name)]
        named = [column for column in self.named if any(column is each for each in plain)]
        prices = [column for column in plain if re.search(r"price|rate", column.name, re.I)]
        found = named or prices or plain or self.card.figures
        if len(found) != 1:
            raise either("The rate", (column.name for column in found))
        return found[0]

    def _cell(self, column: Column) -> Code:
        if self.amount:
            self.card.require_one_tier(self.amount.full)
        holding = self.program.keep(Code(self.card.tier_of(self.quantity.text, self.program), ""), "holding")
        guard = f"if not {holding.text}:\n    decline('No tier holds that quantity.')"
        if guard not in self.program.lines:
            self.program.lines.append(guard)
        label = f"the {column.name} of the tier that holds {self.quantity.label}"
        return Code(f"{holding.text}[0][{column.name!r}]", label, column.unit)

    def _charge(self, rate: Column | None = None) -> Code:
        rate, card = rate or self._rate(), self.card
        floor = find_floor(card)
        notes = [
            note
            for index, note in enumerate(card.cube.table.notes)
            if note.figures and index not in (*self.waived, floor) and not self._is_unasked(note.text)
        ]
        if any(
            _ADJUSTING.search(note.text) and not (self.is_fee_settled and _FIXED_FEE.match(note.text))
            for note in notes
        ) or re.search(r"fixed \w* ?charge|standing charge", card.notes, re.I):
            raise Ambiguous(
                f"A note adds the '{self.fee.label}'. Write 'including' it, or 'excluding' it."
                if self.fee and not self.is_fee_settled
                else "A note adds a fee, minimum or allowance to the tiers. Name a model with --model."
            )
        rentals = [n.text.split(":")[0] for n in notes if _RENTAL.search(n.text)]
        if rentals and says(self.items, "total|bill"):
            raise Ambiguous(f"A note adds the '{rentals[0]}'. Write 'excluding' it.")
        rivals = [c.name for c in card.figures if re.search(r"^(?:unit )?(?:price|cost)", c.name, re.I)]
        if "cost" in rate.name.lower() and len(rivals) > 1:
            raise either("The cost", rivals)
        if self.is_marginal is None:
            raise Ambiguous(
                "The table does not say whether each rate applies only inside its tier. If so, "
                "add 'graduated' to the question."
            )
        charge = self._sliced(rate) if self.is_marginal else self._whole(rate)
        for extra in self._extras(rate):
            if self.is_marginal:
                raise Ambiguous(f"It is not clear how '{extra.name}' is charged. Name a model with --model.")
            charge = infix("+", charge, self._whole(extra) if self._is_per_unit(extra) else self._cell(extra))
        if floor is not None and floor not in self.waived:
            if self.fee or self._extras(rate):
                raise Ambiguous("It is not clear what counts towards the minimum. Name a model with --model.")
            least = Code(f"{card.cube.variable}.figure({floor})", card.cube.table.notes[floor].text)
            charge = call("max", charge, least, label=f"{charge.label}, but no less than {least.label}")
        return infix("+", charge, self.fee) if self.fee and self.adds_fee else charge

    def _is_unasked(self, note: str) -> bool:
        """Whether a note is of an optional charge, which the question does not bring in."""
        cube = self.card.cube
        own = cube.words(note) - cube.vocabulary.of_class("tier") - {"per"}
        is_added = self.is_all_in or says(self.items, "including|plus") or own & words_of(self.items)
        return bool(_ON_REQUEST.search(note)) and not is_added

    def _extras(self, rate: Column) -> list[Column]:
        """The charges on top of the price. Each must be taken in or left out by name."""
        if _EXTRA.search(rate.name):
            return []
        others = [c for c in self.card.figures if c is not rate and not any(c is x for x in self.left_out)]
        if discounts := [
            c.name for c in others if re.match(r"discount", c.name, re.I) and "list" in rate.name.lower()
        ]:
            raise Ambiguous(f"Ask for the '{rate.name}' and the '{discounts[0]}' one at a time.")
        extras = [column for column in others if _EXTRA.search(column.name)]
        if extras and not (self.is_all_in or self._extras_named() or self.left_out):
            names = quoted(column.name for column in extras)
            raise Ambiguous(f"The table charges {names} too. Write 'all-in', or 'excluding' each.")
        return extras if self.is_all_in else self._extras_named()

    def _whole(self, rate: Column) -> Code:
        product = infix("*", self.quantity, self._cell(rate))
        return replace(product, label=f"{self.quantity.label} × the {rate.name} of its tier")

    def _sliced(self, rate: Column) -> Code:
        if self.card.starts[0] not in (None, 0, 1):
            raise Ambiguous("The first tier does not start at 0. Add a row for the amounts below it.")
        self.program.note("Each rate applies only to the part that falls inside its tier.")
        self.program.lines += [
            f"limits = {self.card.upper_limits(self.program)}",
            f"rates = [tier[{rate.name!r}] for tier in tiers]",
        ]
        label = f"the charge for {self.quantity.label}, tier by tier, at {rate.name}"
        return Code(f"tiered({self.quantity.text}, zip(limits, rates))", label)
