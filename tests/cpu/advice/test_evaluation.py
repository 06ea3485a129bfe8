import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from corecast.cpu.advice import baselines, building, evaluation, trials
from corecast.cpu.advice.model import prior, residuals
from corecast.cpu.advice.model.posterior import Posterior
from corecast.cpu.advice.store import load_advisor
from corecast.tables import stack


def test_a_hidden_program_is_hidden_with_its_relatives(with_programs, monkeypatch):
    """Two relatives share a pattern that nothing else has. Only a leak could predict it."""
    market = load_advisor(with_programs / "advisor").market
    results = market.results.join(
        market.workloads[["suite", "workload", "unit", "parallel"]], on="column"
    )
    pattern = np.random.default_rng(0).normal(0, 0.5, len(market.table))[results["row"]]
    results["log_speed"] += pattern * results["workload"].isin(["x264", "x265"])
    market = building.fitted(market.table, results)

    def error(market):
        table = pd.concat(evaluation.cpu_trials(market, fold, 1, 0) for fold in range(4))
        return table.query("workload == 'x264' and method == 'rank' and n_measured == 10")[
            "error"
        ].mean()

    def leaky(market, hidden):
        return building.without(market, hidden & (market.workloads["workload"] != "x265"))

    blind = error(market)
    monkeypatch.setattr(evaluation, "without", leaky)
    assert blind > 0.25 > error(market)


def cloud_trials(market):
    names = evaluation.hidden_on_instances(market)
    return pd.concat(evaluation.cloud_trials(market, name, 1, 0) for name in names)


def test_a_hidden_suite_of_instances_is_not_in_the_model_that_is_asked(joined, monkeypatch):
    def cloud_trial(market, *_):
        yield {"known": set(market.workloads["suite"])}

    monkeypatch.setattr(evaluation, "cloud_trial", cloud_trial)
    table = cloud_trials(load_advisor(joined / "advisor").market)
    assert set(table["suite"]) == {"apps", "store"}
    suites = {"chart", "planted", "apps", "store"}
    assert all(row.known == suites - {row.suite} for row in table.itertuples())


def test_benchmarks_made_of_a_program_are_its_relatives():
    names = ["x264", "x265", "525.x264_r", "625.x264_s", "povray", "505.mcf_r"]
    families = ["x264", "x264", None, None, "povray", None]
    table = pd.DataFrame({"workload": names, "family": families, "kind": families})
    assert (
        list(evaluation.relatives(table, table["workload"] == "x265")) == [True] * 4 + [False] * 2
    )


def test_rank_and_plan_are_scored_beside_the_baselines(joined):
    market = load_advisor(joined / "advisor").market
    parts = [evaluation.cpu_trials(market, fold, 2, 0) for fold in range(2)]
    parts.append(evaluation.cloud_trials(market, "store on instances", 1, 0))
    ranked, planned = evaluation.summarise(stack(parts, evaluation.TRIALS))
    errors = ranked.query("n_measured == 5").set_index(["hidden", "candidates", "method"])["error"]
    assert errors["benchmarks", "all", "rank"] < errors["benchmarks", "all", "cores times clock"]
    cloud = errors["store on instances", "all sizes"]
    assert cloud["rank"] < cloud["equal vCPUs"] / 2
    assert planned["error_random_10"][0] < planned["error_random_5"][0]


def test_plan_is_scored_on_cpus_that_no_method_measured(with_programs, monkeypatch):
    market = load_advisor(with_programs / "advisor").market
    machines = evaluation._with_results(market, market, 3)
    asked, picks = [], []

    def ranked(market, given, test, *_):
        asked.append((set(given["configuration"]), set(test["configuration"])))
        return {}

    def plan(*arguments):
        picks.append(real_plan(*arguments))
        return picks[-1]

    real_plan = trials.plan
    monkeypatch.setattr(trials, "_ranked", ranked)
    monkeypatch.setattr(trials, "plan", plan)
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


@given(st.sampled_from([0, 0.003, 0.05, 0.4, 1]), st.floats(-5, 5))
def test_amdahls_law_recovers_a_serial_share(serial, level):
    sizes = pd.DataFrame({"enabled_threads": [2.0, 4, 8, 16, 64, 192]})
    sizes["log_speed"] = level - np.log(serial + (1 - serial) / sizes["enabled_threads"])
    guess = baselines.amdahl(sizes[:4], sizes[4:])
    np.testing.assert_allclose(guess, sizes["log_speed"][4:], atol=0.02)


def test_the_posterior_agrees_with_one_gaussian_at_a_time(results):
    """Resemblance by SciPy's densities, and left-out errors by really leaving out."""
    market = load_advisor(results / "advisor").market
    fits, machines = market.fits, market.design(market.machines(np.arange(6)))
    y = machines.features @ fits.theta[-1] + [0.12, 0.02, -0.02, 0.01, 0, 0.01]
    x, noise = machines.features - machines.features.mean(0), np.full(6, 0.03**2)
    f, g = residuals.residual_kernels(machines, machines)
    fixed = residuals.INTERCEPT_VARIANCE + np.diag(noise + machines.trait_variance)
    expected, total = np.zeros(len(fits.weight)), 0
    for own in prior.components(fits, machines, None):
        for shrinkage in own.shrinkages:
            kept, centre, weights = shrinkage.kept, own.centre, np.exp(own.log_weight(shrinkage))
            linear = shrinkage.variance_share * x @ centre.covariance @ x.T
            for level, k in np.ndindex(weights.shape):
                (s, t), quirks = prior.LEVELS[level], own.quirks(fits, kept, machines.quirk, [k])
                mean = x @ (centre.theta + kept * (own.theta[k] - centre.theta)) + quirks[:, 0]
                normal = multivariate_normal(
                    mean - mean.mean(), linear + fixed + s**2 * f + t**2 * g
                )
                total += (density := weights[level, k] * normal.pdf(y - y.mean()))
                if own.workloads is not None:
                    expected[own.workloads[k]] += density
    posterior = Posterior.fit(fits, machines, y, noise)
    np.testing.assert_allclose(posterior.resemblance, expected / total, atol=1e-5)
    others = Posterior.fit(fits, machines[np.arange(1, 6)], y[1:], noise[1:])
    draws = others.sample(machines[[0]])
    assert posterior.left_out_errors()[0] == pytest.approx(y[0] - draws.mean(), abs=0.03)


def test_the_draws_have_the_spread_of_the_exact_posterior(joined):
    market = load_advisor(joined / "advisor").market
    machines = market.design(market.machines(np.arange(len(market.table))))
    measured = machines[np.arange(0, len(machines), 15)]
    y = measured.features[:, :2] @ [1, 0.7] + np.random.default_rng(0).normal(
        0, 0.05, len(measured)
    )
    posterior = Posterior.fit(market.fits, measured, y, np.full(len(y), 1e-3))
    exact, draws = posterior.quantiles(machines), posterior.sample(machines)
    inside = (exact[:, [1]] < draws) & (draws < exact[:, [2]])
    assert inside.mean() == pytest.approx(0.9, abs=0.02) and inside.mean(axis=1).min() > 0.84
    np.testing.assert_allclose(posterior.sample(machines[np.arange(5, 9)]), draws[5:9], atol=1e-3)
