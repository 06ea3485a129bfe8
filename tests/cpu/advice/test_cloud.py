import numpy as np
import pandas as pd
import planted
import pytest

from corecast import api
from corecast.cpu.advice.building import market_of
from corecast.cpu.advice.likeness import like, mean_log_speed

INSTANCES = planted.instances().set_index("instance")
SECONDS = 600 / planted.instance_speed(0.9)
ONE_SIZE = ["ant.4x", "bee.4x", "cat.4x", "dog.4x", "fox.4x"]


def runs(names):
    return SECONDS[names].reset_index(name="seconds")


def test_one_size_keeps_to_that_size_and_to_the_memory_measured(results):
    table = api.rank(runs(ONE_SIZE), results=results)
    assert set(table["instance"]) == {*ONE_SIZE, "gnu.4x", "hen.4x"}  # eel has too little memory
    remarks = " ".join(table.attrs["remarks"])
    assert "nothing is known of scaling" in remarks and "`corecast measure`" in remarks
    assert table.set_index("instance")["note"]["gnu.4x"] == "burstable"
    wider = api.rank(
        runs(ONE_SIZE), filters=api.Filters(min_memory=0, vcpus=(4, 8)), results=results
    )
    assert len(wider) == 16 and "is an extrapolation" in " ".join(wider.attrs["remarks"])


def test_the_cheapest_for_the_job_is_found_among_plain_priced_types(results):
    table = api.rank(runs(ONE_SIZE), by="dollar", results=results)
    assert list(table["instance"].iloc[[0, -1]]) == ["cat.4x", "hen.4x"]
    assert "gnu.4x" not in set(table["instance"])
    assert table["cost_usd"][0] == pytest.approx(SECONDS["cat.4x"] / 3600 * 0.16, rel=0.03)
    assert "for want of a current price: 1 of 6 candidates (1 south)" in " ".join(
        table.attrs["remarks"]
    )
    assert table["chance_best"].sum() == pytest.approx(1)


def test_special_types_and_own_prices_count_when_asked(results):
    asked = api.rank(
        runs(ONE_SIZE), by="dollar", filters=api.Filters(include="burstable"), results=results
    )
    assert asked["instance"][0] == "gnu.4x"
    prices = INSTANCES.loc[["hen.4x"], []].assign(price=0.1).reset_index()
    assert (
        api.rank(runs(ONE_SIZE), by="dollar", prices=prices, results=results)["instance"][0]
        == "hen.4x"
    )


def test_several_sizes_teach_the_scaling(results):
    table = api.rank(runs(["ant.2x", "bee.8x", "cat.4x", "dog.32x", "fox.16x"]), results=results)
    truth = SECONDS[table["instance"]].to_numpy()
    assert set(table["vcpus"]) == {2, 4, 8, 16, 32}
    assert np.median(np.abs(table["estimate"] / truth - 1)) < 0.05
    assert ((table["low"] < truth) & (truth < table["high"])).mean() >= 0.85


def test_filters_choose_and_those_of_cpus_are_refused(results):
    filters = api.Filters(provider="North", architecture="aarch64", vcpus=8, min_memory=0)
    assert list(
        api.rank(like="paint", cloud=True, filters=filters, results=results)["instance"]
    ) == ["cat.8x"]
    with pytest.raises(api.InputError, match="--segment chooses among CPUs"):
        api.rank(runs(ONE_SIZE), filters=api.Filters(segment="server"), results=results)
    with pytest.raises(api.InputError, match=r"'Synthetica Dog' is a CPU.*dog\.2x"):
        api.rank(
            runs(ONE_SIZE).replace("dog.4x", "Synthetica Dog").assign(threads=33), results=results
        )


def test_a_cpus_name_stands_for_its_usual_instance(results):
    table = api.compare("Synthetica Cat", "synthetica dog", results=results)
    assert list(table["instance"]) == ["cat.4x", "dog.4x"]
    assert "Synthetica Cat is taken as cat.4x." in table.attrs["remarks"]


def test_a_plan_is_of_cheap_plain_types_and_says_what_it_costs(results):
    table = api.plan(cloud=True, results=results)
    chosen = INSTANCES.loc[table["instance"]]
    assert len(table) == 5 and chosen["vcpus"].nunique() > 1 and not chosen["burstable"].any()
    dearer = (14 * chosen["price_usd_per_hour"][:1]).reset_index(name="price")
    assert api.plan(cloud=True, prices=dearer, results=results)["instance"][0] != chosen.index[0]
    assert f"costs ${chosen['price_usd_per_hour'].sum():.2f}" in " ".join(table.attrs["remarks"])


def with_instances(instances, scores):
    cpus = planted.catalog(24)
    return market_of(cpus, [planted.suite(cpus)], instances, scores)


def fitted_speeds(market, *names):
    machines = market.machines(np.array([market.rows[name] for name in names]))
    return np.exp(mean_log_speed(market, like(market, "paint"), machines))


def test_a_type_without_results_is_placed_by_its_family():
    scores = planted.instance_results()
    market = with_instances(planted.instances(), scores[scores["instance"] != "bee.8x"])
    truth = planted.instance_speed(0.95)
    unknown, known = fitted_speeds(market, "bee.8x", "dog.2x")
    assert unknown / known == pytest.approx(truth["bee.8x"] / truth["dog.2x"], rel=0.1)
    assert list(market.evidence(market.machines([market.rows["bee.8x"]]))) == ["same family"]


def test_a_sweep_on_an_instance_teaches_its_scaling():
    """Only the largest size of each family ran, on 1 to all of its cores."""
    whole = planted.instance_results().query("instance.str.endswith('.32x')")
    paint = whole[whole["workload"] == "paint"]
    paint = paint[INSTANCES["cores"][paint["instance"]].to_numpy() == 32]
    sweep = [
        paint.assign(threads=n, score=paint["score"] * (n / 32) ** 0.95) for n in (1, 2, 4, 8, 16)
    ]
    market = with_instances(planted.instances(), pd.concat([whole, *sweep]))
    small, large = fitted_speeds(market, "dog.2x", "dog.16x")
    assert large / small == pytest.approx(8**0.95, rel=0.1)


def test_cpus_and_instances_that_share_no_benchmark_are_not_compared(results):
    with pytest.raises(api.InputError, match="ran on both CPUs and instances"):
        api.compare("Q1001", "ant.4x", results=results)
    with pytest.raises(api.InputError, match="ran on both CPUs and instances"):
        api.rank(runs(ONE_SIZE), cloud=False, results=results)
