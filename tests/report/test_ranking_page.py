"""The ranking page in a real browser, against the command. All candidates are synthetic."""

import random
import re

import numpy as np
import pandas as pd
import planted
import pytest
from playwright.sync_api import expect

from corecast import api
from corecast.report.verdicts import name_of

MARKUP = "</script><img src=x id=parsed><b>R9</b> $$x$$ @price &amp;"
TURNS = 4
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}

CPUS = planted.catalog()[:7]
ON_CPUS = CPUS[["cpu"]].assign(seconds=planted.true_seconds(CPUS, planted.PROGRAMS["build-gcc"]))
SECONDS = (400 / planted.instance_speed(0.8)).rename("seconds")
ON_INSTANCES = SECONDS[["ant.2x", "bee.8x", "cat.4x", "dog.16x", "fox.4x"]].reset_index()
ON_ONE_SIZE = SECONDS[["ant.4x", "bee.4x", "cat.4x", "dog.4x"]].reset_index()

OF_CPUS = {
    "vendor": ["amd", "intel", "ampere"],
    "segment": ["server", "desktop", "mobile"],
    "architecture": ["arm64", "x86_64"],
    "vcpus": [(8, 16), (32, 64)],
    "budget": [900, 2000],
}
OF_INSTANCES = {
    "provider": ["aws", "south"],
    "architecture": ["arm64", "x86_64"],
    "vcpus": [(2, 8), (16, 16)],
    "budget": [0.17, 0.7],
}
OF_BOTH = {name: OF_CPUS[name] for name in ("segment", "architecture", "vcpus")}
TIMED = {"within": [40, 70, 130]}
QUESTIONS = {
    "watts": ({"like": "compile", "by": "watt"}, OF_CPUS),
    "cpus": ({"measurements": ON_CPUS}, OF_CPUS | {"within": [20, 35, 70]}),
    "instances": ({"measurements": ON_INSTANCES}, OF_INSTANCES | TIMED),
    "one size, from": ({"measurements": ON_ONE_SIZE, "current": "ant.4x=80"}, OF_INSTANCES | TIMED),
    "buy instead": ({"like": "CPU Mark", "current": "fox.32x", "years": 3}, OF_BOTH),
    "own or rent": ({"measurements": ON_INSTANCES, "demand": 900, "years": 2}, OF_BOTH | TIMED),
}
FIGURES = """answer.order.map((row) => ({
    name: row.name, estimate: row.estimate, low: row.interval()[0], high: row.interval()[1],
    chance_best: row.chanceBest, chance_within: row.chanceWithin, count: row.count,
    count_high: row.count && row.counts()[1],
    monthly_usd: row.month && row.month * (row.count ?? 1),
    saving: row.saving, saving_low: row.saving === null ? null : row.savings()[0],
}))"""


def fill(page, vcpus=("", ""), within="", **settings):
    values = dict.fromkeys(("vendor", "segment", "provider", "architecture", "budget"), "")
    values |= settings | {"from": vcpus[0], "to": vcpus[1], "deadline": within}
    page.evaluate(
        """(values) => {
            for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
            form.dispatchEvent(new Event("input"));
        }""",
        values,
    )


def layer(page, name):
    return page.evaluate("(name) => Bokeh.documents[0].get_model_by_name(name).data.estimate", name)


def assert_equal(page, table):
    """In every row, and in the words and the star."""
    shown, first = pd.DataFrame(page.evaluate(FIGURES)), table.iloc[0]
    assert list(shown["name"]) == [name_of(row) for _, row in table.iterrows()]
    for column in shown.columns.intersection(table.columns):
        # A draw is stored in two bytes, so one of the 1,024 may fall on the other side.
        slack = 2e-3 if column.startswith("chance") else 1e-4
        np.testing.assert_allclose(shown[column].astype(float), table[column], 1e-4, slack)
    verdict, finding = table.attrs["verdict"], page.inner_text("#recommendation")
    if "No candidate finishes" in verdict:
        assert f"The nearest is {name_of(first)}" in finding and layer(page, "pick") == []
        return
    heading = finding.splitlines()[0]
    assert heading.endswith(name_of(first)) and heading.startswith("Stay") == ("Stay" in verdict)
    for figure in re.findall(r"an? \d+% chance of being the best|a saving of \d+%", verdict):
        assert figure in finding or len(table) == 1
    if first.get("monthly_usd", 0) > 0:
        assert layer(page, "pick") == pytest.approx([first["estimate"]])


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_page_answers_as_the_command_does_for_any_filters(show, advisor, name):
    (question, choices), rng = QUESTIONS[name], random.Random(name)

    def asked(within=None, **filters):
        return {**question, "within": within, "filters": api.Filters(**filters)}

    # It starts with filters of the command's, which the first setting takes away.
    start = {"architecture": "x86_64", "vcpus": (4, 32)}
    page = show(**asked(**start))
    assert_equal(page, page.answer)
    for turn in range(TURNS):
        chosen = rng.sample(list(choices), min(turn, rng.randint(1, 3)))
        settings = {key: rng.choice(choices[key]) for key in chosen}
        fill(page, **settings)
        try:
            table = api.rank(**asked(**settings), results=advisor)
        except api.InputError:
            expect(page.locator("#recommendation h2")).to_have_text("No recommendation")
        else:
            assert_equal(page, table)


def test_a_phone_keeps_its_filters_after_back_and_a_reload(show, advisor):
    page = show(PHONE, measurements=ON_CPUS, filters=api.Filters(vendor=["AMD", "Intel"]))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    tops = [page.locator(part).bounding_box()["y"] for part in ("#answer", "#chart", "#filters")]
    assert tops == sorted(tops)
    page.get_by_label("Budget").fill("2000")
    page.get_by_label("Segment").select_option("desktop")
    filters = api.Filters(vendor=["AMD", "Intel"], budget=2000, segment="desktop")
    table = api.rank(ON_CPUS, filters=filters, results=advisor)
    page.goto("about:blank")
    for come_again in (page.go_back, page.reload):
        come_again()
        expect(page.get_by_label("Budget")).to_have_value("2000")
        assert_equal(page, table)
    page.click("#restart")
    expect(page.locator("#count")).to_contain_text("48, each of which has the vendor AMD or Intel.")


def test_a_search_acts_as_filters_or_says_why_it_finds_nothing(show, advisor):
    page = show(like="compile")
    for words, filters in {
        "AMD server": {"vendor": "amd", "segment": "server"},
        "Arm": {"architecture": "arm64"},
        "aarch64 laptops": {"architecture": "arm64", "segment": "mobile"},
    }.items():
        page.get_by_label("Search").fill(words)
        table = api.rank(like="compile", filters=api.Filters(**filters), results=advisor)
        assert_equal(page, table)
        priced = table.dropna(subset="price_usd").sort_values("price_usd")["estimate"]
        assert layer(page, "steps") == pytest.approx(list(priced.cummax().unique()))
    for words, place, said in (
        ("AMD Synthetica Q1010 64-Core Processor", "#answer h2", "Recommended: Synthetica Q1010"),
        ("12th Gen Intel(R) Synthetica(TM) Q1011 CPU @ 2.90GHz", "#answer h2", "Synthetica Q1011"),
        ("q1003", "#unpriced", "Not drawn, for want of a current price: Synthetica Q1003."),
        ("amazon", "#answer", "No candidate has the provider aws (only instances have one"),
        ("intel q1010", "#answer", 'that has "q1010" in its name also has the vendor Intel.'),
    ):
        page.get_by_label("Search").fill(words)
        expect(page.locator(place)).to_contain_text(said)
    page.get_by_label("Search").fill("")
    page.get_by_label("Budget").fill("1")
    expect(page.locator("#answer")).to_contain_text("The cheapest that passes the other filters is")


def test_nothing_that_is_typed_is_dropped_or_misread(show, advisor):
    page = show(like="compile")
    page.get_by_label("Search").fill("8 cores")
    eight = api.rank(like="compile", results=advisor).query("cores == 8")
    assert page.inner_text("#recommendation h2") == f"Recommended: {eight['cpu'].iloc[0]}"
    for typed in ("0,05", "2k", "1:30"):
        page.get_by_label("Budget").fill(typed)
        assert "write a plain number" in page.inner_text("#recommendation")
    page.get_by_label("Budget").fill("$1,500")
    assert "at most $1,500" in page.inner_text("#count")


def test_the_runner_ups_arithmetic_holds_the_platform(show):
    page = show(measurements=ON_CPUS, by="dollar")
    first, second = page.answer[:2].itertuples()
    text = page.inner_text("#reasons p >> nth=0").replace(second.cpu, "")
    figures = [float(one.replace(",", "")) for one in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]
    pace, cost = first.estimate / second.estimate, second.system_usd / first.system_usd
    sums = [
        (row.price_usd, row.system_usd - row.price_usd, row.system_usd) for row in (second, first)
    ]
    value = second.performance_per_dollar / first.performance_per_dollar
    expected = [pace, second.estimate, first.estimate, *np.ravel(sums), cost, pace, cost, value]
    assert figures == pytest.approx(expected, rel=0.005) and "for the platform" in text


def test_names_stay_text_and_caveats_follow_the_filters(show):
    runs = ON_INSTANCES.assign(price=[0.04, None, None, None, None])
    runs.loc[len(runs)] = (MARKUP, 60, 0.01)
    page = show(measurements=runs, by="dollar")
    expect(page.locator("#recommendation h2")).to_have_text(f"Recommended: {MARKUP}")
    expect(page.locator("#caveats")).to_contain_text(f"No catalog has {MARKUP}")
    expect(page.locator("#caveats")).to_contain_text("2 of your own")
    page.wait_for_function("Bokeh.index.roots[0]?.has_finished()")
    page.locator("#chart").scroll_into_view_if_needed()
    place = page.evaluate(
        """() => {
            const {frame, el} = Bokeh.index.roots[0], {x, y} = el.getBoundingClientRect();
            return [x + frame.x_scale.compute(0.01), y + frame.y_scale.compute(60)];
        }"""
    )
    page.mouse.move(*place)
    expect(page.locator(".bk-tooltip-content")).to_contain_text(f"{MARKUP}Rank 1, $0.0100 an hour")
    page.get_by_role("button", name="Price").click()
    assert page.locator("td.name").all_text_contents()[:2] == [MARKUP, "ant.2x"]
    page.get_by_label("Search").fill("amazon arm")
    assert {name[:3] for name in page.locator("td.name").all_text_contents()} == {"cat"}
    expect(page.locator("#caveats")).not_to_contain_text("of your own")
    page.evaluate("(name) => { location.hash = new URLSearchParams({provider: name}); }", MARKUP)
    expect(page.locator("#answer")).to_contain_text(f"No candidate has the provider {MARKUP}")
    assert page.locator("#parsed").count() == 0


def test_measurements_that_support_no_ranking_recommend_nothing(show):
    page = show(measurements=ON_CPUS.assign(seconds=100.0))
    expect(page.locator("#recommendation h2")).to_have_text("No recommendation")
    expect(page.locator("#answer")).to_contain_text("support no ranking")
    assert (page.locator("td.name").count(), page.locator("tr.pick").count()) == (50, 0)
    page.click("#more")
    assert page.locator("td.name").count() == 60


@pytest.mark.parametrize("name", ["folder.html", "file/page.html"])
def test_a_path_that_cannot_be_written_is_named(advisor, tmp_path, name):
    (tmp_path / "folder.html").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(api.InputError, match=name):
        api.rank(like="compile", html=tmp_path / name, results=advisor)
