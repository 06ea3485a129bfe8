"""The workloads of SPEC CPU2006 and CPU2017."""

import re

RESULT_ID = re.compile(r"(cpu20(?:06|17)-\d{8}-\d{5})")
WORKLOAD = re.compile(r"[4-6]\d\d\.[A-Za-z]\w+")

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
BY_NUMBER = {name[:3]: name for name in (*REFERENCE_SECONDS, *_RATE_2017)}

_OPENMP_2017 = {"603", "607", "619", "621", "627", "628", "638", "644", "649", "654", "657"}
# Nearly every published CPU2006 speed run lets the compiler spread these over all cores.
_AUTO_PARALLEL_2006 = {"410", "434", "436", "437", "459", "462", "470"}


def is_parallel(workload: str, rate: bool = False) -> bool:
    return rate or workload.startswith("5") or workload[:3] in _OPENMP_2017 | _AUTO_PARALLEL_2006


def traits(workload: str, rate: bool = False) -> dict[str, str | bool]:
    """The RESULTS columns that follow from a workload. Only CPU2006 needs to be told `rate`."""
    rate = rate or workload.startswith("5")
    year = 2006 if workload.startswith("4") else 2017
    return {
        "workload": workload,
        "benchmark": f"SPEC CPU{year} {'rate' if rate else 'speed'}",
        "unit": "score" if rate else "seconds",
        "parallel": is_parallel(workload, rate),
    }
