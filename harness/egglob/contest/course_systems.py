"""The rosters of the systems that courses use, known by their headings in lower case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from egglob.model import Gradebook

Row = Mapping[str, str]  # cells, by heading


class System:
    """As it stands, a table of any other kind."""

    known_by: Sequence[str] = ()  # headings, with `|` between those of which one will do
    identifying: Sequence[str] = ()  # the columns that a gradebook keeps

    def keys(self, row: Row) -> list[str]:
        """What its downloads call a person. The first that is not empty is their id."""
        return []

    def name(self, row: Row) -> str:
        return ""

    def is_competitor(self, row: Row) -> bool:
        return True

    def is_late(self, row: Row) -> bool:
        return False

    def fitted(self, book: Gradebook, headings: Sequence[str], first: Row) -> Gradebook:
        """The gradebook as its import wants it. `headings` are as written."""
        return book


class Canvas(System):
    known_by = ("student|lastname", "id", "section")
    identifying = (
        *("student", "lastname", "firstname", "id", "sis user id", "sis login id"),
        *("integration id", "root account", "section"),
    )

    def keys(self, row: Row) -> list[str]:
        return [row["id"]]

    def name(self, row: Row) -> str:
        return _joined(row, "student", "firstname", "lastname")

    def is_competitor(self, row: Row) -> bool:
        """Not Student View's stand-in; nor "Points Possible" or "Manual Posting", with no id."""
        is_test = self.name(row) in ("Student, Test", "Test Student") and not row.get("sis user id")
        return bool(row["id"]) and not is_test

    def fitted(self, book: Gradebook, headings: Sequence[str], first: Row) -> Gradebook:
        """An assignment's heading has its number. Canvas asks about one that it does not know."""
        own = re.compile(rf"(?i){re.escape(book.score)} \(\d+\)")
        return replace(book, score=next(filter(own.fullmatch, headings), book.score))


class Moodle(System):
    known_by = ("identifier", "grade|status")
    identifying = ("identifier", "full name", "id number", "email address", "last modified (grade)")

    def keys(self, row: Row) -> list[str]:
        return [row["identifier"].removeprefix("Participant").strip()]

    def name(self, row: Row) -> str:
        return row.get("full name") or row["identifier"]  # marking may be anonymous

    def is_late(self, row: Row) -> bool:
        return "late" in row.get("status", "").split()

    def fitted(self, book: Gradebook, headings: Sequence[str], first: Row) -> Gradebook:
        """Its import needs the time of the last grade, in which "-" and "" both mean none."""
        graded = "Last modified (grade)"
        added = [] if graded in book.headings else [graded]
        rows = {
            its_id: ["" if cell == "-" else cell for cell in cells] + [""] * len(added)
            for its_id, cells in book.rows.items()
        }
        highest = re.fullmatch(r"(\d+)([.,]\d+)?", first.get("maximum grade", ""))
        most = float(highest[0].replace(",", ".")) if highest else None
        return Gradebook([*book.headings, *added], rows, "Grade", most)


class Gradescope(System):
    known_by = ("name|full name|last name", "sid", "email")
    identifying = ("name", "full name", "first name", "last name", "sid", "email")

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
