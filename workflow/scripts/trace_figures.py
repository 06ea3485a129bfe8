"""Draw one trace's timeline and phase signatures. A skipped trace gets an empty folder."""

from corecast.jobs.job import Job, run
from corecast.phases.classifiers import DEFAULT_CLASSIFIER
from corecast.report.phase_maps import signature
from corecast.report.phase_timeline import Track, timeline
from corecast.report.style import save_figures
from corecast.tables import read_table


def main(job: Job) -> None:
    samples, figures = read_table(job.input.samples), []
    if len(samples):
        tracks, names = [], []
        for labels, quality in zip(job.input.labels, job.input.quality, strict=True):
            row = read_table(quality).iloc[0]
            title = (
                f"{row.classifier}: {row.phases} phase{'s' * (int(row.phases) > 1)}, CCoV "
                f"{row.ccov:.3f}, mean duration {row.mean_duration:,.1f} samples"
            )
            tracks.append(Track(title, samples, read_table(labels)["phase"].to_numpy()))
            names.append(row.classifier)
        shown = names.index(DEFAULT_CLASSIFIER) if DEFAULT_CLASSIFIER in names else 0
        phases, rates = (read_table(job.input[name][shown]) for name in ("phases", "signatures"))
        subject = f"{row.trace}, as {names[shown]} finds them"
        figures = [timeline(tracks, row.trace), signature(phases, rates, subject)]
    save_figures(figures, job.output[0], job.settings["synthetic"])


run(main)
