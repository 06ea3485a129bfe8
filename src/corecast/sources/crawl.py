"""Crawls: from an index page or a list of URLs to pages in the store."""

import time
from collections.abc import Callable, Iterable
from datetime import timedelta
from itertools import groupby
from pathlib import Path
from urllib.parse import urlsplit

from corecast.errors import InputError
from corecast.sources.page_store import PageStore
from corecast.sources.site import MissingError, RefusedError, Site, same_site, visit
from corecast.sources.spec_index import Filter, Result, results_in
from corecast.sources.web import UnavailableError

_FAILURES_IN_A_ROW = 3
_PROGRESS_EVERY_S = 15


class Crawler:
    def __init__(self, cache: Path, delay_s: float, say: Callable[[str], None] = print) -> None:
        self.store = PageStore(cache)
        self._delay_s, self._say = delay_s, say

    def pages(self, urls: Iterable[str]) -> list[str]:
        """Store the pages at these URLs, and return the URLs."""
        listed = list(dict.fromkeys(urls))
        for _, group in groupby(sorted(listed, key=_origin), _origin):
            on_site = list(group)
            with visit(on_site[0], self.store, self._delay_s, self._say) as site:
                if missing := self._fetch_new(site, on_site):
                    raise InputError(f"{missing[0]}: no such page. Correct or remove its address.")
        return listed

    def spec_org(self, index: str, wanted: Filter) -> list[str]:
        """Store the wanted results of an index page, and return their URLs."""
        with visit(index, self.store, self._delay_s, self._say) as site:
            results = self._index(site, index)
            kept = [result.url for result in results if wanted.keeps(result)]
            urls = [url for url in kept if same_site(index, url)]
            self._say(f"{index}: {len(kept):,} of its {len(results):,} results pass the filters")
            if len(urls) < len(kept):
                self._say(f"{index}: left out {len(kept) - len(urls):,} links to other hosts")
            missing = set(self._fetch_new(site, urls))
            self.store.note(index, "finished").touch()
        if len(missing) == len(urls):
            raise InputError(
                f"{index}: none of its {len(results):,} results passes the filters and is on the "
                "site. Widen since, until, system or metric."
            )
        return [url for url in urls if url not in missing]

    def _index(self, site: Site, url: str) -> list[Result]:
        """A crawl that resumes goes by the stored index. One after a finished crawl asks again."""
        page, finished = self.store.path(url), self.store.note(url, "finished")
        is_stored = page.is_file()
        # An index that is newer than the note was saved by hand.
        is_spent = is_stored and finished.exists() and _changed(finished) >= _changed(page)
        content = None
        if is_spent or not is_stored:
            try:
                content = self._get(site, url)
            except MissingError as error:
                raise InputError(f"{url}: no such page ({error}). Correct its address.") from error
            except UnavailableError as error:
                if not is_stored:
                    raise self._unavailable({url: str(error)}) from error
                self._say(f"{url}: not refreshed ({error}), so the stored index is used")
        if not (results := results_in(content or page.read_bytes(), url)):
            raise InputError(
                f"{url if content else page}: links to no SPEC CPU result. Name an "
                "index page such as https://www.spec.org/cpu2017/results/cint2017.html."
            )
        if content:
            self.store.put(url, content)
            finished.unlink(missing_ok=True)
        return results

    def _fetch_new(self, site: Site, urls: list[str]) -> list[str]:
        """Fetch what the store lacks. Returns the pages that the site does not have."""
        new = [url for url in urls if not self.store.has(url)]
        missing, failed, in_a_row = [], {}, 0
        started = time.monotonic()
        reported = -float("inf")
        for done, url in enumerate(new, start=1):
            try:
                self.store.put(url, self._get(site, url))
                in_a_row = 0
            except MissingError as error:
                missing.append(url)
                self._say(f"{url}: left out, since the site does not have it ({error})")
            except UnavailableError as error:
                # One broken page should not hold up days of crawling, but a broken site must.
                failed[url], in_a_row = str(error), in_a_row + 1
                if in_a_row == _FAILURES_IN_A_ROW or not site.was_reached:
                    break
            now = time.monotonic()
            if now - reported > _PROGRESS_EVERY_S or done == len(new):
                pace_s = site.pace.delay_s if done == 1 else (now - started) / done
                left = timedelta(seconds=round(pace_s * (len(new) - done)))
                stored = len(urls) - len(new) + done - len(missing) - len(failed)
                self._say(f"{_origin(url)}: {stored:,} of {len(urls):,} pages, {left} left")
                reported = now
        if failed:
            raise self._unavailable(failed)
        return missing

    def _get(self, site: Site, url: str) -> bytes:
        try:
            content = site.get(url)
            if url.endswith(".csv") and content.lstrip()[:1] == b"<":
                raise RefusedError("it sent a web page in place of the file")
        except RefusedError as error:
            self.store.path(url).parent.mkdir(parents=True, exist_ok=True)
            raise InputError(
                f"{url}: the site refuses this client ({error}), so the crawl has stopped. Open "
                f"the page in a browser, save it as {self.store.path(url)} and run again. For many "
                "pages, save them in a folder and name that in the config instead of the crawl."
            ) from error
        return content

    def _unavailable(self, causes: dict[str, str]) -> InputError:
        url, cause = next(iter(causes.items()))
        others = f", nor could {len(causes) - 1:,} more" if len(causes) > 1 else ""
        return InputError(
            f"{url}: could not be fetched ({cause}){others}. Check the network and run again, "
            f"which resumes the crawl, or save the page as {self.store.path(url)}."
        )


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def _changed(path: Path) -> int:
    return path.stat().st_mtime_ns
