"""Advance a run through its stages. Nothing else changes a run's stage."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import indent

from egglob.execution.context import StoppedError
from egglob.figures import count_of
from egglob.judging.contest import entries_to_replay, play_missing
from egglob.judging.executors import RunOptions, executor_for
from egglob.lifecycle.intake import Intake, apply_plan, describe_secrecy
from egglob.lifecycle.new_code import findings_under
from egglob.lifecycle.transition import require_safe_to_serve, transition, with_recorded_secrecy
from egglob.model import Plan, PuzzleSequence
from egglob.output.files import is_locked
from egglob.results.lookalikes import describe_lookalikes
from egglob.results.standings import Standings
from egglob.results.store import turns
from egglob.results.store.changes import add_to_record, store_secrecy, store_stage
from egglob.results.store.opening import SERVING, OpenRun, lock_folder, open_run, writable
from egglob.results.store.reader import StoredRun, stored_run
from egglob.results.store.schema import transaction
from egglob.results.store.uploads import UploadOutcome, Uploads
from egglob.results.store.writer import store_leaderboard
from egglob.stages import Stage

log = logging.getLogger(__name__)


def advance(plan: Plan, folder: Path, options: RunOptions) -> Standings:
    """Apply the plan to the run, play what is due, and record each stage as it is reached.

    It stops at `closing` while an upload is queued. After a kill, it resumes from the recorded
    stage.
    """
    replayed = entries_to_replay(plan, folder, options)
    reason = f"replay of {', '.join(entry.name for entry in replayed)}" if replayed else ""
    private = (*plan.private_paths, str(folder.resolve()))
    with executor_for(plan.entries, plan.rules, options, private) as executor, lock_folder(folder):
        before = stored_run(folder)
        plan = with_recorded_secrecy(plan, before)
        if is_locked(folder / SERVING):
            require_safe_to_serve(plan)
        move = transition(plan, before)
        findings = findings_under(plan, before) if options.amend else {}
        with writable(folder) as database:
            intake = apply_plan(database, plan, folder, move, options.amend, findings)
        _log_changes(plan, intake)
        with open_run(folder, plan, reason) as run:
            stage, uploads = move.stage, Uploads(run.database)
            last_to_play = Stage.FINAL if plan.has_final else Stage.CLOSING
            if stage.has_closed and not (before and before.stage.has_closed):
                turns.requeue(run.database, UploadOutcome.JUDGE_ERROR, ignore_tries=True)
            if stage is Stage.OVER and _has_missing_plays(plan, run):
                stage = _record_stage(run, last_to_play)

            replayed_first = () if move.in_final else replayed
            play_missing(plan, plan.provisional, run, executor, options, replayed_first)
            is_ending = stage.has_closed and not uploads.waiting()
            if is_ending and plan.has_final:
                if stage is Stage.CLOSING:
                    if options.should_stop():  # the deadline may just have been extended
                        raise StoppedError
                    _store_standings(plan, folder, run)
                    began = "The final began, with the entries as they stood."
                    _record_stage(run, Stage.FINAL, [began])
                play_missing(plan, plan.deciding, run, executor, options, replayed)

            standings = _store_standings(plan, folder, run)
            if is_ending and standings.unfinished:
                _record_stage(run, last_to_play)
            elif is_ending:
                public = [sequence for sequence in plan.deciding if sequence.declared_public]
                _record_stage(run, Stage.OVER, public=public)
    for sentence in describe_lookalikes(plan.entries, standings.all_rows):
        log.warning("%s", sentence)
    return standings


def _has_missing_plays(plan: Plan, run: OpenRun) -> bool:
    return any(
        run.must_play(entry, sequence, rebuild=False)
        for entry in plan.entries
        for sequence in plan.deciding
    )


def _record_stage(
    run: OpenRun, stage: Stage, notes: Sequence[str] = (), public: Sequence[PuzzleSequence] = ()
) -> Stage:
    """Record a stage, and in the same transaction make the `public` sequences public."""
    opened = [replace(sequence, secret=False) for sequence in public if sequence.secret]
    notes = [*notes, *describe_secrecy(opened)]
    with transaction(run.database) as database:
        store_stage(database, stage)
        store_secrecy(database, opened)
        add_to_record(database, "schedule", notes)
    for note in notes:
        log.info("%s", note)
    return stage


def _store_standings(plan: Plan, folder: Path, run: OpenRun) -> Standings:
    """Compute the standings and store their ranks. The last before a final are provisional."""
    standings = Standings([StoredRun(folder)], nouns=plan.nouns)
    store_leaderboard(run.database, standings.places)
    return standings


def _log_changes(plan: Plan, intake: Intake) -> None:
    for sentence in intake.news:
        log.info("%s", sentence)
    for sentence in intake.warnings:
        log.warning("%s", sentence)
    if refusals := [entry.source.refusal for entry in plan.entries if entry.source.refusal]:
        heading = f"{len(refusals):,} of {count_of(len(plan.entries), 'submissions')} can't be read"
        log.warning("%s, and will be unranked:\n%s", heading, indent("\n".join(refusals), "  "))
