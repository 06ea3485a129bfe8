import json
import re
import sys

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from support import command
from typer.testing import CliRunner

from corecast.cli import app
from corecast.errors import InputError
from corecast.example import traces, write_example

NAME = "<img src=x onerror=alert(1)> $a$.csv"


@pytest.fixture
def phases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_example("traces/solver.csv", "solver.csv")

    def run(*args):
        return CliRunner().invoke(app, ["phases", *map(str, args)], catch_exceptions=False).output

    return run


def test_a_trace_gets_phases_labels_and_a_page_without_the_slow_libraries(tmp_path):
    write_example("traces/solver.csv", tmp_path / NAME)
    program = "from corecast.cli import main; main()"
    done = command(sys.executable, "-X", "importtime", "-c", program, "phases", NAME, cwd=tmp_path)
    assert "pandas" in done.stderr
    assert not re.search(r"\| +(tensorflow|sklearn|scipy|bokeh)$", done.stderr, re.MULTILINE)
    assert "Very predictable" in done.stdout

    folder = tmp_path / f"{NAME}-phases"
    labels = pd.read_csv(folder / "labels.csv")
    by_cpi = {"update": 1, "assemble": 2, "solve": 3, "checkpoint": 4, traces.IDLE: 0}
    planted = [by_cpi[phase] for phase in traces.SOLVER.planted()]
    assert (labels["phase"].fillna(0) == planted).mean() > 0.99
    assert (labels["left_out"] == "idle").sum() == planted.count(0)
    # The program ends on a checkpoint, and its next step would assemble.
    assert pd.read_csv(folder / "forecast.csv")["phase"].iloc[-1] == by_cpi["assemble"]
    page = BeautifulSoup((folder / "report.html").read_text(encoding="utf-8"), "lxml")
    assert page.h1.text == f"Phases of {NAME}"
    assert [image["src"][:15] for image in page("img")] == ["data:image/png;"]
    assert [script.get("src") for script in page("script")] == [None, None]
    assert "<img" not in page("script")[1].text


def test_written_labels_can_be_renamed_and_given_back(phases):
    phases("solver.csv", "--out", "first", "--classifier", "gmm", "--count", 3)
    with pytest.raises(InputError, match="would be overwritten"):
        phases("solver.csv", "--out", "first", "--labels", "first/labels.csv")
    labels = pd.read_csv("first/labels.csv")
    labels.assign(phase=labels["phase"].map({1: "=fast", 2: "b", 3: "c"})).to_csv(
        "own.csv", index=False
    )
    assert "=fast" in phases("solver.csv", "--out", "second", "--labels", "own.csv")
    assert pd.read_csv("second/labels.csv").equals(labels)
    assert pd.read_csv("second/phases.csv")["name"][0] == "'=fast"


@pytest.mark.parametrize("name", ["labels.csv", "report.html"])
@pytest.mark.parametrize("was_ours", [False, True])
def test_a_file_that_the_user_wrote_or_edited_is_not_replaced(phases, tmp_path, name, was_ours):
    (folder := tmp_path / "out").mkdir()
    if was_ours:
        phases("solver.csv", "--out", folder)
    (folder / name).write_text("mine")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(InputError, match=f"corecast did not write {name} there"):
        phases("solver.csv", "--out", folder, "--count", 2)
    assert before == {path: path.read_bytes() for path in folder.iterdir()}


def test_a_second_call_replaces_the_firsts_files_and_no_others(phases, tmp_path):
    phases("solver.csv", "solver.csv", "--out", "out")
    (tmp_path / "out/notes.txt").write_text("mine")
    phases("solver.csv", "--out", "out", "--count", 2)
    assert list(pd.read_csv("out/phases.csv")["phase"]) == [1, 2, 0]
    assert not (tmp_path / "out/comparison.csv").exists()
    assert (tmp_path / "out/notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("planted", "verdict"),
    [
        (np.repeat([0, 1], [170, 30]), "not enough transitions"),
        (np.tile(np.repeat([0, 1], [7, 4]), 30), "Very predictable.*\n.*period of 11 "),
        (np.repeat(np.random.default_rng(0).integers(0, 2, 1500), 2), "Not predictable"),
        (np.r_[np.tile(np.repeat([0, 2], 20), 10), np.zeros(400, int)], "nothing to predict"),
    ],
)
def test_the_verdict_is_honest(phases, trace, planted, verdict):
    table = trace(planted, noise=0.01 * planted.any())
    table[["cycles", "instructions"]].to_csv("plain.csv", index=False)
    assert re.search(verdict, phases("plain.csv"))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["absent.csv"], "cannot be opened"),
        (["short.csv"], "too short"),
        (["solver.csv", "--classifier", "hmm"], "Use one of table"),
        (["solver.csv", "--classifier", "table", "--count", 3], "does not apply"),
        (["solver.csv", "solver.csv", "--labels", "short.csv"], "describes one trace"),
        (["solver.csv", "--core", "zen9"], "Use one of skylake"),
        (["-", "-"], "cannot both be standard input"),
        (["solver.csv", "--out", "short.csv"], "cannot be written to"),
    ],
)
def test_mistakes_get_a_message(phases, tmp_path, args, message):
    (tmp_path / "short.csv").write_text("cycles,instructions\n5,4\n")
    with pytest.raises(InputError, match=message):
        phases(*args)


def test_two_traces_are_compared(phases, trace, tmp_path):
    table = trace(np.repeat([1, 0, 2], [50, 100, 50]), noise=0.01)
    table.to_csv("a.csv", index=False)
    trace(np.repeat([1, 0, 2], [50, 100, 90]), noise=0.01).to_csv("b.csv", index=False)
    assert "Look at phase 3 first: it changed by +0.400 s" in phases("a.csv", "b.csv")
    folder = tmp_path / "a.csv-vs-b.csv-phases"
    assert pd.read_csv(folder / "comparison.csv")["change"][0] == pytest.approx(0.4)
    assert list(pd.read_csv(folder / "stretches.csv")["run"]) == ["before"] * 3 + ["after"] * 3


def test_the_gate_tells_a_slowdown_from_bad_input(phases, trace):
    for name, slow in {"a.csv": 50, "b.csv": 150}.items():
        trace(np.repeat([0, 2], [100, slow]), noise=0.01).to_csv(name, index=False)

    def gate(*args):
        return CliRunner().invoke(app, ["phases", *args, "--format", "json"])

    slower = gate("a.csv", "b.csv", "--fail-above", "5%")
    answer = json.loads(slower.stdout)
    assert (slower.exit_code, answer["failed"]) == (1, True)
    assert [answer["change"], answer["slowdown"]] == pytest.approx([1, 2 / 3])
    assert answer["comparison"][0]["phase"] == 2
    assert gate("a.csv", "b.csv", "--fail-above", "70%").exit_code == 0
    for args, message in {
        ("a.csv", "absent.csv", "--fail-above", "5%"): "cannot be opened",
        ("a.csv", "b.csv", "--fail-above", "5"): "as in 5%",
        ("a.csv", "--fail-above", "5%"): "the earlier and the later",
    }.items():
        refused = gate(*args)
        assert (refused.exit_code, refused.stdout) == (2, "")
        assert message in refused.stderr


def test_a_real_perf_trace(phases, samples):
    assert "496 of 496 intervals" in phases(samples / "perf" / "csv-tonto.csv")
