import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from corecast.cpu.advice import baselines, evaluation, trials
from corecast.cpu.advice.model import prior
from corecast.cpu.advice.model.posterior import Posterior
from corecast.cpu.advice.store import load_advisor
from corecast.tables import stack


def test_a_hidden_program_is_hidden_with_its_relatives(with_programs):
    """Two relatives share a pattern that nothing else has. Only a leak could predict it."""
    market = load_advisor(with_programs / "advisor").cpus
    results = market.results.join(
        market.workloads[["suite", "workload", "unit", "parallel"]], on="column"
    )
    pattern = np.random.default_rng(0).normal(0, 0.5, len(market.table))[results["row"]]
    results["log_speed"] += pattern * results["workload"].isin(["x264", "x265"])
    market = market.fit(market.table, results)

    def error(market):
        table = pd.concat(evaluation.cpu_trials(market, fold, 1, 0) for fold in range(4))
        return table.query("workload == 'x264' and method == 'rank' and n_measured == 10")[
            "error"
        ].mean()

    class Leaky(type(market)):
        def without(self, hidden):
            return super().without(hidden & (self.workloads["workload"] != "x265"))

    assert error(market) > 0.25 > error(Leaky(**vars(market)))


def test_a_hidden_suite_of_instances_is_not_in_the_model_that_is_asked(results, monkeypatch):
    def cloud_trial(market, *_):
        yield {"known": set(market.workloads["suite"])}

    monkeypatch.setattr(evaluation, "cloud_trial", cloud_trial)
    table = evaluation.cloud_trials(load_advisor(results / "advisor"), 1, 0)
    assert set(table["suite"]) == {"apps", "store"}
    assert all(row.known == {"mark", "apps", "store"} - {row.suite} for row in table.itertuples())


def test_benchmarks_made_of_a_program_are_its_relatives():
    names = ["x264", "x265", "525.x264_r", "625.x264_s", "povray", "505.mcf_r"]
    families = ["x264", "x264", None, None, "povray", None]
    table = pd.DataFrame({"workload": names, "family": families, "kind": families})
    assert (
        list(evaluation.relatives(table, table["workload"] == "x265")) == [True] * 4 + [False] * 2
    )


def test_rank_and_plan_are_scored_beside_the_baselines(results):
    advisor = load_advisor(results / "advisor")
    parts = [
        *(evaluation.cpu_trials(advisor.cpus, fold, 2, 0) for fold in range(2)),
        evaluation.cloud_trials(advisor, 1, 0),
    ]
    ranked, planned = evaluation.summarise(stack(parts, evaluation.TRIALS))
    errors = ranked.query("n_measured == 5").set_index(["hidden", "candidates", "method"])["error"]
    assert errors["benchmarks", "all", "rank"] < errors["benchmarks", "all", "cores times clock"]
    cloud = errors["store on instances", "all sizes"]
    assert cloud["rank"] < cloud["equal vCPUs"] / 2
    assert planned["error_random_10"][0] < planned["error_random_5"][0]


def test_plan_is_scored_on_cpus_that_no_method_measured(with_programs, monkeypatch):
    market = load_advisor(with_programs / "advisor").cpus
    machines = evaluation._with_results(market, market, 3)
    asked, picks = [], []

    def ranked(market, given, test, *_):
        asked.append((set(given["configuration"]), set(test["configuration"])))
        return {}

    def plan_cpus(*arguments):
        picks.append(real_plan(*arguments))
        return picks[-1]

    real_plan = trials.plan_cpus
    monkeypatch.setattr(trials, "_ranked", ranked)
    monkeypatch.setattr(trials, "plan_cpus", plan_cpus)
    rows = list(trials.cpu_trial(market, machines, np.random.default_rng(0)))
    assert [(row["method"], row["n_measured"]) for row in rows[-3:]] == [
        ("planned", 5),
        ("random", 5),
        ("random", 10),
    ]
    (planned, test), *random = asked[-3:]
    assert len(test) == len(machines) // 3
    assert all(other == test for _, other in random)
    assert not any(given & rest for given, rest in asked)
    cpus = machines.set_index("configuration")["cpu"]
    assert set(cpus[list(planned)]) == set(picks[0]["cpu"])


def test_the_summary_of_plans_by_hand():
    rows = [("planned", 5, 0.1), ("planned", 5, 0.3), ("random", 5, 0.5), ("random", 10, 0.25)]
    table = pd.DataFrame(rows, columns=["method", "n_measured", "error"])
    table = table.assign(hidden="h", candidates="a third", suite="s", workload="w", trial=0)
    _, planned = evaluation.summarise(stack([table], evaluation.TRIALS))
    expected = {"error_planned_5": 0.2, "error_random_5": 0.5, "error_random_10": 0.25}
    expected |= {"ratio_to_10": 0.8, "trials": 2}
    assert planned.iloc[0][list(expected)].to_dict() == pytest.approx(expected)


@given(st.integers(0, 10), st.floats(-5, 5), st.integers(0, 99))
def test_the_spreadsheet_recovers_any_blend(tenths, level, seed):
    scores = pd.DataFrame(
        np.random.default_rng(seed).normal(size=(9, 2)), columns=["single", "multi"]
    )
    scores["log_speed"] = level + (tenths * scores["multi"] + (10 - tenths) * scores["single"]) / 10
    np.testing.assert_allclose(
        baselines.spreadsheet(scores[:4], scores[4:]), scores["log_speed"][4:], atol=1e-9
    )


def test_the_posterior_agrees_with_one_gaussian_at_a_time(results):
    """Resemblance by SciPy's densities, and left-out errors by really leaving out."""
    market = load_advisor(results / "advisor").cpus
    fits, machines = market.fits, market.design(market.machines(np.arange(6)))
    y, noise = (
        machines.features @ fits.theta[2] + [0, 0.02, -0.02, 0.01, 0, 0.01],
        np.full(6, 0.03**2),
    )
    x, expected = machines.features - machines.features.mean(0), np.zeros(len(fits.weight))
    for own in prior.components(fits, 0):
        for (pull, spread, weight), (s, k) in (
            (shrinkage, at)
            for shrinkage in prior.SHRINKAGES
            for at in np.ndindex(own.log_weight().shape)
        ):
            covariance = (
                spread * x @ own.covariance @ x.T
                + prior.INTERCEPT_VARIANCE
                + np.diag(noise + machines.trait_variance)
            )
            covariance += prior.NOISE_LEVELS[s] ** 2 * prior.residual_kernel(machines, machines)
            mean = y.mean() + x @ (own.mean + pull * (own.theta[k] - own.mean))
            expected[own.workloads[k]] += (
                weight
                * np.exp(own.log_weight()[s, k])
                * multivariate_normal(mean, covariance).pdf(y)
            )
    posterior = Posterior.fit(fits, machines, y, noise, plain_share=0)
    np.testing.assert_allclose(posterior.resemblance, expected / expected.sum(), atol=1e-6)
    others = Posterior.fit(fits, machines[np.arange(1, 6)], y[1:], noise[1:], plain_share=0)
    draws = others.sample(machines[[0]], 64_000, np.random.default_rng(0))
    assert posterior.left_out_errors()[0] == pytest.approx(y[0] - draws.mean(), abs=0.01)
