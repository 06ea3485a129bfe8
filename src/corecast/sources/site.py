"""Asking one web site for pages, as slowly and as openly as it wishes."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from urllib.parse import urljoin, urlsplit

import requests

from corecast import locks
from corecast.errors import InputError
from corecast.sources import web
from corecast.sources.page_store import PageStore
from corecast.sources.robots import Robots

PAGE_LIMIT_BYTES = 128 << 20
_PAGE_LIMIT_S = 600
_REDIRECTS = 5
"""As many as RFC 9309 asks a crawler to follow for robots.txt."""
_CHALLENGE = re.compile(
    rb"<title>[^<]*(just a moment|attention required|access denied|captcha|security check"
    rb"|are you (a )?(human|robot)|pardon our interruption)|cf_chl_opt",
    re.IGNORECASE,
)


class RefusedError(Exception):
    """The site does not want this client to have the page."""


class MissingError(Exception):
    """The site has no such page."""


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
    lock_file = store.host_note(url, "lock")
    try:
        lock = locks.acquire(lock_file, wait=False)
    except locks.Timeout:
        say(f"{urlsplit(url).hostname}: waiting for another crawl of this host to end")
        lock = locks.acquire(lock_file)
    try:
        with requests.Session() as session:
            session.headers["User-Agent"] = web.USER_AGENT
            yield Site(url, session, web.Pace(store.host_note(url, "not-before"), delay_s, say))
    finally:
        lock.release()


class Site:
    def __init__(self, url: str, session: requests.Session, pace: web.Pace) -> None:
        self.pace, self._url, self._session = pace, url, session
        self._robots: Robots | None = None

    @property
    def was_reached(self) -> bool:
        return self._robots is not None

    def get(self, url: str) -> bytes:
        if self._robots is None:
            self._robots = Robots(self._robots_txt())
            self.pace.delay_s = max(self.pace.delay_s, self._robots.delay_s)
            self.pace.hold_off()
        for _ in range(_REDIRECTS + 1):
            if not self._robots.allows(url):
                raise RefusedError("its robots.txt disallows the page")
            answer = self.pace.retried(url, partial(self._request, url))
            if not answer.moved_to:
                return answer.content
            if not same_site(self._url, answer.moved_to):
                raise InputError(
                    f"{url}: redirects to {answer.moved_to}, and a crawl stays on its host. "
                    "If that is the right site, put its address in the config."
                )
            url = answer.moved_to
        raise web.UnavailableError("its redirects do not end")

    def _robots_txt(self) -> bytes:
        """It may lie on another host. A 4xx or endless redirects mean that there are no rules."""
        url = urljoin(self._url, "/robots.txt")
        for _ in range(_REDIRECTS + 1):
            try:
                answer = self.pace.retried(url, partial(self._request, url))
            except MissingError:
                break
            if not answer.moved_to:
                return answer.content
            url = answer.moved_to
        return b""

    def _request(self, url: str) -> _Answer:
        with self._session.get(
            url, stream=True, timeout=web.TIMEOUT_S, allow_redirects=False
        ) as response:
            status = response.status_code
            if response.is_redirect:
                return _Answer(moved_to=urljoin(url, response.headers["Location"]))
            if status in (401, 403, 451):
                raise (RefusedError if self.was_reached else MissingError)(f"HTTP {status}")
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
