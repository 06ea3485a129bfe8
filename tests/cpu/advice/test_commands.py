import io
import json
import shutil
import sys

import pandas as pd
import pytest
from support import command, corecast
from typer.testing import CliRunner

from corecast import api
from corecast.cli import app
from corecast.outputs import write_text
from corecast.paths import public_advisor_note

RUNS = "My runs\n\nCPU;Seconds\nQ1001;10,5\nsynthetica q1002;8,25\nQ1003;14\nQ1003;14,2\n"


@pytest.fixture
def runs(tmp_path):
    (tmp_path / "runs.csv").write_text(RUNS)
    return tmp_path / "runs.csv"


def test_the_formats_agree_and_the_plot_is_drawn(results, runs, tmp_path):
    def rank(*options):
        return corecast("rank", runs, "--results", results, *options)

    csv = rank("--format", "csv", "--plot", tmp_path / "price.png")
    table = pd.read_csv(io.StringIO(csv.stdout))
    rows = json.loads(rank("--format", "json").stdout)
    assert [row["cpu"] for row in rows] == list(table["cpu"])
    assert table.set_index("cpu")["measured"].dropna().to_dict() == pytest.approx(
        {"Synthetica Q1001": 10.5, "Synthetica Q1002": 8.25, "Synthetica Q1003": 14.1}, rel=1e-3
    )
    assert "Synthetic example data" in csv.stderr
    assert f"1  {table['cpu'][0]}" in rank().stdout
    assert (tmp_path / "price.png").read_bytes().startswith(b"\x89PNG")


def test_plan_reads_a_plain_list_and_a_table(results, runs, tmp_path):
    (tmp_path / "rack.txt").write_text("Q1001\n\nQ1020\n")
    lists = ["--available", tmp_path / "rack.txt", "--measured", runs]
    done = corecast("plan", *lists, "--results", results, "--format", "json")
    assert [row["cpu"] for row in json.loads(done.stdout)] == ["Synthetica Q1020"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "Q1099"], "Synthetica Q10"),
        (["predict", "Q1001", "--suite", "nope"], "Choose from: apps, mark, planted, scored"),
        (["plan", "--vendor", "Nobody"], "Choose from: Planted, Synthetica"),
        (["plan", "--budget", "1"], "No CPU passes"),
        (["rank", "absent.csv"], "absent.csv"),
    ],
)
def test_mistakes_get_one_message(results, arguments, message):
    done = corecast(*arguments, "--results", results, check=False)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert message in done.stderr


def test_advice_loads_neither_tensorflow_nor_scikit_learn(results, runs):
    program = "import sys; from corecast import api; api.rank(sys.argv[1], results=sys.argv[2]); "
    program += "print(sorted({'tensorflow', 'sklearn'} & set(sys.modules)))"
    assert command(sys.executable, "-c", program, runs, results).stdout.strip() == "[]"


@pytest.mark.skipif(not shutil.which("hyperfine"), reason="hyperfine is not installed")
def test_hyperfines_own_files_are_ranked(results, tmp_path):
    naps = {"Q1001": 0.12, "Q1002": 0.06, "Q1003": 0.24}
    for cpu, nap in naps.items():
        command(
            "hyperfine", "-N", "-r", "2", "--export-json", tmp_path / f"{cpu}.json", f"sleep {nap}"
        )
    files = [tmp_path / f"{cpu}.json" for cpu in naps]
    rows = json.loads(corecast("rank", *files, "--results", results, "--format", "json").stdout)
    medians = [json.loads(file.read_text())["results"][0]["median"] for file in files]
    measured = {row["cpu"][-5:]: row["measured"] for row in rows if row["measured"]}
    assert measured == pytest.approx(dict(zip(naps, medians, strict=True)), rel=0.05)


def test_the_answer_comes_first_and_the_page_has_every_price(with_programs, tmp_path):
    options = ["--like", "compile", "--budget", "500", "--html", tmp_path / "page.html"]
    lines = corecast("rank", *options, "--results", with_programs).stdout.splitlines()
    assert lines[0].startswith("Fastest of ") and "$400" in lines[0]
    assert "3200" in (tmp_path / "page.html").read_text()
    said = corecast("compare", "Q1001", "Q1002", "--like", "script", "--results", with_programs)
    assert "times as fast" in said.stdout.split("\n\n")[0].replace("\n", " ")
    assert "build-" in corecast("workloads", "--results", with_programs).stdout


@pytest.mark.parametrize(("flag", "name"), [("--html", "index.html"), ("--plot", "fig.png")])
def test_only_corecasts_own_page_or_plot_is_replaced(with_programs, tmp_path, flag, name):
    def rank(like):
        arguments = ["rank", "--like", like, flag, str(path), "--results", str(with_programs)]
        CliRunner().invoke(app, arguments, catch_exceptions=False)
        return path.read_bytes()

    path = tmp_path / name
    assert rank("compile") != rank("script")
    path.write_text("mine")
    with pytest.raises(api.InputError, match="corecast did not write it"):
        rank("compile")
    assert path.read_text() == "mine"


def test_the_public_advisor_is_found_from_any_folder(results, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(api.InputError, match="corecast run --preset public advisor"):
        api.plan(2)
    write_text(public_advisor_note(), str(results))
    assert len(api.plan(2)) == 2
