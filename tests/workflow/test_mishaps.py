"""Files that change under a run, notes among its results, and remedies that are followed."""

import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import yaml
from support import BIN, corecast

from corecast import api, locks, public_advisor
from corecast.example import write_example
from corecast.jobs.receipts import Receipt
from corecast.outputs import write_text

pytestmark = pytest.mark.workflow
CONFIG = {
    "name": "public",
    "cpu": {"catalogs": ["catalog.csv"], "suites": [{"name": "s", "files": ["server.csv"]}]},
    "phases": {"traces": ["a.csv"], "labels": [{"trace": "a", "file": "labels.csv"}]},
}
OUT = Path("results/public")
# Python imports this as each job starts, which is after the run was planned.
MISHAP = """
import os, sys
if sys.argv[0].endswith(tuple(os.environ["BEFORE"].split())):
    exec(os.environ["MISHAP"])
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    write_example("catalog.csv", folder / "catalog.csv")
    write_example("server-results.csv", folder / "server.csv")
    write_example("traces/solver.csv", folder / "a.csv")
    (folder / "labels.csv").write_text("interval,phase\n0,a\n")
    (folder / "study.yaml").write_text(yaml.safe_dump(CONFIG))
    (folder / "sitecustomize.py").write_text(MISHAP)
    run("advisor", cwd=folder, env={"XDG_STATE_HOME": str(folder / "state")})
    return folder


@pytest.fixture(autouse=True)
def folder(built, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(shutil.copytree(built, tmp_path / "study"))
    return tmp_path / "study"


def run(*arguments, **options):
    return corecast("run", *arguments, "--cores", 2, "--configfile", "study.yaml", **options)


def mishap(before, code):
    return {"PYTHONPATH": ".", "BEFORE": before, "MISHAP": code}


def follow(message):
    return corecast(*shlex.split(str(message).split("`")[1])[1:])


def remarks():
    return " ".join(map(str, api.workloads().attrs["remarks"]))


def test_a_file_saved_during_a_run_is_noticed_and_the_users_files_stay(folder):
    notes, table, plot = OUT / "advisor/notes.txt", OUT / "data/catalog.csv", OUT / "advisor/a.npz"
    for path in (notes, table, plot):
        path.write_text("mine")
    save = "open('server.csv', 'a').write('\\n')"
    done = run("advisor", "--forcerun", "catalog", env=mishap("advisor.py", save))
    assert "server.csv changed during the run" in done.stderr
    assert f"Moved {table} to" in done.stderr
    assert [path.read_text() for path in OUT.glob("earlier/*/data/*")] == ["mine"]
    assert "older than its data (server.csv has changed)" in remarks()

    failed = run("advisor", env=mishap("advisor.py", "os._exit(1)"), check=False)
    assert failed.returncode and notes.read_text() == "mine"
    with pytest.raises(api.InputError, match="holds no fitted model") as unfinished:
        api.workloads()
    follow(unfinished.value)
    assert "older" not in remarks()
    assert notes.read_text() == plot.read_text() == "mine"


def test_outputs_that_the_user_saves_during_a_run_are_never_deleted():
    table, flawed = OUT / "data/catalog.csv", OUT / "data/catalog.parquet"
    (OUT / "sources/catalogs.json").unlink()
    flawed.unlink()
    save = f"[open(path, 'a').write('mine') for path in {[str(table), str(flawed)]}]"
    done = run(flawed, env=mishap("gather.py", save))
    assert f"Moved {table} and 1 more" in done.stderr and "Warning" not in done.stderr
    assert [path.read_text()[-4:] for path in OUT.glob("earlier/*/data/*")] == ["mine"] * 2

    table.write_text("mine")
    for flags, verb in ((["--dry-run"], "Would delete"), ([], "Deleting")):
        assert flawed.exists()
        done = run("advisor", "--delete-all-output", *flags)
        assert f"Keeping {table}" in done.stderr and f"{verb} {flawed}" in done.stderr
        assert f"{verb} corecast's files in {OUT}/advisor" in done.stderr
        assert f"{verb} {table}" not in done.stdout + done.stderr
    assert table.read_text() == "mine"
    assert not flawed.exists() and not (OUT / "advisor").exists()


def test_a_write_protected_output_gets_a_remedy():
    even_for_root = "os.access = lambda path, mode, **_: not str(path).endswith('/advisor')"
    done = run("advisor", "-R", "fit_advisor", env=mishap("corecast", even_for_root), check=False)
    assert done.returncode and f"`chmod -R u+w {OUT}/advisor`" in done.stderr
    assert "Exception" not in done.stderr


def test_a_run_with_nothing_to_do_still_follows_the_config():
    write_text(table := OUT / "phases/traces.parquet", "")
    Receipt(OUT / "receipts/trace_table.json").write("", [], {}, [str(table)])
    Path("study.yaml").write_text(yaml.safe_dump(CONFIG | {"cpu": CONFIG["cpu"] | {"suites": []}}))
    assert "(cpu.suites has changed in study.yaml)" in remarks()
    Path("study.yaml").write_text(yaml.safe_dump(CONFIG | {"phases": {}}))
    assert "Nothing to be done" in run("advisor").stderr and "older" not in remarks()
    assert not table.exists() and list(OUT.glob("earlier/*/phases/traces.parquet"))


def test_a_run_with_nothing_to_do_fails_if_it_cannot_move_old_summaries():
    write_text(table := OUT / "phases/traces.parquet", "")
    Receipt(OUT / "receipts/trace_table.json").write("", [], {}, [str(table)])
    Path("study.yaml").write_text(yaml.safe_dump(CONFIG | {"phases": {}}))
    lock = locks.acquire(OUT / ".lock", wait=False)
    done = run("advisor", check=False)
    lock.release()
    assert done.returncode and table.exists()
    assert done.stderr.splitlines()[-1].startswith("corecast: error: another run is writing")


def test_a_file_that_changes_before_its_job_and_changes_back_leaves_no_wrong_numbers():
    """Each job finds its own file changed: results, a catalog, a trace and labels."""
    files = {"catalog.py": "catalog.csv", "samples.py": "a.csv"}
    later = {"dataset.py": "server.csv", "classify_phases.py": "labels.csv"}
    measurements = OUT / "data/suites/s/measurements.parquet"
    targets = [measurements, OUT / "phases/by_trace/a/quality.parquet"]
    right = pd.read_parquet(measurements)
    for round, forced in ((files, ["--forcerun", "catalog"]), (later, [])):
        before = {name: Path(name).read_bytes() for name in round.values()}
        cut = f"os.truncate(next(f for s, f in {round}.items() if sys.argv[0].endswith(s)), 16)"
        done = run(*targets, *forced, "--keep-going", env=mishap(" ".join(round), cut), check=False)
        for name, content in before.items():
            assert f"error: {name}: changed during the run" in done.stderr
            Path(name).write_bytes(content)
    assert "Nothing to be done" not in run(measurements).stderr
    pd.testing.assert_frame_equal(pd.read_parquet(measurements), right)


def test_the_remembered_advisor_is_mended_as_its_messages_say(built, folder, tmp_path, monkeypatch):
    shutil.copytree(built / "state", tmp_path / "state")
    note = tmp_path / "state/corecast/public"
    assert note.read_text() == str(built / OUT)
    note.write_text(str(tmp_path / "before the move" / OUT))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(api.InputError, match="in the folder that now holds results/public"):
        api.workloads()
    said = run("advisor", cwd=folder).stderr
    assert "Nothing to be done" in said and f"now use {folder / OUT}" in said

    (folder / OUT / "advisor/advisor.json").unlink()
    with pytest.raises(api.InputError, match="the model is damaged") as damaged:
        api.workloads()
    follow(damaged.value)
    assert len(api.workloads()) and not (folder / OUT / "earlier").exists()


@pytest.mark.parametrize(
    "when",
    ["STOP", "sys.addaudithook(lambda event, a: event == 'import' and a[0] == 'pickle' and STOP)"],
    ids=["as Python starts", "before the job has a log"],
)
def test_ctrl_c_as_a_job_starts_stops_the_run_quietly_and_notes_no_advisor(when):
    stop = when.replace("STOP", f"os.killpg(0, {signal.SIGINT:d})")
    done = subprocess.run(
        [BIN / "corecast", "run", "advisor", "-R", "fit_advisor", "--configfile", "study.yaml"],
        env=os.environ | mishap("advisor.py", stop),
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert done.returncode == 130 and "The same command resumes" in done.stderr
    assert "Traceback" not in done.stderr and "error" not in done.stderr
    assert public_advisor.remembered() is None
