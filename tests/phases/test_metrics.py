import statistics
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corecast.phases.metrics import ccov, efp, mean_duration
from corecast.phases.study.best import best_pairs, mean_efp


def test_ccov_by_hand():
    # Phase 0 keeps 1 and 3 (CoV 0.7071), phase 1 keeps 4 and 4, and the last sample is alone.
    cpi, labels = np.array([1.0, 3, 4, 4, 8]), np.array([0, 0, 1, 1, 0])
    whole = np.sqrt(26 / 4) / 4
    assert ccov(cpi, labels) == pytest.approx((2 * np.sqrt(2) / 2 + whole) / 5)
    assert mean_duration(labels) == pytest.approx(5 / 3)
    assert efp(0.2, 40) == pytest.approx(0.5)


@given(st.lists(st.tuples(st.integers(0, 3), st.floats(0.1, 20)), min_size=2, max_size=40))
def test_ccov_matches_a_plain_loop(pairs):
    def cov(values):
        return statistics.stdev(values) / statistics.mean(values)

    steady, alone = {}, 0
    for phase, run in groupby(pairs, key=lambda pair: pair[0]):
        values = [value for _, value in run]
        if len(values) == 1:
            alone += 1
        else:
            steady.setdefault(phase, []).extend(values)
    labels, cpi = zip(*pairs, strict=True)
    total = sum(len(values) * cov(values) for values in steady.values()) + alone * cov(cpi)
    assert ccov(np.array(cpi), np.array(labels)) == pytest.approx(total / len(cpi), abs=1e-9)


def _scores(*rows):
    table = pd.DataFrame(rows, columns=["trace", "classifier", "predictor", "cpi_error", "efp"])
    return table.assign(
        status=np.where(table["efp"].isna(), "not enough transitions", "scored"),
        kind=np.where(table["predictor"].str.contains(r"\+|no_change"), "change", "window"),
    )


def test_the_best_pair_of_each_kind_has_to_beat_a_constant_and_persistence():
    best = best_pairs(
        _scores(
            ("a", "gmm", "constant", 1.0, 9),
            ("a", "gmm", "last_value", 0.6, 9),
            ("a", "manual", "last_value", 0.01, 9),
            ("a", "jump", "dt", 0.59, 0.001),
            ("a", "manual", "dt", 0.1, 0.1),
            ("a", "gmm", "dt", 0.2, 3),
            ("a", "gmm", "svm", 0.5, 2),
            ("a", "gmm", "no_change", 0.1, 0.1),
            ("a", "jump", "no_change", 0.4, 0.1),
            ("a", "jump", "ght+lv", 0.15, 0.01),
            ("b", "gmm", "constant", 1.0, 9),
            ("b", "gmm", "dt", 1.5, 1),
            ("c", "gmm", "constant", 1.0, 9),
            ("c", "gmm", "dt", np.nan, np.nan),
        )
    )
    assert best.loc[0, ["classifier", "predictor", "efp"]].tolist() == ["gmm", "svm", 2]
    assert best[["kind", "status"]].to_numpy().tolist() == [
        ["window", "scored"],
        ["change", "no pair beats persistence"],
        ["window", "no pair beats a constant"],
        ["window", "no pair has a score"],
    ]


def test_all_pairs_are_averaged_over_the_same_traces():
    means = mean_efp(
        _scores(
            *[
                (trace, "gmm", "dt", 1.0, value)
                for trace, value in zip("abc", (1, 4, 99), strict=True)
            ],
            *[(trace, "gmm", "ght+lv", 1.0, 3) for trace in "ab"],
            ("c", "gmm", "ght+lv", np.nan, np.nan),
        )
    )
    assert list(means["efp"]) == pytest.approx([2, 3])
    assert set(means["traces"]) == {2}
