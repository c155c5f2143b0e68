"""What the readers of plain and tabular word lists share."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from egglob.errors import InputError
from egglob.inputs import limits
from egglob.inputs.text import lines_of

T = TypeVar("T")
Cell = tuple[int, str]  # a line number, and the text that should be a word

NUMBER = re.compile(r"[-+(]?\d[\d.,']*([eE][-+]?\d+)?[%)]?")
CHOOSE = "put one word on each line, or choose with `column`"

_COMMENT = re.compile(r"#|//|;\s|;;|%|sep=.$")
_BLANK = re.compile(r'[\s,;|"]*')
_SAMPLE = 2000  # lines that decide the layout


@dataclass(frozen=True, slots=True)
class Layout:
    """The cells of a word list that should be words, and remarks on how they were found."""

    cells: Iterable[Cell]
    remarks: Sequence[str] = ()


@dataclass(frozen=True)
class Lines:
    """The lines that are neither blank nor comments, split anew on each pass to save memory."""

    text: str
    path: Path

    def __iter__(self) -> Iterator[Cell]:
        for number, written in lines_of(self.text):
            if len(written) > limits.LIST_LINE_LENGTH:
                problem = f"a line is limited to {limits.LIST_LINE_LENGTH:,} characters"
                raise InputError(f"{self.path}:{number}: {problem}; put one word on each")
            line = written.strip(" \xa0")
            if line.isalpha() or not (_BLANK.fullmatch(line) or _COMMENT.match(line.lstrip())):
                yield number, line


def sample_evenly(items: Iterable[T]) -> list[T]:
    """The first item and others evenly spaced, up to _SAMPLE in all."""
    chosen: list[T] = []
    rest, step = iter(items), 1
    while batch := list(islice(rest, 0, step * _SAMPLE // 2, step)):
        chosen += batch
        if len(chosen) >= _SAMPLE:
            chosen, step = chosen[::2], step * 2
    return chosen


def majority(items: Sequence[T], test: Callable[[T], bool]) -> bool:
    return sum(map(test, items)) > len(items) / 2


def cell_at(row: Sequence[str], index: int) -> str:
    return row[index] if index < len(row) else ""


def is_above_numbers(first: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    """Whether a row has text above a column of numbers, and so is a heading."""

    def are_numbers(cells: list[str]) -> bool:
        return any(cells) and all(map(NUMBER.fullmatch, filter(None, cells)))

    return not any(map(NUMBER.fullmatch, first)) and any(
        cell and len(others) > 1 and are_numbers([cell_at(row, index) for row in others])
        for index, cell in enumerate(first[:50])
    )


def skipped_remark(number: int, text: str, role: str = "a heading") -> str:
    return f"line {number} ({text[:40]!r}) is skipped as {role}"


def kept_remark(number: int, text: str, cure: str = "put # before it") -> str:
    return f"line {number} ({text[:40]!r}) is kept: if that is a heading, {cure}"
