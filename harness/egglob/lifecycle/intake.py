"""Apply a plan to its run, and describe what changed. A refusal leaves the run as it was."""

import sqlite3
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass
from pathlib import Path

from egglob.errors import InputError
from egglob.figures import count_of, figure
from egglob.lifecycle.diff import diff
from egglob.lifecycle.transition import Transition
from egglob.model import Plan, PuzzleSequence
from egglob.output.escaping import GRID_SHOWN, listed, shorten
from egglob.results.store.changes import (
    NewFindings,
    add_to_record,
    apply,
    store_findings,
    store_stage,
)
from egglob.results.store.migrations import assign_keys
from egglob.results.store.state import Changes, Edition, read_run_state
from egglob.results.store.uploads import Uploads
from egglob.stages import Stage

_ELSEWHERE = "choose another folder with --out"
_CURE = "Accept that with `egglob run` and --amend REASON (--dry-run shows what it would play)"
_MAX_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Intake:
    """What applying a plan changed, in sentences for the organiser."""

    news: list[str]
    warnings: list[str]
    needs_amend: bool


def apply_plan(
    database: sqlite3.Connection,
    plan: Plan,
    folder: Path,
    move: Transition,
    amend: str | None,
    findings: NewFindings | None = None,
) -> Intake:
    """Store the plan in the caller's transaction. `amend` is the reason for an amendment."""
    assign_keys(database, plan)
    stored = read_run_state(database)
    if stored.editions and stored.game.name != plan.game.name:
        games = f"{stored.game.name}, not of {plan.game.name}"
        raise InputError(f"{folder} holds a run of {games}; {_ELSEWHERE}")
    changes = diff(stored, plan)
    rules = [*describe_rules(changes, plan)]
    puzzles = [*describe_sequences(changes, plan, with_grids=True)]
    waited = {upload.id for upload in Uploads(database).waiting()}
    store_stage(database, move.stage)
    apply(database, plan, changes, folder)  # a refusal below undoes it
    if findings:
        moved = store_findings(database, plan, findings)
        rules.append(f"Answers judged again: {len(findings):,}, with another result: {moved:,}.")
    amended = [*rules, *puzzles, *move.amendments]
    queued = [upload for upload in Uploads(database).waiting() if upload.id not in waited]
    entries = [*describe_entries(changes)]
    entries += [f"{upload.sender} has a submission to play." for upload in queued]
    late = entries if move.in_final or move.is_released else []
    if amend is None:
        what = "rules" if rules else "puzzles" if puzzles else "times"
        _refuse_if_any(f"{folder} holds a run with other {what}", amended)
        cause = "its puzzles are public" if move.is_released else "its final has begun"
        _refuse_if_any(f"the entries in {folder} are fixed, since {cause}", late)

    notes = [*move.notes, *describe_secrecy(changes.secrecy)]
    if entries and (move.is_released or (move.stage is Stage.OVER and not move.in_final)):
        event = "puzzles were released" if move.is_released else "close"
        notes.append(f"Entries that changed after the {event}: {len(entries):,}.")
    notes += describe_idle_voids(changes, plan) if move.in_final else []
    amendment = [*rules, *describe_sequences(changes, plan, with_grids=False), *move.amendments]
    amendment += describe_counts(changes)
    add_to_record(database, "schedule", notes)
    if amend:
        on_people = [r for r in (*changes.rulings_made, *changes.rulings_withdrawn) if r.ruling.key]
        is_personal = bool(late or on_people or not amended)
        add_to_record(database, "amendment", amendment, amend, is_personal)

    news = [*amended, *notes, *describe_rulings(changes)]
    if amend and not amendment:
        news.append("nothing has changed, so no amendment is recorded")
    left_out = f"no longer in the contest, so left out: {listed(changes.withdrawn)}"
    return Intake(news, [left_out] if changes.withdrawn else [], bool(amended or late))


def _refuse_if_any(heading: str, changes: list[str]) -> None:
    if changes:
        cure = f"{_CURE}, or {_ELSEWHERE}."
        raise InputError("\n  ".join([f"{heading}:", *changes[:_MAX_SHOWN]]) + f"\n{cure}")


def describe_rules(changes: Changes, plan: Plan) -> Iterator[str]:
    then, now = changes.before.rules, plan.rules
    for rule in then.differences(now):
        old, new = (_rule_text(getattr(rules, rule)) for rules in (then, now))
        needs_play = rule in then.for_play().differences(now.for_play())
        effect = "play by every entry" if needs_play else "only scoring"
        yield f"{rule} was {old} and is now {new}, which needs {effect}."
    if (
        now.charges_time
        and then.penalty is now.penalty is None
        and then.penalty_points != now.penalty_points
    ):
        old, new = _rule_text(then.penalty_points), _rule_text(now.penalty_points)
        yield f"The penalty is unset, so it follows, from {old} to {new}."
    if changes.before.editions and changes.before.game != plan.game:
        yield "The code that judges the answers has changed, which needs no play."
    if changes.before.has_roster and not plan.roster:
        yield "The roster is gone, so entries go by their files' names, with any ids."


def describe_sequences(changes: Changes, plan: Plan, with_grids: bool) -> Iterator[str]:
    """Describe the changed sequences; a new run has none. Only the organiser may see grids."""
    for change in changes.sequences if changes.before.editions else ():
        sequence, called = change.sequence, f"The sequence {change.sequence.name!r}"
        if change.kept:
            moves = _describe_moves(change.kept, sequence)
            yield from (f"{called} {how}; its attempts count." for how in moves)
        elif change.replaced:
            difference = _describe_difference(
                change.replaced, sequence, plan.nouns.attachment, with_grids
            )
            yield f"{called} has changed, so all play it again: {difference}."
        else:
            yield f"{called} is new: {_puzzle_range(sequence)}."
    yield from (f"The sequence {name!r} no longer counts." for name in changes.dropped)


def describe_secrecy(changed: Iterable[PuzzleSequence]) -> Iterator[str]:
    for sequence in changed:
        when = "now" if sequence.secret else "no longer"
        yield f"The sequence {sequence.name!r} is {when} secret."


def describe_entries(changes: Changes) -> Iterator[str]:
    yield from (f"{name} is new or has changed." for name in changes.arrived)
    yield from (f"{name} is gone." for name in changes.withdrawn)


def describe_rulings(changes: Changes) -> Iterator[str]:
    yield from (f"Ruling taken out: {old.ruling}." for old in changes.rulings_withdrawn)
    yield from (f"New ruling: {new.ruling}." for new in changes.rulings_made)


def describe_idle_voids(changes: Changes, plan: Plan) -> Iterator[str]:
    """Describe the voids that come too late to change a provisional puzzle."""
    finals = {puzzle.number for sequence in plan.deciding for puzzle in sequence.puzzles}
    rulings = (changed.ruling for changed in (*changes.rulings_made, *changes.rulings_withdrawn))
    fixed = "The final has fixed the provisional results"
    for number in sorted({ruling.puzzle for ruling in rulings if ruling.puzzle} - finals):
        yield f"{fixed}, so a ruling on puzzle {number} changes nothing."


def describe_counts(changes: Changes) -> Iterator[str]:
    """Count the changes to entries and rulings. The record is published, so this names nobody."""
    counted: dict[str, Sized] = {
        "New or changed entries": changes.arrived,
        "Entries withdrawn": changes.withdrawn,
        "New rulings": changes.rulings_made,
        "Rulings taken out": changes.rulings_withdrawn,
    }
    return (f"{title}: {len(items):,}." for title, items in counted.items() if items)


def _rule_text(value: str | float | None) -> str:
    return "unset" if value is None else value if isinstance(value, str) else figure(value)


def _describe_moves(old: Edition, sequence: PuzzleSequence) -> Iterator[str]:
    if not old.in_contest:
        yield "is back as it once was"
    elif old.numbers[0] != sequence.puzzles[0].number:
        yield f"is now {_puzzle_range(sequence)}"
    if old.name != sequence.name:
        yield f"was called {old.name!r}"
    if old.final != sequence.final:
        yield "is now a final" if sequence.final else "is no longer a final"
    if old.best_known != tuple(puzzle.best_known for puzzle in sequence.puzzles):
        yield "has another best_known"


def _describe_difference(
    old: Edition, sequence: PuzzleSequence, attachment: str, with_grids: bool
) -> str:
    if len(old.ids) != len(sequence.puzzles):
        return f"it had {count_of(len(old.ids), 'puzzles')}, and now has {len(sequence.puzzles):,}"
    pairs = zip(old.grids, old.names, old.digests, sequence.puzzles, strict=True)
    (grid, name, puzzle), *more = [(g, n, new) for g, n, key, new in pairs if key != new.digest]
    others = f", and {len(more):,} more {'differ' if more[1:] else 'differs'}" if more else ""
    if grid != puzzle.grid:
        was, now = (
            name or shorten(grid, GRID_SHOWN),
            puzzle.name or shorten(puzzle.grid, GRID_SHOWN),
        )
        change = f"({now}) has changed" if was == now else f"was {was} and is now {now}"
        if not with_grids:
            change = f"has another {attachment if name else 'grid'}"
        return f"puzzle {puzzle.number} {change}{others}"
    moved = puzzle.sample and old.numbers[0] != sequence.puzzles[0].number
    cause = " (a sample follows the puzzle's number, which has moved)" if moved else ""
    return f"puzzle {puzzle.number} now has another {attachment}{cause}{others}"


def _puzzle_range(sequence: PuzzleSequence) -> str:
    first, last = sequence.puzzles[0].number, sequence.puzzles[-1].number
    return f"puzzle {first}" if first == last else f"puzzles {first} to {last}"
