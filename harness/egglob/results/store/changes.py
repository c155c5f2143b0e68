"""Store changes to a run: its plan, its stage and its secrecy. `lifecycle/` decides them."""

import itertools
import json
import os
import secrets
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from egglob.model import Attachment, Finding, Plan, PuzzleSequence
from egglob.results.row import facts_of_finding
from egglob.results.store import schema
from egglob.results.store.entries import competitor_number, store_entries
from egglob.results.store.plays import Plays
from egglob.results.store.schema import NO_ATTACHMENT, insert, insert_all, now, update
from egglob.results.store.state import Changes, SequenceChange
from egglob.results.store.turns import requeue
from egglob.results.store.uploads import UploadOutcome, queue_latest
from egglob.stages import Stage, as_written

_EMPTY_ATTACHMENT = Attachment.of("", 0, b"")

NewFindings = Mapping[tuple[int, int, int], Finding]  # by the key of `attempts`


def apply(database: sqlite3.Connection, plan: Plan, changes: Changes, folder: Path) -> None:
    """Store the changes in the caller's transaction. The plan needs its recorded secrecy."""
    _store_contest_row(database, plan, folder)
    if changes.sequences:
        _store_sequences(database, changes.sequences)
    store_secrecy(database, changes.secrecy)
    store_entries(database, plan, changes)
    _store_rulings(database, changes)
    if changes.outdates_plays:
        update(database, "plays", {}, counts=False)
    if changes.outdates_plays or changes.sequences:
        Plays(database, plan.rules, plan.sequences).recount()
    has_new_void = any(new.ruling.kind == "void" for new in changes.rulings_made)
    if changes.outdates_plays or changes.sequences or has_new_void:
        requeue(database, UploadOutcome.STOPPED, ignore_tries=True)


def store_findings(database: sqlite3.Connection, plan: Plan, findings: NewFindings) -> int:
    """Put these findings in place of the stored ones. Returns how many verdicts or values moved."""
    moved = 0
    for (entry, heat, puzzle), finding in findings.items():
        key, facts = {"entry": entry, "heat": heat, "puzzle": puzzle}, facts_of_finding(finding)
        [(is_same,)] = database.execute(
            "SELECT (verdict, word_points) = (:verdict, :word_points) FROM attempts"
            " WHERE (entry, heat, puzzle) = (:entry, :heat, :puzzle)",
            key | facts,
        )
        moved += not is_same
        update(database, "attempts", key, **facts)
    # A play that the old code could not judge may now be finished.
    Plays(database, plan.rules, plan.sequences).recount()
    return moved


def mark_voids(database: sqlite3.Connection, condition: str) -> None:
    """Apply the voids that stand to the puzzles that meet this condition."""
    voids = "FROM rulings WHERE kind = 'void' AND withdrawn IS NULL"
    database.execute(
        f"""
        UPDATE puzzles
        SET void_reason = (SELECT group_concat(reason, '; ') {voids} AND puzzle = number)
        WHERE in_contest AND (void_reason NOT NULL OR number IN (SELECT puzzle {voids}))
            AND ({condition})"""
    )


def _store_contest_row(database: sqlite3.Connection, plan: Plan, folder: Path) -> None:
    # A relative path still holds when the contest's folder is moved or copied whole.
    file = plan.file and os.path.relpath(os.path.realpath(plan.file.path), folder.resolve())
    terms = {
        "name": plan.name,
        "game": plan.game.name,
        "rules": schema.pack_rules(plan.rules),
        "gradebook": plan.gradebook and json.dumps(asdict(plan.gradebook)),
        "opens": as_written(plan.schedule.opens),
        "closes": as_written(plan.schedule.closes),
        "extended": as_written(plan.schedule.extended),
        "submissions_per_day": plan.submissions_per_day,
        "practice_per_day": plan.practice_per_day,
        "statement": plan.statement,
        "file": file and os.fsencode(file),
        "file_digest": plan.file and plan.file.digest,
    }
    update(database, "contest", {}, **terms)
    update(database, "contest", {"salt_key": ""}, salt_key=secrets.token_hex())
    database.execute("DELETE FROM game_files")
    database.executemany("INSERT INTO game_files VALUES (?, ?)", plan.game.files.items())
    database.execute("DELETE FROM announcements")
    rows = [{"at": as_written(at), "text": text} for at, text in plan.announcements]
    insert_all(database, "announcements", rows)


def _store_sequences(database: sqlite3.Connection, changes: Sequence[SequenceChange]) -> None:
    [(unused,)] = database.execute("SELECT coalesce(max(edition) + 1, 0) FROM puzzles")
    editions = itertools.count(unused)
    update(database, "puzzles", {}, in_contest=False)
    for sequence, old in ((change.sequence, change.kept) for change in changes):
        if old is None:
            _store_puzzles(database, sequence, next(editions))
            continue
        # Under another name it is another edition, or it could be taken for part of an earlier one.
        edition = None if old.name == sequence.name else next(editions)
        shared = (sequence.name, edition, sequence.final)
        database.executemany(
            "UPDATE puzzles SET in_contest = TRUE, sequence = ?, edition = coalesce(?, edition),"
            " final = ?, number = ?, puzzle_name = ?, dimension = ?, best_known = ? WHERE id = ?",
            (
                (*shared, p.number, p.name, p.size, p.best_known, stored_id)
                for p, stored_id in zip(sequence.puzzles, old.ids, strict=True)
            ),
        )


def _store_puzzles(database: sqlite3.Connection, sequence: PuzzleSequence, edition: int) -> None:
    for shared in dict.fromkeys(puzzle.attachment for puzzle in sequence.puzzles):
        digest, shared = (shared.digest, shared) if shared else (NO_ATTACHMENT, _EMPTY_ATTACHMENT)
        database.execute(
            "INSERT OR IGNORE INTO word_lists (digest, name, size, words) VALUES (?, ?, ?, ?)",
            (digest, shared.name, shared.size, shared.packed),
        )
    common = {"in_contest": True, "sequence": sequence.name, "edition": edition}
    common |= {"final": sequence.final, "secret": sequence.secret, "committed": sequence.secret}
    rows = [
        {
            **common,
            "number": puzzle.number,
            "digest": puzzle.digest,
            "origin": puzzle.origin,
            "grid": puzzle.grid,
            "dimension": puzzle.size,
            "word_list": puzzle.attachment.digest if puzzle.attachment else NO_ATTACHMENT,
            "sample_size": puzzle.sample and puzzle.sample.size,
            "sample_key": puzzle.sample and puzzle.sample.key,
            "puzzle_name": puzzle.name,
            "best_known": puzzle.best_known,
        }
        for puzzle in sequence.puzzles
    ]
    insert_all(database, "puzzles", rows)


def _store_rulings(database: sqlite3.Connection, changes: Changes) -> None:
    for kept in changes.rulings_kept:
        update(database, "rulings", {"id": kept.id}, written=kept.written)
    for gone in changes.rulings_withdrawn:
        update(database, "rulings", {"id": gone.id}, withdrawn=now())
    for new in changes.rulings_made:
        ruling = new.ruling
        terms = {key: getattr(ruling, key) for key in ("kind", "reason", "points", "percent")}
        terms |= {"puzzle": ruling.puzzle, "grid": new.grid, "written": new.written}
        terms |= {"name": ruling.entry, "removed": ruling.removed}
        terms |= {"upload": ruling.upload, "until": as_written(ruling.until)}
        number = ruling.key and competitor_number(database, ruling.key)
        insert(database, "rulings", made=now(), competitor=number, **terms)
    for key in {r.ruling.key for r in (*changes.rulings_made, *changes.rulings_withdrawn)}:
        if key:
            queue_latest(database, competitor_number(database, key))
    mark_voids(database, f"final OR NOT {schema.IN_FINAL}")  # a final fixes the provisional results


def store_stage(database: sqlite3.Connection, stage: Stage) -> None:
    database.execute("UPDATE contest SET stage = ?", [stage])


def store_secrecy(database: sqlite3.Connection, changed: Iterable[PuzzleSequence]) -> None:
    database.executemany(
        "UPDATE puzzles SET secret = ?2, committed = TRUE, disclosed = disclosed OR NOT ?2"
        " WHERE in_contest AND sequence = ?1",
        ((sequence.name, sequence.secret) for sequence in changed),
    )


def store_release(database: sqlite3.Connection) -> None:
    database.execute(
        "UPDATE puzzles SET secret = FALSE, disclosed = committed, released = TRUE WHERE in_contest"
    )


def add_to_record(
    database: sqlite3.Connection,
    kind: str,
    sentences: Sequence[str],
    reason: str = "",
    is_personal: bool = False,
) -> None:
    """Add an item to the run's record of amendments, unless there are no `sentences`."""
    if sentences:
        row = {"made": now(), "kind": kind, "reason": reason, "is_personal": is_personal}
        insert(database, "amendments", changes=json.dumps(sentences), **row)
