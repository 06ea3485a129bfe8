"""Asking one web site for pages, as slowly and as openly as it wishes."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urljoin, urlsplit

import requests
from filelock import FileLock, Timeout
from protego import Protego

from corecast.errors import InputError
from corecast.paths import write_text
from corecast.sources import web
from corecast.sources.page_store import PageStore

PAGE_LIMIT_BYTES = 128 << 20
_PAGE_LIMIT_S = 600
_REDIRECTS = 5
_CHALLENGE = re.compile(
    rb"<title>[^<]*(just a moment|attention required|access denied|captcha|security check"
    rb"|are you (a )?(human|robot)|pardon our interruption)|cf_chl_opt",
    re.IGNORECASE,
)


class RefusedError(Exception):
    """The site does not want this client to have the page."""


class MissingError(Exception):
    """The site has no such page."""


class UnavailableError(Exception):
    """The page did not arrive, but may at another time."""


@dataclass(frozen=True)
class _Answer:
    content: bytes = b""
    moved_to: str = ""


def same_site(url: str, other: str) -> bool:
    """One host and port. Moving from http up to https counts as staying."""
    try:
        here, there = urlsplit(url), urlsplit(other)
        on_host = (here.hostname, here.port) == (there.hostname, there.port)
    except ValueError:
        return False
    return on_host and there.scheme in (here.scheme, "https") and not there.username


@contextmanager
def visit(
    url: str, store: PageStore, delay_s: float, say: Callable[[str], None]
) -> Iterator["Site"]:
    """The site of `url`, once no other crawl that shares the store is at its host."""
    lock = FileLock(store.host_note(url, "lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say(f"{urlsplit(url).hostname}: waiting for another crawl of this host to end")
        lock.acquire()
    try:
        with requests.Session() as session:
            session.headers["User-Agent"] = web.USER_AGENT
            yield Site(url, session, store, delay_s, say)
    finally:
        lock.release()


class Site:
    def __init__(
        self,
        url: str,
        session: requests.Session,
        store: PageStore,
        delay_s: float,
        say: Callable[[str], None],
    ) -> None:
        self.delay_s = delay_s
        self._url, self._session, self._say = url, session, say
        self._robots: Protego | None = None
        # On disk, so that the delay and Retry-After also bind the next job, and one after a kill.
        self._not_before = store.host_note(url, "not-before")

    @property
    def was_reached(self) -> bool:
        return self._robots is not None

    def get(self, url: str) -> bytes:
        if not self.was_reached:
            self._read_robots()
        return self._follow(url)

    def _read_robots(self) -> None:
        try:
            rules = self._follow(urljoin(self._url, "/robots.txt"))
        except MissingError:
            rules = b""
        self._robots = Protego.parse(rules.decode("utf-8-sig", errors="replace"))
        self.delay_s = max(self.delay_s, self._robots.crawl_delay(web.ROBOT_NAME) or 0)
        self._hold_off(self.delay_s)

    def _follow(self, url: str) -> bytes:
        for _ in range(_REDIRECTS + 1):
            if self._robots is not None and not self._robots.can_fetch(url, web.ROBOT_NAME):
                raise RefusedError("its robots.txt disallows the page")
            answer = self._with_retries(url)
            if not answer.moved_to:
                return answer.content
            if not same_site(self._url, answer.moved_to):
                raise InputError(
                    f"{url}: redirects to {answer.moved_to}, and a crawl stays on its host. "
                    "If that is the right site, put its address in the config."
                )
            url = answer.moved_to
        raise UnavailableError("its redirects do not end")

    def _with_retries(self, url: str) -> _Answer:
        waits_s = iter(web.RETRY_WAITS_S)
        while True:
            self._wait()
            pause_s = 0.0
            try:
                return self._request(url)
            except requests.RequestException as error:
                cause = web.cause_of(error)
                pause_s = 0 if error.response is None else web.retry_after_s(error.response)
                if (wait_s := next(waits_s, None)) is None:
                    raise UnavailableError(cause) from error
                pause_s = max(pause_s, wait_s, self.delay_s)
                self._say(f"{url}: {cause}; next try in {pause_s:.0f} s")
            finally:
                self._hold_off(max(pause_s, self.delay_s))

    def _request(self, url: str) -> _Answer:
        self._hold_off(self.delay_s)
        with self._session.get(
            url, stream=True, timeout=web.TIMEOUT_S, allow_redirects=False
        ) as response:
            status = response.status_code
            if response.is_redirect:
                return _Answer(moved_to=urljoin(url, response.headers["Location"]))
            if status in (401, 403, 451):
                raise RefusedError(f"HTTP {status}")
            content = _body(url, response)
        if "cf-mitigated" in response.headers or _CHALLENGE.search(content[:50_000]):
            raise RefusedError("it sent a challenge page")
        if web.is_temporary(status):
            response.raise_for_status()
        if status != 200:
            raise MissingError(f"HTTP {status}")
        if self.was_reached and _looks_cut(response, content):
            raise requests.exceptions.ChunkedEncodingError
        return _Answer(content)

    def _hold_off(self, seconds: float) -> None:
        write_text(self._not_before, f"{time.time() + seconds:.3f}\n")

    def _wait(self) -> None:
        moment = 0.0
        with suppress(FileNotFoundError, ValueError):
            moment = float(self._not_before.read_text()) + 0.001
        if moment - time.time() > web.LONGEST_WAIT_S:
            raise InputError(
                f"{self._url}: the site asks for a pause until "
                f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M}. Run again then."
            )
        time.sleep(max(moment - time.time(), 0))


def _body(url: str, response: requests.Response) -> bytes:
    content, deadline = bytearray(), time.monotonic() + _PAGE_LIMIT_S
    for chunk in response.iter_content(1 << 16):
        content += chunk
        if len(content) > PAGE_LIMIT_BYTES:
            raise InputError(
                f"{url}: larger than the limit of {PAGE_LIMIT_BYTES >> 20} MB for a page. "
                "Name it as a download, with its sha256."
            )
        if time.monotonic() > deadline:
            raise requests.Timeout
    return bytes(content)


def _looks_cut(response: requests.Response, content: bytes) -> bool:
    """Where the answer states no length, only the content shows a connection that broke off."""
    if not content.strip():
        return True
    if {"content-length", "transfer-encoding"} & {name.lower() for name in response.headers}:
        return False
    if b"<html" in content[:2000].lower():
        return b"</html>" not in content[-2000:].lower()
    return not content.endswith((b"\n", b"}"))
