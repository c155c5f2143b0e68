"""The attempts in the report's page: every verdict and score, and as many boards as fit."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from egglob.figures import count_of
from egglob.model import PENALISED
from egglob.output.escaping import gist
from egglob.output.tables import Display, records
from egglob_reports.paths import publishable
from egglob_reports.view import AttemptDetails, Row, View

_REASON_LENGTH = 300


BUDGET_BYTES = 6_000_000
BEST_CLAIMS = 200  # of each answer, when not all of them fit

_BYTES_PER_CLAIM, _BYTES_PER_BOARD = 8, 600  # about
_MOST_OFFENCES = 20
_TEXT_LENGTH = 1500

Board = dict[str, Any]


def attempts_of(view: View) -> dict[str, Any]:
    """The data for attempts.js. Each outcome is listed once, and attempts refer to it by index."""
    rows = view.all_rows
    stage = set(view.ranking_puzzles)
    outcomes: dict[tuple[str, str], int] = {}
    played: dict[str, dict[int, list[object]]] = {name: {} for name in view.leaderboard["entry"]}
    columns = ["entry", "puzzle", "verdict", "detail", "score", "word_points", "time_ms"]
    is_points = "word_points" not in view.nouns.hidden
    # A value may be of any scale, and so may a score that is one.
    places = {"time_ms": 2} | ({"word_points": 2} if is_points else {})
    places |= {"score": 2} if is_points or view.rules.scoring == "relative" else {}
    for row in records(rows[columns].round(places)):
        outcome = outcomes.setdefault((row["verdict"], row["detail"]), len(outcomes))
        figures = [row["score"], row["word_points"], row["time_ms"]]
        played[row["entry"]][row["puzzle"]] = [outcome, *figures]
    return {
        "numbers": list(view.puzzles),
        "provisional": [n for n in view.puzzles if view.in_final and n not in stage],
        "order": [name for name in played if played[name]],
        "attempts": [[row.get(n) for n in view.puzzles] for row in played.values() if row],
        "outcomes": [[verdict, _brief(detail)] for verdict, detail in outcomes],
        "voids": list(view.voids),
        "points": view.nouns.points if is_points else None,
        "names": {number: puzzle.name for number, puzzle in view.puzzles.items() if puzzle.name},
    }


def with_links(table: Display, view: View) -> Display:
    """Link each name to its first attempt, and each count of failures to the first failure."""
    rows = view.rows
    firsts = {
        "entry": rows.groupby("entry")["puzzle"].min(),
        "failures": rows[rows["verdict"].isin(PENALISED)].groupby("entry")["puzzle"].min(),
    }
    for cells, name in zip(table.rows, view.leaderboard["entry"], strict=True):
        for heading, first in firsts.items():
            if name in first:
                address = f"#entry={quote(name, safe='')}&puzzle={first[name]}"
                place = table.headings.index(heading)
                cells[place] = replace(cells[place], link=address)
    return table


def _brief(detail: str) -> str:
    return publishable(detail if len(detail) <= _REASON_LENGTH else gist(detail), _REASON_LENGTH)


@dataclass(frozen=True, slots=True)
class BoardSelection:
    boards: list[Board]
    statement: str


def select_boards(view: View) -> BoardSelection:
    """Choose the attempts that fit the page: failures, the winner's, and then whole puzzles."""
    rows = view.all_rows.dropna(subset="score")
    all_fit = rows["words"].sum() * _BYTES_PER_CLAIM + len(rows) * _BYTES_PER_BOARD < BUDGET_BYTES
    uncut = all_fit or not view.game.draws_best_claims
    packer = _Packer(view, most_claims=None if uncut else BEST_CLAIMS)

    rows = rows[["entry", "puzzle", "heat", "verdict", "detail"]]
    refused = rows[rows["verdict"].isin(PENALISED)]
    turn = refused.groupby("entry").cumcount()
    refusals = refused.assign(turn=turn).sort_values(["turn", "entry"])
    for row in records(refusals):
        if not packer.add([row], BUDGET_BYTES // 4):
            break
    first = set(view.ranked["entry"][:1])
    for row in _spread(records(rows[rows["entry"].isin(first)])):
        if not packer.add([row], BUDGET_BYTES // 2):
            break
    drawn = 0
    by_puzzle, listed = rows.groupby("puzzle").indices, records(rows)
    for number in _spread(sorted(by_puzzle)):
        if not packer.add([listed[place] for place in by_puzzle[number]], BUDGET_BYTES):
            break
        drawn += 1

    every = "Every attempt at a puzzle that is not secret" if view.secret else "Every attempt"
    statement = f"{every} is drawn"
    if len(packer.boards) < len(rows):
        shown = sum(board["verdict"] in PENALISED for board in packer.boards.values())
        statement = (
            f"{every} has its verdict, reason and score. To keep this page small, it draws"
            f" {drawn:,} of the {count_of(len(view.puzzles), 'puzzles')}, spread through the"
            f" contest; {shown:,} of the {count_of(len(refused), 'refused answers')}; and"
            f" {sum(entry in first for entry, _ in packer.boards):,} of first place's attempts"
        )
    cut = "" if uncut else f", with the best {BEST_CLAIMS} {view.nouns.claims} of each answer"
    return BoardSelection(list(packer.boards.values()), f"{statement}{cut}.")


class _Packer:
    """Collects the data of boards, and counts their size in the page."""

    def __init__(self, view: View, most_claims: int | None) -> None:
        self._view, self._most_claims = view, most_claims
        self._size = 0
        self.boards: dict[tuple[str, int], Board] = {}

    def add(self, attempts: list[Row], budget: int) -> bool:
        """Add all of these attempts at one puzzle, or none if that would pass `budget` in all."""
        rows = [row for row in attempts if (row["entry"], row["puzzle"]) not in self.boards]
        pairs = zip(rows, self._view.details_of(rows) if rows else [], strict=True)
        new = {(row["entry"], row["puzzle"]): self._board(row, found) for row, found in pairs}
        # As the page writes it: there, each of these characters takes six.
        text = json.dumps(list(new.values()), separators=(",", ":"))
        size = self._size + len(text) + 5 * sum(map(text.count, "<>&'"))
        if size <= budget:
            self.boards |= new
            self._size = size
        return size <= budget

    def _board(self, row: Row, details: AttemptDetails) -> Board:
        review = details.review()
        offences = review.offences[:_MOST_OFFENCES]
        return {
            **{key: row[key] for key in ("entry", "puzzle", "verdict")},
            "about": self._view.game.describe(self._view.puzzles[row["puzzle"]]),
            "detail": publishable(details.detail, _TEXT_LENGTH),
            "log": publishable(details.log, _TEXT_LENGTH),
            "offence_count": len(review.offences),
            "offences": [[publishable(offence.claim), offence.reason] for offence in offences],
            "drawing": review.drawing(self._most_claims),
        }


def _spread(items: list[Any]) -> Iterator[Any]:
    """Reorder the items so that any prefix is spread over the whole range."""
    # Steps of the golden ratio also keep out of step with board sizes that take turns.
    places = (int(step * 0.6180339887 % 1 * len(items)) for step in range(len(items)))
    return (items[place] for place in dict.fromkeys([*places, *range(len(items))]))
