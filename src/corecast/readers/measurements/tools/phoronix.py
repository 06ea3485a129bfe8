"""The composite.xml of the Phoronix Test Suite: each test's result on one or more systems."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from math import nan
from typing import Any

from lxml import etree

from corecast.readers.base import UnusableFileError
from corecast.readers.input_file import InputFile
from corecast.readers.measurements.tools.base import Machine, Run, Tool, positive, told_apart
from corecast.readers.tabular.sockets import split_sockets
from corecast.readers.tabular.units import HIGHER, LOWER, Unit, parse_unit

LIMIT_BYTES = 64 << 20
"""Decompressed size of one file."""

_BETTER = {"HIB": HIGHER, "LIB": LOWER}
_SETTINGS = ("environment-variables", "compiler-options", "cpu-scaling-governor")
_NUMBER = re.compile(r"\d+(?:\.\d*)?(?:[eE][+-]?\d+)?")


def _runs(file: InputFile, remarks: list[str]) -> Iterator[Run]:
    root = _parsed(file)
    machines, results = _machines(root), root.findall("Result")
    software = {_text(one, "Identifier"): _software(one) for one in root.iterfind("System")}
    has_tests = any(_text(result, "Identifier") for result in results)
    problems = [_problem(result, has_tests) for result in results]
    names = ["" if why else _name(result) for result, why in zip(results, problems, strict=True)]
    # One test may give several figures, and one description stand for several settings.
    for detail in ("Scale", "Arguments", "Identifier"):
        names = told_apart(names, [_text(result, detail) for result in results])
    for name, problem, result in zip(names, problems, results, strict=True):
        unit = _unit(result)
        for entry in result.iterfind("Data/Entry"):
            place, system = f"line {entry.sourceline}", _text(entry, "Identifier")
            if system not in machines and not problem:
                raise UnusableFileError(
                    file, f"describes no system {system!r}, which {place} names. Export it again."
                )
            text = _text(entry, "Value")
            value = positive(float(text)) if _NUMBER.fullmatch(text) else nan
            why = problem or ("" if text else "the test gave no result")
            setting = "\n".join([*software.get(system, []), *_software(entry)])
            yield Run(
                name, value, unit, place, machines.get(system, Machine()), why, setting=setting
            )


def _software(element: Any) -> list[str]:
    """A system's programs and settings, or the compiler's options for one result."""
    stated = json.loads(_text(element, "JSON") or "{}") or {}
    settings = [f"{key}: {stated[key]}" for key in _SETTINGS if key in stated]
    return [*filter(None, re.split(r", (?=[\w -]+: )", _text(element, "Software"))), *settings]


def _problem(result: Any, has_tests: bool) -> str:
    if _text(result, "Parent") or (has_tests and not _text(result, "Identifier")):
        return "no test's result, but a sensor, a summary or an installation"
    if not _unit(result).better or _text(result, "DisplayFormat") not in ("", "BAR_GRAPH"):
        return "a series or a verdict, with no single figure to compare"
    return ""


def _parsed(file: InputFile) -> Any:
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(file.text_within(LIMIT_BYTES).lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        problem = f"is cut off or is not valid XML ({error.msg}). Save it again."
        raise UnusableFileError(file, problem) from error
    if root.getroottree().docinfo.doctype:
        raise UnusableFileError(file, "has a DOCTYPE, which the suite never writes. Remove it.")
    return root


def _text(element: Any, tag: str) -> str:
    return " ".join((element.findtext(tag) or "").split())


def _name(result: Any) -> str:
    """With the program's version, since another version is another workload."""
    title = f"{_text(result, 'Title')} {_text(result, 'AppVersion')}".strip()
    return ": ".join(filter(None, (title, _text(result, "Description"))))


def _unit(result: Any) -> Unit:
    label = _text(result, "Scale") or "score"
    unit = parse_unit(label)
    if not (unit and unit.dimension):
        unit = Unit(label, label.casefold())
    return replace(unit, better=_BETTER.get(_text(result, "Proportion"), 0))


def _machines(root: Any) -> dict[str, Machine]:
    machines = {_text(one, "Identifier"): _machine(one) for one in root.iterfind("System")}
    if len(machines) == 1:
        return machines
    # The file's name cannot be that of several machines. Their identifiers can.
    return {
        name: replace(machine, cpu=machine.cpu or name, file_name=name)
        for name, machine in machines.items()
    }


def _machine(system: Any) -> Machine:
    """From `Processor: 2 x Intel Xeon E5-2620 v2 @ 2.60GHz (12 Cores / 24 Threads), ...`."""
    hardware = _text(system, "Hardware")
    processor = "".join(re.findall(r"Processor: ([^,]{1,200})", hardware)[:1])
    name, sockets = split_sockets(re.split(r" ?@ | ?\((?:\d|Total)", processor)[0])
    both = re.search(r"\((\d+) Cores? / (\d+) Threads?", processor)
    # A lone count is that of the logical CPUs.
    lone = re.search(r"(?:\(|Total Cores: )(\d+)(?: Cores?)?\)", processor)
    layer = re.search(r"System Layer: (?!docker|podman|lxc)", _text(system, "Software"), re.I)
    return Machine(
        None if name.lower() in ("", "unknown") else name,
        sockets or 1,
        int(both[1]) or nan if both else nan,
        int(found[found.lastindex or 1]) or nan if (found := both or lone) else nan,
        virtual=1 if layer else nan,
    )


TOOL = Tool(
    "the Phoronix Test Suite's XML",
    "result",
    lambda file: file.head.lstrip().startswith("<") and "<PhoronixTestSuite" in file.head[:4000],
    _runs,
    has_standard_names=True,
)
