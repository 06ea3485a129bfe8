"""The prior of a new workload's log speed y: a mixture of Gaussian processes.

A component takes a known workload k of class c, a shrinkage j and two levels s and t, and says that

    y = intercept + x . theta + quirk + s * f + t * g + errors
    theta ~ N(mean[c] + kept[j] * (theta[k] - mean[c]), variance_share[j] * covariance[c])

The quirk is k's, shrunk in the same way, and `residuals` has the rest. Beside the known workloads
stand the models that people use by hand, so that where one of them is right, so is this: a
spreadsheet's blend of two scores, Amdahl's law, a limited number of tasks, a roofline, and a
gain from one unit.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from corecast.cpu.advice.model import classes, features
from corecast.cpu.advice.model.features import DEMAND_HINGES, SCALING, Design
from corecast.cpu.advice.model.fitted import CLASSES, WorkloadFits


class Shrinkage(NamedTuple):
    kept: float
    variance_share: float
    weight: float
    new_quirks: float
    """The size of its own quirks, over that of the known workload's."""


_CLOSE = Shrinkage(1, 0.03, 0.5, 0.3)
_SHRINKAGES = (_CLOSE, Shrinkage(0.63, 1.0, 0.25, 1), Shrinkage(0.5, 0.1, 0.25, 1))
"""A close relative of the known workload, a distant one, or a plain member of its class."""
_WITHIN_A_KIND = (_CLOSE._replace(weight=0.7), Shrinkage(0.85, 0.3, 0.3, 1))
"""A workload of a stated kind keeps closer to its programs than one of which nothing is said."""
_PLAIN = (Shrinkage(1, 0.05, 0.5, 0.5), Shrinkage(1, 0.8, 0.5, 1))
_ELSEWHERE = 0.1
"""The weight of a workload that ran only on CPUs, for one that was measured only on instances."""
_UNSEEN_QUIRKS = 0.1
"""A mean quirk is drawn to 0, as if this share more of its workloads had none there."""

_BLEND_SHARE, _LAW_SHARE, _ROOFLINE_SHARE, _UNIT_SHARE = 0.1, 0.4, 0.08, 0.06
_LAW_SHARE_OF_A_KIND = 0.1
"""Prior weights. That of the laws of scaling is a share of each class's."""
_BLENDS = [[0, 0.1], [0.25, 0.4, 0.55], [0.7, 0.8, 0.9, 1]]
"""The shares of the all-core score, by scaling class."""
_SERIAL_SHARES = {
    1: [0.5, 0.35, 0.25, 0.18, 0.12, 0.08],
    2: [0.055, 0.04, 0.028, 0.02, 0.014, 0.01, 0.006, 0.003, 0.001, *[0] * 7],
}
"""Many programs run independent tasks, and have none at all."""
_KNEES = {1: [2, 4], 2: [8, 16, 32, 64]}
"""The cores beyond which a program with only so many tasks or clients gains nothing."""
_BY_ONE_UNIT = {"sha": [0.7, 1.3], "aes": [0.8, 1.6], "vector": [0.5, 1], "avx2": [0.8]}
_BY_ONE_UNIT |= {"avx512": [0.6], "matrix": [0.8], "cache": [0.2, 0.4], "whole_cache": [0.2, 0.4]}
"""The coefficients of a workload that lives on one of them. Few known ones do."""
_CURVE_SHARE = 0.25
"""Of a class's deviation in scaling: what is left of it once the law is given."""

LEVELS = np.array(
    [
        (s, t)
        for s, t in product([0.008, 0.018, 0.04, 0.08, 0.16, 0.3], [0.02, 0.05, 0.12, 0.3])
        if t > s / 3
    ]
)
"""Of s and t. Sizes of one CPU show only s, and must not make other designs look certain."""
_LEVEL_SHARES, _LEVEL_LOG_SD = np.array([1.0, 1.2]), 1.0
"""They are log-normal about these multiples of the known workload's noise and quirks."""


class Centre(NamedTuple):
    """Of a scaling class, or of the workloads of a kind in it."""

    theta: np.ndarray
    covariance: np.ndarray
    quirks: np.ndarray


class Components(NamedTuple):
    """Those of one scaling class: known workloads, or plain models, which have no `workloads`."""

    workloads: np.ndarray | None
    theta: np.ndarray
    usual: np.ndarray
    """[components, 2]: the noise, and the size of the quirks."""
    weight: np.ndarray
    centre: Centre
    shrinkages: tuple[Shrinkage, ...]

    def log_weight(self, shrinkage: Shrinkage) -> np.ndarray:
        """[level, component]: the log prior."""
        usual = self.usual * _LEVEL_SHARES * [1, shrinkage.new_quirks]
        log = -((np.log(LEVELS[:, None] / usual) / _LEVEL_LOG_SD) ** 2).sum(axis=2) / 2
        return np.log(self.weight * shrinkage.weight) + log - np.logaddexp.reduce(log, axis=0)

    def quirks(
        self, fits: WorkloadFits, kept: float, rows: np.ndarray, chosen: np.ndarray | slice
    ) -> np.ndarray:
        """[rows, chosen components]. Where a workload never ran, it has its centre's."""
        usual = self.centre.quirks[rows, None]
        if self.workloads is None:
            return usual
        own = fits.quirks[np.ix_(rows, self.workloads[chosen])]
        return usual + kept * (own - usual) * (own != 0)


def components(fits: WorkloadFits, measured: Design, chosen: np.ndarray | None) -> list[Components]:
    """For a workload that is like the `chosen` ones, and like each as much; else like any."""
    rented = measured.features[:, features.COLUMN["cloud"]].mean()
    in_clouds = fits.centre[:, features.COLUMN["cloud"]]
    near = fits.weight * (_ELSEWHERE + rented * (in_clouds > 0) + (1 - rented) * (in_clouds < 1))
    weight = near if chosen is None else chosen * near / fits.weight
    moments = classes.moments(fits.theta, fits.theta_covariance, near, fits.scaling_class)
    shares = np.eye(CLASSES, dtype=np.float32)[fits.scaling_class] * weight[:, None].astype("f4")
    seen = (fits.quirks != 0) @ shares + _UNSEEN_QUIRKS * shares.sum(axis=0) + 1e-9
    centres = list(map(Centre, *moments, (fits.quirks @ shares / seen).T))
    usual = np.column_stack([fits.noise, fits.quirk_sd])
    typical = np.exp(np.average(np.log(usual), axis=0, weights=weight))
    found = [*_by_hand(fits, centres, typical)] if chosen is None else []
    weight = weight / weight.sum() * (1 - sum(one.weight.sum() for one in found))
    by_law = _LAW_SHARE if chosen is None else _LAW_SHARE_OF_A_KIND
    for own in np.unique(fits.scaling_class[weight > 0]):
        at, centre = np.flatnonzero((fits.scaling_class == own) & (weight > 0)), centres[own]
        if chosen is not None:
            centre = centre._replace(theta=np.average(fits.theta[at], 0, weight[at]))
        known = fits.theta[at], usual[at], weight[at] * (1 - by_law * (own > 0))
        shrinkages = _SHRINKAGES if chosen is None else _WITHIN_A_KIND
        found.append(Components(at, *known, centre, shrinkages))
        if own:
            found.append(_by_law(own, centre, typical, by_law * weight[at].sum()))
    return found


def _by_law(own: int, centre: Centre, usual: np.ndarray, weight: float) -> Components:
    """Like the known workloads of a class in all else, but scaling by a law."""
    curves = [*map(features.amdahl, _SERIAL_SHARES[own]), *map(features.knee, _KNEES[own])]
    theta, narrow = np.tile(centre.theta, (len(curves), 1)), np.ones(len(centre.theta))
    theta[:, SCALING], theta[:, DEMAND_HINGES] = curves, 0
    narrow[SCALING] = narrow[DEMAND_HINGES] = _CURVE_SHARE
    centre = centre._replace(covariance=centre.covariance * np.outer(narrow, narrow))
    return _plain(theta, centre, usual, weight)


def _by_hand(fits: WorkloadFits, centres: list[Centre], usual: np.ndarray) -> Iterator[Components]:
    """The blends, the gains from one unit, and perfect scaling until the memory gives no more."""
    centres = [centre._replace(covariance=centre.covariance / 2) for centre in centres]
    markers = fits.theta[fits.is_marker]
    single, multi = markers[np.argsort(markers[:, features.PARALLELISM])[[0, -1]]]
    unit = np.eye(features.FEATURES)
    gains = np.vstack([np.outer(by, unit[features.COLUMN[on]]) for on, by in _BY_ONE_UNIT.items()])
    for own, shares in enumerate(_BLENDS):
        weight = _BLEND_SHARE * len(shares) / sum(map(len, _BLENDS))
        theta = single + np.outer(shares, multi - single)
        yield _plain(theta, centres[own], usual, weight)
        yield _plain(centres[own].theta + gains, centres[own], usual, _UNIT_SHARE / CLASSES)
    theta = -unit[DEMAND_HINGES]
    theta[:, [features.SPEED, features.PARALLELISM]] = 1
    yield _plain(theta, centres[1], usual, _ROOFLINE_SHARE)


def _plain(theta: np.ndarray, centre: Centre, usual: np.ndarray, weight: float) -> Components:
    each = np.tile(usual, (len(theta), 1)), np.full(len(theta), weight / len(theta))
    return Components(None, theta, *each, centre, _PLAIN)
