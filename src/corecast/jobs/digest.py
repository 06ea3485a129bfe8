"""The digest of the code that a script runs: its own, what it imports, and its libraries."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from corecast.paths import PACKAGE, RESOURCES, WORKFLOW_ROOT

SCRIPTS = WORKFLOW_ROOT / "workflow" / "scripts"
LIBRARIES = {
    "bs4": ["beautifulsoup4", "lxml"],
    "jinja2": ["jinja2"],
    "lxml": ["lxml"],
    "matplotlib": ["matplotlib"],
    "numpy": ["numpy"],
    "pandas": ["pandas", "numpy", "pyarrow"],
    "pyarrow": ["pyarrow"],
    "python_calamine": ["python-calamine"],
    "rapidfuzz": ["rapidfuzz"],
    "scipy": ["scipy", "numpy"],
    "sklearn": ["scikit-learn", "scipy", "numpy"],
    "tensorflow": ["tensorflow", "tensorflow-cpu", "numpy"],
}
"""By imported name, the distributions whose versions can change a result."""


def script_digest(script: str, modules: Iterable[str] = ()) -> str:
    """Imports are followed from the script. `modules` adds those that it loads by name."""
    return code_digest(SCRIPTS / script, tuple(modules))


@cache
def code_digest(script: Path, modules: tuple[str, ...] = ()) -> str:
    """Of syntax trees, of the tables and templates that they name, and of libraries' versions.

    Comments, docstrings and layout rerun nothing.
    """
    pending = [script, *(path for module in modules for path in _files_run_by(module))]
    seen: set[Path] = set()
    parts: set[str] = set()
    while pending:
        if (path := pending.pop()) not in seen:
            own, imported = _parse(path)
            seen, parts, pending = seen | {path}, parts | own, pending + imported
    return _sha256(" ".join(sorted(parts)).encode())[:16]


@cache
def _parse(path: Path) -> tuple[set[str], list[Path]]:
    """What a module adds to a digest, and the files that it imports."""
    tree, shipped = ast.parse(path.read_bytes()), _shipped_files()
    imported: list[str] = []
    parts: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imported += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Constant) and node.value in shipped:
            parts.add(_sha256(shipped[str(node.value)].read_bytes()))
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [line for line in node.body if not _is_docstring(line)]
    parts.add(_sha256(ast.dump(tree).encode()))
    for module in imported:
        parts.update(map(_release, LIBRARIES.get(module.partition(".")[0], [])))
    return parts, [file for module in imported for file in _files_run_by(module)]


@cache
def _shipped_files() -> dict[str, Path]:
    paths = [*RESOURCES.glob("*.*"), *PACKAGE.glob("report/templates/*")]
    return {path.name: path for path in paths}


@cache
def _release(distribution: str) -> str:
    # Of the two builds of TensorFlow, only one is installed.
    found = next(iter(metadata.distributions(name=distribution)), None)
    return f"{distribution}={found.version if found else ''}"


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


@cache
def _files_run_by(module: str) -> list[Path]:
    """The files of this package that importing `module` runs: it and the packages above it."""
    top, *parts = module.split(".")
    stems = [PACKAGE.joinpath(*parts[:depth]) for depth in range(1, len(parts) + 1)]
    paths = (path for stem in stems for path in (stem / "__init__.py", Path(f"{stem}.py")))
    return [path for path in paths if path.is_file()] if top == "corecast" else []
