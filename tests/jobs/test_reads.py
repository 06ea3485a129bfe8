"""A job reads the bytes that its receipt names, or it fails."""

from pathlib import Path

import pytest

from corecast.cpu.advice.provenance import changes, record
from corecast.errors import InputError
from corecast.jobs.reads import Reads
from corecast.sources.manifest import describe, write_manifest


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file := Path("runs.csv")).write_text("old")
    return file


@pytest.mark.parametrize(
    ("origin", "remedy"), [("runs.csv", "same command again"), ("https://x/", "Delete list.json")]
)
def test_a_file_that_is_not_as_listed_is_refused(file, origin, remedy):
    write_manifest([describe(file, origin)], "list.json")
    assert len(Reads().listed_in("list.json")) == 1
    for change in (lambda: file.write_text("new"), file.unlink):
        change()
        with pytest.raises(InputError, match=remedy):
            Reads().listed_in("list.json")


def test_so_is_a_change_that_is_undone_before_the_job_ends(file):
    (reads := Reads()).planned(str(file), describe(file, "").sha256)
    reads.check()
    stamp = file.stat().st_ctime_ns
    while file.stat().st_ctime_ns == stamp:  # the clock of a file system moves in steps
        file.write_text("new")
        file.write_text("old")
    with pytest.raises(InputError, match="changed during the run"):
        reads.check()


def test_an_advisor_is_older_than_a_file_that_was_saved_before_it_was_fitted(file):
    entry, results = describe(file, str(file)), Path("results/mine")
    file.write_text("new")
    built_from = record(results, [], [entry], [str(file)])
    assert list(changes(results, built_from)) == ["runs.csv has changed"]
    file.write_text("old")
    assert not list(changes(results, built_from))
