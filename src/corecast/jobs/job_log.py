"""How a job speaks to the user: by marked lines in its log, which the terminal follows.

That works from any node of a cluster, and never breaks into the progress bar.
"""

from contextlib import suppress
from pathlib import Path

ERROR = "corecast: error:"
_MARK = "! "


def say(message: str) -> None:
    print("".join(f"{_MARK}{line}\n" for line in message.splitlines()), end="", flush=True)


class LogFollower:
    """Follows the log of a job that is about to start."""

    def __init__(self, path: str) -> None:
        self.path, self._offset = Path(path), 0
        with suppress(OSError):  # the job then says what is wrong with the folder
            self.path.unlink(missing_ok=True)

    def news(self) -> list[str]:
        """What the job has said since the last call."""
        content = b""
        with suppress(OSError), self.path.open("rb") as file:
            file.seek(self._offset)
            content = file.read()
        content = content[: content.rfind(b"\n") + 1]
        self._offset += len(content)
        lines = content.decode(errors="replace").splitlines()
        return [line.removeprefix(_MARK) for line in lines if line.startswith(_MARK)]
