"""Play what was chosen, and put its last attempt into words."""

import json
import logging
from dataclasses import asdict, dataclass, replace
from typing import Any

from egglob.errors import InputError
from egglob.execution.context import Diagnostics
from egglob.execution.profiling.profiler import Hotspot, Profiler
from egglob.execution.profiling.profilers import Valgrind, flags_for, profiler_for
from egglob.figures import figure
from egglob.judging.confinement import require_off
from egglob.judging.heat import Heat
from egglob.judging.scheduler import play_alone
from egglob.model import Attempt, Verdict
from egglob.output.escaping import gist, shorten
from egglob.results.row import row_of
from egglob.tools.entry_options import can_sanitize, sanitized, uncounted, with_flags
from egglob.tools.trying.choice import Choice, Request, choose
from egglob.tools.wording import BUILD_LOG, describe, earnings, indented, left_out_note, section

log = logging.getLogger(__name__)

_MOST_OFFENCES = 20
_MOST_HOTSPOTS = 15


@dataclass(frozen=True, slots=True)
class Tryout:
    row: dict[str, Any]  # as in `results`
    log: str
    profile: list[Hotspot] | None
    text: str

    @property
    def ok(self) -> bool:
        return bool(self.row["verdict"] == Verdict.OK)

    def as_json(self) -> str:
        profile = {} if self.profile is None else {"profile": list(map(asdict, self.profile))}
        return json.dumps(self.row | {"log": self.log} | profile, indent=1)

    def __str__(self) -> str:
        return self.text


def try_out(asked: Request, seed: int, sanitize: bool, profile: bool) -> Tryout:
    if sanitize and profile:
        raise InputError("give --sanitize or --profile, since a profile of the first would mislead")
    if (sanitize or profile) and (asked.clock.clock == "counted" or asked.clock.mips):
        cure = "leave --clock and --mips out"
        raise InputError(f"--sanitize and --profile need the measured clock; {cure}")
    choice, profiler = choose(asked), Profiler()
    choose_clock = asked.clock.applied_to if sanitize or profile else asked.clock.announced_for
    choice = replace(choice, rules=choose_clock(choice.rules))
    if sanitize:
        entry, rules = sanitized(choice.entry, choice.rules)
        choice = replace(choice, entry=entry, rules=rules)
    if profile:
        profiler = profiler_for(choice.entry.source.language)
        choice = _fit_for(profiler, choice, asked)

    attempt = _last_attempt(choice, seed, Diagnostics(whole_log=True, profiler=profiler))
    puzzle = choice.sequence.puzzles[attempt.puzzle - choice.sequence.puzzles[0].number]
    row = row_of(choice.entry.name, choice.sequence, puzzle, attempt, choice.rules)
    parts = [
        left_out_note(attempt.setup.left_out),
        section(BUILD_LOG, attempt.setup.build_log),
        attempt.log.rstrip("\n"),
    ]
    if attempt.finding.verdict is Verdict.BUILD_ERROR:
        parts.append(f"Verdict: build_error\n{indented(attempt.finding.detail)}")
    else:
        about = choice.game.describe(puzzle) or f"size {puzzle.size}"
        parts.append(f"{choice.entry.name} ({about})\n{earnings(row, choice.game.nouns)}".strip())
        seen = choice.game.review(puzzle, attempt.given)
        parts += [describe(attempt.finding, seen, _MOST_OFFENCES)]
        parts.append(_as_text(profiler) if profile else "")
    if attempt.finding.verdict is Verdict.CRASH and can_sanitize(choice.entry) and not sanitize:
        parts.append("To find the line, add --sanitize.")
    hotspots = profiler.hotspots() if profile else None
    return Tryout(row, attempt.log, hotspots, "\n\n".join(filter(None, parts)))


def _fit_for(profiler: Profiler, choice: Choice, asked: Request) -> Choice:
    entry = with_flags(choice.entry, flags_for(profiler, choice.entry.source.language))
    rules = uncounted(choice.rules, "--profile")
    if not isinstance(profiler, Valgrind):
        return replace(choice, entry=entry, rules=rules)
    require_off(asked.sandbox, "perf is not to be had here, and valgrind")
    rules = replace(rules, time_limit_s=rules.time_limit_s * Valgrind.SLOWDOWN)
    return replace(choice, entry=entry, rules=rules)


def _last_attempt(choice: Choice, seed: int, diagnostics: Diagnostics) -> Attempt:
    heat = Heat(choice.game.name, (choice.entry,), choice.sequence, choice.rules, seed, diagnostics)
    *before, last = play_alone(
        heat, choice.place, lambda it: it.finding.verdict is Verdict.BUILD_ERROR
    )
    for attempt in before:
        if (found := attempt.finding).verdict is not Verdict.OK:
            detail = shorten(gist(found.detail), 200)
            log.info("on the way, number %d: %s: %s", attempt.puzzle, found.verdict, detail)
    return last


def _as_text(profiler: Profiler) -> str:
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
    return section(f"Hottest functions, of {measure}", "\n".join(lines))
