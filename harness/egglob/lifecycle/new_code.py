"""Judge a run's stored answers again, when its game's code has changed. Nothing is played."""

from egglob.errors import InputError
from egglob.figures import puzzle_called
from egglob.games.registry import load_game
from egglob.model import Plan, Verdict
from egglob.results.store.changes import NewFindings
from egglob.results.store.reader import StoredRun


def findings_under(plan: Plan, run: StoredRun | None) -> NewFindings:
    """What the plan's code finds of each stored answer, unless it is the code that judged them.

    This takes long, so it comes before the transaction, for which a server's uploads would wait.
    """
    if run is None or run.game == plan.game or run.game.name != plan.game.name:
        return {}
    game, findings = load_game(plan.game), {}
    in_play = {puzzle.digest for puzzle in plan.puzzles}
    for key, puzzle, answer, counts in run.every_answer():
        findings[key] = finding = game.finding(puzzle, answer)
        if finding.verdict is Verdict.JUDGE_ERROR and counts and puzzle.digest in in_play:
            raise InputError(
                f"the new code can't judge an answer to {puzzle_called(puzzle.number, puzzle.name)}"
                f" that the old code could, so nothing was changed. {finding.detail}"
            )
    return findings
