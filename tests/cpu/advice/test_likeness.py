"""Answers from the programs of a kind, and prices that are no longer current."""

import numpy as np
import planted
import pytest

from corecast import api

CPUS = planted.catalog().set_index("cpu", drop=False)


def test_like_is_the_geometric_mean_of_its_programs(with_programs):
    table = api.rank(like="Video", results=with_programs)
    times = [planted.true_seconds(CPUS, planted.PROGRAMS[name]) for name in ("x264", "x265")]
    truth = np.sqrt(times[0] * times[1])[table["cpu"]].to_numpy()
    assert table["estimate"][0] == 1 and truth[0] < 1.03 * truth.min()
    # Not exact, as a kind's programs are drawn towards their class.
    assert np.abs(table["estimate"] * truth / truth[0] - 1).mean() < 0.08


def test_one_measurement_gives_estimates_in_its_unit(with_programs):
    truth = planted.true_seconds(CPUS, (1, 0.03, 0, 0.72)) / 60
    table = api.rank(
        truth[:1].reset_index(name="minutes"), like="compile-parallel", results=with_programs
    )
    truth = truth[table["cpu"]].to_numpy()
    assert np.median(np.abs(table["estimate"] / truth - 1)) < 0.08
    assert ((table["low"] < truth) & (truth < table["high"])).mean() >= 0.9


@pytest.mark.parametrize(
    ("word", "names"),
    [
        ("compile-serial", ["build-eigen"]),
        ("script", ["phpbench", "pybench"]),
        ("LLVM", ["build-llvm"]),
        ("chart", ["CPU Mark", "Single Thread"]),
    ],
)
def test_what_a_word_stands_for(with_programs, word, names):
    assert list(api.workloads(word, results=with_programs)["workload"]) == names


def test_an_unknown_word_gets_a_suggestion(with_programs):
    with pytest.raises(api.InputError, match="Did you mean compile"):
        api.rank(like="compil", results=with_programs)


def test_like_cpus_have_a_narrow_ratio_and_unlike_ones_a_wide_one(with_programs):
    ash = CPUS[CPUS["microarchitecture"] == "Ash"].sort_values("cores")
    names = [*ash["cpu"][:2], ash["cpu"].iloc[-1]]
    table = api.compare(names, like="compile", results=with_programs)
    first, twin, large = table["high"] / table["low"]
    assert first == 1 and twin < 1.5 and large > 3
    assert table["chance_faster"].iloc[2] > 0.75


def test_compare_follows_measurements(with_programs):
    truth = planted.true_seconds(CPUS, (1, 0, 0, 0.8))
    runs = truth[:8].reset_index(name="seconds")
    table = api.compare("Q1020", "Q1031", "Q1042", measured=runs, results=with_programs)
    np.testing.assert_allclose(
        table["relative_speed"], truth.iloc[20] / truth[table["cpu"]], rtol=0.08
    )


def test_a_second_hand_price_wins_nothing(with_programs):
    table = api.rank(like="compile", by="dollar", results=with_programs)
    stale = (table["price_kind"] == "last seen") & (table["launch_year"] < 2018)
    assert stale.sum() == 5 and stale[-5:].all()
    assert list(table["system_usd"].isna()) == list(stale)
    within = api.rank(like="compile", filters=api.Filters(budget=1e6), results=with_programs)
    assert len(within) == 55
