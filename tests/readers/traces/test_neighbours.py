"""Synthetic files in the layouts of other tools."""

import pytest
from support import corecast

from corecast.errors import InputError
from corecast.readers.input_file import InputFile
from corecast.readers.registry import recognise
from corecast.readers.traces.neighbours import refusal

FILES = {
    "toplev": ("Area;Value;Unit\nRetiring;31;% Slots\n", "toplev.*-I 100"),
    "toplev text": ("0.5 C0 BE   Backend_Bound  % Slots  51.0\n", "toplev.*-x,"),
    "pcm": ("System,,,\nDate,Time,EXEC,IPC\n2026-02-03,08:00:00,1.1,1.3\n", "Intel PCM.*-I"),
    "perfspect": ("TS,SKT,CPU,CID,CPI\n17,,,,0.7\n", "PerfSpect.*--raw"),
    "metrics": ("time,cpu,insn per cycle,\n0.500000000,CPU0,1.2,\n", "--metric-only"),
    "no metrics": (" time,\n     0.500000000,,,\n", "--metric-only"),
    "no metrics json": ('{"interval" : 0.5}{"metric-value" : ""}\n', "--metric-only"),
    "metrics json": ('{"interval" : 0.5, "insn per cycle" : "1.2"}\n', "--metric-only"),
    "repeats": ("CPU2;71;;cycles;900;100.00;;\nCPU3;72;;cycles;900;100.00;;\n" * 3, "without -I"),
    "repeats by core": ("S0-D0-C1,2,71,,cycles,900,100.00,,\n", "without -I"),
    "repeats by thread": ("gcc-77\t71\t\tcycles\t0.10%\t900\t100.00\t\t\n", "without -I"),
    "turbostat": ("Core\tCPU\tAvg_MHz\tBusy%\tIPC\n0\t0\t900\t30.1\t1.2\n", "turbostat.*-I"),
    "perf report": ("# Samples: 4K of event 'cycles'\n  9.1%  gcc  [.] main\n", "report.*data"),
    "folded stacks": ("gcc;main;parse 12\ngcc;main;emit 3\n", "without their times.*perf.data"),
    "vtune": ("Function,Clockticks,Instructions Retired\nmain,70,90\n", "VTune.*-I"),
    "uprof": ("AMDuProfPcm Report\n\nCORE METRICS\nUtilization (%),IPC\n99,1.2\n", "uProf.*-I"),
    "sar": ("Linux 6.8.0 (box) \t02/03/26 \t_x86_64_\t(4 CPU)\n\n08:00:01 CPU %user\n", "sar.*-I"),
    "likwid totals": ("|  Event  | Counter | HWThread 0 |\n", "LIKWID.*-t"),
}


@pytest.mark.parametrize("kind", [None, "traces", "results", "catalogs"])
@pytest.mark.parametrize("tool", FILES)
def test_a_neighbours_file_is_refused_by_name_with_the_remedy(tmp_path, tool, kind):
    text, message = FILES[tool]
    (tmp_path / "file").write_text(text)
    with pytest.raises(InputError, match=message):
        recognise(InputFile(tmp_path / "file"), kind)


def test_init_takes_repeats_for_no_suite(tmp_path):
    (tmp_path / "runs.csv").write_text(FILES["repeats"][0])
    done = corecast("init", cwd=tmp_path, check=False)
    assert "runs.csv: holds perf's totals" in done.stdout + done.stderr


@pytest.mark.parametrize(
    "text",
    [
        "time,cycles,instructions,GHz\n0.500000000,70,90,3.1\n",
        FILES["turbostat"][0] + "0.5,70,,cycles,9,100.00,,\n0.5,90,,instructions,9,100.00,,\n",
        "Timestamp;Value;Unit;Event;Run-Time;Enabled;;\n0.5;70;;cpu/event=0x3c,umask=0x0/;9;100.00;;\n"
        "0.5;90;;inst_retired.any;9;100.00;;\n",
    ],
)
def test_a_real_trace_is_read_whatever_else_it_holds(read, text):
    assert read(text).table.loc[0, ["cycles", "instructions"]].tolist() == [70, 90]


@pytest.mark.parametrize(
    "text",
    [
        "no,vendor,cpu,cores,seconds,sockets\n1,AMD,EPYC 7443,24,52.25,1\n2,,Epyc,24,52.25,1\n",
        "Function,cpu,CPU time\nsort,EPYC 7443,5\n",
        "Measured beside turbostat, toplev and AMD uProf\ncpu,seconds\nEPYC 7443,5\n",
    ],
)
def test_a_users_results_are_no_neighbours(tmp_path, text):
    (tmp_path / "file").write_text(text)
    assert refusal(InputFile(tmp_path / "file"), 1000) is None


LIKWID = "# GID,EventCount,CpuCount,Total runtime [s],INSTR_RETIRED_ANY,CPU_CLK_UNHALTED_CORE\n"


def test_likwid_on_one_cpu(read):
    table = read(f"# HWThreads,3\n{LIKWID}1,2,1,0.25,90,70\n1,2,1,0.75,9.1e+01,71\n").table
    assert table.drop(columns=["interval", "busy_cpus"]).to_numpy().tolist() == [
        [0.25, 0.25, 70, 90],
        [0.75, 0.5, 71, 91],
    ]


def test_likwid_lists_each_event_for_every_cpu(read):
    reading = read(LIKWID.replace(",", "|") + "1 2 3 0.25 90 80 1 70 60 50\n1 2 3 0.5 90 8")
    assert reading.table.loc[:, "busy_cpus":].to_numpy().tolist() == [[2, 130, 170]]
    assert reading.rejected[0].rows == 1


@pytest.mark.parametrize("header", [LIKWID * 2, LIKWID.replace("EventCount", "MetricsCount")])
def test_likwids_metrics_and_groups_are_refused(read, header):
    with pytest.raises(InputError, match=r"LIKWID.*-g INSTR_RETIRED_ANY"):
        read(f"{header}1,2,1,0.25,90,70\n")
