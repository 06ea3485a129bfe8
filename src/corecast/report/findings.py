"""What one branch of a study found."""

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
