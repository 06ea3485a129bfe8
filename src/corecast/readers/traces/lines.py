"""A large text file as batches of lines, which Arrow then parses without a Python loop."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corecast.readers.base import Rejection
from corecast.readers.input_file import InputFile

T = TypeVar("T")

BATCH_CHARACTERS = 4 << 20


@dataclass(frozen=True)
class Batch:
    text: str
    lines: pa.Array
    first_line: int
    cut: bool  # the file ends in this batch's last line, without a line break


def batches(file: InputFile) -> Iterator[Batch]:
    with file.open_text() as stream:
        first_line = 1
        while text := stream.read(BATCH_CHARACTERS) + stream.readline(BATCH_CHARACTERS):
            yield (batch := batch_of(text, first_line))
            first_line += len(batch.lines)


def batch_of(text: str, first_line: int) -> Batch:
    whole = text.removeprefix("\ufeff").removesuffix("\n")
    lines = pc.split_pattern(pa.array([whole]), "\n").flatten()
    return Batch(whole, lines, first_line, cut=not text.endswith("\n"))


class LeftOut:
    """Counts the lines that a reader passes over, by reason."""

    def __init__(self) -> None:
        self._by_reason: dict[str, Rejection] = {}

    def add(self, reason: str, line_numbers: np.ndarray) -> None:
        if len(line_numbers):
            so_far = self._by_reason.get(reason)
            place = so_far.place if so_far else f"from line {line_numbers[0]}"
            rows = len(line_numbers) + (so_far.rows if so_far else 0)
            self._by_reason[reason] = Rejection(reason, rows, place)

    def rejections(self) -> list[Rejection]:
        return list(self._by_reason.values())


def matches(lines: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(lines, pattern).to_numpy(zero_copy_only=False)


def numbers(texts: pa.Array) -> np.ndarray:
    """Plain decimal numbers. Text that is empty or starts with no digit is missing."""
    is_number = pc.ascii_is_decimal(pc.utf8_slice_codeunits(texts, 0, 1))
    return pc.if_else(is_number, texts, None).cast(pa.float64()).to_numpy(zero_copy_only=False)


class Vocabulary:
    """Numbers texts in order of appearance, the same way in every batch."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._codes)

    def encode(self, texts: pa.Array) -> np.ndarray:
        local = pc.dictionary_encode(texts)
        known = [*map(str, local.dictionary.to_pylist()), *[""] * bool(local.null_count)]
        codes = [self._codes.setdefault(text, len(self._codes)) for text in known]
        return np.array(codes, np.int64)[local.indices.cast(pa.int64()).fill_null(-1).to_numpy()]

    def decode(self, codes: pd.Series) -> tuple[list[str], np.ndarray]:
        """The texts in use, and each code's position among them."""
        positions, used = pd.factorize(codes.to_numpy())
        texts = list(self._codes)
        return [texts[code] for code in used], positions


def merge_codes(codes: np.ndarray, labels: list[T]) -> tuple[np.ndarray, list[T]]:
    """Recode so that codes with equal labels become one."""
    distinct = {label: code for code, label in enumerate(dict.fromkeys(labels))}
    return np.array([distinct[label] for label in labels])[codes], list(distinct)
