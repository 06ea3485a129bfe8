"""What holds for every program, tried on seeded synthetic ones."""

import numpy as np
import pandas as pd
import pytest

from corecast import api
from corecast.phases.explain.compare import FACTORS
from corecast.phases.explain.topdown import LEVEL_1, PARTS, topdown

SEEDS = range(8)


def program(rng, is_virtual):
    def stage():
        return {
            "intervals": int(rng.integers(36, 70)),
            "cpi": None if is_virtual else rng.uniform(0.3, 3),
            "cpus": rng.choice([1, 2, 8]),
            "ghz": rng.uniform(1.5, 4),
            "branch-misses": rng.lognormal(1, 1.5) * (1000 if is_virtual else 1),
            "LLC-load-misses": rng.lognormal(1, 1.5) * (1000 if is_virtual else 1),
        }

    stages = [stage() for _ in range(rng.integers(3, 6))]
    if rng.random() < 0.6:
        stages.insert(rng.integers(len(stages)), {"cpus": 0, "intervals": rng.integers(1, 60)})
    return stages


def seconds(stages):
    return sum(stage["intervals"] for stage in stages) / 10


@pytest.mark.parametrize("seed", SEEDS)
def test_times_and_changes_add_up_and_no_cause_claims_too_much(record, seed):
    rng = np.random.default_rng(seed)
    sides = [[program(rng, seed % 4 == 3) for _ in range(rng.integers(1, 3))] for _ in range(2)]
    result = api.phases(*(record(*runs) for runs in sides))
    before, after = (np.mean([*map(seconds, runs)]) for runs in sides)
    sums = result.phases.groupby("run")[["seconds", "share"]].sum()
    assert sums.to_numpy() == pytest.approx(np.array([[after, 1], [before, 1]]))
    table = result.comparison
    assert table["change"].sum() == pytest.approx(after - before)
    assert result.factors["change"].sum() == pytest.approx(after - before)
    parts = table[[f"from_{factor}" for factor in FACTORS]].sum(axis=1)
    assert list(parts) == pytest.approx(list(table["change"]))
    assert ((table["low"] <= table["change"]) & (table["change"] <= table["high"])).all()
    assert list(table["significant"]) == list(table["low"] * table["high"] > 0)
    for _, phases in result.phases.groupby("run"):
        blamed = phases.dropna(subset="cause_share")
        assert (blamed["cause_share"] <= 1 - phases["cpi"].min() / blamed["cpi"] + 1e-9).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_two_runs_of_one_program_differ_in_nothing_but_noise(record, seed):
    rng = np.random.default_rng(100 + seed)
    stages = program(rng, seed % 2)

    def rerun():
        """The same work, at a pace that is a few percent off in each stage."""
        paces = rng.lognormal(0, 0.02, len(stages))
        return [
            stage | {"intervals": round(stage["intervals"] * pace)}
            | ({"cpi": stage["cpi"] * pace} if stage.get("cpi") else {})
            for stage, pace in zip(stages, paces, strict=True)
        ]  # fmt: skip

    sides = (record(*(rerun() for _ in range(1 + seed // 4 * 2)), noise=0.06) for _ in range(2))
    result = api.phases(*sides, fail_above="0%")
    assert not result.failed
    assert not (result.comparison["significant"].any() or result.factors["significant"].any())


@pytest.mark.parametrize("source", ["perf", "counts"])
def test_top_down_shares_add_up_or_are_not_given(source):
    rng = np.random.default_rng(0)
    first = rng.dirichlet(np.ones(5), 300) * rng.lognormal(0, 0.1, (300, 5))
    names = [f"tma_{name}" for name in (*LEVEL_1, "memory_bound")]
    columns = dict(zip(names, 100 * np.c_[first, rng.random(300)].T, strict=True))
    if source == "counts":
        stalls = ("no_ops_from_frontend", "backend_stalls", "smt_contention")
        names = [
            "ex_ret_ops",
            "de_src_op_disp.all",
            *(f"de_no_dispatch_per_slot.{s}" for s in stalls),
        ]
        first[:, 1] += first[:, 0]
        columns = dict(zip(names, 6e6 * first.T, strict=True))
    samples = pd.DataFrame({"cycles": 1e6, "instructions": 1e6, "duration_s": 0.1, **columns})
    shares = topdown(samples, np.arange(300)).shares.dropna(how="all")
    assert 200 < len(shares) < 300
    assert list(shares[list(LEVEL_1)].sum(axis=1)) == pytest.approx([1] * len(shares))
    assert not (shares < 0).any(axis=None)
    if source == "perf":
        second = shares[list(PARTS["backend_bound"])].sum(axis=1)
        assert list(second) == pytest.approx(list(shares["backend_bound"]))
