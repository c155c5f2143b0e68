"""Bring a results file's rulings in line with a plan. One that is taken out stays on record."""

import sqlite3
from collections.abc import Mapping

from egglob.errors import InputError
from egglob.model import Plan, Ruling
from egglob.results.store.schema import insert, now


def store_rulings(
    database: sqlite3.Connection, plan: Plan, competitors: Mapping[str, int]
) -> tuple[list[Ruling], list[Ruling]]:
    """Returns those that are new, and those that were taken out."""
    rows = database.execute(
        """
        SELECT rulings.id, grid, kind, reason, puzzle, name, points FROM rulings
        LEFT JOIN competitors ON competitors.id = competitor WHERE withdrawn IS NULL"""
    ).fetchall()
    grids = {puzzle.number: puzzle.grid for puzzle in plan.puzzles}
    standing, withdrawn = set(), []
    for number, grid, *fields in rows:
        ruling = Ruling(*fields)
        if ruling in plan.rulings and grid == grids.get(ruling.puzzle or 0):
            standing.add(ruling)
            continue
        if ruling.puzzle and grid != grids.get(ruling.puzzle):
            _require_same_puzzle(ruling, grid, plan)
        database.execute("UPDATE rulings SET withdrawn = ? WHERE id = ?", (now(), number))
        withdrawn.append(ruling)
    made = [ruling for ruling in plan.rulings if ruling not in standing]
    for ruling in made:
        puzzle = (ruling.puzzle, grids.get(ruling.puzzle or 0))
        entry = (competitors.get(ruling.entry or ""), ruling.points)
        insert(database, "rulings", None, now(), None, ruling.kind, ruling.reason, *puzzle, *entry)
    return made, withdrawn


def _require_same_puzzle(void: Ruling, grid: str, plan: Plan) -> None:
    """A void goes by number, and an amendment has given that number to another puzzle."""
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
