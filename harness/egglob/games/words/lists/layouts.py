"""Find the words in a list of any layout: one on each line, perhaps with notes, or a table."""

import contextlib
import csv
import math
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import TypeVar

from egglob.errors import InputError
from egglob.games.words.lists.json_lists import is_json, words_in_json
from egglob.inputs import limits
from egglob.inputs.suggestions import did_you_mean
from egglob.inputs.text import lines_of

T = TypeVar("T")
Cell = tuple[int, str]  # a line number, and the text that should be a word
Row = tuple[int, list[str]]  # a line number, and the cells
Rows = Callable[[], Iterator[Row]]  # each call starts again from the top

_HEADINGS = ("word", "words", "mot", "wort", "headword", "token", "lemma", "term", "entry", "name")
_NUMBER = re.compile(r"[-+(]?\d[\d.,']*([eE][-+]?\d+)?[%)]?")
_CHOOSE = "put one word on each line, or choose with `column`"
_NOTE_START = re.compile(r"\s\s|\t| [^\w\s]")  # unlike the single space inside "ice cream"
_SET_OFF, _ANY_SPACE = re.compile(r"\s\s|\t|:\s|\s[^\w\s]|\s\d"), re.compile(r"\s")
_COMMENT = re.compile(r"#|//|;\s|;;|%|sep=.$")
_BLANK = re.compile(r'[\s,;|"]*')
_SAMPLE = 2000  # lines that decide the layout
_WORD = re.compile(r"[^\W\d_][^\s,;]*")
_TOP = 10  # rows, among which the heading lies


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


def find_words(text: str, path: Path, column: str | None) -> Layout:
    """Detect whether a list is JSON, a table or plain lines, and find its words."""
    if is_json(text):
        return Layout((1, word) for word in words_in_json(text, path, column))
    lines = Lines(text, path)
    sample = _sample_evenly(lines)
    is_table = bool(column) or is_named_as_table(path)
    if delimiter := _delimiter(sample, is_table):
        return _words_in_table(lambda: _split_rows(lines, delimiter), path, column)
    # No more cells than most rows have, so that a phrase in the last stays whole.
    widths = sorted(len(line.split()) for _, line in sample) or [1]
    cuts = widths[len(widths) // 2] - 1
    numbered = _majority(sample, lambda line: bool(_NUMBER.fullmatch(line[1].split()[0])))
    if numbered or (column and (cuts or column != "1")):
        return _words_in_table(
            lambda: ((number, line.split(None, cuts or -1)) for number, line in lines), path, column
        )
    if is_table and not column and sample and sample[0][1].strip('"').lower() in _HEADINGS:
        return Layout(_first_words(islice(lines, 1, None), None, sample), [_skipped(*sample[0])])
    if _majority(sample, lambda line: len(line[1].split()) > 1):
        return _with_notes(lines, sample)
    remarks = [_kept(*sample[0])] if is_table and sample else []
    return Layout(_first_words(lines, None, sample), remarks)


def is_named_as_table(path: Path) -> bool:
    return bool({".csv", ".tsv"} & {suffix.lower() for suffix in path.suffixes})


def _delimiter(sample: list[Cell], is_table: bool) -> str | None:
    for delimiter in "\t,;|":
        split = [line.split(delimiter, 1) for _, line in sample]
        # A comma in "AA rough, cindery lava" makes no column.
        if _majority(split, lambda row: len(row) > 1 and (is_table or " " not in row[0].strip())):
            return delimiter
    return None


def _with_notes(lines: Lines, sample: list[Cell]) -> Layout:
    """Read a list in which a definition or a count follows each word."""
    rows = [line.split(None, 50) for _, line in sample]
    if _is_running_text(rows):
        problem = f"there are several words on a line; {_CHOOSE}"
        raise InputError(f"{lines.path}:{sample[0][0]}: {problem}")
    has_heading = _is_above_numbers(rows[0], rows[1:])
    remarks = ["text after each word is ignored"]
    if has_heading or rows[0][0].lower().rstrip(":") in _HEADINGS:
        remarks.append(_skipped(*sample[0]) if has_heading else _kept(*sample[0]))
    # Where notes are plainly set off, a space before that mark is inside a phrase.
    set_off = _majority(sample, lambda line: len(_SET_OFF.split(line[1], 1)[0].split()) == 1)
    before_note = _SET_OFF if set_off else _ANY_SPACE
    return Layout(_first_words(islice(lines, has_heading, None), before_note, sample), remarks)


def _is_running_text(rows: list[list[str]]) -> bool:
    """Whether these lines are prose, and not words with their definitions."""
    heads = [row[0] for row in rows]
    tails = [token for row in rows for token in row[1:50]]
    return (
        sum(map(str.isalpha, [*heads, *tails])) > 0.9 * (len(heads) + len(tails))
        and len(set(tails)) > 0.95 * len(tails)
        and _majority(heads, str.isupper) == _majority(tails, str.isupper)
    )


def _first_words(
    lines: Iterable[Cell], before_note: re.Pattern[str] | None, sample: list[Cell]
) -> Iterator[Cell]:
    """Cut off a count or a definition. A phrase stays whole, and is dropped later."""
    in_capitals = _majority(sample, lambda line: line[1].split(None, 1)[0].isupper())
    for number, line in lines:
        if not line.isalpha():
            line = re.split("#|//", line, maxsplit=1)[0].strip() or line
            head, *rest = line.split(None, 1)
            if not rest or _is_note(head, line[len(head) :]):
                line = head
            elif before_note:
                line = before_note.split(line, 1)[0]
            if in_capitals and len(head) > 1 and head.isupper() and not line.isupper():
                line = head  # a phrase would be in capitals throughout
            line = re.sub(r"[,;:|]\d[\d.,]*$", "", line).rstrip(":,;").strip('"')
        yield number, line


def _is_note(head: str, tail: str) -> bool:
    second = tail.split(None, 1)[0]
    return bool(
        _NOTE_START.match(tail)
        or _NUMBER.fullmatch(second)
        or head.endswith(":")
        or (len(head) > 1 and head.isupper() and second.islower())
    )


def _sample_evenly(items: Iterable[T]) -> list[T]:
    """The first item and others evenly spaced, up to _SAMPLE in all."""
    chosen: list[T] = []
    rest, step = iter(items), 1
    while batch := list(islice(rest, 0, step * _SAMPLE // 2, step)):
        chosen += batch
        if len(chosen) >= _SAMPLE:
            chosen, step = chosen[::2], step * 2
    return chosen


def _majority(items: Sequence[T], test: Callable[[T], bool]) -> bool:
    return sum(map(test, items)) > len(items) / 2


def _cell_at(row: Sequence[str], index: int) -> str:
    return row[index] if index < len(row) else ""


def _is_above_numbers(first: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    """Whether a row has text above a column of numbers, and so is a heading."""

    def are_numbers(cells: list[str]) -> bool:
        return any(cells) and all(map(_NUMBER.fullmatch, filter(None, cells)))

    return not any(map(_NUMBER.fullmatch, first)) and any(
        cell and len(others) > 1 and are_numbers([_cell_at(row, index) for row in others])
        for index, cell in enumerate(first[:50])
    )


def _skipped(number: int, text: str, role: str = "a heading") -> str:
    """The remark for a line that is skipped."""
    return f"line {number} ({text[:40]!r}) is skipped as {role}"


def _kept(number: int, text: str, cure: str = "put # before it") -> str:
    """The remark for a line that is kept, but may be a heading."""
    return f"line {number} ({text[:40]!r}) is kept: if that is a heading, {cure}"


def _split_rows(lines: Lines, delimiter: str) -> Iterator[Row]:
    numbers: list[int] = []  # of the lines in the row being read

    def texts() -> Iterator[str]:
        for number, line in lines:
            numbers.append(number)
            yield line

    reader = csv.reader(
        texts(),
        delimiter=delimiter,
        # A definition after a tab may open a quotation that it never closes.
        quoting=csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    try:
        for cells in reader:
            yield numbers[0], cells
            numbers.clear()
    except csv.Error as error:
        place = f"{lines.path}:{numbers[0]}"
        raise InputError(f"{place}: check the quotation marks ({error})") from None


def _words_in_table(rows: Rows, path: Path, column: str | None) -> Layout:
    last: deque[Row] = deque(maxlen=1)

    def rows_keeping_last() -> Iterator[Row]:
        for row in rows():
            last.append(row)
            yield row

    sample = [_tidy(row) for row in _sample_evenly(rows_keeping_last())]
    top = [_tidy(row) for row in islice(rows(), _TOP)]
    if not top:
        return Layout([])
    name = column.lower() if column and not column.isdecimal() else None
    heading, index = _find_heading(top, sample, name)
    if name and index is None:
        hint = did_you_mean(name, (cell.lower() for cell in top[0][1]))
        raise InputError(f"{path}:{top[0][0]}: no column is headed {column!r}; {hint}")

    start, end = heading[0] + 1 if heading else 0, math.inf

    def body() -> Iterator[Row]:
        return takewhile(lambda row: row[0] < end, (row for row in rows() if row[0] >= start))

    remarks = [_skipped(heading[0], ",".join(heading[1]))] if heading else []
    if heading and heading is not top[0]:
        remarks.append("so is what stands above it")
    if _is_total(_tidy(last[0]), body):
        end = last[0][0]
        remarks.append(_skipped(last[0][0], ",".join(last[0][1]), "a total"))
    sample = [row for row in sample if start <= row[0] < end]
    if column and not name:
        index = int(column) - 1
    elif index is None:
        index = _only_word_column(sample, path)
    if sample and not any(0 <= index < len(cells) for _, cells in body()):
        raise InputError(f"{path}:{sample[0][0]}: there is no column {index + 1}")
    if not heading and not any(map(_NUMBER.fullmatch, top[0][1])):
        remarks.append(_kept(top[0][0], _cell_at(top[0][1], index), "give it as `column`"))
    cells = ((line, _unquoted(_cell_at(row, index))) for line, row in body())
    return Layout(cells, [f"from column {index + 1}", *remarks])


def _unquoted(cell: str) -> str:
    return cell.strip().strip('"')


def _tidy(row: Row) -> Row:
    return row[0], [_unquoted(cell) for cell in row[1]]


def _find_heading(
    top: list[Row], sample: list[Row], name: str | None
) -> tuple[Row | None, int | None]:
    """Find the row of headings, which may be under titles, and the column named for words."""
    only_titles_above = True
    for row in top:
        cells, below = row[1], [cells for number, cells in sample if number > row[0]]
        filled = [cell for cell in cells if cell]
        if len(filled) > 1 and any(map(_NUMBER.fullmatch, filled)):
            break
        headings = [cell.lower() for cell in cells]
        named = [headings.index(h) for h in ([name] if name else _HEADINGS) if h in headings]
        above_numbers = _is_above_numbers(cells, below)
        if named and (name or above_numbers):
            return row, named[0]
        if named and only_titles_above and _looks_like_headings(cells, named[0], below):
            return row, named[0]
        if above_numbers and not name:
            return row, None
        only_titles_above &= len(filled) == 1 and not filled[0].isalpha()
    return None, None


def _looks_like_headings(cells: list[str], words_at: int, below: list[list[str]]) -> bool:
    """Whether a row is headings, and neither a sentence nor a word with its part of speech."""
    filled = [cell for cell in cells if cell]
    if len(filled) < 2 or any(len(cell.split()) > 3 for cell in filled):
        return False
    others = [(index, cell) for index, cell in enumerate(cells[:50]) if cell and index != words_at]
    return not all(
        cell.lower() not in _HEADINGS and any(_cell_at(row, index) == cell for row in below)
        for index, cell in others
    )


def _is_total(last: Row, body: Rows) -> bool:
    """Whether a row is a spreadsheet's "Total", beside the sum of a column."""
    if not any(cell.lower().rstrip(":") in ("total", "sum") for cell in last[1]):
        return False
    for index in (index for index, cell in enumerate(last[1][:50]) if cell):
        with contextlib.suppress(ValueError):
            counts = [float(_unquoted(_cell_at(row, index)).replace(",", "")) for _, row in body()]
            if len(counts) > 2 and math.isclose(sum(counts), 2 * counts[-1]):
                return True
    return False


def _only_word_column(sample: list[Row], path: Path) -> int:
    if not sample:
        return 0
    rows = [cells for _, cells in sample]
    candidates = [
        index
        for index in range(min(50, max(map(len, rows))))
        if sum(bool(_WORD.fullmatch(_cell_at(row, index))) for row in rows) > len(rows) / 2
    ]
    if len(candidates) == 1:
        return candidates[0]
    listed = " and ".join(str(index + 1) for index in candidates[:2])
    problem = f"columns {listed} both hold words" if candidates else "no column holds words"
    raise InputError(f"{path}:{sample[0][0]}: {problem}; {_CHOOSE}")
