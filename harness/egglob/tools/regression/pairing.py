"""Choose the puzzles for some sides, and make ready those that must be played."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from egglob.entries.naming import entry_named, games_of, with_params
from egglob.errors import InputError
from egglob.execution.sandbox.policy import SandboxMode
from egglob.figures import ungrouped
from egglob.games.registry import game_named
from egglob.judging.contest import default_folder
from egglob.judging.local import local_cores
from egglob.lifecycle.transition import with_recorded_secrecy
from egglob.model import Entry, Plan, Verdict
from egglob.results.store.reader import stored_run
from egglob.tools.baselines.file import DIGEST_LENGTH, read_baseline
from egglob.tools.baselines.source import archive_beside, check_replaceable, packed
from egglob.tools.commands import TryCommand, sandbox_option
from egglob.tools.entry_options import ClockChoice, warn_of_unread, with_time_limit
from egglob.tools.practice import practice_plan
from egglob.tools.regression.difference import Difference, compare_sides, require_alike
from egglob.tools.regression.gate import Gate
from egglob.tools.regression.named_sides import NamedSide, side_named
from egglob.tools.regression.playing import Match
from egglob.tools.regression.side import Side


@dataclass(frozen=True, slots=True)
class Conditions:
    contest: Path | None = None
    game: str | None = None
    repeat: int = 1
    jobs: int = 1
    time_limit_s: float | None = None
    sandbox: SandboxMode | None = None
    save_to: Path | None = None  # the baseline that the last side is to become
    clock: ClockChoice = ClockChoice()

    def __post_init__(self) -> None:
        for name in ("repeat", "jobs"):
            if getattr(self, name) < 1:
                raise InputError(f"{name} must be 1 or more, not {getattr(self, name)}")
        if self.save_to:
            check_replaceable(self.save_to)


class Pairing:
    """The sides, read and checked. Whatever would be refused is refused before any is played."""

    def __init__(
        self, names: Sequence[tuple[str, Mapping[str, object]]], asked: Conditions
    ) -> None:
        """Each name comes with the params that were given for it."""
        self.asked = asked
        self._named = [side_named(name, params, asked.time_limit_s) for name, params in names]
        for one in self._named:
            _require_game(one.name, [one.scores.game] if one.scores else [], asked.game)
            _require_clock(one, asked.clock)
        #: For each side, its scores; or None if it is in the match.
        self.stored = [one.stored for one in self._named]
        self.match: Match | None = None
        self._puzzles_in = asked.contest
        self._passed_when_saved: frozenset[int] = frozenset()  # by the old side
        if asked.contest or not all(self.stored):
            self._make_ready(self._plan())

    def sides(self, up_to: float = math.inf) -> list[Side]:
        """Each side, on the puzzles up to that number which have been played."""
        if not self.match:
            return [side for side in self.stored if side]
        played, sides = self.match.sides(up_to), []
        numbers = played[0].numbers
        for named, stored in zip(self._named, self.stored, strict=True):
            sides.append(
                stored.on(numbers) if stored else self._with_commands(played.pop(0), named)
            )
        old = replace(sides[0], warnings=(*self._warnings(sides[-1]), *sides[0].warnings))
        return [replace(old, passed_when_saved=self._passed_when_saved), *sides[1:]]

    def difference(self, gate: Gate, up_to: float = math.inf) -> Difference:
        old, new = self.sides(up_to)
        return compare_sides(old, new, gate)

    def is_new_failure(self, puzzle: int, verdicts: list[str]) -> bool:
        """`verdicts` are of the sides in the match, for one seed."""
        played = iter(verdicts)
        old_fails, new_fails = (
            puzzle in side.failures["puzzle"].array if side else next(played) != Verdict.OK
            for side in self.stored
        )
        return new_fails and (not old_fails or puzzle in self._passed_when_saved)

    def require_all_to_play(self, why: str) -> Match:
        for one in self._named:
            if one.stored:
                cure = f"it needs {archive_beside(Path(one.name))}"
                if one.stored.stored_in == "run":
                    cure = "make a baseline of it with --save-baseline, and name that"
                raise InputError(f"{why}, and {one.name} gives only stored scores; {cure}")
        assert self.match
        return self.match

    def _plan(self) -> Plan:
        """Stored scores hold only for their own puzzles, so those come before a baseline's."""
        asked, by_need = self.asked, sorted(self._named, key=lambda one: not one.stored)
        known = [one for one in by_need if one.scores]
        self._puzzles_in = asked.contest or next(
            (o.puzzles_in for o in known if o.puzzles_in), None
        )
        if not (self._puzzles_in or known) and asked.save_to and _has_puzzles(asked.save_to):
            self._puzzles_in = asked.save_to
        game = next((one.scores.game for one in known if one.scores), asked.game)
        names = (one.name for one in self._named)
        plan = practice_plan(self._puzzles_in, None if self._puzzles_in else game, *names)
        _require_game(str(self._puzzles_in), [plan.game], asked.game)
        # A contest file does not know what its run has kept secret, or released.
        beside = [default_folder(self._puzzles_in)] if self._puzzles_in else []
        for folder in (*beside, *(one.puzzles_in for one in known if one.puzzles_in)):
            plan = with_recorded_secrecy(plan, stored_run(folder))
        rules = with_time_limit(plan.rules, asked.time_limit_s)
        return replace(plan, rules=asked.clock.announced_for(rules))

    def _make_ready(self, plan: Plan) -> None:
        asked = self.asked
        for one in self._named:
            if not one.stored and (one.scores or not asked.game):
                games = [one.scores.game] if one.scores else [g.name for g in games_of(one.name)]
                _require_game(one.name, games, plan.game)
        self.stored = [one.stored and self._on_plan(one, one.stored, plan) for one in self._named]
        entries = [_entry(one, plan) for one in self._named if not one.stored]
        if asked.save_to and not self.stored[-1]:
            packed(entries[-1], plan)
        if entries:
            counted = plan.rules.is_counted
            place = local_cores(entries, asked.sandbox, plan.private_paths, asked.jobs, counted)
            self.match = Match(entries, plan, asked.repeat, place)
        old = self._named[0]
        if old.code and old.scores and old.scores.rules == plan.rules and not old.params:
            passed = set(old.scores.rows["digest"]) - set(old.scores.failures["digest"])
            self._passed_when_saved = frozenset(
                its.number for its in plan.puzzles if its.digest[:DIGEST_LENGTH] in passed
            )

    def _on_plan(self, named: NamedSide, side: Side, plan: Plan) -> Side:
        digests = [puzzle.digest[:DIGEST_LENGTH] for puzzle in plan.puzzles]
        if named.has_secrets and side.puzzles != digests:
            cure = f"it needs {archive_beside(Path(named.name))}; or leave --contest out"
            raise InputError(f"{named.name} holds no scores of secret puzzles, so {cure}")
        both = f"{named.name} and {self._puzzles_in or plan.name}"
        require_alike(side, plan.game, plan.rules, digests, both)
        return replace(side.numbered([puzzle.number for puzzle in plan.puzzles]), plan=plan)

    def _warnings(self, new: Side) -> list[str]:
        warnings = [
            f"{one.name} leaves out the puzzles that are secret; to compare on them too, give their"
            " --contest"
            for one in self._named
            if one.has_secrets and one.code and not self.asked.contest
        ]
        old = self._named[0]
        if old.code and new.code and (only_old := old.code.params.keys() - new.code.params.keys()):
            params = with_params(old.code, old.params).params
            listed = ", ".join(f"{name.lower()}={params[name]}" for name in sorted(only_old))
            advice = "if the new side should too, give --new-param"
            warnings.append(f"the baseline plays with {listed}; {advice}")
        return warnings

    def _with_commands(self, side: Side, named: NamedSide) -> Side:
        assert side.code
        assert side.plan
        name, params, options = named.name, named.params, sandbox_option(self.asked.sandbox)
        if named.code:
            name = str(archive_beside(Path(name)))
            params = {key.lower(): value for key, value in side.code.params.items()}
        if self.asked.time_limit_s:
            options += ("--time-limit-s", ungrouped(self.asked.time_limit_s))
        options += self.asked.clock.options
        again = TryCommand(name, side.game, params, self._puzzles_in, options)
        failures = side.failures.drop_duplicates("puzzle")[["process_began", "puzzle", "seed"]]
        commands, span = {}, side.plan.puzzles[-1].number
        for first, last, seed in failures.to_numpy().tolist():
            roll = (last - 1) // span  # twins are numbered on from the contest's own
            first, its_own = first - roll * span, last - roll * span
            commands[last] = again.repeating("--puzzles", first, its_own, seed, roll)
        return replace(side, commands=commands)


def _entry(named: NamedSide, plan: Plan) -> Entry:
    entry = with_params(named.code or entry_named(named.name, game_named(plan.game)), named.params)
    warn_of_unread(entry, named.params)
    return entry


def _has_puzzles(baseline: Path) -> bool:
    """Whether one that is to be replaced has puzzles to hand on. A damaged one has none."""
    has_secrets = False
    with contextlib.suppress(InputError):
        stored = read_baseline(baseline)
        if not (has_secrets := bool(stored.secret_puzzles)):
            return bool(stored.plan())
    if has_secrets:
        raise InputError(f"{baseline} was saved from a contest with secrets; give that --contest")
    return False


def _require_clock(named: NamedSide, clock: ClockChoice) -> None:
    if named.stored and (rules := named.stored.rules) != clock.applied_to(rules):
        cure = "leave --clock and --mips out, or name its source"
        problem = f"{named.name} has only scores, whose clock was {rules.clock_in_words}"
        raise InputError(f"{problem}; {cure}")


def _require_game(name: str, its_games: list[str], game: str | None) -> None:
    if game and its_games and game_named(game).name not in its_games:
        raise InputError(f"{name} is for the game {its_games[0]}, and this comparison is of {game}")
