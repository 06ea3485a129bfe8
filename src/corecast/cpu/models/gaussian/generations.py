"""An unseen microarchitecture starts from its predecessor, and gains by the trend.

Left to itself, a Gaussian process falls back to the mean of all generations, and so predicts that
the next one is slower than the last.
"""

from dataclasses import replace

import numpy as np

from corecast.cpu.models.gaussian.features import FeatureSpace, Points, distances, patterns

YEARLY_GAIN = 0.05
"""In log speed at equal specifications: the best value on SPEC CPU2006, Sandy Bridge to Skylake."""

_OF_THE_MACHINE = {"memory", "sockets", "clock_over_base", "share_of_the_chip"}
_OF_THE_MACHINE |= {"enabled_cores", "enabled_threads_a_core"}
_VENDOR_WEIGHT = 30
"""So large that a predecessor is from another vendor only where the own has none."""


def as_predecessors(
    points: Points, known: Points, space: FeatureSpace, eligible: np.ndarray | None = None
) -> tuple[Points, np.ndarray]:
    """The points with known microarchitectures, and the log speed that each has gained since.

    A point of an unseen one takes the microarchitecture and launch date of the known CPU that is
    nearest in date and specifications, from its own vendor if there is one. It also takes what
    its own specifications leave out.
    """
    unseen = np.flatnonzero(~np.isin(points.family, known.family))
    gain = np.zeros(len(points))
    if not len(unseen) or "launch_decades" not in space.names:
        return points, gain
    known = known if eligible is None else known[eligible]
    weights = np.array(
        [
            0 if n in _OF_THE_MACHINE else _VENDOR_WEIGHT if n in ("intel", "amd") else 1
            for n in space.names
        ]
    )
    nearest = np.empty(len(unseen), int)
    for gaps, rows in patterns(points.missing[unseen]):  # a filled gap is no reason to choose
        own, others = (
            of * weights * ~gaps for of in (points.position[unseen[rows]], known.position)
        )
        nearest[rows] = distances(own, others).argmin(axis=1)
    date = space.names.index("launch_decades")
    position, family = points.position.copy(), points.family.copy()
    position[unseen] = np.where(points.missing[unseen], known.position[nearest], position[unseen])
    position[unseen, date], family[unseen] = known.position[nearest, date], known.family[nearest]
    years = (points.position[:, date] - position[:, date]) * space.scale[date] * 10
    return replace(points, position=position, family=family), YEARLY_GAIN * years.clip(min=0)
