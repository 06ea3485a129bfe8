"""Telling what a machine is, from synthetic copies of its files under /proc and /sys."""

from fnmatch import fnmatch
from math import inf

import pytest

from corecast.cpu.measuring.machine import detect
from corecast.cpu.measuring.sweep import usual_sizes

CPU = "/sys/devices/system/cpu/cpu"


def x86(name, vendor, family, model, stepping=1, flags="sse2 hypervisor"):
    return (
        f"vendor_id\t: {vendor}\ncpu family\t: {family}\nmodel\t\t: {model}\n"
        f"model name\t: {name}\nstepping\t: {stepping}\nflags\t\t: {flags}\n"
    )


def arm(part, implementer="0x41"):
    return f"Features\t: fp asimd\nCPU implementer\t: {implementer}\nCPU part\t: {part}\n"


def machine(info, cores, allowed="0-511", firmware=(), **more):
    """`cores` has, for each, its socket and its logical CPUs. `more` has further files."""
    files = {"/proc/self/status": f"Name:\tpython3\nCpus_allowed_list:\t{allowed}\n"}
    for socket, numbers in cores:
        for number in numbers:
            files[f"{CPU}{number}/topology/thread_siblings_list"] = ",".join(map(str, numbers))
            files[f"{CPU}{number}/topology/physical_package_id"] = f"{socket}\n"
    count = sum(len(numbers) for _, numbers in cores)
    files["/proc/cpuinfo"] = "\n".join(f"processor\t: {n}\n{info}" for n in range(count))
    names = ("sys_vendor", "product_name", "chassis_asset_tag")
    files |= {
        f"/sys/class/dmi/id/{n}": f"{text}\n" for n, text in zip(names, firmware, strict=False)
    }
    files |= more
    return detect(
        lambda wanted: {p: t for p, t in files.items() if any(fnmatch(p, w) for w in wanted)}
    )


def paired(count):
    return [(0, (n, n + count)) for n in range(count)]


def single(count):
    return [(0, (n,)) for n in range(count)]


EC2, GOOGLE = "Amazon EC2", ("Google", "Google Compute Engine")
AZURE = ("Microsoft Corporation", "Virtual Machine", "7783-7084-3265-9085-8269-3286-77")
XEON = x86("Intel(R) Xeon(R) Platinum 8488C", "GenuineIntel", 6, 143)


@pytest.mark.parametrize(
    ("info", "firmware", "expected"),
    [
        (XEON, (EC2, "c7i.2xlarge"), ("Intel Xeon Platinum 8488C", "aws", "c7i.2xlarge")),
        (arm("0xd40"), (EC2, "c7g.2xlarge"), ("Graviton3", "aws", "c7g.2xlarge")),
        (XEON, ("Xen", "HVM domU"), ("Intel Xeon Platinum 8488C", None, None)),
        (
            x86("Intel(R) Xeon(R) CPU @ 2.80GHz", "GenuineIntel", 6, 85, 7),
            GOOGLE,
            ("Intel Xeon (Cascade Lake, 2.8 GHz, gcp)", "gcp", None),
        ),
        (arm("0xd4f"), GOOGLE, ("Axion", "gcp", None)),
        (
            x86("AMD EPYC 7763 64-Core Processor", "AuthenticAMD", 25, 1),
            AZURE,
            ("AMD EPYC 7763", "azure", None),
        ),
        (arm("0xd49"), AZURE, ("Cobalt 100", "azure", None)),
        (arm("0xd49"), AZURE[:2], ("Arm (Neoverse N2)", None, None)),
        (x86("AMD EPYC", "AuthenticAMD", 25, 17), (), ("AMD EPYC (Zen 4)", None, None)),
        (arm("0xac3", "0xc0"), ("Supermicro",), ("Arm (AmpereOne)", None, None)),
    ],
)
def test_the_cpu_the_provider_and_the_type(info, firmware, expected):
    found = machine(info, paired(4), firmware=firmware)
    assert (found.cpu, found.provider, found.instance) == expected


def test_second_threads_come_last():
    found = machine(XEON, [(0, (2 * n, 2 * n + 1)) for n in range(4)])
    assert [cpu.number for cpu in found.cpus] == [0, 2, 4, 6, 1, 3, 5, 7]
    assert usual_sizes(found) == [8, 4, 2, 1]
    assert found.size(8) == {"sockets": 1, "cores": 4, "threads": 8}


def test_a_hybrid_laptop_uses_its_large_cores_first():
    info = x86("12th Gen Intel(R) Core(TM) i7-12700H", "GenuineIntel", 6, 154, flags="sse2")
    cores = [(0, (2 * n, 2 * n + 1)) for n in range(6)] + [(0, (n,)) for n in range(12, 20)]
    by_list = {"/sys/devices/cpu_atom/cpus": "12-19\n"}
    clocks = [4_700_000] * 4 + [4_600_000] * 8 + [3_500_000] * 8
    by_clock = {f"{CPU}{n}/cpufreq/cpuinfo_max_freq": f"{khz}\n" for n, khz in enumerate(clocks)}
    for files in (by_list, by_clock):
        found = machine(info, cores, **files)
        assert found.cpu == "Intel Core i7-12700H" and usual_sizes(found) == [20, 6, 4, 2, 1]
        assert [cpu.number for cpu in found.cpus[:8]] == [0, 2, 4, 6, 8, 10, 12, 13]
        assert found.size(20) == {"sockets": 1, "cores": 14, "threads": 20}


def test_an_arm_server_fills_one_socket_before_the_next():
    found = machine(arm("0xd0c"), [(36 + 4000 * (n // 80), (n,)) for n in range(160)])
    assert found.cpu == "Arm (Neoverse N1)" and usual_sizes(found) == [160, 80, 64, 16, 4, 1]
    assert [found.size(n)["sockets"] for n in (80, 160)] == [1, 2]


def test_runs_spread_over_the_chiplets():
    caches = {f"{CPU}{n}/cache/index3/shared_cpu_list": ("0-3", "4-7")[n // 4] for n in range(8)}
    assert [cpu.number for cpu in machine(XEON, single(8), **caches).cpus[:4]] == [0, 4, 1, 5]


def test_a_hypervisors_sockets_count_only_with_memory_of_their_own():
    assert machine(XEON, [(n, (n,)) for n in range(4)]).size(4)["sockets"] == 1
    nodes = {"/sys/devices/system/node/has_cpu": "0-1\n"}
    assert machine(XEON, [(n // 2, (n,)) for n in range(4)], **nodes).size(4)["sockets"] == 2


@pytest.mark.parametrize(
    "files",
    [
        {
            "/proc/self/cgroup": "0::/pods/one\n",
            "/sys/fs/cgroup/pods/one/cpu.max": "max 100000\n",
            "/sys/fs/cgroup/pods/cpu.max": "250000 100000\n",
            "/sys/fs/cgroup/pods/one/memory.max": f"{4 * 2**30}\n",
            "/sys/fs/cgroup/pods/memory.max": "max\n",
        },
        {
            "/proc/self/cgroup": "5:memory:/docker/ab\n3:cpu,cpuacct:/docker/ab\n",
            "/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "250000\n",
            "/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
            "/sys/fs/cgroup/memory/memory.limit_in_bytes": f"{4 * 2**30}\n",
        },
    ],
)
def test_a_containers_limits(files):
    found = machine(XEON, paired(16), **files)
    assert (found.quota, found.memory_limit_gb, usual_sizes(found)) == (2.5, 4, [2, 1])


def test_a_container_that_is_given_both_threads_of_two_cores():
    unlimited = {
        "/proc/self/cgroup": "3:cpu:/\n2:memory:/\n",
        "/sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1\n",
        "/sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
        "/sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
    }
    found = machine(XEON, paired(16), allowed="4-5,20-21", **unlimited)
    assert (found.quota, found.memory_limit_gb, found.online) == (inf, inf, 32)
    assert [cpu.number for cpu in found.cpus] == [4, 5, 20, 21] and found.size(4)["cores"] == 2
