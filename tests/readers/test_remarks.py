"""Remarks on unused columns reach whoever gave the table."""

import pandas as pd
import planted
from support import corecast

from corecast import api
from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.building import market_of
from corecast.cpu.advice.store import save_advisor

REMARK = "Columns that corecast does not use: rack."


def test_rank_predict_and_read_name_unused_columns(tmp_path):
    cpus = planted.catalog()
    advisor = Advisor(market_of(cpus, [planted.suite(cpus[:30])]), synthetic=True)
    save_advisor(advisor, tmp_path / "advisor")
    runs = pd.DataFrame({"cpu": cpus.cpu[:4], "seconds": [90, 70, 50, 30], "rack": "B7"})
    specs = pd.DataFrame({"cpu": ["Next 1"], "cores": 8, "base_ghz": 3, "rack": "B7"})
    assert f"measurements: {REMARK}" in api.rank(runs, results=tmp_path).attrs["remarks"]
    assert f"specs: {REMARK}" in api.predict(specs=specs, results=tmp_path).attrs["remarks"]
    runs.to_csv(tmp_path / "runs.csv", index=False)
    specs.to_csv(tmp_path / "specs.csv", index=False)
    for command in (["rank", "runs.csv"], ["predict", "--specs", "specs.csv"]):
        assert REMARK in corecast(*command, "--results", ".", cwd=tmp_path).stdout
    assert REMARK in corecast("read", "runs.csv", cwd=tmp_path).stderr


def test_read_shows_a_table_of_instances_and_a_suite_keeps_to_its_cpus(tmp_path, read):
    (tmp_path / "jobs.csv").write_text("instance,time_ms\nx1.large,1500")
    assert "x1.large,workload,1.5," in corecast("read", tmp_path / "jobs.csv").stdout
    assert list(read("cpu,instance,seconds\nR100,x1.large,3").table.cpu) == ["R100"]
