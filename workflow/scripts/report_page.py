"""Write report.html."""

import json
from pathlib import Path

from corecast.jobs.job import Job, run
from corecast.paths import write_text
from corecast.report.page import render_report


def main(job: Job) -> None:
    config, page = json.loads(job.settings["config"]), Path(job.output[0])
    suites, traces = job.settings["suites"], job.settings["traces"]
    write_text(page, render_report(page.parent, config, job.input.manifests, suites, traces))


run(main)
