"""Read a roster: a table of people, as a course's system exports it or a spreadsheet saves it."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from egglob.competitor import Competitor, id_key, plain_id
from egglob.courses.systems import Row, System, detect_system
from egglob.errors import InputError
from egglob.inputs import limits
from egglob.inputs.suggestions import did_you_mean
from egglob.inputs.text import read_text
from egglob.inputs.values import Name, Section, as_list, clean_name, composed
from egglob.inputs.yaml_file import Mistakes
from egglob.model import Gradebook

_DELIMITERS = ",;\t|"
_HEADING_LINES = 20  # in which to look for the headings
_SURPLUS = "\n"  # the key of a row's extra cells; no heading can equal it
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")
_ID_HEADING = re.compile(r"(.*[ _])?s?id|id number|identifier")
_EMAIL_HEADING = re.compile(r"e-?mail( address)?")

People = tuple[Competitor, ...]


class RosterSection(Section):
    shorthand = "file"
    file: str
    id: str | None = None  # a heading
    name: str | None = None  # a heading
    encoding: str | None = None
    groups: dict[Name, Annotated[list[Name], BeforeValidator(as_list)]] = Field(default={})  # ids


@dataclass(frozen=True, slots=True)
class Roster:
    rows: Mapping[Competitor, Row]  # namesakes have their ids added to their names
    known_as: Mapping[str, Competitor]  # by what its system's downloads call them, case-folded
    groups: Mapping[str, People]  # as it or the organiser names them
    partners: Mapping[Competitor, People]  # each one's group, where the organiser has declared it
    gradebook: Gradebook
    system: System

    def with_partners(self, senders: Iterable[Competitor]) -> People:
        """These senders and the other members of their declared groups."""
        groups = (self.partners.get(sender, (sender,)) for sender in senders)
        return tuple(dict.fromkeys(chain.from_iterable(groups)))


@dataclass(frozen=True, slots=True)
class _Layout:
    lines_above: int  # the first person
    delimiter: str
    written: list[str]  # the headings
    system: System
    id: str  # this and `name` are headings in lower case, or "" to leave them to the system
    name: str

    @property
    def headings(self) -> list[str]:
        return [heading.lower() for heading in self.written]


def read_roster(path: Path, section: RosterSection, contest: str) -> Roster:
    """Read a roster file. `contest` is the heading under which a gradebook gives the scores."""
    text = read_text(path, limits.ROSTER_BYTES, section.encoding)
    lines = [f"{line.strip(' ')}\n" for line in text.split("\n")]
    layout = _detect_layout(lines, path, section)
    all_rows, system = _read_rows(lines, layout, path), layout.system
    rows = _read_people(all_rows, layout, path)
    known_as = {key.casefold(): p for p, row in rows.items() for key in system.keys(row)[1:]}
    # Where one person's username is another's identifier, the username counts.
    known_as |= {next(iter(system.keys(row)), p.id).casefold(): p for p, row in rows.items()}
    known_as.pop("", None)
    groups, declared = defaultdict[str, People](tuple), _declared_groups(section.groups, rows)
    for person, row in rows.items():
        if group := row.get("group") or row.get("group_name"):
            groups[group] += (person,)
    partners = {person: members for members in declared.values() for person in members}
    book = _gradebook(rows, [*all_rows.values()], layout, contest)
    return Roster(rows, known_as, declared or dict(groups), partners, book, system)


def _declared_groups(
    groups: Mapping[str, Sequence[str]], people: Iterable[Competitor]
) -> dict[str, People]:
    by_key, group_of = {person.key: person for person in people}, dict[str, str]()
    for group, ids in groups.items():
        for roster_id in ids:
            if (key := id_key(roster_id)) not in by_key:
                hint = did_you_mean(roster_id, (person.id for person in by_key.values()))
                raise InputError(f"in the group {group!r}, nobody has the id {roster_id!r}; {hint}")
            if group_of.setdefault(key, group) != group:
                raise InputError(f"{by_key[key]} is in both {group_of[key]!r} and {group!r}")
    return {group: tuple(by_key[key] for key in map(id_key, ids)) for group, ids in groups.items()}


def _gradebook(
    rows: Mapping[Competitor, Row], all_rows: Sequence[Row], layout: _Layout, contest: str
) -> Gradebook:
    kept = [heading for heading in layout.system.identifying if heading.lower() in layout.headings]
    kept = kept or [name for name in layout.written if name.lower() in (layout.id, layout.name)]
    cells = {person.id: [row[heading.lower()] for heading in kept] for person, row in rows.items()}
    book = layout.system.for_import(Gradebook(kept, cells, contest), layout.written, all_rows)
    column = "" if book.score in kept else book.score.lower()
    grades = {person.id: row[column] for person, row in rows.items() if column and row.get(column)}
    return replace(book, grades=grades)


def _detect_layout(lines: Sequence[str], path: Path, section: RosterSection) -> _Layout:
    given = [_tidy(heading or "").lower() for heading in (section.id, section.name)]
    plain = [given[0] or "id", given[1] or "name"]
    for number, line in enumerate(lines[:_HEADING_LINES], 1):
        for delimiter in _DELIMITERS:
            start = line[: csv.field_size_limit()]
            [cells] = csv.reader([start], delimiter=delimiter, skipinitialspace=True)
            written = list(map(_tidy, cells))
            headings = [heading.lower() for heading in written]
            system, is_plain = detect_system(headings), all(headings.count(h) == 1 for h in plain)
            if is_plain and not (system and any(given)):
                return _Layout(number, delimiter, written, System(), *plain)
            if system and all(headings.count(heading) == 1 for heading in given if heading):
                return _Layout(number, delimiter, written, system, *given)
    first = next((line.strip() for line in lines if line.strip()), "")[:80]
    raise InputError(
        f"{path}: a roster needs one column headed `{plain[0]}` and one `{plain[1]}`, not"
        f" {first!r}; to name others, write `roster: {{file: FILE, id: HEADING, name: HEADING}}`"
    )


def _read_rows(lines: Sequence[str], layout: _Layout, path: Path) -> dict[int, Row]:
    """Each row that has anything in it, by its line."""
    below, line = lines[layout.lines_above :], layout.lines_above + 1
    reader = csv.reader(below, delimiter=layout.delimiter, skipinitialspace=True, strict=True)
    rows, headings = dict[int, Row](), layout.headings
    ids = [name for name in headings if name == layout.id or _ID_HEADING.fullmatch(name)]
    try:
        for cells in ([*map(_tidy, row)] for row in reader):
            if any(cells) and [cell.lower() for cell in cells] != headings:
                surplus = {_SURPLUS: "".join(cells[len(headings) :])}
                row = dict(zip(headings, chain(cells, repeat("")), strict=False))
                rows[line] = row | {heading: plain_id(row[heading]) for heading in ids} | surplus
            line = layout.lines_above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{line}: check the quotation marks ({error})") from None
    return rows


def _read_people(rows: Mapping[int, Row], layout: _Layout, path: Path) -> dict[Competitor, Row]:
    people, mistakes = dict[str, tuple[Competitor, Row]](), Mistakes()
    for line, row in rows.items():
        try:
            if row[_SURPLUS]:
                raise ValueError("there are more cells than headings; quote a name with a comma")
            if layout.system.is_competitor(row):
                person = _read_person(row, layout)
                first, _ = people.setdefault(person.key, (person, row))
                if first.name != person.name:
                    raise ValueError(f"the id {person.id!r} is also {first.name}'s")
        except ValueError as error:
            mistakes.add(f"{path}:{line}: {error}", line)
    mistakes.raise_any()
    if not people:
        raise InputError(f"{path}: there is nobody on this roster")
    count = Counter(person.name for person, _ in people.values())
    return {
        person if count[person.name] == 1 else replace(person, name=str(person)): row
        for person, row in people.values()
    }


def _read_person(row: Row, layout: _Layout) -> Competitor:
    roster_id = row[layout.id] if layout.id else next(filter(None, layout.system.keys(row)), "")
    name = row[layout.name] if layout.name else layout.system.name(row)
    if not (roster_id and name):
        raise ValueError(f"this row has no {'name' if roster_id else 'id'}")
    if _ROUNDED.fullmatch(roster_id):
        raise ValueError(f"a spreadsheet has rounded the id to {roster_id}; format ids as text")
    roster_id, name = clean_name(roster_id), clean_name(name)
    is_stand_in = name == roster_id or (not layout.name and name == row.get("identifier"))
    email = next((row[heading] for heading in row if _EMAIL_HEADING.fullmatch(heading)), None)
    return Competitor(id_key(roster_id), name, roster_id, "", "" if is_stand_in else name, email)


def _tidy(cell: str) -> str:
    return " ".join(composed(cell).split())
