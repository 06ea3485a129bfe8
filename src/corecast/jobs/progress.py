"""How far a run has come, and how long the rest will take."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean, median


@dataclass(frozen=True)
class PlannedJob:
    stage: str
    kind: str
    """The same for jobs that take about as long, such as one model's."""
    seconds: float
    """A guess, for data as large as the public preset's."""


class Progress:
    """The guesses are corrected by how long finished jobs took: those of one kind, or else all."""

    def __init__(
        self, jobs: dict[int, PlannedJob], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.total, self.left, self._clock = len(jobs), dict(jobs), clock
        self._started: dict[int, float] = {}
        self._ratios: defaultdict[str, list[float]] = defaultdict(list)
        self._spent = 0.0
        self._slots = 1

    def start(self, job: int) -> None:
        self._started[job] = self._clock()
        self._slots = max(self._slots, len(self._started))

    def finish(self, job: int) -> None:
        planned, seconds = self.left.pop(job), self._clock() - self._started.pop(job)
        self._ratios[planned.kind].append(seconds / planned.seconds)
        self._spent += seconds

    @property
    def done(self) -> int:
        return self.total - len(self.left)

    @property
    def stage(self) -> str:
        """That of most running jobs."""
        stages = Counter(self.left[job].stage for job in self._started)
        return stages.most_common(1)[0][0] if stages else ""

    def estimate(self) -> tuple[float, float | None]:
        """The share of the work that is done, and the seconds left once a job has finished."""
        if not self._ratios:
            return 0, None
        now, ratios = self._clock(), {kind: fmean(own) for kind, own in self._ratios.items()}
        spent, rest, usual = self._spent, [0.0], median(ratios.values())
        for job, planned in self.left.items():
            expected = planned.seconds * ratios.get(planned.kind, usual)
            running = now - self._started.get(job, now)
            # A job that is overdue is given a tenth more than it has had.
            rest.append(max(expected - running, running / 10))
            spent += running
        return spent / (spent + sum(rest) or 1), max(sum(rest) / self._slots, *rest)
