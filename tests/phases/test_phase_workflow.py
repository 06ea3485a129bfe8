import re

import numpy as np
import pandas as pd
import pytest
from support import snakemake

from corecast.config.root import load_config
from corecast.errors import InputError
from corecast.jobs.phase_plan import PhasePlan
from corecast.paths import slug
from corecast.report.phase_findings import findings

NAME = "a <b>&$x$"


@pytest.mark.workflow
def test_the_study_skips_what_it_must_and_reruns_only_what_changed(tmp_path, trace):
    folder = tmp_path / "traces"
    folder.mkdir()
    table = trace(np.tile(np.repeat([0, 2, 1], [30, 25, 35]), 12))
    table.drop(columns=["busy_cpus"]).to_csv(folder / f"{NAME}.csv", index=False)
    (folder / "totals.txt").write_text(
        " Performance counter stats for 'true':\n\n  900  cycles\n  800  instructions\n\n"
        "  0.001 seconds time elapsed\n"
    )
    (tmp_path / "labels.csv").write_text("interval,phase\n0,early\n500,late\n")
    phases = {
        "traces": ["traces/*"],
        "labels": [{"trace": NAME, "file": "labels.csv"}],
        "classifiers": ["gmm", "jump"],
        "predictors": ["dt", "rhythm", "ght+lv"],
    }
    snakemake(tmp_path, {"phases": phases}, "phases", cores=1)

    results = tmp_path / "results" / "mine"
    traces, quality, scores = (
        pd.read_csv(results / "phases" / f"{name}.csv")
        for name in ("traces", "classifiers", "predictors")
    )
    assert list(traces["status"]) == ["studied", "skipped"]
    assert "without -I" in traces["reason"][1]
    assert list(quality["phases"]) == [2, 3, 3]
    assert list(quality["mean_duration"]) == [540, 30, 30]
    assert len(scores) == 3 * 6 + 1
    own = scores[scores["kind"] == "cpi"].iloc[0]
    assert own["tested_on"] == scores.set_index("predictor")["tested_on"]["dt"].max() == 305
    assert own["cpi_error"] < own["persistence_cpi_error"] / 3
    unscored = scores[scores["cpi_error"].isna()]
    assert set(unscored["classifier"] + ": " + unscored["status"]) == {
        "manual: not enough transitions"
    }
    found = findings(results)
    sentences, (table,) = " ".join(found.sentences), found.tables.values()
    assert list(table["trace"]) == [NAME]
    assert "for the reasons in the data audit: totals." in sentences
    assert "last 1.00 times as long" in sentences
    assert len(list(results.glob("figures/traces/*/timeline.png"))) == 1
    assert (results / "figures" / "phases" / "5-efp.txt").exists()

    def reruns():
        plan = snakemake(tmp_path, {"phases": phases}, "phases", "--dry-run")
        return re.findall(r"wildcards: (.*)", plan.stdout + plan.stderr)

    assert reruns() == []
    (folder / "new.csv").write_text("cycles,instructions\n5,4\n")
    assert reruns() == ["trace=new"] * 3 + ["target=phases"]
    (folder / "new.csv").unlink()
    (tmp_path / "labels.csv").write_text("interval,phase\n0,early\n600,late\n")
    assert reruns() == [f"trace={slug(NAME)}"] * 2 + ["target=phases"]


@pytest.mark.parametrize(
    ("phases", "message"),
    [
        ({"classifiers": ["kmeans"]}, "should be one of table, 2kmeans"),
        ({"predictors": ["svm+"]}, "should be one of dt"),
        ({"labels": [{"trace": "b", "file": "x"}]}, "no trace is called b. Name one of: a"),
        ({"labels": [{"trace": "a", "file": "x"}] * 2}, "twice"),
        ({"labels": [{"trace": "a", "file": {"example": "x"}}]}, "fit only its own traces"),
    ],
)
def test_config_mistakes(phases, message):
    with pytest.raises(InputError, match=message):
        PhasePlan(load_config({"phases": {"traces": ["a.csv"], **phases}}), {"a": "a"})
