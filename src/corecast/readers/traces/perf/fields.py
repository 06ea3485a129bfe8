"""What all of perf's styles turn lines into: text fields, null where a line holds no count."""

from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

Fields = dict[str, pa.Array]
"""`time`, `unit` (CPU, core, thread), `name`, `value`, and any of `run`, `percent`, `enabled`."""

NOT_COUNTED = r"<not [a-z]+>"
DECIMAL = r"\d+(?:[.,]\d+)?"


@dataclass(frozen=True)
class Style:
    fields: Callable[[pa.Array], Fields]
    event_and_cgroup: Callable[[str], tuple[str, str]]
    """Splits the `name` field. It runs once per distinct name, not once per line."""
    metrics: Callable[[pa.Array], Fields] | None = None
    """`time`, `unit`, `name` and `value` of the lines with a top-down percentage."""
    totals: bool = False  # running totals in nanoseconds, not yet scaled


def extract(lines: pa.Array, pattern: str) -> Fields:
    found = pc.extract_regex(lines, pattern)
    return dict(zip((field.name for field in found.type), found.flatten(), strict=True))


def with_points(fields: Fields) -> Fields:
    decimals = {"value", "percent"} & set(fields)
    return fields | {key: pc.replace_substring(fields[key], ",", ".") for key in decimals}
