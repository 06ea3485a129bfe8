"""What a heading or a title says: a name, a unit, and which way is better."""

import re
from dataclasses import dataclass
from functools import lru_cache

from corecast.readers.tabular.currencies import DOLLARS, currency_of
from corecast.readers.tabular.units import HIGHER, LOWER, TIME_UNITS, Unit, parse_unit

_BETTER = {
    LOWER: r"lower|less|fewer|smaller|shorter|lowest|low|niedriger|weniger|kleiner",
    HIGHER: r"higher|more|bigger|larger|greater|highest|high|höher|mehr|größer",
}
_DIRECTIONS = {
    better: re.compile(
        rf"(?<![a-z])(?:the )?(?:{words})(?:[ _-](?:values?|scores?|numbers?|times?))?"
        r"[ _,=:-]{0,3}(?:is|ist|are|means|the)?[ _-]?(?:better|best|faster|besser)(?![a-z])"
        rf"|{sign}",
        re.IGNORECASE,
    )
    for (better, words), sign in zip(
        _BETTER.items(), (r"[↓⬇▼]|\(LIB\)", r"[↑⬆▲]|\(HIB\)"), strict=True
    )
}
_BRACKETS = re.compile(r" ?[(\[]([^()\[\]]*)[)\]]")
_TIME = r"(?:run|wall|clock|exec|build|compile)?time|latency|duration|elapsed|\w*zeit|\w*dauer"
_SPEED = r"throughput|bandwidth|speedup|score|points|punkte"
_JOB = (
    r"build|compile|compilation|link|test|render|encode|decode|run|job|t|real|wall|user|sys|system|"
    r"cpu|total|mean|avg|average|median|min|max|p\d+|stddev|taken"
)
"""After these, `s` and `ms` are a time. After others they may be a rate, as in `rows_sec`."""
_LINK = r"per|x|times|vs|in|at|on|of|to|for|over|under|within|after|every|between|\d+"
"""These make a phrase of a name, as in `requests in 60 s`, and its last word then says nothing."""
_PREFIX_WORD = r"(?:(?:[kmg]|thousands?|millions?|billions?)[ _])?"
_RATIO_AT_END = re.compile(
    rf"(?<![^ _,:-]){_PREFIX_WORD}[^ _,:/-]+(?: ?/ ?|[ _-]per[ _-])[^ _/]+$", re.IGNORECASE
)
_RATE_WITHOUT_SLASH = re.compile(
    r"(?<![a-z])([kmgt]i?b|[km]?(?:ops|reqs?|requests|tok|tokens|frames|bytes|msgs|hashes))"
    r"_(s|sec)$",
    re.IGNORECASE,
)
# Outside brackets these are more often something else: a size class, a weekday, 3D.
_NO_UNITS = {"b", "d", "day", "hour", "j", "m", "mark", "marks", "point", "try", "php", "cad", "x"}
_LONGEST = 200


def plain(heading: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub(r"[^\w$€£]|_", "", heading.casefold())


def words_of(heading: str) -> str:
    """In lower case with one space between them, also of `snake_case` and `CamelCase`."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", heading[:_LONGEST])
    return " ".join(re.findall(r"[^\W_]+", apart.casefold()))


@dataclass(frozen=True)
class Heading:
    name: str
    """What is left without the unit and the direction. Empty for a heading such as `ms`."""
    unit: Unit | None = None
    stated: frozenset[int] = frozenset()
    """The directions that it spells out, as in `lower is better`."""
    note: str = ""
    """The last bracket that holds no unit."""

    @property
    def implied(self) -> int:
        """Lower is better for `build time` and `time to link`, and higher for `x264 score`."""
        name, every = words_of(_BRACKETS.sub("", self.name)), words_of(self.name)
        named = rf"(?:(?!(?:{_LINK}) )\w+ )*"
        if re.search(rf"\b(?:{_SPEED})\b", every) or (self.unit and self.unit.is_score):
            is_speed = re.fullmatch(rf"{named}(?:{_SPEED})", name) or (
                self.unit and self.unit.is_score
            )
            is_cost = re.search(rf"\b(?:{_TIME}|cost|energy|power|risk|load)\b", every)
            return HIGHER if is_speed and not is_cost else 0
        is_time = rf"{named}(?:{_TIME})(?: (?:{_JOB}))?|(?:{_TIME}) (?:to|per|for) .*|real|wall"
        return LOWER if re.fullmatch(is_time, name.replace("wall clock", "wall")) else 0

    @property
    def is_time(self) -> bool:
        return self.implied == LOWER or bool(self.unit and self.unit.is_time)

    @property
    def may_measure(self) -> bool:
        """Whether it has a word of time or speed at all, certain or not."""
        words = words_of(self.name).split()
        if self.unit and (self.unit.is_time or self.unit.is_rate or self.unit.is_score):
            return True
        return bool(self.stated) or any(
            word in TIME_UNITS or re.fullmatch(f"{_TIME}|{_SPEED}|realtime", word) for word in words
        )


@lru_cache(maxsize=4096)
def parse_heading(text: str) -> Heading:
    if len(text) > _LONGEST:
        return Heading(text)
    stated = directions_in(text)
    for pattern in _DIRECTIONS.values():
        text = pattern.sub("", text)
    # The s of `request(s)` is no unit.
    unit, note, text = None, "", re.sub(r"(?<=\w)\(s\)", " s", text)
    for bracket in reversed(list(_BRACKETS.finditer(text))):
        rest, found = _split_unit(bracket[1].strip(" ,;:-"), bracketed=True)
        if found and unit:
            continue
        unit, note = unit or found, note or rest
        text = text[: bracket.start()] + f" ({rest})" * bool(rest) + text[bracket.end() :]
    name = text.strip(" ,;:-_")
    if unit is None:
        name, unit = _split_unit(name, bracketed=False)
    return Heading(name, unit, stated, note)


def parse_title(text: str) -> Heading:
    """The unit of a line such as `Build times in ms` or `Results (fps)`, if it names just one."""
    text = text[: 10 * _LONGEST]
    after_in = re.findall(r"(?:\b(?:in|are)|\bunits?:) ([^\s,;()]+(?: per \w+)?)", text, re.I)
    found = [parse_heading(f"({part})").unit for part in [*_BRACKETS.findall(text), *after_in]]
    # A number before it makes it a setting: `best of 60 seconds`.
    spelt = re.findall(r"(?<!\d )(?<![\w/-])(?<!per )((?:milli|micro|nano)?seconds)\b", text, re.I)
    units = {
        (unit.dimension, unit.factor): unit
        for unit in (*found, *map(parse_unit, spelt))
        if unit and unit.better
    }
    if not units and re.search(r"\b(scores?|points)\b", text, re.IGNORECASE):
        units = {("score", 1): Unit("", "score", 1.0, HIGHER)}
    stated = directions_in(text)
    return Heading(
        text,
        next(iter(units.values())) if len(units) == 1 else None,
        stated if len(stated) == 1 else frozenset(),
    )


def directions_in(text: str) -> frozenset[int]:
    return frozenset(better for better, pattern in _DIRECTIONS.items() if pattern.search(text))


def _split_unit(text: str, bracketed: bool) -> tuple[str, Unit | None]:
    if bracketed and not re.search(r"[,;]|\d ", text) and (unit := parse_unit(text)):
        return "", unit
    if not bracketed:
        text = _RATE_WITHOUT_SLASH.sub(r"\1/\2", text)
        text = re.sub(r"(?<=[a-z])Per(?=[A-Z])", " per ", text)
        text = re.sub(
            r"(?<=[a-z])(?:In)?(?=(?:[MUN]s|Sec|Secs|Seconds|Millis|Minutes)$)", " ", text
        )
    name, _, below = (part.strip() for part in text.rpartition("/"))
    if below.lower() in TIME_UNITS and Heading(name).implied == LOWER:  # a physicist's `time / s`
        return name, parse_unit(below)
    last = _RATIO_AT_END.search(text) or re.search(r"[^ _,;:-]+$", text)
    first = re.match(r"[^,;]+(?=[,;])", text) if bracketed else None
    for found in filter(None, (last, first)):
        rest = (text[: found.start()] + text[found.end() :]).strip(" _,;:-")
        unit = parse_unit(found[0])
        if unit and unit.dimension and found[0].lower() not in _NO_UNITS:
            is_apart = found is first or text[: found.start()].strip().endswith((",", ";"))
            if is_apart or _may_follow(words_of(rest), unit):
                return re.sub(r"[ _]in$", "", rest), unit
    return text, None


def _may_follow(words: str, unit: Unit) -> bool:
    """Whether these words, with the unit after them, are certain to be measured in it."""
    if not words or Heading(words).implied == LOWER or re.search(r"\bin$", words):
        return True
    if unit.dimension != "s":
        return not re.search(rf"\b(?:{_LINK})$", words)
    is_plural = len(unit.label) > 3 and unit.label.lower().endswith("s")
    is_job = re.search(rf"\b(?:{_JOB}|run \d+)$", words)
    return bool(is_plural or is_job) and not re.search(rf"(?<!run )\b(?:{_LINK})\b", words)


@dataclass(frozen=True)
class Column:
    """The `plain` headings that a column goes by, and the unit that its numbers are wanted in."""

    headings: tuple[str, ...]
    unit: str = ""
    whole: bool = False
    """Never has three decimals, so 1,234 and 1.234 are both above a thousand."""

    def unit_in(self, heading: str) -> str | None:
        """The unit that a heading of this column names, or ''. None for any other heading."""
        text = plain(heading)
        if not any(name in text for name in self.headings):
            return None
        parsed = parse_heading(heading)
        if parsed.unit and self._takes(parsed.unit.label) and plain(parsed.name) in self.headings:
            label = parsed.unit.label
            return label.lower() if label.lower() in TIME_UNITS else label
        for name in self.headings:
            unit = text.removeprefix(name).removeprefix("in")
            if text == name or (text.startswith(name) and self._takes(unit)):
                return unit or (name if self._takes(name) else "")
        name, _, bracketed = heading.replace("[", "(").partition("(")
        # `Core(s) per socket` and `threads (per core)` count something else.
        if plain(name) in self.headings and (self.unit or not re.search(r"\bper\b", bracketed)):
            return bracketed.strip(" )]") if self.unit else ""
        return None

    def is_in(self, headings: list[str]) -> bool:
        return any(self.unit_in(heading) is not None for heading in headings)

    def _takes(self, label: str) -> bool:
        unit, own = parse_unit(label), parse_unit(self.unit)
        if self.unit == DOLLARS and currency_of(label):  # so that it can be refused
            return True
        return bool(unit and own and unit.dimension == own.dimension)
