"""Nothing is replaced or deleted that corecast did not write."""

import errno
import io
import os
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from corecast import outputs
from corecast.errors import InputError
from corecast.jobs.earlier import rescue
from corecast.outputs import check_replaceable, remove_own_files, replacing_own_files, write_named

NAMES = st.sampled_from(["a.html", "b.png", outputs.MARKER])
WRITABLE = NAMES.filter(lambda name: name != outputs.MARKER)
STEPS = st.one_of(
    st.tuples(st.sampled_from(["write", "append", "prepend", "link", "delete"]), NAMES),
    st.tuples(st.just("named"), WRITABLE),
    st.tuples(st.sampled_from(["fill", "job", "failing job"]), st.sets(WRITABLE)),
    st.tuples(st.just("clean"), st.none()),
)


def png(width=1):
    Image.new("L", (width, 1)).save(content := io.BytesIO(), "png")
    return content.getvalue()


def user_does(step, path, text):
    old = path.read_bytes() if path.exists() else b""
    path.unlink(missing_ok=True)
    if step == "link":
        (target := path.parent.parent / text.hex()).write_bytes(text)
        path.symlink_to(target)
    elif step != "delete":
        path.write_bytes({"write": text, "append": old + text, "prepend": text + old}[step])


def corecast_does(step, folder, names, number):
    if step == "named":
        write_named(folder / names, png(number + 1) if "png" in names else b"page %d" % number)
    elif step == "clean":
        remove_own_files(folder)
    else:
        in_the_way = [lambda paths: rescue(folder.parent, paths)] * (step != "fill")
        with replacing_own_files(folder, *in_the_way) as new:
            for name in names:
                (new / name).write_text(f"figure {number}")
            if step == "failing job":
                raise InputError("the job failed")


@settings(max_examples=150)
@given(st.lists(STEPS, min_size=2, max_size=10))
def test_whatever_the_user_wrote_outlasts_any_series_of_writes(steps):
    with TemporaryDirectory() as top:
        folder, users = Path(top, "out"), {}
        for number, (step, names) in enumerate(steps):
            if step in ("write", "append", "prepend", "link", "delete"):
                folder.mkdir(exist_ok=True)
                user_does(step, path := folder / names, b"mine %d" % number)
                users[path] = path.exists() and (path.is_symlink(), path.read_bytes())
                continue
            with suppress(InputError):
                corecast_does(step, folder, names, number)
            for path, facts in users.items():
                places = [path, *Path(top).glob(f"earlier/*/out/{path.name}")]
                found = [(p.is_symlink(), p.read_bytes()) for p in places if p.exists()]
                assert not facts or facts in found
                assert not list(Path(top).rglob("*.part"))


@pytest.mark.parametrize(("name", "old", "new"), [("a.html", b"1", b"2"), ("a.png", png(), png(2))])
def test_its_own_file_is_replaced_also_behind_a_link(tmp_path, name, old, new):
    write_named(path := tmp_path / "new folder" / name, old)
    (link := tmp_path / name).symlink_to(path)
    write_named(link, new)
    assert link.is_symlink() and list(path.parent.iterdir()) == [path]
    if name == "a.png":
        Image.open(path).verify()
        assert Image.open(path).size == (2, 1)
    else:
        assert path.read_bytes().startswith(b"2<!--")
    path.chmod(0o444)
    with pytest.raises(InputError, match="write-protected"):
        write_named(path, old)


def test_what_is_no_file_is_refused_before_any_work(tmp_path):
    (tmp_path / "folder").mkdir()
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "device").symlink_to(os.devnull)
    (tmp_path / "nowhere").symlink_to("gone")
    (tmp_path / "loop").symlink_to("loop")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="Name a file"):
            check_replaceable(path)
    for path in (tmp_path / "pipe/below.html", tmp_path / ("long" * 99)):
        with pytest.raises(InputError, match="cannot be written to"):
            check_replaceable(path)


@pytest.mark.parametrize(
    ("number", "remedy"), [(errno.ENOSPC, "Make room"), (errno.EROFS, "that you can write to")]
)
def test_a_write_that_fails_keeps_the_earlier_files(tmp_path, number, remedy):
    with replacing_own_files(tmp_path) as new:
        (new / "a").write_text("earlier")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with (
        pytest.raises(InputError, match=f"{tmp_path}: cannot be written.*{remedy}"),
        replacing_own_files(tmp_path) as new,
        outputs.atomic(new / "a"),
    ):
        raise OSError(number, "a library's own words")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
