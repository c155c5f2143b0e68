"""Search on some puzzles, and try the winner against the defaults on others."""

import importlib.util
import logging
from dataclasses import asdict, replace

import pandas as pd

from egglob.commands.compare.difference import Difference, difference_of
from egglob.commands.compare.match import Match
from egglob.commands.compare.sides import PlayedSide
from egglob.commands.tune.result import Tuning
from egglob.entries.naming import with_params
from egglob.errors import InputError
from egglob.execution.machine import cache_folder
from egglob.execution.stopwatch import stopwatch_for
from egglob.figures import count_of
from egglob.judging.memory import heats_of, play_in_memory
from egglob.judging.scheduler import Executor
from egglob.model import Entry, Plan, Puzzle, Verdict, digest_of
from egglob.options import TuneRequest, takes
from egglob.results.paired import FEWEST_PUZZLES
from egglob.session import Session, warn_of_unread

log = logging.getLogger(__name__)

_FAILURE_FACTOR = 1e6  # any more, and one failure would round a total's gains away


@takes(TuneRequest)
def tune(request: TuneRequest) -> Tuning:
    """Search params, each a pair of bounds, a list of choices, or text as the command takes it."""
    if not importlib.util.find_spec("optuna"):
        raise InputError("tuning needs Optuna: in a clone, pip install '.[tune]'")
    from egglob.commands.tune.search import Search, open_study
    from egglob.commands.tune.space import read_space

    space, session = read_space(request.params), Session(request, request.entry)
    plan, entry = session.plan, session.entry(request.entry)
    with_params(entry, dict.fromkeys(request.params, ""))  # a bad name is refused before any play
    warn_of_unread(entry, request.params)
    entry = with_params(entry, space.fixed)  # these hold for the defaults too
    # A longer search gets other unseen puzzles, so that the first verdict can't steer the second.
    seen, unseen = _split(plan, session.rerolled(request.trials))
    puzzles = [[puzzle.number, puzzle.digest, puzzle.best_known] for puzzle in seen.puzzles]
    key = [entry.digest, repr(space), plan.game.name, plan.game.digest, asdict(plan.rules), puzzles]
    key += stopwatch_for(plan.rules).versions()
    with (
        session.executor(plan, [entry], request.jobs, request.scheduler) as executor,
        open_study(cache_folder() / "tuning" / digest_of(key)[:16]) as study,
    ):
        seen = _with_dear_failures(seen, _play_defaults(entry, seen, executor))
        search = Search(study, entry, space, seen)
        search.run(request.trials, executor)
        assert search.best  # the first trial has nothing to be dropped against
        best, scored = search.best
        if len(scored.failures) == len(scored.scores):
            failure = next(iter(scored.failures.values()))
            raise InputError(f"no trial worked; one failed with {failure}")
        check = _against_the_defaults(entry, with_params(entry, best), unseen, executor)

    rows = [
        (values, 0 if scored.reused else len(scored.scores), scored.total)
        for values, scored in search.trials
    ]
    table = pd.DataFrame(rows, columns=["params", "puzzles", "score"])
    table["score"] = table["score"].where(table["puzzles"] == len(seen.puzzles))
    answers = pd.DataFrame([scored.answers for _, scored in search.trials])
    as_defaults = (check.puzzles["word_points_old"] == check.puzzles["word_points_new"]).all()
    if answers.nunique().max() == 1 and as_defaults and not plan.rules.timer.is_exact:
        log.warning("the params changed nothing: every trial gave identical answers. Misspelt?")
    return Tuning(best, table, len(seen.puzzles), check)


def _against_the_defaults(
    defaults: Entry, tuned: Entry, plan: Plan, executor: Executor
) -> Difference:
    those = count_of(len(plan.puzzles), "unseen puzzles")
    log.info("playing the best against the defaults, on %s", those)
    entries = {"the defaults": defaults, "tuned": tuned}
    sides = [PlayedSide(name, entry=replace(entries[name], name=name)) for name in entries]
    match = Match(sides, plan, 1, executor)
    match.play(plan.sequences)
    old, new = match.scores()
    return difference_of(old, new)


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


def _with_dear_failures(plan: Plan, usual_value: float) -> Plan:
    """The plan, with a penalty far beyond its values, since a trial has no rivals to set one."""
    if "penalty" not in plan.rules.in_force() or plan.rules.charges_time:
        return plan
    penalty = max(plan.rules.penalty_points, _FAILURE_FACTOR * max(abs(usual_value), 1))
    return replace(plan, rules=replace(plan.rules, penalty=penalty))


def _play_defaults(entry: Entry, plan: Plan, executor: Executor) -> float:
    """The value on the smallest puzzle. An entry that can't load is refused, before any search."""
    smallest = replace(plan.sequences[0], puzzles=(min(plan.puzzles, key=_size),))
    [played] = play_in_memory(heats_of(replace(plan, sequences=(smallest,)), entry), executor)
    if played.verdict is Verdict.BUILD_ERROR:
        problem = f"{entry.name} must load with its defaults, to be compared with them"
        raise InputError(f"{problem}, and it does not: {played.attempt.finding.detail}")
    return played.attempt.finding.word_points
