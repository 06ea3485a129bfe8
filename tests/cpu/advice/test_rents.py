"""Prices by region and kind, on synthetic instances that pose as AWS's and Google's."""

import json
from datetime import date, timedelta

import pandas as pd
import planted
import pytest
from price_files import aws_on_demand, aws_spot, in_euros
from support import corecast

from corecast import api
from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.building import market_of
from corecast.cpu.advice.store import load_advisor, save_advisor

SELLERS = {"provider": {"north": "aws", "south": "gcp"}}
LISTED = planted.instances().replace(SELLERS)
USD = LISTED.set_index("instance")["price_usd_per_hour"]
NAMES = ["ant.4x", "bee.4x", "cat.4x", "dog.4x", "fox.4x"]
RUNS = (600 / planted.instance_speed(0.9))[NAMES].reset_index(name="seconds")
MONTH_AGO = (date.today() - timedelta(30)).isoformat()
TIMES = {
    ("aws", "us-east-1", "on-demand"): 1,
    ("aws", "us-east-1", "spot"): 0.3,
    ("aws", "eu-central-1", "on-demand"): 1.2,
    ("aws", "us-east-2", "on-demand"): 0.9,
    ("gcp", "us-central1", "on-demand"): 1,
    ("gcp", "us-central1", "3y"): 0.4,
    ("gcp", "us-east1", "on-demand"): 1.1,
    ("gcp", "europe-west3", "on-demand"): 1.3,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, cpus = tmp_path_factory.mktemp("rents"), planted.catalog(24)
    prices = pd.concat(
        LISTED[LISTED["provider"] == provider]
        .dropna(subset="price_usd_per_hour")
        .eval(f"price_usd_per_hour = price_usd_per_hour * {times}")
        .assign(price_region=region, price_kind=kind, price_date=MONTH_AGO)
        for (provider, region, kind), times in TIMES.items()
    )
    regions = LISTED["provider"].map({"aws": "us-east-1", "gcp": "us-central1"})
    instances = LISTED.assign(
        price_region=regions.where(USD.notna().to_numpy()), price_date=MONTH_AGO
    )
    scores = planted.instance_results().replace(SELLERS)
    market = market_of(cpus, [planted.suite(cpus)], instances, scores, prices)
    save_advisor(Advisor(market, synthetic=True), folder / "advisor")
    return folder


@pytest.fixture
def rank(folder):
    return lambda runs=RUNS, by="dollar", **given: api.rank(runs, by=by, results=folder, **given)


def terms(table):
    """Each provider, region and kind, with its prices over the default ones."""
    times = (table["price_usd_per_hour"] / table["instance"].map(USD)).round(6)
    rows = table.assign(times=times)[["provider", "price_region", "price_kind", "times"]]
    return set(rows.dropna().itertuples(index=False, name=None))


def said(table, where="remarks"):
    return " ".join(table.attrs[where])


@pytest.mark.parametrize(
    ("region", "pricing", "expected"),
    [
        ((), None, ["us-east-1", "us-central1"]),
        ("US-East-1", None, ["us-east-1"]),
        ("us-east1", None, ["us-east1"]),
        ("Europe (Frankfurt)", "On Demand", ["eu-central-1"]),
        ("frankfurt", None, ["eu-central-1", "europe-west3"]),
        (["us-east-1", "us-east-2", "us-east1"], None, ["us-east-2", "us-east1"]),
        ((), "spot", ["us-east-1"]),
        ((), "3y", ["us-central1"]),
    ],
)
def test_a_region_and_a_kind_choose_the_prices(rank, region, pricing, expected):
    table, kind = (
        rank(region=region, pricing=pricing),
        pricing if not region and pricing else "on-demand",
    )
    assert terms(table) == {
        (*key, times) for key, times in TIMES.items() if key[1] in expected and key[2] == kind
    }
    assert ("different regions" in said(table, "caveats")) == (len(expected) > 1)
    best = table.iloc[0]
    assert f"({best.provider}, {kind}, {best.price_region}, {MONTH_AGO})" in table.attrs["verdict"]
    assert ("`corecast prices --provider aws --region us-east-1`" in said(table)) == (
        kind == "spot"
    )


def test_a_region_keeps_to_its_providers_in_a_ranking_and_a_plan(rank, folder):
    table = rank(by="performance", region="eu-central-1")
    assert set(table["instance"][table["provider"] == "gcp"]) == {"fox.4x"}  # which was measured
    assert "Candidates are those of aws in eu-central-1" in said(table, "caveats")
    options = ["--cloud", "--region", "europe-west3", "--pricing", "on-demand", "--format", "json"]
    plan = pd.DataFrame(json.loads(corecast("plan", *options, "--results", folder).stdout))
    assert terms(plan) == {("gcp", "europe-west3", "on-demand", 1.3)} and len(plan) == 5


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"region": "eu-west-1"}, "`corecast prices --provider aws --region eu-west-1`"),
        ({"region": "us-east-1a"}, "(?s)Did you mean us-east-1.*gcp has them in: europe-west3, "),
        ({"region": "us-east1", "pricing": "3y"}, "(?s)No 3y price.*gcp has them in: us-central1$"),
        ({"pricing": "reserved"}, "Choose from: on-demand, spot, 1y, 3y"),
        ({"region": "us-east-1", "cloud": False}, "Add --cloud"),
        (
            {"region": "us-east1", "filters": api.Filters(provider="amazon")},
            "aws has no on-demand price in us-east1. Add a --region of its own: eu-central-1, ",
        ),
    ],
)
def test_what_has_no_price_is_refused_with_the_choices(rank, given, message):
    with pytest.raises(api.InputError, match=message):
        rank(**given)


def test_the_market_gives_an_instances_price_and_never_another_regions(folder):
    market = load_advisor(folder / "advisor").market
    found = market.prices_of(["fox.4x", "ant.2x"], "EU (Frankfurt)")["price_usd_per_hour"]
    assert found.isna().tolist() == [True, False]
    assert found["ant.2x"] == pytest.approx(1.2 * USD["ant.2x"])


def test_own_prices_go_by_their_region(rank):
    prices = pd.DataFrame(
        [
            ("ant.4x", "EU (Ireland)", 0.5),
            ("ant.4x", "us-east-1", 0.6),
            ("bee.4x", "eu-west-1", 0.7),
        ],
        columns=["instance", "region", "price"],
    )

    def paid(**given):
        table = rank(prices=prices, **given).set_index("instance")
        return table["price_usd_per_hour"][NAMES[:3]].fillna(0).tolist()

    assert paid() == [0.6, 0.7, USD["cat.4x"]]
    assert paid(region="eu-west-1") == [0.5, 0.7, 0]
    assert "None of its prices is used" in said(rank(prices=prices, region="us-east-2"), "caveats")


def test_a_list_moves_its_provider_to_its_region_and_may_have_unknown_types(rank, tmp_path):
    files = {
        tmp_path / "index.json": aws_on_demand(
            "EU (Ireland)", {"ant.4x": 2 * USD["ant.4x"], "new.4x": 1}
        ),
        tmp_path / "spot.json": aws_spot({"eu-west-1": {"ant.4x": USD["ant.4x"] / 2}}),
        tmp_path / "eu.json": in_euros("gcp", {"fox.4x": USD["fox.4x"]}, rate=1.25),
    }
    for path, document in files.items():
        path.write_text(json.dumps(document))
    table = rank(prices=list(files))
    assert terms(table) == {("aws", "eu-west-1", "on-demand", 2), ("gcp", "eu", "on-demand", 1.25)}
    assert table.set_index("instance")["price_rate"].dropna().to_dict() == {"fox.4x": 1.25}
    assert "gcp on-demand in eu (2021-05-06, at $1.25 for 1 EUR)" in said(table)
    assert "Left out 1: the advisor does not know the type, such as 'new.4x'" in said(table)
    assert "spot.json: None of its prices is used. They are spot" in said(table, "caveats")
    assert terms(rank(prices=list(files), pricing="spot")) == {("aws", "eu-west-1", "spot", 0.5)}
    (tmp_path / "eu.json").write_text(json.dumps(in_euros("gcp", {"fox.4x": 0.2})))
    with pytest.raises(api.InputError, match="in euros, and no list states their rate"):
        rank(prices=tmp_path / "eu.json")


def test_a_fetched_table_beats_the_stored_prices_and_is_checked_like_any(rank):
    table = pd.DataFrame(
        {"instance": ["ant.4x", "new.4x"], "price_usd_per_hour": 2 * USD["ant.4x"]}
    )
    table = table.assign(provider="aws", region="us-east-1", pricing="on-demand", date=date.today())
    found = rank(prices=table).set_index("instance")
    assert found["price_date"][NAMES[:2]].tolist() == [date.today().isoformat(), MONTH_AGO]
    assert found["price_usd_per_hour"]["ant.4x"] == 2 * USD["ant.4x"]
    for change, message in {
        "price_usd_per_hour": "no plausible price",
        "pricing": "Write on-demand",
    }.items():
        with pytest.raises(api.InputError, match=f"row 1: .*{message}"):
            rank(prices=table.assign(**{change: 140}))


def test_an_instance_that_no_catalog_has_is_ranked_and_moves_no_other(rank):
    without = rank()
    best = without.iloc[0]
    own = {
        "instance": "box-9",
        "seconds": 2 * best["estimate"],
        "price": best["price_usd_per_hour"] / 2,
    }

    def beside(times, **given):
        row = pd.DataFrame([own | {"price": own["price"] * times}])
        return rank(pd.concat([RUNS, row]), **given)

    table = beside(0.8)
    assert table["instance"][0] == "box-9" and table["chance_best"][0] > 0.95
    assert table["cost_usd"][0] == pytest.approx(0.8 * best["cost_usd"])
    assert table["low"][0] < own["seconds"] < table["high"][0] and pd.isna(table["vcpus"][0])
    assert table["estimate"][1:].tolist() == without["estimate"].tolist()
    assert "No catalog has box-9" in said(table, "caveats")
    assert 0.3 < beside(1).set_index("instance")["chance_best"]["box-9"] < 0.7
    assert beside(1, candidates=["box-9", "bee.4x"], by="performance")["instance"].tolist() == [
        "bee.4x",
        "box-9",
    ]
    assert "box-9" not in set(beside(0.8, filters=api.Filters(provider="aws"))["instance"])


def test_an_unknown_name_needs_a_price_and_enough_known_machines(rank):
    runs = RUNS.replace("ant.4x", "annt.4x")
    with pytest.raises(api.InputError, match=r"Did you mean ant\.4x"):
        rank(runs)
    assert "If you meant ant.4x" in said(rank(runs.assign(price=0.2)), "caveats")
    with pytest.raises(
        api.InputError, match=r"No catalog has 'annt\.4x', and the other machines are too few"
    ):
        rank(runs[:3].assign(price=0.2))
