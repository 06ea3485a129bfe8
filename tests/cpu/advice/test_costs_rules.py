"""Costs worked out by hand. A server's platform is $2,500, 150 W and 64 to 3,072 GB a socket."""

import pandas as pd
import pytest
from numpy import inf, nan

from corecast.cpu.advice.answers import MixedPrices, Platform
from corecast.cpu.advice.costs import mixed_prices, platforms_used, with_costs, with_memory

SERVER = {"cpu": "Q1", "vendor": "Planted", "socket": None, "segment": "server", "turbo_boost": 1}
SERVER |= {"sockets": 2, "launch_year": 2030, "price_usd": 1000, "price_kind": "street"}
SERVER |= {"tdp_w": 100, "load_w": 120, "instance": None, "price_usd_per_hour": nan}
INSTANCE = {"instance": "ant.2x", "price_usd": nan, "price_usd_per_hour": 0.25}


def costed(*changes, platform_usd=None):
    return with_costs(pd.DataFrame([SERVER | one for one in changes]), 2030, platform_usd)


def test_a_second_socket_doubles_the_cpu_and_adds_two_fifths_of_the_platform():
    expected = {"price_usd": 2000, "price": 2000, "tdp_w": 200, "load_w": 240, "watts": 240}
    expected |= {"cost": 2000 + 3500, "system_usd": 5500, "system_w": 240 + 210}
    expected |= {"fitted_gb": 128, "most_gb": 6144, "platform": "server"}
    assert costed({}).iloc[0][list(expected)].to_dict() == pytest.approx(expected)


def test_the_users_figure_is_the_whole_platform_with_any_memory():
    found = costed({}, platform_usd=300).iloc[0]
    assert list(found[["cost", "system_usd", "fitted_gb"]]) == [2300, 2300, inf]


def test_an_instance_costs_its_hour_and_has_no_platform():
    found = costed(INSTANCE).iloc[0]
    assert (found["price"], found["cost"], pd.isna(found["platform"])) == (0.25, 0.25, True)


def test_a_list_price_expires_after_eight_years_and_a_last_seen_one_after_four():
    is_current = {
        **{("list", 2022): True, ("list", 2021.75): False, ("list", nan): True},
        **{("last seen", 2026): True, ("last seen", 2025.75): False, ("last seen", nan): False},
        ("street", 2000): True,
    }
    found = costed(*({"price_kind": kind, "launch_year": year} for kind, year in is_current))
    for column in ("price", "cost", "system_usd"):
        assert list(found[column].notna()) == list(is_current.values())
    assert (found["price_usd"] == 2000).all()


def test_further_memory_costs_ten_dollars_a_gb_where_the_platform_holds_it():
    # A desktop's platform is $600, with 32 to 256 GB.
    desktop = {"segment": "desktop", "sockets": 1}
    table = costed(desktop, {}, {"sockets": 4}, desktop | INSTANCE)
    found = with_memory(table, 256)
    assert list(found["cost"]) == pytest.approx([1600 + 2240, 5500 + 1280, 9500, 0.25])
    assert list(found["system_usd"][:3]) == list(found["cost"][:3])
    some = with_memory(table, 100)[:2]
    assert some[["fitted_gb", "cost"]].to_numpy().tolist() == [[100, 1600 + 680], [128, 5500]]
    larger = with_memory(table, 257)
    assert larger["sockets"].to_dict() == {0: 2, 1: 4, 2: 1}
    assert list(larger) == list(table)


def test_only_the_platforms_of_ranked_cpus_are_named():
    table = costed({}, {"segment": "desktop", "price_usd": nan})
    assert platforms_used(table, "dollar", None) == Platform("dollar", {"server": 2500})
    assert platforms_used(table, "dollar", 300) == Platform("dollar", {"": 300})
    assert platforms_used(table, "watt", 300) == Platform("watt", {"server": 150, "desktop": 60})


def test_prices_of_several_kinds_are_remarked_on_with_the_usual_discount():
    table = pd.DataFrame(
        {
            "price": [1, 1, 1, 1, nan],
            "price_kind": ["own", "own", "own", "list", "street"],
            "own_over_listed": [0.5, 0.6, 1, nan, nan],
        }
    )
    assert mixed_prices(table) == [MixedPrices({"own": 3, "list": 1}, 0.6)]
    assert mixed_prices(table.drop(3)) == []
