"""`egglob try`: one puzzle, and all that the entry printed. To start fast, it needs no pandas."""

import logging
import os
import re
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from egglob.commands import wording
from egglob.commands.aids import can_sanitize, sanitized, uncounted, with_flags
from egglob.commands.check.suite import Submissions, suite_for
from egglob.commands.twins import twins_of
from egglob.errors import InputError
from egglob.execution.context import Diagnostics
from egglob.execution.profiling.profiler import Hotspot, Profiler
from egglob.execution.profiling.profilers import Valgrind, flags_for, profiler_for
from egglob.figures import figure
from egglob.games.interface import Game
from egglob.games.registry import load_game
from egglob.inputs.folder import ContestFolder
from egglob.inputs.yaml_file import validated
from egglob.judging.confinement import require_off
from egglob.judging.memory import Played, heats_of, play_in_memory
from egglob.model import Entry, Plan, Puzzle, PuzzleSequence, Rules, Verdict
from egglob.options import TryRequest, takes
from egglob.output.escaping import gist, shorten
from egglob.session import Session, given_params

log = logging.getLogger(__name__)

_MOST_OFFENCES = 20
_MOST_HOTSPOTS = 15


@dataclass(frozen=True, slots=True)
class Tryout:
    row: dict[str, Any]  # as in `results`
    log: str
    profile: list[Hotspot] | None
    text: str = field(repr=False)  # worded at once, so that it need not hold the whole puzzle

    @property
    def ok(self) -> bool:
        return bool(self.row["verdict"] == Verdict.OK)

    def as_record(self) -> dict[str, Any]:
        profile = {} if self.profile is None else {"profile": list(map(asdict, self.profile))}
        return self.row | {"log": self.log} | profile

    def __str__(self) -> str:
        return self.text


@takes(TryRequest)
def try_entry(request: TryRequest) -> Tryout:
    """Play one puzzle, a rolled one by default, and keep all that the entry prints."""
    if request.sanitize and request.profile:
        raise InputError("give --sanitize or --profile, since a profile of the first would mislead")
    if request.sanitize or request.profile:
        request.require_measured_clock("--sanitize" if request.sanitize else "--profile")
    session, profiler = Session(request, request.entry), Profiler()
    entry, plan = _choose(request, session)
    if request.sanitize:
        entry, plan = sanitized(entry, plan)
    if request.profile:
        profiler = profiler_for(entry.source.language)
        entry = with_flags(entry, flags_for(profiler, entry.source.language))
        plan = replace(plan, rules=_rules_for(profiler, plan.rules, request))

    diagnostics = Diagnostics(whole_log=True, profiler=profiler)
    heats = heats_of(plan, entry, seed=request.seed, diagnostics=diagnostics)
    with session.executor(plan, [entry]) as executor:
        *before, last = play_in_memory(
            heats, executor, lambda played: played.verdict is Verdict.BUILD_ERROR
        )
    for played in before:
        if played.verdict is not Verdict.OK:
            detail = shorten(gist(played.attempt.finding.detail), 200)
            log.info("on the way, number %d: %s: %s", played.puzzle.number, played.verdict, detail)
    hotspots = profiler.hotspots() if request.profile else None
    return Tryout(last.row, last.attempt.log, hotspots, render(last, request))


def render(played: Played, request: TryRequest) -> str:
    """The compiler's warnings, the entry's log, the board and the verdict."""
    attempt = played.attempt
    parts = [
        wording.left_out_note(attempt.setup.left_out),
        wording.section(wording.BUILD_LOG, attempt.setup.build_log),
        attempt.log.rstrip("\n"),
    ]
    if played.verdict is Verdict.BUILD_ERROR:
        parts.append(f"Verdict: build_error\n{wording.indented(attempt.finding.detail)}")
    else:
        game = load_game(played.heat.game)
        about = game.describe(played.puzzle) or f"size {played.puzzle.size}"
        earned = wording.earnings(
            played.row, game.nouns, played.heat.rules, played.puzzle.best_known
        )
        parts.append(f"{played.entry.name} ({about})\n{earned}")
        review = game.review(played.puzzle, attempt.given)
        parts.append(wording.describe(attempt.finding, review, _MOST_OFFENCES))
        if request.profile:
            parts.append(_render_profile(played.heat.diagnostics.profiler))
    if played.verdict is Verdict.CRASH and can_sanitize(played.entry) and not request.sanitize:
        parts.append("To find the line, add --sanitize.")
    return wording.paragraphs(parts)


def _choose(request: TryRequest, session: Session) -> tuple[Entry, Plan]:
    """The entry, and a plan of one sequence, whose last puzzle is the one to show."""
    settings = dict(request.settings or {})
    settings |= {"dictionary": os.fspath(request.dictionary)} if request.dictionary else {}
    # Beside a PUZZLE, a contest gives the rules; but it may have several of each game's settings.
    gives_rules = request.puzzle is not None and not session.game.settings.model_fields
    from_contest = bool(request.contest and request.cases is None and not gives_rules)
    from_a_set = request.puzzles is not None or from_contest
    is_rolled = request.size is not None or (request.roll is not None and not from_a_set)
    ways = {
        "a PUZZLE": request.puzzle is not None,
        "--size or --roll": is_rolled,
        "--cases": request.cases is not None,
        "--puzzles or --contest": from_a_set,
        "--dictionary or --set": settings and not (is_rolled or request.puzzle is not None),
    }
    if (given := [way for way, is_given in ways.items() if is_given])[1:]:
        raise InputError(f"give {given[0]}, or {given[1]}, but not both")

    if request.cases is not None:
        plan = _only(request.cases, suite_for(session).plan, "--cases")
        submission = Submissions(session.contest).named(os.fspath(request.entry))
        return given_params(submission.read(session.game), request.params), plan
    if from_a_set:
        plan = session.plan if request.roll is None else twins_of(session.plan, request.roll)
        plan = _only(1 if request.puzzles is None else request.puzzles, plan, "--puzzles")
    else:
        puzzle = _own_puzzle(request, settings, session.game)
        plan = session.plan_of(PuzzleSequence("try", (puzzle,)))
    return session.entry(request.entry, request.params), plan


def _only(span: int | str, plan: Plan, flag: str) -> Plan:
    """The plan, cut to one puzzle or to a range such as 12-17."""
    found = re.fullmatch(r"(?:(\d{1,9})-)?(\d{1,9})", str(span).strip(), re.ASCII)
    first, last = (int(found[1] or found[2]), int(found[2])) if found else (0, 0)
    for sequence in plan.sequences:
        chosen = tuple(puzzle for puzzle in sequence.puzzles if first <= puzzle.number <= last)
        if chosen and len(chosen) == last - first + 1:
            return replace(plan, sequences=(replace(sequence, puzzles=chosen),))
    most = plan.puzzles[-1].number
    allowed = f"a number from 1 to {most}, or a range such as 1-{min(most, 3)} within one sequence"
    raise InputError(f"{flag} is {str(span)[:40]!r}; it must be {allowed}")


def _own_puzzle(request: TryRequest, given: dict[str, Any], game: Game) -> Puzzle:
    """The puzzle that was written out, named by its file, or is to be rolled."""
    if given and not game.settings.model_fields:
        raise InputError(f"{game.name} has no {' or '.join(given)} to set")
    settings = game.read_settings(validated(game.settings, given), ContestFolder(Path()))
    if request.puzzle is None:
        sizes = game.sizes_for(None if request.size is None else [request.size], settings)
        [draft] = game.generate(1, sizes[:1], 1 if request.roll is None else request.roll, settings)
    elif os.path.isfile(written := str(request.puzzle)):  # noqa: PTH113 - too long for Path
        [draft, *_], _ = game.read_file(Path(written), settings)
    else:
        try:
            draft = game.parse(written, settings)
        except InputError as error:
            like_a_file = re.fullmatch(r"\S+\.[a-z]{2,4}", written)
            raise (InputError(f"{written}: no such file") if like_a_file else error) from None
    return game.puzzle(1, draft, settings)


def _rules_for(profiler: Profiler, rules: Rules, request: TryRequest) -> Rules:
    rules = uncounted(rules, "--profile")
    if not isinstance(profiler, Valgrind):
        return rules
    require_off(request.sandbox, "perf is not to be had here, and valgrind")
    return replace(rules, time_limit_s=rules.time_limit_s * Valgrind.SLOWDOWN)


def _render_profile(profiler: Profiler) -> str:
    if not (hotspots := profiler.hotspots()):
        return "There is no profile: its own code ran too briefly to sample, or it was cut off."
    lines = [
        f"{spot.percent:5.1f}%  {spot.function}"
        + (f", calls: {spot.calls:,}" if spot.calls else "")
        for spot in hotspots[:_MOST_HOTSPOTS]
        if spot.percent >= 0.05
    ]
    if (rest := 100 - sum(spot.percent for spot in hotspots)) >= 0.05:
        lines.append(f"{rest:5.1f}%  outside the entry's own code, as in libraries")
    measure = profiler.measure.format(figure(round(profiler.total, 3)))
    return wording.section(f"Hottest functions, of {measure}", "\n".join(lines))
