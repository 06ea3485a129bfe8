"""What downloads and crawls share: who we are, the pace of requests, and retrying them."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import requests

from corecast.errors import InputError
from corecast.outputs import write_text

ROBOT_NAME = "corecast"
USER_AGENT = f"{ROBOT_NAME}/{version('corecast')} (CPU performance research tool)"
TIMEOUT_S = (10, 60)
"""To connect, and between two pieces of an answer."""
RETRY_WAITS_S = (1.0, 2.0, 4.0)
LONGEST_WAIT_S = 3600
TOO_MANY_REQUESTS = "HTTP 429, too many requests"

Answer = TypeVar("Answer")


class UnavailableError(Exception):
    """The answer did not arrive, but may at another time."""


class PausedError(InputError):
    """The host asks for a longer pause than a run should wait."""


@dataclass
class Pace:
    """Spaces the requests to one host. The caller holds that host's lock."""

    note: Path
    """Has the earliest time of the next request, which so binds later jobs and runs too."""
    delay_s: float
    say: Callable[[str], None]

    def retried(self, url: str, request: Callable[[], Answer]) -> Answer:
        """The result of `request`, which is tried again whenever it raises a RequestException."""
        waits_s = iter(RETRY_WAITS_S)
        while True:
            self._wait(url)
            self.hold_off()
            pause_s, cause = 0.0, ""
            try:
                return request()
            except requests.RequestException as error:
                cause, pause_s = _cause_of(error), _retry_after_s(error.response)
                if (wait_s := next(waits_s, None)) is None:
                    raise UnavailableError(cause) from error
                pause_s = max(pause_s, wait_s, self.delay_s)
                if pause_s <= LONGEST_WAIT_S:
                    self.say(f"{url}: {cause}; next try in {pause_s:.0f} s")
            finally:
                self.hold_off(pause_s, cause)

    def hold_off(self, seconds: float = 0, cause: str = "") -> None:
        write_text(self.note, f"{time.time() + max(seconds, self.delay_s) + 0.001:.3f} {cause}")

    def _wait(self, url: str) -> None:
        moment, cause = 0.0, ""
        with suppress(FileNotFoundError, ValueError):
            number, _, cause = self.note.read_text().partition(" ")
            moment = float(number)
        if moment - time.time() > LONGEST_WAIT_S:
            until = f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M} ({cause or 'Retry-After'})"
            raise PausedError(f"{url}: the site asks for a pause until {until}. Run again then.")
        time.sleep(max(moment - time.time(), 0))


def is_temporary(status: int) -> bool:
    return status in (408, 429) or status >= 500


def _retry_after_s(response: requests.Response | None) -> float:
    """The wait that the server asks for, as seconds or as a date; 0 if it asks for none."""
    value = "" if response is None else response.headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value[:9])
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except ValueError:
        return 0


def _cause_of(error: requests.RequestException) -> str:
    if error.response is not None and not error.response.ok:
        status = error.response.status_code
        return TOO_MANY_REQUESTS if status == 429 else f"HTTP {status}"
    if isinstance(error, requests.exceptions.SSLError):
        return "the server's certificate is not trusted"
    if isinstance(error, requests.Timeout):
        return "no answer in time"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the answer broke off"
    if isinstance(error, requests.JSONDecodeError | requests.exceptions.ContentDecodingError):
        return "the answer is empty or damaged"
    return "no connection"
