"""Keeping the estimates for the sizes of one product on a lawful curve.

The model's coefficients obey the law of `concave`, but residuals and borrowed quirks do not. So
each product is estimated on a fixed ladder of sizes, whichever were asked about, and those
estimates move to the nearest lawful curve through the user's own measurements.
"""

from collections.abc import Callable

import numpy as np

from corecast.cpu.advice.machines import SIZE
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.model.concave import nearest_lawful
from corecast.cpu.advice.model.features import COLUMN, SOCKETS, THREADS, Design

Estimate = Callable[[Design], np.ndarray]
"""Of each machine's log speed."""

_RUNGS = np.unique(np.outer([1, 1.5], 2.0 ** np.arange(11)).astype(int))
"""1, 2, 3, 4, 6, 8, 12 and so on cores."""
_PINNED = 1e-6
"""How freely a measurement moves, against 1 for an estimate."""


def on_lawful_curves(
    market: Market,
    asked: Design,
    estimate: Estimate,
    measured: Design,
    log_speed: np.ndarray,
    has_steps: bool,
    gains_sockets: bool = False,
) -> np.ndarray:
    """The log speed of each asked machine on its curve; NaN where it was measured or has none.

    A program `has_steps` if its published results show where a size gains a chiplet or a socket.
    One that bandwidth limits `gains_sockets`: each further one brings its own memory.
    """
    found, is_open = np.full(len(asked), np.nan), ~np.isin(asked.size, measured.size)
    ladder = _ladder(market, np.unique(asked.curve[is_open]), measured)
    if not len(ladder):
        return found
    # Measurements of one size are averaged, and take the place of its estimate.
    both = ladder + measured
    keys = np.column_stack([both.curve, both.log_cores])
    points, at = np.unique(keys, axis=0, return_inverse=True)
    weight = np.r_[np.ones(len(ladder)), np.full(len(measured), 1 / _PINNED)]
    total = np.bincount(at, weight)
    y = np.bincount(at, weight * np.r_[estimate(ladder), log_speed]) / total
    curves, starts = np.unique(points[:, 0], return_index=True)
    spans_sockets = np.bincount(at, both.features[:, SOCKETS] > 0) > 0
    may_step = has_steps & ~np.isin(points[:, 0], measured.curve)
    may_step |= (
        gains_sockets & spans_sockets & (np.bincount(at, both.features[:, COLUMN["cloud"]]) > 0)
    )
    xs, ys, weights, steps = (np.split(of, starts[1:]) for of in (points[:, 1], y, total, may_step))
    lawful = nearest_lawful(xs, ys, weights, steps)
    of_asked, log_cores = np.where(is_open, asked.curve, -1), asked.log_cores
    for curve, own_x, own_y, own_weight, values in zip(
        curves, xs, ys, weights, lawful, strict=True
    ):
        if (pinned := own_weight > 1).any():
            # Measurements that break the law know better.
            values = values + np.interp(own_x, own_x[pinned], (own_y - values)[pinned])
        rows = np.flatnonzero(of_asked == curve)
        found[rows] = np.interp(log_cores[rows], own_x, values, np.nan, np.nan)
    return found


def _ladder(market: Market, curves: np.ndarray, measured: Design) -> Design:
    """On these curves: the sizes that are for rent, or else rungs, if a size was measured."""
    instances = market.table[["product", "quirk", "cores", "threads"]][market.is_instance]
    product, quirk, cores, threads = instances.drop_duplicates("quirk").dropna().to_numpy(float).T
    rented = unmeasured(market, product, quirk, np.column_stack([0 * cores + 1, cores, threads]))
    own = measured[np.unique(measured.curve, return_index=True)[1]]
    own = own[np.isin(own.curve, curves) & ~np.isin(own.curve, rented.curve)]
    sockets, per_core = np.exp(own.features[:, [SOCKETS, THREADS]]).T
    whole = (market.products.cores[own.product] * sockets).round()
    of, cores = np.repeat(np.arange(len(own)), len(_RUNGS)), np.fmin.outer(whole, _RUNGS).ravel()
    counts = np.column_stack([sockets[of], cores, cores * per_core[of]])
    counts, first = np.unique(np.column_stack([of, counts]), axis=0, return_index=True)
    product = own.product[of[first]]
    rungs = unmeasured(market, product, market.products.quirk[product], counts[:, -len(SIZE) :])
    return rented[np.isin(rented.curve, curves)] + rungs


def unmeasured(
    market: Market, product: np.ndarray, quirk: np.ndarray, counts: np.ndarray
) -> Design:
    """Products at sizes that have these sockets, cores and threads, as no offer in particular."""
    no_offer = np.full(len(product), len(market.table))
    return market.fits.design(
        market.products, product.astype(int), no_offer, quirk.astype(int), counts
    )
