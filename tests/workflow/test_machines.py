"""Runs on the machines that users have: terminals, clusters, odd file systems."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest
from support import BIN, ROOT, command, corecast

pytestmark = pytest.mark.workflow
STATUS = "results/mine/phases/by_trace/a/status.parquet"
WITHOUT_FLOCK = """
import errno, fcntl
def flock(*_):
    raise OSError(errno.ENOLCK, "No locks available")
fcntl.flock = flock
"""
GENERIC = (
    f"corecast run {STATUS} --profile cluster-generic --seconds-between-status-checks 1 "
    "--latency-wait 2 --cluster-generic-submit-cmd"
)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.csv").write_text("cycles,instructions\n10,20\n12,20\n")
    (tmp_path / "corecast.yaml").write_text("phases: {traces: [a.csv], predictors: []}")
    return tmp_path


def test_a_run_needs_neither_flock_nor_a_home_that_it_can_write_to(folder):
    (folder / "sitecustomize.py").write_text(WITHOUT_FLOCK)
    # Not even root can make a folder below a file.
    home = folder / "a.csv/home"
    env = {"PYTHONPATH": str(folder), "HOME": str(home)}
    env |= {f"XDG_{kind}_HOME": str(home / kind) for kind in ("CACHE", "CONFIG", "STATE")}
    done = corecast("run", cwd=folder, env=env)
    assert "The report is results/mine/report.html" in done.stderr
    assert "Nothing to be done" in corecast("run", cwd=folder, env=env).stderr


def test_a_terminal_gets_one_bar_that_is_redrawn_in_place(folder):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    start = [BIN / "corecast", "run", "--cores", "1"]
    with subprocess.Popen(start, cwd=folder, env=env, stdout=theirs, stderr=theirs) as run:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # the end of a terminal's output
            while piece := os.read(ours, 4096):
                shown += piece
    assert run.returncode == 0
    assert len(re.findall(rb"Phase study .*? of \d+ jobs, about", shown)) > 1
    assert shown.count(b"\n") < 20


def test_the_logger_plugin_shortens_a_run_unless_more_is_asked_for(folder):
    def lines(*flags):
        return corecast("run", STATUS, "--forceall", *flags, cwd=folder).stderr.splitlines()

    short = [line for line in lines() if not line.startswith("[")]
    assert [line.split()[0] for line in short[2:]] == [
        *("Building", "Using", "Running", "Skipping", "The")
    ]
    for flags in (["--printshellcmds"], ["--workflow-profile", "none"]):
        assert {"localrule trace_samples:", short[-1]} <= set(lines(*flags))


def test_a_job_that_dies_on_a_cluster_is_reported_once(folder):
    failing = "'echo 7; true' --cluster-generic-status-cmd 'echo failed; true' --retries 0"
    done = command("bash", "-c", f"{GENERIC} {failing}", cwd=folder, check=False)
    assert done.returncode and done.stderr.count("a job of trace_samples") == 1


def test_ctrl_c_is_not_held_back_from_a_users_own_script(folder):
    (folder / "Snakefile").write_text(
        f'include: "{ROOT}/Snakefile"\nrule own:\n    output: "held"\n'
        '    log: "results/example/logs/own.log"\n    script: "own.py"\n'
    )
    (folder / "own.py").write_text(
        "import signal\n"
        "print(signal.pthread_sigmask(signal.SIG_BLOCK, []), file=open('held', 'w'))\n"
    )
    command(BIN / "snakemake", "held", "-c1", cwd=folder)
    assert (folder / "held").read_text() == "set()\n"


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_finished_jobs_leave_no_threads_in_the_scheduler(folder):
    (folder / "Snakefile").write_text(
        f'include: "{ROOT}/Snakefile"\n'
        'rule one:\n    output: "done/{n}"\n    shell: "touch {output}"\n'
        'rule count:\n    input: expand("done/{n}", n=range(90))\n    output: "threads"\n'
        '    shell: "ls /proc/$PPID/task > {output}"\n'
    )
    command(BIN / "snakemake", "threads", "-c1", "--scheduler", "greedy", cwd=folder)
    assert len((folder / "threads").read_text().split()) < 20


def test_a_banner_and_a_failing_status_command_lose_no_job(folder):
    """Through Snakemake's own plugin. The job runs only once its status has been asked twice."""
    stand_ins = {
        "bsub": 'echo "Quota: 77 GB, it\'s 99 % full"; echo 2027; echo "$3" >> submitted\n'
        "echo 'Job <12> is submitted to default queue <normal>.'",
        "bjobs": 'echo "$4" >> asked; if [ $(wc -l < asked) -lt 3 ]; then\n'
        "echo 'ls_info: Failed in an LSF library call' >&2; exit 255; fi\n"
        'bash "$(cat submitted)" > job.log 2>&1; echo DONE',
    }
    for name, script in stand_ins.items():
        (folder / name).write_text(f"#!/bin/bash\n{script}\n")
        (folder / name).chmod(0o755)
    path = {"PATH": f"{folder}:{BIN}:{os.environ['PATH']}"}
    done = command("bash", "-c", GENERIC + " 'bsub -n {threads}'", cwd=folder, env=path)
    assert (folder / "asked").read_text().split() == ["12"] * 3
    assert len((folder / "submitted").read_text().splitlines()) == 1
    assert done.stderr.count("Failed in an LSF library call") == 1
    assert (folder / STATUS).is_file()


def test_a_job_that_slurm_kills_is_tried_again_with_more_memory(slurm, folder):
    (folder / "submit.sh").write_text(
        'job=$(sbatch --parsable --mem="$1" "$2")\n'
        'if [[ ! -e asked ]]; then (until squeue -h -j "$job" -t RUNNING | grep -q .; '
        'do sleep 0.1; done; scancel "$job") &> /dev/null & fi\n'
        'echo "$1" >> asked; echo "$job"\n'
    )
    script = GENERIC + " 'bash submit.sh {resources.mem_mb}'"
    done = command(slurm, "timeout", "200", "bash", "-c", script, cwd=folder)
    first, second = map(int, (folder / "asked").read_text().split())
    assert second == 2 * first
    assert "Trying that job again" in done.stderr
    assert (folder / STATUS).is_file()


def test_ctrl_c_cancels_the_jobs_in_slurm(slurm, folder):
    script = f"""set -m
        {GENERIC} 'sbatch --hold --parsable --job-name={folder.name}' &
        until squeue -h -n {folder.name} | grep -q .; do sleep 0.2; done
        sleep 2; kill -INT -- -$!; wait $!
        squeue -h -n {folder.name} --states=all -o state=%T"""
    done = command(slurm, "timeout", "200", "bash", "-c", script, cwd=folder)
    assert re.findall(r"state=(\w+)", done.stdout) == ["CANCELLED"]
