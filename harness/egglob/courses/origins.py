"""Work out who sent each file or folder of a download, from the name that its system gave it."""

import contextlib
import functools
import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml

from egglob.competitor import Competitor, id_key
from egglob.courses.roster import People, Roster
from egglob.courses.systems import Canvas, Moodle
from egglob.errors import InputError
from egglob.inputs import limits
from egglob.inputs.text import read_text
from egglob.inputs.values import composed, parse_time
from egglob.inputs.yaml_file import LOADER

GRADESCOPE_FOLDER = re.compile(r"submission_\d+")

_CANVAS_NAME = re.compile(r"[\w\x80-\U0010ffff]*")  # all that it keeps of one, in any script
_CANVAS_SPLIT = re.compile(r"(?P<late>_LATE)?_(?=(?P<id>[0-9]+)_(?P<upload>[0-9]+)_(?P<own>.+))")
# A folder; or with "Download submissions in folders" off, the start of each file's name.
# Those who are in no group share "Default group", which has no number.
_MOODLE = re.compile(r"(?P<stem>(?P<who>.*?)(_(?P<id>\d+))?)_assignsubmission_[a-z]+_?(?P<own>.*)")
_MOODLE_DROPS = re.compile(r"""[&<>"`|':\\/]""")
_CLASSROOM_ADDS = re.compile(r"-[1-9]$")  # if a repository of that name exists


@dataclass(frozen=True, slots=True)
class Origin:
    owners: People  # several for a group's work; none if it is left out
    problem: str = ""  # why it is left out, or else why it is its owners' build error
    sent: datetime | None = None
    is_late: bool = False
    stem: str = ""  # of a loose file: what the names of all its sender's begin with
    own_name: str = ""  # the rest of a loose file's name
    upload: int | None = None  # Canvas's number for it


Origins = Iterator[tuple[Path, Origin]]

_NOT_ON_ROSTER = Origin((), "its sender is not on the roster")


def ambiguous_origin(people: Sequence[Competitor]) -> Origin:
    fitting = " and ".join(map(str, people)) or "nobody on the roster"
    return Origin((), f"its name fits {fitting}; rename it")


def by_id(file_name: str, roster: Roster) -> Origin:
    """Find a file's owner by an id that is a whole token of its name, and not in a longer id."""
    text = composed(file_name).casefold()
    spans = [
        (person, set(range(*found.span())))
        for person in roster.rows
        if (token := person.id.casefold()) in text
        for found in re.finditer(rf"(?<![^\W_]){re.escape(token)}(?![^\W_])", text)
    ]
    people = [*{p: p for p, span in spans if not any(span < other for _, other in spans)}]
    return Origin(tuple(people)) if len(people) == 1 else ambiguous_origin(people)


def from_canvas(paths: Sequence[Path], roster: Roster) -> Origins:
    """Parse Canvas's NAME_ID_UPLOAD_FILE. NAME may end in a number, and FILE begin with one."""
    for path in paths:
        splits = [*_CANVAS_SPLIT.finditer(path.name)]
        if not (splits and _CANVAS_NAME.fullmatch(path.name[: splits[0].start()])):
            continue
        # Canvas leaves no _12_ inside a name, so a third number is the sender's choice.
        splits = [split for split in splits if split.start() <= splits[0].end("id")]
        fitting = {p: split for split in splits if (p := roster.known_as.get(split["id"]))}
        people = [
            p for p, s in fitting.items() if _is_canvas_name(path.name[: s.start()], p, roster)
        ]
        # Without their name, the 2 of team_2_777_9001_FILE is more likely the team's than an id.
        people = people or ([*fitting] if splits[-1] in fitting.values() else [])
        if len(people) == 1:
            split = fitting[people[0]]
            origin = Origin(tuple(people), is_late=bool(split["late"]), upload=int(split["upload"]))
            yield path, replace(origin, stem=path.name[: split.end("id")], own_name=split["own"])
        elif fitting:
            yield path, Origin((), "its name can be split in two ways; rename it")
        elif isinstance(roster.system, Canvas):  # or else it may hold an id of another kind
            yield path, _NOT_ON_ROSTER


def _is_canvas_name(start: str, person: Competitor, roster: Roster) -> bool:
    """Whether `start` has the letters of a person's name or group, in any order."""
    groups = (group for group, members in roster.groups.items() if person in members)
    names = (start, person.public_name or "", *groups)
    given, *own = (sorted(re.findall(r"\w", composed(name).lower())) for name in names)
    return given in own


def from_moodle(paths: Sequence[Path], roster: Roster) -> Origins:
    """Parse Moodle's NAME_NUMBER_assignsubmission_file, of a group or of a person."""
    groups_called, numbers_of = defaultdict(list), defaultdict(set)
    for group in roster.groups:
        # It escapes a group's name as for a page, so R&D becomes Ramp;D.
        for form in {_moodle_form(group), _moodle_form(html.escape(group, quote=False))}:
            groups_called[form].append(group)
    matches = {path: found for path in paths if (found := _MOODLE.fullmatch(path.name))}
    for found in matches.values():
        numbers_of[found["who"]].add(found["id"])
    for path, found in matches.items():
        who, person = _moodle_form(found["who"]), roster.known_as.get(found["id"])
        if groups := groups_called.get(who):
            origin = _group_origin(groups, roster)
            if len(numbers_of[found["who"]]) > 1 and not origin.problem:
                origin = replace(origin, problem=f"several groups' work is called {who!r}")
        elif person and _is_moodle_name(who, person, roster):
            origin = Origin((person,))
        elif person:
            origin = Origin((), f"{who!r} is no group on the roster, and is not {person}")
        elif isinstance(roster.system, Moodle):
            origin = _NOT_ON_ROSTER
        else:  # it may hold an id of another kind, but the 2 of "Group 2" is none
            yield path, by_id(re.sub(r"\b\d{1,4}\b", "", who) + " " + found["own"], roster)
            continue
        yield path, replace(origin, stem=found["stem"], own_name=found["own"])


def _moodle_form(name: str) -> str:
    return " ".join(_MOODLE_DROPS.sub("", composed(name).replace("_", " ")).split())


def _is_moodle_name(who: str, person: Competitor, roster: Roster) -> bool:
    """Whether `who` names this person. A number is not enough, since groups have numbers too.

    In a worksheet with no groups, part of the name will do, since it may have been corrected.
    """
    name = roster.rows[person].get("full name") or person.public_name or "Participant"
    own, given = (set(re.findall(r"\w+", _moodle_form(text).casefold())) for text in (name, who))
    is_single = isinstance(roster.system, Moodle) and not roster.groups
    return who == "Participant" or own <= given or (is_single and bool(own & given))


def from_classroom(clones: Mapping[Path, str], roster: Roster) -> Origins:
    """Parse GitHub Classroom's ASSIGNMENT-USERNAME or ASSIGNMENT-TEAM. Both may have hyphens.

    The assignment is the start that leaves the most owners, and then the most exact names.
    """
    groups_called = defaultdict(list)
    for group in roster.groups:
        groups_called[_slug(group)].append(group)
    known = {key: Origin((person,)) for key, person in roster.known_as.items()}
    known |= {slug: _group_origin(groups, roster) for slug, groups in groups_called.items() if slug}

    def owner_in(ending: str) -> str:
        return next((key for key in (ending, _CLASSROOM_ADDS.sub("", ending)) if key in known), "")

    endings = defaultdict(list)  # that fit someone, by what comes before them
    for name in map(str.casefold, clones.values()):
        for at in range(len(name)):
            if name[at - 1 : at] in ("", "-") and owner_in(name[at:]):
                endings[name[:at]].append(name[at:])

    def fit(start: str) -> tuple[int, int, int]:
        owners, exact = {*map(owner_in, endings[start])}, known.keys() & endings[start]
        return len(owners), len(exact), -len(start)

    assignment = max(endings, key=fit, default="")
    for path, name in clones.items():
        yield path, known.get(owner_in(name.casefold().removeprefix(assignment)), _NOT_ON_ROSTER)


def _slug(team: str) -> str:
    """A team's name as GitHub puts it in a repository's."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", team) if not unicodedata.combining(c))
    return "-".join(re.findall("[a-z0-9_]+", plain.casefold()))


def _group_origin(groups: Sequence[str], roster: Roster) -> Origin:
    """The origin of work whose name fits these groups. If there are several, each is refused."""
    members = tuple(person for group in groups for person in roster.groups[group])
    both = " and ".join(map(repr, groups))
    problem = f"its name fits the groups {both}; give each member's work an item in `entries`"
    return Origin(members, problem if groups[1:] else "")


def from_gradescope(paths: Sequence[Path], roster: Roster) -> Origins:
    """Look up each of Gradescope's submission_NUMBER folders in the metadata file beside it."""
    metadata = functools.cache(_read_metadata)
    known = {id_key(key): person for key, person in roster.known_as.items()}
    known |= {person.key: person for person in roster.rows}
    for path in (path for path in paths if GRADESCOPE_FOLDER.fullmatch(path.name)):
        if not (file := path.with_name("submission_metadata.yml")).is_file():
            continue
        facts, owners, sent = metadata(file).get(path.name, {}), [], None
        with contextlib.suppress(LookupError, TypeError, AttributeError, ValueError):
            for person in facts[":submitters"]:
                keys = (id_key(person.get(key, "")) for key in (":email", ":sid"))
                owners += [known[key] for key in keys if key in known][:1]
            sent = parse_time(facts[":created_at"])
        yield path, Origin(tuple(owners), "", sent) if owners else _NOT_ON_ROSTER


def _read_metadata(file: Path) -> Mapping[str, Any]:
    try:
        content = yaml.load(read_text(file, limits.ARCHIVE_BYTES), LOADER)  # all values stay text
    except yaml.YAMLError as error:
        raise InputError(f"{file}: this is damaged, so export it again: {error}") from None
    return content if isinstance(content, dict) else {}
