"""What one branch of a study found."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Findings:
    question: str
    sentences: list[str]
    """One claim each, and only a few however large the study is."""
    tables: dict[str, pd.DataFrame]
    """By caption."""

    def as_text(self) -> str:
        return "".join([f"{self.question}\n", *(f"  - {text}\n" for text in self.sentences)])


def spelled_out(meanings: dict[str, str], used: Iterable[str]) -> str:
    """To follow a caption: what those of the short names stand for."""
    names = set(used)
    parts = [f"{name} is {meaning}" for name, meaning in meanings.items() if name in names]
    return f". Here {'; '.join(parts)}." if parts else ""
