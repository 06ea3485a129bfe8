"""Which of a trace's events plays which part in an explanation: resources/event_roles.csv."""

from functools import cache

import pandas as pd

from corecast.facts import facts
from corecast.phases.features import events_of
from corecast.readers.traces.events import key_of

_VENDORS = ("Intel", "AMD", "Arm")


def roles_of(samples: pd.DataFrame) -> dict[str, str]:
    """The event that plays each role: the first that is listed for it."""
    events = {key_of(event): event for event in reversed(events_of(samples))}
    return {role: events[key] for key, role, _ in reversed(_roles()) if key in events}


def vendor_of(samples: pd.DataFrame) -> str:
    """Whose processor the events' names show it to be, or nothing."""
    keys = set(map(key_of, events_of(samples)))
    sources = " ".join(source for key, _, source in _roles() if key in keys)
    found = [vendor for vendor in _VENDORS if vendor in sources]
    return found[0] if len(found) == 1 else ""


@cache
def _roles() -> list[tuple[str, str, str]]:
    return [(key_of(row["event"]), row["role"], row["source"]) for row in facts("event_roles.csv")]
