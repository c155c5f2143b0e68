"""What a contest file, as it now is, may do to its run's stage. Nothing here changes anything."""

from datetime import datetime

from egglob.errors import InputError
from egglob.figures import moment
from egglob.model import Plan
from egglob.results.store.reader import StoredRun
from egglob.results.store.stage import Transition
from egglob.stages import Stage


def transition(plan: Plan, run: StoredRun | None) -> Transition:
    """Where the plan and the clock take a run. The plan must have its recorded secrecy.

    The clock takes it no further than `closing`, and only a new `closes` takes it back.
    """
    if run is None or not run.is_final:  # so far it has only invited people
        return Transition(plan.schedule.stage_now())
    notes, amendments = list[str](), list[str]()
    old, new = run.schedule.closes, plan.schedule.closes
    stage = plan.schedule.stage_now(run.stage if new == old else Stage.WAITING)
    if new != old:
        moved = f"The close was {_worded(old)}, and is now {_worded(new)}"
        if stage.has_closed:
            amendments.append(f"{moved}, which has passed.")
        else:
            notes.append(f"{moved}.")

    stays_closed = run.stage.has_closed and stage.has_closed
    if stays_closed:
        stage = run.stage if run.in_final == plan.has_final else Stage.CLOSING
    stays_in_final = run.in_final and stays_closed and plan.has_final
    if run.in_final and not stays_in_final:
        amendments.append("The final had begun. It no longer counts.")

    fixed_by = "its final has begun" if stays_in_final else ""
    if not stays_in_final and (known := _known_decider(plan, run)):
        if plan.has_final or not stays_closed:
            raise InputError(
                f"the sequence {known!r} decides the ranks, but its puzzles have been made public,"
                " so entries that came later could know them. Give it new puzzles, and run with"
                " --amend REASON; or put the contest file back as it was"
            )
        fixed_by = "its puzzles have been released"
    return Transition(stage, notes, amendments, stays_closed and run.stage is Stage.OVER, fixed_by)


def require_fit_to_serve(plan: Plan) -> None:
    """Refuse ranks that rest on secret puzzles of which each upload tells its sender the total."""
    secret = [sequence.name for sequence in plan.deciding if sequence.secret]
    if secret and not plan.has_final:
        raise InputError(
            f"the ranks rest on the secret sequence {secret[0]!r}, which a sender could read"
            " through their own totals. Add a sequence with `final: true`, to decide the ranks"
            " after `closes`; or write `secret: false`"
        )


def _known_decider(plan: Plan, run: StoredRun) -> str:
    """The name of a sequence that decides the ranks, and has a puzzle that is secret no longer."""
    known = run.secrecy.released_grids
    if plan.has_final:  # without one, `secret: false` is a choice to rank by public puzzles
        opened = {grid for sequence in plan.public for grid in sequence.grids}
        known = run.secrecy.disclosed_grids | (run.secrecy.secret_grids & opened)
    return next((sequence.name for sequence in plan.deciding if sequence.grids & known), "")


def _worded(time: datetime | None) -> str:
    return moment(time) if time else "unset"
