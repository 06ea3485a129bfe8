"""Deadlines, demands, moves and months, on planted instances whose true speeds are known."""

import json
import math

import numpy as np
import pandas as pd
import planted
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import corecast

from corecast import api
from corecast.cpu.advice.decision import Goal, decide
from corecast.cpu.advice.speeds import Speeds

INSTANCES = planted.instances().set_index("instance")
CPUS = planted.catalog().set_index("cpu", drop=False)
SECONDS = 600 / planted.instance_speed(0.9)
PLAIN = INSTANCES[~INSTANCES["burstable"]].dropna(subset="price_usd_per_hour")
HOURLY = PLAIN["price_usd_per_hour"]
RUNS = SECONDS[["ant.2x", "bee.8x", "cat.4x", "dog.32x", "eel.16x", "fox.4x"]].reset_index(
    name="seconds"
)
ANY_MEMORY = api.Filters(min_memory=0)


def rank(results, runs=RUNS, **options):
    return api.rank(runs, results=results, **options)


def certain(*speeds):
    log = np.log(np.array(speeds, float))[:, None]
    return Speeds(np.tile(log, 3), np.tile(log, 100))


def test_a_decision_by_hand():
    """Speeds of 1, 2.5 and 4 at prices of 1, 2 and 5, for a demand of 6: 6, 3 and 2 machines."""
    speeds, cost, known = certain(1, 2.5, 4), np.array([1.0, 2, 5]), np.full(3, True)
    found = decide(speeds, cost, None, known, Goal(total_log_speed=np.log(6)))
    assert list(found.columns["count"]) == [6, 3, 2] and list(found.order) == [1, 0, 2]
    assert list(found.columns["chance_best"]) == [0.5, 0.5, 0]
    found = decide(speeds, cost, None, known, Goal(today=0, count_today=10))
    assert list(found.columns["saving"]) == pytest.approx([0, 1 - 8 / 10, 1 - 15 / 10])
    found = decide(speeds, cost, None, known, Goal(least_log_speed=np.log(3), today=0))
    assert found.order[0] == 2 and found.columns["saving"][2] == pytest.approx(-0.25)


@pytest.mark.parametrize(("share", "moves"), [(0.79, False), (0.81, True)])
def test_a_move_must_be_likely_to_save(share, moves):
    draws = np.vstack([np.zeros(100), np.where(np.arange(100) < 100 * share, 0.5, -0.5)])
    speeds = Speeds(np.array([[0.0] * 3, [0.5, -0.5, 0.5]]), draws)
    found = decide(speeds, np.ones(2), None, np.full(2, True), Goal(today=0))
    assert found.order[0] == moves
    assert found.columns["saving_low"][1] == pytest.approx(1 - np.exp(0.5))


@given(st.integers(0, 999), st.booleans())
def test_the_pick_is_the_cheapest_that_is_sure_enough_of_the_deadline(seed, by_machine):
    rng = np.random.default_rng(seed)
    middle, cost = rng.normal(0, 1, 30), rng.lognormal(0, 1, 30)
    draws = middle[:, None] + rng.uniform(0.01, 0.6, (30, 1)) * rng.normal(size=(30, 200))
    goal = Goal(least_log_speed=0.0, pays_by_machine=by_machine)
    found = decide(Speeds(np.tile(middle, (3, 1)).T, draws), cost, None, np.full(30, True), goal)
    sure = [at for at in range(30) if sum(draws[at] >= 0) >= 180]
    spent = cost if by_machine else cost / np.exp(middle)
    assert list(found.order[: len(sure)]) == sorted(sure, key=spent.__getitem__)


@pytest.mark.parametrize("within", [100, "100s", "1m40s", "100", "1,6667 min", "0:01:40"])
def test_a_deadline_gives_the_cheapest_that_truly_meets_it(joined, within):
    table = rank(joined, within=within, filters=ANY_MEMORY)
    in_time = (SECONDS * HOURLY)[SECONDS <= 100].dropna()
    pick = table["instance"][0]
    assert SECONDS[pick] <= 100 and in_time[pick] < 1.25 * in_time.min()
    assert table["chance_within"][0] >= 0.9 and "within 100" in table.attrs["verdict"]


def test_a_deadline_that_none_meets_is_said_so(joined):
    table = rank(joined, within=1)
    assert table.attrs["verdict"].startswith("No candidate finishes within 1 seconds")
    assert table["estimate"][0] == table.dropna(subset="cost_usd")["estimate"].min()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"within": text}, "Write a time") for text in ("1:30", "soon", "-5s", 0, "1,500s")),
        ({"demand": 0}, "--demand is 0"),
        ({"years": 0}, "--years is 0"),
        ({"kwh_price": -1}, "--kwh-price is -1"),
        ({"current": "ant.2x=1.5"}, "whole count"),
        ({"current": "hen.4x"}, "hen.4x has no price"),
        ({"current": "ant.2x=4", "demand": 9}, "Leave one out"),
        ({"current": "missing.csv"}, "missing.csv"),
        ({"runs": None, "like": "paint", "within": 5}, "are times"),
        ({"runs": None, "like": "paint", "demand": 5}, "times or rates"),
    ],
)
def test_goals_that_make_no_sense(joined, options, message):
    with pytest.raises(api.InputError, match=message):
        rank(joined, **options)


def test_a_demand_gives_the_count_and_the_month(joined):
    table = rank(joined, demand=500).set_index("instance")
    for name, seconds in RUNS.to_numpy():
        count = math.ceil(500 / (3600 / seconds))
        assert table["count"][name] == count
        assert table["monthly_usd"][name] == pytest.approx(count * 730 * HOURLY[name])
    assert table["monthly_usd"].dropna().is_monotonic_increasing
    rates = RUNS.assign(seconds=3600 / RUNS["seconds"]).rename(columns={"seconds": "requests/s"})
    assert rank(joined, rates, demand=500).set_index("instance")["count"].equals(table["count"])


def test_the_saving_of_a_move_holds_the_truth(joined):
    table = rank(joined, current="ant.8x", filters=api.Filters(provider=["north", "south"]))
    cost = (SECONDS * HOURLY)[table["instance"]].to_numpy()
    table = table.assign(truth=1 - cost / (SECONDS * HOURLY)["ant.8x"]).dropna(subset="truth")
    assert table["truth"].between(table["saving_low"], table["saving_high"]).mean() > 0.85
    assert (table["saving"] - table["truth"]).abs().median() < 0.05 and table["truth"][0] > 0
    assert table["memory_gb"].min() == INSTANCES["memory_gb"]["ant.8x"]
    assert list(table.query("current")[["instance", "saving"]].iloc[0]) == ["ant.8x", 0]


def test_without_timings_a_move_keeps_its_provider_and_size(joined):
    table = api.rank(like="paint", current="ant.8x=20", results=joined)
    assert set(table["provider"]) == {"north"} and set(table["vcpus"]) == {8}
    assert list(table["saving"]) == pytest.approx(
        list(1 - table["monthly_usd"] / (20 * 730 * HOURLY["ant.8x"]))
    )
    assert (table["count"] * table["estimate"] >= 20 - 1e-3).all()


def test_to_stay_is_an_answer(joined):
    cheap = pd.DataFrame({"instance": ["ant.8x"], "price": [HOURLY["ant.8x"] / 4]})
    table = rank(joined, current="ant.8x=20", prices=cheap)
    assert table["current"][0] and table.attrs["verdict"].startswith("Stay on 20 × ant.8x")


def test_each_row_of_an_inventory_moves_as_it_would_alone(joined):
    counts = {"ant.8x": 80, "bee.4x": 3, "fox.16x": 12, "hen.2x": 5}
    fleet = rank(
        joined, current=pd.Series(counts).rename_axis("instance").reset_index(name="count")
    )
    for row in fleet[:3].itertuples():
        alone = rank(joined, current=f"{row.current}={row.current_count}").iloc[0]
        assert (row.move, row.count) == (alone["instance"], alone["count"])
        assert (row.saving, row.saving_low) == pytest.approx(tuple(alone[["saving", "saving_low"]]))
        assert row.memory_gb >= INSTANCES["memory_gb"][row.current]
        assert row.changes_architecture == (
            row.architecture != INSTANCES["architecture"][row.current]
        )
    total, before = fleet.attrs["total"], 730 * (HOURLY * pd.Series(counts)).sum()
    assert total["current_monthly_usd"] == pytest.approx(before)
    assert total["saving_low"] < 1 - fleet["monthly_usd"].sum() / before < total["saving_high"]
    assert fleet["note"][3] == "no price" and "leave out 'hen.2x'" in " ".join(
        fleet.attrs["caveats"]
    )


def test_an_inventory_as_a_spreadsheet_saves_it(joined, tmp_path):
    (tmp_path / "fleet.csv").write_text(
        "Our fleet\n\nInstance Type;Qty;Team;Price per hour;Monthly cost\n"
        "ANT.8X;10;web;0,25;1825\nbee.4x;0;old;;\n\nTotal;10;;;1825\n"
    )
    RUNS.to_csv(tmp_path / "runs.csv", index=False)
    asked = "rank", "runs.csv", "--from", "fleet.csv", "--results", joined
    done = corecast(*asked, "--format", "json", cwd=tmp_path)
    (row,) = json.loads(done.stdout)
    assert row["current_monthly_usd"] == pytest.approx(10 * 730 * 0.25)
    assert "its count is 0" in done.stderr and "Your own prices meet list prices" in done.stderr
    assert row["move"] in corecast(*asked, cwd=tmp_path).stdout


def test_a_rows_region_sets_its_prices(joined):
    prices = pd.DataFrame({"instance": ["ant.8x", "dog.8x"], "price": [0.5, 0.3]}).assign(
        region="far", pricing="on-demand"
    )
    inventory = pd.DataFrame({"instance": "ant.8x", "count": 100, "region": ["far", None]})
    fleet = api.rank(like="paint", current=inventory, prices=prices, results=joined)
    assert fleet["current_monthly_usd"][0] == pytest.approx(100 * 730 * 0.5)
    assert list(fleet.loc[0, ["move", "price_usd_per_hour", "price_region"]]) == [
        "dog.8x",
        0.3,
        "far",
    ]
    with pytest.raises(api.InputError, match=r"row 1: No on-demand price is known in 'moon'"):
        api.rank(
            like="paint",
            current=inventory.fillna("moon")[1:].reset_index(drop=True),
            results=joined,
        )


def test_owning_and_renting_stand_in_one_table(joined):
    options = {"years": 4, "kwh_price": 0.2, "licence_per_core": 120, "demand": 500}
    table = rank(joined, **options).dropna(subset="monthly_usd")
    bought, rented = (table[table["instance"].isna() == is_cpu].iloc[0] for is_cpu in (True, False))
    month = bought["system_usd"] / 48 + bought["system_w"] * 0.73 * 0.2 + 10 * bought["cores"]
    assert bought["monthly_usd"] == pytest.approx(bought["count"] * month)
    month = 730 * HOURLY[rented["instance"]] + 10 * INSTANCES["cores"][rented["instance"]]
    assert rented["monthly_usd"] == pytest.approx(rented["count"] * month)
    assert table["monthly_usd"].is_monotonic_increasing and "The best to" in table.attrs["verdict"]
    assert all(
        text in " ".join(table.attrs["remarks"])
        for text in ("4 years", "$0.2 a kWh", "$120 a year")
    )


def test_a_filter_changes_no_draw_of_the_machines_that_it_keeps(joined):
    every = rank(joined, within=150, filters=ANY_MEMORY).set_index("instance")
    some = rank(
        joined, within=150, filters=api.Filters(min_memory=0, architecture="arm")
    ).set_index("instance")
    assert list(some["chance_within"]) == list(every["chance_within"][some.index])


def inventory(rows, **columns):
    return pd.DataFrame({"instance": rows, "count": 20, **columns})


def test_a_measured_type_of_another_provider_is_no_move(joined):
    fleet = rank(joined, current=inventory(["fox.4x"]))
    assert fleet["provider"][0] == "south"
    anywhere = rank(joined, current=inventory(["fox.4x"]), filters=api.Filters(provider="north"))
    assert anywhere["note"][0].endswith("to north")


def test_todays_unlisted_machine_counts_as_measured(joined):
    runs = pd.concat([RUNS, pd.DataFrame({"instance": ["my-box"], "seconds": 20, "price": 0.3})])
    table = rank(joined, runs, current="my-box=10")
    assert list(table.loc[0, ["instance", "current"]]) == ["my-box", True]
    assert table["estimate"][0] == pytest.approx(20) and (table["instance"] == "my-box").sum() == 1


def test_an_inventory_says_which_rows_miss_the_deadline(joined):
    fleet = rank(joined, current=inventory(["ant.2x"]), within=1)
    assert list(fleet.loc[0, ["move", "note"]]) == ["ant.2x", "misses the deadline"]
    assert fleet.attrs["verdict"].startswith("No machine meets the deadline")
    fleet = rank(joined, current=inventory(["cat.2x"]), within=40)
    assert SECONDS[fleet["move"][0]] < 40 and fleet["note"][0].startswith("for the deadline")


def test_a_rows_price_is_that_rows_alone(joined):
    fleet = rank(joined, current=inventory(["ant.8x"] * 3, price=[0.1, 0.2, None]))
    expected = [20 * 730 * price for price in (0.1, 0.2, HOURLY["ant.8x"])]
    assert list(fleet["current_monthly_usd"]) == pytest.approx(expected)


def test_a_row_with_nothing_to_compare_is_no_advice_to_stay(joined):
    rows = inventory(["ant.8x", "bee.8x"], price=[0.2, None], pricing=["1y", None])
    fleet = rank(joined, current=rows.assign(region=["far", None]))
    assert fleet["note"][0] == "nothing to compare" and "No move was sought" in " ".join(
        fleet.attrs["caveats"]
    )
    with pytest.raises(api.InputError, match="prices"):
        rank(joined, current=rows[:1])


def test_a_consoles_export_has_a_row_for_each_machine(joined, tmp_path):
    rows = [
        f"i-{n},ant.8x,{'stopped' if n < 2 else 'running'},far-1{'ab'[n % 2]}" for n in range(9)
    ]
    (path := tmp_path / "export.csv").write_text(
        "\n".join(["Id,InstanceType,State,AvailabilityZone", *rows])
    )
    prices = pd.DataFrame(
        {"instance": ["ant.8x", "dog.8x"], "price": 0.5, "region": "far-1", "pricing": "on-demand"}
    )
    fleet = rank(joined, current=path, prices=prices)
    assert list(fleet["current_count"]) == [7] and fleet["current_monthly_usd"][0] == 7 * 730 * 0.5
    assert "Left out 2" in " ".join(fleet.attrs["remarks"])


def test_a_bought_machine_must_hold_and_pay_for_todays_memory(joined):
    def month(gb):
        owned = pd.DataFrame(
            {
                "cpu": CPUS.dropna(subset="price_usd").query("segment == 'server'")["cpu"][:1],
                "memory_gb": gb,
            }
        )
        return api.rank(like="parse", current=owned, results=joined).iloc[0]

    small, large = month(64), month(1024)
    assert large["current_monthly_usd"] - small["current_monthly_usd"] == pytest.approx(
        960 * 10 / 36
    )
    assert CPUS["segment"][large["cpu"]] == "server" and large["monthly_usd"] > 960 * 10 / 36
