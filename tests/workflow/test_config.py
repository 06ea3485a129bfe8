import pytest
import yaml
from small_study import write_files
from support import ROOT, corecast, snakemake
from typer.testing import CliRunner

from corecast.cli import app
from corecast.cli.run import Preset, snakemake_arguments
from corecast.config.reference import reference_page
from corecast.config.root import load_config
from corecast.errors import InputError

SUITE = {"name": "own", "files": ["own.csv"]}


@pytest.mark.parametrize("own", [{"cpu": {"suites": [SUITE]}}, {"phases": {"traces": ["t.csv"]}}])
def test_a_config_with_data_of_its_own_gets_nothing_from_the_example(own):
    config = load_config(own)
    assert (config.name, config.synthetic, len(config.sources)) == ("mine", False, 1)
    assert (config.cpu.repetitions, config.cpu.dnn.epochs) == (20, 300)


def test_a_config_without_data_changes_the_example():
    config = load_config({"cpu": {"dnn": {"width": 7}}})
    assert (config.name, config.synthetic, config.cpu.dnn.width) == ("example", True, 7)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (
            {"cpu": {"suites": [SUITE | {"refrence": "x"}]}},
            r"cpu.suites\[0\].refrence: .*'reference'",
        ),
        ({"phase": {"traces": ["t.csv"]}}, "phase: unknown key. Did you mean 'phases'"),
        ({"cpu": {"models": ["svm"]}}, "no model 'svm'; choose from lr, dnn"),
        ({"cpu": {"repetitions": 0}}, "cpu.repetitions: .*greater than 0"),
        ({"name": "../up"}, "name: "),
        ({"cpu": {"suites": [SUITE], "catalogs": [{"example": "catalog.csv"}]}}, "never mix"),
        ({"cpu": {"cross_suite_pairs": [{"suite": "a", "trained_on": "b"}]}}, "two different"),
    ],
)
def test_mistakes_are_named(values, message):
    with pytest.raises(InputError, match=message):
        load_config(values)


def test_the_reference_page_is_up_to_date():
    """Refresh it with `uv run python -m corecast.config.reference > docs/reference/config.md`."""
    assert (ROOT / "docs/reference/config.md").read_text() == reference_page()


def test_a_users_config_goes_on_top_of_a_preset():
    arguments = snakemake_arguments(Preset.public, ["--configfile=a.yaml", "--profile", "slurm"])
    public, slurm = str(ROOT / "config/public.yaml"), str(ROOT / "profiles/slurm")
    assert arguments[2:] == ["--configfile", public, "a.yaml", "--profile", slurm]


@pytest.mark.parametrize(
    "name", ["", *(command.callback.__name__ for command in app.registered_commands)]
)
def test_every_command_has_help(name):
    done = CliRunner().invoke(app, [*name.split(), "--help"], catch_exceptions=False)
    assert done.output.startswith("Usage:")


@pytest.mark.parametrize("profile", ["slurm", "cluster-generic"])
def test_the_installed_plugins_take_the_profiles(profile, tmp_path):
    done = corecast("run", "--profile", profile, "--dry-run", "data", cwd=tmp_path)
    assert "results/example/data/audit.parquet" in done.stdout


@pytest.mark.workflow
def test_a_mistyped_key_stops_the_workflow_with_one_message(tmp_path):
    done = snakemake(tmp_path, {"cpu": {"repetitons": 3}}, check=False)
    assert done.stderr.count("Did you mean 'repetitions'?") == 1
    assert "Traceback" not in done.stderr


@pytest.mark.workflow
def test_the_paper_preset_fits_in_a_few_hundred_jobs(tmp_path):
    done = corecast("run", "--preset", "paper", "--dry-run", "--quiet", "rules", cwd=tmp_path)
    totals = [line.split() for line in (done.stdout + done.stderr).splitlines()]
    assert 100 < next(int(words[1]) for words in totals if words[:1] == ["total"]) < 400


@pytest.mark.workflow
def test_init_sorts_files_by_content_into_a_config_that_runs(tmp_path):
    write_files(tmp_path)
    (tmp_path / "notes.txt").write_text("Remember the milk\n")
    assert "Left out notes.txt" in corecast("init", cwd=tmp_path).stdout
    config = yaml.safe_load((tmp_path / "corecast.yaml").read_text())
    assert config["cpu"]["catalogs"] == ["catalog.csv"]
    assert [suite["files"] for suite in config["cpu"]["suites"]] == [
        ["desktop.tsv"],
        ["server.csv"],
    ]
    assert len(config["phases"]["traces"]) == 2
    corecast("run", "data", cwd=tmp_path)
    assert (tmp_path / "results/mine/data/audit.csv").is_file()
    again = corecast("run", "--configfile", "corecast.yaml", "--", "data", cwd=tmp_path)
    assert "Nothing to be done" in again.stderr
    assert "exists already" in corecast("init", cwd=tmp_path, check=False).stderr
