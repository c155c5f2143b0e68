"""Play one trial against the best so far, and drop it once it is unlikely to finish ahead."""

import math
import random
import statistics
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from scipy.special import stdtr

from egglob.judging.memory import Played, heats_of, play_in_memory
from egglob.judging.scheduler import Executor
from egglob.model import Entry, Plan, Puzzle, PuzzleSequence, Verdict, digest_of
from egglob.output.escaping import gist
from egglob.results.row import most_lost_alone

FEWEST_PUZZLES = 4
LEAST_CHANCE = 0.15  # of finishing ahead, for a trial to go on


@dataclass(slots=True)
class TrialScores:
    """What a trial has scored, by the puzzle's number as text, since Optuna stores it as JSON."""

    scores: dict[str, float] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)  # their digests
    failures: dict[str, str] = field(default_factory=dict)  # why
    reused: bool = False  # from an earlier trial of the same params

    @property
    def total(self) -> float:
        return sum(self.scores.values())

    def gains_on(self, best: "TrialScores") -> list[float]:
        return [score - best.scores[number] for number, score in self.scores.items()]


def race(
    entry: Entry,
    plan: Plan,
    order: int,
    best: Callable[[], TrialScores | None],
    executor: Executor,
    stop: threading.Event,
) -> TrialScores:
    """Play a trial until it ends or is hopeless. `best` gives the leader, which may change."""
    scored = TrialScores()
    is_relative = plan.rules.scoring == "relative"
    # A fair sample has every size, unless they are all on one scale.
    sizes = 1 if is_relative else len({puzzle.size for puzzle in plan.puzzles})
    penalty = most_lost_alone(plan.rules) if is_relative else plan.rules.penalty_points

    def is_last(played: Played) -> bool:
        played.require_judged()
        number, score = str(played.puzzle.number), played.row["score"]
        # A failure may have no score of its own, as when the entry does not even load.
        scored.scores[number] = -penalty if score is None else score
        scored.answers[number] = digest_of(repr(played.attempt.answer))[:16]
        if played.verdict is not Verdict.OK:
            scored.failures[number] = f"{played.verdict}: {gist(played.attempt.finding.detail)}"
        leader = best()
        return bool(leader and is_hopeless(scored, leader, max(FEWEST_PUZZLES, sizes)))

    heats = heats_of(replace(plan, sequences=tuple(_shuffled(plan, random.Random(order)))), entry)
    play_in_memory(heats, executor, is_last, keep=False, should_stop=stop.is_set, most_slots=1)
    return scored


def is_hopeless(scored: TrialScores, best: TrialScores, fewest: int) -> bool:
    """Whether a paired t test gives the trial too little chance of beating the best's total.

    Optuna's WilcoxonPruner goes by ranks, though a large board is worth many small ones. On the
    same scores and threshold it made 20% more calls, and found no better winner.
    """
    gains = scored.gains_on(best)
    unplayed = 1 - len(gains) / len(best.scores)
    if sum(gains) >= 0 or not unplayed:
        return False
    if scored.failures and not best.failures:
        return True  # one penalty is an outlier, which would blind the test
    if len(gains) < fewest:
        return False
    error = statistics.stdev(gains) * math.sqrt(unplayed / len(gains))
    return not error or bool(stdtr(len(gains) - 1, statistics.fmean(gains) / error) < LEAST_CHANCE)


def _shuffled(plan: Plan, dice: random.Random) -> Iterator[PuzzleSequence]:
    """The sequences in a random order, so that no few puzzles decide every trial."""
    for sequence in dice.sample(plan.sequences, len(plan.sequences)):
        by_size: dict[int, list[Puzzle]] = {}
        shuffled = dice.sample(sequence.puzzles, len(sequence.puzzles))
        for puzzle in shuffled:
            by_size.setdefault(puzzle.size, []).append(puzzle)
        # Each size is spread evenly through the whole, so that any beginning is a fair sample.
        places = {
            puzzle.number: (at + 0.5) / len(alike)
            for alike in by_size.values()
            for at, puzzle in enumerate(alike)
        }
        yield replace(sequence, puzzles=tuple(sorted(shuffled, key=lambda p: places[p.number])))
