"""The exports and the flame graphs of synthetic stacks, in the programs that read them."""

import base64
import json
import os
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from stack_files import script

from corecast import api

HTML = "</script><img src=x onerror=alert(1)>$$a$$"
EVERY = ["perfetto", "folded", "speedscope"]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    cycle = [(0.006, "main;solve;dot"), (0.002, "main;solve")] * 125
    (folder / "app").write_text(script((0.5, f"main;{HTML}"), (0.3, None), *cycle))
    api.phases(folder / "app", export=EVERY).write(folder / "out")
    return folder / "out"


@pytest.fixture
def speedscope():
    folder = os.environ.get("CORECAST_SPEEDSCOPE") or pytest.skip("CORECAST_SPEEDSCOPE is not set")
    return Path(folder).resolve() / "dist/release"


def test_folded_stacks_hold_every_sample_below_its_phase(written):
    lines = dict(
        line.rsplit(" ", 1) for line in (written / "stacks.folded").read_text().splitlines()
    )
    assert lines == {
        f"phase 1 ({HTML});app;main;{HTML}": "250",
        "phase 2 (solve);app;main;solve;dot": "375",
        "phase 2 (solve);app;main;solve": "125",
    }


def test_speedscopes_schema_holds(written, speedscope):
    document = json.loads((written / "speedscope.json").read_text())
    jsonschema.validate(document, json.loads((speedscope / "file-format-schema.json").read_text()))
    assert [profile["endValue"] for profile in document["profiles"]] == pytest.approx([0.5, 1])


@pytest.mark.parametrize(
    ("name", "total"), [("speedscope.json", "500.00ms"), ("stacks.folded", "750")]
)
def test_speedscope_opens_them(written, speedscope, browser, tmp_path, name, total):
    content = base64.b64encode((written / name).read_bytes()).decode()
    loader = tmp_path / "profile.js"  # as speedscope's own command passes a file
    loader.write_text(f"speedscope.loadFileFromBase64({name!r}, {content!r})")
    page = browser.new_page(offline=True)
    page.goto(f"{(speedscope / 'index.html').as_uri()}#localProfilePath={loader}")
    page.wait_for_function("document.title != 'speedscope'")
    page.keyboard.press("3")  # the table of functions
    expect(page.locator("tr", has_text="main").first).to_contain_text(total)


def test_perfetto_opens_its_trace(written, browser):
    folder = os.environ.get("CORECAST_PERFETTO") or pytest.skip("CORECAST_PERFETTO is not set")
    page, site = browser.new_page(offline=True, service_workers="block"), "http://localhost/"

    def serve(route):
        file = Path(folder, route.request.url.removeprefix(site).partition("?")[0] or "index.html")
        route.fulfill(path=file) if file.is_file() else route.abort()

    page.context.route("**/*", serve)
    page.goto(site)
    page.locator("input.trace_file").set_input_files(written / "perfetto.json")
    page.wait_for_function("() => window.app?.trace?.engine && !app.isLoadingTrace", timeout=90_000)

    def column(query):
        return page.evaluate(
            """async (query) => {
              const rows = (await app.trace.engine.query(query)).iter({}), found = [];
              for (; rows.valid(); rows.next()) found.push(rows.get("x"));
              return found;
            }""",
            query,
        )

    assert column("select name || ' ' || (dur / 1000000) as x from slice order by ts") == [
        f"phase 1 ({HTML}) 500",
        "waiting 300",
        "phase 2 (solve) 1000",
    ]
    busy = column("select value as x from counters where name like 'Busy CPUs%' order by ts")
    assert busy == pytest.approx([1] * 50 + [0] * 30 + [1] * 100)
    assert column("select name as x from stats where severity != 'info' and value > 0") == []


def test_each_phase_has_a_flame_graph_in_which_names_stay_text(written, browser):
    page, faults = browser.new_page(offline=True, viewport={"width": 1100, "height": 1800}), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.goto((written / "report.html").as_uri())
    page.wait_for_function("Bokeh.documents.length == 3 && Bokeh.documents.every((d) => d.is_idle)")
    assert page.locator("h3").all_inner_texts() == [f"Phase 1 ({HTML})", "Phase 2 (solve)"]
    first, second = (graph.bounding_box() for graph in page.locator(".flame").all())
    page.mouse.move(first["x"] + 300, first["y"] + 9)
    expect(page.locator("#tip")).to_have_text(f"{HTML}\napp\n100.0% of this graph: 0.5 s")
    beyond = second["x"] + 0.9 * second["width"], second["y"] + 9
    page.mouse.move(*beyond)
    expect(page.locator("#tip")).to_be_hidden()
    page.mouse.click(second["x"] + 100, second["y"] + 9)  # dot, which then fills the width
    page.mouse.move(*beyond)
    expect(page.locator("#tip")).to_contain_text("dot\napp\n75.0% of this graph: 0.75 s")
    assert faults == [] and page.locator("img").count() == 0


def test_counters_alone_export_a_timeline_and_have_instruction_offsets(trace):
    table = trace(np.repeat([0, 2], 100))
    found = api.phases(table, export="perfetto")
    events = pd.DataFrame(json.loads(found.exported["perfetto.json"])["traceEvents"])
    cpi = [args["value"] for args in events.query("name == 'CPI'")["args"]]
    assert cpi == pytest.approx(list(table["cycles"] / table["instructions"]), abs=1e-4)
    for row in found.representatives.itertuples():
        assert row.instruction_offset == table["instructions"][: row.interval].sum()
        assert row.instructions == table["instructions"][row.interval]
    table.loc[100, ["cycles", "instructions"]] = np.nan
    assert api.phases(table).representatives["instruction_offset"].isna().tolist() == [False, True]
    with pytest.raises(api.InputError, match="needs call stacks"):
        api.phases(table, export="folded")
