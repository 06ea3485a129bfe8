"""Which column holds the prices, in which money, and for how long."""

import pandas as pd
import pytest
from numpy import nan

from corecast.errors import InputError
from corecast.readers.tabular.money import Prices, is_price, prices_in
from corecast.readers.tabular.sheet import Sheet


def read(text, rents=True, title="", delimiter=",", taken=()):
    """Rows are parted by `;` and cells by `|`. The first row of cells is line 2."""
    headings, *rows = (row.split("|") for row in text.split(";"))
    cells = pd.DataFrame(rows, range(2, len(rows) + 2), dtype=str)
    return prices_in(Sheet("p", headings, cells, "line", delimiter, title), rents, taken)


def test_prices_are_known_by_their_heading_in_any_money():
    names = "price_usd RRP spot_price USD_price usd Preis unit_price price_each monthly $/h"
    assert all(map(is_price, [*names.split(), "EUR", "Price (EUR)", "MSRP in €"]))
    assert not any(map(is_price, ["seconds", "budget in EUR", "price list", "/h", "per month"]))


@pytest.mark.parametrize(
    ("periods", "hours"),
    [
        ("s second", 1 / 3600),
        ("min minute", 1 / 60),
        ("h hourly", 1),
        ("d daily", 24),
        ("wk weekly", 168),
        ("mo monthly", 730),
        ("y annually", 8760),
    ],
)
def test_a_price_with_a_period_is_a_rent_for_an_hour(periods, hours):
    found = read(";".join(["price", *(f"6/{period}" for period in periods.split())]), rents=False)
    assert (list(found.usd), found.are_rents) == (pytest.approx([6 / hours] * 2), True)


def test_only_a_heading_of_one_cpu_multiplies_by_the_sockets():
    sockets = pd.Series([2, nan], [2, 3])
    for heading in ("unit price", "price per CPU", "price each", "price per socket"):
        assert list(read(f"{heading};700;700", rents=False).of_rows(sockets)) == [1400, 700]
    assert list(read("price;700;700", rents=False).of_rows(sockets)) == [700, 700]


@pytest.mark.parametrize("rents", [False, True])
def test_a_table_may_have_no_prices(rents):
    found = read("cpu|price;R100|7", rents, taken=[1])
    assert found.usd.isna().to_dict() == {2: True}
    assert (found, found.usd.dtype) == (Prices(found.usd, rents, [], False), float)
    assert read("cpu|price;R100|", rents).are_rents == rents


def test_the_columns_of_currency_and_period_are_read_with_the_price():
    found = read("a|price|b|c|d|e;x|48|USD|USD per 1 day|EUR|n/a;y||EUR|odd|EUR|odd", taken=[4])
    assert (list(found.usd.fillna(0)), found.columns) == ([2, 0], [1, 2, 3])


@pytest.mark.parametrize(
    ("text", "title", "usd"),
    [
        ("price;48", "Prices per Day", 2),
        ("price;48", "Daily runs", 48),
        ("price;48", "Daily and monthly prices", 48),
        ("price;48", "Prices of series D", 48),
        ("price;48", "Prices per wk", 48 / 168),
        ("price;48/h", "Daily prices", 48),
        ("price;48;48/h", "Daily prices", 48),
        ("price;48/day;48/h", "", 2),
        ("price;1.224", "", 1.224),
        ("price|cost per day;48|1", "", 48),
        ("price [per day];48", "", 2),
        ("price [USD/day];48", "", 2),
        ("_daily_$;48", "", 2),
        ("DAILY_;48", "", 2),
        ("price|unit;48|Each;48|USD;48|CPU", "", 48),
        ("price|note;48|odd;48|EUR", "", 48),
        ("price|note;48|day;48|odd", "", 48),
        ("price_usd;48", "Was in EUR", 48),
        ("price;US$48", "Was in EUR", 48),
        ("price|x;48|USD.", "Was in EUR", 48),
        ("price|x;US$48|;48|USD", "Was in EUR", 48),
    ],
)
def test_the_period_and_the_money_are_taken_from_the_nearest_place(text, title, usd):
    assert read(text, title=title).usd[2] == pytest.approx(usd)


@pytest.mark.parametrize(
    ("text", "delimiter", "usd"),
    [
        ("price;1.299", ",", 1299),
        ("price;450.000", ",", 450),
        ("price;1,299", ";", 1299),
        ("price;12.500", ";", 12_500),
        ("price;1.299;0.5", ",", 1.299),
        ("price;1.299;", ",", 1299),
    ],
)
def test_a_cpus_price_has_no_three_decimals(text, delimiter, usd):
    found = read(text, rents=False, title="Monthly prices", delimiter=delimiter)
    assert (found.usd[2], found.are_rents) == (usd, False)


def test_one_price_that_may_be_read_either_way_is_enough_to_refuse():
    with pytest.raises(InputError, match=r"line 3: '12\.500' .* may have a decimal mark"):
        read("price;450;12.500", rents=False)


@pytest.mark.parametrize(
    ("text", "title", "message"),
    [
        ("EUR cost;4", "", "p: the column 'EUR cost' gives prices in EUR,"),
        ("price|x;4|USD;4|EUR;4|GBP", "", "p, line 3: the column 'x' gives prices in EUR,"),
        ("price|x;4|EUR/day", "", "gives prices in EUR/day,"),
        ("price;US$4;$4", "Offer in CAD", "p: its title gives prices in CAD,"),
        ("price;4/h;4/day;4", "", "line 4: names no period"),
        ("price (3 yr);4", "", r"'price \(3 yr\)' is not in a known unit"),
        ("price per day|x;4|day;4|week", "", "line 3: gives its price two periods"),
        *[
            (f"price|{heading};4|USD;4|shells", "", "line 3: .* gives prices in shells")
            for heading in ("currency", "price currency", "currency code", "ccy", "curr", "cur")
        ],
        ("price|Währung;4|shells", "", "gives prices in shells"),
        *[
            (f"price|{heading};4|day;4|moon", "", "line 3: 'moon' .* no known period")
            for heading in ("per", "price period", "price unit", "billing period", "unit")
        ],
    ],
)
def test_other_money_and_unclear_periods_are_refused(text, title, message):
    with pytest.raises(InputError, match=message):
        read(text, title=title)
