import pytest

from corecast.readers.registry import read_file
from corecast.readers.traces import lines


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads text or bytes as a trace file."""
    path = tmp_path_factory.mktemp("trace") / "trace"

    def read_content(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_file(path, "traces", "trace")

    return read_content


@pytest.fixture
def small_batches(monkeypatch):
    """Makes every few lines a batch, so that intervals straddle batches."""
    monkeypatch.setattr(lines, "BATCH_CHARACTERS", 300)
