"""The runs of real programs, each at many settings, of which `cloud_programs.csv` names a few."""

import csv
import json
import re
from collections import defaultdict
from functools import cache

from corecast.facts import facts
from corecast.readers.base import UnusableFileError
from corecast.readers.cloud.spare_cores.run import Run, Score
from corecast.readers.documents import json_of
from corecast.readers.input_file import InputFile

_NOT_CHOSEN = "a setting of a program that others stand for"
_LEAST_MEMORY_NS = 50
_CACHED_MB, _PAGING = 64, 1 / 8  # a fall to this share, beyond the caches, means a disk
_MOST_FAILED = 0.01  # of one second's requests


@cache
def _chosen() -> dict[tuple[str, str, bool], str]:
    rows = facts("cloud_programs.csv")
    return {(r["tool"], r["setting"], r["parallel"] == "yes"): r["program"] for r in rows}


class _Settings(Run):
    """A run that keeps the chosen settings of its tool, and counts the others."""

    def __init__(self, tool: str) -> None:
        super().__init__()
        self._tool = tool

    def add(
        self,
        setting: str,
        score: float | str | None,
        modes: tuple[bool, ...] = (True,),
        threads: int | None = None,
    ) -> None:
        """`modes` are the values of `parallel` that the row serves. A failed test has no score."""
        names = [(_chosen().get((self._tool, setting, mode)), mode) for mode in modes]
        scores = [Score(n, p, float(score or 0), threads if p else None) for n, p in names if n]
        self.scores += scores
        if not scores:
            self.left_out[_NOT_CHOSEN] += 1


def _modes(threads: int, most: int) -> tuple[bool, ...]:
    """On a machine with one core, one run is both that of one thread and that of all."""
    return (False,) * (threads == 1) + (True,) * (threads == most)


def compression(file: InputFile) -> Run:
    """Bytes a second. Newer files run a copy of each codec on every core.

    Older ones gave two codecs threads on one input, which hardly scales, and timed decompression
    up to 40% faster. Nothing but the copies tells the two apart.
    """
    run, codecs = _Settings("compression_text"), json_of(file)
    rows = [
        (f"{codec} {level}", row)
        for codec, levels in codecs.items()
        for level, runs in levels.items()
        for row in runs
    ]
    most = max(row["threads"] for _, row in rows)
    is_newer = any(name.startswith("gzip") and row["threads"] > 1 for name, row in rows)
    for name, row in rows:
        threads, block = row["threads"], row["extra_args"].get("block_size")
        for direction in ("compress", "decompress"):
            if is_newer or (threads, direction) == (1, "compress"):
                setting = f"{name} {direction}" + f" {block}" * bool(block)
                run.add(setting, row[direction], _modes(threads, most), threads)
            else:
                run.left_out["an older way to time decompression or several threads"] += 1
    return run


def llm(file: InputFile) -> Run:
    """Tokens a second of llama.cpp's benchmark, which has a thread for each core."""
    run = _Settings("llm")
    for line in filter(str.strip, file.text.splitlines()):
        row = json.loads(line)
        # Some builds for a GPU name none, and all may use it for prompts with no layer on it.
        if row["gpu_info"] or row["backends"] != "CPU":
            run.left_out["it ran on a GPU"] += 1
            continue
        if row["cpu_info"] != "CPU":  # which is all that it says of an Arm CPU
            run.machine["cpu"] = row["cpu_info"]
        model = row["model_filename"].rpartition("/")[2].removesuffix(".gguf")
        setting = f"{model} prompt {row['n_prompt']} generate {row['n_gen']}"
        run.add(setting, row["avg_ts"], threads=int(row["n_threads"]))
    return run


def openssl(file: InputFile) -> Run:
    """Bytes a second, on all vCPUs."""
    run = _Settings("openssl")
    for row in json_of(file):
        run.add(f"{row['algo']} {row['block_size']}", row["speed"])
    return run


def web_server(file: InputFile) -> Run:
    """Requests a second for each size of file, at the best number of connections."""
    run, rates = _Settings("static_web"), defaultdict(list)
    for row in csv.DictReader(file.text.splitlines()):
        if int(row["failed"]) > _MOST_FAILED * (rate := float(row["rps"])):
            run.left_out["requests failed"] += 1
        else:
            rates[row["size"]].append(rate)
    for size, tried in rates.items():
        run.add(size, max(tried))
        run.left_out["another number of connections was faster"] += len(tried) - 1
    return run


def bandwidth(file: InputFile) -> Run:
    """Megabytes a second of lmbench's bw_mem, by the megabytes that each vCPU works on."""
    run, before = _Settings("bw_mem"), dict[str, float]()
    for line in filter(str.strip, file.text.splitlines()):
        # A test that runs out of memory prints its name, and then an error or the next test.
        *failed, test = re.findall(r"\b(?:rd|wr|rdwr)\b", line)
        numbers = re.search(r" ([\d.]+) ([\d.]+)\s*$", line)
        run.left_out["the test ran out of memory"] += len(failed) + (not numbers)
        if not numbers:
            continue
        size, rate = map(float, numbers.groups())
        if size > _CACHED_MB and rate < _PAGING * before.get(test, 0):
            run.left_out["the working set was paged to disk"] += 1
        else:
            run.add(f"{test} {size:g}", rate)
            before[test] = rate
    return run


def latency(file: InputFile) -> Run:
    """Accesses a microsecond in the largest working set, which the tool sizes by the cache."""
    run, rows = _Settings("membench"), list(csv.DictReader(file.text.splitlines()))
    chases = [row for row in rows if row["operation"] == "latency"]
    nanoseconds = float(max(chases, key=lambda row: int(row["size_kb"]))["latency_ns"])
    run.left_out[_NOT_CHOSEN] += len(rows) - 1
    if nanoseconds < _LEAST_MEMORY_NS:
        run.left_out["the largest working set stayed in the cache"] += 1
    else:
        run.add("latency", 1000 / nanoseconds, (False,))
    return run


def sweep(file: InputFile) -> Run:
    """Operations a second of one kernel, at each number of threads. Large machines skip some."""
    run = _Settings("stressngfull")
    rates = {int(threads): rate for threads, rate in csv.reader(file.text.split())}
    for threads, rate in rates.items():
        if threads.bit_count() == 1 or threads == max(rates):
            run.add("div16", rate, threads=threads)
        else:
            run.left_out["a number of threads that is no power of two"] += 1
    return run


def stress_ng(file: InputFile) -> Run:
    """Operations a second of each kernel, on one thread and on all."""
    run, kernels = _Settings("stressng_benchmarks"), json_of(file)["stressors"]
    most = max(int(threads) for runs in kernels.values() for threads in runs)
    for kernel, runs in kernels.items():
        for count, row in runs.items():
            rate = (row or {}).get("bogo_ops_per_sec")
            run.add(kernel, rate, _modes(int(count), most), int(count))
    return run


def postgres(file: InputFile) -> Run:
    """Transactions a minute, for one client and for the best number. They run elsewhere."""
    run, document = _Settings("pgbench_postgres_multi_ro_durable"), json_of(file)
    if document["score_unit"] != "tpm":
        raise UnusableFileError(file, "does not count transactions a minute.")
    (size,) = document["sizes"]
    rates = {row["concurrency"]: row["score"] for row in size["profile"]}
    best = max(rates, key=rates.__getitem__)
    for clients, rate in rates.items():
        run.add("read", rate, _modes(clients, best))
    return run
