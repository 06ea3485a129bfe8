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
from support import BIN, ROOT, command, corecast, snakemake

pytestmark = pytest.mark.workflow
REPORT = {"report.html", "checks/all"}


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
    for output in ("advisor", "figures/cpu"):
        (folder / f"results/small/{output}/notes.json").write_text("mine")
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


def test_a_removed_file_leaves_the_results_and_the_users_files_stay(folder):
    figures = folder / "results/small/figures"
    notes = [figures / "phases/mine.png", figures / "cpu/notes.txt"]
    for path in notes:
        path.write_text("mine")
    (edited := next(figures.glob("phases/*.txt"))).write_text("my caption")
    (folder / "traces/solver.csv").unlink()
    snakemake(folder, CONFIG | {"phases": CONFIG["phases"] | {"traces": [f"{folder}/traces/*"]}})
    assert [path.read_text() for path in notes] == ["mine", "mine"]
    (kept,) = folder.glob("results/small/earlier/*/figures/phases/*")
    assert kept.read_text() == "my caption" != edited.read_text()
    page = (folder / "results/small/report.html").read_text()
    assert "- …/*" in page and folder.parent.name not in page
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
    edited, loop = {"PYTHONPATH": str(package.parent)}, package / "cpu/models/dnn.py"
    loop.write_text(loop.read_text() + "# a remark\n")
    assert reruns(folder, env=edited) == set()
    loop.write_text(loop.read_text().replace("_FINE_TUNE_RATE = 2", "_FINE_TUNE_RATE = 3"))
    assert_only_the_network_is_trained(reruns(folder, env=edited))


def test_without_snakemakes_records_edits_are_still_seen_and_nothing_else_reruns(folder):
    shutil.rmtree(folder / ".snakemake")
    assert "Nothing to be done" in snakemake(folder, CONFIG).stderr
    assert_only_the_network_is_trained(reruns(folder, with_cpu(dnn={"epochs": 4, "jobs": 1})))
    trace = folder / "traces/solver.csv"
    trace.write_text("\n".join(trace.read_text().splitlines()[:-300]))
    table = folder / "results/small/phases/traces.parquet"
    before = pd.read_parquet(table)["intervals"].sum()
    snakemake(folder, CONFIG, "data")
    assert pd.read_parquet(table)["intervals"].sum() < before


def test_an_upgraded_library_reruns_what_it_computes(folder, tmp_path):
    (release := tmp_path / "site/tensorflow-99.0.dist-info").mkdir(parents=True)
    (release / "METADATA").write_text("Name: tensorflow\nVersion: 99.0\n")
    assert_only_the_network_is_trained(reruns(folder, env={"PYTHONPATH": str(release.parent)}))


def test_an_advisor_says_that_it_is_older_than_its_data(folder):
    question = ["workloads", "--format", "csv"]
    assert "older than its data" not in corecast(*question, cwd=folder).stderr
    file = folder / "server.csv"
    file.write_text(file.read_text().rsplit("\n", 2)[0] + "\n")
    assert "older than its data (server.csv has" in corecast(*question, cwd=folder).stderr
    snakemake(folder, CONFIG, "advisor")
    assert "older than its data" not in corecast(*question, cwd=folder).stderr


def test_a_damaged_advisor_is_refused_and_built_again(folder):
    content = bytearray((file := folder / "results/small/advisor/offers.parquet").read_bytes())
    content[len(content) // 3] ^= 1
    file.write_bytes(content)
    assert "damaged" in corecast("workloads", cwd=folder, check=False).stderr
    snakemake(folder, CONFIG, "advisor")
    assert "server" in corecast("workloads", cwd=folder).stdout


def test_every_job_records_its_time_and_memory(finished):
    results = finished / "results/small"
    logs, timings = (
        {
            path.relative_to(results / name).with_suffix("")
            for path in results.glob(f"{name}/**/*.*")
        }
        for name in ("logs", "benchmarks")
    )
    assert len(logs) > 20
    assert logs == timings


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
    task = "results/small/cpu/tasks/new_cpu/{0}/{0}".format(logs[0].parent.name)
    half_written = tmp_path / task / "predictions/dnn.0.parquet"
    half_written.parent.mkdir(parents=True, exist_ok=True)
    half_written.write_bytes(b"PAR1")

    command(*start, cwd=tmp_path)
    assert_same_tables(finished / "results/small", tmp_path / "results/small")


def test_slurm_gives_the_tables_of_a_local_run(slurm, finished, folder):
    """One suite and one trace are studied again, from their files on. squeue fails once."""
    (squeue := folder / "squeue").write_text(
        '#!/bin/bash\nif [[ "$*" == *--name* && ! -e failed ]]; then touch failed; exit 1; fi\n'
        f'exec {shutil.which("squeue")} "$@"\n'
    )
    squeue.chmod(0o755)
    shutil.rmtree(folder / ".snakemake/log")
    for job in ("dataset/server", "trace_samples/solver"):
        (folder / f"results/small/receipts/{job}.json").unlink()
    (folder / "config.yaml").rename(folder / "corecast.yaml")
    quickly = [
        "--slurm-status-attempts",
        "1",
        "--slurm-init-seconds-before-status-checks",
        "1",
        "--seconds-between-status-checks",
        "1",
    ]
    tables = ["results/small/cpu/summary.parquet", "results/small/phases/best.parquet"]
    start = ["timeout", 500, BIN / "corecast", "run", "--profile", "slurm", *quickly, "--"]
    path = {"PATH": f"{folder}:{BIN}:{os.environ['PATH']}"}
    assert "They count as running" in command(slurm, *start, *tables, cwd=folder, env=path).stderr
    (log,) = folder.glob(".snakemake/log/*.log")
    assert log.read_text().count("has been submitted with SLURM jobid") == 8
    assert_same_tables(finished / "results/small", folder / "results/small")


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
