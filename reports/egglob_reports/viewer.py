"""Choose the attempts that the page draws, and pack them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from egglob.figures import count_of
from egglob.model import PENALISED
from egglob.output.tables import records
from egglob_reports.templates import publishable
from egglob_reports.view import Row, Seen, View

BUDGET_BYTES = 6_000_000
BEST_CLAIMS = 200  # of each answer, when not all of them fit

_BYTES_PER_CLAIM, _BYTES_PER_BOARD = 8, 600  # about
_MOST_OFFENCES = 20
_TEXT_LENGTH = 1500

Board = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Selection:
    boards: list[Board]
    statement: str


def select_boards(view: View) -> Selection:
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
    whole = 0
    by_puzzle, listed = rows.groupby("puzzle").indices, records(rows)
    for number in _spread(sorted(by_puzzle)):
        if not packer.add([listed[place] for place in by_puzzle[number]], BUDGET_BYTES):
            break
        whole += 1

    every = "Every attempt at a puzzle that is not secret" if view.secret else "Every attempt"
    statement = f"{every} is drawn"
    if len(packer.boards) < len(rows):
        shown = sum(board["verdict"] in PENALISED for board in packer.boards.values())
        statement = (
            f"{every} has its verdict, reason and score. To keep this page small, it draws"
            f" {whole:,} of the {count_of(len(view.puzzles), 'puzzles')}, spread through the"
            f" contest, and {shown:,} of the {count_of(len(refused), 'refused answers')}"
        )
    cut = "" if uncut else f", with the best {BEST_CLAIMS} {view.nouns.claims} of each answer"
    return Selection(list(packer.boards.values()), f"{statement}{cut}.")


class _Packer:
    def __init__(self, view: View, most_claims: int | None) -> None:
        self._view, self._most_claims = view, most_claims
        self._size = 0
        self.boards: dict[tuple[str, int], Board] = {}

    def add(self, attempts: list[Row], budget: int) -> bool:
        """Add all of these attempts at one puzzle, or none if that would pass `budget` in all."""
        rows = [row for row in attempts if (row["entry"], row["puzzle"]) not in self.boards]
        pairs = zip(rows, self._view.seen(rows) if rows else [], strict=True)
        new = {(row["entry"], row["puzzle"]): self._board(row, seen) for row, seen in pairs}
        # As the page writes it: there, each of these characters takes six.
        text = json.dumps(list(new.values()), separators=(",", ":"))
        size = self._size + len(text) + 5 * sum(map(text.count, "<>&'"))
        if size <= budget:
            self.boards |= new
            self._size = size
        return size <= budget

    def _board(self, row: Row, seen: Seen) -> Board:
        review = seen.review()
        offences = [
            [publishable(its.claim), its.reason] for its in review.offences[:_MOST_OFFENCES]
        ]
        return {
            **{key: row[key] for key in ("entry", "puzzle", "verdict")},
            "about": self._view.game.describe(self._view.puzzles[row["puzzle"]]),
            "detail": publishable(seen.detail, _TEXT_LENGTH),
            "log": publishable(seen.log, _TEXT_LENGTH),
            "offence_count": len(review.offences),
            "offences": offences,
            "drawing": review.drawing(self._most_claims),
        }


def _spread(numbers: list[Any]) -> Iterator[Any]:
    """Every number, in an order of which any beginning is spread over the whole range."""
    # Steps of the golden ratio also keep out of step with board sizes that take turns.
    places = (int(step * 0.6180339887 % 1 * len(numbers)) for step in range(len(numbers)))
    return (numbers[place] for place in dict.fromkeys([*places, *range(len(numbers))]))
