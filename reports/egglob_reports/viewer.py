"""Choose the attempts that the page draws, and pack them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from egglob.games.registry import game_named
from egglob.model import PENALISED, WITHHELD
from egglob.output.tables import records
from egglob.results.standings import Standings
from egglob.results.store.reader import Evidence
from egglob_reports.templates import publishable

BUDGET_BYTES = 6_000_000
BEST_CLAIMS = 200  # of each answer, when not all of them fit

_BYTES_PER_CLAIM, _BYTES_PER_BOARD = 8, 600  # about
_MOST_OFFENCES = 20
_TEXT_LENGTH = 1500

Board = dict[str, Any]
Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Selection:
    boards: list[Board]
    statement: str


def select_boards(standings: Standings) -> Selection:
    rows, [run] = standings.all_rows.dropna(subset="score"), standings.runs
    all_fit = rows["words"].sum() * _BYTES_PER_CLAIM + len(rows) * _BYTES_PER_BOARD < BUDGET_BYTES
    uncut = all_fit or not game_named(run.game).draws_best_claims
    packer = _Packer(standings, most_claims=None if uncut else BEST_CLAIMS)
    real_names = {label: real for real, label in standings.competitors.shown_names.items()}

    rows = rows[["entry", "puzzle", "heat", "verdict", "detail"]]
    refused = rows[rows["verdict"].isin(PENALISED)]
    turn = refused.groupby("entry").cumcount()
    refusals = refused.assign(turn=turn).sort_values(["turn", "entry"])
    for row in records(refusals):
        evidence = run.evidence_of(real_names[row["entry"]], row["heat"], row["puzzle"])
        if not packer.add([(row, evidence)], BUDGET_BYTES // 4):
            break
    whole = 0
    by_puzzle, listed = rows.groupby("puzzle").indices, records(rows)
    for number in _spread(sorted(by_puzzle)):
        its = [listed[place] for place in by_puzzle[number]]
        stored = run.evidence_at(its[0]["puzzle"], {row["heat"] for row in its})
        attempts = [(row, stored[real_names[row["entry"]], row["heat"]]) for row in its]
        if not packer.add(attempts, BUDGET_BYTES):
            break
        whole += 1

    statement = "Every attempt is drawn"
    if len(packer.boards) < len(rows):
        shown = sum(board["verdict"] in PENALISED for board in packer.boards.values())
        statement = (
            "Every attempt has its verdict, reason and score. To keep this page small, it draws"
            f" {whole:,} of the {run.puzzle_count:,} puzzles, spread through the contest, and"
            f" {shown:,} of the {len(refused):,} refused answers"
        )
    cut = "" if uncut else f", with the best {BEST_CLAIMS} {standings.nouns.claims} of each answer"
    return Selection(list(packer.boards.values()), f"{statement}{cut}.")


class _Packer:
    def __init__(self, standings: Standings, most_claims: int | None) -> None:
        self._standings, self._most_claims = standings, most_claims
        self._game, self._size = game_named(standings.runs[0].game), 0
        self.boards: dict[tuple[str, int], Board] = {}

    def add(self, attempts: list[tuple[Row, Evidence]], budget: int) -> bool:
        """Add all of these attempts, or none if that would pass `budget` in all."""
        keyed = {(row["entry"], row["puzzle"]): (row, evidence) for row, evidence in attempts}
        new = {key: self._board(*its) for key, its in keyed.items() if key not in self.boards}
        # As the page writes it: there, each of these characters takes six.
        text = json.dumps(list(new.values()), separators=(",", ":"))
        size = self._size + len(text) + 5 * sum(map(text.count, "<>&'"))
        if size <= budget:
            self.boards |= new
            self._size = size
        return size <= budget

    def _board(self, row: Row, evidence: Evidence) -> Board:
        [run], anonymous = self._standings.runs, self._standings.anonymous
        puzzle = run.puzzles[row["puzzle"]]
        seen = self._game.review(puzzle, evidence.answer)
        offences = [
            [publishable(offence.claim), offence.reason]
            for offence in seen.offences
            if not (anonymous and offence.personal)
        ]
        log = f"(the log is {WITHHELD})" if anonymous and evidence.log else evidence.log
        return {
            **{key: row[key] for key in ("entry", "puzzle", "verdict")},
            "detail": publishable(row["detail"], _TEXT_LENGTH),
            "log": publishable(log, _TEXT_LENGTH),
            "offence_count": len(seen.offences),
            "offences": offences[:_MOST_OFFENCES],
            "drawing": seen.drawing(self._most_claims),
        }


def _spread(numbers: list[Any]) -> Iterator[Any]:
    """Every number, in an order of which any beginning is spread over the whole range."""
    # Steps of the golden ratio also keep out of step with board sizes that take turns.
    places = (int(step * 0.6180339887 % 1 * len(numbers)) for step in range(len(numbers)))
    return (numbers[place] for place in dict.fromkeys([*places, *range(len(numbers))]))
