import re
import sys

from support import ROOT

from corecast.jobs.spec import LIBRARIES, code_digest

COMPUTE_NO_RESULT = {"corecast", "cycler", "filelock", "markupsafe", "protego", "pydantic"}
COMPUTE_NO_RESULT |= {"pydantic_core", "requests", "rich", "typer", "yaml"}


def test_the_version_of_every_library_that_computes_results_is_watched():
    code = "\n".join(path.read_text() for path in ROOT.glob("src/**/*.py"))
    imported = set(re.findall(r"^ *(?:import|from(?= [\w.]+ import)) (\w+)", code, re.M))
    assert imported - sys.stdlib_module_names - COMPUTE_NO_RESULT == set(LIBRARIES)


def test_a_digest_follows_the_code_and_not_its_comments(tmp_path):
    def digest(name, text):
        (tmp_path / name).write_text(text)
        return code_digest(tmp_path / name)

    assert digest("a.py", "x = 1") == digest("b.py", '"""Doc."""\nx = 1  # one')
    assert digest("a.py", "x = 1") != digest("c.py", "x = 2")
