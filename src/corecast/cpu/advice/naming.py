"""From the names that a user wrote to rows of the market's table."""

import re

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.market import Market
from corecast.errors import InputError
from corecast.readers.measurements.source import where

_VARIANT = re.compile(r"(Apple .*) (\d+)-core")
_LIKE_AN_INSTANCE = re.compile(
    r"(?i)\.(?:\d*x?large|metal|medium|small)|[a-z\d]-[a-z]+-\d+$|^standard_"
)
_USUAL_VCPUS = 4
_MOST_PROBLEMS = 50


def rows_of(
    market: Market, listed: pd.DataFrame, rented: bool, remarks: list[Remark]
) -> np.ndarray:
    """For each row of RUNS. One error reports all names that mean nothing.

    With `rented`, a CPU's name stands for its usual instance where it has one.
    """
    listed = listed.reindex(columns=[*listed.columns.union(["file_name", "is_instance"]), "count"])
    most = listed["threads"].groupby(listed["cpu"]).transform("max")
    listed["count"] = listed["vcpus"].fillna(most)
    is_pinned = listed["threads"].notna() & listed["vcpus"].isna()
    listed["pinned"] = listed["cores"].where(is_pinned).groupby(listed["cpu"]).transform("max")
    found, problems = {}, []
    keys = listed[["cpu", "file_name", "is_instance", "count", "cores", "pinned"]].astype(object)
    keys = list(keys.where(keys.notna(), None).itertuples(index=False, name=None))
    for at, key in enumerate(keys):
        if key not in found:
            try:
                found[key] = _name(market, rented, remarks, *key)
            except InputError as error:
                found[key] = ""
                place = where(listed.iloc[at]) if "file" in listed else ""
                problems.append(f"{place}: {error}" if place else str(error))
        if len(problems) == _MOST_PROBLEMS:
            problems.append("There may be more.")
            break
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))
    return np.array([market.rows[found[key]] for key in keys], int)


def is_an_instance(market: Market, name: str) -> bool:
    """An instance type, or a CPU that is known only from instances, such as Graviton3."""
    instances = market.instance_index
    if cpus := market.cpu_index.matches(name):
        return bool(market.products.is_host[market.table["product"][market.rows[cpus[0]]]])
    return bool(instances.matches(name) or instances.run_on(name))


def _name(
    market: Market,
    rented: bool,
    remarks: list[Remark],
    name: str,
    file_name: str | None,
    said_instance: float | None,
    threads: float | None,
    cores: float | None,
    pinned_cores: float | None,
) -> str:
    """A tool's file may name a CPU inside, and a machine by its own name. What is known counts."""
    instances, cpus = market.instance_index, market.cpu_index
    if typed := instances.matches(file_name or "") or instances.matches(name):
        return typed[0]
    cpu, other = (next(iter(cpus.matches(text or "")), None) for text in (name, file_name))
    if cpu and other and cpu != other:
        remarks.append(answers.TakenAs(str(file_name), cpu, "file"))
    elif not cpu and file_name and (other or instances.run_on(file_name)):
        name, cpu = file_name, other
    # Nobody owns a CPU that is made for a cloud, so a part of one is an instance.
    is_virtual = cpu and threads and not market.table["candidate"][market.rows[cpu]]
    if not cpu or rented or said_instance or is_virtual:
        for text in filter(None, (name, cpu)):
            if usual := instances.usual_on(text, threads or _USUAL_VCPUS, pinned_cores or 0):
                remarks.append(answers.TakenAs(name, usual, "instance"))
                return usual
    seems_rented = not cpu and (rented or instances.run_on(name) or _LIKE_AN_INSTANCE.search(name))
    if said_instance or seems_rented:
        return instances.find(name)
    return _variant(market, cpus.find(name), name, cores or threads, remarks)


def _variant(
    market: Market, cpu: str, name: str, cores: float | None, remarks: list[Remark]
) -> str:
    """macOS gives one name to a chip's variants. The cores tell which; else it is the full one."""
    chip = _VARIANT.fullmatch(cpu)
    if chip and not re.search(rf"\b{chip[2]}\W?c", name, re.IGNORECASE):
        if (variant := f"{chip[1]} {cores or 0:.0f}-core") in market.rows:
            return variant
        if market.table["cpu"].str.fullmatch(rf"{chip[1]} \d+-core").sum() > 1:
            remarks.append(answers.TakenAs(name, cpu, "variant"))
    return cpu
