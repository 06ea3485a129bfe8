import json

import pytest


@pytest.fixture
def save(tmp_path):
    """Write a text, or anything else as JSON, and give its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    return write


@pytest.fixture
def hyperfine(save):
    """A synthetic export, from each command's times. A negative time is a failed run."""

    def write(name, commands):
        results = [
            {
                "command": command,
                "times": list(map(abs, runs)),
                "exit_codes": [137 * (t < 0) for t in runs],
            }
            for command, runs in commands.items()
        ]
        return save(name, {"results": results})

    return write
