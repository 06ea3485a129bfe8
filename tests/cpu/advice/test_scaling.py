"""How estimates grow with cores, what bounds them, and questions that mix CPUs and instances."""

import numpy as np
import pandas as pd
import planted
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corecast import api
from corecast.cpu.advice.model import concave, features, fit
from corecast.cpu.advice.store import load_advisor

CPUS = planted.catalog().set_index("cpu", drop=False)
SIZES = np.array([2, 4, 8, 16, 32])


def amdahl(serial, cores):
    return serial + (1 - serial) / cores


def on_sizes(family, sizes, seconds):
    return pd.DataFrame({"instance": [f"{family}.{size}x" for size in sizes], "seconds": seconds})


@settings(max_examples=15)
@given(st.floats(0, 0.5), st.sampled_from([4, 8, 16, 32]), st.integers(0, 2))
def test_a_doubling_gains_at_most_twice_and_no_more_than_the_last(joined, serial, tasks, first):
    measured = SIZES[first : first + 3]
    runs = on_sizes("dog", measured, 600 * amdahl(serial, np.minimum(measured, tasks)))
    names = [f"dog.{size}x" for size in SIZES]
    speeds = api.compare(names, measured=runs, better="lower", results=joined)["relative_speed"]
    gains = np.diff(np.log2(speeds))
    assert gains.max() < 1.03 and np.diff(gains).max() < 0.05


@pytest.mark.parametrize("serial", [0, 0.05, 0.2])
def test_small_sizes_that_follow_amdahls_law_foretell_a_large_one(joined, serial):
    runs = on_sizes("dog", SIZES[:4], 600 * amdahl(serial, SIZES[:4]))
    runs.loc[4] = "cat.4x", runs["seconds"][1] * 1.7 / 1.2
    table = api.rank(runs, filters=api.Filters(min_memory=0), results=joined)
    largest = table.set_index("instance").loc["dog.32x"]
    assert largest["estimate"] == pytest.approx(600 * amdahl(serial, 32), rel=0.1)
    assert largest["beyond_measured"] and not table["beyond_measured"][table["vcpus"] <= 16].any()
    remarks = " ".join(table.attrs["caveats"])
    assert "dog.32x has 32 threads, and you measured 2 to 16" in remarks
    if serial != 0.05:
        assert ("serial share" in " ".join(table.attrs["remarks"])) == (serial > 0)


def test_a_page_has_no_remark_on_a_winner_that_its_budget_may_rule_out(joined, tmp_path):
    runs = on_sizes("dog", SIZES[:3], 600 / SIZES[:3])
    runs.loc[3], runs.loc[4] = ("cat.4x", 212), ("ant.4x", 415)
    page = tmp_path / "page.html"
    table = api.rank(runs, filters=api.Filters(budget=0.3), html=page, results=joined)
    assert table["vcpus"][0] < 32 and "dog.32x has 32 threads" not in page.read_text()
    assert "true" in page.read_text().split('"beyond_measured": [')[1].split("]")[0]


@given(st.integers(0, 99))
def test_the_likeliest_coefficients_within_the_constraints(seed):
    """Against SciPy's solver for the dual problem."""
    from scipy.optimize import nnls

    rng, (matrix, limits) = np.random.default_rng(seed), features.constraints()
    root = rng.normal(size=(features.FEATURES, 2 * features.FEATURES))
    covariance, theta = root @ root.T / 100, rng.normal(size=features.FEATURES)
    factor = np.linalg.cholesky(matrix @ covariance @ matrix.T + 1e-10 * np.eye(len(limits)))
    dual = nnls(factor.T, np.linalg.solve(factor, matrix @ theta - limits))[0]
    found = concave.constrained(theta[None], covariance[None])[0]
    np.testing.assert_allclose(found, theta - covariance @ matrix.T @ dual, atol=1e-4)
    assert (matrix @ found <= limits + 1e-6).all()


@given(st.integers(0, 99))
def test_the_nearest_lawful_curves(seed):
    """Against SciPy's general solver, on curves of unequal lengths."""
    from scipy.optimize import minimize

    rng = np.random.default_rng(seed)
    x = [np.cumsum(rng.uniform(0.3, 1, count)) for count in (1, 2, 5, 9, 6)]
    y = [0.6 * own + rng.normal(0, 0.4, len(own)) for own in x]
    weights = [rng.uniform(1, 9, len(own)) for own in x]
    found = concave.nearest_lawful(x, y, weights, [np.full(len(own), len(own) == 6) for own in x])
    for at in range(5):

        def slack(values, at=at):
            slopes = np.diff(values) / np.diff(x[at])
            return 1 - slopes if at == 4 else -np.diff(np.r_[1, slopes, features.LEAST_SLOPE])

        best = minimize(
            lambda values, at=at: weights[at] @ (values - y[at]) ** 2,
            y[at],
            constraints={"type": "ineq", "fun": slack},
            tol=1e-10,
        )
        np.testing.assert_allclose(found[at], best.x, atol=1e-3)


def test_the_fit_ends_because_it_has_converged(joined):
    moves = load_advisor(joined / "advisor").market.moves
    assert len(moves) < fit.MOST_ROUNDS and moves[-1] < fit.TOLERANCE


def test_a_job_timed_on_cpus_is_estimated_on_instances_and_back(joined):
    on_cpus = planted.true_seconds(CPUS, planted.LAWS["parse"])
    rented = 1000 / planted.GHZ_OF_AN_INSTANCE / planted.instance_speed(0)
    for measured, truth in ((on_cpus[:6], rented), (rented[::6], on_cpus)):
        runs, name = measured.reset_index(name="seconds"), truth.index.name
        table = api.rank(runs, cloud=truth is rented, results=joined).set_index(name)
        assert (table["estimate"] / truth - 1).abs().median() < 0.08


def test_measurements_candidates_and_comparisons_may_mix_both(joined, tmp_path):
    on_cpus = planted.true_seconds(CPUS[:3], planted.LAWS["parse"])
    rented = (400 / planted.instance_speed(0))[["ant.2x", "dog.8x", "bee.32x"]]
    runs = pd.concat([on_cpus, rented]).rename_axis("cpu").reset_index(name="seconds")
    names = ["Synthetica Q1010", "hen.4x"]
    truth = [planted.true_seconds(CPUS, planted.LAWS["parse"])[names[0]], 400 / 1.5]
    listed, page = pd.DataFrame({"cpu": names}), tmp_path / "mixed.html"
    table = api.rank(runs, candidates=listed, html=page, results=joined)
    estimates = table.set_index(table["instance"].fillna(table["cpu"]))["estimate"][names]
    assert list(estimates) == pytest.approx(truth, rel=0.1)
    assert all(name in page.read_text() for name in names)
    compared = api.compare(names, measured=runs, results=joined)["relative_speed"]
    assert compared[1] == pytest.approx(estimates.iloc[0] / estimates.iloc[1], rel=1e-4)
    roomy = api.rank(runs, candidates=listed, filters=api.Filters(min_memory=8), results=joined)
    assert len(roomy) == 2
    with pytest.raises(api.InputError, match="a price to buy or one to rent"):
        api.rank(runs, candidates=listed, filters=api.Filters(budget=9), results=joined)
