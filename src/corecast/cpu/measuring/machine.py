"""What a machine is, from its files under /proc and /sys alone."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import PurePosixPath

from corecast.cpu.data.instance_types import describe_cpu

Files = dict[str, str]

_CPU, _DMI = "/sys/devices/system/cpu/cpu", "/sys/class/dmi/id/"
_SMALL_CORES = "/sys/devices/cpu_atom/cpus"
_OF_A_CPU = ("topology/thread_siblings_list", "topology/physical_package_id", "cpu_capacity")
_OF_EACH = (*_OF_A_CPU, "cache/index3/shared_cpu_list", "cpufreq/cpuinfo_max_freq")
_FIRMWARE = ("sys_vendor", "product_name", "chassis_asset_tag", "bios_version")
_PATTERNS = [
    *("/proc/cpuinfo", "/proc/self/status", "/proc/self/cgroup", _SMALL_CORES),
    "/sys/devices/system/node/has_cpu",
    *(f"{_CPU}[0-9]*/{name}" for name in _OF_EACH),
    *(_DMI + name for name in _FIRMWARE),
]
_PROVIDERS = {
    "aws": r"(?i)amazon",
    "gcp": "Google Compute Engine",
    "azure": "7783-7084-3265-9085-8269-3286-77",  # the asset tag that sets it apart from Hyper-V
    "alicloud": "Alibaba Cloud",
    "hetzner": "Hetzner",
    "upcloud": "UpCloud",
    "vultr": "Vultr",
}
_SMALL = 0.8
"""Of the best core's capacity or clock. Favoured cores lead their equals by less."""


@dataclass(frozen=True)
class Cpu:
    """A logical one."""

    number: int
    core: str
    socket: str
    is_small: bool


@dataclass(frozen=True)
class Machine:
    cpu: str
    """By its model, or else as in `AMD EPYC (Zen 5)`."""
    microarchitecture: str | None
    provider: str | None
    instance: str | None
    cpus: list[Cpu]
    """Those that may be used, in the order in which runs take them."""
    online: int
    quota: float
    """How many CPUs' worth of time a container allows."""
    memory_limit_gb: float

    @property
    def threads(self) -> int:
        return int(min(len(self.cpus), self.quota))

    def size(self, threads: int) -> dict[str, int]:
        """What a run on so many threads has."""
        used = self.cpus[:threads]
        sockets, cores = {cpu.socket for cpu in used}, {cpu.core for cpu in used}
        return {"sockets": len(sockets), "cores": len(cores), "threads": threads}


def detect(read: Callable[[Sequence[str]], Files]) -> Machine:
    files = {path: text.strip() for path, text in read(_PATTERNS).items()}
    firmware = [files.get(_DMI + name, "") for name in _FIRMWARE]
    provider = next(
        (p for p, sign in _PROVIDERS.items() if re.search(sign, " ".join(firmware))), None
    )
    # Only the firmware of AWS's Nitro hosts names the type.
    is_named = provider == "aws" and re.fullmatch(r"[a-z][\w-]*\.[\w-]+", firmware[1])
    info, limits = files["/proc/cpuinfo"], list(_limits(read, files.get("/proc/self/cgroup", "")))
    return Machine(
        *describe_cpu(provider, *_identity(info)),
        provider,
        firmware[1] if is_named else None,
        _cpus(files, is_virtual="hypervisor" in _field(info, "flags").split()),
        len(re.findall(r"^processor\s*:", info, re.MULTILINE)),
        min((cpus for cpus, _ in limits), default=inf),
        min((size for _, size in limits), default=inf) / 2**30,
    )


def _field(text: str, name: str) -> str:
    found = re.findall(rf"^{name}\s*:[ \t]*(.*)", text, re.MULTILINE)
    return found[0].strip() if found else ""


def _identity(info: str) -> tuple[str, str]:
    """The name, and the numbers that cpuids.csv goes by."""
    if part := _field(info, "CPU part"):
        return "", f"ARM implementer {int(_field(info, 'CPU implementer'), 0)} part {int(part, 0)} "
    numbers = (_field(info, name) for name in ("vendor_id", "cpu family", "model", "stepping"))
    return _field(info, "model name"), "{} Family {} Model {} Stepping {}".format(*numbers)


def _numbers(listed: str) -> list[int]:
    """Of a list such as `0-3,8`."""
    spans = re.findall(r"(\d+)(?:-(\d+))?", listed)
    return [number for a, b in spans for number in range(int(a), int(b or a) + 1)]


def _cpus(files: Files, is_virtual: bool) -> list[Cpu]:
    """Large cores first, then small ones, then second threads.

    One socket fills before the next, which also times a machine that has only one. Within it, the
    runs spread over the chiplets, as the kernel would spread them.
    """
    allowed = _numbers(_field(files["/proc/self/status"], "Cpus_allowed_list"))
    own = {n: [files.get(f"{_CPU}{n}/{name}") for name in _OF_EACH] for n in allowed}
    # The list has CPUs that are offline, or that could be plugged in. They have no topology.
    own = {n: facts for n, facts in own.items() if facts[0]} or own
    power = {n: float(facts[2] or facts[4] or 1) for n, facts in own.items()}
    clock = {n: float(facts[4] or 1) for n, facts in own.items()}
    small = set(_numbers(files.get(_SMALL_CORES, "")))
    small |= {n for of in (power, clock) for n in of if of[n] < _SMALL * max(of.values())}
    # Hypervisors often call each vCPU a socket, but only real ones have memory of their own.
    nodes = len(_numbers(files.get("/sys/devices/system/node/has_cpu", "0")))
    is_made_up = is_virtual and len({facts[1] for facts in own.values()}) > nodes
    keyed, seen = [], Counter[object]()
    for number, (siblings, package, _, chiplet, _) in own.items():
        cpu = Cpu(
            number, siblings or str(number), "" if is_made_up else package or "", number in small
        )
        kind = (seen[cpu.core], cpu.is_small, cpu.socket)
        keyed.append((*kind, seen[kind, chiplet], number, cpu))
        seen.update([cpu.core, (kind, chiplet)])
    return [cpu for *_, cpu in sorted(keyed)]


def _limits(read: Callable[[Sequence[str]], Files], cgroups: str) -> Iterator[tuple[float, float]]:
    """The CPUs and the bytes that each control group above this process allows."""
    folders = set()
    for controllers, path in re.findall(r"^\d+:([^:\n]*):(/.*)", cgroups, re.MULTILINE):
        if not controllers or {"cpu", "memory"} & set(controllers.split(",")):
            # A container may see its own group as the root.
            places = [PurePosixPath(path), *PurePosixPath(path).parents]
            folders |= {PurePosixPath("/sys/fs/cgroup", controllers, *p.parts[1:]) for p in places}
    names = (
        "cpu.max",
        "cpu.cfs_quota_us",
        "cpu.cfs_period_us",
        "memory.max",
        "memory.limit_in_bytes",
    )
    files = read([f"{folder}/{name}" for folder in folders for name in names])
    for folder in folders:
        both, quota, period, *memory = (files.get(f"{folder}/{name}", "") for name in names)
        share, size = (
            re.fullmatch(r"\s*(\d+)\s+(\d+)\s*", both + quota + " " + period),
            "".join(memory).strip(),
        )
        # The first version writes "no limit" as a number near 2^63.
        is_limited = size.isdecimal() and int(size) < 2**62
        yield int(share[1]) / int(share[2]) if share else inf, int(size) if is_limited else inf
