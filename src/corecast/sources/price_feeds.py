"""Today's prices from AWS's and Azure's public endpoints, which need no key."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import requests

from corecast.errors import InputError
from corecast.sources import web

AWS_ON_DEMAND = (
    "https://b0.p.awsstatic.com/pricing/2.0/meteredUnitMaps/ec2/USD/current/"
    "ec2-ondemand-without-sec-sel/{location}/Linux/index.json"
)
AWS_SPOT = "https://website.spot.ec2.aws.a2z.com/spot.json"
AZURE = "https://prices.azure.com/api/retail/prices"
DELAY_S = 0.5
_MOST_PAGES = 500
"""A region has some 15,000 items, and a page 1,000."""

Say = Callable[[str], None]


def aws(location: str, say: Say) -> tuple[Any, Any]:
    """The on-demand document of the region that AWS calls `location`, and that of spot prices."""
    with _pace(say) as pace:
        return _json(AWS_ON_DEMAND.format(location=quote(location, "()")), pace), _json(
            AWS_SPOT, pace
        )


def azure(region: str, say: Say) -> list[Any]:
    """The items of all pages."""
    wanted = f"serviceName eq 'Virtual Machines' and armRegionName eq '{region}'"
    url, items = f"{AZURE}?{urlencode({'$filter': wanted}, safe='$', quote_via=quote)}", []
    with _pace(say) as pace:
        for _ in range(_MOST_PAGES):
            page = _json(url, pace)
            items += page["Items"]
            if not (url := page["NextPageLink"]):
                return items
            if urlsplit(url).hostname != urlsplit(AZURE).hostname:
                raise InputError(f"{AZURE}: names a next page on another host. Try again later.")
    raise InputError(f"{AZURE}: has more than {_MOST_PAGES} pages for {region}. Try again later.")


@contextmanager
def _pace(say: Say) -> Iterator[web.Pace]:
    with TemporaryDirectory() as folder:
        yield web.Pace(Path(folder, "not-before"), DELAY_S, say)


def _json(url: str, pace: web.Pace) -> Any:
    def request() -> Any:
        response = requests.get(url, timeout=web.TIMEOUT_S, headers={"User-Agent": web.USER_AGENT})
        if not response.ok and not web.is_temporary(response.status_code):
            raise web.UnavailableError(f"HTTP {response.status_code}")
        response.raise_for_status()
        return response.json()

    try:
        return pace.retried(url, request)
    except web.UnavailableError as error:
        raise InputError(
            f"{url}: the prices did not arrive ({error}), so nothing was written. Try again "
            "later, or save the provider's file in a browser and give it with --prices."
        ) from error
