import gc
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from corecast.readers.registry import read_file

CPI = np.array([0.5, 1.0, 2.0, 4.0])
MISSES = np.array([1.0, 8.0, 3.0, 20.0])

# The workers inherit it. Each has a core, on which a second thread of BLAS would only spin.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# As in the commands and the jobs: looking for garbage more often only slows pandas down.
gc.set_threshold(200_000)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def _real_folder(variable):
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        pytest.skip(f"{variable} does not name a folder of real files")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def mirror():
    """The public sources, at the paths of their URLs."""
    return _real_folder("CORECAST_MIRROR")


@pytest.fixture(scope="session")
def samples():
    """Real files in the formats that users bring."""
    return _real_folder("CORECAST_SAMPLES")


@pytest.fixture
def slurm():
    """A program that runs its arguments where Slurm is; `env` on a cluster."""
    return os.environ.get("CORECAST_SLURM") or pytest.skip("CORECAST_SLURM is not set")


@pytest.fixture
def read(tmp_path):
    """Read a text or bytes as a file of the given kind."""

    def read_content(content, kind="results", name="file"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_file(path, kind, name)

    return read_content


@pytest.fixture(scope="session")
def trace():
    """A function from planted phases, 0 to 3, to a synthetic table as the readers give it."""

    def make(planted, seed=0, noise=0.03):
        rng, count = np.random.default_rng(seed), len(planted)
        instructions = 3e7 / (CPI[planted] * rng.lognormal(0, noise, count))
        misses = instructions * MISSES[planted] * rng.lognormal(0, noise, count) / 1000
        return pd.DataFrame(
            {
                "interval": np.arange(count),
                "time_s": np.arange(1, count + 1) / 100,
                "duration_s": 0.01,
                "busy_cpus": 1.0,
                "cycles": 3e7,
                "instructions": instructions.round(),
                "cache-misses": misses.round(),
            }
        )

    return make


@pytest.fixture(scope="session", autouse=True)
def _own_state(tmp_path_factory):
    """No test finds the public advisor of whoever runs it, or replaces it."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


def pytest_collection_modifyitems(items):
    for item in items:
        if {"mirror", "samples"} & set(item.fixturenames):
            item.add_marker(pytest.mark.real_data)
    # The slow files go first, so that the quick ones keep all workers busy up to the end.
    slow = {item.path for item in items if item.get_closest_marker("workflow")}
    items.sort(key=lambda item: item.path not in slow)
