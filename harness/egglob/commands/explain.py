"""`egglob explain`: the evidence behind one row of the results, as text."""

from collections.abc import Iterator
from typing import Any

from egglob.commands.replay import replay_commands
from egglob.commands.stored_attempt import StoredAttempt
from egglob.commands.wording import (
    BUILD_LOG,
    describe,
    earnings,
    left_out_note,
    paragraphs,
    section,
)
from egglob.figures import puzzle_called
from egglob.model import Verdict
from egglob.output.tables import records


def explain(attempt: StoredAttempt, claim: str | None) -> str:
    evidence = attempt.evidence
    seen = attempt.game.review(attempt.puzzle, evidence.given)
    went_well = evidence.finding.verdict is Verdict.OK
    parts = [
        _heading(attempt),
        "\n".join(_status_notes(attempt)),
        describe(evidence.finding, seen, most_offences=None),
        _explain_claim(claim, attempt) if claim else "",
        section("Log", evidence.log),
        left_out_note(evidence.left_out),
        "" if went_well else section(BUILD_LOG, evidence.build_log),
        section("Its other attempts, which --heat N shows", _other_attempts(attempt)),
        "" if evidence.finding.verdict is Verdict.BUILD_ERROR else replay_commands(attempt),
    ]
    return paragraphs(parts)


def _heading(attempt: StoredAttempt) -> str:
    row, game = attempt.row, attempt.game
    about = game.describe(attempt.puzzle)
    name = "" if attempt.puzzle.name in about else attempt.puzzle.name
    facts = filter(None, [name, f"sequence {row['sequence']}", about])
    puzzle = puzzle_called(attempt.puzzle.number, "; ".join(facts))
    lines = [f"{attempt.entry.name}, {puzzle}"]
    lines += filter(None, [earnings(row, game.nouns, attempt.scoring, row.get("best_value"))])
    if row["restarted"]:
        lines.append("It started afresh for this puzzle, with zeroed storage.")
    return "\n".join(lines)


def _status_notes(attempt: StoredAttempt) -> Iterator[str]:
    """Say whatever keeps this attempt from counting as it is."""
    run, name = attempt.run, attempt.entry.name
    if not attempt.counts:
        why = attempt.all.loc[attempt.heat, "superseded"]
        yield f"This attempt, in heat {attempt.heat}, no longer counts: {why!s}."
    elif attempt.puzzle.number in run.voids:
        yield f"This puzzle is void: {run.voids[attempt.puzzle.number]}"
    if attempt.counts and run.in_final and not run.is_final[attempt.puzzle.number]:
        yield "This puzzle is not in the final, so it counts only toward provisional_rank."
    elif attempt.counts and run.is_final[attempt.puzzle.number]:
        yield "This puzzle is in the final."
    if name not in (listed.entry for listed in run.entries()):
        yield "This entry has been removed from the contest."
    for whom, ruling in run.events.rulings_on_people():
        if (ruling.kind, whom) == ("disqualify", name):
            yield f"This entry is disqualified: {ruling.reason}"


def _other_attempts(attempt: StoredAttempt) -> str:
    moment = attempt.run.schedule.moment
    return "\n".join(
        f"heat {row['heat']} (sequence {row['sequence']}, {moment(row['started'])}):"
        f" {_outcome(row, attempt)};"
        f" {row['superseded'] or 'it counts'}"
        for row in records(attempt.all.drop(attempt.heat).reset_index())
    )


def _outcome(row: dict[str, Any], attempt: StoredAttempt) -> str:
    if row["verdict"] != Verdict.OK:
        return str(row["verdict"])
    return f"{row['verdict']}, {attempt.nouns.amount(row['word_points'])}"


def _explain_claim(claim: str, attempt: StoredAttempt) -> str:
    if attempt.evidence.answer is None:
        return f"{claim}: there is no answer to look in"
    return attempt.game.explain_claim(attempt.puzzle, attempt.evidence.answer, claim)
