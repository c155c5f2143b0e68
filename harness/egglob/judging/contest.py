"""Play whatever a run still lacks, on this machine's cores or on a cluster."""

import logging
from collections.abc import Sequence
from pathlib import Path

from egglob.errors import InputError
from egglob.execution.context import StoppedError
from egglob.execution.resources import Capacity
from egglob.inputs.suggestions import find_competitor
from egglob.judging.collector import AttemptSink
from egglob.judging.executors import RunOptions
from egglob.judging.heat import Heat
from egglob.judging.line_up import ToPlay, line_up
from egglob.judging.scheduler import Executor, play_all
from egglob.model import Attempt, Entry, Plan, PuzzleSequence
from egglob.results.store.opening import OpenRun
from egglob.results.store.schema import FILE_NAME
from egglob.results.store.writer import Writer

log = logging.getLogger(__name__)


def default_folder(contest: Path) -> Path:
    """A run's usual folder, which lies beside its contest file."""
    return contest.parent / "runs" / contest.stem


def play_missing(
    plan: Plan,
    sequences: Sequence[PuzzleSequence],
    run: OpenRun,
    executor: Executor,
    options: RunOptions,
    again: Sequence[Entry],
) -> None:
    """Play what the run lacks of these sequences, and all of them by the entries in `again`."""
    others = [entry for entry in plan.entries if entry not in again]
    wanted = [
        ToPlay(sequence, [e for e in others if run.must_play(e, sequence, options.rebuild)], again)
        for sequence in sequences
    ]
    turns = sum((len(due.entries) + len(again)) * len(due.sequence.puzzles) for due in wanted)
    done = len(plan.entries) * sum(len(sequence.puzzles) for sequence in sequences) - turns
    if turns and options.should_stop():
        raise StoppedError
    capacity = (
        executor.capacity() if turns else Capacity(0, 0)
    )  # a cluster waits for a worker to tell
    heats = []
    # Public ones first, so that no trace that a secret puzzle leaves can reach a public log.
    for secret in (False, True):
        if alike := [due for due in wanted if due.sequence.secret == secret]:
            heats += line_up(plan, alike, executor.slots(), capacity, options.heat_size)
    play_all(heats, executor, Recorder(run.writer), done, options.should_stop)


def entries_to_replay(plan: Plan, folder: Path, options: RunOptions) -> list[Entry]:
    """The entries that `--replay` names. Raises InputError if they or the run are not there."""
    known, competitors = {entry.name: entry for entry in plan.entries}, plan.competitors.values()
    names = dict.fromkeys(
        find_competitor(name, competitors, f"there is no entry {name!r} to replay").name
        for name in options.replay
    )
    if absent := [name for name in names if name not in known]:
        raise InputError(f"{absent[0]} has sent nothing to replay")
    if (names or options.amend) and not (folder / FILE_NAME).exists():
        purpose = "replay" if names else "amend"
        raise InputError(f"{folder}: there is no run here to {purpose}; give its --out")
    return [known[name] for name in names]


class Recorder(AttemptSink):
    """Stores attempts. A heat's last ones are stored together, so that a kill can't split it."""

    def __init__(self, store: Writer) -> None:
        self._store = store
        self._under_way: dict[Heat, tuple[int, list[tuple[Entry, Attempt]]]] = {}

    def start(self, heat: Heat) -> None:
        self._under_way[heat] = (self._store.start_heat(heat.entries, heat.sequence), [])

    def add(self, heat: Heat, entry: Entry, attempt: Attempt) -> None:
        number, last = self._under_way[heat]
        if attempt.puzzle == heat.sequence.puzzles[-1].number:
            last.append((entry, attempt))
        else:
            self._store.add(number, entry, attempt)

    def save(self) -> None:
        self._store.save()

    def end(self, heat: Heat) -> None:
        for entry in self._store.end_heat(*self._under_way.pop(heat), heat.sequence):
            problem = "%s did not finish its replay of %r, so its earlier attempts still count"
            log.warning(problem, entry.name, heat.sequence.name)
