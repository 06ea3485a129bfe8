"""Talking to a `runner`, on this machine or over the user's ssh."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NoReturn

from corecast.errors import InputError
from corecast.running import runner

_START = "import json,sys;exec(json.loads(sys.stdin.readline()))"
"""No user's text passes through a shell: the runner and its requests come on standard input."""
_SECONDS_TO_END = 10


@dataclass(frozen=True)
class Run:
    """One run of a command. CPU time and memory are those of its whole process tree."""

    start: float
    """On the machine's monotonic clock."""
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    exit_code: int
    output: str
    """The end of what it printed."""
    output_bytes: int
    left_running: int
    """Processes that outlived it, and were ended."""
    busy_seconds: dict[int, float]
    """Of each of the machine's CPUs meanwhile, with whatever work."""


class Link:
    """To a `host` as ssh knows it, or to this machine. Closing it ends all that it started."""

    def __init__(self, host: str | None, streams: Sequence[int] = ()) -> None:
        """`streams` are descriptors for the input, output and errors of local commands."""
        self.host, self._streams, self._errors = host, list(streams), TemporaryFile()  # noqa: SIM115
        argv = [sys.executable, "-I", "-S", "-c", _START]
        if host is not None:
            argv = ["ssh", "-T", "-o", "ServerAliveInterval=30", "--", host]
            argv.append(f"python3 -I -c '{_START}'")
        try:
            self._process = subprocess.Popen(
                argv,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                pass_fds=streams,
                # Ctrl-Z must not stop the clock's reader, but ssh may ask for a password.
                start_new_session=host is None,
            )
        except FileNotFoundError as error:
            raise InputError("--host needs the program ssh. Install it.") from error
        self._send(Path(runner.__file__).read_text())
        while self._line().strip() != runner.READY.encode():
            pass  # a login's greetings

    @property
    def pid(self) -> int:
        """Of the parent of the commands, if they run here."""
        return self._process.pid

    def interrupt(self) -> None:
        """Pass a Ctrl-C on to the command."""
        self._process.send_signal(signal.SIGUSR1)

    def read(self, patterns: Sequence[str]) -> dict[str, str]:
        """The text of each file that matches one of these absolute patterns."""
        self._send({"read": list(patterns)})
        return json.loads(self._line())

    def run(self, argv: Sequence[str], cpus: Sequence[int], keep_stdout: bool = True) -> Run:
        words = [os.fsencode(word).decode("latin-1") for word in argv]
        request = {"argv": words, "cpus": list(cpus), "keep_stdout": keep_stdout}
        self._send(request | {"streams": self._streams})
        reply = json.loads(self._line())
        if "error" in reply:
            remedy = "Check its path. A pipe or a `&&` needs a shell, as in: sh -c 'a | b'"
            raise self.error(f"{argv[0]!r} cannot be started ({reply['error']}). {remedy}")
        reply["output"] = reply["output"].encode("latin-1").decode(errors="replace")
        return Run(**reply | {"busy_seconds": dict(reply["busy_seconds"])})

    def error(self, message: str) -> InputError:
        return InputError(f"{self.host}: {message}" if self.host else message)

    def close(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_END)
        self._process.kill()

    def _send(self, message: Any) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # the missing reply will say why
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def _line(self) -> bytes:
        assert self._process.stdout
        return self._process.stdout.readline() or self._lost()

    def _lost(self) -> NoReturn:
        self.close()
        self._errors.seek(0)
        said = self._errors.read().decode(errors="replace").strip().splitlines()
        why = f" ({' '.join(said[-2:])})" if said else ""
        if self.host is None:
            raise InputError(f"The process that times the command has ended{why}.")
        raise self.error(
            f"the connection has ended{why}. Check that `ssh {self.host} python3 -V` works."
        )
