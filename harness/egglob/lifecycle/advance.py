"""Take a run as far through its stages as it can go. Nothing else changes a run's stage."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import indent

from egglob.execution.context import StoppedError
from egglob.figures import count_of
from egglob.judging.contest import RunOptions, entries_to_replay, place_for, play_missing
from egglob.lifecycle.intake import Intake, take_in
from egglob.lifecycle.transition import require_fit_to_serve, transition, with_recorded_secrecy
from egglob.lifecycle.wording import of_secrecy
from egglob.model import Plan, PuzzleSequence
from egglob.output.files import is_locked
from egglob.results.lookalikes import lookalikes
from egglob.results.standings import Standings
from egglob.results.store import turns
from egglob.results.store.opening import SERVING, OpenRun, lock_folder, open_run, writable
from egglob.results.store.reader import StoredRun, stored_run
from egglob.results.store.schema import transaction
from egglob.results.store.stage import add_to_record, store_secrecy, store_stage
from egglob.results.store.uploads import UploadOutcome, Uploads
from egglob.results.store.writer import note_places
from egglob.stages import Stage

log = logging.getLogger(__name__)


def advance(plan: Plan, folder: Path, options: RunOptions) -> Standings:
    """Take in the plan, play what is due, and record each stage as it is reached.

    It stops at `closing` while an upload waits for its turn. After a kill, it goes on from the
    stage that was recorded.
    """
    again = entries_to_replay(plan, folder, options)
    reason = f"replay of {', '.join(entry.name for entry in again)}" if again else ""
    private = (*plan.private_paths, str(folder.resolve()))
    with place_for(plan.entries, plan.rules, options, private) as place, lock_folder(folder):
        before = stored_run(folder)
        plan = with_recorded_secrecy(plan, before)
        if is_locked(folder / SERVING):
            require_fit_to_serve(plan)
        move = transition(plan, before)
        with writable(folder) as database:
            intake = take_in(database, plan, folder, move, options.amend)
        _tell_of_changes(plan, intake)
        with open_run(folder, plan, reason) as run:
            stage, uploads = move.stage, Uploads(run.database)
            last_to_play = Stage.FINAL if plan.has_final else Stage.CLOSING
            if stage.has_closed and not (before and before.stage.has_closed):
                turns.queue_again(run.database, UploadOutcome.JUDGE_ERROR, however_often=True)
            if stage is Stage.OVER and _lacks_plays(plan, run):
                stage = _record(run, last_to_play)

            play_missing(
                plan, plan.provisional, run, place, options, () if move.in_final else again
            )
            is_last = stage.has_closed and not uploads.waiting()
            if is_last and plan.has_final:
                if stage is Stage.CLOSING:
                    if options.should_stop():  # the deadline may just have been extended
                        raise StoppedError
                    _noted_standings(plan, folder, run)
                    _record(run, Stage.FINAL, ["The final began, with the entries as they stood."])
                play_missing(plan, plan.deciding, run, place, options, again)

            standings = _noted_standings(plan, folder, run)
            if is_last and standings.unfinished:
                _record(run, last_to_play)
            elif is_last:
                _record(run, Stage.OVER, public=[s for s in plan.deciding if s.declared_public])
    for sentence in lookalikes(plan.entries, standings.all_rows):
        log.warning("%s", sentence)
    return standings


def _lacks_plays(plan: Plan, run: OpenRun) -> bool:
    return any(
        run.must_play(entry, sequence, rebuild=False)
        for entry in plan.entries
        for sequence in plan.deciding
    )


def _record(
    run: OpenRun, stage: Stage, notes: Sequence[str] = (), public: Sequence[PuzzleSequence] = ()
) -> Stage:
    """Record a stage, together with the end of these sequences' secrecy."""
    opened = [replace(sequence, secret=False) for sequence in public if sequence.secret]
    notes = [*notes, *of_secrecy(opened)]
    with transaction(run.database) as database:
        store_stage(database, stage)
        store_secrecy(database, opened)
        add_to_record(database, "schedule", notes)
    for note in notes:
        log.info("%s", note)
    return stage


def _noted_standings(plan: Plan, folder: Path, run: OpenRun) -> Standings:
    """The standings, which the run keeps. The last before a final are the provisional ones."""
    standings = Standings([StoredRun(folder)], nouns=plan.nouns)
    note_places(run.database, standings.places)
    return standings


def _tell_of_changes(plan: Plan, intake: Intake) -> None:
    for sentence in intake.news:
        log.info("%s", sentence)
    for sentence in intake.warnings:
        log.warning("%s", sentence)
    if refusals := [entry.source.refusal for entry in plan.entries if entry.source.refusal]:
        heading = f"{len(refusals):,} of {count_of(len(plan.entries), 'submissions')} can't be read"
        log.warning("%s, and will be unranked:\n%s", heading, indent("\n".join(refusals), "  "))
