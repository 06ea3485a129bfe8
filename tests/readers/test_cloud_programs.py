"""Synthetic files in the layouts of the programs that Spare Cores runs."""

import json

import pytest

from corecast.facts import facts
from corecast.readers.base import UnusableFileError
from corecast.readers.cloud.spare_cores import TOOLS, read_run
from corecast.readers.input_file import InputFile

OTHERS = "a setting of a program that others stand for"
POSTGRES = "pgbench_postgres_multi_ro_durable"


@pytest.fixture
def read(tmp_path):
    """Gives each workload's score and threads, and the counts of what was left out."""

    def read_text(tool, content):
        (tmp_path / "out").write_text(content if isinstance(content, str) else json.dumps(content))
        run = read_run(InputFile(tmp_path / "out"), tool)
        return {s.workload: (s.score, s.threads) for s in run.scores}, dict(+run.left_out)

    return read_text


def codec(*runs):
    return [{"threads": n, "extra_args": {}, "compress": c, "decompress": d} for n, c, d in runs]


def test_newer_compression_goes_by_threads_and_not_by_order(read):
    both = codec((4, 38, 380), (1, 10, 100))
    scores, left_out = read("compression_text", {"gzip": {"5": both}, "zstd": {"7": both}})
    assert scores == {
        "gzip-compress-all-cores": (38, 4),
        "gzip-compress": (10, None),
        "zstd-decompress": (100, None),
    }
    assert left_out == {OTHERS: 5}


def test_older_compression_gives_only_one_threads_compression(read):
    zstd = dict.fromkeys(("7", "14"), codec((1, 10, 100), (4, 11, 100)))
    scores, left_out = read("compression_text", {"gzip": {"5": codec((1, 7, 70))}, "zstd": zstd})
    assert scores == {"gzip-compress": (7, None)}
    assert left_out == {"an older way to time decompression or several threads": 7, OTHERS: 2}


def test_one_core_is_one_thread_and_all(read):
    scores, _ = read("compression_text", {"lzma": {"5": codec((1, 3, 30))}})
    assert scores == {"xz-compress": (3, None), "xz-compress-all-cores": (3, 1)}


def test_language_models_on_a_gpu_are_left_out(read):
    line = {"cpu_info": "CPU", "gpu_info": "", "backends": "CPU", "n_threads": 8, "avg_ts": 5}
    line |= {"model_filename": "/m/llama-7b.Q4_K_M.gguf", "n_prompt": 0, "n_gen": 16}
    changes = [{}, {"n_prompt": 128, "n_gen": 0, "avg_ts": 40}, {"n_gen": 512}]
    changes += [{"gpu_info": "Toy", "avg_ts": 99}, {"backends": "CUDA", "avg_ts": 99}]
    scores, left_out = read("llm", "\n".join(json.dumps(line | change) for change in changes))
    assert scores == {"llm-7b-generation": (5, 8), "llm-7b-prompt": (40, 8)}
    assert left_out == {OTHERS: 1, "it ran on a GPU": 2}


def test_the_web_server_counts_its_best_sound_run(read):
    text = '"size","rps","failed"\n"1k",500,0\n"1k",900,2\n"1k",2000,300\n"16k",400,0\n'
    assert read("static_web", text) == (
        {"static-web-1k": (900, None)},
        {"requests failed": 1, "another number of connections was faster": 1, OTHERS: 1},
    )


def test_bandwidth_after_a_test_that_ran_out_of_memory_or_paged(read):
    text = "rd 4.00 5000\nrd 256.00 1000\nrd wr 256.00 700\nwr rdwr 64.00 800\nrdwr 256.00 9\n"
    text += "rdwr free(): invalid pointer\n"
    assert read("bw_mem", text) == (
        {"memory-cache-read": (5000, None), "memory-read": (1000, None)}
        | {"memory-write": (700, None)},
        {"the test ran out of memory": 3, "the working set was paged to disk": 1, OTHERS: 1},
    )


@pytest.mark.parametrize(("ns", "scores"), [(125, {"memory-latency": (8, None)}), (20, {})])
def test_latency_is_that_of_the_largest_set_if_it_left_the_cache(read, ns, scores):
    text = f"size_kb,operation,latency_ns\n9000,latency,10\n70000,latency,{ns}\n90000,read,0\n"
    found, left_out = read("membench", text)
    assert found == scores and sum(left_out.values()) == 3 - len(scores)


def test_kernels_ciphers_and_queries(read):
    kernel = {"1": {"bogo_ops_per_sec": 2}, "6": {"bogo_ops_per_sec": 11}}
    kernels = {"trig": kernel, "switch": kernel, "broken": {"1": None}}
    assert read("stressng_benchmarks", {"stressors": kernels}) == (
        {"stress-ng-trig": (2, None), "stress-ng-switch": (11, 6)},
        {OTHERS: 3},
    )
    blocks = [{"algo": "sha256", "block_size": n, "speed": 2 * n} for n in (16, 16384)]
    assert read("openssl", blocks) == ({"openssl-sha256": (32768, None)}, {OTHERS: 1})
    profile = [{"concurrency": n, "score": s} for n, s in ((1, 50), (4, 190), (8, 180))]
    assert read(POSTGRES, {"score_unit": "tpm", "sizes": [{"profile": profile}]}) == (
        {"postgres-read-one-client": (50, None), "postgres-read": (190, None)},
        {OTHERS: 1},
    )


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("text", ["\n", '{"cut": [', "{}"])
def test_a_file_of_another_kind_is_unusable(read, tool, text):
    with pytest.raises(UnusableFileError):
        read(tool, text)


def test_no_name_means_two_programs():
    names = [row["program"] for row in facts("programs.csv") + facts("cloud_programs.csv")]
    assert len(names) == len(set(names))
