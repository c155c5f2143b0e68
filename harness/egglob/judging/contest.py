"""Play whatever a run still lacks, on this machine's cores or on a cluster."""

import contextlib
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

from egglob.errors import InputError
from egglob.execution.resources import Capacity
from egglob.execution.sandbox.policy import SandboxMode
from egglob.figures import count_of
from egglob.inputs.suggestions import competitor_called
from egglob.judging.collector import Keeper
from egglob.judging.confinement import mode_for
from egglob.judging.heat import Heat
from egglob.judging.line_up import ToPlay, line_up
from egglob.judging.local import local_cores
from egglob.judging.scheduler import Place, play_all
from egglob.model import Attempt, Entry, Plan, Rules
from egglob.output.escaping import listed
from egglob.results.lookalikes import lookalikes
from egglob.results.record import ruling_changes
from egglob.results.standings import Standings
from egglob.results.store.opening import open_run
from egglob.results.store.reader import StoredRun, stored_run
from egglob.results.store.schema import FILE_NAME, Places
from egglob.results.store.update import Update
from egglob.results.store.writer import Writer, note_places

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class RunOptions:
    """Where and how to play."""

    sandbox: SandboxMode | None = None
    jobs: int = 1  # cores share caches and memory, so one at a time is the fairest
    scheduler: str | None = None
    heat_size: int | None = None
    replay: Sequence[str] = ()
    amend: str | None = None  # the reason for accepting other puzzles or rules
    rebuild: bool = True  # whether what did not build is tried again
    should_stop: Callable[[], bool] = lambda: False  # asked every second or so


def default_folder(contest: Path) -> Path:
    """A run's usual folder, which lies beside its contest file."""
    return contest.parent / "runs" / contest.stem


def hold_contest(plan: Plan, folder: Path, options: RunOptions) -> Standings:
    if options.heat_size is not None and options.heat_size < 1:
        raise InputError(f"the heat size must be 1 or more, not {options.heat_size}")
    again = entries_to_replay(plan, folder, options)
    others = [entry for entry in plan.entries if entry not in again]
    private = (*plan.private_paths, str(folder.resolve()))
    reason = f"replay of {', '.join(entry.name for entry in again)}" if again else ""
    with (
        place_for(plan.entries, plan.rules, options, private) as place,
        open_run(folder, plan, reason, options.amend, _unnoted_places(folder)) as store,
    ):
        tell_of(store.updated, options.amend)
        _list_refusals(plan)
        wanted = [
            ToPlay(one, [e for e in others if store.must_play(e, one, options.rebuild)], again)
            for one in plan.due
        ]
        play_wanted(plan, wanted, place, Recorder(store.writer), options)
        standings = Standings([StoredRun(folder)], nouns=plan.nouns)
        note_places(store.database, standings.places)
    for sentence in lookalikes(plan.entries, standings.all_rows):
        log.warning("%s", sentence)
    for ruling in standings.runs[0].events.standing_rulings():
        if ruling.kind == "adjust" and ruling.removed:
            log.warning("%s. Take that ruling out, or give it the entry's new name", ruling)
    return standings


def play_wanted(
    plan: Plan, wanted: list[ToPlay], place: Place, keeper: Keeper, options: RunOptions
) -> None:
    turns = sum(
        (len(its.entries) + len(its.together)) * len(its.sequence.puzzles) for its in wanted
    )
    done = len(plan.entries) * sum(len(its.sequence.puzzles) for its in wanted) - turns
    capacity = place.capacity() if turns else Capacity(0, 0)  # a cluster waits for a worker to tell
    # So that no trace that a secret puzzle leaves on a machine can reach a public log.
    rounds = ([its for its in wanted if its.sequence.secret == secret] for secret in (False, True))
    heats = [
        line_up(plan, its, place.slots(), capacity, options.heat_size) for its in rounds if its
    ]
    play_all([heat for its in heats for heat in its], place, keeper, done, options.should_stop)


def entries_to_replay(plan: Plan, folder: Path, options: RunOptions) -> list[Entry]:
    """The entries that `--replay` names. Raises InputError if they or the run are not there."""
    known = {entry.name: entry for entry in plan.entries}
    ids = plan.competitors
    names = dict.fromkeys(
        competitor_called(name, ids, f"there is no entry {name!r} to replay")
        for name in options.replay
    )
    for name in names.keys() - known.keys():
        raise InputError(f"{name} has sent nothing to replay")
    if (names or options.amend) and not (folder / FILE_NAME).exists():
        purpose = "replay" if names else "amend"
        raise InputError(f"{folder}: there is no run here to {purpose}; give its --out")
    return [known[name] for name in names]


def _unnoted_places(folder: Path) -> Places | None:
    """The leaderboard of a finished run that stores none, as format 1 does not."""
    if not (run := stored_run(folder)) or run.events.last_places() or not run.entries():
        return None
    standings = Standings([run])
    return None if standings.unfinished else standings.places


def tell_of(updated: Update, amend: str | None) -> None:
    for sentence in (*updated.changes, *updated.schedule_changes, *ruling_changes(updated)):
        log.info("%s", sentence)
    if amend and not (updated.changes or any(updated.lesser_changes())):
        log.info("nothing has changed, so no amendment is recorded")
    if withdrawn := updated.entry_changes.withdrawn:
        log.warning("no longer in the contest, so left out: %s", listed(withdrawn))


def _list_refusals(plan: Plan) -> None:
    if refusals := [entry.source.refusal for entry in plan.entries if entry.source.refusal]:
        heading = f"{len(refusals):,} of {count_of(len(plan.entries), 'submissions')} can't be read"
        log.warning("%s, and will be unranked:\n%s", heading, indent("\n".join(refusals), "  "))


@contextlib.contextmanager
def place_for(
    entries: Sequence[Entry] | None, rules: Rules, options: RunOptions, private: tuple[str, ...]
) -> Iterator[Place]:
    """Where these entries can play; or with None, any that may come."""
    if options.jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {options.jobs}")
    if options.scheduler is None:
        yield local_cores(entries, options.sandbox, private, options.jobs, rules.is_counted)
        return
    if not options.scheduler:
        raise InputError("the scheduler's address is empty")
    if options.jobs > 1:
        raise InputError("on a cluster, each worker's --nthreads takes the place of --jobs")
    try:
        from egglob.judging import cluster
    except ModuleNotFoundError:
        raise InputError("a scheduler needs Dask: in a clone, pip install '.[cluster]'") from None
    mode = mode_for(entries, options.sandbox)
    with cluster.connect(str(options.scheduler), mode, private) as place:
        yield place


class Recorder(Keeper):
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
