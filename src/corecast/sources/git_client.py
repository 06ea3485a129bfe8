"""Reading some files of one commit from a git server.

There is no checkout: paths never touch the disk, and no filter or line-ending setting applies.
"""

import os
import subprocess
from collections.abc import Callable, Generator, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from corecast.errors import InputError

_TIMEOUT_S = 3600
_SETTINGS = (
    "core.hooksPath=/dev/null",
    "credential.interactive=false",
    "fetch.negotiationAlgorithm=noop",
    "gc.auto=0",
    "maintenance.auto=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=120",
)
_PROTOCOLS = ("https", "http", "git")
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": ":".join(_PROTOCOLS),
    "GIT_ASKPASS": "",
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
}
# Any other GIT_ variable may point at the user's own repository, as it does inside a hook.
_INHERITED = ("GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_PROXY_", "GIT_SSL_")


class Member(NamedTuple):
    path: str
    size: int
    read: Callable[[], bytes] | None
    """None for a link or a submodule. It must be called before the next member is taken."""


def members_of_commit(
    url: str, commit: str, is_wanted: Callable[[str], bool], folder: Path
) -> Generator[Member, None, None]:
    """Fetch the commit's trees into `folder`, then all the wanted blobs in one request."""
    git = _Git(url, commit, folder)
    git.run("init", "--bare", "--template=")
    git.run("remote", "add", "--", "origin", url)
    git.pass_over_a_rewrite()
    fetch = ("fetch", "--no-tags", "--filter=blob:none")
    git.run(*fetch, "--depth=1", "--", "origin", commit)
    blobs = {}
    for line in git.run("ls-tree", "-r", "-z", commit).split(b"\0")[:-1]:
        details, _, name = line.partition(b"\t")
        mode, _, blob = details.split()
        if is_wanted(path := name.decode(errors="surrogateescape")):
            if mode.startswith(b"100"):
                blobs[path] = blob
            else:
                yield Member(path, 0, None)
    # A server without filters has sent everything already.
    objects = git.run("rev-list", "--objects", "--quiet", "--missing=print", commit).split()
    if missing := set(blobs.values()) & {line.removeprefix(b"?") for line in objects}:
        git.run(*fetch, "--no-write-fetch-head", "--stdin", "origin", given=b"\n".join(missing))
    yield from git.contents(blobs)


class _Git:
    def __init__(self, url: str, commit: str, folder: Path) -> None:
        self._url, self._commit, self._folder = url, commit, folder
        settings = (word for setting in _SETTINGS for word in ("-c", setting))
        self._command = ["git", f"--git-dir={folder / 'repository'}", *settings]
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith(_INHERITED)
        } | _ENVIRONMENT
        self._rewritten = ""

    def pass_over_a_rewrite(self) -> None:
        """Many have git rewrite https to ssh, which could ask for a passphrase."""
        address = self.run("ls-remote", "--get-url", "origin").decode(errors="replace").strip()
        if address.partition("://")[0] not in _PROTOCOLS:
            self._rewritten = address
            # The longest `insteadOf` wins.
            self.run("config", f"url.{self._url}.insteadOf", self._url)

    def run(self, *arguments: str, given: bytes = b"") -> bytes:
        try:
            done = subprocess.run(
                [*self._command, *arguments],
                input=given,
                capture_output=True,
                env=self._environment,
                timeout=_TIMEOUT_S,
            )
        except (FileNotFoundError, PermissionError) as error:
            raise InputError(
                f"{self._url}: a git source needs git, which is not on the PATH. Install git "
                "2.29 or later, or set CORECAST_MIRROR."
            ) from error
        except subprocess.TimeoutExpired as error:
            raise self._failure("no answer in time") from error
        if done.returncode:
            lines = done.stderr.decode(errors="replace").splitlines() or ["no message"]
            cause = next((x for x in lines if x.startswith(("fatal:", "error:"))), lines[-1])
            raise self._failure("".join(filter(str.isprintable, cause))[:300])
        return done.stdout

    def contents(self, blobs: dict[str, bytes]) -> Iterator[Member]:
        wanted = self._folder / "wanted"
        wanted.write_bytes(b"".join(blob + b"\n" for blob in blobs.values()))
        command = [*self._command, "cat-file", "--batch", "--buffer"]
        with (
            wanted.open("rb") as ids,
            subprocess.Popen(
                command, stdin=ids, stdout=subprocess.PIPE, env=self._environment
            ) as p,
        ):
            stream = cast(BinaryIO, p.stdout)
            for path in blobs:
                header = stream.readline().split()
                if header[1:2] != [b"blob"]:
                    raise self._failure(f"it did not send {path!r}")
                size = int(header[2])
                yield Member(path, size, partial(stream.read, size))
                stream.readline()

    def _failure(self, cause: str) -> InputError:
        if self._rewritten:
            return InputError(
                f"{self._url}: commit {self._commit} could not be fetched ({cause}). Your git "
                f"config rewrites the address to {self._rewritten} (url.*.insteadOf), but corecast "
                "fetches only over https. Remove the rewrite if it names this whole address. For "
                "a private repository, set up a git credential helper, or set CORECAST_MIRROR."
            )
        return InputError(
            f"{self._url}: commit {self._commit} could not be fetched ({cause}). Check the "
            "address, the commit and the network. corecast never asks for a password."
        )
