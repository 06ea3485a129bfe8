"""The data of the timeline in which one can zoom. phase_zoom.js draws it."""

import base64
from typing import Any

import numpy as np

from corecast.report.phase_timeline import Track, colour_of, limits_of


def charts(tracks: list[Track]) -> list[dict[str, Any]]:
    limits = limits_of(tracks)
    return [
        {
            "title": track.title,
            "x_label": track.x_label,
            "y_label": track.y_label,
            "limits": limits,
            "inside": track.inside(limits),
            "size": 3 if len(track.x) > 2000 else 5,
            "groups": _groups(track),
        }
        for track in tracks
    ]


def _groups(track: Track) -> list[dict[str, Any]]:
    shown = (np.arange(len(track.x)) % track.stride == 0) & ~track.outlier
    groups = [
        (f"Phase {n}", colour_of(n), shown & (track.phase == n)) for n in np.unique(track.phase)
    ]
    columns = {
        "x": track.x.astype("<f8"),
        "value": track.y.astype("<f4"),
        "interval": track.samples["interval"].to_numpy("<i4"),
    }
    return [
        {"label": label, "colour": colour}
        | {name: base64.b64encode(values[rows]).decode() for name, values in columns.items()}
        for label, colour, rows in [*groups, ("Outliers", None, track.outlier)]
        if rows.any()
    ]
