"""Bokeh charts inside a page that needs no network."""

from dataclasses import dataclass

from bokeh.embed import components
from bokeh.model import Model
from bokeh.resources import Resources
from markupsafe import Markup


@dataclass(frozen=True)
class Chart:
    library: Markup
    """BokehJS without its widgets and tables, for the page's head."""
    body: Markup


def embed(chart: Model) -> Chart:
    script, place = components(chart)
    library = Resources(mode="inline", components=["bokeh"]).render_js()
    return Chart(Markup(library), Markup(place + script))
