"""The seconds of a duration, and the unit that is noted for it."""

import pytest

from corecast.readers.tabular.durations import parse_duration

MEANINGS = {
    # A heading may yet say that a bare pair is hours and minutes.
    "2:05": (125, "m:ss"),
    "2:05 min|2:05.0|2:05,0|0:02:05|0:02:05elapsed 99%CPU": (125, "h:mm:ss"),
    "2:05 h|2:05 hours": (7500, "h:mm:ss"),
    "2-03:04": (2 * 86_400 + 3 * 3600 + 4 * 60, "h:mm:ss"),
    "2-03:04:05|2 days, 3:04:05": (183_845, "h:mm:ss"),
    "P2DT3H4M5S|2d 3h 4m 5s": (183_845, "s"),
    "PT2M5S|2m5s|2'5\"|2 minutes and 5 seconds|real 125|real 125s|125,0 total": (125, "s"),
}


@pytest.mark.parametrize("spellings", MEANINGS)
def test_a_duration_is_read_in_seconds(spellings):
    for text in spellings.split("|"):
        assert parse_duration(text) == MEANINGS[spellings], text


@pytest.mark.parametrize(
    "text", ["125", "125s", "real fast", "5s 2m", "2m 5m", "2m 5 apples", "2m5s or so", "P", "1:75"]
)
def test_a_single_number_and_parts_that_make_no_sense_are_no_duration(text):
    assert parse_duration(text) is None
