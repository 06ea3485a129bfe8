"""Which rents a question uses, and what is said of them."""

from dataclasses import replace
from datetime import date, timedelta

import pandas as pd
import pytest
from planted_market import planted_market

from corecast.cpu.advice import answers
from corecast.cpu.advice.filters import Filters
from corecast.cpu.advice.rents import Terms, in_regions, price_remarks, with_rents
from corecast.errors import InputError
from corecast.readers.cloud.prices.table import PRICES
from corecast.tables import conform


def prices(*rows):
    """Each has an instance, a price, a kind, a region, and perhaps a date, currency and rate."""
    names = list(PRICES)[1:]
    table = pd.DataFrame([dict(zip(names, row, strict=False)) for row in rows])
    provider = table["instance"].eq("dog.4x").map({True: "south", False: "north"})
    return conform(table.assign(provider=provider), PRICES)


@pytest.fixture(scope="session")
def market():
    """Beside their prices here, ant.4x has one far away, and dog.4x some spot prices."""
    market = planted_market()
    spot = [("dog.4x", 0.1, "spot", region) for region in ("near", "here")]
    more = prices(("ant.4x", 0.5, "on-demand", "far"), ("ant.4x", 0.05, "spot", "far"), *spot)
    return replace(market, prices=pd.concat([market.prices, more], ignore_index=True))


def rents(market, column="price_usd_per_hour"):
    return market.table.set_index("instance")[column].dropna().to_dict()


def test_the_region_and_the_kind_choose_the_rents(market):
    assert with_rents(market, [], Terms(), []) is market
    assert rents(with_rents(market, [], Terms(["far"]), [])) == {"ant.4x": 0.5}
    assert rents(with_rents(market, [], Terms(["far"], "spot"), [])) == {"ant.4x": 0.05}


def test_an_own_price_is_compared_with_the_listed_one_of_the_same_terms(market):
    given, remarks = prices(("ant.4x", 0.04, "own"), ("bee.4x", 0.1, "spot", "far")), []
    found = with_rents(market, [given.assign(given="mine")], Terms(["far"], "spot"), remarks)
    assert (rents(found), remarks) == ({"ant.4x": 0.04, "bee.4x": 0.1}, [])
    assert rents(found, "own_over_listed") == pytest.approx({"ant.4x": 0.8})
    found = with_rents(market, [given[:1].assign(given="mine")], Terms(["far"]), [])
    assert rents(found, "own_over_listed") == pytest.approx({"ant.4x": 0.08})


def test_a_file_whose_stated_terms_are_not_asked_for_is_remarked_on(market):
    files = {
        "spot": [("bee.4x", 0.1, "spot")],
        "far": [("bee.4x", 0.1, "own", "far")],
        "overruled": [("cat.4x", 0.7, "own")],
        "used": [("cat.4x", 0.8, "own"), ("bee.4x", 0.25, "on-demand", "here")],
    }
    given, remarks = [prices(*rows).assign(given=name) for name, rows in files.items()], []
    found = rents(with_rents(market, given, Terms(["here"]), remarks))
    assert [found[name] for name in ("ant.4x", "bee.4x", "cat.4x")] == [0.2, 0.25, 0.8]
    assert remarks == [
        answers.PricesUnused("spot", ["spot"], []),
        answers.PricesUnused("far", ["own"], ["far"]),
    ]


@pytest.mark.parametrize(
    ("regions", "provider", "own", "gone", "remarks"),
    [
        (["far"], (), False, ["dog.4x"], [answers.OnlyProviders({"north": ["far"]})]),
        (["far"], ["north", "moon"], False, ["dog.4x"], []),
        (["far"], (), True, [], []),
        ([], "south", False, [], []),
    ],
)
def test_a_provider_without_a_price_in_the_region_is_no_candidate(
    market, regions, provider, own, gone, remarks
):
    given, said = [prices(("dog.4x", 1, "own")).assign(given="mine")] * own, []
    priced = with_rents(market, given, Terms(["far"]), [])
    priced = replace(priced, table=priced.table.assign(price_kind=priced.table["price_kind"][:7]))
    table = in_regions(priced, Terms(regions), Filters(provider=provider), said).table
    assert (list(table["instance"][~table["candidate"]]), said) == (gone, remarks)


@pytest.mark.parametrize(
    ("kind", "remedy"), [("spot", "its own: here, near.$"), ("1y", "--prices.$")]
)
def test_a_named_provider_without_a_price_in_the_region_is_refused(market, kind, remedy):
    priced = with_rents(market, [], Terms(["far"]), [])
    with pytest.raises(InputError, match=f"^south has no {kind} price in far or off. .*{remedy}"):
        in_regions(priced, Terms(["far", "off"], kind), Filters(provider="south"), [])


def test_of_several_providers_without_a_price_the_first_is_named(market):
    unpriced = replace(market, table=market.table.assign(price_region=None))
    with pytest.raises(InputError, match=r"^north .* its own: far\.$"):
        in_regions(unpriced, Terms(["off"], "spot"), Filters(provider=["south", "north"]), [])


def test_listed_prices_are_grouped_and_mixed_regions_matter_where_prices_decide():
    table = prices(
        ("ant.4x", 1, "spot", "here", "2999-02", "EUR", 1.25),
        ("bee.4x", 1, "spot", "far", "2999-01"),
        ("cat.4x", 1, "own"),
        ("dog.4x", None, "spot", "near"),
    )
    group = answers.PriceGroup(
        "north", "spot", ["far", "here"], ["2999-01", "2999-02"], {"EUR": 1.25}
    )
    sources = answers.PriceSources([group])
    assert price_remarks(table, False) == [sources]
    assert price_remarks(table, True) == [sources, answers.MixedRegions({"here": 1, "far": 1})]
    assert (len(price_remarks(table[1:], True)), price_remarks(table[2:], True)) == (1, [])


@pytest.mark.parametrize(
    ("kind", "days", "digits", "is_old"),
    [
        *[("spot", 14, 10, False), ("spot", 15, 10, True), ("1y", 90, 10, False)],
        *[("1y", 91, 10, True), ("1y", 90, 7, False), ("1y", 122, 7, True)],
    ],
)
def test_a_spot_price_is_old_after_14_days_and_others_after_90(kind, days, digits, is_old):
    then = (date.today() - timedelta(days)).isoformat()[:digits]
    table = prices(("ant.4x", 1, kind, "here", then), ("bee.4x", 1, kind, "here", "2999-01-01"))
    sources, *old = price_remarks(table, False)
    assert old == [answers.OldPrices(sources.groups)] * is_old
