"""The paper's preset on real SPEC CPU2006 results, with few repetitions and short training."""

import pandas as pd
import pytest
import yaml
from geekbench3_fixture import write_geekbench3
from support import ROOT, snakemake

pytestmark = pytest.mark.workflow


@pytest.fixture
def paper(mirror, samples):
    config = yaml.safe_load((ROOT / "config/paper.yaml").read_text())
    config["cpu"]["suites"][0]["files"] = [str(samples / "spec/spec_speed.rebuilt.json.gz")]
    return {"name": "paper", "cpu": config["cpu"] | {"repetitions": 1}}


def accuracy(folder, config):
    snakemake(folder, config, "results/paper/cpu/accuracy.parquet")
    return pd.read_parquet(folder / "results/paper/cpu/accuracy.parquet")


def test_the_models_keep_their_order_on_new_cpus(paper, tmp_path):
    cpu = paper["cpu"]
    cpu |= {"suites": cpu["suites"][:1], "cases": ["new_cpu"], "models": ["lr", "dnn", "gp"]}
    cpu["dnn"] |= {"jobs": 1, "epochs": 60, "decay": True}
    errors = accuracy(tmp_path, paper).groupby("model")["mae"].mean()
    assert errors["gp"] < errors["dnn"] < 0.07 < errors["lr"]


def test_the_paper_preset_runs_all_its_cases_on_stand_ins(paper, tmp_path):
    """Geekbench 3 is synthetic here, so only the shape of the results is checked."""
    cpus = [f"Intel Xeon E3-12{n}0{v}" for n in (2, 3, 4, 7) for v in ("", " v2", " v3")]
    cpu = paper["cpu"]
    cpu["suites"][1]["files"] = [str(write_geekbench3(tmp_path / "geek_data.tar.gz", cpus))]
    cpu |= {"measured": [5, 50], "dnn": cpu["dnn"] | {"epochs": 1, "jobs": 1}}
    sizes = accuracy(tmp_path, paper).groupby(["case", "suite", "model"])["n_measured"].max()
    assert len(sizes) == 12
    assert sizes["cross_suite", :, "dnn"].to_dict() == {"geekbench3": 5, "spec2006": 50}
    skipped = pd.read_csv(tmp_path / "results/paper/cpu/skipped.csv")
    assert set(skipped["suite"] + skipped["n_measured"].astype(str)) == {"geekbench350"}
