"""`corecast record` with this machine's perf, and with stand-ins for other machines'."""

import gzip
import json
import os
import re
import shutil
import signal
import subprocess
import time

import pandas as pd
import pytest
from manual import blocks, shell
from stack_files import sample
from support import BIN, ROOT, command, corecast

from corecast import api
from corecast.running import perf, recorder


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    if not (shutil.which("perf") and shutil.which("cc")):
        pytest.skip("perf or cc is not installed")
    try:
        perf.abilities()
    except api.InputError as error:
        pytest.skip(str(error))
    path = tmp_path_factory.mktemp("record") / "functions"
    command("cc", "-O2", "-o", path, ROOT / "benchmarks/staged/functions.c", "-lm", "-pthread")
    return str(path)


def names(found):
    return found.phases.query("phase > 0")["name"].tolist()


def test_counters_and_stacks_lie_on_the_clock_that_the_program_logs(program, tmp_path):
    stages = "copy_rows=3 waiting=3 copy_columns=3 scramble=3 copy_rows=2"
    found = api.record(["sh", "-c", f"{program} {stages} > {tmp_path}/log"], out=tmp_path / "out")
    assert names(found) == ["copy_rows", "copy_columns", "other > scramble"]
    (run,) = json.loads((tmp_path / "out/runs/recording.json").read_text())["runs"]
    logged = pd.read_csv(tmp_path / "log", names=["name", "start", "end"])
    by_name = (logged["end"] - logged["start"]).groupby(logged["name"]).sum().to_dict()
    by_name["other > scramble"] = by_name.pop("scramble")
    assert found.phases.set_index("name")["seconds"].to_dict() == pytest.approx(by_name, 0.1, 0.05)
    woke = found.stretches.query("phase == 2")["start_s"].iloc[0]
    assert woke == pytest.approx(logged["start"][2] - run["start"], abs=0.02)
    assert found.phases["seconds"].sum() == pytest.approx(run["end"] - run["start"])
    assert not list(tmp_path.glob("out/**/*.data"))
    assert not found.functions["module"].str.contains("python").any()  # of corecast's own runner


def test_callers_of_the_c_library_are_found_in_every_child(program, tmp_path):
    """Unrepaired, perf loses them in each child with a chance of one half."""
    found = api.record(["sh", "-c", f"{program} copy_rows=0.3 >/dev/null; " * 8], out=tmp_path)
    assert (
        found.functions.query("phase == 1").set_index("function")["charged_share"]["copy_rows"]
        > 0.88
    )


def test_the_readme_goes_from_a_command_to_a_function(program, tmp_path):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    (shown,) = (block for block in blocks(ROOT / "README.md", "console") if " record " in block)
    said = shell("\n".join(re.findall(r"^\$ (.*)", shown, re.M)), tmp_path).stdout
    for sentence in ("Look at phase 2 (compare_words) first", "time goes to compare_words"):
        assert sentence in shown and sentence in said
    assert (tmp_path / "words-recording/report.html").exists()


def test_repeats_get_the_same_input_and_a_failure_is_told(program, tmp_path):
    (tmp_path / "input").write_text("multiply=2")
    line = f"{BIN}/corecast record --runs 2 -- sh -c '{program} $(cat); exit 3' < input"
    (tmp_path / "sh-recording").mkdir()
    done = command("sh", "-c", line, cwd=tmp_path, check=False)
    assert done.returncode == 3 and done.stdout.count("multiply,") == 2
    assert "exit code 3 in 2 of 2 runs" in done.stdout and "sh-recording-2" in done.stdout
    api.record([program, "multiply=2"], out=tmp_path / "sound")
    with pytest.raises(api.InputError, match="different exit codes"):
        api.phases(tmp_path / "sound", tmp_path / "sh-recording-2", fail_above="5%")


def test_a_recording_stays_whole_if_its_report_cannot_be_replaced(program, tmp_path):
    api.record([program, "multiply=2"], out=tmp_path)
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(api.InputError, match=r"did not write report\.html"):
        api.record([program, "copy_rows=2"], out=tmp_path)
    assert names(api.phases(tmp_path)) == ["multiply"]


def test_a_damaged_or_different_repeat_is_named(program, tmp_path):
    for run in (4, 5):
        api.record([program, f"multiply={run}"], out=tmp_path / str(run))
    assert "different commands count as repeats" in str(api.phases(tmp_path).summary()["remarks"])
    stacks = tmp_path / "5/runs/1-stacks.txt.gz"
    stacks.write_bytes(gzip.compress(gzip.decompress(stacks.read_bytes())[:20_000]))
    with pytest.raises(api.InputError, match=r"1-stacks\.txt\.gz: ends before its run did"):
        api.phases(tmp_path)
    (tmp_path / "5/runs/recording.json").unlink()
    with pytest.raises(api.InputError, match=r"recording\.json: is missing"):
        api.phases(tmp_path)
    shutil.rmtree(tmp_path / "5/runs")
    with pytest.raises(api.InputError, match="5: is no recording"):
        api.phases(tmp_path)


def test_a_wait_of_the_runners_child_before_it_is_the_command_has_no_function(program, tmp_path):
    api.record([program, "waiting=2", "multiply=2"], out=tmp_path)
    (run,) = json.loads((tmp_path / "runs/recording.json").read_text())["runs"]
    stacks = tmp_path / "runs/1-stacks.txt.gz"
    parts = gzip.decompress(stacks.read_bytes()).decode().split("\n\n")
    wait = sample(run["start"] + 1e-5, ["child_exec"], "python 7/7", "1 context-switches")
    others = (re.sub(r".* context-switches: (\n\t.*)*", "", part) for part in parts)
    stacks.write_bytes(gzip.compress((wait + "\n\n".join(others)).encode()))
    assert "child_exec" not in set(api.phases(tmp_path).functions["function"])


@pytest.fixture
def running(program):
    process = subprocess.Popen(
        ["sh", "-c", f"{program} multiply=999; true"], start_new_session=True
    )
    yield process
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def test_a_process_is_recorded_with_its_children_and_goes_on(running, tmp_path):
    found = api.record(pid=running.pid, seconds=0.5, out=tmp_path)
    assert names(found) == ["multiply"] and running.poll() is None


def test_a_process_is_recorded_until_it_ends(program, tmp_path):
    """It begins its work once perf counts. Until then it starts many short processes."""
    begun = f"[ -s {tmp_path}/out/runs/.[!.]*/1-counters.csv ]"
    script = f"for try in $(seq 500); do {begun} && break; sleep 0.05; done; sleep 0.3"
    with subprocess.Popen(["sh", "-c", f"{script}; {program} multiply=3"]) as process:
        assert "multiply" in names(api.record(pid=process.pid, out=tmp_path / "out"))[-1]


def test_a_long_recording_is_thinned_and_keeps_its_time(running, tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "_STEP_BYTES", 1 << 20)
    monkeypatch.setattr(recorder, "_CLOCKS", ((173, 139, 113), (37, 31)))
    found = api.record(pid=running.pid, seconds=2, out=tmp_path)
    samples, (phase,) = (
        found.runs[0].selection.profile.samples,
        found.phases.query("phase == 1").itertuples(),
    )
    assert set(samples["weight"]) == {1, 7}
    assert samples["seconds"].sum() == pytest.approx(phase.seconds * phase.busy_cpus, rel=0.2)


def test_ctrl_c_ends_the_command_and_keeps_the_recording(program, tmp_path):
    script = f"{program} multiply=3; touch begun; {program} multiply=999"
    with subprocess.Popen(
        [BIN / "corecast", "record", "--", "sh", "-c", script],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while not (tmp_path / "begun").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[0]
    assert "time goes to multiply" in said and "was stopped" in said and process.returncode == 130


def test_perfs_own_file_reads_as_its_text_does(program, tmp_path):
    stages = "multiply=3", "waiting=3", "scramble=3"
    command(
        "perf",
        "record",
        "-gN",
        "-o",
        "perf.data",
        "-e",
        "cpu-clock,page-faults",
        program,
        *stages,
        cwd=tmp_path,
    )
    (tmp_path / "text").write_text(
        command("perf", "script", "-i", "perf.data", cwd=tmp_path).stdout
    )
    binary, text = (api.phases(tmp_path / name) for name in ("perf.data", "text"))
    assert names(binary) == names(text) == ["multiply", "scramble"]
    assert binary.phases["seconds"].tolist() == pytest.approx(
        text.phases["seconds"].tolist(), abs=0.05
    )
    (tmp_path / "cut").write_bytes((tmp_path / "perf.data").read_bytes()[:60])
    with pytest.raises(api.InputError, match="cut: perf cannot read it"):
        api.phases(tmp_path / "cut")


def stand_in(folder, body):
    """A perf that runs these lines of shell first, with the real one as $PERF."""
    (folder / "perf").write_text(
        f'#!/bin/sh\nPERF={shutil.which("perf")}\n{body}\nexec $PERF "$@"\n'
    )
    (folder / "perf").chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def test_the_first_top_down_events_that_count_are_taken(program, tmp_path, monkeypatch):
    amd = "*cycles,instructions*|*branch-misses*|*PipelineL1*|*de_src_op_disp*"
    path = stand_in(tmp_path, f'case "$*" in {amd}) exit 0;; *Topdown*|*cache-*) exit 1;; esac')
    monkeypatch.setenv("PATH", path)
    assert (
        " ".join(perf.abilities().counters[2:])
        == "-e {cycles,instructions} -e branch-misses -M PipelineL1"
    )


def test_without_the_kernel_its_time_is_not_put_on_the_program(program, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", stand_in(tmp_path, 'case "$*" in *cpu-clock:k*) exit 1;; esac'))
    reading = "dd if=/dev/urandom of=/dev/null bs=1M count=200 status=none"
    found = api.record(["sh", "-c", f"{program} multiply=3; {reading}"], out=tmp_path / "out")
    assert names(found) == ["functions: multiply", "dd"]
    assert found.functions.query("phase == 2 and module == '[kernel]'")["share"].sum() > 0.8


@pytest.mark.parametrize(
    ("body", "step"),
    [
        ("echo 'WARNING: perf not found for kernel'; exit 2", "not installed. Install"),
        ('[ "$1" = stat ] && exit 255', "perf_event_paranoid=1|--cap-add PERFMON"),
    ],
)
def test_a_missing_or_forbidden_perf_gets_one_step(program, tmp_path, body, step):
    path = stand_in(tmp_path, body)
    done = corecast("record", "--", "touch", "ran", cwd=tmp_path, env={"PATH": path}, check=False)
    assert re.fullmatch(rf"corecast: error: .*({step}).*\n", done.stderr)
    assert [file.name for file in tmp_path.iterdir()] == ["perf"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "either a command or --pid"),
        ({"pid": 2**22 + 1}, "No program runs as"),
        ({"pid": 1, "runs": 2}, "--runs repeats a command"),
        ({"command": ["no such program"]}, "cannot be started"),
        ({"command": ["true"]}, "too little to sample. Give it more"),
        ({"command": ["sh", "-c", "exit 7"]}, "It failed, with exit code 7"),
    ],
)
def test_what_cannot_be_recorded_is_refused(program, tmp_path, given, cause):
    with pytest.raises(api.InputError, match=cause):
        api.record(**given, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_frame_pointers_are_chosen_where_a_runtime_keeps_them(tmp_path):
    for name, flags in (("python3.12", "-O3 -fno-omit-frame-pointer"), ("python3", "-O3")):
        (tmp_path / name).write_text(f"#!/bin/sh\necho {flags}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "go").write_bytes(b"\x7fELF .gopclntab")
    (tmp_path / "go").chmod(0o755)
    commands = {
        f"{tmp_path}/go": "fp",
        "sh -c true": "dwarf",
        "java -XX:+PreserveFramePointer Job": "fp",
        f"{tmp_path}/python3.12 -X perf job.py": "fp",
        f"{tmp_path}/python3.12 job.py": "dwarf",
        f"{tmp_path}/python3 -X perf job.py": "dwarf",
    }
    assert {line: recorder.call_graph_for(line.split()) for line in commands} == commands
