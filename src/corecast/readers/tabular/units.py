"""Units as users write them."""

from collections.abc import Mapping

_SPELLINGS = {
    1e-9: "ns nsec nsecs nanos nanosec nanosecond nanoseconds",
    1e-6: "us µs μs usec usecs µsec μsec micros microsec microsecond microseconds",
    1e-3: "ms msec msecs millis millisec millisecs millisecond milliseconds",
    1.0: "s sec secs second seconds",
    60.0: "min mins minute minutes",
    3600.0: "h hr hrs hour hours",
    86400.0: "d day days",
}
TIME_UNITS: Mapping[str, float] = {
    spelling: seconds for seconds, words in _SPELLINGS.items() for spelling in words.split()
}
"""Lower-case spellings, and the seconds that each is worth."""
