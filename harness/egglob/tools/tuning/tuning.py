"""Search on some puzzles, and try the winner against the defaults on others."""

import logging
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

import pandas as pd

from egglob.entries.naming import entry_named, with_params
from egglob.errors import InputError
from egglob.execution.counting.programs import counter_version
from egglob.execution.machine import cache_folder
from egglob.figures import count_of
from egglob.games.registry import game_named
from egglob.judging.contest import RunOptions, place_for
from egglob.judging.heat import Heat
from egglob.judging.scheduler import Place, play_alone
from egglob.model import Entry, Plan, Puzzle, Verdict, digest_of
from egglob.results.paired import FEWEST_PUZZLES
from egglob.tools.entry_options import ClockChoice, warn_of_unread
from egglob.tools.practice import practice_plan
from egglob.tools.regression.difference import compare_sides
from egglob.tools.regression.playing import Match
from egglob.tools.tuning.outcome import Tuning
from egglob.tools.tuning.search import Search, open_study
from egglob.tools.tuning.space import read_space

log = logging.getLogger(__name__)


def tune(
    name: str,
    params: Mapping[str, object],
    trials: int,
    contest: Path | None,
    game: str | None,
    options: RunOptions,
    drop_early: bool = True,
    clock: ClockChoice = ClockChoice(),
) -> Tuning:
    if trials < 1:
        raise InputError(f"--trials must be 1 or more, not {trials}")
    space, plan = read_space(params), practice_plan(contest, game, name)
    plan = replace(plan, rules=clock.announced_for(plan.rules))
    entry = entry_named(name, game_named(plan.game))
    with_params(entry, dict.fromkeys(params, ""))  # a bad name is refused before any play
    warn_of_unread(entry, params)
    entry = with_params(entry, space.fixed)  # these hold for the defaults too
    # A longer search gets other unseen puzzles, so that the first verdict can't steer the second.
    rerolled = practice_plan(contest, plan.game, name, reroll=trials)
    seen, unseen = _split(plan, replace(rerolled, rules=plan.rules))
    puzzles = [[puzzle.number, puzzle.digest] for puzzle in seen.puzzles]
    key = [entry.digest, repr(space), plan.game, asdict(plan.rules), puzzles, drop_early]
    key += [counter_version()] if plan.rules.is_counted else []
    with (
        place_for([entry], plan.rules, options, plan.private_paths) as place,
        open_study(cache_folder() / "tuning" / digest_of(key)[:16]) as study,
    ):
        _require_defaults(entry, seen, place)
        search = Search(study, entry, space, seen)
        search.run(trials, place, drop_early)
        assert search.best  # the first trial has nothing to be dropped against
        best, scored = search.best
        if len(scored.failures) == len(scored.scores):
            failure = next(iter(scored.failures.values()))
            raise InputError(f"no trial worked; one failed with {failure}")
        those = count_of(len(unseen.puzzles), "unseen puzzles")
        log.info("playing the best against the defaults, on %s", those)
        sides = [
            replace(entry, name="the defaults"),
            replace(with_params(entry, best), name="tuned"),
        ]
        match = Match(sides, unseen, 1, place)
        match.play(unseen.sequences)
    defaults, tuned = match.sides()
    check = compare_sides(defaults, tuned)

    rows = [
        (values, 0 if scored.reused else len(scored.scores), scored.total)
        for values, scored in search.trials
    ]
    table = pd.DataFrame(rows, columns=["params", "puzzles", "score"])
    table["score"] = table["score"].where(table["puzzles"] == len(seen.puzzles))
    answers = pd.DataFrame([scored.answers for _, scored in search.trials])
    as_defaults = (check.puzzles["word_points_old"] == check.puzzles["word_points_new"]).all()
    if answers.nunique().max() == 1 and as_defaults and not plan.rules.is_counted:
        log.warning("the params changed nothing: every trial gave identical answers. Misspelt?")
    return Tuning(best, table, len(seen.puzzles), check)


def _split(plan: Plan, rerolled: Plan) -> tuple[Plan, Plan]:
    """The search's puzzles, and the unseen: a twin of each rolled one, and some of the listed."""
    twins = {p.number: twin for p, twin in zip(plan.puzzles, rerolled.puzzles, strict=True)}
    listed = sorted((p for p in plan.puzzles if p.origin == twins[p.number].origin), key=_size)
    share = 2 if len(listed) < 3 * FEWEST_PUZZLES else 3
    kept_back = {puzzle.number for puzzle in listed[share - 1 :: share]}
    searched = {puzzle.number for puzzle in listed} - kept_back
    seen, unseen = _without(plan, kept_back), _without(rerolled, searched)
    if len(unseen.puzzles) < FEWEST_PUZZLES:
        least = f"{FEWEST_PUZZLES} generated puzzles, or {2 * FEWEST_PUZZLES} listed ones"
        raise InputError(f"tuning takes at least {least}, so that some can stay unseen")
    if {p.digest for p in seen.puzzles} & {p.digest for p in unseen.puzzles}:
        log.warning("some puzzles are repeated, so not all that are kept back are unseen")
    return seen, unseen


def _size(puzzle: Puzzle) -> int:
    return puzzle.size


def _without(plan: Plan, numbers: set[int]) -> Plan:
    parts = (
        replace(part, puzzles=tuple(p for p in part.puzzles if p.number not in numbers))
        for part in plan.sequences
    )
    return replace(plan, sequences=tuple(part for part in parts if part.puzzles))


def _require_defaults(entry: Entry, plan: Plan, place: Place) -> None:
    """Refuse an entry that can't load with its defaults, before a search is spent on it."""
    smallest = replace(plan.sequences[0], puzzles=(min(plan.puzzles, key=_size),))
    [attempt] = play_alone(Heat(plan.game, (entry,), smallest, plan.rules), place)
    if attempt.finding.verdict is Verdict.BUILD_ERROR:
        problem = f"{entry.name} must load with its defaults, to be compared with them"
        raise InputError(f"{problem}, and it does not: {attempt.finding.detail}")
