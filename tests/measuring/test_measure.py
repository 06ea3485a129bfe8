"""Real programs through the installed command, here and over ssh.

Other tests run meanwhile, so a wall time is held only to the least that it can be.
"""

import ast
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from support import BIN, command, corecast

from corecast import api
from corecast.cpu.measuring.machine import Cpu, Machine
from corecast.cpu.measuring.sweep import Job, Sweep
from corecast.running import runner
from corecast.running.link import Run

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
PYTHON = [sys.executable, "-I", "-S", "-c"]
WORK = """
import os, sys, time
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
serial, parallel, workers = map(float, sys.argv[1:])
assert len(os.sched_getaffinity(0)) == workers
burn(serial)
for _ in range(int(workers)):
    if not os.fork():
        burn(parallel / workers)
        os._exit(0)
for _ in range(int(workers)): os.wait()
"""
SAVE_ARGUMENTS = "import json,sys; json.dump(sys.argv[2:], open(sys.argv[1], 'w'))"
ODD = ["two words", "", "it's", '"q"', "$HOME;`id`", "*", "a\nb", "größe", "--runs", "\\", "{x}"]


def measure(folder, *args, runs=1, **options):
    done = corecast("measure", "--runs", runs, *args, cwd=folder, **options)
    table = pd.read_csv(folder / "runs.csv") if (folder / "runs.csv").exists() else None
    return table, " ".join((done.stdout + done.stderr).split()), done.returncode


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(("serial", "parallel"), [(0.3, 0), (0, 0.3), (0.15, 0.15)])
def test_serial_parallel_and_half_serial_programs(tmp_path, serial, parallel):
    args = "--cores", "1,2", "--", *PYTHON, WORK, serial, parallel, "{cores}"
    table, *_ = measure(tmp_path, *args, runs=2)
    assert list(table["threads"]) == [2, 1, 2, 1] and not table["exit_code"].any()
    assert table["cpu_seconds"].between(0.3, 0.4).all()
    assert (table["seconds"] >= serial + parallel / table["threads"]).all()
    assert table["cpu"].nunique() == table["workload"].nunique() == 1


def test_a_sleeping_program_takes_its_time_and_no_cpu(tmp_path):
    table, *_ = measure(tmp_path, "--cores", "1", "sleep", "0.2", runs=3)
    assert 0.2 <= table["seconds"].min() < 0.25 and table["cpu_seconds"].max() < 0.02


def test_the_peak_of_memory_is_the_whole_trees_with_shared_pages_once(tmp_path):
    program = (
        "import os, time\nshared = b'x' * (100 << 20)\nis_child = not os.fork()\n"
        "own = b'y' * (150 << 20)\ntime.sleep(1)\nis_child or os.wait()"
    )
    table, *_ = measure(tmp_path, "--cores", "2", "--", *PYTHON, program)
    assert table["peak_memory_gb"][0] * 1024 == pytest.approx(100 + 2 * 150, abs=25)
    brief = api.measure([*PYTHON, "b'x' * (200 << 20)"], runs=1, cores=1, out=tmp_path / "b.csv")
    assert brief["peak_memory_gb"][0] * 1024 == pytest.approx(200, abs=25)


def test_a_failing_run_shows_its_output_and_the_earlier_ones_stay(tmp_path):
    script = "echo x >> count; [ $(wc -l < count) -lt 3 ] || { echo OUT; echo ERR >&2; exit 7; }"
    table, said, code = measure(tmp_path, "--", "sh", "-c", script, runs=5, check=False)
    assert code == 1 and len(table) == 2 and "exit code 7" in said and "OUT ERR" in said
    assert "Traceback" not in said


def test_a_command_that_keeps_its_results_is_not_timed_doing_nothing(tmp_path):
    script = f"[ -e built ] || {{ {sys.executable} -c 'sum(range(3 * 10**7))'; touch built; }}"
    table, said, code = measure(tmp_path, "--", "sh", "-c", script, check=False)
    assert code == 1 and len(table) == 1 and "--prepare" in said
    table, *_ = measure(
        tmp_path, "--cores", "1,2", "--prepare", "rm -f built; sleep 1", "sh", "-c", script
    )
    assert len(table) == 3 and table["cpu_seconds"].min() > 0.1


def test_other_load_is_noticed(tmp_path):
    others = [subprocess.Popen([*PYTHON, "while True: pass"]) for _ in range(2)]
    try:
        for other, cpu in zip(others, sorted(os.sched_getaffinity(0)), strict=False):
            os.sched_setaffinity(other.pid, [cpu])
        table, said, _ = measure(tmp_path, "--cores", "1", "--", *PYTHON, WORK, 0.3, 0, 1)
    finally:
        for other in others:
            other.kill()
    assert table["other_load"][0] > 0.3 and "Other load" in said


def test_the_command_has_the_users_environment_and_no_more(tmp_path):
    given = {"PATH": os.environ["PATH"], "LANG": "C", "XDG_STATE_HOME": str(tmp_path)}
    asked = [
        BIN / "corecast",
        "measure",
        "--runs",
        "1",
        "--cores",
        "1",
        "cp",
        "/proc/self/environ",
        "seen",
    ]
    subprocess.run(asked, cwd=tmp_path, env=given, check=True, capture_output=True)
    assert set((tmp_path / "seen").read_text().split("\0")) == {"", *map("=".join, given.items())}


def test_a_table_of_the_users_own_is_left_alone(tmp_path):
    (own := tmp_path / "runs.csv").write_text("cpu,seconds\nEPYC 7763,12\n")
    _, said, code = measure(tmp_path, "touch", "ran", check=False)
    assert code == 1 and "--out" in said and not (tmp_path / "ran").exists()
    assert own.read_text() == "cpu,seconds\nEPYC 7763,12\n"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"command": "make -j"}, "a list"),
        ({"command": ["no-such-program"]}, "cannot be started"),
        ({"cores": 100_000}, "Ask for fewer"),
        ({"runs": 0}, "1 or more"),
    ],
)
def test_what_cannot_be_measured(tmp_path, given, message):
    with pytest.raises(api.InputError, match=message):
        api.measure(**{"command": ["true"], "out": tmp_path / "runs.csv"} | given)
    assert not list(tmp_path.iterdir())


def test_the_runner_suits_an_old_python():
    tree = ast.parse(Path(runner.__file__).read_text(), feature_version=(3, 6))
    imported = {node.module for node in tree.body if isinstance(node, ast.ImportFrom)}
    imported |= {
        name.name for node in tree.body if isinstance(node, ast.Import) for name in node.names
    }
    assert imported <= sys.stdlib_module_names


class Scripted:
    """A link whose runs take these seconds on one core, in turn, on a clock of its own."""

    def __init__(self, seconds, monkeypatch):
        self.seconds, self.count, self.now = seconds, 0, 0.0
        monkeypatch.setattr("corecast.cpu.measuring.sweep.monotonic", lambda: self.now)

    def run(self, argv, cpus, keep_stdout):
        work, self.count = self.seconds[self.count % len(self.seconds)], self.count + 1
        self.now += work / len(cpus)
        return Run(self.now, work / len(cpus), work, 0, 0, "", 0, 0, {})


@pytest.mark.parametrize(
    ("seconds", "limit", "expected"),
    [
        ([8], 120, [3, 3, 3]),
        ([0.1], 120, [10, 10, 10]),
        ([8, 10], 120, [10, 8, 8]),  # noisy: eight rounds of 15 s or so, then what still fits
        ([400], 120, [1, 1, 0]),
    ],
)
def test_repeats_end_with_the_noise_or_with_the_time(monkeypatch, seconds, limit, expected):
    machine = Machine("", None, None, None, [Cpu(n, str(n), "", False) for n in range(4)], 4, 4, 8)
    link = Scripted(seconds, monkeypatch)
    sweep = Sweep(link, machine, Job(["work"], None, (), None, limit))
    list(sweep.timed(lambda *_: None))
    assert [len(runs) for runs in sweep.runs.values()] == pytest.approx(
        expected, abs=len(seconds) * 2 - 2
    )
    assert link.now <= limit or expected[-1] == 0


@pytest.fixture(scope="module")
def ssh(tmp_path_factory):
    """An environment in which `one` and `two` are an sshd on loopback, and `closed` is none."""
    sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin") or pytest.skip("no sshd")
    folder = tmp_path_factory.mktemp("ssh")
    for key in ("host", "user"):
        command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
    with socket.socket() as probe, socket.socket() as closed:
        probe.bind(("127.0.0.1", 0))
        closed.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
            f"AuthorizedKeysFile {folder}/user.pub\n"
            'ForceCommand echo Welcome; eval "$SSH_ORIGINAL_COMMAND"\n'
        )
        (folder / "config").write_text(
            f"Host closed\n Port {closed.getsockname()[1]}\n"
            f"Host *\n HostName 127.0.0.1\n Port {port}\n IdentityFile {folder}/user\n"
            " StrictHostKeyChecking no\n UserKnownHostsFile /dev/null\n BatchMode yes\n"
        )
        (folder / "ssh").write_text(
            f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/config "$@"\n'
        )
        (folder / "ssh").chmod(0o755)
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        with subprocess.Popen([sshd, "-D", "-f", folder / "sshd_config"]) as server:
            wait_for(lambda: not command(folder / "ssh", "one", "true", check=False).returncode)
            yield {"PATH": f"{folder}:{os.environ['PATH']}"}
            server.terminate()


@pytest.fixture(params=["here", "over ssh"])
def place(request):
    """The options and the environment."""
    return (
        ([], {}) if request.param == "here" else (["--host", "one"], request.getfixturevalue("ssh"))
    )


def test_arguments_reach_the_command_unchanged(tmp_path, place):
    saved = tmp_path / "arguments.json"
    args = *place[0], "--cores", "2", "--", *PYTHON, SAVE_ARGUMENTS, saved, *ODD, "-j{cores}"
    table, *_ = measure(tmp_path, *args, env=place[1])
    assert json.loads(saved.read_text()) == [*ODD, "-j2"] and len(table) == 1


def test_ctrl_c_ends_the_whole_tree_and_keeps_the_finished_runs(tmp_path, place):
    script = (
        f"cd {tmp_path}; [ -e first ] || exec touch first; "
        "(trap '' TERM; setsid sleep 99 & echo $! > daemon); sleep 99 & echo $! $$ > pids; wait"
    )
    process = subprocess.Popen(
        [BIN / "corecast", "measure", *place[0], "--", "sh", "-c", script],
        cwd=tmp_path,
        env=os.environ | place[1],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(lambda: (tmp_path / "pids").exists() and (tmp_path / "pids").read_text())
    os.killpg(process.pid, signal.SIGINT)
    assert b"Traceback" not in process.communicate()[1] and process.returncode == 130
    pids = ((tmp_path / "pids").read_text() + (tmp_path / "daemon").read_text()).split()
    wait_for(lambda: not any(Path("/proc", pid).exists() for pid in pids))
    assert len(pids) == 3 and len(pd.read_csv(tmp_path / "runs.csv")) == 1


def test_several_hosts_run_at_once(tmp_path, ssh):
    both = "until [ $(ls at.* | wc -l) = 2 ]; do sleep .05; done"
    meet = f"cd {tmp_path}; touch at.$$; timeout 20 sh -c '{both}'"
    args = "--host", "one", "--host", "two", "--cores", "1", "sh", "-c", meet
    table, said, _ = measure(tmp_path, *args, env=ssh)
    assert sorted(table["host"]) == ["one", "two"] and "one: " in said and "two: " in said


def test_a_host_that_does_not_answer_is_named_before_anything_runs(tmp_path, ssh):
    table, said, code = measure(
        tmp_path, "--host", "one", "--host", "closed", "true", env=ssh, check=False
    )
    assert code == 1 and table is None and "closed: " in said and "refused" in said
