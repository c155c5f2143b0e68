"""Take a plan into its run and record what changed, or refuse, so that nothing does."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path

from egglob.errors import InputError
from egglob.lifecycle import wording
from egglob.lifecycle.diff import diff
from egglob.lifecycle.transition import Transition
from egglob.model import Plan
from egglob.output.escaping import listed
from egglob.results.store.changes import apply
from egglob.results.store.migrations import give_keys
from egglob.results.store.stage import add_to_record, store_stage
from egglob.results.store.state import read_state
from egglob.results.store.uploads import Uploads
from egglob.stages import Stage

_ELSEWHERE = "choose another folder with --out"
_CURE = "Accept that with `egglob run` and --amend REASON (--dry-run shows what it would play)"
_MOST_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Intake:
    """What to tell the organiser."""

    news: list[str]
    warnings: list[str]
    needs_amend: bool


def take_in(
    database: sqlite3.Connection, plan: Plan, folder: Path, move: Transition, amend: str | None
) -> Intake:
    """Store the plan in the caller's transaction. `amend` is the reason for an amendment."""
    give_keys(database, plan)
    stored = read_state(database)
    if stored.editions and stored.game != plan.game:
        raise InputError(f"{folder} holds a run of {stored.game}, not of {plan.game}; {_ELSEWHERE}")
    changes = diff(stored, plan)
    rules = [*wording.of_rules(changes, plan)]
    puzzles = [*wording.of_sequences(changes, plan, with_grids=True)]
    amended = [*rules, *puzzles, *move.amendments]
    waited = {upload.id for upload in Uploads(database).waiting()}
    store_stage(database, move.stage)
    apply(database, plan, changes, folder)  # a refusal below undoes it
    queued = [upload for upload in Uploads(database).waiting() if upload.id not in waited]
    entries = [*wording.of_entries(changes)]
    entries += [f"{upload.sender} has a submission to play." for upload in queued]
    late = entries if move.in_final or move.is_released else []
    if amend is None:
        what = "rules" if rules else "puzzles" if puzzles else "times"
        _refuse(f"{folder} holds a run with other {what}", amended)
        cause = "its puzzles are public" if move.is_released else "its final has begun"
        _refuse(f"the entries in {folder} are fixed, since {cause}", late)

    notes = [*move.notes, *wording.of_secrecy(changes.secrecy)]
    if entries and (move.is_released or (move.stage is Stage.OVER and not move.in_final)):
        event = "puzzles were released" if move.is_released else "close"
        notes.append(f"Entries that changed after the {event}: {len(entries):,}.")
    notes += wording.of_idle_voids(changes, plan) if move.in_final else []
    amendment = [*rules, *wording.of_sequences(changes, plan, with_grids=False), *move.amendments]
    amendment += wording.as_counts(changes)
    add_to_record(database, "schedule", notes)
    if amend:
        on_people = [r for r in (*changes.rulings_made, *changes.rulings_withdrawn) if r.ruling.key]
        is_personal = bool(late or on_people or not amended)
        add_to_record(database, "amendment", amendment, amend, is_personal)

    news = [*amended, *notes, *wording.of_rulings(changes)]
    if amend and not amendment:
        news.append("nothing has changed, so no amendment is recorded")
    left_out = f"no longer in the contest, so left out: {listed(changes.withdrawn)}"
    return Intake(news, [left_out] if changes.withdrawn else [], bool(amended or late))


def _refuse(heading: str, changes: list[str]) -> None:
    if changes:
        cure = f"{_CURE}, or {_ELSEWHERE}."
        raise InputError("\n  ".join([f"{heading}:", *changes[:_MOST_SHOWN]]) + f"\n{cure}")
