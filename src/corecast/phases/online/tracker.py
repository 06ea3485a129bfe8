"""Phases of a stream that may never end: learned as they first occur, and never renumbered."""

from collections import deque

import numpy as np

from corecast.phases.classifiers.markov import floors, loss, weights

CAPACITY = 32
"""Phases remembered. A further one takes the place of the one longest unseen."""
PENALTY = 5.0
"""Of a change, in nats. One sample can pay three quarters, so a spike changes nothing."""
CONFIRMING = 5
"""So many samples on end that fit each other, but not their phase, found a new one."""
CPI_NOISES, EVENT_NOISES = 3.0, 5.0
"""A sample does not fit a phase that is this far away, in CPI or in an event."""
MEMORY = 100
"""Samples over which a phase's centre and noise follow a drift."""


class Tracker:
    """Takes one point at a time: the logarithms of CPI and of the event rates."""

    def __init__(self, first: np.ndarray) -> None:
        self._floor, self._weights = floors(len(first)), weights(len(first))
        self._reach = np.array([CPI_NOISES, *[EVENT_NOISES] * (len(first) - 1)])
        self._centres, self._noise = np.zeros((2, CAPACITY, len(first)))
        self._costs, self._sizes, self._last_seen = np.zeros((3, CAPACITY))
        self._numbers: list[int] = []
        self._strange: deque[np.ndarray] = deque(maxlen=CONFIRMING)
        self._samples = self._slot = 0
        self._found(first, 3 * self._floor)

    def label(self, point: np.ndarray) -> int:
        """The point's phase, numbered from 1 as they first occur."""
        self._samples += 1
        known = len(self._numbers)
        offsets, scales = point - self._centres[:known], np.hypot(self._noise[:known], self._floor)
        losses = loss(offsets, scales) @ self._weights
        costs = np.minimum(self._costs[:known], PENALTY)
        costs += np.minimum(losses - losses.min(), 0.75 * PENALTY)
        self._costs[:known] = costs - costs.min()
        slot = int(costs.argmin())
        if slot != self._slot:
            self._slot = slot
            self._strange.clear()
        if (np.abs(offsets[slot]) > self._reach * scales[slot]).any():
            self._strange.append(point)
        else:
            self._strange.clear()
        if len(self._strange) == CONFIRMING:
            centre = np.median(self._strange, axis=0)
            spread = np.abs(self._strange - centre).mean(axis=0)
            far = np.abs(centre - self._centres[slot]) / np.maximum(scales[slot], spread)
            if (far > self._reach).any():
                return self._found(centre, np.maximum(1.5 * spread, 2 * self._floor))
        # Strange samples teach a phase only once they have failed to found another.
        if len(self._strange) == CONFIRMING or (slot == losses.argmin() and not self._strange):
            self._sizes[slot] = min(self._sizes[slot] + 1, MEMORY)
            offset = offsets[slot].clip(-3 * scales[slot], 3 * scales[slot])
            self._centres[slot] += offset / self._sizes[slot]
            self._noise[slot] += (1.25 * np.abs(offset) - self._noise[slot]) / self._sizes[slot]
        self._last_seen[slot] = self._samples
        return self._numbers[slot]

    def _found(self, centre: np.ndarray, noise: np.ndarray) -> int:
        number = max(self._numbers, default=0) + 1
        slot = len(self._numbers) if number <= CAPACITY else int(self._last_seen.argmin())
        self._numbers[slot : slot + 1] = [number]
        self._centres[slot], self._noise[slot], self._sizes[slot] = centre, noise, CONFIRMING
        self._costs[:], self._costs[slot], self._last_seen[slot] = PENALTY, 0, self._samples
        self._strange.clear()
        return number
