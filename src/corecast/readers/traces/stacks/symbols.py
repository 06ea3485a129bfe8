"""From a frame as perf prints it to a function that keeps its name from run to run."""

import re

from corecast.readers.traces.stacks.profile import (
    BASE,
    BUNDLED,
    JIT,
    KERNEL,
    LIBRARY,
    MANAGED,
    NATIVE,
    PROGRAM,
    STANDARD,
    UNKNOWN,
)

Function = tuple[str, str, str]
INLINED = "inlined"
"""What perf prints in place of such a function's module."""

_MODULE = re.compile(r" \((?=[/\[]|[^\s()]+\)$)")
_OFFSET = re.compile(r"\+0x[0-9a-f]+$")
# What compilers, linkers and the JVM add to a name, and may add otherwise in the next build.
_VARIANT = re.compile(
    r"(\.(part|isra|constprop|cold|lto_priv|llvm)(\.\d+)?)+$|@@?[A-Z][\w.]*$|::h[0-9a-f]{16}$"
    r"| \[clone [^\]]*\]|(?<=\$\$Lambda)(\$\d+)?[/.]0x[0-9a-f]+"
)
_PYTHON = re.compile(r"py::(.+?):(.+)")
_JAVASCRIPT = re.compile(r"(?:JS|LazyCompile|Function|Script|Eval):[~^+*]?(.*?) (\S+):(\d+):\d+")
_BUNDLED = re.compile(
    r"<frozen |.*/lib(64)?/python[\d.]+/(?!\w+-packages/)|node:|(Builtin|BytecodeHandler|Stub):"
    r"|\S+ (javax?|jdk|sun)\.|Interpreter$|StubRoutines|_\w+_Java$|.*(stub|Blob|adapters|chunks)\b"
)
_STANDARD = re.compile(r"<?(std|core|alloc|hashbrown|__gnu_cxx)::|(runtime|syscall)\.")
_MAP = re.compile(r"perf-\d+\.map|jitted-\d+-\d+\.so|\[JIT\].*")
_KERNEL = re.compile(r"\[(?!unknown|vdso|vsyscall|anon|heap|stack).*\]|vmlinu[xz].*|.*\.ko(\.\w+)?")
_BASE = re.compile(r"(libc|libpthread|libdl|librt|libgcc_s)[.-].*|ld(-.*|64)?\.so.*|\[.*\]")
_INSTALLED = re.compile(
    r"/(usr/)?lib\w*/.*\.so|.*/((lib)?python[\d.]+(\.so|/|$)|\w+-packages/|node$|libjvm)"
)
_THREAD_NUMBER = re.compile(r"(?<=\S)[-_#/: ]+\d+(?![\w.])")


def program_of(thread: str) -> Function:
    """The numbered workers of a pool are one program."""
    return _THREAD_NUMBER.sub("", thread) or UNKNOWN, "", PROGRAM


def function_of(frame: str) -> Function:
    """For `symbol+offset (path)`, of which each part may be missing."""
    symbol, path = f" {frame.strip()}", UNKNOWN
    if frame.rstrip().endswith(")") and (found := _MODULE.search(symbol)):
        symbol, path = symbol[: found.start()], symbol[found.end() : -1]
    name = _VARIANT.sub("", _OFFSET.sub("", symbol.strip())) or UNKNOWN
    module = path.removesuffix(" (deleted)").rpartition("/")[2]
    if python := _PYTHON.fullmatch(name):
        return python[1], python[2].rpartition("/")[2], _of_a_runtime(python[2])
    if script := _JAVASCRIPT.fullmatch(name):
        function = script[1] or f"(anonymous, line {script[3]})"
        return function, script[2].rpartition("/")[2], _of_a_runtime(script[2])
    if _MAP.fullmatch(module):
        return (name, JIT, _of_a_runtime(name)) if name != UNKNOWN else (name, UNKNOWN, BASE)
    if _KERNEL.fullmatch(module):
        return name, KERNEL, BASE
    if module == UNKNOWN and name != UNKNOWN:  # the text was printed without modules
        return name, module, NATIVE
    if _BASE.fullmatch(module) or module in ("", "anon"):
        return name, module, BASE
    if _STANDARD.match(name):
        return name, module, STANDARD
    return name, module, LIBRARY if _INSTALLED.match(path) else NATIVE


def _of_a_runtime(place: str) -> str:
    return BUNDLED if _BUNDLED.match(place) else MANAGED
