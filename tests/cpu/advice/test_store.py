import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import planted
import pytest

from corecast import api
from corecast.cpu.advice.store import load_advisor
from corecast.tables import read_table


def test_the_stored_layout_changes_only_with_its_format_number(results):
    """If this fails, users' stored models no longer open: raise FORMAT and write a migration."""
    assert json.loads((results / "advisor/advisor.json").read_text())["format"] == 3
    with np.load(results / "advisor/arrays.npz") as arrays:
        shapes = {name: arrays[name].shape[1:] for name in arrays if "." not in name}
        of_a_process = {name[2:] for name in arrays if name.startswith("0.")}
    workloads = len(api.workloads(results=results))
    assert shapes == {
        **dict.fromkeys(["dispersion", "cores", "threads", "vendor", "design", "line"], ()),
        **dict.fromkeys(["quirk", "is_host", "intercept", "noise", "quirk_sd", "is_marker"], ()),
        **dict.fromkeys(["prior_weight", "scaling_class", "moves", "processes"], ()),
        **dict.fromkeys(["coefficients", "mean_features", "class_mean"], (39,)),
        **dict.fromkeys(["coefficient_covariance", "class_covariance"], (39, 39)),
        **{"traits": (11,), "trait_variance": (11,), "covariates": (16,), "quirks": (workloads,)},
        "profiles": (min(workloads, 24),),
    }
    assert of_a_process == {
        *("workloads", "kernel.variances", "kernel.length_scales"),
        *(f"space.{name}" for name in ("names", "centre", "scale", "covariance")),
        *(f"points.{name}" for name in ("position", "missing", "cpu", "family")),
        *(f"fit.{name}" for name in ("replicates", "targets", "centre", "spread", "slopes")),
        *("fit.calibration", "fit.generation_variance"),
    }


def test_an_advisor_of_format_2_still_answers_with_every_result(tmp_path):
    """It was stored by corecast 0.2.0 from the same CPUs as format 1, and `planted.instances`."""
    shutil.copytree(Path(__file__).with_name("synthetic-format-2"), tmp_path, dirs_exist_ok=True)
    before = {path: path.read_bytes() for path in (tmp_path / "advisor").iterdir()}
    cpus = planted.catalog(30).set_index("cpu", drop=False)
    on_cpus = planted.true_seconds(cpus, planted.LAWS["render"])
    rented = 600 / planted.instance_speed(0.9)
    for truth, given in ((on_cpus, on_cpus[:6]), (rented, rented[::6])):
        runs, every = given.reset_index(name="seconds"), truth.index.to_frame(index=False)
        table = api.rank(runs, candidates=every, results=tmp_path).set_index(truth.index.name)
        assert len(table) == len(truth) and table["synthetic"].all()
        assert (table["estimate"] / truth - 1).abs().median() < 0.06
    stored = pd.concat(map(read_table, (tmp_path / "advisor").glob("*.results.parquet")))
    migrated = load_advisor(tmp_path / "advisor").market.results
    price = load_advisor(tmp_path / "advisor").market.prices_of(["ant.4x"])["price_usd_per_hour"]
    assert price.item() == planted.instances().set_index("instance")["price_usd_per_hour"]["ant.4x"]
    assert sorted(migrated["log_speed"]) == sorted(stored["log_speed"])
    assert before == {path: path.read_bytes() for path in before}


def test_an_advisor_of_format_1_still_answers_and_stays_as_it_was(tmp_path):
    """It was stored by corecast 0.1.0 from `planted.catalog(30)`, of which 24 had results."""
    shutil.copytree(Path(__file__).with_name("synthetic-format-1"), tmp_path, dirs_exist_ok=True)
    before = {path: path.read_bytes() for path in (tmp_path / "advisor").iterdir()}
    cpus = planted.catalog(30).set_index("cpu", drop=False)
    truth = planted.true_seconds(cpus, planted.LAWS["render"])
    for _ in ("migrated now", "migrated before"):
        table = api.rank(truth[:6].reset_index(name="seconds"), results=tmp_path)
        assert len(table) == 30 and table["synthetic"].all()
        assert np.median(np.abs(table["estimate"] / truth[table["cpu"]].to_numpy() - 1)) < 0.06
    stored = read_table(tmp_path / "advisor/measured.parquet").query("cpu == 'Synthetica Q1001'")
    old = api.predict("Q1001", suite="scored", results=tmp_path).iloc[0]
    assert (old["kind"], old["unit"]) == ("measured", "score")
    assert old["estimate"] == pytest.approx(np.exp(-stored["value"].iloc[-1]))
    assert before == {path: path.read_bytes() for path in before}


@pytest.mark.parametrize(
    "name", ["arrays.npz", "offers.parquet", "results.parquet", "prices.parquet"]
)
def test_one_changed_bit_is_noticed(results, tmp_path, name):
    shutil.copytree(results, tmp_path, dirs_exist_ok=True)
    content = bytearray((file := tmp_path / "advisor" / name).read_bytes())
    content[len(content) // 3] ^= 1
    file.write_bytes(content)
    with pytest.raises(api.InputError, match="the model is damaged"):
        api.workloads(results=tmp_path)
