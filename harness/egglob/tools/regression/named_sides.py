"""Get the sides of a comparison: by playing entries, or from a run or a baseline."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from egglob.contest.naming import entry_named, games_of, with_params
from egglob.errors import InputError
from egglob.execution.sandbox.policy import SandboxMode
from egglob.games.registry import game_named
from egglob.inputs import bundled
from egglob.judging.local import local_cores
from egglob.model import Verdict
from egglob.results import scoring
from egglob.results.store.reader import StoredRun
from egglob.results.store.schema import FILE_NAME
from egglob.tools.commands import TryCommand, egglob_command, positional, sandbox_option
from egglob.tools.entry_options import warn_of_unread
from egglob.tools.practice import practice_plan
from egglob.tools.regression.baseline import read_baseline
from egglob.tools.regression.difference import require_alike
from egglob.tools.regression.playing import play_sides, with_commands
from egglob.tools.regression.side import COLUMNS, DIGEST_LENGTH, SETTING, Side


@dataclass(frozen=True, slots=True)
class NamedSide:
    """A side as the user names it: an entry, `DIR:ENTRY` of a stored run, or a baseline file."""

    name: str
    params: Mapping[str, object] = field(default_factory=dict)


def sides_for(
    named_sides: list[NamedSide],
    contest: Path | None,
    game: str | None,
    repeat: int,
    mode: SandboxMode | None,
) -> list[Side]:
    """Read or play each side. Whatever would be refused is refused before any is played."""
    if repeat < 1:
        raise InputError(f"repeat must be 1 or more, not {repeat}")
    runs = [_run_in(named.name) for named in named_sides]
    stored = [_stored(named, run) for named, run in zip(named_sides, runs, strict=True)]
    known = [side for side in stored if side]
    for named, side in zip(named_sides, stored, strict=True):
        if side:
            _require_game(named.name, [side.game], game)
    if len(known) == len(named_sides) and not contest:
        return known

    puzzles_from = contest or next((found[0].folder for found in runs if found), None)
    usual_game = None if puzzles_from else known[0].game if known else game
    plan = practice_plan(puzzles_from, usual_game, *(named.name for named in named_sides))
    _require_game(str(contest), [plan.game], game)
    digests = [puzzle.digest[:DIGEST_LENGTH] for puzzle in plan.puzzles]
    for named, side in zip(named_sides, stored, strict=True):
        if side:
            both = f"{named.name} and {contest or plan.name}"
            require_alike(side, plan.game, plan.rules, digests, both)
        elif not game:
            _require_game(named.name, [its.name for its in games_of(named.name)], plan.game)

    to_play = [named for named, side in zip(named_sides, stored, strict=True) if not side]
    entries = [with_params(entry_named(s.name, game_named(plan.game)), s.params) for s in to_play]
    for named, entry in zip(to_play, entries, strict=True):
        warn_of_unread(entry, named.params)
    place = local_cores(entries, mode, plan.private_paths)
    played = (
        with_commands(
            side,
            TryCommand(named.name, plan.game, named.params, puzzles_from, sandbox_option(mode)),
        )
        for named, side in zip(to_play, play_sides(entries, plan, repeat, place), strict=True)
    )
    return [side or next(played) for side in stored]


def _require_game(name: str, its_games: list[str], game: str | None) -> None:
    if game and its_games and game_named(game).name not in its_games:
        raise InputError(f"{name} is for the game {its_games[0]}, and this comparison is of {game}")


def _run_in(name: str) -> tuple[StoredRun, str] | None:
    """The run and the entry that `DIR:ENTRY` names. Either name may hold a colon."""
    for end in [len(name), *(place for place, mark in enumerate(name) if mark == ":")]:
        if end and Path(name[:end], FILE_NAME).is_file():
            return StoredRun(Path(name[:end])), name[end + 1 :]
    return None


def _stored(named: NamedSide, found: tuple[StoredRun, str] | None) -> Side | None:
    if not found and Path(named.name).suffix.lower() != ".json":
        folder, colon, _ = named.name.rpartition(":")
        if colon and f"{folder}:" != bundled.PREFIX and not Path(named.name).exists():
            raise InputError(f"{named.name}: no such file, and no run in {folder}")
        return None
    if named.params:
        raise InputError(f"{named.name} has been played already, so it can't take params")
    if not found:
        return read_baseline(Path(named.name))
    run, name = found
    names = [its.entry for its in run.entries()]
    if not name and len(names) > 1:
        raise InputError(
            f"{named.name} has several entries; name one, as in {named.name}:{names[0]}"
        )
    return stored_side(run, run.entry_called(name or names[0]))


def stored_side(run: StoredRun, name: str) -> Side:
    rows = scoring.score_attempts(run.attempts(name), run.rules)
    if (rows["verdict"] != Verdict.JUDGE_ERROR).sum() < sum(len(one.puzzles) for one in run.due):
        raise InputError(f"{run.folder}: {name} has not finished this run")
    rows["digest"] = rows["puzzle_digest"].str[:DIGEST_LENGTH]
    for key in ("heat", "sitting"):
        rows[key] = f"{run.folder.resolve()} " + rows[key].astype(str)
    machines = tuple(rows["machine"].unique())
    commands = {
        number: egglob_command("replay", *positional(run.folder, name, number))
        for number in rows.loc[rows["verdict"] != Verdict.OK, "puzzle"]
    }
    return Side(name, run.game, run.rules, machines, rows[COLUMNS + SETTING], commands)
