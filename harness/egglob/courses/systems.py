"""The rosters of the systems that courses use. A row has its headings in lower case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from egglob.errors import InputError
from egglob.model import Gradebook

Row = Mapping[str, str]

_MARKS = re.compile(
    r"""(?!\d{1,3},\d{3}$)  # 1,000 may be one or a thousand
    (?P<whole> \d{1,9} | \d{1,3} (?:(?P<gap>[.,'\ ])\d{3}){1,2} )
    (?: (?!(?P=gap)) [.,] (?P<decimals>\d+) )?""",
    re.ASCII | re.VERBOSE,
)


class System:
    """As it stands, a table of any other kind."""

    known_by: Sequence[str] = ()  # headings, with `|` between those of which one will do
    identifying: Sequence[str] = ()  # the columns that a gradebook keeps, as its import wants them

    def keys(self, row: Row) -> list[str]:
        """What its downloads call a person. The first that is not empty is their id."""
        return []

    def name(self, row: Row) -> str:
        return ""

    def is_competitor(self, row: Row) -> bool:
        return True

    def is_late(self, row: Row) -> bool:
        return False

    def fitted(self, book: Gradebook, headings: Sequence[str], rows: Sequence[Row]) -> Gradebook:
        """The gradebook as its import wants it. `headings` are as written, and `rows` are all."""
        return book


class Canvas(System):
    known_by = ("student|lastname", "id", "section")
    identifying = (
        *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
        *("Integration ID", "Root Account", "Section"),
    )

    def keys(self, row: Row) -> list[str]:
        return [row["id"]]

    def name(self, row: Row) -> str:
        return _joined(row, "student", "firstname", "lastname")

    def is_competitor(self, row: Row) -> bool:
        """Not Student View's stand-in; nor "Points Possible" or "Manual Posting", with no id."""
        is_test = self.name(row) in ("Student, Test", "Test Student") and not row.get("sis user id")
        return bool(row["id"]) and not is_test

    def fitted(self, book: Gradebook, headings: Sequence[str], rows: Sequence[Row]) -> Gradebook:
        """An assignment's heading has its number. Canvas asks about one that it does not know."""
        own = re.compile(rf"(?i){re.escape(book.score)} \(\d+\)")
        if not (heading := next(filter(own.fullmatch, headings), None)):
            return book
        possible = (row[heading.lower()] for row in rows if self.name(row) == "Points Possible")
        return replace(book, score=heading, out_of=_full_marks(next(possible, "")))


class Moodle(System):
    known_by = ("identifier", "grade|status")
    identifying = ("Identifier", "Full name", "ID number", "Email address", "Last modified (grade)")

    def keys(self, row: Row) -> list[str]:
        return re.findall(r"\d+$", row["identifier"])

    def name(self, row: Row) -> str:
        return row.get("full name") or row["identifier"]  # marking may be anonymous

    def is_late(self, row: Row) -> bool:
        return "late" in row.get("status", "").split()

    def fitted(self, book: Gradebook, headings: Sequence[str], rows: Sequence[Row]) -> Gradebook:
        """Its import needs the time of the last grade, in which "-" and "" both mean none."""
        added = [] if self.identifying[-1] in book.headings else [self.identifying[-1]]
        cells = {
            its_id: ["" if cell == "-" else cell for cell in its] + [""] * len(added)
            for its_id, its in book.rows.items()
        }
        out_of = _full_marks(next(filter(None, (row.get("maximum grade") for row in rows)), ""))
        return Gradebook([*book.headings, *added], cells, "Grade", out_of, is_bounded=True)


class Gradescope(System):
    known_by = ("name|full name|last name", "sid", "email")
    identifying = ("Name", "Full Name", "First Name", "Last Name", "SID", "Email")

    def keys(self, row: Row) -> list[str]:
        return [row["sid"], row["email"]]

    def name(self, row: Row) -> str:
        return row.get("name") or row.get("full name") or _joined(row, "first name", "last name")

    def is_competitor(self, row: Row) -> bool:
        return row.get("role", "").lower() in ("", "student")


class GitHubClassroom(System):
    known_by = ("identifier", "github_username")
    identifying = ("identifier", "github_username", "github_id", "name")

    def keys(self, row: Row) -> list[str]:
        return [row["github_username"], row["identifier"]]

    def name(self, row: Row) -> str:
        return row.get("name") or row["identifier"]


def system_with(headings: Sequence[str]) -> System | None:
    for system in (Canvas(), GitHubClassroom(), Moodle(), Gradescope()):
        if all(set(wanted.split("|")).intersection(headings) for wanted in system.known_by):
            return system
    return None


def _joined(row: Row, *headings: str) -> str:
    return " ".join(filter(None, map(row.get, headings)))


def _full_marks(cell: str) -> float:
    if not (found := _MARKS.fullmatch(cell or "100")):
        raise InputError(
            f"the roster's maximum grade {cell[:40]!r} can't be read; use the form 1000.0"
        )
    return float(f"{re.sub('[^0-9]', '', found['whole'])}.{found['decimals'] or 0}")
