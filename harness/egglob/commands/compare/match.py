"""Play the sides of a comparison in turns. Nothing is stored."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from egglob.commands.compare.scores import Scores
from egglob.commands.compare.sides import PlayedSide, Round, Side
from egglob.judging.heat import Heat
from egglob.judging.memory import Played, play_in_memory
from egglob.judging.scheduler import Executor
from egglob.model import Plan, PuzzleSequence, Verdict


class Match:
    """The sides play each sequence `repeat` times, each time with the next seed."""

    def __init__(self, sides: Sequence[Side], plan: Plan, repeat: int, executor: Executor) -> None:
        self.sides, self.plan, self.repeat, self.executor = sides, plan, repeat, executor
        self._players = {id(side.entry): side for side in sides if isinstance(side, PlayedSide)}
        self._finished: set[Round] = set()  # by every side
        self._seeds_played: Counter[int] = Counter()  # by puzzle
        self._heats: dict[Heat, str] = {}
        self.has_ended = False

    def play(
        self,
        sequences: Sequence[PuzzleSequence],
        is_over: Callable[[Round], bool] = lambda _: False,
    ) -> None:
        """Play these too, until a round `is_over`. An entry that does not build ends it at once."""

        def is_last(played: Played) -> bool:
            played.require_judged()
            heat_name = self._heats.setdefault(played.heat, f"now {len(self._heats)}")
            self._players[id(played.entry)].add(played, heat_name)
            round_ = played.heat.seed, played.puzzle.number
            verdicts = [side.verdict(round_) for side in self.sides]
            if all(verdicts) and round_ not in self._finished:
                self._finished.add(round_)
                self._seeds_played[played.puzzle.number] += 1
                self.has_ended = Verdict.BUILD_ERROR in verdicts or is_over(round_)
            return self.has_ended

        entries = tuple(side.entry for side in self.sides if side.entry)
        plays = list(itertools.product(sequences, range(1, self.repeat + 1)))
        together = not self.plan.rules.timer.is_exact or len(plays) >= self.executor.slots()
        heats = [
            Heat(self.plan.game, company, sequence, self.plan.rules, seed)
            for sequence, seed in plays
            for company in ([entries] if together else [(entry,) for entry in entries])
        ]
        done = len(self._finished) * len(entries)
        play_in_memory(heats, self.executor, is_last, keep=False, already_done=done)

    def has_played(self, puzzle: int) -> bool:
        return self._seeds_played[puzzle] == self.repeat

    def is_new_failure(self, round_: Round) -> bool:
        old, new = self.sides
        should_pass = old.verdict(round_) == Verdict.OK or round_[1] in old.passed_when_saved
        return should_pass and new.verdict(round_) != Verdict.OK

    def scores(self, up_to: float = math.inf) -> list[Scores]:
        """Each side's scores, on the puzzles up to that number which all have played."""
        rounds = sorted(round_ for round_ in self._finished if round_[1] <= up_to)
        *others, last = scores = [side.scores(rounds, self.plan) for side in self.sides]
        return [*others, replace(last, warnings=tuple(self._warnings(scores)))]

    def _warnings(self, scores: Sequence[Scores]) -> Iterator[str]:
        """Warn of repeats and params that changed no answer."""
        played = [side for side in scores if not side.stored_in]
        for side in played:
            if side.is_repeated and _one_answer_each(side.rows):
                yield (
                    f"every repeat of {side.entry} gave identical answers, so the repeats tell"
                    " only of its time; if it uses chance, seed that from EGGLOB_SEED"
                )
        entries = [side.code for side in played if side.code]
        # Under the counted clock, a param may well change nothing but the cost.
        if len(entries) < 2 or self.plan.rules.timer.is_exact:
            return
        old, new = entries
        changed = sorted({name.lower() for name, _ in old.params.items() ^ new.params.items()})
        is_same_code = changed and old.source.digest == new.source.digest
        if is_same_code and _one_answer_each(pd.concat([side.rows for side in played]), "seed"):
            yield (
                f"changing the param {' and '.join(changed)} changed nothing: every answer is"
                " identical. Is the name misspelt?"
            )


def _one_answer_each(rows: pd.DataFrame, *within: str) -> bool:
    passed = bool((rows["verdict"] == Verdict.OK).any())
    return passed and bool(rows.groupby(["puzzle", *within])["answer"].nunique().max() == 1)
