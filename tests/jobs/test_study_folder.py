"""Which advisor the commands remember, and what a run may move."""

import json
import shlex
from pathlib import Path

import pytest
import yaml

from corecast import api, public_advisor, rerun
from corecast.config.root import load_config
from corecast.jobs.receipts import Receipt
from corecast.jobs.study_folder import StudyFolder
from corecast.outputs import STUDY_OUTPUTS, write_marker, write_text
from corecast.paths import WORKFLOW_ROOT

PRESET = WORKFLOW_ROOT / "config/public.yaml"
OWN = {"name": "public", "phases": {"traces": ["a.csv"]}}


@pytest.fixture
def run_in(tmp_path, monkeypatch):
    """The remarks of a run in a folder, of the public preset or else of another `public`."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))

    def run(name, preset):
        write_text(tmp_path / name / "own.yaml", "")
        monkeypatch.chdir(tmp_path / name)
        config = load_config(yaml.safe_load(PRESET.read_text()) if preset else OWN)
        folder = StudyFolder(config, [PRESET if preset else "own.yaml"], {})
        remarks = folder.claim(["results/public/advisor"])
        write_text("results/public/advisor/advisor.json", "")
        return " ".join(remarks + folder.remember())

    return run


def test_another_study_named_public_leaves_the_remembered_advisor(run_in, tmp_path):
    assert "now use" in run_in("first", preset=True)
    assert run_in("first", preset=True) == ""
    assert "go on using" in run_in("second", preset=False)
    assert public_advisor.remembered() == tmp_path / "first/results/public"
    assert "This study replaces results/public" in run_in("first", preset=False)
    assert f"in place of {tmp_path}/first" in run_in("third", preset=True)


def test_a_remedy_names_the_preset_and_the_folder(run_in, tmp_path, monkeypatch):
    run_in("it's here", preset=True)
    assert (
        rerun.command(Path("results/public"), "advisor") == "corecast run --preset public advisor"
    )
    monkeypatch.chdir(tmp_path)
    with pytest.raises(api.InputError, match="the model is damaged") as damaged:
        api.workloads()
    words = shlex.split(str(damaged.value).split("`")[1])
    assert words[2:] == ["--preset", "public", "advisor", "--directory", f"{tmp_path}/it's here"]


@pytest.mark.parametrize(
    ("name", "config", "flags"),
    [
        ("public", "../site/corecast/bundle/config/public.yaml", "--preset public advisor"),
        ("example", "the command line", "--preset example advisor"),
        ("mine", "own.yaml", "advisor --configfile own.yaml"),
    ],
)
def test_also_for_a_study_of_an_earlier_release(tmp_path, monkeypatch, name, config, flags):
    monkeypatch.chdir(tmp_path)
    Path("own.yaml").touch()
    write_marker(results := Path("results", name), STUDY_OUTPUTS, config=config)
    assert rerun.command(results, "advisor") == f"corecast run {flags}"


def test_only_its_own_tables_pass_for_results_that_a_config_no_longer_makes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ours, users = (Path(f"results/public/cpu/{name}.parquet") for name in ("summary", "copy"))
    for path in (ours, users):
        write_text(path, "table")
    write_text(
        Receipt.of_log("results/public/logs/a.log").path, json.dumps({"files": {str(ours): ""}})
    )
    StudyFolder(load_config(OWN), [], {}).claim([])
    assert users.exists() and not ours.exists()
