"""Filters at their limits, prices that expire, and the chance of being the best value."""

import numpy as np
import pandas as pd
import planted
import pytest

from corecast import api
from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.building import market_of
from corecast.cpu.advice.store import save_advisor

LAW = (0.8, 0.05, 0, 0.5)
YEARS = [2022, 2019, 2018.75, 2018.25, 2018, 2017.75, 2017, 2015, 2014.25, 2014, 2013.75, 2001]
KINDS = ["own", "street", "list", "last seen"]
# Every kind of price in every year. Then, without results, a newer CPU and one with no facts.
DATED = planted.catalog(50).assign(
    launch_year=[*np.repeat(YEARS, 4), 2023, np.nan], price_kind=[*KINDS * 12, "street", None]
)
DATED.loc[49, ["tdp_w", "price_usd"]] = np.nan
CPUS = planted.catalog()


def advisor_of(folder, cpus, benchmarked):
    market = market_of(cpus, [planted.suite(cpus[:benchmarked])])
    save_advisor(Advisor(market, synthetic=True), folder / "advisor")
    return folder


@pytest.fixture(scope="module")
def dated(tmp_path_factory):
    return advisor_of(tmp_path_factory.mktemp("dated"), DATED, 48)


def runs_on(cpus):
    return cpus[["cpu"]].assign(seconds=planted.true_seconds(cpus, LAW))


def rank_dated(dated, **options):
    return api.rank(runs_on(DATED[:8]), results=dated, **options)


# 4, 8, 16 and 32 cores take 60, 80, 120 and 200 W, and cost $100 each.
@pytest.mark.parametrize(
    ("limit", "sockets", "cores"),
    [
        ({"max_watts": 120}, 1, [4, 8, 16]),
        ({"max_watts": 119.9}, 1, [4, 8]),
        ({"max_watts": 400}, 2, [16, 32]),
        ({"max_watts": 399.9}, 2, [16]),
        ({"budget": 1600}, 1, [4, 8, 16]),
        ({"budget": 1599.9}, 1, [4, 8]),
        ({"budget": 6400}, 2, [16, 32]),
        ({"budget": 6399.9}, 2, [16]),
    ],
)
def test_power_and_price_may_reach_their_limit_over_all_sockets(results, limit, sockets, cores):
    filters = api.Filters(**limit)
    table = api.rank(runs_on(CPUS[:8]), sockets=sockets, filters=filters, results=results)
    assert set(table["cpu"]) == set(CPUS["cpu"][CPUS["cores"].isin(cores)])


@pytest.mark.parametrize(("year", "count"), [(2019, 8), (2018, 20), (2017, 28)])
def test_since_keeps_all_of_its_year_and_none_of_the_one_before(dated, year, count):
    table = rank_dated(dated, filters=api.Filters(since=year))
    assert set(table["cpu"]) == {*DATED["cpu"][:count], DATED["cpu"][48]}


@pytest.mark.parametrize("limit", [{"max_watts": 1e6}, {"since": 1900}, {"budget": 1e6}])
def test_a_missing_fact_passes_no_limit(dated, limit):
    unknown = DATED["cpu"][49]
    assert unknown in set(rank_dated(dated)["cpu"])
    assert unknown not in set(rank_dated(dated, filters=api.Filters(**limit))["cpu"])


def test_a_plan_keeps_to_the_same_limits(dated):
    table = api.plan(50, filters=api.Filters(max_watts=120, since=2018), results=dated)
    passing = DATED.query("cores <= 16 and launch_year >= 2018")
    assert set(table["cpu"]) == set(passing["cpu"])


@pytest.mark.parametrize(
    ("kind", "oldest"), [("own", 2001), ("street", 2001), ("list", 2014), ("last seen", 2018)]
)
def test_a_price_counts_for_as_long_as_its_kind_does(dated, kind, oldest):
    """Eight years for a list price and four for one last seen, before the newest benchmarked."""
    of_kind = DATED[DATED["price_kind"] == kind]
    current = set(of_kind["cpu"][of_kind["launch_year"] >= oldest])
    affordable = rank_dated(dated, filters=api.Filters(budget=1e6))
    assert set(affordable["cpu"]) & set(of_kind["cpu"]) == current
    by_value = rank_dated(dated, by="dollar").query("price_kind == @kind")
    assert set(by_value["cpu"]) == set(of_kind["cpu"])
    assert set(by_value["cpu"][: len(current)]) == current
    for column in ("performance_per_dollar", "chance_best"):
        assert set(by_value.dropna(subset=column)["cpu"]) == current


def test_an_own_price_revives_an_expired_one(dated):
    (old,) = DATED.query("price_kind == 'list' and launch_year == 2001")["cpu"]
    prices = pd.DataFrame({"cpu": [old], "price": [30]})
    table = rank_dated(dated, prices=prices, filters=api.Filters(budget=30))
    assert list(table["cpu"]) == [old]


def assert_the_chances_go_by_value(chances, seconds, cost):
    value = 1 / (seconds * cost)
    good = value.index[value > 0.9 * value.max()]
    assert seconds.idxmin() not in good
    assert chances[good].sum() > 0.6
    assert chances[seconds.idxmin()] < 0.05
    assert chances.sum() == pytest.approx(1)


@pytest.mark.parametrize("given", [{"measurements": runs_on(CPUS[:12])}, {"like": "x264"}])
@pytest.mark.parametrize(
    ("by", "column", "server", "desktop"),
    [("dollar", "price_usd", 2500, 600), ("watt", "tdp_w", 150, 60)],
)
def test_the_chance_of_a_cpu_counts_its_cost_with_the_platform(
    with_programs, given, by, column, server, desktop
):
    cpus = CPUS.set_index("cpu", drop=False)
    prices = cpus[["cpu", "price_usd"]].reset_index(drop=True)
    table = api.rank(**given, by=by, prices=prices, results=with_programs).set_index("cpu")
    seconds = planted.true_seconds(cpus, planted.PROGRAMS["x264"] if "like" in given else LAW)
    cost = cpus[column] + np.where(cpus["segment"] == "server", server, desktop)
    assert_the_chances_go_by_value(table["chance_best"], seconds, cost)


def test_the_chance_of_an_instance_counts_its_price(results):
    seconds = 600 / planted.instance_speed(0.9)
    runs = seconds[["ant.2x", "bee.8x", "cat.4x", "dog.32x", "eel.16x"]].reset_index(name="seconds")
    filters = api.Filters(min_memory=0)
    table = api.rank(runs, by="dollar", filters=filters, results=results).set_index("instance")
    price = planted.instances().query("not burstable").set_index("instance")["price_usd_per_hour"]
    assert_the_chances_go_by_value(table["chance_best"], seconds[price.index], price)


@pytest.mark.parametrize(
    ("column", "chance"), [("low", 0.95), ("relative_speed", 0.5), ("high", 0.05)]
)
@pytest.mark.parametrize("cloud", [False, True])
def test_a_price_at_a_quantile_of_the_speedup_leaves_that_chance(results, cloud, column, chance):
    """B is the better value if its speed over A's exceeds its cost over A's."""
    if cloud:
        seconds = 600 / planted.instance_speed(0.9)
        runs = seconds[["ant.2x", "bee.8x", "cat.4x", "fox.16x"]].reset_index(name="seconds")
        pair, base, platform = ["ant.4x", "dog.8x"], 1, None
    else:
        pair = [CPUS["cpu"][CPUS["cores"] == cores].iloc[-1] for cores in (4, 32)]
        runs, base, platform = runs_on(CPUS[:8]), 1000, 600
    ratio = api.compare(pair, measured=runs, results=results)[column][1]
    prices = pd.DataFrame({"cpu": pair, "price": base * np.array([1, ratio]) - (platform or 0)})
    table = api.rank(
        runs, candidates=pair, prices=prices, platform_cost=platform, by="dollar", results=results
    )
    chances = table.set_index("instance" if cloud else "cpu")["chance_best"][pair]
    assert list(chances) == pytest.approx([1 - chance, chance], abs=0.03)


def test_the_slowest_of_hundreds_can_be_the_best_value(tmp_path):
    """Only 200 candidates enter the draws, so they must be chosen by value too."""
    cpus = planted.catalog(300)
    slowest = planted.true_seconds(cpus, LAW).idxmax()
    cpus.loc[slowest, "price_usd"] = 1
    folder = advisor_of(tmp_path, cpus, 48)
    table = api.rank(runs_on(cpus[:8]), by="dollar", platform_cost=0, results=folder)
    assert table.set_index("cpu")["chance_best"][cpus["cpu"][slowest]] == pytest.approx(1)
