import re
from pathlib import Path

import pytest

from corecast.config.root import load_config
from corecast.errors import InputError
from corecast.jobs.groups import Groups


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


def traces(*sources):
    return Groups(load_config({"phases": {"traces": list(sources)}})).traces


def suite(*sources):
    config = load_config({"cpu": {"suites": [{"name": "s", "files": list(sources)}]}})
    return Groups(config).items["suites/s"]


def test_paths_globs_and_folders_name_each_file_once(tmp_path):
    touch("d/b.csv", "d/a[1].csv", "d/deep/c.txt", "d/.hidden")
    found = suite("d/b.csv", "d/a[1].csv", "d/*.csv", str(tmp_path / "d/b.csv"), "d")
    assert [item["path"] for item in found] == ["d/b.csv", "d/a[1].csv", "d/deep/c.txt"]


def test_traces_are_named_by_as_little_as_tells_them_apart():
    touch("a/run.csv", "b/run.csv", "a/RUN.txt", "a/557.xz_r.dat.gz")
    assert set(traces("a", "b").values()) == {"a/run.csv", "b/run.csv", "RUN.txt", "557.xz_r"}
    urls = [{"url": f"https://{host}.example/t.csv", "sha256": "0" * 64} for host in "ab"]
    assert list(traces(*urls).values()) == ["a.example/t.csv", "b.example/t.csv"]


def test_odd_names_stay_text_and_get_plain_distinct_folders():
    names = ["my run", "my_run", "{trace}", "<b>&amp;", "-rf", "$(id)", "日本", "x" * 200]
    touch(*(f"t/{name}.csv" for name in names))
    found = traces("t")
    assert sorted(found.values()) == sorted(names)
    assert all(re.fullmatch(r"\w[\w.-]{0,90}", folder, re.ASCII) for folder in found)


def test_lists_of_pins_and_pages():
    Path("pins.txt").write_text(f"# note\r\n\r\nhttps://a.example/x {'a' * 64}\r\n")
    Path("pages.txt").write_text("https://a.example/1\n  # note\nhttps://a.example/2\n")
    pin, crawl = suite({"pinned_list": "pins.txt"}, {"page_list": "pages.txt"})
    assert (pin["url"], pin["sha256"]) == ("https://a.example/x", "a" * 64)
    assert crawl["pages"] == ["https://a.example/1", "https://a.example/2"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("gone/*.csv", "no such file"),
        ("empty", "the folder holds no file"),
        ("", "at least 1 character"),
        ({"url": "https://a.example/x"}, "exactly one of sha256 and git_blob"),
        ({"pinned_list": "list.txt"}, "list.txt, line 1: write a URL, a space"),
        ({"page_list": "list.txt"}, "list.txt, line 1: write one URL"),
        ({"pages": []}, "names no page"),
        ({"spec_org": "cint2017.html"}, "starts with http"),
        ({"spec_org": "https://a.example:x/"}, "Port"),
        ({"spec_org": "https://a.example/", "since": 2024}, "write a day"),
        ({"spec_org": "https://a.example/", "sytem": "a"}, "Did you mean 'system'"),
    ],
)
def test_a_bad_source_is_named(source, message):
    Path("empty").mkdir()
    Path("list.txt").write_text("a.example/x\n")
    with pytest.raises(InputError, match=message):
        suite(source)


def test_a_crawl_is_no_trace():
    with pytest.raises(InputError, match="a crawl brings no traces"):
        traces({"pages": ["https://a.example/"]})
