"""Write report.html, and its findings as text for the terminal."""

import json
from pathlib import Path

from corecast.jobs.job import Job, run

from corecast.outputs import write_text
from corecast.report.page import findings_of, render_report


def main(job: Job) -> None:
    config, results = json.loads(job.settings["config"]), Path(job.output.page).parent
    suites, traces = job.settings["suites"], job.settings["traces"]
    findings = findings_of(results, bool(suites), bool(traces))
    page = render_report(results, config, job.input.manifests, suites, traces, findings)
    write_text(job.output.page, page)
    write_text(job.output.findings, "\n".join(part.as_text() for part in findings))


run(main, snakemake)  # type: ignore[name-defined]
