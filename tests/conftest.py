import os
from pathlib import Path

import pytest
from hypothesis import settings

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


def pytest_collection_modifyitems(items):
    for item in items:
        if {"mirror", "samples"} & set(item.fixturenames):
            item.add_marker(pytest.mark.real_data)
