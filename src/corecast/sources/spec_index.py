"""The results that one of spec.org's index pages links to."""

import re
from dataclasses import dataclass
from urllib.parse import urljoin

from bs4 import BeautifulSoup, SoupStrainer

_RESULT = re.compile(r"cpu20\d\d-(\d{4})(\d\d)(\d\d)-\d+\.csv$")


@dataclass(frozen=True)
class Result:
    url: str
    submitted: str  # ISO date
    system: str
    metric: str  # speed or rate


@dataclass(frozen=True)
class Filter:
    since: str | None = None
    until: str | None = None
    system: str | None = None
    metric: str | None = None

    def keeps(self, result: Result) -> bool:
        return (
            (self.since or "0") <= result.submitted <= (self.until or "9")
            and _plain(self.system or "") in _plain(result.system)
            and self.metric in (None, result.metric)
        )


def results_in(page: bytes, url: str) -> list[Result]:
    """Each result's CSV once, in the page's order. Its quarter is known only from the link."""
    soup = BeautifulSoup(page, "lxml", parse_only=SoupStrainer(["h1", "h2", "td"]))
    results, metric = {}, "speed"
    for element in soup.find_all(["h1", "h2", "a"]):
        if element.name != "a":
            metric = "rate" if "rate" in element.get_text().lower() else "speed"
        elif found := _RESULT.search(link := str(element.get("href", ""))):
            cell = element.find_parent("td") or element
            system = re.sub(r"(?s)\bHTML\s*\|.*", "", cell.get_text(" "))
            result = Result(urljoin(url, link), "-".join(found.groups()), system.strip(), metric)
            results[result.url] = result
    return list(results.values())


def _plain(text: str) -> str:
    return " ".join(re.sub(r"\((r|tm)\)|[®™]", "", text.lower()).split())
