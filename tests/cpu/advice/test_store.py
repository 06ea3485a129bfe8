import json
import shutil
from pathlib import Path

import numpy as np
import planted
import pytest

from corecast import api
from corecast.tables import read_table


def test_the_stored_layout_changes_only_with_its_format_number(results):
    """If this fails, users' stored models no longer open: raise FORMAT and write a migration."""
    assert json.loads((results / "advisor/advisor.json").read_text())["format"] == 2
    with np.load(results / "advisor/arrays.npz") as arrays:
        shapes = {name[5:]: arrays[name].shape[1:] for name in arrays if name.startswith("cpus.")}
    assert shapes == {
        **dict.fromkeys(["dispersion", "vendor", "family", "intercept", "noise"], ()),
        **dict.fromkeys(["prior_weight", "scaling_class"], ()),
        **dict.fromkeys(["coefficients", "mean_features", "class_mean"], (25,)),
        **dict.fromkeys(["coefficient_covariance", "class_covariance"], (25, 25)),
        **{"traits": (6,), "trait_variance": (6,), "covariates": (11,)},
    }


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


@pytest.mark.parametrize("name", ["arrays.npz", "cpus.parquet", "cloud.results.parquet"])
def test_one_changed_bit_is_noticed(results, tmp_path, name):
    shutil.copytree(results, tmp_path, dirs_exist_ok=True)
    content = bytearray((file := tmp_path / "advisor" / name).read_bytes())
    content[len(content) // 3] ^= 1
    file.write_bytes(content)
    with pytest.raises(api.InputError, match="the model is damaged"):
        api.workloads(results=tmp_path)
