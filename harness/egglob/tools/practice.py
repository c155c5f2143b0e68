"""The puzzles and rules that a competitor's tools play."""

from pathlib import Path

from egglob.contest.planner import read_contest
from egglob.entries.naming import game_of
from egglob.errors import InputError
from egglob.games.registry import game_named
from egglob.model import Plan
from egglob.tools.baselines.file import is_baseline, read_baseline


def practice_plan(contest: Path | None, game: str | None, *entries: str, reroll: int = 0) -> Plan:
    """The puzzles and rules of a contest file, a run or a baseline, or else the game's bundled set.

    With `reroll`, each generated puzzle is another of the same kind.
    """
    if contest is None:
        usual = game_named(game) if game else game_of(*entries)
        return read_contest(usual.require(usual.benchmark), with_entries=False, reroll=reroll)
    if contest.is_dir():
        from egglob.results.store.reader import StoredRun  # pandas, which `try` can't wait for

        plan = StoredRun(contest).as_practice()
    elif is_baseline(contest):
        plan = read_baseline(contest).require_plan()
    else:
        plan = read_contest(contest, with_entries=False, reroll=reroll)
    if game and game_named(game).name != plan.game:
        raise InputError(f"{contest} is for the game {plan.game}, and not for {game}")
    return plan
