"""Find one entry's attempt at one puzzle of a stored run."""

from pathlib import Path
from typing import Any

from egglob.errors import InputError
from egglob.games.registry import load_game
from egglob.model import Puzzle
from egglob.results import scoring
from egglob.results.store.reader import StoredRun


class StoredAttempt:
    """An entry's attempt in the given heat; or else the one that counts; or else the last."""

    def __init__(self, folder: Path, name: str, puzzle: int | str, heat: int | None = None) -> None:
        run = StoredRun(folder)
        name, number = run.find_entry(name), run.find_puzzle(str(puzzle))
        #: Every attempt of its entry at a puzzle of this number, by heat.
        self.all = run.events.attempts_at(name, number).set_index("heat")
        heats = [*self.all.index]
        if not heats and number not in run.is_final:
            raise InputError(f"there is no puzzle {number}; they go from 1 to {len(run.is_final)}")
        if not heats and run.is_final[number] and not run.in_final:
            raise InputError(f"puzzle {number} is in the final, which has yet to be played")
        if not heats:
            raise InputError(f"{name} has not played puzzle {number}")
        if heat is not None and heat not in heats:
            listed = ", ".join(map(str, heats))
            raise InputError(f"{name} did not play puzzle {number} in heat {heat}, but in {listed}")
        self.heat = heat or int(self.all.sort_values(["counts", "heat"]).index[-1])
        self.counts = bool(self.all.loc[self.heat, "counts"])
        self.run, self.game = run, load_game(run.game)
        #: Those that it played under.
        self.rules = run.events.rules_of(self.heat)
        #: Those that score it.
        self.scoring = run.rules if self.counts else self.rules
        self.nouns = self.game.nouns.under(run.rules)
        self._rows = scoring.score_attempts(run.attempts(name, self.heat), run, self.scoring)
        self._rows, self._puzzles = self._rows.set_index("puzzle"), run.puzzles_of(self.heat)
        self.entry, self.puzzle = run.entry(name, self.heat), self._puzzles[number]
        self.row = self.row_for(number)
        self.evidence = run.evidence_of(name, self.heat, number)

    def row_for(self, number: int) -> dict[Any, Any]:
        """The results row of a puzzle in the same play."""
        return self._rows.loc[number].to_dict()

    def earlier_calls(self) -> int:
        """How many calls its process had made before its last one for this puzzle."""
        numbers = [puzzle.number for puzzle in self.lead_up()]
        return max(0, int(self._rows.loc[numbers, "calls"].sum()) - 1)

    def lead_up(self) -> list[Puzzle]:
        """The puzzles that the entry's process had played, ending with this one."""
        if self.game.signature.is_program:
            return [self.puzzle]
        rows = self._rows.loc[: self.puzzle.number]
        start = max([rows.index[0], *rows.index[rows["restarted"] == 1]])
        return [self._puzzles[number] for number in range(start, self.puzzle.number + 1)]
