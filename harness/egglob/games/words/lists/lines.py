"""Detect a word list's layout, and read the lists in which each line begins with its word."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from egglob.errors import InputError
from egglob.games.words.lists.columns import HEADINGS, split_rows, words_in_table
from egglob.games.words.lists.json_lists import is_json, words_in_json
from egglob.games.words.lists.layout import (
    CHOOSE,
    NUMBER,
    Cell,
    Layout,
    Lines,
    is_above_numbers,
    kept_remark,
    majority,
    sample_evenly,
    skipped_remark,
)

_NOTE_START = re.compile(r"\s\s|\t| [^\w\s]")  # unlike the single space inside "ice cream"
_SET_OFF, _ANY_SPACE = re.compile(r"\s\s|\t|:\s|\s[^\w\s]|\s\d"), re.compile(r"\s")


def find_words(text: str, path: Path, column: str | None) -> Layout:
    """Detect whether a list is JSON, a table or plain lines, and find its words."""
    if is_json(text):
        return Layout((1, word) for word in words_in_json(text, path, column))
    lines = Lines(text, path)
    sample = sample_evenly(lines)
    is_table = bool(column) or is_named_as_table(path)
    if delimiter := _delimiter(sample, is_table):
        return words_in_table(lambda: split_rows(lines, delimiter), path, column)
    # No more cells than most rows have, so that a phrase in the last stays whole.
    widths = sorted(len(line.split()) for _, line in sample) or [1]
    cuts = widths[len(widths) // 2] - 1
    numbered = majority(sample, lambda line: bool(NUMBER.fullmatch(line[1].split()[0])))
    if numbered or (column and (cuts or column != "1")):
        return words_in_table(
            lambda: ((number, line.split(None, cuts or -1)) for number, line in lines), path, column
        )
    if is_table and not column and sample and sample[0][1].strip('"').lower() in HEADINGS:
        return Layout(
            _first_words(islice(lines, 1, None), None, sample), [skipped_remark(*sample[0])]
        )
    if majority(sample, lambda line: len(line[1].split()) > 1):
        return _with_notes(lines, sample)
    remarks = [kept_remark(*sample[0])] if is_table and sample else []
    return Layout(_first_words(lines, None, sample), remarks)


def is_named_as_table(path: Path) -> bool:
    return bool({".csv", ".tsv"} & {suffix.lower() for suffix in path.suffixes})


def _delimiter(sample: list[Cell], is_table: bool) -> str | None:
    for delimiter in "\t,;|":
        split = [line.split(delimiter, 1) for _, line in sample]
        # A comma in "AA rough, cindery lava" makes no column.
        if majority(
            split, lambda cells: len(cells) > 1 and (is_table or " " not in cells[0].strip())
        ):
            return delimiter
    return None


def _with_notes(lines: Lines, sample: list[Cell]) -> Layout:
    """Read a list in which a definition or a count follows each word."""
    rows = [line.split(None, 50) for _, line in sample]
    if _is_running_text(rows):
        problem = f"there are several words on a line; {CHOOSE}"
        raise InputError(f"{lines.path}:{sample[0][0]}: {problem}")
    has_heading = is_above_numbers(rows[0], rows[1:])
    remarks = ["text after each word is ignored"]
    if has_heading or rows[0][0].lower().rstrip(":") in HEADINGS:
        remarks.append(skipped_remark(*sample[0]) if has_heading else kept_remark(*sample[0]))
    # Where notes are plainly set off, a space before that mark is inside a phrase.
    set_off = majority(sample, lambda line: len(_SET_OFF.split(line[1], 1)[0].split()) == 1)
    before_note = _SET_OFF if set_off else _ANY_SPACE
    return Layout(_first_words(islice(lines, has_heading, None), before_note, sample), remarks)


def _is_running_text(rows: list[list[str]]) -> bool:
    """Whether these lines are prose, and not words with their definitions."""
    heads = [row[0] for row in rows]
    tails = [token for row in rows for token in row[1:50]]
    return (
        sum(map(str.isalpha, [*heads, *tails])) > 0.9 * (len(heads) + len(tails))
        and len(set(tails)) > 0.95 * len(tails)
        and majority(heads, str.isupper) == majority(tails, str.isupper)
    )


def _first_words(
    lines: Iterable[Cell], before_note: re.Pattern[str] | None, sample: list[Cell]
) -> Iterator[Cell]:
    """Cut off a count or a definition. A phrase stays whole, and is dropped later."""
    in_capitals = majority(sample, lambda line: line[1].split(None, 1)[0].isupper())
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
        or NUMBER.fullmatch(second)
        or head.endswith(":")
        or (len(head) > 1 and head.isupper() and second.islower())
    )
