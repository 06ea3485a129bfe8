"""`corecast init` on awkward folders."""

import pandas as pd
import pytest
import yaml
from result_files import spec_csv, spec_dump, speed_run
from support import corecast

from corecast.config.root import load_config
from corecast.errors import InputError
from corecast.jobs.starter import starter_config, survey

CATALOG = "cpu,cores,threads,base_ghz\nFictium Rack R100,16,32,2.4\nFictium Rack R200,8,16,3"
TIMES = "cpu,seconds\nR100,50\nR200,70"
TRACE = "cycles,instructions\n10,20\n12,20\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Fill the working folder. No public catalog can be had."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CORECAST_MIRROR", str(tmp_path / "no mirror"))

    def fill(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")

    return fill


def surveyed():
    said = []
    values = yaml.safe_load(starter_config(survey(["."], said.append), "mine"))
    return load_config(values), "\n".join(said)


@pytest.mark.workflow
def test_each_table_gets_its_own_suite_in_a_config_that_runs(folder, tmp_path):
    tables = [
        "сборка.csv",
        "编译.csv",
        "a/runs.csv",
        "b/runs.csv",
        "Runs.tsv",
        "nul.csv",
        "---.csv",
    ]
    tables += ["[x]*?.csv", "{suite} #1: 'é'.csv", "~old.csv", "x" * 200]
    folder({"cpus.csv": CATALOG} | {name: f"{TIMES}{at}" for at, name in enumerate(tables)})
    folder({"unknown.csv": "cpu,seconds\nZ999,4", "broken.csv": "cpu,seconds\nR100,fast"})
    folder(
        {"yen.csv": "cpu,price\nR100,¥9000", "twice.csv": "cpu,price\nZ1,10\nZ1,20", "empty": ""}
    )
    said = corecast("init").stdout
    for name in ("unknown.csv", "broken.csv", "yen.csv", "twice.csv", "empty"):
        assert f"Left out {name}" in said
    corecast("run", "data", "--cores", "1")
    audit = pd.read_csv(tmp_path / "results/mine/data/audit.csv").query("suite != '(catalogs)'")
    assert audit.groupby("suite").file.nunique().tolist() == [1] * len(tables)
    assert set(audit.outcome) == {"kept"}


def test_a_file_of_several_benchmarks_gives_a_suite_for_each(folder):
    own = "cpu,suite,seconds\nR100,v1,5\nR100,v2,6"
    dump = spec_dump([("CINT2017", "R100", 10, 1), ("CINT2006", "R100", 40, 2)])
    folder({"cpus.csv": CATALOG, "own.csv": own, "dump.csv": dump, "same.csv": own[:-10]})
    folder({"one.csv": spec_csv(speed_run()), "two.csv": spec_csv(speed_run(2))})
    assert {s.name: (s.benchmark, s.files) for s in surveyed()[0].cpu.suites} == {
        "spec-cpu2017-overall": ("SPEC CPU2017 overall", ["dump.csv"]),
        "spec-cpu2006-overall": ("SPEC CPU2006 overall", ["dump.csv"]),
        "spec-cpu2017-speed": (None, ["one.csv", "two.csv"]),
        "own-v1": ("v1", ["own.csv"]),
        "own-v2": ("v2", ["own.csv"]),
        "same": (None, ["same.csv"]),
    }


@pytest.mark.parametrize("files", [{"cpus.csv": CATALOG}, {"notes.txt": "Buy milk"}])
def test_without_results_or_traces_there_is_no_config(folder, files):
    folder(files)
    with pytest.raises(InputError, match="no usable benchmark results and no trace"):
        surveyed()


def test_traces_alone_need_no_catalog(folder):
    folder({"trace.csv": TRACE})
    config, _ = surveyed()
    assert (config.phases.traces, config.cpu.catalogs) == (["trace.csv"], [])


def test_unused_columns_and_unchecked_names_are_reported(folder):
    folder({"runs.csv": "cpu,rack,seconds\nEPYC 7543,B7,50"})
    config, said = surveyed()
    assert "runs.csv: Columns that corecast does not use: rack." in said
    assert "names are not checked" in said
    assert all(source.url for source in config.cpu.catalogs) and config.cpu.catalogs


def test_prices_alone_get_the_public_catalogs(mirror, folder, monkeypatch):
    monkeypatch.setenv("CORECAST_MIRROR", str(mirror))
    folder({"prices.csv": "cpu,price\nEPYC 7543,2100", "real.csv": "cpu,seconds\nEPYC 7543,50"})
    folder({"made-up.csv": TIMES})
    config, said = surveyed()
    assert [suite.name for suite in config.cpu.suites] == ["real"]
    assert config.cpu.catalogs[0].url and config.cpu.catalogs[-1] == "prices.csv"
    assert "Left out made-up.csv" in said


def test_results_of_instances_are_no_suite_of_cpus(folder):
    folder({"trace.csv": TRACE, "cloud.csv": "instance,cpu,seconds\nbig-8,R100,50\nbig-4,R100,90"})
    config, said = surveyed()
    assert not config.cpu.suites and "cloud.csv: is about cloud instances" in said
