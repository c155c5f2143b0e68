"""A side of a comparison. It yields scores, whether it is played now or was stored."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from egglob.baselines.file import DIGEST_LENGTH, read_baseline
from egglob.baselines.source import archive_beside, entry_beside
from egglob.commands.compare.difference import require_alike
from egglob.commands.compare.scores import (
    COLUMNS,
    SETTING,
    Scores,
    scores_in_baseline,
    scores_in_run,
)
from egglob.entries.naming import games_of
from egglob.entries.revisions import without_revision
from egglob.errors import InputError
from egglob.games.registry import game_named, load_game
from egglob.inputs import bundled
from egglob.judging.heat import Heat
from egglob.judging.memory import Played
from egglob.model import Entry, GameRef, Plan, Verdict
from egglob.options import Pairs, PlayOptions
from egglob.results.row import facts_of, measured
from egglob.results.store.reader import StoredRun
from egglob.results.store.schema import FILE_NAME
from egglob.session import Session, given_params, span

Round = tuple[int, int]  # a seed and a puzzle's number

_OF_PLAY = ["seed", "answer", "process_began"]  # the second is a hash, and the third a puzzle


@dataclass
class Side(ABC):
    name: str
    saved: Scores | None = None  # what its run or baseline holds
    puzzles_in: Path | None = None  # that run or baseline, if it holds the puzzles too
    has_secrets: bool = False  # that its baseline leaves out
    entry: Entry | None = None  # to be played
    passed_when_saved: frozenset[int] = frozenset()  # if it is a baseline that plays again

    @abstractmethod
    def prepare(self, session: Session, plan: Plan) -> None:
        """Get ready for this plan, or refuse it. Nothing has been played yet."""

    @abstractmethod
    def verdict(self, round_: Round) -> str | None:
        """None if it has yet to play that round."""

    @abstractmethod
    def scores(self, rounds: Sequence[Round], plan: Plan) -> Scores: ...

    def require_playable(self, why: str) -> None:  # noqa: B027 - most sides are
        """Refuse if it has only stored scores."""


@dataclass
class StoredSide(Side):
    """The scores in a run, or in a baseline that lacks its source."""

    saved: Scores
    _failures: dict[int, str] = field(default_factory=dict)

    def prepare(self, session: Session, plan: Plan) -> None:
        digests = [puzzle.digest[:DIGEST_LENGTH] for puzzle in plan.puzzles]
        if self.has_secrets and self.saved.digests != digests:
            cure = f"it needs {archive_beside(Path(self.name))}; or leave --contest out"
            raise InputError(f"{self.name} holds no scores of secret puzzles, so {cure}")
        both = f"{self.name} and {session.contest or plan.name}"
        require_alike(self.saved, plan.game, plan.rules, digests, both)
        self.saved = replace(self.saved.numbered([p.number for p in plan.puzzles]), plan=plan)
        self._failures = dict.fromkeys(
            {*self.saved.failures["puzzle"], *self.saved.voids}, "failed"
        )

    def verdict(self, round_: Round) -> str:
        return self._failures.get(round_[1], Verdict.OK)

    def scores(self, rounds: Sequence[Round], plan: Plan) -> Scores:
        return self.saved.on({puzzle for _, puzzle in rounds})

    def require_playable(self, why: str) -> None:
        cure = f"it needs {archive_beside(Path(self.name))}"
        if self.saved.stored_in == "run":
            cure = "make a baseline of it with --save-baseline, and name that"
        raise InputError(f"{why}, and {self.name} gives only stored scores; {cure}")


@dataclass
class PlayedSide(Side):
    """An entry, or a baseline whose source is beside it."""

    params: Pairs = None  # as given with its name
    _session: Session | None = None
    _rows: dict[Round, dict[str, Any]] = field(default_factory=dict)
    _process_began: dict[Heat, int] = field(default_factory=dict)

    def prepare(self, session: Session, plan: Plan) -> None:
        self._session = session
        if self.saved or not session.options.game:
            games = [self.saved.game] if self.saved else [g.ref for g in games_of(self.name)]
            require_game(self.name, games, plan.game)
        self.entry = given_params(self.entry or session.entry(self.name), self.params)
        if self.saved and self.saved.rules == plan.rules and not self.params:
            passed = set(self.saved.rows["digest"]) - set(self.saved.failures["digest"])
            self.passed_when_saved = frozenset(
                puzzle.number for puzzle in plan.puzzles if puzzle.digest[:DIGEST_LENGTH] in passed
            )

    def add(self, played: Played, heat_name: str) -> None:
        """Note an attempt. One that is played again, as after a shortage, replaces the first."""
        heat, puzzle, attempt = played.heat, played.puzzle, played.attempt
        if attempt.restarted or puzzle is heat.sequence.puzzles[0]:
            self._process_began[heat] = puzzle.number
        row = facts_of(attempt)
        row |= measured(row)
        row |= {"puzzle": puzzle.number, "digest": puzzle.digest[:DIGEST_LENGTH]}
        row |= {"dimension": puzzle.size, "grid": puzzle.grid, "machine": attempt.setup.machine}
        row |= {"puzzle_name": puzzle.name, "best_known": puzzle.best_known, "void": False}
        row |= {"heat": heat_name, "sitting": "now", "seed": heat.seed}
        row |= {"answer": hash(attempt.answer), "process_began": self._process_began[heat]}
        self._rows[heat.seed, puzzle.number] = row

    def verdict(self, round_: Round) -> str | None:
        return self._rows[round_]["verdict"] if round_ in self._rows else None

    def scores(self, rounds: Sequence[Round], plan: Plan) -> Scores:
        assert self.entry
        rows = pd.DataFrame([self._rows[at] for at in rounds], columns=COLUMNS + SETTING + _OF_PLAY)
        scores = Scores(
            self.entry.name,
            plan.game,
            plan.rules,
            tuple(rows["machine"].unique()),
            rows,
            plan=plan,
            code=self.entry,
            passed_when_saved=self.passed_when_saved,
        )
        return replace(scores, commands=self._commands(scores.failures, plan))

    def _commands(self, failures: pd.DataFrame, plan: Plan) -> dict[int, str]:
        """By puzzle, the command that repeats its failure, with the puzzles that led up to it."""
        if not (self._session and self.entry):
            return {}
        name, params = self.name, self.params
        if self.saved:
            name = str(archive_beside(Path(name)))
            params = {key.lower(): value for key, value in self.entry.params.items()}
        firsts = failures.drop_duplicates("puzzle")[["process_began", "puzzle", "seed"]]
        commands, own = {}, plan.puzzles[-1].number
        starts_afresh = load_game(plan.game).signature.is_program
        for began, last, seed in firsts.to_numpy().tolist():
            first = last if starts_afresh else began
            roll = (last - 1) // own  # twins are numbered on from the contest's own
            puzzles = span(first - roll * own, last - roll * own)
            commands[last] = self._session.try_command(
                name, puzzles=puzzles, roll=roll or None, seed=seed, params=params
            )
        return commands


def side_named(name: str, params: Pairs, options: PlayOptions) -> Side:
    """The side that a name stands for: an entry, `DIR:ENTRY` of a run, or a baseline."""
    path, entry, has_secrets = Path(name), None, False
    puzzles_in: Path | None
    if in_run := _run_in(name):
        saved, puzzles_in = scores_in_run(*in_run), in_run[0].folder
    elif without_revision(path).suffix.lower() == ".json":
        baseline = read_baseline(path)
        entry, has_secrets = entry_beside(path, baseline), bool(baseline.secret_puzzles)
        if not (entry or baseline.attempts):
            cure = f"it needs {archive_beside(path)}"
            raise InputError(f"{path} holds no scores, since its puzzles were secret; {cure}")
        plan = None if entry else baseline.plan()
        saved = replace(scores_in_baseline(baseline), plan=plan, code=entry)
        puzzles_in = None if baseline.has_only_scores else path
    else:
        folder, colon, _ = name.rpartition(":")
        if colon and f"{folder}:" != bundled.PREFIX and not path.exists():
            raise InputError(f"{name}: no such file, and no run in {folder}")
        return PlayedSide(name, params=params)

    if options.game:
        require_game(name, [saved.game], game_named(options.game).ref)
    saved = saved.under_time_limit(options.time_limit_s)
    if entry:
        return PlayedSide(name, saved, puzzles_in, has_secrets, entry, params=params)
    if params:
        raise InputError(f"{name} has been played already, so it can't take params")
    if saved.rules != options.applied_to(saved.rules):
        problem = f"{name} has only scores, whose clock was {saved.rules.clock_in_words}"
        raise InputError(f"{problem}; leave --clock and --mips out, or name its source")
    return StoredSide(name, saved, puzzles_in, has_secrets)


def require_game(name: str, games: list[GameRef], game: GameRef) -> None:
    if games and game.name not in (other.name for other in games):
        own = f"{name} is for the game {games[0].name}"
        raise InputError(f"{own}, and this comparison is of {game.name}")


def _run_in(written: str) -> tuple[StoredRun, str] | None:
    """The run and the entry that `DIR:ENTRY` names. Either name may hold a colon."""
    for end in [len(written), *(at for at, mark in enumerate(written) if mark == ":")]:
        if end and Path(written[:end], FILE_NAME).is_file():
            run, name = StoredRun(Path(written[:end])), written[end + 1 :]
            names = [listed.entry for listed in run.entries()]
            if not name and len(names) > 1:
                cure = f"name one, as in {written}:{names[0]}"
                raise InputError(f"{written} has several entries; {cure}")
            return run, run.find_entry(name or names[0])
    return None
