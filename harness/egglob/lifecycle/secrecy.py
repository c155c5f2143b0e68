"""Which sequences are secret in a run. A secret ends only when the organiser says so."""

from dataclasses import replace

from egglob.model import Plan, PuzzleSequence
from egglob.results.store.reader import StoredRun
from egglob.results.store.stage import Secrecy


def with_recorded_secrecy(plan: Plan, run: StoredRun | None) -> Plan:
    """The plan, with each sequence as secret as it is in this run."""
    if run is None:
        return plan
    sequences = (replace(its, secret=is_secret(its, run.secrecy)) for its in plan.sequences)
    return replace(plan, sequences=tuple(sequences))


def is_secret(sequence: PuzzleSequence, recorded: Secrecy) -> bool:
    """A sequence that has been secret stays so until it is released or declared public.

    It is known by its name or by any of its puzzles. A final that is declared public stays secret
    until it has been played, when `advance` ends that.
    """
    if all(puzzle.digest in recorded.released_digests for puzzle in sequence.puzzles):
        return False
    was_secret = sequence.name in recorded.secret_names or bool(
        sequence.grids & recorded.secret_grids
    )
    if sequence.declared_public:
        return was_secret and sequence.final
    return was_secret or sequence.secret
