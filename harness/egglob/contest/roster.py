"""Read a roster: a table of people, as a spreadsheet saves it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from egglob.contest import limits
from egglob.contest.schema import clean_name
from egglob.errors import InputError
from egglob.inputs.mistakes import Mistakes
from egglob.inputs.text import read_text

_DELIMITERS = ",;\t|"
_TOP = 20  # lines, among which the heading lies
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")


def read_roster(path: Path) -> dict[str, str]:
    """Read each person's id, by their name. Namesakes have their ids added to their names."""
    people: dict[str, tuple[str, str]] = {}  # by folded id
    mistakes = Mistakes()
    for line, cells, headings in _rows(path):
        try:
            its_id, name = _person(cells, headings)
            if people.setdefault(its_id.casefold(), (its_id, name))[1] != name:
                raise ValueError(f"the id {its_id!r} is also {people[its_id.casefold()][1]}'s")
        except ValueError as error:
            mistakes.add(f"{path}:{line}: {error}", line)
    mistakes.raise_any()
    if not people:
        raise InputError(f"{path}: there is nobody on this roster")
    names = Counter(name for _, name in people.values())
    return {
        name if names[name] == 1 else f"{name} ({its_id})": its_id
        for its_id, name in people.values()
    }


def _rows(path: Path) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each row that has anything in it: its line, its cells and their headings."""
    text = read_text(path, limits.ROSTER_BYTES)
    lines = [f"{line.strip(' ')}\n" for line in text.split("\n")]
    line = 1
    try:
        start, delimiter, headings = _heading(lines, path)
        reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
        line += start
        for row in reader:
            cells = [" ".join(cell.split()) for cell in row]
            if any(cells) and [cell.lower() for cell in cells] != headings:
                yield line, cells, headings
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{line}: check the quotation marks ({error})") from None


def _heading(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_TOP], 1):
        for delimiter in _DELIMITERS:
            [cells] = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
            headings = [cell.strip().lower() for cell in cells]
            if headings.count("id") == headings.count("name") == 1:
                return number, delimiter, headings
    first = next((line.strip() for line in lines if line.strip()), "")[:80]
    raise InputError(f"{path}: a roster needs one column headed `id` and one `name`, not {first!r}")


def _person(cells: list[str], headings: list[str]) -> tuple[str, str]:
    if any(cells[len(headings) :]):
        raise ValueError("there are more cells than headings; quote a name that has a comma")
    row = dict(zip(headings, cells, strict=False))
    for key in ("id", "name"):
        if not row.get(key):
            raise ValueError(f"this row has no {key}")
    if _ROUNDED.fullmatch(row["id"]):
        raise ValueError(f"a spreadsheet has rounded the id to {row['id']}; format ids as text")
    return clean_name(row["id"]), clean_name(row["name"])
