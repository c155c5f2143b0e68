"""Play a comparison for as long as its gate asks."""

from collections.abc import Sequence

from egglob.model import PuzzleSequence
from egglob.tools.regression.difference import Difference
from egglob.tools.regression.gate import Gate
from egglob.tools.regression.pairing import Pairing
from egglob.tools.regression.playing import never
from egglob.tools.regression.side import Side
from egglob.tools.regression.until_sure import UntilSure


def compare(pairing: Pairing, gate: Gate) -> Difference:
    if gate.until_sure:
        until_sure = UntilSure(pairing, gate)
        return until_sure.play(_sequences(pairing))
    if pairing.match:
        pairing.match.play(_sequences(pairing), pairing.is_new_failure if gate.fail_fast else never)
    return pairing.difference(gate)


def played_whole(pairing: Pairing) -> list[Side]:
    if pairing.match:
        pairing.match.play(_sequences(pairing))
    return pairing.sides()


def _sequences(pairing: Pairing) -> Sequence[PuzzleSequence]:
    assert pairing.match
    sequences = pairing.match.plan.sequences
    # A part begins with empty storage, so its scores are not those of a whole sequence.
    # Under the counted clock, they must not depend on --jobs either.
    is_counted = pairing.match.plan.rules.is_counted
    may_cut = not (any(pairing.stored) or pairing.asked.save_to or is_counted)
    return pairing.match.for_every_job(sequences) if may_cut else sequences
