"""A plain error for an argument of the wrong type, before it fails somewhere deep inside."""

from collections.abc import Callable, Mapping
from functools import wraps
from inspect import signature
from numbers import Integral, Real
from os import PathLike
from typing import Any, ParamSpec, TypeVar

from corecast.errors import InputError

_P = ParamSpec("_P")
_R = TypeVar("_R")
_Kind = tuple[Callable[[Any], bool], str]


def _one(*types: type) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, types) and not isinstance(value, bool)


def _is_frame(value: object) -> bool:
    import pandas as pd

    return isinstance(value, pd.DataFrame)


def _some(is_one: Callable[[Any], bool]) -> Callable[[Any], bool]:
    def fits(value: Any) -> bool:
        is_list = hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping)
        return is_one(value) or (is_list and not _is_frame(value) and all(map(is_one, value)))

    return fits


def _are_workloads(value: Any) -> bool:
    if isinstance(value, Mapping):
        return all(map(_one(str), value)) and all(map(_one(Real), value.values()))
    return _some(_one(str))(value)


_is_path = _one(str, PathLike)
_KINDS: dict[str, _Kind] = {
    "measurements measured candidates available prices": (
        lambda value: _is_frame(value) or _some(_is_path)(value),
        "a path, a list of them, or a DataFrame",
    ),
    "specs current trace other": (lambda v: _is_frame(v) or _is_path(v), "a path or a DataFrame"),
    "html plot results labels out": (_is_path, "a path"),
    "like by better suite prepare word classifier pricing core call_graph": (_one(str), "a text"),
    "cpus others host vendor segment provider architecture include region export": (
        _some(_one(str)),
        "a name or a list of names",
    ),
    "workload": (_are_workloads, "a name, a list of names, or a dict of weights"),
    "n runs since count horizon pid": (_one(Integral), "a whole number"),
    "sockets cores vcpus": (_some(_one(Integral)), "a whole number or a list of them"),
    "platform_cost demand years kwh_price licence_per_core max_time budget max_watts min_memory "
    "seconds": (
        _one(Real),
        "a number",
    ),
    "command": (
        lambda value: not isinstance(value, str) and _some(_one(str))(value),
        "a list of the program and its arguments",
    ),
    "within": (_one(Real, str), "seconds, or a text such as 15min"),
    "fail_above": (_one(str, Real), "a percentage such as '5%', or a share"),
    "progress": (callable, "a function"),
    "cloud": (lambda value: value in (True, False), "True or False"),
    "filters": (lambda value: type(value).__name__ == "Filters", "an api.Filters"),
}
"""By the names of the arguments, which mean the same in every function."""
_OF = {name: kind for names, kind in _KINDS.items() for name in names.split()}


def checked(function: Callable[_P, _R]) -> Callable[_P, _R]:
    parameters = signature(function)

    @wraps(function)
    def call(*args: _P.args, **keywords: _P.kwargs) -> _R:
        for name, value in parameters.bind(*args, **keywords).arguments.items():
            if value is not None or parameters.parameters[name].default is not None:
                _check(name, value)
            for field, given in vars(value).items() if name == "filters" else ():
                if given is not None:
                    _check(field, given)
        return function(*args, **keywords)

    return call


def _check(name: str, value: object) -> None:
    fits, wanted = _OF[name]
    if not fits(value):
        raise InputError(f"{name}: cannot be this {type(value).__name__}. Give {wanted}.")
