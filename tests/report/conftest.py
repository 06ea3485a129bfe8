import os
import shutil

import planted
import pytest
from playwright.sync_api import sync_playwright

from corecast import api
from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.building import market_of
from corecast.cpu.advice.store import save_advisor


@pytest.fixture(scope="session")
def advisor(tmp_path_factory):
    """Synthetic instances, and 60 synthetic CPUs. The last 20 were never benchmarked, a few have no
    price, and those of 4 cores are for laptops."""
    folder, cpus = tmp_path_factory.mktemp("pages"), planted.catalog()
    cpus = cpus.assign(
        vendor=["AMD", "Intel", "Intel", "AMD", "Ampere"] * 12,
        segment=cpus["segment"].mask(cpus["cores"] == 4, "mobile"),
        price_usd=(cpus["price_usd"] + 7 * cpus.index).mask(cpus.index % 11 == 3),
    )
    charts = planted.suite(cpus[:40], planted.CHARTS, name="chart").assign(unit="score")
    programs = planted.suite(cpus[:40], planted.PROGRAMS, noise=0.03, name="programs")
    scores = planted.instance_results()
    scores["score"] *= planted.GHZ_OF_AN_INSTANCE / 1e6
    instances = planted.instances()
    for table in (instances, scores):
        table["provider"] = table["provider"].replace("north", "aws")
    market = market_of(cpus, [charts, programs], instances, scores)
    save_advisor(Advisor(market, synthetic=True), folder / "advisor")
    return folder


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, chromium_sandbox=os.geteuid() != 0
        )


@pytest.fixture
def show(browser, advisor, tmp_path):
    """Open a question's page, which also has the command's `answer`. It must raise no error, and
    ask for nothing but itself."""
    faults, path = [], tmp_path / "page.html"

    def open_page(device=None, **question):
        page = browser.new_page(offline=True, **device or {})
        page.answer = api.rank(html=path, results=advisor, **question)
        page.on("pageerror", faults.append)
        page.on("request", lambda to: to.url.startswith(path.as_uri()) or faults.append(to.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert faults == []
