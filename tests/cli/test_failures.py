"""However a command fails, the user gets one line."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from support import BIN

from corecast import api
from corecast.example import write_example

TRACE = "solver.csv"


@pytest.fixture(autouse=True)
def _trace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_example("traces/solver.csv", TRACE)


def failure_of(*arguments, **options):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
    done = subprocess.run([BIN / "corecast", *arguments], **options)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    return done.stderr.splitlines()[-1]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize("arguments", [["--help"], ["read", TRACE]])
def test_standard_output_on_a_full_disk(arguments):
    with Path("/dev/full").open("w") as full:
        assert "standard output: cannot be written to (No sp" in failure_of(*arguments, stdout=full)


@pytest.mark.parametrize("arguments", [["run"], ["init"]])
def test_a_folder_that_takes_no_byte(arguments):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    assert "Make room on that disk" in failure_of(*arguments, preexec_fn=no_room)
    assert os.listdir() == [TRACE]  # noqa: PTH208


def test_ctrl_c_in_a_command():
    os.mkfifo("pipe")
    with subprocess.Popen(
        [BIN / "corecast", "read", "pipe"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        with Path("pipe").open("w"):  # returns once the command reads
            run.send_signal(signal.SIGINT)
        assert (run.stderr.read(), run.wait()) == (b"corecast: interrupted.\n", 130)


@pytest.mark.parametrize(
    "arguments",
    [
        {"trace": {"cycles": [1]}},
        {"trace": None},
        {"trace": b"solver.csv"},
        {"other": [TRACE]},
        {"count": "3"},
        {"horizon": 2.5},
        {"labels": {0: "a"}},
        {"classifier": ["jump"]},
    ],
)
def test_a_wrong_type_in_the_api_is_named(arguments):
    with pytest.raises(api.InputError, match=f"{next(iter(arguments))}: "):
        api.phases(**{"trace": TRACE} | arguments)


def test_the_page_of_phases_names_no_folder(tmp_path):
    found = api.phases(tmp_path / TRACE)
    found.write(tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text()
    assert TRACE in page and tmp_path.name not in page
    with pytest.raises(api.InputError, match="Give a path"):
        found.write(None)
