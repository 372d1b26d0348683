"""Tiers beside a list of people or accounts: each one's charge, their total, and the way to the next tier."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from pot_engine.planner.builtin.calculators.tier_cards import Card, find_card
from pot_engine.planner.builtin.calculators.tier_facts import TIERS
from pot_engine.planner.builtin.calculators.tiers import CHARGE, TIER, Tiers, plan_tiers
from pot_engine.planner.builtin.calculators.wording import says, without, words_of
from pot_engine.planner.builtin.code.program import Code, Program, infix
from pot_engine.planner.builtin.grammar.sentence import WEAK
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous, Misfit, Unclear
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Column

_MOST_ROWS = 500
_MEASURED = frozenset(
    ("booking", "billing", "sale", "revenue", "turnover", "usage", "volume", "spend", "purchase", "premium")
)
_EARNED = ("commission", "rebate", "royalty")
_SELLING = "buy|bought|book|booked|sell|sold|close|closed|spend|spent|order|ordered|purchase|use|used"
_IDLE = (
    rf"work out|calculate|(?:should )?accrue|under(?= on|$)|(?<=on )current|highest(?= {TIER} .*reach)"
    rf"|allowing for (?:any )?(?:change (?:of|in) {TIER}|{TIER} change)"
)
_PAID = re.compile(r"\bpaid\b|advance|\bdraws?\b|on account", re.I)
_PAYMENTS = r"(?:deducting )?(?:what (?:has|was|is) |amount )?(?:already )?(?:paid|payment|advance|draw)"
_CONDITION = re.compile(r"only (?:if|when|once)|provided|subject to|unless|capped|clawback|accelerat", re.I)
_ADDED = r"(?:another|extra|additional|further) N|N more|(?<=if )(?:grow|grew|rise|rose|increased?) by N"
_MOVED = r"(rose|rise|grew|grow|increased?|up|fell|fall|drop|dropped|down)(?: by)? N"
_DIFFERENCE = (
    rf"(?<=how much )(?:more|extra|additional)|(?:extra|additional)(?= {CHARGE})"
    r"|(?:go up|up|rise|increase)(?: by)?(?:$|(?= if))|by (?=how)how (?:much|many)"
)
_NOT_A_CHARGE = f"rate|per|each|%|percent|percentage|effective|average|blended|marginal|which|who|{TIER}"
_GAP = r"how much (?:more|further)|how many more|how far(?: short| away)?|gap|shortfall"
_REACHING = rf"{_SELLING}|need|needed|reach|hit|get|qualify|make|move|up|into"


def plan_tier_list(items: list[Item], names: Names, program: Program) -> Code | None:
    """None unless one table is a rate card, and another lists the quantities that it prices."""
    cubes = list(names.cubes.values())
    card = next(filter(None, (cube.once(find_card) for cube in cubes)), None)
    if card is None:
        if len(cubes) == 1:
            _require_charges(items, cubes[0])
        return None
    lists = [cube for cube in cubes if cube.position != card.cube.position and len(cube.table) <= _MOST_ROWS]
    if not lists:
        return None
    # The grammar would give the quantities themselves, since the title calls the sheet "Commission".
    is_final = all(_lacked_word(items, cube) for cube in lists)
    try:
        listed = (
            _List(cube, c, card, names, program) for cube in lists if (c := _measured(cube, card, items))
        )
        code = first.answer(without(items, _IDLE)) if (first := next(listed, None)) else None
        code = code or (plan_tiers(items, names, program) if is_final else None)
    except Unclear as problem:
        raise Misfit(str(problem)) if is_final else problem from None
    if is_final and code is None:
        raise Misfit("The list has to be priced by the tiers. Ask about one of its rows, or for their total.")
    return code


def _lacked_word(items: list[Item], cube: Cube) -> str:
    """The charge or tier that the question asks for, if a list has no column for it and no rate is given."""
    word = says(items, f"{CHARGE}|tier|band")
    if not word or says(items, f"(?:at|{word} of) N|N {word}"):
        return ""
    is_paid = says(items, "paid|advance|draw") and not says(
        items, f"(?:before|after|net of|less) {_PAYMENTS}"
    )
    names = [column.name for column in cube.columns if is_paid or not _PAID.search(column.name)]
    return "" if word in cube.words(" ".join([*names, *cube.table.labels[:_MOST_ROWS]])) else word


def _require_charges(items: list[Item], cube: Cube) -> None:
    """Under the title "Commission", a list of sales does not say what anyone earns."""
    if not (word := _lacked_word(items, cube)):
        return
    notes = cube.table.notes
    has_tiers = any(re.search(r"\btier", note.text, re.I) for note in notes)
    has_sales = word in _EARNED and any(cube.words(column.name) & _MEASURED for column in cube.columns)
    above = {str(cube.table.sheet_rows[0] - step) for step in (2, 3)}
    own = [note.text for note in notes if cube.position and re.sub(r"\D", "", note.cell) in above]
    is_titled = not has_sales and word in cube.words(" ".join(own))
    if not is_titled and (has_tiers or has_sales if cube.position else has_tiers and has_sales):
        raise Misfit(f"This table has no {word}. Select the tiers too.")


def _is_period_of(item: Item, column: Column) -> bool:
    asked, own = item.tokens[0].period, column.period
    if item.role != "date" or not asked:
        return False
    is_month = own and asked.month and replace(asked, year=asked.year or own.year) == own
    return bool(is_month) or item.text.lower() in column.name.lower()


def _measured(cube: Cube, card: Card, items: Sequence[Item]) -> Column | None:
    """The one column that holds what the limits are of."""
    limits = cube.words(" ".join(column.name for column in card.limits)) - {"from", "to"}
    columns = [cube.columns[index] for index in cube.measures]
    columns = [c for c in columns if not (cube.has_class(c.name, "target") or _PAID.search(c.name))]
    fitting = [column for column in columns if cube.words(column.name) & limits]
    if not fitting:  # limits headed only "From" and "To" leave it to a note
        said = cube.words(card.notes) & _MEASURED
        fitting = [column for column in columns if cube.words(column.name) & said]
    if not fitting and cube.words(" ".join(cube.titles)) & limits and "month" in card.notes.lower():
        months = [c for c in columns if c.period and c.period.month and not c.period.to_date]
        fitting = [column for column in months if any(_is_period_of(item, column) for item in items)]
    return fitting[0] if len(fitting) == 1 else None


@dataclass(frozen=True)
class _List:
    """`column` holds each row's quantity."""

    cube: Cube
    column: Column
    card: Card
    names: Names
    program: Program

    def answer(self, items: list[Item]) -> Code | None:
        cube = self.cube
        words = words_of(items) - self.names.vocabulary.of_class("tier")
        shared = {row: len(cube.words(cube.table.labels[row]) & words) for row in cube.body}
        most = max(shared.values(), default=0)
        rows = [row for row, count in shared.items() if count == most]
        if not most:
            return self._for_all(items)
        if len(rows) != 1:
            return None
        own = cube.words(f"{cube.table.labels[rows[0]]} {self.column.name}")
        rest = [item for item in items if not words_of([item]) <= own and not self._is_own_time(item)]
        if says(rest, _GAP) and not says(rest, CHARGE):
            return self._gap(without(rest, f"{_GAP}|{_REACHING}"), rows[0])
        if not says(items, f"{CHARGE}|{TIER}"):
            return None
        if any(item.role == "number" for item in rest):
            return self._supposed(rest, rows[0])
        rest, paid = self._take_paid(rest)
        quantity = self._cell(rows[0], self.column)
        code = Tiers(rest, self.card, self.names, self.program, quantity, None).answer()
        self._require_plain(rest, [self.column.values[rows[0]]])
        return infix("-", code, self._cell(rows[0], paid)) if paid else code

    def _is_own_time(self, item: Item) -> bool:
        if self.column.period or item.role != "date":
            return _is_period_of(item, self.column)
        return any(item.text.lower() in title.lower() for title in self.cube.titles)

    def _cell(self, row: int, column: Column) -> Code:
        key = self.cube.row_key(row)
        text = f"{self.cube.variable}.cell({key!r}, {column.name!r})"
        return self.program.keep(Code(text, f"{key}, {column.name}", column.unit))

    @property
    def _charges(self) -> list[Column]:
        """The columns in which the sheet has worked out a charge itself."""
        columns = (self.cube.columns[index] for index in self.cube.measures)
        named = (c for c in columns if re.search(rf"\b{CHARGE}s?\b", c.name, re.I))
        return [column for column in named if not (column.unit.style or _PAID.search(column.name))]

    def _require_plain(self, items: list[Item], sizes: Sequence[object]) -> None:
        """Refuse where the card alone does not settle what each of these quantities comes to."""
        if says(items, CHARGE) and (found := _CONDITION.search(self.card.notes)):
            raise Ambiguous(f"A note on the tiers says '{found[0]}'. Name a model with --model.")
        for size in sizes if says(items, TIER) or not self.card.is_marginal("") else ():
            if isinstance(size, Decimal):
                self.card.require_one_tier(size.scaleb(self.column.unit.scale))

    def _take_paid(self, items: list[Item]) -> tuple[list[Item], Column | None]:
        """The question less its word on what is paid already, and the column to deduct, if any."""
        paid = [self.cube.columns[i] for i in self.cube.measures if _PAID.search(self.cube.columns[i].name)]
        if not paid:
            return items, None
        if len(gross := without(items, f"(?:before|ignoring|excluding) {_PAYMENTS}")) < len(items):
            return gross, None
        rest = without(items, f"(?:after|net of|less) {_PAYMENTS}|still|outstanding|unpaid")
        is_owed = says(items, "owe|owed|due|payable|pay|payout")
        is_net = len(rest) < len(items) or (is_owed and "still" in self.names.asked)
        is_positive = not any(isinstance(value, Decimal) and value < 0 for value in paid[0].values)
        if is_net and len(paid) == 1 and is_positive and not says(rest, _NOT_A_CHARGE):
            return rest, paid[0]
        if is_net or is_owed:
            raise Ambiguous(f"Say whether to deduct '{paid[0].name}': 'before payments' or 'after payments'.")
        return items, None

    def _define(self, items: list[Item]) -> str:
        """Write the function `charge_on`, for a question that prices several quantities. Gives its label."""
        inner = Program()
        quantity = Code("quantity", self.column.name, self.column.unit)
        code = Tiers(items, self.card, self.names, inner, quantity, None).answer()
        body = "\n".join([*inner.lines, f"return {code.text}"]).replace("\n", "\n    ")
        self.program.lines.append(f"def charge_on(quantity):\n    {body}")
        self.program.notes |= inner.notes
        return code.label

    def _for_all(self, items: list[Item]) -> Code | None:
        cube, column = self.cube, self.column
        if cube.table.label_column is None or self._charges or not says(items, CHARGE):
            return None
        key = cube.columns[cube.table.label_column].name
        noun = "|".join(map(re.escape, cube.words(key))) or "$^"
        rest = without(items, f"(?:by|per|(?:for )?each) (?:{noun})")
        is_each = len(rest) < len(items)
        rest = without(rest, f"(?:by )?(?:all|every) (?:{noun})|altogether")
        if not (is_each or len(rest) < len(items) or says(items, f"total (?:\\S+ )?{CHARGE}|in total")):
            return None
        # "Commission on total sales" may pool them.
        if says(rest, f"N|on (?:total|all)|{_NOT_A_CHARGE}") or not cube.is_key(cube.table.label_column):
            return None
        rest, paid = self._take_paid([item for item in rest if not self._is_own_time(item)])
        label = self._define(rest)
        self._require_plain(rest, [column.values[row] for row in cube.body])
        each = f"charge_on(row[{column.name!r}])" + (f" - row[{paid.name!r}]" if paid else "")
        label += f", less {paid.name}" if paid else ""
        if is_each:
            text = f"{{row[{key!r}]: {each} for row in {cube.variable}}}"
            return Code(text, f"{label}, for each {key}", kind="table")
        return Code(f"sum([{each} for row in {cube.variable}])", f"{label}, added up over each {key}")

    def _supposed(self, items: list[Item], row: int) -> Code | None:
        """ "If Ada sells another 20k" and "if her sales rise 10%"."""
        amounts = [item.amount for item in items if item.role == "number"]
        size, charges = self.column.values[row], self._charges
        if len(amounts) != 1 or not (amount := amounts[0]) or not isinstance(size, Decimal) or charges[1:]:
            return None
        # The quantity's own words are gone, so a charge or a rate before the verb is what moves.
        if amount.percent and not says(items, f"if {_MOVED}"):
            return None
        if not (move := says(items, _MOVED if amount.percent else _ADDED)) or says(
            items, f"N (?:\\S+ )?{CHARGE}"
        ):
            return None
        rest = without(items, f"{_MOVED if amount.percent else _ADDED}|{_SELLING}|get|new")
        is_difference, falls = says(rest, _DIFFERENCE), re.match("fell|fall|drop|down", move)
        rest = without(rest, _DIFFERENCE)
        if is_difference and (falls or says(rest, _NOT_A_CHARGE)):
            return None
        if not (is_difference or says(items, f"total|new|{TIER}|what .*{CHARGE}(?! on)|{CHARGE} if")):
            raise Ambiguous("That could be the 'total' or the 'extra'. Name the one that you mean.")
        if says(items, f"on (?:{_ADDED})") and not is_difference:
            return None
        if self._take_paid(rest) != (rest, None):
            return None
        now, label = self._cell(row, self.column), self._define(rest)
        step = self.program.amount(amount, now)
        if step.unit.scale != now.unit.scale and not amount.scale and not amount.percent:
            return None
        new = infix("-" if falls else "+", now, infix("*", now, step) if amount.percent else step)
        by = size * amount.value if amount.percent else amount.full.scaleb(-now.unit.scale)
        self._require_plain(rest, [size, size - by if falls else size + by])
        if charges and not says(rest, _NOT_A_CHARGE):
            own = self._cell(row, charges[0]).text
            reason = f"The sheet's '{charges[0].name}' does not follow from the tiers alone."
            self.program.decline_if(f"abs(charge_on({now.text}) - {own}) > abs({own}) / 100", reason)
        label = label.replace(self.column.name, f"({new.label})", 1)
        if not is_difference:
            return Code(f"charge_on({new.text})", label)
        return Code(f"charge_on({new.text}) - charge_on({now.text})", f"{label}, less the same as it stands")

    def _gap(self, items: list[Item], row: int) -> Code | None:
        """How much more a row needs, to reach the next tier or a named one."""
        card, cube = self.card, self.card.cube
        if not card.lower or not card.name:
            return None
        said = words_of([item for item in items if item.role not in WEAK]) - set(TIERS)
        named = [v for v in card.name.values if said and cube.words(str(v)) - set(TIERS) == said]
        if len(named) != 1 and said != {"next"}:
            return None
        now, start = self._cell(row, self.column), card.read(card.lower)
        test = f"{start} {'>=' if card.is_over else '>'} {now.text}"
        test += f" and tier[{card.name.name!r}] == {named[0]!r}" if named else ""
        starts = self.program.keep(Code(f"[{start} for tier in {cube.variable} if {test}]", "starts ahead"))
        tier = named[0] if named else "the next tier"
        reason = f"{now.label} has reached {tier if named else 'the top tier'} already."
        self.program.decline_if(f"not {starts.text}", reason)
        return infix("-", Code(f"{starts.text}[0]", f"the {card.lower.name} of {tier}", card.unit), now)
