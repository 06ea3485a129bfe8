"""BokehJS for a page that needs no network, without the half second of importing Bokeh."""

from importlib.metadata import distribution
from pathlib import Path

from markupsafe import Markup


def bokeh_js() -> Markup:
    folder = Path(str(distribution("bokeh").locate_file("bokeh/server/static/js")))
    scripts = ((folder / f"{name}.min.js").read_text("utf-8") for name in ("bokeh", "bokeh-api"))
    return Markup("\n".join(scripts))
