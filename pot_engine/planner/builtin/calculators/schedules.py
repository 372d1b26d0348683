"""A loan's schedule, read by payment.

A question is one figure, such as the interest, and one run of payments. Any word that is left over gives
it up to the grammar.
"""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date

from pot_engine.planner.builtin.calculators.schedule_events import (
    plan_crossing,
    plan_interest_share,
    plan_payoff,
    plan_repriced,
)
from pot_engine.planner.builtin.calculators.schedule_tables import (
    Run,
    Schedule,
    days_of,
    find_schedule,
    years_on,
)
from pot_engine.planner.builtin.code.program import Code, Program, call, infix
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Misfit

# Each phrase, and the one word that stands for it.
_PLAINER = (
    (r"repayment|instal+ment|emi|pmt", "payment"),
    (r"principle|capital", "principal"),
    (r"foreclosure|pre closure|preclosure", "prepayment"),
    (r"foreclose|prepay(?: in full)?|repay in full", "payoff"),
    (r"current maturity", "current"),
    (
        r"(?:early payment|prepayment|early settlement|break|exit) (?:fee|penalty|charge|cost)|penalty",
        "penalty",
    ),
    (
        r"(?:pay|paid|paying|payment) (?:it |loan )?off|(?:pay|paid) (?:it|loan) out|payoff|settle|settlement"
        r"|redeem|redemption|(?:repay|payment) (?:rest|remainder|everything|(?:loan |it )?in full)",
        "payoff",
    ),
    (r"(?:ignore|ignoring|excluding) (?:end of term|upfront|arrangement|establishment) fee", ""),
    (r"falling(?: due)?|fall(?: due)?(?= after| before| in)|i e|\(|\)", ""),
    (r"(?<=payment )(?:#|no|number)(?= N)", ""),
    (r"how many|number of|no of|count of|# of", "count"),
    (r"(?:what|which) (?:date|day)|date", "when"),
    (r"remaining|remain|to go|still|future|yet to", "left"),
    (r"owe|owed|owing|outstanding|o / s|o/s", "balance"),
    (r"beginning|starting", "opening"),
    (r"percent|percentage|share|proportion", "%"),
    (r"debt service", "payment"),
    (r"over(?= N)", "above"),
    (r"<", "below"),
    (r"(?:pay|payment) (?:each|every|per) month", "monthly payment"),
    (r"non current|long term|due after (?:more than )?(?:N year|1 year)", "noncurrent"),
    (r"(?:whole |full |entire )?(?:life|lifetime|term)(?! loan)", "life"),
    (r"(?<!by )(?:year )?end of|(?<!by )year end|as (?:at|of)", "at"),
    (r"by (?:the |year )?end(?: of)?|through|thru|up to|until|till|up until", "by"),
)
_IDLE = frozenset(
    """what whats how much is was are were do doe did will be been we our the a loan mortgage debt term right
    straight immediately just portion part component element amount on of in for with over have has had ,
    there calendar it that this get go would""".split()  # noqa: SIM905
)
_PAYING = frozenset(
    ("pay", "paid", "repay", "repaid", "made", "make", "due", "payable", "total", "all", "to")
)
_UNIT = r"(payment|month|year)"
_WHEN = (
    rf"(?:(?P<how>after|before|by|at|end) )?(?:(?P<range>{_UNIT} N (?:to|-|by) (?:{_UNIT} )?N)"
    rf"|(?P<many>(?:first |final |(?<=after ))N (?:monthly )?{_UNIT}(?: payment)?)"
    rf"|(?P<one>(?:Nth|first|final) (?:monthly )?{_UNIT}|last payment|{_UNIT} N)"
    r"|(?P<twelve>year (?:to|ended|ending|end) D)|(?P<dated>D(?: payment(?! left)| N)?))"
)


def plan_schedule(items: list[Item], names: Names, program: Program) -> Code | None:
    """None unless the one table is a schedule, and every word of the question is accounted for."""
    cubes = list(names.cubes.values())
    if len(cubes) != 1 or (schedule := cubes[0].once(find_schedule)) is None:
        return None
    return _Question(schedule, items, names.asked, program).answer()


class _Question:
    """In `text`, an amount is `N` or `Nth`, a percentage is `P` and a time is `D`."""

    def __init__(
        self, schedule: Schedule, items: list[Item], asked: frozenset[str], program: Program
    ) -> None:
        self.schedule, self.program = schedule, program
        self.amounts: list[Amount] = []
        self.rates: list[Amount] = []
        self.times: list[tuple[date, date] | None] = []
        text = " ".join(map(self._spelled, items))
        self.is_to_date = "far" in asked or "to date" in text or any(_is_to_date(item) for item in items)
        self.is_past = bool(asked & {"made", "paid"}) and not asked & {"will", "life"}
        self.needs_today = _needs_today(items)
        if span := {"1": "year", "12": "month"}.get(" ".join(str(each.value) for each in self.amounts)):
            text, count = re.subn(rf"(?:due )?(?:within|(?:in |within )next) N {span}", "current", text)
            self.amounts = [] if count else self.amounts
        if schedule.figures["principal"].name.lower().startswith("repayment"):
            text = re.sub(r"\brepayment\b(?! (?:fee|penalty|charge|rest|N))", "principal", text)
        for phrase, word in _PLAINER:
            text = re.sub(rf"(?<!\S)(?:{phrase})(?!\S)", word, text)
        self.text = " ".join(word for word in text.split() if word not in _IDLE).replace("at at", "at")

    def _spelled(self, item: Item) -> str:
        if item.role == "number" and item.amount and item.amount.percent:
            self.rates.append(item.amount)
            return "P"
        if item.role == "number" and item.amount:
            self.amounts.append(item.amount)
            return "Nth" if item.amount.ordinal else "N"
        if item.role == "date" and (period := item.tokens[0].period):
            self.times.append(days_of(period, self.schedule.cube.time.stated_start))
            return "D"
        # "Loan repaid" is read as "repayment" elsewhere, but here it may be the principal alone.
        return " ".join("repaid" if "repaid" in token.text.lower() else token.stem for token in item.tokens)

    def answer(self) -> Code | None:
        if self.needs_today and self.schedule.is_complete:
            raise Misfit("The schedule runs to the end of the loan. Name the year or the months.")
        if each := re.search(r"(interest|principal) per payment", self.text):
            raise Misfit(f"It differs by payment. Name one, or ask for the 'average {each[1]}'.")
        if code := plan_crossing(self.schedule, self.text, [*self.amounts, *self.rates], self.program):
            return code
        if code := plan_interest_share(self.schedule, self.text) or self._yearly():
            return code
        found = re.search(rf"(?<!\S){_WHEN}(?!\S)", self.text)
        rest = self.text.replace(found[0], "", 1) if found else self.text
        words = set(rest.split())
        if words & {"N", "Nth", "D"}:
            return None
        if not found:
            self._require_time(words)
            return self._repriced(
                rest, self.schedule.life, "life" in words or "total" in words
            ) or self._whole(words)
        words |= {"payment"} if "payment" in found[0] and not words - _PAYING - {"when"} else set()
        run = self._run(found)
        if run is None:
            return None
        how = found["how"] or ("after" if "left" in words and found["dated"] else "")
        if not how and (code := self._repriced(rest, run, True) or self._interest_part(found[0], run)):
            return code
        if how in ("after", "at") and 0 < run.last <= len(self.schedule.rows):
            rest = " ".join(re.sub(rf"{found[0]}(?: payment(?= left))?", "", self.text, count=1).split())
            if code := plan_payoff(self.schedule, rest, run.last, self.rates, self.program):
                return code
        return self._standing(words, how, run) or self._flow(words, how, run)

    def _repriced(self, text: str, run: Run, is_timed: bool) -> Code | None:
        is_whole = self.schedule.is_from_start and self.schedule.is_complete
        if len(self.rates) != 1 or not is_timed or (run == self.schedule.life and not is_whole):
            return None
        return plan_repriced(self.schedule, text, run, self.rates[0], self.program)

    def _interest_part(self, when: str, run: Run) -> Code | None:
        """ "What % of the first 12 payments goes to interest?" """
        found = re.fullmatch(
            rf"% {when}(?: payment)?(?: goe| went)?(?: to| toward)? (interest|principal)", self.text
        )
        if not found or "payment" not in self.schedule.figures or "payment" not in self.text:
            return None
        return _share(self.schedule.total(found[1], run), self.schedule.total("payment", run))

    def _require_time(self, words: set[str]) -> None:
        """A schedule that runs to the loan's end does not say which of its days is today."""
        is_owed = words & {"balance", "left"} and words <= {"balance", "left", "principal", "current", "now"}
        if self.schedule.is_complete and (is_owed or self.is_to_date):
            raise Misfit("The schedule runs to the end of the loan. Say when, as in 'after payment 12'.")

    def _run(self, found: re.Match[str]) -> Run | None:
        schedule, phrase = self.schedule, found[0]
        if found["twelve"] or found["dated"]:
            if not schedule.day or not self.times[0] or any(each.value != 1 for each in self.amounts):
                return None
            start, end = self.times[0]
            start = years_on(end, -1) + date.resolution if found["twelve"] else start
            return schedule.between(start, end)
        noun = re.findall(_UNIT, phrase)[0]
        counts = [int(amount.value) for amount in self.amounts] or [1]
        step, is_final = schedule.step(noun), bool(re.search("final|last", phrase))
        if not step or min(counts) < 1 or not all(amount.is_count for amount in self.amounts):
            return None
        if not (schedule.is_complete if is_final else schedule.is_from_start):
            return None
        if step > 1:
            self.program.note("The loan's years are counted from its first payment.")
        if is_final:
            return Run(len(schedule.rows) - counts[0] * step + 1, len(schedule.rows))
        return Run(1 if found["many"] else (counts[0] - 1) * step + 1, counts[-1] * step)

    def _standing(self, words: set[str], how: str, run: Run) -> Code | None:
        """What is owed at one time."""
        schedule, figures = self.schedule, self.schedule.figures
        words = words - {"total", "at"}
        if words in ({"opening", "balance"}, {"opening", "principal"}) and how in ("", "at"):
            is_listed = "opening" in figures and run.first <= run.last
            return schedule.cell(figures["opening"], run.first) if is_listed else None
        at = run.first - 1 if how == "before" else run.last
        if not 0 < at <= len(schedule.rows) and how != "after":
            return None
        is_owed = "balance" in words or words in ({"left"}, {"left", "principal"})
        if is_owed and words <= {"balance", "left", "principal", "closing", "ending", "end"}:
            return schedule.cell(figures["balance"], at, "after")
        if words - {"due", "principal"} in ({"current"}, {"noncurrent"}) and self.times:
            return self._portion("current" in words, at)
        return None

    def _portion(self, is_current: bool, paid: int) -> Code | None:
        assert self.times[0] is not None
        end = self.times[0][1]
        if (run := self.schedule.between(end + date.resolution, years_on(end, 1))) is None:
            return None
        self.program.note("The current portion is the principal that falls due in the next twelve months.")
        if is_current:
            return self.schedule.total("principal", run)
        return self.schedule.cell(self.schedule.figures["balance"], max(run.last, paid), "after")

    def _flow(self, words: set[str], how: str, run: Run) -> Code | None:
        """What is paid in some of the payments, how many they are, or the day of one."""
        schedule, is_left = self.schedule, "left" in words
        if how == "after" or (is_left and how in ("at", "end")):
            # "Interest paid after 12 payments" may be what has been paid by then.
            is_by_then = not is_left and not self.times
            if not schedule.is_complete or is_by_then:
                return None
            run = Run(run.last + 1, len(schedule.rows))
        elif is_left or (how and not schedule.is_from_start):
            return None
        elif how in ("by", "before") or (how and words & {"repaid", "made"}):
            run = Run(1, run.first - 1 if how == "before" else run.last)
        elif how:
            return None
        if is_left and words - (_PAYING - {"total"}) <= {"payment", "left"}:
            raise Misfit("Ask for the 'balance', 'how many payments are left' or the 'total payments left'.")
        return self._over(words - {"left"}, run)

    def _over(self, words: set[str], run: Run) -> Code | None:
        schedule, named = self.schedule, words - _PAYING
        if named == {"count", "payment"}:
            return Code(f"{schedule.view(run)}.count()", f"the number of {schedule.name(run)}")
        if named == {"when", "payment"}:
            return schedule.cell(schedule.day, run.last) if schedule.day and run.first == run.last else None
        if named - {"expense", "cost", "charge", "charged", "payment"} == {"interest"}:
            return schedule.total("interest", run)
        if named - {"payment"} == {"principal"}:
            return schedule.total("principal", run)
        if named == {"%"} and words & {"repaid"} and run.first == 1 and schedule.is_complete:
            return _share(*(schedule.total("principal", r) for r in (run, Run(1, len(schedule.rows)))))
        if "payment" not in schedule.figures:
            return None
        if (
            named in ({"%", "interest"}, {"%", "principal"})
            and run.first == run.last
            and "total" not in words
        ):
            return _share(schedule.total(max(named), run), schedule.total("payment", run))
        if named == {"payment"} or (not named and words & {"pay", "paid"}):
            return schedule.total("payment", run)
        if not named and words & {"repay", "repaid"}:
            raise Misfit("That could be the 'principal' repaid or the 'total payments'. Name the one.")
        return None

    def _whole(self, words: set[str]) -> Code | None:
        """A question that names no time."""
        schedule, count = self.schedule, len(self.schedule.rows)
        if words == {"monthly", "payment"} and "payment" in schedule.figures and schedule.step("month") == 1:
            column = schedule.figures["payment"]
            is_level = len({column.values[row] for row in schedule.rows[:-1]}) == 1
            return replace(schedule.cell(column, 1), label=f"the level {column.name}") if is_level else None
        if words - {"total"} in ({"annual", "interest"}, {"annual", "payment"}) and schedule.step("year") > 1:
            raise Misfit("The schedule has several payments a year. Name a year, or ask for it 'by year'.")
        if not schedule.is_complete:
            return None
        ending = words - {"when", "fully", "finally"}
        if "when" in words and schedule.day and len(ending) == 1:
            is_end = ending <= {"payoff", "repaid", "mature", "maturity", "end", "finish", "cleared"}
            return schedule.cell(schedule.day, count) if is_end else None
        if words - {"life"} == {"total", "cost"}:
            raise Misfit("That could be the 'total interest' or the 'total payments'. Name the one.")
        if not schedule.is_from_start or not words & {"life", "total", "all", "count"}:
            return None
        if "count" in words and (self.is_past or "left" in words):
            raise Misfit("Say when, as in 'how many payments are left after March 2026'.")
        return self._over(words - {"life"}, Run(1, count))

    def _yearly(self) -> Code | None:
        schedule = self.schedule
        rest, count = re.subn(r"(?:by|each|per) year$", "", self.text)
        words = set(rest.split())
        if not (count and schedule.day and schedule.number):
            return None
        if words & {"count", "when", "%"} or re.search(
            "fiscal|financial year", " ".join(schedule.cube.titles)
        ):
            return None
        lines, name = [], ""
        for year in dict.fromkeys(day.year for day in schedule.days):
            run = schedule.between(date(year, 1, 1), min(date(year, 12, 31), schedule.days[-1]))
            if not run or not (code := self._over(words, run)):
                return None
            lines.append(f"'{year}': {code.text}")
            name = code.label.split(" in ")[0]
        if not schedule.is_complete:
            self.program.note(f"The schedule stops at {schedule.days[-1]}, so its last year does too.")
        return Code(f"{{{', '.join(lines)}}}", f"{name} for each calendar year", kind="table")


def _is_to_date(item: Item) -> bool:
    return item.text.lower() == "to date"


def _needs_today(items: list[Item]) -> bool:
    """ "Year to date" and "this year", with no other time to say when that is."""
    tokens = [token for item in items for token in item.tokens]
    periods = [token.period for token in tokens if token.period]
    if any(period.year or period.month for period in periods):
        return False
    text = " ".join(token.text.lower() for token in tokens)
    return bool(re.search(r"\b(?:ytd|year.to.date|(?:this|current) (?:year|quarter|month))\b", text))


def _share(part: Code, whole: Code) -> Code:
    return call("percent", infix("/", part, whole))
