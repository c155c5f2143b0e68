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
    """Once a run has had a secret, a puzzle is public only if it already is, or is said to be.

    A final that is declared public only later stays secret until `advance` has played it.
    """
    if all(puzzle.digest in recorded.released_digests for puzzle in sequence.puzzles):
        return False
    if sequence.declared_public and not sequence.final:
        return False
    has_had_secrets = bool(recorded.secret_grids or recorded.disclosed_grids)
    return sequence.secret or (has_had_secrets and not sequence.grids <= recorded.public_grids)
