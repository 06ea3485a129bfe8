import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corecast.phases.features import scaled_features, training_size
from corecast.phases.samples import MAX_EVENTS, read_samples, select_samples

COUNTS = ["cycles", "instructions", "cache-misses"]
PLANTED = np.tile(np.repeat([0, 1, 2, 3], 25), 10)


@pytest.mark.parametrize("timed", [True, False])
def test_idle_stretches_are_left_out_wherever_and_however_long(trace, timed):
    table = trace(PLANTED)
    idle = (table.index < 500) | table.index.isin(range(600, 650)) | (table.index >= 850)
    table.loc[idle, COUNTS] *= 0.04
    selection = select_samples(table if timed else table.assign(duration_s=np.nan))
    assert list(selection.samples["interval"]) == list(table.index[~idle])
    assert (selection.intervals["left_out"] == "idle").equals(pd.Series(idle))
    assert training_size(selection.samples) == 210


def test_neither_a_stalled_stretch_nor_a_serial_part_is_idle(trace):
    table = trace(PLANTED)
    table.loc[300:, COUNTS] *= 64
    table.loc[:49, "instructions"] = 20_000
    assert list(select_samples(table).samples["interval"]) == list(range(1000))


def test_the_share_of_cycles_left_out_is_given(trace):
    table = trace(PLANTED)
    table.loc[:499, COUNTS] /= 19
    assert select_samples(table).status["cycles_left_out"] == pytest.approx(0.05)


def test_a_counter_that_wraps_is_uncounted_and_sets_no_level(trace):
    table = trace(PLANTED).assign(duration_s=np.nan)
    table.loc[[5, 800], "cycles"] = 2.0**48
    status = select_samples(table).status
    assert (status["samples"], status["uncounted"], status["idle"]) == (998, 2, 0)


@given(st.lists(st.tuples(st.integers(0, 299), st.sampled_from([0, 10, 1e9, 1e15, np.nan]))))
def test_every_interval_is_accounted_for(trace, damage):
    table = trace(PLANTED[:300])
    for row, value in damage:
        table.loc[row, COUNTS[row % 2]] = value
    selection = select_samples(table)
    status, samples = selection.status, selection.samples
    assert status["samples"] + status["idle"] + status["uncounted"] == 300
    assert selection.intervals["left_out"].isna().sum() == status["samples"]
    assert samples["test"].is_monotonic_increasing
    assert (samples[["cycles", "instructions"]] > 0).all(axis=None)


def test_missing_events_take_their_last_value_and_late_ones_are_not_used(trace):
    table = trace(PLANTED, noise=0).assign(late=np.nan, flat=0.0)
    table.loc[900:, "late"] = 5
    table.loc[[0, 25], "cache-misses"] = np.nan
    selection = select_samples(table)
    assert "late" in selection.status["remarks"]
    features = scaled_features(selection.samples, 700)
    assert features.shape == (1000, 3)
    assert features[0, 1] == 0
    assert features[25, 1] == features[24, 1] != features[26, 1]
    assert not features[:, 2].any()


def test_events_past_the_limit_are_named(trace):
    extra = pd.DataFrame(1.0, range(1000), [f"e{number}" for number in range(MAX_EVENTS)])
    status = select_samples(trace(PLANTED).join(extra)).status
    assert status["events"] == MAX_EVENTS
    assert f"e{MAX_EVENTS - 1}." in status["remarks"]


def test_unusable_traces_say_why(trace):
    assert "99 of its 99" in select_samples(trace(PLANTED[:99])).status["reason"]
    selection = select_samples(trace(PLANTED).assign(cycles=np.nan))
    assert "no cycles" in selection.status["reason"]
    assert selection.samples.empty


def test_real_idle_noise_goes_and_a_memory_bound_phase_stays(mirror):
    def kept(name):
        (path,) = mirror.glob(f"esalcort/*/*/Data/set106/{name}.csv")
        return read_samples(path, name).samples["interval"]

    assert not kept("vips").between(4520, 4900).any()
    assert len(kept("freqmine")) < 200  # it ran on CPUs that were not recorded
    assert kept("canneal").between(10_600, 10_699).sum() == 100
