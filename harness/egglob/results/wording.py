"""Format the leaderboard and the results for people to read."""

from typing import Any

import pandas as pd

from egglob.figures import figure, ordinal
from egglob.model import Nouns, Rules, Verdict
from egglob.output.escaping import gist, shorten
from egglob.output.tables import Cell, Display, display, records
from egglob.results.paired import FEWEST_PUZZLES
from egglob.results.standings import Standings

VERDICTS: dict[str, str] = {
    Verdict.OK: "accepted",
    Verdict.ILLEGAL_GRID: "changed the cubes",
    Verdict.ILLEGAL_WORD: "claimed an illegal word",
    Verdict.ILLEGAL_MOVE: "made an illegal move",
    Verdict.BAD_OUTPUT: "gave an invalid answer",
    Verdict.TIMEOUT: "ran out of time",
    Verdict.CRASH: "crashed",
    Verdict.MEMORY: "ran out of memory",
    Verdict.BUILD_ERROR: "did not build",
    Verdict.JUDGE_ERROR: "could not be judged",
}


def display_standings(leaderboard: pd.DataFrame, standings: Standings) -> Display:
    """Format the leaderboard, merging some columns and dropping the empty ones."""
    leaderboard = leaderboard.replace({"status": VERDICTS | {"finished": ""}})
    has = {name for name, cells in leaderboard.items() if cells.dropna().astype(bool).any()}
    columns = ["rank", "entry", "score", "provisional_rank", "provisional_score", "status", "id"]
    columns += ["language", "value", "word_points", "time_charge", "penalties", "adjustment"]
    columns += ["puzzles", "failures", "relative", "relative_rank"]
    optional = {"status", "id", "adjustment"} - has
    shown = display(
        leaderboard[[c for c in columns if c in leaderboard and c not in optional]], standings.nouns
    )
    rows = records(leaderboard)
    too_few = any(row["rank"] and row["puzzles"] < FEWEST_PUZZLES for row in rows[1:])
    # By rank and not by position, since a page may sort its rows.
    ranks = {row["entry"]: row["rank"] for row in rows}
    rivals = [ranks.get(standings.close_rivals.get(row["entry"])) for row in rows]
    shown.add_column("rank range", True, map(_rank_range, rows, rivals))
    if "stored_rank" in leaderboard or "previous_rank" in has:
        shown.add_column("moved", True, map(_movement, rows))
    if too_few:
        shown.notes.append(f"With fewer than {FEWEST_PUZZLES} puzzles, no rank is sure.")
    elif any(rivals):
        shown.notes.append("≈ Too close to call against the entry in that place, on these puzzles.")
    if "provisional_rank" in leaderboard:
        shown.notes.append("Only the final counts. The provisional figures are from before it.")
    if "value" not in standings.nouns.hidden:
        shown.notes.extend(dict.fromkeys(_value_note(run.rules) for run in standings.runs))
    shown.notes.extend(standings.notes)
    return shown


def _value_note(rules: Rules) -> str:
    if rules.objective == "points":
        return "Value is the sum of an entry's points."
    note = f"Value is the sum over legal answers, and {better_way(rules)} is better."
    is_negated = rules.scoring == "total" and rules.sign < 0
    return f"{note} The score negates it, so that the highest wins." if is_negated else note


def better_way(rules: Rules) -> str:
    return "lower" if rules.sign < 0 else "higher"


def describe_scoring(rules: Rules, nouns: Nouns) -> str:
    """How answers become scores under these rules, in a few sentences."""
    penalty = figure(rules.penalty_points)
    if rules.charges_time:
        price = figure(rules.ms_per_point)
        return f"Time costs a point for every {price} ms, and a failure costs {penalty}."
    way = "" if rules.objective == "points" else f"A {better_way(rules)} value is better. "
    free = f"Time is free, up to {figure(rules.time_limit_s)} s a puzzle."
    if rules.scoring == "total":
        worth = (
            "its value, negated so that the highest total wins" if rules.sign < 0 else "its value"
        )
        failure = f"A failure costs twice what the worst answer loses, and at least {penalty}."
        return f"{way}An answer scores {worth}. {failure} {free}"
    own = f"your {nouns.points if rules.objective == 'points' else 'value'}"
    ratio = f"the best ÷ {own}" if rules.sign < 0 else f"{own} ÷ the best"
    return (
        f"{way}A puzzle is worth 100 \N{MULTIPLICATION SIGN} {ratio}, and a failure 0. The best is"
        " that of any ranked entry, or the best known if that is better, so a rival's gain can"
        f" lower your score. {free}"
    )


def _rank_range(row: dict[str, Any], rival: int | None) -> Cell:
    if row["rank"] is None:
        return Cell("")
    best, worst = row["best_rank"], row["worst_rank"]
    span = f"{best}" if best == worst else f"{best}–{worst}"  # noqa: RUF001
    return Cell(f"{span} ≈ {ordinal(rival)}" if rival else span, best + worst)


def _movement(row: dict[str, Any]) -> Cell:
    if (gained := row["places_gained"]) is None:
        return Cell("new" if row["rank"] else "")
    return Cell(f"{gained:+}" if gained else "", gained)


def display_results(results: pd.DataFrame, nouns: Nouns) -> Display:
    columns = ["entry", "puzzle", "puzzle_name", "dimension", "verdict", "words", "word_points"]
    columns += ["value", "time_ms"]
    columns[1:1] = ["id"] if any(results["id"]) else []
    detail = [shorten(gist(text), 100) for text in results["detail"]]
    shown = display(results[[*columns, "score"]].assign(detail=detail), nouns)
    if results["void"].any():
        shown.add_column("void", False, (Cell("void" if void else "") for void in results["void"]))
    return shown
