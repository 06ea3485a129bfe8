"""A run loses nothing of the user's, and takes any name that a file can have."""

import pandas as pd
import pytest
from support import corecast, snakemake

from corecast.example import write_example

pytestmark = pytest.mark.workflow
TINY = "cycles,instructions\n10,20\n12,20\n"


def traces_in(folder, name="mine"):
    table = pd.read_csv(folder / f"results/{name}/phases/traces.csv")
    return dict(zip(table["trace"], table["status"], strict=True))


def contents(folder):
    return {path: path.read_bytes() for path in folder.glob("results/**/*") if path.is_file()}


@pytest.fixture
def study(tmp_path):
    (tmp_path / "a.csv").write_text(TINY)
    snakemake(tmp_path, {"phases": {"traces": ["a.csv"]}}, "data")
    return tmp_path


def test_neither_the_example_nor_a_second_unnamed_config_replaces_a_study(study):
    before = contents(study)
    (study / "only-a-name.yaml").write_text("name: mine")
    (study / "second.yaml").write_text("phases: {traces: [b.csv]}")
    (study / "b.csv").write_text(TINY)
    refusals = {"only-a-name.yaml": "study of real data", "second.yaml": "study of config.yaml"}
    for config, refusal in refusals.items():
        done = corecast("run", "--configfile", config, cwd=study, check=False)
        assert done.returncode and refusal in done.stderr
    assert contents(study) == before


def test_tables_that_a_config_no_longer_makes_are_set_aside(study):
    write_example("catalog.csv", study / "catalog.csv")
    write_example("server-results.csv", study / "server.csv")
    cpu = {"catalogs": ["catalog.csv"], "suites": [{"name": "s", "files": ["server.csv"]}]}
    snakemake(study, {"cpu": cpu}, "results/mine/data/catalog.parquet")
    assert not (study / "results/mine/phases/traces.csv").exists()
    assert len(list(study.glob("results/mine/earlier/*/phases/traces.csv"))) == 1


def test_an_input_folder_named_results_does_not_feed_a_run_its_outputs(tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/a.csv").write_text(TINY)
    config = {"phases": {"traces": ["results"]}}
    snakemake(tmp_path, config, "data")
    assert "Nothing to be done" in snakemake(tmp_path, config, "data").stderr
    assert list(traces_in(tmp_path)) == ["a"]


def test_files_that_corecast_did_not_write_stop_a_run(tmp_path):
    (tmp_path / "results/example").mkdir(parents=True)
    (tmp_path / "results/example/report.html").write_text("mine")
    assert "did not write it" in corecast("run", cwd=tmp_path, check=False).stderr
    assert (tmp_path / "results/example/report.html").read_text() == "mine"


def test_traces_may_have_any_name(tmp_path):
    names = ["run-${HOST}", "ab" * 40, "it's {a,b}"]
    for name in names:
        (tmp_path / f"{name}.csv").write_text(TINY)
    snakemake(tmp_path, {"phases": {"traces": ["run-${HOST}.csv", "*.csv"]}}, "data")
    assert set(traces_in(tmp_path)) == set(names)


def test_braces_in_a_rules_params_are_no_wildcards(tmp_path):
    write_example("catalog.csv", tmp_path / "{cpus}.csv")
    write_example("server-results.csv", tmp_path / "{suite}.csv")
    cpu = {"catalogs": ["{cpus}.csv"], "suites": [{"name": "s", "files": ["{suite}.csv"]}]}
    planned = snakemake(tmp_path, {"cpu": cpu, "cache": "{cache}"}, "--dry-run").stdout
    assert "rule report_page" in planned and "rule fit_advisor" in planned


def test_a_corrupt_trace_fails_the_run_by_name_after_the_others_have_finished(tmp_path):
    write_example("traces/solver.csv", tmp_path / "good.csv")
    (tmp_path / "broken.csv.gz").write_bytes(b"\x1f\x8b\x08" + bytes(range(99)))
    phases = {"traces": ["*.csv*"], "classifiers": ["jump"], "predictors": []}
    for _ in ("first", "again"):
        done = snakemake(tmp_path, {"phases": phases}, check=False)
        assert done.returncode and "broken.csv.gz: is damaged" in done.stderr
        assert "Traceback" not in done.stderr
    assert traces_in(tmp_path) == {"broken": "unreadable", "good": "studied"}
    assert "good" in (tmp_path / "results/mine/report.html").read_text()
