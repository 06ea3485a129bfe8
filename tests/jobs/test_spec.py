import re
import sys

from support import ROOT

from corecast.jobs.digest import LIBRARIES, code_digest
from corecast.jobs.receipts import spec_of

COMPUTE_NO_RESULT = {"corecast", "cycler", "filelock", "markupsafe", "protego", "pydantic"}
COMPUTE_NO_RESULT |= {"pydantic_core", "requests", "rich", "typer", "yaml"}
COMPUTE_NO_RESULT |= {"snakemake", "snakemake_interface_logger_plugins"}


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


def test_every_rule_has_the_digest_of_its_own_script():
    rules = "\n".join(path.read_text() for path in ROOT.glob("rules/*.smk"))
    scripts = re.findall(r'script:\s+"../workflow/scripts/(.+)"', rules)
    assert set(scripts) == {path.name for path in ROOT.glob("workflow/scripts/*.py")}
    assert re.findall(r'code=code\(\s*"(.+?)"', rules) == scripts


def test_a_spec_tells_swapped_values_apart_and_ignores_their_order():
    assert spec_of({"seed": 1, "trials": 2}) == spec_of({"trials": 2, "seed": 1})
    assert spec_of({"seed": 1, "trials": 2}) != spec_of({"seed": 2, "trials": 1})
