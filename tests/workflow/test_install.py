"""The installed package, outside the checkout. These tests need uv and the package index."""

import shutil
import sys

import pandas as pd
import pytest
import yaml
from small_study import CONFIG, write_files
from support import ROOT, command

pytestmark = [pytest.mark.workflow, pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")]


def built_wheel(folder):
    command("uv", "build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_run_finishes_in_a_folder_with_a_space(source, tmp_path):
    environment, folder, pins = tmp_path / "environment", tmp_path / "my study", tmp_path / "pins"
    pins.write_text(
        command("uv", "export", "--frozen", "--no-hashes", "--no-emit-project", cwd=ROOT).stdout
    )
    command("uv", "venv", "--python", sys.executable, environment, cwd=tmp_path)
    install = ["uv", "pip", "install", "--python", environment, "--constraints", pins]
    command(*install, source(tmp_path), cwd=tmp_path)

    write_files(folder)
    cpu = CONFIG["cpu"] | {"suites": CONFIG["cpu"]["suites"][:1], "models": ["lr"]}
    phases = CONFIG["phases"] | {"traces": ["traces/solver.csv"]}
    (folder / "corecast.yaml").write_text(yaml.safe_dump({"cpu": cpu, "phases": phases}))
    # An empty value lets Python cache bytecode, without which every job compiles its imports.
    clean = {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
    done = command(environment / "bin/corecast", "run", cwd=folder, env=clean)
    assert "corecast/bundle/Snakefile" in done.stderr
    assert (folder / "results/mine/report.html").is_file()
    assert set(pd.read_parquet(folder / "results/mine/cpu/accuracy.parquet")["model"]) == {"lr"}
