"""What an instance type's name and its own description of itself say about it.

In `instance_traits.csv`, most cells are patterns for a provider's names: `size` is what a family
leaves out, and `memory_gb` catches the memory. `hidden_memory` is the largest share of the memory
sold that the hypervisor keeps.
"""

import re
from functools import cache
from math import ceil, floor, log2, nan

from corecast.cpu.data.microarchitectures import from_code_name, from_cpuid
from corecast.cpu.data.names import parse_name
from corecast.facts import facts

TRAITS = ("burstable", "gpu", "bare_metal")
MOVE_TRAITS = ("local_disk", "storage", "confidential")
"""Only a move asks for these, so they are read from the name then, and not stored."""

_ANY_SIZE = r"\..*|[-_ ]\d+$"


@cache
def _fact(provider: str, column: str) -> str:
    rows = facts("instance_traits.csv")
    return next((row[column] for row in rows if row["provider"] == provider), "")


def family_of(provider: str, instance: str) -> str:
    """The name without the size: `c7g`, `n2-standard`, `Ds_v5`."""
    if provider == "azure":
        return re.sub(r"^(?:Standard_)?([A-Z]+)\d+(?:-\d+)?", r"\1", instance)
    size = _fact(provider, "size")
    return re.sub(size or _ANY_SIZE, "", instance) or ("general" if size else instance)


def plain_name(instance: str) -> str:
    """The same for `Standard_D8s_v5`, `D8s v5` and `d8sv5`."""
    return "".join(instance.casefold().split()).removeprefix("standard_").replace("_", "")


def has_trait(provider: str, instance: str, trait: str) -> bool:
    return bool((pattern := _fact(provider, trait)) and re.search(pattern, instance))


def describe_cpu(provider: str | None, written: str, cpuid: str) -> tuple[str, str | None]:
    """A readable name and the microarchitecture, from what lscpu prints. Linux names no Arm CPU."""
    design = from_cpuid(cpuid)[0] or from_code_name(written)
    if written.startswith(("Neoverse-", "Cortex-")):
        design = written.replace("Neoverse-", "Neoverse ")
    elif (name := parse_name(written)).model and not is_placeholder(written):
        return name.text, design
    for row in facts("cloud_cpus.csv"):
        if (row["provider"], row["core"]) == (provider, design):
            return row["cpu"], design
    # The hypervisor hides the model. Only the clock tells Google's CPUs of one design apart.
    brand = "AMD EPYC" if "AMD" in cpuid else "Intel Core" if "Core" in written else "Intel Xeon"
    brand = "Arm" if "ARM" in cpuid or written.startswith(("Neoverse", "Cortex")) else brand
    clock = [f"{float(ghz):.1f} GHz" for ghz in re.findall(r"@ (\d\.\d+)GHz", written)]
    return f"{brand} ({', '.join(filter(None, [design or 'unknown', *clock, provider]))})", design


def is_same_cpu(lscpu: str, other: str) -> bool:
    """PassMark adds the maker and the size to the name of an Arm core."""
    return _plain(lscpu) in _plain(other) or is_placeholder(lscpu)


def is_placeholder(written: str) -> bool:
    """The name that a CPU has before its launch."""
    return written.endswith(" 0000")


def _plain(written: str) -> str:
    return re.sub(r"\((r|tm)\)|cpu|processor|\s", "", written.lower())


def memory_gb(provider: str, instance: str, visible_gb: float) -> float:
    """By the name where it gives the memory, else by the size that Linux sees."""
    if (pattern := _fact(provider, "memory_gb")) and (named := re.search(pattern, instance)):
        return float(named[1])
    return nominal_memory_gb(provider, visible_gb) if 0 < visible_gb < 1e6 else nan


def nominal_memory_gb(provider: str, visible_gb: float) -> float:
    """The size that the provider sells, from the size that Linux sees.

    The kernel keeps a 64-byte record for each page of 4 KB, and about 0.13 GB for itself.
    The result is the roundest size that is near enough to what that leaves.
    """
    size = (visible_gb + 0.13) * 64 / 63
    coarse = 2.0 ** (floor(log2(size)) - 1)
    whole = ceil(size / coarse) * coarse
    if whole < size * (1 + float(_fact(provider, "hidden_memory") or 0)):
        return whole
    slack = 0.08 + 0.004 * size
    step = 2.0 ** ceil(log2(size))
    while floor((size + slack) / step) < ceil((size - slack) / step):
        step /= 2
    return round(size / step) * step
