"""The text of `perf script`, written by hand."""

import gzip
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stack_files import sample, script

from corecast.errors import InputError
from corecast.readers.traces.stacks import script as parser
from corecast.readers.traces.stacks.symbols import function_of, program_of


def stacks_in(reading):
    stacks = reading.profile.stacks
    names = stacks.functions["function"].to_numpy()[stacks.frames]
    every = [list(own) for own in np.split(names, stacks.starts[1:-1])]
    return [every[row] for row in reading.profile.samples["stack"]]


@pytest.mark.parametrize(
    ("frame", "function", "module"),
    [
        ("main+0x1f (/bin/app)", "main", "app"),
        (
            "std::function<void (int)>::operator() const+0x8 (/a b/c (1).so)",
            "std::function<void (int)>::operator() const",
            "c (1).so",
        ),
        ("work.constprop.0.isra.1+0x2 (/bin/app (deleted))", "work", "app"),
        ("memcpy@@GLIBC_2.14+0x2 (/lib/libc.so.6)", "memcpy", "libc.so.6"),
        ("[unknown] ([unknown])", "[unknown]", "[unknown]"),
        ("[unknown] (/usr/bin/sort)", "[unknown]", "sort"),
        ("schedule+0x5c ([kernel.kallsyms])", "schedule", "[kernel]"),
        ("ext4_write+0x1 (/lib/modules/6.1/ext4.ko.xz)", "ext4_write", "[kernel]"),
        ("py::A.b.<locals>.c:/srv/job.py+0x5 (/tmp/perf-9.map)", "A.b.<locals>.c", "job.py"),
        ("long Job.sum(int, long[])+0x9c (/tmp/perf-9.map)", "long Job.sum(int, long[])", "[jit]"),
        ("void J$$Lambda$1/0x00007f.run() (/tmp/perf-9.map)", "void J$$Lambda.run()", "[jit]"),
        ("JS:*crunch /srv/n.js:3:16+0x4 (/tmp/perf-9.map)", "crunch", "n.js"),
        ("JS:^ /srv/n.js:4:71 (/tmp/perf-9.map)", "(anonymous, line 4)", "n.js"),
        ("parse(char const*)", "parse(char const*)", "[unknown]"),
    ],
)
def test_a_frame_gives_its_function_and_module(frame, function, module):
    assert function_of(frame)[:2] == (function, module)


def test_numbered_workers_are_one_program_and_versions_stay():
    names = ["pool-1-thread-12", "GC Thread#0", "python3.12", "sha256sum", "7z"]
    assert [program_of(n)[0] for n in names] == ["pool-thread", "GC Thread", *names[2:]]


@pytest.mark.parametrize(
    "line",
    [
        "     Web Content  77 [002] {:.6f}:     250000 cycles:u:   4005d0 draw all+0x3 (/bin/app)",
        "Web Content 70/77 {:.9f}: 1000000 cpu-clock:pppH:  4005d0 draw all (/bin/app)",
        "Web Content 77 {:.6f}: cpu_core/cycles/P:  ffff0 draw all (/bin/app)",
        "Web Content 77 {:.6f}:  4005d0 draw all (/bin/app)",
        "Web Content {:.6f}: 1000000 task-clock:  4005d0 draw all",
    ],
)
def test_a_text_without_call_graphs_in_any_choice_of_fields(read, line):
    reading = read("".join(line.format(90 + at / 1000) + "\n" for at in range(300)))
    assert stacks_in(reading) == [["Web Content", "draw all"]] * 300
    assert reading.timing["cpu_s"].to_numpy() == pytest.approx([0.01] * 30)
    assert bool(reading.profile.doubt) == (":u:" in line)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\t", "    "),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: gzip.compress(text.encode()),
        lambda text: "# ========\n# cmdline : perf record -g\n#\n" + text.rstrip(),
    ],
)
def test_a_text_as_people_save_it(read, saved):
    text = script((0.05, "main;größe"), (0.05, "main;b;c"))
    reading = read(saved(text))
    assert stacks_in(reading) == [["app", "main", "größe"]] * 25 + [["app", "main", "b", "c"]] * 25
    assert not reading.rejected


NAMES = st.text("ab<>:, *&é", min_size=1, max_size=12).map(lambda text: f"f{text}x")
NAMES |= st.just("(anonymous ns)::f")


@given(
    st.lists(st.lists(NAMES, min_size=1, max_size=4), min_size=1, max_size=20),
    NAMES,
    st.integers(200, 2000),
)
def test_any_names_come_back_wherever_the_pieces_end(tmp_path_factory, stacks, thread, piece):
    from corecast.readers.registry import read_file

    path = tmp_path_factory.mktemp("stacks") / "text"
    path.write_text("".join(sample(7 + at / 500, s, f"{thread} 5") for at, s in enumerate(stacks)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parser, "_PIECE", piece)
        assert stacks_in(read_file(path, "traces")) == [[thread, *frames] for frames in stacks]


def test_threads_add_up_idle_cpus_do_not_and_other_events_are_counts(read):
    text = "".join(
        sample(9 + at / 500, ["work"], thread)
        + sample(9 + at / 500, ["work"], thread, "3 page-faults") * (thread == "a 1")
        for at in range(50)
        for thread in ("a 1", "a 2", "swapper 0")
    )
    reading = read(text)
    assert reading.timing["cpu_s"].sum() == pytest.approx(0.2)
    assert reading.table["page-faults"].sum() == pytest.approx(150)
    assert reading.remarks == ["50 samples of idle CPUs are left out."]


def test_lost_samples_are_not_taken_for_waiting(read):
    text = script((0.2, "a"), (0.3, None), (0.2, "a"))
    reading = read(text + "app  100  5000.500000: PERF_RECORD_LOST lost 150\n")
    assert reading.timing["cpu_s"].isna().sum() == pytest.approx(
        31, abs=1
    )  # with the two at its edges
    assert "lost samples" in reading.remarks[0]


def test_an_inlined_function_is_of_its_callers_module(read):
    reading = read(sample(5, ["main", "qsort@/lib/libc.so.6", "merge@inlined"]))
    stacks = reading.profile.stacks
    assert stacks.functions.iloc[stacks.leaves[0]].tolist() == ["merge", "libc.so.6", "base"]


def test_other_lines_and_a_cut_end_are_counted(read):
    reading = read(sample(5, ["a"]) + "Warning: odd\n" + sample(5.002, ["a", "b"])[:-9])
    assert {(r.reason, r.rows, r.place) for r in reading.rejected} == {
        ("neither a sample nor a frame", 1, "first at line 4"),
        ("the last line is cut off", 1, "first at line 7"),
    }


def unnamed(*steps):
    return "".join(f"app 7 {time:.6f}:  4005d0 work (/bin/app)\n" for time in accumulate(steps))


def test_a_sleep_between_unnamed_samples_is_waiting(read):
    reading = read(unnamed(*[0.002] * 100, 1, *[0.002] * 100))
    assert reading.timing["cpu_s"].sum() == pytest.approx(0.402)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (sample(5, ["a"], event="1 page-faults") * 3, "only page-faults, which does not measure"),
        ("app\n\t 4005d0 main (/bin/app)\n\n" * 3, "without their times"),
        ("app;main;work 12\napp;main;rest 3\n", "without their times"),
        ("".join(sample(0.002 + at % 2 / 1e4, ["a"]) for at in range(9)), "--deltatime"),
        (script((2, "a")) * 2, "a time that starts again"),
        (unnamed(*[0.002] * 200, *[0.00002] * 4000), "names no events"),
        (unnamed(*[0.002] * 200, *[0.00002] * 100), "names no events"),
        (sample(5, ["a"], "swapper 0"), "no sample of a running program"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_give_phases_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
