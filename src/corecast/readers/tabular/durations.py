"""Durations of several parts, as clocks, shells, schedulers and ISO 8601 write them."""

import re

from corecast.readers.tabular.units import CLOCK, CLOCK_PAIR, TIME_UNITS

_NUMBER = r"\d{1,9}(?:[.,]\d{1,12})?"
_CLOCK = re.compile(
    r"(?:(?P<days>\d{1,5})(?:-| ?d(?:ays?)?,? ))?(?P<first>\d{1,6})(?::(?P<middle>[0-5]?\d))?"
    r":(?P<last>[0-5]\d(?:[.,]\d{1,12})?) ?(?P<unit>h|hrs?|hours?|m|mins?|minutes?|s|secs?)?"
)
_ISO = re.compile(
    rf"p(?:({_NUMBER})d)?(?:t(?:({_NUMBER})h)?(?:({_NUMBER})m)?(?:({_NUMBER})s)?)?(?<=[dhms])"
)
_PART = re.compile(rf"({_NUMBER}) ?([a-zµμ]+|['\"])(?:,? and |,? |:)?")
_PART_UNITS = {**TIME_UNITS, "m": 60.0, "'": 60.0, '"': 1.0}
# What `time` prints around the wall-clock time.
_SHELL = re.compile(r"^real |^[\d.]+user [\d.]+system | ?elapsed\b.*| (?:real|total)$")
_LONGEST = 200


def parse_duration(text: str) -> tuple[float, str] | None:
    """The seconds of `1:23.4`, `1-02:03:04`, `1m23.4s` or `PT1M23S`, and the unit to note for it.

    A single number with a unit is not one of these: its decimal mark is its column's to settle.
    """
    written = text[:_LONGEST].lower()
    text = _SHELL.sub("", written)
    if clock := _CLOCK.fullmatch(text):
        return _on_a_clock(clock)
    if iso := _ISO.fullmatch(text):
        sizes = zip(iso.groups(), "dhms", strict=True)
        return sum(_number(part) * _PART_UNITS[unit] for part, unit in sizes if part), "s"
    if text != written and re.fullmatch(_NUMBER, text):
        return _number(text), "s"
    parts = _PART.findall(text)
    worths = [_PART_UNITS.get(unit, 0.0) for _, unit in parts]
    falling = worths == sorted(set(worths), reverse=True)
    if len(parts) < 1 + (text == written) or _PART.sub("", text) or not (falling and all(worths)):
        return None
    return sum(_number(part) * worth for (part, _), worth in zip(parts, worths, strict=True)), "s"


def _on_a_clock(clock: re.Match[str]) -> tuple[float, str]:
    first, last, unit = int(clock["first"]), _number(clock["last"]), clock["unit"] or ""
    days = int(clock["days"] or 0) * TIME_UNITS["d"]
    if clock["middle"]:
        return days + first * 3600 + int(clock["middle"]) * 60 + last, CLOCK
    if clock["days"] or unit.startswith("h"):
        return days + first * 3600 + last * 60, CLOCK
    # Without a fraction or a unit, a heading may yet say that these are hours and minutes.
    return first * 60 + last, CLOCK_PAIR if clock["last"].isdigit() and not unit else CLOCK


def _number(text: str) -> float:
    return float(text.replace(",", "."))
