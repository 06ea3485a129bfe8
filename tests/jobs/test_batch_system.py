"""Against stand-ins that answer as the schedulers' manuals say. Slurm is tested for real."""

import pytest

from corecast.jobs.batch_system import status_of


@pytest.mark.parametrize(
    ("program", "answer", "status"),
    [
        ("qstat", "echo 'job_state = Q'", "running"),
        ("qstat", "echo 'job_state = F'; echo 'Exit_status = 271'", "failed"),
        ("qstat", "echo 'job_state = C'; echo 'exit_status = 0'", "success"),
        ("qstat", "echo 'Connection refused' >&2; exit 1", "running"),
        ("bjobs", "echo PEND", "running"),
        ("bjobs", "echo EXIT", "failed"),
        ("squeue", "echo OUT_OF_MEMORY", "failed"),
    ],
)
def test_a_jobs_state(tmp_path, monkeypatch, program, answer, status):
    (tmp_path / program).write_text(f"#!/bin/sh\n{answer}\n")
    (tmp_path / program).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert status_of("Job <12> is submitted to default queue <normal>.") == status
