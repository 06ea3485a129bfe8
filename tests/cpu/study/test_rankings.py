import numpy as np
import pandas as pd
import planted
import pytest

from corecast.cpu.data.comparable import comparable
from corecast.cpu.study import analysis, workload_map
from corecast.cpu.study.ranking import Candidates, candidates_of, score_splits, weight_sweep
from corecast.cpu.study.selection import candidates, choose, roles, winning_config
from corecast.cpu.study.splits import Split, Splitter
from corecast.cpu.study.suite_agreement import compare_broadly, compare_suites

SUITE = planted.suite(noise=0)


def cpus(truth, ghz, cache, generation):
    return Candidates(None, None, *map(np.array, (truth, ghz, cache, generation)))


def test_baselines_break_ties_as_the_paper_does():
    tied = cpus(truth=[2, 1, 3], ghz=[3, 3, 2], cache=[8, 20, 20], generation=[0, 0, 0])
    assert tied.score(tied.baseline("frequency"))["top_1"] == 1  # by cache
    assert tied.score(tied.baseline("cache"))["top_1"] == 1  # by frequency
    # 0.9 * 3 + 0.1 * 10 = 0.9 * 2 + 0.1 * 19, so the newer one goes first.
    mixed = cpus(truth=[2, 1], ghz=[3, 2], cache=[10, 19], generation=[1, 2])
    assert mixed.score(mixed.baseline("frequency+cache"))["top_1"] == 1
    assert mixed.score(mixed.baseline("chance"))["top_1"] == 0.5


def test_weight_sweep_turns_where_cache_stops_deciding():
    by_split = {Split("g", (), ()): cpus([2, 1], [3, 2], [10, 19], [2, 1])}
    hits = weight_sweep(by_split).query("k == 1").set_index("weight")["top_k_accuracy"]
    assert (len(hits), hits[0.89], hits[0.9]) == (100, 1, 0)


def test_a_perfect_model_always_wins_and_a_reversed_one_never():
    splits = list(Splitter(SUITE).new_workload(1, [5]))
    rows = pd.concat(SUITE[SUITE["workload"] == s.group].assign(**s.key) for s in splits)
    models = {
        name: rows.assign(estimate=sign * rows["relative_runtime"])
        for name, sign in [("right", 1), ("wrong", -1)]
    }
    table = (
        score_splits(candidates_of(SUITE, splits, per_workload=True), models)
        .groupby("method")
        .mean(numeric_only=True)
    )
    assert table.loc["right", ["top_1", "footrule", "kendall_tau"]].tolist() == pytest.approx(
        [1, 0, 1], abs=1e-3
    )
    assert table.loc["wrong", "top_3"] == 0
    assert table.loc["chance", "top_3"] == pytest.approx(3 / 12, abs=0.01)


def test_parallel_workloads_are_ranked_at_equal_sockets():
    basis = comparable(SUITE)
    assert set(basis.rows.loc[basis.rows["parallel"], "sockets"]) == {1}
    assert len(basis.scores()) == 60


def test_slices_of_many_sizes_fall_back_to_single_thread_workloads():
    sliced = SUITE.assign(enabled_cores=1, enabled_threads=pd.factorize(SUITE["cpu"])[0] % 5 + 1)
    assert set(comparable(sliced).rows["workload"]) == {"parse", "compile", "lookup"}


def test_footrule_between_suites_uses_the_shared_cpus():
    cpus = planted.catalog().assign(l3_mb=np.arange(1.0, 61), microarchitecture="Ash")
    suites = {
        "likes": planted.suite(cpus[:40], {"w": (0, 1, 0, 0)}, noise=0),
        "also": planted.suite(cpus[30:], {"w": (0, 0.2, 0, 0)}, noise=0),
        "hates": planted.suite(cpus[:20], {"w": (0, -1, 0, 0)}, noise=0),
    }
    table = compare_suites(suites, seed=0)[0]
    expected = [[10, 0, 1], [20, 1, -1], [0, np.nan, np.nan]]
    np.testing.assert_allclose(table[["cpus", "footrule", "kendall_tau"]], expected)


def test_two_suites_are_compared_at_the_same_machine_size():
    dual = SUITE[SUITE["sockets"] == 2]
    row = compare_suites({"both": SUITE, "dual": dual}, seed=0)[0].iloc[0]
    assert (row["cpus"], row["footrule"]) == (dual["cpu"].nunique(), 0)
    assert row["basis_a"] == row["basis_b"] == "all workloads, 2 socket(s)"


def test_the_planted_outlier_is_farthest_from_the_clusters():
    laws = {f"clock{n}": (1 - n / 50, 0, 0, 0) for n in range(4)}
    laws |= {f"cores{n}": (0.5, 0, 0, 0.5 + n / 50) for n in range(4)} | {"odd": (0, 0, -1, 0)}
    table = workload_map.workloads(planted.suite(laws=laws), seed=0).set_index("workload")
    assert table["outlier_distance"].idxmax() == "odd"
    assert table.drop("odd").groupby("parallel")["cluster"].unique().map(len).tolist() == [1, 1]
    errors = table.assign(mae=2 * table["outlier_distance"], group=table.index).reset_index(
        drop=True
    )
    errors = errors.assign(case="new_workload", suite="s", model="m", n_measured=5)
    assert analysis.outliers(table.reset_index().assign(suite="s"), errors)["pearson"][
        0
    ] == pytest.approx(1)


def test_selection_picks_by_validation_and_bars_those_cpus_from_later_tests():
    current = {"layers": 3, "width": 9, "learning_rate": 0.1, "epochs": 5, "activation": "tanh"}
    current |= {"optimizer": "adam", "l1": 0.0, "l1_layers": "all"}
    points = candidates(
        {name: [value] for name, value in current.items()} | {"layers": [1, 2, 3]}, current, 0
    )
    assert (points[0], len(points)) == (current, 3)
    sweep = pd.DataFrame(points).assign(
        candidate=[0, 1, 2], validation_mae=[3, 1, 2], test_mae=[5, 9, 1]
    )
    table = choose(sweep)
    assert table["test_mae"].fillna(0).tolist() == [9, 0, 5]
    overlay = winning_config(table, SUITE, 0)["cpu"]
    assert overlay["dnn"] == points[1]
    assert SUITE.groupby(roles(SUITE, 0))["cpu"].nunique().to_dict() == {
        "test": 12,
        "train": 36,
        "validation": 12,
    }
    assert set(SUITE["cpu"]) - set(overlay["never_test"]) == set(
        SUITE["cpu"][roles(SUITE, 0) == "test"]
    )


def test_a_sparse_suite_is_compared_on_all_the_cpus_that_it_has():
    """Each CPU ran only some programs, whose levels differ a thousandfold."""
    cpus, law = planted.catalog(120), (1, 0, 0, 0.9)
    chart = planted.suite(cpus, {"all": law}, noise=0, name="chart")
    programs = planted.suite(cpus, {f"p{n}": law for n in range(6)}, noise=0, name="programs")
    programs["runtime"] *= 4.0 ** programs["workload"].str[1:].astype(int)
    suites = {"chart": chart, "programs": programs.sample(frac=0.7, random_state=0)}
    (row,) = compare_broadly(suites, ["chart"], 0).itertuples()
    assert row.cpus >= 115 and row.footrule < 0.02
