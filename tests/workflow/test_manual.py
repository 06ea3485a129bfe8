"""The README's example, and the manual's commands."""

import re
import shlex
import shutil

import pandas as pd
import pytest
import yaml
from manual import blocks, checkout, shell
from small_study import CONFIG, write_files
from support import BIN, ROOT, command, corecast
from typer.main import get_command

from corecast.cli import app
from corecast.config.root import load_config

pytestmark = pytest.mark.workflow
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
WITH_EXAMPLES = [
    *("choosing-a-cpu", "choosing-an-instance", "moving-a-fleet", "phases", "studies", "clusters"),
    *("reference/measurements", "reference/traces", "reference/sources"),
]
PUBLIC_TABLES = {
    "cpu/accuracy": "case suite trained_on model group n_measured repetition "
    "mae mae_standardized mape",
    "cpu/ranking": "case suite trained_on method n_measured k top_k_accuracy",
    "cpu/footrule": "suite_a suite_b cpus footrule",
    "phases/classifiers": "trace classifier ccov mean_duration phases",
    "phases/predictors": "trace classifier predictor kind accuracy cpi_error efp",
}


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = checkout(tmp_path_factory.mktemp("example"))
    (start,) = re.findall(r"^(uv run snakemake --cores) 16 +#", PAGES[0].read_text(), re.M)
    done = shell(f"{start} 2", folder)
    shown = done.stdout + done.stderr
    assert "SYNTHETIC" in shown
    assert len(shown.splitlines()) < 50
    assert re.search(r"(?s)left.*Which CPU.*What next.*results/example/report.html", shown)
    return folder


def test_the_example_fills_the_public_tables(example):
    for name, columns in PUBLIC_TABLES.items():
        table = pd.read_parquet(example / f"results/example/{name}.parquet")
        assert set(columns.split()) <= set(table)
        assert len(pd.read_csv(example / f"results/example/{name}.csv")) == len(table) > 0
    errors = pd.read_parquet(example / "results/example/cpu/accuracy.parquet")
    errors = errors.pivot_table("mae", "case", "model")
    assert errors.shape == (4, 5)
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


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_commands_of_a_page_run_beside_the_example(name, example, tmp_path):
    shutil.copytree(example / "results", tmp_path / "results")
    page = ROOT / f"docs/{name}.md"
    done = [shell(block, tmp_path) for block in blocks(page, "sh")]
    done += [command(BIN / "python", "-c", b, cwd=tmp_path) for b in blocks(page, "python")]
    # What needs the network or a cluster is checked by a dry run.
    for line in re.findall(r"^\$ corecast run (--preset .*)", page.read_text(), re.M):
        done.append(corecast("run", "--dry-run", *shlex.split(line), cwd=tmp_path))
    configs = [load_config(yaml.safe_load(block)) for block in blocks(page, "yaml")]
    assert done or configs
    assert all(one.stdout for one in done)
    assert not any(config.synthetic for config in configs)


def test_no_other_page_has_examples():
    have = [
        page for page in PAGES[1:] if re.search(r"^```(sh|python|yaml)", page.read_text(), re.M)
    ]
    names = {str(page.relative_to(ROOT / "docs").with_suffix("")) for page in have}
    assert names - set(WITH_EXAMPLES) == {"architecture"}


def test_the_architecture_page_is_enough_to_add_a_model_and_a_reader(tmp_path):
    page = ROOT / "docs/architecture.md"
    package = shutil.copytree(ROOT / "src", checkout(tmp_path) / "src") / "corecast"
    for block in blocks(page, "python"):
        (tmp_path / block.split()[1]).write_text(block)
    (entry,) = re.findall(r"Add `(.*?)` to `MODELS`", page.read_text())
    for module, addition in {
        "cpu/models": f"MODELS |= {{{entry}}}",
        "readers/results": "from . import toy; FORMATS.insert(0, toy.FORMAT)",
    }.items():
        with (package / module / "__init__.py").open("a") as file:
            print(addition, file=file)
    write_files(tmp_path)
    (tmp_path / "toy.txt").write_text("toybench\nD1400 = 8\nD2400 = 4\n")
    suites = [CONFIG["cpu"]["suites"][0], {"name": "toy", "files": ["toy.txt"], "study": False}]
    cpu = CONFIG["cpu"] | {
        "suites": suites,
        "models": ["toy"],
        "cases": ["new_cpu", "new_workload"],
    }
    (tmp_path / "corecast.yaml").write_text(yaml.safe_dump({"cpu": cpu | {"measured": [5]}}))
    tables = [
        "results/mine/cpu/summary.parquet",
        "results/mine/data/suites/toy/measurements.parquet",
    ]
    corecast("run", *tables, cwd=tmp_path, env={"PYTHONPATH": str(package.parent)})
    summary, measured = (pd.read_parquet(tmp_path / table) for table in tables)
    assert list(summary["model"]) == ["toy"] * 2 and summary["mae"].notna().all()
    assert sorted(measured["runtime"]) == [4, 8]


def test_links_lead_to_files_and_headings():
    links = [
        (page, *link)
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for link in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert len(links) > 30
    for page, file, anchor in links:
        target = page.parent / (file or page.name)
        assert target.exists(), f"{page.name}: {file}"
        titles = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
        anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
        assert anchor in anchors, f"{page.name}: {file}#{anchor}"


def test_the_files_and_options_that_pages_name_exist():
    text = "\n".join(page.read_text() for page in PAGES)
    files = re.findall(r"(?<![\w/])(?:benchmarks|resources|config|rules|docs)/[\w/-]+\.\w+", text)
    assert len(files) > 20
    assert [file for file in files if not (ROOT / file).exists()] == ["config/NAME.yaml"]
    commands = get_command(app).commands
    calls = re.findall(
        r"corecast (rank|compare|plan|predict|phases|record|watch)\b([^`|\n]*)", text
    )
    assert len(calls) > 10
    for name, arguments in calls:
        known = {
            option
            for parameter in commands[name].params
            for option in parameter.opts + parameter.secondary_opts
        }
        assert set(re.findall(r"--[\w-]+", arguments.partition(" -- ")[0])) <= known, arguments
