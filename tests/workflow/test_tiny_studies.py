"""Studies with too little data for most questions still finish, and say what they left out."""

import pandas as pd
import pytest
from small_study import CONFIG, write_files
from support import corecast, snakemake

pytestmark = pytest.mark.workflow


def test_suites_of_a_few_cpus(tmp_path):
    write_files(tmp_path)
    (tmp_path / "one.csv").write_text("cpu,workload,seconds\nD1400,a,9\nD2400,a,8\nD4400,a,5\n")
    (tmp_path / "two.csv").write_text("cpu,x (s),y (s)\nD1410,4,7\nD2400,3,6\n")
    suites = [{"name": name, "files": [f"{name}.csv"]} for name in ("one", "two")]
    cpu = {"catalogs": ["catalog.csv"], "suites": suites, "models": ["gp"], "repetitions": 1}
    snakemake(tmp_path, {"cpu": cpu | {"advice_trials": 1}})
    reasons = " ".join(pd.read_csv(tmp_path / "results/mine/cpu/skipped.csv")["reason"])
    for reason in ("too few CPUs", "no other workload", "share no reference", "launched before"):
        assert reason in reasons
    answer = corecast("predict", "D3400", "--suite", "one", "--format", "csv", cwd=tmp_path).stdout
    low, high = map(float, answer.splitlines()[1].split(",")[6:8])
    assert high > 1.3 * low


def test_traces_alone(tmp_path):
    write_files(tmp_path)
    (tmp_path / "short.csv").write_text("cycles,instructions\n10,20\n12,20\n")
    snakemake(tmp_path, {"phases": CONFIG["phases"] | {"traces": ["short.csv"]}})
    page = (tmp_path / "results/mine/report.html").read_text()
    assert "too short" in page
    assert "Which CPU?" not in page
