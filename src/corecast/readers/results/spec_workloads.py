"""The versions and workloads of SPEC CPU."""

import re

import pandas as pd

VERSIONS = {"4": 2006, "5": 2017, "6": 2017, "7": 2026, "8": 2026}
"""By the first digit of a workload's number."""
RESULT_ID = re.compile(r"(cpu20\d\d-\d{8}-\d{5})")
WORKLOAD = re.compile(r"[4-8]\d\d\.[A-Za-z]\w+")
VIRTUAL = re.compile(r"\bVM\b|(?i:virtual machine|\bvcpus?\b|\b(?:vmware|esxi|kvm|hyper-v)\b)")
"""In a result's system name or operating system."""

REFERENCE_SECONDS = {
    "400.perlbench": 9770, "401.bzip2": 9650, "403.gcc": 8050, "429.mcf": 9120,
    "445.gobmk": 10490, "456.hmmer": 9330, "458.sjeng": 12100, "462.libquantum": 20720,
    "464.h264ref": 22130, "471.omnetpp": 6250, "473.astar": 7020, "483.xalancbmk": 6900,
    "410.bwaves": 13590, "416.gamess": 19580, "433.milc": 9180, "434.zeusmp": 9100,
    "435.gromacs": 7140, "436.cactusADM": 11950, "437.leslie3d": 9400, "444.namd": 8020,
    "447.dealII": 11440, "450.soplex": 8340, "453.povray": 5320, "454.calculix": 8250,
    "459.GemsFDTD": 10610, "465.tonto": 9840, "470.lbm": 13740, "481.wrf": 11170,
    "482.sphinx3": 19490,
    "600.perlbench_s": 1775, "602.gcc_s": 3982, "605.mcf_s": 4721, "620.omnetpp_s": 1631,
    "623.xalancbmk_s": 1417, "625.x264_s": 1764, "631.deepsjeng_s": 1433, "641.leela_s": 1706,
    "648.exchange2_s": 2940, "657.xz_s": 6182,
    "603.bwaves_s": 58998, "607.cactuBSSN_s": 16670, "619.lbm_s": 5238, "621.wrf_s": 13226,
    "627.cam4_s": 8863, "628.pop2_s": 11873, "638.imagick_s": 14426, "644.nab_s": 17472,
    "649.fotonik3d_s": 9116, "654.roms_s": 15745,
}  # fmt: skip
"""A speed ratio is this over the runtime."""

_RATE_2017 = (
    "500.perlbench_r", "502.gcc_r", "505.mcf_r", "520.omnetpp_r", "523.xalancbmk_r", "525.x264_r",
    "531.deepsjeng_r", "541.leela_r", "548.exchange2_r", "557.xz_r", "503.bwaves_r",
    "507.cactuBSSN_r", "508.namd_r", "510.parest_r", "511.povray_r", "519.lbm_r", "521.wrf_r",
    "526.blender_r", "527.cam4_r", "538.imagick_r", "544.nab_r", "549.fotonik3d_r", "554.roms_r",
)  # fmt: skip
_CPU2026 = (
    "706.stockfish_r", "707.ntest_r", "708.sqlite_r", "710.omnetpp_r", "714.cpython_r", "721.gcc_r",
    "723.llvm_r", "727.cppcheck_r", "729.abc_r", "734.vpr_r", "735.gem5_r", "750.sealcrypto_r",
    "753.ns3_r", "777.zstd_r", "709.cactus_r", "722.palm_r", "731.astcenc_r", "736.ocio_r",
    "737.gmsh_r", "748.flightdm_r", "749.fotonik3d_r", "765.roms_r", "766.femflow_r", "767.nest_r",
    "772.marian_r", "782.lbm_r",
    "801.xz_s", "807.ntest_s", "817.flac_s", "821.gcc_s", "823.llvm_s", "827.cppcheck_s",
    "829.abc_s", "834.vpr_s", "835.gem5_s", "838.diamond_s", "846.minizinc_s", "853.ns3_s",
    "854.graph500_s", "800.pot3d_s", "803.sph_exa_s", "809.cactus_s", "811.tealeaf_s", "816.nab_s",
    "820.cloverleaf_s", "822.palm_s", "849.fotonik3d_s", "857.namd_s", "865.roms_s", "867.nest_s",
    "872.marian_s", "881.neutron_s",
)  # fmt: skip
BY_NUMBER = {name[:3]: name for name in (*REFERENCE_SECONDS, *_RATE_2017, *_CPU2026)}

_OPENMP_2017 = {"603", "607", "619", "621", "627", "628", "638", "644", "649", "654", "657"}
# Nearly every published CPU2006 speed run lets the compiler spread these over all cores.
_AUTO_PARALLEL_2006 = {"410", "434", "436", "437", "459", "462", "470"}


def unknown_version(year: int) -> str:
    """Why a result of SPEC CPU of this year cannot be read; empty if it can."""
    if year in VERSIONS.values():
        return ""
    known = "corecast reads CPU2006, CPU2017 and CPU2026"
    if year > max(VERSIONS.values()):
        return f"SPEC CPU{year}, a later version than this corecast knows ({known}; upgrade it)"
    return f"SPEC CPU{year} ({known})"


def is_parallel(workload: str, rate: bool = False) -> bool:
    """Most of CPU2026's speed workloads are threaded, and taking all to be is the safe guess."""
    return rate or workload[0] in "578" or workload[:3] in _OPENMP_2017 | _AUTO_PARALLEL_2006


def traits(workload: str, rate: bool = False) -> dict[str, str | bool]:
    """The RESULTS columns that follow from a workload. Only CPU2006 needs to be told `rate`."""
    rate = rate or workload[0] in "57"
    year = VERSIONS[workload[0]]
    return {
        "workload": workload,
        "benchmark": f"SPEC CPU{year} {'rate' if rate else 'speed'}",
        # Dumps give ratios alone, and only a known reference time turns one into seconds.
        "unit": "score" if rate or year == 2026 else "seconds",
        "parallel": is_parallel(workload, rate),
    }


def as_run(rows: pd.DataFrame) -> pd.DataFrame:
    """RESULTS rows by what their `copies` say was used, which may be less than was enabled.

    One copy or one thread is a single-thread result. A rate run with a copy for each core used no
    more threads than copies: so it is for a hybrid CPU, whose small cores have one thread.
    """
    copies = rows.copies.where(rows.parallel)
    fills_cores = rows.benchmark.str.endswith("rate") & (copies > 1) & ~(copies < rows.cores)
    fewer = fills_cores & ((copies < rows.threads) | (rows.threads.isna() & rows.cores.isna()))
    return rows.assign(
        copies=copies,
        parallel=rows.parallel & (copies != 1),
        threads=rows.threads.mask(fewer, copies),
    )
