"""What the commands do, for Python programs.

Each function's answer has, in `attrs["remarks"]`, what the command would say beside it. They raise
`InputError` for anything that the caller can fix.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from corecast.api.traces import phases
from corecast.errors import InputError

if TYPE_CHECKING:
    from corecast.api.advice import compare, plan, predict, rank, workloads
    from corecast.api.fetching import prices
    from corecast.api.measuring import measure
    from corecast.api.recording import record
    from corecast.cpu.advice.filters import Filters

__all__ = [
    "Filters",
    "InputError",
    "compare",
    "measure",
    "phases",
    "plan",
    "predict",
    "prices",
    "rank",
    "record",
    "workloads",
]


def __getattr__(name: str) -> Any:
    """The advice is imported on first use, so that `phases` does not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = {"prices": "fetching", "measure": "measuring", "record": "recording"}.get(
        name, "advice"
    )
    return getattr(import_module(f"corecast.api.{module}"), name)
