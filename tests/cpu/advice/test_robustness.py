"""Intervals that hold what they promise, and estimates that gross errors do not move."""

import numpy as np
import pandas as pd
import planted
import pytest
from scipy.stats import norm

from corecast import api
from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.building import market_of
from corecast.cpu.advice.store import save_advisor

CPUS = planted.catalog(150)
BENCHMARKED = 100
SERIAL, SCALING = (0.7, 0.2, 0.05, 0), (0.7, 0.05, 0.1, 0.8)


def predictions(folder, suite, cpus):
    """With the `truth`: the planted law's seconds, or for a score their inverse."""
    market = market_of(CPUS, [suite])
    save_advisor(Advisor(market, synthetic=True), folder / "advisor")
    table = api.predict(list(cpus["cpu"]), results=folder)
    seconds = pd.concat(
        {
            name: planted.true_seconds(cpus.set_index("cpu"), law)
            for name, law in planted.LAWS.items()
        }
    )
    table = table.join(seconds.rename("truth"), on=["workload", "cpu"])
    return table.assign(truth=table["truth"].where(table["unit"] != "score", 1 / table["truth"]))


@pytest.mark.parametrize(("noise", "unit"), [(0.04, "seconds"), (0.08, "score")])
def test_a_predicted_interval_holds_nine_in_ten_further_runs(tmp_path, noise, unit):
    suite = planted.suite(CPUS[:BENCHMARKED], noise=noise).assign(unit=unit)
    table = predictions(tmp_path, suite, CPUS[BENCHMARKED:])
    # A run is log-normal about the truth, so the chance of each miss is known exactly.
    below = norm.cdf(np.log(table["low"] / table["truth"]) / noise).mean()
    above = norm.sf(np.log(table["high"] / table["truth"]) / noise).mean()
    assert 1 - below - above == pytest.approx(0.9, abs=0.05)
    assert [below, above] == pytest.approx([0.05, 0.05], abs=0.035)


def test_a_measured_result_has_the_interval_of_a_further_run_too(tmp_path):
    suite = planted.suite(CPUS[:BENCHMARKED], noise=0.04)
    table = predictions(tmp_path, suite, CPUS[:BENCHMARKED])
    assert set(table["kind"]) == {"measured"}
    deviations = np.log(table["high"] / table["low"]).median() / 2 / 0.04
    # From an exact centre it takes 1.645, and from one that is itself a run, 1.645 * sqrt(2).
    assert 0.85 * 1.645 < deviations < 1.15 * 1.645 * np.sqrt(2)


@pytest.mark.parametrize("factor", [3, 1 / 3])
@pytest.mark.parametrize(
    ("workload", "most"), [("parse", 0.01), ("solve", 0.01), ("compile", 0.055), ("render", 0.055)]
)
def test_gross_errors_in_a_benchmark_count_for_little(tmp_path, workload, most, factor):
    """One result in ten is off, all the same way, which moves a mean of logs by 11%.

    Predictions stay within a run's noise. The CPUs' two speeds start from `compile` and `render`,
    so errors in those are harder to tell, and must lose at least half of their effect.
    """
    suite = planted.suite(CPUS[:BENCHMARKED])
    wrong = suite.index[suite["workload"] == workload][5::10]
    suite.loc[wrong, "runtime"] *= factor
    table = predictions(tmp_path, suite, CPUS[BENCHMARKED:])
    errors = np.log(table["estimate"] / table["truth"]).abs().groupby(table["workload"]).mean()
    assert errors.max() < most


@pytest.mark.parametrize("factor", [3, 1 / 3])
def test_gross_errors_leave_the_fit_of_the_sound_results(factor):
    suite = planted.suite(CPUS[:BENCHMARKED])
    suite.loc[suite.index[suite["workload"] == "solve"][5::10], "runtime"] *= factor
    market = market_of(CPUS, [suite])
    (column,) = np.flatnonzero(market.workloads["workload"] == "solve")
    # At full weight, the others would lie 11% off.
    assert abs(market.results["residual"][market.results["column"] == column].median()) < 0.02


@pytest.mark.parametrize("factor", [3, 1 / 3])
def test_gross_errors_do_not_spread_to_a_cpus_other_workloads(tmp_path, factor):
    suite, unlucky = planted.suite(CPUS[:BENCHMARKED]), CPUS[5:BENCHMARKED:20]
    own = suite["cpu"].isin(unlucky["cpu"])
    suite.loc[own & (suite["workload"] == "parse"), "runtime"] *= factor
    table = predictions(tmp_path, suite[~own | (suite["workload"] != "lookup")], unlucky)
    table = table[table["workload"] == "lookup"]
    assert set(table["kind"]) == {"estimated"}
    assert list(table["estimate"]) == pytest.approx(list(table["truth"]), rel=0.03)


def shifts(results, runs, odd, factor):
    """In logs, how far the estimates of the other machines move when one run is off."""
    name = runs.columns[0]
    wrong = runs.copy()
    wrong.loc[odd, "seconds"] *= factor
    before, after = (api.rank(of, results=results).set_index(name) for of in (runs, wrong))
    return np.log(after["estimate"] / before["estimate"]).drop(runs[name][odd]).abs()


@pytest.mark.parametrize("factor", [3, 1.5, 1 / 1.5, 1 / 3])
@pytest.mark.parametrize("law", [SERIAL, SCALING])
def test_one_odd_run_does_not_drag_the_other_cpus(results, law, factor):
    cpus = planted.catalog()[1:13]
    runs = cpus[["cpu"]].assign(seconds=planted.true_seconds(cpus, law))
    for odd in (2, 7):
        moved = shifts(results, runs, odd, factor)
        # At full weight, one of twelve would move their mean by 3.4% or by 9%.
        assert moved.mean() < 0.02
        assert moved.max() < 0.05


@pytest.mark.parametrize("factor", [3, 1 / 3])
def test_one_odd_run_does_not_drag_the_other_instances(results, factor):
    families = ("ant", "bee", "cat", "dog")
    names = [f"{family}.{size}x" for family in families for size in (2, 8, 32)]
    runs = (600 / planted.instance_speed(0.9))[names].reset_index(name="seconds")
    moved = shifts(results, runs, 4, factor)
    assert moved.mean() < 0.03


@pytest.mark.parametrize("factor", [3, 1 / 3])
def test_one_odd_run_among_repeats_is_outvoted(results, factor):
    cpus = planted.catalog()[1:7]
    truth = planted.true_seconds(cpus, SERIAL)
    runs = pd.concat([cpus[["cpu"]].assign(seconds=truth)] * 5, ignore_index=True)
    runs.loc[0, "seconds"] *= factor
    table = api.rank(runs, results=results).set_index("cpu").loc[cpus["cpu"]]
    assert list(table["measured"]) == pytest.approx(list(truth))
    assert list(table["estimate"]) == pytest.approx(list(truth), rel=0.05)
