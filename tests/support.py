"""Running the command line and the workflow as a user would."""

import os
import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent


def command(*args, cwd=None, env=None, check=True):
    environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", **(env or {})}
    done = subprocess.run(
        [str(arg) for arg in args], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert not check or done.returncode == 0, done.stdout[-3000:] + done.stderr[-6000:]
    return done


def corecast(*args, **options):
    return command(BIN / "corecast", *args, **options)


def snakemake(folder, config, *targets_and_flags, cores=2, root=ROOT, **options):
    """Run the workflow in `folder` on a config given as a dict."""
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    flags = ["-s", root / "Snakefile", "--configfile", "config.yaml", "--cores", cores]
    return command(BIN / "snakemake", *flags, *targets_and_flags, cwd=folder, **options)
