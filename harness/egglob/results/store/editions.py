"""Bring a results file's puzzles in line with a plan.

Storage lasts through a sequence, so a sequence with any change is another edition of it. An edition
that is taken out stays in the file, with its plays, and can come back.
"""

import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from itertools import groupby, islice

from egglob.figures import count_of
from egglob.model import Attachment, Plan, Puzzle, PuzzleSequence
from egglob.output.escaping import GRID_SHOWN, shorten
from egglob.results.store.schema import NO_ATTACHMENT, insert_all

_NOTHING = Attachment.of("", 0, b"")


@dataclass(frozen=True, slots=True)
class _Edition:
    name: str
    in_contest: bool
    final: bool
    ids: tuple[int, ...]
    numbers: tuple[int, ...]
    grids: tuple[str, ...]
    digests: tuple[str, ...]


def store_first_edition(database: sqlite3.Connection, plan: Plan) -> None:
    for sequence in plan.sequences:
        _store(database, sequence, 0)


def amend_puzzles(database: sqlite3.Connection, plan: Plan) -> tuple[list[str], list[str]]:
    """Store the plan's puzzles. The caller must recount the plays.

    Returns what changed, for the record; and, for the organiser alone, the grids in question.
    """
    stored = _editions(database)
    kept = _matched(plan, stored)
    going = {old.name: old for old in stored if old.in_contest and old not in kept.values()}
    if not going and all(_stands(kept.get(one.name), one) for one in plan.sequences):
        return [], []
    changes, grids = [], list[str]()
    database.execute("UPDATE puzzles SET in_contest = FALSE")
    for sequence in plan.sequences:
        replaced, called = going.pop(sequence.name, None), f"The sequence {sequence.name!r}"
        if old := kept.get(sequence.name):
            _reinstate(database, old, sequence)
            changes += [f"{called} {how}; its attempts count." for how in _moves(old, sequence)]
            continue
        _store(database, sequence, _next_edition(database))
        if replaced:
            difference = _difference(replaced, sequence, plan.nouns.attachment)
            changes.append(f"{called} has changed, so all play it again: {difference}.")
            grids += islice(_other_grids(replaced, sequence), 1)
        else:
            changes.append(f"{called} is new: {_span(sequence)}.")
    return changes + [f"The sequence {name!r} no longer counts." for name in going], grids


def _editions(database: sqlite3.Connection) -> list[_Edition]:
    """The stored editions: those in the contest first, and then the newest."""
    rows = database.execute(
        "SELECT edition, sequence, in_contest, final, id, number, grid, digest FROM puzzles"
        " ORDER BY in_contest DESC, edition DESC, id"
    )
    return [
        _Edition(*facts, *zip(*(row[4:] for row in puzzles), strict=True))
        for (_, *facts), puzzles in groupby(rows, key=lambda row: row[:4])
    ]


def _matched(plan: Plan, stored: list[_Edition]) -> dict[str, _Edition]:
    """For each sequence that has one, an edition of the same puzzles."""
    spare: dict[tuple[str, ...], list[_Edition]] = {}
    for old in stored:
        spare.setdefault(old.digests, []).append(old)
    names = {sequence.name for sequence in plan.sequences}
    tests: list[Callable[[_Edition, str], bool]] = [
        lambda old, name: old.name == name,
        lambda old, _: old.in_contest and old.name not in names,  # renamed
    ]
    matched: dict[str, _Edition] = {}
    for fits in tests:
        for sequence in (one for one in plan.sequences if one.name not in matched):
            alike = spare.get(tuple(puzzle.digest for puzzle in sequence.puzzles), [])
            if found := next((old for old in alike if fits(old, sequence.name)), None):
                matched[sequence.name] = found
                alike.remove(found)
    return matched


def _stands(old: _Edition | None, sequence: PuzzleSequence) -> bool:
    return old is not None and not any(_moves(old, sequence))


def _reinstate(database: sqlite3.Connection, old: _Edition, sequence: PuzzleSequence) -> None:
    # Under another name it is another edition, or it could be taken for part of an earlier one.
    edition = None if old.name == sequence.name else _next_edition(database)
    database.executemany(
        "UPDATE puzzles SET in_contest = TRUE, sequence = ?, edition = coalesce(?, edition),"
        " number = ?, final = ? WHERE id = ?",
        (
            (sequence.name, edition, puzzle.number, sequence.final, its_id)
            for puzzle, its_id in zip(sequence.puzzles, old.ids, strict=True)
        ),
    )


def _next_edition(database: sqlite3.Connection) -> int:
    return int(database.execute("SELECT max(edition) + 1 FROM puzzles").fetchone()[0])


def _store(database: sqlite3.Connection, sequence: PuzzleSequence, edition: int) -> None:
    for shared in dict.fromkeys(puzzle.attachment for puzzle in sequence.puzzles):
        digest, shared = (shared.digest, shared) if shared else (NO_ATTACHMENT, _NOTHING)
        row = (digest, shared.name, shared.size, shared.packed)
        database.execute("INSERT OR IGNORE INTO word_lists VALUES (?, ?, ?, ?)", row)
    rows = [
        (
            *(None, puzzle.number, True, sequence.name, puzzle.digest, puzzle.origin),
            *(puzzle.grid, puzzle.size, _attached(puzzle)),
            *(astuple(puzzle.sample) if puzzle.sample else (None, None)),
            *(edition, sequence.final, sequence.secret, sequence.secret, False, False, None),
        )
        for puzzle in sequence.puzzles
    ]
    insert_all(database, "puzzles", rows)


def _attached(puzzle: Puzzle) -> str:
    return puzzle.attachment.digest if puzzle.attachment else NO_ATTACHMENT


def _moves(old: _Edition, sequence: PuzzleSequence) -> Iterator[str]:
    if not old.in_contest:
        yield "is back as it once was"
    elif old.numbers[0] != sequence.puzzles[0].number:
        yield f"is now {_span(sequence)}"
    if old.name != sequence.name:
        yield f"was called {old.name!r}"
    if old.final != sequence.final:
        yield "is now a final" if sequence.final else "is no longer a final"


def _difference(old: _Edition, sequence: PuzzleSequence, attachment: str) -> str:
    if len(old.ids) != len(sequence.puzzles):
        return f"it had {count_of(len(old.ids), 'puzzles')}, and now has {len(sequence.puzzles):,}"
    pairs = zip(old.grids, old.digests, sequence.puzzles, strict=True)
    (grid, puzzle), *more = [(grid, new) for grid, digest, new in pairs if digest != new.digest]
    others = f", and {len(more):,} more {'differ' if more[1:] else 'differs'}" if more else ""
    if grid != puzzle.grid:
        return f"puzzle {puzzle.number} has another grid{others}"
    moved = puzzle.sample and old.numbers[0] != sequence.puzzles[0].number
    cause = " (a sample follows the puzzle's number, which has moved)" if moved else ""
    return f"puzzle {puzzle.number} now has another {attachment}{cause}{others}"


def _other_grids(old: _Edition, sequence: PuzzleSequence) -> Iterator[str]:
    for grid, puzzle in zip(old.grids, sequence.puzzles, strict=False):
        if grid != puzzle.grid:
            was, now = shorten(grid, GRID_SHOWN), shorten(puzzle.grid, GRID_SHOWN)
            yield f"In {sequence.name!r}, puzzle {puzzle.number} was {was} and is now {now}."


def _span(sequence: PuzzleSequence) -> str:
    first, last = sequence.puzzles[0].number, sequence.puzzles[-1].number
    return f"puzzle {first}" if first == last else f"puzzles {first} to {last}"
