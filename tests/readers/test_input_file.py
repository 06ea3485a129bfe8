import bz2
import gzip
import io
import lzma
import os
import threading
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import BIN, command

from corecast.errors import InputError
from corecast.readers import input_file
from corecast.readers.input_file import InputFile
from corecast.readers.registry import read_file

# Synthetic, and several times the size of one read from a pipe.
COUNTS = pd.DataFrame(
    np.random.default_rng(3).integers(10**8, 10**9, (120_000, 2)),
    columns=["cycles", "instructions"],
)


@pytest.fixture
def piped(tmp_path):
    """Makes a FIFO that gives some chunks of bytes."""

    def fifo(chunks):
        def write():
            with suppress(BrokenPipeError), path.open("wb") as pipe:
                pipe.writelines(chunks)

        os.mkfifo(path := tmp_path / "fifo")
        threading.Thread(target=write, daemon=True).start()
        return path

    return fifo


def perf_text(counts):
    return "".join(
        f"{n + 1}.000000000,{count},,{event},9,100.00,,\n"
        for n, row in enumerate(counts.to_numpy())
        for event, count in zip(("cycles", "instructions"), row, strict=True)
    ).encode()


def workbook(counts):
    counts.to_excel(content := io.BytesIO(), index=False)
    return content.getvalue()


FORMS = {
    "perf": (40_000, perf_text),
    "gzip": (120_000, lambda counts: gzip.compress(perf_text(counts), 1)),
    "bzip2": (50, lambda counts: bz2.compress(perf_text(counts))),
    "xz": (50, lambda counts: lzma.compress(perf_text(counts))),
    "table": (120_000, lambda counts: counts.to_csv(index=False).encode()),
    "read twice": (50, lambda counts: counts.assign(note="a,b").to_csv(index=False).encode()),
    "parquet": (120_000, lambda counts: counts.to_parquet()),
    "compressed parquet": (50, lambda counts: gzip.compress(counts.to_parquet())),
    "xlsx": (50, workbook),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_pipe_is_read_whole(piped, form):
    rows, write = FORMS[form]
    table = read_file(piped([write(COUNTS[:rows])]), "traces").table
    np.testing.assert_array_equal(table[["cycles", "instructions"]], COUNTS[:rows])


def endless():
    while True:
        yield b"y\n" * 50_000


def test_an_endless_pipe_of_another_kind_is_refused_by_its_start(piped):
    with pytest.raises(InputError, match="in no format"):
        read_file(piped(endless()), "traces")


def test_limits_hold_for_a_pipe(piped, monkeypatch):
    monkeypatch.setattr(input_file, "STREAM_LIMIT_BYTES", 6 << 20)
    file = InputFile(piped(endless()))
    with pytest.raises(InputError, match="limit of 2 MB"):
        file.text_within(2 << 20)
    with pytest.raises(InputError, match="limit of 6 MB"):
        file.open_stored().seek(0, io.SEEK_END)


def shell(line, folder):
    (folder / "tmp").mkdir()
    environment = {"TMPDIR": str(folder / "tmp")}
    arguments = ("bash", "-c", line, BIN / "corecast")
    return command(*arguments, cwd=folder, env=environment, check=False)


@pytest.mark.parametrize(
    "line", ['cat t | "$0" read -', 'gzip <t | "$0" read /dev/stdin', '"$0" read <(cat t)']
)
def test_the_command_reads_pipes_and_leaves_nothing_behind(tmp_path, line):
    (tmp_path / "t").write_bytes(perf_text(COUNTS[:20_000]))
    printed = pd.read_csv(io.StringIO(shell(line, tmp_path).stdout))
    np.testing.assert_array_equal(printed[["cycles", "instructions"]], COUNTS[:20_000])
    assert not list((tmp_path / "tmp").iterdir())


def test_phases_of_standard_input_with_piped_labels(tmp_path):
    (tmp_path / "t").write_bytes(perf_text(COUNTS[:200]))
    labels = r"<(printf 'interval,phase\n0,load\n120,solve\n')"
    done = shell(f'cat t | "$0" phases - --labels {labels}', tmp_path)
    assert done.returncode == 0, done.stderr
    phases = pd.read_csv(tmp_path / "stdin-phases" / "phases.csv")
    assert sorted(phases["name"]) == ["load", "solve", "waiting"]


def test_empty_standard_input_is_named(tmp_path):
    assert "standard input: is empty" in shell('true | "$0" read -', tmp_path).stderr


@pytest.mark.parametrize(
    ("path", "name"), [("-", "stdin"), ("/dev/fd/63", "pipe"), ("runs/a.csv", "a.csv")]
)
def test_names_for_outputs(path, name):
    assert InputFile(path).name == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("lines", [1, 30_000])
def test_every_way_to_the_text_agrees(tmp_path, encoding, lines):
    text = "Xeon® 5 µs €é\n" * lines
    (tmp_path / "file").write_bytes(text.encode(encoding))
    file = InputFile(tmp_path / "file")
    with file.open_text() as stream:
        assert stream.read().removeprefix("\ufeff") == file.text == text
    assert set(file.head.splitlines()) == {"Xeon® 5 µs €é"}


@given(st.text("a\né€😀", min_size=30), st.sampled_from(["utf-8", "utf-16-le", "utf-16-be"]))
def test_the_head_never_splits_a_character(tmp_path_factory, text, encoding):
    path = tmp_path_factory.getbasetemp() / "split"
    path.write_bytes(f"\ufeffcycles{text}".encode(encoding))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(input_file, "_HEAD_BYTES", 32)
        head = InputFile(path).head
    assert head.startswith("cycle")
    assert f"cycles{text}".startswith(head)
