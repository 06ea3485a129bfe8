import gzip
import hashlib
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from corecast.errors import InputError
from corecast.sources import pinned
from corecast.sources.manifest import cache_folder
from corecast.sources.pinned import Pin, fetch

CONTENT = b"hello world\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()
GIT_BLOB = "3b18e512dba79e4c8300dd08aeb37f8e728b8dad"  # from `git hash-object`

pytestmark = pytest.mark.usefixtures("no_mirror")


@pytest.fixture
def url(site):
    site.pages["/data/a%20b.csv"] = CONTENT
    return f"{site.url}/data/a%20b.csv"


def files_in(folder):
    return [
        path for path in folder.rglob("*") if path.is_file() and path.parent.name != "downloads"
    ]


@pytest.mark.parametrize("hashes", [{"sha256": SHA256.upper()}, {"git_blob": GIT_BLOB}])
def test_a_file_is_fetched_once_and_again_only_if_damaged(tmp_path, site, url, hashes):
    path = fetch(Pin(url, **hashes), tmp_path)
    assert fetch(Pin(url, **hashes), tmp_path) == path
    assert len(site.requests) == 1
    path.write_text("damaged")
    assert fetch(Pin(url, **hashes), tmp_path).read_bytes() == CONTENT


def test_temporary_failures_are_retried(tmp_path, site, url):
    site.faults["/data/a%20b.csv"] = [{"status": 500}, {"status": 429}, {"cut": 4}]
    assert files_in(tmp_path) == []
    assert [fetch(Pin(url, SHA256), tmp_path)] == files_in(tmp_path)


@pytest.mark.parametrize(
    ("faults", "message", "requests"),
    [
        ([{"body": "other"}], "wrong hash", 1),
        ([{"status": 404}], "HTTP 404", 1),
        ([{"cut": 4}] * 4, "the answer broke off", 4),
        ([{"status": 429, "headers": {"Retry-After": "86400"}}], "pause until.*HTTP 429", 1),
        ([{"status": 429}] * 4, "too many requests.*half an hour.*CORECAST_MIRROR", 4),
        ([{"body": "other", "headers": {"Content-Encoding": "gzip"}}], "wrong hash", 1),
    ],
)
def test_a_failure_is_named_and_leaves_nothing(tmp_path, site, url, faults, message, requests):
    site.faults["/data/a%20b.csv"] = faults
    with pytest.raises(InputError, match=message):
        fetch(Pin(url, SHA256), tmp_path)
    assert (files_in(tmp_path), len(site.requests)) == ([], requests)


@pytest.mark.parametrize("pin_is_of_the_archive", [True, False])
def test_gzip_encoding_gives_the_file_that_is_pinned(tmp_path, site, url, pin_is_of_the_archive):
    packed = gzip.compress(CONTENT)
    site.faults["/data/a%20b.csv"] = [{"body": packed, "headers": {"Content-Encoding": "gzip"}}]
    wanted = packed if pin_is_of_the_archive else CONTENT
    assert fetch(Pin(url, hashlib.sha256(wanted).hexdigest()), tmp_path).read_bytes() == wanted


def test_what_is_packed_for_the_way_keeps_to_the_limit(tmp_path, site, url, monkeypatch):
    monkeypatch.setattr(pinned, "LIMIT_BYTES", 1000)
    packed = gzip.compress(bytes(100_000))
    site.faults["/data/a%20b.csv"] = [{"body": packed, "headers": {"Content-Encoding": "gzip"}}]
    with pytest.raises(InputError, match="larger than the limit"):
        fetch(Pin(url, SHA256), tmp_path)


def test_jobs_that_share_a_cache_pace_themselves_together(tmp_path, site, monkeypatch):
    monkeypatch.setattr(pinned, "DELAY_S", 0.2)
    site.pages |= {f"/{name}": CONTENT for name in "abc"}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda path: fetch(Pin(site.url + path, SHA256), tmp_path), site.pages))
    assert min(later.at - sooner.at for sooner, later in pairwise(site.requests)) >= 0.2


def test_progress_is_shown(tmp_path, url, monkeypatch):
    monkeypatch.setattr(pinned, "_PROGRESS_EVERY_S", -1)
    said = []
    fetch(Pin(url, SHA256), tmp_path, said.append)
    assert said == [f"{url}: 0.0 of 0.0 MB"]


def test_the_mirror_replaces_the_network_and_is_checked(tmp_path, site, url, monkeypatch):
    monkeypatch.setenv("CORECAST_MIRROR", str(tmp_path / "mirror"))
    with pytest.raises(InputError, match=r"not in CORECAST_MIRROR\. Save it as .*data/a b\.csv"):
        fetch(Pin(url, SHA256), tmp_path)
    (tmp_path / "mirror/data").mkdir(parents=True)
    (tmp_path / "mirror/data/a b.csv").write_bytes(CONTENT)
    with pytest.raises(InputError, match=r"mirror/data/a b\.csv: wrong hash"):
        fetch(Pin(url, "0" * 64), tmp_path)
    assert fetch(Pin(url, SHA256), tmp_path).read_bytes() == CONTENT
    assert not site.requests


def test_a_cache_that_cannot_be_written_is_a_message(tmp_path, url):
    (tmp_path / "cache").touch()
    with pytest.raises(InputError, match="set `cache`"), cache_folder(f"{tmp_path}/cache") as cache:
        fetch(Pin(url, SHA256), cache)
