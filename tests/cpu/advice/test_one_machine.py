"""Answers from one machine's sweep, its CPU time and its memory. All timings are planted."""

import json

import numpy as np
import pandas as pd
import planted
import pytest

from corecast import api

CPUS = planted.catalog().set_index("cpu", drop=False)


def sweep(serial, wait=0.0, name="dog.8x", sizes=(1, 2, 4, 8), **more):
    threads = np.array(sizes)
    seconds = wait + 100 * (serial + (1 - serial) / threads)
    return pd.DataFrame(
        {"instance": name, "threads": threads, "seconds": seconds, "cpu_seconds": 100, **more}
    )


def estimates(runs, results, **options):
    table = api.rank(runs, results=results, **options)
    return table.set_index("instance")["estimate"], table


def hyperfine(folder, name, seconds, cpu_seconds):
    result = {
        "command": "work",
        "mean": seconds,
        "user": 0.9 * cpu_seconds,
        "system": 0.1 * cpu_seconds,
    }
    (path := folder / f"{name}.json").write_text(
        json.dumps({"results": [result | {"times": [seconds]}]})
    )
    return path


@pytest.mark.parametrize("serial", [0, 0.1, 0.5, 1])
def test_one_sweep_ranks_and_compares_other_machines(joined, serial):
    found, table = estimates(sweep(serial, peak_memory_gb=1), joined)
    truth = 100 * (serial + (1 - serial) / 16)
    assert found["dog.16x"] == pytest.approx(truth, rel=0.1)
    assert found["cat.16x"] == pytest.approx(truth * 1.7 / 1.2, rel=0.2)
    assert table["supported"].all() and table.attrs["leave_one_out_error"] is None
    assert "One machine cannot show" in " ".join(table.attrs["caveats"])
    ratio = api.compare("cat.16x", "dog.4x", measured=sweep(serial), results=joined)
    assert ratio["relative_speed"][1] == pytest.approx(found["cat.16x"] / found["dog.4x"], rel=0.02)


def test_one_time_without_cpu_time_is_too_little(joined):
    with pytest.raises(api.InputError, match="corecast measure"):
        api.rank(sweep(0).drop(columns="cpu_seconds")[-1:], results=joined)


@pytest.mark.parametrize(("busy", "gain"), [(1, 1), (15.8, 8)])
def test_hyperfines_cpu_time_tells_how_parallel_a_program_is(joined, tmp_path, busy, gain):
    file = hyperfine(tmp_path, "dog.16x", 10, 10 * busy)
    table = api.compare("dog.2x", "dog.16x", measured=file, results=joined)
    assert table["relative_speed"][1] == pytest.approx(gain, rel=0.25)
    assert api.rank(file, results=joined).attrs["chance_of_scaling"] == pytest.approx(
        float(gain > 1), abs=0.05
    )


def test_a_program_that_mostly_waits_gets_no_ranking(joined, tmp_path):
    with pytest.raises(api.InputError, match=r"mostly waits.* 31% of its time"):
        api.rank(sweep(0, wait=310), results=joined)  # 100 s of 310 + 100 / 8
    times = {"ant.4x": 30, "cat.4x": 26, "dog.4x": 21, "hen.4x": 23}
    table = api.rank(
        [hyperfine(tmp_path, name, time, 1) for name, time in times.items()], results=joined
    )
    assert not table["supported"].any() and "mostly waits" in table.attrs["verdict"]


def test_a_wait_is_the_same_on_every_machine(joined):
    plain, (found, table) = estimates(sweep(0), joined)[0], estimates(sweep(0, wait=30), joined)
    assert list(found[plain.index]) == pytest.approx(list(plain + 30), rel=0.05)
    assert "waits for 71%" in " ".join(table.attrs["caveats"])  # 30 s of 30 + 100 / 8


def test_the_peak_of_memory_is_the_floor_and_grows_with_the_threads(joined):
    every = estimates(sweep(0), joined, filters=api.Filters(min_memory=0))[1].set_index("instance")
    flat = estimates(sweep(0, peak_memory_gb=20), joined)[0]
    assert set(flat.index) == {*every.index[every["memory_gb"] > 21], "dog.8x"} != set(every.index)
    with_threads = sweep(0, peak_memory_gb=[3, 6, 12, 24]).assign(
        peak_memory_gb=lambda t: 5.0 * t["threads"]
    )
    assert set(estimates(with_threads, joined)[0].index) <= {
        *every.index[every["memory_gb"] > 5 * every["vcpus"]],
        "dog.8x",
    }
    small = api.compare("dog.8x", "dog.2x", measured=sweep(0, peak_memory_gb=20), results=joined)
    assert "may not fit on 'dog.2x'" in " ".join(small.attrs["caveats"])


def test_runs_under_other_load_give_way_or_are_named(joined):
    quiet = sweep(0, other_load=0.0)
    loaded = quiet[-1:].assign(seconds=16.0, other_load=0.4)
    found, table = estimates(pd.concat([quiet, loaded, loaded]), joined)
    assert found["dog.8x"] == pytest.approx(12.5, rel=0.03)
    assert "Left out 2" in " ".join(table.attrs["remarks"])
    table = estimates(pd.concat([quiet[:-1], loaded]), joined)[1]
    assert "Other load took up to 40%" in " ".join(table.attrs["caveats"])


def test_a_sweep_beside_a_busy_neighbour_does_not_show_that_a_program_is_serial(joined):
    def chance(load):
        flat = sweep(0, other_load=load)[:2].assign(seconds=100.0, cpu_seconds=100.0)
        return api.rank(flat, results=joined).attrs["chance_of_scaling"]

    assert chance(0.0) < 0.1 < chance(0.5)


def test_sweeps_do_not_flatter_the_error_on_a_left_out_machine(joined):
    speeds = {"ant.8x": 1.0, "cat.8x": 1.6, "dog.8x": 1.4, "hen.8x": 2.2}
    runs = pd.concat(
        sweep(0, name=name).assign(seconds=lambda t, s=s: t["seconds"] / s)
        for name, s in speeds.items()
    )
    runs = runs.drop(columns="cpu_seconds")
    swept, whole = (
        api.rank(of, results=joined).attrs["leave_one_out_error"]
        for of in (runs, runs[runs["threads"] == 8])
    )
    assert swept == pytest.approx(whole) and whole > 0.1


def test_a_wait_shows_without_a_run_on_one_thread(joined):
    found = estimates(sweep(0, wait=30, sizes=(2, 4, 8)), joined)[0]
    assert found["dog.32x"] == pytest.approx(30 + 100 / 32, rel=0.05)


def test_a_smaller_size_needs_only_its_own_peak(joined):
    found = estimates(sweep(0, peak_memory_gb=[3, 6, 12, 24]), joined)[0]
    assert "dog.2x" in found and "eel.2x" not in found  # 8 GB and 4 GB, for a peak of 6


def test_idle_cpus_show_a_limit_that_the_smaller_sizes_do_not(joined):
    runs = sweep(0, name="ant.32x", sizes=(1, 2, 4, 32)).assign(seconds=[100, 50, 25, 100 / 6])
    table = api.compare("dog.8x", "dog.32x", measured=runs, results=joined)
    assert table["relative_speed"][1] < 1.4


def test_a_program_that_more_threads_slow_down_is_not_sent_to_the_largest_machine(joined):
    runs = sweep(0).assign(seconds=[100, 60, 70, 110], cpu_seconds=[100, 120, 280, 880])
    found, table = estimates(runs, joined)
    assert found["dog.32x"] > 60 and "1.8 times as long as with 2 threads" in " ".join(
        table.attrs["caveats"]
    )


def test_busy_cpus_that_gain_nothing_are_no_serial_share(joined):
    runs = sweep(0.5)
    said = [
        " ".join(estimates(of, joined)[1].attrs["caveats"])
        for of in (runs, runs.assign(cpu_seconds=runs["seconds"] * runs["threads"]))
    ]
    assert "serial share" in said[0] and "serial share" not in said[1]
