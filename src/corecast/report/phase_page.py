"""The page of `corecast phases`, and its figures."""

from collections.abc import Sequence
from pathlib import Path

from corecast.outputs import write_text
from corecast.phases.explain.analysis import Analysis
from corecast.phases.explain.units import busy_cells
from corecast.report.bokeh_library import bokeh_js
from corecast.report.phase_maps import signature, units
from corecast.report.phase_sections import Section
from corecast.report.phase_timeline import Track, timeline
from corecast.report.phase_zoom import charts
from corecast.report.style import save_figures
from corecast.report.templating import pictures, render


def write_page(
    names: Sequence[str], runs: Sequence[Analysis], sections: list[Section], folder: Path
) -> None:
    tracks = [Track(name, run.samples, run.phase) for name, run in zip(names, runs, strict=True)]
    last, maps = runs[-1], []
    maps.append(signature(last.description.phases, last.description.signatures, names[-1]))
    if last.units["unit"].nunique() > 1:
        maps.append(units(busy_cells(last.selection, last.phase), names[-1]))
    save_figures([timeline(tracks, " and ".join(names)), *maps], folder, synthetic=False)
    page = render(
        "phase_page.html",
        trace=" and ".join(names),
        sections=sections,
        bokeh_js=bokeh_js(),
        charts=charts(tracks),
        thinned=max(track.stride for track in tracks),
        pictures=pictures(folder / f"{item.name}.png" for item in maps),
    )
    write_text(folder / "report.html", page)
