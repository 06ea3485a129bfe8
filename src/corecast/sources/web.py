"""What downloads and crawls share: who we are, how long we wait, and why a request failed."""

import time
from email.utils import parsedate_to_datetime
from importlib.metadata import version

import requests

ROBOT_NAME = "corecast"
USER_AGENT = f"{ROBOT_NAME}/{version('corecast')} (CPU performance research tool)"
TIMEOUT_S = (10, 60)
"""To connect, and between two pieces of an answer."""
RETRY_WAITS_S = (1.0, 2.0, 4.0)
LONGEST_WAIT_S = 3600


def is_temporary(status: int) -> bool:
    return status in (408, 429) or status >= 500


def retry_after_s(response: requests.Response) -> float:
    """The wait that the server asks for, as seconds or as a date; 0 if it asks for none."""
    value = response.headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value[:9])
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except ValueError:
        return 0


def cause_of(error: requests.RequestException) -> str:
    if error.response is not None and not error.response.ok:
        return f"HTTP {error.response.status_code}"
    if isinstance(error, requests.exceptions.SSLError):
        return "the server's certificate is not trusted"
    if isinstance(error, requests.Timeout):
        return "no answer in time"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the answer broke off"
    return "no connection"
