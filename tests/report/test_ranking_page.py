"""The ranking page, used in a real browser. All candidates are synthetic."""

import os
import re
import shutil
from math import nan

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from corecast.errors import InputError
from corecast.report.ranking_page import save_ranking_page

MARKUP = "</script><img src=x id=parsed><b>R9</b> $$x$$ @price &amp;"
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


def ranking(table, **attrs):
    table = table.assign(
        rank=range(1, len(table) + 1), low=table.estimate * 0.8, high=table.estimate * 1.25
    )
    table.attrs = {"lower_is_better": True, "by": "performance", "title": "your build"}
    table.attrs |= {"verdict": "", "understood": [], "caveats": [], "remarks": []} | attrs
    return table


def cpus(**attrs):
    table = pd.DataFrame(
        {
            "cpu": ["Fictium R400", MARKUP, "Fictium R300", "Fictium R200", "Fictium R100"],
            "sockets": [2, 1, 1, 1, 1],
            "cores": pd.array([64, 16, None, 8, 4], dtype="Int64"),
            "estimate": [50.0, 100, 110, 125, 400],
            "measured": [nan, nan, nan, nan, 410],
            "chance_best": [0.9, 0.1, 0, 0, 0],
            "price_usd": [4000, 450, nan, 480, 100],
        }
    ).assign(unit="seconds", supported=True, price_kind="list", price_date="2020-03")
    table["system_usd"] = table.price_usd + 550
    table["performance_per_dollar"] = 3600 / table.estimate / table.system_usd
    return ranking(table, **attrs)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, chromium_sandbox=os.geteuid() != 0
        )


@pytest.fixture
def show(browser, tmp_path):
    """Open a table's page. It must raise no error, and ask for nothing but itself."""
    faults, path = [], tmp_path / "page.html"

    def open_page(table, **device):
        save_ranking_page(table, path)
        page = browser.new_page(offline=True, **device)
        page.on("pageerror", faults.append)
        page.on(
            "request", lambda request: request.url == path.as_uri() or faults.append(request.url)
        )
        page.goto(path.as_uri())
        page.wait_for_function("Bokeh.documents.every((document) => document.is_idle)")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert faults == []


def names(page):
    return page.locator("td.name").all_text_contents()


def prices_in(page, layer):
    return page.evaluate("(name) => Bokeh.documents[0].get_model_by_name(name).data.price", layer)


def point(page, price, estimate):
    """Where the chart draws these values, in the window."""
    page.wait_for_function("Bokeh.index.roots[0]?.has_finished()")
    page.locator("#chart").scroll_into_view_if_needed()
    return page.evaluate(
        """([price, estimate]) => {
            const {frame, el} = Bokeh.index.roots[0], {x, y} = el.getBoundingClientRect();
            return [x + frame.x_scale.compute(price), y + frame.y_scale.compute(estimate)];
        }""",
        [price, estimate],
    )


def test_the_budget_changes_the_recommendation(show):
    page = show(cpus())
    advice = page.locator("#recommendation")
    for sentence in (
        "Recommended: 2× Fictium R400",
        "Expect 50 seconds (90% interval: 40 to 62.5).",
        "It costs $4,000 (list price, 2020-03), or $4,550 with the rest of the machine.",
        f"The runner-up, {MARKUP}, is 50% as fast and costs $450.",
        "is the fastest of all is 90%.",
        "The runner-up is the best value, with 2.3 times the performance per dollar.",
        "8.2 times as fast as the fastest candidate that you measured, Fictium R100 (410 seconds)",
    ):
        expect(advice).to_contain_text(sentence)
    assert prices_in(page, "steps") == [100, 450, 4000]
    assert page.locator("#synthetic").count() == 0

    page.fill("#budget", "480")
    expect(advice.locator("h2")).to_have_text(f"Recommended: {MARKUP}")
    expect(advice).to_contain_text("Fictium R200, is 80% as fast and costs $480. Their intervals")
    expect(advice).not_to_contain_text("chance")
    assert names(page) == [MARKUP, "Fictium R200", "Fictium R100"]
    assert (prices_in(page, "pick"), prices_in(page, "out")) == ([450], [4000])
    page.fill("#budget", "99")
    expect(advice).to_contain_text("The cheapest is Fictium R100, at $100.")
    assert names(page) == prices_in(page, "pick") == []


def test_sorting_searching_and_hovering_keep_names_as_text(show):
    table = cpus(title=MARKUP, remarks=[MARKUP], caveats=[f"{MARKUP}!"]).assign(
        unit=MARKUP, synthetic=True
    )
    page = show(table)
    expect(page.locator("#synthetic")).to_be_visible()
    expect(page.locator("#remarks")).to_have_text(MARKUP)
    expect(page.locator("#answer #caveats")).to_have_text(f"{MARKUP}!")
    by_price = ["Fictium R100", MARKUP, "Fictium R200", "2× Fictium R400"]
    for order in (by_price, by_price[::-1]):
        page.get_by_role("button", name=re.compile("^Price")).click()
        assert names(page) == [*order, "Fictium R300"]
    page.locator("#search").press_sequentially("r9 <IMG")
    assert names(page) == [MARKUP]
    expect(page.locator("#recommendation h2")).to_contain_text("R400")

    tooltip = page.locator(".bk-tooltip-content")
    page.mouse.move(*point(page, 450, 100))
    expect(tooltip).to_contain_text(f"{MARKUP}Rank 2, $450")
    assert page.locator("#parsed").count() == 0
    page.mouse.move(*point(page, 100, 400))
    expect(tooltip).to_contain_text("You measured 410")


def test_instances_by_value_where_higher_is_better(show):
    table = pd.DataFrame(
        {
            "instance": ["x1.small", "x1.large", "y1.tiny"],
            "estimate": [1000.0, 3000, 100],
            "price_usd_per_hour": [0.02, 0.145, 0.0042],
        }
    ).assign(cpu="Fictium R100", unit="requests/s", supported=True)
    table["performance_per_dollar"] = table.estimate / table.price_usd_per_hour
    page = show(ranking(table.iloc[[0, 2, 1]], lower_is_better=False, by="dollar", budget=0.01))
    advice = page.locator("#recommendation")
    expect(advice).to_contain_text("y1.tinyIt is the only candidate within $0.0100 an hour.")
    page.fill("#budget", "")
    expect(advice).to_contain_text("x1.smallIt is the best value of 3 candidates.")
    expect(advice).to_contain_text(
        "x1.large, is 3 times as fast and costs $0.145 an hour, which is 59% less"
    )
    page.get_by_role("button", name="Estimate").click()
    assert names(page) == ["x1.large", "x1.small", "y1.tiny"]


def test_an_unsupported_ranking_without_prices_recommends_nothing(show):
    page = show(cpus().assign(supported=False, price_usd=nan, performance_per_dollar=nan))
    expect(page.locator("#recommendation h2")).to_have_text("No recommendation")
    expect(page.locator("#unpriced")).to_contain_text("5 without a price")
    assert (len(names(page)), page.locator("tr.pick").count()) == (5, 0)


def test_thousands_of_candidates_on_a_phone(show):
    numbers = np.arange(5000)
    table = pd.DataFrame({"cpu": [f"Fictium Server S{number:04}" for number in numbers]})
    table = table.assign(
        estimate=100.0 + numbers, price_usd=5000 - numbers, unit="ms", supported=True
    )
    table["system_usd"] = table.price_usd + 550
    page = show(ranking(table), **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.touchscreen.tap(*point(page, 2, 5098))
    expect(page.locator(".bk-tooltip-content")).to_contain_text("S4998")
    assert len(names(page)) == 50
    page.click("#more")
    assert len(names(page)) == 200
    page.fill("#search", "s4321")
    assert names(page) == ["Fictium Server S4321"]


@pytest.mark.parametrize("name", ["folder", "file/page.html"])
def test_a_path_that_cannot_be_written_is_named(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=name):
        save_ranking_page(cpus(), tmp_path / name)
