"""Choose the puzzles for some sides, play them, and save a baseline."""

import contextlib
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path

from egglob.baselines.source import check_replaceable, source_archive
from egglob.commands.compare import wording
from egglob.commands.compare.difference import Difference, Gate, difference_of
from egglob.commands.compare.match import Match
from egglob.commands.compare.saving import has_puzzles, write_baseline
from egglob.commands.compare.scores import Scores
from egglob.commands.compare.sides import Side, side_named
from egglob.commands.compare.summary import summary
from egglob.commands.compare.until_sure import UntilSure
from egglob.errors import InputError
from egglob.games.registry import load_game
from egglob.judging.contest import default_folder
from egglob.judging.memory import split_for_cores
from egglob.lifecycle.transition import with_recorded_secrecy
from egglob.options import AnyPath, BaselineRequest, CompareRequest, PlayOptions, takes
from egglob.results.store.reader import stored_run
from egglob.session import Session


class Comparison(Difference):
    @property
    def summary(self) -> str:
        return summary(self)

    def __str__(self) -> str:
        return wording.render(self)


@takes(CompareRequest)
def compare(request: CompareRequest) -> Comparison:
    """Tell whether an entry got worse. Each side is an entry, "DIR:ENTRY", or a baseline.

    The new side is written to `save_baseline`, unless it is worse or may be slower.
    """
    if request.new is None:
        raise InputError("give both OLD and NEW, or one entry with --save-baseline")
    save_to = _replaceable(request.save_baseline) if request.save_baseline else None
    gate = Gate(request.tolerance_percent, request.max_slowdown_percent, request.until_sure)
    sides = [
        side_named(os.fspath(request.old), request.old_params, request),
        side_named(os.fspath(request.new), request.new_params, request),
    ]
    if request.until_sure:
        for side in sides:
            side.require_playable("--until-sure plays new puzzles")
    with _match(sides, request, save_to) as match:
        if match is None:
            scores = _saved_scores(sides)
            difference = difference_of(scores[0], scores[1], gate)
        else:
            # A part begins with empty storage, so its scores are not those of a whole sequence.
            may_split = all(side.entry for side in sides) and not save_to
            cores = math.ceil(match.executor.slots() / request.repeat) if may_split else 1
            sequences = split_for_cores(match.plan, cores).sequences
            if not load_game(match.plan.game).can_generate:  # so one look at them all is surest
                gate = gate._replace(until_sure=False, can_roll=False)
            if gate.until_sure:
                difference = UntilSure(match, gate, request).play(sequences)
            else:
                match.play(sequences, lambda at: request.fail_fast and match.is_new_failure(at))
                old, new = match.scores()
                difference = difference_of(old, new, gate)
            scores = match.scores() if save_to else []
    if save_to and difference.may_replace_old:
        write_baseline(scores[-1], save_to)
    values = {field.name: getattr(difference, field.name) for field in fields(difference)}
    values["remarks"] = (*_baseline_warnings(sides, request), *difference.remarks)
    return Comparison(**values)


@takes(BaselineRequest)
def save_baseline(request: BaselineRequest) -> None:
    """Play an entry, and write it as a side for `compare`: a small file, and its source."""
    path = _replaceable(request.path)
    sides = [side_named(os.fspath(request.entry), request.params, request)]
    with _match(sides, request, path) as match:
        if match:
            match.play(match.plan.sequences)
    [scores] = match.scores() if match else _saved_scores(sides)
    warnings = (*_baseline_warnings(sides, request), *scores.warnings)
    write_baseline(replace(scores, warnings=warnings), path)


@contextlib.contextmanager
def _match(
    sides: Sequence[Side], request: CompareRequest | BaselineRequest, save_to: Path | None
) -> Iterator[Match | None]:
    """Prepare the sides. Gives None if none of them is to be played.

    Whatever would be refused is refused here, before any play.
    """
    to_play = [side for side in sides if side.entry or not side.saved]
    if not (to_play or request.contest):
        yield None
        return
    session = _session(sides, request, save_to)
    plan = session.plan
    # A contest file does not know what its run has kept secret, or released.
    beside = [default_folder(session.contest)] if session.contest else []
    for folder in (*beside, *(side.puzzles_in for side in sides if side.puzzles_in)):
        plan = with_recorded_secrecy(plan, stored_run(folder))
    for side in sides:
        side.prepare(session, plan)
    if save_to and (last := sides[-1].entry):
        source_archive(last, plan)  # to refuse it now, if it holds a secret
    if not to_play:
        yield None
        return
    with session.executor(plan, [s.entry for s in to_play if s.entry], request.jobs) as executor:
        yield Match(sides, plan, request.repeat, executor)


def _session(sides: Sequence[Side], options: PlayOptions, save_to: Path | None) -> Session:
    """A session on the puzzles of --contest; or else of a side; or else of the file to replace."""
    # Stored scores hold only for their own puzzles, so those come before a baseline's that plays.
    known = sorted((side for side in sides if side.saved), key=lambda side: bool(side.entry))
    contest = options.contest or next((side.puzzles_in for side in known if side.puzzles_in), None)
    if not (contest or known) and save_to and has_puzzles(save_to):
        contest = save_to
    game = next(
        (side.saved.game.name for side in known if side.saved and not contest), options.game
    )
    shared = PlayOptions(**options.shared(contest=contest, game=game))
    return Session(shared, *(side.name for side in sides))


def _saved_scores(sides: Sequence[Side]) -> list[Scores]:
    return [side.saved for side in sides if side.saved]


def _replaceable(baseline: AnyPath) -> Path:
    check_replaceable(path := Path(baseline))
    return path


def _baseline_warnings(sides: Sequence[Side], options: PlayOptions) -> Iterator[str]:
    """Warn of what a baseline that plays again leaves out, or has of its own."""
    for side in sides:
        if side.has_secrets and side.entry and not options.contest:
            cure = "to compare on them too, give their --contest"
            yield f"{side.name} leaves out the puzzles that are secret; {cure}"
    old, saved, new = sides[0].entry, sides[0].saved, sides[-1].entry
    if old and new and saved and saved.code and (own := saved.code.params.keys() - new.params):
        listed = ", ".join(f"{name.lower()}={old.params[name]}" for name in sorted(own))
        yield f"the baseline plays with {listed}; if the new side should too, give --new-param"
