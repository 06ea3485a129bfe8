"""The readers against what this machine's perf really prints, with software events."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from corecast.readers.registry import read_file

EVENTS = ["-I", "20", "-e", "page-faults,task-clock"]
PAGES = 3000
PROGRAM = [
    sys.executable,
    "-Sc",
    "import mmap, sys, time\n"
    f"memory = mmap.mmap(-1, {PAGES} * mmap.PAGESIZE)\n"
    "memory.madvise(mmap.MADV_NOHUGEPAGE)\n"
    f"for page in range({PAGES}):\n"
    "    memory[page * mmap.PAGESIZE] = 1\n"
    "    if page % 1000 == 0: print('page', page, file=sys.stderr); time.sleep(0.05)",
]


def perf(*arguments, cwd):
    if not shutil.which("perf"):
        pytest.skip("perf is not installed")
    plain = {**os.environ, "LC_ALL": "C"}
    done = subprocess.run(
        ["perf", *arguments], cwd=cwd, env=plain, capture_output=True, errors="replace"
    )
    if done.returncode:
        pytest.skip(f"this perf cannot or may not run {arguments[:6]}: {done.stderr.strip()[:80]}")
    return done


def page_faults(path):
    table = read_file(path, "traces").table
    assert len(table) >= 3
    assert table["time_s"].is_monotonic_increasing
    return table.filter(like="page-faults").sum().item()


def total_in(summary):
    """perf's own total: the last count that it prints for the event."""
    counts = re.findall(r'(\d+)(?:\.0+", "unit" : "", "event" : "|[ ,;\t]+)page-faults', summary)
    return int(counts[-1])


@pytest.mark.parametrize("style", [[], ["-x,"], ["-x;"], ["-x\t"], ["-x", " "], ["-j"]], ids=str)
def test_intervals_add_up_to_perfs_own_total(tmp_path, style):
    perf("stat", *style, *EVENTS, "--summary", "-o", "trace", *PROGRAM, cwd=tmp_path)
    total = total_in((tmp_path / "trace").read_text())
    assert page_faults(tmp_path / "trace") == total > PAGES


def test_standard_error_with_the_programs_own_output(tmp_path):
    output = perf("stat", "-x,", *EVENTS, *PROGRAM, cwd=tmp_path).stderr
    (tmp_path / "trace").write_text(output)
    assert PAGES < page_faults(tmp_path / "trace") < 2 * PAGES
    assert read_file(tmp_path / "trace", "traces").rejected[0].rows >= 1


def test_perf_script_ends_at_its_last_running_total(tmp_path):
    perf("stat", "record", "-o", "perf.data", *EVENTS, *PROGRAM, cwd=tmp_path)
    output = perf("script", "-i", "perf.data", cwd=tmp_path).stdout
    (tmp_path / "trace").write_text(output)
    last = [line for line in output.splitlines() if "page-faults" in line][-1]
    assert page_faults(tmp_path / "trace") == pytest.approx(int(last.split()[2]))


@pytest.mark.parametrize("style", [[], ["-x,"], ["-j"]], ids=str)
@pytest.mark.parametrize("unit", ["-A", "--per-core", "--per-socket"])
def test_cpus_add_up_to_the_whole_machines_time(tmp_path, style, unit):
    arguments = ["-a", unit, *style, "-I", "50", "-e", "cpu-clock", "-o", "trace"]
    perf("stat", *arguments, "sleep", "0.2", cwd=tmp_path)
    lines = [line for line in (tmp_path / "trace").read_text().splitlines() if "cpu-clock" in line]
    printed = [re.search(r'(\d+\.\d+)(?:", "unit" : "|[ ,])msec', line)[1] for line in lines]
    expected = sum(map(float, printed))
    table = read_file(tmp_path / "trace", "traces").table
    assert table["cpu-clock"].sum() == pytest.approx(expected)
