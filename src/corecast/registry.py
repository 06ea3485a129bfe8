"""Classes looked up by name and imported only on use.

The late import keeps TensorFlow out of jobs that do not need it, and one estimator's code out of
the rerun digest of the others.
"""

from importlib import import_module
from typing import Any


def load(target: str) -> Any:
    """The object that `package.module:Name` names."""
    module, _, name = target.partition(":")
    return getattr(import_module(module), name)


def module_of(target: str) -> str:
    return target.partition(":")[0]
