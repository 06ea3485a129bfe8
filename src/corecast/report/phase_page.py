"""The page of `corecast phases`, and its figures."""

from collections.abc import Sequence
from pathlib import Path

from corecast.outputs import write_text
from corecast.phases.explain.analysis import Analysis
from corecast.phases.explain.ledger import WAITING
from corecast.phases.explain.units import busy_cells
from corecast.phases.features import has_cpi
from corecast.report.bokeh_library import bokeh_js
from corecast.report.flame_graphs import flame_graphs
from corecast.report.phase_functions import LEGEND
from corecast.report.phase_maps import signature, units
from corecast.report.phase_sections import Section
from corecast.report.phase_tracks import Lanes, Timeline, picture
from corecast.report.phase_zoom import chart
from corecast.report.style import save_figures
from corecast.report.templating import pictures, render


def write_page(
    names: Sequence[str], runs: Sequence[Analysis], sections: list[Section], folder: Path
) -> None:
    titles = names if len(runs) == 1 else [f"Before: {names[0]}", f"After: {names[1]}"]
    view = Timeline.of(list(map(Lanes, titles, runs)))
    last, maps = runs[-1], []
    if len(last.description.signatures) and (has_cpi(last.samples) or not last.code):
        phases = last.phases[last.phases["phase"] > WAITING]
        maps.append(signature(phases, last.description.signatures, names[-1]))
    if last.units["unit"].nunique() > 1:
        maps.append(units(busy_cells(last.selection, last.phase), names[-1]))
    save_figures([picture(view), *maps], folder, synthetic=False)
    page = render(
        "phase_page.html",
        trace=" and ".join(names),
        sections=[section for section in sections if section.is_in_page],
        flames=flame_graphs(runs),
        legend=LEGEND,
        is_comparison=len(runs) > 1,
        bokeh_js=bokeh_js(),
        chart=chart(view),
        thinned=view.stride,
        pictures=pictures(folder / f"{item.name}.png" for item in maps),
    )
    write_text(folder / "report.html", page)
