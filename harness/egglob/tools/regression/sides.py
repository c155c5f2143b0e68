"""Make a record of each side of a comparison: by playing it, or from a run or a baseline."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from egglob.contest.naming import entry_named, games_of, with_params
from egglob.errors import InputError
from egglob.execution.sandbox.policy import SandboxMode
from egglob.games.registry import game_named
from egglob.inputs import bundled
from egglob.judging.confinement import sandbox_for
from egglob.judging.local import LocalCores
from egglob.model import Verdict
from egglob.results import scoring
from egglob.results.store.reader import StoredRun
from egglob.results.store.schema import FILE_NAME
from egglob.tools.commands import TryCommand, egglob_command, positional, sandbox_option
from egglob.tools.practice import practice_plan
from egglob.tools.regression.baseline import read_baseline
from egglob.tools.regression.difference import require_alike
from egglob.tools.regression.playing import play_records, with_commands
from egglob.tools.regression.record import COLUMNS, DIGEST_LENGTH, SETTING, Record
from egglob.tools.variants import warn_of_unread


@dataclass(frozen=True, slots=True)
class Side:
    """An entry, `DIR:ENTRY` for its rows in a stored run, or a baseline file."""

    name: str
    params: Mapping[str, object] = field(default_factory=dict)


def record_sides(
    sides: list[Side],
    contest: Path | None,
    game: str | None,
    repeat: int,
    mode: SandboxMode | None,
) -> list[Record]:
    """Anything that would be refused is refused before an entry is played."""
    if repeat < 1:
        raise InputError(f"repeat must be 1 or more, not {repeat}")
    runs = [_run_in(side.name) for side in sides]
    stored = [_stored(side, run) for side, run in zip(sides, runs, strict=True)]
    known = [record for record in stored if record]
    for side, record in zip(sides, stored, strict=True):
        if record:
            _require_game(side.name, [record.game], game)
    if len(known) == len(sides) and not contest:
        return known

    puzzles_from = contest or next((found[0].folder for found in runs if found), None)
    usual_game = None if puzzles_from else known[0].game if known else game
    plan = practice_plan(puzzles_from, usual_game, *(side.name for side in sides))
    _require_game(str(contest), [plan.game], game)
    digests = [puzzle.digest[:DIGEST_LENGTH] for puzzle in plan.puzzles]
    for side, record in zip(sides, stored, strict=True):
        if record:
            both = f"{side.name} and {contest or plan.name}"
            require_alike(record, plan.game, plan.rules, digests, both)
        elif not game:
            _require_game(side.name, [its.name for its in games_of(side.name)], plan.game)

    to_play = [side for side, record in zip(sides, stored, strict=True) if not record]
    entries = [with_params(entry_named(s.name, game_named(plan.game)), s.params) for s in to_play]
    for side, entry in zip(to_play, entries, strict=True):
        warn_of_unread(entry, side.params)
    place = LocalCores(sandbox_for(entries, mode, plan.private_paths))
    played = (
        with_commands(
            record,
            TryCommand(side.name, plan.game, side.params, puzzles_from, sandbox_option(mode)),
        )
        for side, record in zip(to_play, play_records(entries, plan, repeat, place), strict=True)
    )
    return [record or next(played) for record in stored]


def _require_game(name: str, its_games: list[str], game: str | None) -> None:
    if game and its_games and game_named(game).name not in its_games:
        raise InputError(f"{name} is for the game {its_games[0]}, and this comparison is of {game}")


def _run_in(name: str) -> tuple[StoredRun, str] | None:
    """Both a folder's name and an entry's may hold a colon, so try each."""
    for end in [len(name), *(place for place, mark in enumerate(name) if mark == ":")]:
        if end and Path(name[:end], FILE_NAME).is_file():
            return StoredRun(Path(name[:end])), name[end + 1 :]
    return None


def _stored(side: Side, found: tuple[StoredRun, str] | None) -> Record | None:
    if not found and Path(side.name).suffix.lower() != ".json":
        folder, colon, _ = side.name.rpartition(":")
        if colon and f"{folder}:" != bundled.PREFIX and not Path(side.name).exists():
            raise InputError(f"{side.name}: no such file, and no run in {folder}")
        return None
    if side.params:
        raise InputError(f"{side.name} has been played already, so it can't take params")
    if not found:
        return read_baseline(Path(side.name))
    run, name = found
    names = list(run.entries()["entry"])
    if not name and len(names) > 1:
        raise InputError(f"{side.name} has several entries; name one, as in {side.name}:{names[0]}")
    return stored_record(run, run.entry_called(name or names[0]))


def stored_record(run: StoredRun, name: str) -> Record:
    rows = scoring.score_attempts(run.attempts(name), run.rules)
    if (rows["verdict"] != Verdict.JUDGE_ERROR).sum() < run.puzzle_count:
        raise InputError(f"{run.folder}: {name} has not finished this run")
    rows["digest"] = rows["puzzle_digest"].str[:DIGEST_LENGTH]
    for key in ("heat", "sitting"):
        rows[key] = f"{run.folder.resolve()} " + rows[key].astype(str)
    machines = tuple(rows["machine"].unique())
    commands = {
        number: egglob_command("replay", *positional(run.folder, name, number))
        for number in rows.loc[rows["verdict"] != Verdict.OK, "puzzle"]
    }
    return Record(name, run.game, run.rules, machines, rows[COLUMNS + SETTING], commands)
