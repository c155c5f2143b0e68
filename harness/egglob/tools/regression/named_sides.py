"""From the sides as a user names them, to what must be played and what is stored already."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from egglob.contest.naming import entry_named, games_of, with_params
from egglob.errors import InputError
from egglob.execution.sandbox.policy import SandboxMode
from egglob.games.registry import game_named
from egglob.inputs import bundled
from egglob.judging.local import local_cores
from egglob.model import Entry, Plan, Verdict
from egglob.results.store.reader import StoredRun
from egglob.results.store.schema import FILE_NAME
from egglob.tools.baselines.file import DIGEST_LENGTH, read_baseline
from egglob.tools.baselines.source import archive_beside, entry_beside
from egglob.tools.commands import TryCommand, sandbox_option
from egglob.tools.conformance import with_time_limit
from egglob.tools.entry_options import warn_of_unread
from egglob.tools.practice import practice_plan
from egglob.tools.regression.difference import Difference, compare_sides, require_alike
from egglob.tools.regression.gate import Gate
from egglob.tools.regression.playing import Match
from egglob.tools.regression.side import Side
from egglob.tools.regression.stored_sides import baseline_side, run_side, under_time_limit


@dataclass(frozen=True, slots=True)
class NamedSide:
    """An entry, `DIR:ENTRY` of a stored run, or a baseline file."""

    name: str
    params: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Conditions:
    contest: Path | None = None
    game: str | None = None
    repeat: int = 1
    jobs: int = 1
    time_limit_s: float | None = None
    sandbox: SandboxMode | None = None

    def __post_init__(self) -> None:
        for name in ("repeat", "jobs"):
            if getattr(self, name) < 1:
                raise InputError(f"{name} must be 1 or more, not {getattr(self, name)}")


@dataclass(frozen=True, slots=True)
class _Found:
    """What a name turns out to be. With neither `scores` nor `code`, it is an entry's."""

    named: NamedSide
    game: str | None = None
    scores: Side | None = None  # if it is not to be played
    code: Entry | None = None  # a baseline's
    puzzles_in: Path | None = None
    secret_puzzles: int = 0  # that a baseline leaves out


class Pairing:
    """The sides, read and checked. Whatever would be refused is refused before any is played."""

    def __init__(self, named: Sequence[NamedSide], asked: Conditions) -> None:
        self._asked, self._found = asked, [_find(one, asked) for one in named]
        self._warnings: list[str] = []
        self._commands: list[TryCommand] = []
        self.stored = [one.scores for one in self._found]
        self.match: Match | None = None
        if all(self.stored) and not asked.contest:
            return
        self.plan, puzzles_in = self._choose_plan()
        self._check_against_plan(puzzles_in)
        if to_play := [one for one in self._found if not one.scores]:
            entries = [self._entry(one, puzzles_in) for one in to_play]
            place = local_cores(entries, asked.sandbox, self.plan.private_paths, asked.jobs)
            self.match = Match(entries, self.plan, asked.repeat, place)
            self._warn_of_params(entries)
        if not asked.contest:
            self._warnings += [
                f"{one.named.name} leaves out the puzzles that are secret; to compare on them too,"
                " give their --contest"
                for one in self._found
                if one.secret_puzzles
            ]
        self.stored = [side and _with_plan(side, self.plan) for side in self.stored]

    def sides(self, up_to: float = math.inf) -> list[Side]:
        """Each side, on the puzzles up to that number which have been played."""
        played = self.match.sides(up_to) if self.match else []
        numbers = set(played[0].rows["puzzle"]) if played else None
        waiting = map(self._with_commands, played, self._commands)
        sides = [
            next(waiting) if side is None else side if numbers is None else side.on(numbers)
            for side in self.stored
        ]
        sides[0] = replace(sides[0], warnings=(*self._warnings, *sides[0].warnings))
        return sides

    def difference(self, gate: Gate, up_to: float = math.inf) -> Difference:
        old, new = self.sides(up_to)
        return compare_sides(old, new, gate)

    def _choose_plan(self) -> tuple[Plan, Path | None]:
        """Stored scores hold only for their own puzzles, so those come before a baseline's."""
        asked, by_need = self._asked, sorted(self._found, key=lambda one: not one.scores)
        puzzles_in = asked.contest or next(
            (its.puzzles_in for its in by_need if its.puzzles_in), None
        )
        game = None if puzzles_in else next((its.game for its in by_need if its.game), asked.game)
        plan = practice_plan(puzzles_in, game, *(one.named.name for one in self._found))
        _require_game(str(puzzles_in), [plan.game], asked.game)
        return replace(plan, rules=with_time_limit(plan.rules, asked.time_limit_s)), puzzles_in

    def _check_against_plan(self, puzzles_in: Path | None) -> None:
        plan, digests = self.plan, [its.digest[:DIGEST_LENGTH] for its in self.plan.puzzles]
        for one in self._found:
            name = one.named.name
            if one.scores:
                both = f"{name} and {puzzles_in or plan.name}"
                require_alike(one.scores, plan.game, plan.rules, digests, both)
            elif one.game or not self._asked.game:
                games = [one.game] if one.game else [its.name for its in games_of(name)]
                _require_game(name, games, plan.game)

    def _entry(self, one: _Found, puzzles_in: Path | None) -> Entry:
        """Read it, and note how `try` would play it."""
        (name, params), asked = (one.named.name, one.named.params), self._asked
        entry = with_params(one.code or entry_named(name, game_named(self.plan.game)), params)
        warn_of_unread(entry, params)
        if one.code:
            name = str(archive_beside(Path(name)))
            params = {key.lower(): value for key, value in entry.params.items()}
        options = sandbox_option(asked.sandbox)
        if asked.time_limit_s:
            options += ("--time-limit-s", f"{asked.time_limit_s:g}")
        self._commands.append(TryCommand(name, self.plan.game, params, puzzles_in, options))
        return entry

    def _warn_of_params(self, entries: Sequence[Entry]) -> None:
        saved, new = self._found[0].code, entries[-1]
        if saved and (only_old := sorted(saved.params.keys() - new.params.keys())):
            listed = ", ".join(f"{name.lower()}={entries[0].params[name]}" for name in only_old)
            advice = "if the new side should too, give --new-param"
            self._warnings.append(f"the baseline plays with {listed}; {advice}")

    def _with_commands(self, side: Side, again: TryCommand) -> Side:
        failures = side.rows[side.rows["verdict"] != Verdict.OK].drop_duplicates("puzzle")
        commands, span = {}, self.plan.puzzles[-1].number
        for first, last, seed in failures[["process_began", "puzzle", "seed"]].to_numpy().tolist():
            roll = (last - 1) // span  # twins are numbered on from the contest's own
            commands[last] = again.repeating(
                "--puzzles", first - roll * span, last - roll * span, seed, roll
            )
        return replace(side, commands=commands)


def _with_plan(side: Side, plan: Plan) -> Side:
    """Of two plans of the same puzzles, the one that keeps more of them secret."""
    return replace(side, plan=min(plan, side.plan or plan, key=lambda its: len(its.public)))


def _require_game(name: str, its_games: list[str], game: str | None) -> None:
    if game and its_games and game_named(game).name not in its_games:
        raise InputError(f"{name} is for the game {its_games[0]}, and this comparison is of {game}")


def _find(named: NamedSide, asked: Conditions) -> _Found:
    if in_run := _run_in(named.name):
        side = run_side(in_run[0], _entry_in(named.name, *in_run))
        found = _Found(named, side.game, side, puzzles_in=in_run[0].folder)
    elif Path(named.name).suffix.lower() == ".json":
        found = _in_baseline(named)
    else:
        folder, colon, _ = named.name.rpartition(":")
        if colon and f"{folder}:" != bundled.PREFIX and not Path(named.name).exists():
            raise InputError(f"{named.name}: no such file, and no run in {folder}")
        return _Found(named)
    _require_game(named.name, [str(found.game)], asked.game)
    if found.scores and named.params:
        raise InputError(f"{named.name} has been played already, so it can't take params")
    return replace(
        found, scores=found.scores and under_time_limit(found.scores, asked.time_limit_s)
    )


def _in_baseline(named: NamedSide) -> _Found:
    baseline = read_baseline(path := Path(named.name))
    found = _Found(named, baseline.game, secret_puzzles=baseline.secret_puzzles)
    found = replace(found, puzzles_in=None if baseline.has_only_scores else path)
    if code := entry_beside(path, baseline):
        return replace(found, code=code)
    if not baseline.attempts:
        cure = f"put {archive_beside(path).name} beside it"
        raise InputError(f"{path} holds no scores, since its puzzles were secret; {cure}")
    return replace(found, scores=replace(baseline_side(baseline), plan=baseline.plan()))


def _run_in(name: str) -> tuple[StoredRun, str] | None:
    """The run and the entry that `DIR:ENTRY` names. Either name may hold a colon."""
    for end in [len(name), *(place for place, mark in enumerate(name) if mark == ":")]:
        if end and Path(name[:end], FILE_NAME).is_file():
            return StoredRun(Path(name[:end])), name[end + 1 :]
    return None


def _entry_in(written: str, run: StoredRun, name: str) -> str:
    names = [its.entry for its in run.entries()]
    if not name and len(names) > 1:
        raise InputError(f"{written} has several entries; name one, as in {written}:{names[0]}")
    return run.entry_called(name or names[0])
