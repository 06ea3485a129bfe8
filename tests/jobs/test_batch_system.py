"""Against stand-ins that answer as the schedulers' manuals say. Slurm is tested for real too."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from corecast.jobs import batch_system, schedulers
from corecast.jobs.batch_system import status_of
from corecast.jobs.job_ids import submitted

PBS, SGE = "12.head-1.site", 'Your job 12 ("job.3.sh") has been submitted'
LSF, SLURM = "Job <12> is submitted to default queue <normal>.", "Submitted batch job 12"
BANNER = "Welcome to cluster 7, it's 99.5 % full\n2027\n2027.01.02\nYour job 5 of 10 is free\n"
BANNER += "2.5h\n3.5TB\n1.2.3rc1\n"
OLD_ERROR = "echo 'job_number: 12'; echo 'error reason    1: no folder'"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """The host has the given commands, and no others."""
    monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path)})
    monkeypatch.chdir(tmp_path)

    def write(**scripts):
        for name, script in scripts.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)

    return write


def fails(message, code=1):
    return f"echo '{message}' >&2; exit {code}"


@pytest.mark.parametrize("banner", ["", BANNER])
@pytest.mark.parametrize(
    "line", [PBS, SGE, LSF, SLURM, "12", " 12\r", "12;north", f"{SLURM} on cluster north"]
)
def test_the_id_comes_from_a_known_format(banner, line):
    job = submitted(f"{banner}{line}\n")
    assert job.id == (PBS if line == PBS else "12")
    assert job.cluster == ("north" if "north" in line else None)
    assert submitted(job.words) == job and "'" not in job.words


@pytest.mark.parametrize("output", [f"{PBS}\n12", f"{PBS}\n2.5h", f"{SLURM}\n{SLURM}\n12\n\n"])
def test_lines_that_agree_give_the_fullest_id(output):
    assert submitted(output).words == output.splitlines()[0]


@pytest.mark.parametrize(
    "output",
    [
        *("", "Quota: 77 GB", "Request 12 queued", "3.14", "job 12", "2.5h", "2027\nQueued"),
        *("1.Welcome\n12", f"{SLURM}\n{SLURM}3", f"{LSF}\n13", f"12.other\n{PBS}"),
    ],
)
def test_any_other_number_is_neither_asked_after_nor_cancelled(install, monkeypatch, output):
    install(bjobs=": > called", bkill=": > called")
    with pytest.raises(SystemExit, match="gave no job id"):
        status_of(output)
    monkeypatch.setattr(sys, "argv", ["cancel", output])
    batch_system.cancel()
    assert not os.path.exists("called")  # noqa: PTH110


@pytest.mark.parametrize(
    ("job", "program", "answer", "status"),
    [
        (PBS, "qstat", "echo 'job_state = Q'", "running"),
        (PBS, "qstat", "echo 'job_state = F'; echo 'Exit_status = 271'", "failed"),
        (PBS, "qstat", "echo 'job_state = C'; echo 'exit_status = 0'", "success"),
        (PBS, "qstat", fails("qstat: Unknown Job Id 12.head-1.site", 153), "success"),
        (
            PBS,
            "qstat",
            "[ $1 = -x ] && echo 'job_state = F' && echo 'Exit_status = 1' && exit\n"
            + fails("qstat: 12 Job has finished, use -x or -H", 35),
            "failed",
        ),
        (PBS, "qstat", fails("qstat: Unknown Job Id Error 12.head-1.site.org", 153), "success"),
        (
            PBS,
            "qstat",
            "[ $1 = -x ] && exit 2\n" + fails("12.srv Job has finished, use -x or -H", 35),
            "success",
        ),
        (PBS, "qstat", "echo 'job_state = R'; echo 'comment = was job_state = F'", "running"),
        (SGE, "qstat", "echo 'job_number: 12'", "running"),
        (SGE, "qstat", f"{OLD_ERROR}; echo 'job_state      1:    r'", "running"),
        (SGE, "qstat", f"{OLD_ERROR}; echo 'usage    1:  cpu=00:00:07'", "running"),
        (SGE, "qstat", f"{OLD_ERROR}; echo 'job_state      1:    Eqw'", "failed"),
        (SGE, "qstat", OLD_ERROR, "failed"),
        (SGE, "qstat", fails("Following jobs do not exist: 12"), "success"),
        (
            "12",
            "qstat",
            "[ $1 = -j ] || exit 2\n" + fails("Following jobs do not exist: \n12"),
            "success",
        ),
        (LSF, "bjobs", "echo PEND", "running"),
        (LSF, "bjobs", "echo 'Maintenance at 6'; echo EXIT", "failed"),
        (LSF, "bjobs", fails("Job <12> is not found", 0), "success"),
        (SLURM, "squeue", "echo OUT_OF_MEMORY", "failed"),
        (SLURM, "squeue", "echo COMPLETING", "running"),
        (SLURM, "squeue", fails("Welcome! Report errors to the help desk.", 0), "success"),
        (SLURM, "squeue", fails("slurm_load_jobs error: Invalid job id specified"), "success"),
        ("12;north", "squeue", "[ $5 = --clusters=north ] && echo RUNNING", "running"),
    ],
)
def test_a_jobs_state(install, capsys, job, program, answer, status):
    install(**{program: answer})
    assert (status_of(job), capsys.readouterr().err) == (status, "")


@pytest.mark.parametrize("job", [PBS, SGE, LSF, SLURM, "12"])
@pytest.mark.parametrize(
    "answer",
    [
        fails("error: failed receiving gdi request response for mid=1 (got syncron timeout)"),
        fails("slurm_load_jobs error: Unexpected message received"),
        fails("libauth.so: not found", 127),
        fails("Please try again later", 0),
        fails("squeue: error: Unable to contact slurm controller", 0),
        fails("Seeing Unknown Job Id? Ask us.\nqstat: cannot connect to server", 255),
        fails("If you get Invalid job id specified, wait.\nConnection refused"),
        fails("Job <123> is not found\nqstat: Unknown Job Id 123.head-1.site", 255),
        fails("Following jobs do not exist: 123\nqstat: 112.srv Job has finished"),
        r"printf '\377'; exit 1",
        "exit 1",
        "kill -9 $$",
    ],
)
def test_any_other_answer_means_still_running_and_is_told(install, capsys, job, answer):
    install(qstat=answer, bjobs=answer, squeue=answer)
    assert status_of(job) == "running"
    assert "counts as running" in capsys.readouterr().err


def test_so_does_no_answer_in_time(install, monkeypatch):
    install(squeue="while :; do :; done")
    monkeypatch.setattr(schedulers, "_TIMEOUT_S", 0.05)
    assert status_of(SLURM) == "running"


def test_another_scheduler_on_the_host_neither_holds_nor_loses_a_job(install, monkeypatch):
    install(
        qstat=fails("cannot connect"), bjobs="echo RUN", squeue=fails("Invalid job id specified")
    )
    install(**{name: f'echo {name} "$@" >> cancelled' for name in ("qdel", "bkill", "scancel")})
    assert [status_of(job) for job in (SLURM, LSF, "12")] == ["success", "running", "running"]
    monkeypatch.setattr(sys, "argv", ["cancel", "Submitted batch job 3", "12"])
    batch_system.cancel()
    with open("cancelled") as cancelled:  # noqa: PTH123
        assert cancelled.read().splitlines() == ["scancel 3", "bkill 12"]
    batch_system.adapt(settings("/opt/bin/sbatch --parsable"))
    assert status_of("12") == "success"


def settings(submit):
    return SimpleNamespace(submit_cmd=submit, status_cmd="corecast-job-status")


def test_a_host_without_a_status_command_is_told_so(install):
    (remark,) = batch_system.adapt(given := settings("qsub -V"))
    assert "no qstat on the PATH" in remark and given.status_cmd is None
    with pytest.raises(SystemExit, match="none of qstat, bjobs and squeue"):
        status_of("12")


@pytest.mark.parametrize(
    ("submit", "outcome"),
    [
        ("bsub <", (0, "Job <12> is submitted\n")),
        ("echo 'queue {name} is full'; exit 3;", (3, "queue long is full\n")),
        ("echo Welcome to node 7", (0, "no id\n")),
    ],
)
def test_the_submit_command_as_snakemakes_plugin_runs_it(install, tmp_path, submit, outcome):
    install(bsub='echo 2027; read -r line; echo "$line"', bjobs="")
    (tmp_path / "job 1.sh").write_text(f"{LSF}\n")
    batch_system.adapt(given := settings(submit))
    line = f'{given.submit_cmd.format(name="long")} "job 1.sh"'
    done = subprocess.run(line, shell=True, capture_output=True, text=True, env=os.environ)
    assert (done.returncode, done.stdout) == outcome
