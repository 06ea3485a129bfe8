"""The installed package, outside the checkout. These tests need uv and the package index."""

import shutil
import sys

import pandas as pd
import pytest
import yaml
from small_study import CONFIG, write_files
from support import ROOT, command

from corecast import api

pytestmark = [pytest.mark.workflow, pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A function from a source to its `corecast`, which replaces the last in a new environment."""
    folder = tmp_path_factory.mktemp("installed")
    environment, pins = folder / "environment", folder / "pins"
    pins.write_text(
        command("uv", "export", "--frozen", "--no-hashes", "--no-emit-project", cwd=ROOT).stdout
    )
    command("uv", "venv", "--python", sys.executable, environment, cwd=folder)

    def install(source):
        options = ["--python", environment, "--constraints", pins]
        command(
            "uv", "pip", "install", *options, "--reinstall-package=corecast", source, cwd=folder
        )
        return environment / "bin/corecast"

    return install


def run_study(corecast, folder, *targets):
    write_files(folder)
    cpu = CONFIG["cpu"] | {"suites": CONFIG["cpu"]["suites"][:1], "models": ["lr"]}
    phases = CONFIG["phases"] | {"traces": ["traces/solver.csv"]}
    (folder / "corecast.yaml").write_text(yaml.safe_dump({"cpu": cpu, "phases": phases}))
    # An empty value lets Python cache bytecode, without which every job compiles its imports.
    clean = {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
    done = command(corecast, "run", *targets, cwd=folder, env=clean)
    assert "corecast/bundle/profiles/default" in done.stderr
    return folder / "results/mine"


def test_a_wheel_finishes_in_a_folder_with_a_space(installed, tmp_path):
    command("uv", "build", "--wheel", "--out-dir", tmp_path, ROOT)
    corecast = installed(next(tmp_path.glob("*.whl")))
    results = run_study(corecast, tmp_path / "my study")
    assert (results / "report.html").is_file()
    assert set(pd.read_parquet(results / "cpu/accuracy.parquet")["model"]) == {"lr"}


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_an_install_from_git_builds_an_advisor(installed, tmp_path):
    results = run_study(installed(f"git+{ROOT.as_uri()}"), tmp_path / "study", "advisor")
    assert set(api.workloads(results=results)["suite"]) == {"server"}
