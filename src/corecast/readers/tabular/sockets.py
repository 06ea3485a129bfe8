"""Counts of sockets as people write them, alone or in a CPU's name."""

import re

_WORDS = {"single": 1, "dual": 2, "twin": 2, "two": 2, "quad": 4, "four": 4, "octa": 8, "eight": 8}
_DIGITS = r"(?:16|[1-8])"
_WORD = "|".join(_WORDS)
_NOUN = r"(?:sockets?|cpus?|processors?|way|chips?)"
_TIMES = rf"{_DIGITS} ?[x×*]"
_COUNT = rf"(?:{_DIGITS}|{_WORD})[ -]?{_NOUN}|{_DIGITS}[ps]"
_ANY = rf"{_COUNT}|{_TIMES}|[x×*] ?{_DIGITS}|{_WORD}"
_PLACES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"[(\[] ?({_ANY}) ?[)\]]",
        rf"^({_TIMES})(?!cpu-) ?(?=\w)",  # 2xCPU-4GB is one of UpCloud's types
        rf"^({_COUNT}|{_WORD})(?![ -]?cores?\b)[ :,-]+(?=\w)",
        rf"(?:[ ,-]+|(?=[×*])|(?<=\d{{4}})(?=x[248]$))({_ANY})$",
    )
]
# X2 and X4 are part of these names.
_X_SERIES = re.compile(r"athlon|phenom|turion|sempron|cortex|snapdragon", re.IGNORECASE)
# Linux desktops write the number of threads with a multiplication sign, before or after the name.
_THREADS = re.compile(r"core\S* (?:i\d|ultra)|ryzen|celeron|pentium|(?:ghz|processor) × ", re.I)


def socket_count(text: str) -> int | None:
    """The 2 of `2P`, `2x`, `dual` or `2 sockets`."""
    if not re.fullmatch(_ANY, text, re.IGNORECASE):
        return None
    found = re.findall(rf"\d+|{_WORD}", text.lower())[0]
    return _WORDS.get(found) or int(found)


def two_altras(name: str) -> tuple[str, int] | None:
    """The Phoronix Test Suite names a pair of Ampere Altras by the cores of both."""
    found = re.fullmatch(r"(Ampere .*N1) (160|256)-Core", name[:100])
    return (f"{found[1]} {int(found[2]) // 2}-Core", 2) if found else None


def split_sockets(name: str) -> tuple[str, int | None]:
    """`2 x AMD EPYC 7763` as the CPU's name and 2. None for a name that gives no count."""
    if both := two_altras(name):
        return both
    for place in _PLACES:
        if len(name) > 200 or not (found := place.search(name)):
            continue
        count = socket_count(found[1]) or 1
        rest = " ".join(f"{name[: found.start()]} {name[found.end() :]}".split())
        is_series = found[1][0] in "xX" and _X_SERIES.search(rest)
        if re.search(r"\d\d", rest) and not is_series and not (count > 2 and _THREADS.search(name)):
            return rest, count
    return name, None
