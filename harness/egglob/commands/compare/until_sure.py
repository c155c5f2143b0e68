"""Play a contest's puzzles and then their twins, and look at the intervals as they narrow."""

import itertools
import logging
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from egglob.commands.compare.difference import Difference, Gate, difference_of
from egglob.commands.compare.match import Match
from egglob.commands.compare.sides import Round
from egglob.commands.compare.summary import progress
from egglob.commands.twins import twins_of
from egglob.errors import InputError
from egglob.model import Plan, Puzzle, PuzzleSequence
from egglob.options import CompareRequest
from egglob.results.paired import FEWEST_PUZZLES

log = logging.getLogger(__name__)

# It could soundly look after every puzzle, but a look costs as much as several quick ones.
_GROWTH, _LEAST_STEP = 1.1, 4
_MOST_PUZZLES = 5000  # unless the contest has more


class UntilSure:
    """Looks only at all the puzzles up to some number, so that quick ones can't crowd out slow."""

    def __init__(self, match: Match, gate: Gate, request: CompareRequest) -> None:
        self._match, self._gate, self._own = match, gate, len(match.plan.puzzles)
        most = request.max_puzzles or max(_MOST_PUZZLES, self._own)
        self._looks = _looks(match.plan.puzzles, most)
        if request.save_baseline and self._looks[-1] < self._own:
            cure = f"give --max-puzzles {self._own} or more"
            raise InputError(f"a baseline holds all {self._own:,} puzzles, so {cure}")
        twins_of(match.plan, 1)  # so that a game which can't roll them says so before any play
        self._numbers: list[int] = []  # of the puzzles so far, in order
        self._settled: Difference | None = None

    def play(self, own: Sequence[PuzzleSequence]) -> Difference:
        match, most = self._match, self._looks[-1]
        sequences, rolls = own, _rolls_of(match.plan)
        while not match.has_ended and len(self._numbers) < most:
            sequences = _first(sequences, most - len(self._numbers))
            self._numbers += [puzzle.number for part in sequences for puzzle in part.puzzles]
            match.play(sequences, self._is_over)
            rounds = match.executor.slots() if len(self._numbers) < most else 0
            sequences = [twin for _ in range(rounds) for twin in next(rolls)]
        return replace(self._settled or self._difference(), is_cut_short=most < self._own)

    def _difference(self, up_to: float = math.inf) -> Difference:
        old, new = self._match.scores(up_to)
        return difference_of(old, new, self._gate)

    def _is_over(self, round_: Round) -> bool:
        if self._match.is_new_failure(round_):
            return True
        while self._looks and not self._settled and self._has_played_first(self._looks[0]):
            count = self._looks.pop(0)
            found = self._difference(up_to=self._numbers[count - 1])
            log.info("%s", progress(found))
            # It passes no sooner than a plain comparison, so as to miss no failure that one finds.
            if _is_settled(found, may_pass=count >= self._own):
                self._settled = found
        return bool(self._settled)

    def _has_played_first(self, count: int) -> bool:
        first = self._numbers[:count]
        return len(first) == count and all(map(self._match.has_played, reversed(first)))


def _is_settled(found: Difference, may_pass: bool) -> bool:
    is_hopeless = not found.overall["puzzles"]  # the old side fails everywhere
    return found.conclusion in ("worse", "slower") or (
        may_pass and (is_hopeless or not found.inconclusive)
    )


def _looks(own: Sequence[Puzzle], most: int) -> list[int]:
    """The counts of puzzles at which to look. The last is where to give up."""
    in_each_roll = _lengths_with_the_mix(own)
    fair = [n for n in range(FEWEST_PUZZLES, most + 1) if (n - 1) % len(own) + 1 in in_each_roll]
    looks: list[int] = []
    for count in fair or [most]:
        is_due = not looks or count >= max(looks[-1] + _LEAST_STEP, looks[-1] * _GROWTH)
        if is_due or count in (len(own), fair[-1]):
            looks.append(count)
    return looks


def _lengths_with_the_mix(puzzles: Sequence[Puzzle]) -> set[int]:
    """The lengths of the beginnings that have the whole's mix: of sizes 4 5 4 5, 2 and 4.

    Another beginning, such as all the small boards, would mislead.
    """
    # An attachment that is one puzzle's alone is that puzzle itself, and no kind of puzzle.
    users = Counter(puzzle.attachment for puzzle in puzzles)
    kinds = [(p.size, p.attachment if users[p.attachment] > 1 else None) for p in puzzles]
    mix, so_far, lengths = Counter(kinds), Counter[object](), set()
    for length, kind in enumerate(kinds, 1):
        so_far[kind] += 1
        if all(so_far[each] * len(kinds) == mix[each] * length for each in mix):
            lengths.add(length)
    return lengths


def _rolls_of(plan: Plan) -> Iterator[list[PuzzleSequence]]:
    """Endless twins of its sequences, numbered on from its own."""
    for roll in itertools.count(1):
        shift = roll * plan.puzzles[-1].number
        yield [
            replace(twin, puzzles=tuple(replace(p, number=p.number + shift) for p in twin.puzzles))
            for twin in twins_of(plan, roll).sequences
        ]


def _first(sequences: Sequence[PuzzleSequence], puzzles: int) -> list[PuzzleSequence]:
    """The sequences, cut to this many puzzles in all."""
    kept = []
    for sequence in sequences:
        if puzzles > 0:
            kept.append(replace(sequence, puzzles=sequence.puzzles[:puzzles]))
        puzzles -= len(sequence.puzzles)
    return kept
