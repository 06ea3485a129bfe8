"""The page of `corecast phases` in a real browser, on synthetic traces."""

import os
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from corecast import api

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
RANGES = """[...new Set(Bokeh.documents.flatMap((document) => document.roots()[0].children)
    .map((plot) => plot.x_range))].map((range) => [range.start, range.end])"""


@pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
def test_the_finding_leads_two_runs_share_an_axis_and_one_sample_is_told(trace, tmp_path):
    shares = {"retiring": 40, "frontend_bound": 25, "bad_speculation": 5, "backend_bound": 30}
    before, after = (
        trace(np.repeat([0, 2], [100, slow])).assign(**{f"tma_{k}": v for k, v in shares.items()})
        for slow in (100, 300)
    )
    api.phases(before, after).write(tmp_path)
    with sync_playwright() as playwright:
        sandbox, faults = os.geteuid() != 0, []
        browser = playwright.chromium.launch(executable_path=CHROMIUM, chromium_sandbox=sandbox)
        page = browser.new_page(offline=True, viewport={"width": 1100, "height": 1400})
        page.on("pageerror", faults.append)
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_function("Bokeh.documents[0]?.is_idle")
        headings = page.locator("h2").all_inner_texts()
        assert headings[0] == "The wall time went from 2.00 to 4.00 s (+100.0%)."
        assert headings[-1] == "About the recording"
        assert "e+" not in page.locator("body").inner_text()
        assert page.evaluate(RANGES) == [[0, pytest.approx(4)]]

        box = page.locator("#timeline").bounding_box()
        left, width, y = box["x"] + 96, box["width"] - 112, box["y"] + box["height"] - 90
        page.mouse.move(left + width * 3.005 / 4, y)
        expect(page.locator("#tip")).to_contain_text("interval 300: phase 2")
        expect(page.locator("#tip")).to_contain_text("Frontend 25%")
        page.mouse.down()
        page.mouse.move(left + width / 2, y, steps=4)
        page.mouse.up()
        assert page.evaluate(RANGES) == [pytest.approx([2, 3], abs=0.03)]
        page.click("#reset")
        assert page.evaluate(RANGES) == [[0, pytest.approx(4)]]
    assert faults == []
