"""Write report.html."""

import json
from pathlib import Path

from corecast.paths import write_text
from corecast.report.page import render_report
from corecast.workflow.job import Job, run


def main(job: Job) -> None:
    config, page = json.loads(job.settings["config"]), Path(job.output[0])
    suites, traces = job.settings["suites"], job.settings["traces"]
    write_text(page, render_report(page.parent, config, job.input.manifests, suites, traces))


run(main)
