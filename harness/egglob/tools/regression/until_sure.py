"""Play a contest's puzzles and then their twins, and look at the intervals as they narrow."""

import itertools
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from egglob.errors import InputError
from egglob.model import Plan, Puzzle, PuzzleSequence
from egglob.results.paired import FEWEST_PUZZLES
from egglob.tools.regression.difference import Difference
from egglob.tools.regression.gate import Gate
from egglob.tools.regression.pairing import Pairing
from egglob.tools.regression.summary import progress
from egglob.tools.twins import twins_of

log = logging.getLogger(__name__)

# It could soundly look after every puzzle, but a look costs as much as several quick ones.
_GROWTH, _LEAST_STEP = 1.1, 4


class UntilSure:
    """Looks only at all the puzzles up to some number, so that quick ones can't crowd out slow."""

    def __init__(self, pairing: Pairing, gate: Gate) -> None:
        self._pairing, self._gate = pairing, gate
        self._match = pairing.require_all_to_play("--until-sure plays new puzzles")
        own = self._match.plan.puzzles
        self._own, self._looks = len(own), _looks(own, gate.most_puzzles(len(own)))
        if pairing.asked.save_to and self._looks[-1] < self._own:
            cure = f"give --max-puzzles {self._own} or more"
            raise InputError(f"a baseline holds all {self._own:,} puzzles, so {cure}")
        twins_of(
            self._match.plan, 1
        )  # so that a game which can't roll them says so before any play
        self._numbers: list[int] = []  # of the puzzles so far, in order
        self._settled: Difference | None = None

    def play(self, own: Sequence[PuzzleSequence]) -> Difference:
        match, most = self._match, self._looks[-1]
        sequences, rolls = own, _rolls_of(match.plan)
        while not match.has_ended and len(self._numbers) < most:
            sequences = _first(sequences, most - len(self._numbers))
            self._numbers += [puzzle.number for one in sequences for puzzle in one.puzzles]
            match.play(sequences, self._is_over)
            sequences = [one for _ in range(match.place.slots()) for one in next(rolls)]
        found = self._settled or self._pairing.difference(self._gate)
        return replace(found, is_cut_short=most < self._own)

    def _is_over(self, puzzle: int, verdicts: list[str]) -> bool:
        if self._pairing.is_new_failure(puzzle, verdicts):
            return True
        while self._looks and not self._settled and self._has_played(self._looks[0]):
            count = self._looks.pop(0)
            found = self._pairing.difference(self._gate, up_to=self._numbers[count - 1])
            log.info("%s", progress(found))
            # It passes no sooner than a plain comparison, so as to miss no failure that one finds.
            if _is_settled(found, may_pass=count >= self._own):
                self._settled = found
        return bool(self._settled)

    def _has_played(self, count: int) -> bool:
        first = self._numbers[:count]
        return len(first) == count and all(map(self._match.has_played, reversed(first)))


def _is_settled(found: Difference, may_pass: bool) -> bool:
    is_hopeless = not found.overall["puzzles"]  # the old side fails everywhere
    return found.conclusion in ("worse", "slower") or (
        may_pass and (is_hopeless or not found.inconclusive)
    )


def _looks(own: Sequence[Puzzle], most: int) -> list[int]:
    """The counts of puzzles at which to look. The last is where to give up."""
    in_each_roll = _with_the_mix(own)
    fair = [n for n in range(FEWEST_PUZZLES, most + 1) if (n - 1) % len(own) + 1 in in_each_roll]
    looks: list[int] = []
    for count in fair or [most]:
        is_due = not looks or count >= max(looks[-1] + _LEAST_STEP, looks[-1] * _GROWTH)
        if is_due or count in (len(own), fair[-1]):
            looks.append(count)
    return looks


def _with_the_mix(puzzles: Sequence[Puzzle]) -> set[int]:
    """The lengths of the beginnings that have the whole's mix: of sizes 4 5 4 5, 2 and 4.

    Another beginning, such as all the small boards, would mislead.
    """
    kinds = [(puzzle.size, puzzle.attachment) for puzzle in puzzles]
    mix, so_far, lengths = Counter(kinds), Counter[object](), set()
    for length, kind in enumerate(kinds, 1):
        so_far[kind] += 1
        if all(so_far[its] * len(kinds) == mix[its] * length for its in mix):
            lengths.add(length)
    return lengths


def _rolls_of(plan: Plan) -> Iterator[list[PuzzleSequence]]:
    """Endless twins of its sequences, numbered on from its own."""
    span = plan.puzzles[-1].number
    for roll in itertools.count(1):
        yield [
            replace(
                one, puzzles=tuple(replace(p, number=p.number + roll * span) for p in one.puzzles)
            )
            for one in twins_of(plan, roll).sequences
        ]


def _first(sequences: Sequence[PuzzleSequence], puzzles: int) -> list[PuzzleSequence]:
    kept = []
    for one in sequences:
        if puzzles > 0:
            kept.append(replace(one, puzzles=one.puzzles[:puzzles]))
        puzzles -= len(one.puzzles)
    return kept
