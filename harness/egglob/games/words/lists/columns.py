"""Find the words in a list that is a table."""

import contextlib
import csv
import math
import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice, takewhile
from pathlib import Path

from egglob.errors import InputError
from egglob.games.words.lists.layout import (
    CHOOSE,
    NUMBER,
    Layout,
    Lines,
    cell_at,
    is_above_numbers,
    kept_remark,
    sample_evenly,
    skipped_remark,
)
from egglob.inputs.suggestions import did_you_mean

Row = tuple[int, list[str]]  # a line number, and the cells
Rows = Callable[[], Iterator[Row]]  # each call starts again from the top

HEADINGS = ("word", "words", "mot", "wort", "headword", "token", "lemma", "term", "entry", "name")
_WORD = re.compile(r"[^\W\d_][^\s,;]*")
_TOP = 10  # rows, among which the heading lies


def split_rows(lines: Lines, delimiter: str) -> Iterator[Row]:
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


def words_in_table(rows: Rows, path: Path, column: str | None) -> Layout:
    last: deque[Row] = deque(maxlen=1)

    def rows_keeping_last() -> Iterator[Row]:
        for row in rows():
            last.append(row)
            yield row

    sample = [_tidy(row) for row in sample_evenly(rows_keeping_last())]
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

    remarks = [skipped_remark(heading[0], ",".join(heading[1]))] if heading else []
    if heading and heading is not top[0]:
        remarks.append("so is what stands above it")
    if _is_total(_tidy(last[0]), body):
        end = last[0][0]
        remarks.append(skipped_remark(last[0][0], ",".join(last[0][1]), "a total"))
    sample = [row for row in sample if start <= row[0] < end]
    if column and not name:
        index = int(column) - 1
    elif index is None:
        index = _only_word_column(sample, path)
    if sample and not any(0 <= index < len(cells) for _, cells in body()):
        raise InputError(f"{path}:{sample[0][0]}: there is no column {index + 1}")
    if not heading and not any(map(NUMBER.fullmatch, top[0][1])):
        remarks.append(kept_remark(top[0][0], cell_at(top[0][1], index), "give it as `column`"))
    cells = ((line, _unquoted(cell_at(row, index))) for line, row in body())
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
        if len(filled) > 1 and any(map(NUMBER.fullmatch, filled)):
            break
        headings = [cell.lower() for cell in cells]
        named = [headings.index(h) for h in ([name] if name else HEADINGS) if h in headings]
        above_numbers = is_above_numbers(cells, below)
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
        cell.lower() not in HEADINGS and any(cell_at(row, index) == cell for row in below)
        for index, cell in others
    )


def _is_total(last: Row, body: Rows) -> bool:
    """Whether a row is a spreadsheet's "Total", beside the sum of a column."""
    if not any(cell.lower().rstrip(":") in ("total", "sum") for cell in last[1]):
        return False
    for index in (index for index, cell in enumerate(last[1][:50]) if cell):
        with contextlib.suppress(ValueError):
            counts = [float(_unquoted(cell_at(row, index)).replace(",", "")) for _, row in body()]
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
        if sum(bool(_WORD.fullmatch(cell_at(row, index))) for row in rows) > len(rows) / 2
    ]
    if len(candidates) == 1:
        return candidates[0]
    listed = " and ".join(str(index + 1) for index in candidates[:2])
    problem = f"columns {listed} both hold words" if candidates else "no column holds words"
    raise InputError(f"{path}:{sample[0][0]}: {problem}; {CHOOSE}")
