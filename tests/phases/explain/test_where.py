import numpy as np
import pandas as pd
import pytest

from corecast import api
from corecast.report.phase_tracks import Lanes, Timeline


def test_stretches_have_times_and_end_at_a_pause(counts):
    table = counts(np.repeat([0.7, 1.9, 0.7], [30, 100, 20]), noise=0)
    table.loc[60:69, ["cycles", "instructions"]] = 900
    table.loc[100, "cycles"] = np.nan
    stretches = api.phases(table).stretches
    assert list(stretches) == ["phase", "start_interval", "end_interval", "start_s", "end_s", "cpi"]
    expected = [
        [1, 0, 29, 0, 7.5, 0.7],
        [2, 30, 59, 7.5, 15, 1.9],
        [2, 70, 129, 17.5, 32.5, 1.9],
        [1, 130, 149, 32.5, 37.5, 0.7],
    ]
    assert stretches.to_numpy() == pytest.approx(np.array(expected))


def test_a_phases_cpi_is_its_cycles_over_its_instructions(counts):
    result = api.phases(counts(np.tile([0.25, 4], 60), noise=0))
    assert list(result.phases["cpi"]) == pytest.approx([2 / 4.25])
    # No interval has that CPI, so two stand for it.
    assert list(result.representatives["weight"]) == pytest.approx([16 / 17, 1 / 17])


def test_representatives_give_the_cpi_of_real_traces(samples):
    for name in ("emon/557.xz_r.dat.gz", "perf/human-xz.txt.gz"):
        result = api.phases(samples / name)
        chosen, used = result.representatives, result.runs[0].samples
        whole = used["cycles"].sum() / used["instructions"].sum()
        assert chosen["cpi"] @ chosen["weight"] == pytest.approx(whole, rel=0.03)


def test_each_cpu_has_its_cpi_in_each_phase(counts, tmp_path):
    steady, stalling = (counts(np.repeat([0.5, slow], 60), noise=0) for slow in (0.5, 8))
    result = api.phases(pd.concat([steady.assign(cpu="CPU0"), stalling.assign(cpu="CPU1")]))
    assert list(result.phases["cpi"]) == pytest.approx([0.5, 2 / 2.125])
    assert list(result.units["unit"]) == ["CPU0", "CPU0", "CPU1", "CPU1"]
    assert list(result.units["cpi"]) == pytest.approx([0.5, 0.5, 0.5, 8])
    result.write(tmp_path)
    assert (tmp_path / "units.png").exists()


def test_without_cycles_the_other_events_give_phases(tmp_path):
    faults = np.random.default_rng(0).poisson(np.tile(np.repeat([2, 900], [35, 15]), 4))
    table = pd.DataFrame({"time": np.arange(1, 201) / 10, "cycles": np.nan, "task-clock": 99.5})
    result = api.phases(table.assign(**{"page-faults": faults}))
    assert sorted(result.phases["share"]) == pytest.approx([0.3, 0.7])
    assert result.phases["cpi"].isna().all()
    assert "Very predictable" in result.sections[-2].after[0]
    result.write(tmp_path)
    assert len(pd.read_csv(tmp_path / "stretches.csv")) == 8


def test_outliers_do_not_flatten_the_timeline(counts):
    cpi = np.repeat([0.5, 1.0], 100)
    cpi[[20, 150]] = 500
    run = api.phases(counts(cpi)).runs[0]
    low, high = Timeline.of([Lanes("", run)]).limits["value"]
    assert 0.4 < low < 0.5 < 1 < high < 1.2


def test_a_frame_gives_what_its_file_does(counts, tmp_path):
    table = counts(np.repeat([0.5, 1.0], 60))
    table.to_csv(tmp_path / "trace.csv", index=False)
    expected = api.phases(tmp_path / "trace.csv").stretches
    assert api.phases(table.set_index("time")).stretches.equals(expected)
    with pytest.raises(api.InputError, match="the DataFrame: It is too short"):
        api.phases(table[:50])
