"""The kind of answer that the question asks for, against the kind that the program gives."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence


@cued("many|#|count|number")
def _count(seen: Evidence) -> Iterator[str]:
    result = seen.result
    if not seen.says("<count>"):
        return
    if result.kind in ("table", "list", "text") and not seen.says("<several>"):
        yield seen.misread("a count", "Start with 'how many', and name what to count.")
    is_amount = result.kind == "number" and result.unit.currency and (result.unit.scale or seen.statements)
    asks_money = seen.says("how many (dollars|euros|pounds|thousands?|millions?|times|more|shares)")
    if is_amount and seen.says("how many") and not asks_money and not seen.quotes("number|#|no|count|units"):
        yield seen.misread("a count", "That is an amount of money: ask 'how much' if you mean it.")


@cued("top|best|worst|<superlative>")
def _name(seen: Evidence) -> Iterator[str]:
    """ "The biggest debtor" is a name, and "the biggest debtor balance" is not."""
    label = seen.result.label
    if seen.result.kind != "number" or "÷" in label or not find("largest|smallest|total", label):
        return
    is_group = " where " in label and not seen.says("<money>|<price>|<pay>")
    if seen.says(r"^(the )?(<superlative>|top) (\w+ )?<category>(?! total| (\w+ )?(amount|value))") or (
        is_group and seen.says(r"^(the )?(best|worst) \w+$")
    ):
        yield seen.misread("a name", "Start with 'which', or ask for the 'amount of' it.")


@cued("is|are|was|were|did|does")
def _yes_or_no(seen: Evidence) -> Iterator[str]:
    is_closed = seen.says("^(is|are|was|were|did|does)") and not seen.says("or|how|what|which")
    if is_closed and seen.result.kind in ("number", "table"):
        yield seen.misread("yes or no", "Compare two things, as in 'is revenue above 500k'.")


@cued("who|whose|whom")
def _who(seen: Evidence) -> Iterator[str]:
    """ "Who" asks for a party, and "who approved" for the one that a column says so of."""
    if not seen.says("^(who|whose|whom)"):
        return
    if seen.result.kind == "number" and not seen.says("how (much|many)|and"):
        yield seen.misread("a name", "Name the column, as in 'customer of INV-101'.")
    for cube in seen.ledgers:
        parties = [column.name for column in seen.unused(cube, cube.fields) if find("^<party>$", column.name)]
        is_other = seen.result.kind == "text" and not seen.quotes("<party>|name|rep|owner|manager|account")
        if parties and is_other and find("^the .* with the", seen.result.label):
            yield seen.misread(f"a {parties[0]}", f"Start with 'which {parties[0].lower()}'.")
        verb = seen.says("(?<=^who )<signing>")
        if verb and not seen.quotes(rf"{verb[:5]}\w*(er|or| by)|by|owner|manager|user"):
            yield f"The table has no column for who {verb} a row. Name the column that you mean."


@cued("date|when|day")
def _date(seen: Evidence) -> Iterator[str]:
    if not seen.says(
        r"^(when|(on )?(what|which) (\w+ )?(date|day)|(what (is|was) )?(the )?(\w+ )?date (of|for))"
    ):
        return
    for cube in seen.ledgers if seen.result.kind in ("text", "number") else ():
        others = [column.name for column in cube.columns if column.kind != "date" and not column.period]
        is_other = seen.result.label.removeprefix("total ").startswith(tuple(f"{name} " for name in others))
        if (
            cube.dates
            and is_other
            and not find("^(total )?(\\w+ )?(date|day|month|period|week|year)", seen.result.label)
        ):
            yield seen.misread("a date", "Start with 'when', and name the column of dates.")


@cued("by|each")
def _breakdown(seen: Evidence) -> Iterator[str]:
    noun = seen.says(r"(?<=\bby )[a-z]+$|(?<=for each )[a-z]+$")
    if not noun or seen.result.kind != "number" or seen.says("<superlative>|<one_figure>|if .*by half"):
        return
    is_read = any(cube.words(noun) & seen.words_read(cube) for cube in seen.cubes)
    if (
        seen.cubes
        and not is_read
        and not seen.says(r"(\w+(ed|id|en|de|ld)|due) by")
        and not find("each", seen.result.label)
    ):
        yield seen.misread(f"a figure for each {noun}", "Name the column to break it down by.")


@cued("many")
def _heads(seen: Evidence) -> Iterator[str]:
    """ "How many did overtime" is not the hours of overtime."""
    if len(seen.measures) != 1 or not seen.result.label.startswith("total") or not seen.ledgers:
        return
    column = seen.measures[0]
    is_uncounted = column.unit.currency or find("hours|hrs|days", column.name)
    if (
        is_uncounted
        and seen.says("^how many (<people>|on|in|of|at|did|had|have|are|were|got|worked)")
        and not seen.says("hours|days")
        and not find("<quantity>|<counted>(?<!hours)|<people>", column.name)
    ):
        yield seen.misread("a count", f"Write 'how many have {column.name} above 0'.")


def _names_for_figure(seen: Evidence) -> Iterator[str]:
    """ "The cost of fully depreciated assets" is not a list of them."""
    label = seen.result.label
    if seen.result.kind != "list" or not find(r"^which|^the (top|bottom) \d+ by", label):
        return
    subject = seen.says(r"^((what is|what s) )?(the )?(total )?\w+( \w+)?(?= of )")
    for cube in seen.ledgers if subject and not seen.says("^(which|who|list|names?|top|bottom)") else ():
        names = (cube.words(cube.columns[index].name) for index in cube.measures)
        if any(words and words <= cube.words(subject) for words in names) or find("value|cost", subject):
            yield seen.misread("a figure", "Start with 'total', and put the condition after 'where'.")


@cued("number|count")
def _number_bought(seen: Evidence) -> Iterator[str]:
    is_money = seen.result.kind == "number" and seen.result.unit.currency and seen.ledgers
    if (
        is_money
        and seen.says(r"^(number|count) (\w+ed|bought|sold|paid)")
        and not seen.quotes("<quantity>|<counted>")
    ):
        yield seen.misread("a count", "Start with 'how many'.")


@cued("total|altogether|combined")
def _in_total(seen: Evidence) -> Iterator[str]:
    is_split = seen.result.kind == "table" and not seen.says(
        "by|each|per|every|monthly|quarterly|and in total"
    )
    if is_split and seen.says("(in total|altogether|combined)$"):
        yield seen.misread("one figure", "Write 'A plus B'.")


@cued("much")
def _how_much(seen: Evidence) -> Iterator[str]:
    """ "How much is the fee" is not its rate."""
    if seen.operators or seen.result.kind != "number" or not seen.says("^how much"):
        return
    is_charge = seen.says("(fees?|deposit|penalty|commission|charge)$") and not seen.says("<percent>|rate")
    for cube in seen.statements if len(seen.measures) == 1 else ():
        for row in seen.rows_read(cube):
            figure = seen.measures[0].values[row]
            if is_charge and seen.result.unit.style and isinstance(figure, Decimal) and abs(figure) < 1:
                yield seen.misread("an amount", "That is a rate. Ask for the 'rate', or write 'A * B'.")


@cued("first|last|next|soonest")
def _first_thing(seen: Evidence) -> Iterator[str]:
    """ "What matures first" is a loan, and not a day."""
    is_date = seen.result.kind == "date" and not seen.says("<time>|date|day")
    if is_date and seen.says(r"^what (is |was |s )?\w+ (first|last|next|soonest)$"):
        yield seen.misread("a name", "Start with 'which' and the column, or with 'when' for the date.")


@cued("up|down")
def _up_on(seen: Evidence) -> Iterator[str]:
    """ "Up on August" starts from August."""
    month = seen.says("(?<=up on )<month>|(?<=down on )<month>")
    if month and find(rf"^change from .+ to .+, {month[:3]}\w*( \d+)?$", seen.result.label):
        yield seen.misread(f"the change since {month.title()}", "Name both periods.")


@cued("paid|paying|earning|earner|compensated|salaried")
def _best_paid(seen: Evidence) -> Iterator[str]:
    """ "The highest paid teacher" is a person, and "the highest paid amount" is not."""
    phrase = seen.result.kind == "number" and seen.says(
        r"^((what|which) (is|was) )?(the |our )?(<superlative>|best|worst|top|most|least) (- )?"
        r"(paid|paying|earning|earner|compensated|salaried)"
    )
    rest = seen.question.removeprefix(phrase or "")
    if phrase and rest and not find("<pay>|<money>|amount|rate|figure|invoice|bill|claim|much", rest):
        yield seen.misread("a name", "Start with 'who' or 'which', or ask for the 'highest salary'.")


@cued("codes?|numbers?")
def _account_code(seen: Evidence) -> Iterator[str]:
    """Accounts are ranked under their names, which will not do where their codes are asked for."""
    if seen.says("codes?|numbers?(?! of)") and find("(for each|the) account name", seen.result.label):
        yield seen.misread("a code", "Ask for the account, then for the code of that account.")


@cued("by")
def _breakdown_in_heading(seen: Evidence) -> Iterator[str]:
    """ "Revenue by segment" asks for each segment, even where it is also a heading."""
    phrase = seen.result.kind == "number" and seen.statements and seen.says("by [a-z]+")
    if not phrase or not seen.result.label.startswith("total"):
        return
    for cube in seen.statements:
        headings = {heading for path in cube.table.sections.values() for heading in path} & seen.texts
        if any(find(phrase, heading) for heading in headings) and not seen.rows_read(cube):
            yield seen.misread(f"a figure for each {phrase[3:]}", "Name the rows that you want.")


@cued("which|who")
def _figures_for_names(seen: Evidence) -> Iterator[str]:
    """ "Which vendors were added" picks some of them, and is not the additions of each."""
    label = seen.result.label
    if seen.result.kind != "table" or not seen.says("^(which|who)") or not find("for each", label):
        return
    is_picked = "<" in label or ">" in label or find("which|top|bottom|largest|smallest", label)
    if not is_picked and not seen.says("and|with|how (much|many)|what|by|each|per"):
        yield seen.misread("names", "Give a condition, as in 'which have A above 0'.")


CHECKS = (
    _date,
    _who,
    _breakdown,
    _count,
    _name,
    _yes_or_no,
    _heads,
    _names_for_figure,
    _number_bought,
    _in_total,
    _how_much,
    _first_thing,
    _up_on,
    _best_paid,
    _account_code,
    _breakdown_in_heading,
    _figures_for_names,
)
