"""Play a comparison for as long as its gate asks."""

import itertools
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from egglob.errors import InputError
from egglob.model import Plan, Puzzle, PuzzleSequence, Verdict
from egglob.results.uncertainty import FEWEST_PUZZLES
from egglob.tools.regression.difference import Difference
from egglob.tools.regression.gate import Gate
from egglob.tools.regression.named_sides import Pairing
from egglob.tools.regression.playing import Match
from egglob.tools.regression.side import Side
from egglob.tools.regression.summary import progress
from egglob.tools.twins import twins_of

log = logging.getLogger(__name__)

# It could soundly look after every puzzle, but a look costs as much as several quick ones.
_GROWTH, _LEAST_STEP = 1.1, 4


def played_whole(pairing: Pairing) -> list[Side]:
    if pairing.match:
        pairing.match.play(pairing.plan.sequences)
    return pairing.sides()


def compare(pairing: Pairing, gate: Gate, is_for_saving: bool = False) -> Difference:
    match, any_stored = pairing.match, any(pairing.stored)
    if gate.until_sure and any_stored:
        raise InputError(
            "--until-sure plays new puzzles, so it can't use stored scores. Name an entry, or a"
            " baseline that has its source beside it; `egglob compare DIR:ENTRY --save-baseline"
            " FILE.json` makes one of a run's"
        )
    if match:
        sequences = pairing.plan.sequences
        if is_for_saving and gate.until_sure and gate.most_puzzles < len(pairing.plan.puzzles):
            own = f"{len(pairing.plan.puzzles):,}"
            raise InputError(
                f"a baseline holds all {own} puzzles, so give --max-puzzles {own} or more"
            )
        # Each part begins with empty storage, so its scores are not those of a whole sequence.
        if not (any_stored or is_for_saving):
            sequences = tuple(match.for_every_job(sequences))
        if gate.until_sure:
            return _UntilSure(pairing, match, gate).play(sequences)
        match.play(sequences, _NewFailures(pairing.stored) if gate.fail_fast else lambda *_: False)
    return pairing.difference(gate)


class _NewFailures:
    """Hears the verdicts of the sides that play, and says whether they make a new failure."""

    def __init__(self, stored: Sequence[Side | None]) -> None:
        self._failed = [
            set(side.rows.loc[side.rows["verdict"] != Verdict.OK, "puzzle"]) if side else set()
            for side in stored
        ]
        self._playing = [its for its, side in zip(self._failed, stored, strict=True) if not side]

    def __call__(self, puzzle: int, verdicts: list[str]) -> bool:
        for failed, verdict in zip(self._playing, verdicts, strict=True):
            if verdict != Verdict.OK:
                failed.add(puzzle)
        old, new = self._failed
        return puzzle in new and puzzle not in old


class _UntilSure:
    """Looks only at all the puzzles up to some number, so that quick ones can't crowd out slow."""

    def __init__(self, pairing: Pairing, match: Match, gate: Gate) -> None:
        self._pairing, self._match, self._gate = pairing, match, gate
        self._own = len(pairing.plan.puzzles)
        self._looks = _looks(pairing.plan.puzzles, gate.most_puzzles)
        self._is_new_failure = _NewFailures(pairing.stored)
        self._numbers: list[int] = []  # of the puzzles so far, in order
        self._played = 0
        self._found: Difference | None = None

    def play(self, own: Sequence[PuzzleSequence]) -> Difference:
        plan, match, most = self._pairing.plan, self._match, self._looks[-1]
        twins_of(plan, 1)  # so that a game which can't roll them says so before any play
        sequences, rolls = own, _rolls_of(plan)
        while True:
            sequences = _first(sequences, most - len(self._numbers))
            self._numbers += [puzzle.number for one in sequences for puzzle in one.puzzles]
            match.play(sequences, self._is_over)
            if match.has_ended or len(self._numbers) == most:
                return self._found or self._pairing.difference(self._gate)
            sequences = [one for _ in range(match.place.slots()) for one in next(rolls)]

    def _is_over(self, puzzle: int, verdicts: list[str]) -> bool:
        if self._is_new_failure(puzzle, verdicts):
            return True
        for number in itertools.takewhile(self._match.has_played, self._numbers[self._played :]):
            self._played += 1
            if self._played in self._looks and self._is_sure(number):
                return True
        return False

    def _is_sure(self, up_to: int) -> bool:
        found = self._pairing.difference(self._gate, up_to)
        log.info("%s", progress(found))
        # It passes no sooner than a plain comparison, so as to miss no failure that one would find.
        may_pass = self._played >= self._own
        is_hopeless = not found.overall["puzzles"]  # the old side fails everywhere
        if found.conclusion in ("worse", "slower") or (
            may_pass and (is_hopeless or not found.inconclusive)
        ):
            self._found = found
        return bool(self._found)


def _looks(own: Sequence[Puzzle], most: int) -> list[int]:
    """The counts of puzzles at which to look. Each has the contest's mix of kinds, if any can.

    Another beginning, such as all its small boards, would mislead.
    """
    kinds = [(puzzle.size, puzzle.attachment) for puzzle in own]
    mix, so_far, fair = Counter(kinds), Counter[object](), set()
    for count, kind in enumerate(kinds, 1):
        so_far[kind] += 1
        if all(so_far[its] * len(own) == mix[its] * count for its in mix):
            fair.add(count % len(own))
    last = next((n for n in range(most, FEWEST_PUZZLES - 1, -1) if n % len(own) in fair), most)
    looks, due = [], FEWEST_PUZZLES
    while due < last:
        count = next(n for n in itertools.count(due) if n % len(own) in fair)
        looks.append(count)
        due = max(count + _LEAST_STEP, round(count * _GROWTH))
    return sorted(count for count in {*looks, len(own), last} if count <= last)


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
