"""The README's example, and the manual's commands."""

import re
import shlex
import shutil

import pandas as pd
import pytest
from support import BIN, ROOT, command, corecast

pytestmark = pytest.mark.workflow
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PUBLIC_TABLES = {
    "cpu/accuracy": "case suite trained_on model group n_measured repetition "
    "mae mae_standardized mape",
    "cpu/ranking": "case suite trained_on method n_measured k top_k_accuracy",
    "cpu/footrule": "suite_a suite_b cpus footrule",
    "phases/classifiers": "trace classifier ccov mean_duration phases",
    "phases/predictors": "trace classifier predictor kind accuracy cpi_error efp",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def shell(script, folder):
    """uv is left out: the tests already run in its environment."""
    return command("bash", "-euo", "pipefail", "-c", script.replace("uv run ", ""), cwd=folder)


def checkout(folder):
    for name in ("Snakefile", "rules", "workflow", "config", "profiles", "resources"):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    return folder


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = checkout(tmp_path_factory.mktemp("example"))
    (start,) = re.findall(r"^(uv run snakemake --cores) 16 +#", PAGES[0].read_text(), re.M)
    assert "SYNTHETIC" in shell(f"{start} 2", folder).stderr
    return folder


def test_the_example_fills_the_public_tables(example):
    for name, columns in PUBLIC_TABLES.items():
        table = pd.read_parquet(example / f"results/example/{name}.parquet")
        assert set(columns.split()) <= set(table)
        assert len(pd.read_csv(example / f"results/example/{name}.csv")) == len(table) > 0
    errors = pd.read_parquet(example / "results/example/cpu/accuracy.parquet")
    errors = errors.pivot_table("mae", "case", "model")
    assert errors.shape == (4, 4)
    assert (errors["gp"] < errors["lr"]).all()
    assert "<strong>synthetic</strong>" in (example / "results/example/report.html").read_text()


def test_a_second_run_only_says_that_the_data_is_synthetic(example):
    done = shell("snakemake --cores 2", example)
    assert "Nothing to be done" in done.stderr
    assert "--configfile config/public.yaml" in done.stderr


def test_snakemakes_own_report_holds_the_figures(example):
    shell("snakemake --report snakemake.html", example)
    assert "toy-server--06-new-cpu" in (example / "snakemake.html").read_text()


def test_lint_asks_only_for_conda_environments(example):
    done = command(BIN / "snakemake", "--lint", cwd=example, check=False)
    points = set(re.findall(r"^ +\* (.*)", done.stderr + done.stdout, re.M))
    assert points == {"Specify a conda environment or container for each rule.:"}


@pytest.mark.parametrize("page", PAGES[1:], ids=lambda page: page.name)
def test_the_commands_of_a_page_run_beside_the_example(page, example, tmp_path):
    shutil.copytree(example / "results", tmp_path / "results")
    for block in blocks(page, "sh"):
        shell(block, tmp_path)
    for block in blocks(page, "python"):
        command(BIN / "python", "-c", block, cwd=tmp_path)
    # What needs the network or a cluster is checked by a dry run.
    for block in blocks(page, "console"):
        for line in re.findall(r"^\$ corecast run (--preset .*)", block, re.M):
            corecast("run", "--dry-run", *shlex.split(line, comments=True), cwd=tmp_path)


def test_the_readmes_purchase_question_gets_the_answer_shown(mirror, tmp_path):
    checkout(tmp_path)
    (block,) = blocks(PAGES[0], "console")
    for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
        script, shown = re.fullmatch(r"(.*?<<'EOF'\n.*?\nEOF|[^\n]*)\n(.*)", step, re.S).groups()
        printed = shell(script, tmp_path).stdout
        cpus = (re.findall(r"^ +\d+  (\S.*?)  ", text, re.M)[:2] for text in (shown, printed))
        assert next(cpus) == next(cpus)


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
