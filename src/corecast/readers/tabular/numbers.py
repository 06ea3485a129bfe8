"""Numbers as people and spreadsheets write them, with either decimal mark and with units."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

_WRITTEN = re.compile(
    r"(?P<prefix>[^\d.,+-]{0,4}?) ?(?P<sign>[+-]?)(?P<digits>[.,]?\d(?:[\d.,' ]{0,40}\d)?)\.?"
    r"(?P<exponent>[eE][+-]?\d{1,3})? ?(?P<suffix>[^\d.,]{0,30})\.?"
)
EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"\d*|\d{1,3}(?:[.,' ]\d{2,3})*[.,' ]\d{3}")
_LOOK_ALIKES = str.maketrans("\u2019\u2212", "'-")


@dataclass(frozen=True, slots=True)
class Written:
    """A number before its decimal mark is settled."""

    sign: str
    digits: str
    exponent: str
    unit: str

    @classmethod
    def parse(cls, text: str) -> Self | None:
        found = _WRITTEN.fullmatch(text.translate(_LOOK_ALIKES))
        if not found:
            return None
        unit = f"{found['prefix']} {found['suffix']}".strip()
        return cls(found["sign"], found["digits"], found["exponent"] or "", unit)

    @property
    def ambiguous(self) -> bool:
        """Whether its one mark may be a decimal mark or a thousands separator, as in 1,234."""
        return not self.exponent and bool(EITHER_WAY.fullmatch(self.digits))

    @property
    def decimal_mark(self) -> str | None:
        """The decimal mark that this number gives away, if any."""
        marks = re.findall(r"[.,]", self.digits)
        if not marks or self.ambiguous:
            return None
        return marks[-1] if marks.count(marks[-1]) == 1 else other_mark(marks[-1])

    def value(self, mark: str) -> float | None:
        """The number, or None if its digits are not grouped as thousands are."""
        whole, _, fraction = self.digits.partition(self.decimal_mark or mark)
        if not _GROUPED.fullmatch(whole) or (fraction and not fraction.isdigit()):
            return None
        plain = re.sub(r"\D", "", whole)
        return float(f"{self.sign}{plain}.{fraction}0{self.exponent}")


def other_mark(mark: str) -> str:
    return "," if mark == "." else "."


def shared_mark(numbers: Iterable[Written | None]) -> str | None:
    """The decimal mark that the numbers give away, if they agree on one."""
    marks = {number.decimal_mark for number in numbers if number} - {None}
    return marks.pop() if len(marks) == 1 else None
