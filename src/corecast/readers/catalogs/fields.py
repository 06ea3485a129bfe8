"""Vendors' labelled specifications, such as `Max. Boost Clock: Up to 4.2 GHz`, as numbers."""

import re
from collections.abc import Iterable
from math import isnan, nan

from corecast.readers.tabular.currencies import foreign_currency_in
from corecast.readers.tabular.sheet import plain

# The labels of each field, best first: Intel's, Intel's German ones, then AMD's.
_LABELS = {
    "name": "cpuname processorname productname name model",
    "number": "processornumber prozessornummer",
    "collection": "productcollection produktsortiment series",
    "code_name": "codename",
    "segment": "verticalsegment vertikalessegment formfactor",
    "launch": "launchdate einführungsdatum",
    "price": "recommendedcustomerprice empfohlenerkundenpreis 1kupricing",
    "cores": "totalcores ofcores anzahlderkerne ofcpucores",
    "big_cores": "ofperformancecores anzahlderperformancecores",
    "threads": "totalthreads gesamtethreads anzahlderthreads ofthreads",
    "base": "performancecorebasefrequency pcorebasefrequency processorbasefrequency "
    "grundtaktfrequenzdesprozessors efficientcorebasefrequency baseclock",
    "turbo": "maxturbofrequency maxturbotaktfrequenz burstfrequency maxboostclock",
    "cache": "cache l3cache",
    "extensions": "instructionsetextensions befehlssatzerweiterungen supportedextensions",
    "memory_types": "memorytypes speichertypen systemmemorytype",
    "memory_speed": "maximummemoryspeed systemmemoryspecification",
    "channels": "maxofmemorychannels maxanzahlderspeicherkanäle memorychannels",
    "bandwidth": "maxmemorybandwidth maxspeicherbandbreite persocketmembw",
    "ecc": "eccmemorysupported unterstützungvoneccspeicher",
    "tdp": "tdp verlustleistungtdp processorbasepower defaulttdp",
    "load": "maximumturbopower maximaleturboleistungsaufnahme",
    "socket": "socketssupported geeignetesockel cpusocket",
    "sockets": "scalability skalierbarkeit maxcpuconfiguration maxcpubestückung socketcount",
}
_FIELD_OF = {
    label: (field, rank)
    for field, labels in _LABELS.items()
    for rank, label in enumerate(labels.split())
}
_SEGMENTS = {
    "server": "server|epyc|opteron",
    "embedded": "embedded",
    "mobile": "mobil|laptop|handheld",
    "desktop": "desktop|workstation|boxed",
}
_ISA_LEVELS = {r"AVX\W?512|AVX10": 5.0, r"AVX ?2": 4.0, "AVX": 3.0, "SSE ?4": 2.0, "SSE": 1.0}
_NUMBER = r"\d+(?:\.\d+)?"


def field_of(label: str) -> tuple[str, int] | None:
    """The field that a label names, and how good a source of it the label is (0 is best)."""
    return _FIELD_OF.get(plain(re.sub(r"^[a-z_]+\.|num_(?=of)", "", label)))


def labelled(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each field's text, from the best of its labels that has any."""
    known = [(field, text) for label, text in pairs if text and (field := field_of(label))]
    return {field: text for (field, _), text in sorted(known, key=lambda pair: -pair[0][1])}


def specifications(fields: dict[str, str]) -> dict[str, object]:
    """One LISTING row."""

    def text(field: str) -> str:
        # ARK's exports write a comma as " | ", in German decimals too.
        return re.sub(r"(?<=\d)(?: \| |,)(?=\d{1,2} ?[GM][HB])", ".", fields.get(field, ""))

    cores, big_cores = _first(text("cores")), _first(text("big_cores"))
    bandwidths = [float(number) for number in re.findall(_NUMBER, text("bandwidth"))]
    # Bus widths such as 4x32 and voltages are no speeds.
    speeds = re.findall(
        r"(?<![\d.x])\d{3,5}(?!\d|-bit)", text("memory_speed") or _dimms(text("memory_types"))
    )
    channels = _first(text("channels"))
    derived = round(channels * max(map(int, speeds), default=nan) * 8 / 1000, 1)
    stated = max(bandwidths, default=nan) or nan
    segment = segment_of(text("segment") or text("name"))
    is_epyc = "EPYC" in text("name")
    return {
        "cpu": text("name"),
        "microarchitecture": re.sub(r"^.*(formerly|Bezeichnung) ", "", text("code_name")) or None,
        "segment": segment,
        "launch_year": launch_year(text("launch")),
        "cores": cores,
        "efficient_cores": cores - big_cores,
        "threads": _first(text("threads")),
        "base_ghz": _ghz(text("base")),
        "turbo_ghz": _ghz(text("turbo")),
        "l3_mb": _l3_mb(text("cache")),
        "isa_level": isa_level(text("extensions")),
        "memory_generation": memory_generation(text("memory_types")),
        "memory_channels": channels,
        "memory_bandwidth_gbs": derived if isnan(stated) else stated,
        "ecc": 1.0 if is_epyc else {"y": 1, "j": 1, "n": 0}.get(text("ecc")[:1].lower(), nan),
        "turbo_boost": float(bool(text("turbo"))) if text("base") else nan,
        "tdp_w": _first(text("tdp")),
        "max_sockets": max(map(float, re.findall(r"\d+", text("sockets"))), default=nan),
        "price_usd": _price(text("price")),
        "socket": socket_of(text("socket")),
        "load_w": _first(text("load")),
    }


def segment_of(text: str) -> str | None:
    """The segment that the text names first."""
    places = {name: re.search(words, text.lower()) for name, words in _SEGMENTS.items()}
    named = [(found.start(), name) for name, found in places.items() if found]
    return min(named)[1] if named else None


def socket_of(text: str) -> str | None:
    """The first that the text names, as `LGA1700` for `FCLGA1700`. A count like `2P` is none."""
    bare = re.sub(r"SOCKET|FC|P(?=LGA)|(?<=GA)[ -]", "", text.upper())
    found = re.search(r"\b[A-Z]+\d\w*\+?", bare)
    return found[0] if found else None


def launch_year(text: str) -> float:
    """The year and quarter of Q3'17, 3Q 2017, 2017-07-11 or 7/11/2017 (month first)."""
    if found := re.search(r"(?:Q([1-4])|([1-4])Q)\W{0,2}(\d{4}|\d\d)", text, re.IGNORECASE):
        quarter, year = int(found[1] or found[2]), int(found[3])
    elif found := re.search(r"(\d{4})\W?Q([1-4])", text, re.IGNORECASE):
        quarter, year = int(found[2]), int(found[1])
    elif found := re.search(r"(\d{4})[-/](0?[1-9]|1[0-2])\b", text):
        quarter, year = (int(found[2]) + 2) // 3, int(found[1])
    elif found := re.search(r"(?<![\d/])(0?[1-9]|1[0-2])[/'](?:\d\d?/)?(\d{4}|\d\d)\b", text):
        quarter, year = (int(found[1]) + 2) // 3, int(found[2])
    else:
        return nan
    return year + (0 if year > 100 else 1900 if year > 70 else 2000) + (quarter - 1) / 4


def isa_level(text: str) -> float:
    return next((n for name, n in _ISA_LEVELS.items() if re.search(name, text.upper())), nan)


def memory_generation(text: str) -> float:
    """The newest of `DDR4-3200`, `LPDDR5X` or a module's `PC4-2666V`. Plain DDR is the first."""
    found = re.findall(r"DDR(\d(?!\d))?|PC([2-6])L?(?!\d)", text.upper())
    return max((float(ddr or module or 1) for ddr, module in found), default=nan)


def _dimms(memory_types: str) -> str:
    """The memory types without the soldered kinds, which have narrower channels, if any remain."""
    return re.sub(r"LPDDR.*?(?=(?<!LP)DDR|$)", "", memory_types).strip(" Upto") or memory_types


def _first(text: str) -> float:
    found = re.search(_NUMBER, text)
    return float(found[0]) or nan if found else nan


def _ghz(text: str) -> float:
    value = _first(text)
    return value / 1000 if value > 50 else value


def _l3_mb(text: str) -> float:
    """The size of the last cache level, which on older and Atom CPUs is the L2."""
    size = _first(text)
    # Some of ARK's sizes are kilobytes under another unit, or none.
    return size / 1024 if "KB" in text.upper() or size >= 2048 else size


def _price(text: str) -> float:
    """The low end of a range, which is the price without a box and cooler."""
    if foreign_currency_in(text):
        return nan
    return _first(re.sub(r"(?<=\d)(?:,| \| )(?=\d{3})", "", text))
