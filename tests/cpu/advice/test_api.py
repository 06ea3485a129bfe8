import json
import shutil

import numpy as np
import pandas as pd
import planted
import pytest

from corecast import api
from corecast.cpu.advice.answers import TakenAs
from corecast.cpu.advice.building import market_of
from corecast.cpu.advice.decision import order_of
from corecast.cpu.advice.machines import machines_of
from corecast.cpu.advice.placing import placed
from corecast.cpu.advice.predict import predict
from corecast.cpu.advice.repeats import average_repeats

CPUS = planted.catalog().set_index("cpu", drop=False)
SERIAL, SCALING = (0.7, 0.2, 0.05, 0), (0.7, 0.05, 0.1, 0.8)


def measure(law, count=6, **columns):
    cpus = CPUS[1 : 1 + count]
    seconds = planted.true_seconds(cpus, law).to_numpy()
    return pd.DataFrame({"cpu": cpus["cpu"].to_numpy(), "seconds": seconds, **columns})


def test_predict_tells_measured_from_estimated(results):
    table = api.predict(["synthetica q1005", "Q1055"], suite="planted", results=results)
    assert table.groupby("cpu")["kind"].unique().map(list).tolist() == [["measured"], ["estimated"]]
    for row in table.itertuples():
        truth = planted.true_seconds(CPUS, planted.LAWS[row.workload])[row.cpu]
        assert row.low < row.estimate < row.high
        assert row.estimate == pytest.approx(truth, rel=0.04)


def test_predict_answers_scores_as_scores(results):
    (row,) = api.predict("Q1055", suite="scored", results=results).itertuples()
    truth = 1 / planted.true_seconds(CPUS, (0.8, 0.1, 0.1, 0))[row.cpu]
    assert row.low < row.estimate == pytest.approx(truth, rel=0.04)
    assert row.estimate < row.high


def test_an_unreleased_cpu_gets_wider_intervals_in_a_new_generation(results):
    twin = CPUS.loc[
        "Synthetica Q1056",
        ["cores", "threads", "base_ghz", "turbo_ghz", "l3_mb", "memory_bandwidth_gbs"],
    ]
    specs = pd.DataFrame([twin, twin]).assign(
        cpu=["Soon A1", "Later B2"], microarchitecture=["Cedar", "Dogwood"]
    )
    table = api.predict(specs=specs, suite="planted", results=results).query("workload == 'parse'")
    soon, later = table["high"] / table["low"] - 1
    assert later > 2 * soon
    assert table["estimate"].iloc[0] == pytest.approx(
        planted.true_seconds(CPUS, (1, 0, 0, 0))["Synthetica Q1056"], rel=0.08
    )


def test_what_a_specification_leaves_out_is_unknown_rather_than_absent(results):
    known = CPUS.loc[["Synthetica Q1056"]]
    given = ["cores", "base_ghz", "turbo_ghz", "l3_mb", "memory_bandwidth_gbs", "microarchitecture"]
    table = api.predict(specs=known[given].assign(cpu="Soon A1"), suite="planted", results=results)
    truth = [planted.true_seconds(known, planted.LAWS[name]).iloc[0] for name in table["workload"]]
    assert list(table["estimate"]) == pytest.approx(truth, rel=0.06)
    assert np.isnan(machines_of(known.assign(threads=np.nan))["enabled_threads"][0])


def test_candidates_without_a_price_are_counted():
    machines = machines_of(
        CPUS[:4].assign(instance=None, price=[np.nan, 5, np.nan, 5], segment="desktop")
    ).assign(provider=None, architecture=None, vcpus=np.nan)
    with pytest.raises(api.InputError, match="2 have no current price"):
        api.Filters(budget=1).apply(machines, [])


@pytest.mark.parametrize(
    ("law", "verdict"), [(SERIAL, "does not scale"), (SCALING, "workload scales")]
)
def test_rank_recovers_a_planted_workload(results, law, verdict):
    table = api.rank(measure(law), results=results)
    truth = planted.true_seconds(CPUS, law)[table["cpu"]].to_numpy()
    assert len(table) == 60
    assert table["estimate"][table["evidence"] != "same generation"].is_monotonic_increasing
    assert truth[0] < 1.05 * truth.min()
    assert np.abs(table["estimate"] / truth - 1).mean() < 0.075
    assert ((table["low"] < truth) & (truth < table["high"])).mean() >= 0.85
    assert table["chance_best"].sum() == pytest.approx(1)
    assert table["supported"].all()
    assert verdict in " ".join(table.attrs["remarks"])


def test_scores_rank_as_their_inverse_seconds_do_in_any_unit(results):
    seconds = measure(SERIAL)
    by_time = api.rank(seconds, results=results)
    by_score = api.rank(
        seconds.assign(score=5000 / seconds["seconds"])[["cpu", "score"]], results=results
    )
    assert list(by_score["cpu"]) == list(by_time["cpu"])
    np.testing.assert_allclose(
        by_score[["estimate", "low"]], 5000 / by_time[["estimate", "high"]], rtol=1e-5
    )


def test_price_and_power_count_every_socket(results):
    filters = api.Filters(budget=3200, segment="Server")
    table = api.rank(measure(SCALING), sockets=2, filters=filters, by="dollar", results=results)
    assert set(table["cpu"]) == set(CPUS["cpu"][CPUS["cores"] == 16])
    assert table[["price_usd", "tdp_w", "cores"]].drop_duplicates().to_numpy().tolist() == [
        [3200, 240, 32]
    ]
    # A server's platform is $2,500, and four tenths more for a second socket.
    np.testing.assert_allclose(table["performance_per_dollar"], 3600 / table["estimate"] / 6700)
    assert "$2,500 server" in " ".join(table.attrs["remarks"])
    truth = planted.true_seconds(CPUS, SCALING, sockets=2)[table["cpu"]].to_numpy()
    np.testing.assert_allclose(table["estimate"], truth, rtol=0.2)


def test_measurements_on_part_of_a_cpu_are_scaled_up(results):
    cpus = CPUS[CPUS["cores"] >= 8][:8].assign(cores=[2, 4] * 4)
    runs = cpus[["cpu", "cores"]].assign(seconds=planted.true_seconds(cpus, planted.LAWS["render"]))
    table = api.rank(runs, results=results)
    truth = planted.true_seconds(CPUS, planted.LAWS["render"])[table["cpu"]].to_numpy()
    assert np.median(np.abs(table["estimate"] / truth - 1)) < 0.25


@pytest.mark.parametrize("seconds", [[10, 10.1, 9.9, 10, 10, 10], [5, 90, 400, 3, 60, 1]])
def test_flat_or_random_measurements_support_no_ranking(results, seconds):
    table = api.rank(measure(SERIAL).assign(seconds=seconds), results=results)
    assert not table["supported"].any()
    assert "support no ranking" in " ".join(table.attrs["remarks"])


def test_repeats_by_hand():
    table = average_repeats(pd.Series(["b", "a", "b", "b"]), np.array([1.0, 5.0, 1.1, 1.2]))
    pooled = (0.02 + 0.0004) / 3
    assert table["value"].to_dict() == {"b": 1.1, "a": 5.0}
    assert list(table["noise"]) == pytest.approx([(0.02 + 2 * pooled) / 4 / 3, pooled])


@pytest.mark.parametrize(
    ("runs", "message"),
    [
        (measure(SERIAL, 2), "has 2 CPU.*needs 3"),
        (measure(SERIAL).replace("Synthetica Q1002", "Synthetica Q1099"), "row 2: .*Q10"),
        (measure(SERIAL, 3).assign(seconds=[1, 0, 2]), "row 2"),
        (measure(SERIAL, 3).assign(seconds=[1, 2, "slow"]), "row 3"),
        (measure(SERIAL, 3, cores=[2, 2, 500]), "row 3: 1 socket.*have only"),
        (measure(SERIAL, 3, sockets=2, cores=CPUS["cores"][1:4].to_numpy()), "row 1: .*one socket"),
    ],
)
def test_bad_measurements_name_their_cause(results, runs, message):
    with pytest.raises(api.InputError, match=message):
        api.rank(runs, results=results)


def test_plan_teaches_more_than_random_cpus(results):
    def error(cpus):
        misses = []
        for law in (SERIAL, SCALING):
            truth = planted.true_seconds(CPUS, law)
            table = api.rank(truth[cpus].reset_index(name="seconds"), results=results)
            misses.append(np.abs(np.log(table["estimate"] / truth[table["cpu"]].to_numpy())).mean())
        return np.mean(misses)

    plan = api.plan(4, results=results)
    assert plan["uncertainty_left"].is_monotonic_decreasing
    random = [error(list(CPUS["cpu"].sample(4, random_state=seed))) for seed in range(6)]
    assert error(list(plan["cpu"])) < np.mean(random)


def test_plan_keeps_to_what_is_available_and_continues_from_what_is_measured(results):
    offered = list(CPUS["cpu"][10:18])
    whole = list(api.plan(9, available=offered, results=results)["cpu"])
    assert sorted(whole) == offered
    rest = api.plan(3, available=offered, measured=whole[:2], results=results)
    assert list(rest["cpu"]) == whole[2:5]


def test_a_newer_or_damaged_model_is_refused(results, tmp_path):
    shutil.copytree(results, tmp_path, dirs_exist_ok=True)
    (tmp_path / "advisor/arrays.npz").write_bytes(b"PK")
    with pytest.raises(api.InputError, match="damaged"):
        api.plan(results=tmp_path)
    (tmp_path / "advisor/advisor.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(api.InputError, match="newer corecast"):
        api.plan(results=tmp_path)


@pytest.mark.parametrize(("spread", "error"), [(0.03, 0.04), (0, 0.075)])
def test_an_old_suite_follows_a_wider_one_into_a_new_generation(spread, error):
    """The step is 15%. Unless CPUs have speeds of their own, only one earlier step tells a core's
    speed from its clock."""
    cpus = planted.catalog(90).assign(launch_year=2020.0)  # so that no trend gives the step away
    own = pd.Series(np.random.default_rng(0).lognormal(0, spread, len(cpus)), cpus["cpu"])
    new = cpus["microarchitecture"] == "Cedar"
    suites = [
        planted.suite(cpus[~new][:50], {"detail": (0.9, 0.1, 0, 0)}, name="old"),
        planted.suite(cpus, {"overall": (1, 0.05, 0, 0)}),
    ]
    market = market_of(cpus, [s.assign(runtime=s["runtime"] * s["cpu"].map(own)) for s in suites])
    found = predict(market, np.flatnonzero(new), "old", 1, []).table
    truth = (planted.true_seconds(cpus, (0.9, 0.1, 0, 0)) * own.to_numpy())[new].to_numpy()
    assert np.abs(found["estimate"] / truth - 1).mean() < error
    assert ((found["low"] < truth) & (truth < found["high"])).all()


def test_a_clone_in_the_next_generation_is_faster_by_the_trend(results):
    known = CPUS.loc[["Synthetica Q1005"]]  # of Cedar, the newest
    columns = [
        "cores",
        "threads",
        "base_ghz",
        "turbo_ghz",
        "l3_mb",
        "memory_bandwidth_gbs",
        "tdp_w",
    ]
    specs = known[columns].assign(cpu="Later B2", microarchitecture="Dogwood", launch_year=2024)
    table = api.predict("Q1005", specs=specs, suite="planted", results=results)
    old, new = table["estimate"].to_numpy().reshape(2, -1)
    assert (new < old).all()
    assert np.median(new / old) == pytest.approx(0.91, abs=0.04)


def test_threads_that_one_suite_knows_of_count_for_all():
    cpus = planted.catalog(20)
    single = planted.suite(cpus.assign(threads=cpus["cores"]), name="second threads off")
    market = market_of(cpus[:0], [single, planted.suite(cpus)])
    assert list(market.table["threads"]) == list(cpus["threads"])


def test_a_cpu_without_results_leads_only_if_its_slow_end_does():
    known = np.array([True, True, False, False])
    value = np.array([[1.0, 0.9, 1.1], [0.7, 0.6, 0.8], [1.2, 0.3, 2.1], [1.1, 0.95, 1.25]])
    assert list(order_of(value, known, value[:, 0])) == [3, 0, 2, 1]


def test_three_machines_say_what_cannot_be_checked(results):
    remarks = " ".join(api.rank(measure(SCALING, 3), results=results).attrs["remarks"])
    assert "With three machines it cannot be checked" in remarks


def test_most_random_timings_support_no_ranking(results):
    rng = np.random.default_rng(0)
    tables = (
        api.rank(measure(SERIAL, 5).assign(seconds=rng.uniform(100, 1000, 5)), results=results)
        for _ in range(20)
    )
    assert sum(table["supported"].any() for table in tables) <= 2


def test_parts_of_one_size_are_answered_at_that_size(results):
    cpus = CPUS[CPUS["cores"] >= 16][:5].assign(cores=4)
    runs = cpus[["cpu"]].assign(vcpus=8, seconds=planted.true_seconds(cpus, planted.LAWS["render"]))
    table = api.rank(runs, results=results)
    assert set(table["threads"]) == {8}
    assert list(table["price_usd"]) == list(CPUS["price_usd"][table["cpu"]])
    truth = planted.true_seconds(CPUS.assign(cores=4), planted.LAWS["render"])[table["cpu"]]
    assert np.median(np.abs(table["estimate"] / truth.to_numpy() - 1)) < 0.08


def test_every_unknown_name_is_in_one_message(results):
    runs = measure(SERIAL).replace({"Synthetica Q1002": "Q7777", "Synthetica Q1005": "Q8888"})
    with pytest.raises(api.InputError, match=r"(?s)row 2: 'Q7777'.*row 5: 'Q8888'"):
        api.rank(runs, results=results)


def test_answers_keep_the_users_unit(results):
    seconds = measure(SERIAL)
    by_second = api.rank(seconds, results=results)
    by_ms = api.rank(seconds[["cpu"]].assign(ms=1000 * seconds["seconds"]), results=results)
    assert set(by_ms["unit"]) == {"ms"}
    np.testing.assert_allclose(by_ms["estimate"], 1000 * by_second["estimate"], rtol=1e-4)
    np.testing.assert_allclose(
        by_ms["performance_per_dollar"], by_second["performance_per_dollar"], rtol=1e-4
    )


def test_a_mix_is_the_weighted_sum_of_times(results):
    runs = (
        measure(SERIAL)
        .rename(columns={"seconds": "a (s)"})
        .assign(**{"b (s)": measure(SCALING)["seconds"]})
    )
    table = api.rank(runs, workload=["a=2", "b"], results=results).set_index("cpu")
    np.testing.assert_allclose(table["measured"][runs["cpu"]], 2 * runs["a (s)"] + runs["b (s)"])


def test_the_users_own_terms(results):
    specs = CPUS.loc[["Synthetica Q1005"], ["cores", "turbo_ghz"]].assign(cpu="Soon A1", price=700)
    table = api.rank(
        measure(SCALING).assign(price=[111, 222, None, None, None, None]),
        prices=pd.DataFrame({"cpu": ["Q1002", "Q1030"], "price": [333, 444]}),
        candidates=["Q1001", "Q1002", "Q1030"],
        specs=specs,
        platform_cost=1000,
        by="dollar",
        results=results,
    )
    totals = table.set_index("cpu")["system_usd"].sort_index()
    assert list(totals) == [1700, 1111, 1333, 1444]
    np.testing.assert_allclose(
        table["performance_per_dollar"], 3600 / table["estimate"] / table["system_usd"]
    )
    assert set(table["price_kind"]) == {"own"}


def test_a_shortlist_loses_nothing_in_silence_and_brings_its_prices(results):
    small, large = (CPUS["cpu"][CPUS["max_sockets"] == count].iloc[0] for count in (1, 2))
    listed = pd.DataFrame({"cpu": [small, large], "price": [70, 900]})
    table = api.rank(measure(SCALING), candidates=listed, sockets=2, results=results)
    assert table[["cpu", "price_usd"]].to_numpy().tolist() == [[large, 1800]]
    assert f"{small} (too few sockets)" in " ".join(table.attrs["remarks"])
    pair = api.compare(small, f"2x {small}", results=results)
    assert f"{small} is not known to fit 2" in " ".join(pair.attrs["remarks"])


def test_two_prices_for_one_cpu_and_a_page_over_a_table_are_refused(results):
    prices = pd.DataFrame({"cpu": ["2x Q1002", "Q1002"], "price": [1000, 700]})
    with pytest.raises(api.InputError, match="row 2: is a second price"):
        api.rank(measure(SCALING), prices=prices, results=results)
    with pytest.raises(api.InputError, match=r"ends in \.html"):
        api.rank(measure(SCALING), html="runs.csv", results=results)


def test_an_apple_chips_variant_goes_by_its_cores():
    cpus = planted.catalog(20)
    cpus.loc[:1, ["cpu", "cores", "threads"]] = [
        ["Apple M9 Max 14-core", 14, 14],
        ["Apple M9 Max 16-core", 16, 16],
    ]
    market, remarks = market_of(cpus, [planted.suite(cpus)]), []
    listed = pd.DataFrame({"cpu": ["Apple M9 Max"] * 2, "cores": [14, None]})
    assert list(placed(market, listed, remarks)["cores"]) == [14, 16]
    assert remarks == [TakenAs("Apple M9 Max", "Apple M9 Max 16-core", "variant")]
