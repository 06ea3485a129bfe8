import re
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corecast.errors import InputError
from corecast.sources import site as site_module
from corecast.sources import web
from corecast.sources.crawl import Crawler
from corecast.sources.page_store import PageStore
from corecast.sources.robots import Robots
from corecast.sources.spec_index import Filter, results_in

RESULTS = [
    ("20190105", "Box (Acme(R) Alpha 1)", "Integer Speed", "first\n"),
    ("20200105", "Box (Acme Beta 2)", "Integer Speed", "second\n"),
    ("20210105", "Box (Acme Alpha 3)", "Integer Rates", "third\n"),
]
FIRST = "/results/res2020q1/cpu2017-20190105-00000.csv"
ALL = ["first\n", "second\n", "third\n"]


@pytest.fixture
def said():
    return []


@pytest.fixture
def crawler(tmp_path, said):
    return Crawler(tmp_path, 0, said.append)


def contents(crawler, index, **wanted):
    return [
        crawler.store.path(url).read_text() for url in crawler.spec_org(index, Filter(**wanted))
    ]


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ({"since": "2020-01-05"}, ALL[1:]),
        ({"until": "2020-01-05"}, ALL[:2]),
        ({"system": "acme  ALPHA"}, ALL[::2]),
        ({"metric": "speed"}, ALL[:2]),
    ],
)
def test_only_wanted_results_are_fetched(crawler, site, publish, wanted, expected):
    assert contents(crawler, publish(RESULTS), **wanted) == expected
    assert len(site.delivered) == 1 + len(expected)
    assert all(r.headers["User-Agent"].startswith("corecast/") for r in site.requests)


def test_filters_that_leave_nothing_are_an_error(crawler, publish):
    with pytest.raises(InputError, match="none of its 3 results"):
        contents(crawler, publish(RESULTS), system="CSV")


def test_a_refresh_fetches_the_index_and_only_what_is_new(crawler, site, publish, said):
    contents(crawler, publish(RESULTS[:2]))
    site.delivered.clear()
    assert contents(crawler, publish(RESULTS)) == ALL
    assert [path[-9:] for path in site.delivered] == ["ndex.html", "00002.csv"]
    assert said[-1] == f"{site.url}: 3 of 3 pages, 0:00:00 left"


def test_a_site_that_is_down_leaves_the_stored_crawl_usable(crawler, site, publish, said):
    contents(crawler, index := publish(RESULTS))
    site.faults["/robots.txt"] = [{"status": 503}] * 4
    assert contents(crawler, index) == ALL
    assert any("stored index is used" in line for line in said)


@pytest.mark.parametrize(
    "fault",
    [{"status": 500}, {"status": 429}, {"cut": 3}, {"cut": 3, "headers": {"Content-Length": None}}],
)
def test_a_failed_answer_is_tried_again_and_never_stored(crawler, site, publish, fault):
    site.faults[FIRST] = [fault]
    assert contents(crawler, publish(RESULTS)) == ALL


def test_a_server_that_hangs_is_left(crawler, site, publish, monkeypatch):
    monkeypatch.setattr(web, "TIMEOUT_S", (5, 0.3))
    site.faults[FIRST] = [lambda: time.sleep(1)]
    assert contents(crawler, publish(RESULTS)) == ALL


def test_one_broken_page_does_not_hold_up_the_rest(crawler, site, publish):
    site.faults[FIRST] = [{"status": 500}] * 4
    with pytest.raises(InputError, match=r"00000.csv: could not be fetched \(HTTP 500\)"):
        contents(crawler, index := publish(RESULTS))
    assert len(site.delivered) == 3
    assert contents(crawler, index) == ALL
    assert len(site.delivered) == len(set(site.delivered))


def test_a_dead_link_in_an_index_is_reported_and_left_out(crawler, site, publish, said):
    index = publish(RESULTS)
    del site.pages[FIRST]
    assert contents(crawler, index) == ALL[1:]
    assert any("00000.csv: left out" in line for line in said)
    with pytest.raises(InputError, match="no such page"):
        crawler.pages([site.url + FIRST])


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(crawler, site, as_date):
    until = int(time.time()) + 2
    value = formatdate(until, usegmt=True) if as_date else "1"
    site.pages["/a"], site.faults["/a"] = "a", [{"status": 429, "headers": {"Retry-After": value}}]
    crawler.pages([f"{site.url}/a"])
    assert site.requests[-1].at >= (until if as_date else site.requests[-2].at + 1)


def test_a_long_pause_stops_this_run_and_the_next(crawler, site):
    site.faults["/a"] = [{"status": 429, "headers": {"Retry-After": "86400"}}]
    for _ in range(2):
        with pytest.raises(InputError, match="asks for a pause until"):
            crawler.pages([f"{site.url}/a"])
    assert [request.path for request in site.requests] == ["/robots.txt", "/a"]


def test_two_crawls_of_one_host_share_its_crawl_delay(tmp_path, site):
    site.pages |= {
        "/robots.txt": "User-agent: *\nCrawl-delay: 0.2\n",
        "/a": "a",
        "/b": "b",
        "/c": "c",
    }
    lists = [[f"{site.url}/a", f"{site.url}/b"], [f"{site.url}/b", f"{site.url}/c"]]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda urls: Crawler(tmp_path, 0).pages(urls), lists))
    assert min(later.at - sooner.at for sooner, later in pairwise(site.requests)) >= 0.2
    assert sorted(path for path in site.delivered if path != "/robots.txt") == ["/a", "/b", "/c"]


def test_robots_txt_binds_pages_and_redirects(crawler, site):
    site.pages |= {"/robots.txt": "User-agent: *\nDisallow: /cgi-bin/\n", "/cgi-bin/dump": "x"}
    site.faults["/a"] = [{"status": 302, "headers": {"Location": "/cgi-bin/dump"}}]
    for path in ("/cgi-bin/dump", "/a"):
        with pytest.raises(InputError, match=r"robots\.txt disallows"):
            crawler.pages([site.url + path])
    assert "/cgi-bin/dump" not in site.delivered


@pytest.mark.parametrize("status", [400, 401, 403, 404, 410, 451])
def test_a_robots_txt_with_a_client_error_forbids_nothing(crawler, site, status):
    site.pages["/a"], site.faults["/robots.txt"] = "a", [{"status": status}]
    crawler.pages([f"{site.url}/a"])
    assert site.delivered == ["/a"]


def test_robots_txt_is_followed_through_five_redirects_and_to_another_host(crawler, site, serve):
    other = serve()
    site.faults["/robots.txt"] = [{"status": 301, "headers": {"Location": f"{other.url}/1"}}]
    for hop in range(1, 5):
        other.faults[f"/{hop}"] = [{"status": 302, "headers": {"Location": f"/{hop + 1}"}}]
    other.pages["/5"] = "User-agent: *\nDisallow: /a\n"
    with pytest.raises(InputError, match=r"robots\.txt disallows"):
        crawler.pages([f"{site.url}/a"])


@pytest.mark.parametrize(
    ("agent", "means_us"),
    [
        *(("corecast", True), ("CoreCast", True), ("corecast/0.1", True)),
        *(("core", False), ("cast", False), ("corecast-images", False), ("xcorecast", False)),
    ],
)
def test_a_group_of_robots_txt_binds_only_its_whole_product_token(agent, means_us):
    rules = f"User-agent: {agent}\nDisallow: /own\n\nUser-agent: *\nDisallow: /all\n"
    robots = Robots(rules.encode())
    allowed = [robots.allows(f"https://a.example/{path}") for path in ("own", "all")]
    assert allowed == [not means_us, means_us]


def test_redirects_and_links_stay_on_the_site(crawler, site, serve, publish):
    other = serve()
    site.pages["/new"] = "moved"
    site.faults["/old"] = [{"status": 301, "headers": {"Location": "/new"}}]
    site.faults["/away"] = [{"status": 301, "headers": {"Location": f"{other.url}/new"}}]
    assert crawler.store.path(*crawler.pages([f"{site.url}/old"])).read_text() == "moved"
    with pytest.raises(InputError, match="stays on its host"):
        crawler.pages([f"{site.url}/away"])
    index = publish(RESULTS)
    site.pages["/results/index.html"] += f'<td><a href="{other.url}{FIRST}">CSV</a></td>'
    assert contents(crawler, index) == ALL
    assert not other.requests


@pytest.mark.parametrize(
    "refusal",
    [
        {"status": 403},
        {"body": "<html><title>Just a moment...</title></html>"},
        {"status": 503, "body": "<html><title>Attention Required!</title></html>"},
        {"body": "<html>Please sign in</html>"},
    ],
)
def test_a_refusal_stops_the_crawl_and_a_page_saved_by_hand_counts(crawler, site, publish, refusal):
    site.faults[FIRST] = [refusal]
    with pytest.raises(InputError, match="refuses this client") as error:
        contents(crawler, index := publish(RESULTS))
    assert [request.path for request in site.requests][2:] == [FIRST]
    by_hand = re.search(r"save it as (\S+) and", str(error.value))[1]
    crawler.store.root.joinpath(by_hand).write_text("first\n")
    assert contents(crawler, index) == ALL
    assert FIRST not in site.delivered


def test_no_network_is_told_after_one_page(crawler, unreachable, said):
    with pytest.raises(InputError, match=r"/a: could not be fetched \(no connection\)\."):
        crawler.pages([f"{unreachable}/a", f"{unreachable}/b"])
    assert len(said) == len(web.RETRY_WAITS_S)


def test_a_page_past_the_limit_is_refused(crawler, site, monkeypatch):
    monkeypatch.setattr(site_module, "PAGE_LIMIT_BYTES", 10)
    site.pages["/a"] = "x" * 11
    with pytest.raises(InputError, match="larger than the limit"):
        crawler.pages([f"{site.url}/a"])


def test_the_stored_layout_is_stable(tmp_path):
    store = PageStore(tmp_path)
    stored = {
        "https://a.example/r/cpu2017-1.csv": "pages/v1/a.example/r/cpu2017-1.csv",
        "https://a.example/v6/cpu/12#top": "pages/v1/a.example/v6/cpu/12.html",
        "http://a.example:81/res2017q2/": "pages/v1/a.example_81/res2017q2/index.html",
    }
    assert {url: str(store.path(url).relative_to(tmp_path)) for url in stored} == stored


@given(st.lists(st.sampled_from(["..", ".", "", "%2e%2e", "%2F", "a", "\\", "%00", "?b", "é"])))
def test_any_url_is_stored_inside_its_hosts_folder(tmp_path_factory, parts):
    store = PageStore(tmp_path_factory.getbasetemp())
    path = store.path("https://a.example/" + "/".join(parts)).resolve()
    assert (store.root / "a.example").resolve() in path.parents


@pytest.mark.parametrize(
    ("page", "speed", "rate", "first"),
    [
        ("cint2017.html", 183, 0, ("2017-10-03", "Gold 6150")),
        ("cpu2006-res2017q2.html", 66 + 61, 136 + 116, ("2017-04-03", "E5-2640 v4")),
        ("cpu2017-res2017q2.html", 3 + 4, 10 + 8, ("2016-10-26", "E7-8890 v4")),
    ],
)
def test_real_index_pages_give_as_many_results_as_their_headings_say(
    samples, page, speed, rate, first
):
    results = results_in((samples / "spec/index" / page).read_bytes(), "https://a.example/")
    metrics = [result.metric for result in results]
    assert (metrics.count("speed"), metrics.count("rate")) == (speed, rate)
    assert results[0].submitted == first[0]
    assert first[1] in results[0].system
