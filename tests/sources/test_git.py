import io
import os
import random
import signal
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path, PurePosixPath

import pytest
from git_server import git_server, pin_of
from hypothesis import given
from hypothesis import strategies as st

from corecast.errors import InputError
from corecast.readers.member import file_of
from corecast.sources import git
from corecast.sources.git import Tree, entries_of
from corecast.sources.patterns import Patterns

pytestmark = pytest.mark.usefixtures("no_mirror")

WANTED = {"runs/a/out": b"one\r\n", "runs/b é/out": b"", "runs/c/out": b"\0two\n\n"}
LARGE = random.Random(0).randbytes(300_000)
OTHERS = {"runs/a/large": LARGE, ".gitattributes": b"* text eol=lf\n"}
COMMIT = "c" * 40


@pytest.fixture
def server(tmp_path):
    with git_server(tmp_path / "server") as started:
        yield started


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def tree(server):
    server.commit({"runs/a/out": LARGE[::-1]})
    return Tree(server.url, server.commit(WANTED | OTHERS), ["runs/*/out"], pin_of(WANTED))


def contents(entries):
    return {entry.member: file_of(entry).content for entry in entries}


def stored(cache):
    return [path for path in cache.rglob("*") if path.is_file() and path.suffix != ".lock"]


def test_only_the_wanted_files_of_the_pinned_commit_travel(server, tree, cache):
    server.commit({"runs/a/out": b"later"})
    entries = entries_of(tree, cache, credit="Someone")
    assert contents(entries) == WANTED
    assert len(server.packs) == 2 and sum(server.packs) < 5000
    assert [path.suffix for path in stored(cache)] == [".zip"]
    assert entries[0].origin == f"{server.url}@{tree.commit[:12]}/runs/a/out"
    assert entries[0].credit == "Someone"


def test_two_uses_at_once_share_one_fetch(server, tree, cache):
    with ThreadPoolExecutor() as pool:
        a, c = pool.map(lambda only: entries_of(tree, cache, [only]), ["runs/a", "**/c/*"])
    assert [entry.member for entry in a + c] == ["runs/a/out", "runs/c/out"]
    assert len(server.packs) == 2
    with pytest.raises(InputError, match="`only` matches none of the 3 files"):
        entries_of(tree, cache, ["other"])


def test_a_server_without_filters_gives_the_same_files(server, tree, cache):
    server.git("config", "uploadpack.allowFilter", "false")
    assert contents(entries_of(tree, cache)) == WANTED
    assert len(server.packs) == 1


def test_a_wrong_commit_is_named(tree, cache):
    with pytest.raises(InputError, match=f"commit {COMMIT} could not be fetched"):
        entries_of(replace(tree, commit=COMMIT), cache)
    assert not stored(cache)


@pytest.mark.parametrize("change", [{"runs/a/out": b"one\n"}, {"runs/d/out": b""}])
def test_changed_content_is_refused_even_with_the_old_files_cached(server, tree, cache, change):
    entries_of(tree, cache)
    changed = replace(tree, commit=server.commit(WANTED | change))
    with pytest.raises(InputError, match=f"wrong hash.*files have {pin_of(WANTED | change)}"):
        entries_of(changed, cache)
    assert len(stored(cache)) == 1


def test_a_kill_halfway_leaves_no_archive_and_the_next_run_cleans_up(server, tree, cache):
    tree = replace(tree, paths=["**"], sha256=pin_of(WANTED | OTHERS))
    script = "from pathlib import Path; from corecast.sources.git import Tree, entries_of; "
    script += f"entries_of({tree!r}, Path({str(cache)!r}))"
    server.halfway = lambda: os.killpg(job.pid, signal.SIGKILL)
    job = subprocess.Popen([sys.executable, "-c", script], start_new_session=True)
    assert job.wait(60) == -signal.SIGKILL
    assert stored(cache) and not list(cache.glob("git/*.zip"))
    assert contents(entries_of(tree, cache)) == WANTED | OTHERS
    assert len(stored(cache)) == 1


def test_a_connection_that_breaks_off_is_a_message(server, tree, cache):
    server.halfway = lambda: None
    with pytest.raises(InputError, match="could not be fetched"):
        entries_of(tree, cache)
    assert not stored(cache)


def test_a_damaged_archive_is_fetched_again(tree, cache):
    entry = entries_of(tree, cache)[0]
    Path(entry.path).write_bytes(b"damaged")
    with pytest.raises(InputError, match="--forcerun gather"):
        contents([entry])
    assert contents(entries_of(tree, cache)) == WANTED


def test_no_password_is_asked_for(server, tree, cache, tmp_path, monkeypatch):
    (askpass := tmp_path / "askpass").write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    askpass.chmod(0o700)
    for name in ("GIT_ASKPASS", "SSH_ASKPASS"):
        monkeypatch.setenv(name, str(askpass))
    server.is_private = True
    with pytest.raises(InputError, match="never asks for a password"):
        entries_of(tree, cache)
    assert not (tmp_path / "asked").exists()


def test_a_rewrite_to_ssh_is_passed_over_or_named(server, tree, cache, tmp_path, monkeypatch):
    def rewrite(start, to):
        (tmp_path / "gitconfig").write_text(f'[url "{to}"]\ninsteadOf = {start}\n')

    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    site = server.url.removesuffix("owner/data.git")
    for number, ssh in enumerate(["git@127.0.0.1:", "ssh://git@127.0.0.1/"]):
        rewrite(site, ssh)
        assert contents(entries_of(tree, cache / str(number))) == WANTED
    server.is_private = True
    with pytest.raises(InputError, match=r"rewrites the address to ssh://git@127.0.0.1/owner"):
        entries_of(tree, cache)
    server.is_private = False
    rewrite(f"{site}moved/", f"{site}owner/")
    moved = replace(tree, url=f"{site}moved/data.git")
    assert contents(entries_of(moved, cache)) == WANTED


def test_the_users_own_repository_is_left_alone(tree, cache, tmp_path, monkeypatch):
    for name in ("GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_WORK_TREE"):
        monkeypatch.setenv(name, str(tmp_path / "own"))
    assert contents(entries_of(tree, cache)) == WANTED
    assert not (tmp_path / "own").exists()


def test_without_git_the_message_says_so(tree, cache, monkeypatch):
    monkeypatch.setenv("PATH", str(cache))
    with pytest.raises(InputError, match="needs git, which is not on the PATH"):
        entries_of(tree, cache)


def test_an_address_is_never_an_option(tree, cache, tmp_path):
    with pytest.raises(InputError, match="could not be fetched"):
        entries_of(replace(tree, url=f"--upload-pack=touch {tmp_path}/ran"), cache)
    assert not (tmp_path / "ran").exists()


def test_a_link_is_refused_only_if_it_is_wanted(server, tree, cache):
    tree = replace(tree, commit=server.commit(WANTED | {"runs/link": b"a/out"}, ["runs/link"]))
    assert contents(entries_of(tree, cache)) == WANTED
    with pytest.raises(InputError, match="'runs/link' is a link"):
        entries_of(replace(tree, paths=["runs"]), cache)


def test_limits_and_empty_selections(tree, cache, monkeypatch):
    monkeypatch.setattr(git, "LIMIT_BYTES", 1000)
    with pytest.raises(InputError, match="more than the limit"):
        entries_of(replace(tree, paths=["runs"]), cache)
    with pytest.raises(InputError, match="matches no file"):
        entries_of(replace(tree, paths=["out"]), cache)


@pytest.fixture
def mirrored(tmp_path, monkeypatch, unreachable):
    """Packs (path, content) pairs into a mirror. Content that is text makes a link."""
    monkeypatch.setenv("CORECAST_MIRROR", str(tmp_path / "mirror"))
    packed = tmp_path / "mirror" / "owner" / "data" / f"{COMMIT}.tar.xz"
    packed.parent.mkdir(parents=True)

    def pack(members):
        with tarfile.open(packed, "w:xz", preset=0) as archive:
            for path, content in members:
                info = tarfile.TarInfo(path)
                if isinstance(content, str):
                    info.type, info.linkname, content = tarfile.SYMTYPE, content, b""
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))
        return Tree(f"{unreachable}/owner/data.git", COMMIT, ["**/out"], pin_of(WANTED)), packed

    return pack


def test_a_mirror_is_verified_by_contents_however_it_was_packed(mirrored, cache):
    tree, _ = mirrored((f"./{path}", text) for path, text in reversed((WANTED | OTHERS).items()))
    assert contents(entries_of(tree, cache)) == WANTED


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("../out", b"x", "unsafe path"),
        ("/out", b"x", "unsafe path"),
        ("a\nb/out", b"x", "unsafe path"),
        ("link/out", "../runs/a/out", "a link"),
        ("runs/a/out", b"one\r\n", "a repeat"),
        ("more/out", b"x", "wrong hash"),
    ],
)
def test_a_bad_mirror_is_refused(mirrored, cache, path, content, message):
    tree, _ = mirrored([*WANTED.items(), (path, content)])
    with pytest.raises(InputError, match=message):
        entries_of(tree, cache)
    assert not stored(cache)


def test_a_cut_or_absent_mirror_is_explained(mirrored, cache):
    tree, packed = mirrored([("large/out", LARGE)])
    packed.write_bytes(packed.read_bytes()[:200_000])
    with pytest.raises(InputError, match="damaged or cut off"):
        entries_of(tree, cache)
    packed.unlink()
    with pytest.raises(InputError, match=f"Save the commit's files as {packed}"):
        entries_of(tree, cache)


@pytest.mark.parametrize(
    ("pattern", "matched"),
    [
        ("a/*.csv", ["a/x.csv"]),
        ("**/*.csv", ["x.csv", "a/x.csv", "a/b/x.csv"]),
        ("a/", ["a/x.csv", "a/b/x.csv"]),
        ("{a,ab}/x.{csv,txt}", ["a/x.csv", "ab/x.txt"]),
    ],
)
def test_patterns(pattern, matched):
    paths = ["x.csv", "a/x.csv", "a/b/x.csv", "ab/x.txt"]
    assert list(filter(Patterns([pattern]).match, paths)) == matched


@given(st.lists(st.tuples(st.text("ab*?", min_size=1), st.text("ab", min_size=1)), min_size=1))
def test_patterns_agree_with_pathlib(parts):
    pattern, path = ("/".join(names) for names in zip(*parts, strict=True))
    pattern = pattern.replace("**", "*?").replace("**", "*?")
    assert Patterns([pattern]).match(path) == PurePosixPath(path).match(pattern)
