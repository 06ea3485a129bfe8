"""Figures as a sentence or a table shows them."""

from math import floor, isfinite, log10


def number(value: float) -> str:
    """To three digits, or to the unit where it has more."""
    if not isfinite(value) or not value:
        return f"{value:g}"
    return f"{value:,.{max(0, 2 - floor(log10(abs(value))))}f}"


def dollars(value: float) -> str:
    return f"${value:,.0f}" if value >= 20 else f"${number(value)}"


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'s' * int(count != 1)}"


def a_chance(share: float) -> str:
    percent = f"{share:.0%}"
    return f"{'an' if percent.startswith(('8', '11', '18')) else 'a'} {percent} chance"
