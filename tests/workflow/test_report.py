"""report.html in a real browser, with names that hold HTML."""

import os
import shutil

import pytest
from bs4 import BeautifulSoup
from small_study import HOSTILE_CPU, HOSTILE_TRACE, with_cpu, write_files
from support import command, snakemake

pytestmark = pytest.mark.workflow


def in_browser(page, profile):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    dom = command(chromium, *flags, f"--user-data-dir={profile}", "--dump-dom", page.as_uri())
    return BeautifulSoup(dom.stdout, "lxml")


def test_names_stay_text_and_the_page_needs_no_network(tmp_path):
    write_files(tmp_path)
    for file in (tmp_path / "catalog.csv", tmp_path / "server.csv"):
        text = file.read_text().replace("Fictium Desk D1400 Processor", HOSTILE_CPU)
        lines = [line.split(",") for line in text.splitlines()]
        renamed = [[HOSTILE_CPU if "D1400" in cell else cell for cell in line] for line in lines]
        file.write_text("\n".join(map(",".join, renamed)))
    suite = {"name": "server", "files": ["server.csv"], "reference": HOSTILE_CPU}
    snakemake(tmp_path, with_cpu(suites=[suite], models=["lr"]), "results/small/report.html")

    page = in_browser(tmp_path / "results/small/report.html", tmp_path / "profile")
    assert page.title.text == "corecast: small"
    assert page.h2.text == "Findings"
    assert "lr (linear regression) has the lowest error in 1 of 1 comparisons" in page.li.text
    assert HOSTILE_TRACE in [summary.text for summary in page.select("summary")]
    assert "<img src=x" in page.select_one("td.reference_cpu").text
    assert not page.select("script, link, [onerror], .warning")
    assert all(image["src"].startswith("data:image/png") for image in page.select("img"))
    assert len(page.select("figcaption")) == len(page.select("img")) > 10
