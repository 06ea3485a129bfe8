"""Comparisons by function, on synthetic stacks."""

import re

import pytest
from stack_files import LIBC, sample, script
from support import BIN, command

from corecast import api


def finding(before, after):
    return api.phases(before, after).sections[0].before


@pytest.mark.parametrize("runs", [1, 3])
def test_the_function_that_got_slower_is_named_first_and_its_phase_stays_one(stacks, runs):
    def version(name, parse):
        load = (0.8 + parse, {"main;load;read": 0.8, "main;load;parse": parse})
        return stacks(load, (2, "main;solve"), name=name, runs=runs)

    found = api.phases(version("old", 0.2), version("new", 1.2))
    assert (
        found.sections[0]
        .before[1]
        .startswith("The function whose time grew most is parse, called from load")
    )
    assert sorted(found.comparison["name"]) == ["load", "solve"]
    changed = found.function_changes.query("significant")
    assert changed[["phase", "function"]].to_numpy().tolist() == [[1, "parse"]]
    assert changed[["before", "after"]].iloc[0].tolist() == pytest.approx([0.2, 1.2], abs=0.07)


@pytest.mark.parametrize("callee", ["hash", f"memcpy@{LIBC}", "deflate@/usr/lib/libz.so.1"])
def test_a_caller_that_asks_more_of_a_shared_function_is_named(stacks, callee):
    def version(name, seconds):
        return stacks((1, f"main;index;{callee}"), (seconds, f"main;verify;{callee}"), name=name)

    assert "grew most is verify:" in finding(version("old", 1), version("new", 2.5))[1]


def test_a_shared_function_that_got_slower_for_all_is_named_itself(stacks):
    def version(name, seconds):
        return stacks((seconds, "main;index;hash"), (seconds, "main;verify;hash"), name=name)

    said = finding(version("old", 1), version("new", 2))[1]
    assert "grew most is hash: its CPU time went from 2.00 to 4.00 s." in said
    assert "fell most is hash" in finding(version("old", 2), version("new", 1))[1]


def test_a_small_function_that_tripled_leads_a_large_one_that_drifted(stacks):
    before = stacks((6, "main;large"), (0.3, "main;small"), name="old")
    after = stacks((6.8, "main;large"), (0.9, "main;small"), name="new")
    assert "grew most is small" in finding(before, after)[1]


def test_a_new_stage_and_a_shorter_one_do_not_cancel(stacks):
    before = stacks((1, "main;a"), (2, "main;b"), name="old")
    after = stacks((1, "main;a"), (1, "main;b"), (1, "main;check"), name="new")
    changes = api.phases(before, after).comparison.set_index("name")["change"].to_dict()
    assert changes == pytest.approx({"a": 0, "b": -1, "check": 1}, abs=0.021)


@pytest.mark.parametrize("seed", range(3))
def test_two_runs_of_a_renamed_program_differ_in_nothing(stacks, seed):
    def version(name, seed):
        stages = [(1, {f"main@/{name};{s}{at}@/{name}": 1 for at in range(8)}) for s in "ab"]
        return stacks(*stages, name=name, seed=seed, thread=f"{name} 7")

    found = api.phases(version("before.bin", seed), version("after.bin", seed + 10))
    assert "no change beyond the noise" in found.sections[0].before[0]
    assert len(found.comparison) == 2 and not found.function_changes["significant"].any()


def test_a_rename_does_not_hide_the_function_that_got_slower(stacks):
    before = stacks((2, "main;render"), (0.5, "main;check"), name="old")
    after = stacks((2.1, "main;render_page"), (1.3, "main;check"), name="new")
    assert "grew most is check" in finding(before, after)[1]
    assert "Look at phase 2 (check) first" in " ".join(finding(before, after))


def test_a_renamed_stage_is_not_the_one_to_look_at(stacks):
    before = stacks((2, "main;render"), (1, "main;check"), name="old", runs=3)
    after = stacks((2, "main;draw"), (1.02, "main;check"), name="new", runs=3)
    said = " ".join(finding(before, after))
    assert "time of phase 1 (render) has moved to phase 3 (draw)" in said
    assert "Look at" not in said and "whose time" not in said


@pytest.mark.parametrize(("seconds", "code"), [(1, 0), (3, 1)])
def test_a_gate_keeps_its_verdict_when_nobody_reads_it(stacks, tmp_path, seconds, code):
    stacks((1, "main;a"), name="old"), stacks((seconds, "main;a"), name="new")
    for unbuffered in ("", "1"):
        line = f"PYTHONUNBUFFERED={unbuffered} {BIN}/corecast phases old new --fail-above 5% | true"
        done = command("bash", "-o", "pipefail", "-c", line, cwd=tmp_path, check=False)
        assert (done.returncode, done.stderr) == (code, "")


def test_fewer_phases_than_were_asked_for_are_remarked_on(stacks):
    found = api.phases(stacks((1, "main;a"), (1, "main;b")), count=5)
    assert "Only 2 of the 5 phases" in " ".join(found.summary()["remarks"])


def with_naps(path, naps, seen):
    """Work, a sleep and work again. perf has `seen` the stack of some of the sleeps."""
    path.mkdir()
    for run, (nap, is_seen) in enumerate(zip(naps, seen, strict=True)):
        text = script((0.5, "main;work"), (nap, None), (0.5, "main;work"), seed=run)
        wait = sample(5000.5001, ["main", "nap", "schedule@[kernel.kallsyms]"], event="1 cs")
        samples = (text + wait * is_seen).strip().split("\n\n")
        samples.sort(key=lambda lines: lines.split()[2])
        (path / str(run)).write_text("\n\n".join(samples) + "\n\n")
    return path


def test_an_added_sleep_is_put_on_its_function_though_perf_missed_one(tmp_path):
    before = with_naps(tmp_path / "old", [0] * 3, [False] * 3)
    after = with_naps(tmp_path / "new", [0.4] * 3, [True, False, True])
    assert "grew most is nap: its waiting time went from 0 to 0.400 s." in finding(before, after)[1]
    said = " ".join(api.phases(after).sections[0].before)
    assert "It waits in nap (at least 67%). The recording shows no function for 33%" in said


def test_a_change_that_no_function_explains_names_none(tmp_path):
    before = with_naps(tmp_path / "old", [0] * 3, [False] * 3)
    after = with_naps(tmp_path / "new", [0.4] * 3, [False] * 3)
    assert "function" not in " ".join(finding(before, after))


def test_a_sleep_that_perf_saw_on_one_side_only_is_no_change(tmp_path):
    before = with_naps(tmp_path / "old", [0.4], [False])
    found = api.phases(before, with_naps(tmp_path / "new", [0.4], [True]))
    assert "nap" not in str(found.sections[0].before)
    assert not found.function_changes["significant"].any()
    nap = found.function_changes.set_index("function").loc["nap"]
    assert nap[["before", "change", "low", "high"]].isna().all()
    assert nap["after"] == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize("way", ["grew", "fell"])
def test_a_sleep_that_perf_missed_does_not_count_as_none(tmp_path, way):
    sides = [
        with_naps(tmp_path / "short", [0.4], [False]),
        with_naps(tmp_path / "long", [2], [True]),
    ]
    found = api.phases(*(sides if way == "grew" else sides[::-1]))
    said = " ".join(found.sections[0].before)
    least = re.search(rf"{way} most is nap.*: its waiting time {way} by at least (\S+) s", said)
    assert 0.8 < float(least[1]) <= 2 - 0.4
    nap = found.function_changes.set_index("function").loc["nap"]
    assert nap["significant"]
    assert nap[["before" if way == "grew" else "after", "change"]].isna().all()


def test_a_change_that_one_pair_cannot_prove_is_named_with_that_doubt(stacks):
    def version(name, seconds):
        return stacks((1, "main;a"), (seconds, "main;b"), name=name)

    said = finding(version("old", 1), version("new", 1.3))
    assert "no change beyond the noise" in said[0]
    assert said[2].endswith("b: its CPU time went from 1.00 to 1.30 s, though that could be noise.")
    assert "function" not in " ".join(finding(version("old", 1), version("new", 1.1)))


def test_another_stripped_program_is_not_taken_for_a_renamed_one(stacks):
    before, after = (
        stacks((1, f"{tool}|[unknown]@/bin/{tool}"), name=tool) for tool in ("gzip", "zstd")
    )
    assert api.phases(before, after).phases["name"].tolist() == ["gzip", "zstd"]


def test_of_two_sure_changes_the_larger_is_named(stacks):
    before = stacks((1, "main;small"), (20, "main;large"), name="old", runs=3)
    after = stacks((3, "main;small"), (22.05, "main;large"), name="new", runs=3)
    assert "grew most is large" in finding(before, after)[1]
