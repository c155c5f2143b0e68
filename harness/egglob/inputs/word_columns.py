"""Find the words in the text of a list: one a line, in a column of a table, or in JSON."""

import contextlib
import csv
import math
import re
import statistics
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from egglob.errors import InputError
from egglob.inputs.text import did_you_mean
from egglob.inputs.word_json import is_json, words_in_json

T = TypeVar("T")
Cell = tuple[int, str]  # a line number, and the text that should be a word
Row = tuple[int, list[str]]

_HEADINGS = ("word", "words", "mot", "wort", "headword", "token", "lemma", "term", "entry", "name")
_COMMENT = re.compile(r"#|//|;\s|;;|%|sep=.$")
_BLANK = re.compile(r'[\s,;|"]*')
_NUMBER = re.compile(r"[-+(]?\d[\d.,']*([eE][-+]?\d+)?[%)]?")
_WORD = re.compile(r"[^\W\d_][^\s,;]*")
_NOTE_START = re.compile(r"\s\s|\t| [^\w\s]")  # unlike the single space inside "ice cream"
_SET_OFF, _ANY_SPACE = re.compile(r"\s\s|\t|:\s|\s[^\w\s]|\s\d"), re.compile(r"\s")
_SAMPLE = 2000  # lines that decide the layout
_CHOOSE = "put one word on each line, or choose with `column`"


@dataclass(frozen=True, slots=True)
class Layout:
    cells: Iterable[Cell]
    remark: str = ""  # how the file was read, if that took a decision


def find_words(text: str, path: Path, column: str | None) -> Layout:
    if is_json(text):
        return Layout((1, word) for word in words_in_json(text, path, column))
    stripped = enumerate((line.strip(" \xa0") for line in text.split("\n")), 1)
    lines = [
        (n, s) for n, s in stripped if not _BLANK.fullmatch(s) and not _COMMENT.match(s.lstrip())
    ]
    sample = _spread(lines)
    is_table = bool(column) or bool({".csv", ".tsv"} & {s.lower() for s in path.suffixes})
    for delimiter in "\t,;|":
        split = [line.split(delimiter) for _, line in sample]
        # A comma in "AA rough, cindery lava" makes no column.
        if _most(split, lambda cells: len(cells) > 1 and (is_table or " " not in cells[0].strip())):
            return _from_table(list(_rows(lines, delimiter, path)), path, column)
    if column or _most(sample, lambda line: bool(_NUMBER.fullmatch(line[1].split()[0]))):
        # No more cells than most rows have, so that a phrase in the last stays whole.
        cuts = statistics.median_high([len(line.split()) for _, line in sample] or [1]) - 1
        return _from_table([(n, line.split(None, cuts or -1)) for n, line in lines], path, column)
    if is_table and lines and lines[0][1].strip('"').lower() in _HEADINGS:
        return Layout(_first_words(lines[1:], None), f"line {lines[0][0]} is a heading")
    return _from_lines(lines, path)


def _from_lines(lines: list[Cell], path: Path) -> Layout:
    sample = _spread(lines)
    if not _most(sample, lambda line: len(line[1].split()) > 1):
        return Layout(_first_words(lines, None))
    if _is_running_text([line.split() for _, line in sample]):
        raise InputError(f"{path}:{lines[0][0]}: there are several words on a line; {_CHOOSE}")
    if _is_heading(lines[0][1].split(), [line.split() for _, line in sample[1:]]):
        lines = lines[1:]
    # Where notes are plainly set off, a space before that mark is inside a phrase.
    set_off = _most(sample, lambda line: len(_SET_OFF.split(line[1], 1)[0].split()) == 1)
    words = _first_words(lines, _SET_OFF if set_off else _ANY_SPACE)
    return Layout(words, "text after each word is ignored")


def _is_running_text(rows: list[list[str]]) -> bool:
    """Definitions repeat their small words, or differ from the headwords in case."""
    heads = [row[0] for row in rows]
    tails = [token for row in rows for token in row[1:50]]
    return (
        sum(map(str.isalpha, [*heads, *tails])) > 0.9 * (len(heads) + len(tails))
        and len(set(tails)) > 0.95 * len(tails)
        and _most(heads, str.isupper) == _most(tails, str.isupper)
    )


def _first_words(lines: list[Cell], before_note: re.Pattern[str] | None) -> Iterator[Cell]:
    """Cut off a count or a definition. A phrase stays whole, and is dropped later."""
    for number, line in lines:
        if not line.isalpha():
            line = re.split("#|//", line, maxsplit=1)[0].strip() or line
            head, *rest = line.split()
            if not rest or _is_note(head, line[len(head) :]):
                line = head
            elif before_note:
                line = before_note.split(line, 1)[0]
            line = re.sub(r"[,;:|]\d[\d.,]*$", "", line).rstrip(":,;").strip('"')
        yield number, line


def _is_note(head: str, tail: str) -> bool:
    return bool(
        _NOTE_START.match(tail)
        or _NUMBER.fullmatch(tail.split()[0])
        or head.endswith(":")
        or (len(head) > 1 and head.isupper() and tail.split()[0].islower())
    )


def _rows(lines: list[Cell], delimiter: str, path: Path) -> Iterator[Row]:
    reader = csv.reader(
        (line for _, line in lines),
        delimiter=delimiter,
        # A definition after a tab may open a quotation that it never closes.
        quoting=csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    start = 0
    try:
        for cells in reader:
            yield lines[start][0], [cell.strip().strip('"') for cell in cells]
            start = reader.line_num
    except csv.Error as error:
        raise InputError(f"{path}:{lines[start][0]}: check the quotation marks ({error})") from None


def _from_table(rows: list[Row], path: Path, column: str | None) -> Layout:
    if not rows:
        return Layout([])
    name = column.lower() if column and not column.isdecimal() else None
    position, index = _find_heading(rows, name)
    if name and index is None:
        hint = did_you_mean(name, (cell.lower() for cell in rows[0][1]))
        raise InputError(f"{path}:{rows[0][0]}: no column is headed {column!r}; {hint}")
    remark = "no heading" if position is None else f"line {rows[position][0]} is a heading"
    body = _without_total(rows if position is None else rows[position + 1 :])
    if column and not name:
        index = int(column) - 1
    return _column(body, _only_word_column(body, path) if index is None else index, remark, path)


def _find_heading(rows: list[Row], name: str | None) -> tuple[int | None, int | None]:
    """The row of headings, which may have titles above it; and the column named for words."""
    under_titles_alone = True
    for position, (_, cells) in enumerate(rows[:10]):
        filled = [cell for cell in cells if cell]
        if len(filled) > 1 and any(map(_NUMBER.fullmatch, filled)):
            break
        headings = [cell.lower() for cell in cells]
        named = [
            headings.index(known) for known in ([name] if name else _HEADINGS) if known in headings
        ]
        above_numbers = _is_heading(cells, [row for _, row in _spread(rows[position + 1 :])])
        looks_like_headings = under_titles_alone and len(filled) > 1 and not _is_sentence(filled)
        if named and (name or above_numbers or looks_like_headings):
            return position, named[0]
        if above_numbers and not name:
            return position, None
        under_titles_alone &= len(filled) == 1 and not filled[0].isalpha()
    return None, None


def _without_total(rows: list[Row]) -> list[Row]:
    """A spreadsheet's last row may say "Total" beside the sum of a column."""
    last = rows[-1][1] if len(rows) > 2 else []
    if not any(cell.lower().rstrip(":") in ("total", "sum") for cell in last):
        return rows
    for index, cell in enumerate(last[:50]):
        with contextlib.suppress(ValueError):
            *counts, total = (float(_cell(row, index).replace(",", "")) for _, row in rows)
            if cell and math.isclose(sum(counts), total):
                return rows[:-1]
    return rows


def _is_sentence(cells: list[str]) -> bool:
    return any(len(cell.split()) > 3 for cell in cells)


def _is_heading(first: list[str], others: list[list[str]]) -> bool:
    """Whether the first row has text above a column of numbers."""
    return not any(map(_NUMBER.fullmatch, first)) and any(
        cell and len(others) > 1 and _are_numbers([_cell(row, index) for row in others])
        for index, cell in enumerate(first[:50])
    )


def _are_numbers(cells: list[str]) -> bool:
    return any(cells) and all(map(_NUMBER.fullmatch, filter(None, cells)))


def _only_word_column(rows: list[Row], path: Path) -> int:
    if not rows:
        return 0
    sample = [cells for _, cells in _spread(rows)]
    candidates = [
        index
        for index in range(min(50, max(map(len, sample))))
        if sum(bool(_WORD.fullmatch(_cell(row, index))) for row in sample) > len(sample) / 2
    ]
    if len(candidates) == 1:
        return candidates[0]
    listed = " and ".join(str(index + 1) for index in candidates[:2])
    problem = f"columns {listed} both hold words" if candidates else "no column holds words"
    raise InputError(f"{path}:{rows[0][0]}: {problem}; {_CHOOSE}")


def _column(rows: list[Row], index: int, remark: str, path: Path) -> Layout:
    if rows and not any(0 <= index < len(cells) for _, cells in rows):
        raise InputError(f"{path}:{rows[0][0]}: there is no column {index + 1}")
    cells = ((line, _cell(row, index)) for line, row in rows)
    return Layout(cells, ", ".join(filter(None, [f"from column {index + 1}", remark])))


def _cell(row: list[str], index: int) -> str:
    return row[index] if index < len(row) else ""


def _spread(items: list[T]) -> list[T]:
    return items[:: len(items) // _SAMPLE + 1]


def _most(items: list[T], test: Callable[[T], bool]) -> bool:
    return sum(map(test, items)) > len(items) / 2
