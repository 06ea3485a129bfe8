"""A table's prices in US dollars: to buy a thing, or to rent it for an hour."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd

from corecast.errors import InputError
from corecast.readers.tabular import columns
from corecast.readers.tabular.currencies import (
    DOLLARS,
    currency_of,
    foreign_currency_in,
    names_us_dollars,
)
from corecast.readers.tabular.headings import words_of
from corecast.readers.tabular.sheet import Column, Sheet, plain

_PRICES = "priceusd price prices listprice unitprice streetprice cpuprice cost costusd msrp rrp"
_EACH = ("unitprice", "pricepercpu", "priceeach", "pricepersocket")
_PRICE = Column((*_PRICES.split(), *_EACH[1:], "spotprice", "usdprice", "usd", "preis"), DOLLARS)
_CURRENCY = Column(("currency", "pricecurrency", "currencycode", "ccy", "curr", "cur", "währung"))
_PERIOD_COLUMN = Column(("period", "per", "priceperiod", "priceunit", "billingperiod", "unit"))
_HOURS = {
    word: hours
    for words, hours in {
        "s sec second": 1 / 3600,
        "min minute": 1 / 60,
        "h hr hrs hour hours hourly": 1,
        "d day daily": 24,
        "wk week weekly": 168,
        "mo mth mon month months monthly": 730,
        "y yr year annum yearly annual annually": 8760,
    }.items()
    for word in words.split()
}
_PERIOD = re.compile(
    r"(?:(?: ?/ ?|[ _-]?per[ _-]?| an? |[_ (])|(?=[a-z]+ly|annual)\b)"
    rf"({'|'.join(_HOURS)})(?![a-z])\.?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Prices:
    usd: pd.Series
    """For an hour if they are rents. Missing where a row has none."""
    are_rents: bool
    columns: list[int]
    """The positions that were read."""
    each: bool = False
    """Whether the heading says that they are those of one CPU."""

    def of_rows(self, sockets: pd.Series) -> pd.Series:
        return self.usd * sockets.fillna(1) if self.each else self.usd


def is_price(heading: str) -> bool:
    """In any currency, so that other money can be refused as that."""
    return _PRICE.is_in([_without_period(heading)[0]]) or _is_foreign_price(heading)


def prices_in(sheet: Sheet, rents: bool, taken: Collection[int | None] = ()) -> Prices:
    """`rents` says that they are prices of instances, for an hour unless the table names another
    period. Columns that are `taken` mean something else."""
    bare, periods = zip(*map(_without_period, sheet.headings), strict=True)
    found = [at for at, text in enumerate(bare) if _PRICE.is_in([text]) and at not in taken]
    found = [at for at in found if periods[at] in (None, 1)] or found
    priced = replace(sheet, headings=[text * (at in found) for at, text in enumerate(bare)])
    if (at := priced.position(_PRICE)) is None:
        if heading := next(filter(_is_foreign_price, sheet.headings), None):
            raise _foreign(sheet, f"the column {heading!r}", foreign_currency_in(heading))
        return Prices(pd.Series(float("nan"), index=sheet.cells.index), rents, [])
    given = sheet.text_at(at).notna()
    beside = columns.other_columns(sheet, [at, *taken])
    read = [at, *_currency_columns(sheet, at, beside)]

    split = {cell: _without_period(cell) for cell in sheet.cells[at].unique()}
    priced.cells = sheet.cells.copy(deep=False)
    priced.cells[at] = sheet.cells[at].map({cell: of[0] for cell, of in split.items()}).astype(str)
    signs = [sheet.cells[at].map({cell: of[1] for cell, of in split.items()}).astype(float)]
    signs.append(pd.Series(periods[at], index=given.index, dtype=float))
    for other in beside:
        if (hours := _periods_under(sheet, other, given)) is not None:
            signs.append(hours)
            read.append(other)
    stated = pd.concat(signs, axis="columns")[given]
    hours = stated.max(axis="columns")
    sheet.refuse(
        hours > stated.min(axis="columns"), lambda _: "gives its price two periods. Correct one."
    )
    if rents and hours.isna().all() and re.search(r"(?i)price|cost|usd|\$", sheet.title):
        titled = {_HOURS[word.lower()] for word in _PERIOD.findall(sheet.title) if len(word) > 1}
        hours = hours.fillna(max(titled)) if len(titled) == 1 else hours
    if hours.notna().any() and not (rents and hours.max() == 1):
        sheet.refuse(hours.isna(), lambda _: "names no period for its price, as others do. Add it.")
    rents = rents or bool(hours.notna().any())
    usd = _numbers(priced, at, rents) / hours.reindex(given.index).fillna(1)
    sheet.refuse(
        usd <= 0,
        lambda row: f"the price is {usd[row]:g}. Write one above 0, or leave the cell empty.",
    )
    return Prices(usd, rents, read, plain(bare[at]).startswith(_EACH))


def _without_period(text: str) -> tuple[str, float | None]:
    """`price_usd` and 730 hours, of `price_usd_per_month`."""
    # In `price (3 years)` a period has a count, which is not understood.
    if not (found := _PERIOD.search(text[:200])) or re.search(r"\(\d", text):
        return text, None
    rest = f"{text[: found.start()]} {text[found.end() :]}"
    rest = re.sub(r"(?i)on[ _-]?demand|\brate\b|\(? *\)$(?<!\w\))|\[ *\]| (?=[)\]])", "", rest)
    rest = rest.strip(" _")
    is_bare = plain(rest) == "$" or (not rest and found[1].lower().endswith("ly"))
    return "price" if is_bare else rest, _HOURS[found[1].lower()]


def _periods_under(sheet: Sheet, at: int, given: pd.Series) -> pd.Series | None:
    """Under any heading, a column of nothing but periods is the prices' own."""
    text = sheet.text_at(at)[given].dropna()
    words = {
        cell: re.sub(r"^(?:(?:usd|per|1) )+", "", words_of(cell)) for cell in text.unique()[:100]
    }
    hours = text.map(words).map(_HOURS).astype(float)
    if len(text) and hours.notna().all():
        return hours
    if _PERIOD_COLUMN.is_in([sheet.headings[at]]):
        odd = hours.isna() & ~text.str.fullmatch(r"(?i)usd|\$|each|pcs?|piece|unit|cpu")
        if odd.any():
            raise sheet.cell_error(at, odd, "is no known period. Write hour, month or year.")
    return None


def _numbers(priced: Sheet, at: int, rents: bool) -> pd.Series:
    """No CPU costs $1.299, so that is 1299. But 534.375 and 12.500 may be either."""
    text = priced.text_at(at)
    whole = not (rents or text.str.match(r"\D*0[.,]\d", na=False).any())
    mark = "," if priced.delimiter == ";" else r"\."
    either = text.str.fullmatch(rf"\D*(?:[5-9]|\d\d\d?){mark}(?!000)\d{{3}}\D*", na=False)
    if whole and either.any():
        problem = "may have a decimal mark or a thousands separator. Write it in dollars and cents."
        raise priced.cell_error(at, either, problem)
    return priced.numbers(replace(_PRICE, whole=whole))


def _is_foreign_price(heading: str) -> bool:
    money = foreign_currency_in(heading)
    return bool(money) and (money == heading or bool(re.search("(?i)price|cost|msrp", heading)))


def _currency_columns(sheet: Sheet, price: int, beside: list[int]) -> list[int]:
    """Cells and their heading are checked as they are read. This looks everywhere else."""
    prices, found = sheet.text_at(price).dropna(), []
    says_us = prices.map(names_us_dollars).astype(bool) | names_us_dollars(sheet.headings[price])
    for at in beside:
        text = sheet.text_at(at)[prices.index].dropna()
        named = {cell: _without_period(cell)[0].removesuffix(".") for cell in text.unique()[:100]}
        money = text.map({cell: currency_of(name) for cell, name in named.items()})
        # Under any heading, or none, a column of nothing but currencies is the prices' own.
        if _CURRENCY.is_in([sheet.headings[at]]) or (len(text) and money.notna().all()):
            if (wrong := money != DOLLARS).any():
                row = wrong.idxmax()
                raise _foreign(sheet, f"the column {sheet.headings[at]!r}", text[row], row)
            says_us |= prices.index.isin(text.index)
            found.append(at)
    if not says_us.all() and (titled := foreign_currency_in(sheet.title)):
        raise _foreign(sheet, "its title", titled)
    return found


def _foreign(sheet: Sheet, place: str, money: str | None, row: int | None = None) -> InputError:
    problem = f"{place} gives prices in {money}, not in US dollars."
    return sheet.error(f"{problem} Convert them, and call them price_usd.", row)
