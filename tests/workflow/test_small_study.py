"""One finished study, and what happens to it when things change."""

import os
import shutil
import signal
import subprocess
import time

import pandas as pd
import pytest
import yaml
from small_study import CONFIG, assert_same_tables, planned_outputs, with_cpu, write_files
from support import BIN, ROOT, command, snakemake

pytestmark = pytest.mark.workflow
REPORT = {"report.html"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    write_files(folder)
    snakemake(folder, CONFIG)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def reruns(folder, config=CONFIG, **options):
    return planned_outputs(snakemake(folder, config, "--dry-run", **options))


def model_jobs(outputs):
    return {output for output in outputs if "/predictions/" in output}


def test_a_second_run_does_nothing_even_after_touching_and_copying(folder):
    assert "Nothing to be done" in snakemake(folder, CONFIG).stderr
    (folder / "catalog.csv").touch()
    shutil.copyfile(folder / "traces/solver.csv", folder / "copy")
    (folder / "copy").replace(folder / "traces/solver.csv")
    assert reruns(folder) == set()


def test_a_new_trace_reruns_only_itself_and_the_summaries(folder):
    shutil.copy(folder / "traces/solver.csv", folder / "traces/third.csv")
    outputs = reruns(folder)
    summaries = {"phases/traces.parquet", "phases/classifiers.parquet", "figures/phases"}
    assert "phases/by_trace/third/samples.parquet" in outputs
    assert {output for output in outputs if "third" not in output} == summaries | REPORT


def test_a_changed_file_with_an_older_time_reruns_only_what_uses_its_suite(folder):
    file = folder / "server.csv"
    file.write_text(file.read_text().rsplit("\n", 2)[0] + "\n")
    os.utime(file, (1e9, 1e9))
    outputs = reruns(folder)
    assert len(model_jobs(outputs)) == 3
    assert not [out for out in outputs if "desktop" in out or "phases" in out or "catalog" in out]


def test_a_removed_file_leaves_the_results(folder):
    (folder / "traces/solver.csv").unlink()
    snakemake(folder, CONFIG)
    for table in ("traces", "classifiers", "predictors"):
        traces = set(pd.read_parquet(folder / f"results/small/phases/{table}.parquet")["trace"])
        assert len(traces) == 1
        assert "solver" not in traces
    assert "solver" not in (folder / "results/small/report.html").read_text().split("<pre>")[0]


def assert_only_the_network_is_trained(outputs):
    assert {output.rpartition("/")[2] for output in model_jobs(outputs)} == {"dnn.0.parquet"}
    assert not [
        out for out in outputs if any(word in out for word in ("phases", "data/", "advisor"))
    ]


def test_a_network_setting_reruns_no_other_model(folder):
    assert_only_the_network_is_trained(reruns(folder, with_cpu(dnn={"epochs": 4, "jobs": 1})))


def test_network_code_reruns_no_other_model_and_a_comment_reruns_nothing(folder, tmp_path):
    package = shutil.copytree(ROOT / "src", tmp_path / "edited/src") / "corecast"
    for name in ("workflow", "resources", "config"):
        (tmp_path / "edited" / name).symlink_to(ROOT / name)
    edited, loop = {"PYTHONPATH": str(package.parent)}, package / "cpu/models/training_loop.py"
    loop.write_text(loop.read_text() + "# a remark\n")
    assert reruns(folder, env=edited) == set()
    loop.write_text(loop.read_text().replace("_EPSILON = 1e-7", "_EPSILON = 1e-8"))
    assert_only_the_network_is_trained(reruns(folder, env=edited))


def test_more_repetitions_and_models_leave_earlier_results_alone(folder):
    table = "results/small/cpu/accuracy.parquet"
    before = pd.read_parquet(folder / table)
    dnn = CONFIG["cpu"]["dnn"] | {"repetitions": 1}
    config = with_cpu(repetitions=2, models=["gbt", "lr", "dnn", "gp"], dnn=dnn, gbt={"trees": 5})
    snakemake(folder, config, table)
    after = pd.read_parquet(folder / table)
    assert after.groupby("model")["repetition"].max().to_dict() == {
        "dnn": 0,
        "gbt": 1,
        "gp": 1,
        "lr": 1,
    }
    earlier = after.query("repetition == 0 and model != 'gbt'").reset_index(drop=True)
    pd.testing.assert_frame_equal(earlier, before, check_exact=True)


def test_a_killed_run_on_one_core_resumes_to_the_tables_of_two(finished, tmp_path):
    write_files(tmp_path)
    shutil.copy(finished / "config.yaml", tmp_path)
    start = [BIN / "snakemake", "-s", ROOT / "Snakefile", "--configfile", "config.yaml", "-c1"]
    doomed = subprocess.Popen(
        start, cwd=tmp_path, stderr=subprocess.DEVNULL, start_new_session=True
    )
    try:
        while not (logs := list(tmp_path.glob("results/small/logs/cpu_predict/**/dnn.0.log"))):
            assert doomed.poll() is None
            time.sleep(0.05)
        os.killpg(doomed.pid, signal.SIGSTOP)
        second = snakemake(tmp_path, CONFIG, check=False)
    finally:
        os.killpg(doomed.pid, signal.SIGKILL)
        doomed.wait()
    assert "another run is writing results/small" in second.stderr
    task = logs[0].parent.relative_to(tmp_path / "results/small/logs/cpu_predict")
    half_written = tmp_path / "results/small/cpu/tasks" / task / "predictions/dnn.0.parquet"
    half_written.parent.mkdir(exist_ok=True)
    half_written.write_bytes(b"PAR1")

    command(*start, cwd=tmp_path)
    assert_same_tables(finished / "results/small", tmp_path / "results/small")


def test_slurm_gives_the_tables_of_a_local_run(finished, tmp_path):
    """CORECAST_SLURM is a program that runs its arguments where Slurm is; `env` on a cluster."""
    if not (slurm := os.environ.get("CORECAST_SLURM")):
        pytest.skip("CORECAST_SLURM is not set")
    write_files(tmp_path)
    shutil.copy(finished / "config.yaml", tmp_path / "corecast.yaml")
    quickly = [
        "--slurm-init-seconds-before-status-checks",
        "1",
        "--seconds-between-status-checks",
        "1",
    ]
    done = command(slurm, BIN / "corecast", "run", "--profile", "slurm", *quickly, cwd=tmp_path)
    assert "has been submitted with SLURM jobid" in done.stderr
    assert_same_tables(finished / "results/small", tmp_path / "results/small")


def test_the_generic_profile_submits_with_resources_and_fetches_locally(folder):
    qsub = folder / "bin/qsub"
    qsub.parent.mkdir()
    qsub.write_text('#!/bin/bash\necho "$@" >> submitted\nbash "${@: -1}" &> job.log\necho 1\n')
    qsub.chmod(0o755)
    shutil.copy(folder / "traces/solver.csv", folder / "traces/third.csv")
    target, path = (
        "results/small/phases/by_trace/third/status.parquet",
        f"{qsub.parent}:{os.environ['PATH']}",
    )
    flags = [
        "--configfile",
        "config.yaml",
        "--profile",
        "cluster-generic",
        "--seconds-between-status-checks",
        "1",
    ]
    command(BIN / "corecast", "run", *flags, target, cwd=folder, env={"PATH": path})
    (submitted,) = (folder / "submitted").read_text().splitlines()
    assert "select=1:ncpus=1:mem=" in submitted
    assert (folder / target).is_file()


def test_model_selection_writes_an_overlay_that_a_config_can_use(folder):
    grid = {"candidates": 2, "epochs": [40], "layers": [2], "width": [30], "l1": [0]}
    config, overlay = with_cpu(selection=grid), "results/small/cpu/selection/server.yaml"
    snakemake(folder, config, overlay)
    winner = yaml.safe_load((folder / overlay).read_text())["cpu"]
    assert winner["dnn"]["epochs"] == 40  # against the 3 of the config
    splits = "results/small/cpu/tasks/new_cpu/server/server/splits.parquet"
    command(BIN / "corecast", "run", splits, "--configfile", "config.yaml", overlay, cwd=folder)
    tested = set(pd.read_parquet(folder / splits).query("role == 'test'")["cpu"])
    assert tested
    assert not tested & set(winner["never_test"])


def test_a_failed_jobs_cause_reaches_the_terminal_once(folder):
    suites = [CONFIG["cpu"]["suites"][0] | {"reference": "Fictium Desk D1401"}]
    done = snakemake(folder, with_cpu(suites=suites), "data", check=False)
    (message,) = [line for line in done.stderr.splitlines() if line.startswith("corecast: error")]
    assert "D1401" in message
    assert "Traceback" not in done.stderr
