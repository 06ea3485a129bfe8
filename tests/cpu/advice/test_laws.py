"""What holds for every question, on seeded random ones."""

import io
import re

import numpy as np
import pandas as pd
import planted
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from corecast import api
from corecast.cli import app

CPUS = planted.catalog().set_index("cpu", drop=False)
few = settings(max_examples=8)
SPELLINGS = {
    **dict.fromkeys(("seconds", "Time (s)", "wall_s", "runtime", "build time", "SECS"), (1, 1)),
    **dict.fromkeys(("ms", "time_ms", "build [msec]", "latencyMs"), (1000, 1)),
    **dict.fromkeys(("minutes", "elapsed (min)"), (1 / 60, 1)),
    **dict.fromkeys(("jobs per hour", "jobs_hr", "builds/h"), (3600, -1)),
    **dict.fromkeys(("score", "rows_sec", "fps", "x realtime", "requests in 60 s"), (60, -1)),
}
"""Headings, with the factor and the power of the seconds that stand below them."""


@st.composite
def measurements(draw):
    """A planted workload on a few CPUs or instances, whole or in part, with some noise."""
    rng, scaling = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.floats(0.3, 0.95))
    count = draw(st.integers(4, 8))
    if draw(st.booleans()):
        runs = (600 / planted.instance_speed(scaling)).sample(count, random_state=rng)
        runs = runs.reset_index(name="seconds")
    else:
        cpus, threads = CPUS.sample(count, random_state=rng), draw(st.sampled_from([None, 2, 4]))
        used = cpus.assign(cores=threads or cpus["cores"])
        runs = planted.true_seconds(used, (0.9, 0.1, 0, scaling)).reset_index(name="seconds")
        runs = runs.assign(threads=threads) if threads else runs
    return runs.assign(seconds=runs["seconds"] * rng.lognormal(0, 0.02, count))


def by_name(ranking):
    return ranking.set_index("instance" if "instance" in ranking else "cpu")


def command(*arguments):
    done = CliRunner().invoke(
        app, [*map(str, arguments), "--format", "csv"], catch_exceptions=False
    )
    return pd.read_csv(io.StringIO(done.stdout))


@few
@given(measurements())
def test_rank_compare_and_the_command_agree(results, tmp_path_factory, runs):
    folder = tmp_path_factory.mktemp("agree")
    runs.to_csv(folder / "runs.csv", index=False)
    ranking = api.rank(runs, results=results)
    printed = command("rank", folder / "runs.csv", "--results", results)
    assert list(by_name(printed).index) == list(by_name(ranking).index)
    for column in ("estimate", "low", "high", "chance_best"):
        np.testing.assert_allclose(printed[column], ranking[column], rtol=1e-4)
    estimates = by_name(ranking)["estimate"].iloc[[0, len(ranking) // 2, -1]]
    compared = api.compare(list(estimates.index), measured=runs, results=results)
    np.testing.assert_allclose(compared["relative_speed"], estimates.iloc[0] / estimates, rtol=1e-4)


@few
@given(st.sampled_from(sorted(planted.LAWS)), st.lists(st.integers(0, 59), min_size=2, max_size=4))
def test_predict_rank_and_compare_agree_on_a_known_workload(results, workload, rows):
    names = list(CPUS["cpu"].iloc[rows])
    predicted = api.predict(names, suite="planted", results=results).query("workload == @workload")
    seconds = predicted.set_index("cpu")["estimate"][names].to_numpy()
    ranked = by_name(api.rank(like=workload, results=results))["estimate"][names].to_numpy()
    compared = api.compare(names, like=workload, results=results)["relative_speed"]
    np.testing.assert_allclose(compared, seconds[0] / seconds, rtol=1e-6)
    np.testing.assert_allclose(ranked / ranked[0], seconds[0] / seconds, rtol=1e-6)


@few
@given(measurements(), st.floats(0.2, 5))
def test_a_machine_measured_many_times_is_estimated_at_its_measurement(results, runs, oddness):
    seconds = runs["seconds"][0] * oddness
    repeats = runs.iloc[[0] * 30].assign(seconds=seconds * np.linspace(0.98, 1.02, 30))
    ranking = by_name(api.rank(pd.concat([repeats, runs[1:]]), better="lower", results=results))
    own = ranking.loc[runs.iloc[0, 0]]
    assert own["estimate"] == pytest.approx(seconds, rel=0.01)
    assert own["low"] <= seconds <= own["high"] < 1.02 * seconds


@settings(max_examples=20)
@given(measurements(), st.sampled_from(sorted(SPELLINGS)), st.randoms(use_true_random=False))
def test_unit_order_and_spelling_change_nothing_or_are_refused(results, runs, heading, random):
    factor, power = SPELLINGS[heading]
    other = runs.assign(**{heading: factor * runs["seconds"] ** power})
    other = other.drop(columns="seconds" * (heading != "seconds"), errors="ignore")
    other = other.iloc[random.sample(range(len(runs)), len(runs))]
    try:
        answer = api.rank(other, results=results)
    except api.InputError as error:
        assert "--better" in str(error)
        answer = api.rank(other, better="higher", results=results)
    plain, answer = by_name(api.rank(runs, results=results)), by_name(answer)
    assert answer.index[0] == plain.index[0]
    answer = answer.loc[plain.index]
    np.testing.assert_allclose(answer["estimate"], factor * plain["estimate"] ** power, rtol=1e-4)
    np.testing.assert_allclose(answer["chance_best"], plain["chance_best"], atol=0.02)


@few
@given(measurements(), st.sampled_from(["seconds", "score"]))
def test_every_answer_says_the_quantity_its_direction_and_the_size(results, runs, heading):
    runs[heading] = runs.pop("seconds") ** (1 if heading == "seconds" else -1)
    size = f"on {runs['threads'][0]} threads" if "threads" in runs else "on whole machines"
    way = "lower" if heading == "seconds" else "higher"
    names = list(runs.iloc[:2, 0])
    for answer in (
        api.rank(runs, results=results),
        api.compare(names, measured=runs, results=results),
    ):
        assert f"'{heading}' ({way} is better), {size}" in answer.attrs["understood"][0]
    unmeasured = [api.compare(names, like="render", results=results)]
    unmeasured.append(api.rank(like="render", cloud="instance" in runs, results=results))
    unmeasured += [api.predict(names, results=results)] if "cpu" in runs else []
    for answer in unmeasured:
        assert re.search(
            r"(?i)higher .*all (its|their) threads|all their threads.*higher",
            " ".join(answer.attrs["understood"]),
        )
