"""Draw one trace's timeline and phase signatures. A skipped trace gets an empty folder."""

from corecast.jobs.job import Job, run

from corecast.phases import schemas
from corecast.phases.classifiers import DEFAULT_CLASSIFIER
from corecast.report.phase_maps import signature
from corecast.report.phase_timeline import Track, timeline
from corecast.report.style import save_figures
from corecast.tables import read_table, read_tables


def main(job: Job) -> None:
    samples, figures = read_table(job.input.samples), []
    if len(samples):
        quality, tracks = read_tables(job.input.quality, schemas.CLASSIFIERS), []
        for labels, row in zip(job.input.labels, quality.itertuples(), strict=True):
            title = (
                f"{row.classifier}: {row.phases} phase{'s' * (row.phases > 1)}, CCoV "
                f"{row.ccov:.3f}, mean duration {row.mean_duration:,.1f} samples"
            )
            tracks.append(Track(title, samples, read_table(labels)["phase"].to_numpy()))
        names = list(quality["classifier"])
        shown = DEFAULT_CLASSIFIER if DEFAULT_CLASSIFIER in names else names[0]
        phases = read_tables(job.input.phases, schemas.PHASES)
        rates = read_tables(job.input.signatures, schemas.SIGNATURES)
        own = (
            table[table["classifier"] == shown].reset_index(drop=True) for table in (phases, rates)
        )
        subject = f"{row.trace}, as {shown} finds them"
        figures = [timeline(tracks, row.trace), signature(next(own), next(own), subject)]
    save_figures(figures, job.output[0], job.settings["synthetic"])


run(main, snakemake)  # type: ignore[name-defined]
