"""Narrowing the candidates to what a buyer would consider."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass

import numpy as np
import pandas as pd

from corecast.cpu.advice.answers import Lacking, Remark, SpecialTypesLeftOut
from corecast.cpu.advice.instance_index import SPECIAL
from corecast.cpu.data.platforms import segment_among
from corecast.errors import InputError

_OF_CPUS = ("max_watts", "since", "segment")
_OF_INSTANCES = ("provider", "min_memory", "include")
_ARCHITECTURES = dict.fromkeys(("Intel", "AMD"), "x86_64")
_ARCHITECTURES |= dict.fromkeys(("Apple", "Qualcomm", "Ampere", "NVIDIA"), "arm64")
SPELLINGS = {"arm": "arm64", "aarch64": "arm64", "x86": "x86_64", "x64": "x86_64"}
SPELLINGS |= {"amd64": "x86_64", "x86-64": "x86_64", "google": "gcp", "amazon": "aws"}
SPELLINGS |= {"microsoft": "azure", "laptop": "mobile", "workstation": "desktop"}


@dataclass(frozen=True)
class Filters:
    """Which candidates to keep. A filter that takes names takes one or a list, in any case."""

    budget: float | None = None
    """The most dollars for the CPUs of all sockets, or for an hour of an instance."""
    max_watts: float | None = None
    """The most power of all sockets under load."""
    since: int | None = None
    """The earliest year of a CPU's launch."""
    vendor: Sequence[str] | str = ()
    segment: Sequence[str] | str = ()
    """Of `server`, `desktop`, `mobile` and `embedded`."""
    provider: Sequence[str] | str = ()
    architecture: Sequence[str] | str = ()
    """`x86_64` or `arm64`."""
    vcpus: tuple[int, int] | int | None = None
    """A count, or the least and the most. A CPU has its threads."""
    min_memory: float | None = None
    """In GB."""
    include: Sequence[str] | str = ()
    """Which of `burstable`, `gpu` and `bare_metal` may enter a ranking by value, or a plan."""

    def check(self, cloud: bool, also_cpus: bool = False) -> None:
        if unknown := {name.replace("-", "_") for name in words(self.include)} - set(SPECIAL):
            raise InputError(
                f"Cannot include '{min(unknown)}'. Choose from: burstable, gpu, bare-metal."
            )
        if isinstance(self.vcpus, Sized) and len(self.vcpus) != 2:
            raise InputError("vcpus: give a count, or the least and the most.")
        for name in () if also_cpus else _OF_CPUS if cloud else _OF_INSTANCES:
            if (given := getattr(self, name)) is not None and np.size(given):
                remedy = (
                    "CPUs, not instances. Leave it out, or add --no-cloud"
                    if cloud
                    else "instances. Add --cloud"
                )
                raise InputError(f"--{name.replace('_', '-')} chooses among {remedy}.")

    def named(self, column: str) -> set[str]:
        spellings = {} if column == "vendor" else SPELLINGS  # Arm is a vendor too
        return {spellings.get(name, name) for name in words(getattr(self, column))}

    def apply(self, machines: pd.DataFrame, remarks: list[Remark]) -> pd.DataFrame:
        """The budget goes by the column `price`, and power by `watts`."""
        machines, lacks = with_architecture(machines.reset_index(drop=True)), list[Lacking]()
        threads = machines["threads"] * machines["sockets"]
        kept = machines.assign(size=threads.where(machines["instance"].isna(), machines["vcpus"]))

        def is_free(column: str) -> pd.Series:
            """In a mixed list, what only one kind has says nothing against the other."""
            if column in ("provider", "memory_gb"):
                return kept["instance"].isna()
            return kept["instance"].notna() & (column in ("segment", "launch_year", "watts"))

        for column in ("vendor", "segment", "provider", "architecture"):
            if names := self.named(column):
                of = segment_among(machines, names) if column == "segment" else machines[column]
                known = sorted({*machines[column].dropna(), *of.dropna()})
                if unknown := names - {name.casefold() for name in known}:
                    raise InputError(
                        f"No candidate has the {column} '{min(unknown)}'. "
                        f"Choose from: {', '.join(known)}."
                    )
                kept = kept[of[kept.index].str.casefold().isin(names) | is_free(column)]
        fewest, most = np.broadcast_to(np.array(self.vcpus, object), 2)
        for what, column, sign, limit in (
            ("vCPU count", "size", -1, fewest),
            ("vCPU count", "size", 1, most),
            ("memory size", "memory_gb", -1, self.min_memory or None),
            ("launch date", "launch_year", -1, self.since),
            ("power rating", "watts", 1, self.max_watts),
            ("current price", "price", 1, self.budget),
        ):
            if limit is not None:
                free = is_free(column)
                lacks += lacking(kept[~free], column, what, left_out=True)
                kept = kept[(sign * kept[column] <= sign * limit) | free]
        if kept.empty:
            what = "CPU" if machines["instance"].isna().all() else "instance"
            gaps = "".join(f" {lack.count:,} have no {lack.what}." for lack in lacks)
            raise InputError(f"No {what} passes the filters. Loosen one.{gaps}")
        remarks += lacks
        return kept.reset_index(drop=True)


def with_architecture(machines: pd.DataFrame) -> pd.DataFrame:
    of_vendor = machines["vendor"].map(_ARCHITECTURES).astype(str)
    return machines.assign(architecture=machines["architecture"].fillna(of_vendor))


def plain_types(machines: pd.DataFrame, filters: Filters, remarks: list[Remark]) -> pd.DataFrame:
    """Without the special instance types that the filters do not include."""
    wanted = {name.replace("-", "_") for name in words(filters.include)}
    gone = machines[[name for name in SPECIAL if name not in wanted]].eq(True)
    if (kept := machines[~gone.any(axis="columns")]).empty:
        raise InputError(
            "No instance passes the filters but burstable, GPU or bare-metal ones. Loosen a "
            "filter, or admit these with --include."
        )
    if counts := {SPECIAL[name]: count for name, count in gone.sum().items() if count}:
        remarks.append(SpecialTypesLeftOut(counts))
    return kept.reset_index(drop=True)


def words(wanted: Sequence[str] | str) -> set[str]:
    names = [wanted] if isinstance(wanted, str) else () if wanted is None else wanted
    return {name.casefold() for name in names}


def lacking(machines: pd.DataFrame, column: str, what: str, left_out: bool) -> list[Lacking]:
    """How many lack the column, and of which kinds, since a whole product line may."""
    of_cpus = (
        machines["vendor"].fillna("other").str.cat(machines["segment"].fillna("other"), sep=" ")
    )
    without = machines["provider"].fillna(of_cpus)[machines[column].isna()]
    kinds = without.value_counts().head(3).to_dict()
    return [Lacking(what, len(without), len(machines), kinds, left_out)] * bool(len(without))
