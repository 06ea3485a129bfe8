"""The data of the timeline in which one can zoom. phase_zoom.js draws it."""

import base64
from typing import Any

import numpy as np
import pandas as pd

from corecast.report.phase_sections import HEADINGS
from corecast.report.phase_tracks import SHARE_COLOURS, Timeline, part_colour, stays


def chart(view: Timeline) -> dict[str, Any]:
    return {
        "x_label": view.x_label,
        "end": view.end,
        "is_logarithmic": view.is_logarithmic,
        "tracks": [
            {"name": name, "label": view.labels[name], "limits": limits}
            for name, limits in view.limits.items()
        ],
        "parts": [
            {"phase": part, "label": name, "colour": part_colour(part)}
            for part, name in view.names.items()
        ],
        "shares": [
            {"name": name, "label": HEADINGS[name], "colour": SHARE_COLOURS[name]}
            for name in view.shares
        ],
        "sides": [
            {"title": title, "stays": _packed(stays(rows)), "rows": _packed(_rows(view, rows))}
            for title, rows in zip(view.titles, view.sides, strict=True)
        ],
    }


def _rows(view: Timeline, rows: pd.DataFrame) -> pd.DataFrame:
    rows = view.thinned(rows)
    drawn = {f"drawn_{t}": view.drawn(rows, t) for t in ("value", "busy") if t in rows}
    rows = rows.assign(x=(rows["start"] + rows["end"]) / 2, interval=rows.index, **drawn)
    return rows.drop(columns=["start", "end"])


def _packed(table: pd.DataFrame) -> dict[str, tuple[int, str]]:
    """Each column's bytes for a number, and its numbers. Only places need double precision."""
    sizes = {name: 8 if name in ("x", "start", "end", "interval") else 4 for name in table}
    return {
        name: (size, base64.b64encode(np.ascontiguousarray(table[name], f"<f{size}").data).decode())
        for name, size in sizes.items()
    }
