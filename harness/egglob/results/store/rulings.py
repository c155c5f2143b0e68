"""Bring a results file's rulings in line with a plan. One that is taken out stays on record."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from egglob.errors import InputError
from egglob.model import Plan, Ruling
from egglob.results.store.recognition import Competitor, stored_competitors
from egglob.results.store.ruling_targets import RulingTargets, StoredRuling
from egglob.results.store.schema import IN_FINAL, insert, now

REPEATED = "this ruling is repeated; to apply it twice, give another reason"


def store_rulings(
    database: sqlite3.Connection, plan: Plan, before: Sequence[Competitor]
) -> tuple[list[Ruling], list[Ruling]]:
    """Store the plan's rulings. Returns the new ones and those taken out, under today's names.

    `before` are the competitors as they were until this plan's were stored.
    """
    rows = database.execute(
        "SELECT id, competitor, grid, kind, reason, puzzle, written, points, percent FROM rulings"
        " WHERE withdrawn IS NULL"
    )
    standing = [StoredRuling(n, Ruling(*terms), whose, grid) for n, whose, grid, *terms in rows]
    ruled = RulingTargets(plan, before, stored_competitors(database), standing)
    wanted: dict[Ruling, tuple[int | None, str]] = {}  # with its competitor, and as written
    for ruling in plan.rulings:
        competitor = ruled.competitor_of(ruling) if ruling.entry else None
        if (bound := _on(competitor, ruling)) in wanted:
            raise InputError(f"{ruling.place}: {REPEATED}")
        wanted[bound] = (competitor.number if competitor else None, ruling.entry or "")

    grids, withdrawn = {puzzle.number: puzzle.grid for puzzle in plan.puzzles}, []
    for old in standing:
        ruling = _on(ruled.today(old.competitor) if old.competitor else None, old.ruling)
        if ruling in wanted and old.grid == grids.get(ruling.puzzle or 0):
            update = "UPDATE rulings SET competitor = ?, written = ? WHERE id = ?"
            database.execute(update, (*wanted.pop(ruling), old.id))
            continue
        if old.grid and old.grid != grids.get(ruling.puzzle or 0):
            _require_same_puzzle(ruling, old.grid, plan)
        database.execute("UPDATE rulings SET withdrawn = ? WHERE id = ?", (now(), old.id))
        withdrawn.append(ruling)
    for ruling, (number, written) in wanted.items():
        puzzle = (ruling.puzzle, grids.get(ruling.puzzle or 0))
        terms = (
            ruling.kind,
            ruling.reason,
            *puzzle,
            number,
            ruling.points,
            written,
            ruling.percent,
        )
        insert(database, "rulings", None, now(), None, *terms)
    mark_voids(database, f"final OR NOT {IN_FINAL}")  # a final fixes the provisional results
    return list(wanted), withdrawn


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


def _on(competitor: Competitor | None, ruling: Ruling) -> Ruling:
    if competitor is None:
        return replace(ruling, entry=None)
    return replace(ruling, entry=competitor.name, removed=not competitor.listed)


def _require_same_puzzle(void: Ruling, grid: str, plan: Plan) -> None:
    """Refuse a void whose number an amendment has given to another puzzle."""
    voids = {ruling.puzzle for ruling in plan.rulings}
    moved = [puzzle.number for puzzle in plan.puzzles if puzzle.grid == grid]
    if void.puzzle in voids and moved and voids.isdisjoint(moved):
        raise InputError(
            f"the puzzle that was void as number {void.puzzle} is now number {moved[0]};"
            " change that ruling to match"
        )
    if void in plan.rulings and not moved:
        raise InputError(
            f"the void puzzle {void.puzzle} has been replaced; take that ruling out, or give it a"
            " new reason to make the new puzzle void"
        )
