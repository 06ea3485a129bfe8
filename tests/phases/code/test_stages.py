"""Phases and their names, on synthetic stacks."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stack_files import LIBC, sample, script

from corecast import api
from corecast.report.flame_graphs import flame_graphs


def seconds_by_name(path, **options):
    return api.phases(path, **options).phases.set_index("name")["seconds"].to_dict()


def about(**seconds):
    return pytest.approx(seconds, abs=0.021)


def test_stages_that_recur_and_a_sleep(stacks):
    load, solve = (0.3, "main;load"), (0.5, "main;solve")
    found = api.phases(stacks(load, solve, (0.4, None), load, solve, load))
    assert found.phases["name"].tolist() == ["load", "solve", "waiting"]
    assert found.phases["seconds"].tolist() == pytest.approx([0.9, 1, 0.4], abs=0.021)
    assert found.stretches["start_s"].tolist() == pytest.approx([0, 0.3, 1.2, 1.5, 2], abs=0.011)
    assert found.sections[0].before[0].startswith("Look at phase 2 (solve) first")


def test_callers_tell_apart_stages_that_share_their_leaf(stacks):
    rows, columns = (f"main;{name};copy;memcpy@{LIBC}" for name in ("rows", "columns"))
    assert seconds_by_name(stacks((1, rows), (1, columns))) == about(rows=1, columns=1)


def test_what_a_stage_asks_of_the_c_library_does_not_split_it(stacks):
    stages = [(0.5, f"main;work;{name}@{LIBC}") for name in ("malloc", "memcpy", "write")]
    assert seconds_by_name(stacks(*stages)) == about(work=1.5)


@pytest.mark.parametrize("turn", [0.004, 0.02, 0.05])
def test_quick_turns_are_one_phase_beside_a_long_stay_of_one_of_them(stacks, turn):
    turns = [(turn, "main;read"), (turn, "main;hash")] * round(1 / turn)
    found = seconds_by_name(stacks(*turns, (1, "main;write"), (1, "main;hash")))
    assert found == pytest.approx({"read": 2, "write": 1, "hash": 1}, abs=0.06)


@pytest.mark.parametrize(("functions", "seconds"), [(1, 0.2), (3, 1), (30, 2), (500, 1), (500, 20)])
@pytest.mark.parametrize("seed", range(2))
def test_a_steady_program_has_one_phase(stacks, functions, seconds, seed):
    shares = {f"main;step{at % 7};leaf{at}": 1 / (at + 1) for at in range(functions)}
    assert len(seconds_by_name(stacks((seconds, shares), seed=seed))) == 1


def test_stages_of_many_rare_functions_are_found_by_their_callers(stacks):
    stages = [(1, {f"main;{name};f{at}": 1 for at in range(900)}) for name in ("parse", "emit")]
    assert seconds_by_name(stacks(*stages)) == about(parse=1, emit=1)


def test_a_short_start_up_is_no_phase(stacks):
    assert seconds_by_name(stacks((0.1, "main;start"), (8, "main;work"))) == about(work=8.1)


def test_stripped_programs_go_by_their_libraries_and_names(stacks):
    sort = [
        (0.5, f"sort|[unknown]@/bin/sort;{leaf}")
        for leaf in (f"memcmp@{LIBC}", "[unknown]@/bin/sort")
    ]
    packs = (1, "tar|[unknown]@/bin/tar;[unknown]@/usr/lib/libz.so.1")
    found = api.phases(stacks(*sort, (1, "gzip|[unknown]@/bin/gzip"), packs))
    assert found.phases["name"].tolist() == ["sort", "gzip", "tar: libz.so.1"]
    assert "100% of the CPU time is in code without symbols" in " ".join(found.sections[0].before)


def test_pythons_own_functions_lead_and_their_absence_is_explained(stacks):
    evaluate = "_PyEval_EvalFrameDefault@/usr/lib/libpython3.12.so.1.0"
    one, two = (f"{evaluate};py::{name}:/app/job.py@/tmp/perf-77.map;{evaluate}" for name in "ab")
    found = api.phases(stacks((1, one), (1, two)))
    assert found.phases["name"].tolist() == ["a", "b"] and "-X perf" not in str(found.summary())
    assert found.functions.query("charged_share == 1")["module"].tolist() == ["job.py"] * 2
    assert "-X perf" in api.phases(stacks((1, evaluate))).sections[0].before[-1]


def test_shares_are_of_the_phases_samples(stacks):
    cycle = [(0.002, "main;f;f;f"), (0.002, f"main;f;memcpy@{LIBC}"), (0.004, "main;f;g")] * 100
    table = api.phases(stacks(*cycle)).functions.set_index("function")
    shares = table[["share", "charged_share", "total_share"]].T.round(6).to_dict("list")
    assert shares == {
        "g": [0.5] * 3,
        "f": [0.25, 0.5, 1],
        "memcpy": [0.25, 0, 0.25],
        "main": [0, 0, 1],
    }
    assert table["module"]["memcpy"] == "libc.so.6" and table["seconds"]["g"] == pytest.approx(0.4)


def with_counters(path, *stages):
    """Each stage has its seconds, its function and its CPI."""
    rows = [stage[1:] for stage in stages for _ in range(round(stage[0] / 0.002))]
    noise = np.random.default_rng(0).lognormal(0, 0.02, len(rows))
    counts = [
        {"cycles": 6e6, "instructions": 6e6 / cpi / off}
        for (_, cpi), off in zip(rows, noise, strict=True)
    ]
    path.write_text(
        "".join(
            sample(10 + 0.002 * at, ["main", rows[at][0]], event=f"{count:.0f} {event}")
            for at, own in enumerate(counts)
            for event, count in own.items()
        )
    )
    return api.phases(path)


def test_equal_cpi_in_two_functions_and_two_cpis_in_one_are_all_phases(tmp_path):
    found = with_counters(tmp_path / "both", (1, "a", 0.5), (1, "b", 0.5), (1, "b", 2))
    phases = found.phases.set_index("name")
    assert phases["cpi"].to_dict() == pytest.approx({"a": 0.5, "b": 0.5, "b #2": 2}, rel=0.03)
    assert phases["seconds"].tolist() == pytest.approx([1, 1, 1], abs=0.03)


def test_count_merges_the_phases_that_are_most_alike(stacks):
    path = stacks((1, "main;a"), (1, {"main;a": 1, "main;b": 1}), (1, "main;c"))
    assert len(seconds_by_name(path)) == 3
    assert sorted(seconds_by_name(path, count=2).values()) == pytest.approx([1, 2], abs=0.021)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(15, 60), st.sampled_from("abcd ")), min_size=1, max_size=7))
def test_any_stages_are_found_and_add_up_to_the_wall_time(tmp_path_factory, plan):
    plan = [(30, "a"), *plan, (30, "a")]
    path = tmp_path_factory.mktemp("stages") / "stacks"
    mixes = {name: {f"main;{name}": 2, f"main;{name};shared": 1} for name in "abcd"}
    path.write_text(script(*((length / 100, mixes.get(name)) for length, name in plan)))
    found = api.phases(path)
    planted = {
        name.strip() or "waiting": sum(n for n, own in plan if own == name) / 100
        for _, name in plan
    }
    assert found.phases.set_index("name")["seconds"].to_dict() == pytest.approx(planted, abs=0.05)
    assert found.phases["seconds"].sum() == pytest.approx(sum(planted.values()))
    assert found.functions.groupby("phase")["share"].sum().to_numpy() == pytest.approx(1)


def test_a_standard_library_counts_for_its_caller_unless_that_is_main(stacks):
    steps = [(0.5, f"main;order;std::{name}") for name in ("partition", "insertion_sort")]
    found = seconds_by_name(stacks(*steps, (1, "main;std::shuffle"), (1, "main;std::unique")))
    assert found == about(**{"order": 1, "std::shuffle": 1, "std::unique": 1})


def test_missing_callers_are_remarked_on(stacks):
    assert "have no callers" in api.phases(stacks((1, "leaf"))).sections[0].before[-1]
    assert "callers" not in str(api.phases(stacks((1, "main;leaf"))).sections[0].before)


def test_a_flame_graph_draws_a_recursion_once(stacks):
    found = api.phases(stacks((1, {"main;sort;less": 1, "main;sort;sort;sort;less": 1})))
    (graph,) = flame_graphs(found.runs)
    assert graph.frames["function"] == ["app", "main", "sort", "less"]
    assert graph.frames["share"] == [1, 1, 1, 1]
