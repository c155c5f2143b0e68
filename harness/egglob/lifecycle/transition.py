"""Decide a run's next stage and its secrets from its contest file. Nothing is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from egglob.errors import InputError
from egglob.figures import figure
from egglob.model import Plan, PuzzleSequence
from egglob.results.store.reader import StoredRun
from egglob.results.store.state import Secrecy
from egglob.stages import Schedule, Stage, has_passed


@dataclass(frozen=True, slots=True)
class Transition:
    """The effect of a plan on its run's stage."""

    stage: Stage = Stage.OPEN
    notes: Sequence[str] = ()  # for the record, though they need no amendment
    amendments: Sequence[str] = ()
    in_final: bool = False  # the final had already begun, and still counts
    is_released: bool = False  # puzzles that decide the ranks are secret no longer


def transition(plan: Plan, run: StoredRun | None) -> Transition:
    """The stage that the plan and the clock give a run. The plan needs its recorded secrecy.

    The clock takes it no further than `closing`, and only a new deadline takes it back.
    """
    if run is None or not run.has_puzzles:  # only a roster is stored so far
        return Transition(plan.schedule.stage_now())
    notes, amendments = list[str](), list[str]()
    old, new = run.schedule, plan.schedule
    stays_closed = new.last_close == old.last_close and run.stage.has_closed  # whatever the clock
    stage = Stage.CLOSING if stays_closed else new.stage_now()
    if new.closes != old.closes:
        moved = (
            f"The close was {_time_text(old.closes, new)}, and is now {_time_text(new.closes, new)}"
        )
        if has_passed(new.closes):
            amendments.append(f"{moved}, which has passed.")
        else:
            notes.append(f"{moved}.")
    elif stage.has_closed and not old.stage_now(run.stage).has_closed:
        amendments.append(f"The extension to {_time_text(old.extended, new)} is cut short.")

    # Once closed, it goes on from where it was, unless it gains or loses its final.
    continues = run.stage.has_closed and stage.has_closed and run.in_final == plan.has_final
    stage = run.stage if continues else stage
    stays_in_final = continues and run.in_final
    if run.in_final and not stays_in_final:
        amendments.append("The final had begun. It no longer counts.")

    # What was deciding at the close may go on doing so, though it is public now.
    settled = run.ranking_grids() if continues else set()
    known = _disclosed_grids(plan, run)
    spent = known - settled
    for sequence in plan.deciding:
        if sequence.grids & spent:
            raise InputError(
                f"the sequence {sequence.name!r} decides the ranks, but its puzzles have been made"
                " public, so entries that came later could know them. Give it new puzzles, and run"
                " with --amend REASON; or put the contest file back as it was"
            )
    return Transition(
        stage,
        notes,
        amendments,
        in_final=stays_in_final,
        is_released=any(sequence.grids & known for sequence in plan.deciding),
    )


def require_safe_to_serve(plan: Plan) -> None:
    """Refuse what would let one upload hold the queue for hours, or read the deciding puzzles."""
    if not plan.states_time_limit:
        raise InputError(
            "a live contest must state its time limit, since an entry that hangs holds the queue"
            f" for that long, and the default is {figure(plan.rules.time_limit_s)} s a puzzle."
            " Under `rules`, write one such as `time_limit_s: 5`"
        )
    secret = [sequence.name for sequence in plan.deciding if sequence.secret]
    if secret and not plan.has_final:
        raise InputError(
            f"the ranks rest on the secret sequence {secret[0]!r}, which a sender could read"
            " through their own totals. Add a sequence with `final: true`, to decide the ranks"
            " after `closes`; or write `secret: false`"
        )


def _disclosed_grids(plan: Plan, run: StoredRun) -> frozenset[str]:
    """The grids whose secrecy has ended, or ends with this plan."""
    if not plan.has_final:  # then `secret: false` is a choice to rank by public puzzles
        return run.secrecy.released_grids
    opened = {grid for sequence in plan.public for grid in sequence.grids}
    return run.secrecy.disclosed_grids | (run.secrecy.secret_grids & opened)


def _time_text(time: datetime | None, schedule: Schedule) -> str:
    return schedule.moment(time) if time else "unset"


def with_recorded_secrecy(plan: Plan, run: StoredRun | None) -> Plan:
    """The plan, with each sequence as secret as it is in this run."""
    if run is None:
        return plan
    sequences = (replace(seq, secret=is_secret(seq, run.secrecy)) for seq in plan.sequences)
    return replace(plan, sequences=tuple(sequences))


def is_secret(sequence: PuzzleSequence, recorded: Secrecy) -> bool:
    """Whether a sequence is secret, given what the run has recorded.

    Once a run has had a secret, a puzzle is public only if it already is, or is declared so. A
    final that is declared public only later stays secret until `advance` has played it.
    """
    if all(puzzle.digest in recorded.released_digests for puzzle in sequence.puzzles):
        return False
    if sequence.declared_public and not sequence.final:
        return False
    has_had_secrets = bool(recorded.secret_grids or recorded.disclosed_grids)
    return sequence.secret or (has_had_secrets and not sequence.grids <= recorded.public_grids)
