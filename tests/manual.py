"""Running what a page of the manual shows."""

import re
import shutil

from support import ROOT, command


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def shell(script, folder):
    """uv is left out: the tests already run in its environment."""
    return command("bash", "-euo", "pipefail", "-c", script.replace("uv run ", ""), cwd=folder)


def checkout(folder):
    for name in ("Snakefile", "rules", "workflow", "config", "profiles", "resources"):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    return folder
