import pytest

from corecast.readers.registry import read_file


@pytest.fixture
def read(tmp_path):
    """Read a text or bytes as a file of the given kind."""

    def read_content(content, kind="results", name="file"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_file(path, kind, name)

    return read_content
