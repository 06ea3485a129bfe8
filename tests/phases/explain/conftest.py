import numpy as np
import pytest

STAGE = {"intervals": 60, "cpi": 1.0, "cpus": 1.0, "ghz": 3.0}


@pytest.fixture(scope="session")
def perf_text():
    """A function from stages to a synthetic run, as `perf stat -I 100 -x,` writes it.

    A stage has the keys of STAGE, and under others events per 1,000 instructions. With no `cpus`
    the program sleeps. With no `cpi` only software events are counted, per CPU second.
    """

    def make(stages, seed=0, noise=0.01):
        rng, lines, time = np.random.default_rng(seed), [], 0
        events = list(dict.fromkeys(key for stage in stages for key in stage if key not in STAGE))
        is_virtual = any(stage.get("cpi", 1) is None for stage in stages)
        for stage in (STAGE | given for given in stages):
            for _ in range(stage["intervals"]):
                time, cpu_ns = time + 0.1, 1e8 * stage["cpus"]
                cycles = cpu_ns * stage["ghz"]
                work = cycles / (stage["cpi"] or 1) * rng.lognormal(0, noise)
                basis = cpu_ns / 1e9 if is_virtual else work / 1000
                counts = {"cycles": cycles, "instructions": work}
                counts = {"task-clock": cpu_ns / 1e6} if is_virtual else counts
                counts |= {e: stage.get(e, 0) * basis * rng.lognormal(0, noise) for e in events}
                for event, count in counts.items():
                    value = f"{count:.2f}" if cpu_ns else "<not counted>"
                    lines.append(f"{time:.9f},{value},,{event},{cpu_ns:.0f},100.00,,\n")
        return "".join(lines)

    return make


@pytest.fixture
def record(perf_text, tmp_path):
    """A function from runs, each a list of stages, to a file to which they were appended."""

    def write(*runs, **options):
        number = len(list(tmp_path.iterdir()))
        texts = (perf_text(run, 100 * number + at, **options) for at, run in enumerate(runs))
        (path := tmp_path / f"{number}.csv").write_text("".join(texts))
        return path

    return write
