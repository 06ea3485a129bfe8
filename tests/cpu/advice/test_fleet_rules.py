"""Inventories of machines with planted speeds, worked out by hand. A month has 730 hours."""

from dataclasses import replace

import pandas as pd
import pytest
from numpy import log, nan
from planted_market import WORKLOAD, of_kind, planted_market, question_on, speeds_on

from corecast.cpu.advice import answers
from corecast.cpu.advice.filters import Filters
from corecast.cpu.advice.fleet import fleet
from corecast.cpu.advice.months import Ownership
from corecast.cpu.advice.rents import Terms
from corecast.errors import InputError

MARKET = planted_market()


def moved(today, rows=(), market=MARKET, **asked):
    rows = {"count": 4.0} | dict(rows)
    return fleet(market, question_on(market, today.split()[0], today, rows, **asked), [])


def column(answer, name):
    return pytest.approx(list(answer.table[name]), nan_ok=True)


def test_each_row_moves_or_says_why_not_and_the_totals_add_up():
    answer = moved("ant.4x bee.4x dog.4x gpu.4x hen.4x", {"count": [4.0, 1, 1, 1, 3]})
    expected = {
        "move": ["bee.4x", "bee.4x", "dog.4x", "gpu.4x", "hen.4x"],
        "note": ["to arm64", "stay", "nothing to compare", "has a GPU", "no price"],
        "current": ["ant.4x", "bee.4x", "dog.4x", "gpu.4x", "hen.4x"],
        "current_count": [4, 1, 1, 1, 3],
        "count": [2, 1, 1, 1, 3],
        "current_monthly_usd": [584, 219, 292, 1460, nan],
        "monthly_usd": [438, 219, 292, 1460, nan],
        "relative_speed": [2, 1, 1, 1, nan],
        "changes_architecture": [True, False, False, False, False],
        "price_usd_per_hour": [0.3, 0.3, 0.4, 2, nan],
        "supported": [True] * 5,
    }
    assert {name: column(answer, name) for name in expected} == expected
    assert list(answer.table.dtypes[["count", "current_count", "vcpus"]]) == [int, int, "Int64"]
    totals = answer.current_monthly_usd, answer.monthly_usd
    assert totals == pytest.approx((2555, 2409))
    # At worst the first row takes four of the new machines, and at best one.
    savings = answer.saving, answer.saving_low, answer.saving_high
    assert savings == pytest.approx((146 / 2555, -292 / 2555, 365 / 2555))
    assert answer.remarks[-5:-1] == [
        answers.MovesKeep(True, True, False),
        answers.NotCompared(["hen.4x"], False),
        answers.NotCompared(["dog.4x"], True),
        answers.ArchitectureChange(1, None),
    ]
    assert of_kind(answer.remarks, answers.PriceSources) == answer.remarks[-1:]


def test_a_change_of_provider_is_noted():
    answer = moved("bee.4x", {"count": 5.0}, filters=Filters(provider="south"))
    assert list(answer.table.loc[0, ["count", "note"]]) == [2, "to x86_64, to south"]


@pytest.mark.parametrize(
    ("within", "move", "note"),
    [
        (400, "bee.4x", "to arm64"),
        (200, "bee.4x", "for the deadline, to arm64"),
        (100, "cat.4x", "for the deadline"),
        (50, "ant.4x", "misses the deadline"),
    ],
)
def test_a_deadline_can_force_a_dearer_move(within, move, note):
    answer = moved("ant.4x", within=within)
    assert list(answer.table.loc[0, ["move", "note"]]) == [move, note]
    late = [answers.MissDeadline(["ant.4x"])] * (within == 50)
    assert of_kind(answer.remarks, answers.MissDeadline) == late


def test_a_machine_that_meets_the_deadline_in_9_draws_of_10_may_stay():
    assert list(moved("bee.4x", within=200).table["note"]) == ["stay"]


def test_a_saving_of_5_percent_is_found():
    answer = moved("ant.4x", market=MARKET.with_prices([1], price_usd_per_hour=0.38))
    assert column(answer, "saving") == [0.05]


def test_without_runs_a_little_known_cpu_must_beat_the_known_one_at_its_slow_end(monkeypatch):
    def speeds_like(market, likeness, machines):
        speeds = speeds_on(machines)
        speeds.draws[machines["cpu"] == "Q2", 0] -= log(2)
        return WORKLOAD, speeds

    monkeypatch.setattr("corecast.cpu.advice.field.speeds_like", speeds_like)
    market = MARKET.with_prices([8, 9], price_usd=[2900, 1100])
    market = replace(market, results=market.results.drop(8))
    # Four of Q3 cost $400 a month. Two of Q2 cost $300, but it may take four.
    asked = {"measured": None, "likeness": "paint", "ownership": Ownership(kwh_price=0)}
    row = moved("Q1", {"count": 8.0}, market, **asked).table.iloc[0]
    assert (row["move"], row["monthly_usd"]) == ("Q3", pytest.approx(400))


def test_a_machine_bought_in_place_of_an_instance_pays_for_its_memory():
    asked = {"also_cpus": True, "ownership": Ownership(kwh_price=0.1)}
    answer = moved("ant.4x", {"count": 8.0, "memory_gb": 424}, **asked)
    assert column(answer, "monthly_usd") == [2 * (200 + 73 + 100)]


def test_bought_machines_pay_for_todays_memory_and_only_their_power_can_be_saved():
    rows = {"count": [8.0, 1, 1], "memory_gb": [424, 64, 64]}
    answer = moved("Q1 Q2 Q3", rows, ownership=Ownership(kwh_price=0.1))
    # Q1 is $100 and $14.60 of power a month, and Q2 $200 and $73. 360 GB more are $100.
    assert column(answer, "current_monthly_usd") == [8 * 214.6, 273, nan]
    assert column(answer, "monthly_usd") == [2 * 373, 273, nan]
    usd = map(pytest.approx, (8 * 214.6 + 273, 8 * 14.6 + 73))
    kinds = answers.AlreadyBought, answers.ArchitectureChange, answers.OwnAgainstListed
    assert of_kind(answer.remarks, *kinds) == [answers.AlreadyBought("What you own", *usd)]


def test_a_row_pays_the_prices_of_its_own_region_and_kind():
    listed = MARKET.prices[:2]
    far = listed.assign(price_region="far", price_usd_per_hour=[0.5, 2])
    spot = pd.concat([listed, far]).assign(
        price_kind="spot", price_usd_per_hour=[0.1, 0.1, 0.4, 0.4]
    )
    market = replace(MARKET, prices=pd.concat([MARKET.prices, far, spot], ignore_index=True))
    rows = {
        "region": ["far", None, None, "moon", "far"],
        "pricing": [None, "spot", None, None, None],
    }
    answer = moved("ant.4x " * 5, rows, market, terms=Terms(["here"]))
    assert column(answer, "price_usd_per_hour") == [0.5, 0.1, 0.3, nan, 0.5]
    assert column(answer, "monthly_usd") == [1460, 146, 438, nan, 1460]
    (problem,) = of_kind(answer.remarks, answers.NoPricesThere, answers.MixedRegions)
    assert problem.problem.startswith("row 1: No on-demand price is known in 'moon'")
    answer = moved("ant.4x", {"pricing": "spot"}, market, terms=Terms(["far"]))
    assert column(answer, "price_usd_per_hour") == [0.4]
    answer = moved("ant.4x", {"pricing": "spot", "region": "far"}, market)
    assert column(answer, "price_usd_per_hour") == [0.4]


def test_a_rows_own_price_holds_in_any_region_and_is_said_to_meet_list_prices():
    rows = {"price_kind": ["own", "on-demand"], "price_usd_per_hour": [0.1, 9], "region": "here"}
    answer = moved("ant.4x ant.4x", rows)
    assert column(answer, "current_monthly_usd") == [292, 584]
    assert of_kind(answer.remarks, answers.OwnAgainstListed) == [answers.OwnAgainstListed()]
    assert not of_kind(moved("dog.4x ant.4x", rows).remarks, answers.OwnAgainstListed)


@pytest.mark.parametrize(
    ("today", "region", "message"),
    [
        ("hen.4x dog.4x", None, "^No row and its moves have prices"),
        ("ant.4x gpu.4x", ["sun", "moon"], "^row 1: .* 'sun'.*\nrow 1: .* 'moon'.*$"),
    ],
)
def test_an_inventory_with_nothing_to_compare_is_refused(today, region, message):
    with pytest.raises(InputError, match=message):
        moved(today, {"region": region})
