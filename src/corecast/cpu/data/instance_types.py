"""What an instance type's name and its own description of itself say about it."""

import re
from math import ceil, floor, log2

from corecast.cpu.data.microarchitectures import from_code_name, from_cpuid
from corecast.cpu.data.names import parse_name
from corecast.facts import facts

TRAITS = ("burstable", "gpu", "bare_metal")

_SIZE = {"aws": r"\..*", "gcp": r"-\d+g?(?=-|$)|-metal$"}
_NITRO = 1.035  # AWS's hypervisor keeps up to 3% of the memory that it sells
_ANY_SIZE = r"\..*|[-_ ]\d+$"


def family_of(provider: str, instance: str) -> str:
    """The name without the size: `c7g`, `n2-standard`, `Ds_v5`."""
    if provider == "azure":
        return re.sub(r"^(?:Standard_)?([A-Z]+)\d+(?:-\d+)?", r"\1", instance)
    return re.sub(_SIZE.get(provider, _ANY_SIZE), "", instance) or instance


def has_trait(provider: str, instance: str, trait: str) -> bool:
    return any(
        row["provider"] == provider and row[trait] and re.search(row[trait], instance)
        for row in facts("instance_traits.csv")
    )


def describe_cpu(provider: str, written: str, cpuid: str) -> tuple[str, str | None]:
    """A readable name and the microarchitecture, from what lscpu prints."""
    for row in facts("cloud_cpus.csv"):
        if (row["provider"], row["core"]) == (provider, written):
            return row["cpu"], written.replace("Neoverse-", "Neoverse ")
    design = from_cpuid(cpuid)[0] or from_code_name(written)
    if is_masked(written):
        return f"{'AMD EPYC' if 'AMD' in cpuid else 'Intel Xeon'} ({design or 'unknown'})", design
    return parse_name(written).text, design


def is_masked(written: str) -> bool:
    """Whether the hypervisor hides the model: `Intel(R) Xeon(R) CPU @ 2.20GHz`."""
    return bool(re.fullmatch(r"(genuine)?(intel|amd)(xeon|epyc)?0*(@.*)?", _plain(written)))


def is_same_cpu(lscpu: str, passmark: str) -> bool:
    """PassMark adds the maker and the size to the name of an Arm core."""
    return _plain(lscpu) in _plain(passmark) or is_placeholder(lscpu)


def is_placeholder(written: str) -> bool:
    """The name that a CPU has before its launch."""
    return written.endswith(" 0000")


def _plain(written: str) -> str:
    return re.sub(r"\((r|tm)\)|cpu|processor|\s", "", written.lower())


def nominal_memory_gb(provider: str, visible_gb: float) -> float:
    """The size that the provider sells, from the size that Linux sees.

    The kernel keeps a 64-byte record for each page of 4 KB, and about 0.13 GB for itself.
    The result is the roundest size that is near enough to what that leaves.
    """
    size = (visible_gb + 0.13) * 64 / 63
    coarse = 2.0 ** (floor(log2(size)) - 1)
    if provider == "aws" and (whole := ceil(size / coarse) * coarse) < size * _NITRO:
        return whole
    slack = 0.08 + 0.004 * size
    step = 2.0 ** ceil(log2(size))
    while floor((size + slack) / step) < ceil((size - slack) / step):
        step /= 2
    return round(size / step) * step
