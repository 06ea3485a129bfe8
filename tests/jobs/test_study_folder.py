"""Which advisor the commands remember, and what a run may move."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

from corecast import api, public_advisor, rerun
from corecast.config.root import load_config
from corecast.config.suites import CpuData, Suite
from corecast.cpu.advice.provenance import changes
from corecast.jobs.earlier import set_aside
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
        return " ".join(remarks + folder.note_current_advisor())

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


def test_a_preset_does_not_take_over_another_configs_study(run_in):
    def check():
        StudyFolder(load_config(yaml.safe_load(PRESET.read_text())), [PRESET], {}).check([])

    run_in("preset", preset=True)
    check()
    run_in("toy", preset=False)
    with pytest.raises(api.InputError, match=r"study of own\.yaml, which the preset would replace"):
        check()


def test_a_file_in_the_place_of_a_folder_is_to_be_renamed(tmp_path):
    for name in ("earlier", "report.html"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(api.InputError, match=r"/earlier is a file, .* Rename that file"):
        set_aside(tmp_path, [tmp_path / "report.html"])


SUITE = {"name": "s", "files": ["a.csv"]}
DOWNLOAD = {"url": "https://example.org/cpus.csv", "sha256": "0" * 64}
CPU = {"catalogs": [DOWNLOAD], "suites": [SUITE]}


def claimed(values):
    write_text("own.yaml", yaml.safe_dump(values))
    (folder := StudyFolder(load_config(values), ["own.yaml"], {})).claim([])
    return folder


@pytest.mark.parametrize(
    ("edit", "changed"),
    [
        ({"suites": [SUITE | {"files": ["b.csv"]}]}, "suites"),
        ({"suites": [SUITE | {"benchmark": "v2"}]}, "suites"),
        ({"catalogs": [DOWNLOAD, "b.csv"]}, "catalogs"),
        ({"catalogs": [DOWNLOAD | {"sha256": "1" * 64}]}, "catalogs"),
        ({"cloud": {"results": ["b.csv"]}}, "cloud"),
        ({"models": ["lr"], "repetitions": 2}, None),
        ({"catalogs": [DOWNLOAD | {"credit": "Us"}]}, None),
        ({"suites": [SUITE | {"files": ["./a.csv", "a.*"]}]}, None),
        (CpuData(catalogs=[DOWNLOAD], suites=[Suite(**SUITE)]).model_dump(), None),
    ],
)
def test_an_advisor_is_older_than_a_config_of_other_data(tmp_path, monkeypatch, edit, changed):
    monkeypatch.chdir(tmp_path)
    for name in ("a.csv", "b.csv"):
        Path(name).touch()
    claimed({"cpu": CPU}).note_current_advisor()
    results, edited = Path("results/mine"), {"cpu": CPU | edit, "seed": 1}
    expected = [f"cpu.{changed} has changed in own.yaml"] if changed else []
    write_text("own.yaml", yaml.safe_dump(edited))
    assert list(changes(results, {})) == expected
    for of_no_use in ("cpu: [", yaml.safe_dump(edited | {"name": "other"})):
        write_text("own.yaml", of_no_use)
        assert not list(changes(results, {}))
    folder = claimed(edited)
    assert list(changes(results, {})) == expected
    folder.note_current_advisor()
    assert not list(changes(results, {}))


def test_a_missing_advisor_does_not_give_way_to_the_remembered_one(run_in, tmp_path, monkeypatch):
    run_in("public", preset=True)
    monkeypatch.chdir(tmp_path)
    claimed({"phases": {"traces": ["a.csv"]}})
    with pytest.raises(api.InputError, match="public/advisor: the model is damaged"):
        api.workloads()
    claimed({"cpu": CPU})
    for results in (None, "results/mine", None):
        with pytest.raises(api.InputError, match=r"^results/mine: holds no .*file own\.yaml`"):
            api.workloads(results=results)
        if results:
            shutil.rmtree("state")
