"""From a competitor's options to a plan, entries and cores. Each of their commands begins here."""

import contextlib
import functools
import glob
import logging
import os
import re
import stat
import threading
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from egglob.baselines.file import is_baseline, read_baseline
from egglob.command_line import command_for
from egglob.contest.planner import read_contest
from egglob.entries.naming import entry_named, game_of, require_no_program, with_params
from egglob.entries.reader import refused_entry
from egglob.errors import InputError
from egglob.execution.resources import is_shortage
from egglob.games.interface import Game
from egglob.games.registry import game_named, load_game
from egglob.inputs.suggestions import did_you_mean
from egglob.judging.executors import RunOptions, executor_for
from egglob.judging.scheduler import Executor
from egglob.model import Entry, Plan, PuzzleSequence, Rules
from egglob.options import AnyPath, Pairs, PlayOptions, TryRequest

log = logging.getLogger(__name__)

# benchmarks/counted.py measures the figure.
_ABOUT_THE_DEFAULT_SPEED = (
    ", like a processor of 1998; for about as much work as by the measured clock, give --mips 5000"
)

_reading = threading.Lock()  # so that threads which want one plan read it once
os.register_at_fork(
    before=_reading.acquire, after_in_parent=_reading.release, after_in_child=_reading.release
)


class Session:
    """One command's options, and the names of its entries, which tell the game if nothing does."""

    def __init__(self, options: PlayOptions, *entries: AnyPath) -> None:
        self.options, self._names = options, [os.fspath(entry) for entry in entries]
        self.contest = Path(options.contest) if options.contest else None
        self._game_of = functools.cache(game_of)  # since it may take reading git

    @cached_property
    def game(self) -> Game:
        if not self.contest:
            return (
                game_named(self.options.game) if self.options.game else self._game_of(*self._names)
            )
        ref = self._plan_as_read.game
        if self.options.game and game_named(self.options.game).ref != ref:
            raise InputError(f"{self.contest} is for the game {ref.name}, not {self.options.game}")
        return load_game(ref)

    @cached_property
    def plan(self) -> Plan:
        """The contest's puzzles or the game's bundled set, under the rules that were asked for."""
        plan = self._plan_as_read
        return replace(plan, game=self.game.ref, rules=self.options.applied_to(plan.rules))

    def plan_of(self, sequence: PuzzleSequence, **usual: Any) -> Plan:
        """A plan of other puzzles. It has the contest's rules, or else the game's and these."""
        if self.contest:
            return replace(self.plan, sequences=(sequence,))
        rules = self.options.applied_to(replace(self.game.usual_rules, **usual))
        return Plan(sequence.name, self.game.ref, rules, (), (sequence,), self.game.nouns)

    def rerolled(self, roll: int) -> Plan:
        """The plan, with another puzzle of the same kind in place of each generated one."""
        return replace(self.plan, sequences=read_plan(*self._source, roll).sequences)

    def entry(self, name: AnyPath, params: Pairs = None) -> Entry:
        return given_params(self.vetted(name, entry_named(os.fspath(name), self.game)), params)

    def candidate(self, name: AnyPath, params: Pairs = None) -> Entry:
        """As `entry`, but a file that can't be read as one gives an entry that does not build."""
        try:
            entry = self.vetted(name, entry_named(os.fspath(name), self.game))
        except Exception as error:
            entry = unreadable_entry(name, error)
        return given_params(entry, params)

    def vetted(self, name: AnyPath, entry: Entry) -> Entry:
        """The entry, unless it is a whole program and nothing says what it solves."""
        if not (self.contest or self.options.game):
            require_no_program(os.fspath(name), entry, self.game)
        return entry

    def run_options(self, rules: Rules, jobs: int = 1, scheduler: str | None = None) -> RunOptions:
        """Where to play. It also says at what speed a counted clock runs."""
        if "mips" in rules.timer.rules:
            is_by_default = self.options.clock and rules.mips == Rules().mips != self.options.mips
            advice = _ABOUT_THE_DEFAULT_SPEED if is_by_default else ""
            log.info("the clock is %s%s", rules.clock_in_words, advice)
        return RunOptions(self.options.sandbox, jobs, scheduler)

    def executor(
        self, plan: Plan, entries: Sequence[Entry], jobs: int = 1, scheduler: str | None = None
    ) -> AbstractContextManager[Executor]:
        """The cores or the cluster for these entries. They can't read the plan's own files."""
        options = self.run_options(plan.rules, jobs, scheduler)
        return executor_for(entries, plan.rules, options, plan.private_paths)

    def try_command(self, entry: str, **choice: Any) -> str:
        """The `egglob try` that repeats a play of this session. `choice` has its other options."""
        is_known = self.contest or self._game_of(entry) is self.game
        shared = self.options.shared(game=None if is_known else self.options.game or self.game.name)
        return command_for("try", TryRequest(entry, **shared, **choice))

    @property
    def _source(self) -> tuple[Path, Game | None]:
        """The file to read the plan from, and the game to read it for, unless it names its own."""
        if self.contest:
            return self.contest, None
        return self.game.require(self.game.benchmark), self.game

    @cached_property
    def _plan_as_read(self) -> Plan:
        """It is read again only if one of its files has changed, since a search asks so often."""
        with _reading:
            return _kept_plan(*self._source, Path.cwd()).current()


def read_plan(path: Path, game: Game | None = None, reroll: int = 0) -> Plan:
    """The puzzles and rules of a contest file, a run or a baseline."""
    if path.is_dir():
        from egglob.results.store.reader import StoredRun  # pandas, which `try` can't wait for

        return StoredRun(path).as_practice()
    if is_baseline(path):
        return read_baseline(path).require_plan()
    return read_contest(path, with_entries=False, reroll=reroll, game=game)


def span(first: int, last: int) -> str:
    """A range of puzzles, as `try` takes it."""
    return str(last) if first == last else f"{first}-{last}"


def unreadable_entry(name: AnyPath, error: Exception) -> Entry:
    """An entry whose build error is `error`. A missing file is the caller's mistake, and raises."""
    if is_shortage(error) or not os.path.lexists(name):
        raise error
    return refused_entry(Path(name), error)


def given_params(entry: Entry, params: Pairs) -> Entry:
    """The entry with these params. It warns of those that the entry never reads."""
    entry = with_params(entry, params or {})
    warn_of_unread(entry, params or {})
    return entry


def warn_of_unread(entry: Entry, params: Iterable[str]) -> None:
    """Warn of each param whose name is nowhere in the entry's files."""
    code = b"\n".join(entry.source.files.values()).replace(b"\0", b" ").decode("latin-1").lower()
    for name in params if code else ():
        if not re.search(rf"(?<![a-z0-9]){re.escape(name.lower())}(?![a-z0-9])", code):
            read = set(re.findall(r"egglob_param_(\w+)", code, re.ASCII))
            hint = f"; {did_you_mean(name, read)}" if read else ""
            log.warning("%s never mentions the param %r%s", entry.name, name, hint)


class _KeptPlan:
    def __init__(self, path: Path, game: Game | None, _working_folder: Path) -> None:
        self._path, self._game = path, game
        self._stamps: list[object] | None = None  # until it is read

    def current(self) -> Plan:
        # A revision, such as baseline.json@HEAD, is no file whose changes can be seen.
        if not (self._stamps and self._path.exists() and self._stamps == self._stamps_now()):
            self._plan = read_plan(self._path, self._game)
            self._stamps = self._stamps_now()
        return self._plan

    def _stamps_now(self) -> list[object]:
        of_a_run = sorted(self._path.glob("*.sqlite*"))
        return [*map(_stamp, (self._path, *of_a_run, *map(Path, self._plan.private_paths)))]


_kept_plan = functools.lru_cache(4)(_KeptPlan)


def _stamp(path: Path) -> object:
    """What changes with a file or a pattern. A folder has none, as candidates come and go in it."""
    with contextlib.suppress(OSError):
        if stat.S_ISREG((status := path.stat()).st_mode):
            return status.st_ino, status.st_size, status.st_ctime_ns
    return glob.glob(str(path), recursive=True)  # noqa: PTH207
