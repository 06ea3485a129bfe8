from dataclasses import replace

import numpy as np
import pandas as pd
import planted
import pytest
from scipy.optimize import approx_fprime

from corecast.cpu.models.gaussian import kernel as kernels
from corecast.cpu.models.gaussian import suite as suites
from corecast.cpu.models.gaussian.features import FeatureSpace
from corecast.cpu.models.gp import GaussianProcess
from corecast.cpu.study.accuracy import accuracy
from corecast.cpu.study.cases import INPUTS, held_out_cpus, held_out_workloads, known
from corecast.cpu.study.splits import Split, Splitter

SUITE = planted.suite(noise=0.02)


def errors(parts, suite=SUITE):
    return accuracy(pd.concat(parts), suite).mean(numeric_only=True)


def test_kernel_gradient_matches_finite_differences():
    rows, rng = SUITE.drop_duplicates("configuration")[:40], np.random.default_rng(0)
    points = FeatureSpace.fit(rows).points(rows)
    replicates, targets = rng.integers(1, 4, (40, 2)), rng.normal(size=(40, 3))
    logs = rng.normal(-1, 0.5, 7 + points.position.shape[1])

    def loss(logs):
        kernel = kernels.Kernel(kernels.Variances(*np.exp(logs[:7])), np.exp(logs[7:] + 2))
        return kernel.loss(points, replicates, targets, kernels._fixed_terms(points, points))

    numeric = approx_fprime(logs, lambda x: loss(x)[0], 1e-6)
    np.testing.assert_allclose(loss(logs)[1], numeric, atol=1e-3)


def test_a_gap_in_one_workload_is_the_same_as_leaving_its_row_out():
    process = GaussianProcess().fit(*known(SUITE)).known_.suite.processes[0]
    targets, kept = process.targets.copy(), np.arange(5, len(process.points))
    targets[:5, 0] = np.nan
    without = replace(
        process,
        points=process.points[kept],
        replicates=process.replicates[kept],
        targets=targets[kept],
    )
    probes = process.points[:8]
    for a, b in zip(
        replace(process, targets=targets).predict(probes), without.predict(probes), strict=True
    ):
        np.testing.assert_allclose(a[:, 0], b[:, 0], rtol=1e-5)


def test_new_cpus_are_predicted_to_the_noise_with_honest_intervals():
    scores = errors(held_out_cpus(GaussianProcess(), SUITE, Splitter(SUITE).new_cpu(6), 0))
    assert scores["mape"] < 0.025  # noise alone gives 0.016
    assert 0.83 < scores["coverage"] < 0.97


def test_ten_cpus_are_enough_for_a_new_workload():
    splits = Splitter(SUITE).new_workload(3, [10])
    scores = errors(held_out_workloads(GaussianProcess(), SUITE, splits, 0))
    assert scores["mape"] < 0.08
    assert scores["coverage"] > 0.8


def test_intervals_widen_for_an_unseen_generation_and_for_missing_specifications():
    model = GaussianProcess().fit(*known(SUITE))
    rows = SUITE.loc[SUITE["workload"] == "lookup", INPUTS].assign(cpu="Unreleased")

    def width(rows):
        _, low, high = np.log1p(model.predict_interval(rows)).T
        return (high - low).mean()

    assert width(rows.assign(microarchitecture="Dogwood")) > 2 * width(rows)
    assert width(rows.assign(l3_mb=np.nan)) > 2 * width(rows)


def test_outlying_submissions_barely_move_the_predictions():
    test = SUITE["cpu"].isin(planted.catalog()["cpu"][48:])
    train = SUITE[~test].copy()
    spoiled = train.sample(frac=0.03, random_state=0).index
    train.loc[spoiled, "relative_runtime"] = 3 * (1 + train.loc[spoiled, "relative_runtime"]) - 1
    estimate = GaussianProcess().fit(*known(train)).predict(SUITE.loc[test, INPUTS])
    ratio = (1 + estimate) / (1 + SUITE.loc[test, "relative_runtime"])
    assert np.abs(ratio - 1).mean() < 0.04


def test_large_suites_are_merged_and_capped(monkeypatch):
    monkeypatch.setattr(suites, "_MERGE_ABOVE", 100)
    monkeypatch.setattr(suites, "_MOST_MACHINES", 70)
    larger = SUITE.assign(memory_gb=128, configuration=SUITE["configuration"] + " large")
    both = pd.concat([SUITE, larger], ignore_index=True)
    model = GaussianProcess().fit(*known(both))
    assert {len(process.points) for process in model.known_.suite.processes} == {70}
    assert {len(set(process.points.cpu)) for process in model.known_.suite.processes} == {60}
    split = Split("Ash", ("Synthetica Q1003",), tuple(planted.catalog()["cpu"][4:]))
    assert errors(held_out_cpus(model, both, [split], 0), both)["mape"] == pytest.approx(
        0, abs=0.04
    )


def test_a_clone_in_an_unseen_generation_gains_by_the_trend():
    model = GaussianProcess().fit(*known(SUITE))
    rows = SUITE[SUITE["microarchitecture"] == "Cedar"][INPUTS]
    clones = rows.assign(microarchitecture="Dogwood", launch_year=rows["launch_year"] + 2)
    ratio = (1 + model.predict(clones)) / (1 + model.predict(rows))
    assert np.median(ratio) == pytest.approx(np.exp(-2 * 0.05), rel=0.01)
    assert ratio.max() < 1
