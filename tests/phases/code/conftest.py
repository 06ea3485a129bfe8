import pytest
from stack_files import script


@pytest.fixture
def stacks(tmp_path):
    """A function from planted stages to a file, or with `runs` to a folder of repeats."""

    def write(*stages, name="stacks", runs=1, seed=0, **options):
        path = tmp_path / name
        if runs > 1:
            path.mkdir()
        for run in range(runs):
            text = script(*stages, seed=seed + run, **options)
            (path / str(run) if runs > 1 else path).write_text(text)
        return path

    return write
