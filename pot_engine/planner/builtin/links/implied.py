"""The names that a row or column has by its place in the table, though its label does not say them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from pot_engine.planner.builtin.tables.cube import Cube, is_running_balance

_INITIALS = re.compile(r"\(([A-Z]{2,5})\)|\b([A-Z]{2,5}) ?[=:]")
_RESULTS = frozenset(("profit", "ebitda", "ebit", "margin", "contribution", "earning"))
_CASH_VERBS = {"inflows": ("received", "collected", "receipts"), "outflows": ("paid", "spent", "payments")}
CURRENT = re.compile(r"(.+?)[ ,-]+(?:TY|CY|(?:this|current) (?:year|yr|month|period))", re.I)
_FLAG_ENDING = re.compile(r"(?i) (?:attached|provided|supplied|enclosed|uploaded|on file|held|flag|y/n)\??$")
_ALL_PAY = re.compile(r"(?i)(?:salaries|wages|payroll)(?:,| and| &)|net (?:salaries|wages|payroll)$")
_ON_A_DAY = r"(?i)(?:balance,? )?(?:(?:as )?(?:at|of) )?(?:{0} \d\d?|\d\d? {0}),?".format(
    "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
)
_ROLLED_DEPRECIATION = re.compile(r"(?i)dep\w*\.? (?:[bc]/?f(?:wd)?|(?:brought|carried) forward)\W*")
_BEFORE_TAX = ({"net"}, {"subtotal"}, {"taxable"}, {"pre", "tax"}, {"pretax"})
_OF_THE_PERIOD = frozenset(("year", "period", "month", "this", "current"))
_NOT_A_STREAM = frozenset(
    ("net", "gross", "other", "operating", "total", "less", "revenue", "sale", "income")
)
_MEMO = re.compile(r"(?i)(?:memo:? )?(.+?),? \(?included (?:in (?:costs and )?expenses )?above\)?")
_ALL_STOCK = re.compile(r"(?i)(?:stocks?|inventor\w+) (?:and|&) (?:work.in.progress|wip)")
_SAMPLE = 30
_AREAS = frozenset(("sqft", "sqm"))
_SPENDING = frozenset(("cost", "expense", "expenditure", "spend", "spending"))

# A cash flow's line by what the money did, and the words in which a question says the same.
_MOVEMENTS = (
    (
        re.compile(
            r"(?:purchases?|acquisitions?|payments?|additions?|investments?) (?:of|for|to|in) (.+)", re.I
        ),
        ("spend", "spent", "spending", "bought", "purchased", "additions", "invested", "paid", "buying"),
    ),
    (
        re.compile(r"(?:proceeds from|drawdowns? of|issuance of) (?!sale|disposal)(.+)", re.I),
        ("new", "drawn", "received", "borrowed"),
    ),
    (
        re.compile(r"new (?:bank )?(.*(?:loans?|borrowings?|debt))", re.I),
        ("drawn", "new drawn", "taken out", "borrowed"),
    ),
    (
        re.compile(r"net cash .*\b(operating|investing|financing) activities", re.I),
        ("cash flow", "net cash flow"),
    ),
    (
        re.compile(r"(?:proceeds from )(?:sales?|disposals?) of (.+)", re.I),
        ("disposal proceeds", "sale proceeds"),
    ),
    (re.compile(r"repayments? of (.+)", re.I), ("repaid", "repay", "paid back", "paid off")),
)


def column_names(cube: Cube) -> Iterator[tuple[int, str]]:
    """A running balance is the closing balance, and the amount on a list of orders is revenue."""
    names = {index: cube.columns[index].name for index in cube.measures}
    is_billing = any(cube.words(name) - {"amount"} in ({"billed"}, {"invoiced"}) for name in names.values())
    is_billing = is_billing and not any(cube.is_named(cube.columns[i].name, "vendor") for i in cube.fields)
    for index, name in names.items():
        if is_running_balance(cube, index) and not cube.has_class(name, "opening"):
            yield index, "closing balance"
        if (
            _AREAS.intersection(dict(cube.columns[index].unit.dimensions))
            and not cube.columns[index].unit.currency
        ):
            yield from ((index, word) for word in ("area", "size") if word not in cube.words(name))
        if cube.words(name.split("(")[0]) - {"total", "amount", "balance"} == {"due"}:
            yield index, "outstanding"
        if "earning" in cube.words(name) and any(cube.has_class(n, "payslip") for n in names.values()):
            yield index, re.sub("(?i)earnings", "pay", name)
        if current := CURRENT.fullmatch(name):
            yield index, current[1]
        if is_billing and cube.words(name) - {"amount"} == {"paid"}:
            yield from ((index, word) for word in ("collected", "collections", "received"))
        for concept, side in (("outflows", "debit"), ("inflows", "credit")):
            if cube.is_titled(name, concept) and not cube.itemised:
                yield index, side
    yield from _rate_names(cube, names)
    yield from _depreciation_names(cube, names)
    yield from _stock_names(cube, names)
    fields = [cube.columns[index].name for index in cube.fields]
    is_sales = any(cube.has_class(f, "selling") for f in fields) and not any(
        cube.is_named(f, "vendor") for f in fields
    )
    has_revenue = any(cube.is_named(n, "revenue") and not cube.has_class(n, "cost") for n in names.values())
    if is_sales and not cube.itemised and not has_revenue:
        amounts = [
            i
            for i, name in names.items()
            if cube.words(name.split("(")[0]) <= {"amount", "total", "net", "line", "value"}
        ]
        amounts = [i for i in amounts if "net" in cube.words(names[i])] or amounts
        if len(amounts) == 1:
            yield amounts[0], "revenue"


def _depreciation_names(cube: Cube, names: dict[int, str]) -> Iterator[tuple[int, str]]:
    """Beside accumulated depreciation, the "Charge for the year" is the depreciation."""
    is_register = any(cube.words(name) >= {"accumulated", "depreciation"} for name in names.values())
    for index, name in names.items():
        own = (cube.columns[index].parts or (name,))[-1]
        if is_register and cube.words(own) - _OF_THE_PERIOD == {"charge"}:
            yield from ((index, f"depreciation {text}") for text in ("", own))
            yield from ((index, f"{word} year depreciation") for word in ("this", "current"))
        if _ROLLED_DEPRECIATION.fullmatch(name):
            yield index, f"accumulated {name}"


def _stock_names(cube: Cube, names: dict[int, str]) -> Iterator[tuple[int, str]]:
    """What a count of stock ends at is on hand."""
    headers = frozenset[str]().union(*(cube.words(column.name) for column in cube.columns))
    for index, name in names.items() if headers & {"reorder", "sku"} else ():
        if cube.words(name) - {"unit"} in ({"end"}, {"closing"}) and not cube.columns[index].unit.currency:
            yield index, "on hand"


def _rate_names(cube: Cube, names: dict[int, str]) -> Iterator[tuple[int, str]]:
    """A lender's one rate is the interest rate, as is a percentage headed "Interest"."""
    if not any("rate" in cube.words(name) for name in names.values()):
        in_points = [i for i, name in names.items() if re.search(r"(?i)fee \(bps\)", name)]
        yield from ((index, "rate") for index in in_points if len(in_points) == 1)
    percentages = {i: cube.words(name) for i, name in names.items() if cube.columns[i].unit.style}
    rates = [i for i, words in percentages.items() if "rate" in words]
    if not any(cube.has_class(column.name, "lending") for column in cube.columns):
        rates = []
    rates = rates or [i for i, words in percentages.items() if words & {"interest", "coupon"}]
    if len(rates) == 1 and not cube.is_named(names[rates[0]], "interest rate"):
        yield rates[0], "interest rate"


def flag_names(header: str) -> list[str]:
    """A claim is "with a receipt" where "Receipt attached" is Yes."""
    return list(dict.fromkeys((header, _FLAG_ENDING.sub("", header))))


def taxed_names(cube: Cube) -> Iterator[tuple[int, str]]:
    """Beside a column of VAT, the net amount is "ex VAT" and the gross amount is "including VAT"."""
    words = {i: cube.words(cube.columns[i].name.split("(")[0]) - {"amount", "value"} for i in cube.measures}
    sales_taxes = cube.vocabulary.of_class("sales_tax")
    taxes = [min(own) for own in words.values() if len(own) == 1 and own <= sales_taxes]
    net = [i for i, own in words.items() if own in _BEFORE_TAX]
    gross = [i for i, own in words.items() if own in ({"gross"}, {"total"})]
    if not (taxes and len(net) == len(gross) == 1):
        return
    for tax in sorted({"tax", *taxes}) if len(taxes) == 1 else ["tax"]:
        yield from (
            (net[0], f"{word} {tax}") for word in ("excluding", "ex", "before", "without", "net of", "pre")
        )
        yield from ((gross[0], f"{word} {tax}") for word in ("including", "inclusive of"))


def cash_names(cube: Cube) -> Iterator[tuple[int, str]]:
    """ "Cash received" is the column of money in, and not the cash balance."""
    for concept, verbs in _CASH_VERBS.items():
        for index in () if cube.itemised else cube.measures:
            name = cube.columns[index].name
            if cube.is_titled(name, concept) or cube.words(name) - {"amount"} == {verbs[0]}:
                yield from ((index, f"{noun} {verb}") for noun in ("cash", "money") for verb in verbs)


def defined_names(cube: Cube) -> Iterator[tuple[frozenset[int], str]]:
    """The long name of columns headed "NRR", where a title or note spells it out."""
    for note in cube.table.notes:
        for match in _INITIALS.finditer(note.text):
            short = match[1] or match[2]
            words = re.findall(
                r"[^\W\d]+", note.text[: match.start()] if match[1] else note.text[match.end() :]
            )
            long = words[-len(short) :] if match[1] else words[: len(short)]
            members = frozenset(i for i in cube.measures if short in cube.columns[i].name.split())
            if members and "".join(word[0] for word in long).upper() == short:
                yield members, " ".join(long)


def totalled_names(cube: Cube) -> Iterator[tuple[frozenset[int], str]]:
    """Bare months that add up to "Q3 billings" are billings too."""
    said = {i: [w for w in cube.vocabulary.stems(cube.columns[i].name) if w[0] != "@"] for i in cube.measures}
    months = frozenset(i for i in cube.measures if not said[i] and i in cube.time.column_periods)
    total = max(months, default=-2) + 1
    if len(months) > 1 and total in said and cube.columns[total].is_total and "total" not in said[total]:
        yield from [(months | {total}, " ".join(said[total]))] if said[total] else []


def row_names(cube: Cube) -> Iterator[tuple[int, str]]:
    """A statement's only profit, if it is the last line, is "profit"."""
    labels = cube.table.labels if cube.itemised else ()
    profits = [row for row, label in enumerate(labels) if cube.words(label) & _RESULTS]
    if profits == [len(labels) - 1] and cube.words(labels[-1]) in (
        {"operating", "profit"},
        {"net", "profit"},
    ):
        yield profits[0], "profit"
    yield from _spending_names(cube)
    yield from _income_names(cube)
    if _is_rolled_forward(cube):
        yield from ((0, f"{word} balance") for word in ("opening", "beginning"))
        yield from ((len(labels) - 1, f"{word} balance") for word in ("closing", "ending"))
    staff = [row for row, label in enumerate(labels) if cube.words(label) & {"fte", "headcount"}]
    if len(staff) == 1 and len(own := cube.words(labels[staff[0]]) - {"average"}) == 1:
        yield staff[0], min(own)
    pay = [row for row, label in enumerate(labels) if cube.is_named(label, "salaries")]
    if len(pay) == 1 and _ALL_PAY.match(labels[pay[0]]):
        yield from ((pay[0], " ".join(name)) for name in cube.vocabulary.synonyms(("salary",)))
    if profits:
        yield from _only_of_their_kind(cube, pay)
    for row, label in enumerate(labels):
        if short := _by_initials(label):
            yield row, short
        if (memo := _MEMO.fullmatch(label)) and sum(
            cube.words(memo[1]) <= cube.words(t) for t in labels
        ) == 1:
            yield row, memo[1]
        if _ALL_STOCK.fullmatch(label):
            yield row, "inventory"
        if label.startswith(("LTM ", "TTM ")):
            yield row, label[4:]
        for pattern, words in _MOVEMENTS:
            if match := pattern.fullmatch(label):
                yield from ((row, f"{match[1]} {word}") for word in words)


def _only_of_their_kind(cube: Cube, pay: list[int]) -> Iterator[tuple[int, str]]:
    """In an income statement, the one line of "Driver wages" is the wages, and "Interest payable" a cost."""
    labels = cube.table.labels
    if any(cube.words(label) & {"asset", "liability"} for label in labels):
        return
    if len(pay) == 1 and not cube.has_class(labels[pay[0]], "marked"):
        yield from ((pay[0], word) for word in cube.words(labels[pay[0]]) & {"wage", "salary"})
    interest = [row for row, label in enumerate(labels) if "interest" in cube.words(label)]
    for row in (row for row in interest if labels[row].lower().startswith("interest payable")):
        yield row, "interest expense"
        yield from [(row, "interest")] if len(interest) == 1 else []


def _by_initials(label: str) -> str:
    """ "Loan-to-value (LTV) ratio" is the "LTV ratio"."""
    match = _INITIALS.search(label) if "(" in label else None
    if not match or not match[1]:
        return ""
    initials = "".join(word[0] for word in re.findall(r"[^\W\d]+", label[: match.start()]))
    return match[1] + label[match.end() :] if initials.upper() == match[1] else ""


def _is_rolled_forward(cube: Cube) -> bool:
    """Whether the first and last rows, and no others, are the balance on a day."""
    labels = cube.table.labels if cube.itemised else ()
    if len(labels) < 3 or not (re.search(r"\d", labels[0]) and re.search(r"\d", labels[-1])):
        return False
    return [row for row, label in enumerate(labels) if re.fullmatch(_ON_A_DAY, label)] == [0, len(labels) - 1]


def field_names(cube: Cube) -> Iterator[tuple[int, str]]:
    """ "In service" is a date, "Payee / Payer" is either, and a column of banks is "bank"."""
    headers = frozenset[str]().union(*(cube.words(column.name) for column in cube.columns))
    for index in cube.fields:
        name, values = cube.columns[index].name, cube.distinct(index)
        if index in cube.dates:
            yield from [(index, f"{name} date")] if "date" not in cube.words(name) else []
            continue
        if len(sides := name.split("/")) == 2 and all(len(side.strip()) > 2 for side in sides):
            yield from ((index, side) for side in sides)
        texts = [value for value in values[:_SAMPLE] if isinstance(value, str)]
        if texts and all(re.search(r"\d", text) and " " not in text for text in texts):
            stem = re.sub(r"(?i)\s*(?:\b(?:id|no|number|code|ref)\b\.?|#)$", "", name)
            yield from ((index, f"{stem} {word}") for word in ("code", "id", "ref") if stem)
        if sum("bank" in text.lower().split() for text in texts) > 1 and cube.is_named(name, "vendor"):
            yield index, "bank"
        if cube.words(name) == {"account"} and headers & {"stage", "owner", "rep", "mrr", "arr"}:
            yield from ((index, word) for word in ("customer", "client"))
        endings = Counter(text.split()[-1].lower() for text in texts if " " in text.strip())
        for word, count in endings.most_common(1):
            if count == len(values) > 2 and word.isalpha() and not cube.words(word) <= headers:
                yield index, word


def described_accounts(cube: Cube) -> Iterator[int]:
    """In a trial balance, the description beside each account's code is its name."""
    keys = {cube.words(cube.columns[index].name): index for index in cube.fields if cube.is_key(index)}
    if frozenset(["account"]) in keys and frozenset(["description"]) in keys:
        yield keys[frozenset(["description"])]


def subject_words(cube: Cube, titles: Sequence[str]) -> set[str]:
    """The words that describe every row of a register: in a sales pipeline, each is a "deal"."""
    vocabulary = cube.vocabulary
    keys = [
        cube.columns[i].name for i in cube.fields[:2] if cube.has_class(cube.columns[i].name, "code_column")
    ]
    orders = [[token.stem for token in vocabulary.tokens(text)] for text in (*titles, *keys)]
    said = {tuple(order[i : i + size]) for order in orders for i in range(len(order)) for size in (1, 2, 3)}
    has_states = len(cube.dates) > 1 or any(
        cube.has_class(column.name, "status") or column.name.lower().endswith(("ed", "?"))
        for column in cube.columns
    )
    sections = [] if cube.itemised else [vocabulary.subjects]
    sections += [] if has_states or len(cube.table.totals) > 1 else [vocabulary.deeds]
    texts = (text for section in sections for phrase in said for text in section.get(phrase, ()))
    headers = (cube.words(column.name) for column in cube.columns)
    return {word for text in texts for word in cube.words(text)}.difference(*headers)


def _spending_names(cube: Cube) -> Iterator[tuple[int, str]]:
    """A statement's one row of "Total expenses" is also its total costs and its total spend."""
    labels = {row: cube.words(cube.table.labels[row]) for row in cube.table.totals} if cube.itemised else {}
    totals = [row for row, words in labels.items() if words & _SPENDING]
    if len(totals) == 1 and len(own := labels[totals[0]] - {"total"}) == 1:
        is_whole = not any(cube.is_titled(label, "cost of revenue") for label in cube.table.labels)
        yield from ((totals[0], f"total {word}") for word in sorted(_SPENDING - own) if is_whole)


def _income_names(cube: Cube) -> Iterator[tuple[int, str]]:
    """Under "Revenue", the line "Subscriptions" is the subscription income, and the subscription fees."""
    for row, headings in cube.table.sections.items() if cube.itemised else ():
        label = cube.table.labels[row]
        is_revenue = headings and cube.words(headings[-1]) in ({"revenue"}, {"sale"}, {"turnover"})
        if is_revenue and row not in cube.table.totals and cube.words(label).isdisjoint(_NOT_A_STREAM):
            yield from ((row, f"{label} {word}") for word in ("income", "fees"))
