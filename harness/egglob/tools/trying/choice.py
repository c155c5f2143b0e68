"""From what a person asked to try, to an entry, its puzzles and its rules."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from egglob.entries.naming import entry_named, game_of, with_params
from egglob.errors import InputError
from egglob.execution.sandbox.policy import SandboxMode
from egglob.games.interface import Game
from egglob.games.registry import game_named
from egglob.inputs import limits
from egglob.inputs.folder import ContestFolder
from egglob.inputs.text import read_text
from egglob.inputs.yaml_file import validated
from egglob.judging.local import local_cores
from egglob.judging.scheduler import Place
from egglob.model import Entry, Puzzle, PuzzleSequence, Rules
from egglob.tools.entry_options import ClockChoice, warn_of_unread, with_time_limit
from egglob.tools.practice import practice_plan
from egglob.tools.triage import Checker
from egglob.tools.twins import twins_of


@dataclass(frozen=True, slots=True)
class Request:
    entry: str
    params: Mapping[str, object] = field(default_factory=dict)
    game: str | None = None
    time_limit_s: float | None = None
    sandbox: SandboxMode | None = None
    clock: ClockChoice = ClockChoice()
    # A puzzle of its own: written out, in a file, or rolled.
    puzzle: str | None = None
    dictionary: str | None = None
    settings: Mapping[str, str] = field(default_factory=dict)
    size: int | None = None
    roll: int | None = None
    # Or some that another command plays.
    contest: Path | None = None
    puzzles: str | None = None
    cases: str | None = None

    @property
    def all_settings(self) -> dict[str, str]:
        return {**self.settings, **({"dictionary": self.dictionary} if self.dictionary else {})}


@dataclass(frozen=True, slots=True)
class Choice:
    entry: Entry
    game: Game
    sequence: PuzzleSequence  # whose last puzzle is the one to show
    rules: Rules
    place: Place


def choose(asked: Request) -> Choice:
    from_a_set = asked.puzzles is not None or bool(asked.contest and not asked.cases)
    rolled = asked.size is not None or (asked.roll is not None and not from_a_set)
    ways = {
        "a PUZZLE": asked.puzzle is not None,
        "--size or --roll": rolled,
        "--cases": asked.cases is not None,
        "--puzzles or --contest": from_a_set,
    }
    given = [way for way, is_given in ways.items() if is_given]
    if asked.all_settings and not (rolled or asked.puzzle is not None):
        given.append("--dictionary or --set")
    if given[1:]:
        raise InputError(f"give {given[0]}, or {given[1]}, but not both")
    if asked.cases is not None:
        return _cases(asked, asked.cases)

    if from_a_set:
        plan = practice_plan(asked.contest, asked.game, asked.entry)
        plan = plan if asked.roll is None else twins_of(plan, asked.roll)
        game, rules, private = game_named(plan.game), plan.rules, plan.private_paths
        sequence = _span(asked.puzzles or "1", plan.sequences, "--puzzles")
    else:
        game = game_named(asked.game) if asked.game else game_of(asked.entry)
        sequence, rules, private = PuzzleSequence("try", (_own_puzzle(asked, game),)), Rules(), ()
    entry = with_params(entry_named(asked.entry, game), asked.params)
    warn_of_unread(entry, asked.params)
    place = local_cores([entry], asked.sandbox, private)
    return Choice(entry, game, sequence, with_time_limit(rules, asked.time_limit_s), place)


def _cases(asked: Request, span: str) -> Choice:
    checker = Checker(asked.params, asked.game, asked.contest, asked.time_limit_s, asked.sandbox)
    entry, suite = checker.entry_and_suite(asked.entry)
    sequence = _span(span, [suite.sequence], "--cases")
    return Choice(entry, suite.game, sequence, suite.rules, checker.place_for([entry]))


def _span(written: str, sequences: Sequence[PuzzleSequence], option: str) -> PuzzleSequence:
    found = re.fullmatch(r"(?:(\d{1,9})-)?(\d{1,9})", written.strip(), re.ASCII)
    first, last = (int(found[1] or found[2]), int(found[2])) if found else (0, 0)
    for sequence in sequences:
        chosen = tuple(puzzle for puzzle in sequence.puzzles if first <= puzzle.number <= last)
        if chosen and len(chosen) == last - first + 1:
            return replace(sequence, puzzles=chosen)
    most = sequences[-1].puzzles[-1].number
    allowed = f"a number from 1 to {most}, or a range such as 1-{min(most, 3)} within one sequence"
    raise InputError(f"{option} is {written[:40]!r}; it must be {allowed}")


def _own_puzzle(asked: Request, game: Game) -> Puzzle:
    if asked.all_settings and not game.settings.model_fields:
        raise InputError(f"{game.name} has no {' or '.join(asked.all_settings)} to set")
    settings = game.read_settings(
        validated(game.settings, asked.all_settings), ContestFolder(Path())
    )
    if asked.puzzle is None:
        sizes = game.sizes_for(None if asked.size is None else [asked.size], settings)
        [grid] = game.generate(1, sizes[:1], 1 if asked.roll is None else asked.roll, settings)
    elif os.path.isfile(path := Path(asked.puzzle)):  # noqa: PTH113 - a board is too long for Path
        text = read_text(path, limits.PUZZLE_FILE_BYTES)
        if not (grid := next(game.parse_file(text, path, settings), "")):
            raise InputError(f"{path}: there is no puzzle in this file")
    else:
        try:
            grid = game.parse(asked.puzzle, settings)
        except InputError as error:
            like_a_file = re.fullmatch(r"\S+\.[a-z]{2,4}", asked.puzzle)
            raise (InputError(f"{asked.puzzle}: no such file") if like_a_file else error) from None
    return game.puzzle(1, grid, settings)
