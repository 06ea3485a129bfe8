import re

import pandas as pd
import pytest
from result_files import entries, spec_csv, spec_dump, spec_text, speed_run
from support import snakemake

pytestmark = pytest.mark.workflow
TARGET = "results/mine/data/audit.csv"


def test_a_folder_of_raw_files_becomes_a_suite(tmp_path):
    (tmp_path / "runs").mkdir()
    files = {
        "a.csv": spec_csv(speed_run()),
        "a.txt": spec_text(speed_run()),
        "b.csv": spec_csv(speed_run(0.5), **{"CPU Name": "Fictium Rack R200"}),
        "invalid.csv": spec_csv(speed_run(3), valid=0),
        "cpu2017-20240101-00002.csv": spec_csv(speed_run(4)),
        "readme.txt": "Saved last week",
    }
    entries(tmp_path / "runs", files)
    dump = spec_dump([("CINT2017", "Fictium Rack R100", 9, 1), ("CINT2017", "R100", 0, 2)])
    entries(tmp_path, {"dump.csv": dump, "prices.csv": "cpu;price\nFictium Rack R200;1.250,50"})
    suites = [
        {"name": "speed", "files": ["runs"], "reference": "R100", "withdrawals_from": "overall"},
        {"name": "overall", "files": ["dump.csv"]},
    ]
    done = snakemake(tmp_path, {"cpu": {"catalogs": ["prices.csv"], "suites": suites}}, TARGET)

    table = pd.read_parquet(tmp_path / "results/mine/data/suites/speed/measurements.parquet")
    faster = table[table.cpu == "Fictium Rack R200"]
    assert set(faster.relative_runtime) == {-0.5}
    assert set(faster.price_usd) == {1250.5}
    audit = pd.read_csv(tmp_path / TARGET).query("suite == 'speed'")
    assert audit.groupby("outcome").rows.sum().to_dict() == {"kept": 16, "merged": 8, "dropped": 10}
    assert "skipped runs/invalid.csv" in done.stderr


def test_a_file_named_on_its_own_must_be_understood(tmp_path):
    entries(tmp_path, {"a.csv": spec_csv(speed_run()), "b.csv": "cpy,secs\nA1,3"})
    config = {"cpu": {"suites": [{"name": "speed", "files": ["a.csv", "b.csv"]}]}}
    done = snakemake(tmp_path, config, TARGET, check=False)
    assert done.returncode
    assert "corecast: error: b.csv: is in no format" in done.stderr


def test_the_study_leaves_an_unstudied_suite_alone(tmp_path):
    entries(tmp_path, {"a.csv": spec_csv(speed_run()), "b.csv": spec_csv(speed_run(2))})
    suites = [{"name": "a", "files": ["a.csv"]}, {"name": "b", "files": ["b.csv"], "study": False}]
    config = {"cpu": {"suites": suites}}
    planned = snakemake(tmp_path, config, "results/mine/cpu/summary.parquet", TARGET, "-n").stdout
    assert "cpu/tasks/new_cpu/a/a" in planned
    assert "data/suites/b/measurements" in planned
    assert not re.search(r"cpu/(tasks|suites)\S*/b/", planned)
