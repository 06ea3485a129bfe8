"""Rankings of planted speeds, worked out by hand. A month has 730 hours."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from numpy import nan
from planted_market import (
    WORKLOAD,
    machines_called,
    of_kind,
    planted_market,
    question_on,
    runs_on,
    speeds_on,
)

from corecast.cpu.advice import answers
from corecast.cpu.advice.filters import Filters
from corecast.cpu.advice.months import Ownership
from corecast.cpu.advice.rank import rank
from corecast.errors import InputError

MARKET = planted_market()
OWNING = Ownership(kwh_price=0.1)
PRICE_REMARKS = answers.MixedPrices, answers.MixedRegions


def ranked(names, market=MARKET, **asked):
    return rank(market, question_on(market, names, **asked), [])


def holds(answer, **columns):
    for name, values in columns.items():
        assert list(answer.table[name]) == pytest.approx(values, nan_ok=True), name
    return True


def test_instances_go_by_the_cost_of_a_run():
    answer = ranked("ant.4x")
    assert holds(
        answer,
        instance=["dog.4x", "bee.4x", "ant.4x", "cat.4x", "hen.4x"],
        cost_usd=[0.008, 0.015, 0.02, 0.025, nan],
        monthly_usd=[292, 219, 146, 730, nan],
        performance_per_dollar=[125, 200 / 3, 50, 40, nan],
        evidence=["benchmarked", "few results", "your measurement", "same family", "benchmarked"],
    )
    assert (answer.by, answer.compared, answer.by_month) == ("dollar", 4, False)
    assert (answer.unit.label, answer.chance_of_scaling) == ("seconds", 0.75)
    assert answer.leave_one_out_error == pytest.approx(0.1)
    assert answer.resembles == [{"workload": "paint"}]
    assert of_kind(answer.remarks, answers.Lacking, answers.Platform, answers.Month) == [
        answers.Lacking("current price", 1, 5, {"north": 1}, False)
    ]
    assert not {"sockets", "current", "count"} & set(answer.table)
    assert list(answer.table.dtypes[["vcpus", "threads"]]) == [int, "Int64"]


def test_a_run_that_is_timed_in_minutes_costs_60_times_as_much():
    runs = replace(runs_on(MARKET, "ant.4x"), unit=answers.Unit("min", True, 60))
    assert holds(ranked("ant.4x", measured=runs), cost_usd=[0.48, 0.9, 1.2, 1.5, nan])


def test_cpus_go_by_the_price_or_the_power_of_the_whole_machine():
    by_dollar, by_watt = ranked("Q1"), ranked("Q1", by="watt")
    assert holds(by_dollar, cpu=["Q2", "Q1", "Q3"], performance_per_dollar=[1 / 180, 1 / 360, nan])
    assert holds(by_watt, cpu=["Q3", "Q1", "Q2"], performance_per_watt=[0.08, 0.05, 0.04])
    assert (by_dollar.compared, by_watt.compared) == (2, 3)
    assert of_kind(by_watt.remarks, answers.Platform) == [answers.Platform("watt", {"server": 150})]
    own = of_kind(ranked("Q1", platform_usd=7).remarks, answers.Platform)
    assert own == [answers.Platform("dollar", {"": 7})]
    assert "instance" not in by_watt.table
    assert list(by_watt.table.dtypes[["sockets", "cores"]]) == [int, "Int64"]


def test_by_speed_special_types_stand_in_the_ranking_with_a_note():
    answer = ranked("gnu-flex.4x ant.4x", by="performance")
    assert holds(answer, note=[""] * 5 + ["throttled", "GPU"], gpu=[False] * 6 + [True])
    assert answer.compared == 7
    assert of_kind(answer.remarks, answers.Burstable) == [answers.Burstable("gnu-flex.4x")]


@pytest.mark.parametrize(("asked", "name"), [({}, "bee.4x"), ({"by": "performance"}, "cat.4x")])
def test_a_pick_with_few_results_or_none_is_remarked_on(asked, name):
    remarks = ranked("ant.4x", filters=Filters(provider="north"), **asked).remarks
    assert of_kind(remarks, answers.LittleEvidence) == [answers.LittleEvidence(name)]


def test_one_burstable_machine_among_the_measured_ones_is_named():
    market = MARKET.with_prices([0, 1], burstable=True)
    remarks = ranked("ant.4x bee.4x", market).remarks
    assert of_kind(remarks, answers.Burstable) == [answers.Burstable("ant.4x")]


def test_cores_and_threads_are_those_of_all_sockets():
    assert holds(ranked("Q1", sockets=[2]), cores=[8] * 3, threads=[16] * 3)


def test_without_runs_speeds_are_relative_and_nothing_lies_beyond_them(monkeypatch):
    def speeds_like(market, likeness, machines):
        return SimpleNamespace(**vars(WORKLOAD) | {"left_out": None}), speeds_on(machines)

    monkeypatch.setattr("corecast.cpu.advice.field.speeds_like", speeds_like)
    answer = ranked("Q1", measured=None, likeness="paint")
    assert holds(answer, estimate=[1, 0.25, 0.5], beyond_measured=[False] * 3)
    assert answer.leave_one_out_error is None
    assert of_kind(answer.remarks, answers.RelativeTo) == [answers.RelativeTo("Q2")]


def test_a_demand_is_met_by_a_count_of_machines_for_a_month():
    answer = ranked("ant.4x", demand=100, within=400, by_month=True)
    assert holds(answer, count=[2, 5, 10, 3, 13], monthly_usd=[584, 1095, 1460, 2190, nan])
    assert holds(answer, chance_within=[1, 1, 1, 1, 0])
    assert (answer.demand, answer.within, answer.by_month) == (100, 400, True)
    assert list(answer.table.dtypes[["count", "count_high"]]) == [int, int]
    assert of_kind(answer.remarks, answers.Month) == [answers.Month(Ownership(), False, True)]


def test_bought_and_rented_machines_are_compared_by_their_months():
    shortlist = machines_called(MARKET, "ant.4x Q2").assign(stated_sockets=nan, sized=False)
    answer = ranked("ant.4x", shortlist=shortlist, ownership=OWNING)
    # $200 are written off in a month, and the power costs $73.
    assert holds(answer, cost_usd=[273 / 730 / 40, 0.02], beyond_measured=[True, False])
    assert holds(answer, gpu=[False, False], cpu=["Q2", "Host"], sockets=[1, 1])
    assert of_kind(answer.remarks, answers.Month, answers.BeyondMeasured, answers.Platform) == [
        answers.Platform("dollar", {"server": 2500}),
        answers.Month(OWNING, True, False),
        answers.BeyondMeasured("Q2", 8, 4, 4),
    ]
    assert answer.table["vcpus"].dtype == "Int64"
    by_speed = ranked("Q2", shortlist=shortlist, by="performance")
    assert holds(by_speed, cost_usd=[nan, 0.02])
    assert not by_speed.by_month and not of_kind(by_speed.remarks, answers.BeyondMeasured)


@pytest.mark.parametrize(
    ("asked", "is_said"),
    [
        ({"by": "performance"}, False),
        ({"by": "performance", "filters": Filters(budget=9999)}, True),
        ({"by": "performance", "by_month": True}, True),
        ({}, True),
    ],
)
def test_mixed_prices_are_remarked_on_only_where_prices_count(asked, is_said):
    market = MARKET.with_prices([0, 7], price_kind="own", price_region="far")
    rented, bought = (ranked(name, market, **asked).remarks for name in ("ant.4x", "Q1"))
    assert [type(one) for one in of_kind(rented, *PRICE_REMARKS)] == [*PRICE_REMARKS] * is_said
    assert len(of_kind(bought, *PRICE_REMARKS)) == is_said


def test_a_move_stands_beside_todays_machine():
    answer = ranked("ant.4x", today="ant.4x", rows={"count": 4})
    assert holds(answer, count=[2, 4, 1, 5], saving=[0.25, 0, -0.25, nan])
    assert holds(answer, current=[False, True, False, False])
    kinds = answers.ArchitectureChange, answers.MovesKeep, answers.AlreadyBought, answers.Lacking
    assert of_kind(answer.remarks, *kinds) == [
        answers.MovesKeep(True, True, False),
        answers.ArchitectureChange(1, "arm64"),
    ]


def test_a_bought_machine_and_its_successor_pay_for_todays_memory():
    answer = ranked("Q1", today="Q1", rows={"memory_gb": 424}, ownership=OWNING)
    # 360 GB more are $100 a month.
    assert holds(answer, system_usd=[10_800, 7200, nan], saving=[1 - 373 / 4 / 214.6, 0, nan])
    assert holds(answer, performance_per_dollar=[40 * 730 / 373, 10 * 730 / 214.6, nan])
    assert of_kind(answer.remarks, answers.AlreadyBought, answers.ArchitectureChange) == [
        answers.AlreadyBought("Q1", pytest.approx(214.6), pytest.approx(14.6))
    ]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"today": "hen.4x"}, "^hen.4x has no price"),
        ({"today": "gpu.4x"}, "^gpu.4x has a GPU,"),
        ({"today": "dog.4x"}, "^No priced candidate .* replace dog.4x"),
        ({"by": "watt"}, "Cannot rank instances by 'watt'"),
    ],
)
def test_what_cannot_be_ranked_is_refused(asked, message):
    with pytest.raises(InputError, match=message):
        ranked("ant.4x", **asked)


def test_some_candidate_must_have_the_figure_and_no_instance_has_watts():
    listed = machines_called(MARKET, "Q3 ant.4x").assign(stated_sockets=nan, sized=False)
    with pytest.raises(InputError, match="No candidate has a current price"):
        ranked("Q1", shortlist=listed[:1], today="Q1")
    with pytest.raises(InputError, match="Cannot rank instances"):
        ranked("Q1", shortlist=listed, by="watt")
