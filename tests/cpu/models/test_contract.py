"""What every model must do."""

import numpy as np
import pandas as pd
import planted
import pytest

from corecast.cpu.models import MODELS
from corecast.cpu.models.base import make_model
from corecast.cpu.study.cases import INPUTS, held_out_cpus, held_out_workloads, known, share_of
from corecast.cpu.study.splits import Splitter

QUICK = {"dnn": {"epochs": 150, "decay": True, "fine_tune_steps": 500}, "gbt": {"trees": 60}}
SUITE = planted.suite()


@pytest.fixture(params=MODELS)
def model(request):
    return make_model(request.param, QUICK.get(request.param, {}))


def scrambled(rows, where, columns):
    changed = rows.copy()
    changed.loc[where, columns] = changed.loc[where, columns] * 3 + 1
    return changed


def test_beats_each_workloads_mean_on_new_cpus(model):
    test = SUITE["cpu"].isin(planted.catalog()["cpu"][50:])
    truth = SUITE.loc[test, "relative_runtime"]
    means = SUITE.loc[test, "workload"].map(SUITE[~test].groupby("workload")[truth.name].mean())
    estimate = model.fit(*known(SUITE[~test])).predict(SUITE.loc[test, INPUTS])
    assert np.abs(estimate - truth).mean() < 0.85 * np.abs(means - truth).mean()


def test_changing_test_rows_changes_no_fitted_model(model):
    """The test CPUs' runtimes change, and one of them gets other specifications as well."""
    split = next(Splitter(SUITE).new_cpu(1))
    altered, probe = split.test[0], split.test[1]
    changed = scrambled(SUITE, SUITE["cpu"].isin(split.test), ["runtime", "relative_runtime"])
    changed = scrambled(changed, SUITE["cpu"] == altered, ["l3_mb", "base_ghz", "tdp_w", "cores"])
    before, after = (next(held_out_cpus(model, rows, [split], 0)) for rows in (SUITE, changed))
    untouched = before["configuration"].str.startswith(probe)
    pd.testing.assert_frame_equal(before[untouched], after[untouched], rtol=1e-9)


@pytest.mark.parametrize(
    "other", [None, planted.suite(laws={"a": (1, 0, 0, 0), "b": (1, 0, 0, 1)})]
)
def test_a_new_workload_is_learned_from_its_measured_cpus_alone(model, other):
    split = next(Splitter(SUITE).new_workload(1, [10]))
    own = (SUITE["workload"] == split.group) & ~SUITE["reference"]
    given = SUITE["cpu"].isin(split.given)

    def estimates(where):
        rows = scrambled(SUITE, where, ["runtime"])
        rows.loc[where, "relative_runtime"] += 1
        return next(held_out_workloads(model, rows, [split], 0, other))["estimate"]

    unchanged = estimates(own & False)
    pd.testing.assert_series_equal(estimates(own & ~given), unchanged, check_exact=True)
    assert (estimates(own & given) - unchanged).mean() > 0.3


def test_results_do_not_depend_on_how_splits_are_shared_among_jobs(model):
    splits = list(Splitter(SUITE).new_workload(2, [5]))[:4]
    together = pd.concat(held_out_workloads(model, SUITE, splits, 0))
    second = share_of(splits, True, 1, 2)[1:]
    alone = pd.concat(held_out_workloads(model, SUITE, second, 0))
    pd.testing.assert_frame_equal(together.tail(len(alone)), alone, check_exact=True)


def test_copes_with_missing_specifications_and_workloads(model):
    rows = SUITE.sample(frac=0.8, random_state=0).assign(tdp_w=np.nan)
    rows.loc[rows["cpu"] < "Synthetica Q1010", ["l3_mb", "segment"]] = np.nan
    estimate = model.fit(*known(rows)).predict(SUITE[INPUTS].assign(turbo_ghz=np.nan))
    assert np.corrcoef(estimate, SUITE["relative_runtime"])[0, 1] > 0.6


def test_extending_a_model_leaves_it_as_it_was(model):
    """Draws share one fit, so one draw's measurements must not reach the next."""
    is_new = SUITE["workload"] == "parse"
    rows, runtimes = known(SUITE[is_new])
    base = model.prepare(*known(SUITE[~is_new]))
    first = base.extended(rows[:5], runtimes[:5]).predict(rows)
    base.extended(rows[5:], runtimes[5:] + 9).predict(rows)
    np.testing.assert_array_equal(base.extended(rows[:5], runtimes[:5]).predict(rows), first)
