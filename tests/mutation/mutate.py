"""Run mutmut's mutants of some modules against their tests. See docs/reference/mutation-tests.md.

The operators are mutmut's, and here they reach a module's constants too. pytest collects once, and
each mutant lives in a fork that runs only the tests that cover it. No source file is written to.
"""

import argparse
import gc
import importlib
import json
import mmap
import os
import re
import signal
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import libcst as cst
import pytest
from _pytest.runner import runtestprotocol
from libcst.metadata import MetadataWrapper, WhitespaceInclusivePositionProvider
from mutmut.mutation.mutators import mutation_operators

ROOT = Path(__file__).resolve().parents[2]
MODULES = {
    "cpu/advice": "filters costs decision months moves rank compare rents fleet",
    "readers/tabular": "money units durations",
    "phases/explain": "noise compare topdown stakes",
}
# Each module is run against `test_NAME_rules.py` in its own folder, and against these.
FURTHER_TESTS = {"readers/tabular/money": ["readers/measurements/test_prices.py"]}
# The first two repeat `string.wrap`, and `x = None` does nothing but crash.
UNUSED = ("string.lower", "string.upper", "assignment")
PAIRS = (
    "min:max minimum:maximum fmin:fmax any:all isna:notna ceil:floor argmin:argmax idxmin:idxmax"
)
OPPOSITES = {a: b for pair in PAIRS.split() for a, b in (pair.split(":"), pair.split(":")[::-1])}


def opposite(call):
    name = call.func.attr if isinstance(call.func, cst.Attribute) else call.func
    if isinstance(name, cst.Name) and name.value in OPPOSITES:
        yield call.with_deep_changes(name, value=OPPOSITES[name.value])


OPERATORS = [(kind, make) for kind, name, make in mutation_operators if name not in UNUSED]
OPERATORS.append((cst.Call, opposite))


@dataclass
class Mutant:
    source: str
    line: int
    change: str
    lines: set[int] | None
    """Those of its statement. None outside of functions, where any test may notice it."""


def mutants_of(source):
    wrapper = MetadataWrapper(cst.parse_module(source))
    places, code = (
        wrapper.resolve(WhitespaceInclusivePositionProvider),
        wrapper.module.code_for_node,
    )
    starts = [0, 0, *(found.end() for found in re.finditer("\n", source))]

    def walk(node, lines, in_function):
        if isinstance(node, cst.Annotation | cst.Decorator) or node not in places:
            return
        start, end = places[node].start, places[node].end
        if isinstance(node, cst.BaseStatement):
            lines = set(range(start.line, end.line + 1))
        first, last = starts[start.line] + start.column, starts[end.line] + end.column
        for new in (
            new for kind, make in OPERATORS if isinstance(node, kind) for new in make(node)
        ):
            text = source[:first] + code(new) + source[last:]
            if not (isinstance(node, cst.SimpleString) and is_sentence(node.raw_value)):
                yield Mutant(text, *difference(source, text), lines if in_function else None)
        for child in node.children:
            is_body = isinstance(node, cst.FunctionDef) and child is node.body
            yield from walk(child, lines, in_function or is_body)

    return list(walk(wrapper.module, None, False))


def is_sentence(text):
    return bool(re.search(r"\w \w.*\.$|^[A-Z]\w* \w+ \w+ ", text))


def alike(old, new):
    """How many characters they share at the start."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(old), len(new)))


def difference(old, new):
    """The line, and its text around `[old => new]`."""
    same = alike(old, new)
    tail = alike(old[same:][::-1], new[same:][::-1])
    before, after = old[:same].rpartition("\n")[2], old[-tail:].partition("\n")[0]
    text = f"{before[-45:]}[{old[same:-tail]} => {new[same:-tail]}]{after[:30]}"
    return old.count("\n", 0, same) + 1, " ".join(text.split())


def install(module, source):
    """Run the source as the module, and give its new objects to those that imported the old."""
    old = dict(vars(module))
    exec(compile(source, module.__file__, "exec"), vars(module))
    changed = [name for name, was in old.items() if vars(module)[name] is not was]
    for name, other in list(sys.modules.items()):
        if name.startswith(("corecast", "tests")):
            for one in changed:
                if one[0] != "_" and vars(other).get(one, install) is old[one]:
                    setattr(other, one, vars(module)[one])


class Runner:
    def __init__(self, name, killed):
        self.name, self.killed, self.in_fork = name, killed, False
        self.last = mmap.mmap(-1, 4)
        """The place of the test that a fork has begun last."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call):
        if self.in_fork and call.excinfo:
            os._exit(1)

    def pytest_runtestloop(self, session):
        module = importlib.import_module(f"corecast.{self.name.replace('/', '.')}")
        assert Path(module.__file__).is_relative_to(ROOT), f"{module.__file__} is imported."
        source = Path(module.__file__).read_text()
        tests = [self.traced(item, module, source) for item in session.items]
        tests = sorted((test for test in tests if test[1]), key=lambda test: test[2])
        gc.freeze()
        assert self.survives(module, source, tests), "The tests fail without a mutant."
        mutants, left = mutants_of(source), 0
        for mutant in mutants:
            if (key := f"{self.name}:{mutant.line}: {mutant.change}") in self.killed:
                continue
            own = [test for test in tests if not mutant.lines or mutant.lines & test[1]]
            if self.survives(module, mutant.source, own):
                left += 1
                print(key[:200], flush=True)
            else:
                self.killed.append(key)
                # The test that killed it is likely to kill the next one too.
                killer = own[int.from_bytes(self.last[:]) :][:1]
                tests.sort(key=lambda test: test not in killer)
        print(f"| `{self.name}.py` | {len(mutants)} | {len(mutants) - left} | {left} |")
        return True

    def traced(self, item, module, source):
        """The test, the lines of the module that it runs, and its seconds."""
        lines = set()

        def trace(frame, event, _):
            if frame.f_code.co_filename == module.__file__:
                lines.add(frame.f_lineno)
                return trace

        install(module, source)
        sys.settrace(trace)
        reports = self.run(item)
        sys.settrace(None)
        assert all(report.passed for report in reports), reports[-2].longreprtext
        return item, lines, reports[1].duration

    def run(self, item):
        # With its parent as the next item, the fixtures of the session stay.
        return runtestprotocol(item, log=False, nextitem=item.session)

    def survives(self, module, source, tests):
        if not (child := os.fork()):
            try:
                self.in_fork = True
                gc.disable()
                warnings.simplefilter("ignore")
                signal.alarm(10 + int(5 * sum(test[2] for test in tests)))
                install(module, source)
                for at, (item, _, _) in enumerate(tests):
                    self.last[:] = at.to_bytes(4)
                    self.run(item)
                os._exit(0)
            finally:
                os._exit(1)
        return os.waitpid(child, 0)[1] == 0


def main():
    every = [f"{folder}/{name}" for folder, names in MODULES.items() for name in names.split()]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", default=every, help="such as cpu/advice/costs")
    parser.add_argument("--killed", type=Path, help="a file of killed mutants, to skip and add to")
    given = parser.parse_args()
    sys.path.insert(0, str(ROOT / "src"))
    os.environ["OMP_NUM_THREADS"] = "1"
    for name in given.modules:
        if child := os.fork():
            if os.waitpid(child, 0)[1]:
                sys.exit(f"The run of {name} failed.")
            continue
        known = (
            json.loads(given.killed.read_text()) if given.killed and given.killed.exists() else []
        )
        runner = Runner(name, known)
        folder, _, stem = name.rpartition("/")
        files = [f"{folder}/test_{stem}_rules.py", *FURTHER_TESTS.get(name, [])]
        options = ["-n0", "-qq", "-s", "-pno:cacheprovider", "-pno:warnings", "-mnot real_data"]
        status = pytest.main([*options, *(str(ROOT / "tests" / file) for file in files)], [runner])
        if given.killed:
            given.killed.write_text(json.dumps(runner.killed))
        sys.exit(status)


if __name__ == "__main__":
    main()
