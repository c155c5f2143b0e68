"""The roster formats of course systems. A row has its headings in lower case."""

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
    """A course system's roster format. This base class is a plain table."""

    required_headings: Sequence[str] = ()  # `|` separates alternatives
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

    def for_import(
        self, book: Gradebook, headings: Sequence[str], rows: Sequence[Row]
    ) -> Gradebook:
        """Adapt a gradebook to this system's import, given the whole roster as written."""
        return book


class Canvas(System):
    required_headings = ("student|lastname", "id", "section")
    identifying = (
        *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
        *("Integration ID", "Root Account", "Section"),
    )

    def keys(self, row: Row) -> list[str]:
        return [row["id"]]

    def name(self, row: Row) -> str:
        return _joined(row, "student", "firstname", "lastname")

    def is_competitor(self, row: Row) -> bool:
        """False for Student View's test student, and for rows such as "Points Possible"."""
        is_test = self.name(row) in ("Student, Test", "Test Student") and not row.get("sis user id")
        return bool(row["id"]) and not is_test

    def for_import(
        self, book: Gradebook, headings: Sequence[str], rows: Sequence[Row]
    ) -> Gradebook:
        """Use the assignment's numbered heading, so that Canvas recognises the column."""
        own = re.compile(rf"(?i){re.escape(book.score)} \(\d+\)")
        if not (heading := next(filter(own.fullmatch, headings), None)):
            return book
        possible = (row[heading.lower()] for row in rows if self.name(row) == "Points Possible")
        return replace(book, score=heading, out_of=_full_marks(next(possible, "")))


class Moodle(System):
    required_headings = ("identifier", "grade|status")
    identifying = ("Identifier", "Full name", "ID number", "Email address", "Last modified (grade)")

    def keys(self, row: Row) -> list[str]:
        return re.findall(r"\d+$", row["identifier"])

    def name(self, row: Row) -> str:
        return row.get("full name") or row["identifier"]  # marking may be anonymous

    def is_late(self, row: Row) -> bool:
        return "late" in row.get("status", "").split()

    def for_import(
        self, book: Gradebook, headings: Sequence[str], rows: Sequence[Row]
    ) -> Gradebook:
        """Add the time of the last grade, which the import needs. "-" and "" both mean none."""
        added = [] if self.identifying[-1] in book.headings else [self.identifying[-1]]
        cells = {
            roster_id: ["" if cell == "-" else cell for cell in row] + [""] * len(added)
            for roster_id, row in book.rows.items()
        }
        out_of = _full_marks(next(filter(None, (row.get("maximum grade") for row in rows)), ""))
        return Gradebook([*book.headings, *added], cells, "Grade", out_of, is_bounded=True)


class Gradescope(System):
    required_headings = ("name|full name|last name", "sid", "email")
    identifying = ("Name", "Full Name", "First Name", "Last Name", "SID", "Email")

    def keys(self, row: Row) -> list[str]:
        return [row["sid"], row["email"]]

    def name(self, row: Row) -> str:
        return row.get("name") or row.get("full name") or _joined(row, "first name", "last name")

    def is_competitor(self, row: Row) -> bool:
        return row.get("role", "").lower() in ("", "student")


class GitHubClassroom(System):
    required_headings = ("identifier", "github_username")
    identifying = ("identifier", "github_username", "github_id", "name")

    def keys(self, row: Row) -> list[str]:
        return [row["github_username"], row["identifier"]]

    def name(self, row: Row) -> str:
        return row.get("name") or row["identifier"]


def detect_system(headings: Sequence[str]) -> System | None:
    for system in (Canvas(), GitHubClassroom(), Moodle(), Gradescope()):
        choices = (set(wanted.split("|")) for wanted in system.required_headings)
        if all(choice.intersection(headings) for choice in choices):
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
