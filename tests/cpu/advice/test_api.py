import json
import shutil

import numpy as np
import pandas as pd
import planted
import pytest

from corecast import api
from corecast.cpu.advice import evaluation
from corecast.cpu.advice.knowledge import Knowledge
from corecast.cpu.advice.machines import machines_of
from corecast.cpu.advice.part import training_rows
from corecast.cpu.advice.user_workload import average_repeats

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


def test_candidates_without_a_price_are_named_by_kind():
    machines = machines_of(CPUS[:4].assign(price_usd=[np.nan, 5, np.nan, 5], segment="desktop"))
    with pytest.raises(api.InputError, match=r"a price: 2 candidates \(2 Planted desktop\)"):
        api.Filters(budget=1).apply(machines, [])


@pytest.mark.parametrize(
    ("law", "verdict"), [(SERIAL, "does not scale"), (SCALING, "workload scales")]
)
def test_rank_recovers_a_planted_workload(results, law, verdict):
    table = api.rank(measure(law), results=results)
    truth = planted.true_seconds(CPUS, law)[table["cpu"]].to_numpy()
    assert len(table) == 60
    assert table["estimate"].is_monotonic_increasing
    assert truth[0] < 1.05 * truth.min()
    assert np.abs(table["estimate"] / truth - 1).mean() < 0.06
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
    np.testing.assert_allclose(by_score[["estimate", "low"]], 5000 / by_time[["estimate", "high"]])


def test_price_and_power_count_every_socket(results):
    filters = api.Filters(budget=3200, segment="Server")
    table = api.rank(measure(SCALING), sockets=2, filters=filters, by="dollar", results=results)
    assert set(table["cpu"]) == set(CPUS["cpu"][CPUS["cores"] == 16])
    assert table[["price_usd", "tdp_w", "cores"]].drop_duplicates().to_numpy().tolist() == [
        [3200, 240, 32]
    ]
    np.testing.assert_allclose(table["performance_per_dollar"], 3600 / table["estimate"] / 3200)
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


def test_an_old_suite_follows_a_wider_one_into_a_new_generation():
    cpus = planted.catalog(90)
    new = cpus["microarchitecture"] == "Cedar"
    old = planted.suite(cpus[~new][:50], {"detail": (0.9, 0.1, 0, 0)}, name="old")
    wide = planted.suite(cpus, {"overall": (1, 0.05, 0, 0)}, name="wide")
    hidden = cpus[new].assign(launch_year=2020.0)  # so that no trend gives the step away
    wide.loc[wide["microarchitecture"] == "Cedar", "launch_year"] = 2020.0
    estimate = np.exp(Knowledge.fit([old, wide], 300, 0).estimates(machines_of(hidden))[0, :, 1])
    truth = planted.true_seconds(hidden, (0.9, 0.1, 0, 0))
    assert np.abs(estimate / truth - 1).mean() < 0.04


def test_a_parallel_run_of_unknown_size_is_not_taken_for_one_socket():
    rows = planted.suite().query("workload == 'render'")
    unsized = rows.assign(sockets=rows["sockets"].where(rows["sockets"] == 1), enabled_cores=np.nan)
    learned = training_rows(unsized).set_index("cpu")["value"]
    assert (
        learned.to_dict()
        == np.log(rows[rows["sockets"] == 1].set_index("cpu")["runtime"]).to_dict()
    )


def test_evaluation_hides_a_programs_variants_together():
    assert evaluation.program_of("605.mcf_s") == evaluation.program_of("505.mcf_r")
    assert evaluation.program_of("Clang (single-core)") == evaluation.program_of(
        "Clang (multi-core)"
    )
    trials = evaluation.run_fold([planted.suite()], 0, 3, 2, 200, 0)
    table = evaluation.summarise(trials).query(
        "measured_on == 'any' and candidates == 'all' and n_measured == 10"
    )
    scores = table.set_index("method")
    assert scores.loc["rank", "workloads"] == 2
    assert scores.loc["rank", "spearman"] > max(0.9, scores.loc["clock", "spearman"])
