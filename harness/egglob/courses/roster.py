"""Read a roster: a table of people, as a course's system exports it or a spreadsheet saves it."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path

from egglob.courses.systems import Row, System, system_with
from egglob.errors import InputError
from egglob.inputs import limits
from egglob.inputs.mistakes import Mistakes
from egglob.inputs.section import Section
from egglob.inputs.text import read_text
from egglob.inputs.values import clean_name
from egglob.model import Gradebook

_DELIMITERS = ",;\t|"
_TOP = 20  # lines, among which the heading lies
_SURPLUS = "\n"  # no heading has one
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")


class RosterSection(Section):
    shorthand = "file"
    file: str
    id: str | None = None  # a heading
    name: str | None = None  # likewise
    encoding: str | None = None


@dataclass(frozen=True, slots=True)
class Roster:
    ids: dict[str, str]  # by name; namesakes have their ids added to their names
    public_names: dict[str, str]  # as in Plan
    known_as: dict[str, str]  # names, by whatever a download may call them, case-folded
    groups: dict[str, list[str]]  # names, by the group that it puts them in
    late: set[str]  # the names of those whom it marks so
    gradebook: Gradebook
    system: System


@dataclass(frozen=True, slots=True)
class _Layout:
    lines_above: int  # the first person
    delimiter: str
    written: list[str]  # the headings
    system: System
    id: str  # a heading in lower case, or "" to leave that to the system
    name: str  # likewise

    @property
    def headings(self) -> list[str]:
        return [heading.lower() for heading in self.written]


def read_roster(path: Path, section: RosterSection, contest: str) -> Roster:
    """`contest` is the name under which a gradebook gives the scores."""
    text = read_text(path, limits.ROSTER_BYTES, section.encoding)
    lines = [f"{line.strip(' ')}\n" for line in text.split("\n")]
    layout = _layout(lines, path, section)
    rows, system = _rows(lines, layout, path), layout.system
    people = _people(rows, layout, path)
    counts = Counter(name for _, name, _ in people)
    public = {its_id: _public_name(its_id, name, row, layout) for its_id, name, row in people}
    people = [(its, n if counts[n] == 1 else f"{n} ({its})", row) for its, n, row in people]
    known_as = {its_id: name for its_id, name, _ in people}
    known_as |= {key: name for _, name, row in people for key in system.keys(row) if key}
    groups = defaultdict(list)
    for _, name, row in people:
        groups[row.get("group", "")].append(name)

    kept = [heading for heading in system.identifying if heading.lower() in layout.headings]
    kept = kept or [its for its in layout.written if its.lower() in (layout.id, layout.name)]
    cells = {its_id: [row[heading.lower()] for heading in kept] for its_id, _, row in people}
    return Roster(
        {name: its_id for its_id, name, _ in people},
        {name: public[its_id] for its_id, name, _ in people},
        {key.casefold(): name for key, name in known_as.items()},
        {group: names for group, names in groups.items() if group},
        {name for _, name, row in people if system.is_late(row)},
        system.fitted(Gradebook(kept, cells, contest), layout.written, list(rows.values())),
        system,
    )


def _layout(lines: Sequence[str], path: Path, section: RosterSection) -> _Layout:
    given = [_tidy(heading or "").lower() for heading in (section.id, section.name)]
    plain = [given[0] or "id", given[1] or "name"]
    for number, line in enumerate(lines[:_TOP], 1):
        for delimiter in _DELIMITERS:
            start = line[: csv.field_size_limit()]
            [cells] = csv.reader([start], delimiter=delimiter, skipinitialspace=True)
            written = list(map(_tidy, cells))
            headings = [heading.lower() for heading in written]
            system, is_plain = system_with(headings), all(headings.count(h) == 1 for h in plain)
            if is_plain and not (system and any(given)):
                return _Layout(number, delimiter, written, System(), *plain)
            if system and all(headings.count(heading) == 1 for heading in given if heading):
                return _Layout(number, delimiter, written, system, *given)
    first = next((line.strip() for line in lines if line.strip()), "")[:80]
    raise InputError(
        f"{path}: a roster needs one column headed `{plain[0]}` and one `{plain[1]}`, not"
        f" {first!r}; to name others, write `roster: {{file: FILE, id: HEADING, name: HEADING}}`"
    )


def _rows(lines: Sequence[str], layout: _Layout, path: Path) -> dict[int, Row]:
    """Each row that has anything in it, by its line."""
    below, line = lines[layout.lines_above :], layout.lines_above + 1
    reader = csv.reader(below, delimiter=layout.delimiter, skipinitialspace=True, strict=True)
    rows, headings = dict[int, Row](), layout.headings
    try:
        for cells in ([*map(_tidy, row)] for row in reader):
            if any(cells) and [cell.lower() for cell in cells] != headings:
                surplus = {_SURPLUS: "".join(cells[len(headings) :])}
                rows[line] = dict(zip(headings, chain(cells, repeat("")), strict=False)) | surplus
            line = layout.lines_above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{line}: check the quotation marks ({error})") from None
    return rows


def _people(rows: Mapping[int, Row], layout: _Layout, path: Path) -> list[tuple[str, str, Row]]:
    """Each person's id, name and row."""
    people: dict[str, tuple[str, str, Row]] = {}
    mistakes = Mistakes()
    for line, row in rows.items():
        try:
            if row[_SURPLUS]:
                raise ValueError("there are more cells than headings; quote a name with a comma")
            if layout.system.is_competitor(row):
                its_id, name = _person(row, layout)
                _, first, _ = people.setdefault(its_id.casefold(), (its_id, name, row))
                if first != name:
                    raise ValueError(f"the id {its_id!r} is also {first}'s")
        except ValueError as error:
            mistakes.add(f"{path}:{line}: {error}", line)
    mistakes.raise_any()
    if not people:
        raise InputError(f"{path}: there is nobody on this roster")
    return list(people.values())


def _person(row: Row, layout: _Layout) -> tuple[str, str]:
    its_id = row[layout.id] if layout.id else next(filter(None, layout.system.keys(row)), "")
    name = row[layout.name] if layout.name else layout.system.name(row)
    if not (its_id and name):
        raise ValueError(f"this row has no {'name' if its_id else 'id'}")
    if _ROUNDED.fullmatch(its_id):
        raise ValueError(f"a spreadsheet has rounded the id to {its_id}; format ids as text")
    return clean_name(its_id), clean_name(name)


def _public_name(its_id: str, name: str, row: Row, layout: _Layout) -> str:
    """The name, unless an id stands in for it."""
    is_stand_in = name == its_id or (not layout.name and name == row.get("identifier"))
    return "" if is_stand_in else name


def _tidy(cell: str) -> str:
    return " ".join(cell.split())
