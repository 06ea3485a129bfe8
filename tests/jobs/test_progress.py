import pytest

from corecast.jobs.progress import PlannedJob, Progress


def test_the_time_left_follows_how_long_each_kind_really_takes():
    now = [0.0]
    jobs = {n: PlannedJob("Fits", "dnn", 10) for n in range(4)} | {9: PlannedJob("End", "page", 5)}
    progress = Progress(jobs, lambda: now[0])
    progress.start(0)
    progress.start(1)
    assert (progress.stage, progress.estimate()) == ("Fits", (0, None))
    now[0] = 30
    progress.finish(0)
    progress.finish(1)
    # Three times the guess: 30 + 30 + 15 seconds are left, on two cores.
    assert progress.estimate() == pytest.approx((60 / 135, 37.5))
