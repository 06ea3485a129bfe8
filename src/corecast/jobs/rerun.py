"""Making Snakemake rerun a job when, and only when, what it uses has changed.

Snakemake sees neither the library that a script imports nor a file replaced by an older one, and
it compares params as an unordered set of printed values. So each rule has one param, `spec`: a
canonical JSON text of its settings, which holds content hashes and a digest of its code.
"""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from corecast.paths import PACKAGE, RESOURCES, WORKFLOW_ROOT

SCRIPTS = WORKFLOW_ROOT / "workflow" / "scripts"


def spec(
    script: str, /, *, modules: Iterable[str] = (), resources: Iterable[str] = (), **settings: Any
) -> str:
    """The param of a rule that runs `workflow/scripts/SCRIPT.py`.

    Imports are followed from the script. `modules` adds those that it loads by name, and
    `resources` the files under resources/ that its code reads.
    """
    code = code_digest(SCRIPTS / f"{script}.py", tuple(modules), tuple(resources))
    return json.dumps({**settings, "code": code}, sort_keys=True)


@cache
def code_digest(
    script: Path, modules: tuple[str, ...] = (), resources: tuple[str, ...] = ()
) -> str:
    """A digest of syntax trees, so that comments, docstrings and layout rerun nothing."""
    pending = [script, *(path for module in modules for path in _files_run_by(module))]
    trees: dict[Path, str] = {}
    while pending:
        if (path := pending.pop()) not in trees:
            trees[path], imported = _parse(path)
            pending += imported
    digest = hashlib.sha256("".join(sorted(trees.values())).encode())
    for name in sorted(resources):
        digest.update((RESOURCES / name).read_bytes())
    return digest.hexdigest()[:16]


@cache
def _parse(path: Path) -> tuple[str, list[Path]]:
    tree = ast.parse(path.read_bytes())
    imported: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imported += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [line for line in node.body if not _is_docstring(line)]
    files = [file for module in imported for file in _files_run_by(module)]
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest(), files


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _files_run_by(module: str) -> Iterator[Path]:
    """The files of this package that importing `module` runs: it and the packages above it."""
    top, *parts = module.split(".")
    if top != "corecast":
        return
    for depth in range(1, len(parts) + 1):
        stem = PACKAGE.joinpath(*parts[:depth])
        yield from (path for path in (stem / "__init__.py", Path(f"{stem}.py")) if path.is_file())
